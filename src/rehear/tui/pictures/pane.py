"""A pane that holds one picture, in cells."""

from collections.abc import Iterable

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.strip import Strip

from rehear.present.terminal import Styles
from rehear.tui.pictures.cells import picture_rows
from rehear.tui.widgets.pane import Pane


class PicturePane(Pane):
    """Draws a picture as large as fits. It is blank for data that is no picture."""

    DEFAULT_CSS = "PicturePane { height: 1fr; margin: 1 1 0 1; }"

    def __init__(self) -> None:
        super().__init__("picture")
        self._data = b""

    def show(self, data: bytes) -> None:
        self._data = data
        self.repaint()

    def strips(self, rows: range, width: int, styles: Styles) -> Iterable[Strip]:
        page = Style.parse(styles["page"])
        drawn = picture_rows(self._data, width, len(rows)) if self._data and rows else None
        return (_strip(row, page).adjust_cell_length(width, page) for row in drawn or ())


def _strip(row: Text, page: Style) -> Strip:
    """Return a row whose every cell has a span of its own. `strip_of` allows for overlaps, which is slow here."""
    plain = row.plain
    return Strip(Segment(plain[start:end], page + style) for start, end, style in row.spans if isinstance(style, Style))
