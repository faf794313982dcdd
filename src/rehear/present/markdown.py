"""A page as Markdown, in which no user's text can become markup."""

import re
from collections.abc import Iterator

from rehear.model.text import one_line
from rehear.present.page import Bar, Page, Section, Span, span_of

_ACTIVE = re.compile(r"[\\`*\[\]|~#!$@]|(?<![^\W_])_|_(?![^\W_])|^[-+=]|(?<=^\d)[.)](?= )|:(?=//)|(?<=www)\.")


def _text(said: str | Span) -> str:
    span = span_of(said)
    text = one_line(span.text, 4000).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    text = _ACTIVE.sub(lambda found: "\\" + found[0], text)
    return f"**{text}**" if text and span.tone in ("good", "bad", "strong") else text


def _section(section: Section, level: int) -> Iterator[str]:
    if section.title:
        yield f"{'#' * level} {_text(section.title)}"
    yield from map(_text, section.sentences)
    if section.rows:
        shown = [
            at
            for at in range(len(section.rows[0].cells))
            if not any(isinstance(r.cells[at], Bar) for r in section.rows)
        ]
        noted = any(row.note for row in section.rows)
        table = [[_text(section.columns[at]) if section.columns else "" for at in shown] + ["note"] * noted]
        table.append(["---"] * len(table[0]))
        for row in section.rows:
            table.append(
                [_text(cell) for at in shown if not isinstance(cell := row.cells[at], Bar)] + [_text(row.note)] * noted
            )
        yield "\n".join(f"| {' | '.join(cells)} |" for cells in table)
    for plot in section.plots:
        yield f"- {_text(plot.title)}: " + ", ".join("–" if value is None else f"{value:.2f}" for value in plot.points)
    if section.footnote:
        yield _text(section.footnote)


def render(page: Page) -> str:
    return "\n\n".join(block for at, section in enumerate(page) for block in _section(section, 3 if at else 2)) + "\n"
