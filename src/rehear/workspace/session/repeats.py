"""Finding the other trials of a judgement's case: its other repeats, and the baseline's."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from rehear.model.records import Trial
from rehear.review.alignment import align
from rehear.review.bitsets import has
from rehear.review.judged_run import JudgedRun
from rehear.review.run_state import RunState
from rehear.workspace.operations import related_runs
from rehear.workspace.session.views import JudgementView
from rehear.workspace.session.visibility import Visibility
from rehear.workspace.state.open_store import OpenStore

_MOST_MESSAGES = 150
_MOST_CHARACTERS = 300_000
"""Trials beyond either of these take too long to align on the way to a judgement."""
_PARTINGS_KEPT = 256


class Contrast(NamedTuple):
    """The trial that a judgement is first compared with."""

    title: str
    """`r1` for a repeat, or the title of another run."""
    passes: bool | None
    """By its final value. None if it has none, or while that is hidden."""


class FinalValue(NamedTuple):
    value: str | None
    passes: bool | None


class CaseTrial(NamedTuple):
    """One trial of a case, on one check."""

    run: str
    slot: int
    run_title: str
    repeat: int
    final: FinalValue | None
    """None while it is hidden, or if the trial lacks the check."""

    @property
    def passes(self) -> bool | None:
        return self.final.passes if self.final else None


class Repeats:
    """Says which trials a judgement can be compared with. While a run's figures are hidden, no verdict has a part."""

    def __init__(self, store: OpenStore, visibility: Visibility) -> None:
        self._store = store
        self._visibility = visibility
        self._compared_runs: dict[str, str | None] = {}
        self._compared_at = 0
        """What `_compared_runs` was found for: the import and the baseline of every run."""
        self._parting_turn = lru_cache(_PARTINGS_KEPT)(self._find_parting_turn)

    # Stepping

    def neighbour(self, run: str, slot: int, direction: int) -> int | None:
        """Return the same check in the case's next repeat, or with -1 the one before, going round.

        None if there is no other. What is not queued is a pass, so while figures are hidden it is stepped over.
        """
        state = self._store.state(run)
        slots = _same_check(state.judged_run, slot)
        if self._visibility.hides_figures(run):
            slots = [other for other in slots if other == slot or has(state.queued, other)]
        return slots[(slots.index(slot) + direction) % len(slots)] if len(slots) > 1 else None

    def hides_verdicts(self, run: str) -> bool:
        return self._visibility.hides_figures(run)

    # Comparing

    def case_trial(self, run: str, slot: int) -> CaseTrial:
        """Return a judgement in the terms in which its counterparts are given."""
        return self._case_trials(run, [slot], hidden=self.hides_verdicts(run))[0]

    def counterparts(self, run: str, slot: int) -> Iterator[CaseTrial]:
        """Yield the trials that a judgement can be compared with, the most telling first. No transcript is loaded.

        They are the repeats with the opposite verdict, then the trials of the run that this one is compared with,
        then the other repeats. Of two repeats, the one that agrees on more of the other checks comes first.
        """
        state = self._store.state(run)
        own = self.case_trial(run, slot)
        hidden = own.final is None
        wanted = not own.passes
        slots = [other for other in _same_check(state.judged_run, slot) if other != slot]
        repeats = self._case_trials(run, slots, hidden=hidden)
        if hidden:
            yield from repeats
            repeats = []
        elif opposite := [repeat for repeat in repeats if repeat.passes is wanted]:
            verdicts = _verdicts_by_repeat(state, slot)
            yield from sorted(opposite, key=lambda repeat: len(verdicts[repeat.repeat] ^ verdicts[own.repeat]))
        elsewhere = self._in_compared_run(run, slot, hidden=hidden)
        yield from sorted(elsewhere, key=lambda trial: (trial.passes is not wanted, trial.repeat != own.repeat))
        yield from (repeat for repeat in repeats if repeat.passes is not wanted)

    def contrast(self, run: str, slot: int) -> Contrast | None:
        """Return the first of a judgement's counterparts, or None if it has none. No transcript is loaded."""
        first = next(self.counterparts(run, slot), None)
        if first is None:
            return None
        return Contrast(f"r{first.repeat}" if first.run == run else first.run_title, first.passes)

    def parting_turn(self, run: str, slot: int) -> int | None:
        """Return the number of the message at which a trial parts from its first counterpart.

        None if it parts at no message, if either is too large to tell at once, or while verdicts are hidden.
        """
        first = None if self.hides_verdicts(run) else next(self.counterparts(run, slot), None)
        if first is None:
            return None
        imports = self._store.run(run).id, self._store.run(first.run).id
        return self._parting_turn(run, slot, first.run, first.slot, imports)

    def shown_beside(self, run: str, view: JudgementView) -> Trial:
        """Return the trial of another run's view under this run's mask too, as each has its own policy."""
        return self._visibility.masked_judgement(run, replace(view, grades=())).trial

    def _find_parting_turn(self, run: str, slot: int, other_run: str, other_slot: int, _: object) -> int | None:
        """The last argument keeps an answer from being cached across an import."""
        own = self._store.trial(run, slot)
        if _is_large(own) or _is_large(other := self._store.trial(other_run, other_slot)):
            return None
        return align(own, other).parting_turn if other.messages else None

    def _case_trials(self, run: str, slots: list[int], *, hidden: bool) -> list[CaseTrial]:
        state = self._store.state_alone(run)
        title = self._visibility.title(run)
        repeat_of = state.judged_run.index.repeat_of_slot
        return [CaseTrial(run, slot, title, repeat_of[slot], None if hidden else _final(state, slot)) for slot in slots]

    def _in_compared_run(self, run: str, slot: int, *, hidden: bool) -> list[CaseTrial]:
        """Return the trials of a judgement's case in the run that its own is compared with."""
        other_run = self._compared_run(run)
        if other_run is None:
            return []
        place = self._store.judged_run(run).place(slot)
        judged_run = self._store.judged_run(other_run)
        in_case = judged_run.named(place.case, None)
        same_check = [other for other in in_case if judged_run.check(other).name == place.check]
        # A run that was graded on other checks still has transcripts to compare with.
        one_each = {judged_run.index.repeat_of_slot[other]: other for other in same_check or in_case}
        hidden = hidden or not same_check or self.hides_verdicts(other_run)
        trials = self._case_trials(other_run, list(one_each.values()), hidden=hidden)
        if self._visibility.is_masked(other_run):
            return trials
        return [trial._replace(run_title=self._visibility.sentence(run, trial.run_title)) for trial in trials]

    def _compared_run(self, run: str) -> str | None:
        """Return the run's baseline, or else the run that its Compare page would use."""
        store = self._store
        if store.revision != self._compared_at:
            self._compared_at, self._compared_runs = store.revision, {}
        # Finding it may go through every case of every run, which is too slow for each key.
        if run not in self._compared_runs:
            pair = related_runs.counterpart(store, run)
            self._compared_runs[run] = next((name for name in pair or () if name != run), None)
        return self._compared_runs[run]


def _same_check(judged_run: JudgedRun, slot: int) -> list[int]:
    """Return the judgements of one check in every repeat of a case, in order."""
    name = judged_run.check(slot).name
    return [other for other in judged_run.case_slots(judged_run.case_of(slot)) if judged_run.check(other).name == name]


def _final(state: RunState, slot: int) -> FinalValue:
    value = state.value(slot)
    return FinalValue(value, state.judged_run.scale(slot).passes(value))


def _verdicts_by_repeat(state: RunState, slot: int) -> dict[int, set[tuple[str, bool | None]]]:
    """Return each check and whether it passes, for each repeat of a judgement's case."""
    judged_run = state.judged_run
    verdicts: dict[int, set[tuple[str, bool | None]]] = {}
    for other in judged_run.case_slots(judged_run.case_of(slot)):
        verdict = judged_run.check(other).name, _final(state, other).passes
        verdicts.setdefault(judged_run.index.repeat_of_slot[other], set()).add(verdict)
    return verdicts


def _is_large(trial: Trial) -> bool:
    if len(trial.messages) > _MOST_MESSAGES:
        return True
    texts = [message.content for message in trial.messages]
    texts += (call.arguments for message in trial.messages for call in message.tool_calls)
    return sum(map(len, texts)) > _MOST_CHARACTERS
