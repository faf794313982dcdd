"""What changing one judgement would do to its case and its gates."""

from dataclasses import dataclass

from rehear.review.bitsets import bitset_of, has, slots_of, span
from rehear.review.run_state import RunState
from rehear.scoring.cases import CaseOutcomes, case_outcomes
from rehear.scoring.gates.limits import Outcome
from rehear.scoring.gates.one_gate import Ruling
from rehear.scoring.gates.rulings import rule_on_gates


@dataclass(frozen=True)
class Effect:
    """What a decision would change."""

    before: Outcome
    """The case's outcome as it is."""
    after: Outcome
    """The case's outcome as it would be."""
    still_failing: list[int]
    """The other judgements that would fail the case."""
    gates: list[tuple[Ruling, Ruling]]
    """The gates that would move, as they are and as they would be."""


def effect_of(
    state: RunState, baseline: RunState | None, rulings: list[Ruling], slots: list[int], value: str
) -> Effect:
    """The effect of giving one item a value. `slots` are the item's, and `rulings` the gates as they stand."""
    judged_run = state.judged_run
    supposed = state.supposing(dict.fromkeys(slots, value))
    case_slots = judged_run.case_slots(judged_run.case_of(slots[0]))
    current_cases = case_outcomes(state, judged_run.whole)
    supposed_cases = case_outcomes(supposed, judged_run.whole)
    breaking = supposed_cases.breaking & span(case_slots.start, case_slots.stop)
    supposed_rulings = rule_on_gates(supposed, baseline, touching=bitset_of(slots[:1]))
    return Effect(
        before=_outcome_of(current_cases, case_end=case_slots.stop),
        after=_outcome_of(supposed_cases, case_end=case_slots.stop),
        still_failing=[slot for slot in slots_of(breaking) if slot not in slots],
        gates=_moved(rulings, supposed_rulings),
    )


def _outcome_of(cases: CaseOutcomes, case_end: int) -> Outcome:
    if has(cases.failed, case_end):
        return "fail"
    return "pass" if has(cases.passed, case_end) else "undetermined"


def _moved(current: list[Ruling], supposed: list[Ruling]) -> list[tuple[Ruling, Ruling]]:
    """The rulings whose outcome or value would change, each beside what it would become."""
    groups = {ruling.group for ruling in supposed}
    by_gate_and_group = {(ruling.number, ruling.group): ruling for ruling in current if ruling.group in groups}
    moved = []
    for new in supposed:
        old = by_gate_and_group.get((new.number, new.group))
        if old and (old.as_reviewed != new.as_reviewed or old.measured.value != new.measured.value):
            moved.append((old, new))
    return moved
