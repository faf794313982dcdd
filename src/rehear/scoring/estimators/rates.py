"""Pass/fail figures, corrected from the reviewed strata to all judgements."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product

from rehear.scoring.estimators.intervals import Interval, Stratum, WrongCount, alpha_for, wrong_in
from rehear.scoring.estimators.methods import Methods

Quantity = Fraction | int


@dataclass(frozen=True)
class Rates:
    passes: int
    fails: int
    wrong_passes: WrongCount
    wrong_fails: WrongCount
    kind: str
    """`census`, `exact` or `anytime`."""

    def figure(self, ratio: Callable[[Quantity, Quantity], tuple[Quantity, Quantity]]) -> Interval:
        """A ratio of the wrong passes and wrong fails. Each is monotone in both, so corners bound it."""
        a, b = self.wrong_passes, self.wrong_fails
        corners = [ratio(*corner) for corner in product((a.low, a.high), (b.low, b.high))]
        if not any(bottom for _, bottom in corners):
            return Interval()
        ends = [end for top, bottom in corners for end in ([top / bottom] if bottom else [0, 1])]
        estimate = None
        if a.estimate is not None and b.estimate is not None:
            top, bottom = ratio(a.estimate, b.estimate)
            estimate = float(top / bottom) if bottom else None
        return Interval(estimate, float(min(ends)), float(max(ends)))

    def pass_rate(self, other_passes: int = 0, other_fails: int = 0, unknown: int = 0) -> Interval:
        """The others are settled outside the strata. An unknown fails at the low end and passes at the high."""
        passes, total = self.passes + other_passes, self.passes + self.fails + other_passes + other_fails
        return Interval(
            self.figure(lambda a, b: (passes - a + b, total)).estimate,
            self.figure(lambda a, b: (passes - a + b, total + unknown)).low,
            self.figure(lambda a, b: (passes - a + b + unknown, total + unknown)).high,
        )

    @property
    def agreement(self) -> Interval:
        return self.figure(lambda a, b: (self.passes + self.fails - a - b, self.passes + self.fails))

    @property
    def true_pass_rate(self) -> Interval:
        return self.figure(lambda a, b: (self.passes - a, self.passes - a + b))

    @property
    def true_fail_rate(self) -> Interval:
        return self.figure(lambda a, b: (self.fails - b, self.fails - b + a))

    @property
    def passes_upheld(self) -> Interval:
        return self.figure(lambda a, b: (self.passes - a, self.passes))

    @property
    def fails_upheld(self) -> Interval:
        return self.figure(lambda a, b: (self.fails - b, self.fails))

    @property
    def kappa(self) -> Interval:
        p, f = self.passes, self.fails

        def ratio(a: Quantity, b: Quantity) -> tuple[Quantity, Quantity]:
            by_chance = 2 * p * f + (p - f) * (a - b)
            return by_chance - (p + f) * (a + b), by_chance

        return self.figure(ratio)


def rates_of(passes: Sequence[Stratum], fails: Sequence[Stratum], methods: Methods) -> Rates:
    unfinished = [stratum for stratum in (*passes, *fails) if stratum.is_open]
    alpha = alpha_for(len(unfinished))
    kind = "census" if not unfinished else "exact" if all(s.exact for s in unfinished) else "anytime"
    return Rates(
        sum(stratum.size for stratum in passes),
        sum(stratum.size for stratum in fails),
        sum((wrong_in(stratum, alpha, methods.wrong_count_range) for stratum in passes), WrongCount()),
        sum((wrong_in(stratum, alpha, methods.wrong_count_range) for stratum in fails), WrongCount()),
        kind,
    )
