"""Reusing a group's count after a decision that did not touch the group."""

from typing import NamedTuple

from rehear.review.bitsets import BitSet
from rehear.review.judged_run import JudgedRun, Scope
from rehear.review.run_cache import cached_per_run
from rehear.review.run_state import ReviewPlan, RunState
from rehear.scoring.gates.measures import CountMeasure, Measurement

_COUNTS_KEPT = 4
"""The review screen asks for two in turn: as things stand, and supposing that the item on view were overturned.
While the reviewer reads, it counts the two that confirming would need."""


class _Basis(NamedTuple):
    """All that the count of a group depends on, beside the run itself."""

    plan: ReviewPlan
    passed: BitSet
    failed: BitSet
    disputed: BitSet


class _RecentCount(NamedTuple):
    """A count, and what it was counted from."""

    basis: _Basis
    measured: Measurement


@cached_per_run
def _recent_counts(judged_run: JudgedRun, measure: CountMeasure, scope: Scope) -> list[_RecentCount]:
    """The list in which the run keeps one group's counts, the most recently used first. It starts empty."""
    return []


def counted(measure: CountMeasure, state: RunState, scope: Scope) -> Measurement:
    """Return `measure.of(state, scope)`, reusing a recent count if people's answers in the scope are the same."""
    answers = state.answers
    basis = _Basis(
        plan=state.plan,
        passed=answers.passed & scope.slots,
        failed=answers.failed & scope.slots,
        disputed=answers.disputed & scope.slots,
    )
    recent = _recent_counts(state.judged_run, measure, scope)
    current = next((entry for entry in recent if entry.basis == basis), None)
    if current is None:
        current = _RecentCount(basis, measure.of(state, scope))
    others = [entry for entry in recent if entry is not current]
    recent[:] = [current, *others][:_COUNTS_KEPT]
    return current.measured
