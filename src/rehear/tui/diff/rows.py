"""Walking through the rows of a diff, laying out only the pieces that are reached."""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from rich.text import Text

from rehear.tui.diff.columns import Columns
from rehear.tui.diff.entries import Entry

_MOST_KEPT = 2000


class Position(NamedTuple):
    """One row. There are no row numbers, as counting rows would mean laying out all that comes before."""

    entry: int
    piece: int = 0
    row: int = 0


class Rows:
    """The rows of some entries in one layout. It is made anew when a fold, the width or the theme changes."""

    def __init__(self, entries: list[Entry], columns: Columns) -> None:
        self.entries = entries
        self.columns = columns
        self.laid_out: dict[tuple[int, int], list[Text]] = {}
        """The pieces laid out so far, by entry and piece."""

    def text(self, position: Position) -> Text:
        return self._of_piece(position.entry, position.piece)[position.row]

    def entry_at(self, pair: int) -> int:
        """Return the entry that holds a pair of the alignment."""
        return bisect_right(self.entries, pair, key=lambda entry: entry.start) - 1

    def take(self, start: Position, rows: int) -> list[Position]:
        """Return so many rows from `start` on, or as many as there are."""
        return list(islice(self._onward(start), rows))

    def above(self, position: Position, rows: int) -> Position:
        """Return the row that is so many above a position, or the first."""
        for _ in range(rows):
            entry, piece, row = position
            if row:
                position = Position(entry, piece, row - 1)
            elif piece:
                position = Position(entry, piece - 1, len(self._of_piece(entry, piece - 1)) - 1)
            elif entry:
                position = self.last_of(entry - 1)
        return position

    def last_of(self, entry: int) -> Position:
        piece = len(self.entries[entry].pieces) - 1
        return Position(entry, piece, len(self._of_piece(entry, piece)) - 1)

    def _onward(self, start: Position) -> Iterator[Position]:
        first_piece, first_row = start.piece, start.row
        for entry in range(start.entry, len(self.entries)):
            for piece in range(first_piece, len(self.entries[entry].pieces)):
                yield from (Position(entry, piece, row) for row in range(first_row, len(self._of_piece(entry, piece))))
                first_row = 0
            first_piece = 0

    def _of_piece(self, entry: int, piece: int) -> list[Text]:
        if (entry, piece) not in self.laid_out:
            if len(self.laid_out) > _MOST_KEPT:
                self.laid_out.clear()
            rows = self.columns.rows(self.entries[entry].pieces[piece])
            if piece == 0 and self.entries[entry].is_parting:
                rows.insert(0, self.columns.rule("they part here", "accent", "─"))
            self.laid_out[entry, piece] = rows
        return self.laid_out[entry, piece]
