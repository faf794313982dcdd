"""Finding the checks whose pass/fail figures must be the same, so that thousands of small checks are quick to count.

Those figures depend only on what each judgement is (a pass, sampled, overturned, and so on) and on the order in which
the sample reaches them. Where every case has checks of its own, few such sequences occur.
"""

from collections.abc import Hashable

from rehear.review.bitsets import BitSet
from rehear.review.run_state import RunState
from rehear.review.ungraded import ungraded

_LARGEST_CHECK = 20
"""Larger checks are seldom alike, and few enough to count one by one."""


def first_alike(state: RunState) -> dict[str, str]:
    """Return, for each small check of a run with many, the first check whose pass/fail figures it shares."""
    by_check = state.judged_run.by_check
    if not by_check.has_many_parts:
        return {}
    small = [check for check in by_check if len(by_check.members(check)) <= _LARGEST_CHECK]
    if not small:
        return {}
    kinds = _kinds(state)
    rank = state.plan.order.rank
    first_with: dict[Hashable, str] = {}
    return {
        check: first_with.setdefault(
            tuple(map(kinds.__getitem__, sorted(by_check.members(check), key=rank.__getitem__))), check
        )
        for check in small
    }


def _kinds(state: RunState) -> list[str]:
    """Return for each slot a digit for every bit set that `strata.py` reads, which says whether that holds the slot."""
    judged_run, plan, answers = state.judged_run, state.plan, state.answers
    of_judge = judged_run.passes, judged_run.fails, judged_run.trusted, ungraded(judged_run)
    of_plan = plan.frame.passes, plan.frame.fails, plan.frame.certain, plan.sample
    of_people = answers.passed, answers.failed, answers.disputed

    def digits(bits: BitSet) -> str:
        return format(bits, f"0{len(judged_run.index.summary_ids)}b")[::-1]

    return list(map("".join, zip(*map(digits, (*of_judge, *of_plan, *of_people)), strict=True)))
