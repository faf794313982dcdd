"""Reading and writing JSON and JSON Lines."""

import codecs
import json
import re
from collections.abc import Callable, Iterator
from io import BufferedReader
from pathlib import Path
from typing import Any, NamedTuple

from pydantic_core import from_json

from rehear.files.limits import DEEPEST, LARGEST_TRIAL, too_large
from rehear.files.text import (
    WINDOWS_1252,
    decode,
    decode_as,
    encoding_of,
    named_encoding,
    os_errors,
    read_bytes,
    read_text,
)
from rehear.model.errors import InputError
from rehear.model.text import escaped, storable

JsonObject = dict[str, Any]
"""Nothing checks its shape beforehand: use it inside `reading`, which turns a wrong shape into an `InputError`."""

_sorted_json = json.JSONEncoder(ensure_ascii=False, sort_keys=True, default=str).encode
_CARRIAGE_RETURN_BETWEEN_OBJECTS = re.compile(rb"\}\r\{")
_BLOCK_BYTES = 2**17
_SAMPLE_BYTES = 2**15
"""How much of a JSON Lines file is looked at for its encoding and its line endings."""


def _map_strings(value: Any, convert: Callable[[str], str], depth: int = 0) -> Any:
    """Return JSON data with every key and string converted. Raises RecursionError if it is nested too deep."""
    if depth > DEEPEST:
        raise RecursionError
    if isinstance(value, str):
        return convert(value)
    if isinstance(value, list):
        return [_map_strings(entry, convert, depth + 1) for entry in value]
    if isinstance(value, dict):
        return {convert(key): _map_strings(entry, convert, depth + 1) for key, entry in value.items()}
    return value


def cleaned(value: Any) -> Any:
    """Return JSON data with its lone surrogates spelt out, so that it can be stored."""
    return _map_strings(value, storable)


def parse_json(data: str | bytes, file: object, place: str = "", *, faithful: bool = False) -> Any:
    """Parse JSON. Lone surrogates are spelt out, unless the data must be `faithful` to be written again."""
    try:
        return from_json(data, cache_strings="keys")
    except ValueError:
        pass
    # The slower parser accepts lone surrogates, and tells where a real fault is.
    text = data if isinstance(data, str) else decode(data, file, place)[0]
    try:
        return _map_strings(json.loads(text), str if faithful else storable)
    except json.JSONDecodeError as error:
        raise _syntax_error(error, file, place) from None
    except RecursionError:
        raise InputError(file, f"the JSON is nested deeper than the limit of {DEEPEST}", place) from None
    except ValueError:
        raise InputError(file, "a number in the JSON has too many digits", place) from None


def _syntax_error(error: json.JSONDecodeError, file: object, place: str) -> InputError:
    if not place:
        position = f"line {error.lineno}, column {error.colno}"
    elif error.lineno == 1:
        position = f"{place}, column {error.colno}"
    else:
        position = f"{place}, line {error.lineno}, column {error.colno}"
    is_cut_off = error.pos >= len(error.doc.rstrip()) or error.msg.startswith("Unterminated")
    cause = "the JSON is cut off" if is_cut_off else f"not valid JSON ({error.msg})"
    return InputError(file, cause, position)


def read_json(path: Path, *, faithful: bool = False) -> Any:
    return parse_json(read_bytes(path), path, faithful=faithful)


class LineBlock(NamedTuple):
    """Some lines of a JSON Lines file that follow each other, not yet parsed."""

    path: Path
    first_number: int
    lines: list[bytes]
    encoding: str

    def parsed(self, *, faithful: bool = False) -> Iterator[tuple[str, Any]]:
        """Yield the place and the data of each line that is not blank."""
        path, encoding = self.path, self.encoding
        for number, line in enumerate(self.lines, self.first_number):
            if len(line) > LARGEST_TRIAL:
                raise too_large(path, f"line {number}")
            if not line or line.isspace():
                continue
            place = f"line {number}"
            # Files that were joined end to end have a byte-order mark at each seam.
            data = line.rstrip().removeprefix(codecs.BOM_UTF8)
            content = decode_as(data, encoding, path, place) if encoding else data
            yield place, parse_json(content, path, place, faithful=faithful)


def json_lines(
    path: Path, progress: Callable[[float], None] = lambda _: None, *, faithful: bool = False
) -> Iterator[tuple[str, Any]]:
    """Yield the place and the data of each line that is not blank, without holding the file in memory."""
    for block in line_blocks(path, progress):
        yield from block.parsed(faithful=faithful)


def line_blocks(path: Path, progress: Callable[[float], None]) -> Iterator[LineBlock]:
    """Yield a JSON Lines file in blocks, each of which can be parsed by itself."""
    with os_errors(path), path.open("rb") as file:
        size = path.stat().st_size
        lines, encoding = _lines_and_encoding(file, path)
        block, block_bytes = LineBlock(path, 1, [], encoding), 0
        for line in lines:
            block.lines.append(line)
            block_bytes += len(line)
            if block_bytes >= _BLOCK_BYTES:
                yield block
                progress(file.tell() / size)
                block, block_bytes = LineBlock(path, block.first_number + len(block.lines), [], encoding), 0
        yield block


def _lines_and_encoding(file: BufferedReader, path: Path) -> tuple[Iterator[bytes], str]:
    """Return a file's lines, and their encoding. That is empty where `parse_json` can be left to find it."""
    start = file.read(_SAMPLE_BYTES)
    encoding = encoding_of(start)
    if encoding.startswith(("utf-16", "utf-32")) or _CARRIAGE_RETURN_BETWEEN_OBJECTS.search(start):
        # Splitting at newline bytes does not find these lines, so the file is read whole.
        return iter(read_text(path).encode().splitlines()), ""
    file.seek(len(codecs.BOM_UTF8) if encoding == "utf-8-sig" else 0)
    # A named encoding holds for every line of a file that needs it, as a short line in it can pass for UTF-8.
    return _bounded_lines(file), named_encoding() if encoding == WINDOWS_1252 else ""


def _bounded_lines(file: BufferedReader) -> Iterator[bytes]:
    """Return the lines, each cut one byte past the size limit, so that an endless one cannot fill the memory."""
    return iter(lambda: file.readline(LARGEST_TRIAL + 1), b"")


def dump_json(value: Any, indent: int | None = None) -> str:
    """Return JSON that keeps text readable. A lone surrogate goes back to the escape that it came from."""
    return storable(json.dumps(value, indent=indent, ensure_ascii=False))


def exported_json(value: Any, indent: int | None = None) -> str:
    """Return `dump_json`'s text for a file of rehear's own, with nothing left in it that a terminal would obey."""
    return escaped(dump_json(value, indent))


def as_text(value: Any) -> str:
    """Return any JSON value as something to read: a string as it is, null as nothing, and the rest as JSON."""
    if value is None:
        return ""
    if isinstance(value, str):
        return value
    return _sorted_json(value)
