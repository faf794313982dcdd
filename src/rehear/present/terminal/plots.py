"""Small line plots, drawn with box characters."""

from collections.abc import Iterator, Sequence

from rich.cells import cell_len
from rich.text import Text

from rehear.model.text import one_line
from rehear.present.page import Plot
from rehear.present.terminal.text import Glyph, Line, Styles

_HEIGHT = 5
_MIDDLE_ROW = _HEIGHT // 2
_GAP = 4
"""Between plots that stand side by side."""
_ROOM_FOR_AXIS = 10
_ROOM_FOR_TITLE = 30
"""A title may be this long even over a narrower plot."""
_WIDE_STEP = 4
_NARROW_STEP = 3
"""A step is the number of columns from one run's point to the next."""

Grid = list[list[Glyph]]
"""Rows of glyphs, the top row first."""


def plot_lines(plots: Sequence[Plot], width: int, styles: Styles) -> Iterator[Line]:
    """Yield the lines of some plots, with as many side by side as fit."""
    drawings = [_draw(plot, width, styles) for plot in plots]
    room = max(line.cell_len for drawing in drawings for line in drawing) + _GAP
    across = max(1, (width + _GAP) // room)
    for start in range(0, len(drawings), across):
        yield Line(Text())
        side_by_side = drawings[start : start + across]
        for pieces in zip(*side_by_side, strict=True):
            padded = [piece + Text(" " * (room - piece.cell_len)) for piece in pieces]
            line = Text().join(padded)
            line.rstrip()
            yield Line(line)


def _draw(plot: Plot, width: int, styles: Styles) -> list[Text]:
    """Draw a plot's title, its grid and the runs' numbers. Where there are too many runs, the latest are shown."""
    most_runs = max(1, (width - _ROOM_FOR_AXIS) // _NARROW_STEP)
    runs = range(len(plot.points))[-most_runs:]
    step = _WIDE_STEP if len(runs) * _WIDE_STEP + _ROOM_FOR_AXIS <= width else _NARROW_STEP

    values = [plot.points[run] for run in runs]
    known_values = [value for value in values if value is not None]
    low = min(known_values, default=0.0)
    high = max(known_values, default=0.0)
    point_rows = [_row_of(value, low, high) for value in values]
    grid = _grid(point_rows, [plot.failed[run] for run in runs], step, styles)

    title = Text(one_line(plot.title, max(_ROOM_FOR_TITLE, len(runs) * step)), styles["strong"])
    axis = _vertical_axis(low, high)
    body = [Text.assemble((label, styles["dim"]), *glyphs) for label, glyphs in zip(axis, grid, strict=True)]
    run_numbers = " " * len(axis[0]) + "".join(f"{run + 1:<{step}}" for run in runs)
    return [title, *body, Text.assemble((run_numbers, styles["dim"]))]


def _row_of(value: float | None, low: float, high: float) -> int | None:
    """Return the row of the grid that a value falls in. A flat series runs along the middle."""
    if value is None:
        return None
    if high == low:
        return _MIDDLE_ROW
    return round((high - value) / (high - low) * (_HEIGHT - 1))


def _vertical_axis(low: float, high: float) -> list[str]:
    """Return what stands to the left of each row of the grid, such as `4.50 ┤ `."""
    ticks = {0: f"{high:.2f}", _HEIGHT - 1: f"{low:.2f}"} if high > low else {_MIDDLE_ROW: f"{low:.2f}"}
    tick_width = max(cell_len(tick) for tick in ticks.values())
    axis = []
    for row in range(_HEIGHT):
        stroke = "┤" if row in ticks else "│"
        axis.append(f"{ticks.get(row, ''):>{tick_width}} {stroke} ")
    return axis


def _grid(point_rows: list[int | None], failed: list[bool], step: int, styles: Styles) -> Grid:
    """Draw a point for each run, and join neighbours. A run with no value leaves a gap in the line."""
    grid = [[(" ", "")] * (len(point_rows) * step) for _ in range(_HEIGHT)]
    previous_row = None
    for position, row in enumerate(point_rows):
        if row is not None:
            column = position * step
            if previous_row is not None:
                _join(grid, from_row=previous_row, to_row=row, to_column=column, step=step, style=styles["accent"])
            grid[row][column] = ("✗", styles["bad"]) if failed[position] else ("●", styles["strong"])
        previous_row = row
    return grid


def _join(grid: Grid, *, from_row: int, to_row: int, to_column: int, step: int, style: str) -> None:
    """Draw the line between a point and the one before it: along, then up or down half way, then along."""
    bend = to_column - step // 2
    for column in range(to_column - step + 1, to_column):
        row = from_row if column < bend else to_row
        grid[row][column] = ("─", style)
    for row in range(min(from_row, to_row) + 1, max(from_row, to_row)):
        grid[row][bend] = ("│", style)
    if to_row > from_row:
        grid[from_row][bend] = ("╮", style)
        grid[to_row][bend] = ("╰", style)
    elif to_row < from_row:
        grid[from_row][bend] = ("╯", style)
        grid[to_row][bend] = ("╭", style)
