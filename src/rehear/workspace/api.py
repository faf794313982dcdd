"""The Python API: a store, and the things one does with it."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rehear.documents.decision_file import DecisionRow
from rehear.documents.policy_file import read_policy
from rehear.documents.result_json import report_json
from rehear.model.errors import RehearError
from rehear.model.records import Trial
from rehear.workspace.operations import bulk_deciding, deciding, importing, merging, reporting, sampling, writing_back
from rehear.workspace.state.open_store import OpenStore, default_folder

AnyPath = str | os.PathLike[str]


class Workspace:
    """A store's folder, opened. Use it in a `with` block. Refusals raise `RehearError`."""

    def __init__(self, folder: AnyPath | None = None, *, create: bool = True) -> None:
        self._store = OpenStore(default_folder() if folder is None else Path(folder), create=create)

    def __enter__(self) -> "Workspace":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._store.close()

    @property
    def store(self) -> OpenStore:
        """The store as it is now, with what other processes have written. Its own names are not public."""
        self._store.refresh()
        return self._store

    def import_paths(
        self,
        *paths: AnyPath,
        run: str | None = None,
        policy: AnyPath | None = None,
        mapping: Mapping[str, str] | None = None,
    ) -> list[str]:
        """Import files or folders, all or nothing. Returns the names of their runs."""
        files = [Path(path) for path in paths]
        return list(
            importing.import_paths(
                self._store, files, run=run, policy=Path(policy) if policy else None, mapping=mapping
            ).runs
        )

    def set_policy(self, path: AnyPath) -> None:
        importing.set_policy(self.store, read_policy(Path(path)))

    def runs(self) -> list[str]:
        return list(self.store.runs)

    def sample(
        self,
        size: int | str | None = None,
        *,
        seed: str | None = None,
        suspects: bool = False,
        run: str | None = None,
    ) -> None:
        """Draw or extend the sample of passes: `size` is a count, or a share such as `"10%"`."""
        store = self.store
        sampling.sample(
            store,
            reporting.chosen_runs(store, run),
            size=None if size is None else str(size),
            seed=seed,
            suspects=suspects,
        )

    def queue(self, run: str | None = None) -> list[dict[str, Any]]:
        """The undecided judgements in review order, as `rehear queue --json` gives them."""
        return list(reporting.queue(self.store, run))

    def trial(self, run: str, case: str, repeat: int = 1) -> Trial:
        """A trial with its transcript and grades."""
        store = self.store
        return store.runs_file.trial(store.run(run).id, case, repeat)

    def decide(
        self,
        run: str,
        case: str,
        repeat: int,
        check: str,
        value: str | float,
        *,
        reason: str = "",
        reviewer: str | None = None,
        adjudicate: bool = False,
    ) -> None:
        """Record one answer: `pass`, `fail`, a score, a label or `unsure`. It is durable on return."""
        row = DecisionRow(f"{run} {case}", run, case, repeat, check, str(value), "", reason, "")
        bulk_deciding.decide_rows(self.store, [row], "decide", deciding.reviewer_name(reviewer), adjudicate=adjudicate)

    def decide_from(self, path: AnyPath, *, reviewer: str | None = None, adjudicate: bool = False) -> int:
        """Record a table of decisions, all or nothing. Returns how many were new."""
        return bulk_deciding.decide_from(self.store, Path(path), reviewer, adjudicate=adjudicate)[0]

    def report(self, run: str | None = None) -> dict[str, Any]:
        """The result as `rehear report --json` gives it."""
        store = self.store
        return report_json([reporting.result(store, name) for name in reporting.chosen_runs(store, run)])

    def write_back(self, source: AnyPath, output: AnyPath | None = None, *, in_place: bool = False) -> int:
        """Write the decisions into a copy of a source, or into the source itself. Returns how many it holds."""
        if (output is None) != in_place:
            raise RehearError("Give an output or in_place=True, and not both.")
        store = self.store
        plan = writing_back.plan_write_back(store, Path(source))
        return writing_back.write_back(store, plan, None if output is None else Path(output)).decisions

    def publish(
        self, output: AnyPath, *, run: str | None = None, key: AnyPath | None = None, transcripts: bool = True
    ) -> None:
        """Write a self-contained result, signed if an SSH key is given."""
        from rehear.workspace.operations.publishing import publish

        store = self.store
        publish(
            store,
            reporting.the_run(store, run, "Publishing"),
            Path(output),
            key=Path(key) if key else None,
            transcripts=transcripts,
        )

    def export(self, path: AnyPath) -> None:
        merging.export(self.store, Path(path))

    def merge(self, *paths: AnyPath) -> int:
        """Add other stores' exports to this ledger. Returns how many entries were new."""
        return merging.merge(self.store, [Path(path) for path in paths]).added
