"""Means of a run's judgements: as they stand, and corrected by the audit."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from rehear.model.scale import Scale
from rehear.review.bitsets import BitSet, slots_of, without
from rehear.review.judge_value import value_from
from rehear.review.judged_run import JudgedRun
from rehear.review.run_cache import cached_per_run
from rehear.review.run_state import RunState
from rehear.scoring.estimators.intervals import Interval
from rehear.scoring.estimators.scores import (
    Estimate,
    JudgeScores,
    Pair,
    ScoreStratum,
    counted,
    moved,
    quadratic_kappa,
)
from rehear.scoring.run_methods import methods_of
from rehear.scoring.strata import stratum_members

Measure = Callable[[Scale, str], Fraction]


def _judge_score(judged_run: JudgedRun, summary_id: int, measure: Measure, judge: str | None) -> Fraction:
    summary = judged_run.index.summaries[summary_id]
    scale = judged_run.scales[summary.check]
    value = value_from(summary, judge, scale) if judge else judged_run.judge_values[summary_id].value
    return measure(scale, value or "")


@cached_per_run
def _judge_scores(judged_run: JudgedRun, slots: BitSet, measure: Measure, judge: str | None) -> JudgeScores:
    tally = judged_run.tally(slots).items()
    return JudgeScores.of([(_judge_score(judged_run, summary, measure, judge), times) for summary, times in tally])


@dataclass(frozen=True)
class Scorer:
    """Reads a run's values as numbers: one judge's (the primary's, unless named), and people's."""

    state: RunState
    measure: Measure
    judge: str | None = None

    def _judges(self, summary_id: int) -> Fraction:
        return _judge_score(self.state.judged_run, summary_id, self.measure, self.judge)

    def scores(self, slots: BitSet) -> list[tuple[Fraction, int]]:
        """The judge's scores, each with how often it was given. One may be listed twice."""
        return [(self._judges(summary), times) for summary, times in self.state.judged_run.tally(slots).items()]

    def pairs(self, slots: BitSet) -> Counter[Pair]:
        judged_run, resolutions = self.state.judged_run, self.state.answers.resolutions
        summaries = judged_run.index.summary_ids
        found: Counter[Pair] = Counter()
        for (summary, value), times in Counter([(summaries[s], resolutions[s].value) for s in slots_of(slots)]).items():
            found[
                self._judges(summary),
                self.measure(judged_run.scales[judged_run.index.summaries[summary].check], value or ""),
            ] += times
        return found

    def judged(self, slots: BitSet) -> JudgeScores:
        """It is kept, so it is for masks that no decision changes."""
        return _judge_scores(self.state.judged_run, slots, self.measure, self.judge)

    def strata(self, slots: BitSet, scale: Scale) -> list[ScoreStratum]:
        answers = self.state.answers
        return [
            ScoreStratum(
                scale.low,
                scale.high,
                self.judged(part.slots),
                self.pairs(part.sample & answers.decided),
                counted(self.scores(part.sample & answers.disputed)),
                self.pairs(without(part.slots, part.sample) & answers.decided),
            )
            for part in stratum_members(
                self.state, slots if self.judge else without(slots, self.state.judged_run.unanswered)
            )
        ]


@dataclass(frozen=True)
class Mean:
    size: int
    """How many judgements have a final value."""
    total: Fraction
    corrected: Estimate
    """Of the mean."""

    @property
    def final(self) -> Fraction | None:
        return self.total / self.size if self.size else None


def mean_of(state: RunState, slots: BitSet, measure: Measure = Scale.merit) -> Mean:
    """The mean of judgements on one range, pooled. Dimensions are corrected apart and then added."""
    judged_run, scorer = state.judged_run, Scorer(state, measure)
    final, corrected = Fraction(0), Estimate()
    for dimension in dimensions(judged_run, slots):
        scale = judged_run.scale(dimension.bit_length() - 1)
        for stratum in scorer.strata(dimension, scale):
            final += stratum.judged.total + moved(stratum.sample) + moved(stratum.known)
            corrected += methods_of(judged_run).corrected_total(stratum)
    outside = slots & (judged_run.trusted | judged_run.unanswered)
    by_people = slots_of(outside & state.answers.decided)
    fixed = sum((measure(judged_run.scale(s), state.value(s) or "") for s in by_people), Fraction(0))
    trusted = outside & judged_run.trusted
    fixed += scorer.judged(trusted).total - JudgeScores.of(scorer.scores(trusted & state.answers.decided)).total
    size = without(slots, state.unknown).bit_count()
    return Mean(size, final + fixed, (corrected + Estimate(fixed)) / max(size, 1))


def dimensions(judged_run: JudgedRun, slots: BitSet) -> list[BitSet]:
    """The scored checks apart, and all the rest as one."""
    found = [part for scored in judged_run.by_scale.values() if (part := scored & slots)]
    rest = without(slots, scored_slots(judged_run))
    return [*found, rest] if rest else found


@cached_per_run
def scored_slots(judged_run: JudgedRun) -> BitSet:
    return sum(judged_run.by_scale.values())


def ranges(judged_run: JudgedRun, slots: BitSet) -> set[Pair]:
    scales = (judged_run.scale(part.bit_length() - 1) for part in dimensions(judged_run, slots))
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
    strata = Scorer(state, Scale.score, judge).strata(slots, scale)
    size = sum(stratum.judged.size for stratum in strata)
    if not size:
        return Closeness(check, None, Interval(), Interval(), None)
    methods = methods_of(state.judged_run)
    judged = Estimate(sum((stratum.judged.total for stratum in strata), Fraction(0)))
    return Closeness(
        check,
        float(judged.value / size),
        (sum(map(methods.total_error, strata), Estimate()) / size).interval,
        ((judged - sum(map(methods.corrected_total, strata), Estimate())) / size).interval,
        quadratic_kappa(strata),
    )
