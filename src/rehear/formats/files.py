"""Reading text and JSON however they were saved, within limits, and writing files whole or not at all."""

import codecs
import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from pydantic_core import from_json

from rehear.model.errors import InputError
from rehear.model.text import one_line, storable

LARGEST_TRIAL = 256 * 2**20
LARGEST_DOCUMENT = 2 * 2**30
DEEPEST = 200

_NEVER_RESULTS = {".git", ".hg", ".rehear", ".venv", "node_modules", "__pycache__"}
BACKUP = ".rehear-backup"
_as_json = json.JSONEncoder(ensure_ascii=False, sort_keys=True, default=str).encode
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


def too_large(file: object, place: str, limit: int = LARGEST_TRIAL) -> InputError:
    return InputError(file, f"it is larger than the limit of {limit // 2**20:,} MB", place)


@contextmanager
def os_errors(file: object) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(error.filename or file, error.strerror or str(error)) from error


def encoding_of(start: bytes) -> str:
    for mark, name in _MARKS:
        if start.startswith(mark):
            return name
    pairs = len(start[:200]) // 2
    for name, zeros in (("utf-16-le", start[1:200:2]), ("utf-16-be", start[0:200:2])):
        if pairs and zeros.count(0) > pairs * 0.6:
            return name
    return "utf-8"


def decode(data: bytes, file: object) -> tuple[str, str]:
    """The text and its encoding. What is not Unicode is taken as Windows-1252, as spreadsheets write it."""
    encoding = encoding_of(data)
    try:
        return data.decode(encoding), encoding
    except UnicodeDecodeError as error:
        before = data[: error.start]
        if encoding == "utf-8" and before.isascii() and not re.search(rb"[\x00\x81\x8d\x8f\x90\x9d]", data):
            return data.decode("cp1252"), "cp1252"
        line = before.count(b"\n") + 1
        raise InputError(file, f"the text is not valid {encoding}; save it as UTF-8", f"line {line}") from None


def read_bytes(path: Path, limit: int = LARGEST_DOCUMENT) -> bytes:
    with os_errors(path):
        if path.stat().st_size > limit:
            raise too_large(path, "", limit)
        return path.read_bytes()


def read_text(path: Path, limit: int = LARGEST_DOCUMENT) -> str:
    return decode(read_bytes(path, limit), path)[0]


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


def first_problem(error: ValidationError) -> tuple[tuple[str | int, ...], str]:
    """The path and plain cause of a validation error. An unknown key comes first, as it often explains the rest."""
    problem = min(error.errors(), key=lambda found: found["type"] != "extra_forbidden")
    path = tuple(step for step in problem["loc"] if not str(step).startswith(("(", "[key]")))
    if problem["type"] in ("missing", "extra_forbidden"):
        return path, "it is required" if problem["type"] == "missing" else "unknown key"
    if problem["type"] == "value_error":
        return path, one_line(problem["msg"].removeprefix("Value error, "))
    cause = re.sub(r" or instance of \w+|, unable to .*", "", problem["msg"]).replace("Input should", "it should")
    cause = cause.replace("a valid tuple", "a list").replace("a valid dictionary", "keys with values")
    return path, f"{cause}, not {one_line(as_text(problem['input']) or 'empty', 60)}"


def field_name(path: tuple[str | int, ...]) -> str:
    return "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in path).lstrip(".")


@contextmanager
def reading(file: object, place: str = "") -> Iterator[None]:
    """Turn data of the wrong shape into an error that says where it is."""
    try:
        yield
    except ValidationError as error:
        path, cause = first_problem(error)
        at = ", ".join(part for part in (place, path and f"field {field_name(path)}") if isinstance(part, str) and part)
        raise InputError(file, cause, at) from None
    except KeyError as error:
        raise InputError(file, "it is required", f"{place}, field {error.args[0]}".lstrip(", ")) from None
    except (TypeError, AttributeError, IndexError, ValueError, OverflowError) as error:
        raise InputError(file, f"the data has an unexpected shape ({one_line(str(error), 120)})", place) from error


def files_in(folder: Path, skipped: dict[Path, str]) -> Iterator[Path]:
    """Regular files, in a fixed order. A link is followed only to a file within the folder."""
    root = folder.resolve()

    def unreadable(error: OSError) -> None:
        skipped[Path(error.filename)] = error.strerror or "it cannot be read"

    for parent, folders, names in os.walk(folder, onerror=unreadable):
        folders[:] = sorted(
            n for n in folders if n not in _NEVER_RESULTS and BACKUP not in n and not n.startswith(".rehear-")
        )
        for name in sorted([*folders, *names]):
            path = Path(parent, name)
            if path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(root):
                skipped[path] = "a link that leads out of the folder"
            elif path.is_file() and BACKUP not in name and not name.startswith(".rehear-"):
                yield path
