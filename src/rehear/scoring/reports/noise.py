"""How much a judge's answers vary when it is asked the same thing again."""

import statistics
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from rehear.review.bitsets import Mask
from rehear.review.index import Cell
from rehear.review.judged_run import Sheet


@dataclass(frozen=True)
class Noise:
    """The spread of one judge's repeated answers, in the units of their scale (pass is 1, fail 0)."""

    scale: str
    answers: int
    mean_sd: float
    median_sd: float
    worst_sd: float
    mean_range: float
    worst_range: float
    off_zero: float | None = None
    """How far the answer at temperature zero lies from the mean of the repeats, on average."""
    slots: Mask = 0
    """The judgements that it answered more than once."""

    def is_exceeded_by(self, gap: float | Fraction) -> bool:
        return abs(float(gap)) > 2 * self.mean_sd


def noise_of(scale: str, repeats: Iterable[tuple[Sequence[Fraction], int]]) -> Noise:
    """From each set of repeated scores, and how many answers had that set."""
    deviations: list[float] = []
    spans: list[float] = []
    for scores, times in repeats:
        deviations += [float(statistics.stdev(scores))] * times
        spans += [float(max(scores) - min(scores))] * times
    middle = statistics.median(deviations)
    return Noise(
        scale,
        len(spans),
        statistics.fmean(deviations),
        middle,
        max(deviations),
        statistics.fmean(spans),
        max(spans),
    )


def noise_by_judge(sheet: Sheet) -> dict[str, list[Noise]]:
    return sheet.remember("noise", lambda: _measure_noise(sheet))


def _measure_noise(sheet: Sheet) -> dict[str, list[Noise]]:
    repeated = {at: found for at, cell in enumerate(sheet.index.cells) if (found := _repeats(cell))}
    if not repeated:
        return {}
    times = sheet.tally(sheet.slots)
    sets: defaultdict[tuple[str, str], list[tuple[list[Fraction], int]]] = defaultdict(list)
    gaps: defaultdict[tuple[str, str], list[float]] = defaultdict(list)
    for at, found in repeated.items():
        scale = sheet.scales[sheet.index.cells[at].check]
        for judge, values in found if times[at] else ():
            sets[judge, scale.choices].append(([scale.score(value) for value in values], times[at]))
            marks = sheet.index.cells[at].marks
            at_zero = [m.value for m in marks if m.judge == judge and m.noise and m.temperature == 0 and m.value]
            scores = sets[judge, scale.choices][-1][0]
            gaps[judge, scale.choices] += [
                float(abs(scale.score(v) - statistics.mean(scores))) for v in at_zero
            ] * times[at]
    noise: dict[str, list[Noise]] = {}
    slots = sheet.by_cell(lambda cell, _: tuple((j, sheet.scales[cell.check].choices) for j, _ in _repeats(cell)))
    for (judge, choices), repeats in sets.items():
        off_zero = statistics.fmean(gaps[judge, choices]) if gaps[judge, choices] else None
        noise.setdefault(judge, []).append(
            replace(noise_of(choices, repeats), off_zero=off_zero, slots=slots[judge, choices])
        )
    return noise


def _repeats(cell: Cell) -> list[tuple[str, list[str]]]:
    """The values that one judge gave more than once under the same settings."""
    groups: dict[tuple[str, float | None, bool], list[str]] = {}
    for mark in cell.marks if len(cell.marks) > 1 else ():
        if mark.value is not None:
            groups.setdefault((mark.judge, mark.temperature, mark.noise), []).append(mark.value)
    return [(judge, values) for (judge, _, _), values in groups.items() if len(values) > 1]
