'''Setting JSON out to be read, without changing or dropping anything in it.

A string of several lines is shown as those lines, without escapes, and a string that holds JSON is set out too:

    "script": """               "result": """json
      cd "my folder"              {"open": false}
      ls                        """
    """

Every line of the string is indented further than the closing quotes, so nothing in it can be taken for them.
'''

import json
import re
from itertools import accumulate
from json.encoder import encode_basestring
from typing import Any, NamedTuple

from rehear.model.text import storable

LONGEST_FORMATTED = 3_000_000
"""In characters. Longer text is shown as it is, as formatting it would be felt."""
_LONGEST_LINE = 60
_DEEPEST_INDENT = 80
_OPENING = re.compile(r'\s*+(?:\{\s*+["}]|\[\s*+(?:[][{"]|-?[\d.]++\s*+[,eE]|true|false|null))')
_CONSTANTS = {True: "true", False: "false", None: "null"}


class _Number(str):
    """A number as it was written, so that 39.10 does not become 39.1."""

    __slots__ = ()


# An object is read as a tuple of pairs, so that a key which is given twice is shown twice.
_DECODER = json.JSONDecoder(object_pairs_hook=tuple, parse_float=_Number, parse_int=_Number, parse_constant=_Number)


class SetOut(NamedTuple):
    text: str
    string_edges: list[int]
    """Where the lines of each string of several lines start and stop, in order."""


def looks_like_json(text: str) -> bool:
    """Tell whether a text seems to begin with an object or a list."""
    return _OPENING.match(text, 0, 200) is not None


def set_out(text: str) -> SetOut | None:
    """Return a JSON object or list with indents, keeping whatever is short on one line. None for other text."""
    value = _parsed(text)
    if value is None:
        return None
    writer = _Writer()
    try:
        writer.write(value, "", "", "")
    except RecursionError:
        return None
    lines = writer.lines if text.isascii() and "\\u" not in text else [storable(line) for line in writer.lines]
    lengths = [0, *accumulate(map(len, lines))]
    edges = [lengths[index] + index for string in writer.strings for index in (string, string + 1)]
    return SetOut("\n".join(lines), edges)


def _parsed(text: str) -> Any:
    if len(text) > LONGEST_FORMATTED or not looks_like_json(text):
        return None
    try:
        return _DECODER.decode(text)
    except (ValueError, RecursionError):
        return None


class _Writer:
    def __init__(self) -> None:
        self.lines: list[str] = []
        self.strings: list[int] = []
        """Which of `lines` hold all the lines of a string."""

    def write(self, value: Any, indent: str, key: str, comma: str) -> None:
        if type(value) is str:
            self._write_string(value, indent, key, comma)
        elif flat := _flat(value, _LONGEST_LINE - len(indent) - len(key)):
            self.lines.append(f"{indent}{key}{flat}{comma}")
        elif len(indent) > _DEEPEST_INDENT:
            raise RecursionError
        elif type(value) is tuple:
            self.lines.append(f"{indent}{key}{{")
            inner, last = indent + "  ", len(value)
            for number, (name, entry) in enumerate(value, 1):
                self.write(entry, inner, encode_basestring(name) + ": ", "," if number < last else "")
            self.lines.append(f"{indent}}}{comma}")
        else:
            self.lines.append(f"{indent}{key}[")
            self._write_entries(value, indent + "  ")
            self.lines.append(f"{indent}]{comma}")

    def _write_entries(self, entries: list[Any], indent: str) -> None:
        if all(type(entry) is _Number for entry in entries):
            each = max(1, (_LONGEST_LINE - len(indent)) // (max(map(len, entries)) + 2))
            rows = (", ".join(entries[at : at + each]) for at in range(0, len(entries), each))
            self.lines.append(indent + f",\n{indent}".join(rows))
            return
        last = len(entries)
        for number, entry in enumerate(entries, 1):
            self.write(entry, indent, "", "," if number < last else "")

    def _write_string(self, value: str, indent: str, key: str, comma: str) -> None:
        inner = indent + "  "
        if _may_hold_json(value) and (held := _parsed(value)):
            self.lines.append(f'{indent}{key}"""json')
            self.write(held, inner, "", "")
        elif _has_lines(value):
            self.lines.append(f'{indent}{key}"""')
            self.strings.append(len(self.lines))
            self.lines.append(inner + value.replace("\n", "\n" + inner))
        else:
            self.lines.append(f"{indent}{key}{encode_basestring(value)}{comma}")
            return
        self.lines.append(f'{indent}"""{comma}')


def _has_lines(value: str) -> bool:
    return "\n" in value and "\n" in value.strip()


def _may_hold_json(value: str) -> bool:
    """Without a quote in it, a string has no escapes, and is readable as it is."""
    return value.startswith(("{", "[")) and '"' in value


def _flat(value: Any, room: int) -> str | None:
    """Return a value on one line. None for a string, a list or an object that does not fit or must be set out."""
    kind = type(value)
    if kind is str:
        return None if len(value) > room or _has_lines(value) or _may_hold_json(value) else encode_basestring(value)
    if kind is not tuple and kind is not list:
        return value if kind is _Number else _CONSTANTS[value]
    if value and 3 * len(value) > room:
        return None
    parts = []
    for entry in value:
        key = ""
        if kind is tuple:
            key, entry = encode_basestring(entry[0]) + ": ", entry[1]
        room -= len(key) + 2
        flat = _flat(entry, room)
        if flat is None or (room := room - len(flat)) < 0:
            return None
        parts.append(key + flat)
    return f"{{{', '.join(parts)}}}" if kind is tuple else f"[{', '.join(parts)}]"
