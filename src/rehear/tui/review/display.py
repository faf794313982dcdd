"""The review screen's panes, and keeping them in step with the session."""

import gc
from collections.abc import Callable
from typing import Literal

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Container
from textual.widget import Widget

from rehear.model.errors import RehearError
from rehear.model.preference import has_opponent
from rehear.present.terminal import render
from rehear.tui.clock import Clock
from rehear.tui.keys import Action, Keymap
from rehear.tui.review.brief import TALL, brief_in_full, brief_of
from rehear.tui.review.guard import Guard
from rehear.tui.review.header import header_line, trial_title
from rehear.tui.review.offers import offers
from rehear.tui.review.queue_pane import QueuePane
from rehear.tui.review.settling import ways_by_key
from rehear.tui.review.side_panes import Layout, SidePanes
from rehear.tui.transcript.block_pane import BlockPane
from rehear.tui.transcript.pair_pane import PairPane
from rehear.tui.transcript.pane import quoted_texts
from rehear.tui.widgets.key_screen import KeyScreen
from rehear.tui.widgets.lines import Lines
from rehear.tui.widgets.pane import Band
from rehear.tui.widgets.prompt import Prompt
from rehear.tui.widgets.verdict_text import verdict_title
from rehear.workspace.session.details import has_stand_in
from rehear.workspace.session.session import Session
from rehear.workspace.session.views import JudgementView

Zoom = Literal["transcript", "judge", "brief", "queue"]
ZOOMS: tuple[Zoom, ...] = ("transcript", "judge", "brief", "queue")
"""The panes that can fill the screen, in the order in which the key goes through them."""

WIDE = 120
"""Below this width the judge goes under the transcript, and the queue is shown only when it fills the screen."""
_KEEP_PLACE_SECONDS = 2
_PREPARE_AFTER_SECONDS = 0.05
"""By then the paint has gone out to the terminal."""
_STEADY_ROWS = 4
_BANDS = 3
"""The rows of the header, the message and the keys."""


class _Panes(Container):
    """Keeps the reader's place when the app ends, and now and then before, as a link may drop without warning."""

    def __init__(self, *panes: Widget, keep_place: Callable[[], None]) -> None:
        super().__init__(*panes, id="panes")
        self._keep_place = keep_place

    def on_mount(self) -> None:
        self.set_interval(_KEEP_PLACE_SECONDS, self._keep_place)

    def on_unmount(self) -> None:
        self._keep_place()


class ReviewDisplay:
    """All that the review screen shows. Its other parts change the session, and then call `draw`."""

    def __init__(self, screen: KeyScreen, session: Session, clock: Clock) -> None:
        self.screen = screen
        self._session = session
        self._clock = clock
        self.guard = Guard()
        self.brief = Band("brief")
        self.whole_brief = BlockPane("whole-brief")
        self.queue = QueuePane(session)
        self.transcript = PairPane()
        self.side = SidePanes(session, screen, self.transcript)
        self.zoomed: Zoom | None = None
        self.summary = Lines("summary")
        """Stands in place of the transcript and the judge once there is nothing left to do."""
        self._on_view: tuple[object, ...] | None = None
        """What a key would decide about. Whenever it changes, deciding waits for the next paint."""
        self._in_transcript: tuple[object, ...] | None = None
        self._brief_rows = 0
        self._place_to_resume = session.resumed

    @property
    def keymap(self) -> Keymap:
        return self.screen.keymap

    def compose(self) -> ComposeResult:
        yield from (self.screen.header, self.brief)
        panes = (self.queue, self.transcript, self.side.container, self.whole_brief, self.summary)
        yield _Panes(*panes, keep_place=self.keep_place)
        yield from (self.screen.message_band, self.screen.key_band)

    # What the other parts ask for

    def require_painted(self) -> None:
        """Refuse a key that was pressed before the judgement was on screen."""
        if not self.guard.allows():
            raise RehearError("Keys that came before this was on screen were ignored.")

    def required_view(self) -> JudgementView:
        """Return the judgement on view, or refuse the key that needs one."""
        if self._session.view is None:
            raise RehearError("No judgement is on view.")
        return self._session.view

    def cover_with(self, screen: KeyScreen, then: Callable[[object], None] = lambda result: None) -> None:
        """Open a screen over the review. `then` is given what it closes with."""

        def closed(result: object) -> None:
            # The judgement was covered, so a key that is already on its way must not decide it.
            self.wait_for_paint()
            then(result)

        self.screen.app.push_screen(screen, closed)

    def say(self, message: str, tone: str = "dim") -> None:
        self.screen.say(message, tone)

    def ask(self, prompt: Prompt, message: str = "Enter saves, Esc cancels.") -> None:
        """Open a prompt."""
        self.screen.ask(prompt, message)

    @property
    def is_narrow(self) -> bool:
        """Whether the transcript takes the whole width, as it does on any screen for two answers side by side."""
        view = self._session.view
        return self.screen.size.width < WIDE or (view is not None and has_opponent(view.trial))

    @property
    def queue_covers_transcript(self) -> bool:
        return self.zoomed == "queue"

    @property
    def pane_being_read(self) -> BlockPane:
        """The pane that is searched and copied from."""
        return self.whole_brief if self.zoomed == "brief" else self.transcript

    def toggle_queue(self) -> None:
        """Hide the queue on a wide screen, or lay it over a narrow one, or go back from either."""
        if self.is_narrow or self.zoomed:
            self.zoom(None if self.queue_covers_transcript else "queue")
        else:
            self.screen.toggle_class("without-queue")
            self.wait_for_paint()

    def zoom(self, pane: Zoom | None) -> None:
        """Have one pane fill the screen, or with None show them all."""
        self.zoomed = pane
        if pane == "brief" and self._session.view:
            self.whole_brief.verbatim = self.transcript.verbatim
            self.whole_brief.show_blocks(brief_in_full(self._session.view))
        self.draw()
        self.side.judge.scroll_to(y=0, animate=False, immediate=True)
        self.wait_for_paint()

    def keep_place(self) -> None:
        """Remember how far the transcript has been read."""
        if self._place_to_resume is None:
            self._session.keep_place(self.transcript.reading_place())

    def wait_for_paint(self) -> None:
        """Have the guard refuse decisions until the screen has been painted as it now is."""
        waiting_for = self._on_view

        def painted() -> None:
            if waiting_for == self._on_view:
                self.guard.painted(self._clock.now())
                self.screen.set_timer(_PREPARE_AFTER_SECONDS, prepare)

        def prepare() -> None:
            if waiting_for == self._on_view:
                self.screen.attempt(self._session.prepare)
                # Left to itself, this would fall in the middle of a key press.
                gc.collect(0)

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
        screen.set_class(self.is_narrow, "narrow")
        screen.set_class(view is None, "finished")
        title, subtitle = session.title(session.run), session.subtitle(session.run)
        screen.header.show(
            header_line(title, subtitle, session.progress(), session.standing(), session.team(), width, screen.tones)
        )
        self.queue.update()
        if view is None:
            self._draw_summary()
            on_view = None
        else:
            self._draw_judgement(view)
            on_view = (view.item, view.slot, view.judge_value, view.adjudicating, len(view.decisions))
        for pane in ZOOMS:
            screen.set_class(self.zoomed == pane, f"zoom-{pane}")
        if on_view != self._on_view:
            self._on_view = on_view
            self.wait_for_paint()
        self.draw_keys()

    def _draw_summary(self) -> None:
        is_selection = self._session.selection_title is not None
        page = self._session.closing_page(ways_by_key(self.keymap, over_the_review=is_selection))
        tones = self.screen.tones
        self.brief.show(Text())
        self._in_transcript = None
        self.zoomed = "queue" if self.queue_covers_transcript else None
        self.summary.show(lambda width: render(page, width, tones), keep_place=True)

    def _draw_judgement(self, view: JudgementView) -> None:
        tones = self.screen.tones
        width, height = self.screen.size
        wanted = (self._session.run, view.item, view.slot, view.on_view.masked, quoted_texts(view))
        is_new = wanted != self._in_transcript
        self._in_transcript = wanted
        if is_new and self.zoomed in ("judge", "brief"):
            # Nobody should decide a transcript that they have not had in front of them.
            self.zoomed = None
        brief = brief_of(view, width, height, self.keymap[Action.ZOOM], tones)
        # Where there are rows to spare it does not shrink again, so that the panes stay put and are not laid out anew.
        self._brief_rows = max(len(brief.lines), min(self._brief_rows, _STEADY_ROWS) if height >= TALL else 0)
        self.brief.show(*brief.lines, *[Text()] * (self._brief_rows - len(brief.lines)))
        self.transcript.title = trial_title(view, tones)
        if self.zoomed in ("transcript", "brief"):
            self.pane_being_read.title = Text("  ").join([verdict_title(view, tones), trial_title(view, tones)])
        if is_new:
            self._show_transcript(view)
        else:
            self.transcript.update_headings(view)
            self.pane_being_read.redraw()
        layout: Layout = "narrow" if self.is_narrow else "wide"
        if self.zoomed == "judge":
            layout = "whole"
        self.side.draw(view, brief.question, layout, rows=height - _BANDS - self._brief_rows, is_new=is_new)

    def _show_transcript(self, view: JudgementView) -> None:
        session = self._session
        attachments = session.details.attachments(session.run, view.slot) if has_stand_in(view.trial) else []
        self.transcript.show(view, attachments)
        if self._place_to_resume:
            self.transcript.resume(self._place_to_resume)
            self._place_to_resume = None

    def draw_keys(self) -> None:
        """Offer the keys that apply."""
        self.screen.offer(offers(self._session, self.keymap, self.transcript, self.zoomed, is_narrow=self.is_narrow))
