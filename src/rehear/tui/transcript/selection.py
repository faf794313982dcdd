"""From a drag of the mouse to the text under it, as the source has it: without the margin and the wrapping."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.cells import set_cell_size

from rehear.tui.transcript.blocks import HEADING, Block
from rehear.tui.transcript.passages import Passage
from rehear.tui.transcript.rows import Position, Rows


class Spot(NamedTuple):
    """One cell of the screen."""

    position: Position
    column: int


def selected(blocks: Sequence[Block], rows: Rows, one_end: Spot, other_end: Spot) -> list[Passage]:
    """Return a passage for each block between two cells, both included. A folded block is taken whole."""
    first, last = sorted((one_end, other_end))
    passages = []
    for number in range(first.position.block, last.position.block + 1):
        block = blocks[number]
        start = _offset(block, rows, first, is_end=False) if number == first.position.block else 0
        stop = _offset(block, rows, last, is_end=True) if number == last.position.block else len(block.text)
        if start < stop:
            passages.append(Passage(number, start, stop))
    return passages


def _offset(block: Block, rows: Rows, spot: Spot, is_end: bool) -> int:
    """Return the offset of a cell in its block's text. For the end of a selection, that is just after the cell."""
    number, piece, row = spot.position
    if piece == HEADING:
        return len(block.text) if block.folded and is_end else 0
    piece_end = block.typeset.piece_end(piece)
    # Wrapping changes only the white space, so the nth other character on the screen is the nth in the text.
    offsets = [offset for offset in range(piece, piece_end) if not block.text[offset].isspace()]
    shown = [text.plain for text in rows.of_piece(number, piece)]
    if not offsets or _solid("".join(shown)) != len(offsets):
        # A table or a formula is shown with other characters than it has, so it is taken whole.
        return piece_end if is_end else piece
    cells = max(0, spot.column - block.margin + is_end)
    before = _solid("".join(shown[:row]) + set_cell_size(shown[row], cells))
    if is_end:
        return offsets[before - 1] + 1 if before else piece
    return offsets[before] if before < len(offsets) else piece_end


def _solid(text: str) -> int:
    """Return how many characters of a text are not white space."""
    return len("".join(text.split()))
