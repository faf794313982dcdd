"""Noticing that a suite or a rules file was edited after a run was made.

The store remembers where its suites and policies were read from, and what their files were like when each run came
in. That is about this machine, so it is in a file of its own, and is neither exported nor published.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import Field

from rehear.documents.policy_file import read_policy
from rehear.documents.suite_file import read_suite
from rehear.files.atomic import write_text
from rehear.files.json_data import read_json
from rehear.files.shape_errors import reading
from rehear.files.text import named_encoding, reading_as
from rehear.model.base import Record
from rehear.model.errors import InputError
from rehear.model.identity import content_id
from rehear.model.ledger import PolicySnapshot
from rehear.model.versions import digests, file_versions
from rehear.workspace.state.open_store import OpenStore

if TYPE_CHECKING:
    from rehear.scoring.reports.result import RunResult

_FILE = "watched.json"
_REMOVED = "removed"


class _Source(Record):
    """Where a suite or a policy was read from."""

    path: str
    encoding: str
    is_policy: bool


class _Played(Record):
    suite: _Source
    versions: dict[str, str]


class _Arrival(Record):
    """The versions of a policy's files when a run first came under them."""

    source_digest: str
    versions: dict[str, str]


class _Watched(Record):
    policies: dict[str, _Source] = Field(default_factory=dict)
    """By the hash of a policy's text."""
    played: dict[str, _Played] = Field(default_factory=dict)
    """By the path of a run's journal."""
    arrivals: dict[str, _Arrival] = Field(default_factory=dict)
    """By a run's stored name."""


# Remembering


def watch_suite(store: OpenStore, journal: Path, suite: Path, versions: Mapping[str, str]) -> None:
    """Remember which suite a run was played from."""
    with _changing(store) as watched:
        watched.played[str(journal.resolve())] = _Played(suite=_source(suite, is_policy=False), versions=dict(versions))


def watch_policy(store: OpenStore, snapshot: PolicySnapshot, path: Path) -> None:
    """Remember where a policy that was just stored lies, if it names any files."""
    if file_versions(snapshot.policy.subject):
        with _changing(store) as watched:
            watched.policies[content_id(snapshot.text)] = _source(path, is_policy=True)


def watch_runs(store: OpenStore) -> None:
    """Note what its policy's files are like now for each run that is new to them, as an imported run does not say."""
    if not (store.folder / _FILE).exists():
        return
    with _changing(store) as watched:
        files = _Files(store, watched)
        for name, stored in store.runs.items():
            key = store.names.stored(name)
            versions = files.of_policy(name)
            earlier = watched.arrivals.get(key)
            if earlier and stored.origin.has_digest(earlier.source_digest):
                versions = versions | earlier.versions
            watched.arrivals[key] = _Arrival(source_digest=stored.origin.digest, versions=versions)


def _source(path: Path, *, is_policy: bool) -> _Source:
    return _Source(path=str(path.absolute()), encoding=named_encoding(), is_policy=is_policy)


def _read(store: OpenStore) -> _Watched:
    path = store.folder / _FILE
    with reading(path):
        return _Watched.model_validate(read_json(path)) if path.exists() else _Watched()


@contextmanager
def _changing(store: OpenStore) -> Iterator[_Watched]:
    # The ledger's lock keeps two commands from overwriting each other's change.
    with store.ledger_file.writing():
        watched = _read(store)
        yield watched
        write_text(store.folder / _FILE, watched.model_dump_json())


# Comparing


def with_edits(store: OpenStore, results: Iterable["RunResult"], asked: Collection[str] = ()) -> list["RunResult"]:
    """Return results marked as not holding for any file that has changed. The user has named the versions `asked`."""
    watched = _read(store)
    files = _Files(store, watched)
    marked = []
    for result in results:
        files.unread.clear()
        then, edits = _edits(store, result.run, watched, files, asked)
        subject = {**result.subject, **{key: then[key] for key in edits if key in then}}
        notes = [*result.notes, *files.unread]
        marked.append(replace(result, subject=subject, differs=result.differs | edits, notes=notes))
    return marked


def edited_since(store: OpenStore, run: str) -> list[str]:
    """Return the names of the files, and of the parts of a suite, that have changed since a run was made."""
    watched = _read(store)
    then, edits = _edits(store, run, watched, _Files(store, watched), asked=())
    # A stated version changes with its file, and is no file itself.
    return sorted(edits.keys() & {*digests(then), *digests(edits)})


def _edits(
    store: OpenStore, run: str, watched: _Watched, files: "_Files", asked: Collection[str]
) -> tuple[dict[str, str], dict[str, str]]:
    """Return the versions under which a run was made, and the present ones that differ from them."""
    stored = store.run(run)
    given = {*asked, *(store.policy_override.subject if store.policy_override else ())}
    arrival = watched.arrivals.get(store.names.stored(run))
    then = (arrival.versions if arrival else {}) | stored.run.subject
    now = {key: value for key, value in files.of_policy(run).items() if key in then}
    played = watched.played.get(stored.origin.path)
    if played and (suite_now := files.versions(played.suite)):
        then = played.versions | then
        on_disk = dict.fromkeys(played.versions, _REMOVED) | suite_now
        now |= {key: value for key, value in on_disk.items() if key not in given}
    return then, {key: value for key, value in now.items() if then.get(key) != value and key not in asked}


class _Files:
    """The versions of suites and policies as they are on disk now. Each is read once."""

    def __init__(self, store: OpenStore, watched: _Watched) -> None:
        self._store = store
        self._watched = watched
        self._found: dict[_Source, dict[str, str] | InputError] = {}
        self.unread: dict[str, None] = {}
        """A note for each source that was asked for and could not be read."""

    def of_policy(self, run: str) -> dict[str, str]:
        """Return the versions of the files that a run's policy names: on disk if that is known, or else as stored."""
        snapshot = None if self._store.policy_override else self._store.snapshot_for(run)
        source = self._watched.policies.get(content_id(snapshot.text)) if snapshot else None
        return (self.versions(source) if source else {}) or file_versions(self._store.policy(run).subject)

    def versions(self, source: _Source) -> dict[str, str]:
        """Return the versions of a source's files, or none if it cannot be read."""
        if source not in self._found:
            self._found[source] = _read_versions(source)
        found = self._found[source]
        if isinstance(found, InputError):
            self.unread[f"It is not known whether the rules have changed since this run: {found}"] = None
            return {}
        return found


def _read_versions(source: _Source) -> dict[str, str] | InputError:
    path = Path(source.path)
    try:
        with reading_as(source.encoding, quietly=True):
            return file_versions(read_policy(path).policy.subject) if source.is_policy else read_suite(path).versions
    except InputError as error:
        return error
