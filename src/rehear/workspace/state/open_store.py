"""An open store, kept up to date with what other processes write, and each run's state derived from it."""

import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Self

from rehear.model.errors import InputError, RehearError, StoreError
from rehear.model.ledger import AddedCanary, AddedGrade, ClaimSet, Decision, Draw, Entry, PolicySnapshot, unreplaced
from rehear.model.policy import Policy
from rehear.model.records import Trial
from rehear.model.text import first_few, suggestion
from rehear.review.additions import Additions
from rehear.review.answers import Answers
from rehear.review.judged_run import JudgedRun
from rehear.review.order import SampleOrder
from rehear.review.resolve import resolve
from rehear.review.run_state import RunState
from rehear.scoring.gates.rulings import behind_slips
from rehear.scoring.planning import first_draw, plan_for
from rehear.store.ledger import SCHEMA, LedgerFile
from rehear.store.runs import RunsFile, StoredRun

_NO_POLICY = Policy()


def default_folder() -> Path:
    return Path(os.environ.get("REHEAR_STORE") or ".rehear")


@dataclass
class _Loaded:
    id: int
    judged_run: JudgedRun
    answers: Answers = field(default_factory=Answers)
    decisions: dict[int, list[Decision]] = field(default_factory=dict)
    """By slot."""
    caught_up: int = 0
    state: RunState | None = None
    first_draws: dict[tuple[str, bool], Draw] = field(default_factory=dict)
    orders: dict[str, SampleOrder] = field(default_factory=dict)


class OpenStore:
    def __init__(self, folder: Path, *, create: bool = False) -> None:
        self.folder = folder
        try:
            if create:
                folder.mkdir(parents=True, exist_ok=True)
            elif not (folder / SCHEMA.file).exists():
                raise StoreError(
                    f"There is no store at {folder}. Start one with `rehear import PATH`, or point --store at one."
                )
        except OSError as error:
            raise StoreError(f"{folder}: it cannot be a store's folder: {error.strerror}") from error
        self.ledger = LedgerFile(folder)
        self._runs_file: RunsFile | None = None
        self.entries: list[Entry] = []
        self.decisions: defaultdict[str, list[Decision]] = defaultdict(list)
        """By item."""
        self.decided_on: defaultdict[str, list[Decision]] = defaultdict(list)
        """By the case that they were made on."""
        self.override: Policy | None = None
        """A policy to read the store under, in place of the stored ones."""
        self.additions = Additions()
        self._touched: list[str] = []
        self._others: list[Entry] = []
        self._seq, self._runs_seen = 0, -1
        self._runs: dict[str, StoredRun] = {}
        self._loaded: dict[str, _Loaded] = {}
        self._slips: dict[str, tuple[RunState, RunState, tuple[int, int]]] = {}
        self._states: dict[str, tuple[RunState, RunState]] = {}
        try:
            self.read_ledger()
        except RehearError:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.ledger.close()
        if self._runs_file:
            self._runs_file.close()

    @property
    def runs_file(self) -> RunsFile:
        if self._runs_file is None:
            self._runs_file = RunsFile(self.folder)
        return self._runs_file

    def rebuild_runs_file(self) -> str:
        """Set a damaged runs file aside, so that an import can start a new one."""
        if self._runs_file:
            self._runs_file.close()
        self._runs_file, self._runs_seen = None, -1
        self._loaded.clear()
        aside = RunsFile.set_aside(self.folder)
        return (
            f"The runs file was damaged, and is now {aside.name}. Import any other sources again; decisions are kept."
        )

    def refuse_to_overwrite(self, target: Path) -> None:
        """An output never takes the place of a store's file or of a source."""
        place = target.resolve()
        if place.parent == self.folder.resolve() and place.name.startswith((SCHEMA.file, self.runs_file.path.name)):
            raise InputError(target, "it is the store's own file; choose another name")
        for name, stored in self.runs.items() if place.is_file() else ():
            if stored.origin.path and place.is_relative_to(stored.origin.path):
                raise InputError(target, f"the run {name} was imported from it; choose another name")

    # Staying current

    def refresh(self) -> bool:
        """Take in what has been written since. True if anything was."""
        changed = self.read_ledger()
        return self._read_runs() or changed

    def read_ledger(self) -> bool:
        entries, self._seq = self.ledger.since(self._seq)
        self.entries += entries
        for entry in entries:
            if isinstance(entry, Decision):
                self.decisions[entry.item].append(entry)
                self.decided_on[entry.place.case].append(entry)
                self._touched.append(entry.item)
            elif isinstance(entry, AddedGrade | AddedCanary):
                self.additions.take(entry)
            else:
                self._others.append(entry)
        return bool(entries)

    def _read_runs(self) -> bool:
        if (seen := self.runs_file.changes()) == self._runs_seen:
            return False
        earlier, self._runs, self._runs_seen = self._runs, self.runs_file.runs(), seen
        return earlier != self._runs

    def runs_changed(self) -> None:
        """To be called after this process writes to the runs file."""
        self._runs_seen = -1

    def append(self, entries: Iterable[Entry]) -> None:
        self.ledger.append(entries)
        self.read_ledger()

    # Runs, policies and draws

    @property
    def runs(self) -> dict[str, StoredRun]:
        if self._runs_seen < 0:
            self._read_runs()
        return self._runs

    def run(self, name: str) -> StoredRun:
        if name not in self.runs:
            known = (
                f"The store has {first_few(self.runs, 10)}."
                if self.runs
                else "The store has none; use `rehear import PATH`."
            )
            raise RehearError(f"There is no run {name!r}{suggestion(name, self.runs)}. {known}")
        return self.runs[name]

    def policies(self) -> list[PolicySnapshot]:
        return unreplaced(entry for entry in self._others if isinstance(entry, PolicySnapshot))

    def snapshot(self, run: str) -> PolicySnapshot | None:
        live = self.policies()
        fitting = [s for s in live if s.policy.governs(run)] or [s for s in live if not s.policy.runs]
        return fitting[0] if fitting else None

    def policy(self, run: str) -> Policy:
        if self.override and (not self.override.runs or self.override.governs(run)):
            return self.override
        snapshot = self.snapshot(run)
        return snapshot.policy if snapshot else self.run(run).run.policy or _NO_POLICY

    def claim_sets(self, run: str) -> list[ClaimSet]:
        return unreplaced(entry for entry in self._others if isinstance(entry, ClaimSet) and entry.run == run)

    def draws(self, run: str | None = None) -> list[Draw]:
        """The live draws: one for a run, unless stores that drew apart were merged. The first one counts."""
        live = unreplaced(entry for entry in self._others if isinstance(entry, Draw) and run in (None, entry.run))
        return sorted(live, key=lambda draw: draw.salt)

    def draw(self, name: str) -> Draw:
        """The run's draw, or the one it would get. That one has no time, and is not in the ledger."""
        if drawn := self.draws(name):
            return drawn[0]
        shared = min(self.draws(), key=lambda draw: draw.salt, default=None)
        salt, by_hand = (shared.salt, shared.seed_by_hand) if shared else (next(iter(self.runs.values())).salt, False)
        loaded = self._load(name)
        if (salt, by_hand) not in loaded.first_draws:
            loaded.first_draws[salt, by_hand] = first_draw(loaded.judged_run, salt, by_hand)
        return loaded.first_draws[salt, by_hand]

    # Derived state

    def judged_run(self, name: str) -> JudgedRun:
        return self._load(name).judged_run

    def _load(self, name: str) -> _Loaded:
        stored, policy = self.run(name), self.policy(name)
        loaded = self._loaded.get(name)
        if (
            loaded is None
            or loaded.id != stored.id
            or not (loaded.judged_run.policy is policy or loaded.judged_run.policy == policy)
        ):
            loaded = self._loaded[name] = _Loaded(
                stored.id, JudgedRun(stored.run, self.runs_file.index(stored.id), policy)
            )
        if loaded.caught_up < len(self._touched):
            judged_run, changes = loaded.judged_run, {}
            for item, slots in self.runs_file.slots(stored.id, set(self._touched[loaded.caught_up :])).items():
                for slot in slots:
                    loaded.decisions[slot] = self.decisions[item]
                    changes[slot] = resolve(self.decisions[item], judged_run.scale(slot), policy.review)
            loaded.caught_up = len(self._touched)
            if changes:
                loaded.answers = loaded.answers.updated(changes, judged_run)
        return loaded

    def decisions_by_slot(self, name: str) -> dict[int, list[Decision]]:
        return self._load(name).decisions

    def state_alone(self, name: str) -> RunState:
        """A run's state, apart from what comparing it with others adds to its queue."""
        loaded, draw = self._load(name), self.draw(name)
        judged_run, state = loaded.judged_run, loaded.state
        if state is None or state.plan.draw is not draw:
            if draw.salt not in loaded.orders:
                loaded.orders[draw.salt] = self.runs_file.order(loaded.id, judged_run.stored_index, draw.salt)
            order = loaded.orders[draw.salt]
            loaded.state = RunState(judged_run, plan_for(judged_run, draw, order), loaded.answers)
        elif state.answers is not loaded.answers:
            loaded.state = replace(state, answers=loaded.answers)
        assert loaded.state
        return loaded.state

    def baseline_name(self, name: str) -> str | None:
        policy, stored = self.policy(name), self.run(name)
        baseline = policy.baseline_of(name)
        if policy is stored.run.policy:
            # A policy that came with its source knows the runs by their names there.
            together = {
                run.origin.key: other for other, run in self.runs.items() if run.origin.path == stored.origin.path
            }
            baseline = together.get(policy.baseline_of(stored.origin.key) or "")
        return baseline if baseline != name and baseline in self.runs else None

    def state(self, name: str) -> RunState:
        own, slip = self.state_alone(name), 0
        for other in self.runs:
            baseline = self.baseline_name(other)
            if baseline and name in (other, baseline):
                slip |= self._slip(other, baseline)[name == baseline]
        if not slip:
            return own
        known = self._states.get(name)
        if known is None or known[0] is not own or known[1].slip != slip:
            known = self._states[name] = own, replace(own, slip=slip)
        return known[1]

    def _slip(self, name: str, baseline: str) -> tuple[int, int]:
        after, before = self.state_alone(name), self.state_alone(baseline)
        known = self._slips.get(name)
        if known is None or known[0] is not after or known[1] is not before:
            known = self._slips[name] = after, before, behind_slips(after, before)
        return known[2]

    def baseline(self, name: str) -> RunState | None:
        baseline = self.baseline_name(name)
        return self.state(baseline) if baseline else None

    # Single judgements

    def item(self, name: str, slot: int) -> str:
        return self.runs_file.items(self.run(name).id, [slot])[slot]

    def trial(self, name: str, slot: int) -> Trial:
        place = self.judged_run(name).place(slot)
        return self.runs_file.trial(self.run(name).id, place.case, place.repeat)
