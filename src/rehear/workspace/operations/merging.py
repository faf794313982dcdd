"""Carrying a ledger between stores."""

from dataclasses import dataclass
from pathlib import Path

from rehear.documents.ledger_file import ledger_text, parse_ledger
from rehear.files.atomic import write_text
from rehear.files.json_data import json_lines
from rehear.model.ledger import Decision
from rehear.workspace.operations.importing import take_in_additions
from rehear.workspace.operations.sampling import conflicts, ensure_drawn
from rehear.workspace.state.open_store import OpenStore


def export(store: OpenStore, target: Path) -> int:
    """Write the ledger, with the draw made, so that whoever merges it reviews the same sample."""
    store.refuse_to_overwrite(target)
    ensure_drawn(store, store.runs)
    write_text(target, ledger_text(store.entries))
    return len(store.entries)


@dataclass(frozen=True)
class Merged:
    added: int
    known: int
    waiting: int
    """Added decisions about items that this store has not imported. They count once it has."""
    notices: list[str]


def merge(store: OpenStore, paths: list[Path]) -> Merged:
    incoming = {entry.id: entry for path in paths for entry in parse_ledger(json_lines(path), path)}
    store.refresh()
    known = {entry.id for entry in store.entries}
    new = [entry for entry in incoming.values() if entry.id not in known]
    store.append(new)
    take_in_additions(store)
    items = [entry.item for entry in new if isinstance(entry, Decision)]
    here = {item for run in store.runs.values() for item in store.runs_file.slots(run.id, set(items))}
    return Merged(len(new), len(incoming) - len(new), sum(item not in here for item in items), conflicts(store))
