"""Widgets that draw ready-made lines of text, and only the visible ones. No text is ever parsed as markup."""

from collections.abc import Iterable
from typing import NamedTuple

from rich.text import Text
from textual.filter import ANSIToTruecolor
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from rehear.present.terminal import Styles
from rehear.tui.theme import STYLES
from rehear.tui.widgets.frame import Frame
from rehear.tui.widgets.strips import strip_of

_TITLE_MARGINS = 4
"""How many cells of a line along the top are kept free of its title and remark."""


def styles_of(widget: Widget) -> Styles:
    """Return the styles of the current theme."""
    return STYLES.get(widget.app.theme, STYLES["dark"])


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
        self._title = Text()
        self._subtitle = Text()
        self._frame: Frame | None = None
        self._painted: dict[int, tuple[object, Strip]] = {}
        """By row, the frame's rows included: the line or caption that was last painted there, and how it looked."""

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
        elif changed := [y for y, strip in enumerate(self._strips) if strip is not before[y] and strip != before[y]]:
            width = self.size.width
            self.refresh(*(Region(0, y, width, 1) for y in changed))

    def set_title(self, text: Text) -> None:
        """Set the text in the top border."""
        if text != self._title:
            self._title = text.copy()
            self._repaint_border(-1)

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
        """Set the text in the bottom border."""
        if text != self._subtitle:
            self._subtitle = text.copy()
            self._repaint_border(self.size.height)

    def _repaint_border(self, y: int) -> None:
        self.refresh(Region(-self.gutter.left, y, self.outer_size.width, 1))

    def render_lines(self, crop: Region) -> list[Strip]:
        viewport = self.viewport()
        if viewport != self._strips_made_for:
            self._make_strips()
        frame = Frame.of(self, viewport.styles)
        if frame != self._frame:
            self._frame = frame
            self._painted.clear()
        rows: list[Strip | Text] = [*[self._title] * frame.has_top, *self._strips, *[self._subtitle] * frame.is_closed]
        # Every colour of a pane is given in full already, so only what NO_COLOR and the like ask for is applied.
        filters = [wanted for wanted in self.get_line_filters() if not isinstance(wanted, ANSIToTruecolor)]
        strips = []
        for y, row in enumerate(rows[crop.y : crop.bottom], crop.y):
            if y not in self._painted or self._painted[y][0] is not row:
                strip = frame.around(row) if isinstance(row, Strip) else frame.bottom(row) if y else frame.top(row)
                for line_filter in filters:
                    strip = strip.apply_filter(line_filter, self.background_colors[1])
                self._painted[y] = row, strip
            strips.append(self._painted[y][1])
        return strips if crop.width == frame.width else [strip.crop(crop.x, crop.right) for strip in strips]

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
