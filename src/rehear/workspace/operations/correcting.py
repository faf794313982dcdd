"""Agents' reports as they stand after their statements were reviewed."""

from collections.abc import Iterator

from rehear.judging.statements import ReviewedStatement, corrected_report, report_of
from rehear.review.bitsets import has, slots_of
from rehear.review.judged_run import JudgedRun
from rehear.review.run_state import RunState
from rehear.workspace.state.open_store import OpenStore


def corrected_reports(store: OpenStore, run: str) -> Iterator[tuple[str, int, str]]:
    """Yield the case, repeat and corrected report of each trial that was split into statements."""
    state = store.state(run)
    for (case, repeat), slots in _statements_by_trial(state.judged_run).items():
        report = report_of(store.trial(run, slots[0]))
        statements = [_reviewed_statement(state, slot) for slot in slots]
        yield case, repeat, corrected_report(report, statements)


def _statements_by_trial(judged_run: JudgedRun) -> dict[tuple[str, int], list[int]]:
    """Return the slots of the judgements that are about a statement, by case and repeat."""
    checks = judged_run.index.checks
    by_is_statement = judged_run.split_checks([bool(check.about) for check in checks])
    by_trial: dict[tuple[str, int], list[int]] = {}
    for slot in slots_of(by_is_statement.get(True, 0)):
        place = judged_run.place(slot)
        by_trial.setdefault((place.case, place.repeat), []).append(slot)
    return by_trial


def _reviewed_statement(state: RunState, slot: int) -> ReviewedStatement:
    """Return a statement with its fate.

    Only people correct or delete, and only if they agree on how. What the judge fails or proposes changes nothing.
    """
    text = state.judged_run.check(slot).about
    if has(state.passes, slot) and not has(state.answers.disputed, slot):
        return ReviewedStatement(text, "confirmed")
    wordings = {answer.correction for answer in state.answers.resolution(slot).live}
    if not has(state.answers.failed, slot) or len(wordings) > 1:
        return ReviewedStatement(text, "unsettled")
    wording = wordings.pop()
    return ReviewedStatement(text, "corrected" if wording else "deleted", wording)
