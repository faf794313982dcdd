"""Sparing a gate with a group for each of thousands of checks from measuring those that are alike: see `alike.py`."""

from collections.abc import Hashable
from dataclasses import replace

from rehear.model.policy import Gate
from rehear.review.bitsets import BitSet, bitset_of, has, without
from rehear.review.judged_run import Scope
from rehear.review.run_state import RunState
from rehear.scoring.alike import examples_by_values, small_checks
from rehear.scoring.gates.measures import Measurement, needs_baseline


class AlikeChecks:
    """Says which groups of one gate must come out the same, and carries a measurement over from one to another."""

    def __init__(self, state: RunState, gate: Gate) -> None:
        self._judged_run = state.judged_run
        is_own_matter = not (needs_baseline(gate) or state.audit or isinstance(gate.limits, dict))
        self._examples = examples_by_values(state) if gate.per == "check" and is_own_matter else {}
        self._slots = small_checks(state.judged_run, state.plan.order) if self._examples else {}

    def likeness(self, check: str | None, scope: Scope | None) -> Hashable:
        """Return what is equal for groups that come out the same. It is None for one that must be measured."""
        if check is None or scope is None or check not in self._examples:
            return None
        if scope.slots.bit_count() != len(self._slots[check]):
            return None
        if not scope.gaps:
            return self._examples[check]
        # A crashed case is in every check's group. A gap in a case of its own sets a group apart.
        own_cases = self._judged_run.cases_with(scope.slots)
        if own_cases & scope.incomplete:
            return None
        return self._examples[check], scope.gaps, without(scope.cases, own_cases)

    def carried_over(self, measured: Measurement, example: str, check: str, scope: Scope) -> Measurement:
        """Return one check's measurement as that of another which is like it, and has this scope."""
        pairs = list(zip(self._slots[example], self._slots[check], strict=True))
        ends, case_of = self._judged_run.index.ends, self._judged_run.case_of

        def cases(of_example: BitSet) -> BitSet:
            if not of_example:
                return 0
            own = bitset_of(ends[case_of(new)] for old, new in pairs if has(of_example, ends[case_of(old)]))
            return own | (of_example & scope.incomplete)

        if not (measured.behind or measured.failed_cases or measured.unknown_cases):
            return measured
        return replace(
            measured,
            behind=bitset_of(new for old, new in pairs if has(measured.behind, old)),
            failed_cases=cases(measured.failed_cases),
            unknown_cases=cases(measured.unknown_cases),
        )
