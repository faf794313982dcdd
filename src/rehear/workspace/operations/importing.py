"""Bringing sources into a store: all of them, or none."""

import secrets
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from rehear.documents.policy_file import read_policy
from rehear.formats.discover import FoundSource, discover
from rehear.formats.source import NotResultsError
from rehear.model.errors import InputError, RehearError
from rehear.model.ledger import PolicySnapshot
from rehear.model.policy import Policy
from rehear.model.records import Origin, Run, Trial
from rehear.model.scale import FAIL
from rehear.model.text import count, first_few, one_line, storable
from rehear.store.database import DamagedError
from rehear.store.runs import RunWriter, StoredRun
from rehear.workspace.state.open_store import OpenStore

Progress = Callable[[str, float], None]
_SPELL = 0.01
"""Seconds. Being short, a spell holds little in memory however large its trials are."""


@dataclass
class Imported:
    runs: dict[str, str] = field(default_factory=dict)
    """Each run that the sources hold, and what happened to it."""
    unchanged: set[str] = field(default_factory=set)
    notices: list[str] = field(default_factory=list)


def import_paths(
    store: OpenStore,
    paths: list[Path],
    *,
    run: str | None = None,
    policy: Path | None = None,
    mapping: Mapping[str, str] | None = None,
    progress: Progress = lambda name, share: None,
    verify: bool = True,
) -> Imported:
    """With `verify`, a source that needs no work is a cue to look the runs file over for damage."""
    snapshot = read_policy(policy) if policy else None
    store.read_ledger()
    general = snapshot or next((s for s in store.policies() if not s.policy.runs), None)
    discovery = discover(paths, {**(general.policy.map if general else {}), **(mapping or {})})
    if run is not None and (len(discovery.found) > 1 or not run.strip()):
        raise RehearError("--run gives one source a name. Import the sources one by one, or leave it out.")

    def attempt() -> Imported:
        importer = Importer(store, run, progress)
        with store.runs_file.writing():
            for found in discovery.found:
                try:
                    importer.take(found)
                except NotResultsError as error:
                    if not found.source.searched:
                        raise
                    discovery.skipped[found.source.path] = error.cause
            if not importer.imported.runs:
                skipped = " ".join(_skipped(discovery.skipped))
                raise InputError(first_few(paths), f"no results were found. {skipped}".strip())
            if importer.imported.unchanged and verify:
                store.runs_file.check()
        return importer.imported

    try:
        imported = attempt()
    except DamagedError as error:
        if error.path != store.folder / "runs.db":
            raise
        notice = store.rebuild_runs_file()
        imported = attempt()
        imported.notices.append(notice)
    finally:
        store.runs_changed()
    imported.notices += _skipped(discovery.skipped)
    if snapshot:
        set_policy(store, snapshot)
        imported.notices += unclaimed(snapshot.policy, imported.runs)
    for name in imported.runs.keys() - imported.unchanged:
        # Sorting a large run takes seconds: better now than when the reviewer opens it.
        store.state_alone(name)
    return imported


def _skipped(skipped: dict[Path, str]) -> Iterator[str]:
    for cause in dict.fromkeys(skipped.values()):
        files = [storable(str(path)) for path in skipped if skipped[path] == cause]
        yield f"Skipped {first_few(files, 8)}: {cause}."


def unclaimed(policy: Policy, runs: Iterable[str]) -> list[str]:
    """A warning if a policy's `runs` pass all of these by."""
    if not policy.runs or any(map(policy.governs, runs)):
        return []
    return [f"The policy is for runs named {first_few(policy.runs)}, so it does not apply to {first_few(runs)}."]


def set_policy(store: OpenStore, snapshot: PolicySnapshot) -> bool:
    """Store a policy in place of any for the same runs. False if it is there already."""
    with store.ledger.writing():
        store.refresh()
        earlier = [known for known in store.policies() if set(known.policy.runs) == set(snapshot.policy.runs)]
        if [known.policy for known in earlier] == [snapshot.policy]:
            return False
        store.ledger.append([snapshot.changed(replaces=tuple(known.id for known in earlier))])
    store.refresh()
    return True


def take_in_additions(store: OpenStore) -> None:
    """Store again each run that has been given grades or canaries since it was imported."""
    store.read_ledger()
    file, additions = store.runs_file, store.additions
    if all(stored.origin.additions == additions.count for stored in file.runs().values()):
        return
    with file.writing():
        for name, stored in file.runs().items():
            origin = stored.origin.model_copy(update={"additions": additions.count})
            if not additions.concern(
                name, (head.evidence for head in file.trial_summaries(stored.id)), stored.origin.additions
            ):
                file.set_origin(stored.id, origin)
                continue
            writer = RunWriter(file, name)
            for trial in chain(file.trials(stored.id), additions.canaries(name)):
                writer.add(additions.graded(trial, name))
            writer.index(stored.run)
            writer.finish(stored.run, origin, stored.salt)
    store.runs_changed()


class _Harness:
    """Notices a run in which everything failed for one and the same reason."""

    def __init__(self) -> None:
        self._grades = 0
        self._all_bad = True
        self._reasons: Counter[str] = Counter()
        self._outputs: Counter[str] = Counter()

    def see(self, trial: Trial) -> None:
        self._all_bad = self._all_bad and all(grade.value in (None, FAIL, "0") for grade in trial.grades)
        if self._all_bad and trial.grades:
            self._grades += len(trial.grades)
            self._reasons.update((grade.error or grade.reason)[:80] for grade in trial.grades)
            said = [message.content for message in trial.messages if message.role == "assistant"]
            self._outputs[said[-1][:200] if said else ""] += 1

    def notes(self) -> tuple[str, ...]:
        for seen, what in ((self._reasons, "for the same reason"), (self._outputs, "on the same output")):
            if self._all_bad and len(seen) == 1 and seen.total() > 2 and (text := one_line(next(iter(seen)), 100)):
                return (f"The harness may be broken: all {self._grades:,} grades failed {what}: {text}",)
        return ()


def _read_ahead(records: Iterator[Run | Trial]) -> Iterator[Run | Trial]:
    """Reading and storing in short spells, and not by turns, keeps the processor's caches warm: a tenth faster."""
    spell: list[Run | Trial] = []
    until = time.perf_counter() + _SPELL
    for record in records:
        spell.append(record)
        if time.perf_counter() > until:
            yield from spell
            spell, until = [], time.perf_counter() + _SPELL
    yield from spell


class _SeveralRunsError(Exception):
    """A source that was given one name holds several runs, so it is read again with the name as their prefix."""


class Importer:
    """Writes sources within one transaction of the runs file."""

    def __init__(
        self, store: OpenStore, name: str | None = None, progress: Progress = lambda name, share: None
    ) -> None:
        self._store, self._name, self._progress = store, name and storable(name), progress
        self._several = False
        self.imported = Imported()

    def take(self, found: FoundSource) -> None:
        source, stored = found.source, self._store.runs_file.runs()
        origin = Origin(
            path=storable(str(source.path.resolve())),
            key="",
            format=found.format.name,
            digest=found.format.digest(source),
            mapping=dict(source.mapping) if found.format.takes_mapping else {},
        )
        earlier = [known for known in stored.values() if known.origin.path == origin.path]
        if earlier and not origin.mapping:
            source.mapping = earlier[-1].origin.mapping
            origin = origin.model_copy(update={"mapping": source.mapping})
        same = [name for name, known in stored.items() if self._is_same(known, origin)]
        # What this path held before must go, even if its new content is in the store under another.
        stale = self._name is None and earlier and not any(known.run.name in same for known in earlier)
        if same and len(same) >= stored[same[0]].origin.runs and not stale:
            for name in same:
                moved = stored[name].origin.path != origin.path
                self.imported.runs.setdefault(
                    name, f"unchanged ({source.path.name} has the same content)" if moved else "unchanged"
                )
            self.imported.unchanged.update(name for name in same if self.imported.runs[name].startswith("unchanged"))
            return
        source.progress = lambda share: self._progress(source.path.name, share)
        source.progress(0)
        try:
            kept = self.write(found.format.read(source), origin, source.path)
        except _SeveralRunsError:
            self._several = True
            kept = self.write(found.format.read(source), origin, source.path)
        for known in earlier if self._name is None else ():
            if known.origin.key not in kept:
                self.imported.notices.append(
                    f"{source.path} no longer holds the run {known.run.name}; the store keeps it."
                )

    def _is_same(self, known: StoredRun, origin: Origin) -> bool:
        name = known.run.name
        asked = self._name is None or name in (self._name, f"{self._name}/{known.origin.key}")
        read_alike = origin.mapping in ({}, known.origin.mapping)
        return asked and read_alike and origin.digest in (known.origin.digest, *known.origin.copies)

    def write(self, records: Iterator[Run | Trial], origin: Origin, file: Path) -> list[str]:
        """Store a source's records, and return the source's names for its runs."""
        runs_file = self._store.runs_file
        stored, additions = runs_file.runs(), self._store.additions
        runs: dict[str, Run] = {}
        writers: dict[str, RunWriter] = {}
        harnesses: dict[str, _Harness] = {}
        for record in _read_ahead(records):
            if isinstance(record, Run):
                runs[record.name] = record
                if record.name not in writers:
                    if self._name and writers and not self._several:
                        runs_file.remove(next(iter(writers.values())).id)
                        raise _SeveralRunsError
                    taken = {*self.imported.runs, *(writer.name for writer in writers.values())}
                    name = self._name_for(record, origin, stored, taken, file)
                    writers[record.name], harnesses[record.name] = RunWriter(runs_file, name), _Harness()
                continue
            writer = writers[record.run]
            if not 0 <= record.repeat < 2**31 or not writer.add(additions.graded(record, writer.name)):
                raise InputError(
                    file,
                    "it is there twice, or its repeat is out of range",
                    f"case {record.case!r}, repeat {record.repeat}",
                )
            harnesses[record.run].see(record)
        if not runs:
            raise InputError(file, "it holds no runs")
        for key, writer in writers.items():
            run = runs[key].model_copy(update={"notes": tuple(dict.fromkeys(runs[key].notes + harnesses[key].notes()))})
            for canary in additions.canaries(writer.name):
                writer.add(additions.graded(canary, writer.name))
            writer.index(run)
            before = stored.get(writer.name)
            self.imported.runs[writer.name] = self._change(before, writer.id, origin) if before else "imported"
            writer.finish(
                run,
                origin.model_copy(update={"key": key, "runs": len(runs), "additions": additions.count}),
                before.salt if before else secrets.token_hex(16),
            )
        return list(runs)

    def _name_for(self, run: Run, origin: Origin, stored: dict[str, StoredRun], taken: set[str], file: Path) -> str:
        if self._name:
            return f"{self._name}/{run.name}" if self._several else self._name
        for name, known in reversed(stored.items()):
            if (known.origin.path, known.origin.key) == (origin.path, run.name) and name not in taken:
                return name
        if run.named and run.name not in taken:
            return run.name
        folder = storable(file.resolve().parent.name)
        by_id = [f"{run.name}@{run.source_id[:6]}"] if run.source_id else []
        names = [run.name, *by_id, f"{folder}/{run.name}", f"{run.name}@{origin.digest[:6]}"]
        names += (f"{run.name}@{n}" for n in range(2, len(stored) + len(taken) + 3))
        return next(name for name in names if name not in stored and name not in taken)

    def _change(self, before: StoredRun, after: int, origin: Origin) -> str:
        file = self._store.runs_file
        new, gone = file.items_only_in(after, before.id), file.items_only_in(before.id, after)
        was = "" if before.origin.path == origin.path else f", was {before.origin.path}"
        if not new and not gone:
            return f"replaced (same transcripts and questions, grades read anew{was})"
        decided = list(self._store.decisions)
        detached = len(file.slots(before.id, decided).keys() - file.slots(after, decided).keys())
        kept = f"; decisions on {count(detached, 'item')} no longer apply, and are kept" * bool(detached)
        return f"replaced ({count(new, 'judgement')} new or changed, {gone:,} gone{was}{kept})"
