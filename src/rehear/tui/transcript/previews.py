"""A tool call or its result on one line, for the outline. A preview that leaves anything out ends in an ellipsis."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

from rehear.model.text import one_line

_LONGEST_PARSED = 100_000
"""In characters. Longer JSON is previewed as plain text, as parsing it would be felt."""
_LONGEST_VALUE = 60
_MOST_FIELDS = 200
_DEEPEST = 20
_SHORTEST_TELLING = 3
_WORD = re.compile(r"[A-Z]?[a-z]+|[^\W_]+")
"""A word of prose, or a part of a name in snake_case or camelCase."""


class _AsWritten(str):
    """A number as it was written, so that 39.10 does not become 39.1."""


class _Object(NamedTuple):
    """A JSON object as its pairs, so that a key which is given twice is shown twice."""

    pairs: list[tuple[str, Any]]


class _Field(NamedTuple):
    """A plain value, and the keys that lead to it."""

    path: tuple[str, ...]
    text: str
    position: str = ""
    """Where it stands in any lists, as `[2]`, so that the fields of two entries are not read as those of one."""

    @property
    def key(self) -> str:
        return self.path[-1] if self.path else ""


def _parsed(text: str) -> _Object | list[Any] | None:
    """Return the JSON object or list that a text holds, or None."""
    if len(text) > _LONGEST_PARSED or not text.lstrip().startswith(("{", "[")):
        return None
    try:
        value: _Object | list[Any] = json.loads(
            text, object_pairs_hook=_Object, parse_float=_AsWritten, parse_int=_AsWritten
        )
    except (ValueError, RecursionError):
        return None
    return value


def _written(value: Any, depth: int = 0) -> str:
    """Return JSON data without quotation marks on its keys."""
    if isinstance(value, _Object | list) and depth > _DEEPEST:
        return "…"
    if isinstance(value, _Object):
        return "{" + ", ".join(f"{key}: {_written(entry, depth + 1)}" for key, entry in value.pairs) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(_written(entry, depth + 1) for entry in value) + "]"
    return value if isinstance(value, _AsWritten) else json.dumps(value, ensure_ascii=False)


def call_preview(arguments: str, length: int) -> str:
    """Return a call's arguments, as in `id="B-17", seats=2`."""
    value = _parsed(arguments)
    if not isinstance(value, _Object):
        return one_line(arguments, length)
    return one_line(", ".join(f"{key}={_written(entry)}" for key, entry in value.pairs), length)


def result_preview(result: str, tool: str, arguments: str, judges_words: str, length: int) -> str:
    """Return a result's fields: first those that the judge names, then those that the call names, then the rest."""
    value = _parsed(result)
    if value is None:
        return one_line(result, length) or "(empty)"
    whole = _written(value)
    first_of_each: dict[tuple[str, str], _Field] = {}
    for field in islice(_fields(value), _MOST_FIELDS):
        first_of_each.setdefault((field.key, field.text), field)
    fields = list(first_of_each.values())
    if len(whole) <= length - 2 or not fields:
        return one_line(whole, length)
    call = _parsed(arguments)
    asked_for = [f"{' '.join(field.path)} {field.text}" for field in islice(_fields(call), _MOST_FIELDS)]
    by_judge = _stems(judges_words)
    by_call = _stems(" ".join([tool, *asked_for]) if call else f"{tool} {arguments[:1000]}")

    def relevance(field: _Field) -> tuple[bool, bool, bool, bool]:
        own_words = _stems(field.key)
        is_quoted = len(field.text) >= _SHORTEST_TELLING and _stands_in(field.text, judges_words)
        named_by_judge = bool(own_words) and own_words <= by_judge
        named_by_call = bool(own_words) and own_words <= by_call
        return is_quoted, named_by_judge, named_by_call, bool(_stems(" ".join(field.path)) & by_call)

    ranked = sorted(fields, key=relevance, reverse=True)[:20]
    shown = " · ".join(f"{field.key}{field.position}: {field.text}" if field.key else field.text for field in ranked)
    size = f"{len(value):,} items: " if isinstance(value, list) and len(value) > 1 else ""
    return one_line(f"{size}{shown} …", length)


def _fields(value: Any, path: tuple[str, ...] = (), position: str = "") -> Iterator[_Field]:
    if len(path) + position.count("[") > _DEEPEST:
        return
    if isinstance(value, _Object):
        for key, entry in value.pairs:
            yield from _fields(entry, (*path, key), position)
    elif isinstance(value, list):
        for index, entry in enumerate(value):
            yield from _fields(entry, path, f"{position}[{index}]" if len(value) > 1 else position)
    else:
        yield _Field(path, one_line(value if isinstance(value, str) else json.dumps(value), _LONGEST_VALUE), position)


@lru_cache(maxsize=1024)
def _stems(text: str) -> frozenset[str]:
    """Return a text's words in lower case, without a plural's s. `id` is in too many names to tell anything."""
    return frozenset(word.lower().removesuffix("s") for word in _WORD.findall(text)) - {"id"}


def _stands_in(text: str, prose: str) -> bool:
    return text in prose and bool(re.search(rf"(?<!\w){re.escape(text)}(?!\w)", prose))
