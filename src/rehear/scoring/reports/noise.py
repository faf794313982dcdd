"""How much a judge's answers vary when it is asked the same thing again."""

import statistics
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from rehear.review.bitsets import BitSet
from rehear.review.index import JudgementSummary
from rehear.review.judged_run import JudgedRun
from rehear.review.run_cache import cached_per_run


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
    slots: BitSet = 0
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


@cached_per_run
def noise_by_judge(judged_run: JudgedRun) -> dict[str, list[Noise]]:
    repeated = {at: found for at, summary in enumerate(judged_run.index.summaries) if (found := _repeats(summary))}
    if not repeated:
        return {}
    times = judged_run.tally(judged_run.slots)
    sets: defaultdict[tuple[str, str], list[tuple[list[Fraction], int]]] = defaultdict(list)
    gaps: defaultdict[tuple[str, str], list[float]] = defaultdict(list)
    for at, found in repeated.items():
        scale = judged_run.scales[judged_run.index.summaries[at].check]
        for judge, values in found if times[at] else ():
            sets[judge, scale.choices].append(([scale.score(value) for value in values], times[at]))
            grades = judged_run.index.summaries[at].grades
            at_zero = [m.value for m in grades if m.judge == judge and m.noise and m.temperature == 0 and m.value]
            scores = sets[judge, scale.choices][-1][0]
            gaps[judge, scale.choices] += [
                float(abs(scale.score(v) - statistics.mean(scores))) for v in at_zero
            ] * times[at]
    noise: dict[str, list[Noise]] = {}
    slots = judged_run.by_summary(
        lambda summary, _: tuple((j, judged_run.scales[summary.check].choices) for j, _ in _repeats(summary))
    )
    for (judge, choices), repeats in sets.items():
        off_zero = statistics.fmean(gaps[judge, choices]) if gaps[judge, choices] else None
        noise.setdefault(judge, []).append(
            replace(noise_of(choices, repeats), off_zero=off_zero, slots=slots[judge, choices])
        )
    return noise


def _repeats(summary: JudgementSummary) -> list[tuple[str, list[str]]]:
    """The values that one judge gave more than once under the same settings."""
    groups: dict[tuple[str, float | None, bool], list[str]] = {}
    for grade in summary.grades if len(summary.grades) > 1 else ():
        if grade.value is not None:
            groups.setdefault((grade.judge, grade.temperature, grade.noise), []).append(grade.value)
    return [(judge, values) for (judge, _, _), values in groups.items() if len(values) > 1]
