"""The ledger as JSON Lines: sorted, so that two exports differ only where the ledgers do."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from rehear.files.shape_errors import reading
from rehear.model.errors import InputError
from rehear.model.identity import canonical_json
from rehear.model.ledger import ENTRY_TYPES, Decision, Entry
from rehear.model.newer_records import ledger_format_for
from rehear.model.text import escaped

VERSION = 3
"""The newest format. An export is written in the oldest that can hold its entries."""
_VERSION_KEY = "rehear_ledger"
_CLOSING_LINE = {"end": True}
_STATED_ID = re.compile(r'"id"\s*:\s*"([0-9a-f]{32})"')


def ledger_text(entries: Iterable[Entry]) -> str:
    """Return the text of an export: an opening line, an entry a line, and a closing line.

    The first and last lines say nothing of the entries but their format, so that git can merge two exports as a union.
    """
    in_order = sorted(entries, key=_export_order)
    lines: list[dict[str, Any]] = [{_VERSION_KEY: ledger_format_for(in_order)}]
    for entry in in_order:
        lines.append({"id": entry.id, "kind": entry.KIND, **entry.content()})
    lines.append(_CLOSING_LINE)
    return "".join(escaped(canonical_json(line)) + "\n" for line in lines)


def _export_order(entry: Entry) -> tuple[str, str, str, str]:
    item = entry.item if isinstance(entry, Decision) else ""
    return entry.KIND, item, entry.time, entry.id


def parse_ledger(lines: Iterator[tuple[str, Any]], file: object) -> list[Entry]:
    """Return the entries of an export, given the place and data of each line. One that is cut or altered is refused."""
    place, opening_line = next(lines, ("line 1", None))
    if not _opens_an_export(opening_line, file, place):
        raise InputError(file, "this is not a ledger written by `rehear export`", place)
    entries = []
    is_closed = False
    for place, data in lines:
        is_closed = data == _CLOSING_LINE
        # Exports that were joined have opening and closing lines in the middle.
        if not is_closed and not _opens_an_export(data, file, place):
            entries.append(_parse_entry(data, file, place))
    if not is_closed:
        raise InputError(file, "the file is cut off: its closing line is missing", place)
    return entries


def stated_ids(lines: Iterable[bytes]) -> set[str] | None:
    """Return the ids of the entries in a file, or None if it is no export.

    It also reads what `parse_ledger` refuses: an export that is cut off, altered, newer, or has git's conflict marks.
    """
    ids: set[str] = set()
    in_broken_lines: set[str] = set()
    has_opening_line = False
    for raw_line in lines:
        # Only ASCII matters here, so this is all that UTF-16 or any other encoding needs.
        line = raw_line.decode("ascii", "ignore").replace("\0", "")
        has_opening_line = has_opening_line or f'"{_VERSION_KEY}"' in line
        if not (found := _STATED_ID.findall(line)):
            continue
        try:
            data = json.loads(line)
            if has_opening_line or data["kind"] in ENTRY_TYPES:
                ids.add(data["id"])
        except (ValueError, LookupError, TypeError, RecursionError):
            in_broken_lines.update(found)
    return ids | in_broken_lines if has_opening_line or ids else None


def _opens_an_export(data: Any, file: object, place: str) -> bool:
    """Return whether a line is an opening line. Raise if it is that of a newer format."""
    version = data.get(_VERSION_KEY) if isinstance(data, dict) else None
    if isinstance(version, int) and version > VERSION:
        raise InputError(file, f"it was written by a newer rehear (format {version}); upgrade rehear", place)
    return isinstance(version, int)


def _parse_entry(data: Any, file: object, place: str) -> Entry:
    with reading(file, place):
        stated_id = data.pop("id")
        kind = data.pop("kind")
        if kind not in ENTRY_TYPES:
            raise InputError(file, f"unknown kind of entry {kind!r}", place)
        entry = ENTRY_TYPES[kind].model_validate(data)
    if entry.id != stated_id:
        raise InputError(file, f"the id {stated_id} belongs to other content: the entry was altered", place)
    return entry
