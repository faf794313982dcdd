"""The top of the page: the verdict, how firm it is, the warnings beside it, and three figures."""

from collections.abc import Iterator, Sequence

from rehear.model.disclosures import Disclosure
from rehear.model.text import count, first_few
from rehear.present.words import percent
from rehear.publish.page.figures import outcome, share_of
from rehear.publish.page.markup import FACT, WARNING, Html, joined, paragraph, sentences, small, tag
from rehear.publish.page.requirements import requirement_name
from rehear.scoring.reports.result import RunResult

_MOST_NAMED = 3
_MOST_GROUPS = 12


def verdict_box(result: RunResult, disclosures: Sequence[Disclosure]) -> Html:
    warnings = [disclosure for disclosure in disclosures if disclosure.warns]
    # What a warning of one of these kinds says is not said a second time.
    warned_of = {warning.kind for warning in warnings}
    remarks = (
        "" if "not_settled" in warned_of else _firmness(result),
        "" if "provisional" in warned_of else _unfinished(result),
        _judge_alone(result),
        "" if "excluded" in warned_of else _exclusions(result),
    )
    statement = tag(
        "div",
        paragraph(_finding(result), css="finding"),
        paragraph("" if "outdated" in warned_of else _other_versions(result), css="alarm"),
        _warnings(result, warnings),
        sentences(*remarks),
        *_group_verdicts(result),
        css="statement",
    )
    # Green is kept for a pass that nothing qualifies.
    is_qualified = bool(warnings or result.differs) or not result.settled
    tone = "qualified" if result.verdict == "pass" and is_qualified else result.verdict or "none"
    return tag("section", _stamp(result, len(warnings)), statement, css=f"verdict is-{tone}")


def _stamp(result: RunResult, warnings: int) -> Html:
    lines = []
    if result.verdict in ("pass", "fail"):
        lines.append("SETTLED" if result.settled else "NOT SETTLED")
    if result.provisional and not result.settled:
        lines.append("PROVISIONAL")
    if result.differs:
        lines.append("OTHER VERSIONS")
    if warnings:
        lines.append(count(warnings, "warning").upper())
    word = (result.verdict or "no verdict").upper()
    size = "large" if result.verdict in ("pass", "fail") else "medium"
    return tag(
        "div", paragraph(word, css=f"{size} {FACT}"), *(paragraph(line, css=FACT) for line in lines), css="stamp"
    )


def _finding(result: RunResult) -> str:
    if result.role == "diagnostic":
        return "This run was made to examine the test itself, so it neither passes nor fails."
    if result.verdict is None:
        return "No requirement was set for this run, so it is a measurement that neither passes nor fails."
    if result.canaries and result.canaries.missed:
        missed = first_few(result.canaries.missed, _MOST_NAMED)
        return f"No verdict can be given: the judge was wrong where the right answer is known ({missed})."
    if result.verdict == "pass":
        return "Every requirement is met." if result.settled else "Every requirement is met on the evidence so far."
    names = [
        requirement_name(gate) + (", which is not settled" if result.settled and not gate.settled else "")
        for gate in result.gates
        if gate.outcome == result.verdict
    ]
    which = f"{len(names):,} of the {len(result.gates):,} requirements" if len(result.gates) > 1 else "The requirement"
    listed = "; ".join(names[:_MOST_NAMED]) + ("; and others" if len(names) > _MOST_NAMED else "")
    if result.verdict == "undetermined":
        return f"{which} cannot be decided on this evidence: {listed}."
    return f"{which} {'is' if len(names) == 1 else 'are'} not met: {listed}."


def _other_versions(result: RunResult) -> str:
    versions = [
        f"{key} is now {value} (tested: {result.subject.get(key, 'not recorded')})"
        for key, value in result.differs.items()
    ]
    return f"This result does not hold for the current versions: {'; '.join(versions)}." if versions else ""


def _firmness(result: RunResult) -> str:
    if result.verdict not in ("pass", "fail"):
        return ""
    if result.settled:
        return "The verdict is settled: mistakes by the judge are very unlikely to reverse it."
    return "The verdict is not settled: mistakes by the judge that nobody has checked could reverse it."


def _unfinished(result: RunResult) -> str:
    return "People have not finished their review, so the figures may still move." if result.provisional else ""


def _judge_alone(result: RunResult) -> str:
    is_reviewed = result.counts.confirmed or result.counts.overturned
    if result.verdict and result.judge_verdict and is_reviewed and result.judge_verdict != result.verdict:
        return f"On the automatic judge's marks alone it would be {result.judge_verdict.upper()}."
    return ""


def _exclusions(result: RunResult) -> str:
    full = result.without_exclusions
    if full is None:
        return ""
    verdict = f" and the verdict is {full.verdict.upper()}" if full.verdict else ""
    cases = share_of(full.cases.passed, full.cases.total)
    return f"Some tests were excluded as broken. With them counted, {cases} cases pass{verdict}."


def _group_verdicts(result: RunResult) -> Iterator[Html]:
    for label, groups in result.groups.items():
        if label != "check" and len(groups) <= _MOST_GROUPS:
            verdicts = (_group_verdict(result, label, group) for group in groups)
            yield paragraph(f"By {label}: ", *verdicts, css="groups")


def _group_verdict(result: RunResult, label: str, group: str) -> Html:
    verdict = result.groups[label][group]
    gates = [gate for gate in result.gates if (gate.per, gate.group) == (label, group)]
    # One settled fail settles a group, whereas a pass needs all its requirements settled.
    is_settled = all(gate.settled for gate in gates) or any(gate.settled and gate.outcome == "fail" for gate in gates)
    doubt = " (not settled)" if verdict in ("pass", "fail") and not is_settled else ""
    return tag("span", f"{group} ", outcome(verdict, is_firm=is_settled), small(doubt), " ")


def _warnings(result: RunResult, warnings: Sequence[Disclosure]) -> Html:
    if not warnings:
        return Html()
    items = []
    for warning in warnings:
        without = (warning.verdict_without or "").upper()
        is_news = without.lower() != result.verdict and without not in warning.text
        otherwise = f"Without this: {without}" if is_news else ""
        text = tag("span", warning.text, css=WARNING, data_kind=warning.kind)
        items.append(tag("li", text, joined((" ", tag("b", otherwise))) if otherwise else ""))
    title = "Warning" if len(warnings) == 1 else "Warnings"
    return tag("div", tag("h2", title, css=FACT), tag("ol", *items), css="warnings")


def key_figures(result: RunResult) -> Html:
    """Return how many cases pass or the win rate, how much people checked, and how often they overruled the judge."""
    cases, counts = result.cases, result.counts
    undetermined = f", and {cases.undetermined:,} cannot be decided" if cases.undetermined else ""
    overturned = {side: result.confusion[f"{side}_overturned"].count for side in ("fail", "pass")}
    directions = f": {overturned['fail']:,} from fail to pass, {overturned['pass']:,} from pass to fail"
    headline = share_of(cases.passed, cases.total), f"test cases pass{undetermined}"
    if len(result.preferences) == 1 and result.preferences[0].slots == result.slots:
        # A tie passes, so the cases that pass would flatter a run of preferences.
        preferences = result.preferences[0]
        headline = percent(preferences.win_rate.final), f"win rate against {preferences.opponent or 'its opponent'}"
    figures = (
        headline,
        (
            share_of(result.figures.reviewed, result.figures.judgements),
            "single marks (judgements) were checked and decided by people",
        ),
        (f"{counts.overturned:,}", f"reversed by people{directions if counts.overturned else ''}"),
    )
    return tag("div", *(paragraph(tag("b", figure), " ", meaning) for figure, meaning in figures), css="key-figures")
