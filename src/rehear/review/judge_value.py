"""From a judgement's grades to the one judge value that counts, and the scale on which it is read."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from statistics import median
from typing import NamedTuple

from rehear.model.endings import CUT_OFF_JUDGE
from rehear.model.policy import CheckRule, Policy
from rehear.model.scale import BINARY, Scale, decimal_text, guess_scale, number
from rehear.model.strays import find_strays
from rehear.model.text import first_few, one_line
from rehear.review.bitsets import tally
from rehear.review.index import JudgementSummary, RunIndex

_LONGEST_SHOWN_LABEL = 40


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
            # The code below gives the same in thrice the time. Where scores all differ, each judgement has its
            # own summary, and this saves about a second in opening 100,000 of them.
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


def complete_scales(index: RunIndex, policy: Policy, *, keep_strays: bool) -> tuple[list[Scale], list[str]]:
    """Return the full scale of each of the index's checks, and notes that say what had to be assumed.

    What the policy says comes before what the source declares, and that before a guess from the values. A guess
    leaves out the values that are far outside the rest, unless it is to `keep_strays`.
    """
    values_by_check = _values_by_check(index, keep_strays=keep_strays)
    # A check that declares no scale takes that of another check with its name.
    declared_by_name = {check.name: check.scale for check in index.checks if check.scale}
    scales: dict[tuple[str, Scale | None], Scale] = {}
    names_by_assumption: defaultdict[str, list[str]] = defaultdict(list)
    for name, declared in dict.fromkeys((check.name, check.scale) for check in index.checks):
        values = values_by_check[name]
        stated = _stated_scale(declared or declared_by_name.get(name, BINARY), policy.checks.get(name))
        is_guessed = not stated.bounds and not stated.labels
        scale = _guessed_scale(stated, values) if is_guessed else stated
        scales[name, declared] = scale
        for assumption in _assumptions(name, scale, is_guessed=is_guessed):
            names_by_assumption[assumption].append(name)
    notes = [f"{', '.join(dict.fromkeys(names))}: {assumption}" for assumption, names in names_by_assumption.items()]
    return [scales[check.name, check.scale] for check in index.checks], notes


def _values_by_check(index: RunIndex, *, keep_strays: bool) -> defaultdict[str, set[str]]:
    """Return, for each check's name, the values from which to guess its scale."""
    values_by_check: defaultdict[str, set[str]] = defaultdict(set)
    for name, counts in _value_counts(index).items():
        values_by_check[name] = set(counts) if keep_strays else counts.keys() - find_strays(counts)
    # Nothing but ones is the top of 0 to 1 and the bottom of 1 to 5. The run's other checks tell which.
    checks_of_ones = [name for name, values in values_by_check.items() if values == {"1"}]
    if checks_of_ones:
        all_scores = {value for values in values_by_check.values() for value in values if number(value) is not None}
        if guess_scale(all_scores).bounds == ("1", "5"):
            for name in checks_of_ones:
                values_by_check[name] = all_scores
    return values_by_check


def _value_counts(index: RunIndex) -> dict[str, Counter[str]]:
    """Return how many grades give each value, by the check's name."""
    judgements = tally(index.summary_ids, len(index.summaries))
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for summary_id, summary in enumerate(index.summaries):
        for grade in summary.grades:
            if grade.value is not None:
                counts[index.checks[summary.check].name][grade.value] += judgements[summary_id]
    return counts


def _stated_scale(declared: Scale, rule: CheckRule | None) -> Scale:
    """Return the source's scale under the policy's rule. Bounds that the user assumed stand in for missing ones."""
    scale = declared.under(rule.as_scale()) if rule else declared
    return scale.under(Scale(bounds=scale.bounds or scale.assumed))


def _guessed_scale(stated: Scale, values: set[str]) -> Scale:
    """Complete a scale that has neither bounds nor labels from the values that were given on it."""
    if stated.passing:
        labels = values.union(stated.passing)
        return Scale(labels=tuple(sorted(labels))).under(stated)
    return guess_scale(values, stated.pass_at).under(stated)


def _assumptions(name: str, scale: Scale, *, is_guessed: bool) -> Iterator[str]:
    """Yield what the user should be told about how a check's values are read."""
    if scale.bounds and is_guessed:
        yield f"the scale is guessed: {scale.describe()} (set `scale` in a policy's `checks`)"
    elif scale.bounds and scale.pass_at is None:
        yield f"no pass line is given: {scale.describe()} (set `pass_at` in a policy's `checks`)"
    elif scale.labels and not scale.passing:
        yield _how_to_say_which_pass(name, scale)
    if scale.lower_is_better and not scale.bounds:
        yield (
            "`lower_is_better` changes nothing, as these are verdicts and true is a pass "
            "(give them as 1 and 0, or in a table add --map low_is_good=COLUMN)"
        )


def _how_to_say_which_pass(name: str, scale: Scale) -> str:
    labels = [one_line(label, _LONGEST_SHOWN_LABEL) for label in scale.labels if scale.passes(label) is None]
    example = json.dumps({name: {"passing": labels[:1]}}, ensure_ascii=False)
    return (
        f"nothing says which labels pass, so they are no answer ({first_few(labels)}). List those that pass in a "
        f"file, such as `checks: {example}`, and run `rehear policy FILE`"
    )
