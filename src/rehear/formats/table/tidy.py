"""Undoing what people do to a table to make it read well. Each function changes the rows in place."""

import re
from itertools import pairwise

from rehear.files.grid import Grid, Row
from rehear.formats.table import names
from rehear.formats.table.cells import cell_value, holds_words
from rehear.formats.table.layout import Layout
from rehear.model.scale import number
from rehear.model.text import first_few

_TOTALS = re.compile(r"(grand |sub)?totals?|sum|mean|average|avg|overall|summary", re.IGNORECASE)


def drop_totals(grid: Grid) -> list[str]:
    """Drop totals and footnotes from the end of a table, and return a note for each. The first row always stays."""
    notes = []
    while len(grid.rows) > 1 and _ends_in_totals_or_footnote(grid):
        dropped = grid.rows.pop()
        notes.append(f"Left out {dropped.place}, which holds totals or a footnote.")
    return notes


def _ends_in_totals_or_footnote(grid: Grid) -> bool:
    """Whether the last row is like `Average:, , 2.75` or `Scores are provisional`: only one cell has words."""
    texts = [grid.rows[-1].text(column) for column in grid.columns]
    worded = [text for text in texts if holds_words(text)]
    if len(worded) != 1:
        return False
    caption = worded[0]
    if _TOTALS.fullmatch(caption.rstrip(":")):
        return True
    return grid.kind in ("text", "xlsx") and " " in caption and _last_row_stands_apart(grid)


def _last_row_stands_apart(grid: Grid) -> bool:
    """Whether the last row has one cell, and stands under a row of three or more or under another footnote."""
    if _filled_count(grid, grid.rows[-1]) != 1:
        return False
    filled_above = _filled_count(grid, grid.rows[-2])
    is_under_footnote = filled_above == 1 and len(grid.rows) > 2
    return filled_above > 2 or is_under_footnote


def _filled_count(grid: Grid, row: Row) -> int:
    return sum(1 for column in grid.columns if row.text(column))


def fill_merged_cells(rows: list[Row], layout: Layout) -> None:
    """Give a row with no case the case of the row above, and its run and repeat too where those are blank.

    With one check a row, people merge these cells over a trial's rows, and only the first keeps the text.
    """
    if "case" not in layout.roles:
        return
    merged_columns = [layout.roles[role] for role in ("case", "run", "repeat") if role in layout.roles]
    for above, row in pairwise(rows):
        if layout.cell(row, "case"):
            continue
        for column in merged_columns:
            if not row.text(column):
                row.cells[column] = above.cells.get(column)


def drop_measurements(grid: Grid, layout: Layout) -> list[str]:
    """Drop the rows of checks like `latency_ms` from a table with one check a row, and return a note if any went.

    A check of such a name whose only numbers are 0 and 1 says whether a limit was kept, so it stays.
    """
    if not layout.checks:
        return []
    value_column = layout.checks[0].value_column
    checks_with_amounts = {layout.cell(row, "check") for row in grid.rows if _is_amount(row.text(value_column))}
    measurements = sorted(check for check in checks_with_amounts if names.is_measurement(check))
    if not measurements:
        return []
    grid.rows = [row for row in grid.rows if layout.cell(row, "check") not in measurements]
    return [f"Left out as measurements, not grades: {first_few(measurements)}."]


def _is_amount(text: str) -> bool:
    """Whether a cell is a number other than 0 and 1."""
    return number(cell_value(text) or "") not in (None, 0, 1)
