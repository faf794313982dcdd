"""Reading and writing JSON and JSON Lines."""

import codecs
import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from pydantic_core import from_json

from rehear.files.limits import DEEPEST, LARGEST_TRIAL, too_large
from rehear.files.text import decode, encoding_of, os_errors, read_bytes, read_text
from rehear.model.errors import InputError
from rehear.model.text import storable

_as_json = json.JSONEncoder(ensure_ascii=False, sort_keys=True, default=str).encode


def _walk(value: Any, text: Callable[[str], str], depth: int = 0) -> Any:
    if depth > DEEPEST:
        raise RecursionError
    if isinstance(value, str):
        return text(value)
    if isinstance(value, list):
        return [_walk(entry, text, depth + 1) for entry in value]
    if isinstance(value, dict):
        return {text(key): _walk(entry, text, depth + 1) for key, entry in value.items()}
    return value


def cleaned(value: Any) -> Any:
    """JSON data with lone surrogates spelt out."""
    return _walk(value, storable)


def parse_json(data: str | bytes, file: object, place: str = "", *, faithful: bool = False) -> Any:
    """Parse JSON. Lone surrogates are spelt out, unless the data must be `faithful` to be written again."""
    try:
        return from_json(data, cache_strings="keys")
    except ValueError:
        pass
    # The slower parser accepts lone surrogates, and tells where a real fault is.
    text = data if isinstance(data, str) else decode(data, file)[0]
    try:
        return _walk(json.loads(text), str if faithful else storable)
    except json.JSONDecodeError as error:
        at = f"line {error.lineno}, column {error.colno}"
        if place:
            at = f"{place}, column {error.colno}" if error.lineno == 1 else f"{place}, {at}"
        cut = error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated")
        raise InputError(file, "the JSON is cut off" if cut else f"not valid JSON ({error.msg})", at) from None
    except RecursionError:
        raise InputError(file, f"the JSON is nested deeper than the limit of {DEEPEST}", place) from None
    except ValueError:
        raise InputError(file, "a number in the JSON has too many digits", place) from None


def read_json(path: Path, *, faithful: bool = False) -> Any:
    return parse_json(read_bytes(path), path, faithful=faithful)


def json_lines(
    path: Path, progress: Callable[[float], None] = lambda _: None, *, faithful: bool = False
) -> Iterator[tuple[str, Any]]:
    """The place and data of each line that is not blank, without holding the file in memory."""
    with os_errors(path), path.open("rb") as file:
        size, encoding = path.stat().st_size, encoding_of(file.read(200))
        file.seek(len(codecs.BOM_UTF8) if encoding == "utf-8-sig" else 0)
        lines = iter(lambda: file.readline(LARGEST_TRIAL + 1), b"")
        if not encoding.startswith("utf-8") or re.search(rb"\}\r\{", file.peek()):
            lines = iter(read_text(path).encode().splitlines())
        for number, line in enumerate(lines, 1):
            if len(line) > LARGEST_TRIAL:
                raise too_large(path, f"line {number}")
            if number % 64 == 0:
                progress(file.tell() / size)
            if not line.isspace() and line:
                place = f"line {number}"
                yield (
                    place,
                    parse_json(line.rstrip().removeprefix(codecs.BOM_UTF8), path, place, faithful=faithful),
                )


def dump_json(value: Any, indent: int | None = None) -> str:
    """JSON that keeps text readable. A lone surrogate goes back to the escape that it came from."""
    return storable(json.dumps(value, indent=indent, ensure_ascii=False))


def as_text(value: Any) -> str:
    """Any JSON value as something to read."""
    if value is None or isinstance(value, str):
        return value or ""
    return _as_json(value)
