"""The page of a spot-check: a vendor's claims held against the rows and the review, and a buyer's questions."""

from collections import Counter
from dataclasses import replace
from functools import reduce
from operator import or_

from rehear.model.claims import ABOUT_A_CASE
from rehear.model.text import count, first_few
from rehear.present import words
from rehear.present.page import JudgementsLink, Page, Row, Section, Span, Tone
from rehear.scoring.estimators.intervals import Interval
from rehear.scoring.reports.claims.finding import Finding
from rehear.scoring.reports.questions import SampleReach, SpotCheck

_MOST_CASES_NAMED = 20
_FEW_CASES_NAMED = 6
_MOST_CASE_ROWS = 15
"""With more claims about single cases than this, the brief view gives a row to each kind and status."""
_KIND_NAMES = {
    "pass_rate": "pass rate",
    "pass_share": "share of cases",
    "last_failed": "last failed",
    "source": "source:",
}
"""A kind of claim that is not listed goes by its own name."""
_BY_ITS_ROWS = "contradicted by its own rows"
_STATUS_TONES: dict[str, Tone] = {
    _BY_ITS_ROWS: "bad",
    "contradicted": "bad",
    "unsupported": "bad",
    "supported": "good",
    "not ruled out": "",
    "not yet checked": "",
    "not checkable": "warn",
}
"""In the order in which the summary counts them."""


def summary(findings: list[Finding]) -> list[str | Span]:
    """Return how many claims have each status, and then how the vendor's overrides have fared."""
    if not findings:
        return ["No claims are stored. Add some with `rehear claims FILE`."]
    tally = Counter(map(_status_text, findings))
    statuses = ", ".join(f"{tally[status]:,} {status}" for status in _STATUS_TONES if tally[status])
    tone: Tone = "bad" if any(_STATUS_TONES[status] == "bad" for status in tally) else ""
    return [Span(f"Of {count(len(findings), 'claim')}: {statuses}.", tone), *_about_dismissed(findings)]


def _about_dismissed(findings: list[Finding]) -> list[str]:
    dismissed = [finding for finding in findings if finding.kind == "dismissed"]
    if not dismissed:
        return []
    tally = Counter(finding.status for finding in dismissed)
    checked = tally["supported"] + tally["contradicted"]
    overrides = f"The vendor dismisses {len(dismissed):,} of its judge's grades."
    if not checked:
        return [f"{overrides} You have checked none."]
    disagreed = f"disagree with {tally['contradicted']:,}" if tally["contradicted"] else "disagree with none"
    return [f"{overrides} You have checked {checked:,}, and {disagreed}."]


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


def claims_tables(check: SpotCheck) -> Page:
    """Return the table of claims. A long one is given twice: in brief, and on request with a row for every claim."""
    columns = ("claim", "claimed", "by its judge", "after review", "")
    left_out = [_left_out_row(check)] if check.left_out else []
    about_cases = [finding for finding in check.findings if finding.kind in ABOUT_A_CASE]
    about_run = [_finding_row(check.run, finding) for finding in check.findings if finding.kind not in ABOUT_A_CASE]
    each_case = [_finding_row(check.run, finding) for finding in about_cases]
    table = Section("Claims", columns=columns, rows=[*about_run, *each_case, *left_out])
    if len(about_cases) <= _MOST_CASE_ROWS:
        return [table]
    folded = [*about_run, *_folded_rows(check.run, about_cases), *left_out]
    return [replace(table, rows=folded, shown="in brief"), replace(table, shown="explained")]


def _folded_rows(run: str, findings: list[Finding]) -> list[Row]:
    """Return a row for the claims of each status and kind, the worst first. Those that accuse name their cases."""
    rows = []
    for status, tone in _STATUS_TONES.items():
        for kind in reversed(ABOUT_A_CASE):
            alike = [finding for finding in findings if finding.status == status and finding.kind == kind]
            if not alike:
                continue
            title = count(len(alike), "failure") if kind == "failure" else f"{len(alike):,} dismissed"
            cells = (
                title,
                _shared_text({finding.claimed for finding in alike}),
                _shared_text({finding.recounted for finding in alike}),
                _shared_text({finding.reviewed for finding in alike}),
                Span(status, tone),
            )
            slots = reduce(or_, (finding.slots for finding in alike))
            note = f"{first_few([finding.about for finding in alike], _FEW_CASES_NAMED)}." if tone == "bad" else ""
            rows.append(Row(cells, JudgementsLink(run, slots, f"{title}, {status}"), note=note))
    return rows


def _shared_text(values: set[float | str | Interval | None]) -> str:
    return _value_text(values.pop(), is_share=False) if len(values) == 1 else "mixed"


def _status_text(finding: Finding) -> str:
    return _BY_ITS_ROWS if (finding.status, finding.basis) == ("contradicted", "recount") else finding.status


def _finding_row(run: str, finding: Finding) -> Row:
    kind = _KIND_NAMES.get(finding.kind, finding.kind)
    is_share = finding.kind in ("pass_rate", "pass_share")
    status = _status_text(finding)
    cells = (
        f"{kind} {finding.about}".strip(),
        _value_text(finding.claimed, is_share),
        _value_text(finding.recounted, is_share),
        _reviewed_text(finding, is_share),
        Span(status, _STATUS_TONES[status]),
    )
    link = JudgementsLink(run, finding.slots, finding.about or kind)
    return Row(cells, link, note=_finding_note(finding, is_share))


def _reviewed_text(finding: Finding, is_share: bool) -> str:
    """Return what the review gives. What would only repeat the judge's word is not shown as the review's."""
    if finding.status == "not yet checked" or finding.reviewed in (None, Interval(None, 0, 1)):
        return words.UNKNOWN
    if isinstance(finding.reviewed, str) and finding.basis != "review":
        return "not settled"
    return _value_text(finding.reviewed, is_share)


def _finding_note(finding: Finding, is_share: bool) -> str:
    """Say why a claim has its status, unless its row is enough, and what the vendor's overrides make of it."""
    sentences = []
    is_plain = finding.kind in ABOUT_A_CASE and finding.status == "not yet checked"
    if finding.why and not is_plain:
        sentences.append(words.capitalised(finding.why) + ".")
    if finding.with_overrides not in (None, finding.recounted):
        sentences.append(f"With its overrides, its rows give {_value_text(finding.with_overrides, is_share)}.")
    return " ".join(sentences)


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


def questions_section(check: SpotCheck) -> Section:
    rows = []
    for answer in check.answers:
        cells = (answer.question, Span(answer.answer, "warn" if answer.worrying else ""))
        rows.append(Row(cells, JudgementsLink(answer.run, answer.slots, answer.question)))
    return Section("A buyer's questions", rows=rows)
