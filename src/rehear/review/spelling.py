"""Giving a text one spelling, with no JSON escapes and in one Unicode normal form, and mapping a span back."""

import json
import re
import unicodedata
from collections.abc import Callable
from functools import lru_cache

# More than one backslash is JSON inside JSON.
_ESCAPE = r'\\{1,8}(?:u[dD][89abAB][0-9a-fA-F]{2}\\{1,8}u[dD][c-fC-F][0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|[nrt"/])'
_ONE_ESCAPE = re.compile(_ESCAPE)
_ESCAPES = re.compile(f"(?:{_ESCAPE})++")
_BACKSLASHES = re.compile(r"\\{2,}")
_NOT_ASCII = re.compile(r"[^\0-\x7f]")


# One text is searched for several quotes in turn.
@lru_cache(maxsize=16)
def respelt(text: str) -> str:
    """Return a text with each escape as the character that it stands for, in normal form KC."""
    return unicodedata.normalize("NFKC", _unescaped(text))


def may_be_respelt(text: str) -> bool:
    """Tell cheaply whether `respelt` could change a text."""
    return "\\" in text or not text.isascii()


def span_as_given(text: str, span: tuple[int, int]) -> tuple[int, int]:
    """Return the span of `text` that became this span of `respelt(text)`."""
    unescaped = _unescaped(text)
    plain = respelt(text)
    if plain != unescaped:
        # Composing looks at a character's neighbours, and decomposing does not. So the two are compared decomposed.
        span = len(_decomposed(plain[: span[0]])), len(_decomposed(plain[: span[1]]))
        span = _span_before(unescaped, _NOT_ASCII, _decomposed, span)
    return _span_before(text, _ONE_ESCAPE, _characters, span)


def _unescaped(text: str) -> str:
    return _ESCAPES.sub(lambda run: _characters(run[0]), text) if "\\" in text else text


@lru_cache(maxsize=4096)
def _characters(escapes: str) -> str:
    characters: str = json.loads('"' + _BACKSLASHES.sub(r"\\", escapes) + '"')
    return characters


def _decomposed(text: str) -> str:
    return unicodedata.normalize("NFKD", text)


def _span_before(
    text: str, pattern: re.Pattern[str], convert: Callable[[str], str], span: tuple[int, int]
) -> tuple[int, int]:
    """Return the span of `text` that gave `span` when each match was converted. It takes in whole matches."""
    start, end = span
    source_start, source_end = span
    growth = 0
    for match in pattern.finditer(text):
        converted_start = match.start() + growth
        if converted_start >= end:
            break
        converted_end = converted_start + len(convert(match[0]))
        growth = converted_end - match.end()
        if converted_start < start:
            source_start = start - growth if converted_end <= start else match.start()
        source_end = max(end - growth, match.end())
    return source_start, source_end
