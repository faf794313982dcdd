"""A pane of blocks that can be scrolled, folded, searched and selected from.

It keeps a place in the text, not a scroll offset, so nothing out of view is measured.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from rich.text import Text
from textual import events
from textual.geometry import Region, Size
from textual.strip import Strip

from rehear.present.terminal import Styles
from rehear.tui.transcript import passages
from rehear.tui.transcript.blocks import HEADING, Block
from rehear.tui.transcript.passages import Passage
from rehear.tui.transcript.rows import Position, Rows
from rehear.tui.transcript.selection import Spot, selected
from rehear.tui.typeset.text import Highlight
from rehear.tui.widgets.pane import Pane, styles_of
from rehear.tui.widgets.strips import strip_of

_NARROWEST = 8
_WIDEST = 126
"""Longer lines than this are hard to read, however wide the terminal."""
_WHEEL_ROWS = 3


class BlockPane(Pane, can_focus=False):
    def __init__(self, id: str) -> None:
        super().__init__(id)
        self.title = Text()
        self.blocks: list[Block] = []
        self.chosen = 0
        """The block that Enter opens and that is copied. It is kept in view."""
        self.matches: list[Passage] = []
        self.selection: list[Passage] = []
        self.verbatim = False
        self.top = Position(0, HEADING, 0)
        self.rows = Rows([], 0, {})
        self._place = Passage(0, HEADING, HEADING)
        """What stays in view through any resizing or folding."""
        self._place_is_top = True
        """Whether that is in the top row, or else shown with what led up to it."""
        self._last_wanted = 0
        self._last_visited: Passage | None = None
        self._in_view: list[Position] = []
        self._laid_out_for = Size()
        self._drag_began: Spot | None = None

    def show_blocks(self, blocks: list[Block]) -> None:
        """Show blocks from their start."""
        self.set_blocks(blocks)
        self.redraw()

    def set_blocks(self, blocks: list[Block]) -> None:
        """Take new blocks, without drawing them yet."""
        self.blocks = blocks
        for block in blocks:
            block.verbatim = self.verbatim
        self.chosen = self._last_wanted = 0
        self.matches = []
        self.selection = []
        self._in_view = []
        self._drag_began = None
        self._place = Passage(0, HEADING, HEADING)
        self._place_is_top = True
        self.rows = self.new_rows()

    def new_rows(self) -> Rows:
        """Return the rows of the blocks, at the pane's width and in its theme."""
        return Rows(self.blocks, self.text_width, styles_of(self))

    def render_lines(self, crop: Region) -> list[Strip]:
        # A pane that was hidden is painted before it is told of its size, if it is told at all.
        if self._laid_out_for != self.size:
            self.redraw()
        return super().render_lines(crop)

    def strips(self, rows: range, width: int, styles: Styles) -> Iterator[Strip]:
        for position in self._in_view[: len(rows)]:
            is_first = position == self.rows.first(position.block)
            # The top row says whose words it holds, even when their start has scrolled away.
            margin = self.blocks[position.block].margin_text(
                styles, is_first=is_first or position == self.top, is_chosen=position.block == self.chosen
            )
            yield strip_of(margin + self.rows.text(position), width, styles)

    def on_resize(self) -> None:
        if self._laid_out_for != self.size:
            self.redraw()

    @property
    def text_width(self) -> int:
        return min(self.size.width - 1, _WIDEST)

    # Searching and highlighting

    def search(self, text: str) -> None:
        """Highlight a text wherever it stands, in any letter case. An empty one clears the search."""
        self._last_visited = None
        self.mark(passages.matches(self.blocks, text) if text else [])

    def mark(self, matches: list[Passage]) -> None:
        """Highlight some passages as a search's matches."""
        self.matches = matches
        self.highlight()
        self.redraw()

    def visit(self, among: list[Passage], step: int = 1) -> int:
        """Go to the next of some passages, or with -1 the one before, and return its number."""
        index = (among.index(self._last_visited) + step) % len(among) if self._last_visited in among else 0
        self._last_visited = among[index]
        self.blocks[among[index].block].folded = False
        self.go_to(among[index])
        return index + 1

    def highlighted(self) -> Iterable[tuple[str, Sequence[Passage]]]:
        """Return each tone with the passages to show in it."""
        return [("match", self.matches), ("selection", self.selection)]

    def highlight(self) -> None:
        """Give the blocks the highlights that they should have now."""
        for block in self.blocks:
            block.highlights.clear()
        for tone, found in self.highlighted():
            for passage in found:
                self.blocks[passage.block].highlights.append(Highlight(passage.start, passage.stop, tone))
        self.rows.wrapped.clear()

    def set_verbatim(self, verbatim: bool) -> None:
        """Show every text exactly as it is stored, or set out to be read. Offsets change, so the search ends."""
        self.verbatim = verbatim
        for block in self.blocks:
            block.set_verbatim(verbatim)
        self.matches = []
        self.selection = []
        self.highlight()
        self.redraw()

    # Scrolling and folding

    def go_to(self, passage: Passage, *, at_top: bool = False, through: int = 0) -> None:
        """Choose a passage's block and show the passage, with the blocks up to `through` as far as they fit."""
        self._last_wanted = through
        self.chosen = passage.block
        self._place = passage
        self._place_is_top = at_top
        self.redraw()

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
            self.chosen = len(self.blocks) - 1 if to_end else 0
            self._scroll_to_row(self.rows.last() if to_end else self.rows.first())

    def toggle_all(self) -> None:
        """Open every fold, or close them all if they are open."""
        all_open = not any(block.folded for block in self.blocks)
        for block in self.blocks:
            block.folded = all_open
        self.go_to(Passage(self.chosen, HEADING, HEADING))

    def open_in_view(self) -> None:
        """Open the chosen block, or else the nearest fold in view. If there is none, fold the chosen block."""
        folded = [position.block for position in self._in_view if self._hides_text(position.block)]
        self._toggle(min(folded, key=lambda block: abs(block - self.chosen), default=self.chosen))

    def _hides_text(self, number: int) -> bool:
        return self.blocks[number].folded and self.rows.text(self.rows.last(number)).plain.endswith("▸")

    def _toggle(self, number: int) -> None:
        block = self.blocks[number]
        block.folded = not block.folded
        block.preview_rows = 1
        self.go_to(Passage(number, HEADING, HEADING))

    def _scroll_to_row(self, top: Position) -> None:
        offset = self.rows.offset_of(top)
        self._place = Passage(top.block, offset, offset)
        self._place_is_top = True
        self._show_from(top)

    # The mouse

    def on_mouse_scroll_down(self) -> None:
        self.move(_WHEEL_ROWS)

    def on_mouse_scroll_up(self) -> None:
        self.move(-_WHEEL_ROWS)

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if event.button == 1 and event.get_content_offset(self) and self._in_view:
            self._drag_began = self._spot_of(event)
            self.capture_mouse()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        if self._drag_began and self._in_view and (spot := self._spot_of(event)) != self._drag_began:
            self._select(selected(self.blocks, self.rows, self._drag_began, spot))

    def on_mouse_up(self, event: events.MouseUp) -> None:
        """End a drag. A click chooses a block, and opens it if it is folded; in the margin it also folds it."""
        began, self._drag_began = self._drag_began, None
        self.release_mouse()
        if began is None or not self._in_view:
            return
        if (spot := self._spot_of(event)) != began:
            self._select(selected(self.blocks, self.rows, began, spot))
            return
        self.chosen = spot.position.block
        self._select([])
        block = self.blocks[self.chosen]
        if block.folded or spot.column < block.margin or spot.position.piece == HEADING:
            self._toggle(self.chosen)

    def _spot_of(self, event: events.MouseEvent) -> Spot:
        x, y = event.get_content_offset_capture(self)
        return Spot(self._in_view[max(0, min(y, len(self._in_view) - 1))], x)

    def _select(self, selection: list[Passage]) -> None:
        self.selection = selection
        self.highlight()
        self._scroll_to_row(self.top)

    def clear_marks(self) -> bool:
        """End the search and the selection. Returns whether there was either."""
        had_any = bool(self.matches or self.selection)
        if had_any:
            self.selection = []
            self.search("")
        return had_any

    # The rows in view

    def redraw(self) -> None:
        """Lay out what is in view, after any change."""
        self._laid_out_for = self.size
        if not self.blocks or self.size.width < _NARROWEST or not self.size.height:
            self._in_view = []
            return
        styles = styles_of(self)
        if (self.rows.width, self.rows.styles) != (self.text_width, styles):
            self.rows = self.new_rows()
        self._show_from(self.top_for_place())

    def top_for_place(self) -> Position:
        """Return a top row that shows the place, with as much of its block as fits, and what led up to it."""
        place = self.rows.holding(self._place.block, self._place.start)
        if self._place_is_top:
            return place
        height = self.size.height
        onward = islice(self.rows.onward(place), height)
        rest_of_block = sum(position.block <= max(place.block, self._last_wanted) for position in onward)
        least_above = 1 if self._place.start == HEADING else height // 4
        return self.rows.back(place, max(least_above, (height - rest_of_block) * 2 // 3))

    def _show_from(self, top: Position) -> None:
        height = max(1, self.size.height)
        # One row more than fits tells whether there is more below.
        positions = list(islice(self.rows.onward(top), height + 1))
        if len(positions) < height:
            top = self.rows.back(self.rows.last(), height - 1)
            positions = list(islice(self.rows.onward(top), height + 1))
        self.top = top
        self._in_view = positions[:height]
        self.chosen = max(top.block, min(self.chosen, self._in_view[-1].block))
        self.set_captions(self.title, self._whereabouts(has_more=len(positions) > height))
        self.repaint()

    def _whereabouts(self, has_more: bool) -> str:
        parts = [] if self.top == self.rows.first() else ["▲"]
        turns = [turn for position in self._in_view if (turn := self.blocks[position.block].turn)]
        if turns:
            shown = f"turn {turns[0]}" if turns[0] == turns[-1] else f"turns {turns[0]}–{turns[-1]}"
            parts.append(f"{shown} of {next(block.turn for block in reversed(self.blocks) if block.turn)}")
        else:
            parts.append(self.blocks[self.top.block].title if parts else "")
        if has_more:
            parts.append("▼ more")
        return " ".join(filter(None, [*parts, "· verbatim" if self.verbatim else ""]))
