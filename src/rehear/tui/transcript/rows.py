"""Walking through the screen rows of a transcript's blocks, wrapping only those that are reached."""

from collections.abc import Iterator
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


START = Position(0, HEADING, 0)


class Rows:
    """The rows of some blocks at one width. It is made anew when the width, a fold or a highlight changes."""

    def __init__(self, blocks: list[Block], width: int, styles: Styles) -> None:
        self._blocks = blocks
        self._width = width
        self._styles = styles
        self.wrapped: dict[tuple[int, int], list[Text]] = {}
        """The pieces wrapped so far, by block and start."""

    def text(self, position: Position) -> Text:
        return self._of_piece(position.block, position.piece)[position.row]

    def last(self) -> Position:
        return self._last_of_block(len(self._blocks) - 1)

    def holding(self, block: int, offset: int) -> Position:
        """Return the row that holds an offset into a block's text, near enough."""
        piece = self._blocks[block].piece_start(offset)
        length = max(1, self._blocks[block].piece_end(piece) - piece)
        rows = len(self._of_piece(block, piece))
        return Position(block, piece, min(rows - 1, (offset - piece) * rows // length))

    def onward(self, start: Position) -> Iterator[Position]:
        """Yield every row from `start` on."""
        number, piece, first_row = start
        while number < len(self._blocks):
            for row in range(first_row, len(self._of_piece(number, piece))):
                yield Position(number, piece, row)
            block = self._blocks[number]
            first_row = 0
            piece = 0 if piece == HEADING else block.piece_end(piece)
            if block.folded or piece >= len(block.text):
                number += 1
                piece = HEADING

    def back(self, position: Position, rows: int) -> Position:
        """Return the row that is `rows` above a position, or the first."""
        for _ in range(rows):
            position = self._previous(position)
        return position

    def _previous(self, position: Position) -> Position:
        block, piece, row = position
        if row:
            return Position(block, piece, row - 1)
        if piece == HEADING:
            return self._last_of_block(block - 1) if block else position
        return self._last_of_piece(block, self._blocks[block].piece_start(piece - 1) if piece else HEADING)

    def _last_of_block(self, number: int) -> Position:
        block = self._blocks[number]
        has_text_on_view = block.text and not block.folded
        return self._last_of_piece(number, block.piece_start(len(block.text) - 1) if has_text_on_view else HEADING)

    def _last_of_piece(self, block: int, piece: int) -> Position:
        return Position(block, piece, len(self._of_piece(block, piece)) - 1)

    def _of_piece(self, block: int, piece: int) -> list[Text]:
        if (block, piece) not in self.wrapped:
            if len(self.wrapped) > _MOST_KEPT:
                self.wrapped.clear()
            self.wrapped[block, piece] = self._blocks[block].rows(piece, self._width, self._styles)
        return self.wrapped[block, piece]
