"""The transcript's pane. It keeps a place in the text, not a scroll offset, so nothing out of view is measured."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from rich.text import Text
from textual import events
from textual.strip import Strip

from rehear.model.records import Trial
from rehear.model.text import one_line
from rehear.present.terminal import Styles
from rehear.review.quotes import find
from rehear.tui.transcript.blocks import HEADING, Block, Highlight, blocks_of
from rehear.tui.transcript.rows import START, Position, Rows
from rehear.tui.widgets.pane import Pane, strip_of, styles_of

_MOST_MATCHES = 1000
_NARROWEST = 8
_WIDEST = 126
"""Longer lines than this are hard to read, however wide the terminal."""
_WHEEL_ROWS = 3


class Passage(NamedTuple):
    """A stretch of a block's text. One that starts at `HEADING` stands for the whole block."""

    block: int
    start: int
    stop: int


class TranscriptPane(Pane, can_focus=False):
    def __init__(self, id: str = "transcript") -> None:
        super().__init__(id)
        self.title = "Transcript"
        self.blocks: list[Block] = []
        self.quotes: list[Passage] = []
        self.matches: list[Passage] = []
        self.top = START
        self.rows = Rows([], 0, {})
        self._pinned: Passage | None = None
        """What is kept in view, through any resizing, until the reader scrolls."""
        self._last_visited: Passage | None = None
        self._in_view: list[tuple[Position, Text]] = []

    def show(self, trial: Trial, quoted: list[str]) -> None:
        """Show a trial from the first of the quotes that is really in it, or else from the agent's last turn."""
        self.blocks = blocks_of(trial)
        self.matches = []
        located = (self._locate(quote) for quote in quoted)
        self.quotes = list(dict.fromkeys(passage for passage in located if passage))
        self._highlight()
        self._go_to(self.quotes[0] if self.quotes else Passage(self._last_output(), HEADING, HEADING))

    def redraw(self) -> None:
        """Wrap the text again, after a change of width, theme or folds."""
        self._forget_rows()
        self.top = self.top._replace(row=0)
        self._update_view()

    def strips(self, rows: range, width: int, styles: Styles) -> Iterator[Strip]:
        return (strip_of(text, width, styles) for _, text in self._in_view[: len(rows)])

    def on_resize(self) -> None:
        self.redraw()

    # Quotes and searches

    def search(self, text: str) -> None:
        """Highlight a text wherever it stands, in any letter case. An empty one clears the search."""
        self.matches = list(islice(self._occurrences(text), _MOST_MATCHES)) if text else []
        self._highlight()
        self._update_view()

    def visit(self, passages: list[Passage], step: int = 1) -> int:
        """Go to the next of some passages, or with -1 the one before, and return its number."""
        index = (passages.index(self._last_visited) + step) % len(passages) if self._last_visited in passages else 0
        self._last_visited = passages[index]
        self._go_to(passages[index])
        return index + 1

    def _occurrences(self, text: str) -> Iterator[Passage]:
        pattern = re.compile(re.escape(text), re.IGNORECASE)
        for number, block in enumerate(self.blocks):
            for match in pattern.finditer(block.text):
                yield Passage(number, match.start(), match.end())

    def _locate(self, quote: str) -> Passage | None:
        """Return where a quote stands. The agent's own words are tried first, and later turns before earlier."""
        latest_first = list(enumerate(self.blocks))[::-1]
        for number, block in sorted(latest_first, key=lambda entry: not entry[1].is_output):
            # The raw text is searched first, as formatting every block would be slow.
            span = find(quote, block.raw)
            if span and block.text is not block.raw:
                span = find(quote, block.text)
            if span:
                return Passage(number, *span)
        return None

    def _last_output(self) -> int:
        """Return the block of the agent's last turn, or else its first file, or else the very first."""
        outputs = [number for number, block in enumerate(self.blocks) if block.is_output]
        turns = [number for number in outputs if self.blocks[number].turn]
        if turns:
            return turns[-1]
        return outputs[0] if outputs else 0

    def _highlight(self) -> None:
        for block in self.blocks:
            block.highlights = []
        for tone, passages in (("quote", self.quotes), ("match", self.matches)):
            for passage in passages:
                self.blocks[passage.block].highlights.append(Highlight(passage.start, passage.stop, tone))
        self._last_visited = None
        self._forget_rows()

    def _go_to(self, passage: Passage) -> None:
        block = self.blocks[passage.block]
        if passage.start != HEADING and block.folded:
            block.folded = False
            self._forget_rows()
        self._pinned = passage
        self._update_view()

    # Scrolling and folding

    def move(self, rows: int) -> None:
        """Scroll down, or up with a negative number."""
        if not self._in_view:
            return
        if rows > 0:
            *_, top = islice(self.rows.onward(self.top), rows + 1)
        else:
            top = self.rows.back(self.top, -rows)
        self._scroll_to_row(top)

    def jump(self, to_end: bool) -> None:
        if self._in_view:
            self._scroll_to_row(self.rows.last() if to_end else START)

    def toggle_all(self) -> bool:
        """Open every fold, or close them all if they are open. Returns whether there are any."""
        return self._toggle(self.blocks)

    def toggle_in_view(self) -> bool:
        """Open the last closed fold in view, which is nearest to the agent's answer, or else close those in view."""
        in_view = list(dict.fromkeys(self.blocks[position.block] for position, _ in self._in_view))
        closed = [block for block in in_view if block.folded]
        return self._toggle(closed[-1:] or in_view)

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset and offset.y < len(self._in_view):
            position, _ = self._in_view[offset.y]
            if position.piece == HEADING:
                self._toggle([self.blocks[position.block]])

    def on_mouse_scroll_down(self) -> None:
        self.move(_WHEEL_ROWS)

    def on_mouse_scroll_up(self) -> None:
        self.move(-_WHEEL_ROWS)

    def _scroll_to_row(self, top: Position) -> None:
        self._pinned = None
        self.top = top
        self._update_view()

    def _toggle(self, blocks: Iterable[Block]) -> bool:
        foldable = [block for block in blocks if block.preview_rows is not None]
        if not foldable:
            return False
        all_open = not any(block.folded for block in foldable)
        for block in foldable:
            block.folded = all_open
        self._pinned = None
        if self.blocks[self.top.block].folded:
            self.top = Position(self.top.block, HEADING, 0)
        self.redraw()
        return True

    # The rows in view

    def _forget_rows(self) -> None:
        self.rows = Rows(self.blocks, min(self.size.width - 1, _WIDEST), styles_of(self))

    def _update_view(self) -> None:
        height = self.size.height
        if not self.blocks or self.size.width < _NARROWEST or not height:
            return
        if self._pinned:
            self.top = self._top_for(self._pinned)
        # One row more than fits tells whether there is more below.
        positions = list(islice(self.rows.onward(self.top), height + 1))
        if len(positions) < height:
            self.top = self.rows.back(self.rows.last(), height - 1)
            positions = list(islice(self.rows.onward(self.top), height + 1))
        self._in_view = [(position, self.rows.text(position)) for position in positions[:height]]
        self.set_title(Text(self._title_text()))
        self.set_subtitle(Text(self._whereabouts(has_more=len(positions) > height)))
        self.repaint()

    def _top_for(self, passage: Passage) -> Position:
        """Return a top row that shows a passage with some of what led up to it."""
        if passage.start == HEADING:
            return self.rows.back(Position(passage.block, HEADING, 0), self.size.height // 5)
        return self.rows.back(self.rows.holding(passage.block, passage.start), self.size.height // 3)

    def _title_text(self) -> str:
        """Return the title, which says who is speaking when their heading has scrolled away."""
        if self.top.piece == HEADING:
            return self.title
        block = self.blocks[self.top.block]
        return f"{self.title} · {block.turn or ''} {one_line(block.title, 40)}, continued"

    def _whereabouts(self, has_more: bool) -> str:
        parts = [] if self.top == START else ["▲"]
        turns = [self.blocks[position.block].turn for position, _ in self._in_view]
        if turns := [turn for turn in turns if turn]:
            shown = f"turn {turns[0]}" if turns[0] == turns[-1] else f"turns {turns[0]}–{turns[-1]}"
            parts.append(f"{shown} of {max(block.turn for block in self.blocks)}")
        if has_more:
            parts.append("▼ more")
        return " ".join(parts)
