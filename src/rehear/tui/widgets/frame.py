"""A pane's border and padding. The style sheet says which it has, and they are drawn here.

Textual would draw them anew for every line, and the whole pane for a new title, which takes a third of a key press.
"""

from typing import NamedTuple

from rich.segment import Segment
from rich.text import Text
from textual.geometry import Spacing
from textual.strip import Strip
from textual.widget import Widget

from rehear.present.terminal import Styles
from rehear.tui.widgets.strips import combined, strip_of

_CORNERS_AND_MARGINS = 6
"""How many cells of a closed frame's top or bottom are kept free of its caption."""
_OPEN_MARGINS = 2


class Frame(NamedTuple):
    """A closed frame with round corners, a line along the top alone, or neither."""

    width: int
    has_top: bool
    is_closed: bool
    colour: str
    padding: Spacing
    """Only that at the sides is drawn."""
    styles: Styles

    @classmethod
    def of(cls, widget: Widget, styles: Styles) -> "Frame":
        top, colour = widget.styles.border_top
        bottom, _ = widget.styles.border_bottom
        return cls(widget.region.width, bool(top), bool(bottom), colour.hex6, widget.styles.padding, styles)

    def top(self, title: Text) -> Strip:
        if self.is_closed:
            caption = _caption(title, self.width - _CORNERS_AND_MARGINS, "", margin=" ")
            return self._line("╭─", caption, "─" * (self.width - caption.cell_len - 3) + "╮")
        caption = _caption(title, self.width - _OPEN_MARGINS, "", margin="")
        return self._line("─", caption, "─" * (self.width - caption.cell_len - 1))

    def bottom(self, subtitle: Text) -> Strip:
        caption = _caption(subtitle, self.width - _CORNERS_AND_MARGINS, self.styles["caption"], margin=" ")
        return self._line("╰" + "─" * (self.width - caption.cell_len - 3), caption, "─╯")

    def around(self, line: Strip) -> Strip:
        """Return a line of the pane's content with what stands on either side of it."""
        if line.cell_length == self.width:
            return line
        style = combined(self.styles["page"], self.colour if self.is_closed else "")
        side = "│" if self.is_closed else ""
        left = side + " " * self.padding.left
        # A scroll bar is painted over the gap that is left for it.
        right = side.rjust(self.width - len(left) - line.cell_length)
        return Strip([Segment(left, style), *line, Segment(right, style)], self.width)

    def _line(self, before: str, caption: Text, after: str) -> Strip:
        return strip_of(Text.assemble((before, self.colour), caption, (after, self.colour)), self.width, self.styles)


def _caption(text: Text, room: int, style: str, margin: str) -> Text:
    if not text or room <= 0:
        return Text()
    fitted = text.split("\n")[0]
    fitted.expand_tabs(4)
    fitted.truncate(room, overflow="ellipsis")
    return Text.assemble(margin, fitted, margin, style=style)
