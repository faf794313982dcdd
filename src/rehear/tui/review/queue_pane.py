"""The queue's pane: the session's listing, with a heading row before each group."""

from collections.abc import Iterator
from typing import NamedTuple

from rich.text import Text
from textual import events
from textual.strip import Strip

from rehear.model.text import one_line
from rehear.present.terminal import Styles
from rehear.review.bitsets import has, without
from rehear.tui.widgets.lines import Chosen, Scroller
from rehear.tui.widgets.pane import strip_of
from rehear.workspace.session.listing import Group
from rehear.workspace.session.session import Session
from rehear.workspace.session.views import QueueEntry, QueueStatus

_GLYPHS: dict[QueueStatus, tuple[str, str]] = {
    "to_do": ("·", "dim"),
    "not_queued": (" ", "dim"),
    "confirmed": ("✓", "good"),
    "overturned": ("✗", "bad"),
    "answered": ("+", "accent"),
    "waiting": ("…", "accent"),
    "disputed": ("?", "warn"),
}
"""Each status as a glyph and its tone."""


class _Row(NamedTuple):
    number: int
    group: Group
    slot: int | None
    """None for the group's heading."""


class QueuePane(Scroller):
    def __init__(self, session: Session) -> None:
        super().__init__("queue")
        self._session = session
        self._current_row: int | None = None
        self._entry_strips: dict[tuple[QueueEntry, bool, int, str], Strip] = {}
        """The rows last drawn. A key changes two or three, and making the rest again would be felt."""

    def update(self) -> None:
        """Bring the pane up to date with the session."""
        session = self._session
        self._current_row = self._row_of(session.view.slot if session.view else None)
        title = session.selection_title
        self.set_title(Text("Queue" if title is None else one_line(title, 60)))
        self._keep_place_in_view()
        self.repaint()

    def on_resize(self) -> None:
        self._keep_place_in_view()

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        rows = self._rows_shown(self.viewport().rows)
        if offset and offset.y < len(rows) and rows[offset.y].slot is not None:
            self.post_message(Chosen(rows[offset.y].slot))

    def strips(self, rows: range, width: int, styles: Styles) -> Iterator[Strip]:
        shown = self._rows_shown(rows)
        slots = [row.slot for row in shown if row.slot is not None]
        entries = dict(zip(slots, self._session.queue_entries(slots), strict=True))
        earlier = self._entry_strips
        self._entry_strips = {}
        for row in shown:
            is_current = row.number == self._current_row
            # The top line names the group even when its heading has scrolled away.
            if row.slot is None or (row.number == rows.start and not is_current):
                yield strip_of(self._heading(row.group, width, styles), width, styles)
                continue
            entry = entries[row.slot]
            key = (entry, is_current, width, styles["page"])
            self._entry_strips[key] = earlier.get(key) or _entry_strip(entry, is_current, width, styles)
            yield self._entry_strips[key]

    def _keep_place_in_view(self) -> None:
        listing = self._session.listing
        self.set_row_count(len(listing) + len(listing.groups))
        if self._current_row is None:
            return
        row = self._row_of(self._session.anchor) or self._current_row
        # It scrolls by most of a page, as each scroll costs a layout.
        if not 0 < row - self.scroll_offset.y < self.size.height - 2:
            self.scroll_to(y=max(0, row - self.size.height // 3), animate=False, immediate=True, force=True)

    def _rows_shown(self, numbers: range) -> list[_Row]:
        """Return the rows in view. The list keeps its place, so a current row that is elsewhere takes the last line."""
        wanted = list(numbers)
        if wanted and self._current_row is not None and self._current_row not in numbers:
            wanted[-1] = self._current_row
        rows = map(self._row_at, wanted)
        return [row for row in rows if row is not None]

    def _row_of(self, slot: int | None) -> int | None:
        heading_row = 0
        for group in self._session.listing.groups:
            if slot is not None and has(group.members, slot):
                return heading_row + 1 + group.position(slot)
            heading_row += len(group.slots) + 1
        return None

    def _row_at(self, number: int) -> _Row | None:
        within = number
        for group in self._session.listing.groups:
            if within <= len(group.slots):
                return _Row(number, group, group.slots[within - 1] if within else None)
            within -= len(group.slots) + 1
        return None

    def _heading(self, group: Group, width: int, styles: Styles) -> Text:
        listing = self._session.listing
        tally = f"{len(group.slots):,}"
        if asked := group.members & listing.asked:
            tally = f"{without(asked, listing.to_do).bit_count():,}/{tally}"
        return Text.assemble((f" {group.title}".ljust(width - len(tally) - 1), styles["key"]), (tally, styles["dim"]))


def _entry_strip(entry: QueueEntry, is_current: bool, width: int, styles: Styles) -> Strip:
    glyph, glyph_tone = _GLYPHS[entry.status]
    repeat = "" if entry.repeat is None else f" r{entry.repeat}"
    name = _entry_name(entry, is_current, width - 4 - len(repeat), styles)
    cursor = "▌" if is_current else " "
    text = Text.assemble((cursor, styles["accent"]), (f"{glyph} ", styles[glyph_tone]), name, (repeat, styles["dim"]))
    return strip_of(text, width, styles, styles["chosen"] if is_current else "")


def _entry_name(entry: QueueEntry, is_current: bool, width: int, styles: Styles) -> Text:
    """Return the case and the check in exactly `width` cells. A long case leaves the check up to a third of them."""
    case_style = "" if entry.is_to_do else styles["dim"]
    if is_current:
        case_style = "bold"
    kept_for_check = 0 if entry.check is None else min(len(entry.check) + 1, width // 3)
    name = Text.assemble((one_line(entry.case, max(8, width - kept_for_check)), case_style))
    if entry.check is not None:
        name.append(f" {one_line(entry.check)}", styles["dim"])
    name.truncate(width, overflow="ellipsis", pad=True)
    return name
