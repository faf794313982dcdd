"""An open store: its two files, and each run's state as derived from them."""

import os
from collections.abc import Callable, Iterable
from operator import is_
from pathlib import Path
from typing import Any, Self, TypeVar, cast

from rehear.files.urls import local_path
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
from rehear.store.ledger import SCHEMA as LEDGER_SCHEMA
from rehear.store.runs import RunsFile, StoredRun
from rehear.store.team.team_file import SCHEMA as TEAM_SCHEMA
from rehear.workspace.state.audits import Audits
from rehear.workspace.state.ledger_state import LedgerState
from rehear.workspace.state.loaded_run import LoadedRun
from rehear.workspace.state.named_files import NamedLedgerFile, NamedRunsFile, hashed_under
from rehear.workspace.state.run_names import RunNames
from rehear.workspace.state.run_policies import RunPolicies, is_for
from rehear.workspace.state.run_states import RunStates

T = TypeVar("T")
_MOST_DECISIONS_TRACED = 100
"""Finding the runs that hold a decision takes a look-up in each. For more than this many, every run catches up."""


def default_folder() -> Path:
    """Return the store's folder for a user who names none."""
    return local_path(os.environ.get("REHEAR_STORE") or ".rehear")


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
        self._policies: RunPolicies | None = None
        self._audits = Audits(self._items_of)
        self._states = RunStates(self.state_alone, self._audits, self._audit_status)
        self._kept: dict[Callable[[OpenStore], Any], Any] = {}
        self._revision = 0
        self._noted: tuple[RunPolicies | None, int] = None, 0
        """The policies and the number of ledger entries that `_states` and `_kept` know of."""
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
        own_files = (LEDGER_SCHEMA.file, *LEDGER_SCHEMA.later_files, TEAM_SCHEMA.file)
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
        self.ledger_file.names = RunNames(entry for entry in entries if type(entry) is RunAlias)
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
        runs = self.runs_file.runs()
        self._runs_read_at = counter
        # Much is kept for as long as `_runs` is the same object, and another app's bookmark moves the counter too.
        if list(runs.items()) == list(self._runs.items()):
            return False
        self._runs = runs
        return True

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
            self._audits = Audits(self._items_of)
            self._states = RunStates(self.state_alone, self._audits, self._audit_status)

    def find(self, name: str) -> str | None:
        """Return the shown name of the run that is called so, or else was. None if the store has no such run."""
        if name in self.runs:
            return name
        stored = self.names.find(name, self._run_policies().stored_names)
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
        return self.names.clashes(self._run_policies().stored_names)

    def as_trial_of(self, run: str, trial: Trial) -> Trial:
        """Return a trial that was not read from the runs file, ready to be hashed as one of a run's."""
        stored = self.names.stored(run)
        return trial if stored == run else hashed_under(stored, trial)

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
        policies = self._run_policies()
        # A stored policy may be asked about a run that the store lacks.
        is_governed = run not in self.runs and not self.names and (self.policy_override or policies.snapshot(run))
        return policies.policy(run if is_governed else self.name_of(run))

    def is_for(self, policy: Policy, run: str) -> bool:
        """Tell whether a policy that is given now applies to a run, by its name or a former one."""
        return is_for(policy, run, self.names)

    def snapshot_for(self, run: str) -> PolicySnapshot | None:
        """Return the stored policy that governs a run."""
        return self._run_policies().snapshot(run)

    def _run_policies(self) -> RunPolicies:
        latest_names = self.ledger.derived(RunAlias, RunNames)
        basis = self.runs, self.ledger.policies(), self.policy_override, self.names, latest_names
        if self._policies is None or not all(map(is_, basis, self._policies.basis)):
            self._policies = RunPolicies(*basis)
        return self._policies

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
        return self._run_policies().baselines.get(self.name_of(run))

    def comparisons(self, run: str) -> list[tuple[str, str]]:
        """Return each (later run, baseline) pair in which a run takes part, on either side."""
        return self._run_policies().comparisons.get(self.name_of(run), [])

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
        self._note_changes()
        return self._states.state(self.name_of(run))

    @property
    def revision(self) -> int:
        """A number that moves when anything other than decisions arrives, such as a run or a policy."""
        self._note_changes()
        return self._revision

    def kept(self, function: Callable[["OpenStore"], T]) -> T:
        """Return what a function makes of the whole store. It is kept for as long as the `revision` is the same.

        So the function must not read decisions. Pass one that is defined once, and do not change what it returns.
        """
        self._note_changes()
        if function not in self._kept:
            self._kept[function] = function(self)
        return cast(T, self._kept[function])

    def _note_changes(self) -> None:
        """Let go of all that is kept and may be out of date."""
        policies = self._run_policies()
        noted_policies, noted_entries = self._noted
        if policies is noted_policies and noted_entries == len(self.ledger.entries):
            return
        new_entries = self.ledger.entries[noted_entries:]
        if policies is not noted_policies or not all(isinstance(entry, Decision) for entry in new_entries):
            self._revision += 1
            self._kept.clear()
            self._states.start_over(policies, self.audit_requests())
        elif len(self.runs) == 1 or len(new_entries) > _MOST_DECISIONS_TRACED:
            self._states.note_decisions(self.runs)
        else:
            holding = self.runs_file.runs_holding({cast(Decision, entry).item for entry in new_entries})
            self._states.note_decisions(map(self.names.shown, holding))
        self._noted = policies, len(self.ledger.entries)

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
        return [audit for audit in requests if audit.run in self.runs and (audit.against or audit.run) in self.runs]

    def unchecked_audits(self) -> list[Audit]:
        """Return those of the audits whose runs may have changed since `note_audits_checked` was called."""
        self._note_changes()
        return self._states.unchecked_audits()

    def note_audits_checked(self) -> None:
        """Note that nothing is due for any of the audits that `unchecked_audits` has just given."""
        self._states.note_audits_checked()

    def audit_subject(self, run: str, against: str = "") -> Subject:
        """Return what an audit of a run's gates would be about, or one of its comparison with an earlier run."""
        other = against or self._run_policies().baselines_of_gates.get(self.name_of(run))
        return self._audits.subject(self.judged_run(run), self.judged_run(other) if other else None, bool(against))

    def answers_in(self, subject: Subject) -> list[Answers]:
        return [self.state_alone(judged_run.run.name).answers for judged_run in subject.runs]

    def _audit_status(self, request: Audit) -> AuditStatus:
        subject = self.audit_subject(request.run, request.against)
        return self._audits.status(request, self.ledger.start_of(request), subject, self.answers_in(subject))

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
