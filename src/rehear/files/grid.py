"""Rows and columns from CSV, TSV, JSON, JSON Lines or xlsx, however they were saved."""

import csv
import io
import math
import re
import warnings
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rehear.files.archive import Archive, is_zip
from rehear.files.json_data import as_text, cleaned, json_lines, parse_json
from rehear.files.limits import LARGEST_DOCUMENT, LARGEST_TRIAL, too_large
from rehear.files.text import decode, read_bytes
from rehear.model.base import scalar_text
from rehear.model.errors import InputError
from rehear.model.text import numbered_apart

if TYPE_CHECKING:
    from openpyxl import Workbook

Knows = Callable[[str], bool]
"""Whether a column's name means something to the caller: the surest sign of the header row."""
_TITLE_ROWS = 30
_SCORED = {"score", "value", "passed", "pass", "verdict", "result"}


@dataclass
class Row:
    place: str
    at: int
    """Its position among the file's records."""
    cells: dict[str, Any]

    def text(self, column: str | None) -> str:
        value = self.cells.get(column) if column else None
        if value is None or (isinstance(value, float) and math.isnan(value)):
            return ""
        if isinstance(value, str) and "\r" not in value:
            return value.strip()
        return as_text(scalar_text(value)).replace("\r\n", "\n").replace("\r", "\n").strip()


@dataclass
class Grid:
    kind: str
    """`text`, `json`, `lines` or `xlsx`."""
    columns: list[str]
    rows: list[Row]
    records: list[Any]
    """Everything that the file holds, titles and blanks too, so that it can be written again."""
    header: int = 0
    document: Any = None
    delimiter: str = ","
    encoding: str = "utf-8"
    newline: str = "\n"
    preamble: str = ""
    sheet: str = ""
    notes: list[str] = field(default_factory=list)


def plain_name(column: str) -> str:
    """`Judge Score`, `judgeScore` and `judge.score` are all `judge_score`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z][a-z]|ID\b)", "_", column)
    return re.sub(r"[\W_]+", "_", spaced.lower()).strip("_")


def plain_number(text: str) -> str:
    """A number as people type it (3,5, or with a typographic minus) as Python reads it. Other text is unchanged."""
    text = text.replace("\u2212", "-").removeprefix("'")
    return text.replace(",", ".") if re.fullmatch(r"[+-]?\d*,\d+([eE][+-]?\d+)?\s*%?", text) else text


def read_grid(path: Path, knows: Knows, sheet: str | None = None) -> Grid:
    if path.suffix.lower() in (".xlsx", ".xlsm") or is_zip(path):
        return _workbook(path, knows, sheet)
    text, encoding = decode(read_bytes(path), path)
    text = text.lstrip("\ufeff").rstrip("\x1a")
    if not text.strip():
        raise InputError(path, "the file is empty")
    if fenced := re.fullmatch(r"\s*```\w*(\r?\n.*\n)```\s*", text, re.DOTALL):
        text = fenced[1]
    if re.match(r"\s*(\{|\[\s*[{\]])", text) or path.suffix.lower() in (".json", ".jsonl"):
        return _json(path, text)
    if "\0" in text[:4096]:
        raise InputError(path, "this is not a text file; save it as CSV or xlsx")
    grid = _delimited(path, text, knows)
    grid.encoding, grid.newline = encoding, "\r\n" if text.partition("\n")[0].endswith("\r") else "\n"
    if encoding == "cp1252":
        grid.notes.append("The file is not UTF-8, and was read as Windows-1252.")
    return grid


def _filled(record: Collection[Any]) -> list[str]:
    return [text for cell in record if cell is not None and (text := str(cell).strip())]


def _find_header(records: list[list[Any]], knows: Knows) -> tuple[tuple[int, int], int]:
    """How much the best of the first rows looks like a header, and which row that is."""
    best, found = (0, 0), 0
    for at, record in enumerate(records[:_TITLE_ROWS]):
        cells = _filled(record)
        likeness = (sum(len(cell) < 80 and knows(cell) for cell in set(cells)), len(cells))
        # A row of data can hold a known word or two, so a later row must do clearly better.
        knows_more = likeness[0] > best[0] + (best[0] > 1)
        is_wider = likeness[0] >= best[0] and likeness[1] > best[1] * (1 if best[0] == 0 else 2)
        has_figures = best[1] and any(re.fullmatch(r"[-+]?[\d.,]+%?", cell) for cell in cells) and likeness[0] < 3
        if len(cells) > 1 and not has_figures and (knows_more or is_wider):
            best, found = likeness, at
    return best, found


def _delimited(path: Path, text: str, knows: Knows) -> Grid:
    csv.field_size_limit(LARGEST_TRIAL)
    declared = re.match(r'"?sep=(.)"?[,;\t]*(\r\n|\r|\n)', text, re.IGNORECASE)
    body = text[declared.end() :] if declared else text

    def likeness(delimiter: str) -> tuple[int, int]:
        try:
            start = csv.reader(io.StringIO(body[: 2**18], newline=""), delimiter=delimiter)
            return _find_header(list(islice(start, _TITLE_ROWS)), knows)[0]
        except csv.Error:
            return 0, 0

    delimiter = declared[1] if declared else max(",;\t|", key=likeness)
    spaced = (
        any(f'{delimiter} "' in line for line in body[:4096].splitlines()[:_TITLE_ROWS]) and f'{delimiter}"' not in body
    )
    reader = csv.reader(io.StringIO(body, newline=""), delimiter=delimiter, strict=True, skipinitialspace=spaced)
    records: list[list[Any]] = []
    places = [f"line {1 + bool(declared)}"]
    try:
        for record in reader:
            records.append(record)
            places.append(f"line {reader.line_num + 1 + bool(declared)}")
    except csv.Error as error:
        cause = (
            "the file is cut off inside quotes" if "end of data" in str(error) else f"the quoting is broken ({error})"
        )
        raise InputError(path, cause, places[-1]) from None
    grid = _tabulate(path, "text", records, places, knows)
    grid.delimiter, grid.preamble = delimiter, declared[0] if declared else ""
    last = grid.rows[-1] if grid.rows else None
    if (
        last
        and len(records[last.at]) < min(len(records[row.at]) for row in grid.rows[:-1] or grid.rows)
        and not text.endswith(("\n", "\r"))
    ):
        raise InputError(path, "the last row is cut off", last.place)
    return grid


def _tabulate(path: Path, kind: str, records: list[list[Any]], places: list[str], knows: Knows) -> Grid:
    likeness, header = _find_header(records, knows)
    if not likeness[1]:
        raise InputError(path, "no header row with two or more columns was found")
    names = ["" if cell is None else str(cell).strip() for cell in records[header]]
    columns = numbered_apart([name or f"(column {at + 1})" for at, name in enumerate(names)])
    rows = []
    for at in range(header + 1, len(records)):
        record, filled = records[at], _filled(records[at])
        if not filled or filled == _filled(names):
            continue
        if kind == "text" and _filled(record[len(columns) :]):
            cause = (
                f"the row has {len(record)} cells and the header {len(columns)}; "
                "put quotes round text that holds the separator"
            )
            raise InputError(path, cause, places[at])
        rows.append(Row(places[at], at, dict(zip(columns, record, strict=False))))
    return Grid(kind, columns, rows, records, header)


def open_workbook(path: Path, *, read_only: bool) -> "Workbook":
    import openpyxl

    with Archive(path) as archive:
        if sum(info.file_size for info in archive.members.values()) > LARGEST_DOCUMENT:
            raise too_large(path, "unpacked", LARGEST_DOCUMENT)
    with warnings.catch_warnings(action="ignore"):
        return openpyxl.load_workbook(io.BytesIO(read_bytes(path)), read_only=read_only, data_only=True)


def _workbook(path: Path, knows: Knows, wanted: str | None) -> Grid:
    sheets: dict[str, list[list[Any]]] = {}
    try:
        for sheet in open_workbook(path, read_only=True).worksheets:
            sheet.reset_dimensions()
            sheets[sheet.title] = [list(row) for row in sheet.iter_rows(min_row=1, min_col=1, values_only=True)]
    except (
        KeyError,
        ValueError,
        TypeError,
        IndexError,
        SyntaxError,
        OSError,
        EOFError,
        RuntimeError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise InputError(path, f"this is not a readable xlsx workbook ({error})") from None
    if not sheets or (wanted and wanted not in sheets):
        raise InputError(path, f"it has no sheet {wanted or ''}; its sheets are {', '.join(sheets)}")
    name = wanted or max(sheets, key=lambda title: _find_header(sheets[title], knows)[0])
    places = [f"sheet {name}, row {at + 1}" for at in range(len(sheets[name]))]
    grid = _tabulate(path, "xlsx", sheets[name], places, knows)
    grid.sheet = name
    if others := [title for title in sheets if title != name and any(map(_filled, sheets[title]))]:
        grid.notes.append(
            f"Read the sheet {name!r} and not {', '.join(others)}; for another, add --map sheet=NAME --run NAME."
        )
    return grid


def _flat(record: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if named := _by_name(value):
            yield from _flat(named, prefix)
        elif isinstance(value, dict) and value and prefix.count(".") < 3:
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def _by_name(value: Any) -> dict[str, Any]:
    """A list of named scores, as if each name were a key."""
    for key in ("name", "metric", "check", "criterion") if isinstance(value, list) and value else ():
        if all(
            isinstance(entry, dict) and isinstance(entry.get(key), str) and entry.keys() & _SCORED for entry in value
        ):
            return dict(
                zip(
                    numbered_apart([e[key] for e in value]),
                    ({k: v for k, v in e.items() if k != key} for e in value),
                    strict=True,
                )
            )
    return {}


def _keyed_rows(document: Any) -> tuple[Any, list[tuple[dict[str, str], Any]]] | None:
    """Rows that stand under keys: by id, by run, or column by column as pandas writes them.

    Returns the document to write back, and each row with the cell that its key gives it.
    """
    if not isinstance(document, dict) or len(document) < 2:
        return None
    values = list(document.values())
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        rows = [
            dict(zip(map(str, document["columns"]), row, strict=False))
            for row in document["data"]
            if isinstance(row, list)
        ]
        return rows, [({}, row) for row in rows]
    if all(isinstance(value, list) and value and isinstance(value[0], dict) for value in values):
        return document, [({"run": run}, row) for run, listed in document.items() for row in listed]
    if not all(isinstance(value, dict) and value for value in values):
        return None
    if all(key.isdigit() for key in values[0]):
        rows = [{column: cells.get(at) for column, cells in document.items()} for at in values[0]]
        return rows, [({}, row) for row in rows]
    alike = all(value.keys() & values[0].keys() for value in values)
    return (document, [({"case": key}, row) for key, row in document.items()]) if alike else None


def _listed_rows(document: Any) -> list[Any] | None:
    if isinstance(document, list):
        return document
    for key in ("rows", "results", "data", "records", "items", "samples", "examples", "evaluations", "cases"):
        value = document.get(key) if isinstance(document, dict) else None
        if isinstance(value, list) and value and isinstance(value[0], dict):
            return value
    return None


def _json(path: Path, text: str) -> Grid:
    first, _, rest = text.strip().replace("\r", "\n").partition("\n")
    document = None
    if not (rest and first.rstrip().endswith("}") and first.startswith("{")):
        document = parse_json(text, path, faithful=True)
    records, given = _listed_rows(document), []
    if records is None and (keyed := _keyed_rows(document)):
        document, given, records = keyed[0], [cells for cells, _ in keyed[1]], [row for _, row in keyed[1]]
    if records is not None:
        numbered = [(f"row {at + 1}", record) for at, record in enumerate(records)]
    else:
        numbered = [("line 1", document)] if document is not None else list(json_lines(path, faithful=True))
    rows = []
    for at, (place, record) in enumerate(numbered):
        if not isinstance(record, dict):
            raise InputError(path, "each row should be a JSON object", place)
        rows.append(Row(place, at, dict(_flat(cleaned((given[at] if given else {}) | record)))))
    columns = list(dict.fromkeys(column for row in rows for column in row.cells))
    kind = "lines" if records is None else "json"
    return Grid(kind, columns, rows, [record for _, record in numbered], document=document)
