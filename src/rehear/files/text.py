"""Reading a file as bytes or as text.

chardet tells UTF-8, UTF-16 and UTF-32 from each other and from the rest. The rest cannot be told apart reliably,
so such a file is read in the encoding that the user named, or else as Windows-1252, with a notice that says so.
"""

import codecs
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path

from rehear.files.limits import LARGEST_DOCUMENT, too_large
from rehear.files.urls import url_of
from rehear.model.errors import InputError, RehearError
from rehear.model.text import visible

WINDOWS_1252 = "cp1252"
"""How spreadsheets on Windows save text. `encoding_of` gives it for anything that is not Unicode."""
_CANDIDATES = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-32", WINDOWS_1252]
_WITHOUT_A_MARK = ["utf-16-le", "utf-16-be"]
"""Offered only for bytes of which a quarter are zero. Otherwise chardet takes UTF-8 with a stray NUL for them."""
_ASCII = bytes(range(128)).decode()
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
    is_quiet: bool


# A format's reader is handed only a path, so the encoding cannot reach it as an argument.
_scope: ContextVar[_ReadingScope | None] = ContextVar("reading_scope", default=None)


@contextmanager
def reading_as(encoding: str | None, *, quietly: bool = False) -> Iterator[set[str]]:
    """Within the block, read files that are not Unicode in this encoding.

    With no encoding they are read as Windows-1252: each is added to the set that is yielded, and unless it is read
    `quietly` gets one notice on standard error.
    """
    outer = _scope.get()
    scope = _ReadingScope(
        encoding=_standard_name(encoding) if encoding else "",
        guessed=set(),
        announced=outer.announced if outer else set(),
        is_quiet=quietly,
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
    if file not in scope.announced and not scope.is_quiet:
        scope.announced.add(file)
        print(visible(windows_1252_notice(str(url_of(Path(file)) or file))), file=sys.stderr)


def encoding_of(data: bytes) -> str:
    """Return the encoding of some bytes, as Python names it. Plain ASCII, and what is not text at all, give UTF-8."""
    # It takes a fifth of a second to load, which a command that reads no file should not wait for.
    import chardet

    candidates = _CANDIDATES + _WITHOUT_A_MARK if data.count(0) * 4 > len(data) else _CANDIDATES
    detected = chardet.detect(data, max_bytes=max(len(data), 1), include_encodings=candidates)["encoding"]
    return "utf-8" if detected in (None, "ascii") else codecs.lookup(str(detected)).name


def decode(data: bytes, file: object, place: str = "") -> tuple[str, str]:
    """Return the text and the encoding that it was read in.

    Where the data is only a part of the file, `place` says which, for an error to name.
    """
    encoding = encoding_of(data)
    if encoding != WINDOWS_1252:
        return decode_as(data, encoding, file, place), encoding
    if named := named_encoding():
        return decode_as(data, named, file, place), named
    if _starts_as_utf8(data):
        # One bad byte must not garble every accent in the file. This raises the error that names its line.
        decode_as(data, "utf-8", file, place)
    text = decode_as(data, WINDOWS_1252, file, place)
    _announce_windows_1252(str(file))
    return text, WINDOWS_1252


def _starts_as_utf8(data: bytes) -> bool:
    """Return whether the first character beyond ASCII is valid UTF-8."""
    return not data.decode("utf-8", "replace").lstrip(_ASCII).startswith("\N{REPLACEMENT CHARACTER}")


def decode_as(data: bytes, encoding: str, file: object, place: str = "") -> str:
    """Return the text of data whose encoding is known."""
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        cause = f"the text is not valid {encoding}; save it as UTF-8, or name its encoding with --encoding"
        raise InputError(file, cause, place or f"line {line}") from None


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
