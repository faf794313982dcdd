"""Colouring a line of JSON, and wrapping a line under its indent. Only styles are added, and no character changes."""

import re

from rich.text import Text

from rehear.tui.typeset.marked import Marked
from rehear.tui.typeset.wrapping import wrapped

# The name of each group is the tone that it is shown in.
_JSON_TOKEN = re.compile(
    r'(?P<dim>"""(?:json)?)'  # the edge of a string that is set out
    r'|(?P<accent>"(?:[^"\\]|\\.)*+"(?=\s*+:))'  # a key
    r'|(?P<string>"(?:[^"\\]|\\.)*+"?)'
    r"|(?P<warn>-?\b\d[\d.]*+(?:[eE][-+]?\d++)?|\b(?:true|false|null)\b)"
)
_INDENT_AND_BULLET = re.compile(r" *+(?:> ?)*+ *+(?:(?:[-*+•]|\d++[.)]|#{1,6}) ++(?:\[[ xX]\] )?)?")


def mark_json(line: Marked) -> Marked:
    for token in _JSON_TOKEN.finditer(line.text, line.start, line.stop):
        line.mark(*token.span(), token.lastgroup or "")
    return line


def hanging(text: Text, width: int, further: int = 0) -> list[Text]:
    """Wrap a line so that a list item, a quote or an indented line keeps its indent, and `further` cells more."""
    lead = _INDENT_AND_BULLET.match(text.plain)
    indent = further + (lead.end() if lead else 0)
    return wrapped(text, width, indent if indent < width // 2 else 0)
