"""Reading CSV, TSV and other delimited text."""

import csv
import io
import re
from itertools import islice
from pathlib import Path

from rehear.files.grid.header import NO_LIKENESS, ROWS_SEARCHED, IsKnownName, Likeness, find_header, grid_under_header
from rehear.files.grid.rows import Grid
from rehear.files.limits import LARGEST_TRIAL
from rehear.model.errors import InputError

_DELIMITERS = (",", ";", "\t", "|")
# Excel's first line `sep=;`. Saving the file again may put it in quotes, or pad it with empty cells.
_SEP_LINE = re.compile(r'"?sep=(?P<delimiter>.)"?[,;\t]*(\r\n|\r|\n)', re.IGNORECASE)
_CHARACTERS_SEARCHED_FOR_DELIMITER = 2**18
_CHARACTERS_SEARCHED_FOR_SPACING = 4096


def read_delimited(path: Path, text: str, is_known: IsKnownName) -> Grid:
    """Return the grid in delimited text. Its delimiter is the one declared, else the one that gives the best header."""
    csv.field_size_limit(LARGEST_TRIAL)
    sep_line = _SEP_LINE.match(text)
    preamble = sep_line[0] if sep_line else ""
    body = text.removeprefix(preamble)
    delimiter = sep_line["delimiter"] if sep_line else _guess_delimiter(body, is_known)

    records, places = _parse(path, body, delimiter, first_line=2 if sep_line else 1)
    grid = grid_under_header(path, "text", records, places, is_known)
    if _is_last_row_shortest(grid) and not text.endswith(("\n", "\r")):
        raise InputError(path, "the last row is cut off", grid.rows[-1].place)

    grid.delimiter = delimiter
    grid.preamble = preamble
    grid.newline = "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"
    return grid


def _guess_delimiter(text: str, is_known: IsKnownName) -> str:
    start = text[:_CHARACTERS_SEARCHED_FOR_DELIMITER]

    def header_likeness(delimiter: str) -> Likeness:
        reader = csv.reader(io.StringIO(start, newline=""), delimiter=delimiter)
        try:
            first_records = list(islice(reader, ROWS_SEARCHED))
        except csv.Error:
            return NO_LIKENESS
        return find_header(first_records, is_known).likeness

    return max(_DELIMITERS, key=header_likeness)


def _has_space_before_quotes(text: str, delimiter: str) -> bool:
    """Whether quoted cells are typed as `a, "b"` and never as `a,"b"`. Unless the space is skipped, quotes are text."""
    first_lines = text[:_CHARACTERS_SEARCHED_FOR_SPACING].splitlines()[:ROWS_SEARCHED]
    return any(f'{delimiter} "' in line for line in first_lines) and f'{delimiter}"' not in text


def _parse(path: Path, text: str, delimiter: str, *, first_line: int) -> tuple[list[list[str]], list[str]]:
    """Return the records, and the place where each starts. A record with a quoted line break spans several lines."""
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=delimiter,
        strict=True,
        skipinitialspace=_has_space_before_quotes(text, delimiter),
    )
    records = []
    places = []
    next_place = f"line {first_line}"
    try:
        for record in reader:
            records.append(record)
            places.append(next_place)
            next_place = f"line {first_line + reader.line_num}"
    except csv.Error as error:
        if "end of data" in str(error):
            raise InputError(path, "the file is cut off inside quotes", next_place) from None
        raise InputError(path, f"the quoting is broken ({error})", next_place) from None
    return records, places


def _is_last_row_shortest(grid: Grid) -> bool:
    """Whether the last row has fewer cells than every row above it."""
    widths = [len(grid.records[row.index]) for row in grid.rows]
    return len(widths) > 1 and widths[-1] < min(widths[:-1])
