"""What each deciding key means for the judgement on view."""

from collections.abc import Callable

from rehear.model.errors import RehearError
from rehear.model.scale import FAIL, VERDICTS
from rehear.present import words
from rehear.tui.keys import Keymap
from rehear.tui.review.prompt import Prompt
from rehear.workspace.operations.deciding import Action
from rehear.workspace.session.visibility import JudgementView

Record = Callable[[Action, str | None, str, str], None]


def overturn_value(shown: JudgementView) -> str | None:
    judge_value = shown.judge_value
    if judge_value is None or judge_value.passes is None:
        return None
    value = shown.scale.nearest(not judge_value.passes)
    # A pass line at the very end of a scale leaves no value on the other side.
    return value if shown.scale.passes(value) is not judge_value.passes else None


class Decider:
    """Each method records a decision, or returns the prompt that will."""

    def __init__(self, shown: JudgementView, keymap: Keymap, record: Record) -> None:
        self._shown, self._keymap, self._record = shown, keymap, record

    def _word(self, value: str | None) -> str:
        return value.upper() if value in VERDICTS else value or ""

    def offers(self) -> list[tuple[str, str]]:
        shown, scale = self._shown, self._shown.scale
        direct = [("pass", "pass"), ("fail", "fail")]
        if (scale.bounds and scale.bounds != ("0", "1")) or scale.passing:
            direct = (
                [(f"[{scale.low}-{scale.high}]", "score")]
                if self._takes_digits
                else [("value", "score" if scale.bounds else "label")]
            )
        other = overturn_value(shown)
        if shown.check.about:
            return [
                ("pass", "claim holds"),
                ("reword", "correct it"),
                ("fail", "delete it"),
                ("unsure", "unsure"),
            ]
        if shown.adjudicating:
            return [
                (action, f"settle as {effect}" if effect != "score" else "settle on a score")
                for action, effect in direct
            ]
        if shown.judge_value is None or other is None:
            return [*direct, ("unsure", "unsure")]
        judged = [
            ("confirm", f"confirm {self._word(shown.judge_value.value)}"),
            ("overturn", f"overturn to {self._word(other)}"),
        ]
        return [*judged, *(direct if len(direct) == 1 else []), ("unsure", "unsure")]

    @property
    def _takes_digits(self) -> bool:
        scale = self._shown.scale
        return (
            bool(scale.bounds)
            and scale.low >= 0
            and 1 < scale.high <= 9
            and scale.low.denominator == scale.high.denominator == 1
        )

    def _judged(self) -> str:
        judge_value, keys = self._shown.judge_value, f"{self._keymap['pass']} or {self._keymap['fail']}"
        if judge_value is None:
            raise RehearError(f"The judge is hidden until you answer. Press {keys}, or give a score.")
        if judge_value.value is None or judge_value.passes is None:
            raise RehearError(f"The judge gave no verdict to confirm or overturn. Press {keys}, or give a score.")
        return judge_value.value

    def _answer(self, value: str, *, needs_reason: str = "") -> Prompt | None:
        shown = self._shown
        word = words.value_word(value, shown.scale.passes(value))
        if shown.check.about and shown.scale.passes(value) is False:
            needs_reason = "Delete the claim"
        elif shown.adjudicating:
            needs_reason = f"Settle as {word}"
        if not needs_reason:
            self._record("answer", value, "", "")
            return None
        return Prompt(needs_reason, lambda text: self._record("answer", value, _required(text), ""), "why?")

    def do_confirm(self) -> Prompt | None:
        return self._answer(self._judged())

    def do_overturn(self) -> Prompt | None:
        self._judged()
        if (value := overturn_value(self._shown)) is None:
            raise RehearError("Every value on this scale is on the same side of the pass line.")
        return self._answer(value, needs_reason=f"Overturn to {self._word(value)}")

    def _side(self, passes: bool) -> Prompt | None:
        judge_value = self._shown.judge_value
        keeps = judge_value and judge_value.passes is passes and self._shown.scale.bounds
        return self._answer(
            judge_value.value if keeps and judge_value and judge_value.value else self._shown.scale.nearest(passes)
        )

    def do_pass(self) -> Prompt | None:
        return self._side(True)

    def do_fail(self) -> Prompt | None:
        return self._side(False)

    def digit(self, digit: str) -> Prompt | None:
        if not self._shown.scale.bounds:
            raise RehearError(f"This check takes no score, but {self._shown.scale.choices}.")
        return self._answer(self._parsed(digit)) if self._takes_digits else self.do_value(digit)

    def do_value(self, typed: str = "") -> Prompt:
        def submit(text: str) -> None:
            labels = [label for label in self._shown.scale.labels if text.lower().startswith(label.lower())]
            value = max(labels, key=len) if labels else text.partition(" ")[0]
            reason = text[len(value) :].strip()
            self._record("answer", self._parsed(value), _required(reason) if self._shown.adjudicating else reason, "")

        return Prompt(
            f"Value ({self._shown.scale.choices})"[:50],
            submit,
            "then a space and a reason, if you like",
            typed,
        )

    def _parsed(self, text: str) -> str:
        try:
            return self._shown.scale.parse(text.replace(",", ".") if self._shown.scale.bounds else text)
        except ValueError as error:
            raise RehearError(f"{error}.") from None

    def do_reword(self) -> Prompt:
        shown = self._shown
        if not shown.check.about:
            raise RehearError("Only a claim can be reworded, and this check is not about one.")
        start = (shown.grade.proposal if shown.grade else "") or shown.check.about
        return Prompt(
            "Correct to",
            lambda text: self._record("answer", FAIL, "", _required(text, "the new wording")),
            before=start,
        )

    def do_unsure(self) -> None:
        self._record("unsure", None, "", "")

    def do_note(self) -> Prompt:
        return Prompt("Note", lambda text: self._record("note", None, _required(text, "the note"), ""))


def _required(text: str, what: str = "a reason") -> str:
    if not text:
        raise RehearError(f"Type {what} first, or press Esc to cancel.")
    return text
