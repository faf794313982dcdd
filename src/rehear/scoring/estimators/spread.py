"""How widely repeated scores of the same answer are spread."""

import statistics
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction

_DEVIATIONS_TO_CLAIM = 2
"""A gap is claimed only if it exceeds this many mean standard deviations. It is a rule for reporting, not a test."""


@dataclass(frozen=True)
class Spread:
    """The sample standard deviation and the range of each answer's scores, summed up over the answers."""

    answers: int
    mean_sd: float
    median_sd: float
    worst_sd: float
    mean_range: float
    worst_range: float

    def is_exceeded_by(self, gap: float | Fraction) -> bool:
        """Whether a gap between two means is too large to put down to this spread."""
        return abs(float(gap)) > _DEVIATIONS_TO_CLAIM * self.mean_sd


def spread_of(repeats: Iterable[tuple[Sequence[Fraction], int]]) -> Spread:
    """The spread of some sets of repeated scores, each given with how many answers had that set."""
    deviations: list[float] = []
    ranges: list[float] = []
    for scores, times in repeats:
        deviations += [float(statistics.stdev(scores))] * times
        ranges += [float(max(scores) - min(scores))] * times
    return Spread(
        answers=len(ranges),
        mean_sd=statistics.fmean(deviations),
        median_sd=statistics.median(deviations),
        worst_sd=max(deviations),
        mean_range=statistics.fmean(ranges),
        worst_range=max(ranges),
    )
