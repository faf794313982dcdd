"""From a judgement's grades to the one judge value that counts."""

from collections import Counter
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from rehear.model.endings import CUT_OFF_JUDGE
from rehear.model.scale import Scale, decimal_text, number
from rehear.review.index import JudgementSummary


class JudgeValue(NamedTuple):
    """The judge's answer for one judgement, once its grades are combined."""

    judge: str
    by_code: bool
    value: str | None
    passes: bool | None
    """None is "no answer"."""
    doubt: str = ""
    """Why a pass is a suspect; empty if it is not."""


def combine(values: Sequence[str], scale: Scale) -> str | None:
    """Return the one value that several come to: the median of scores, or else the majority.

    The majority is the commonest value on the commonest side of the pass line. A tie between sides gives None.
    """
    if scale.bounds and len(set(values)) > 1:
        values = [value for value in values if scale.passes(value) is not None]
    if not values:
        return None
    if len(set(values)) == 1:
        return values[0]
    if scale.bounds and all(number(value) is not None for value in values):
        return decimal_text(median(scale.score(value) for value in values))
    return _majority(values, scale)


def _majority(values: Sequence[str], scale: Scale) -> str | None:
    votes_by_side = Counter(scale.passes(value) for value in values)
    most_votes = max(votes_by_side.values())
    leading_sides = [side for side, votes in votes_by_side.items() if votes == most_votes]
    if len(leading_sides) > 1:
        return None
    votes_by_value = Counter(value for value in values if scale.passes(value) is leading_sides[0])
    return min(votes_by_value, key=lambda value: (-votes_by_value[value], value))


def judges_of(summary: JudgementSummary) -> list[str]:
    """Return a judgement's judges in the order of their grades. Grades that only measure noise do not count."""
    return list(dict.fromkeys(grade.judge for grade in summary.grades if not grade.noise))


def value_from(summary: JudgementSummary, judge: str, scale: Scale) -> str | None:
    """Return one judge's value for a judgement, combined over that judge's repeats."""
    values = [
        grade.value for grade in summary.grades if grade.judge == judge and not grade.noise and grade.value is not None
    ]
    return combine(values, scale)


def judge_value_of(summary: JudgementSummary, scale: Scale, primary: str | None) -> JudgeValue:
    """Return the value of the primary judge, or of the first judge if the primary one did not grade this.

    A trial that was cut off has no answer, whatever a judge has made of it since.
    """
    if len(summary.grades) == 1 and not summary.echoes:
        grade = summary.grades[0]
        if not grade.noise and not grade.unfounded:
            # The code below gives the same in thrice the time.
            return JudgeValue(grade.judge, grade.by_code, grade.value, scale.passes(grade.value))
    judges = judges_of(summary)
    if not judges:
        return JudgeValue(judge="", by_code=False, value=None, passes=None)
    judge = next((name for name in (CUT_OFF_JUDGE, primary) if name and name in judges), judges[0])
    first_grade = next(grade for grade in summary.grades if grade.judge == judge and not grade.noise)
    value = value_from(summary, judge, scale)
    passes = scale.passes(value)
    doubt = _doubt(summary, judge, scale) if passes else ""
    return JudgeValue(judge, first_grade.by_code, value, passes, doubt)


def _doubt(summary: JudgementSummary, judge: str, scale: Scale) -> str:
    """Return the strongest reason to doubt a judge's pass, or an empty string if there is none."""
    for other in judges_of(summary):
        if other != judge and scale.passes(value_from(summary, other, scale)) is False:
            return f"{other} fails it"
    grades = [grade for grade in summary.grades if grade.judge == judge and not grade.noise]
    repeat_values = [grade.value for grade in grades] + list(summary.echoes)
    if any(scale.passes(value) is False for value in repeat_values):
        return "a repeat fails it"
    if any(grade.unfounded for grade in grades):
        return "the quoted evidence is not in the transcript"
    return ""
