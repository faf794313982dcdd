"""What an Inspect score holds: its values, and the history of people's edits to it.

    {"value": "C", "explanation": "…", "metadata": {"grading": […]},
     "history": [{"value": "I", …}, {"value": "C", "provenance": {"author": "first", "reason": "…"}}]}

`value` may also be a dict or a list of values. Only an edited score has a history, and then the scorer's own score is
its first entry. An entry with `provenance` is a person's.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from rehear.files.json_data import JsonObject, as_text
from rehear.model.records import Rating
from rehear.model.scale import FAIL, PARTIAL, PASS, canonical

UNCHANGED = "UNCHANGED"
"""What an entry of the history has for a field that the edit left alone."""
NO_ANSWER = "N"
"""The letter for an agent that gave no answer, which Inspect counts as wrong. It is not a judge that gave none."""
_VERDICT_BY_LETTER = {"C": PASS, "I": FAIL, "P": PARTIAL, NO_ANSWER: FAIL}


class Dimension(NamedTuple):
    """One value of a score, which is one check."""

    check: str
    key: str | int | None
    """Its key or index in the score's value, or None if it is the whole value."""
    value: Any


def judges_score(score: JsonObject) -> JsonObject | None:
    """Return a score as its scorer gave it, or None if a person added it."""
    history = score.get("history")
    if not history:
        return score
    first_entry: JsonObject = history[0]
    return None if first_entry.get("provenance") else first_entry


def dimensions(scorer: str, value: Any) -> list[Dimension]:
    """Split a score's value into its checks: `scorer` for a single value, else `scorer.key` for each."""
    if isinstance(value, dict):
        return [Dimension(f"{scorer}.{key}", key, entry) for key, entry in value.items()]
    if isinstance(value, list):
        return [Dimension(f"{scorer}.{index}", index, entry) for index, entry in enumerate(value)]
    return [Dimension(scorer, None, value)]


def grade_value(raw: Any) -> str | None:
    """Return one of Inspect's values in canonical form, or None for an empty one or NaN: a reply it could not parse."""
    if raw is None or raw == "" or raw == "NaN":
        return None
    if isinstance(raw, float) and not math.isfinite(raw):
        return None
    if not isinstance(raw, str | int | float):
        return as_text(raw)
    return _VERDICT_BY_LETTER.get(str(raw)) or canonical(raw)


def edit_ratings(scorer: str, score: JsonObject) -> Iterator[Rating]:
    """Yield a rating for each edit that a person made to a score."""
    for edit in score.get("history") or ():
        provenance = edit.get("provenance")
        if not provenance:
            continue
        raw = edit.get("value", UNCHANGED)
        value = "confirmed" if raw == UNCHANGED else grade_value(raw)
        yield Rating(
            check=scorer,
            author=as_text(provenance.get("author")),
            value=value or "no score",
            reason=as_text(provenance.get("reason")),
        )
