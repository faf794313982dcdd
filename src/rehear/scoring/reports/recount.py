"""A source's own totals, recounted from its rows."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from rehear.model.claims import leeway
from rehear.model.records import Figure
from rehear.model.scale import PARTIAL, Scale, number
from rehear.review.bitsets import BitSet, Members, bitset_of, slots_of, without
from rehear.review.judged_run import JudgedRun
from rehear.review.run_state import RunState
from rehear.scoring.cases import under_source_rules
from rehear.scoring.means import mean_of
from rehear.scoring.reports.exclusions import without_exclusions


@dataclass(frozen=True)
class Recount:
    """A total that a source claims, beside what its rows give."""

    name: str
    claimed: Fraction
    recounted: Fraction | None
    """From the judge's values; None if the rows are not there."""
    final: Fraction | None
    """From the final values."""
    agrees: bool | None
    """Whether the recount rounds to the claim."""
    ends: tuple[Fraction, Fraction] | None
    """What the review leaves possible."""
    of_one_case: bool
    slots: BitSet


def recount(state: RunState) -> list[Recount]:
    """Recount each total of the run's source that is a number. The source counted the excluded tests too."""
    if state.judged_run.run.figures:
        state = without_exclusions(state)
    recounts = []
    for figure in state.judged_run.run.figures:
        claimed = number(figure.value)
        if claimed is None:
            continue
        slots = _slots_of_figure(state.judged_run, figure)
        recounted = _count(state.unreviewed(), figure, slots)
        agrees = None if recounted is None else abs(claimed - recounted) <= leeway(figure.value, least_places=2)
        recounts.append(
            Recount(
                name=figure.name,
                claimed=claimed,
                recounted=recounted,
                final=_count(state, figure, slots),
                agrees=agrees,
                ends=_ends(state, figure, slots),
                of_one_case=bool(figure.case),
                slots=slots,
            )
        )
    return recounts


def _slots_of_figure(judged_run: JudgedRun, figure: Figure) -> BitSet:
    slots = judged_run.by_check.get(figure.check, 0) if figure.check else judged_run.slots
    if figure.case:
        slots &= bitset_of(judged_run.named(figure.case, figure.repeat))
    return slots


def _count(state: RunState, figure: Figure, slots: BitSet) -> Fraction | None:
    """A figure by the state's final values, counted as its source counts it; None if there is nothing to count."""
    if figure.measure == "passing_trials":
        return Fraction(_passing_trials(state)) if state.judged_run.index.counts["trials"] else None
    if not slots:
        return None
    if figure.measure == "mean":
        return mean_of(state, slots, _credit).final
    if figure.measure == "case_mean":
        return _mean_of_case_means(state, slots)
    if figure.measure == "trial_rate":
        return _mean_of_trial_rates(state, slots)
    if figure.measure == "judgements":
        return Fraction(slots.bit_count())
    passes = (state.passes & slots).bit_count()
    if figure.measure == "pass_rate":
        return Fraction(passes, slots.bit_count())
    return Fraction(passes)


def _credit(scale: Scale, value: str) -> Fraction:
    """A value as sources count it, with partial credit in the middle of the scale."""
    return (scale.low + scale.high) / 2 if value == PARTIAL else scale.score(value)


def _mean(values: Sequence[Fraction | int]) -> Fraction:
    return Fraction(sum(values), len(values))


def _trial_of(judged_run: JudgedRun, slot: int) -> tuple[int, int]:
    """The case and the repeat of a judgement."""
    return judged_run.case_of(slot), judged_run.index.repeat_of_slot[slot]


def _mean_of_case_means(state: RunState, slots: BitSet) -> Fraction | None:
    judged_run = state.judged_run
    # Where every case has as many scores, the mean of their means is the plain mean.
    if not judged_run.whole.gaps and not state.unknown & slots:
        return mean_of(state, slots, _credit).final
    by_case: defaultdict[int, list[Fraction]] = defaultdict(list)
    for slot in slots_of(without(slots, state.unknown)):
        by_case[judged_run.case_of(slot)].append(_credit(judged_run.scale(slot), state.value(slot) or ""))
    return _mean([_mean(scores) for scores in by_case.values()]) if by_case else None


def _mean_of_trial_rates(state: RunState, slots: BitSet) -> Fraction:
    """The mean, over the trials, of the share of each one's judgements that pass."""
    passes = Members(state.passes)
    by_trial: defaultdict[tuple[int, int], list[bool]] = defaultdict(list)
    for slot in slots_of(slots):
        by_trial[_trial_of(state.judged_run, slot)].append(slot in passes)
    return _mean([_mean(verdicts) for verdicts in by_trial.values()])


def _passing_trials(state: RunState) -> int:
    """The trials that did not crash and have nothing against them, as the sources themselves count."""
    judged_run = state.judged_run
    fails, unknown = under_source_rules(state)
    not_passing = {_trial_of(judged_run, slot) for slot in slots_of(fails | unknown)}
    return judged_run.index.counts["trials"] - judged_run.index.counts["crashed"] - len(not_passing)


def _ends(state: RunState, figure: Figure, slots: BitSet) -> tuple[Fraction, Fraction] | None:
    """What the review leaves possible. That is known of a figure that is reviewed in full, and of a plain mean."""
    decided = state.answers.decided
    if not slots & decided:
        return None
    if not without(slots, decided):
        final = _count(state, figure, slots)
        if final is not None:
            return final, final
    is_plain_mean = figure.measure == "mean" or (figure.measure == "case_mean" and not state.judged_run.whole.gaps)
    if is_plain_mean and not state.unknown & slots:
        return mean_of(state, slots, _credit).corrected.ends
    return None
