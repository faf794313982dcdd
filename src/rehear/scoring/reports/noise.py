"""How much a judge's answers vary when it is asked the same thing again."""

import statistics
from collections import defaultdict
from dataclasses import asdict, dataclass, field
from fractions import Fraction

from rehear.review.bitsets import BitSet
from rehear.review.index import JudgementSummary
from rehear.review.judge_value import JudgeValue
from rehear.review.judged_run import JudgedRun
from rehear.review.run_cache import cached_per_run
from rehear.scoring.estimators.spread import Spread, spread_of

_JudgeAndScale = tuple[str, str]
"""A judge's name, and the `Scale.choices` of a scale."""


@dataclass(frozen=True)
class Noise(Spread):
    """The spread of one judge's repeated answers, in the units of their scale (pass is 1, fail 0)."""

    scale: str
    off_zero: float | None
    """How far the answer at temperature zero lies from the mean of the repeats, on average."""
    slots: BitSet
    """The judgements that it answered more than once."""


@dataclass
class _Repeats:
    """What one judge answered more than once on one scale."""

    score_sets: list[tuple[list[Fraction], int]] = field(default_factory=list)
    """Each set of repeated scores, and how many judgements have it."""
    off_zero: list[float] = field(default_factory=list)
    """For each answer at temperature zero, its distance from the mean of its set."""


@cached_per_run
def noise_by_judge(judged_run: JudgedRun) -> dict[str, list[Noise]]:
    """The noise of each judge that was asked something twice, one entry for each scale."""
    gathered = _gather_repeats(judged_run)
    if not gathered:
        return {}

    def repeated_by(summary: JudgementSummary, _: JudgeValue) -> tuple[_JudgeAndScale, ...]:
        scale = judged_run.scales[summary.check]
        return tuple((judge, scale.choices) for judge, _values in _repeated_values(summary))

    slots = judged_run.by_grades(repeated_by)
    by_judge: dict[str, list[Noise]] = {}
    for (judge, scale), repeats in gathered.items():
        noise = Noise(
            **asdict(spread_of(repeats.score_sets)),
            scale=scale,
            off_zero=statistics.fmean(repeats.off_zero) if repeats.off_zero else None,
            slots=slots[judge, scale],
        )
        by_judge.setdefault(judge, []).append(noise)
    return by_judge


def _gather_repeats(judged_run: JudgedRun) -> dict[_JudgeAndScale, _Repeats]:
    summaries = judged_run.index.summaries
    repeated = [summary_id for summary_id in judged_run.columns.others if _repeated_values(summaries[summary_id])]
    if not repeated:
        return {}
    tally = judged_run.tally(judged_run.slots)
    gathered: defaultdict[_JudgeAndScale, _Repeats] = defaultdict(_Repeats)
    for summary_id in repeated:
        times = tally[summary_id]
        if not times:
            continue
        summary = summaries[summary_id]
        scale = judged_run.scales[summary.check]
        for judge, values in _repeated_values(summary):
            repeats = gathered[judge, scale.choices]
            scores = [scale.score(value) for value in values]
            repeats.score_sets.append((scores, times))
            for value in _values_at_temperature_zero(summary, judge):
                distance = abs(scale.score(value) - statistics.mean(scores))
                repeats.off_zero += [float(distance)] * times
    return gathered


def _repeated_values(summary: JudgementSummary) -> list[tuple[str, list[str]]]:
    """Each set of values that one judge gave under the same settings, where it gave more than one."""
    if len(summary.grades) < 2:
        return []
    by_settings: dict[tuple[str, float | None, bool], list[str]] = {}
    for grade in summary.grades:
        if grade.value is not None:
            by_settings.setdefault((grade.judge, grade.temperature, grade.noise), []).append(grade.value)
    return [(judge, values) for (judge, _, _), values in by_settings.items() if len(values) > 1]


def _values_at_temperature_zero(summary: JudgementSummary, judge: str) -> list[str]:
    return [
        grade.value
        for grade in summary.grades
        if grade.judge == judge and grade.noise and grade.temperature == 0 and grade.value
    ]
