"""Making a ledger and a team's database hold the same entries.

Both are sets, so this is a union, and nothing about it is kept between connections. Whatever is cut off, or lost with a
server that was restored from a backup, is simply missing from one side the next time.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from pydantic import ValidationError

from rehear.documents.ledger_file import VERSION
from rehear.model.errors import TeamError
from rehear.model.identity import canonical_json
from rehear.model.ledger import ENTRY_TYPES, Entry
from rehear.model.newer_records import ledger_format_for
from rehear.store.ledger import LedgerFile
from rehear.store.team.rows import EntryRow
from rehear.store.team.team_file import TeamFile

if TYPE_CHECKING:
    from rehear.store.team.server import TeamServer

_A_BATCH = 5000


class EntryExchange:
    """One connection's exchange. Call `receive` before the first `send`. No local lock is held during a request."""

    def __init__(self, server: TeamServer, ledger_file: LedgerFile, team_file: TeamFile) -> None:
        self._server = server
        self._ledger_file = ledger_file
        self._team_file = team_file
        self._seen: str | None = None
        self._on_server: set[str] = set()
        self._here: set[str] = set()
        self._unsent: list[str] = []
        self.entries_here = 0
        """How many entries the ledger had when it was last looked at."""
        self.refused: list[str] = []
        """The role that added each entry whose content is not what its id stands for."""

    def receive(self) -> list[Entry]:
        """Add the entries that the ledger lacks, all at once, and return them."""
        roles, moment = self._server.news(self._seen)
        self._look_at_ledger()
        missing = [id_ for id_ in roles if id_ not in self._here]
        entries = []
        for row in (row for batch in _batches(missing) for row in self._server.entries(batch)):
            if entry := self._checked(row):
                entries.append(entry)
            else:
                self.refused.append(roles.pop(row.id))
        self._team_file.set_roles(roles)
        if entries:
            self._ledger_file.append(entries)
            self._look_at_ledger()
        self._on_server.update(roles)
        self._seen = moment
        return entries

    def send(self) -> int:
        """Add the entries that the server lacks, all at once, and return how many there were."""
        self._look_at_ledger()
        entries = self._ledger_file.with_ids([id_ for id_ in self._unsent if id_ not in self._on_server])
        if entries:
            self._server.add_entries([_row(entry) for entry in entries])
        self._on_server.update(self._unsent)
        self._unsent.clear()
        return len(entries)

    def _look_at_ledger(self) -> None:
        new = self._ledger_file.ids_since(self.entries_here)
        self._here.update(new)
        self._unsent += new
        self.entries_here = max(new.values(), default=self.entries_here)

    def _checked(self, row: EntryRow) -> Entry | None:
        if row.format > VERSION:
            raise TeamError(f"{self._server.title} holds an entry by a newer rehear. Upgrade rehear; nothing is lost.")
        try:
            entry = ENTRY_TYPES[row.kind].model_validate_json(row.content)
        except (KeyError, ValidationError):
            return None
        return entry if entry.id == row.id else None


def _row(entry: Entry) -> EntryRow:
    return EntryRow(entry.id, entry.KIND, canonical_json(entry.content()), ledger_format_for([entry]))


def _batches(ids: list[str]) -> Iterator[Sequence[str]]:
    return (ids[start : start + _A_BATCH] for start in range(0, len(ids), _A_BATCH))
