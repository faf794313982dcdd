"""Ruling on all of a policy's gates. Code outside `gates` takes rulings, and the scores behind them, from here."""

from collections.abc import Iterable

from rehear.review.bitsets import BitSet
from rehear.review.run_state import RunState
from rehear.scoring.gates.limits import Outcome
from rehear.scoring.gates.measures import needs_baseline
from rehear.scoring.gates.one_gate import Ruling, rule_on_gate

_WORST_FIRST: tuple[Outcome, ...] = ("fail", "undetermined", "pass")


def overall(outcomes: Iterable[Outcome]) -> Outcome | None:
    """The worst of some outcomes; None if there are none."""
    return min(set(outcomes), key=_WORST_FIRST.index, default=None)


def rule_on_gates(
    state: RunState, baseline: RunState | None, *, corrected: bool = True, touching: BitSet = 0
) -> list[Ruling]:
    """Rule on every gate of the run's policy. A diagnostic run has no gates.

    Unless `corrected`, the final values alone decide. With `touching`, groups that hold none of those judgements are
    left out.
    """
    run = state.judged_run.run
    policy = state.judged_run.policy
    if run.role == "diagnostic":
        return []
    rulings: list[Ruling] = []
    for number, gate in enumerate(policy.gates):
        if needs_baseline(gate) and policy.is_baseline(run.name):
            continue
        rulings += rule_on_gate(state, baseline, number, corrected=corrected, touching=touching)
    return rulings
