"""Whether a verdict would or could differ if something that was done to its run were undone."""

from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from rehear.model.scale import Scale, decimal_text, verdict
from rehear.review.bitsets import slots_of
from rehear.review.run_state import RunState
from rehear.scoring.cases import case_outcomes
from rehear.scoring.gates.limits import Outcome
from rehear.scoring.gates.rulings import overall
from rehear.scoring.gates.verdicts import GateResult, gate_results, verdict_of
from rehear.scoring.reports.result import RunResult
from rehear.scoring.reports.undoing import ReviewedRun, Undoing, Undone, undone

_LEEWAY = Fraction(1, 10)
"""The share of its width by which a moved interval may cross the line."""


class Effect(NamedTuple):
    """How a result would stand with something undone."""

    verdict: Outcome | None
    groups: dict[str, Outcome]
    """The groups, such as countries, whose own verdict would be another."""
    passed: int
    cases: int
    would_differ: bool
    """The verdict or a group's would be another. With no verdict, the score would be lower."""
    could_differ: bool
    """A pass would not be sure, if what nobody has read or what is in doubt went against it."""


class _Ruled(NamedTuple):
    gate: GateResult
    outcome: Outcome
    settled: bool


class Undoer:
    """Works out the effects on one result."""

    def __init__(self, result: RunResult, run: ReviewedRun, baseline: ReviewedRun | None) -> None:
        self._result = result
        self._run = run
        self._baseline = baseline
        self._gates = {_key(gate): gate for gate in result.gates}
        # Those who undo something have no audit, so what they move is measured against the run without one.
        unaudited, _ = gate_results(replace(run.state, audits=()), baseline.state if baseline else None)
        self._values = {_key(gate): gate.value for gate in unaudited}

    def effect(self, undoing: Undoing) -> Effect:
        run = undone(self._run, undoing)
        baseline = undone(self._baseline, undoing) if self._baseline else None
        ruled = self._ruled(run.state, baseline.state if baseline else None)
        outcome = verdict_of(run.state, [gate.outcome for gate in ruled])
        groups = self._other_groups(ruled)
        passed, cases = _passing_cases(run.state)
        worst = _at_the_extreme(run, best=False)
        if self._result.verdict is None and outcome is None:
            would, could = self._is_lower(run.state), bool(undoing.doubted) and self._is_lower(worst)
        else:
            would = outcome != self._result.verdict or bool(groups)
            could = self._is_unsure(self._ruled(worst, _at_the_extreme(baseline, best=True) if baseline else None))
        return Effect(outcome, groups, passed, cases, would_differ=would, could_differ=could)

    def _ruled(self, state: RunState, baseline: RunState | None) -> list[_Ruled]:
        gates, _ = gate_results(state, baseline)
        return [self._with_evidence_carried_over(gate) for gate in gates]

    def _with_evidence_carried_over(self, gate: GateResult) -> _Ruled:
        """Rule on a gate by the interval that settled it in the result, moved by as much as its value has moved.

        The sample and the audit are of the run as it was published, so any other version of it would look unread.
        """
        actual, value_before = self._gates.get(_key(gate)), self._values.get(_key(gate))
        own = _Ruled(gate, gate.outcome, gate.settled)
        if actual is None or not actual.settled or not set(gate.undetermined_cases) <= set(actual.undetermined_cases):
            return own
        if None in (gate.limit, gate.value, value_before, actual.low, actual.high) or not gate.unread:
            return own
        moved = Fraction(gate.value or 0) - Fraction(value_before or 0)
        low, high = Fraction(actual.low or 0), Fraction(actual.high or 0)
        # An audit stops as soon as its interval clears the line, so with no leeway the least move would cross it.
        leeway = (high - low) * _LEEWAY
        sides = {_side(gate, end + moved) for end in (low + leeway, high - leeway)}
        if len(sides) == 1:
            return _Ruled(gate, sides.pop(), settled=True)
        return _Ruled(gate, gate.outcome, settled=False)

    def _other_groups(self, ruled: list[_Ruled]) -> dict[str, Outcome]:
        outcomes: dict[tuple[str, str], list[Outcome]] = {}
        for gate, outcome, _ in ruled:
            if gate.per and gate.group is not None:
                outcomes.setdefault((gate.per, gate.group), []).append(outcome)
        other = {}
        for (per, group), its_outcomes in outcomes.items():
            outcome = overall(its_outcomes) or "undetermined"
            # A group that the result lacks is news only if it does not pass.
            if outcome != self._result.groups.get(per, {}).get(group, "pass"):
                other[group] = outcome
        return other

    def _is_unsure(self, at_worst: list[_Ruled]) -> bool:
        """Tell whether a pass, of the run or of a group, would be lost or would no longer be settled."""
        result = self._result
        for gate, outcome, settled in at_worst:
            group_verdict = result.groups.get(gate.per or "", {}).get(gate.group or "")
            if "pass" not in (result.verdict, group_verdict):
                continue
            actual = self._gates.get(_key(gate))
            was_settled = actual.settled if actual else result.settled
            if outcome != "pass" or (was_settled and not settled):
                return True
        return False

    def _is_lower(self, state: RunState) -> bool:
        return any(other < own for other, own in zip(_scores(state), _scores(self._run.state), strict=True))


def _key(gate: GateResult) -> object:
    return gate.measure, gate.per, tuple(sorted(gate.where.items())), gate.group


def _side(gate: GateResult, value: Fraction) -> Outcome:
    limit = gate.limit or 0
    return "pass" if (value >= limit if gate.wants_high else value <= limit) else "fail"


def _passing_cases(state: RunState) -> tuple[int, int]:
    whole = state.judged_run.whole
    return case_outcomes(state, whole).passed.bit_count(), whole.cases.bit_count()


def _scores(state: RunState) -> tuple[Fraction, Fraction]:
    """Return the shares of cases and of judgements that pass."""
    passed, cases = _passing_cases(state)
    return Fraction(passed, cases or 1), Fraction(state.passes.bit_count(), state.judged_run.slots.bit_count() or 1)


def _at_the_extreme(run: Undone, *, best: bool) -> RunState:
    judged_run = run.state.judged_run
    return run.state.supposing({slot: _end(judged_run.scale(slot), best) for slot in slots_of(run.in_doubt)})


def _end(scale: Scale, best: bool) -> str:
    return decimal_text(scale.score(verdict(best))) if scale.bounds else scale.nearest(best)
