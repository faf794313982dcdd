"""What changing one judgement would do to its case and its gates."""

from dataclasses import dataclass

from rehear.review.bitsets import has, slots_of, span
from rehear.review.run_state import RunState
from rehear.scoring.cases import case_outcomes
from rehear.scoring.gates.rulings import Outcome, Ruling, rule_on_gates


@dataclass(frozen=True)
class Effect:
    before: Outcome
    after: Outcome
    """The case's outcome."""
    still_failing: list[int]
    gates: list[tuple[Ruling, Ruling]]
    """The gates that would move, as they are and as they would be."""


def effect_of(
    state: RunState, baseline: RunState | None, rulings: list[Ruling], slots: list[int], value: str
) -> Effect:
    """`slots` are those of one item, and `rulings` the gates as they stand."""
    judged_run, supposed = state.judged_run, state.supposing(dict.fromkeys(slots, value))
    case = judged_run.case_slots(judged_run.case_of(slots[0]))
    now, then = (case_outcomes(version, judged_run.whole) for version in (state, supposed))
    outcomes: list[Outcome] = [
        "fail" if has(cases.failed, case.stop) else "pass" if has(cases.passed, case.stop) else "undetermined"
        for cases in (now, then)
    ]
    current = {(ruling.number, ruling.group): ruling for ruling in rulings}
    moved = [
        (old, new)
        for new in rule_on_gates(supposed, baseline, touching=1 << slots[0])
        if (old := current.get((new.number, new.group)))
        and (old.outcome, old.measured.value) != (new.outcome, new.measured.value)
    ]
    return Effect(
        outcomes[0],
        outcomes[1],
        [slot for slot in slots_of(then.breaking & span(case.start, case.stop)) if slot not in slots],
        moved,
    )
