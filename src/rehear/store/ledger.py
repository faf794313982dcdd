"""The ledger file: small, append-only, and impossible to rebuild."""

import os
import platform
import time
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain
from pathlib import Path

from pydantic import ValidationError

from rehear.model.errors import StoreError
from rehear.model.identity import canonical_json
from rehear.model.ledger import ENTRY_TYPES, Entry
from rehear.store.database import Database, Schema

SCHEMA = Schema(
    file="ledger.db",
    application_id=0x52484C47,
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
        """
    ],
    remedy="Restore it from a backup, or merge an export into a new store.",
)
_LEASE_SECONDS = 600


class LedgerFile(Database):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder, SCHEMA)
        self._holder = f"{id(self)} {os.getpid()} {platform.node()}"

    def append(self, entries: Iterable[Entry]) -> None:
        """Durable when it returns, or when the enclosing `writing` does."""
        rows = [(entry.id, entry.KIND, canonical_json(entry.content())) for entry in entries]
        with self.writing():
            self.run_many("insert or ignore into entries (id, kind, content) values (?, ?, ?)", rows)

    def since(self, seq: int) -> tuple[list[Entry], int]:
        """The entries after a sequence number, and the last one's number."""
        rows = self.rows("select seq, id, kind, content from entries where seq > ? order by seq", seq)
        try:
            entries = [ENTRY_TYPES[kind].stored(content, id_) for _, id_, kind, content in rows]
        except (KeyError, ValidationError) as error:
            raise self.damaged("an entry cannot be read") from error
        return entries, rows[-1][0] if rows else seq

    def take_lease(self, candidates: Iterable[tuple[int, str]]) -> int | None:
        """Of slots and their items, take the first that no other app has open, or else the very first.

        It steers who is handed what and decides nothing, so a busy or read-only ledger does not stop it.
        """
        remaining = iter(candidates)
        chosen = next(remaining, None)
        with suppress(StoreError), self.writing(patience=0.25):
            self.run("delete from leases where holder = ? or until < ?", self._holder, time.time())
            if chosen:
                held = {item for holder, item in self.rows("select holder, item from leases") if _is_running(holder)}
                chosen = next((pair for pair in chain([chosen], remaining) if pair[1] not in held), chosen)
                self.run(
                    "insert into leases values (?, ?, ?)",
                    self._holder,
                    chosen[1],
                    time.time() + _LEASE_SECONDS,
                )
        return chosen[0] if chosen else None


def _is_running(holder: str) -> bool:
    """False only for a process on this machine that is known to be gone."""
    _, pid, host = holder.split(" ", 2)
    if host == platform.node() and os.name == "posix":
        try:
            os.kill(int(pid), 0)
        except OSError as error:
            return not isinstance(error, ProcessLookupError)
    return True
