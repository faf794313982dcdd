"""The mark that write-back leaves in a JSON source: the person's answer, with the judge's kept beside it."""

from collections.abc import Mapping
from typing import Any

from rehear.files.json_data import as_text
from rehear.formats.source import FinalAnswer
from rehear.model.records import Rating

MARK = "rehear"
Data = dict[str, Any]


def as_judged(entry: Data, holder: Any = None) -> Data:
    """An entry as its judge left it. The mark is kept in the entry itself, or in a `holder` within it."""
    mark = (entry if holder is None else holder).get(MARK)
    if not isinstance(mark, dict):
        return entry
    return {key: value for key, value in entry.items() if key not in mark["added"]} | dict(mark["judge"])


def rating_from(check: str, holder: Any) -> list[Rating]:
    mark = holder.get(MARK) if isinstance(holder, dict) else None
    if not isinstance(mark, dict):
        return []
    return [Rating(check=check, **{key: as_text(mark.get(name)) for key, name in _RATING.items()})]


_RATING = {"author": "reviewer", "value": "value", "reason": "reason"}


def apply(entry: Data, final: FinalAnswer, changes: Mapping[str, Any], holder: Data | None = None) -> bool:
    """Put a decision into an entry, or take a withdrawn one out. False if it was so already."""
    home = entry if holder is None else holder
    mark = home.get(MARK)
    if (mark["decision"] if isinstance(mark, dict) else None) == (final.id if final.value is not None else None):
        return False
    judged = as_judged(entry, home).copy()
    entry.clear()
    entry.update(judged)
    home.pop(MARK, None)
    if final.value is not None:
        home[MARK] = {
            "value": final.value,
            "reviewer": final.reviewer,
            "reason": final.reason,
            "time": final.time,
            "decision": final.id,
            "judge": {key: entry[key] for key in changes if key in entry},
            "added": [key for key in changes if key not in entry],
        }
        entry.update(changes)
    return True


def explained(final: FinalAnswer) -> str:
    return f"Reviewed by {final.reviewer}" + (f": {final.reason}" if final.reason else ".")
