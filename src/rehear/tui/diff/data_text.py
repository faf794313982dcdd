"""JSON written with a line for each field and its keys in order, so that the same data gives the same lines."""

import json
from collections.abc import Iterator
from typing import Any

from rehear.review.steps import Number, json_data

_LONGEST_FLAT = 60
_LONGEST_ITEM = 120
"""An item of a list stays whole for longer, so that it is set beside its counterpart."""


def data_text(text: str, *, flat: bool = False) -> str:
    """Return a JSON object or list as lines, or as one line if `flat`. Any other text is returned as it is."""
    data = json_data(text)
    if data is None:
        return text
    try:
        if flat:
            return _flat(data)[1:-1] if isinstance(data, dict) else _flat(data)
        return "\n".join(_lines(data)) if data else _flat(data)
    except RecursionError:
        return text


def differing_fields(own: str, other: str) -> tuple[list[str], str, str] | None:
    """Return the keys at which two JSON objects differ, and what each has there. None for any other texts."""
    mine, theirs = json_data(own), json_data(other)
    if not isinstance(mine, dict) or not isinstance(theirs, dict):
        return None
    try:
        own_fields, other_fields = ({key: f"{key}: {_flat(data[key])}" for key in data} for data in (mine, theirs))
    except RecursionError:
        return None
    keys = [key for key in sorted(mine | theirs) if own_fields.get(key) != other_fields.get(key)]
    own_text, other_text = (", ".join(filter(None, map(fields.get, keys))) for fields in (own_fields, other_fields))
    return keys, own_text, other_text


def _lines(data: dict[str, Any] | list[Any]) -> Iterator[str]:
    fields = [(f"{key}:", data[key]) for key in sorted(data)] if isinstance(data, dict) else [("•", v) for v in data]
    for label, value in fields:
        flat = _flat(value)
        if isinstance(value, str) and "\n" in value:
            yield label
            yield from (f"  {line}" for line in value.split("\n"))
        elif not isinstance(value, dict | list) or len(flat) <= (_LONGEST_ITEM if label == "•" else _LONGEST_FLAT):
            yield f"{label} {flat}"
        elif label == "•":
            yield from (f"{' ' if at else label} {line}" for at, line in enumerate(_lines(value)))
        else:
            yield label
            yield from (f"  {line}" for line in _lines(value))


def _flat(data: Any) -> str:
    if isinstance(data, dict):
        return "{" + ", ".join(f"{key}: {_flat(data[key])}" for key in sorted(data)) + "}"
    if isinstance(data, list):
        return "[" + ", ".join(map(_flat, data)) + "]"
    return data.spelling if isinstance(data, Number) else json.dumps(data, ensure_ascii=False)
