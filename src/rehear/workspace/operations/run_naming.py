"""Choosing the names of the runs that an import stores."""

from collections.abc import Collection
from pathlib import Path

from rehear.model.records import Origin, Run
from rehear.model.text import storable
from rehear.store.runs import StoredRun
from rehear.workspace.state.open_store import OpenStore

_SHORT_ID = 6


class RunNaming:
    """Names the runs of one import."""

    def __init__(
        self, store: OpenStore, name: str | None, imported: Collection[str], reused_names: dict[str, str]
    ) -> None:
        """`name` is the user's choice. `imported` grows as runs are stored, and `reused_names` is filled in here."""
        self._store = store
        self._names = store.names
        self._name = name
        self._imported = imported
        self._reused_names = reused_names
        self.is_prefix = False
        """The source holds several runs, so the user's name goes before each one's own."""

    def is_as_wanted(self, known: StoredRun) -> bool:
        """Tell whether a stored run has the name that the user gave, if they gave one."""
        if self._name is None:
            return True
        wanted = {self._name, f"{self._name}/{known.origin.key}"}
        if known.run.name in wanted:
            return True
        # A former name counts unless another run has taken it.
        former = wanted.intersection(self.every_name(known))
        return bool(former) and not former <= self._store.runs_file.runs().keys()

    def every_name(self, known: StoredRun) -> list[str]:
        return self._names.history(self._names.stored(known.run.name))

    def name_for(self, run: Run, origin: Origin, stored: dict[str, StoredRun], taken: set[str], file: Path) -> str:
        """Return the shown name for a run. A stored run of that name is replaced; one in `taken` never is."""
        if self._name:
            return self._stated(f"{self._name}/{run.name}" if self.is_prefix else self._name, origin, stored)
        for name, known in reversed(stored.items()):
            is_same_source = (known.origin.path, known.origin.format) == (origin.path, origin.format)
            if is_same_source and known.origin.key == run.name and name not in taken:
                return name
        # A source knows nothing of renames, so it cannot mean a run that a person has since given its name.
        is_own_name = self._names.at_import(self._names.stored(run.name)) == run.name
        if run.named and is_own_name and (name := self._stated(run.name, origin, stored)) not in taken:
            return name
        candidates = [name for name in (run.default_name, run.name) if name]
        if run.source_id:
            candidates.append(f"{run.name}@{run.source_id[:_SHORT_ID]}")
        candidates.append(f"{storable(file.resolve().parent.name)}/{run.name}")
        candidates.append(f"{run.name}@{origin.digest[:_SHORT_ID]}")
        # One more number than there are names in use, so that one is always free.
        candidates += (f"{run.name}@{number}" for number in range(2, len(stored) + len(taken) + 3))
        # These are stored names, so that a run which was renamed and then removed comes back under its new name.
        return next(name for name in map(self._names.shown, candidates) if name not in stored and name not in taken)

    def _stated(self, name: str, origin: Origin, stored: dict[str, StoredRun]) -> str:
        """Return the shown name for a run whose name the user or its source has stated.

        A renamed run is found by a former name only from its own source. Any other source takes that name for a new
        run, as the rename may have been meant to keep the old one from being replaced.
        """
        if name in stored:
            return name
        for shown, known in reversed(stored.items()):
            is_same_source = known.origin.path == origin.path or known.origin.has_digest(origin.digest)
            if is_same_source and name in self.every_name(known):
                return shown
        if not self._names.is_given_up(name):
            return name
        if self._names.shown(name) not in stored:
            return self._names.shown(name)
        free = self._names.free_to_store(name, [*map(self._names.stored, stored), *self._imported])
        self._reused_names[free] = name
        return free
