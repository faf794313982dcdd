"""An open store: its two files, and each run's state as derived from them."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Self

from rehear.model.errors import InputError, RehearError, StoreError
from rehear.model.identity import Items
from rehear.model.ledger import Audit, Decision, Draw, Entry, PolicySnapshot, RunAlias
from rehear.model.policy import Policy
from rehear.model.records import Trial
from rehear.model.text import first_few, suggestion
from rehear.review.answers import Answers
from rehear.review.audit.auditor import AuditStatus
from rehear.review.bitsets import slots_of
from rehear.review.judged_run import JudgedRun
from rehear.review.run_state import RunState
from rehear.scoring.estimators.methods import LATEST_METHODS
from rehear.scoring.gates.audits import Subject
from rehear.scoring.gates.measures import needs_baseline
from rehear.store.ledger import SCHEMA as LEDGER_SCHEMA
from rehear.store.runs import RunsFile, StoredRun
from rehear.workspace.state.audits import Audits
from rehear.workspace.state.ledger_state import LedgerState
from rehear.workspace.state.loaded_run import LoadedRun
from rehear.workspace.state.named_files import NamedLedgerFile, NamedRunsFile, hashed_under
from rehear.workspace.state.named_policies import governing, naming_age, run_meant, with_baselines
from rehear.workspace.state.run_names import RunNames
from rehear.workspace.state.slips import Slips

_NO_POLICY = Policy()


def default_folder() -> Path:
    """Return the store's folder for a user who names none."""
    return Path(os.environ.get("REHEAR_STORE") or ".rehear")


class OpenStore:
    """A store's folder, opened. What other processes write is taken in by `refresh`.

    It gives runs their shown names, and accepts their former ones too. The names stay as they were when it was opened
    until `follow_renames` is called, so none changes under an open app or in the middle of an operation.
    """

    def __init__(self, folder: Path, *, create: bool = False, methods_version: int = LATEST_METHODS) -> None:
        """Open a store. Its figures are computed by the statistical methods of `methods_version`."""
        _require_folder(folder, create)
        self.folder = folder
        self.ledger_file = NamedLedgerFile(folder)
        self.ledger = LedgerState()
        self.policy_override: Policy | None = None
        """A policy to read the store under, in place of the stored ones."""
        self._methods_version = methods_version
        self._last_entry_read = 0
        self._runs_file: NamedRunsFile | None = None
        self._runs: dict[str, StoredRun] = {}
        self._runs_read_at: int | None = None
        """The runs file's change counter when `_runs` was read. None if it must be read again."""
        self._loaded: dict[str, LoadedRun] = {}
        self._slips = Slips()
        self._audits = Audits(self._items_of)
        self._policies: dict[str, tuple[object, Policy]] = {}
        """By run: what its policy was worked out from, and the policy under the shown names."""
        try:
            self._read_whole_ledger()
        except RehearError:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.ledger_file.close()
        if self._runs_file:
            self._runs_file.close()

    # The files

    @property
    def runs_file(self) -> NamedRunsFile:
        """The runs file. It is opened on first use, so that a damaged one does not shut off the ledger."""
        if self._runs_file is None:
            self._runs_file = NamedRunsFile(self.folder, self.names)
        return self._runs_file

    def rebuild_runs_file(self) -> str:
        """Set a damaged runs file aside, so that an import can start a new one. Returns a notice that says so."""
        if self._runs_file:
            self._runs_file.close()
        self._runs_file = None
        self._runs_read_at = None
        self._loaded.clear()
        aside = RunsFile.set_aside(self.folder)
        return (
            f"The runs file was damaged, and is now {aside.name}. Import any other sources again; decisions are kept."
        )

    def refuse_to_overwrite(self, target: Path) -> None:
        """Raise if writing to `target` would replace one of the store's files, or an imported source."""
        path = target.resolve()
        own_files = (LEDGER_SCHEMA.file, *LEDGER_SCHEMA.later_files)
        if path.parent == self.folder.resolve() and path.name.startswith(own_files):
            raise InputError(target, "it is the store's own file; choose another name")
        if not path.is_file():
            return
        for name, stored in self.runs.items():
            if stored.origin.path and path.is_relative_to(stored.origin.path):
                raise InputError(target, f"the run {name} was imported from it; choose another name")

    def append(self, entries: Iterable[Entry]) -> None:
        """Write entries to the ledger, durably, and take them in."""
        self.ledger_file.append(entries)
        self.read_ledger()

    def refresh(self) -> bool:
        """Take in what has been written to either file. Returns whether anything had been."""
        ledger_changed = self.read_ledger()
        runs_changed = self._read_runs()
        return ledger_changed or runs_changed

    def read_ledger(self) -> bool:
        """Take in the ledger's new entries. Returns whether there were any."""
        entries, self._last_entry_read = self.ledger_file.since(self._last_entry_read)
        for entry in entries:
            self.ledger.take(self.ledger_file.as_shown(entry))
        return bool(entries)

    def _read_whole_ledger(self) -> None:
        entries, self._last_entry_read = self.ledger_file.since(0)
        self.ledger_file.names = RunNames(entry for entry in entries if isinstance(entry, RunAlias))
        self.ledger = LedgerState()
        for entry in entries:
            self.ledger.take(self.ledger_file.as_shown(entry))

    def runs_changed(self) -> None:
        """Note that this process wrote to the runs file. SQLite only tells of other processes' writes."""
        self._runs_read_at = None

    def _read_runs(self) -> bool:
        counter = self.runs_file.changes()
        if counter == self._runs_read_at:
            return False
        earlier = self._runs
        self._runs = self.runs_file.runs()
        self._runs_read_at = counter
        return earlier != self._runs

    # Names

    @property
    def names(self) -> RunNames:
        """The stored and shown names that are in force."""
        return self.ledger_file.names

    def follow_renames(self) -> None:
        """Take in the ledger's new entries, and from now on call each run as they do."""
        self.read_ledger()
        if len(self.ledger.every(RunAlias)) != len(self.names.aliases):
            self._read_whole_ledger()
            if self._runs_file:
                self._runs_file.use_names(self.names)
            self._runs_read_at = None
            self._loaded.clear()
            self._policies.clear()
            self._slips = Slips()
            self._audits = Audits(self._items_of)

    def find(self, name: str) -> str | None:
        """Return the shown name of the run that is called so, or else was. None if the store has no such run."""
        if name in self.runs:
            return name
        stored = self.names.find(name, self._stored_names())
        return None if stored is None else self.names.shown(stored)

    def name_of(self, name: str) -> str:
        """Return the shown name of a run that a user has named, or raise an error that lists the runs there are."""
        if (shown := self.find(name)) is not None:
            return shown
        held = f"{first_few(self.runs, 10)}." if self.runs else "none; use `rehear import PATH`."
        raise RehearError(f"There is no run {name!r}{suggestion(name, self.runs)}. The store has {held}")

    def former_names(self, run: str) -> list[str]:
        """Return the other names that a run has had, oldest first."""
        stored, *later = self.names.history(self.names.stored(run))
        return [name for name in dict.fromkeys([self.names.at_import(stored), *later]) if name != run]

    def name_clashes(self) -> list[str]:
        """Return a notice for each run whose name merged stores disagree on."""
        return self.names.clashes(self._stored_names())

    def as_trial_of(self, run: str, trial: Trial) -> Trial:
        """Return a trial that was not read from the runs file, ready to be hashed as one of a run's."""
        stored = self.names.stored(run)
        return trial if stored == run else hashed_under(stored, trial)

    def _stored_names(self) -> list[str]:
        return [self.names.stored(name) for name in self.runs]

    # Runs, policies and draws

    @property
    def runs(self) -> dict[str, StoredRun]:
        """The runs by name, in the order of their first import."""
        if self._runs_read_at is None:
            self._read_runs()
        return self._runs

    def run(self, name: str) -> StoredRun:
        """Return a run, or raise an error that lists the runs there are."""
        return self.runs[self.name_of(name)]

    def policy(self, run: str) -> Policy:
        """Return the policy for a run: the override, else a stored one, else the one that came with its source."""
        if not self.ledger.every(RunAlias):
            policy, _ = self._policy_as_written(run)
            return policy
        run = self.name_of(run)
        # This is asked many times a key, and a run is loaded again unless its policy is the same.
        entries = len(self.ledger.every(PolicySnapshot)), len(self.ledger.every(RunAlias))
        basis = entries, self.policy_override, self.runs
        if run not in self._policies or self._policies[run][0] != basis:
            self._policies[run] = basis, self._policy_as_shown(run)
        return self._policies[run][1]

    def is_for(self, policy: Policy, run: str) -> bool:
        """Tell whether a policy that is given now applies to a run, by its name or a former one."""
        return not policy.runs or naming_age(policy, self.names.stored(run), self.names) is not None

    def snapshot_for(self, run: str) -> PolicySnapshot | None:
        """Return the stored policy that governs a run."""
        return governing(self.ledger.policies(), self.names.stored(run), self._latest_names())

    def _latest_names(self) -> RunNames:
        # A policy may have been stored after a rename that this store has not followed.
        return self.ledger.derived(RunAlias, RunNames)

    def _policy_as_written(self, run: str) -> tuple[Policy, str | None]:
        """Return a run's policy, and the time at which its names were meant. That is None for the present."""
        override = self.policy_override
        if override and self.is_for(override, run):
            return override, None
        if snapshot := self.snapshot_for(run):
            return snapshot.policy, snapshot.time
        return self.run(run).run.policy or _NO_POLICY, ""

    def _policy_as_shown(self, run: str) -> Policy:
        policy, time = self._policy_as_written(run)
        names, among = self._latest_names(), self._stored_names()

        def shown(name: str) -> str:
            stored = run_meant(name, names, time, among)
            return name if stored is None else self.names.shown(stored)

        return with_baselines(policy, shown)

    def draw(self, run: str) -> Draw:
        """Return a run's draw, or else the one that it would get, which has no time and is not in the ledger."""
        run = self.name_of(run)
        if draws := self.ledger.draws(run):
            return draws[0]
        # Runs share a salt, so that two runs of one suite sample the same cases.
        if draws := self.ledger.draws():
            return self._load(run).default_draw(draws[0].salt, draws[0].seed_by_hand)
        first_run = next(iter(self.runs.values()))
        return self._load(run).default_draw(first_run.salt, by_hand=False)

    def baseline_name(self, run: str) -> str | None:
        """Return the name of the run that this one is compared with, if that is in the store."""
        stored = self.run(run)
        run = stored.run.name
        if (policy := stored.run.policy) and self._policy_as_written(run)[0] is policy:
            # A policy that came with its source knows the runs by their names there.
            from_same_source = {
                other.origin.key: name for name, other in self.runs.items() if other.origin.path == stored.origin.path
            }
            baseline = from_same_source.get(policy.baseline_of(stored.origin.key) or "")
        else:
            baseline = self.policy(run).baseline_of(run)
        return baseline if baseline != run and baseline in self.runs else None

    def comparisons(self, run: str) -> list[tuple[str, str]]:
        """Return each (later run, baseline) pair in which a run takes part, on either side."""
        run = self.name_of(run)
        pairs = ((later, self.baseline_name(later)) for later in self.runs)
        return [(later, baseline) for later, baseline in pairs if baseline and run in (later, baseline)]

    # Derived state

    def judged_run(self, run: str) -> JudgedRun:
        """Return a run as its judge left it, under its policy."""
        return self._load(run).judged_run

    def decisions_by_slot(self, run: str) -> dict[int, list[Decision]]:
        """Return every decision that attaches to the run, undone and replaced ones too."""
        return self._load(run).decisions_by_slot

    def state_alone(self, run: str) -> RunState:
        """Return a run's state, without what comparing it with other runs adds to its queue."""
        return self._load(run).state(self.draw(run))

    def state(self, run: str) -> RunState:
        """Return a run's state. It is the same object for as long as nothing has changed."""
        run = self.name_of(run)
        alone = self.state_alone(run)
        pairs = [(self.state_alone(later), self.state_alone(baseline)) for later, baseline in self.comparisons(run)]
        return self._audits.added_to(self._slips.added_to(alone, pairs), tuple(self._audits_with(run)))

    def baseline(self, run: str) -> RunState | None:
        """Return the state of the run that this one is compared with."""
        baseline = self.baseline_name(run)
        return self.state(baseline) if baseline else None

    def _load(self, run: str) -> LoadedRun:
        stored = self.run(run)
        run = stored.run.name
        policy = self.policy(run)
        loaded = self._loaded.get(run)
        if loaded is None or not loaded.is_current(stored, policy):
            loaded = self._loaded[run] = LoadedRun(self.runs_file, stored, policy, self._methods_version)
        loaded.catch_up(self.ledger)
        return loaded

    # Audits

    def audit_requests(self) -> list[Audit]:
        """Return the audits that count, less those of runs that the store lacks."""
        stored = self.names.stored
        requests = sorted(self.ledger.audits().values(), key=lambda audit: (stored(audit.against), stored(audit.run)))
        return [audit for audit in requests if audit.run in self.runs and audit.against in ("", *self.runs)]

    def audit_subject(self, run: str, against: str = "") -> Subject:
        """Return what an audit of a run's gates would be about, or one of its comparison with an earlier run."""
        other = against or self._baseline_of_gates(run)
        return self._audits.subject(self.judged_run(run), self.judged_run(other) if other else None, bool(against))

    def answers_in(self, subject: Subject) -> list[Answers]:
        return [self.state_alone(judged_run.run.name).answers for judged_run in subject.runs]

    def _baseline_of_gates(self, run: str) -> str | None:
        return self.baseline_name(run) if any(map(needs_baseline, self.policy(run).gates)) else None

    def _audits_with(self, run: str) -> Iterator[AuditStatus]:
        for request in self.audit_requests():
            if run in (request.run, request.against or self._baseline_of_gates(request.run)):
                subject = self.audit_subject(request.run, request.against)
                yield self._audits.status(request, self.ledger.start_of(request), subject, self.answers_in(subject))

    def _items_of(self, judged_run: JudgedRun) -> dict[int, str]:
        items = self.runs_file.items(self.run(judged_run.run.name).id, slots_of(judged_run.slots))
        return {slot: its_items.current for slot, its_items in items.items()}

    # Single judgements

    def items(self, run: str, slot: int) -> Items:
        """Return the items through which decisions attach to a judgement."""
        return self.runs_file.items(self.run(run).id, [slot])[slot]

    def item(self, run: str, slot: int) -> str:
        """Return the item on which a new decision about a judgement is made."""
        return self.items(run, slot).current

    def slots_of_item(self, run: str, item: str) -> list[int]:
        """Return the judgements of a run that a decision on an item attaches to. Identical repeats share one."""
        return self.runs_file.slots(self.run(run).id, [item]).get(item, [])

    def trial(self, run: str, slot: int) -> Trial:
        """Return the trial that a judgement is about."""
        place = self.judged_run(run).place(slot)
        return self.runs_file.trial(self.run(run).id, place.case, place.repeat)


def _require_folder(folder: Path, create: bool) -> None:
    try:
        if create:
            folder.mkdir(parents=True, exist_ok=True)
        elif not any((folder / name).exists() for name in (LEDGER_SCHEMA.file, *LEDGER_SCHEMA.later_files)):
            raise StoreError(
                f"There is no store at {folder}. Start one with `rehear import PATH`, or point --store at one."
            )
    except OSError as error:
        raise StoreError(f"{folder}: it cannot be a store's folder: {error.strerror}") from error
