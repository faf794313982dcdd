"""The order in which a person meets the queue."""

import random
from collections.abc import Sequence

from rehear.review.judged_run import JudgedRun
from rehear.review.run_state import RunState


def trial_slots(judged_run: JudgedRun, slot: int) -> list[int]:
    """Every judgement of the same trial."""
    repeat = judged_run.index.repeat
    return [other for other in judged_run.case_slots(judged_run.case_of(slot)) if repeat[other] == repeat[slot]]


def review_order(state: RunState) -> list[tuple[int, str]]:
    """Open judgements and why: group by group, except that a transcript's other checks follow at once."""
    why = {slot: name for name, slots in state.groups.items() for slot in state.plan.order.sorted(slots & state.open)}
    ordered: dict[int, str] = {}
    for slot in why:
        if slot not in ordered:
            ordered.update((s, why[s]) for s in (slot, *trial_slots(state.judged_run, slot)) if s in why)
    return list(ordered.items())


def mixed(groups: Sequence[list[int]], salt: str) -> list[int]:
    """Groups shuffled together, each keeping its own order. A regular pattern would tell them apart."""
    turns = [at for at, slots in enumerate(groups) for _ in slots]
    random.Random(f"blind {salt}").shuffle(turns)
    remaining = [iter(slots) for slots in groups]
    return [next(remaining[at]) for at in turns]
