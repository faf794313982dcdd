"""From a judgement's grades to the one judge value that counts."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from rehear.model.policy import Policy
from rehear.model.scale import BINARY, Scale, decimal_text, guess_scale, median, number
from rehear.model.text import first_few
from rehear.review.index import JudgementSummary, RunIndex

_NO_DIRECTION = (
    "`lower_is_better` changes nothing, as these are verdicts and true is a pass "
    "(give them as 1 and 0, or in a table add --map low_is_good=COLUMN)"
)


class JudgeValue(NamedTuple):
    judge: str
    by_code: bool
    value: str | None
    passes: bool | None
    """None is "no answer"."""
    doubt: str = ""
    """Why a pass is a suspect."""


def combine(values: Sequence[str], scale: Scale) -> str | None:
    """The median of scores, else the majority. A tie is no answer."""
    if len(set(values)) > 1 and scale.bounds:
        values = [value for value in values if scale.passes(value) is not None]
    if len(set(values)) <= 1:
        return values[0] if values else None
    if scale.bounds and all(number(value) is not None for value in values):
        return decimal_text(median(map(scale.score, values)))
    sides = Counter(map(scale.passes, values)).most_common()
    if len(sides) > 1 and sides[0][1] == sides[1][1]:
        return None
    winners = Counter(value for value in values if scale.passes(value) is sides[0][0])
    return min(winners, key=lambda value: (-winners[value], value))


def judges_of(summary: JudgementSummary) -> list[str]:
    return list(dict.fromkeys(grade.judge for grade in summary.grades if not grade.noise))


def value_from(summary: JudgementSummary, judge: str, scale: Scale) -> str | None:
    return combine([m.value for m in summary.grades if m.judge == judge and not m.noise and m.value is not None], scale)


def judge_value_of(summary: JudgementSummary, scale: Scale, primary: str | None) -> JudgeValue:
    if len(summary.grades) == 1 and not ((only := summary.grades[0]).noise or only.unfounded or summary.echoes):
        # Nearly every judgement, and continuous scores give each a cell of its own.
        return JudgeValue(only.judge, only.by_code, only.value, scale.passes(only.value))
    judges = judges_of(summary)
    if not judges:
        return JudgeValue("", False, None, None)
    judge = primary if primary in judges else judges[0]
    own = [grade for grade in summary.grades if grade.judge == judge and not grade.noise]
    value = value_from(summary, judge, scale)
    passes = scale.passes(value)
    doubt = ""
    if passes:
        against = [other for other in judges if scale.passes(value_from(summary, other, scale)) is False]
        if against:
            doubt = f"{against[0]} fails it"
        elif any(scale.passes(other) is False for other in (*(grade.value for grade in own), *summary.echoes)):
            doubt = "a repeat fails it"
        elif any(grade.unfounded for grade in own):
            doubt = "the quoted evidence is not in the transcript"
    return JudgeValue(judge, own[0].by_code, value, passes, doubt)


def _guessed(values: set[str], given: Scale) -> Scale:
    return (
        Scale(labels=tuple(sorted({*values, *given.passing}))) if given.passing else guess_scale(values, given.pass_at)
    )


def complete_scales(index: RunIndex, policy: Policy) -> tuple[list[Scale], list[str]]:
    """Each check's full scale (the policy over the source over a guess), and what had to be assumed."""
    values: defaultdict[str, set[str]] = defaultdict(set)
    for summary in index.summaries:
        if summary.grades:
            values[index.checks[summary.check].name].update(m.value for m in summary.grades if m.value is not None)
    # Nothing but ones is the top of 0 to 1 and the bottom of 1 to 5. The run's other checks tell which.
    if ones := [name for name, found in values.items() if found == {"1"}]:
        others = {value for found in values.values() for value in found if number(value) is not None}
        values.update(dict.fromkeys(ones, others) if guess_scale(others).bounds == ("1", "5") else {})
    declared = {check.name: check.scale for check in index.checks if check.scale}
    assumed: defaultdict[str, dict[str, None]] = defaultdict(dict)
    decided: dict[tuple[str, Scale | None], Scale] = {}
    for name, own in dict.fromkeys((check.name, check.scale) for check in index.checks):
        rule = policy.checks.get(name)
        given = (own or declared.get(name, BINARY)).under(rule.as_scale() if rule else None)
        given = given.under(Scale(bounds=given.bounds or given.assumed))
        guessed = not given.bounds and not given.labels
        scale = _guessed(values[name], given).under(given) if guessed else given
        decided[name, own] = scale
        if scale.bounds and guessed:
            assumed[f"the scale is guessed: {scale.describe()} (set `scale` in a policy's `checks`)"][name] = None
        elif scale.bounds and scale.pass_at is None:
            assumed[f"no pass line is given: {scale.describe()} (set `pass_at` in a policy's `checks`)"][name] = None
        elif scale.labels and not scale.passing:
            assumed["nothing says which labels pass, so they are no answer (set `passing` in a policy)"][name] = None
        if scale.bounds and not guessed and (off := sorted(v for v in values[name] if scale.passes(v) is None)):
            assumed[f"values off the scale of {scale.choices} are no answer ({first_few(off, 3)})"][name] = None
        if scale.lower_is_better and not scale.bounds:
            assumed[_NO_DIRECTION][name] = None
    notes = [f"{', '.join(names)}: {what}" for what, names in assumed.items()]
    return [decided[check.name, check.scale] for check in index.checks], notes
