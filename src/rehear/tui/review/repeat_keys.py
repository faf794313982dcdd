"""The keys that step through a case's repeats, and compare two of them."""

from functools import partial

from rehear.model.errors import RehearError
from rehear.present import words
from rehear.tui.keys import Action, Actions
from rehear.tui.review.display import ReviewDisplay
from rehear.workspace.session.session import Session
from rehear.workspace.session.views import JudgementView


class RepeatKeys:
    def __init__(self, session: Session, display: ReviewDisplay) -> None:
        self._session = session
        self._display = display

    def actions(self) -> Actions:
        return {
            Action.NEXT_REPEAT: partial(self._step, 1),
            Action.PREVIOUS_REPEAT: partial(self._step, -1),
            Action.DIFF: self._open_diff,
        }

    def _step(self, direction: int) -> None:
        session = self._session
        view = self._display.required_view()
        is_hidden = session.repeats.hides_verdicts(session.run)
        slot = session.repeats.neighbour(session.run, view.slot, direction)
        if slot is None:
            if view.repeats <= 1:
                raise RehearError("This case has only one repeat.")
            if is_hidden:
                raise RehearError("In a blind review, this key keeps to the repeats in your queue.")
            raise RehearError("No other repeat of this case has this check.")
        session.open(slot)
        self._display.draw()
        self._display.say(_whereabouts(self._display.required_view(), is_hidden=is_hidden))

    def _open_diff(self) -> None:
        from rehear.tui.diff.screen import DiffScreen

        session = self._session
        view = self._display.required_view()
        counterparts = list(session.repeats.counterparts(session.run, view.slot))
        if not counterparts:
            raise RehearError("There is nothing to compare with: no other repeat has this check, and no baseline.")
        self._display.cover_with(DiffScreen(session, view, counterparts))


def _whereabouts(view: JudgementView, *, is_hidden: bool) -> str:
    """Return a sentence such as "Repeat 3 of 4: judge PASS, not queued."."""
    repeat = view.place.repeat
    # Repeats may be numbered by their seeds.
    where = f"Repeat {repeat} of {view.repeats}" if repeat <= view.repeats else f"Repeat {repeat}"
    judged = view.judge_value
    if is_hidden or judged is None:
        return f"{where}."
    facts = [f"judge {words.value_word(judged.value, judged.passes)}"]
    if view.resolution.status == "decided":
        value = view.resolution.value
        facts.append(f"decided {words.value_word(value, view.scale.passes(value))}")
    else:
        facts.append("queued" if view.why else "not queued")
    return f"{where}: {', '.join(facts)}."
