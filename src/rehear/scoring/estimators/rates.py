"""Pass/fail figures, corrected from the reviewed strata to all judgements.

In the formulas `a` is the number of the judge's passes that are wrong, and `b` the number of its fails that are.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction

from rehear.scoring.estimators.intervals import Interval, Stratum, WrongCount, alpha_for, wrong_in
from rehear.scoring.estimators.methods import Methods

Quantity = Fraction | int
Ratio = Callable[[Quantity, Quantity], tuple[Quantity, Quantity]]
"""From `a` and `b` to a figure's numerator and denominator, which are kept apart as the denominator may be zero."""


@dataclass(frozen=True)
class Rates:
    """A judge's passes and fails and how many of each are wrong, from which every pass/fail figure follows."""

    passes: int
    fails: int
    wrong_passes: WrongCount
    wrong_fails: WrongCount
    kind: str
    """The kind of interval: `census`, `exact` or `anytime`."""

    def figure(self, ratio: Ratio) -> Interval:
        """A ratio's estimate and interval. It must be monotone in `a` and in `b`, so that four corners bound it."""
        a = self.wrong_passes
        b = self.wrong_fails
        corners = [ratio(a_end, b_end) for a_end in (a.low, a.high) for b_end in (b.low, b.high)]
        if not any(denominator for _, denominator in corners):
            return Interval()
        values: list[float | Fraction] = []
        for numerator, denominator in corners:
            if denominator:
                values.append(numerator / denominator)
            else:
                # 0/0 could be anything.
                values += [0, 1]
        estimate = None
        if a.estimate is not None and b.estimate is not None:
            numerator, denominator = ratio(a.estimate, b.estimate)
            if denominator:
                estimate = float(numerator / denominator)
        return Interval(estimate, float(min(values)), float(max(values)))

    def pass_rate(self, other_passes: int = 0, other_fails: int = 0, unknown: int = 0) -> Interval:
        """The share of judgements that truly pass.

        The others lie outside the strata and are taken as they stand. An unknown fails at the low end, passes at the
        high end, and is left out of the estimate.
        """
        passes = self.passes + other_passes
        total = passes + self.fails + other_fails
        return Interval(
            estimate=self.figure(lambda a, b: (passes - a + b, total)).estimate,
            low=self.figure(lambda a, b: (passes - a + b, total + unknown)).low,
            high=self.figure(lambda a, b: (passes - a + b + unknown, total + unknown)).high,
        )

    @property
    def agreement(self) -> Interval:
        """The share of the judge's verdicts that are right."""
        total = self.passes + self.fails
        return self.figure(lambda a, b: (total - a - b, total))

    @property
    def true_pass_rate(self) -> Interval:
        """Of the judgements that truly pass, the share that the judge passes."""
        return self.figure(lambda a, b: (self.passes - a, self.passes - a + b))

    @property
    def true_fail_rate(self) -> Interval:
        """Of the judgements that truly fail, the share that the judge fails."""
        return self.figure(lambda a, b: (self.fails - b, self.fails - b + a))

    @property
    def passes_upheld(self) -> Interval:
        """The share of the judge's passes that are right."""
        return self.figure(lambda a, b: (self.passes - a, self.passes))

    @property
    def fails_upheld(self) -> Interval:
        """The share of the judge's fails that are right."""
        return self.figure(lambda a, b: (self.fails - b, self.fails))

    @property
    def kappa(self) -> Interval:
        """Cohen's kappa between the judge and people: 1 - disagreement / disagreement by chance."""

        def ratio(a: Quantity, b: Quantity) -> tuple[Quantity, Quantity]:
            # Both shares are multiplied by the square of the number of judgements.
            by_chance = 2 * self.passes * self.fails + (self.passes - self.fails) * (a - b)
            observed = (self.passes + self.fails) * (a + b)
            return by_chance - observed, by_chance

        return self.figure(ratio)


def rates_of(passes: Sequence[Stratum], fails: Sequence[Stratum], methods: Methods) -> Rates:
    """The rates of a judge whose passes and fails are split into these strata."""
    open_strata = [stratum for stratum in (*passes, *fails) if stratum.is_open]
    alpha = alpha_for(len(open_strata))

    def wrong_among(strata: Sequence[Stratum]) -> WrongCount:
        return sum((wrong_in(stratum, alpha, methods.wrong_count_range) for stratum in strata), WrongCount())

    return Rates(
        passes=sum(stratum.size for stratum in passes),
        fails=sum(stratum.size for stratum in fails),
        wrong_passes=wrong_among(passes),
        wrong_fails=wrong_among(fails),
        kind=_interval_kind(open_strata),
    )


def _interval_kind(open_strata: Sequence[Stratum]) -> str:
    if not open_strata:
        return "census"
    return "exact" if all(stratum.exact for stratum in open_strata) else "anytime"
