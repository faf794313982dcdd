"""The scale on which each of a run's checks is read: what the policy says, what the source declares, or a guess."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from decimal import Decimal
from functools import cache
from itertools import chain

from rehear.model.policy import CheckRule, Policy
from rehear.model.scale import BINARY, Scale, decimal_of, guess_scale
from rehear.model.strays import find_strays
from rehear.model.text import first_few, one_line
from rehear.review.bitsets import tally
from rehear.review.index import RunIndex
from rehear.review.summary_columns import SummaryColumns

_LONGEST_SHOWN_LABEL = 40

_Scores = dict[str, Decimal]
"""Those of some values that are numbers, each with its number."""


def complete_scales(
    index: RunIndex, columns: SummaryColumns, policy: Policy, *, keep_strays: bool
) -> tuple[list[Scale], list[str]]:
    """Return the full scale of each of the index's checks, and notes that say what had to be assumed.

    What the policy says comes before what the source declares, and that before a guess from the values. A guess
    leaves out the values that are far outside the rest, unless it is to `keep_strays`. Equal scales are one object.
    """
    # A run may have thousands of checks, and they have few scales between them. So nothing is worked out twice.
    distinct: dict[Scale, Scale] = {}

    @cache
    def values_by_check() -> tuple[Mapping[str, frozenset[str]], Mapping[str, _Scores]]:
        return _values_by_check(index, columns, keep_strays=keep_strays)

    @cache
    def stated_as(declared: Scale | None, rule: CheckRule | None) -> Scale:
        scale = _stated_scale(declared or BINARY, rule)
        return distinct.setdefault(scale, scale)

    guesses: dict[tuple[Scale | None, CheckRule | None, frozenset[str]], Scale] = {}

    def guessed_as(declared: Scale | None, rule: CheckRule | None, name: str) -> Scale:
        values, scores = values_by_check()
        key = declared, rule, values[name]
        if key not in guesses:
            scale = _guessed_scale(stated_as(declared, rule), values[name], scores[name])
            guesses[key] = distinct.setdefault(scale, scale)
        return guesses[key]

    # A check that declares no scale takes that of another check with its name.
    declared_by_name = {check.name: check.scale for check in index.checks if check.scale}
    scales = []
    names_by_assumption: defaultdict[str, dict[str, None]] = defaultdict(dict)
    for check in index.checks:
        name = check.name
        declared, rule = check.scale or declared_by_name.get(name), policy.checks.get(name)
        scale = stated_as(declared, rule)
        is_guessed = not scale.bounds and not scale.labels
        if is_guessed:
            scale = guessed_as(declared, rule, name)
        scales.append(scale)
        for assumption in _assumptions(name, scale, is_guessed=is_guessed):
            names_by_assumption[assumption][name] = None
    return scales, [f"{', '.join(names)}: {assumption}" for assumption, names in names_by_assumption.items()]


def _values_by_check(
    index: RunIndex, columns: SummaryColumns, *, keep_strays: bool
) -> tuple[dict[str, frozenset[str]], dict[str, _Scores]]:
    """Return, for each check's name, the values from which to guess its scale, and the scores among them."""
    counts_by_check, scores_by_check = _given_values(index, columns)
    if not keep_strays:
        for name, scores in scores_by_check.items():
            for stray in find_strays(counts_by_check[name], scores):
                del counts_by_check[name][stray], scores[stray]
    values_by_check = {name: frozenset(counts) for name, counts in counts_by_check.items()}
    # Nothing but ones is the top of 0 to 1 and the bottom of 1 to 5. The run's other checks tell which.
    only_ones = {"1"}
    checks_of_ones = [name for name in scores_by_check if values_by_check[name] == only_ones]
    if checks_of_ones:
        all_scores = {value: score for scores in scores_by_check.values() for value, score in scores.items()}
        if guess_scale(all_scores.keys(), scores=all_scores.values()).bounds == ("1", "5"):
            values_by_check |= dict.fromkeys(checks_of_ones, frozenset(all_scores))
            scores_by_check |= dict.fromkeys(checks_of_ones, all_scores)
    return values_by_check, scores_by_check


def _given_values(
    index: RunIndex, columns: SummaryColumns
) -> tuple[dict[str, dict[str, int]], defaultdict[str, _Scores]]:
    """Return, by the check's name, how many grades give each value, and which of the values are numbers."""
    judgements = tally(index.summary_ids, len(index.summaries))
    of_plain = zip(columns.checks, columns.values, columns.scores, judgements, strict=True)
    of_others = (
        (columns.checks[summary_id], grade.value, decimal_of(grade.value or ""), judgements[summary_id])
        for summary_id in columns.others
        for grade in index.summaries[summary_id].grades
    )
    names = [check.name for check in index.checks]
    counts_by_check: dict[str, dict[str, int]] = {name: {} for name in names}
    scores_by_check: defaultdict[str, _Scores] = defaultdict(dict)
    for check, value, score, times in chain(of_plain, of_others):
        if value is not None:
            name = names[check]
            counts = counts_by_check[name]
            counts[value] = counts.get(value, 0) + times
            if score is not None:
                scores_by_check[name][value] = score
    return counts_by_check, scores_by_check


def _stated_scale(declared: Scale, rule: CheckRule | None) -> Scale:
    """Return the source's scale under the policy's rule. Bounds that the user assumed stand in for missing ones."""
    scale = declared.under(rule.as_scale()) if rule else declared
    return scale.under(Scale(bounds=scale.bounds or scale.assumed))


def _guessed_scale(stated: Scale, values: frozenset[str], scores: _Scores) -> Scale:
    """Complete a scale that has neither bounds nor labels from the values that were given on it."""
    if stated.passing:
        labels = values.union(stated.passing)
        return Scale(labels=tuple(sorted(labels))).under(stated)
    return guess_scale(values, stated.pass_at, scores.values()).under(stated)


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
