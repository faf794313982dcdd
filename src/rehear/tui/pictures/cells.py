"""A picture in character cells, which any terminal with colour can show."""

from functools import lru_cache

from rich.color import Color
from rich.style import Style
from rich.text import Text

from rehear.tui.pictures.decoding import decoded

_UPPER_HALF = "▀"
"""Its colour is one pixel, and its background the pixel below. A cell is about twice as high as it is wide."""


def picture_rows(data: bytes, width: int, most_rows: int) -> list[Text] | None:
    """Return a picture as rows of at most `width` cells, shrunk to fit. None if it cannot be decoded."""
    rows = _rows(data, max(width, 1), max(most_rows, 1))
    return None if rows is None else [row.copy() for row in rows]


@lru_cache(maxsize=16)
def _rows(data: bytes, width: int, most_rows: int) -> list[Text] | None:
    picture = decoded(data, width, most_rows * 2)
    if picture is None:
        return None
    pixels = picture.tobytes()
    colours = [Color.from_rgb(*pixels[start : start + 3]) for start in range(0, len(pixels), 3)]
    lines = [colours[start : start + picture.width] for start in range(0, len(colours), picture.width)]
    return [_row(*lines[top : top + 2]) for top in range(0, len(lines), 2)]


def _row(upper: list[Color], lower: list[Color] | None = None) -> Text:
    """Return two lines of pixels as one row. The last row of a picture may have only its upper line."""
    row = Text(no_wrap=True)
    for column, colour in enumerate(upper):
        row.append(_UPPER_HALF, Style(color=colour, bgcolor=lower[column] if lower else None))
    return row
