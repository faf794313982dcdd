"""Carrying a ledger between stores."""

import shlex
from dataclasses import dataclass
from pathlib import Path

from rehear.documents.ledger_file import ledger_text, parse_ledger, stated_ids
from rehear.files.atomic import write_text
from rehear.files.json_data import json_lines
from rehear.files.text import os_errors
from rehear.model.errors import InputError, StoreError
from rehear.model.ledger import Decision, Entry
from rehear.store.database import LostError, ReadOnlyError
from rehear.store.plain_tables import refuse_to_replace
from rehear.workspace.operations.importing import take_in_additions
from rehear.workspace.operations.output_files import JSON, JSON_LINES, refuse_other_extension
from rehear.workspace.operations.sampling import conflicts, ensure_drawn
from rehear.workspace.operations.settling import advance_audits
from rehear.workspace.state.open_store import OpenStore


@dataclass(frozen=True)
class Exported:
    """What an export did."""

    entries: int
    notices: list[str]


def export(store: OpenStore, target: Path, *, force: bool = False) -> Exported:
    """Write the ledger to a file. It replaces an export with entries that the store lacks only by `force`.

    It needs only to read the ledger, as a backup matters most when the rest of the store is in trouble.
    """
    _refuse_target(store, target, force)
    # Before any draw, which would compete with the target's once that is merged.
    notices = _refuse_fuller_export(store, target, force)
    notices += _draw_if_possible(store)
    entries = store.ledger_file.all_as_stored()
    write_text(target, ledger_text(entries))
    return Exported(len(entries), notices)


def _refuse_fuller_export(store: OpenStore, target: Path, force: bool) -> list[str]:
    """Raise if the target holds entries that the store lacks. With `force`, return a notice instead."""
    in_target = _ids_in(target) or set()
    store.read_ledger()
    lacking = in_target.difference(entry.id for entry in store.ledger.entries)
    if not lacking:
        return []
    how_many = "1 entry" if len(lacking) == 1 else f"{len(lacking):,} entries"
    if force:
        return [f"The file that was replaced held {how_many} that this store lacks."]
    raise InputError(
        target,
        f"it holds {how_many} that this store lacks, so it was not replaced. Run "
        f"`rehear merge {shlex.quote(str(target))}` first, choose another name, or add --force to replace it anyway",
    )


def _refuse_target(store: OpenStore, target: Path, force: bool) -> None:
    """Raise if an export would replace a store's file or a source, or have a misleading name."""
    try:
        store.refuse_to_overwrite(target)
    except StoreError:
        if not force and _ids_in(target) is None:
            cause = "it is no export, and may be a source of this store, whose runs cannot be read"
            raise InputError(target, f"{cause}; choose another name, or add --force") from None
    refuse_other_extension(target, JSON_LINES, JSON)
    with os_errors(target):
        refuse_to_replace(target)


def _ids_in(target: Path) -> set[str] | None:
    """Return the ids of the entries in a file, or None if it is no export."""
    if not target.is_file():
        return None
    with os_errors(target), target.open("rb") as file:
        return stated_ids(file)


def _draw_if_possible(store: OpenStore) -> list[str]:
    """Draw every run, so that whoever merges the export reviews the same sample. Returns a notice if it cannot."""
    try:
        ensure_drawn(store, store.runs)
    except StoreError as error:
        cause = "The store is read-only." if isinstance(error, ReadOnlyError) else str(error)
        return [f"The export holds the whole ledger, but no sample for a run that had none drawn yet. {cause}"]
    return []


def start_lost_ledger(lost: LostError, paths: list[Path]) -> str:
    """Let a missing or empty ledger start again, if there are good exports to fill it. Returns a notice."""
    _read_exports(paths)
    lost.start_again()
    return f"{lost.path} was damaged (missing or empty), and was started again. It holds only what was merged now."


def _read_exports(paths: list[Path]) -> dict[str, Entry]:
    return {entry.id: entry for path in paths for entry in parse_ledger(json_lines(path), path)}


@dataclass(frozen=True)
class Merged:
    """What a merge did."""

    added: int
    known: int
    """Entries that the store had already."""
    waiting: int
    """Added decisions about items that this store has not imported. They count once it has."""
    notices: list[str]
    """What the stores disagree on."""


def merge(store: OpenStore, paths: list[Path]) -> Merged:
    """Add the entries of exported ledgers that the store lacks. If any file is bad, nothing is added."""
    incoming = _read_exports(paths)
    store.refresh()
    known_ids = {entry.id for entry in store.ledger.entries}
    new_entries = [entry for entry in incoming.values() if entry.id not in known_ids]
    store.ledger_file.append_as_stored(new_entries)
    store.follow_renames()
    take_in_additions(store)
    advance_audits(store)
    new_decisions = [entry for entry in new_entries if isinstance(entry, Decision)]
    return Merged(
        added=len(new_entries),
        known=len(incoming) - len(new_entries),
        waiting=_count_waiting(store, new_decisions),
        notices=[*conflicts(store), *store.name_clashes()],
    )


def _count_waiting(store: OpenStore, decisions: list[Decision]) -> int:
    """Return how many of these decisions are about an item that no run of the store holds."""
    items = {decision.item for decision in decisions}
    held: set[str] = set()
    for run in store.runs.values():
        held.update(store.runs_file.slots(run.id, items))
    return sum(1 for decision in decisions if decision.item not in held)
