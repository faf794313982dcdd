"""The scores behind a slip: a gate that fails because the run scores worse than its baseline."""

from rehear.review.judged_run import JudgedRun
from rehear.review.run_cache import cached_per_run
from rehear.review.run_state import ReviewPlan, RunState
from rehear.scoring.gates.measures import needs_baseline
from rehear.scoring.gates.one_gate import rule_on_gate
from rehear.scoring.gates.selection import groups_of
from rehear.scoring.judges import judges_differ
from rehear.scoring.pairing import InBothRuns, fallen, pair


def behind_slips(state: RunState, baseline: RunState) -> InBothRuns:
    """The scores of both runs that fell within a failing regression gate.

    A gate that failed on the judge's values keeps its scores queued after a reviewer has saved it,
    or the review would stop at the first moment it looked good.
    """
    if state.judged_run.run.role == "diagnostic":
        return InBothRuns(after=0, before=0)
    as_judged = _in_slipped_groups_as_judged(state.judged_run, state.plan, baseline.unreviewed())
    as_reviewed = _in_slipped_groups(state, baseline)
    after = as_judged.after | as_reviewed.after
    before = as_judged.before | as_reviewed.before
    if not after:
        return InBothRuns(after=0, before=0)
    fell = fallen(state, baseline)
    return InBothRuns(after=after & fell.after, before=before & fell.before)


@cached_per_run
def turns_on_confirming(judged_run: JudgedRun, baseline: JudgedRun) -> bool:
    """Whether a slip can change though no final value does. Scores of different judges count once all are decided."""
    paired = pair(judged_run, baseline)
    for gate in filter(needs_baseline, judged_run.policy.gates):
        earlier = groups_of(baseline, gate)
        for name, scope in groups_of(judged_run, gate).items():
            earlier_slots = earlier[name].slots & paired.before if name in earlier else 0
            if earlier_slots and judges_differ(judged_run, scope.slots & paired.after, baseline, earlier_slots):
                return True
    return False


def _in_slipped_groups(state: RunState, baseline: RunState) -> InBothRuns:
    """Every judgement of the groups on which a regression gate fails, by the final values alone."""
    after = 0
    before = 0
    for number, gate in enumerate(state.judged_run.policy.gates):
        if not needs_baseline(gate):
            continue
        for ruling in rule_on_gate(state, baseline, number, corrected=False):
            if ruling.outcome == "fail":
                after |= ruling.slots
                before |= ruling.baseline_slots
    return InBothRuns(after, before)


@cached_per_run
def _in_slipped_groups_as_judged(judged_run: JudgedRun, plan: ReviewPlan, unreviewed_baseline: RunState) -> InBothRuns:
    return _in_slipped_groups(RunState(judged_run, plan), unreviewed_baseline)
