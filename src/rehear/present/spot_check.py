"""The page of a spot-check: a vendor's claims held against the rows and the review, and a buyer's questions."""

from collections import Counter

from rehear.model.text import count, first_few
from rehear.present import words
from rehear.present.page import JudgementsLink, Page, Row, Section, Span, Tone
from rehear.scoring.estimators.intervals import Interval
from rehear.scoring.reports.claims import Finding, Status
from rehear.scoring.reports.questions import SampleReach, SpotCheck

_MOST_CASES_NAMED = 20
_KIND_NAMES = {
    "pass_rate": "pass rate",
    "pass_share": "share of cases",
    "last_failed": "last failed",
    "source": "source:",
}
"""A kind of claim that is not listed goes by its own name."""
_STATUS_TONES: dict[Status, Tone] = {
    "supported": "good",
    "contradicted": "bad",
    "unsupported": "bad",
    "not checkable": "warn",
}
"""In the order in which the summary counts them."""


def spot_check_page(check: SpotCheck) -> Page:
    """Return the table of claims, and the answers to a buyer's questions."""
    return [_claims_section(check), _questions_section(check)]


def what_a_sample_shows(reach: list[SampleReach]) -> str:
    """Say how large a fault could escape the sample. It is empty if the sample takes in everything."""
    if not any(side.sampled < side.size for side in reach):
        return ""
    limits = "; ".join(_limit_of(side) for side in reach)
    return f"This sample can expose a common fault, not a rare one: {limits}."


def _limit_of(reach: SampleReach) -> str:
    if reach.sampled == reach.size:
        return "every pass is seen" if reach.side == "passes" else "every uncontested fail is seen"
    return (
        f"{reach.sampled:,} of {reach.size:,} {reach.side}, even if all hold, "
        f"cannot rule out up to {reach.bound:.0%} being wrong"
    )


def _claims_section(check: SpotCheck) -> Section:
    sentences = [_summary(check.findings)]
    if limits := what_a_sample_shows(check.reach):
        sentences.append(limits)
    rows = [_finding_row(check.run, finding) for finding in check.findings]
    if check.left_out:
        rows.append(_left_out_row(check))
    columns = ("claim", "claimed", "recounted", "after review", "")
    return Section(f"Claims about {check.run}", sentences, columns=columns, rows=rows)


def _summary(findings: list[Finding]) -> str | Span:
    if not findings:
        return "No claims are stored. Add some with `rehear claims FILE`."
    tally = Counter(finding.status for finding in findings)
    statuses = ", ".join(f"{tally[status]:,} {status}" for status in _STATUS_TONES if tally[status])
    tone: Tone = "bad" if tally["contradicted"] or tally["unsupported"] else ""
    return Span(f"Of {count(len(findings), 'claim')}: {statuses}.", tone)


def _finding_row(run: str, finding: Finding) -> Row:
    kind = _KIND_NAMES.get(finding.kind, finding.kind)
    is_share = finding.kind in ("pass_rate", "pass_share")
    cells = (
        f"{kind} {finding.about}".strip(),
        _value_text(finding.claimed, is_share),
        _value_text(finding.recounted, is_share),
        _value_text(finding.reviewed, is_share),
        Span(finding.status, _STATUS_TONES[finding.status]),
    )
    return Row(cells, JudgementsLink(run, finding.slots, finding.about or kind), note=_finding_note(finding))


def _finding_note(finding: Finding) -> str:
    """Say why a claim has its status. A claim about one failure is explained only if it is unsupported."""
    is_about_one_failure = finding.kind in ("failure", "dismissed")
    if not finding.why or (is_about_one_failure and finding.status != "unsupported"):
        return ""
    return words.capitalised(finding.why) + "."


def _value_text(value: float | str | Interval | None, is_share: bool) -> str:
    if isinstance(value, Interval):
        if value.estimate is None and value.low != value.high:
            return words.interval_ends(value, is_share)
        return words.estimate(value, is_share)
    if isinstance(value, float):
        return words.percent(value) if is_share else f"{value:.4g}"
    return value or words.UNKNOWN


def _left_out_row(check: SpotCheck) -> Row:
    """Return the row for the failures that the vendor's list does not mention."""
    cells = (
        f"failures in {count(len(check.left_out), 'case')}",
        words.UNKNOWN,
        "fail",
        words.UNKNOWN,
        Span("left out", "bad"),
    )
    note = f"Not in the vendor's list: {first_few(check.left_out, _MOST_CASES_NAMED)}."
    return Row(cells, JudgementsLink(check.run, check.slots, "failures left out"), note=note)


def _questions_section(check: SpotCheck) -> Section:
    rows = []
    for answer in check.answers:
        cells = (answer.question, Span(answer.answer, "warn" if answer.worrying else ""))
        rows.append(Row(cells, JudgementsLink(answer.run, answer.slots, answer.question)))
    return Section("A buyer's questions", rows=rows)
