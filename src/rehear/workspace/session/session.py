"""One person's sitting: where they are, what comes next, and what they decide. It knows no screen."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from rehear.model.errors import RehearError, StoreError
from rehear.model.ledger import Decision
from rehear.model.text import count
from rehear.review.bitsets import Members, slots_of
from rehear.review.queue import trial_slots
from rehear.review.resolve import not_undone
from rehear.review.run_state import RunState
from rehear.scoring.reports.sample import sample_progress
from rehear.workspace.operations import sampling
from rehear.workspace.operations.deciding import Action, new_decision, retraction
from rehear.workspace.session.listing import Lister, Listing, Selection
from rehear.workspace.session.visibility import JudgementView, Viewer, show
from rehear.workspace.state.open_store import OpenStore


class Session:
    def __init__(
        self,
        store: OpenStore,
        reviewer: str,
        *,
        runs: list[str] | None = None,
        blind: bool = False,
        masked: bool = False,
        share: tuple[int, int] | None = None,
    ) -> None:
        """`runs` are worked through first; the rest of the store stays within reach."""
        self.store, self.reviewer = store, reviewer
        self.runs = runs or list(store.runs)
        self.made: Counter[str] = Counter()
        """What was done in this sitting."""
        self.selection: Selection | None = None
        self.shown: JudgementView | None = None
        """None once there is nothing left to do."""
        self.listing = Listing()
        self.second_judge: tuple[str, str | None] | None = None
        """The model to ask for second opinions, and its address."""
        self._blind, self._masked = blind, masked
        self._lister = Lister(store, share)
        self.anchor: int | None = None
        """The place in the list to go on from. It stays put while a transcript's other checks are decided."""
        self._kinds: dict[str, str] = {}
        # In a read-only store the sample is the one it would draw.
        with suppress(StoreError):
            sampling.ensure_drawn(store, self.runs)
        recent = (decision.place.run for decision in self._own_decisions())
        self.run = next((name for name in recent if name in self.runs), self.runs[0])
        self._update()
        self.advance()

    def viewer_of(self, run: str) -> Viewer:
        rules = self.store.policy(run).review
        return Viewer(self.reviewer, self._blind or rules.blind, self._masked or rules.mask_names)

    @property
    def viewer(self) -> Viewer:
        return self.viewer_of(self.run)

    @property
    def state(self) -> RunState:
        return self._state

    def title_of(self, run: str) -> str:
        return f"run {list(self.store.runs).index(run) + 1}" if self.viewer_of(run).masked else run

    def progress(self, run: str) -> tuple[int, int]:
        """How many judgements this reviewer is done with, and how many they are asked for."""
        state = self.store.state(run)
        asked = self._lister.queued(state).bit_count()
        return asked - self._lister.to_do(state, self.viewer_of(run)).bit_count(), asked

    @property
    def figures_hidden(self) -> bool:
        """Figures would give the judge away while a blind review of this run, or its counterpart, has items left."""
        return any(
            self.viewer_of(run).blind and len(set(self.progress(run))) > 1 for run in (self.run, *self._compared)
        )

    @property
    def _compared(self) -> list[str]:
        pairs = ((name, self.store.baseline_name(name)) for name in self.store.runs)
        return [name for pair in pairs if self.run in pair for name in pair if name and name != self.run]

    # Moving

    def _update(self) -> None:
        self._state = self.store.state(self.run)
        self.listing = self._lister.listing(self._state, self.viewer, self.selection)

    def open(self, slot: int | None) -> None:
        self.anchor = slot
        self._show(slot)

    def _show(self, slot: int | None) -> None:
        self.shown = None if slot is None else show(self.store, self._state, slot, self.viewer)
        self.store.ledger.take_lease([(self.shown.slot, self.shown.item)] if self.shown else [])

    def step(self, direction: int) -> None:
        self.open(next(self.listing.after(self.shown.slot if self.shown else self.anchor, direction), None))

    def advance(self) -> None:
        """Go to the next thing to do: on this transcript, in this list, or in the next run."""
        if self._advance_here() or (self.selection and self.listing.groups):
            return
        left = self.run
        at = self.runs.index(left) + 1 if left in self.runs else 0
        for name in (*self.runs[at:], *self.runs[:at]):
            if name != left and len(set(self.progress(name))) > 1:
                self.switch(name)
                return
        self.anchor = self.shown.slot if self.shown else self.anchor
        self._show(None)

    def _advance_here(self) -> bool:
        to_do, here = Members(self.listing.to_do), self.shown.slot if self.shown else None
        disputed = Members(self._state.answers.disputed)
        nearby = [] if here is None else [s for s in trial_slots(self._state.judged_run, here) if s not in disputed]
        candidates = (s for s in chain(nearby, self.listing.after(self.anchor)) if s in to_do and s != here)
        run = self.store.run(self.run).id
        slot = self.store.ledger.take_lease(
            (slot, self.store.runs_file.items(run, [slot])[slot]) for slot in candidates
        )
        if slot is not None:
            self.anchor = self.anchor if slot in nearby else slot
            self.shown = show(self.store, self._state, slot, self.viewer)
        return slot is not None

    def switch(self, run: str, selection: Selection | None = None) -> None:
        with suppress(StoreError):
            sampling.ensure_drawn(self.store, [run])
        self.run, self.selection, self.shown, self.anchor = run, selection, None, None
        self._update()
        if not self._advance_here():
            self.open(next(self.listing.after(None), None) if selection else None)

    def refresh(self) -> bool:
        """Take in other people's work and new imports, staying on the same judgement. True if anything changed."""
        before = self._state.judged_run
        if not self.store.refresh() and self.store.state(self.run) is self._state:
            return False
        self._reshow(before is not self.store.judged_run(self.run))
        return True

    def _reshow(self, renumbered: bool = False) -> None:
        slot = self.shown.slot if self.shown else None
        if renumbered and self._state.judged_run.index.digest != self.store.judged_run(self.run).index.digest:
            place = self.shown.place if self.shown else None
            judged_run = self.store.judged_run(self.run)
            slot = self.anchor = judged_run.find(place.case, place.repeat, place.check) if place else None
            self.selection = None
        self._update()
        self.shown = None if slot is None else show(self.store, self._state, slot, self.viewer)
        if slot is None:
            self._advance_here()

    def close(self) -> None:
        self.store.ledger.take_lease([])

    # Deciding

    def record(self, action: Action, value: str | None = None, reason: str = "", correction: str = "") -> str:
        """Decide what is on view, durably, and move on. Returns what kind of decision it was."""
        shown, judged_run = self.shown, self._state.judged_run
        assert shown
        decision = new_decision(
            *(shown.decisions, judged_run.policy.review, shown.item, shown.place, self.reviewer, action, value),
            reason=reason,
            correction=correction,
            view=shown.view,
            adjudicate=shown.adjudicating and action == "answer",
        )
        self.store.append([decision])
        kind = self._kinds[decision.id] = _kind(decision, shown)
        self.made[kind] += 1
        self.store.refresh()
        if renumbered := judged_run is not self.store.judged_run(self.run):
            self._reshow(renumbered)
        self._update()
        # After a blind answer the judge is revealed, so that the reviewer can think again.
        if action != "note" and shown.judge_value is not None:
            self.advance()
        if self.shown is shown:
            self._reshow()
        return kind

    def undo(self) -> Decision:
        """Retract this reviewer's latest decision, and go to it."""
        self.refresh()
        for entry in self._own_decisions():
            if entry in not_undone(self.store.decisions[entry.item]) and (found := self._where(entry)):
                self.store.append([retraction(entry)])
                if entry.id in self._kinds:
                    self.made[self._kinds[entry.id]] -= 1
                self.selection = self.selection if found[0] == self.run else None
                self.run = found[0]
                self._update()
                self.open(found[1])
                return entry
        raise RehearError("There is nothing of yours to undo.")

    def _own_decisions(self) -> Iterator[Decision]:
        """The latest first."""
        return (e for e in reversed(self.store.entries) if isinstance(e, Decision) and e.reviewer == self.reviewer)

    def _where(self, decision: Decision) -> tuple[str, int] | None:
        for name in sorted(self.store.runs, key=lambda name: name != decision.place.run):
            if slots := self.store.runs_file.slots(self.store.run(name).id, [decision.item]).get(decision.item):
                return name, max(slots, key=lambda slot: self.store.judged_run(name).place(slot) == decision.place)
        return None

    def extend_sample(self) -> str:
        """Add passes: blind, as many as there are fails; otherwise as many as the planner asks for."""
        state = self._state
        plan, passes = state.plan, state.plan.frame.passes.bit_count()
        drawn, planned = (plan.sample & plan.frame.passes).bit_count(), sample_progress(state)
        if self.figures_hidden:
            size = state.groups.get("fail", 0).bit_count()
        else:
            size = planned.reviewed_passes + (planned.more_passes or 0)
            size = size if size > drawn else drawn + max(10, drawn // 2)
        if min(size, passes) > drawn:
            sampling.sample(self.store, [self.run], size=str(size))
            self._reshow()
        if self.figures_hidden:
            return "The queue now has as many passes as fails, or every pass there is."
        return (
            f"The sample now has {count(min(size, passes), 'pass')}."
            if passes > drawn
            else "Every pass is in the sample already."
        )

    def queue_suspects(self) -> str:
        if self.figures_hidden:
            raise RehearError("Suspects are all judge passes, so they cannot be added in the middle of a blind review.")
        if not (suspects := slots_of(self._state.judged_run.suspects)):
            raise RehearError("There are no suspects: no other judge, repeat or missing quote casts doubt on a pass.")
        sampling.sample(self.store, [self.run], suspects=True)
        self._reshow()
        return f"{count(len(suspects), 'suspect pass')} queued. They correct the verdicts without biasing the estimate."


def _kind(decision: Decision, shown: JudgementView) -> str:
    if decision.action != "answer":
        return "noted" if decision.action == "note" else "unsure"
    if shown.adjudicating:
        return "adjudicated"
    if shown.judge_value is None or shown.judge_value.passes is None:
        return "answered"
    if shown.scale.passes(decision.value) != shown.judge_value.passes:
        return "overturned"
    return "confirmed" if decision.value == shown.judge_value.value or not shown.scale.bounds else "adjusted"
