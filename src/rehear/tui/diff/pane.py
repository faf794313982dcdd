"""The pane that scrolls through a diff, goes from difference to difference, and opens folds."""

from collections.abc import Iterable

from rich.text import Text
from textual import events
from textual.strip import Strip

from rehear.model.errors import RehearError
from rehear.present.terminal import Styles
from rehear.review.alignment import Alignment
from rehear.tui.diff.columns import Columns, Side
from rehear.tui.diff.entries import entries_of
from rehear.tui.diff.rows import Position, Rows
from rehear.tui.widgets.pane import Pane, styles_of
from rehear.tui.widgets.strips import strip_of

_WHEEL_ROWS = 3
_ROWS_ABOVE_CHANGE = 2


class DiffPane(Pane):
    """Shows an alignment, with a bar beside the difference that was last gone to."""

    DEFAULT_CSS = """
    DiffPane {
        height: 1fr;
        border: round $border-blurred;
    }
    """

    def __init__(self, alignment: Alignment, sides: tuple[Side, Side]) -> None:
        super().__init__("diff")
        self._rows: Rows | None = None
        self._load(alignment, sides)

    def show(self, alignment: Alignment, sides: tuple[Side, Side]) -> None:
        """Show another alignment, at its parting."""
        self._load(alignment, sides)
        self._go_to_chosen()

    def _load(self, alignment: Alignment, sides: tuple[Side, Side]) -> None:
        self._alignment = alignment
        self._sides = sides
        self._opened: set[int] = set()
        self._entries = entries_of(alignment, self._opened)
        self._stops = _stops(alignment)
        self._chosen = alignment.parting
        """One of `_stops`."""
        self._top = Position(0)
        self._has_scrolled = False

    @property
    def rows(self) -> Rows:
        # The first cell of each row is for the bar.
        columns = Columns(self.size.width - 1, styles_of(self), self._sides)
        if self._rows is None or self._rows.entries is not self._entries or self._rows.columns != columns:
            self._rows = Rows(self._entries, columns)
        return self._rows

    # Moving

    def move(self, rows: int) -> None:
        if reached := self.rows.take(self._top, max(rows, 0) + 1):
            self._has_scrolled = True
            self._put_at_top(self.rows.above(reached[-1], -rows))

    def jump(self, to_end: bool) -> None:
        if self._entries:
            self._has_scrolled = True
            self._put_at_top(self.rows.last_of(len(self._entries) - 1) if to_end else Position(0))

    def step(self, direction: int) -> None:
        """Go to the next difference, or with -1 the one before. After scrolling away, that is from what is in view."""
        in_view = self._in_view()
        if not self._stops or not in_view:
            raise RehearError("There is no difference.")
        if change := self._change_beyond(in_view[-1] if direction > 0 else in_view[0], direction):
            self._has_scrolled = True
            self._put_at_top(self.rows.above(change, _ROWS_ABOVE_CHANGE))
            return
        pairs = [self._entries[position.entry].start for position in in_view]
        here = self._chosen
        if here is None or here not in pairs:
            here = pairs[0] - 1 if direction > 0 else pairs[-1] + 1
        ahead = [stop for stop in self._stops if (stop - here) * direction > 0]
        if not ahead:
            raise RehearError(f"There is no {'later' if direction > 0 else 'earlier'} difference.")
        self._chosen = ahead[0] if direction > 0 else ahead[-1]
        self._go_to_chosen()

    def _change_beyond(self, edge: Position, direction: int) -> Position | None:
        """Return the nearest change past the edge of the view, if the chosen text is so long that it has one."""
        entry = self._entries[edge.entry]
        if entry.start != self._chosen:
            return None
        beyond = [piece for piece in entry.changes if (piece - edge.piece) * direction > 0]
        return Position(edge.entry, beyond[0] if direction > 0 else beyond[-1]) if beyond else None

    def _go_to_chosen(self) -> None:
        self._has_scrolled = False
        height = self.size.height
        if self._chosen is None or not height:
            self.repaint()
            return
        entry = self.rows.entry_at(self._chosen)
        own_rows = [position for position in self.rows.take(Position(entry), height) if position.entry == entry]
        first_change = Position(entry, next(iter(self._entries[entry].changes), 0))
        if first_change not in own_rows[: max(1, height - _ROWS_ABOVE_CHANGE)]:
            self._put_at_top(self.rows.above(first_change, _ROWS_ABOVE_CHANGE))
        else:
            # What led up to it is shown above, in the room that it leaves.
            self._put_at_top(self.rows.above(Position(entry), min(height // 2, max(1, height - len(own_rows)))))

    def _put_at_top(self, top: Position) -> None:
        """Put a row at the top, or as near to it as leaves no blank rows at the end."""
        height = self.size.height
        self._top = self.rows.above(top, height - len(self.rows.take(top, height)))
        self.repaint()

    # Folds

    def open_next_fold(self) -> None:
        """Open the chosen difference in full, or else the next fold in view, or else the nearest one above."""
        entries = [self._entries[at] for at in dict.fromkeys(position.entry for position in self._in_view())]
        folded = [entry for entry in entries if entry.is_folded]
        if not folded:
            raise RehearError("There is no fold in view.")
        entry = next((entry for entry in folded if entry.start >= (self._chosen or 0)), folded[-1])
        self._reopen(self._opened.union(entry.positions))

    def toggle_all(self) -> None:
        everything = set(range(len(self._alignment.pairs)))
        self._reopen(set() if self._opened == everything else everything)
        if not self._has_scrolled:
            self._go_to_chosen()

    def _reopen(self, opened: set[int]) -> None:
        """Change which pairs are open, and stay at the same place."""
        if not self._entries:
            return
        first = self._entries[self._top.entry]
        self._opened = opened
        self._entries = entries_of(self._alignment, opened)
        at = self.rows.entry_at(first.start)
        is_unchanged = (self._entries[at].is_open, self._entries[at].positions) == (first.is_open, first.positions)
        self._put_at_top(self._top._replace(entry=at) if is_unchanged else Position(at))

    # The mouse and the window

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset and offset.y < len(in_view := self._in_view()):
            self._reopen(self._opened.symmetric_difference(self._entries[in_view[offset.y].entry].positions))

    def on_mouse_scroll_down(self) -> None:
        self.move(_WHEEL_ROWS)

    def on_mouse_scroll_up(self) -> None:
        self.move(-_WHEEL_ROWS)

    def on_resize(self) -> None:
        self._top = self._top._replace(row=0)
        if self._has_scrolled:
            self._put_at_top(self._top)
        else:
            self._go_to_chosen()

    # Drawing

    def strips(self, rows: range, width: int, styles: Styles) -> Iterable[Strip]:
        for position in self._in_view():
            bar = "▌" if self._entries[position.entry].start == self._chosen else " "
            yield strip_of(Text.assemble((bar, styles["accent"]), self.rows.text(position)), width, styles)

    def repaint(self) -> None:
        super().repaint()
        height = self.size.height
        parts = []
        if self._chosen is not None:
            parts.append(f"difference {self._stops.index(self._chosen) + 1:,} of {len(self._stops):,}")
        if self._top != Position(0):
            parts.append("▲ more")
        if height and len(self.rows.take(self._top, height + 1)) > height:
            parts.append("▼ more")
        self.set_subtitle(Text("  ".join(parts)))

    def _in_view(self) -> list[Position]:
        return self.rows.take(self._top, self.size.height)


def _stops(alignment: Alignment) -> list[int]:
    """Return the pairs that the keys go to: each that differs, but of a run of minor differences only the first."""
    is_lesser = [pair.differs and alignment.is_minor(pair) for pair in alignment.pairs]
    return [
        at
        for at, pair in enumerate(alignment.pairs)
        if at == alignment.parting or (pair.differs and not (at and is_lesser[at] and is_lesser[at - 1]))
    ]
