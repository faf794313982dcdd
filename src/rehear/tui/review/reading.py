"""The keys for reading: scrolling, folding and searching."""

from functools import partial

from rehear.model.errors import RehearError
from rehear.tui.keys import Action, Actions
from rehear.tui.review.display import ReviewDisplay
from rehear.tui.review.moving import Moving
from rehear.tui.widgets.prompt import Prompt
from rehear.workspace.session.session import Session

_PAGE_OVERLAP = 2
"""How many lines stay in view when a page is turned."""


class Reading:
    def __init__(self, session: Session, display: ReviewDisplay, moving: Moving) -> None:
        self._session = session
        self._display = display
        self._transcript = display.transcript
        self._moving = moving

    def actions(self) -> Actions:
        return {
            Action.DOWN: partial(self._scroll, 1),
            Action.UP: partial(self._scroll, -1),
            Action.PAGE_DOWN: partial(self._turn_page, 1),
            Action.PAGE_UP: partial(self._turn_page, -1),
            Action.TOP: partial(self._transcript.jump, to_end=False),
            Action.BOTTOM: partial(self._transcript.jump, to_end=True),
            Action.JUDGE_DOWN: partial(self._scroll_judge, 1),
            Action.JUDGE_UP: partial(self._scroll_judge, -1),
            Action.EVIDENCE: self._go_to_quote,
            Action.SEARCH: self._ask_for_search,
            Action.NEXT_MATCH: partial(self._go_to_match, 1),
            Action.PREVIOUS_MATCH: partial(self._go_to_match, -1),
            Action.OPEN: self._open,
            Action.UNFOLD: self._toggle_every_fold,
        }

    def _scroll(self, rows: int) -> None:
        """Scroll whatever fills the screen: the queue where it covers the rest, the transcript, or the summary."""
        if self._display.queue_covers_transcript:
            self._moving.step(1 if rows > 0 else -1)
        elif self._session.view:
            self._transcript.move(rows)
        else:
            self._display.summary.move(rows)

    def _turn_page(self, direction: int) -> None:
        # Only one of the two is shown, and the other has no height.
        height = max(self._transcript.size.height, self._display.summary.size.height)
        self._scroll(direction * max(1, height - _PAGE_OVERLAP))

    def _scroll_judge(self, direction: int) -> None:
        judge = self._display.judge
        judge.move(direction * max(1, judge.size.height // 2))

    def _open(self) -> None:
        if self._display.queue_covers_transcript:
            self._display.toggle_queue()
        elif not self._transcript.toggle_in_view():
            raise RehearError("No fold is in view.")

    def _toggle_every_fold(self) -> None:
        if not self._transcript.toggle_all():
            raise RehearError("Nothing in this transcript is folded.")

    def _go_to_quote(self) -> None:
        quotes = self._transcript.quotes
        view = self._session.view
        if quotes:
            self._display.say(f"Quote {self._transcript.visit(quotes)} of {len(quotes)}.")
        elif view and view.judge_value is None:
            raise RehearError("The judge is hidden until you answer.")
        else:
            raise RehearError("The judge quotes nothing that is in the transcript.")

    def _ask_for_search(self) -> None:
        self._display.ask(Prompt("Search", self._search), "Enter searches this transcript, Esc cancels.")

    def _search(self, text: str) -> None:
        self._transcript.search(text)
        if self._transcript.matches:
            self._go_to_match(1)
        else:
            self._display.say(f"{text!r} is not in this transcript.", "warn")

    def _go_to_match(self, step: int) -> None:
        matches = self._transcript.matches
        keymap = self._display.keymap
        if not matches:
            raise RehearError(f"Search first, with {keymap[Action.SEARCH]}.")
        number = self._transcript.visit(matches, step)
        keys = f"{keymap[Action.NEXT_MATCH]} next, {keymap[Action.PREVIOUS_MATCH]} previous."
        self._display.say(f"Match {number} of {len(matches)}. {keys}")
