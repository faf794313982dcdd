"""The keys for reading any pane of blocks: scrolling, folding, searching and copying."""

from functools import partial

from rehear.model.errors import RehearError
from rehear.model.text import count
from rehear.tui.keys import Action, Actions
from rehear.tui.transcript.block_pane import BlockPane
from rehear.tui.widgets.key_screen import KeyScreen
from rehear.tui.widgets.prompt import Prompt
from rehear.tui.widgets.scrolling import scrolling_actions

PAGE_OVERLAP = 1
"""How many lines stay in view when a page is turned."""
_MOST_COPIED = 74_000
"""In bytes. Many terminals drop or garble a longer request, without saying so."""


def copy(screen: KeyScreen, text: str, what: str) -> None:
    """Ask the terminal to put a text on the clipboard, with OSC 52, which also works over SSH."""
    if not text:
        raise RehearError(f"There is nothing to copy: {what} is empty.")
    if len(text.encode()) > _MOST_COPIED:
        raise RehearError(f"Terminals take no more than 74 KB, and {what} is longer. `rehear show` prints it.")
    screen.app.copy_to_clipboard(text)
    screen.say(f"Sent {what} to the terminal's clipboard ({count(len(text), 'character')}).")


class PaneKeys:
    def __init__(self, screen: KeyScreen, pane: BlockPane, subject: str) -> None:
        """`subject` is what the pane holds, as in "this transcript"."""
        self._screen = screen
        self._pane = pane
        self._subject = subject

    def actions(self) -> Actions:
        pane = self._pane
        return {
            **scrolling_actions(pane.move, pane.jump, pane.size.height - PAGE_OVERLAP),
            Action.SEARCH: self._ask_for_search,
            Action.NEXT_MATCH: partial(self._go_to_match, 1),
            Action.PREVIOUS_MATCH: partial(self._go_to_match, -1),
            Action.OPEN: pane.open_in_view,
            Action.UNFOLD: pane.toggle_all,
            Action.RAW: self._toggle_verbatim,
            Action.COPY: self._copy,
        }

    def _ask_for_search(self) -> None:
        self._screen.ask(Prompt("Search", self._search), f"Enter searches {self._subject}, Esc cancels.")

    def _search(self, text: str) -> None:
        self._pane.search(text)
        if self._pane.matches:
            self._go_to_match(1)
        else:
            self._screen.say(f"{text!r} is not in {self._subject}.", "warn")

    def _go_to_match(self, step: int) -> None:
        matches = self._pane.matches
        keymap = self._screen.keymap
        if not matches:
            raise RehearError(f"Search first, with {keymap[Action.SEARCH]}.")
        number = self._pane.visit(matches, step)
        keys = f"{keymap[Action.NEXT_MATCH]} next, {keymap[Action.PREVIOUS_MATCH]} previous."
        self._screen.say(f"Match {number} of {len(matches)}. {keys}")

    def _toggle_verbatim(self) -> None:
        self._pane.set_verbatim(not self._pane.verbatim)
        self._screen.say("Text is shown exactly as it is stored." if self._pane.verbatim else "Text is formatted.")

    def _copy(self) -> None:
        blocks = self._pane.blocks
        if selection := self._pane.selection:
            text = "\n".join(blocks[passage.block].text[passage.start : passage.stop] for passage in selection)
            copy(self._screen, text, "the selection")
            return
        chosen = blocks[self._pane.chosen]
        whole_turn = [block for block in blocks if block.turn == chosen.turn] if chosen.turn else [chosen]
        texts = [f"{block.name}({block.raw})" if block.kind == "call" else block.raw for block in whole_turn]
        copy(self._screen, "\n".join(filter(None, texts)), chosen.title)
