"""Means of a run's judgements: as they stand, and corrected by the audit."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from rehear.model.scale import Scale
from rehear.review.bitsets import Mask, slots_of, without
from rehear.review.judge_value import value_from
from rehear.review.judged_run import Sheet
from rehear.review.run_state import RunState
from rehear.scoring.estimators.intervals import Interval
from rehear.scoring.estimators.scores import (
    Estimate,
    Judged,
    Pair,
    ScoreStratum,
    corrected_total,
    counted,
    moved,
    quadratic_kappa,
    total_error,
)
from rehear.scoring.strata import parts

Measure = Callable[[Scale, str], Fraction]


@dataclass(frozen=True)
class Scorer:
    """Reads a run's values as numbers: one judge's (the primary's, unless named), and people's."""

    state: RunState
    measure: Measure
    judge: str | None = None

    def _judges(self, cell_id: int) -> Fraction:
        sheet = self.state.sheet
        cell = sheet.index.cells[cell_id]
        scale = sheet.scales[cell.check]
        value = value_from(cell, self.judge, scale) if self.judge else sheet.readings[cell_id].value
        return self.measure(scale, value or "")

    def scores(self, slots: Mask) -> list[tuple[Fraction, int]]:
        """The judge's scores, each with how often it was given. One may be listed twice."""
        return [(self._judges(cell), times) for cell, times in self.state.sheet.tally(slots).items()]

    def pairs(self, slots: Mask) -> Counter[Pair]:
        sheet, resolutions = self.state.sheet, self.state.answers.resolutions
        cells = sheet.index.cell
        found: Counter[Pair] = Counter()
        for (cell, value), times in Counter([(cells[s], resolutions[s].value) for s in slots_of(slots)]).items():
            found[self._judges(cell), self.measure(sheet.scales[sheet.index.cells[cell].check], value or "")] += times
        return found

    def judged(self, slots: Mask) -> Judged:
        """It is kept, so it is for masks that no decision changes."""
        key = ("judged", slots, self.measure, self.judge)
        return self.state.sheet.remember(key, lambda: Judged.of(self.scores(slots)))

    def strata(self, slots: Mask, scale: Scale) -> list[ScoreStratum]:
        answers = self.state.answers
        return [
            ScoreStratum(
                scale.low,
                scale.high,
                self.judged(part.slots),
                self.pairs(part.sample & answers.settled),
                counted(self.scores(part.sample & answers.disputed)),
                self.pairs(without(part.slots, part.sample) & answers.settled),
            )
            for part in parts(self.state, slots if self.judge else without(slots, self.state.sheet.unanswered))
        ]


@dataclass(frozen=True)
class Mean:
    size: int
    """How many judgements have a final value."""
    total: Fraction
    corrected: Estimate
    """Of the mean."""

    @property
    def final(self) -> Fraction | None:
        return self.total / self.size if self.size else None


def mean_of(state: RunState, slots: Mask, measure: Measure = Scale.merit) -> Mean:
    """The mean of judgements on one range, pooled. Dimensions are corrected apart and then added."""
    sheet, scorer = state.sheet, Scorer(state, measure)
    final, corrected = Fraction(0), Estimate()
    for dimension in dimensions(sheet, slots):
        scale = sheet.scale(dimension.bit_length() - 1)
        for stratum in scorer.strata(dimension, scale):
            final += stratum.judged.total + moved(stratum.sample) + moved(stratum.known)
            corrected += corrected_total(stratum)
    outside = slots & (sheet.trusted | sheet.unanswered)
    by_people = slots_of(outside & state.answers.settled)
    fixed = sum((measure(sheet.scale(s), state.value(s) or "") for s in by_people), Fraction(0))
    trusted = outside & sheet.trusted
    fixed += scorer.judged(trusted).total - Judged.of(scorer.scores(trusted & state.answers.settled)).total
    size = without(slots, state.unknown).bit_count()
    return Mean(size, final + fixed, (corrected + Estimate(fixed)) / max(size, 1))


def dimensions(sheet: Sheet, slots: Mask) -> list[Mask]:
    """The scored checks apart, and all the rest as one."""
    found = [part for scored in sheet.by_scale.values() if (part := scored & slots)]
    rest = without(slots, scored_slots(sheet))
    return [*found, rest] if rest else found


def scored_slots(sheet: Sheet) -> Mask:
    return sheet.remember("scored", lambda: sum(sheet.by_scale.values()))


def ranges(sheet: Sheet, slots: Mask) -> set[Pair]:
    scales = (sheet.scale(part.bit_length() - 1) for part in dimensions(sheet, slots))
    return {(scale.low, scale.high) for scale in scales}


@dataclass(frozen=True)
class Closeness:
    """One judge's scores on one check, against people's."""

    check: str
    judge_mean: float | None
    error: Interval
    """The mean of |judge - person|."""
    bias: Interval
    """The mean of judge - person."""
    weighted_kappa: float | None


def closeness(state: RunState, check: str, scale: Scale, slots: Mask, judge: str | None = None) -> Closeness:
    strata = Scorer(state, Scale.score, judge).strata(slots, scale)
    size = sum(stratum.judged.size for stratum in strata)
    if not size:
        return Closeness(check, None, Interval(), Interval(), None)
    judged = Estimate(sum((stratum.judged.total for stratum in strata), Fraction(0)))
    return Closeness(
        check,
        float(judged.value / size),
        (sum(map(total_error, strata), Estimate()) / size).interval,
        ((judged - sum(map(corrected_total, strata), Estimate())) / size).interval,
        quadratic_kappa(strata),
    )
