"""What the judge's pane says about one judgement."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from rich.text import Text

from rehear.model.ledger import Decision
from rehear.model.text import first_few, one_line, visible
from rehear.present import words
from rehear.present.terminal import Line, Styles
from rehear.review.quotes import quotes
from rehear.review.resolve import not_undone
from rehear.scoring.gates.effect import Effect
from rehear.tui.transcript.blocks import emphasise, hanging
from rehear.tui.transcript.pane import TranscriptPane
from rehear.workspace.session.session import Session
from rehear.workspace.session.visibility import JudgementView

T = TypeVar("T")
_LONGEST = 6000
_GRID_ROWS, _GRID_COLUMN = 14, 4


def verdict_title(shown: JudgementView, styles: Styles) -> Text:
    """For the pane's border, where it never scrolls away."""
    judge_value = shown.judge_value
    if judge_value is None:
        return Text.assemble((" Judge hidden ", styles["accent badge"]))
    word = words.value_word(judge_value.value, judge_value.passes)
    own = [grade for grade in shown.grades if grade.judge == judge_value.judge and not grade.noise]
    agreeing = sum(shown.scale.passes(grade.value) is judge_value.passes for grade in own)
    about = (
        one_line(judge_value.judge, 40)
        + ", by code" * judge_value.by_code
        + f", {agreeing} of {len(own)} repeats" * (len(own) > 1)
    )
    return Text.assemble(
        (f" {one_line(word, 30)} ", styles[f"{words.side_tone(judge_value.passes)} badge"]), " ", about
    )


def answer_text(decision: Decision, shown: JudgementView, styles: Styles) -> Text:
    passes = shown.scale.passes(decision.value)
    word = (
        words.value_word(decision.value, passes)
        if decision.value
        else {"retract": "undo"}.get(decision.action, decision.action).upper()
    )
    tone = words.side_tone(passes) if decision.action in ("answer", "unsure") else "dim"
    marks = " (adjudicated)" * decision.adjudicates + " (blind)" * (
        decision.view.judge is False and decision.action != "note"
    )
    text = Text.assemble(
        (visible(word), styles[tone]), " ", (one_line(decision.reviewer, 40), "bold"), (marks, styles["dim"])
    )
    said = decision.reason + f" → {decision.correction}" * bool(decision.correction)
    return text.append(f": {visible(said[:_LONGEST])}" * bool(said))


class JudgeText:
    def __init__(self, session: Session, transcript: TranscriptPane, effect: Effect | None, styles: Styles) -> None:
        assert session.shown
        self._hidden, self._shown, self._state = session.figures_hidden, session.shown, session.state
        self._transcript, self._effect, self._styles = transcript, effect, styles

    def verdict(self, width: int, *, narrow: bool, full_question: bool) -> list[Line]:
        """On a narrow screen the case has no pane of its own, and follows the reason."""
        question = [self._said(self._shown.check.question, "strong")] * full_question
        parts = [question, self._answers(), self._reason(), self._others()]
        return _laid_out([*parts, *(self._case(width) if narrow else [self._reference()])], width, spaced=not narrow)

    def case(self, width: int) -> list[Line]:
        return _laid_out(self._case(width), width, spaced=True)

    def _case(self, width: int) -> list[Iterable[Text]]:
        return [self._consequence(), self._grid(width)]

    def _said(self, text: str, tone: str = "") -> Text:
        cut = f" … ({len(text) - _LONGEST:,} more characters: see the history)" * (len(text) > _LONGEST)
        return Text.assemble((visible(text[:_LONGEST].strip()) + cut, self._styles[tone]))

    def _answers(self) -> Iterator[Text]:
        shown, found = self._shown, self._shown.resolution
        if found.status == "disputed":
            yield self._said("Disputed: yours to settle" if shown.adjudicating else "Disputed", "warn")
        elif found.status == "waiting" or shown.hidden_answers:
            yield self._said(
                "Another answer is hidden until you give yours."
                if shown.hidden_answers
                else "Waiting for another reviewer.",
                "dim",
            )
        elif found.value and shown.judge_value and shown.judge_value.passes is not None:
            same = shown.scale.passes(found.value) == shown.judge_value.passes
            adjusted = ", adjusted" * (bool(shown.scale.bounds) and found.value != shown.judge_value.value)
            yield self._said(f"✓ Confirmed{adjusted}" if same else "✗ Overturned", "good" if same else "bad")
        notes = [decision for decision in not_undone(shown.decisions) if decision.action == "note"]
        given = sorted((*found.live, *notes), key=lambda decision: decision.time)
        yield from (answer_text(decision, shown, self._styles) for decision in given)
        for hint in shown.hints[-1:] if not found.live else ():
            yield Text.assemble(
                ("Before the transcript or question changed: ", self._styles["dim"]),
                answer_text(hint, shown, self._styles),
            )

    def _reason(self) -> Iterator[Text]:
        shown, grade = self._shown, self._shown.grade
        if shown.check.about:
            yield Text.assemble(("Claim: ", self._styles["key"]), self._said(shown.check.about))
        if shown.judge_value is None:
            yield self._said("Give your own answer first. The judge's then appears, and you may revise.", "dim")
        if shown.scale.bounds or shown.scale.labels:
            yield self._said(f"Scale: {shown.scale.describe()}", "dim")
        if shown.judge_value is None or grade is None:
            return
        if shown.judge_value.value is None:
            yield self._said(grade.error or "The judge's repeats are tied.", "warn")
        if grade.raw:
            yield self._said(f"The source's score: {grade.raw}", "dim")
        reason = emphasise(self._said(grade.reason), self._styles)
        if shown.resolution.live:
            reason = Text.assemble(("The judge: ", "bold"), reason)
        yield reason if grade.reason else self._said("The judge gave no reason.", "dim")
        if grade.proposal:
            yield Text.assemble(("Proposed, not applied: ", self._styles["key"]), self._said(grade.proposal))
        if self._transcript.quotes:
            block = self._transcript.blocks[self._transcript.quotes[0][0]]
            yield self._said(f"❝ Quote found in {f'turn {block.turn}' if block.turn else block.title}", "accent")
        elif grade.quote or any(len(quote.split()) > 3 for quote in quotes(grade)):
            yield self._said(f"❝ Not in the transcript: {one_line(quotes(grade)[0], 200)}", "warn")
        if shown.judge_value.doubt:
            yield self._said(f"Suspect: {shown.judge_value.doubt}.", "warn")

    def _others(self) -> Iterator[Text]:
        shown, styles = self._shown, self._styles
        for grade in shown.grades:
            if grade is not shown.grade and not grade.noise:
                passes = shown.scale.passes(grade.value)
                word = (one_line(words.value_word(grade.value, passes)), styles[words.side_tone(passes)])
                said = one_line(grade.reason or grade.error, 300)
                yield Text.assemble(word, " ", one_line(grade.judge, 40), (f": {said}" * bool(said), styles["dim"]))
        for rating in shown.ratings:
            who = rating.author or "a person"
            yield self._said(
                f"In the source, not counted: {rating.value} from {who}" + f": {rating.reason}" * bool(rating.reason),
                "dim",
            )

    def _reference(self) -> Iterator[Text]:
        """Beside a transcript long enough to push its own copy out of view."""
        trial = self._shown.trial
        if trial.reference and sum(len(block.raw) for block in self._transcript.blocks) > 3000:
            yield self._said("Reference answer", "key")
            yield self._said(one_line(trial.reference, 900))

    def _consequence(self) -> Iterator[Text]:
        effect, judged_run = self._effect, self._state.judged_run
        if effect is None:
            return
        if effect.after == "fail" and effect.before == "fail":
            places = [judged_run.place(slot) for slot in effect.still_failing]
            named = any(place.check != self._shown.place.check for place in places)
            numbered = any(place.repeat != self._shown.place.repeat for place in places)
            names = [(f"{one_line(p.check, 30)} " * named + f"r{p.repeat}" * numbered).strip() for p in places]
            said = f"Overturning leaves the case failing: {first_few(names, 3)} also fail{'s' * (len(names) == 1)}."
        elif effect.after == effect.before:
            said = f"Overturning leaves the case {'passing' if effect.after == 'pass' else effect.after}."
        else:
            said = f"Overturning makes the case {effect.after}."
        yield self._said(said, "dim")
        for old, new in effect.gates[:4]:
            values = [words.gate_figure(ruling) for ruling in (old, new)]
            title = words.gate_title(new.gate.measure, new.gate.name, new.gate.where, new.group)
            outcome = words.outcome(new.outcome)
            result = (
                (f"still {outcome.text}", self._styles["dim"])
                if old.outcome == new.outcome
                else (f"turns {outcome.text}", self._styles[outcome.tone])
            )
            yield Text.assemble((f"{one_line(title, 60)} {values[0]} → {values[1]}, ", self._styles["dim"]), result)

    def _grid(self, width: int) -> Iterator[Text]:
        judged_run, shown, styles = self._state.judged_run, self._shown, self._styles
        slots = {
            (judged_run.check(s).name, judged_run.index.repeat[s]): s
            for s in judged_run.case_slots(judged_run.case_of(shown.slot))
        }
        if len(slots) < 2:
            return
        all_checks, all_repeats = (
            list(dict.fromkeys(name for name, _ in slots)),
            sorted({repeat for _, repeat in slots}),
        )
        repeats = _around(all_repeats, shown.place.repeat, max(1, (width - 12) // _GRID_COLUMN))
        checks = _around(all_checks, shown.place.check, _GRID_ROWS)
        room = min(max(9, *(len(name) for name in checks)), width - _GRID_COLUMN * len(repeats) - 1)
        yield Text.assemble(
            ("check".ljust(room + 1), styles["dim"]),
            ("".join(f" r{r}".ljust(_GRID_COLUMN) for r in repeats), styles["dim"]),
        )
        for name in checks:
            line = Text.assemble((one_line(name), "" if name == shown.place.check else styles["dim"]))
            line.truncate(room, overflow="ellipsis", pad=True)
            yield Text.assemble(line, " ", *(self._grid_cell(slots.get((name, repeat))) for repeat in repeats))
        if hidden := len(slots) - sum((name, repeat) in slots for name in checks for repeat in repeats):
            yield self._said(f"and {hidden:,} more", "dim")

    def _grid_cell(self, slot: int | None) -> Text:
        mark, tone = "–", "dim"
        if slot is not None and self._hidden:
            mark = "·"
        elif slot is not None:
            value, scale = self._state.value(slot), self._state.judged_run.scale(slot)
            passes = scale.passes(value)
            mark = "?" if value is None else value if scale.bounds and len(value) <= 2 else "ok" if passes else "F"
            tone = words.side_tone(passes) + " underline" * (self._state.answers.at(slot).status == "decided")
        text = f"[{mark}]" if slot == self._shown.slot else f" {mark}"
        colour, _, emphasis = tone.partition(" ")
        cell = Text(text.ljust(_GRID_COLUMN), self._styles[colour])
        cell.stylize(emphasis, 1, 1 + len(mark))
        return cell


def _laid_out(parts: Iterable[Iterable[Text]], width: int, *, spaced: bool) -> list[Line]:
    lines: list[Text] = []
    for part in filter(None, map(list, parts)):
        lines += [Text()] * (spaced and bool(lines))
        lines += (row for text in part for line in text.split("\n", allow_blank=True) for row in hanging(line, width))
    return list(map(Line, lines))


def _around(entries: list[T], current: T, most: int) -> list[T]:
    start = max(0, min(entries.index(current) - most // 2, len(entries) - most))
    return entries[start : start + most]
