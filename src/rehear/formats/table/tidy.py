"""Undoing what people do to a table to make it read well. Each function changes the rows in place."""

import re
from itertools import pairwise

from rehear.files.grid import Grid, Row
from rehear.formats.table import names
from rehear.formats.table.cells import cell_value, holds_words
from rehear.formats.table.layout import Layout
from rehear.formats.table.summary_cells import stated_in
from rehear.model.scale import number
from rehear.model.text import first_few

_TOTALS = re.compile(r"(grand |sub)?totals?|sum|mean|average|avg|overall|summary", re.IGNORECASE)
_LONGEST_SUMMARY = 30
_FEWEST_CELLS_OF_A_RESULT = 3


def drop_totals(grid: Grid) -> list[str]:
    """Drop totals and footnotes from the end of a table, and return a note for each. The first row always stays."""
    notes = _drop_summary(grid)
    while len(grid.rows) > 1 and _ends_in_totals_or_footnote(grid):
        dropped = grid.rows.pop()
        notes.append(f"Left out {dropped.place}, which holds totals or a footnote.")
    return notes


def _drop_summary(grid: Grid) -> list[str]:
    """Drop a block like `Tests | 60`, `Pass rate | 95%` from the end of a sheet, and return a note if there is one."""
    if grid.kind not in ("text", "xlsx"):
        return []
    rows = grid.rows
    start = len(rows)
    while start > max(len(rows) - _LONGEST_SUMMARY, 1) and (height := _summary_rows_ending_at(grid, start - 1)):
        start -= height
    # A short row that follows straight on from the results may be one of them.
    while start < len(rows) and rows[start].index == rows[start - 1].index + 1 and not _opens_a_summary(grid, start):
        start += 1
    has_results = _filled_count(grid, rows[0]) >= _FEWEST_CELLS_OF_A_RESULT
    if not has_results or not any(_opens_a_summary(grid, position) for position in range(start, len(rows))):
        return []
    note = f"Left out the summary from {rows[start].place} on."
    del rows[start:]
    return [note]


def _summary_rows_ending_at(grid: Grid, position: int) -> int:
    """Return 2 if a row has figures under headings of their own, 1 if it could be in a summary, and otherwise 0."""
    if position > 1 and not any(map(holds_words, _texts(grid, position))) and _opens_a_summary(grid, position - 1):
        return 2
    is_short = _filled_count(grid, grid.rows[position]) < _FEWEST_CELLS_OF_A_RESULT
    return 1 if is_short or _opens_a_summary(grid, position) else 0


def _opens_a_summary(grid: Grid, position: int) -> bool:
    """Whether a row starts with a label like `Pass rate`, whose figure is beside or under it."""
    label = next(iter(_texts(grid, position)), "")
    records = [grid.records[row.index] for row in grid.rows[position : position + 2]]
    if not any(label.startswith(stated.label) and stated.meaning() for stated in stated_in(records)):
        return False
    # A check called `accuracy`, or a verdict in the first column, stands in other rows too.
    column = next(column for column in grid.columns if grid.rows[position].text(column))
    is_unique = sum(row.text(column) == label for row in grid.rows) == 1
    # A result whose id is `Total` or `Accuracy` has a transcript beside it.
    texts = _texts(grid, position)
    is_worded = sum(map(holds_words, texts)) >= _FEWEST_CELLS_OF_A_RESULT
    is_row_of_headings = not any(text[0].isdigit() for text in texts) and grid.rows[position] is not grid.rows[-1]
    has_figures_below = is_row_of_headings and not any(map(holds_words, _texts(grid, position + 1)))
    return is_unique and (not is_worded or has_figures_below)


def _texts(grid: Grid, position: int) -> list[str]:
    return [text for text in map(grid.rows[position].text, grid.columns) if text]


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
