"""The Python API: a store, and the things one does with it."""

import os
import warnings
from collections.abc import Mapping
from typing import Any

from rehear.documents.decision_file import DecisionRow
from rehear.documents.policy_file import read_policy
from rehear.documents.result_json import report_json
from rehear.documents.verification_json import verification_json
from rehear.files.text import reading_as
from rehear.files.urls import local_path, location
from rehear.model.errors import RehearError, RunReplacedError
from rehear.model.records import Trial
from rehear.model.text import first_few, suggestion
from rehear.workspace.operations import (
    bulk_deciding,
    deciding,
    excluding,
    importing,
    managing_runs,
    merging,
    reporting,
    sampling,
    settling,
    writing_back,
)
from rehear.workspace.operations.choosing_runs import chosen_runs
from rehear.workspace.operations.importer import Progress, no_progress
from rehear.workspace.operations.watching import with_edits
from rehear.workspace.operations.write_back_plan import plan_write_back
from rehear.workspace.state.open_store import OpenStore, default_folder

AnyPath = str | os.PathLike[str]


class Workspace:
    """A store's folder, opened. Use it in a `with` block. Refusals raise `RehearError`.

    A method's `encoding` says how to read files that are not Unicode, such as `"cp1251"`. Without it they are read as
    Windows-1252, with a notice on standard error.
    """

    def __init__(self, folder: AnyPath | None = None, *, create: bool = True) -> None:
        path = default_folder() if folder is None else local_path(folder)
        self._store = OpenStore(path, create=create)

    def __enter__(self) -> "Workspace":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._store.close()

    @property
    def store(self) -> OpenStore:
        """The store as it is now, with what other processes have written. Its own names are not public."""
        self._store.follow_renames()
        self._store.refresh()
        return self._store

    def import_paths(
        self,
        *paths: AnyPath,
        run: str | None = None,
        policy: AnyPath | None = None,
        mapping: Mapping[str, str] | None = None,
        encoding: str | None = None,
        progress: Progress = no_progress,
    ) -> list[str]:
        """Import files, folders or URLs, all or nothing. Returns the names of their runs.

        `progress` is called, from any thread, with the name of a step and the share of it that is done.
        """
        files = [location(path) for path in paths]
        policy_path = local_path(policy) if policy else None
        with reading_as(encoding):
            imported = importing.import_paths(
                self._store, files, run=run, policy=policy_path, mapping=mapping, progress=progress
            )
        return list(imported.runs)

    def set_policy(self, path: AnyPath, *, encoding: str | None = None) -> None:
        """Store a policy file, in place of any policy for the same runs."""
        with reading_as(encoding):
            importing.store_policy_file(self.store, read_policy(local_path(path)), local_path(path))

    def runs(self) -> list[str]:
        """Return the names of the stored runs."""
        return list(self.store.runs)

    def rename_run(self, old: str, new: str) -> None:
        """Give a run another name. Its review and its policy stay as they are."""
        managing_runs.rename_run(self.store, old, new)

    def remove_run(self, name: str, *, force: bool = False) -> None:
        """Take a run's trials out of the store, and keep every decision. Without `force`, its source must be intact."""
        managing_runs.remove_run(self.store, name, force=force)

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
        runs = sampling.runs_to_sample(store, chosen_runs(store, run), seed)
        size_text = None if size is None else str(size)
        sampling.sample(store, runs, size=size_text, seed=seed, suspects=suspects)

    def commit(self, size: int | str | None = None, *, suspects: bool = False, run: str | None = None) -> str:
        """Commit to a run and the size of its sample, and return the digest. `sample` takes the buyer's seed."""
        store = self.store
        name = reporting.the_run(store, run, "A commitment")
        return sampling.commit(store, name, size=None if size is None else str(size), suspects=suspects)

    def settle(self, run: str | None = None) -> None:
        """Start the audit of each run's gates. `queue` then lists what it needs first, with `why` as `audit`."""
        store = self.store
        settling.settle_gates(store, chosen_runs(store, run))

    def queue(self, run: str | None = None) -> list[dict[str, Any]]:
        """Return the undecided judgements in review order, as `rehear queue --json` gives them."""
        return list(reporting.queue(self.store, run))

    def trial(self, run: str, case: str, repeat: int = 1) -> Trial:
        """Return a trial with its transcript and grades."""
        store = self.store
        run_id = store.run(run).id
        try:
            return store.runs_file.trial(run_id, case, repeat)
        except RunReplacedError:
            # The runs file takes any missing trial for a sign that its run was replaced. Listing the trials before
            # looking at the run again proves that the list is whole.
            trials = [(summary.case, summary.repeat) for summary in store.runs_file.trial_summaries(run_id)]
            if all(stored.id != run_id for stored in store.runs_file.runs().values()):
                raise
        raise _unknown_trial(run, case, repeat, trials)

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
        row = DecisionRow(
            place=f"{run} {case}",
            run=run,
            case=case,
            repeat=repeat,
            check=check,
            value=str(value),
            reviewer="",
            reason=reason,
            correction="",
        )
        bulk_deciding.decide_rows(self.store, [row], "decide", deciding.reviewer_name(reviewer), adjudicate=adjudicate)

    def decide_from(
        self, path: AnyPath, *, reviewer: str | None = None, adjudicate: bool = False, encoding: str | None = None
    ) -> int:
        """Record a table of decisions, all or nothing. Returns how many were new."""
        with reading_as(encoding):
            new, _ = bulk_deciding.decide_from(self.store, local_path(path), reviewer, adjudicate=adjudicate)
        return new

    def exclude(self, run: str, case: str, reason: str, *, check: str = "", reviewer: str | None = None) -> None:
        """Rule a case, or one check of it, a broken test. It leaves the score of every run that has that test."""
        excluding.exclude(self.store, run, case, check, reason, deciding.reviewer_name(reviewer))

    def include(self, run: str, case: str, *, check: str = "", reviewer: str | None = None) -> None:
        """Undo an exclusion."""
        excluding.include(self.store, run, case, check, deciding.reviewer_name(reviewer))

    def report(self, run: str | None = None) -> dict[str, Any]:
        """Return the result as `rehear report --json` gives it."""
        store = self.store
        results = reporting.results(store, chosen_runs(store, run))
        return report_json(with_edits(store, results))

    def write_back(
        self,
        source: AnyPath,
        output: AnyPath | None = None,
        *,
        in_place: bool = False,
        progress: Progress = no_progress,
    ) -> int:
        """Write the decisions into a copy of a source, or into the source itself. Returns how many it holds.

        The source is read in the encoding that it was imported in. It and the copy may be URLs.
        """
        has_one_target = (output is not None) != bool(in_place)
        if not has_one_target:
            raise RehearError("Give an output or in_place=True, and not both.")
        store = self.store
        output_path = None if output is None else location(output)
        with reading_as(None):
            plan = plan_write_back(store, location(source), progress=progress)
            return writing_back.write_back(store, plan, output_path, progress).decisions

    def sync(self, url: str | None = None) -> list[str]:
        """Exchange runs and ledger with a team's database. Returns a sentence for each run that is left apart."""
        from rehear.workspace.operations.team.connecting import address_for
        from rehear.workspace.operations.team.syncing import sync

        return sync(self.store, address_for(self._store.folder, url)).left_apart

    def publish(
        self,
        output: AnyPath,
        *,
        run: str | None = None,
        key: AnyPath | None = None,
        transcripts: bool = True,
        publisher: str | None = None,
    ) -> None:
        """Write a self-contained result, signed if an SSH key is given.

        Without transcripts, it gives a `UserWarning` if the name of a case or a check has words from one.
        """
        from rehear.workspace.operations.publishing import publish

        store = self.store
        name = reporting.the_run(store, run, "Publishing")
        key_file = local_path(key) if key else None
        published = publish(store, name, local_path(output), key=key_file, transcripts=transcripts, publisher=publisher)
        if published.warning:
            warnings.warn(published.warning, stacklevel=2)

    def export(self, path: AnyPath, *, force: bool = False) -> None:
        """Write the ledger as JSON Lines, for another store to merge. Replacing a fuller export takes `force`."""
        merging.export(self.store, local_path(path), force=force)

    def merge(self, *paths: AnyPath, encoding: str | None = None) -> int:
        """Add other stores' exports to this ledger. Returns how many entries were new."""
        with reading_as(encoding):
            return merging.merge(self.store, [local_path(path) for path in paths]).added


def verify(
    path: AnyPath,
    *,
    key: AnyPath | None = None,
    subject: Mapping[str, str] | None = None,
    policy: AnyPath | None = None,
    commitment: str | None = None,
    seed: str | None = None,
) -> dict[str, Any]:
    """Check a published result, and return what `rehear verify --json` prints. It needs no store."""
    from rehear.workspace.operations import verifying

    key_path = local_path(key) if key else None
    policy_path = local_path(policy) if policy else None
    checked = verifying.verify(
        local_path(path), key_path, subject, policy=policy_path, commitment=commitment, seed=seed
    )
    return verification_json(checked)


def _unknown_trial(run: str, case: str, repeat: int, trials: list[tuple[str, int]]) -> RehearError:
    """Return the error for a trial that is not among a run's, each of which is a case and a repeat."""
    repeats = [known_repeat for known_case, known_repeat in trials if known_case == case]
    if repeats:
        return RehearError(f"The case {case!r} of {run} has no repeat {repeat}. It has {first_few(repeats, 10)}.")
    cases = {known_case for known_case, _ in trials}
    return RehearError(f"The run {run} has no case {case!r}{suggestion(str(case), cases)}.")
