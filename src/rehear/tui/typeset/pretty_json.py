"""Setting JSON out to be read, without changing or dropping anything in it."""

import json
from typing import Any

from rehear.model.text import storable

LONGEST_FORMATTED = 200_000
"""In characters. Longer text is shown as it is, as formatting it would be felt."""
_LONGEST_LINE = 64


class _Number(str):
    """A number as it was written, so that 39.10 does not become 39.1."""


def pretty_json(text: str) -> str | None:
    """Return a JSON object or list with indents, keeping whatever is short on one line. None for other text."""
    if len(text) > LONGEST_FORMATTED or not text.lstrip().startswith(("{", "[")):
        return None
    try:
        # An object is read as a tuple of pairs, so that a key which is given twice is shown twice.
        value = json.loads(text, object_pairs_hook=tuple, parse_float=_Number, parse_int=_Number)
        return storable(_written(value, indent=0))
    except (ValueError, RecursionError):
        return None


def _written(value: Any, indent: int | None) -> str:
    """Return a value as it is written at an indent, or with None on one line."""
    if isinstance(value, list):
        opening, closing = "[]"
        entries = [("", entry) for entry in value]
    elif isinstance(value, tuple):
        opening, closing = "{}"
        entries = [(f"{_written(key, None)}: ", entry) for key, entry in value]
    else:
        return value if isinstance(value, _Number) else json.dumps(value, ensure_ascii=False)
    flat = opening + ", ".join(key + _written(entry, None) for key, entry in entries) + closing
    if indent is None or len(flat) + indent <= _LONGEST_LINE:
        return flat
    lines = ",\n".join(" " * (indent + 2) + key + _written(entry, indent + 2) for key, entry in entries)
    return f"{opening}\n{lines}\n{' ' * indent}{closing}"
