"""Writing a picture as Sixel, which draws bands six pixels high, one colour at a time."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from PIL.Image import Image

BAND_HEIGHT = 6
_AS_CHARACTERS = bytes((bits + ord("?")) % 256 for bits in range(256))
"""A column of a band is written as its six bits plus "?"."""
_RUN = re.compile(rb"(.)\1{3,}")


def sixel(picture: "Image", colours: int) -> bytes:
    """Return the escape sequence that draws a picture in at most this many colours."""
    indexed = picture.quantize(colours)
    width, height = indexed.size
    pixels = indexed.tobytes()
    palette = indexed.getpalette() or []
    registers = [
        b"#%d;2;%d;%d;%d" % (colour, *(round(level / 2.55) for level in palette[3 * colour : 3 * colour + 3]))
        for colour in sorted(set(pixels))
    ]
    band_size = width * BAND_HEIGHT
    bands = [_band(pixels[start : start + band_size], width) for start in range(0, len(pixels), band_size)]
    # The pixels are square, and those that no colour sets are left as they were.
    return b'\x1bP0;1q"1;1;%d;%d%b%b\x1b\\' % (width, height, b"".join(registers), b"-".join(bands))


def _band(pixels: bytes, width: int) -> bytes:
    """Return a pass over the band for each of its colours. `$` goes back to its start."""
    lines = [pixels[start : start + width] for start in range(0, len(pixels), width)]
    passes = []
    for colour in sorted(set(pixels)):
        is_this_colour = bytes(colour) + b"\x01" + bytes(255 - colour)
        # A line is read as one long number with a byte for each column, so no step loops over pixels in Python.
        columns = sum(int.from_bytes(line.translate(is_this_colour)) << bit for bit, line in enumerate(lines))
        characters = columns.to_bytes(width).translate(_AS_CHARACTERS).rstrip(b"?")
        passes.append(b"#%d%b" % (colour, _RUN.sub(lambda run: b"!%d%b" % (len(run[0]), run[1]), characters)))
    return b"$".join(passes)
