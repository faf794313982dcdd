"""Adding to a run's queue the scores behind a failed `drop` gate, which depend on two runs."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import reduce
from operator import is_, or_
from typing import NamedTuple

from rehear.review.bitsets import BitSet
from rehear.review.run_state import RunState
from rehear.scoring.gates.slips import behind_slips, turns_on_confirming


class _Slip(NamedTuple):
    """The scores that fell between two states, as slots of each."""

    later: RunState
    baseline: RunState
    later_slots: BitSet
    baseline_slots: BitSet


class Slips:
    """Finds the slips between runs and their baselines, and keeps each until a final value in its runs changes.

    One run may be the baseline of hundreds. So its share of each slip is kept too, and a decision in one of the later
    runs has only that run's looked at again.
    """

    def __init__(self, state_alone: Callable[[str], RunState]) -> None:
        self._state_alone = state_alone
        self._baselines: Mapping[str, str] = {}
        self._later_runs: dict[str, set[str]] = {}
        self._by_later_run: dict[str, _Slip] = {}
        self._turning_on_confirming: set[str] = set()
        """The later runs whose slip must be looked at again after any decision."""
        self._shares: dict[str, tuple[RunState, dict[str, BitSet]]] = {}
        """By baseline: its state, and by later run its scores behind their slip."""
        self._states: dict[str, tuple[RunState, RunState]] = {}
        """By run: its state before any slip is added, and the same state with its slips."""

    def start_over(self, baselines: Mapping[str, str]) -> None:
        """Note that any run may have changed. `baselines` gives that of each run whose gates need one."""
        self._baselines = baselines
        self._later_runs = defaultdict(set)
        for later, baseline in baselines.items():
            self._later_runs[baseline].add(later)
        self._shares.clear()

    def note_change(self, run: str) -> set[str]:
        """Note that a run has had decisions, and return the other runs whose slips that may change."""
        affected = set(self._later_runs.get(run, ()))
        if baseline := self._baselines.get(run):
            affected.add(baseline)
            if baseline in self._shares:
                _, shares = self._shares[baseline]
                shares.pop(run, None)
        return affected

    def added_to(self, alone: RunState) -> RunState:
        """Return a run's state with its slips, given its state without them."""
        slots = self._as_baseline(alone)
        if baseline := self._baselines.get(alone.name):
            slots |= self._between(alone, self._state_alone(baseline)).later_slots
        if not slots:
            return alone
        known_alone, with_slips = self._states.get(alone.name, (None, alone))
        if known_alone is not alone or with_slips.slip != slots:
            with_slips = replace(alone, slip=slots)
            self._states[alone.name] = alone, with_slips
        return with_slips

    def _as_baseline(self, baseline: RunState) -> BitSet:
        """Return a run's scores that later runs have fallen from."""
        if baseline.name not in self._later_runs:
            return 0
        known_state, shares = self._shares.get(baseline.name, (baseline, {}))
        if not _has_same_values(known_state, baseline):
            shares = {}
        elif known_state is not baseline:
            for later in shares.keys() & self._turning_on_confirming:
                del shares[later]
        self._shares[baseline.name] = baseline, shares
        for later in self._later_runs[baseline.name].difference(shares):
            shares[later] = self._between(self._state_alone(later), baseline).baseline_slots
        return reduce(or_, shares.values(), 0)

    def _between(self, later: RunState, baseline: RunState) -> _Slip:
        slip = self._by_later_run.get(later.name)
        is_same = is_ if later.name in self._turning_on_confirming else _has_same_values
        if slip is None or not (is_same(slip.later, later) and is_same(slip.baseline, baseline)):
            slip = _Slip(later, baseline, *behind_slips(later, baseline))
            self._by_later_run[later.name] = slip
            if turns_on_confirming(later.judged_run, baseline.judged_run):
                self._turning_on_confirming.add(later.name)
        return slip


def _has_same_values(old: RunState, new: RunState) -> bool:
    """Tell whether two states are of one run with the same final values, as they are after confirming the judge."""
    if old is new:
        return True
    return old.judged_run is new.judged_run and (old.unknown, old.changed_values) == (new.unknown, new.changed_values)
