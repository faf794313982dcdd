"""Widgets that draw ready-made lines of text, and only the visible ones. No text is ever parsed as markup."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from rehear.present.terminal import Styles
from rehear.tui.theme import STYLES

_TITLE_MARGINS = 4
"""How many cells of a border Textual keeps free of its title."""


def styles_of(widget: Widget) -> Styles:
    """Return the styles of the current theme."""
    return STYLES.get(widget.app.theme, STYLES["dark"])


@lru_cache(maxsize=1024)
def _combined(*layers: str | Style) -> Style:
    return Style.combine(Style.parse(style) if isinstance(style, str) else style for style in layers if style)


def strip_of(text: Text, width: int, styles: Styles, background: str = "") -> Strip:
    """Return a line as a strip of exactly `width` cells.

    `Text.render` and `Strip.apply_style` do the same, but take most of the time that a key press may.
    """
    if text.cell_len > width:
        text = text.copy()
        text.truncate(width, overflow="ellipsis")
    plain = text.plain
    spans = text.spans
    # The style is the same all along the text between two neighbouring edges.
    edges = sorted({0, len(plain), *(min(edge, len(plain)) for span in spans for edge in (span.start, span.end))})
    number_of_edge = {edge: number for number, edge in enumerate(edges)}
    layers: list[list[str | Style]] = [[] for _ in edges]
    for span in spans:
        for number in range(number_of_edge[min(span.start, len(plain))], number_of_edge[min(span.end, len(plain))]):
            layers[number].append(span.style)
    segments = [
        Segment(plain[start:stop], _combined(styles["page"], background, text.style, *covering))
        for (start, stop), covering in zip(pairwise(edges), layers, strict=False)
    ]
    segments.append(Segment(" " * (width - text.cell_len), _combined(styles["page"], background)))
    return Strip(segments, width)


class Viewport(NamedTuple):
    """All that decides how a pane's content looks."""

    rows: range
    width: int
    styles: Styles


class Pane(Widget):
    """A widget that paints only the lines that changed.

    Painting is most of a key press, and most of what goes over a slow link. A subclass yields its lines
    from `strips`, and calls `repaint` after any change to them.
    """

    ALLOW_SELECT = False

    def __init__(self, id: str) -> None:
        super().__init__(id=id)
        self._strips: list[Strip] = []
        self._strips_made_for: Viewport | None = None
        self._title_shown: Text | None = None
        self._subtitle_shown: Text | None = None

    def strips(self, rows: range, width: int, styles: Styles) -> Iterable[Strip]:
        """Yield these rows, or as many of them as there are."""
        raise NotImplementedError

    def viewport(self) -> Viewport:
        top = self.scroll_offset.y
        return Viewport(range(top, top + self.size.height), self.scrollable_content_region.width, styles_of(self))

    def repaint(self) -> None:
        """Make the lines again, and have those that differ painted."""
        before = self._strips
        self._make_strips()
        if not before or len(before) != len(self._strips):
            self.refresh()
        elif changed := [y for y, strip in enumerate(self._strips) if strip != before[y]]:
            self.refresh(*(Region(0, y, self.size.width, 1) for y in changed))

    def set_title(self, text: Text) -> None:
        """Set the text in the top border. That repaints the whole pane, so the same text is not set twice."""
        if text != self._title_shown:
            self._title_shown = self.border_title = text

    def set_captions(self, title: Text, remark: str) -> None:
        """Set the title, and a remark for the bottom border. Without that border, it ends the top one."""
        if self.styles.border_bottom[0] or not self.styles.border_top[0]:
            self.set_title(title)
            self.set_subtitle(Text(remark))
            return
        styles = styles_of(self)
        ending = Text.assemble((f" {remark} " if remark else "", styles["dim"]))
        room = self.outer_size.width - _TITLE_MARGINS - ending.cell_len
        title = Text.assemble(" ", title)
        title.truncate(max(1, room - 2), overflow="ellipsis")
        self.set_title(Text.assemble(title, (" " + "─" * (room - title.cell_len - 1), styles["line"]), ending))

    def set_subtitle(self, text: Text) -> None:
        """Set the text in the bottom border, if it has changed."""
        if text != self._subtitle_shown:
            self._subtitle_shown = self.border_subtitle = text

    def render_lines(self, crop: Region) -> list[Strip]:
        if self.viewport() != self._strips_made_for:
            self._make_strips()
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        return self._strips[y] if y < len(self._strips) else Strip.blank(self.size.width)

    def _make_strips(self) -> None:
        rows, width, styles = self._strips_made_for = self.viewport()
        strips = list(self.strips(rows, width, styles))
        blank = strip_of(Text(), width, styles)
        self._strips = strips + [blank] * (len(rows) - len(strips))


class Band(Pane):
    """A few lines across the screen that never scroll. It is as high as what it shows."""

    def __init__(self, id: str, tone: str = "") -> None:
        super().__init__(id)
        self._tone = tone
        self._lines: list[Text] = []

    def show(self, *lines: Text) -> None:
        if list(lines) == self._lines:
            return
        if len(lines) != len(self._lines):
            self.styles.height = len(lines)
        self._lines = list(lines)
        self.repaint()

    def strips(self, rows: range, width: int, styles: Styles) -> Iterable[Strip]:
        lines = self._lines or [Text()]
        return (strip_of(line, width, styles, styles[self._tone]) for line in lines[: len(rows)])
