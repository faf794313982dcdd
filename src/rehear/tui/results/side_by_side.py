"""The screen that shows one check on one case in two runs."""

from functools import partial

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from rehear.model.text import one_line, visible
from rehear.present.page import JudgementsLink, SideBySideLink
from rehear.present.terminal import Line, Styles, wrap
from rehear.review.bitsets import bitset_of
from rehear.tui.keys import Action, Actions
from rehear.tui.transcript.pane import TranscriptPane
from rehear.tui.widgets.key_bar import Offer
from rehear.tui.widgets.key_screen import KeyScreen
from rehear.tui.widgets.lines import Lines
from rehear.tui.widgets.scrolling import scrolling_actions
from rehear.tui.widgets.verdict_text import LONGEST_REASON, answer_text, verdict_title
from rehear.workspace.session.session import Session

_REASON_STEP = 3


class _Side:
    """One run's transcript, with the judge's reason under it."""

    def __init__(self, session: Session, name: str, run: str, slot: int) -> None:
        self.view = session.view_of(run, slot)
        self.transcript = TranscriptPane(name)
        self.transcript.title = Text(f"{name}: {one_line(session.title(run))}, repeat {self.view.place.repeat}")
        self.reason = Lines(f"{name}-reason")

    def show_transcript(self) -> None:
        self.transcript.show(self.view)

    def draw(self, styles: Styles) -> None:
        view = self.view
        texts = [answer_text(answer, view.scale, styles) for answer in view.resolution.live]
        if view.grade:
            texts.append(Text(visible(view.grade.reason[:LONGEST_REASON])))
        if view.trial.reference:
            texts.append(Text.assemble(("Reference ", styles["key"]), visible(view.trial.reference[:LONGEST_REASON])))
        self.transcript.redraw()
        self.reason.title = verdict_title(view, styles)
        self.reason.show(lambda width: [Line(row) for text in texts for row in wrap(text, width)])


class SideBySideScreen(KeyScreen):
    """Both sides scroll together. It closes with a link to the later run's judgement, or with None."""

    def __init__(self, session: Session, link: SideBySideLink) -> None:
        super().__init__()
        self._later_run = link.after
        self._later = _Side(session, "after", link.after, link.after_slot)
        self._sides = (_Side(session, "before", link.before, link.before_slot), self._later)

    def compose(self) -> ComposeResult:
        yield self.header
        with Horizontal():
            yield from (Vertical(side.transcript, side.reason) for side in self._sides)
        yield from (self.message_band, self.key_band)

    def on_mount(self) -> None:
        for side in self._sides:
            side.show_transcript()

    def actions(self) -> Actions:
        page_rows = self._later.transcript.size.height - 2
        return {
            **super().actions(),
            **scrolling_actions(self._scroll_transcripts, self._jump, page_rows),
            Action.JUDGE_DOWN: partial(self._scroll_reasons, _REASON_STEP),
            Action.JUDGE_UP: partial(self._scroll_reasons, -_REASON_STEP),
            Action.UNFOLD: self._toggle_folds,
            Action.OPEN: self._review_later,
        }

    def draw(self) -> None:
        view = self._later.view
        case = (f"  {one_line(view.place.case)}", self.tones["dim"])
        self.header.show(Text.assemble(" ", (one_line(view.check.question), "bold"), case))
        for side in self._sides:
            side.draw(self.tones)
        self.message_band.show(Text())
        self.offer(
            [
                Offer("↑/↓", "scroll both"),
                Offer(self.keymap[Action.UNFOLD], "folds"),
                Offer(self.keymap[Action.OPEN], "review the later one"),
                Offer(self.keymap[Action.BACK], "back"),
            ]
        )

    def _scroll_transcripts(self, rows: int) -> None:
        for side in self._sides:
            side.transcript.move(rows)

    def _scroll_reasons(self, rows: int) -> None:
        for side in self._sides:
            side.reason.move(rows)

    def _jump(self, to_end: bool) -> None:
        for side in self._sides:
            side.transcript.jump(to_end)

    def _toggle_folds(self) -> None:
        for side in self._sides:
            side.transcript.toggle_all()

    def _review_later(self) -> None:
        view = self._later.view
        self.close(JudgementsLink(self._later_run, bitset_of([view.slot]), view.place.case))
