"""A page: sections of sentences, tables and plots. No text on it holds markup; each renderer adds its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

Tone = Literal["", "good", "bad", "warn", "dim", "strong", "accent"]
"""How a text is stressed. Each renderer chooses a colour or weight for it."""


class Span(NamedTuple):
    """A text and its tone."""

    text: str
    tone: Tone = ""


class Bar(NamedTuple):
    """An interval, drawn on a line from 0 to 1."""

    estimate: float | None
    low: float | None
    high: float | None
    limit: float | None = None
    """A required score to compare it with."""


Cell = str | Span | Bar


class JudgementsLink(NamedTuple):
    """A link to a list of some of a run's judgements."""

    run: str
    slots: int
    """The judgements, as a bit set."""
    title: str


class SideBySideLink(NamedTuple):
    """A link to two judgements, one from an earlier run and one from a later, shown side by side."""

    before: str
    before_slot: int
    after: str
    after_slot: int


Target = JudgementsLink | SideBySideLink | str
"""What choosing a row opens in the app. A string means something only to the screen that made the row."""


@dataclass(frozen=True)
class Row:
    """One row of a section's table."""

    cells: Sequence[Cell]
    target: Target | None = None
    note: str = ""
    """A sentence under the row."""


@dataclass(frozen=True)
class Plot:
    """One figure over a series of runs."""

    title: str
    points: Sequence[float | None]
    """The figure in each run, or None where the run lacks it."""
    failed: Sequence[bool]
    """Whether each run failed a gate."""


@dataclass(frozen=True)
class Section:
    """A titled part of a page. Its parts are shown in this order, and empty ones are left out."""

    title: str
    sentences: Sequence[str | Span] = ()
    columns: Sequence[str] = ()
    """The headings of the table."""
    rows: Sequence[Row] = ()
    plots: Sequence[Plot] = ()
    footnote: str = ""


Page = list[Section]


def span_of(text: str | Span) -> Span:
    """Return a span as it is, and a string as a span with no tone."""
    return text if isinstance(text, Span) else Span(text)


def bar_columns(rows: Sequence[Row]) -> list[int]:
    """Return the positions of the columns in which any row has a bar."""
    columns = range(len(rows[0].cells))
    return [column for column in columns if any(isinstance(row.cells[column], Bar) for row in rows)]
