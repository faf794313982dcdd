"""A page: sections of sentences and tables, with no markup in any text."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

Tone = Literal["", "good", "bad", "warn", "dim", "strong", "accent"]


class Span(NamedTuple):
    text: str
    tone: Tone = ""


class Bar(NamedTuple):
    """An interval on a line from 0 to 1."""

    estimate: float | None
    low: float | None
    high: float | None
    mark: float | None = None
    """A limit to compare it with."""


Cell = str | Span | Bar


class JudgementsLink(NamedTuple):
    """Where a row leads."""

    run: str
    slots: int
    title: str


class SideBySideLink(NamedTuple):
    before: str
    before_slot: int
    after: str
    after_slot: int


Target = JudgementsLink | SideBySideLink | str


@dataclass(frozen=True)
class Row:
    cells: Sequence[Cell]
    target: Target | None = None
    note: str = ""
    """A sentence under the row."""


@dataclass(frozen=True)
class Plot:
    """One figure over a series of runs."""

    title: str
    points: Sequence[float | None]
    failed: Sequence[bool]


@dataclass(frozen=True)
class Section:
    title: str
    sentences: Sequence[str | Span] = ()
    columns: Sequence[str] = ()
    rows: Sequence[Row] = ()
    plots: Sequence[Plot] = field(default=())
    footnote: str = ""


Page = list[Section]


def span_of(cell: str | Span) -> Span:
    return cell if isinstance(cell, Span) else Span(cell)
