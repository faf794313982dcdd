"""Walking through the screen rows of some blocks, wrapping only those that are reached."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich.text import Text

from rehear.present.terminal import Styles
from rehear.tui.transcript.blocks import HEADING, Block

_MOST_KEPT = 2000


class Position(NamedTuple):
    """One screen row. There are no row numbers, as counting rows would mean wrapping everything before them."""

    block: int
    piece: int
    """Where its piece starts in the block's text, or `HEADING`."""
    row: int
    """Within the piece."""


class Rows:
    """The rows of some blocks at one width. It is made anew when the width, the theme or a highlight changes."""

    def __init__(self, blocks: Sequence[Block], width: int, styles: Styles) -> None:
        self._blocks = blocks
        self.width = width
        self.styles = styles
        self.wrapped: dict[tuple[int, int, bool, int], Sequence[Text]] = {}
        """The pieces wrapped so far, by block, start, and how the block was folded."""

    def text(self, position: Position) -> Text:
        """Return a row without its margin."""
        return self.of_piece(position.block, position.piece)[position.row]

    def first(self, block: int = 0) -> Position:
        return Position(block, self._blocks[block].first_piece, 0)

    def last(self, block: int | None = None) -> Position:
        """Return the last row of a block, or of them all."""
        block = len(self._blocks) - 1 if block is None else block
        return self._last_of_piece(block, self._blocks[block].last_piece)

    def holding(self, number: int, offset: int) -> Position:
        """Return the row that holds an offset into a block's text, near enough."""
        block = self._blocks[number]
        if offset == HEADING or block.folded or not block.text:
            return self.first(number)
        piece = block.typeset.piece_start(min(offset, len(block.text) - 1))
        length = max(1, block.typeset.piece_end(piece) - piece)
        rows = len(self.of_piece(number, piece))
        return Position(number, piece, min(rows - 1, (offset - piece) * rows // length))

    def offset_of(self, position: Position) -> int:
        """Return about where a row starts in its block's text. `holding` finds the row again at another width."""
        block = self._blocks[position.block]
        if position.piece == HEADING:
            return HEADING
        length = block.typeset.piece_end(position.piece) - position.piece
        rows = len(self.of_piece(position.block, position.piece))
        return position.piece - (-position.row * length // rows)

    def onward(self, start: Position) -> Iterator[Position]:
        """Yield every row from `start` on."""
        number, piece, first_row = start
        while True:
            for row in range(first_row, len(self.of_piece(number, piece))):
                yield Position(number, piece, row)
            first_row = 0
            if (following := self._blocks[number].piece_after(piece)) is not None:
                piece = following
            elif number + 1 < len(self._blocks):
                number += 1
                piece = self._blocks[number].first_piece
            else:
                return

    def back(self, position: Position, rows: int) -> Position:
        """Return the row that is `rows` above a position, or the first."""
        for _ in range(rows):
            position = self._previous(position)
        return position

    def of_piece(self, number: int, piece: int) -> Sequence[Text]:
        block = self._blocks[number]
        key = (number, piece, block.folded, block.preview_rows)
        if key not in self.wrapped:
            if len(self.wrapped) > _MOST_KEPT:
                self.wrapped.clear()
            self.wrapped[key] = block.rows(piece, self.width, self.styles)
        return self.wrapped[key]

    def _previous(self, position: Position) -> Position:
        block, piece, row = position
        if row:
            return Position(block, piece, row - 1)
        if (earlier := self._blocks[block].piece_before(piece)) is not None:
            return self._last_of_piece(block, earlier)
        return self.last(block - 1) if block else position

    def _last_of_piece(self, block: int, piece: int) -> Position:
        return Position(block, piece, len(self.of_piece(block, piece)) - 1)
