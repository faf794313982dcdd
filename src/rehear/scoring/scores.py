"""Corrected means of scores, and how close the judge's scores are to people's."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from rehear.scoring.intervals import Interval

_Z = 1.96
Pair = tuple[Fraction, Fraction]
"""The judge's score and the person's."""


@dataclass(frozen=True)
class ScoreStratum:
    low: Fraction
    high: Fraction
    judged: Counter[Fraction]
    """The judge's score for every member."""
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


def total(counts: Mapping[Fraction, int]) -> Fraction:
    return sum((value * times for value, times in counts.items()), Fraction(0))


def _counted(values: Iterable[tuple[Fraction, int]]) -> Counter[Fraction]:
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
    gaps = _counted((human - judge, times) for (judge, human), times in s.sample.items())
    known = total(_counted((human - judge, times) for (judge, human), times in s.known.items()))
    unseen = s.judged - _counted((judge, times) for (judge, _), times in (s.sample + s.known).items())
    limits = [known + unseen.total() * end - total(unseen) for end in (s.low, s.high)]
    worst = [
        _counted([(end - furthest, 1), *((end - judge, times) for judge, times in s.skipped.items())])
        for end, furthest in ((s.low, max(s.judged)), (s.high, min(s.judged)))
    ]
    rest = _extended(s.judged.total(), gaps, worst, (limits[0], limits[1]), known)
    return Estimate(total(s.judged) + total(gaps)) + rest


def total_error(stratum: ScoreStratum) -> Estimate:
    """The sum of |judge - person| over a stratum."""
    s, span = stratum, stratum.high - stratum.low
    gaps = _counted((abs(human - judge), times) for (judge, human), times in s.sample.items())
    known = total(_counted((abs(human - judge), times) for (judge, human), times in s.known.items()))
    unseen = s.judged.total() - s.sample.total() - s.known.total()
    worst = [Counter({end: 1 + s.skipped.total()}) for end in (Fraction(0), span)]
    return Estimate(total(gaps)) + _extended(s.judged.total(), gaps, worst, (known, known + unseen * span), known)


def quadratic_kappa(strata: Sequence[ScoreStratum]) -> float | None:
    """Each sampled pair stands for its share of its stratum."""
    if not strata or not all(stratum.sample for stratum in strata):
        return None
    weighted = [
        (judge, human, Fraction(times * stratum.judged.total(), stratum.sample.total()))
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
