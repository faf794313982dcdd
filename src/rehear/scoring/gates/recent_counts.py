"""Reusing a group's count after a decision that did not touch the group."""

from collections.abc import Callable
from typing import NamedTuple

from rehear.review.bitsets import BitSet
from rehear.review.judged_run import JudgedRun, Scope
from rehear.review.run_cache import cached_per_run
from rehear.review.run_state import ReviewPlan, RunState
from rehear.scoring.gates.measures import Measurement

Count = Callable[[RunState, Scope], Measurement]
"""A measure that looks only at which side of the pass line people's answers are on, and not at their scores."""

_COUNTS_KEPT = 2
"""The review screen asks for two in turn: as things stand, and supposing that the item on view were overturned."""


class _Basis(NamedTuple):
    """All that the count of a group depends on, beside the run itself."""

    plan: ReviewPlan
    passed: BitSet
    failed: BitSet
    disputed: BitSet


class _RecentCount(NamedTuple):
    basis: _Basis
    measured: Measurement


@cached_per_run
def _recent_counts(judged_run: JudgedRun, count: Count, scope: Scope) -> list[_RecentCount]:
    """The list in which the run keeps one group's counts, the most recently used first. It starts empty."""
    return []


def counted(count: Count, state: RunState, scope: Scope) -> Measurement:
    """Return `count(state, scope)`, without counting if people's answers in the scope are as they were just before."""
    answers = state.answers
    basis = _Basis(
        plan=state.plan,
        passed=answers.passed & scope.slots,
        failed=answers.failed & scope.slots,
        disputed=answers.disputed & scope.slots,
    )
    recent = _recent_counts(state.judged_run, count, scope)
    current = next((entry for entry in recent if entry.basis == basis), None)
    if current is None:
        current = _RecentCount(basis, count(state, scope))
    others = [entry for entry in recent if entry is not current]
    recent[:] = [current, *others][:_COUNTS_KEPT]
    return current.measured
