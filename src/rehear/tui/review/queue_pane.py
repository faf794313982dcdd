"""The queue's pane: a heading for each group, a row for each case, and under the open case its judgements."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from rich.text import Text
from textual import events
from textual.strip import Strip

from rehear.model.text import one_line
from rehear.present.terminal import Styles
from rehear.review.bitsets import without
from rehear.tui.typeset.text import one_line_of
from rehear.tui.widgets.lines import Chosen, Scroller
from rehear.tui.widgets.strips import strip_of
from rehear.workspace.session.listing import ListPlace
from rehear.workspace.session.session import Session
from rehear.workspace.session.views import CaseEntry, QueueEntry, QueueStatus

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
_LONG_LIST = 2000
_ROUNDED_TO = 100
_ROOM_FOR_WORDS = 9
"""A case's name is shown only if it leaves this much for its task."""


class _Row(NamedTuple):
    group: int
    case: ListPlace | None = None
    """None for the group's heading."""
    slot: int | None = None
    """None for a case's own row."""


class QueuePane(Scroller):
    def __init__(self, session: Session) -> None:
        super().__init__("queue")
        self._session = session
        self._open_case: ListPlace | None = None
        self._open_slots: list[int] = []
        """The judgements with rows of their own. There are none if the open case's row stands for the only one."""
        self._most_open_slots = 0
        self._current: _Row | None = None
        self._strips_drawn: dict[tuple[CaseEntry | QueueEntry, bool, int, str], Strip] = {}
        """The rows last drawn. A key changes two or three, and making the rest again would be felt."""

    def update(self) -> None:
        """Bring the pane up to date with the session."""
        session = self._session
        place = self._open_case = session.listing.place_of(session.anchor) if session.view else None
        self._open_slots = []
        self._current = None
        if place and session.view:
            slot = session.view.slot
            slots = list(dict.fromkeys([*session.listing.slots_at(place), slot]))
            self._open_slots = sorted(slots) if len(slots) > 1 else []
            self._current = _Row(place.group, place, slot if self._open_slots else None)
        title = session.selection_title
        self.set_title(Text("Queue" if title is None else one_line(title, 60)))
        self._keep_place_in_view()
        self.repaint()

    def on_resize(self) -> None:
        self._keep_place_in_view()

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        rows = self._rows(self.viewport().rows)
        if offset and offset.y < len(rows) and (place := rows[offset.y].case):
            slot = rows[offset.y].slot
            self.post_message(Chosen(self._session.listing.slots_at(place)[0] if slot is None else slot))

    def strips(self, rows: range, width: int, styles: Styles) -> Iterator[Strip]:
        shown = self._rows(rows)
        cases = iter(self._session.case_entries(row.case for row in shown if row.case and row.slot is None))
        judgements = iter(self._session.queue_entries(row.slot for row in shown if row.slot is not None))
        earlier = self._strips_drawn
        self._strips_drawn = {}
        for row in shown:
            if row.case is None:
                yield strip_of(self._heading(row.group, width, styles), width, styles)
                continue
            entry = next(cases) if row.slot is None else next(judgements)
            is_current = row == self._current
            key = (entry, is_current, width, styles["page"])
            self._strips_drawn[key] = earlier.get(key) or _entry_strip(entry, is_current, width, styles)
            yield self._strips_drawn[key]

    def _keep_place_in_view(self) -> None:
        groups = self._session.listing.groups
        # Room for the open case's rows is kept once it has been needed, as each change of size costs a layout.
        self._most_open_slots = max(self._most_open_slots, len(self._open_slots))
        rows = sum(1 + group.case_count for group in groups) + self._most_open_slots
        # An audit changes the length by a few rows at a time, which nobody could see in a long list's scroll bar.
        self.set_row_count(rows if rows < _LONG_LIST else _ROUNDED_TO * math.ceil(rows / _ROUNDED_TO))
        if self._current is None or self._current.case is None:
            return
        row = sum(1 + group.case_count for group in groups[: self._current.group]) + 1 + self._current.case.case
        if self._current.slot is not None:
            row += 1 + self._open_slots.index(self._current.slot)
        # It scrolls by most of a page, as each scroll costs a layout.
        if not 0 < row - self.scroll_offset.y < self.size.height - 2:
            self.scroll_to(y=max(0, row - self.size.height // 3), animate=False, immediate=True, force=True)

    def _rows(self, numbers: range) -> list[_Row]:
        """Return the rows with these numbers. The first names its group, even when the heading has scrolled away."""
        rows = [row for row in map(self._row_at, numbers) if row is not None]
        if rows and rows[0] != self._current:
            rows[0] = _Row(rows[0].group)
        return rows

    def _row_at(self, number: int) -> _Row | None:
        within = number
        for at, group in enumerate(self._session.listing.groups):
            open_case = self._open_case if self._open_case and self._open_case.group == at else None
            if open_case and (below := within - open_case.case - 2) >= 0:
                if below < len(self._open_slots):
                    return _Row(at, open_case, self._open_slots[below])
                within -= len(self._open_slots)
            if within <= group.case_count:
                return _Row(at, ListPlace(at, within - 1) if within else None)
            within -= group.case_count + 1
        return None

    def _heading(self, number: int, width: int, styles: Styles) -> Text:
        listing = self._session.listing
        group = listing.groups[number]
        tally = f"{group.members.bit_count():,}"
        if asked := group.members & listing.asked:
            tally = f"{without(asked, listing.to_do).bit_count():,}/{tally}"
        return Text.assemble((f" {group.title}".ljust(width - len(tally) - 1), styles["key"]), (tally, styles["dim"]))


def _entry_strip(entry: CaseEntry | QueueEntry, is_current: bool, width: int, styles: Styles) -> Strip:
    glyph, glyph_tone = _GLYPHS[entry.status]
    is_case = isinstance(entry, CaseEntry)
    text = Text.assemble(("▌" if is_current else " ", styles["accent"]), "" if is_case else "  ")
    text.append(f"{glyph} ", styles[glyph_tone])
    room = width - text.cell_len - 1
    words = _case_words(entry, room, styles) if isinstance(entry, CaseEntry) else _judgement_words(entry, room)
    if is_current or entry.status != "to_do":
        words.stylize("bold" if is_current else styles["dim"])
    return strip_of(text + words, width, styles, styles["chosen"] if is_current else "")


def _case_words(entry: CaseEntry, width: int, styles: Styles) -> Text:
    """Return a case's name if it is short, its task, and how many of its judgements are listed."""
    number = f" ×{entry.listed}" if entry.listed > 1 else ""
    name = one_line(entry.name)
    gist = one_line_of(entry.gist, width)
    is_named = not gist or len(name) + _ROOM_FOR_WORDS <= width - len(number)
    words = Text.assemble((f"{name} ", styles["user"] if gist else "")) if is_named else Text()
    words.append(gist)
    words.truncate(max(1, width - len(number)), overflow="ellipsis", pad=True)
    return words.append(number, styles["dim"])


def _judgement_words(entry: QueueEntry, width: int) -> Text:
    if entry.check is None:
        return Text(f"repeat {entry.repeat or 1}")
    repeat = "" if entry.repeat is None else f"r{entry.repeat} "
    return Text(one_line(repeat + entry.check, max(2, width)))
