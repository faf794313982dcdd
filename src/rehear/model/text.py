"""Keeping other people's text inert, and small helpers for our own sentences."""

import difflib
import re
from collections.abc import Iterable

_UNSAFE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def _mark(found: re.Match[str]) -> str:
    code = ord(found[0])
    return chr(0x2400 + code) if code < 0x20 else f"<U+{code:04X}>"


def visible(text: str) -> str:
    """Turn whatever a terminal would obey (escapes, C1 and bidi controls) into marks."""
    return _UNSAFE.sub(_mark, text.replace("\r\n", "\n")).replace("\t", "    ")


def one_line(text: str, limit: int = 400) -> str:
    """Visible text on a single line of at most `limit` characters."""
    line = " ".join(visible(text[: limit * 4]).split())
    return line if len(line) <= limit and len(text) <= limit * 4 else line[: limit - 1] + "…"


def storable(text: str) -> str:
    """Spell out lone surrogates, which UTF-8 cannot hold."""
    return text if text.isascii() else text.encode("utf-8", "backslashreplace").decode()


def count(number: int, noun: str) -> str:
    plural = noun + ("es" if noun.endswith("s") else "s")
    return f"{number:,} {noun if number == 1 else plural}"


def first_few(names: Iterable[object], limit: int = 5) -> str:
    """The first few names, and how many more there are."""
    listed = [str(name) for name in names]
    more = f" and {len(listed) - limit:,} more" if len(listed) > limit else ""
    return ", ".join(listed[:limit]) + more


def suggestion(word: str, known: Iterable[str]) -> str:
    close = difflib.get_close_matches(word, list(known), n=1)
    return f" (did you mean {close[0]!r}?)" if close else ""


def numbered_apart(names: list[str]) -> list[str]:
    """The names, with a number on any that came before."""
    seen: dict[str, None] = {}
    for name in names:
        numbered = (f"{name} #{n}" if n > 1 else name for n in range(1, len(names) + 2))
        seen[next(candidate for candidate in numbered if candidate not in seen)] = None
    return list(seen)
