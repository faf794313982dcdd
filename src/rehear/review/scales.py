"""The scale on which each of a run's checks is read: what the policy says, what the source declares, or a guess."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cache

from rehear.model.policy import CheckRule, Policy
from rehear.model.scale import BINARY, DecimalOf, Scale, guess_scale
from rehear.model.strays import find_strays
from rehear.model.text import first_few, one_line
from rehear.review.bitsets import tally
from rehear.review.index import RunIndex
from rehear.review.summary_columns import SummaryColumns

_LONGEST_SHOWN_LABEL = 40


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
    def values_by_check() -> Mapping[str, frozenset[str]]:
        return _values_by_check(index, columns, keep_strays=keep_strays)

    @cache
    def stated_as(declared: Scale | None, rule: CheckRule | None) -> Scale:
        scale = _stated_scale(declared or BINARY, rule)
        return distinct.setdefault(scale, scale)

    @cache
    def guessed_as(declared: Scale | None, rule: CheckRule | None, values: frozenset[str]) -> Scale:
        scale = _guessed_scale(stated_as(declared, rule), values, columns.numbers.get)
        return distinct.setdefault(scale, scale)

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
            scale = guessed_as(declared, rule, values_by_check().get(name, frozenset()))
        scales.append(scale)
        for assumption in _assumptions(name, scale, is_guessed=is_guessed):
            names_by_assumption[assumption][name] = None
    return scales, [f"{', '.join(names)}: {assumption}" for assumption, names in names_by_assumption.items()]


def _values_by_check(index: RunIndex, columns: SummaryColumns, *, keep_strays: bool) -> dict[str, frozenset[str]]:
    """Return, for each check's name, the values from which to guess its scale."""
    values_by_check = {}
    for name, counts in _value_counts(index, columns).items():
        strays = () if keep_strays else find_strays(counts, columns.numbers.get)
        values_by_check[name] = frozenset(counts.keys() - strays if strays else counts)
    # Nothing but ones is the top of 0 to 1 and the bottom of 1 to 5. The run's other checks tell which.
    only_ones = {"1"}
    checks_of_ones = [name for name, values in values_by_check.items() if values == only_ones]
    if checks_of_ones:
        all_values = frozenset[str]().union(*values_by_check.values())
        all_scores = all_values.intersection(columns.numbers)
        if guess_scale(all_scores).bounds == ("1", "5"):
            values_by_check |= dict.fromkeys(checks_of_ones, all_scores)
    return values_by_check


def _value_counts(index: RunIndex, columns: SummaryColumns) -> dict[str, dict[str, int]]:
    """Return how many grades give each value, by the check's name."""
    judgements = tally(index.summary_ids, len(index.summaries))
    by_name: defaultdict[str, dict[str, int]] = defaultdict(dict)
    by_check = [by_name[check.name] for check in index.checks]
    for summary_id, (check, value) in enumerate(zip(columns.checks, columns.values, strict=True)):
        if value is not None:
            counts = by_check[check]
            counts[value] = counts.get(value, 0) + judgements[summary_id]
    for summary_id in columns.others:
        summary = index.summaries[summary_id]
        for grade in summary.grades:
            if grade.value is not None:
                counts = by_check[summary.check]
                counts[grade.value] = counts.get(grade.value, 0) + judgements[summary_id]
    return by_name


def _stated_scale(declared: Scale, rule: CheckRule | None) -> Scale:
    """Return the source's scale under the policy's rule. Bounds that the user assumed stand in for missing ones."""
    scale = declared.under(rule.as_scale()) if rule else declared
    return scale.under(Scale(bounds=scale.bounds or scale.assumed))


def _guessed_scale(stated: Scale, values: frozenset[str], decimal_of: DecimalOf) -> Scale:
    """Complete a scale that has neither bounds nor labels from the values that were given on it."""
    if stated.passing:
        labels = values.union(stated.passing)
        return Scale(labels=tuple(sorted(labels))).under(stated)
    return guess_scale(values, stated.pass_at, decimal_of).under(stated)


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
