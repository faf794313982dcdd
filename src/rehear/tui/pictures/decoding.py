"""Opening a picture that came from a source, and so may be huge, damaged or no picture at all."""

import io
import struct
import warnings
from functools import lru_cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PIL.Image import Image

_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP")
"""Pillow knows many more. Some are seldom tested, and it runs another program to read EPS."""
_MOST_PIXELS = 40_000_000
_PAPER = (255, 255, 255)
"""What shows through a transparent picture. Charts and diagrams are mostly drawn for a white page."""


def decoded(data: bytes, width: int, height: int) -> "Image | None":
    """Return a picture in RGB, upright and shrunk to fit a size in pixels. None if it cannot be decoded."""
    # Most reviews have no picture, and should not wait for Pillow.
    from PIL import Image, ImageOps

    try:
        # Pillow warns of a huge or odd picture on standard error, which would land on the screen.
        with warnings.catch_warnings(action="ignore"), Image.open(io.BytesIO(data), formats=_FORMATS) as opened:
            if opened.width * opened.height > _MOST_PIXELS:
                return None
            # A JPEG can be decoded at a fraction of its size, which is several times quicker.
            opened.draft("RGB", (max(width, height),) * 2)
            picture = ImageOps.exif_transpose(opened)
            if picture.mode == "I;16":
                # Converting would clip its values to 255, and turn nearly all of it white.
                picture = picture.point(lambda value: value / 256)
            picture = picture.convert("RGBA" if picture.has_transparency_data else "RGB")
            picture.thumbnail((width, height))
    except (OSError, ValueError, SyntaxError, EOFError, struct.error, Image.DecompressionBombError):
        return None
    page = Image.new("RGB", picture.size, _PAPER)
    page.paste(picture, mask=picture if picture.mode == "RGBA" else None)
    return page


@lru_cache(maxsize=16)
def is_picture(data: bytes) -> bool:
    """Return whether some bytes are a picture that can be drawn."""
    return decoded(data, 1, 1) is not None
