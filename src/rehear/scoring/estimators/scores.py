"""Corrected means of scores, and how close the judge's scores are to people's."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from rehear.scoring.estimators.intervals import Interval

_Z = 1.96
Pair = tuple[Fraction, Fraction]
"""The judge's score and the person's."""


class JudgeScores(NamedTuple):
    """All that is needed of the judge's scores, of which there may be a million different ones."""

    size: int
    total: Fraction
    least: Fraction
    most: Fraction

    @classmethod
    def of(cls, scores: Collection[tuple[Fraction, int]]) -> "JudgeScores":
        """From scores, each with how often it was given."""
        values = [score for score, _ in scores] or [Fraction(0)]
        return cls(sum(times for _, times in scores), _sum(scores), min(values, key=float), max(values, key=float))


@dataclass(frozen=True)
class ScoreStratum:
    low: Fraction
    high: Fraction
    judged: JudgeScores
    sample: Counter[Pair] = field(default_factory=Counter)
    skipped: Counter[Fraction] = field(default_factory=Counter)
    """In the sample, but disputed."""
    known: Counter[Pair] = field(default_factory=Counter)
    """Reviewed outside the sample."""


@dataclass(frozen=True)
class Estimate:
    """A corrected figure, and the distances from it to the ends of its interval."""

    value: Fraction = Fraction(0)
    below: float = 0
    above: float = 0
    sampled: bool = True
    """False if some stratum has no sample: `value` then takes that stratum as it stands."""

    def __add__(self, other: "Estimate") -> "Estimate":
        below, above = math.hypot(self.below, other.below), math.hypot(self.above, other.above)
        return Estimate(self.value + other.value, below, above, self.sampled and other.sampled)

    def __sub__(self, other: "Estimate") -> "Estimate":
        return self + Estimate(-other.value, other.above, other.below, other.sampled)

    def __truediv__(self, size: int) -> "Estimate":
        return Estimate(self.value / size, self.below / size, self.above / size, self.sampled)

    @property
    def ends(self) -> tuple[Fraction, Fraction]:
        return self.value - Fraction(self.below), self.value + Fraction(self.above)

    @property
    def interval(self) -> Interval:
        return Interval(float(self.value) if self.sampled else None, *map(float, self.ends))


def _sum(values: Iterable[tuple[Fraction, int]]) -> Fraction:
    # Decimals have few denominators, and adding integers is far quicker than adding fractions.
    numerators: defaultdict[int, int] = defaultdict(int)
    for value, times in values:
        numerators[value.denominator] += value.numerator * times
    return sum((Fraction(top, bottom) for bottom, top in numerators.items()), Fraction(0))


def total(counts: Mapping[Fraction, int]) -> Fraction:
    return _sum(counts.items())


def moved(pairs: Counter[Pair]) -> Fraction:
    """How much people added to the judge's scores."""
    return _sum(entry for (judge, human), times in pairs.items() for entry in ((human, times), (judge, -times)))


def counted(values: Iterable[tuple[Fraction, int]]) -> Counter[Fraction]:
    counts: Counter[Fraction] = Counter()
    for value, times in values:
        counts[value] += times
    return counts


def _extended(
    size: int, gaps: Counter[Fraction], worst: Sequence[Counter[Fraction]], limits: Pair, standing: Fraction
) -> Estimate:
    """The sum of a difference over the members outside the sample.

    `worst` holds the invented cases of the low and the high end, `limits` what the sum can be at
    all, and `standing` what it is as things stand.
    """
    sampled = gaps.total()
    rest = size - sampled
    if limits[0] == limits[1]:
        return Estimate(limits[0])
    if not sampled:
        return Estimate(standing, float(standing - limits[0]), float(limits[1] - standing), sampled=False)
    ends = []
    for sign, invented in zip((-1, 1), worst, strict=True):
        padded = gaps + invented
        mean = total(padded) / padded.total()
        variance = sum(times * (gap - mean) ** 2 for gap, times in padded.items()) / (padded.total() - 1)
        reach = _Z * math.sqrt(variance * rest * (size + 1) / (sampled + 1))
        ends.append(min(max(rest * mean + sign * Fraction(reach), limits[0]), limits[1]))
    value = min(max(rest * total(gaps) / sampled, limits[0]), limits[1])
    return Estimate(value, max(0.0, float(value - ends[0])), max(0.0, float(ends[1] - value)))


def corrected_total(stratum: ScoreStratum) -> Estimate:
    s = stratum
    gaps = counted((human - judge, times) for (judge, human), times in s.sample.items())
    known = moved(s.known)
    seen = [(judge, times) for pairs in (s.sample, s.known) for (judge, _), times in pairs.items()]
    unseen, unseen_total = s.judged.size - s.sample.total() - s.known.total(), s.judged.total - _sum(seen)
    limits = [known + unseen * end - unseen_total for end in (s.low, s.high)]
    worst = [
        counted([(end - furthest, 1), *((end - judge, times) for judge, times in s.skipped.items())])
        for end, furthest in ((s.low, s.judged.most), (s.high, s.judged.least))
    ]
    rest = _extended(s.judged.size, gaps, worst, (limits[0], limits[1]), known)
    return Estimate(s.judged.total + total(gaps)) + rest


def total_error(stratum: ScoreStratum) -> Estimate:
    """The sum of |judge - person| over a stratum."""
    s, span = stratum, stratum.high - stratum.low
    gaps = counted((abs(human - judge), times) for (judge, human), times in s.sample.items())
    known = _sum((abs(human - judge), times) for (judge, human), times in s.known.items())
    unseen = s.judged.size - s.sample.total() - s.known.total()
    worst = [Counter({end: 1 + s.skipped.total()}) for end in (Fraction(0), span)]
    return Estimate(total(gaps)) + _extended(s.judged.size, gaps, worst, (known, known + unseen * span), known)


def quadratic_kappa(strata: Sequence[ScoreStratum]) -> float | None:
    """Each sampled pair stands for its share of its stratum."""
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
    squares = sum((judge**2 + human**2) * weight for judge, human, weight in weighted) / size
    observed = sum((judge - human) ** 2 * weight for judge, human, weight in weighted) / size
    by_chance = squares - 2 * judge_mean * human_mean
    return float(1 - observed / by_chance) if by_chance else None
