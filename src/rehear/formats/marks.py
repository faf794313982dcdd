"""The mark that write-back leaves in a JSON source: the person's answer, with the judge's kept beside it.

After a person has overturned a grade, the JSON object that holds it looks like this:

    {"text": "No advice.", "passed": true,
     "rehear": {"value": "pass", "reviewer": "first", "reason": "Only facts", "time": "…", "decision": "…",
                "judge": {"passed": false}, "added": []}}

`judge` holds the values that write-back replaced and `added` the keys that it added, so the judge's grade can always
be restored. A format may keep the mark in a `holder` within the grade, such as its metadata.
"""

from collections.abc import Mapping
from typing import Any

from rehear.files.json_data import JsonObject, as_text
from rehear.formats.source import FinalAnswer
from rehear.model.records import Rating

MARK_KEY = "rehear"


def as_judged(grade: JsonObject, holder: JsonObject | None = None) -> JsonObject:
    """Return a grade with the values that its judge gave it. A grade with no mark is returned itself, not copied."""
    if holder is None:
        holder = grade
    mark = holder.get(MARK_KEY)
    if not isinstance(mark, dict):
        return grade
    without_added = {key: value for key, value in grade.items() if key not in mark["added"]}
    return without_added | dict(mark["judge"])


def ratings_from(check: str, holder: Any) -> list[Rating]:
    """Return the person's answer in a holder's mark as one rating, or no ratings if there is no mark."""
    mark = holder.get(MARK_KEY) if isinstance(holder, dict) else None
    if not isinstance(mark, dict):
        return []
    rating = Rating(
        check=check,
        author=as_text(mark.get("reviewer")),
        value=as_text(mark.get("value")),
        reason=as_text(mark.get("reason")),
    )
    return [rating]


def decision_id(final: FinalAnswer) -> str | None:
    """Return the id that a mark records for an answer, or None if the answer was withdrawn."""
    return None if final.value is None else final.id


def apply(grade: JsonObject, final: FinalAnswer, changes: Mapping[str, Any], holder: JsonObject | None = None) -> bool:
    """Put an answer's mark and `changes` into a grade, and return whether the grade changed.

    Whatever an earlier write-back did to the grade is undone first. For a withdrawn answer, that is all that happens.
    """
    if holder is None:
        holder = grade
    earlier_mark = holder.get(MARK_KEY)
    earlier_decision = earlier_mark["decision"] if isinstance(earlier_mark, dict) else None
    if earlier_decision == decision_id(final):
        return False
    _undo(grade, holder)
    if final.value is not None:
        holder[MARK_KEY] = {
            "value": final.value,
            "reviewer": final.reviewer,
            "reason": final.reason,
            "time": final.time,
            "decision": final.id,
            "judge": {key: grade[key] for key in changes if key in grade},
            "added": [key for key in changes if key not in grade],
        }
        grade.update(changes)
    return True


def _undo(grade: JsonObject, holder: JsonObject) -> None:
    """Restore the judge's values in place, and remove the mark."""
    judged = as_judged(grade, holder).copy()
    grade.clear()
    grade.update(judged)
    holder.pop(MARK_KEY, None)


def reviewers_reason(final: FinalAnswer) -> str:
    """Return the sentence that takes the place of the judge's reason in an overturned grade."""
    if final.reason:
        return f"Reviewed by {final.reviewer}: {final.reason}"
    return f"Reviewed by {final.reviewer}."
