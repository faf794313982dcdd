"""The ledger file: small, append-only, and impossible to rebuild.

It also holds the leases. A lease names the item that an open app shows, so that other apps hand out other items.
"""

import json
import os
import platform
import time
from collections.abc import Collection, Iterable
from contextlib import suppress
from itertools import chain
from pathlib import Path

from pydantic import ValidationError

from rehear.model.errors import StoreError
from rehear.model.identity import canonical_json
from rehear.model.ledger import ENTRY_TYPES, Entry
from rehear.model.newer_records import ledger_format_for
from rehear.store.database import NEW_RECORDS, Database, Schema

SCHEMA = Schema(
    file="ledger.db",
    application_id=0x52484C47,  # "RHLG"
    # A rollback journal leaves one file, so a copy of it is a whole backup.
    journal="delete",
    migrations=[
        """
        create table entries (
            seq integer primary key, id text not null unique, kind text not null, content text not null
        );
        create trigger entries_keep before delete on entries begin select raise(abort, 'append-only'); end;
        create trigger entries_stay before update on entries begin select raise(abort, 'append-only'); end;
        create table leases (holder text primary key, item text not null, until real not null)
        """,
        NEW_RECORDS,
        NEW_RECORDS,
    ],
    remedy=(
        "Put a backup of it in its place. Or move it away if it is there, and run `rehear merge` on an export. "
        "With neither, move the store's folder away, and import again or give `rehear sync` your team's address."
    ),
    irreplaceable=True,
    later_files=["runs.db"],
)
_LEASE_SECONDS = 600
_FRESH_SECONDS = 5
_LEASE_PATIENCE = 0.25
"""Seconds that a key press may wait for the lock in order to take a lease."""


class LedgerFile(Database):
    """A store's open ledger file."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder, SCHEMA)
        # Names this app in the leases. `_is_running` reads the process and the machine back from it.
        self._holder = f"{id(self)} {os.getpid()} {platform.node()}"

    def append(self, entries: Iterable[Entry]) -> None:
        """Add the entries that are not there yet. They are durable on return, or when an enclosing `writing` ends."""
        entries = list(entries)
        rows = [(entry.id, entry.KIND, canonical_json(entry.content())) for entry in entries]
        with self.writing():
            if (version := ledger_format_for(entries)) > 1:
                self.require_format(version)
            self.run_many("insert or ignore into entries (id, kind, content) values (?, ?, ?)", rows)

    def since(self, seq: int) -> tuple[list[Entry], int]:
        """Return the entries after a sequence number, and the number to ask with next time."""
        rows = self.rows("select seq, id, kind, content from entries where seq > ? order by seq", seq)
        try:
            entries = [ENTRY_TYPES[kind].stored(content, id_) for _, id_, kind, content in rows]
        except (KeyError, ValidationError) as error:
            raise self.unreadable("an entry") from error
        last_seq = rows[-1][0] if rows else seq
        return entries, last_seq

    def ids_since(self, seq: int) -> dict[str, int]:
        """Return the sequence number, by id, of each entry after one. They count from 1, and none is left out."""
        return dict(self.rows("select id, seq from entries where seq > ?", seq))

    def with_ids(self, ids: Collection[str]) -> list[Entry]:
        """Return those of some entries that the ledger has."""
        sql = "select entries.id, kind, content from json_each(?) cross join entries on entries.id = value"
        try:
            return [ENTRY_TYPES[kind].stored(content, id_) for id_, kind, content in self.rows(sql, json.dumps([*ids]))]
        except (KeyError, ValidationError) as error:
            raise self.unreadable("an entry") from error

    def take_lease(self, candidates: Iterable[tuple[int, str]]) -> int | None:
        """Give up this app's lease, and take one on a candidate: a slot and its item. Return the slot, if any.

        It takes the first whose item no other app has open, or else the very first. A lease only steers who is
        handed what, so if the ledger is busy or read-only a slot is still returned.
        """
        remaining = iter(candidates)
        chosen = next(remaining, None)
        with suppress(StoreError), self.writing(patience=_LEASE_PATIENCE):
            if chosen is not None:
                leased = self._leased_by_others()
                chosen = next((pair for pair in chain([chosen], remaining) if pair[1] not in leased), chosen)
            self._move_lease(chosen[1] if chosen else None)
        return chosen[0] if chosen else None

    def lease_first_free(self, items: Iterable[str]) -> None:
        """Move this app's lease to the first of some items that no other app has open, if there is one."""
        with self.writing():
            leased = self._leased_by_others()
            if free := next((item for item in items if item not in leased), None):
                self._move_lease(free)

    def _move_lease(self, item: str | None) -> None:
        """Lease an item, or none. Nothing is written if this app has only just leased it."""
        now = time.time()
        sql = "select 1 from leases where holder = ? and item = ? and until > ?"
        if self.rows(sql, self._holder, item, now + _LEASE_SECONDS - _FRESH_SECONDS):
            return
        self.run("delete from leases where holder = ? or until < ?", self._holder, now)
        if item:
            self.run("insert into leases values (?, ?, ?)", self._holder, item, now + _LEASE_SECONDS)

    def _leased_by_others(self) -> set[str]:
        sql = "select holder, item from leases where holder != ? and until >= ?"
        return {item for holder, item in self.rows(sql, self._holder, time.time()) if _is_running(holder)}


def _is_running(holder: str) -> bool:
    """Say whether a lease's holder may still be running. Only a process on this machine can be known to be gone."""
    _, pid, host = holder.split(" ", 2)
    if host != platform.node() or os.name != "posix":
        return True
    try:
        # Signal 0 does nothing but check that the process exists.
        os.kill(int(pid), 0)
    except ProcessLookupError:
        return False
    except OSError:
        # It may exist, and belong to another user.
        return True
    return True
