"""Panes that scroll through a list of lines."""

from collections.abc import Callable, Iterable

from rich.text import Text
from textual import events
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip

from rehear.present.terminal import Line, Styles
from rehear.tui.widgets.pane import Pane
from rehear.tui.widgets.strips import strip_of

_MARGIN = 2
"""How many lines stay in view on either side of the cursor."""
_BORDERS = 2


class Chosen(Message):
    """A line was clicked."""

    def __init__(self, choice: object) -> None:
        super().__init__()
        self.choice = choice


class Scroller(Pane, ScrollView, can_focus=False):
    """A pane with a scroll bar. Keys are the screen's business: it moves when told to, or by the mouse."""

    def move(self, rows: int) -> None:
        self.scroll_to(y=self.scroll_offset.y + rows, animate=False, immediate=True)

    def reveal(self, row: int) -> None:
        """Scroll just far enough to show a row with its margin."""
        around = Region(0, max(0, row - _MARGIN), 1, 2 * _MARGIN + 1)
        self.scroll_to_region(around, animate=False, immediate=True, force=True)

    def set_row_count(self, rows: int) -> None:
        # Every change of size lays the whole screen out again, so all sizes that fit count as one.
        height = rows if rows > self.size.height else 0
        if height != self.virtual_size.height:
            self.virtual_size = Size(0, height)


class Lines(Scroller):
    """Lines that are built for the pane's width. Those with a choice can be picked with a cursor or a click."""

    def __init__(self, id: str, *, choosable: bool = False, fitted: bool = False) -> None:
        """A `fitted` pane grows to hold its lines, and does not shrink again: a steady layout is easier to read."""
        super().__init__(id)
        self._choosable = choosable
        self._fitted = fitted
        self._build_lines: Callable[[int], list[Line]] = lambda width: []
        self._built_for_width = 0
        self._most_lines = 0
        self.title = Text()
        self.more_hint = ""
        """Shown in the bottom border while there are more lines than fit."""
        self.lines: list[Line] = []
        self.cursor: int | None = None

    def show(self, build_lines: Callable[[int], list[Line]], *, keep_place: bool = False) -> None:
        """Show what a function gives for a width. It is called again whenever the width changes."""
        self._build_lines = build_lines
        self._rebuild()
        if not keep_place:
            self.cursor = next(iter(self._choice_rows()), None)
            if self.scroll_offset.y:
                self.scroll_to(y=0, animate=False, immediate=True)
        self.repaint()

    @property
    def choice(self) -> object:
        """The choice of the line under the cursor, if that is in view."""
        if self.cursor is None or self.cursor not in self._rows_in_view():
            return None
        return self.lines[self.cursor].choice

    def step(self, direction: int) -> None:
        """Move the cursor to the next choice if it is near, or else scroll towards it."""
        here = self.cursor or 0
        near = self._rows_in_view(_MARGIN)
        ahead = [row for row in self._choice_rows() if row in near and (row - here) * direction > 0]
        if ahead:
            self.cursor = ahead[0] if direction > 0 else ahead[-1]
            self.reveal(self.cursor)
        else:
            self.move(direction)
        self.repaint()

    def move(self, rows: int) -> None:
        """Scroll, and bring the cursor along if it is left behind."""
        super().move(rows)
        self._hint_at_more()
        if self.choice is None:
            in_view = [row for row in self._choice_rows() if row in self._rows_in_view()]
            if in_view:
                self.cursor = in_view[0] if rows > 0 else in_view[-1]
                self.repaint()

    def jump(self, to_end: bool) -> None:
        self.move(len(self.lines) if to_end else -len(self.lines))

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset and (row := offset.y + self.scroll_offset.y) in self._choice_rows():
            self.cursor = row
            self.repaint()
            self.post_message(Chosen(self.lines[row].choice))

    def on_resize(self) -> None:
        if self.size.width != self._built_for_width:
            self._rebuild()
            self.repaint()
        self.set_row_count(len(self.lines))
        self._hint_at_more()

    def strips(self, rows: range, width: int, styles: Styles) -> Iterable[Strip]:
        for row, line in enumerate(self.lines[rows.start : rows.stop], rows.start):
            is_chosen = row == self.cursor
            text = line.text
            if self._choosable:
                text = Text.assemble(("▌ " if is_chosen else "  ", styles["accent"]), text)
            yield strip_of(text, width, styles, styles["chosen"] if is_chosen else "")

    def _rebuild(self) -> None:
        """Build the lines for the present width, with the cursor on the same choice as before."""
        earlier = self._choice_rows()
        choice_number = earlier.index(self.cursor) if self.cursor in earlier else 0
        width = self._built_for_width = self.size.width
        cursor_and_scroll_bar = 3 if self._choosable else 1
        self.lines = self._build_lines(width - cursor_and_scroll_bar) if width else []
        self.cursor = next(iter(self._choice_rows()[choice_number:]), None)
        self.set_row_count(len(self.lines))
        if self._fitted and len(self.lines) > self._most_lines:
            self._most_lines = len(self.lines)
            self.styles.height = self._most_lines + _BORDERS
        self._hint_at_more()

    def _hint_at_more(self) -> None:
        has_more = len(self.lines) > self.scroll_offset.y + self.size.height
        self.set_captions(self.title, self.more_hint if has_more else "")

    def _choice_rows(self) -> list[int]:
        return [row for row, line in enumerate(self.lines) if line.choice is not None]

    def _rows_in_view(self, margin: int = 0) -> range:
        top = self.scroll_offset.y
        return range(top - margin, top + self.size.height + margin)
