"""What each answering key means for one judgement. Nothing here touches the screen or the store."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from rehear.model.errors import RehearError
from rehear.model.preference import is_preference
from rehear.model.scale import FAIL, VERDICTS
from rehear.present import words
from rehear.tui.keys import Action, Keymap
from rehear.tui.review.preference_keys import preference_for
from rehear.tui.widgets.key_bar import Offer
from rehear.workspace.session.views import Answer, JudgementView


@dataclass(frozen=True)
class TextNeeded:
    """An answer that is not complete until the reviewer has typed something."""

    label: str
    complete: Callable[[str], "Meaning"]
    hint: str = ""
    start: str = ""
    """The text to begin with."""
    needs_pause: bool = True
    """False for a key that always asks, so that people type on without waiting to see the prompt."""


Meaning = Answer | TextNeeded
_NOTE_HINT = "a #tag names the failure mode, and @ points at a turn"


class AnswerKeys:
    """Each method gives a key's meaning, or raises with the reason why the key does not apply."""

    def __init__(self, view: JudgementView, keymap: Keymap) -> None:
        self._view = view
        self._scale = view.scale
        self._keymap = keymap

    def confirm(self) -> Meaning:
        return self._answer(self._judges_value())

    def confirm_with_note(self) -> Meaning:
        value = self._judges_value()
        return TextNeeded(
            f"Confirm {_word(value)}",
            lambda text: Answer("answer", value, _required(text) if self._view.adjudicating else text),
            _NOTE_HINT,
            needs_pause=False,
        )

    def edit(self) -> Meaning:
        own = self._view.own_words
        if own is None:
            raise RehearError(f"You have said nothing about this one. {self._keymap[Action.NOTE]} adds a note.")
        if self._view.lacks_reason(own):
            return self.explain()
        is_note = own.action == "note"
        return TextNeeded(
            "Edit your note" if is_note else "Edit your reason",
            lambda text: Answer("edit", reason=text if is_note or not own.reason else _required(text)),
            _NOTE_HINT,
            start=own.reason,
        )

    def explain(self) -> TextNeeded:
        """Ask for the reason of an overturn that is saved already, as a blind one is."""
        value = self._view.own_words.value if self._view.own_words else None
        label = f"Overturned to {words.value_word(value, self._scale.passes(value))}"
        return TextNeeded(label, lambda text: Answer("edit", reason=_required(text)), "why?", needs_pause=False)

    def overturn(self) -> Meaning:
        self._judges_value()
        value = self._view.overturn_value
        if value is None:
            raise RehearError("Every value on this scale is on the same side of the pass line.")
        return replace(self._with_reason(value, f"Overturn to {_word(value)}"), needs_pause=False)

    def answer_pass(self) -> Meaning:
        return self._side(passes=True)

    def answer_fail(self) -> Meaning:
        return self._side(passes=False)

    def digit(self, digit: str) -> Meaning:
        """A digit is a whole score on a scale of single digits, and otherwise the start of one."""
        if is_preference(self._scale):
            return self._answer(preference_for(digit))
        if not self._scale.bounds:
            raise RehearError(f"This check takes no score, but {self._scale.choices}.")
        return self._answer(self._parsed(digit)) if self._takes_digits() else self.type_value(digit)

    def type_value(self, start: str = "") -> Meaning:
        label = f"Value ({self._scale.choices})"[:50]
        return TextNeeded(
            label, self._value_and_reason, "then a space and a reason, if you like", start, needs_pause=bool(start)
        )

    def reword(self) -> Meaning:
        if not self._view.check.about:
            raise RehearError("Only a claim can be reworded, and this check is not about one.")
        return TextNeeded(
            "Correct to",
            lambda text: Answer("answer", FAIL, correction=_required(text, "the new wording")),
            start=self._view.proposed_wording,
        )

    def unsure(self) -> Meaning:
        return TextNeeded(
            "Unsure", lambda text: Answer("unsure", reason=text), "why? Enter alone skips this", needs_pause=False
        )

    def note(self) -> Meaning:
        return TextNeeded(
            "Note", lambda text: Answer("note", reason=_required(text, "the note")), _NOTE_HINT, needs_pause=False
        )

    def offers(self) -> list[Offer]:
        """Return the answering keys for the key bar."""
        view = self._view
        keymap = self._keymap
        unsure = Offer(keymap[Action.UNSURE], "unsure")
        if view.check.about:
            return [
                Offer(keymap[Action.PASS], "claim holds"),
                Offer(keymap[Action.REWORD], "correct it"),
                Offer(keymap[Action.FAIL], "delete it"),
                unsure,
            ]
        value_offer = self._value_offer()
        direct = (
            [value_offer] if value_offer else [Offer(keymap[Action.PASS], "pass"), Offer(keymap[Action.FAIL], "fail")]
        )
        if view.adjudicating:
            return [
                Offer(key, "settle on a score" if effect == "score" else f"settle as {effect}")
                for key, effect in direct
            ]
        if view.judge_value is None or view.overturn_value is None:
            return [*direct, unsure]
        confirm = Offer(keymap[Action.CONFIRM], f"confirm {_word(view.judge_value.value)}")
        overturn = Offer(keymap[Action.OVERTURN], f"overturn to {_word(view.overturn_value)}")
        with_note = Offer(keymap[Action.CONFIRM_WITH_NOTE], "with a note")
        # Notes name failure modes, so the key is worth its room on a fail.
        offers = [confirm, overturn, value_offer, None if view.judge_value.passes else with_note, unsure]
        return list(filter(None, offers))

    def _value_offer(self) -> Offer | None:
        """Return how to give a score or a label. None where pass and fail say it all, as on a scale of 0 to 1."""
        scale = self._scale
        if scale.bounds in (None, ("0", "1")) and not scale.passing:
            return None
        if self._takes_digits():
            return Offer(f"{scale.low}-{scale.high}", "score")
        return Offer(self._keymap[Action.VALUE], "score" if scale.bounds else "label")

    def _takes_digits(self) -> bool:
        """Return whether the scale runs between two whole numbers of one digit, and is more than 0 to 1."""
        scale = self._scale
        has_whole_ends = scale.low.denominator == scale.high.denominator == 1
        return bool(scale.bounds) and has_whole_ends and scale.low >= 0 and 1 < scale.high <= 9

    def _judges_value(self) -> str:
        judged = self._view.judge_value
        instead = f"Press {self._keymap[Action.PASS]} or {self._keymap[Action.FAIL]}, or give a score."
        if is_preference(self._scale):
            instead = "Press 1 or 2 for the better answer, or 3 for a tie."
        if judged is None:
            raise RehearError(f"The judge is hidden until you answer. {instead}")
        if judged.value is None or judged.passes is None:
            raise RehearError(f"The judge gave no verdict to confirm or overturn. {instead}")
        return judged.value

    def _side(self, passes: bool) -> Meaning:
        """A bare pass or fail keeps the judge's score or label if that is on the same side."""
        judged = self._view.judge_value
        if (self._scale.bounds or self._scale.passing) and judged and judged.value and judged.passes is passes:
            return self._answer(judged.value)
        return self._answer(self._scale.nearest(passes))

    def _answer(self, value: str) -> Meaning:
        """Return an answer, or the request for its reason if it goes against a judge that is on view.

        Deleting a claim and settling a dispute need one too.
        """
        passes = self._scale.passes(value)
        judged = self._view.judge_value
        is_against_judge = judged is not None and judged.passes not in (None, passes)
        if is_against_judge or self._view.adjudicating or (self._view.check.about and passes is False):
            return self._with_reason(value, f"Overturn to {words.value_word(value, passes)}")
        return Answer("answer", value)

    def _with_reason(self, value: str, label: str) -> TextNeeded:
        passes = self._scale.passes(value)
        if self._view.check.about and passes is False:
            label = "Delete the claim"
        elif self._view.adjudicating:
            label = f"Settle as {words.value_word(value, passes)}"
        return TextNeeded(label, lambda text: Answer("answer", value, _required(text)), "why?")

    def _value_and_reason(self, text: str) -> Meaning:
        """Read a value and the reason after it. A label may have spaces in it, so the longest that fits is taken."""
        labels = [label for label in self._scale.labels if text.lower().startswith(label.lower())]
        typed = max(labels, key=len) if labels else text.partition(" ")[0]
        reason = text[len(typed) :].strip()
        value = self._parsed(typed)
        return Answer("answer", value, reason) if reason else self._answer(value)

    def _parsed(self, text: str) -> str:
        try:
            return self._scale.parse(text.replace(",", ".") if self._scale.bounds else text)
        except ValueError as error:
            raise RehearError(f"{error}.") from None


def _word(value: str | None) -> str:
    return value.upper() if value in VERDICTS else value or ""


def _required(text: str, what: str = "a reason") -> str:
    if not text:
        raise RehearError(f"Type {what} first, or press Esc to cancel.")
    return text
