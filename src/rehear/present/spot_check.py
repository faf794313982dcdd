"""A vendor's claims, and a buyer's questions."""

from collections import Counter

from rehear.model.text import count, first_few
from rehear.present import words
from rehear.present.page import JudgementsLink, Page, Row, Section, Span, Tone
from rehear.scoring.estimators.intervals import Interval
from rehear.scoring.reports.claims import Finding, Status
from rehear.scoring.reports.questions import SampleReach, SpotCheck

_KINDS = {
    "pass_rate": "pass rate",
    "pass_share": "share of cases",
    "last_failed": "last failed",
    "source": "source:",
}
_TONES: dict[Status, Tone] = {"supported": "good", "contradicted": "bad", "unsupported": "bad", "not checkable": "warn"}


def _shown(finding: Finding, value: float | str | Interval | None) -> str:
    share = finding.kind in ("pass_rate", "pass_share")
    if isinstance(value, Interval):
        return (words.interval_ends if value.estimate is None and value.low != value.high else words.estimate)(
            value, share
        )
    if isinstance(value, float):
        return words.percent(value) if share else f"{value:.4g}"
    return value or words.UNKNOWN


def what_a_sample_shows(reach: list[SampleReach]) -> str:
    parts = [
        f"every {'pass' if r.side == 'passes' else 'uncontested fail'} is seen"
        if r.sampled == r.size
        else f"{r.sampled:,} of {r.size:,} {r.side}, even if all hold, cannot rule out up to {r.bound:.0%} being wrong"
        for r in reach
    ]
    return (
        f"This sample can expose a common fault, not a rare one: {'; '.join(parts)}."
        if any(r.sampled < r.size for r in reach)
        else ""
    )


def spot_check_page(check: SpotCheck) -> Page:
    tally = Counter(finding.status for finding in check.findings)
    said = ", ".join(f"{tally[status]:,} {status}" for status in _TONES if tally[status])
    tone: Tone = "bad" if tally["contradicted"] or tally["unsupported"] else ""
    sentences: list[str | Span] = [
        Span(f"Of {count(len(check.findings), 'claim')}: {said}.", tone)
        if said
        else "No claims are stored. Add some with `rehear claims FILE`."
    ]
    sentences += filter(None, [what_a_sample_shows(check.reach)])
    rows = [
        Row(
            (
                f"{_KINDS.get(f.kind, f.kind)} {f.about}".strip(),
                *(_shown(f, v) for v in (f.claimed, f.recounted, f.reviewed)),
                Span(f.status, _TONES[f.status]),
            ),
            JudgementsLink(check.run, f.slots, f.about or _KINDS.get(f.kind, f.kind)),
            f.why[:1].upper() + f.why[1:] + "."
            if f.why and (f.kind not in ("failure", "dismissed") or f.status == "unsupported")
            else "",
        )
        for f in check.findings
    ]
    if check.left_out:
        cells = (
            f"failures in {count(len(check.left_out), 'case')}",
            words.UNKNOWN,
            "fail",
            words.UNKNOWN,
            Span("left out", "bad"),
        )
        rows.append(
            Row(
                cells,
                JudgementsLink(check.run, check.slots, "failures left out"),
                f"Not in the vendor's list: {first_few(check.left_out, 20)}.",
            )
        )
    questions = [
        Row((a.question, Span(a.answer, "warn" if a.worrying else "")), JudgementsLink(a.run, a.slots, a.question))
        for a in check.answers
    ]
    return [
        Section(f"Claims about {check.run}", sentences, ("claim", "claimed", "recounted", "after review", ""), rows),
        Section("A buyer's questions", rows=questions),
    ]
