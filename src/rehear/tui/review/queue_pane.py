"""The queue pane."""

from collections.abc import Iterator

from rich.text import Text
from textual import events
from textual.strip import Strip

from rehear.model.text import one_line
from rehear.present.terminal import Styles
from rehear.review.bitsets import Members, has, without
from rehear.tui.widgets.lines import Chosen, Scroller, strip_of
from rehear.workspace.session.listing import Group
from rehear.workspace.session.session import Session


class QueuePane(Scroller):
    def __init__(self, session: Session) -> None:
        super().__init__("queue")
        self._session = session
        self._to_do = self._queued = Members(0)
        self._row: int | None = None
        self._rows = 0
        self._entries: dict[tuple[object, ...], Strip] = {}

    def update(self) -> None:
        session, listing = self._session, self._session.listing
        self._to_do, self._queued = Members(listing.to_do), Members(listing.queued)
        self._row = self._row_of(session.shown.slot) if session.shown else None
        self._rows = sum(len(group.slots) + 1 for group in listing.groups)
        self.caption("title", Text(one_line(session.selection.title, 60) if session.selection else "Queue"))
        self.on_resize()
        self.repaint()

    def _row_of(self, slot: int | None) -> int | None:
        top = 0
        for group in self._session.listing.groups:
            if slot is not None and has(group.mask, slot):
                return top + 1 + group.position(slot)
            top += len(group.slots) + 1
        return None

    def on_resize(self) -> None:
        self.resize_to(self._rows)
        row = self._row and (self._row_of(self._session.anchor) or self._row)
        # By half a page, as each scroll costs a layout.
        if row and not 0 < row - self.scroll_offset.y < self.size.height - 2:
            self.scroll_to(y=max(0, row - self.size.height // 3), animate=False, immediate=True, force=True)

    def _in_view(self, rows: range) -> list[int]:
        """The list keeps its place, so a current row that is out of view takes the last line."""
        return [*rows[:-1], self._row] if rows and self._row and self._row not in rows else list(rows)

    def _at(self, row: int) -> tuple[Group, int | None] | None:
        for group in self._session.listing.groups:
            if row <= len(group.slots):
                return group, group.slots[row - 1] if row else None
            row -= len(group.slots) + 1
        return None

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset and (found := self._at(self._in_view(self._viewport()[0])[offset.y])) and found[1] is not None:
            self.post_message(Chosen(found[1]))

    def strips(self, rows: range, width: int, styles: Styles) -> Iterator[Strip]:
        earlier, self._entries = self._entries, {}
        for row in self._in_view(rows):
            if (found := self._at(row)) is None:
                return
            (group, slot), current = found, row == self._row
            # The top line names the group even when its heading has scrolled away.
            if slot is None or (row == rows.start and not current):
                yield strip_of(self._heading(group, width, styles), width, styles)
                continue
            key = (self._session.state.judged_run, slot, self._glyph(slot), current, width, styles["page"])
            self._entries[key] = earlier.get(key) or strip_of(
                self._entry(slot, current, width, styles), width, styles, styles["chosen"] * current
            )
            yield self._entries[key]

    def _heading(self, group: Group, width: int, styles: Styles) -> Text:
        listing = self._session.listing
        asked = group.mask & listing.queued
        tally = f"{without(asked, listing.to_do).bit_count():,}/" * bool(asked) + f"{len(group.slots):,}"
        return Text.assemble((f" {group.title}".ljust(width - len(tally) - 1), styles["key"]), (tally, styles["dim"]))

    def _entry(self, slot: int, current: bool, width: int, styles: Styles) -> Text:
        judged_run = self._session.state.judged_run
        place, (glyph, tone) = judged_run.place(slot), self._glyph(slot)
        repeat = f" r{place.repeat}" * (judged_run.repeats > 1 or place.repeat > 1)
        room = width - 4 - len(repeat)
        several = len(judged_run.by_check) > 1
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
        judged = state.judged_run.judge_value(slot).passes
        if found.status == "waiting" or judged is None or self._session.viewer.blind:
            return "…" if found.status == "waiting" else "+", "accent"
        return ("✓", "good") if state.judged_run.scale(slot).passes(found.value) == judged else ("✗", "bad")
