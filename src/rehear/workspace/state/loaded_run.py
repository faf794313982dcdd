"""One run in memory, kept up to date with the ledger without being read again."""

from dataclasses import replace
from functools import partial

from rehear.model.identity import Items
from rehear.model.ledger import Decision, Draw, Exclusion
from rehear.model.policy import Policy
from rehear.review.answers import Answers
from rehear.review.judged_run import JudgedRun
from rehear.review.order import SampleOrder
from rehear.review.resolve import resolve
from rehear.review.run_state import RunState
from rehear.scoring.planning import first_draw, plan_for
from rehear.store.item_lookup import judgements_with
from rehear.store.runs import RunsFile, StoredRun
from rehear.workspace.state.exclusions import StoredTests, live_exclusions
from rehear.workspace.state.ledger_state import LedgerState


class LoadedRun:
    """A stored run under one policy, with the decisions that attach to it."""

    def __init__(self, runs_file: RunsFile, stored: StoredRun, policy: Policy, methods_version: int) -> None:
        self._runs_file = runs_file
        self._id = stored.id
        self.judged_run = JudgedRun(stored.run, runs_file.index(stored.id), policy, methods_version=methods_version)
        self.decisions_by_slot: dict[int, list[Decision]] = {}
        self._answers = Answers()
        self._decisions_taken = 0
        self._exclusions_taken = 0
        self._state: RunState | None = None
        self._default_draws: dict[tuple[str, bool], Draw] = {}
        self._orders: dict[str, SampleOrder] = {}

    def is_current(self, stored: StoredRun, policy: Policy) -> bool:
        """Return whether the run has been neither imported again nor given another policy."""
        own_policy = self.judged_run.policy
        # A policy can hold thousands of cases, so identity is tried before equality.
        return self._id == stored.id and (own_policy is policy or own_policy == policy)

    def catch_up(self, ledger: LedgerState) -> None:
        """Take in new exclusions, and resolve again each judgement that has had a decision since the last call."""
        if len(ledger.every(Exclusion)) != self._exclusions_taken:
            self._take_exclusions(ledger)
        if len(ledger.decisions) == self._decisions_taken:
            return
        rules = self.judged_run.policy.review
        resolutions = {}
        for slot, its_items in self._newly_decided(ledger).items():
            decisions = ledger.decisions_on(its_items, partial(self.judged_run.place, slot))
            self.decisions_by_slot[slot] = decisions
            resolutions[slot] = resolve(decisions, self.judged_run.scale(slot), rules, its_items.oldest)
        self._decisions_taken = len(ledger.decisions)
        if resolutions:
            self._answers = self._answers.updated(resolutions, self.judged_run)

    def _newly_decided(self, ledger: LedgerState) -> dict[int, Items]:
        """Return the items of each judgement that has had a decision since the run last caught up."""
        index = self.judged_run.stored_index
        if len(ledger.decisions) - self._decisions_taken <= len(index.summary_ids):
            items = {decision.item for decision in ledger.decisions[self._decisions_taken :]}
            return judgements_with(self._runs_file, self._id, items)
        # In a store of many small runs, most decisions are about the others. So the run's own items are looked up.
        every_slot = set(range(len(index.summary_ids))).difference(index.ends)
        return {
            slot: its_items
            for slot, its_items in self._runs_file.items(self._id, every_slot).items()
            if ledger.decisions_on(its_items, partial(self.judged_run.place, slot))
            != self.decisions_by_slot.get(slot, [])
        }

    def _take_exclusions(self, ledger: LedgerState) -> None:
        by_case = ledger.derived(Exclusion, live_exclusions)
        cases = sorted(by_case.keys() & self.judged_run.case_numbers.keys())
        tests = StoredTests(self._runs_file, self._id, self.judged_run)
        applying, lapsed = tests.sorted_out(entry for case in cases for entry in by_case[case])
        self._exclusions_taken = len(ledger.every(Exclusion))
        if (tuple(applying), tuple(lapsed)) == (self.judged_run.exclusions, self.judged_run.lapsed):
            return
        self.judged_run = self.judged_run.excluding(applying, lapsed)
        self._answers = Answers().updated(self._answers.resolutions, self.judged_run)
        self._state = None
        self._default_draws.clear()

    def default_draw(self, salt: str, by_hand: bool) -> Draw:
        """Return the draw that the run gets if nobody chooses another."""
        if (salt, by_hand) not in self._default_draws:
            self._default_draws[salt, by_hand] = first_draw(self.judged_run, salt, by_hand)
        return self._default_draws[salt, by_hand]

    def state(self, draw: Draw) -> RunState:
        """Return the run's state under a draw. It is the same object for as long as nothing has changed."""
        if self._state is None or self._state.plan.draw is not draw:
            plan = plan_for(self.judged_run, draw, self._order(draw.salt))
            self._state = RunState(self.judged_run, plan, self._answers)
        elif self._state.answers is not self._answers:
            self._state = replace(self._state, answers=self._answers)
        return self._state

    def _order(self, salt: str) -> SampleOrder:
        if salt not in self._orders:
            self._orders[salt] = self._runs_file.order(self._id, self.judged_run.stored_index, salt)
        return self._orders[salt]
