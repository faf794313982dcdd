"""How many of a stratum's verdicts are wrong, from a sample drawn without replacement.

A stratum has `size` verdicts, of which an unknown number are `wrong`. People have looked at `sampled` of them, and
`found` some wrong. An interval holds every value of `wrong` under which that finding would not be too unlikely.
"""

import math
from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Protocol

DEFAULT_BOUND = Fraction(5, 100)
"""The share of false passes that a sample is planned to rule out."""

_CONFIDENCE = 0.95
_KEEP_TIES = 1 - 1e-7
"""Lowers a threshold a little, so that rounding cannot rule out a count whose chance is exactly on it."""
_PRIOR_RIGHT = 9
"""The anytime interval's Beta(1, 9) prior expects few errors. It affects the width, never the coverage."""
_NEGLIGIBLE = 1e-17
"""A term smaller than this share of a sum cannot change it, in a float."""


@dataclass(frozen=True)
class Interval:
    """An estimate with its 95% interval. What is not known is None."""

    estimate: float | None = None
    low: float | None = None
    high: float | None = None


@dataclass(frozen=True)
class Stratum:
    """The counts of some verdicts that are sampled together, such as a judge's passes."""

    size: int
    sampled: int = 0
    """The size of the sample, skips included."""
    wrong: int = 0
    """Sampled and overturned."""
    skipped: int = 0
    """Sampled but disputed."""
    known_wrong: int = 0
    """Overturned outside the sample. Known items only clamp the result."""
    known_right: int = 0
    known_skipped: int = 0
    exact: bool = False
    """Whether the sample reached a size that was fixed in advance."""

    @property
    def is_open(self) -> bool:
        """Whether it still holds a verdict that nobody has looked at."""
        return self.sampled + self.known_wrong + self.known_right + self.known_skipped < self.size


@dataclass(frozen=True)
class WrongCount:
    """A number of wrong verdicts, with its interval. Without a sample there is no estimate."""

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
    """The chance of a miss to allow each stratum, so that all their intervals hold together at 95%."""
    return 1 - math.pow(_CONFIDENCE, 1 / max(open_strata, 1))


def _log_choose(n: int, k: int) -> float:
    return math.lgamma(n + 1) - math.lgamma(k + 1) - math.lgamma(n - k + 1)


def _chance(size: int, wrong: int, sampled: int, found: int) -> float:
    """The (hypergeometric) chance that the sample finds exactly so many of the wrong verdicts."""
    if not (0 <= found <= wrong and 0 <= sampled - found <= size - wrong):
        return 0.0
    log_ways = _log_choose(wrong, found) + _log_choose(size - wrong, sampled - found)
    return math.exp(log_ways - _log_choose(size, sampled))


def _tail(size: int, wrong: int, sampled: int, found: int, *, step: int) -> float:
    """The chance that the sample finds so many or fewer (step -1), or so many or more (step 1)."""
    expected = sampled * wrong / size
    steps_towards_expected = (found - expected) * step < 0
    if steps_towards_expected:
        # The first terms could be too small for a float and end the sum at once, so sum the other tail.
        return 1 - _tail(size, wrong, sampled, found - step, step=-step)
    total = 0.0
    while (term := _chance(size, wrong, sampled, found)) > total * _NEGLIGIBLE:
        total += term
        found += step
    return total


def _first(low: int, high: int, holds: Callable[[int], bool]) -> int:
    """The least of `low..high` for which a condition holds, or `high + 1`. Once it holds, it must go on holding."""
    return low + bisect_left(range(low, high + 1), True, key=holds)


@lru_cache(maxsize=4096)
def wrong_count_range(size: int, sampled: int, found: int, exact: bool, alpha: float) -> tuple[int, int]:
    """The least and greatest number of wrong verdicts that a sample does not rule out.

    This is version 1 of the methods, so what it returns must never change: see `methods.py`.
    """
    if sampled == 0:
        return 0, size
    if exact:
        return _exact_range(size, sampled, found, alpha)
    return _anytime_range(size, sampled, found, alpha)


def _exact_range(size: int, sampled: int, found: int, alpha: float) -> tuple[int, int]:
    """The range for a sample whose size was fixed in advance: neither tail may be less likely than `alpha / 2`."""
    most = size - sampled + found
    threshold = alpha / 2 * _KEEP_TIES
    low = _first(found, most, lambda wrong: _tail(size, wrong, sampled, found, step=1) >= threshold)
    too_many = _first(found, most, lambda wrong: _tail(size, wrong, sampled, found, step=-1) < threshold)
    return low, too_many - 1


def _anytime_range(size: int, sampled: int, found: int, alpha: float) -> tuple[int, int]:
    """The wider range that holds however often it is looked at, and whenever the review stops.

    A count is kept if the finding is at least `alpha` times as likely under it as under the prior. This is the
    prior-posterior ratio of Waudby-Smith and Ramdas, "Confidence sequences for sampling without replacement".
    """
    most = size - sampled + found
    right = sampled - found + _PRIOR_RIGHT
    log_beta = math.lgamma(found + 1) + math.lgamma(right) - math.lgamma(found + 1 + right)
    threshold = alpha * _PRIOR_RIGHT * math.exp(_log_choose(sampled, found) + log_beta) * _KEEP_TIES
    # The chance rises up to the likeliest count and falls after it, so each side can be bisected.
    likeliest = min(most, found * (size + 1) // sampled)
    low = _first(found, likeliest, lambda wrong: _chance(size, wrong, sampled, found) >= threshold)
    too_many = _first(likeliest, most, lambda wrong: _chance(size, wrong, sampled, found) < threshold)
    return low, too_many - 1


def wrong_in(stratum: Stratum, alpha: float, range_method: RangeMethod) -> WrongCount:
    """How many of a stratum's verdicts are wrong, by its sample and within what is known for certain."""
    answered = stratum.sampled - stratum.skipped
    sampled_right = answered - stratum.wrong
    least = stratum.wrong + stratum.known_wrong
    most = stratum.size - sampled_right - stratum.known_right
    if least == most:
        return WrongCount(Fraction(least), least, most)
    # A skip counts as right for the low end and as wrong for the high end.
    low, _ = range_method(stratum.size, stratum.sampled, stratum.wrong, stratum.exact, alpha)
    _, high = range_method(stratum.size, stratum.sampled, stratum.wrong + stratum.skipped, stratum.exact, alpha)
    low = min(max(low, least), most)
    high = min(max(high, least), most)
    if not answered:
        return WrongCount(None, low, high)
    estimate = Fraction(stratum.wrong * stratum.size, answered)
    return WrongCount(min(max(estimate, Fraction(low)), Fraction(high)), low, high)


def more_needed(
    size: int, sampled: int, found: int, bound: Fraction, exact: bool, range_method: RangeMethod
) -> int | None:
    """How many more reviews with no overturn bound the wrong share under `bound`; None if none can."""
    if size == 0:
        return 0
    too_many = bound * size
    if found >= too_many:
        return None
    alpha = alpha_for(open_strata=1)

    def is_enough(more: int) -> bool:
        _, high = range_method(size, sampled + more, found, exact, alpha)
        return high < too_many

    return _first(0, size - sampled, is_enough)


def sample_size(wanted: str, passes: int) -> int:
    """How many of so many passes to sample.

    `wanted` is a count, a share such as `10%`, or `auto`: enough to bound false passes under 5% if none is found.
    """
    if wanted == "auto":
        # Always version 1 of the methods, whatever the run's: stored draws say "auto" and not the size that it
        # came to, so any other answer would change the samples that people have already drawn.
        return (
            more_needed(passes, sampled=0, found=0, bound=DEFAULT_BOUND, exact=True, range_method=wrong_count_range)
            or 0
        )
    if wanted.endswith("%"):
        percent = Fraction(wanted.removesuffix("%"))
        return min(passes, math.ceil(percent * passes / 100))
    return min(passes, int(wanted))
