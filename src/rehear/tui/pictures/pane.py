"""A pane that holds one picture, in cells."""

from collections.abc import Iterable

from textual.strip import Strip

from rehear.present.terminal import Styles
from rehear.tui.pictures.cells import picture_rows
from rehear.tui.widgets.pane import Pane
from rehear.tui.widgets.strips import strip_of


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
        drawn = picture_rows(self._data, width, len(rows)) if self._data and rows else None
        return (strip_of(row, width, styles) for row in drawn or ())
