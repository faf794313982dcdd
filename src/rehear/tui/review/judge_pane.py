"""What the judge's pane says about a judgement: people's answers, the judge's reason, and other opinions."""

from collections.abc import Iterable, Iterator

from rich.text import Text

from rehear.model.records import Grade
from rehear.model.text import one_line, visible
from rehear.present import words
from rehear.present.terminal import Line, Styles
from rehear.review.quotes import quotes
from rehear.review.resolve import not_undone
from rehear.tui.transcript.pane import TranscriptPane
from rehear.tui.typeset.colouring import emphasise, hanging
from rehear.tui.widgets.verdict_text import LONGEST_REASON, answer_text
from rehear.workspace.session.views import JudgementView

Paragraphs = Iterable[Text]
"""Texts that belong together, and are set apart from the next ones."""

_LONG_TRANSCRIPT = 3000
"""In characters. The reference at the end of a longer one is likely to be out of view."""
_WORDS_IN_A_QUOTE = 4
"""Fewer words in quotation marks are more often a turn of phrase than evidence."""


def laid_out(parts: Iterable[Paragraphs], width: int, *, spaced: bool) -> list[Line]:
    """Return some parts wrapped to a width, with a blank line between them if `spaced`."""
    rows: list[Text] = []
    for part in parts:
        lines = [line for text in part for line in text.split("\n", allow_blank=True)]
        if lines and rows and spaced:
            rows.append(Text())
        for line in lines:
            rows += hanging(line, width)
    return [Line(row) for row in rows]


class JudgeText:
    """The parts of the judge's pane for one judgement."""

    def __init__(self, view: JudgementView, transcript: TranscriptPane, styles: Styles) -> None:
        self._view = view
        self._transcript = transcript
        self._styles = styles

    def question(self) -> Paragraphs:
        return [self._text(self._view.check.question, "strong")]

    def answers(self) -> Iterator[Text]:
        """Yield where the judgement stands, and people's answers and notes."""
        view = self._view
        if status := self._status():
            yield status
        notes = [decision for decision in not_undone(view.decisions) if decision.action == "note"]
        for decision in sorted((*view.resolution.live, *notes), key=lambda decision: decision.time):
            yield answer_text(decision, view.scale, self._styles)
        if view.hints and not view.resolution.live:
            lead = ("Before the transcript or question changed: ", self._styles["dim"])
            yield Text.assemble(lead, answer_text(view.hints[-1], view.scale, self._styles))

    def _status(self) -> Text | None:
        view = self._view
        resolution = view.resolution
        judged = view.judge_value
        if resolution.status == "disputed":
            return self._text("Disputed: yours to settle" if view.adjudicating else "Disputed", "warn")
        if view.hidden_answers:
            return self._text("Another answer is hidden until you give yours.", "dim")
        if resolution.status == "waiting":
            return self._text("Waiting for another reviewer.", "dim")
        if not resolution.value or judged is None or judged.passes is None:
            return None
        if view.scale.passes(resolution.value) != judged.passes:
            return self._text("✗ Overturned", "bad")
        is_adjusted = view.scale.bounds and resolution.value != judged.value
        return self._text("✓ Confirmed, adjusted" if is_adjusted else "✓ Confirmed", "good")

    def reason(self) -> Iterator[Text]:
        """Yield what is being judged and on what scale, and then why the judge gave its value."""
        view = self._view
        judged = view.judge_value
        grade = view.grade
        if view.check.about:
            yield Text.assemble(("Claim: ", self._styles["key"]), self._text(view.check.about))
        if judged is None:
            yield self._text("Give your own answer first. The judge's then appears, and you may revise.", "dim")
        if view.scale.bounds or view.scale.labels:
            yield self._text(f"Scale: {view.scale.describe()}", "dim")
        if judged is None or grade is None:
            return
        if judged.value is None:
            yield self._text(grade.error or "The judge's repeats are tied.", "warn")
        if grade.raw:
            yield self._text(f"The source's score: {grade.raw}", "dim")
        yield self._judges_words(grade)
        if grade.proposal:
            yield Text.assemble(("Proposed, not applied: ", self._styles["key"]), self._text(grade.proposal))
        if whereabouts := self._quote_whereabouts(grade):
            yield whereabouts
        if judged.doubt:
            yield self._text(f"Suspect: {judged.doubt}.", "warn")

    def _judges_words(self, grade: Grade) -> Text:
        if not grade.reason:
            return self._text("The judge gave no reason.", "dim")
        reason = emphasise(self._text(grade.reason), self._styles)
        # Under people's reasons, it has to say whose it is.
        return Text.assemble(("The judge: ", "bold"), reason) if self._view.resolution.live else reason

    def _quote_whereabouts(self, grade: Grade) -> Text | None:
        if self._transcript.quotes:
            block = self._transcript.blocks[self._transcript.quotes[0].block]
            where = f"turn {block.turn}" if block.turn else block.title
            return self._text(f"❝ Quote found in {where}", "accent")
        quoted = quotes(grade)
        if grade.quote or any(len(quote.split()) >= _WORDS_IN_A_QUOTE for quote in quoted):
            return self._text(f"❝ Not in the transcript: {one_line(quoted[0], 200)}", "warn")
        return None

    def other_opinions(self) -> Iterator[Text]:
        """Yield the other grades of the judgement, and the ratings that came with its source."""
        view = self._view
        for grade in view.grades:
            if grade is not view.grade and not grade.noise:
                yield self._other_grade(grade)
        for rating in view.ratings:
            rated = f"In the source, not counted: {rating.value} from {rating.author or 'a person'}"
            yield self._text(f"{rated}: {rating.reason}" if rating.reason else rated, "dim")

    def _other_grade(self, grade: Grade) -> Text:
        passes = self._view.scale.passes(grade.value)
        value = (one_line(words.value_word(grade.value, passes)), self._styles[words.side_tone(passes)])
        text = Text.assemble(value, " ", one_line(grade.judge, 40))
        if reason := one_line(grade.reason or grade.error, 300):
            text.append(f": {reason}", self._styles["dim"])
        return text

    def reference(self) -> Paragraphs:
        """Return the reference answer, where the transcript is long enough to push its own copy out of view."""
        reference = self._view.trial.reference
        if not reference or sum(len(block.raw) for block in self._transcript.blocks) <= _LONG_TRANSCRIPT:
            return []
        return [self._text("Reference answer", "key"), self._text(one_line(reference, 900))]

    def _text(self, text: str, tone: str = "") -> Text:
        shown = visible(text[:LONGEST_REASON].strip())
        if len(text) > LONGEST_REASON:
            shown += f" … ({len(text) - LONGEST_REASON:,} more characters: see the history)"
        return Text.assemble((shown, self._styles[tone]))
