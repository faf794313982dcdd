"""A page as lines of a terminal. The report prints them, and the app scrolls through them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from rehear.model.text import one_line, visible
from rehear.present.page import Bar, Cell, Page, Plot, Row, Section, Span, span_of

Styles = Mapping[str, str]
ANSI: Styles = {
    "": "",
    "good": "bold green",
    "bad": "bold red",
    "warn": "yellow",
    "dim": "dim",
    "strong": "bold",
    "accent": "cyan",
}
_BAR, _GAP, _PLOT_HEIGHT, _PROSE = 21, 2, 5, 120
_WRAPPER = Console(width=80, color_system=None)


class Line(NamedTuple):
    text: Text
    choice: object = None
    """What choosing this line opens."""


def wrap(text: Text, width: int, indent: int = 0) -> list[Text]:
    lines = list(text.wrap(_WRAPPER, max(width - indent, 8), overflow="fold"))
    return [Text(" " * indent) + line for line in lines] if indent else lines


def styled(said: str | Span, styles: Styles) -> Text:
    span = span_of(said)
    return Text.assemble((visible(span.text), styles[span.tone]))


def render(page: Page, width: int, styles: Styles = ANSI) -> list[Line]:
    lines: list[Line] = []
    for section in page:
        lines += [Line(Text())] * bool(lines)
        lines += _section(section, width, styles)
    return lines


def _section(section: Section, width: int, styles: Styles) -> Iterator[Line]:
    if section.title:
        title = Text.assemble((one_line(section.title, max(width - 4, 8)), f"bold {styles['accent']}"), " ")
        yield Line(title.append("─" * (min(width, _PROSE) - title.cell_len), styles["dim"]))
    for said in section.sentences:
        yield from map(Line, wrap(styled(said, styles), min(width, _PROSE)))
    if section.rows:
        yield from [Line(Text())] * bool(section.sentences)
        yield from _table(section.columns, section.rows, width, styles)
    if section.plots:
        yield from map(Line, _plots(section.plots, width, styles))
    if section.footnote:
        yield from map(Line, wrap(styled(Span(section.footnote, "dim"), styles), min(width, _PROSE)))


def _cell(cell: Cell, styles: Styles) -> Text:
    if isinstance(cell, Bar):
        return _bar(cell, styles)
    span = span_of(cell)
    return Text.assemble((one_line(span.text), styles[span.tone]))


def _table(columns: Sequence[str], rows: Sequence[Row], width: int, styles: Styles) -> Iterator[Line]:
    heading = [Row([Span(name, "dim") for name in columns])] if any(columns) else []
    table = [[_cell(cell, styles) for cell in row.cells] for row in (*heading, *rows)]
    widths = {at: max(cells[at].cell_len for cells in table) for at in range(len(table[0]))}

    def excess() -> int:
        return sum(widths.values()) + _GAP * (len(widths) - 1) - width

    # A bar repeats its figures, so it goes first; then the widest text folds.
    for at in [at for at in widths if any(isinstance(row.cells[at], Bar) for row in rows)]:
        if excess() > max(0, max(widths.values()) - 50):
            del widths[at]
    while excess() > 0 and max(widths.values()) > 8:
        widths[max(widths, key=widths.__getitem__)] -= 1
    for row, cells in zip((*heading, *rows), table, strict=True):
        folded = {
            at: [cells[at]] if cells[at].cell_len <= room else wrap(cells[at], room) for at, room in widths.items()
        }
        for depth in range(max(map(len, folded.values()))):
            line = Text()
            for at, room in widths.items():
                piece = folded[at][depth] if depth < len(folded[at]) else Text()
                line.append_text(piece).append(" " * (room - piece.cell_len + _GAP))
            line.rstrip()
            yield Line(line, None if depth else row.target)
        if row.note:
            yield from map(Line, wrap(styled(Span(row.note, "dim"), styles), min(width, _PROSE), 2))


def _bar(bar: Bar, styles: Styles) -> Text:
    if bar.low is None or bar.high is None:
        return Text()

    def at(share: float) -> int:
        return round(min(max(share, 0), 1) * (_BAR - 1))

    marks = [("━", styles["accent"]) if at(bar.low) <= x <= at(bar.high) else ("·", styles["dim"]) for x in range(_BAR)]
    if bar.mark is not None:
        marks[at(bar.mark)] = ("┃", styles["warn"])
    if bar.estimate is not None:
        marks[at(bar.estimate)] = ("●", styles["strong"])
    return Text.assemble(*marks)


def _plots(plots: Sequence[Plot], width: int, styles: Styles) -> Iterator[Text]:
    """Small plots, as many across as fit."""
    drawn = [_plot(plot, width, styles) for plot in plots]
    room = max(line.cell_len for lines in drawn for line in lines) + 4
    across = max(1, (width + 4) // room)
    for start in range(0, len(drawn), across):
        yield Text()
        for pieces in zip(*drawn[start : start + across], strict=True):
            line = Text().join(piece + Text(" " * (room - piece.cell_len)) for piece in pieces)
            line.rstrip()
            yield line


def _plot(plot: Plot, width: int, styles: Styles) -> list[Text]:
    first = max(0, len(plot.points) - max(1, (width - 10) // 3))
    points = list(enumerate(plot.points))[first:]
    known = [value for _, value in points if value is not None] or [0.0]
    low, high = min(known), max(known)
    step = 4 if len(points) * 4 + 10 <= width else 3
    grid = [[(" ", "")] * (len(points) * step) for _ in range(_PLOT_HEIGHT)]
    before = None
    for x, (run, value) in enumerate(points):
        level = (
            None if value is None else round((high - value) / (high - low) * (_PLOT_HEIGHT - 1)) if high > low else 2
        )
        if level is not None and before is not None:
            _connect(grid, x * step, step, before, level, styles["accent"])
        if level is not None:
            grid[level][x * step] = ("✗", styles["bad"]) if plot.failed[run] else ("●", styles["strong"])
        before = level
    ticks = {0: f"{high:.2f}", _PLOT_HEIGHT - 1: f"{low:.2f}"} if high > low else {2: f"{low:.2f}"}
    pad = max(map(cell_len, ticks.values()))
    rows = [
        Text.assemble((f"{ticks.get(y, ''):>{pad}} {'┤' if y in ticks else '│'} ", styles["dim"]), *row)
        for y, row in enumerate(grid)
    ]
    axis = Text(" " * (pad + 3) + "".join(f"{run + 1:<{step}}" for run, _ in points), styles["dim"])
    return [Text(one_line(plot.title, max(30, len(points) * step)), styles["strong"]), *rows, Text() + axis]


def _connect(grid: list[list[tuple[str, str]]], x: int, step: int, start: int, end: int, style: str) -> None:
    turn = x - step // 2
    for column in range(x - step + 1, x):
        grid[start if column < turn else end][column] = ("─", style)
    if start != end:
        for level in range(min(start, end) + 1, max(start, end)):
            grid[level][turn] = ("│", style)
        grid[start][turn], grid[end][turn] = (
            (("╮", style), ("╰", style)) if end > start else (("╯", style), ("╭", style))
        )
