"""The queue pane."""

from rich.text import Text
from textual import events
from textual.strip import Strip

from rehear.model.text import one_line
from rehear.review.masks import Members, has, without
from rehear.tui.widgets.lines import Chosen, Scroller, strip_of, styles_of
from rehear.workspace.listing import Group
from rehear.workspace.session import Session


class QueuePane(Scroller):
    def __init__(self, session: Session) -> None:
        super().__init__(id="queue")
        self._session = session
        self._to_do = self._queued = Members(0)
        self._row: int | None = None
        self._rows = 0
        self._drawn: dict[tuple[object, ...], Strip] = {}

    def update(self) -> None:
        session, top = self._session, 0
        self._to_do, self._queued, self._row = (
            Members(session.listing.to_do),
            Members(session.listing.queued),
            None,
        )
        for group in session.listing.groups:
            if session.shown and has(group.mask, session.shown.slot):
                self._row = top + 1 + group.slots.index(session.shown.slot)
            top += len(group.slots) + 1
        self.border_title = Text(one_line(session.selection.title, 60) if session.selection else "Queue")
        self._rows = top
        self.on_resize()
        self.refresh()

    def on_resize(self) -> None:
        self.resize_to(self._rows)
        # By half a page, as each scroll costs a layout.
        if self._row is not None and not 0 < self._row - self.scroll_offset.y < self.size.height - 2:
            self.scroll_to(y=max(0, self._row - self.size.height // 3), animate=False, immediate=True, force=True)

    def _at(self, row: int) -> tuple[Group, int | None] | None:
        for group in self._session.listing.groups:
            if row <= len(group.slots):
                return group, group.slots[row - 1] if row else None
            row -= len(group.slots) + 1
        return None

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset and (found := self._at(offset.y + self.scroll_offset.y)) and found[1] is not None:
            self.post_message(Chosen(found[1]))

    def render_line(self, y: int) -> Strip:
        row, width, styles = y + self.scroll_offset.y, self.scrollable_content_region.width, styles_of(self)
        found = self._at(row)
        if found is None:
            return strip_of(self, Text(), width)
        group, slot = found
        # The top line names the group even when its heading has scrolled away.
        if slot is None or (y == 0 and row != self._row):
            asked = group.mask & self._session.listing.queued
            tally = (
                f"{without(asked, self._session.listing.to_do).bit_count():,}/" * bool(asked) + f"{len(group.slots):,}"
            )
            heading = Text.assemble(
                (f" {group.title}".ljust(width - len(tally) - 1), styles["key"]), (tally, styles["dim"])
            )
            return strip_of(self, heading, width)
        key = (self._session.state.sheet, slot, self._glyph(slot), row == self._row, width, self.app.theme)
        if key not in self._drawn:
            if len(self._drawn) > 500:
                self._drawn.clear()
            self._drawn[key] = strip_of(
                self, self._entry(slot, row == self._row, width), width, styles["chosen"] * (row == self._row)
            )
        return self._drawn[key]

    def _entry(self, slot: int, current: bool, width: int) -> Text:
        sheet, styles = self._session.state.sheet, styles_of(self)
        place, (glyph, tone) = sheet.place(slot), self._glyph(slot)
        repeat = f" r{place.repeat}" * (sheet.repeats > 1 or place.repeat > 1)
        room = width - 4 - len(repeat)
        several = len(sheet.by_check) > 1
        case = one_line(place.case, max(8, room - min(len(place.check) + 1, room // 3) if several else room))
        name = Text.assemble(
            (case, "bold" if current else "" if slot in self._to_do else styles["dim"]),
            (f" {one_line(place.check)}" * several, styles["dim"]),
        )
        name.truncate(room, overflow="ellipsis", pad=True)
        return Text.assemble(
            ("▌" if current else " ", styles["accent"]),
            (f"{glyph} ", styles[tone]),
            name,
            (repeat, styles["dim"]),
        )

    def _glyph(self, slot: int) -> tuple[str, str]:
        state = self._session.state
        found = state.answers.at(slot)
        if found.status == "disputed":
            return "?", "warn"
        if slot in self._to_do or found.status == "open":
            return "·" if slot in self._queued else " ", "dim"
        judged = state.sheet.reading(slot).passes
        if found.status == "waiting" or judged is None or self._session.viewer.blind:
            return "…" if found.status == "waiting" else "+", "accent"
        return ("✓", "good") if state.sheet.scale(slot).passes(found.value) == judged else ("✗", "bad")
