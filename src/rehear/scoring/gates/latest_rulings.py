"""Keeping a gate's rulings, so that a decision has only its own group ruled on again. There may be thousands."""

from typing import Generic, TypeVar

from rehear.review.bitsets import BitSet, bitset_of
from rehear.review.run_state import RunState

T = TypeVar("T")

_FEWEST_GROUPS_KEPT = 20
"""Fewer are ruled on sooner than it can be found out which of them have changed."""


class LatestRulings(Generic[T]):
    """One gate's latest ruling on each group, and the state in which they were made."""

    def __init__(self) -> None:
        self.by_group: dict[str | None, T] = {}
        self._state: RunState | None = None
        self._baseline: RunState | None = None

    def replace(self, state: RunState, baseline: RunState | None, rulings: dict[str | None, T]) -> None:
        """Take new rulings on every group."""
        self._state, self._baseline, self.by_group = state, baseline, rulings

    def update(self, state: RunState, rulings: dict[str | None, T]) -> None:
        """Take new rulings on the groups that hold what has changed."""
        self._state = state
        self.by_group.update(rulings)

    def changed_since(self, state: RunState, baseline: RunState | None) -> BitSet | None:
        """Return the judgements whose groups must be ruled on again, or None if every group must."""
        old = self._state
        if old is None or len(self.by_group) < _FEWEST_GROUPS_KEPT or baseline is not self._baseline:
            return None
        if (old.plan, old.is_partial) != (state.plan, state.is_partial) or old.audits or state.audits:
            return None
        # A source's rule for passing a trial reads all its checks, whichever of them a group holds.
        slots = _answered_differently(old, state)
        if state.judged_run.index.rollups:
            slots |= state.judged_run.slots_in(state.judged_run.cases_with(slots))
        return slots | (old.open ^ state.open)


def _answered_differently(old: RunState, new: RunState) -> BitSet:
    before, after = old.answers.resolutions, new.answers.resolutions
    changed = [slot for slot, resolution in after.items() if before.get(slot) is not resolution]
    return bitset_of([*changed, *(before.keys() - after.keys())])
