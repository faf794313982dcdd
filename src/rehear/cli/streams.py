"""The encoding of standard output and standard error."""

import codecs
import io
import sys

_ERROR_HANDLER = "rehear.look_alike"
_SIGNS_BY_STAND_IN = {
    "=": "━",
    "-": "─–·",
    "|": "┃│┤",
    "+": "╭╮╰╯✓",
    "x": "✗×",
    "o": "●",
    "^": "▲",
    "v": "▼",
    '"': "“”«»",
    "'": "’",
    "->": "→",
    ">=": "≥",
    "<=": "≤",
    "...": "…",
}
_LOOK_ALIKES = {sign: stand_in for stand_in, signs in _SIGNS_BY_STAND_IN.items() for sign in signs}
"""ASCII for the signs that reports use."""


def set_encodings() -> None:
    """Write UTF-8 to a file or a pipe, whatever the locale is. A terminal keeps the encoding that it understands."""
    codecs.register_error(_ERROR_HANDLER, _look_alike)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors=_ERROR_HANDLER)


def _look_alike(error: UnicodeError) -> tuple[str, int]:
    """Stand in for a character that an encoding lacks: with a sign like it if there is one, or else its escape."""
    if not isinstance(error, UnicodeEncodeError):
        raise error
    character = error.object[error.start]
    return _LOOK_ALIKES.get(character) or character.encode("ascii", "backslashreplace").decode(), error.start + 1
