"""Keeping other people's text inert, and small helpers for our own sentences."""

import difflib
import re
from collections.abc import Iterable

_UNSAFE = re.compile(
    "["
    "\x00-\x08\x0b-\x1f"  # ASCII controls, apart from tab and line feed
    "\x7f-\x9f"  # Delete and the C1 controls
    "\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069"  # Line separators, and controls of the direction of text
    "\ud800-\udfff"  # Lone surrogates
    "]"
)
_WITHOUT_WIDTH = re.compile("[\u200b\u2060-\u2064\ufeff\U000e0000-\U000e007f]")
"""Zero-width spaces and Unicode's tags. The joiners are not among them, as scripts and emoji need those."""
_CONTROL_PICTURES = 0x2400
"""Where Unicode's symbols for the ASCII controls start, such as ␀ and ␛."""


def _symbol_for(unsafe: re.Match[str]) -> str:
    code = ord(unsafe[0])
    return chr(_CONTROL_PICTURES + code) if code < ord(" ") else f"<U+{code:04X}>"


def visible(text: str) -> str:
    """Return a text with a symbol in place of each character that a terminal would obey, and spaces for tabs."""
    return _UNSAFE.sub(_symbol_for, text.replace("\r\n", "\n")).replace("\t", "    ")


def escaped(json_text: str) -> str:
    """Return JSON that holds the same data, with an escape for each character that a terminal would obey."""
    return _UNSAFE.sub(lambda unsafe: f"\\u{ord(unsafe[0]):04x}", json_text)


def unhidden(text: str) -> str:
    """Return a text made visible, and with a symbol too for each character that a model reads and a person cannot see.

    `visible` leaves those alone, because names are made with it.
    """
    return _WITHOUT_WIDTH.sub(_symbol_for, visible(text))


def one_line(text: str, limit: int = 400) -> str:
    """Return a text made visible, on a single line of at most `limit` characters. An ellipsis shows a cut."""
    # A text may be megabytes long. Read only its start, with room for the white space that is dropped.
    start = text[: limit * 4]
    line = " ".join(visible(start).split())
    is_whole = len(start) == len(text) and len(line) <= limit
    return line if is_whole else line[: limit - 1] + "…"


def storable(text: str) -> str:
    """Return a text with its lone surrogates, which UTF-8 cannot hold, spelt out as escapes."""
    # `cleaned` calls this on every key and string of a file, and nearly all of them are ASCII.
    if text.isascii():
        return text
    return text.encode("utf-8", "backslashreplace").decode()


def count(number: int, noun: str) -> str:
    """Return a number with its noun: "1 case", "1,200 cases", "2 passes"."""
    if number == 1:
        return f"{number:,} {noun}"
    ending = "es" if noun.endswith("s") else "s"
    return f"{number:,} {noun}{ending}"


def first_few(names: Iterable[object], limit: int = 5) -> str:
    """Return the first few names, and how many more there are: "a, b and 3 more"."""
    texts = [str(name) for name in names]
    more = f" and {len(texts) - limit:,} more" if len(texts) > limit else ""
    return ", ".join(texts[:limit]) + more


def suggestion(word: str, known: Iterable[str]) -> str:
    """Return " (did you mean 'x'?)" for the known word that is closest, or an empty string if none is close."""
    closest = difflib.get_close_matches(word, list(known), n=1)
    return f" (did you mean {closest[0]!r}?)" if closest else ""


def numbered_apart(names: list[str]) -> list[str]:
    """Return the names with a number on each that came before, so that all differ: "a", "b", "a #2"."""
    unique_names = []
    taken = set()
    for name in names:
        candidate = name
        number = 1
        while candidate in taken:
            number += 1
            candidate = f"{name} #{number}"
        unique_names.append(candidate)
        taken.add(candidate)
    return unique_names
