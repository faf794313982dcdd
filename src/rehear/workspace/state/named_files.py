"""The store's two files, read and written under the runs' shown names.

This is where stored and shown names meet. Whatever comes out of a file is given the shown names, and whatever goes in
the stored ones, so the rest of rehear knows only the shown ones.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any

from rehear.model.claims import Claim
from rehear.model.identity import evidence_id
from rehear.model.ledger import Audit, AuditStart, ClaimSet, Decision, E, Entry, RunAlias
from rehear.model.records import Trial
from rehear.store.ledger import LedgerFile
from rehear.store.runs import RunsFile, StoredRun
from rehear.workspace.state.run_names import RunNames

Rename = Callable[[str], str]


class NamedLedgerFile(LedgerFile):
    """A ledger file. An entry keeps the id of its stored form, so `replaces` means the same under any names."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self.names = RunNames()

    def append(self, entries: Iterable[Entry]) -> None:
        self.append_as_stored(map(self._as_stored, entries) if self.names else entries)

    def append_as_stored(self, entries: Iterable[Entry]) -> None:
        """Add entries that hold stored names already, as those of an export do."""
        super().append(entries)

    def all_as_stored(self) -> list[Entry]:
        """Return every entry as an export holds it."""
        entries, _ = self.since(0)
        return entries

    def as_shown(self, entry: E) -> E:
        return _with_id(_renamed(entry, self.names.shown), entry.id) if self.names else entry

    def _as_stored(self, entry: Entry) -> Entry:
        stored = _renamed(entry, self.names.stored)
        # Its maker may go on to look it up by its id.
        _with_id(entry, stored.id)
        return stored


class NamedRunsFile(RunsFile):
    """A runs file. The trials of a renamed run say under which name it is stored, where their hash holds that."""

    def __init__(self, folder: Path, names: RunNames) -> None:
        super().__init__(folder)
        self.names = names
        self._renamed: dict[int, str] = {}
        """The stored name of each renamed run, by its id."""

    def use_names(self, names: RunNames) -> None:
        self.names = names
        self._renamed.clear()

    def runs(self) -> dict[str, StoredRun]:
        runs = super().runs()
        if not self.names:
            return runs
        shown = self.names.shown
        self._renamed |= {stored.id: name for name, stored in runs.items() if shown(name) != name}
        return {shown(name): _run_renamed(stored, shown) for name, stored in runs.items()}

    def _decode_trial(self, run: int, head: str, body: str) -> Trial:
        trial = super()._decode_trial(run, head, body)
        return hashed_under(self._renamed[run], trial) if run in self._renamed else trial


def hashed_under(stored_name: str, trial: Trial) -> Trial:
    """Return a trial whose hashes hold its run's stored name, whatever name they are asked for under."""
    if trial.has_output and not trial.earlier_transcripts:
        return trial
    return trial.model_copy(update={"stored_run": stored_name})


def published_under_shown_name(trial: Trial) -> Trial:
    """Return a trial that states its own hash, if that holds a stored name which its reader will not be given."""
    if not getattr(trial, "stored_run", ""):
        return trial
    return trial.model_copy(update={"withheld": evidence_id(trial, trial.run)})


def with_own_ids(entries: Iterable[Entry]) -> list[Entry]:
    """Return entries that stand on their own under the shown names, for a reader who is not given the aliases.

    Each id is again the hash of what the entry says, and the entries that refer to it are changed to match.
    """
    by_id = {entry.id: entry for entry in entries}
    referred_first = TopologicalSorter({id_: _references(entry) for id_, entry in by_id.items()}).static_order()
    own: dict[str, Entry] = {}

    def new_id(old: str) -> str:
        return own[old].id if old in own else old

    for entry in (by_id[id_] for id_ in referred_first if id_ in by_id):
        audit = {"audit": new_id(entry.audit)} if isinstance(entry, AuditStart) else {}
        own[entry.id] = entry.changed(replaces=tuple(map(new_id, entry.replaces)), **audit)
    return [own[id_] for id_ in by_id]


def _references(entry: Entry) -> tuple[str, ...]:
    return (*entry.replaces, entry.audit) if isinstance(entry, AuditStart) else entry.replaces


def _renamed(entry: E, rename: Rename) -> E:
    """Return an entry with other names for its runs. A new kind needs nothing here if its field is called `run`."""
    fields: dict[str, Any] = {}
    match entry:
        case RunAlias():
            return entry
        case Decision():
            if (run := rename(entry.place.run)) == entry.place.run:
                return entry
            fields["place"] = entry.place.model_copy(update={"run": run})
        case Audit():
            fields["against"] = rename(entry.against)
        case AuditStart():
            fields["decided"] = tuple((rename(run), *rest) for run, *rest in entry.decided)
        case ClaimSet():
            fields["claims"] = _claims_renamed(entry.claims, rename)
    if name := vars(entry).get("run"):
        fields["run"] = rename(name)
    if not fields:
        return entry
    # Not `changed`, whose validation would triple the time that it takes to open a large ledger.
    renamed = entry.model_copy(update=fields)
    renamed.__dict__.pop("id", None)
    return renamed


def _with_id(entry: E, known_id: str) -> E:
    # This is where `cached_property` keeps its value.
    entry.__dict__["id"] = known_id
    return entry


def _claims_renamed(claims: Iterable[Claim], rename: Rename) -> tuple[Claim, ...]:
    return tuple(
        claim.model_copy(update={"value": rename(claim.value)}) if claim.kind == "last_failed" else claim
        for claim in claims
    )


def _run_renamed(stored: StoredRun, rename: Rename) -> StoredRun:
    if rename(stored.run.name) == stored.run.name and not stored.run.claims:
        return stored
    update = {"name": rename(stored.run.name), "claims": _claims_renamed(stored.run.claims, rename)}
    return replace(stored, run=stored.run.model_copy(update=update))
