"""Bounds on how many cases truly pass, when one false pass is enough to fail a case."""

from dataclasses import dataclass
from fractions import Fraction

from rehear.scoring.estimators.intervals import WrongCount


@dataclass(frozen=True)
class CaseBounds:
    """How many cases truly pass. Errors cluster, so there are bounds and no point estimate."""

    low: int
    high: int
    """The cases with no confirmed fail. This bound is certain."""
    likely_low: Fraction | None
    """`low` with the estimated number of false passes in place of their upper bound."""


def bound_cases(*, standing: int, sunk: int, found: int, wrong: WrongCount, confirmed: int, high: int) -> CaseBounds:
    """Bound the passing cases, supposing that each false pass that nobody has found fails one more of them.

    `standing` cases would pass if the judge's passes in them were right. Of those passes `wrong` are false, and
    people have `found` some, which have `sunk` so many cases. The `confirmed` cases are reviewed in full and pass,
    so nothing can sink them. `high` is handed on as it is.
    """
    still_passing = standing - sunk
    low = max(confirmed, still_passing - (wrong.high - found))
    if wrong.estimate is None:
        return CaseBounds(low, high, likely_low=None)
    return CaseBounds(low, high, likely_low=max(Fraction(confirmed), still_passing - (wrong.estimate - found)))
