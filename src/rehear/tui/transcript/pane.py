"""The transcript pane. It keeps a place in the text, not a scroll offset, so it never measures what is out of view."""

import re
from collections.abc import Iterator
from itertools import islice

from rich.text import Text
from textual import events
from textual.strip import Strip

from rehear.model.records import Trial
from rehear.model.text import one_line
from rehear.present.terminal import Styles
from rehear.review.quotes import find
from rehear.tui.transcript.blocks import Block, Position, blocks_of
from rehear.tui.widgets.lines import Pane, strip_of, styles_of

_START = Position(0, -1, 0)
_MOST_MATCHES = 1000
_MEASURE = 126
"""Longer lines than this are hard to read, however wide the terminal."""

Spot = tuple[int, int, int]
"""A block, and where a passage starts and stops in its text."""


class TranscriptPane(Pane, can_focus=False):
    def __init__(self, id: str = "transcript") -> None:
        super().__init__(id)
        self.title = "Transcript"
        self.blocks: list[Block] = []
        self.quotes: list[Spot] = []
        self.matches: list[Spot] = []
        self._top = _START
        self._wanted: Spot | None = None
        """What to keep in view until the reader scrolls, through any resizing."""
        self._visited: Spot | None = None
        self._rows: dict[tuple[int, int], list[Text]] = {}
        self._view: list[tuple[Position, Text]] = []

    def show(self, trial: Trial, quoted: list[str]) -> None:
        """Open at the judge's quote if it is really there, else at the agent's last turn."""
        self.blocks, self.matches = blocks_of(trial), []
        self.quotes = list(dict.fromkeys(spot for quote in quoted if (spot := self._locate(quote))))
        self._highlight()
        outputs = [at for at, block in enumerate(self.blocks) if block.is_output]
        spoken = [at for at in outputs if self.blocks[at].turn]
        self._visited = None
        self._go(self.quotes[0] if self.quotes else ((spoken[-1:] or outputs or [0])[0], -1, -1))

    def _locate(self, quote: str) -> Spot | None:
        """The agent's own words come first, the latest of them first."""
        for at in sorted(range(len(self.blocks)), key=lambda at: (not self.blocks[at].is_output, -at)):
            block = self.blocks[at]
            if (found := find(quote, block.raw)) and (block.text is block.raw or (found := find(quote, block.text))):
                return at, *found
        return None

    def _highlight(self) -> None:
        for block in self.blocks:
            block.highlights = []
        for tone, spots in (("quote", self.quotes), ("match", self.matches)):
            for at, start, stop in spots:
                self.blocks[at].highlights.append((start, stop, tone))
        self._rows.clear()

    def search(self, text: str) -> None:
        pattern = re.compile(re.escape(text), re.IGNORECASE)
        found = ((at, *match.span()) for at, block in enumerate(self.blocks) for match in pattern.finditer(block.text))
        self.matches = list(islice(found, _MOST_MATCHES)) if text else []
        self._visited = None
        self._highlight()
        self._compose_view()

    def visit(self, spots: list[Spot], step: int = 1) -> int:
        """Go to the next of some passages, and return its number."""
        at = (spots.index(self._visited) + step) % len(spots) if self._visited in spots else 0
        self._visited = spots[at]
        self._go(spots[at])
        return at + 1

    def _go(self, spot: Spot) -> None:
        if spot[1] >= 0 and self.blocks[spot[0]].folded:
            self.blocks[spot[0]].folded = False
            self._rows.clear()
        self._wanted = spot
        self._compose_view()

    # Rows

    def _piece(self, block: int, offset: int) -> list[Text]:
        if (block, offset) not in self._rows:
            if len(self._rows) > 2000:
                self._rows.clear()
            self._rows[block, offset] = self.blocks[block].rows(
                offset, min(self.size.width - 1, _MEASURE), styles_of(self)
            )
        return self._rows[block, offset]

    def _last_of(self, block: int) -> Position:
        found = self.blocks[block]
        offset = -1 if found.folded or not found.text else found.piece_at(len(found.text) - 1)
        return Position(block, offset, len(self._piece(block, offset)) - 1)

    def _forward(self, start: Position) -> Iterator[Position]:
        block, offset, row = start
        while block < len(self.blocks):
            yield from (Position(block, offset, at) for at in range(row, len(self._piece(block, offset))))
            found = self.blocks[block]
            offset, row = 0 if offset < 0 else found.piece_end(offset), 0
            if found.folded or offset >= len(found.text):
                block, offset = block + 1, -1

    def _back(self, position: Position, rows: int) -> Position:
        for _ in range(rows):
            block, offset, row = position
            if row:
                position = Position(block, offset, row - 1)
            elif offset >= 0:
                offset = self.blocks[block].piece_at(offset - 1) if offset else -1
                position = Position(block, offset, len(self._piece(block, offset)) - 1)
            elif block:
                position = self._last_of(block - 1)
        return position

    def _place(self, spot: Spot) -> Position:
        """A top row that shows a passage with some of what led up to it."""
        block, start, _ = spot
        if start < 0:
            return self._back(Position(block, -1, 0), self.size.height // 5)
        found = self.blocks[block]
        offset = found.piece_at(start)
        rows = len(self._piece(block, offset))
        row = min(rows - 1, (start - offset) * rows // max(1, found.piece_end(offset) - offset))
        return self._back(Position(block, offset, row), self.size.height // 3)

    def _compose_view(self) -> None:
        height = self.size.height
        if not self.blocks or self.size.width < 8 or not height:
            return
        if self._wanted:
            self._top = self._place(self._wanted)
        shown = list(islice(self._forward(self._top), height + 1))
        if len(shown) < height:
            self._top = self._back(
                shown[0] if shown else self._last_of(len(self.blocks) - 1), height - max(len(shown), 1)
            )
            shown = list(islice(self._forward(self._top), height + 1))
        self._view = [(at, self._piece(at.block, at.offset)[at.row]) for at in shown[:height]]
        turns = max(block.turn for block in self.blocks)
        here = [turn for at, _ in self._view if (turn := self.blocks[at.block].turn)]
        where = (
            f"turns {here[0]}–{here[-1]} of {turns}"
            if here and here[0] != here[-1]
            else f"turn {here[0]} of {turns}"
            if here
            else ""
        )
        first = self.blocks[self._top.block]
        speaker = f" · {first.turn or ''} {one_line(first.title, 40)}, continued" * (self._top.offset >= 0)
        self.caption("title", Text(self.title + speaker))
        position = ("▲" * (self._top != _START), where, "▼ more" * (len(shown) > height))
        self.caption("subtitle", Text(" ".join(filter(None, position))))
        self.repaint()

    def strips(self, rows: range, width: int, styles: Styles) -> Iterator[Strip]:
        return (strip_of(text, width, styles) for _, text in self._view[: len(rows)])

    def redraw(self) -> None:
        self._rows.clear()
        self._top = self._top._replace(row=0)
        self._compose_view()

    def on_resize(self) -> None:
        self.redraw()

    # Moving and folding

    def move(self, rows: int) -> None:
        if self._view:
            self._wanted = None
            ahead = list(islice(self._forward(self._top), max(rows, 0) + 1))
            self._top = ahead[-1] if rows > 0 else self._back(self._top, -rows)
            self._compose_view()

    def jump(self, to_end: bool) -> None:
        if self._view:
            self._wanted, self._top = None, self._last_of(len(self.blocks) - 1) if to_end else _START
            self._compose_view()

    def toggle(self, blocks: list[int]) -> bool:
        """Open the folds among these blocks, or close them if all are open. False if there are none."""
        foldable = [self.blocks[at] for at in blocks if self.blocks[at].preview is not None]
        closing = not any(block.folded for block in foldable)
        for block in foldable:
            block.folded = closing
        if foldable:
            self._wanted = None
            self._top = Position(self._top.block, -1, 0) if self.blocks[self._top.block].folded else self._top
            self.redraw()
        return bool(foldable)

    def toggle_in_view(self) -> bool:
        """Open the last closed fold in view, the nearest to the agent's answer; or else close those in view."""
        in_view = list(dict.fromkeys(at.block for at, _ in self._view))
        return self.toggle([at for at in in_view if self.blocks[at].folded][-1:] or in_view)

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset and offset.y < len(self._view) and self._view[offset.y][0].offset < 0:
            self.toggle([self._view[offset.y][0].block])

    def on_mouse_scroll_down(self) -> None:
        self.move(3)

    def on_mouse_scroll_up(self) -> None:
        self.move(-3)
