"""Reading a file as bytes or as text, in whichever encoding it was saved.

Decisions attach to a hash of the text, so the same bytes must always give the same text. That is why fixed rules
choose the encoding, and not a detector: chardet takes UTF-8 that holds a NUL for UTF-16, swaps the byte order of
some UTF-16, and takes damaged UTF-8 for Windows-1252. The rules, in order:

1. Unicode is read as what it is: UTF-8, or UTF-16 or UTF-32 where the file's first bytes show that.
2. Anything else is read in the encoding that was named to `reading_as`.
3. With none named it is read as Windows-1252, as spreadsheets write it, and a notice says so.
"""

import codecs
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from rehear.files.limits import LARGEST_DOCUMENT, too_large
from rehear.model.errors import InputError, RehearError
from rehear.model.text import visible

SNIFFED_BYTES = 200
"""How much of a file `encoding_of` looks at."""
_BYTE_ORDER_MARKS = (
    # UTF-32 comes first, as its little-endian mark begins with UTF-16's.
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_UTF16_ZERO_SHARE = 0.6
"""UTF-16 without a mark shows in its Latin letters, each of which has a zero for its high byte."""
_NOT_WINDOWS_1252 = re.compile(rb"[\x00\x81\x8d\x8f\x90\x9d]")
"""A NUL, or one of the five bytes that stand for nothing in Windows-1252."""
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")
_CHARACTERS_THAT_PROVE_UTF8 = 8
"""Another encoding's bytes can make a valid UTF-8 character by chance, but not this many in a row."""
_WINDOWS_1252_NOTICE = (
    "not UTF-8, so read as Windows-1252. If that garbles the text, name the encoding with --encoding."
)


@dataclass(frozen=True)
class _ReadingScope:
    """The state of one `reading_as` block."""

    encoding: str
    guessed: set[str]
    """The files that this block has read as Windows-1252 unasked."""
    announced: set[str]
    """The files that have had their notice. Nested blocks share it."""


# A format's reader is handed only a path, so the encoding cannot reach it as an argument.
_scope: ContextVar[_ReadingScope | None] = ContextVar("reading_scope", default=None)


@contextmanager
def reading_as(encoding: str | None) -> Iterator[set[str]]:
    """Within the block, read files that are not Unicode in this encoding.

    With no encoding they are read as Windows-1252: each gets one notice on standard error, and is added to the set
    that is yielded.
    """
    outer = _scope.get()
    scope = _ReadingScope(
        encoding=_standard_name(encoding) if encoding else "",
        guessed=set(),
        announced=outer.announced if outer else set(),
    )
    token = _scope.set(scope)
    try:
        yield scope.guessed
    finally:
        _scope.reset(token)


def _standard_name(encoding: str) -> str:
    """Return Python's one name for an encoding: `cp1251` for `Windows-1251`."""
    try:
        # A lookup alone would accept codecs that are not for text, such as `hex`.
        "a".encode(encoding)
    except (LookupError, ValueError):
        raise RehearError(f"There is no encoding {encoding!r}. Give a name such as cp1251, gbk or shift_jis.") from None
    return codecs.lookup(encoding).name


def named_encoding() -> str:
    """Return the encoding that was named to the innermost `reading_as`, or an empty string."""
    scope = _scope.get()
    return scope.encoding if scope else ""


def windows_1252_notice(files: str) -> str:
    return f"{files}: {_WINDOWS_1252_NOTICE}"


def is_windows_1252_notice(note: str) -> bool:
    return note.endswith(_WINDOWS_1252_NOTICE)


def _announce_windows_1252(file: str) -> None:
    scope = _scope.get()
    if scope is None:
        return
    scope.guessed.add(file)
    if file not in scope.announced:
        scope.announced.add(file)
        print(visible(windows_1252_notice(file)), file=sys.stderr)


def encoding_of(start: bytes) -> str:
    """Return the Unicode encoding that a file's first bytes point to. It is UTF-8 unless they show another."""
    for mark, encoding in _BYTE_ORDER_MARKS:
        if start.startswith(mark):
            return encoding
    sample = start[:SNIFFED_BYTES]
    characters = len(sample) // 2
    for encoding, high_bytes in (("utf-16-le", sample[1::2]), ("utf-16-be", sample[0::2])):
        if characters and high_bytes.count(0) > characters * _UTF16_ZERO_SHARE:
            return encoding
    return "utf-8"


def starts_as_utf8(lines: Iterable[bytes]) -> bool:
    """Tell UTF-8, even if it is damaged further on, from another encoding, by its first characters beyond ASCII."""
    texts = (line.decode("utf-8", "surrogateescape") for line in lines if not line.isascii())
    characters = (match[0] for text in texts for match in _NOT_ASCII.finditer(text))
    # `surrogateescape` turns each invalid byte into a character of this range.
    return not any("\udc80" <= character <= "\udcff" for character in islice(characters, _CHARACTERS_THAT_PROVE_UTF8))


def decode(data: bytes, file: object, place: str = "") -> tuple[str, str]:
    """Return the text and the encoding that it was read in.

    Where the data is only a part of the file, `place` says which, for an error to name.
    """
    encoding = encoding_of(data)
    try:
        return data.decode(encoding), encoding
    except UnicodeDecodeError as error:
        invalid_at = error.start
    place_of_fault = place or _line_at(data, invalid_at)
    if encoding != "utf-8" or starts_as_utf8([data]):
        raise _invalid_text(file, encoding, place_of_fault)
    if named := named_encoding():
        return decode_as(data, named, file, place), named
    if data[:invalid_at].isascii() and not _NOT_WINDOWS_1252.search(data):
        _announce_windows_1252(str(file))
        return data.decode("cp1252"), "cp1252"
    cause = "the text is not valid utf-8; save it as UTF-8, or name its encoding with --encoding"
    raise InputError(file, cause, place_of_fault)


def decode_as(data: bytes, encoding: str, file: object, place: str = "") -> str:
    """Return the text of data whose encoding is known."""
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        raise _invalid_text(file, encoding, place or _line_at(data, error.start)) from None


def _line_at(data: bytes, offset: int) -> str:
    number = data.count(b"\n", 0, offset) + 1
    return f"line {number}"


def _invalid_text(file: object, encoding: str, place: str) -> InputError:
    return InputError(file, f"the text is not valid {encoding}; save it as UTF-8", place)


@contextmanager
def os_errors(file: object) -> Iterator[None]:
    """Turn what the operating system refuses into an `InputError` that names the file."""
    try:
        yield
    except OSError as error:
        raise InputError(error.filename or file, error.strerror or str(error)) from error


def read_bytes(path: Path, limit: int = LARGEST_DOCUMENT) -> bytes:
    """Return a file's bytes. One that cannot be read, or is over the limit, raises `InputError`."""
    with os_errors(path):
        if path.stat().st_size > limit:
            raise too_large(path, "", limit)
        return path.read_bytes()


def read_text(path: Path, limit: int = LARGEST_DOCUMENT) -> str:
    """Return a file's text, in whichever encoding it was saved."""
    text, _ = decode(read_bytes(path, limit), path)
    return text
