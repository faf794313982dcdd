"""The screen of all that a source holds about a trial: the judge's prompt and reply, the figures, the raw record."""

from collections.abc import Sequence
from functools import partial

from rich.text import Text
from textual.app import ComposeResult

from rehear.model.details import Detail
from rehear.model.text import one_line
from rehear.tui.keys import Action, Actions
from rehear.tui.transcript.block_pane import BlockPane
from rehear.tui.transcript.blocks import HEADING, section
from rehear.tui.transcript.pane_keys import PaneKeys
from rehear.tui.transcript.passages import Passage
from rehear.tui.widgets.key_bar import Offer
from rehear.tui.widgets.key_screen import KeyScreen


class DetailsScreen(KeyScreen):
    def __init__(self, title: str, details: Sequence[Detail]) -> None:
        super().__init__()
        self._title = title
        self._details = details
        self.pane = BlockPane("details")

    def compose(self) -> ComposeResult:
        yield from (self.header, self.pane, self.message_band, self.key_band)

    def on_mount(self) -> None:
        self.pane.show_blocks([section(detail.title, detail.text) for detail in self._details])

    def actions(self) -> Actions:
        return {
            **super().actions(),
            **PaneKeys(self, self.pane, "the details").actions(),
            Action.NEXT_TURN: partial(self._step, 1),
            Action.PREVIOUS_TURN: partial(self._step, -1),
            Action.DETAILS: self.close,
            Action.BACK: self._go_back,
        }

    def draw(self) -> None:
        keymap = self.keymap
        self.header.show(Text.assemble(" ", (" Details ", self.tones["accent badge"]), " ", one_line(self._title)))
        self.pane.redraw()
        self.offer(
            [
                Offer(keymap[Action.BACK], "back"),
                Offer(keymap[Action.SEARCH], "search"),
                Offer(f"{keymap[Action.NEXT_TURN]} {keymap[Action.PREVIOUS_TURN]}", "section"),
                Offer(keymap[Action.UNFOLD], "fold all"),
                Offer(keymap[Action.COPY], "copy"),
                Offer(keymap[Action.RAW], "verbatim"),
            ]
        )

    def _step(self, direction: int) -> None:
        number = (self.pane.chosen + direction) % len(self.pane.blocks)
        self.pane.blocks[number].folded = False
        self.pane.go_to(Passage(number, HEADING, HEADING), at_top=True)

    def _go_back(self) -> None:
        if not self.pane.clear_marks():
            self.close()
