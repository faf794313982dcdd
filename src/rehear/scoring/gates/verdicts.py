"""Each gate as reviewed beside the judge's own outcome, and the verdict they come to."""

from dataclasses import dataclass
from fractions import Fraction

from rehear.model.policy import Where
from rehear.review.bitsets import BitSet
from rehear.review.run_state import RunState
from rehear.scoring.gates.rulings import Outcome, Ruling, overall, rule_on_gates
from rehear.scoring.judges import canaries_of
from rehear.scoring.pairing import fallen


@dataclass(frozen=True)
class GateResult:
    measure: str
    name: str
    per: str | None
    where: Where
    group: str | None
    value: Fraction | None
    limit: Fraction | None
    outcome: Outcome
    provisional: bool
    judge_value: Fraction | None
    judge_outcome: Outcome
    estimate: Fraction | None
    low: Fraction | None
    high: Fraction | None
    supported: Outcome
    reason: str
    cases: list[str]
    """The cases that fail it."""
    undetermined_cases: list[str]
    tally: str
    judge_tally: str
    slots: BitSet


def gate_results(state: RunState, baseline: RunState | None) -> tuple[list[GateResult], Outcome | None]:
    """Each gate beside the judge's own outcome, and the judge's own verdict."""
    by_judge = rule_on_gates(state.unreviewed(), baseline.unreviewed() if baseline else None, audited=False)
    earlier = {(ruling.number, ruling.group, ruling.slots): ruling for ruling in by_judge}
    results = [
        _gate_result(state, baseline, ruling, earlier.get((ruling.number, ruling.group, ruling.slots)))
        for ruling in rule_on_gates(state, baseline)
    ]
    return results, overall(ruling.outcome for ruling in by_judge)


def _gate_result(state: RunState, baseline: RunState | None, ruling: Ruling, judged: Ruling | None) -> GateResult:
    gate, measured = ruling.gate, ruling.measured
    behind, cases = measured.behind, measured.failed_cases
    if gate.measure == "drop" and baseline and ruling.outcome != "pass":
        fell = fallen(state, baseline)[0] & ruling.slots
        behind, cases = fell or behind, state.judged_run.cases_with(fell)
    low, high = measured.ends or (None, None)
    return GateResult(
        measure=gate.measure,
        name=gate.name,
        per=gate.per,
        where=gate.where,
        group=ruling.group,
        value=measured.value,
        limit=ruling.limit,
        outcome=ruling.outcome,
        provisional=ruling.provisional,
        judge_value=judged.measured.value if judged else None,
        judge_outcome=judged.outcome if judged else "pass",
        estimate=measured.likely,
        low=low,
        high=high,
        supported=ruling.supported,
        reason=ruling.reason,
        cases=state.judged_run.case_names(cases),
        undetermined_cases=state.judged_run.case_names(measured.unknown_cases),
        tally=measured.tally,
        judge_tally=judged.measured.tally if judged else "",
        slots=behind or ruling.slots,
    )


def verdict_of(state: RunState, outcomes: list[Outcome]) -> Outcome | None:
    """A judge that misses a canary cannot be trusted either way."""
    canaries = canaries_of(state.judged_run)
    return "undetermined" if outcomes and canaries and canaries.missed else overall(outcomes)
