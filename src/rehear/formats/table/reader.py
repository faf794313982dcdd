"""Recognising a table of results, and reading it as runs and trials."""

import re
from collections.abc import Iterator

from rehear.files.grid import Grid, is_parquet, plain_name, read_grid
from rehear.formats.marks import MARK_KEY
from rehear.formats.source import NotResultsError, Source
from rehear.formats.table import names
from rehear.formats.table.choosing import chosen_table, first_table
from rehear.formats.table.claims import runs_with_claims
from rehear.formats.table.contents import ColumnContents
from rehear.formats.table.details import record_of, unread_columns
from rehear.formats.table.mapping import MOST_CHOICES, AmbiguousError, as_arguments, can_ask
from rehear.formats.table.meaning.exchange import possible_inputs
from rehear.formats.table.table import Table
from rehear.formats.table.tidy import drop_totals
from rehear.model.errors import InputError
from rehear.model.records import Run, Trial

_TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".json", ".jsonl", ".ndjson", ".xlsx", ".xlsm")
_CHARACTERS_SEARCHED_FOR_LEDGER = 200
_CHARACTERS_SEARCHED_FOR_NAMES = 2000
_HEADINGS_SEARCHED = 60


def detect(source: Source) -> bool:
    """Whether a file may be a table: by its suffix or, for plain text, by two known names in its first line."""
    suffix = source.path.suffix.lower()
    if suffix in _TABLE_SUFFIXES:
        return '"rehear_ledger"' not in source.start[:_CHARACTERS_SEARCHED_FOR_LEDGER]
    if is_parquet(source.path):
        return True
    first_line = source.start.partition("\n")[0]
    if suffix not in (".txt", ""):
        return False
    headings = re.split("[,;\t]", first_line)[:_HEADINGS_SEARCHED]
    return sum(map(names.is_known, headings)) >= 2


def read(source: Source) -> Iterator[Run | Trial]:
    """Yield a table's runs and then its trials. All are read first, since the runs' notes depend on the grades."""
    try:
        table = open_table(source)
        input_notes = _missing_input(source, table)
    except AmbiguousError as problem:
        problem.given = source.mapping
        raise
    groups = [group for group, _ in table.trials]
    trials = [trial for _, trial in table.trials]
    notes = (*table.notes(), *input_notes)
    runs_are_models = "model" in plain_name(run := table.layout.roles.get("run", "")) and run in table.saved.columns
    for claimed in runs_with_claims(table.grid, table.layout, groups, trials):
        subject = {"model": claimed.name} if runs_are_models else {}
        yield claimed.model_copy(update={"subject": subject, "notes": (*notes, *claimed.notes)})
    unread = unread_columns(table.grid, table.layout)
    # Records are made last and one at a time, as together they are as large as the table.
    for group, trial in table.trials:
        yield trial.model_copy(update={"record": record_of(group.rows, table.grid, table.layout, unread)})


def open_table(source: Source) -> Table:
    """Return a source's table, with its trials read."""
    return chosen_table(source, _read_results_grid(source))


def stored_table(source: Source) -> Table:
    """Return a source's table with the very checks and runs that the store has of it, to write decisions into."""
    grid = _read_results_grid(source)
    earlier = first_table(source, ColumnContents(source.path, grid)) if source.stored_earlier else None
    return earlier or chosen_table(source, grid)


def _missing_input(source: Source, table: Table) -> list[str]:
    """Return a warning if the trials have no input. Where somebody is there to say which column it is, ask instead."""
    if "input" in table.layout.roles or "input" in table.mapping:
        return []
    if any(message.role == "user" for _, trial in table.trials for message in trial.messages):
        return []
    contents = ColumnContents(source.path, table.grid)
    columns = possible_inputs(contents, table.layout.other_columns(table.grid.columns))
    if can_ask() and not (source.searched or source.stored_earlier):
        choices = [{"input": column} for column in columns[:MOST_CHOICES]]
        cause = "No column was recognised as the input. Choose it, or import the table without one"
        raise AmbiguousError(source.path, table.grid, cause, [*choices, {"input": ""}])
    option = as_arguments({"input": columns[0] if columns else "COLUMN"})
    return [f"Warning: no input column was found, so a reviewer may not see what was asked. Name it with {option}"]


def _read_results_grid(source: Source) -> Grid:
    """Return a source's grid, which has at least one row. The columns that the user mapped help to find its header."""
    mapped_names = {plain_name(column) for columns in source.mapping.values() for column in columns.split(",")}

    def is_known(column: str) -> bool:
        name = plain_name(column)
        # In a table whose other headings are in another language, names like `context_recall` are all there is.
        is_metric = "_" in column and column == name and names.is_metric(name)
        return name in mapped_names or names.is_known(column) or is_metric

    try:
        grid = read_grid(source.path, is_known, source.mapping.get("sheet"))
    except InputError as error:
        # Among the files of a folder, only a broken one that looks like results is worth stopping for.
        if _may_hold_results(source):
            raise
        raise NotResultsError(source.path, error.cause, error.place) from None
    if grid.kind == "parquet":
        # The mark that write-back left only repeats the final columns.
        grid.columns = [column for column in grid.columns if not column.startswith(f"{MARK_KEY}.")]
    if not grid.rows:
        raise NotResultsError(source.path, "it has no rows")
    grid.notes += drop_totals(grid)
    return grid


def _may_hold_results(source: Source) -> bool:
    """Whether a file has a known column's name near its start, or is of a kind whose start shows nothing."""
    pieces = re.split(r'[,;\t"\n]', source.start[:_CHARACTERS_SEARCHED_FOR_NAMES])
    return any(map(names.is_known, pieces)) or source.path.suffix == ".xlsx" or is_parquet(source.path)
