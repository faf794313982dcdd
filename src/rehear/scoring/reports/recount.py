"""A source's own totals, recounted from its rows."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from rehear.model.records import Figure
from rehear.model.scale import PARTIAL, Scale, number
from rehear.review.bitsets import BitSet, bitset_of, has, slots_of, without
from rehear.review.run_state import RunState
from rehear.scoring.cases import under_source_rules
from rehear.scoring.means import mean_of


@dataclass(frozen=True)
class Recount:
    name: str
    claimed: Fraction
    recounted: Fraction | None
    """From the judge's values; None if the rows are not there."""
    final: Fraction | None
    agrees: bool | None
    ends: tuple[Fraction, Fraction] | None
    """What the review leaves possible."""
    of_one_case: bool
    slots: BitSet


def leeway(claimed: str, least_places: int) -> Fraction:
    """How far a figure can be from a claim, and still round to it."""
    return Fraction(1, 2 * 10 ** min(max(len(claimed.partition(".")[2]), least_places), 9))


def _credit(scale: Scale, value: str) -> Fraction:
    return (scale.low + scale.high) / 2 if value == PARTIAL else scale.score(value)


def _slots(state: RunState, figure: Figure) -> BitSet:
    judged_run = state.judged_run
    slots = judged_run.by_check.get(figure.check, 0) if figure.check else judged_run.slots
    if figure.case:
        slots &= bitset_of(judged_run.named(figure.case, figure.repeat))
    return slots


def _mean(values: Sequence[Fraction | int]) -> Fraction:
    return Fraction(sum(values), len(values))


def _count(state: RunState, figure: Figure, slots: BitSet) -> Fraction | None:
    judged_run, passes = state.judged_run, (state.passes & slots).bit_count()
    if figure.measure == "passing_trials":
        return Fraction(passing_trials(state)) if judged_run.index.counts["trials"] else None
    if not slots:
        return None
    if figure.measure in ("mean", "case_mean"):
        # Where every case has as many scores, the mean of their means is the plain mean.
        if figure.measure == "mean" or not (judged_run.whole.gaps or state.unknown & slots):
            return mean_of(state, slots, _credit).final
        cases: defaultdict[int, list[Fraction]] = defaultdict(list)
        for slot in slots_of(without(slots, state.unknown)):
            cases[judged_run.case_of(slot)].append(_credit(judged_run.scale(slot), state.value(slot) or ""))
        return _mean([_mean(scores) for scores in cases.values()]) if cases else None
    if figure.measure == "trial_rate":
        trials: defaultdict[tuple[int, int], list[bool]] = defaultdict(list)
        for slot in slots_of(slots):
            trials[judged_run.case_of(slot), judged_run.index.repeat[slot]].append(has(state.passes, slot))
        return _mean([_mean(sides) for sides in trials.values()])
    top = slots.bit_count() if figure.measure == "judgements" else passes
    return Fraction(top, slots.bit_count() if figure.measure == "pass_rate" else 1)


def passing_trials(state: RunState) -> int:
    """The trials that did not crash and have nothing against them, as the sources themselves count."""
    judged_run = state.judged_run
    broken, unknown = under_source_rules(state)
    against = {(judged_run.case_of(slot), judged_run.index.repeat[slot]) for slot in slots_of(broken | unknown)}
    return judged_run.index.counts["trials"] - judged_run.index.counts["crashed"] - len(against)


def _ends(state: RunState, figure: Figure, slots: BitSet) -> tuple[Fraction, Fraction] | None:
    if not slots & state.answers.decided:
        return None
    if not without(slots, state.answers.decided) and (final := _count(state, figure, slots)) is not None:
        return final, final
    pooled = figure.measure == "mean" or (figure.measure == "case_mean" and not state.judged_run.whole.gaps)
    return mean_of(state, slots, _credit).corrected.ends if pooled and not state.unknown & slots else None


def recount(state: RunState) -> list[Recount]:
    found = []
    for figure in state.judged_run.run.figures:
        if (claimed := number(figure.value)) is None:
            continue
        slots = _slots(state, figure)
        rows = _count(state.unreviewed(), figure, slots)
        agrees = None if rows is None else abs(claimed - rows) <= leeway(figure.value, 2)
        found.append(
            Recount(
                figure.name,
                claimed,
                rows,
                _count(state, figure, slots),
                agrees,
                _ends(state, figure, slots),
                bool(figure.case),
                slots,
            )
        )
    return found
