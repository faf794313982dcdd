"""A run's summaries as plain lists, so that nothing slow is done once for each of them.

Where scores all differ, or checks do, every judgement has a summary of its own. Nearly all of those are *plain*: one
grade, with no echo. They differ only in their check and value, and what is left when those are taken out is their
*pattern*. A run has few patterns, however many summaries it has.
"""

from decimal import Decimal
from typing import NamedTuple

from rehear.model.scale import decimals_of
from rehear.review.index import RunIndex


class SummaryColumns(NamedTuple):
    """Each list has an entry for each of `RunIndex.summaries`."""

    checks: list[int]
    """The check's position in `RunIndex.checks`, or -1 at a case's end."""
    values: list[str | None]
    """The value of a plain summary. None for any other."""
    scores: list[Decimal | None]
    """That value, if it is a number."""
    patterns: list[int]
    """The id of the first summary with the same pattern. One that is not plain has a pattern of its own."""
    others: list[int]
    """Not a column: the ids of the summaries that are not plain."""


def columns_of(index: RunIndex) -> SummaryColumns:
    checks: list[int] = []
    values: list[str | None] = []
    patterns: list[int] = []
    others: list[int] = []
    first_with: dict[tuple[object, ...], int] = {}
    for summary_id, (check, grades, echoes, known, canary) in enumerate(index.summaries.sources):
        checks.append(check)
        if len(grades) == 1 and not echoes:
            _, judge, by_code, value, temperature, noise, unfounded = grades[0]
            if not noise:
                pattern = judge, by_code, temperature, unfounded, known, canary
                values.append(value)
                patterns.append(first_with.setdefault(pattern, summary_id))
                continue
        values.append(None)
        patterns.append(summary_id)
        others.append(summary_id)
    return SummaryColumns(checks, values, decimals_of(values), patterns, others)
