"""Widgets that draw ready-made lines of text, and only the visible ones. No text is ever parsed as markup."""

from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import pairwise
from typing import Literal

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual import events
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.widget import Widget

from rehear.present.terminal import Line, Styles
from rehear.tui.theme import STYLES


def styles_of(widget: Widget) -> Styles:
    return STYLES.get(widget.app.theme, STYLES["dark"])


@lru_cache(maxsize=1024)
def _style(*layers: str | Style) -> Style:
    return Style.combine(Style.parse(style) if isinstance(style, str) else style for style in layers if style)


def strip_of(text: Text, width: int, styles: Styles, style: str = "") -> Strip:
    """`Text.render` and `Strip.apply_style` do this too, but take most of the time that a key press may."""
    if text.cell_len > width:
        text = text.copy()
        text.truncate(width, overflow="ellipsis")
    base, plain, spans = (styles["page"], style), text.plain, text.spans
    cuts = sorted({0, len(plain), *(min(at, len(plain)) for span in spans for at in span[:2])})
    segments = [
        Segment(plain[start:stop], _style(*base, text.style, *[s.style for s in spans if s.start <= start < s.end]))
        for start, stop in pairwise(cuts)
    ]
    return Strip([*segments, Segment(" " * (width - text.cell_len), _style(*base))], width)


class Pane(Widget):
    """Paints only what changed. Painting is most of a key press, and of what goes over a slow link."""

    ALLOW_SELECT = False

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self._strips: list[Strip] = []
        self._drawn_for: object = None
        self._captions: dict[str, Text] = {}

    def strips(self, rows: range, width: int, styles: Styles) -> Iterable[Strip]:
        """These rows, or as many of them as there are."""
        raise NotImplementedError

    def _viewport(self) -> tuple[range, int, Styles]:
        top = self.scroll_offset.y
        return range(top, top + self.size.height), self.scrollable_content_region.width, styles_of(self)

    def _draw(self) -> None:
        rows, width, styles = self._drawn_for = self._viewport()
        strips = list(self.strips(rows, width, styles))
        self._strips = strips + [strip_of(Text(), width, styles)] * (len(rows) - len(strips))

    def render_lines(self, crop: Region) -> list[Strip]:
        if self._viewport() != self._drawn_for:
            self._draw()
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        return self._strips[y] if y < len(self._strips) else Strip.blank(self.size.width)

    def repaint(self) -> None:
        """To be called after any change to what the pane holds."""
        before, width = self._strips, self.size.width
        self._draw()
        if not before or len(before) != len(self._strips):
            self.refresh()
        elif changed := [y for y, strip in enumerate(self._strips) if strip != before[y]]:
            self.refresh(*(Region(0, y, width, 1) for y in changed))

    def caption(self, edge: Literal["title", "subtitle"], text: Text) -> None:
        if text != self._captions.get(edge):
            self._captions[edge] = text
            setattr(self, f"border_{edge}", text)


class Band(Pane):
    """A few lines that never scroll."""

    def __init__(self, id: str) -> None:
        super().__init__(id)
        self._lines: list[Text] = []

    def show(self, *lines: Text) -> None:
        if list(lines) != self._lines:
            if len(lines) != len(self._lines):
                self.styles.height = len(lines)
            self._lines = list(lines)
            self.repaint()

    def strips(self, rows: range, width: int, styles: Styles) -> Iterable[Strip]:
        style = styles["bar"] * (self.id in ("header", "keys"))
        return (strip_of(line, width, styles, style) for line in (self._lines or [Text()])[: len(rows)])


class Chosen(Message):
    def __init__(self, choice: object) -> None:
        super().__init__()
        self.choice = choice


class Scroller(Pane, ScrollView, can_focus=False):
    """Keys are the screen's business; a scroller only moves when told to, or by the mouse."""

    def move(self, rows: int) -> None:
        self.scroll_to(y=self.scroll_offset.y + rows, animate=False, immediate=True)

    def reveal(self, row: int, margin: int = 2) -> None:
        self.scroll_to_region(
            Region(0, max(0, row - margin), 1, 2 * margin + 1), animate=False, immediate=True, force=True
        )

    def resize_to(self, rows: int) -> None:
        # Every change of size lays the whole screen out again, so all sizes that fit count as one.
        rows *= rows > self.size.height
        if rows != self.virtual_size.height:
            self.virtual_size = Size(0, rows)


class Lines(Scroller):
    """Lines built for the width at hand. Those with a choice can be picked with a cursor or a click."""

    def __init__(self, id: str, *, choosable: bool = False, fitted: bool = False) -> None:
        """A `fitted` pane grows to hold its lines, and does not shrink again: a steady layout is easier to read."""
        super().__init__(id)
        self._build: Callable[[int], list[Line]] = lambda width: []
        self._gutter = 2 * choosable
        self._fitted, self._tallest, self._width = fitted, 0, 0
        self.more_hint = ""
        self.lines: list[Line] = []
        self.cursor: int | None = None

    def show(self, build: Callable[[int], list[Line]], *, keep_place: bool = False) -> None:
        self._build = build
        self._rebuild()
        if not keep_place:
            self.cursor = next(iter(self._choices()), None)
            if self.scroll_offset.y:
                self.scroll_to(y=0, animate=False, immediate=True)
        self.repaint()

    def _rebuild(self) -> None:
        chosen = self._choices().index(self.cursor) if self.cursor in self._choices() else 0
        self._width = self.size.width
        self.lines = self._build(self._width - self._gutter - 1) if self._width else []
        self.cursor = next(iter(self._choices()[chosen:]), None)
        self.resize_to(len(self.lines))
        if self._fitted and len(self.lines) > self._tallest:
            self._tallest = len(self.lines)
            self.styles.height = self._tallest + 2
        self._hint_at_more()

    def _hint_at_more(self) -> None:
        self.caption("subtitle", Text(self.more_hint * (len(self.lines) > self.size.height)))

    def _choices(self) -> list[int]:
        return [at for at, line in enumerate(self.lines) if line.choice is not None]

    def on_resize(self) -> None:
        if self.size.width != self._width:
            self._rebuild()
            self.repaint()
        self.resize_to(len(self.lines))
        self._hint_at_more()

    @property
    def choice(self) -> object:
        """The cursor's choice, if it is in view."""
        top = self.scroll_offset.y
        in_view = self.cursor is not None and top <= self.cursor < top + self.size.height
        return self.lines[self.cursor or 0].choice if in_view else None

    def step(self, direction: int) -> None:
        """Move the cursor to the next choice if it is near, or else scroll towards it."""
        top, here = self.scroll_offset.y, self.cursor or 0
        near = [
            at for at in self._choices() if top - 2 <= at < top + self.size.height + 2 and (at - here) * direction > 0
        ]
        if near:
            self.cursor = near[0 if direction > 0 else -1]
            self.reveal(self.cursor)
        else:
            self.move(direction)
        self.repaint()

    def move(self, rows: int) -> None:
        super().move(rows)
        top = self.scroll_offset.y
        if self.choice is None and (in_view := [at for at in self._choices() if top <= at < top + self.size.height]):
            self.cursor = in_view[0 if rows > 0 else -1]
            self.repaint()

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset and (row := offset.y + self.scroll_offset.y) in self._choices():
            self.cursor = row
            self.repaint()
            self.post_message(Chosen(self.lines[row].choice))

    def strips(self, rows: range, width: int, styles: Styles) -> Iterable[Strip]:
        for row, (text, _) in zip(rows, self.lines[rows.start : rows.stop], strict=False):
            marked = row == self.cursor
            gutter = [("▌ " if marked else "  ", styles["accent"])] * bool(self._gutter)
            yield strip_of(Text.assemble(*gutter, text) if gutter else text, width, styles, styles["chosen"] * marked)
