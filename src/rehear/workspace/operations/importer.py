"""Storing the runs of one source after another, and telling what changed."""

import secrets
import time
from collections import deque
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from rehear.files.text import named_encoding, reading_as, windows_1252_notice
from rehear.files.urls import address_of
from rehear.formats.discover import FoundSource
from rehear.formats.source import Source
from rehear.model.errors import InputError
from rehear.model.ledger import EarlierVersion
from rehear.model.records import Origin, Run, Trial
from rehear.model.text import count, first_few, storable
from rehear.store.run_writer import RunWriter
from rehear.store.runs import StoredRun
from rehear.workspace.operations.earlier_versions import lost_by_replacing
from rehear.workspace.operations.harness_watch import HarnessWatch
from rehear.workspace.operations.kept_readings import KeptReading, kept_notice, kept_readings
from rehear.workspace.operations.other_readings import as_stored, other_readings
from rehear.workspace.operations.outdated_runs import has_earlier_reading, is_noted_as_kept, outdated_readings
from rehear.workspace.operations.ready_trials import Incoming, ReadyTrial, StoredNames, read_ready
from rehear.workspace.operations.run_naming import RunNaming
from rehear.workspace.operations.workers import Workers
from rehear.workspace.state.open_store import OpenStore

Progress = Callable[[str, float], None]
"""Takes a file's name and the share of it that is done."""
_REPEAT_LIMIT = 2**31
_SALT_BYTES = 16
_READ_AHEAD_SECONDS = 0.01


def no_progress(name: str, share: float) -> None:
    """Show no progress."""


@dataclass
class Imported:
    """What an import did."""

    runs: dict[str, str] = field(default_factory=dict)
    """Each run that the sources hold, and what happened to it."""
    unchanged: set[str] = field(default_factory=set)
    notices: list[str] = field(default_factory=list)
    reused_names: dict[str, str] = field(default_factory=dict)
    """By stored name: the name that a new run is to be shown under, where a renamed run is stored under that."""


@dataclass
class _IncomingRun:
    """A run whose trials are being stored."""

    run: Run
    writer: RunWriter
    harness: HarnessWatch = field(default_factory=HarnessWatch)

    def with_notes(self, on_encoding: list[str]) -> Run:
        """Return the run with all its notes, once its trials have been read."""
        notes = dict.fromkeys([*on_encoding, *self.run.notes, *self.harness.notes()])
        return self.run.model_copy(update={"notes": tuple(notes)})


class _SeveralRunsError(Exception):
    """A source that was given one name holds several runs, so it is read again with the name as their prefix."""


class Importer:
    """Stores sources, within a transaction of the runs file that the caller has begun."""

    def __init__(
        self,
        store: OpenStore,
        name: str | None = None,
        progress: Progress = no_progress,
        workers: Workers | None = None,
    ) -> None:
        self._workers = workers or Workers()
        self._store = store
        self._name = None if name is None else storable(name)
        self._names = store.names
        self._progress = progress
        self._unfinished: list[RunWriter] = []
        self.imported = Imported()
        self._naming = RunNaming(store, self._name, self.imported.runs, self.imported.reused_names)
        self.earlier_versions: list[EarlierVersion] = []
        """What the replaced runs lost. The caller adds these to the ledger before it commits."""

    def take(self, found: FoundSource) -> None:
        """Store a source's runs, unless the store has them as they are and as today's reader reads them.

        A path that was imported before is read with the same column mapping and encoding, unless others are named.
        Where today's reader refuses a stored source or asks about it, the source keeps the reading that it has.
        """
        mapping = dict(found.source.mapping) if found.format.takes_mapping else {}
        others = other_readings(found, self._store.runs_file.runs().values())
        if mapped := self._as_mapped_before(found, others):
            found, others = mapped, []
        try:
            self._take_in_format(found, others)
        except InputError as refusal:
            self._discard_unfinished()
            stored = self._store.runs_file.runs().values()
            # Other options, or another name, ask for a new reading.
            wanted = [known for known in stored if self._has_options(known, mapping, named_encoding())]
            readings = kept_readings(found, wanted)
            if not readings or not all(self._keep(reading, found) for reading in readings):
                raise
            if not self._have_just_noted_keeping([known.run.name for reading in readings for known in reading.runs]):
                self.imported.notices.append(kept_notice(found.source.path, refusal))

    def _have_just_noted_keeping(self, names: list[str]) -> bool:
        """Tell whether some runs were stored anew with their reader's own note that it kept their reading."""
        stored = self._store.runs_file.runs()
        return self.imported.unchanged.isdisjoint(names) and all(is_noted_as_kept(stored[name]) for name in names)

    def _keep(self, reading: KeptReading, refused: FoundSource) -> bool:
        """Take a source in the format that it was stored in, or else leave its runs alone. False if neither will do."""
        if reading.found.format is not refused.format:
            try:
                self._take_in_format(reading.found, [])
            except InputError:
                self._discard_unfinished()
            else:
                return True
        if reading.is_unchanged:
            self._report_unchanged(reading.runs, reading.found.source.path)
        return reading.is_unchanged

    def _new_writer(self, name: str) -> RunWriter:
        self._unfinished.append(RunWriter(self._store.runs_file, self._names.stored(name)))
        return self._unfinished[-1]

    def _name_of(self, writer: RunWriter) -> str:
        return self._names.shown(writer.name)

    def _add_graded(self, writer: RunWriter, trial: Trial) -> bool:
        """Store a trial with what the ledger adds to it. Returns False if the run has its case and repeat already."""
        name = self._name_of(writer)
        return writer.add(self._store.ledger.additions.graded(self._store.as_trial_of(name, trial), name))

    def _discard_unfinished(self) -> None:
        """Remove what was written of the runs of a reading that has been given up."""
        while self._unfinished:
            self._store.runs_file.remove(self._unfinished.pop().id)

    def _take_in_format(self, found: FoundSource, others: list[StoredRun]) -> None:
        """Store a source as its format reads it. `others` are the runs that other formats read from it."""
        source = found.source
        stored = {
            name: known
            for name, known in self._store.runs_file.runs().items()
            if known.origin.format == found.format.name
        }
        path = address_of(source.path)
        earlier = [known for known in stored.values() if known.origin.path == path]
        mapping = dict(source.mapping) if found.format.takes_mapping else {}
        encoding = named_encoding()
        if earlier and not mapping:
            mapping = source.mapping = earlier[-1].origin.mapping
        if earlier and not encoding:
            encoding = earlier[-1].origin.encoding
        source.stored_earlier = any(
            known.origin.mapping == mapping
            and self._naming.is_as_wanted(known)
            and has_earlier_reading(known, found.format.version)
            for known in earlier
        )
        if others and not earlier:
            # Nothing gives way to a reading that turns out to fail.
            with reading_as(encoding):
                deque(found.format.read(source), maxlen=0)
        decided_others = self._remove_undecided(others)
        with reading_as(encoding) as guessed_files:
            digest = found.format.digest(source)
            origin = Origin(
                path=path,
                key="",
                format=found.format.name,
                digest=digest,
                mapping=mapping,
                encoding=encoding,
                reader=found.format.version,
            )
            if unchanged := self._unchanged_runs(origin, stored, earlier):
                for outdated in outdated_readings(unchanged, origin):
                    self._read_again(found, outdated)
                self._report_unchanged(unchanged, source.path)
                return
            keys = self._read_and_write(found, origin, guessed_files)
        if self._name is None:
            self.imported.notices += [
                f"{source.path} no longer holds the run {known.run.name}; the store keeps it."
                for known in earlier
                if known.origin.key not in keys
            ]
        self.imported.notices += [notice for name, notice in decided_others.items() if name not in self.imported.runs]

    def _as_mapped_before(self, found: FoundSource, others: list[StoredRun]) -> FoundSource | None:
        """Return a file as the table that the user once mapped it as, unless it is now given a name of its own."""
        path = address_of(found.source.path)
        mapped = [known for known in others if known.origin.mapping and known.origin.path == path]
        if not mapped or self._name not in (
            None,
            *(name for known in mapped for name in self._naming.every_name(known)),
        ):
            return None
        self.imported.notices.append(
            f"{found.source.path} is read with the --map that it had before. "
            f"To read it as {found.format.name}, import it with --run and a new name."
        )
        return as_stored(mapped[-1], found.source.path)

    def _remove_undecided(self, others: list[StoredRun]) -> dict[str, str]:
        """Remove the runs that read a source in another format, where the new reading takes their place.

        It does not if they have decisions, or if the user chose their mapping or the new run's name.
        Returns a notice on each one with decisions, by its name.
        """
        runs_file = self._store.runs_file
        notices = {}
        for known in others:
            name = known.run.name
            read_as = known.origin.format.partition(" (")[0]
            if decided := len(runs_file.slots(known.id, list(self._store.ledger.decisions_by_item))):
                notices[name] = (
                    f"The run {name} reads {Path(known.origin.path).name} as {read_as}. It is kept, "
                    f"with the decisions on {count(decided, 'item')}, which do not count in the new reading."
                )
            elif not known.origin.mapping and self._name is None:
                runs_file.remove(known.id)
                self.imported.notices.append(f"Removed the run {name}: it was read as {read_as}, and had no decisions.")
        return notices

    def _unchanged_runs(
        self, origin: Origin, stored: dict[str, StoredRun], earlier: list[StoredRun]
    ) -> list[StoredRun]:
        """Return the stored runs that came from the same content as a source, or none if it is new to the store."""
        same = [known for known in stored.values() if self._is_same(known, origin)]
        if not same or len(same) < same[0].origin.runs:
            return []
        # What this path held before must go, even if its new content is in the store under another path.
        if self._name is None and earlier and not any(known.origin.path == origin.path for known in same):
            return []
        return same

    def _has_options(self, known: StoredRun, mapping: Mapping[str, str], encoding: str) -> bool:
        """Tell whether a run was stored with whichever of a name, a mapping and an encoding are now given."""
        read_alike = mapping in ({}, known.origin.mapping) and encoding in ("", known.origin.encoding)
        return self._naming.is_as_wanted(known) and read_alike

    def _is_same(self, known: StoredRun, origin: Origin) -> bool:
        return known.origin.has_digest(origin.digest) and self._has_options(known, origin.mapping, origin.encoding)

    def _report_unchanged(self, runs: list[StoredRun], file: Path) -> None:
        for known in runs:
            is_moved = known.origin.path != address_of(file)
            change = f"unchanged ({file.name} has the same content)" if is_moved else "unchanged"
            # An earlier source of this import may have just stored the run, and then that is what happened to it.
            change = self.imported.runs.setdefault(known.run.name, change)
            if change.startswith("unchanged"):
                self.imported.unchanged.add(known.run.name)

    def _read_again(self, found: FoundSource, runs: dict[str, StoredRun]) -> None:
        """Store runs anew as today's reader reads their source. `runs` are by their names within it.

        They keep their stored names and their origins, with the digests of any written-back copies.
        """
        origin = next(iter(runs.values())).origin
        file = found.source.path
        # A source that has been renamed is read as it was, so that its runs can be recognised.
        source = replace(found.source, mapping=origin.mapping, name=Source(Path(origin.path)).stem, stored_earlier=True)
        source.progress = lambda share: self._progress(file.name, share)
        incoming_runs: dict[str, _IncomingRun] = {}
        with reading_as(origin.encoding) as guessed_files, self._workers:
            for record in self._read(found._replace(source=source), incoming_runs):
                if not isinstance(record, Run):
                    if record.run in incoming_runs:
                        self._add_trial(incoming_runs[record.run], record, file)
                elif record.name in incoming_runs:
                    incoming_runs[record.name].run = record
                elif record.name in runs:
                    writer = self._new_writer(runs[record.name].run.name)
                    incoming_runs[record.name] = _IncomingRun(record, writer)
        update = {"reader": found.format.version, "additions": self._store.ledger.additions.count}
        for key, incoming in incoming_runs.items():
            run = incoming.with_notes(_encoding_notes(guessed_files, file))
            self._finish_run(run, incoming.writer, runs[key].origin.model_copy(update=update), replaced=runs[key])

    def _read_and_write(self, found: FoundSource, origin: Origin, guessed_files: Collection[str]) -> list[str]:
        source = found.source
        source.progress = lambda share: self._progress(source.path.name, share)
        source.progress(0)
        try:
            return self._read_once(found, origin, guessed_files)
        except _SeveralRunsError:
            self._naming.is_prefix = True
            return self._read_once(found, origin, guessed_files)

    def _read_once(self, found: FoundSource, origin: Origin, guessed_files: Collection[str]) -> list[str]:
        incoming_runs: dict[str, _IncomingRun] = {}
        with self._workers:
            records = self._read(found, incoming_runs)
            return self._write(records, incoming_runs, origin, found.source.path, guessed_files)

    def _read(self, found: FoundSource, incoming_runs: dict[str, _IncomingRun]) -> Iterator[Incoming]:
        """Return a source's records, for a caller that enters each run in `incoming_runs` as it comes."""

        def stored_names() -> StoredNames | None:
            # What the ledger adds to a trial must be added before it is packed.
            if self._store.ledger.additions.count:
                return None
            return {key: incoming.writer.name for key, incoming in incoming_runs.items()}

        return _read_ahead(read_ready(found.format, found.source, stored_names, self._workers))

    def write(self, records: Iterator[Run | Trial], origin: Origin, file: Path) -> None:
        """Store records that no format has read."""
        self._write(records, {}, origin, file, guessed_files=())

    def _write(
        self,
        records: Iterator[Incoming],
        incoming_runs: dict[str, _IncomingRun],
        origin: Origin,
        file: Path,
        guessed_files: Collection[str],
    ) -> list[str]:
        """Store a source's records, and return the source's names for its runs.

        `guessed_files` are those read as Windows-1252 unasked. It fills as the records are read.
        """
        stored = self._store.runs_file.runs()
        additions = self._store.ledger.additions
        for record in records:
            if not isinstance(record, Run):
                self._add_trial(incoming_runs[record.run], record, file)
            elif record.name in incoming_runs:
                incoming_runs[record.name].run = record
            else:
                writers = [incoming.writer for incoming in incoming_runs.values()]
                incoming_runs[record.name] = self._begin_run(record, writers, origin, stored, file)
        if not incoming_runs:
            raise InputError(file, "it holds no runs")
        encoding_notes = _encoding_notes(guessed_files, file)
        for key, incoming in incoming_runs.items():
            run = incoming.with_notes(encoding_notes)
            run_origin = origin.model_copy(
                update={"key": key, "runs": len(incoming_runs), "additions": additions.count}
            )
            self._finish_run(run, incoming.writer, run_origin, replaced=stored.get(self._name_of(incoming.writer)))
        return list(incoming_runs)

    def _begin_run(
        self, run: Run, begun: list[RunWriter], origin: Origin, stored: dict[str, StoredRun], file: Path
    ) -> _IncomingRun:
        if self._name and begun and not self._naming.is_prefix:
            self._discard_unfinished()
            raise _SeveralRunsError
        taken = {*self.imported.runs, *map(self._name_of, begun)}
        name = self._naming.name_for(run, origin, stored, taken, file)
        return _IncomingRun(run, self._new_writer(name))

    def _add_trial(self, incoming: _IncomingRun, trial: Trial | ReadyTrial, file: Path) -> None:
        if isinstance(trial, ReadyTrial):
            case, repeat = trial.packed.case, trial.packed.repeat
            is_stored = 0 <= repeat < _REPEAT_LIMIT and incoming.writer.add_packed(trial.packed)
            incoming.harness.count(trial.failures)
        else:
            case, repeat = trial.case, trial.repeat
            is_stored = 0 <= repeat < _REPEAT_LIMIT and self._add_graded(incoming.writer, trial)
            incoming.harness.see(trial)
        if not is_stored:
            raise InputError(
                file, "it is there twice, or its repeat is out of range", f"case {case!r}, repeat {repeat}"
            )

    def _finish_run(self, run: Run, writer: RunWriter, origin: Origin, replaced: StoredRun | None) -> None:
        name = self._name_of(writer)
        for canary in self._store.ledger.additions.canaries(name):
            self._add_graded(writer, canary)
        writer.index(run)
        if replaced:
            self.imported.runs[name] = self._describe_replacement(replaced, writer.id, origin)
            salt = replaced.salt
            if not self._is_only_read_anew(replaced, origin):
                lost = lost_by_replacing(self._store.runs_file, replaced, run, writer)
                self.earlier_versions += (one.changed(reread=replaced.origin.digest == origin.digest) for one in lost)
        else:
            self.imported.runs[name] = "imported"
            salt = secrets.token_hex(_SALT_BYTES)
        writer.finish(run, origin, salt)
        self._unfinished.remove(writer)

    def _is_only_read_anew(self, old: StoredRun, origin: Origin) -> bool:
        """Tell whether the same content is read by a better reader, or with other options before anyone reviewed it."""
        if old.origin.digest != origin.digest or not origin.digest:
            return False
        is_reviewed = any(decision.place.run == old.run.name for decision in self._store.ledger.decisions)
        return old.origin.mapping == origin.mapping or not is_reviewed

    def _describe_replacement(self, old: StoredRun, new_id: int, origin: Origin) -> str:
        by_newer_reader = old.origin.reader < origin.reader
        added, gone = self._store.runs_file.added_and_gone(old.id, new_id, by_newer_reader=by_newer_reader)
        old_path = "" if old.origin.path == origin.path else f", was {old.origin.path}"
        changes = ""
        if added or gone:
            detached = self._detached_items(old.id, new_id)
            kept = f"; decisions on {count(detached, 'item')} no longer apply, and are kept" if detached else ""
            changes = f"{count(added, 'judgement')} new or changed, {gone:,} gone{old_path}{kept}"
        if by_newer_reader and old.origin.digest == origin.digest:
            return f"read again, as this rehear reads more of it ({changes or 'every decision still applies'})"
        return f"replaced ({changes or f'same transcripts and questions, grades read anew{old_path}'})"

    def _detached_items(self, old_id: int, new_id: int) -> int:
        """Return how many items with decisions an old run has, and the new one lacks."""
        runs_file = self._store.runs_file
        items = list(self._store.ledger.decisions_by_item)
        return len(runs_file.slots(old_id, items).keys() - runs_file.slots(new_id, items).keys())


def _read_ahead(records: Iterator[Incoming]) -> Iterator[Incoming]:
    """Yield the records, having read them in short batches.

    Reading and storing by turns evict each other from the processor's caches, which costs a large import 6% or
    more. A batch is bounded by time, so it holds little memory however large its trials are.
    """
    batch: list[Incoming] = []
    deadline = time.perf_counter() + _READ_AHEAD_SECONDS
    for record in records:
        batch.append(record)
        if time.perf_counter() > deadline:
            yield from batch
            batch = []
            deadline = time.perf_counter() + _READ_AHEAD_SECONDS
    yield from batch


def _encoding_notes(guessed_files: Collection[str], source: Path) -> list[str]:
    """Return a note on a source's files that were read as Windows-1252. A note may be published, so paths are short."""
    if not guessed_files:
        return []
    paths = sorted(Path(file) for file in guessed_files)
    names = [path.relative_to(source).as_posix() if source in path.parents else path.name for path in paths]
    return [storable(windows_1252_notice(first_few(names)))]
