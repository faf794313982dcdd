"""Bringing sources and policies into a store: all of them, or none."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TypeVar

from rehear.documents.policy_file import read_policy
from rehear.files.urls import Location, Url
from rehear.formats.discover import Discovery, discover, refusal, what_was_looked_for
from rehear.formats.source import NotResultsError
from rehear.model.errors import InputError, RehearError
from rehear.model.ledger import PolicySnapshot, RunAlias
from rehear.model.policy import Policy
from rehear.model.text import first_few, storable
from rehear.store.database import DamagedError
from rehear.store.run_writer import RunWriter
from rehear.workspace.operations.counting_labels import CheckedLabel, checked_labels, record_labels
from rehear.workspace.operations.earlier_versions import lost_by_replacing, remember
from rehear.workspace.operations.importer import Imported, Importer, Progress, no_progress
from rehear.workspace.operations.watching import watch_policy, watch_runs
from rehear.workspace.operations.workers import Workers
from rehear.workspace.state.named_policies import naming_age, run_meant, time_after, with_baselines
from rehear.workspace.state.open_store import OpenStore

T = TypeVar("T")


def import_paths(
    store: OpenStore,
    paths: Sequence[Location],
    *,
    run: str | None = None,
    policy: Path | None = None,
    mapping: Mapping[str, str] | None = None,
    progress: Progress = no_progress,
    verify: bool = True,
    workers: Workers | None = None,
) -> Imported:
    """Import every source among some files, folders and URLs, and store a policy with them.

    With `verify`, a source that needs no work is a cue to look the runs file over for damage. A damaged runs file is
    set aside, and the import starts a new one. `workers` are any that were started ahead.
    """
    snapshot = read_policy(policy) if policy else None
    store.follow_renames()
    mapping = _column_mapping(store, snapshot, mapping or {})

    def take(discovery: Discovery) -> tuple[Imported, list[CheckedLabel]]:
        new_importer = partial(Importer, store, run, progress, workers)
        return _import_found(store, paths, discovery, snapshot, new_importer, run=run, verify=verify)

    if urls := [path for path in paths if isinstance(path, Url)]:
        from rehear.workspace.operations.fetching import Copies

        copies = Copies(store.folder)
        with copies.in_use(urls[0]):
            imported, labels = take(copies.discover(paths, mapping, progress))
        imported.notices = [copies.with_urls(notice) for notice in imported.notices]
    else:
        imported, labels = take(discover([path for path in paths if isinstance(path, Path)], mapping))
    if policy and snapshot:
        store_policy_file(store, snapshot, policy)
        imported.notices += unclaimed(snapshot.policy, imported.runs, store)
    else:
        watch_runs(store)
    imported.notices += record_labels(store, labels)
    for name in imported.runs.keys() - imported.unchanged:
        # Sorting a large run takes seconds: better here than when the reviewer opens it.
        store.state_alone(name)
    return imported


def _import_found(
    store: OpenStore,
    paths: Sequence[Location],
    discovery: Discovery,
    snapshot: PolicySnapshot | None,
    new_importer: Callable[[], Importer],
    *,
    run: str | None,
    verify: bool,
) -> tuple[Imported, list[CheckedLabel]]:
    """Do as `_store_sources` does, in a new runs file if the present one is damaged, and gather the notices."""
    if run is not None and (len(discovery.found) > 1 or not run.strip()):
        raise RehearError(
            "--run gives one source a name. Import the sources one by one, or leave it out. "
            "To review a run that is in the store, give --run with no path."
        )
    try:
        (imported, labels), notices = rebuilding_if_damaged(
            store, lambda: _store_sources(store, paths, discovery, snapshot, new_importer(), verify=verify)
        )
    finally:
        store.runs_changed()
    imported.notices += notices
    store.runs_file.shrink()
    _give_reused_names(store, imported)
    imported.notices += [*discovery.notices, *_skip_notices(discovery.skipped)]
    return imported, labels


def rebuilding_if_damaged(store: OpenStore, work: Callable[[], T]) -> tuple[T, list[str]]:
    """Do work that fills the runs file. If that is damaged, start a new one, do it again, and add a notice."""
    try:
        return work(), []
    except DamagedError as error:
        if error.path != store.folder / "runs.db":
            raise
        notice = store.rebuild_runs_file()
        return work(), [notice]


def _give_reused_names(store: OpenStore, imported: Imported) -> None:
    """Show each new run that could not be stored under its name, as a renamed run is, by that name all the same."""
    reused = {stored: name for stored, name in imported.reused_names.items() if stored in imported.runs}
    if not reused:
        return
    time = time_after([*store.names.aliases, *store.ledger.policies()])
    store.append(RunAlias(time=time, run=stored, name=name) for stored, name in reused.items())
    store.follow_renames()
    imported.runs = {
        store.names.shown(name) if name in reused else name: change for name, change in imported.runs.items()
    }


def _column_mapping(store: OpenStore, snapshot: PolicySnapshot | None, mapping: Mapping[str, str]) -> dict[str, str]:
    """Return the user's mapping on top of a policy's: the one being imported, or else the stored one for all runs."""
    if snapshot is None:
        snapshot = next((stored for stored in store.ledger.policies() if not stored.policy.runs), None)
    from_policy = snapshot.policy.map if snapshot else {}
    return {**from_policy, **mapping}


def _store_sources(
    store: OpenStore,
    paths: Sequence[Location],
    discovery: Discovery,
    snapshot: PolicySnapshot | None,
    importer: Importer,
    *,
    verify: bool,
) -> tuple[Imported, list[CheckedLabel]]:
    """Store the sources in one transaction, and return what that did, with any labels that are to be counted.

    A file in a folder that holds no results joins `discovery.skipped`.
    """
    with store.runs_file.writing():
        for found in discovery.found:
            try:
                importer.take(found)
            except NotResultsError as error:
                if not found.source.searched:
                    raise refusal(found, error) from None
                discovery.skipped[found.source.path] = error.cause
        if not importer.imported.runs:
            cause = " ".join(["no results were found.", *_skip_notices(discovery.skipped), what_was_looked_for()])
            raise InputError(first_few(paths), cause)
        if importer.imported.unchanged and verify:
            store.runs_file.check()
        labels = checked_labels(store, discovery.found, importer.imported.runs, snapshot.policy if snapshot else None)
        remember(store, importer.earlier_versions)
    return importer.imported, labels


def _skip_notices(skipped: dict[Path, str]) -> list[str]:
    """Return one notice for each cause that files were skipped for."""
    files_by_cause: dict[str, list[str]] = {}
    for path, cause in skipped.items():
        files_by_cause.setdefault(cause, []).append(storable(str(path)))
    return [f"Skipped {first_few(files, 8)}: {cause}." for cause, files in files_by_cause.items()]


def unclaimed(policy: Policy, runs: Iterable[str], store: OpenStore | None = None) -> list[str]:
    """Return a warning if a policy is for certain runs, and none of these is. A store knows their former names."""
    if not policy.runs or any(store.is_for(policy, run) if store else policy.governs(run) for run in runs):
        return []
    return [f"The policy is for runs named {first_few(policy.runs)}, so it does not apply to {first_few(runs)}."]


def store_policy_file(store: OpenStore, snapshot: PolicySnapshot, path: Path) -> bool:
    """Do as `set_policy` does, and watch the files that the policy names for edits."""
    is_new = set_policy(store, snapshot)
    watch_policy(store, snapshot, path)
    watch_runs(store)
    return is_new


def set_policy(store: OpenStore, snapshot: PolicySnapshot) -> bool:
    """Store a policy in place of any for the same runs. Returns False if it is there already."""
    with store.ledger_file.writing():
        store.follow_renames()
        store.refresh()
        earlier = [known for known in store.ledger.policies() if set(known.policy.runs) == set(snapshot.policy.runs)]
        if [known.policy for known in earlier] == [snapshot.policy] and _means_the_same_now(store, earlier[0]):
            return False
        time = time_after(store.names.aliases) if store.names else snapshot.time
        store.ledger_file.append([snapshot.changed(time=time, replaces=tuple(known.id for known in earlier))])
    store.refresh()
    return True


def _means_the_same_now(store: OpenStore, snapshot: PolicySnapshot) -> bool:
    """Tell whether a policy's names stand for the same runs as when it was stored."""
    policy, names = snapshot.policy, store.names
    runs = [names.stored(name) for name in store.runs]

    def meaning(time: str | None) -> tuple[list[int | None], object]:
        baselines = with_baselines(policy, lambda name: run_meant(name, names, time, runs) or name).baseline
        return [naming_age(policy, run, names, time) for run in runs], baselines

    return meaning(snapshot.time) == meaning(None)


def take_in_additions(store: OpenStore) -> None:
    """Store again each run that has been given grades or canaries since it was imported."""
    store.read_ledger()
    runs_file = store.runs_file
    additions = store.ledger.additions
    if all(stored.origin.additions == additions.count for stored in runs_file.runs().values()):
        return
    with runs_file.writing():
        for name, stored in runs_file.runs().items():
            origin = stored.origin.model_copy(update={"additions": additions.count})
            summaries = runs_file.trial_summaries(stored.id)
            evidence_ids = (one_id for summary in summaries for one_id in (summary.evidence, *summary.earlier_evidence))
            if not additions.affect_run(name, evidence_ids, stored.origin.additions):
                runs_file.set_origin(stored.id, origin)
                continue
            writer = RunWriter(runs_file, store.names.stored(name))
            for trial in chain(runs_file.trials(stored.id), additions.canaries(name)):
                writer.add(additions.graded(store.as_trial_of(name, trial), name))
            writer.keep_records(stored.id)
            writer.index(stored.run)
            remember(store, lost_by_replacing(runs_file, stored, stored.run, writer))
            writer.finish(stored.run, origin, stored.salt)
    store.runs_changed()
