"""The page of a vendor's claims."""

from rehear.model.text import count
from rehear.present import spot_check, words
from rehear.present.leads.gauges import number_gauge, share_gauge
from rehear.present.leads.ways import Ways
from rehear.present.page import Gauge, Page, Section, Span, explaining, span_of
from rehear.scoring.estimators.intervals import Interval
from rehear.scoring.reports.questions import SpotCheck


def claims_page(check: SpotCheck, ways: Ways, *, open_judgements: int) -> Page:
    first, *others = map(span_of, spot_check.summary(check.findings))
    lead = Section(
        f"Claims about {check.run}",
        [first._replace(tone=first.tone or "strong"), *others],
        gauge=_claim_gauge(check),
        next_steps=_next_steps(check, ways, open_judgements),
    )
    notes = Section("The vendor's file also says", [Span(note, "warn") for note in check.notes])
    page = [lead, notes, *spot_check.claims_tables(check), spot_check.questions_section(check)]
    if limits := spot_check.what_a_sample_shows(check.reach):
        page += explaining([Section("What the sample can show", [limits])])
    return [section for section in page if section.sentences or section.rows]


def _next_steps(check: SpotCheck, ways: Ways, open_judgements: int) -> list[str]:
    statuses = {finding.status for finding in check.findings}
    if open_judgements:
        return [f"{count(open_judgements, 'queued judgement')} may change that. {ways.review}."]
    if "contradicted" in statuses or check.left_out:
        return ["Take what is contradicted or left out to the vendor; `rehear publish` writes the evidence."]
    if statuses & {"not yet checked", "not ruled out"}:
        return ["To check more, raise the budget with `rehear sample --budget N`."]
    return []


def _claim_gauge(check: SpotCheck) -> Gauge | None:
    """Return the first claimed figure of which the review has an estimate, against what it leaves possible."""
    for finding in check.findings:
        claimed, figure = finding.claimed, finding.reviewed
        if not isinstance(claimed, float) or not isinstance(figure, Interval) or figure.estimate is None:
            continue
        if finding.kind in ("pass_rate", "pass_share"):
            return share_gauge(figure.low, figure.high, figure.estimate, claimed, f"claimed {words.percent(claimed)}")
        line = f"claimed {claimed:.4g}"
        return number_gauge(figure.low, figure.high, figure.estimate, claimed, line, axis=(0, 1))
    return None
