"""Reports as they stand after their claims were reviewed."""

from collections.abc import Iterator

from rehear.judging.statements import ReviewedStatement, corrected_report, report_of
from rehear.review.bitsets import has, slots_of
from rehear.review.run_state import RunState
from rehear.workspace.state.open_store import OpenStore


def _fate(state: RunState, slot: int) -> ReviewedStatement:
    """Only a person corrects or deletes. What the verifier fails or proposes changes nothing."""
    claim = state.judged_run.check(slot).about
    if has(state.passes, slot) and not has(state.answers.disputed, slot):
        return ReviewedStatement(claim, "confirmed")
    wordings = {answer.correction for answer in state.answers.at(slot).live}
    if not has(state.answers.failed, slot) or len(wordings) > 1:
        return ReviewedStatement(claim, "unsettled")
    return ReviewedStatement(claim, "corrected" if (wording := wordings.pop()) else "deleted", wording)


def corrected_reports(store: OpenStore, run: str) -> Iterator[tuple[str, int, str]]:
    """The case, repeat and corrected text of each trial that has claims."""
    state = store.state(run)
    judged_run, trials = state.judged_run, dict[tuple[str, int], list[int]]()
    for slot in slots_of(
        judged_run.by_summary(lambda summary, _: (bool(judged_run.index.checks[summary.check].about),)).get(True, 0)
    ):
        place = judged_run.place(slot)
        trials.setdefault((place.case, place.repeat), []).append(slot)
    for (case, repeat), slots in trials.items():
        yield (
            case,
            repeat,
            corrected_report(report_of(store.trial(run, slots[0])), [_fate(state, slot) for slot in slots]),
        )
