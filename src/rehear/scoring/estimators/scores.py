"""Corrected means of scores, and how close the judge's scores are to people's."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from decimal import MAX_PREC, Decimal, localcontext
from fractions import Fraction
from operator import mul
from typing import NamedTuple

from rehear.scoring.estimators.intervals import Interval

_Z = 1.96
"""A 95% interval reaches this many standard errors to each side."""

Pair = tuple[Fraction, Fraction]
"""The judge's score and the person's."""
Repeated = tuple[Fraction, int]
"""A value, and how many times it occurs."""


class JudgeScores(NamedTuple):
    """All that is needed of the judge's scores, of which there may be a million different ones."""

    size: int
    total: Fraction
    least: Fraction
    most: Fraction

    @classmethod
    def of(cls, scores: Collection[Repeated]) -> "JudgeScores":
        values = [score for score, _ in scores] or [Fraction(0)]
        return cls(
            size=sum(times for _, times in scores),
            total=sum_of(scores),
            # Floats are much quicker to compare than fractions.
            least=min(values, key=float),
            most=max(values, key=float),
        )

    @classmethod
    def of_decimals(cls, scores: Sequence[Decimal], times: Collection[int]) -> "JudgeScores":
        """Sum up one or more scores, each given so many times. It is as exact as `of`, and far quicker."""
        with localcontext(prec=MAX_PREC):
            total = sum(map(mul, scores, times))
        return cls(sum(times), Fraction(total), Fraction(min(scores)), Fraction(max(scores)))

    def flipped(self, ends: Fraction) -> "JudgeScores":
        """The scores as seen from the other end of a scale whose two ends add up to `ends`."""
        return JudgeScores(self.size, self.size * ends - self.total, ends - self.most, ends - self.least)

    def joined(self, other: "JudgeScores") -> "JudgeScores":
        """These scores together with others. Neither may be empty."""
        least, most = min(self.least, other.least), max(self.most, other.most)
        return JudgeScores(self.size + other.size, self.total + other.total, least, most)


@dataclass(frozen=True)
class ScoreStratum:
    """Some scores that are sampled together, on a scale from `low` to `high`, and what people gave for them."""

    low: Fraction
    high: Fraction
    judged: JudgeScores
    sample: Counter[Pair] = field(default_factory=Counter)
    skipped: Counter[Fraction] = field(default_factory=Counter)
    """The judge's scores that are in the sample, but disputed."""
    known: Counter[Pair] = field(default_factory=Counter)
    """Decided outside the sample. Known items only clamp the result."""

    @property
    def undecided(self) -> int:
        """How many of its scores people have not decided."""
        return self.judged.size - self.sample.total() - self.known.total()


@dataclass(frozen=True)
class Estimate:
    """A corrected figure, and the distances from it to the ends of its interval.

    Estimates are taken to be independent, so in a sum or a difference their distances add in quadrature.
    """

    value: Fraction = Fraction(0)
    below: float = 0
    above: float = 0
    sampled: bool = True
    """False if some stratum has no sample: `value` then takes that stratum as it stands."""

    def __add__(self, other: "Estimate") -> "Estimate":
        return Estimate(
            value=self.value + other.value,
            below=math.hypot(self.below, other.below),
            above=math.hypot(self.above, other.above),
            sampled=self.sampled and other.sampled,
        )

    def __sub__(self, other: "Estimate") -> "Estimate":
        negated = Estimate(value=-other.value, below=other.above, above=other.below, sampled=other.sampled)
        return self + negated

    def __truediv__(self, size: int) -> "Estimate":
        return Estimate(self.value / size, self.below / size, self.above / size, self.sampled)

    @property
    def ends(self) -> tuple[Fraction, Fraction]:
        return self.value - Fraction(self.below), self.value + Fraction(self.above)

    @property
    def interval(self) -> Interval:
        low, high = self.ends
        return Interval(float(self.value) if self.sampled else None, float(low), float(high))


def sum_of(values: Iterable[Repeated]) -> Fraction:
    """The exact sum of values, each taken as many times as it occurs."""
    # Decimals have few denominators, and adding integers is far quicker than adding fractions.
    numerators: defaultdict[int, int] = defaultdict(int)
    for value, times in values:
        numerators[value.denominator] += value.numerator * times
    return sum((Fraction(numerator, denominator) for denominator, numerator in numerators.items()), Fraction(0))


def counter_of(values: Iterable[Repeated]) -> Counter[Fraction]:
    """How often each value occurs, where one may be listed more than once."""
    counts: Counter[Fraction] = Counter()
    for value, times in values:
        counts[value] += times
    return counts


def added_by_people(pairs: Counter[Pair]) -> Fraction:
    """How much more people's scores come to than the judge's."""
    by_people = sum_of((human, times) for (_, human), times in pairs.items())
    return by_people - _judge_total(pairs)


def _judge_total(pairs: Counter[Pair]) -> Fraction:
    return sum_of((judge, times) for (judge, _), times in pairs.items())


class _End(NamedTuple):
    """What is assumed for one end of the interval of a sum of differences."""

    invented: Counter[Fraction]
    """The worst cases that are added to the sample. Without them, one with no difference would give no width."""
    limit: Fraction
    """The furthest that the sum can be at all."""


def _outside_sample(
    size: int, differences: Counter[Fraction], *, low: _End, high: _End, standing: Fraction
) -> Estimate:
    """Estimate the sum of a difference over the members of a stratum that are not in its sample.

    `differences` are the sample's. `standing` is the sum as things stand, from the known items alone.
    """
    if low.limit == high.limit:
        return Estimate(low.limit)
    sampled = differences.total()
    if not sampled:
        return Estimate(standing, below=float(standing - low.limit), above=float(high.limit - standing), sampled=False)
    rest = size - sampled

    def possible(total: Fraction) -> Fraction:
        return min(max(total, low.limit), high.limit)

    def centre_and_margin(end: _End) -> tuple[Fraction, Fraction]:
        padded = differences + end.invented
        mean = sum_of(padded.items()) / padded.total()
        squares = sum(times * (difference - mean) ** 2 for difference, times in padded.items())
        variance = squares / (padded.total() - 1)
        margin = _Z * math.sqrt(variance * rest * (size + 1) / (sampled + 1))
        return rest * mean, Fraction(margin)

    value = possible(rest * sum_of(differences.items()) / sampled)
    low_centre, low_margin = centre_and_margin(low)
    high_centre, high_margin = centre_and_margin(high)
    below = value - possible(low_centre - low_margin)
    above = possible(high_centre + high_margin) - value
    return Estimate(value, below=max(0.0, float(below)), above=max(0.0, float(above)))


def corrected_total(stratum: ScoreStratum) -> Estimate:
    """The sum of the scores that people would give a whole stratum: the judge's sum, plus their differences from it.

    This is version 1 of the methods, so what it returns must never change: see `methods.py`.
    """
    judged = stratum.judged
    differences = counter_of((human - judge, times) for (judge, human), times in stratum.sample.items())
    known = added_by_people(stratum.known)
    undecided_total = judged.total - _judge_total(stratum.sample) - _judge_total(stratum.known)

    def towards(scale_end: Fraction, furthest_score: Fraction) -> _End:
        """Suppose that people move every skip to one end of the scale, and also the score furthest from it."""
        skips = [(scale_end - judge, times) for judge, times in stratum.skipped.items()]
        return _End(
            invented=counter_of([(scale_end - furthest_score, 1), *skips]),
            limit=known + stratum.undecided * scale_end - undecided_total,
        )

    rest = _outside_sample(
        judged.size,
        differences,
        low=towards(stratum.low, furthest_score=judged.most),
        high=towards(stratum.high, furthest_score=judged.least),
        standing=known,
    )
    return Estimate(judged.total + sum_of(differences.items())) + rest


def total_error(stratum: ScoreStratum) -> Estimate:
    """The sum of |judge - person| over a whole stratum.

    This is version 1 of the methods, so what it returns must never change: see `methods.py`.
    """
    errors = counter_of((abs(human - judge), times) for (judge, human), times in stratum.sample.items())
    known = sum_of((abs(human - judge), times) for (judge, human), times in stratum.known.items())

    def towards(error: Fraction) -> _End:
        """Suppose that every skip has this error, and also one more score."""
        return _End(invented=Counter({error: 1 + stratum.skipped.total()}), limit=known + stratum.undecided * error)

    rest = _outside_sample(
        stratum.judged.size, errors, low=towards(Fraction(0)), high=towards(stratum.high - stratum.low), standing=known
    )
    return Estimate(sum_of(errors.items())) + rest


def quadratic_kappa(strata: Sequence[ScoreStratum]) -> float | None:
    """The quadratically weighted kappa between the judge's scores and people's.

    Each sampled pair stands for its share of its stratum, so it is None unless every stratum has a sample.
    """
    if not strata or not all(stratum.sample for stratum in strata):
        return None
    weighted = [
        (judge, human, Fraction(times * stratum.judged.size, stratum.sample.total()))
        for stratum in strata
        for (judge, human), times in stratum.sample.items()
    ]
    size = sum(weight for _, _, weight in weighted)
    judge_mean = sum(judge * weight for judge, _, weight in weighted) / size
    human_mean = sum(human * weight for _, human, weight in weighted) / size
    mean_squares = sum((judge**2 + human**2) * weight for judge, human, weight in weighted) / size
    observed = sum((judge - human) ** 2 * weight for judge, human, weight in weighted) / size
    by_chance = mean_squares - 2 * judge_mean * human_mean
    return float(1 - observed / by_chance) if by_chance else None
