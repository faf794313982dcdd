"""The ledger as JSON Lines: sorted, so that two exports differ only where the ledgers do."""

from collections.abc import Iterable, Iterator
from typing import Any

from rehear.files.shape_errors import reading
from rehear.model.errors import InputError
from rehear.model.identity import canonical_json
from rehear.model.ledger import ENTRY_TYPES, Entry

VERSION = 1
_START = "rehear_ledger"
_END = {"end": True}


def ledger_text(entries: Iterable[Entry]) -> str:
    """The first and last lines never change, so that git can merge two exports as a union of lines."""
    ordered = sorted(entries, key=lambda entry: (entry.KIND, getattr(entry, "item", ""), entry.time, entry.id))
    lines = [{_START: VERSION}, *({"id": e.id, "kind": e.KIND, **e.content()} for e in ordered), _END]
    return "".join(canonical_json(line) + "\n" for line in lines)


def parse_ledger(lines: Iterator[tuple[str, Any]], file: object) -> list[Entry]:
    place, first = next(lines, ("line 1", None))
    if not isinstance(first, dict) or not isinstance(first.get(_START), int):
        raise InputError(file, "this is not a ledger written by `rehear export`", place)
    if first[_START] > VERSION:
        raise InputError(file, f"it was written by a newer rehear (format {first[_START]}); upgrade rehear", place)
    entries, ended = [], False
    for place, data in lines:
        ended = data == _END
        if ended or data == first:
            continue
        with reading(file, place):
            claimed, kind = data.pop("id"), data.pop("kind")
            if kind not in ENTRY_TYPES:
                raise InputError(file, f"unknown kind of entry {kind!r}", place)
            entries.append(ENTRY_TYPES[kind].model_validate(data))
        if entries[-1].id != claimed:
            raise InputError(file, f"the id {claimed} belongs to other content: the entry was altered", place)
    if not ended:
        raise InputError(file, "the file is cut off: its closing line is missing", place)
    return entries
