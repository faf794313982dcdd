"""Styled, wrapped text for a terminal."""

from collections.abc import Mapping
from typing import NamedTuple

from rich.console import Console
from rich.text import Text

from rehear.model.text import visible
from rehear.present.page import Span, span_of

Styles = Mapping[str, str]
"""A Rich style for each tone."""
Glyph = tuple[str, str]
"""One character of a drawing, and its style."""

ANSI: Styles = {
    "": "",
    "good": "bold green",
    "bad": "bold red",
    "warn": "yellow",
    "dim": "dim",
    "strong": "bold",
    "accent": "cyan",
}
NARROWEST_TEXT = 8
WIDEST_PROSE = 120

# Rich wants a console to wrap text. Nothing is printed on this one, and its width is not used.
_CONSOLE = Console(width=80, color_system=None)


class Line(NamedTuple):
    """One line of the terminal."""

    text: Text
    choice: object = None
    """What choosing this line opens."""


def wrap(text: Text, width: int, indent: int = 0) -> list[Text]:
    """Break a text into lines that fit the width, indent included. A word that is too long is broken too."""
    room = max(width - indent, NARROWEST_TEXT)
    lines = list(text.wrap(_CONSOLE, room, overflow="fold"))
    if not indent:
        return lines
    return [Text(" " * indent) + line for line in lines]


def prose(sentence: str | Span, width: int, styles: Styles, indent: int = 0) -> list[Line]:
    """Return a sentence as lines in its tone, with any control characters made visible."""
    span = span_of(sentence)
    text = Text.assemble((visible(span.text), styles[span.tone]))
    return [Line(line) for line in wrap(text, min(width, WIDEST_PROSE), indent)]
