"""The versions of the statistical methods.

`rehear verify` recomputes a published result by the methods that it was published with, so that improving an
interval cannot fail an honest older result. Therefore **the functions of a released version are never changed in
what they return**, and neither is anything that they call. A better method is a new function in a new version:

1. Write it beside the old one.
2. Add an entry to `METHODS` that names it, and the old functions for whatever stays the same.
3. Raise `LATEST_METHODS`.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from rehear.scoring.estimators.intervals import RangeMethod, wrong_count_range
from rehear.scoring.estimators.scores import Estimate, ScoreStratum, corrected_total, total_error


@dataclass(frozen=True)
class Methods:
    """The estimators that a later version might improve. A released version's functions never change their results."""

    wrong_count_range: RangeMethod
    """The least and greatest number of wrong verdicts in a stratum that its sample does not rule out."""
    corrected_total: Callable[[ScoreStratum], Estimate]
    """The sum of the scores that people would give a whole stratum."""
    total_error: Callable[[ScoreStratum], Estimate]
    """The sum of |judge - person| over a whole stratum."""
    combines_budget_strata: bool = False
    """Whether a fixed budget's pass rate has the narrower interval of `budget.py`."""
    drop_needs_one_judge: bool = False
    """Whether a drop between runs that different judges graded is undetermined."""
    resolves_citations: bool = False
    """Whether a case may cite a rule otherwise than by its whole name, as `model/rules.py` allows."""


METHODS: dict[int, Methods] = {
    1: Methods(wrong_count_range=wrong_count_range, corrected_total=corrected_total, total_error=total_error),
}
METHODS[2] = replace(METHODS[1], combines_budget_strata=True, drop_needs_one_judge=True)
METHODS[3] = replace(METHODS[2], resolves_citations=True)

LATEST_METHODS = 3
"""The version that new results use."""
