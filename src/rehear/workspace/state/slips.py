"""Adding to a run's queue the scores behind a failed `drop` gate, which depend on two runs."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from rehear.review.bitsets import BitSet
from rehear.review.run_state import RunState
from rehear.scoring.gates.slips import behind_slips


class _Slip(NamedTuple):
    """The scores that fell between two states, as slots of each."""

    later: RunState
    baseline: RunState
    later_slots: BitSet
    baseline_slots: BitSet


class Slips:
    """Finds the slips between runs and their baselines, and keeps each until one of its runs changes."""

    def __init__(self) -> None:
        self._by_later_run: dict[str, _Slip] = {}
        self._states: dict[str, tuple[RunState, RunState]] = {}
        """By run: its state before any slip is added, and the same state with its slips."""

    def added_to(self, alone: RunState, comparisons: Iterable[tuple[RunState, RunState]]) -> RunState:
        """Return a run's state with its slips.

        `alone` is its state without them, and `comparisons` each (later run, baseline) pair in which it takes part.
        """
        slots = 0
        for later, baseline in comparisons:
            slip = self._between(later, baseline)
            slots |= slip.baseline_slots if baseline.name == alone.name else slip.later_slots
        if not slots:
            return alone
        known_alone, with_slips = self._states.get(alone.name, (None, alone))
        if known_alone is not alone or with_slips.slip != slots:
            with_slips = replace(alone, slip=slots)
            self._states[alone.name] = alone, with_slips
        return with_slips

    def _between(self, later: RunState, baseline: RunState) -> _Slip:
        slip = self._by_later_run.get(later.name)
        if slip is None or slip.later is not later or slip.baseline is not baseline:
            slip = _Slip(later, baseline, *behind_slips(later, baseline))
            self._by_later_run[later.name] = slip
        return slip
