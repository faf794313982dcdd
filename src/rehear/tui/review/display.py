"""The review screen's panes, and keeping them in step with the session."""

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Container

from rehear.present.terminal import Line, render
from rehear.review.quotes import quotes
from rehear.tui.clock import Clock
from rehear.tui.keys import Action, Keymap
from rehear.tui.review.answer_keys import AnswerKeys
from rehear.tui.review.case_pane import CaseText
from rehear.tui.review.guard import Guard
from rehear.tui.review.header import header_line, question_lines
from rehear.tui.review.judge_pane import JudgeText, laid_out
from rehear.tui.review.queue_pane import QueuePane
from rehear.tui.transcript.pane import TranscriptPane
from rehear.tui.widgets.key_bar import Offer
from rehear.tui.widgets.key_screen import KeyScreen
from rehear.tui.widgets.lines import Lines
from rehear.tui.widgets.pane import Band
from rehear.tui.widgets.prompt import Prompt
from rehear.tui.widgets.verdict_text import verdict_title
from rehear.workspace.session.session import Session
from rehear.workspace.session.views import JudgementView

_WIDE = 120
"""Below this width the judge goes under the transcript, and the queue is laid over both when it is wanted."""


class ReviewDisplay:
    """All that the review screen shows. Its other parts change the session, and then call `draw`."""

    def __init__(self, screen: KeyScreen, session: Session, clock: Clock) -> None:
        self.screen = screen
        self._session = session
        self._clock = clock
        self.guard = Guard()
        self.question = Band("question")
        self.queue = QueuePane(session)
        self.transcript = TranscriptPane()
        self.judge = Lines("judge")
        self.case = Lines("case", fitted=True)
        self.summary = Lines("summary")
        """Stands in place of the transcript and the judge once there is nothing left to do."""
        self._on_view: tuple[object, ...] | None = None
        """What a key would decide about. Whenever it changes, deciding waits for the next paint."""
        self._in_transcript: tuple[object, ...] | None = None

    @property
    def keymap(self) -> Keymap:
        return self.screen.keymap

    def compose(self) -> ComposeResult:
        self.case.border_title = "This case"
        self.judge.more_hint = f"▼ {self.keymap[Action.JUDGE_DOWN]} for more"
        side = Container(self.judge, self.case, id="side")
        yield from (self.screen.header, self.question)
        yield Container(self.queue, self.transcript, side, self.summary, id="panes")
        yield from (self.screen.message_band, self.screen.key_band)

    # What the other parts ask for

    def say(self, message: str, tone: str = "dim") -> None:
        self.screen.say(message, tone)

    def ask(self, prompt: Prompt, message: str = "Enter saves, Esc cancels.") -> None:
        """Open a prompt."""
        self.screen.ask(prompt, message)

    @property
    def queue_covers_transcript(self) -> bool:
        return self.screen.has_class("narrow") and self.screen.has_class("toggled")

    def toggle_queue(self) -> None:
        """Hide the queue on a wide screen, or lay it over a narrow one, or go back from either."""
        self.screen.toggle_class("toggled")
        self.wait_for_paint()
        self.draw_keys()

    def wait_for_paint(self) -> None:
        """Have the guard refuse decisions until the screen has been painted as it now is."""
        waiting_for = self._on_view

        def painted() -> None:
            if waiting_for == self._on_view:
                self.guard.painted(self._clock.now())

        self.guard.changed()
        self.screen.call_after_refresh(painted)

    # Drawing

    def draw(self) -> None:
        """Bring every pane up to date with the session, the width and the theme."""
        screen = self.screen
        session = self._session
        view = session.view
        width = screen.size.width
        if not width:
            return
        screen.set_class(width < _WIDE, "narrow")
        screen.set_class(view is None, "finished")
        title = session.title(session.run)
        screen.header.show(header_line(title, session.progress(), session.standing(), width, screen.tones))
        self.queue.update()
        if view is None:
            self._draw_summary()
            on_view = None
        else:
            self._draw_judgement(view)
            on_view = (view.item, view.slot, view.judge_value, view.adjudicating, len(view.decisions))
        if on_view != self._on_view:
            self._on_view = on_view
            self.wait_for_paint()
        self.draw_keys()

    def _draw_summary(self) -> None:
        page = self._session.closing_page()
        tones = self.screen.tones
        self.question.show(Text())
        self.summary.show(lambda width: render(page, width, tones), keep_place=True)

    def _draw_judgement(self, view: JudgementView) -> None:
        tones = self.screen.tones
        is_narrow = self.screen.has_class("narrow")
        question = question_lines(view, self.screen.size.width, tones)
        self.question.show(*question.lines)
        is_new = self._show_transcript(view)
        judge = JudgeText(view, self.transcript, tones)
        case = CaseText(view, self._session.case(), tones)

        def judge_lines(width: int) -> list[Line]:
            parts = [judge.question()] if question.is_cut else []
            parts += [judge.answers(), judge.reason(), judge.other_opinions()]
            # On a narrow screen the case has no pane of its own, and follows the reason.
            parts += [case.effect(), case.grid(width)] if is_narrow else [judge.reference()]
            return laid_out(parts, width, spaced=not is_narrow)

        self.judge.set_title(verdict_title(view, tones))
        self.judge.show(judge_lines, keep_place=not is_new)
        if not is_narrow:
            self.case.show(lambda width: laid_out([case.effect(), case.grid(width)], width, spaced=True))

    def _show_transcript(self, view: JudgementView) -> bool:
        """Show a judgement's transcript, unless it is being read already. Returns whether it was new."""
        passages = [view.check.about] if view.check.about else []
        if view.grade:
            passages += quotes(view.grade)
        wanted = (view.item, view.slot, view.on_view.masked, passages)
        if wanted == self._in_transcript:
            return False
        self._in_transcript = wanted
        self.transcript.show(view.trial, passages)
        return True

    def draw_keys(self) -> None:
        """Offer the keys that apply."""
        if self._session.selection_title is not None and self.screen.size.width >= _WIDE:
            self.screen.offer([self._offer(Action.BACK, "whole queue"), *self._offers()])
        else:
            self.screen.offer(self._offers())

    def _offers(self) -> list[Offer]:
        offer = self._offer
        view = self._session.view
        both_ways = f"{self.keymap[Action.NEXT]}/{self.keymap[Action.PREVIOUS]}"
        if self.queue_covers_transcript:
            return [
                Offer("↑/↓", "move"),
                offer(Action.OPEN, "read it"),
                offer(Action.FILTER, "filter"),
                offer(Action.ALL, "all"),
                offer(Action.RUNS, "runs"),
            ]
        if view is None:
            return [
                offer(Action.RESULTS, "results"),
                offer(Action.EXTEND, "more passes"),
                offer(Action.UNDO, "undo"),
                offer(Action.RUNS, "runs"),
                Offer(both_ways, "browse"),
            ]
        # A blind answer does not move on by itself.
        onward = [offer(Action.NEXT_OPEN, "next")] if self._session.is_blind and view.judge_value else []
        return [
            *onward,
            *AnswerKeys(view, self.keymap).offers(),
            offer(Action.UNDO, "undo"),
            offer(Action.RESULTS, "results"),
            Offer(both_ways, "next/prev"),
            offer(Action.QUEUE, "queue"),
            offer(Action.EVIDENCE, "evidence"),
            offer(Action.SEARCH, "search"),
            offer(Action.FILTER, "filter"),
            offer(Action.NOTE, "note"),
            offer(Action.RUNS, "runs"),
        ]

    def _offer(self, action: Action, effect: str) -> Offer:
        return Offer(self.keymap[action], effect)
