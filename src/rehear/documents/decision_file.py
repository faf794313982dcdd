"""Decisions made elsewhere, as a table: run, case, repeat, check, value, and optionally reviewer and reason."""

from pathlib import Path
from typing import NamedTuple

from rehear.files.grid import plain_name, plain_number, read_grid
from rehear.model.errors import InputError
from rehear.model.scale import number
from rehear.model.text import suggestion


class DecisionRow(NamedTuple):
    place: str
    run: str
    case: str
    repeat: int
    check: str
    value: str
    reviewer: str
    reason: str
    correction: str


_COLUMNS = DecisionRow._fields[1:]


def read_decisions(path: Path) -> list[DecisionRow]:
    grid = read_grid(path, lambda column: plain_name(column) in _COLUMNS)
    columns: dict[str, str] = {}
    for column in grid.columns:
        name = plain_name(column.partition(" #")[0])
        if name in columns and name in _COLUMNS and grid.kind in ("text", "xlsx"):
            raise InputError(path, f"two columns are named {name}", "the header")
        columns.setdefault(name, column)
    for name in ("case", "check", "value"):
        if name not in columns:
            cause = (
                f"there is no column {name!r}{suggestion(name, columns)}; the columns are run, case, repeat, "
                "check, value"
            )
            raise InputError(path, cause, "the header")
    rows = []
    for row in grid.rows:
        cells = {name: row.text(columns.get(name)) for name in _COLUMNS}
        for name in ("case", "check", "value"):
            if not cells[name]:
                raise InputError(path, "it is empty", f"{row.place}, field {name}")
        repeat = number(plain_number(cells["repeat"] or "1"))
        if repeat is None or repeat.denominator != 1:
            raise InputError(path, f"{cells['repeat']!r} is not a whole number", f"{row.place}, field repeat")
        run, case, _, check, value, *rest = cells.values()
        rows.append(DecisionRow(row.place, run, case, int(repeat), check, plain_number(value), *rest))
    if not rows:
        raise InputError(path, "it has a header and no decisions")
    return rows
