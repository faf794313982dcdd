"""Reading a file as bytes or as text."""

import codecs
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from rehear.files.limits import LARGEST_DOCUMENT, too_large
from rehear.model.errors import InputError

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)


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
