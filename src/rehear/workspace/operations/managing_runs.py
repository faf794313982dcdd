"""Renaming and removing runs."""

import shlex
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from rehear.files.text import reading_as
from rehear.files.urls import Url, origin_url
from rehear.formats.plugins import format_named
from rehear.formats.source import Source
from rehear.model.errors import InputError, RehearError
from rehear.model.ledger import RunAlias, unreplaced
from rehear.model.text import first_few, storable, unhidden
from rehear.store.runs import StoredRun
from rehear.workspace.operations.earlier_versions import lost_by_removing, remember
from rehear.workspace.operations.team.roles import note_removal, team_has
from rehear.workspace.state.named_policies import time_after
from rehear.workspace.state.open_store import OpenStore


class Renamed(NamedTuple):
    """What a rename did. The two names are the same if there was nothing to do."""

    old: str
    new: str
    notices: list[str]


class Removed(NamedTuple):
    """What a removal did."""

    run: str
    way_back: str
    """A sentence on how to get the run back."""
    notices: list[str]


def rename_run(store: OpenStore, old: str, new: str) -> Renamed:
    """Give a run another name. Its decisions, sample, audit and policy stay as they are."""
    new = storable(new).strip()
    if not new:
        raise RehearError("A run's name cannot be empty.")
    if "\n" in new or unhidden(new) != new:
        raise RehearError(f"A run's name must be one line of characters that can be seen, which {new!r} is not.")
    with store.ledger_file.writing():
        store.follow_renames()
        store.refresh()
        old = store.name_of(old)
        if new != old and new in store.runs:
            raise RehearError(f"There is a run {new!r} already. Rename or remove that one first.")
        had_no_baseline = [name for name in store.runs if name != old and store.baseline_name(name) is None]
        stored = store.names.stored(old)
        _refuse_contested_name(store, stored, new)
        if new != old or store.names.clashes([stored]):
            store.ledger_file.append([_alias(store, stored, new)])
    store.follow_renames()
    return Renamed(old, new, _rename_notices(store, new, had_no_baseline) if new != old else [])


def _refuse_contested_name(store: OpenStore, stored: str, name: str) -> None:
    """Raise if another of the store's runs was renamed to this name, and lost it in a merge."""
    present = {store.names.stored(shown): shown for shown in store.runs}
    for alias in unreplaced(store.names.aliases):
        if alias.name == name and alias.run != stored and alias.run in present:
            raise RehearError(f"A merged store gave the name {name!r} to {present[alias.run]}. Rename that one first.")


def _alias(store: OpenStore, stored: str, name: str) -> RunAlias:
    """Return the entry that gives a run a name. A removed run that was renamed to it gets its stored name back."""
    live = unreplaced(store.names.aliases)
    replaced = tuple(alias.id for alias in live if alias.run == stored or alias.name == name)
    time = time_after([*store.names.aliases, *store.ledger.policies()])
    return RunAlias(time=time, run=stored, name=name, replaces=replaced)


def _rename_notices(store: OpenStore, run: str, had_no_baseline: list[str]) -> list[str]:
    notices = []
    if later := [name for name in had_no_baseline if name in store.runs and store.baseline_name(name) == run]:
        notices.append(f"{run} is now the baseline of {first_few(later)}, as the policy names it.")
    own = store.snapshot_for(run)
    if not (own and own.policy.governs(run)):
        notices += [
            f"The policy {snapshot.name} is for runs with such a name, but a rename changes no run's policy. "
            f"To apply it to {run}, store it again with `rehear policy FILE`."
            for snapshot in store.ledger.policies()
            if snapshot.policy.governs(run)
        ]
    return notices


def remove_run(store: OpenStore, name: str, *, force: bool = False) -> Removed:
    """Take a run out of the runs file. Unless `force` is given, its source must still hold it."""
    store.follow_renames()
    store.refresh()
    stored = store.run(name)
    run = stored.run.name
    is_with_team = team_has(store, run)
    url = origin_url(stored.origin.path)
    if is_with_team:
        obstacle = ""
    elif url:
        obstacle = _why_not_fetchable(store, stored, url)
    else:
        obstacle = _why_not_importable(stored, Path(stored.origin.path))
    if obstacle and not force:
        raise RehearError(
            f"The trials of {run} could not be imported again: {obstacle}. To remove it all the same, add --force."
        )
    notices = _removal_notices(store, run)
    command = shlex.join(["rehear", "sync", "--fetch", run]) if is_with_team else _import_command(store, stored)
    with store.runs_file.writing():
        if stored.id not in {known.id for known in store.runs_file.runs().values()}:
            raise RehearError(f"{run} has just been imported again or removed, so nothing was done.")
        remember(store, [lost_by_removing(store.runs_file, stored)])
        note_removal(store, run)
        store.runs_file.remove(stored.id)
    store.runs_file.shrink()
    store.runs_changed()
    if url:
        _discard_copy(store, url)
    if obstacle:
        return Removed(run, f"To get it back, restore its source as it was, and run: {command}", notices)
    return Removed(run, f"To get it back with its review: {command}", notices)


def _why_not_fetchable(store: OpenStore, stored: StoredRun, url: Url) -> str:
    """Do as `_why_not_importable` does for a source in an object store. Its local copy proves nothing."""
    from rehear.files.bucket import NotFoundError
    from rehear.workspace.operations.fetching import Copies

    copies = Copies(store.folder)
    try:
        with copies.in_use(url):
            return _why_not_importable(stored, copies.fetch(url, stored.origin.mapping))
    except NotFoundError:
        return f"its source {url} is gone"
    except InputError as error:
        return f"its source {url} cannot be read: {copies.with_urls(error.cause)}"


def _discard_copy(store: OpenStore, url: Url) -> None:
    from rehear.workspace.operations.fetching import Copies

    still_needed = [other for stored in store.runs.values() if (other := origin_url(stored.origin.path))]
    copies = Copies(store.folder)
    # The run is gone by now, and a copy that stays behind does no harm.
    with suppress(RehearError), copies.in_use(url):
        copies.discard(url, still_needed)


def _why_not_importable(stored: StoredRun, path: Path) -> str:
    """Return why a run's source, which lies at a path, would not give its trials again, or nothing if it would."""
    origin = stored.origin
    if not origin.path or not path.exists():
        return f"its source {origin.path} is gone"
    source_format = format_named(origin.format)
    if source_format is None:
        return f"nothing that is installed reads its format, {origin.format}"
    try:
        with reading_as(origin.encoding):
            digest = source_format.digest(Source(path, origin.mapping))
    except (RehearError, OSError):
        return f"its source {origin.path} cannot be read"
    return "" if origin.has_digest(digest) else f"its source {origin.path} has changed since it was imported"


def _removal_notices(store: OpenStore, run: str) -> list[str]:
    later = [name for name, baseline in store.comparisons(run) if baseline == run]
    if not later:
        return []
    return [f"{run} was the baseline of {first_few(later)}. Without it, any `drop` gate there is undetermined."]


def _import_command(store: OpenStore, stored: StoredRun) -> str:
    """Return the command that imports a run again under its stored name, read as it was."""
    origin = stored.origin
    words = ["rehear", "import", origin.path]
    first_name = store.names.stored(stored.run.name)
    if origin.runs == 1:
        words += ["--run", stored.run.name]
    elif first_name.endswith(f"/{origin.key}"):
        words += ["--run", first_name.removesuffix(f"/{origin.key}")]
    for role, column in origin.mapping.items():
        words += ["--map", f"{role}={column}"]
    if origin.encoding:
        words += ["--encoding", origin.encoding]
    return shlex.join(words)
