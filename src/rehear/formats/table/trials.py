"""Turning the rows of one trial into its record."""

from typing import Any

from rehear.files.grid import Row
from rehear.formats.chat import exchange, is_chat
from rehear.formats.table import names
from rehear.formats.table.cells import holds_words
from rehear.formats.table.grades import GradeReader
from rehear.formats.table.grouping import TrialRows
from rehear.formats.table.layout import Layout
from rehear.model.records import Message, Rating, Trial


def trial_from(trial_rows: TrialRows, columns: list[str], layout: Layout, grade_reader: GradeReader) -> Trial:
    """Return the trial in some rows of a table that has the given columns. Its labels come from the first row."""
    rows = trial_rows.rows
    messages = exchange(
        prompt=_content(rows, layout, "input"),
        output=_content(rows, layout, "output"),
        context=_content(rows, layout, "context"),
    )
    return Trial(
        run=trial_rows.run,
        case=trial_rows.case,
        repeat=trial_rows.repeat,
        labels=_labels(rows[0], layout),
        messages=messages or _other_cells_as_messages(rows[0], columns, layout),
        reference=str(_content(rows, layout, "reference")),
        grades=tuple(grade_reader.grade(row, check) for row in rows for check in layout.checks),
        ratings=tuple(_rating(row, column, layout) for row in rows for column in layout.ratings if row.text(column)),
    )


def _content(rows: list[Row], layout: Layout, role: str) -> Any:
    """Return a role's cell from the first row that fills it: a list of chat messages as it is, and all else as text.

    A list of texts, such as retrieved passages, becomes paragraphs.
    """
    row = next((row for row in rows if layout.cell(row, role)), rows[0])
    cell = row.cells.get(layout.roles.get(role, ""))
    if is_chat(cell):
        return cell
    if isinstance(cell, list) and all(isinstance(passage, str) for passage in cell):
        return "\n\n".join(cell)
    return layout.cell(row, role)


def _other_cells_as_messages(row: Row, columns: list[str], layout: Layout) -> tuple[Message, ...]:
    """Return each cell of words that is shown nowhere else, to give a trial with no transcript something to read."""
    shown_elsewhere = {*layout.labels, *layout.ratings}
    return tuple(
        Message(role="column", name=column, content=row.text(column))
        for column in layout.other_columns(columns)
        if column not in shown_elsewhere and holds_words(row.text(column))
    )


def _labels(row: Row, layout: Layout) -> dict[str, Any]:
    """Return a row's labels that are not blank. A JSON list gives a label several values."""
    labels = {}
    for column in layout.labels:
        cell = row.cells.get(column)
        value = cell if isinstance(cell, list) else row.text(column)
        if value:
            labels[names.bare(column)] = value
    return labels


def _rating(row: Row, column: str, layout: Layout) -> Rating:
    """Return a person's answer: from a column like `human_score`, or from those that write-back added."""
    check = layout.cell(row, "check")
    if not column.endswith("final_reviewer"):
        return Rating(check=check, author=column, value=row.text(column))
    prefix = column.removesuffix("final_reviewer")
    return Rating(
        check=check or prefix.rstrip("_"),
        author=row.text(column),
        value=row.text(f"{prefix}final_value"),
        reason=row.text(f"{prefix}final_reason"),
    )
