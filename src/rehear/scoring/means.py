"""Means of a run's judgements: as they stand, and corrected by the sample."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from typing import cast

from rehear.model.scale import VERDICTS, Scale
from rehear.review.bitsets import BitSet, slots_of, without
from rehear.review.index import JudgementSummary
from rehear.review.judge_value import JudgeValue, value_from
from rehear.review.judged_run import JudgedRun
from rehear.review.run_cache import cached_per_run
from rehear.review.run_state import RunState
from rehear.scoring.estimators.intervals import Interval
from rehear.scoring.estimators.scores import (
    Estimate,
    JudgeScores,
    Pair,
    Repeated,
    ScoreStratum,
    added_by_people,
    counter_of,
    quadratic_kappa,
    sum_of,
)
from rehear.scoring.run_methods import methods_of
from rehear.scoring.strata import stratum_members

AsNumber = Callable[[Scale, str], Fraction]
"""A way to read a value as a number, such as `Scale.score`. It is part of a cache's key, so never pass a lambda."""
ScoreRange = tuple[Fraction, Fraction]
"""The low and the high end of a scale."""


@dataclass(frozen=True)
class _Scorer:
    """Reads the values of a run as numbers: one judge's, and people's."""

    as_number: AsNumber
    judge: str | None = None
    """None for whichever judge counts."""

    def judge_score(self, judged_run: JudgedRun, summary_id: int) -> Fraction:
        summary = judged_run.index.summaries[summary_id]
        scale = judged_run.scales[summary.check]
        value = value_from(summary, self.judge, scale) if self.judge else judged_run.judge_values[summary_id].value
        return self.as_number(scale, value or "")

    def judge_scores(self, judged_run: JudgedRun, slots: BitSet) -> list[Repeated]:
        """The judge's scores, each with how often it was given. One may be listed twice."""
        tally = judged_run.tally(slots)
        return [(self.judge_score(judged_run, summary_id), times) for summary_id, times in tally.items()]

    def pairs(self, state: RunState, slots: BitSet) -> Counter[Pair]:
        """The judge's score beside people's, for judgements that are decided."""
        judged_run = state.judged_run
        summary_ids = judged_run.index.summary_ids
        resolutions = state.answers.resolutions
        # Count equal values first, as making a fraction for each judgement would be slow.
        tally = Counter([(summary_ids[slot], resolutions[slot].value) for slot in slots_of(slots)])
        pairs: Counter[Pair] = Counter()
        for (summary_id, value), times in tally.items():
            scale = judged_run.scales[judged_run.index.summaries[summary_id].check]
            pairs[self.judge_score(judged_run, summary_id), self.as_number(scale, value or "")] += times
        return pairs

    def strata(self, state: RunState, slots: BitSet, scale: Scale) -> list[ScoreStratum]:
        """The strata of some judgements on one scale. A named judge must have answered all of them."""
        judged_run = state.judged_run
        answers = state.answers
        answered = slots if self.judge else without(slots, judged_run.unanswered)
        # The interval needs a sample of a fixed size, and an audit leaves only the few that it happened to reach.
        all_members = [
            members._replace(sample=0) if state.audits and not members.exact else members
            for members in stratum_members(state, answered)
        ]
        return [
            ScoreStratum(
                low=scale.low,
                high=scale.high,
                judged=_summed_judge_scores(judged_run, self, members.slots),
                sample=self.pairs(state, members.sample & answers.decided),
                skipped=counter_of(self.judge_scores(judged_run, members.sample & answers.disputed)),
                known=self.pairs(state, without(members.slots, members.sample) & answers.decided),
            )
            for members in all_members
        ]


@cached_per_run
def _summed_judge_scores(judged_run: JudgedRun, scorer: _Scorer, slots: BitSet) -> JudgeScores:
    """Sum up the judge's scores. The result is cached, so this is only for bit sets that no decision changes."""
    parts = []
    if scorer.as_number in (Scale.score, Scale.merit):
        for scale, plain in _plain_scores(judged_run):
            if plain & slots:
                summed = _summed_plain_scores(judged_run, plain & slots)
                is_flipped = scorer.as_number is Scale.merit and scale.lower_is_better
                parts.append(summed.flipped(scale.low + scale.high) if is_flipped else summed)
                slots = without(slots, plain)
    if slots or not parts:
        parts.append(JudgeScores.of(scorer.judge_scores(judged_run, slots)))
    return reduce(JudgeScores.joined, parts)


@cached_per_run
def _plain_scores(judged_run: JudgedRun) -> list[tuple[Scale, BitSet]]:
    """The judgements whose only grade is a number on their scale. They may all differ, so they are summed in bulk."""

    def scale_if_plain(summary: JudgementSummary, counting: JudgeValue) -> tuple[Scale, ...]:
        scale = judged_run.scales[summary.check]
        is_plain = len(summary.grades) == 1 and not summary.echoes and counting.passes is not None
        return (scale,) if is_plain and scale.bounds and not scale.passing and counting.value not in VERDICTS else ()

    return list(judged_run.by_grades(scale_if_plain).items())


@cached_per_run
def _summed_plain_scores(judged_run: JudgedRun, slots: BitSet) -> JudgeScores:
    tally = judged_run.tally(slots)
    scores = cast("list[Decimal]", judged_run.columns.scores)
    return JudgeScores.of_decimals([scores[summary_id] for summary_id in tally], tally.values())


@dataclass(frozen=True)
class Mean:
    """The mean of some judgements."""

    size: int
    """How many of them have a final value."""
    total: Fraction
    """The sum of those final values."""
    corrected: Estimate
    """The mean that the sample suggests if people reviewed them all."""

    @property
    def final(self) -> Fraction | None:
        """The mean of the final values."""
        return self.total / self.size if self.size else None


def mean_of(state: RunState, slots: BitSet, as_number: AsNumber = Scale.merit) -> Mean:
    """The pooled mean of judgements whose scales have one range. Dimensions are corrected apart and then added."""
    judged_run = state.judged_run
    methods = methods_of(judged_run)
    scorer = _Scorer(as_number)
    final = Fraction(0)
    corrected = Estimate()
    for dimension in _dimensions(judged_run, slots):
        for stratum in scorer.strata(state, dimension, shared_scale(judged_run, dimension)):
            final += stratum.judged.total + added_by_people(stratum.sample) + added_by_people(stratum.known)
            corrected += methods.corrected_total(stratum)
    outside = _total_outside_strata(state, slots, scorer)
    size = without(slots, state.unknown).bit_count()
    corrected += Estimate(outside)
    unlabelled = slots & state.unlabelled
    if unlabelled:
        corrected += _any_total(shared_scale(judged_run, unlabelled), unlabelled.bit_count())
    return Mean(size=size, total=final + outside, corrected=corrected / max(size + unlabelled.bit_count(), 1))


def _any_total(scale: Scale, scores: int) -> Estimate:
    """The sum of so many scores of which nothing is known."""
    reach = float(scale.high - scale.low) * scores / 2
    return Estimate((scale.low + scale.high) * scores / 2, below=reach, above=reach, sampled=False)


def _total_outside_strata(state: RunState, slots: BitSet, scorer: _Scorer) -> Fraction:
    """The sum of the final values that are taken as they stand: those of trusted code and of decided no-answers."""
    judged_run = state.judged_run
    trusted = slots & judged_run.trusted
    decided = (trusted | (slots & judged_run.unanswered)) & state.answers.decided
    by_people = sum(
        (scorer.as_number(judged_run.scale(slot), state.value(slot) or "") for slot in slots_of(decided)), Fraction(0)
    )
    # Taking the few decided ones from a cached total is quicker than summing the many others.
    by_code = _summed_judge_scores(judged_run, scorer, trusted).total
    replaced = sum_of(scorer.judge_scores(judged_run, trusted & decided))
    return by_people + by_code - replaced


def _dimensions(judged_run: JudgedRun, slots: BitSet) -> list[BitSet]:
    """Split judgements into those of each scored check, and all the rest as one."""
    parts = list(judged_run.by_scale.split(slots).values())
    parts.append(without(slots, scored_slots(judged_run)))
    return [part for part in parts if part]


def shared_scale(judged_run: JudgedRun, slots: BitSet) -> Scale:
    """The scale of judgements that are taken to have the same one. It is read from the last of them."""
    return judged_run.scale(slots.bit_length() - 1)


@cached_per_run
def scored_slots(judged_run: JudgedRun) -> BitSet:
    """The judgements that are scores on a range, and not verdicts or labels."""
    return judged_run.by_scale.union(judged_run.by_scale)


def ranges(judged_run: JudgedRun, slots: BitSet) -> set[ScoreRange]:
    """The different ranges that some judgements lie on. Only those on a single range have a mean."""
    scales = (shared_scale(judged_run, dimension) for dimension in _dimensions(judged_run, slots))
    return {(scale.low, scale.high) for scale in scales}


@dataclass(frozen=True)
class Closeness:
    """One judge's scores on one check, against people's."""

    check: str
    judge_mean: float | None
    error: Interval
    """The mean of |judge - person|."""
    bias: Interval
    """The mean of judge - person."""
    weighted_kappa: float | None


def closeness(state: RunState, check: str, scale: Scale, slots: BitSet, judge: str | None = None) -> Closeness:
    """How close a judge's scores are to people's. Unless one is named, it is the judge that counts."""
    strata = _Scorer(Scale.score, judge).strata(state, slots, scale)
    size = sum(stratum.judged.size for stratum in strata)
    if not size:
        return Closeness(check, judge_mean=None, error=Interval(), bias=Interval(), weighted_kappa=None)
    methods = methods_of(state.judged_run)
    by_judge = sum((stratum.judged.total for stratum in strata), Fraction(0))
    by_people = sum(map(methods.corrected_total, strata), Estimate())
    error = sum(map(methods.total_error, strata), Estimate())
    return Closeness(
        check,
        judge_mean=float(by_judge / size),
        error=(error / size).interval,
        bias=((Estimate(by_judge) - by_people) / size).interval,
        weighted_kappa=quadratic_kappa(strata),
    )
