"""The pieces of HTML that the page is made of. Any text that is not `Html` already is escaped."""

import re
from collections.abc import Iterable, Sequence
from html import escape
from typing import NamedTuple

from rehear.model.text import visible

FACT = "fact"
"""The class of a text that is no figure, and that `page_check` holds to the letter all the same."""
NOTES = "notes"
"""The class of the notes, whose wording is not the page's own."""
WARNING = "warning"
"""The class of a warning's text."""

_BLOCKS = frozenset(("section", "div", "p", "h1", "h2", "h3", "li", "dd", "tbody", "thead", "details"))
_MARKDOWN = re.compile(r"`(?P<code>[^`]+)`|\*\*(?P<bold>.+?)\*\*|\[(?P<link>[^\]]+)\]\([^()\s]+\)")
_MOST_COLUMNS_ON_A_PHONE = 3
_MOST_ROWS_KEPT_TOGETHER = 6
"""A table with no more rows than this is printed on one sheet."""


class Html(str):
    """Markup. Joining or formatting it gives a plain `str`, so a slip shows tags and never lets a user's through."""

    __slots__ = ()


def joined(parts: Iterable[str]) -> Html:
    return Html("".join(part if isinstance(part, Html) else escape(visible(part)) for part in parts))


def tag(name: str, *children: str, css: str = "", **attributes: str) -> Html:
    """Return an element of the class `css`. An attribute `data_x` is written `data-x`, and an empty one not at all."""
    written = "".join(
        f' {key.replace("_", "-")}="{escape(visible(value))}"'
        for key, value in {"class": css, **attributes}.items()
        if value
    )
    line_end = "\n" if name in _BLOCKS else ""
    return Html(f"<{name}{written}>{joined(children)}</{name}>{line_end}")


def paragraph(*parts: str, css: str = "") -> Html:
    """Return a paragraph, or nothing if it would be empty."""
    return tag("p", *parts, css=css) if any(parts) else Html()


def sentences(*texts: str, css: str = "") -> Html:
    """Return a paragraph of those sentences that are not empty."""
    return paragraph(" ".join(filter(None, texts)), css=css)


def small(text: str) -> Html:
    """Return a lesser line, to go under another text."""
    return tag("small", text) if text else Html()


def with_small(text: str, lesser: str) -> Html:
    return joined((text, small(lesser)))


def fact(text: str) -> Html:
    return tag("span", text, css=FACT)


def path(text: str) -> Html:
    """Return a text whose lines may break after a slash, so that a long path is not cut inside a word."""
    first, *others = re.split(r"(?<=/)", text)
    return joined((first, *(joined((Html("<wbr>"), part)) for part in others)))


def from_markdown(text: str) -> Html:
    """Return a line of Markdown with its code and its bold type set as such, and its links as their text."""
    parts: list[str] = []
    end = 0
    for marked in _MARKDOWN.finditer(text):
        parts.append(text[end : marked.start()])
        if marked["code"]:
            parts.append(tag("code", marked["code"]))
        elif marked["bold"]:
            parts.append(tag("b", from_markdown(marked["bold"])))
        else:
            parts.append(from_markdown(marked["link"]))
        end = marked.end()
    return joined((*parts, text[end:]))


def section(title: str, *body: str, css: str = "") -> Html:
    """Return a section, or nothing if it has no body."""
    return tag("section", tag("h2", title), *body, css=css) if any(body) else Html()


def subsection(title: str, *body: str) -> Html:
    return joined((tag("h3", title), *body)) if any(body) else Html()


def bullets(items: Iterable[str], css: str = "") -> Html:
    listed = [tag("li", item) for item in items]
    return tag("ul", *listed, css=css) if listed else Html()


def definitions(entries: Iterable[tuple[str, str]], css: str = "") -> Html:
    return tag("dl", *(tag("div", tag("dt", term), tag("dd", meaning)) for term, meaning in entries), css=css)


class Row(NamedTuple):
    cells: Sequence[str]
    note: str = ""
    """A line under the cells, across the whole table."""


def table(columns: Sequence[str], rows: Iterable[Row], css: str = "") -> Html:
    """Return a table, or nothing if it has no rows. On a phone, a wide one gives each cell a labelled line."""
    bodies = [_row(columns, row) for row in rows]
    if not bodies:
        return Html()
    head = tag("thead", tag("tr", *(tag("th", column[:1].upper() + column[1:], scope="col") for column in columns)))
    width = "wide" if len(columns) > _MOST_COLUMNS_ON_A_PHONE else ""
    length = "short" if len(bodies) <= _MOST_ROWS_KEPT_TOGETHER else ""
    return tag("table", head, *bodies, css=" ".join(filter(None, (width, length, css))))


def _row(columns: Sequence[str], row: Row) -> Html:
    """Return a row and its note as one `tbody`, which keeps them on one sheet of paper."""
    cells = (tag("td", tag("span", cell), data_label=column) for column, cell in zip(columns, row.cells, strict=True))
    note = tag("tr", tag("td", row.note, colspan=str(len(columns))), css="note") if row.note else ""
    return tag("tbody", tag("tr", *cells), note)
