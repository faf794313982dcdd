"""One person's review, from opening the app to leaving it. It is all that the screens know of a store.

What the first screen does not need, such as the reports and the readers, is imported when it is first used.
"""

from __future__ import annotations

import time
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from rehear.model.errors import RehearError, RunReplacedError
from rehear.present import modes
from rehear.present.leads.ways import BY_COMMAND, Ways
from rehear.present.page import Page, Section
from rehear.review.bitsets import BitSet
from rehear.review.run_state import RunState
from rehear.scoring.gates.one_gate import Ruling
from rehear.scoring.gates.rulings import rule_on_gates
from rehear.workspace.operations import related_runs, settling
from rehear.workspace.session import more_passes, view_building
from rehear.workspace.session.amending import Amending
from rehear.workspace.session.bookmarks import Bookmark, Bookmarks
from rehear.workspace.session.details import TrialDetails
from rehear.workspace.session.leases import Leases, TeamLeases
from rehear.workspace.session.listing import Listing, ListPlace, Selection
from rehear.workspace.session.own_decisions import OwnDecisions
from rehear.workspace.session.position import Position, draw_if_possible
from rehear.workspace.session.queue_rows import QueueRows
from rehear.workspace.session.repeats import Repeats
from rehear.workspace.session.second_opinion import SecondJudge, SecondOpinion, ask_second_judge
from rehear.workspace.session.team import TeamView, team_view
from rehear.workspace.session.unchecked import UncheckedTranscripts
from rehear.workspace.session.views import (
    Answer,
    CaseEntry,
    CaseView,
    DecisionKind,
    JudgementView,
    Progress,
    QueueEntry,
    ReadingPlace,
    Standing,
)
from rehear.workspace.session.visibility import Revealing, ReviewMode, Visibility
from rehear.workspace.session.workload import Share, Workload
from rehear.workspace.state.open_store import OpenStore

if TYPE_CHECKING:
    from rehear.workspace.operations.team.background import BackgroundSync
    from rehear.workspace.session.pages import Pages, Tabs
    from rehear.workspace.session.tags import Tags
    from rehear.workspace.session.write_back import PendingWriteBack

_FIRST_RESERVATION_SECONDS = 2


class Session:
    """A reviewer's way through the queues of some runs. All that it returns has passed through `Visibility`."""

    def __init__(
        self,
        store: OpenStore,
        reviewer: str,
        *,
        runs: list[str] | None = None,
        blind: bool = False,
        masked: bool = False,
        share: Share | None = None,
        second_judge: SecondJudge | None = None,
        since: str | None = None,
        team: BackgroundSync | None = None,
    ) -> None:
        """Open the first thing to do. `runs` are worked through first; the rest of the store stays within reach.

        With `since`, the queue of every other run is grouped by what became of each case in that one. A `team` is
        started here, and stopped by `close`.
        """
        self._store = store
        self._runs = list(runs or store.runs)
        self._second_judge = second_judge
        self._workload = Workload(store, reviewer, share)
        self._visibility = Visibility(store, self._workload, ReviewMode(blind, masked))
        self._decisions = OwnDecisions(store, reviewer)
        self._queue_rows = QueueRows(store, self._visibility)
        self._bookmarks = Bookmarks(store, self._workload)
        self.details = TrialDetails(store, self._visibility)
        self.repeats = Repeats(store, self._visibility)
        self.unchecked = UncheckedTranscripts(store, self._visibility, self._runs)
        self._last_rulings: tuple[RunState, RunState | None, list[Ruling]] | None = None
        self._last_standing: tuple[list[Ruling], Standing] | None = None
        if since and any(map(self._visibility.is_blind, [since, *self._runs])):
            raise RehearError(Revealing.SINCE.value)
        draw_if_possible(store, self._runs)
        settling.advance_audits(store)
        recent_runs = (decision.place.run for decision in self._decisions.latest_first())
        first_run = next((run for run in recent_runs if run in self._runs), self._runs[0])
        self._team = team
        self._takes_new_runs = team is not None and store.runs.keys() <= set(self._runs)
        leases = TeamLeases(store, team) if team else Leases(store)
        self._position = Position(store, self._workload, self._visibility, leases, self._runs, first_run, since)
        self.amending = Amending(store, self._visibility, self._position, reviewer, self._catch_up)
        self._update_view()
        if team:
            self._start(team)
        self.resumed = self._resume()
        """How far the reviewer had read, if the review opened on a transcript that they had left half read."""

    @cached_property
    def _pages(self) -> Pages:
        from rehear.workspace.session.pages import Pages

        return Pages(self._store, self._workload, self._visibility)

    @cached_property
    def tags(self) -> Tags:
        from rehear.workspace.session.tags import Tags

        return Tags(self._store, self._visibility, self._workload.reviewer, self._second_judge)

    def _start(self, team: BackgroundSync) -> None:
        """Start keeping in step, and wait a moment for the first transcript, so that the app opens on it."""
        self._position.look_ahead()
        team.start()
        deadline = time.monotonic() + _FIRST_RESERVATION_SECONDS
        while self.view is None and self.progress().left and time.monotonic() < deadline:
            time.sleep(0.02)
            self.refresh()

    def _resume(self) -> ReadingPlace | None:
        bookmark = self._bookmarks.undecided(self._runs)
        if bookmark is None:
            return None
        # Someone else may have been handed it since.
        if self._team and not self._position.is_free(bookmark.run, bookmark.slot):
            return None
        self._position.open_in(bookmark.run, bookmark.slot)
        self._update_view()
        return bookmark.place

    def keep_place(self, place: ReadingPlace | None) -> None:
        """Remember how far the open transcript has been read, for the next sitting."""
        slot = self._position.slot
        self._bookmarks.keep(Bookmark(self.run, slot, place) if place and slot is not None else None)

    def close(self) -> None:
        self._position.release()
        if self._team:
            self._team.stop()

    def team(self) -> TeamView | None:
        """Return how the link to the team stands, if there is one."""
        return team_view(self._store, self._team) if self._team else None

    def team_notice(self) -> str:
        """Return the next thing that the team's link has to say, once."""
        return self._team.notices.pop(0) if self._team and self._team.notices else ""

    # What is on view

    @property
    def run(self) -> str:
        """The stored name of the open run. The screens show its `title`."""
        return self._position.run

    def title(self, run: str) -> str:
        """Return what a run is called on screen."""
        return self._visibility.title(run)

    def subtitle(self, run: str) -> str:
        """Return what tells a run from the others, where its title may not."""
        return self._visibility.subtitle(run)

    @property
    def listing(self) -> Listing:
        return self._position.listing

    @property
    def selection_title(self) -> str | None:
        """The title of the selection that is listed in place of the queue, if one is."""
        return self._position.selection.title if self._position.selection else None

    @property
    def anchor(self) -> int | None:
        """The slot in the listing from which the review goes on."""
        position = self._position
        return position.slot if position.anchor is None else position.anchor

    @property
    def is_blind(self) -> bool:
        return self._visibility.is_blind(self.run)

    @property
    def is_spot_check(self) -> bool:
        return self._position.state.plan.draw.fails is not None

    def progress(self, run: str | None = None) -> Progress:
        return self._workload.progress(run or self.run)

    def standing(self) -> Standing | None:
        """Return the run's result so far, or None while it is hidden."""
        state = self._position.state

        def build() -> Standing:
            rulings = self._rulings()
            if self._last_standing is None or self._last_standing[0] is not rulings:
                self._last_standing = rulings, view_building.standing_of(state, rulings)
            return self._last_standing[1]

        return self._visibility.standing(self.run, build)

    def case(self) -> CaseView:
        """Return the case around the judgement on view."""
        state = self._position.state
        view = self._required_view()
        return self._visibility.case(
            self.run,
            view_building.case_grid(state, view.slot),
            lambda: view_building.overturn_effect(self._store, state, view, self._rulings()),
        )

    def queue_entries(self, slots: Iterable[int]) -> list[QueueEntry]:
        """Return the queue's rows for some judgements."""
        return self._queue_rows.judgements(self._position.state, self.listing, slots)

    def case_entries(self, places: Iterable[ListPlace]) -> list[CaseEntry]:
        """Return the queue's rows for some of the listed cases."""
        return self._queue_rows.cases(self._position.state, self.listing, places)

    def view_of(self, run: str, slot: int) -> JudgementView:
        """Return any judgement of any run, without opening it."""
        return self._visibility.masked_judgement(run, self._unmasked_view_of(self._store.state(run), slot))

    def _unmasked_view_of(self, state: RunState, slot: int) -> JudgementView:
        adjudicating = self._workload.can_adjudicate(state, slot)
        whole = view_building.whole_judgement(self._store, state, slot, adjudicating=adjudicating)
        return self._visibility.judgement(state, whole)

    def _update_view(self) -> None:
        """Take a snapshot of the open judgement. A decision is about this, whatever has been written since."""
        slot = self._position.slot
        self._unmasked_view = None if slot is None else self._unmasked_view_of(self._position.state, slot)
        self.view: JudgementView | None = None
        """The open judgement. None once there is nothing left to do."""
        if self._unmasked_view:
            self.view = self._visibility.masked_judgement(self.run, self._unmasked_view)

    def _required_view(self) -> JudgementView:
        if self._unmasked_view is None:
            raise RehearError("No judgement is on view.")
        return self._unmasked_view

    def _rulings(self) -> list[Ruling]:
        """Return the gates as they stand. The header and the case's pane both need them after each key."""
        state = self._position.state
        baseline = self._store.baseline(self.run)
        if self._last_rulings is None or self._last_rulings[:2] != (state, baseline):
            self._last_rulings = state, baseline, rule_on_gates(state, baseline)
        return self._last_rulings[2]

    # Moving

    def open(self, slot: int) -> None:
        self._position.open(slot)
        self._update_view()

    def step(self, direction: int) -> None:
        """Open the next listed judgement, or with -1 the one before."""
        self._position.step(direction)
        self._update_view()

    def advance(self) -> None:
        """Open the next thing to do, which may be in another run."""
        self._position.advance()
        self._update_view()

    def open_queue(self, run: str) -> None:
        self._position.switch(run)
        self._update_view()

    def select(self, run: str, title: str, slots: BitSet, order: Sequence[int] = ()) -> None:
        """List some judgements of a run in place of its queue: in the queue's groups, or else in some `order`."""
        self._position.switch(run, Selection(title, slots, tuple(order)))
        self._update_view()

    def select_matches(self, query: str) -> None:
        """List what a filter matches."""
        from rehear.workspace.session.filters import apply_filter

        matches = apply_filter(self._store, self._visibility, self.run, query)
        if not matches.slots:
            raise RehearError("Nothing matches. Change the filter, or press Esc.")
        is_blind = self._visibility.is_blind(matches.run)
        if is_blind and not matches.slots & self._workload.asked(self._store.state(matches.run)):
            raise RehearError("A blind review lists only what is queued, and none of that matches.")
        self.select(matches.run, query, matches.slots, matches.order or ())

    def select_all(self) -> None:
        """List every judgement of the run, queued or not."""
        self._visibility.require(Revealing.FULL_LIST, self.run)
        judged_run = self._position.state.judged_run
        self.select(self.run, "All judgements", judged_run.slots | judged_run.canaries)

    def refresh(self) -> bool:
        """Take in other people's work and new imports, staying on the same judgement. Returns whether any came."""
        has_changed = self._store.refresh() or self._store.state(self.run) is not self._position.state
        if has_changed:
            self._catch_up()
        if self._takes_new_runs:
            # Even if nothing came just now, as recording a decision also takes in new runs.
            # The list is shared with the position, which goes on to the next run.
            self._runs[:] = dict.fromkeys([*self._runs, *self._store.runs])
        if self._team and not self.was_removed:
            has_changed |= self._take_what_was_reserved()
            self._position.look_ahead()
        return has_changed

    def _take_what_was_reserved(self) -> bool:
        """Go on if nothing is open, as the team may have freed something since. Returns whether anything moved."""
        run = self.run
        if self._position.slot is not None or not any(self.progress(name).left for name in self._runs):
            return False
        self.advance()
        return self.view is not None or self.run != run

    @property
    def was_removed(self) -> bool:
        """Whether the open run has been removed from the store, with no other of this sitting left to go on to."""
        return self.run not in self._store.runs

    def has_run(self, run: str) -> bool:
        return run in self._store.runs

    def _catch_up(self) -> None:
        settling.advance_audits(self._store)
        self._position.catch_up()
        self._update_view()

    # Deciding

    def record(self, answer: Answer) -> DecisionKind:
        """Decide the judgement on view, durably, and move on."""
        view = self._required_view()
        answer = answer._replace(
            correction=self._visibility.restored(self.run, answer.correction, view.proposed_wording)
        )
        # A blind answer reveals the judge, and the judgement stays open so that the reviewer can think again.
        moves_on = answer.action in ("answer", "unsure") and view.judge_value is not None
        rules = self._position.state.judged_run.policy.review
        kind = self._decisions.record(view, rules, answer, self._position.upcoming_items() if moves_on else [])
        self.amending.just_excluded = None
        was_for_audit = self._position.is_in_audit
        self._store.refresh()
        settling.advance_audits(self._store)
        self._position.catch_up()
        if moves_on:
            self._position.advance(in_audit=was_for_audit)
        self._update_view()
        return kind

    def prepare(self) -> None:
        """Work out, while the reviewer reads, what confirming and going on would need.

        Nothing is returned. It only fills caches that are looked up by all that their contents depend on.
        """
        view, state = self._unmasked_view, self._position.state
        if view is None or self.was_removed or self._store.state(self.run) is not state:
            return
        following = next(self._position.upcoming(), None)
        if following is None or self._visibility.hides_figures(self.run):
            return
        # The run may have been imported again, which the next refresh will find.
        with suppress(RunReplacedError):
            if value := state.judged_run.value(view.slot):
                state = state.supposing({view.slot: value})
            rulings = rule_on_gates(state, self._store.baseline(self.run))
            view_building.overturn_effect(self._store, state, self._unmasked_view_of(state, following), rulings)
            self.repeats.parting_turn(self.run, following)

    def undo(self) -> str:
        """Take back the reviewer's latest decision, and open its judgement. Returns a word for what it was."""
        self.refresh()
        if self.amending.undo_exclusion():
            return "exclusion"
        undone = self._decisions.undo()
        self._position.open_in(undone.run, undone.slot)
        self._update_view()
        return undone.what

    def extend_sample(self) -> str:
        """Queue more passes, and return a sentence that says so."""
        state = self._position.state
        if self._visibility.hides_figures(self.run):
            sentence = more_passes.balance_sample(self._store, state)
        else:
            sentence = more_passes.extend_sample(self._store, state)
        self._catch_up()
        return sentence

    def settle(self, *, comparison: bool = False) -> None:
        """Start the audit of the open run's gates, or of its comparison, and open the first thing that it needs."""
        pair = related_runs.counterpart(self._store, self.run) if comparison else None
        with self._visibility.masking_errors(self.run):
            if pair:
                settling.settle_comparison(self._store, *pair)
            else:
                settling.settle_gates(self._store, [self.run])
        self.open_queue(self.run)

    def queue_suspects(self) -> str:
        """Queue the suspect passes, and return a sentence that says so."""
        self._visibility.require(Revealing.SUSPECTS, self.run)
        sentence = more_passes.queue_suspects(self._store, self._position.state)
        self._catch_up()
        return sentence

    def second_opinion(self) -> SecondOpinion:
        """Prepare to ask the second judge about the judgement on view."""
        judge = self._second_judge
        if judge is None:
            raise RehearError("Name a model first: rehear review --judge MODEL [--api-base URL].")
        if self.view is None or self.view.judge_value is None:
            raise RehearError("A second opinion needs a judgement on view, with its judge shown.")
        run = self.run
        item = self.view.item

        async def ask() -> str:
            return self._visibility.sentence(run, await ask_second_judge(judge, self._store.folder, run, item))

        return SecondOpinion(self._visibility.judge_title(run, judge.model), self.view.place.case, ask())

    def plan_write_back(self) -> PendingWriteBack:
        from rehear.workspace.session.write_back import PendingWriteBack

        return PendingWriteBack(self._store, self._visibility, self.run)

    # Pages

    def result_pages(self, ways: Ways = BY_COMMAND, mode_ways: modes.ModeWays = modes.BY_COMMAND) -> Tabs:
        return self._pages.results(self.run, ways, mode_ways)

    def runs_page(self) -> Page:
        return self._pages.runs(self.run)

    def closing_page(self, ways: Ways = BY_COMMAND, *, brief: bool = False) -> Page:
        page = self._pages.closing(self.run, self._runs, self._decisions.made, ways, brief=brief)
        if self._team and not brief and self.view is None and self.progress().left:
            waiting = (
                "What is left is with other reviewers, or is being reserved for you. It opens here when it is free."
            )
            return [Section("Waiting for the team", [waiting]), *page]
        return page

    def finished_sentence(self, run: str) -> str:
        return self._pages.finished_sentence(run)
