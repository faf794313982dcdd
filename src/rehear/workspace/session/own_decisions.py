"""One reviewer's own decisions: making them, taking them back, and counting them."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from rehear.model.errors import RehearError
from rehear.model.ledger import Decision, now
from rehear.model.policy import ReviewRules
from rehear.model.text import storable
from rehear.review.resolve import not_undone
from rehear.workspace.operations.deciding import new_decision, retraction
from rehear.workspace.session.views import Answer, DecisionKind, JudgementView
from rehear.workspace.state.open_store import OpenStore


class Undone(NamedTuple):
    """A decision that was taken back, and the judgement that it was about."""

    decision: Decision
    run: str
    slot: int
    what: str
    """Its value, its kind, or "reason" if it only gave words to an answer, which then still stands."""


class OwnDecisions:
    def __init__(self, store: OpenStore, reviewer: str) -> None:
        self._store = store
        self._reviewer = reviewer
        self._kinds: dict[str, DecisionKind] = {}
        """By id, for the decisions of this session."""
        self.made: Counter[DecisionKind] = Counter()
        """How many of each kind were made in this session, and not undone."""

    def latest_first(self) -> Iterator[Decision]:
        """Yield the reviewer's decisions from every session."""
        return (decision for decision in reversed(self._store.ledger.decisions) if decision.reviewer == self._reviewer)

    def record(self, view: JudgementView, rules: ReviewRules, answer: Answer, next_items: list[str]) -> DecisionKind:
        """Store a decision about a judgement, durably. It replaces only decisions that were on view.

        The lease moves to one of `next_items` in the same commit, so that a key waits for the disk only once.
        """
        decision = self._decision_for(view, rules, answer)
        ledger_file = self._store.ledger_file
        with ledger_file.writing():
            ledger_file.append([decision])
            ledger_file.lease_first_free(next_items)
        self._store.read_ledger()
        kind = self._kinds[decision.id] = _kind_of(answer, view)
        self.made[kind] += 1
        return kind

    def _decision_for(self, view: JudgementView, rules: ReviewRules, answer: Answer) -> Decision:
        if answer.action == "edit":
            if view.own_words is None:
                raise RehearError("You have said nothing about this one.")
            # All else stays, so that an answer that was given blind still counts as one.
            return view.own_words.changed(time=now(), reason=storable(answer.reason), replaces=(view.own_words.id,))
        return new_decision(
            list(view.decisions),
            rules,
            view.item,
            view.place,
            self._reviewer,
            answer.action,
            answer.value,
            reason=answer.reason,
            correction=answer.correction,
            view=view.on_view,
            adjudicate=view.adjudicating and answer.action == "answer",
        )

    def undo(self) -> Undone:
        """Retract the latest decision that still stands and is about something in the store."""
        for decision in self.latest_first():
            if decision not in not_undone(self._store.ledger.decisions_by_item[decision.item]):
                continue
            if (judgement := self._judgement_of(decision)) is None:
                continue
            self._store.append([retraction(decision)])
            if decision.id in self._kinds:
                self.made[self._kinds[decision.id]] -= 1
            return Undone(decision, *judgement, self._what(decision))
        raise RehearError("There is nothing of yours to undo.")

    def _what(self, decision: Decision) -> str:
        replaced = [old for old in self._store.ledger.decisions_by_item[decision.item] if old.id in decision.replaces]
        said = (decision.reviewer, decision.value, decision.correction, decision.view)
        is_edit = [(old.reviewer, old.value, old.correction, old.view) for old in replaced] == [said]
        if decision.value and is_edit and decision.reason != replaced[0].reason:
            return "reason"
        return decision.value or decision.action

    def _judgement_of(self, decision: Decision) -> tuple[str, int] | None:
        """Return the run and slot of a decision's item: where it was made if it is still there, else anywhere."""
        for run in sorted(self._store.runs, key=lambda name: name != decision.place.run):
            if slots := self._store.slots_of_item(run, decision.item):
                judged_run = self._store.judged_run(run)
                return run, next((slot for slot in slots if judged_run.place(slot) == decision.place), slots[0])
        return None


def _kind_of(answer: Answer, view: JudgementView) -> DecisionKind:
    judged = view.judge_value
    if answer.action == "edit":
        return "explained" if view.lacks_reason(view.own_words) else "edited"
    if answer.action == "note":
        return "noted"
    if answer.action == "unsure":
        return "unsure"
    if view.adjudicating:
        return "adjudicated"
    if judged is None or judged.passes is None:
        return "answered"
    if view.scale.passes(answer.value) != judged.passes:
        return "overturned"
    return "adjusted" if (view.scale.bounds or view.scale.passing) and answer.value != judged.value else "confirmed"
