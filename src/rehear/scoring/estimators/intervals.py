"""How many of a stratum's verdicts are wrong, from a sample drawn without replacement."""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Protocol

_KEEP_TIES = 1 - 1e-7
_PRIOR_RIGHT = 9
"""The anytime interval's Beta(1, 9) prior expects few errors. It affects the width, never the coverage."""
DEFAULT_BOUND = Fraction(5, 100)


@dataclass(frozen=True)
class Interval:
    """An estimate with its 95% interval. What is not known is None."""

    estimate: float | None = None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Stratum:
    size: int
    sampled: int = 0
    """Skips included."""
    wrong: int = 0
    skipped: int = 0
    known_wrong: int = 0
    """Reviewed outside the sample. Known items only clamp the result."""
    known_right: int = 0
    known_skipped: int = 0
    exact: bool = False
    """The sample reached a size that was fixed in advance."""

    @property
    def is_open(self) -> bool:
        return self.sampled + self.known_wrong + self.known_right + self.known_skipped < self.size


@dataclass(frozen=True)
class WrongCount:
    """A number of wrong verdicts."""

    estimate: Fraction | None = Fraction(0)
    low: int = 0
    high: int = 0

    def __add__(self, other: "WrongCount") -> "WrongCount":
        estimate = None if self.estimate is None or other.estimate is None else self.estimate + other.estimate
        return WrongCount(estimate, self.low + other.low, self.high + other.high)


class RangeMethod(Protocol):
    """A way to find the least and greatest number of wrong verdicts that a sample does not rule out."""

    def __call__(self, size: int, sampled: int, found: int, exact: bool, alpha: float, /) -> tuple[int, int]: ...


def alpha_for(open_strata: int) -> float:
    return 1 - math.pow(0.95, 1 / max(open_strata, 1))


def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


def _chance(size: int, wrong: int, sampled: int, found: int) -> float:
    if not (0 <= found <= wrong and 0 <= sampled - found <= size - wrong):
        return 0.0
    ways = _log_choose(wrong, found) + _log_choose(size - wrong, sampled - found)
    return math.exp(ways - _log_choose(size, sampled))


def _tail(size: int, wrong: int, sampled: int, found: int, step: int) -> float:
    """P(X ≤ found) for step -1, P(X ≥ found) for step 1."""
    if (found - sampled * wrong / size) * step < 0:
        # Summing from the near side of the mean would start among terms too small to hold.
        return 1 - _tail(size, wrong, sampled, found - step, -step)
    total = 0.0
    while (term := _chance(size, wrong, sampled, found)) > total * 1e-17:
        total, found = total + term, found + step
    return total


def _first(low: int, high: int, holds: Callable[[int], bool]) -> int:
    """The least of `low..high` for which a condition holds, given that it then goes on holding."""
    return low + bisect_left(range(low, high + 1), True, key=holds)


@lru_cache(maxsize=4096)
def wrong_count_range(size: int, sampled: int, found: int, exact: bool, alpha: float) -> tuple[int, int]:
    """The least and greatest number of wrong verdicts that a sample does not rule out."""
    if sampled == 0:
        return 0, size
    most = size - sampled + found
    if exact:
        line = alpha / 2 * _KEEP_TIES
        low = _first(found, most, lambda wrong: _tail(size, wrong, sampled, found, 1) >= line)
        return low, _first(found, most, lambda wrong: _tail(size, wrong, sampled, found, -1) < line) - 1
    right = sampled - found + _PRIOR_RIGHT
    beta = math.lgamma(found + 1) + math.lgamma(right) - math.lgamma(found + 1 + right)
    line = alpha * _PRIOR_RIGHT * math.exp(_log_choose(sampled, found) + beta) * _KEEP_TIES
    peak = min(most, found * (size + 1) // sampled)
    low = _first(found, peak, lambda wrong: _chance(size, wrong, sampled, found) >= line)
    return low, _first(peak, most, lambda wrong: _chance(size, wrong, sampled, found) < line) - 1


def wrong_in(stratum: Stratum, alpha: float, range_method: RangeMethod) -> WrongCount:
    s = stratum
    least = s.wrong + s.known_wrong
    most = s.size - (s.sampled - s.wrong - s.skipped) - s.known_right
    if least == most:
        return WrongCount(Fraction(least), least, most)
    # A skip counts as right for the low end and as wrong for the high end.
    low = min(max(range_method(s.size, s.sampled, s.wrong, s.exact, alpha)[0], least), most)
    high = min(max(range_method(s.size, s.sampled, s.wrong + s.skipped, s.exact, alpha)[1], least), most)
    if s.sampled == s.skipped:
        return WrongCount(None, low, high)
    estimate = Fraction(s.wrong * s.size, s.sampled - s.skipped)
    return WrongCount(min(max(estimate, Fraction(low)), Fraction(high)), low, high)


def more_needed(
    size: int, sampled: int, found: int, bound: Fraction, exact: bool, range_method: RangeMethod
) -> int | None:
    """How many more reviews with no overturn bound the wrong share under `bound`; None if none can."""
    if size == 0:
        return 0
    if found >= bound * size:
        return None
    alpha = alpha_for(1)
    return _first(
        0, size - sampled, lambda more: range_method(size, sampled + more, found, exact, alpha)[1] < bound * size
    )


def sample_size(wanted: str, passes: int) -> int:
    """A count, a share such as `10%`, or `auto`: enough to bound false passes under 5% if none is found."""
    if wanted == "auto":
        # Always version 1 of the methods, whatever the run's: stored draws say "auto" and not the size that it
        # came to, so any other answer would change the samples that people have already drawn.
        return more_needed(passes, 0, 0, DEFAULT_BOUND, exact=True, range_method=wrong_count_range) or 0
    return min(passes, math.ceil(Fraction(wanted[:-1]) * passes / 100) if wanted.endswith("%") else int(wanted))
