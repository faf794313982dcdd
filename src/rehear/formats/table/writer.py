"""A table with its original columns, plus the final verdict, reviewer, reason and time."""

import csv
import io
from pathlib import Path

from rehear.documents.run_lines import FINAL_KEYS
from rehear.files.grid import Grid, open_workbook
from rehear.files.json_data import dump_json
from rehear.formats.final_columns import final_fields
from rehear.formats.source import Reviewed, Source
from rehear.formats.table.reader import Table
from rehear.model.scale import number
from rehear.model.text import visible

Added = dict[int, dict[str, str]]
"""New cells by record and column."""


def write(source: Source, target: Path, reviewed: Reviewed) -> None:
    table = Table(source)
    grid, checks = table.grid, table.layout.checks
    prefixes = [f"{graded.name}_" * (len(checks) > 1) for graded in checks]
    added: Added = {}
    for gathered in table.gather():
        fields = final_fields(table.trial(gathered), reviewed)
        for row in gathered.rows:
            for graded, prefix in zip(checks, prefixes, strict=True):
                own = fields[table.grader.name_of(row, graded)]
                if own.replaces(row.text(f"{prefix}final_reviewer")):
                    added.setdefault(row.index, {}).update({prefix + key: value for key, value in own.cells.items()})
    columns = [prefix + key for prefix in prefixes for key in FINAL_KEYS]
    if grid.kind == "xlsx":
        _write_workbook(source.path, target, grid, columns, added)
    elif grid.kind == "text":
        _write_delimited(target, grid, columns, added)
    else:
        for at, cells in added.items():
            grid.records[at].update(cells)
        text = dump_json(grid.document, 2) if grid.kind == "json" else "\n".join(map(dump_json, grid.records))
        target.write_bytes(f"{text}\n".encode())


def inert(text: str) -> str:
    """Text that a spreadsheet will not take for a formula."""
    text = visible(text)
    return (
        f"'{text}"
        if text.lstrip().startswith(("=", "+", "-", "@", "＝", "＋", "－", "＠")) and number(text) is None
        else text
    )


def _positions(grid: Grid, columns: list[str]) -> dict[str, int]:
    """Each new column's place: where an earlier write-back put it, or past the widest row."""
    width = max(len(record) for record in grid.records[grid.header_index :])
    new = [column for column in columns if column not in grid.columns]
    return {c: grid.columns.index(c) if c in grid.columns else width + new.index(c) for c in columns}


def _write_delimited(target: Path, grid: Grid, columns: list[str], added: Added) -> None:
    positions = _positions(grid, columns)
    for at, cells in ({grid.header_index: {column: column for column in columns}} | added).items():
        record = grid.records[at]
        record += [""] * (max(positions.values()) + 1 - len(record))
        for column, value in cells.items():
            record[positions[column]] = inert(value)
    text = io.StringIO(newline="")
    csv.writer(text, delimiter=grid.delimiter, lineterminator=grid.newline).writerows(grid.records)
    try:
        data = (grid.preamble + text.getvalue()).encode(grid.encoding)
    except UnicodeEncodeError:
        data = (grid.preamble + text.getvalue()).encode("utf-8-sig")
    target.write_bytes(data)


def _write_workbook(source: Path, target: Path, grid: Grid, columns: list[str], added: Added) -> None:
    """Formulas are kept as their last values: saved as formulas they would have none until Excel opened them."""
    workbook, positions, changed = open_workbook(source, read_only=False), _positions(grid, columns), False
    for at, cells in ({grid.header_index: {column: column for column in columns}} | added).items():
        for column, value in cells.items():
            cell = workbook[grid.sheet].cell(at + 1, positions[column] + 1)
            changed |= (cell.value or "") != visible(value)
            cell.value = visible(value) or None
            cell.data_type = "s" if value else "n"
    if changed:
        workbook.save(target)
    else:
        target.write_bytes(source.read_bytes())
