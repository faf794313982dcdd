"""Colouring and wrapping single lines of prose, JSON and code. Only styles are added, and no character changes."""

import re
from functools import lru_cache
from typing import Any

from rich.text import Text

from rehear.present.terminal import Styles
from rehear.tui.typeset.marked import Marked
from rehear.tui.typeset.wrapping import wrapped

# In these two, the name of each group is the tone that it is shown in.
_JSON_TOKEN = re.compile(
    r'(?P<dim>"""(?:json)?)'  # the edge of a string that is set out
    r'|(?P<accent>"(?:[^"\\]|\\.)*+"(?=\s*+:))'  # a key
    r'|(?P<string>"(?:[^"\\]|\\.)*+"?)'
    r"|(?P<warn>-?\b\d[\d.]*+(?:[eE][-+]?\d++)?|\b(?:true|false|null)\b)"
)
_EMPHASIS = re.compile(r"(?P<strong>^#{1,6} .*|\*\*[^*]+\*\*)|(?P<tool>`[^`\n]+`)", re.MULTILINE)
_INDENT_AND_BULLET = re.compile(r" *+(?:> ?)*+ *+(?:(?:[-*+•]|\d++[.)]|#{1,6}) ++(?:\[[ xX]\] )?)?")
_CODE_TONES = {
    "Keyword": "tool",
    "String": "string",
    "Number": "warn",
    "Comment": "dim",
    "Function": "accent",
    "Tag": "accent",
}
"""By the kind of a Pygments token."""


def emphasise(text: Text, styles: Styles) -> Text:
    """Style Markdown's headings, bold and code in place. The asterisks and backticks stay, as they were written."""
    return _colour_groups(text, _EMPHASIS, styles)


def colour_json(text: Text, styles: Styles) -> Text:
    return _colour_groups(text, _JSON_TOKEN, styles)


def colour_code(text: Text, language: str, styles: Styles) -> Text:
    """Style a line of code in place. In a language that Pygments does not know, it stays plain."""
    lexer = _lexer(language) if language else None
    if lexer is None:
        return text
    for start, token, characters in lexer.get_tokens_unprocessed(text.plain + "\n"):
        tones = [_CODE_TONES[kind] for kind in token if kind in _CODE_TONES]
        if tones:
            text.stylize(styles[tones[0]], start, start + len(characters))
    return text


def mark_json(line: Marked) -> Marked:
    for token in _JSON_TOKEN.finditer(line.text, line.start, line.stop):
        line.mark(*token.span(), token.lastgroup or "")
    return line


def hanging(text: Text, width: int, further: int = 0) -> list[Text]:
    """Wrap a line so that a list item, a quote or an indented line keeps its indent, and `further` cells more."""
    lead = _INDENT_AND_BULLET.match(text.plain)
    indent = further + (lead.end() if lead else 0)
    return wrapped(text, width, indent if indent < width // 2 else 0)


def _colour_groups(text: Text, pattern: re.Pattern[str], styles: Styles) -> Text:
    for match in pattern.finditer(text.plain):
        text.stylize(styles[match.lastgroup or ""], match.start(), match.end())
    return text


@lru_cache(maxsize=32)
def _lexer(language: str) -> Any:
    # Most transcripts hold no code, and should not wait for Pygments.
    from rich.syntax import Syntax

    return Syntax("", language).lexer
