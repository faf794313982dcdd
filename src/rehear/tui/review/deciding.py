"""The keys that decide the judgement on view, or take a decision back."""

from collections.abc import Callable
from functools import partial

from rehear.model.errors import RehearError
from rehear.present import words
from rehear.review.bitsets import bitset_of
from rehear.tui.keys import Action, Actions
from rehear.tui.review.answer_keys import AnswerKeys, Meaning, TextNeeded
from rehear.tui.review.display import ReviewDisplay
from rehear.tui.review.settling import closing_sentence
from rehear.tui.widgets.prompt import Prompt
from rehear.tui.widgets.tag_completion import tag_endings
from rehear.workspace.session.session import Session
from rehear.workspace.session.views import Answer, JudgementView

_SMALLEST_WIDTH = 40
_SMALLEST_HEIGHT = 14


class Deciding:
    """Records decisions, but only about a judgement that the reviewer can have read."""

    def __init__(self, session: Session, display: ReviewDisplay) -> None:
        self._session = session
        self._display = display
        self._standing = 0
        """How many decisions these keys have made, less those that they have undone."""

    def actions(self) -> Actions:
        return {
            Action.CONFIRM: partial(self._decide, AnswerKeys.confirm),
            Action.CONFIRM_WITH_NOTE: partial(self._decide, AnswerKeys.confirm_with_note),
            Action.OVERTURN: partial(self._decide, AnswerKeys.overturn),
            Action.PASS: partial(self._decide, AnswerKeys.answer_pass),
            Action.FAIL: partial(self._decide, AnswerKeys.answer_fail),
            Action.VALUE: partial(self._decide, AnswerKeys.type_value),
            Action.REWORD: partial(self._decide, AnswerKeys.reword),
            Action.UNSURE: partial(self._decide, AnswerKeys.unsure),
            Action.NOTE: partial(self._decide, AnswerKeys.note),
            Action.EDIT: partial(self._decide, AnswerKeys.edit),
            Action.UNDO: self._undo,
        }

    def score(self, digit: str) -> None:
        """Take a digit as a score. Digits cannot be rebound, so they have no action."""
        self._decide(lambda keys: keys.digit(digit))

    def bookmark(self) -> Callable[[], str]:
        """Return a function that undoes every decision from now on, and opens what is on view now."""
        session = self._session
        standing, run, view = self._standing, session.run, session.view
        title, listing = session.selection_title, session.listing

        def go_back() -> str:
            undone = []
            while self._standing > standing:
                session.undo()
                self._standing -= 1
                undone.append(self._case_on_view())
            if (session.run, session.selection_title) != (run, title):
                if title is None:
                    session.open_queue(run)
                else:
                    session.select(run, title, bitset_of(listing.after(None)))
            if view is None and session.view is not None:
                session.advance()
            elif view is not None and (session.view is None or session.view.slot != view.slot):
                session.open(view.slot)
            self._display.draw()
            if self._standing < standing:
                return "Its first letter had undone your latest decision, which needs making again."
            return f"What it decided on {' and '.join(dict.fromkeys(undone))} is undone." if undone else ""

        return go_back

    def _decide(self, meaning_of: Callable[[AnswerKeys], Meaning]) -> None:
        self._display.require_painted()
        self._require_readable()
        self._follow(meaning_of(AnswerKeys(self._view(), self._display.keymap)))

    def _follow(self, meaning: Meaning) -> None:
        """Record an answer, or ask for the text that it lacks."""
        if isinstance(meaning, TextNeeded):
            self._display.ask(self._prompt_for(meaning))
        else:
            self._record(meaning)

    def _prompt_for(self, needed: TextNeeded, if_skipped: str = "") -> Prompt:
        tags = self._session.tags.in_use(self._session.run)
        return Prompt(
            needed.label,
            lambda text: self._follow(needed.complete(text)),
            needed.hint,
            needed.start,
            needs_pause=needed.needs_pause,
            completions=partial(tag_endings, tags, turn=self._display.transcript.turn),
            if_skipped=if_skipped,
        )

    def _record(self, answer: Answer) -> None:
        view = self._view()
        run = self._session.run
        before = self._session.standing()
        kind = self._session.record(answer)
        self._standing += 1
        self._display.screen.prompt = None
        self._display.draw()
        what: str = "your reason" if kind == "explained" else kind
        if answer.value:
            value = words.value_word(answer.value, view.scale.passes(answer.value))
            what = f"{kind} to {value}" if kind in ("overturned", "adjusted") else f"{kind} {value}"
        saved = f"Saved: {what} on {words.case_name(view.place.case)}."
        is_audited = before and before.audit
        news = closing_sentence(before, self._session.standing(), self._display.keymap) if is_audited else ""
        onward = news or self._way_onward(run, view)
        revealed = self._session.view if answer.value and view.judge_value is None else None
        if revealed and revealed.item == view.item and revealed.lacks_reason(revealed.own_words):
            self._ask_why(revealed, f"{saved} {news}")
        elif onward:
            self._display.say(f"{saved} {onward}", "accent")
        else:
            self._display.say(saved)

    def _ask_why(self, view: JudgementView, saved: str) -> None:
        """Ask for the reason of a blind answer that has turned out to go against the judge."""
        keymap = self._display.keymap
        case = words.case_name(view.place.case)
        if_skipped = f"Your overturn on {case} is saved without a reason. {keymap[Action.EDIT]} there adds one."
        self._display.ask(self._prompt_for(AnswerKeys(view, keymap).explain(), if_skipped))
        self._display.say(f"{saved} The judge disagrees: say why, or Esc.", "accent")

    def _way_onward(self, run: str, decided: JudgementView) -> str:
        """Return what the reviewer needs to know if a decision finished their selection or their run."""
        session = self._session
        keymap = self._display.keymap
        stayed = session.view is not None and session.view.slot == decided.slot
        if stayed and session.selection_title is not None and not session.listing.to_do:
            return f"{keymap[Action.NEXT]} goes on; {keymap[Action.BACK]} returns to the whole queue."
        if session.run != run:
            next_run = session.title(session.run)
            if decided.why == "audit" and session.view and session.view.why == "audit":
                return f"The audit goes on in {next_run}."
            if session.progress(run).left:
                return f"The rest of {session.title(run)} is with others. On to {next_run}."
            return f"{session.finished_sentence(run)} On to {next_run}; {keymap[Action.RUNS]} goes back."
        return ""

    def _undo(self) -> None:
        self._display.require_painted()
        undone = self._session.undo()
        self._standing -= 1
        self._display.draw()
        rest = " The answer stands." if undone == "reason" else ""
        self._display.say(f"Undone: your {undone} on {self._case_on_view()}.{rest}")

    def _require_readable(self) -> None:
        display = self._display
        if display.queue_covers_transcript:
            raise RehearError(f"The queue covers the transcript. {display.keymap[Action.OPEN]} shows it.")
        size = display.screen.size
        if size.width < _SMALLEST_WIDTH or size.height < _SMALLEST_HEIGHT:
            needed = f"{_SMALLEST_WIDTH} by {_SMALLEST_HEIGHT}"
            raise RehearError(f"The terminal is too small to read this in. It needs {needed}.")

    def _view(self) -> JudgementView:
        if self._session.view is None:
            raise RehearError(f"Nothing is on view. {self._display.keymap[Action.NEXT]} browses the judgements.")
        return self._session.view

    def _case_on_view(self) -> str:
        return words.case_name(self._view().place.case)
