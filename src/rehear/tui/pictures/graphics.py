"""Showing a picture in the terminal's own graphics: kitty's protocol, or Sixel.

The terminal is asked what it can do only when a picture is wanted, and only while the app is suspended. Textual would
take its reply for key presses.
"""

import base64
import io
import os
import re
import select
import struct
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, NamedTuple

from rehear.model.text import one_line
from rehear.tui.pictures.decoding import decoded
from rehear.tui.pictures.sixel import BAND_HEIGHT, sixel

if TYPE_CHECKING:
    from PIL.Image import Image

_INPUT, _OUTPUT = 0, 1
_QUESTIONS = (
    b"\x1b_Gi=31,s=1,v=1,a=q,t=d,f=24;AAAA\x1b\\"  # Does it know kitty's protocol?
    b"\x1b[?1;1;0S"  # How many colours may Sixel use?
    b"\x1b[?2;1;0S"  # How large may Sixel be?
    b"\x1b[14t"  # How many pixels has the window?
    b"\x1b[c"  # What are its features? Every terminal answers this, so that reply is the last.
)
_KNOWS_KITTY = b"\x1b_Gi=31;OK"
_SIXEL_COLOURS = re.compile(rb"\x1b\[\?1;0;(\d+)S")
_SIXEL_SIZE = re.compile(rb"\x1b\[\?2;0;(\d+);(\d+)S")
_WINDOW_SIZE = re.compile(rb"\x1b\[4;(\d+);(\d+)t")
_FEATURES = re.compile(rb"\x1b\[\?\d+((?:;\d*)*)c")
_SIXEL_FEATURE = b"4"
_PATIENCE_SECONDS = 3
_MOST_COLOURS = 256
_SMALL_CELL = (6, 12)
"""In pixels, for a terminal that does not say: a picture that is too small is better than one that is cut off."""
_KITTY_CHUNK = 4096
_FORGET_KITTY_PICTURES = b"\x1b_Ga=d,d=A,q=2\x1b\\"
_OWN_SCREEN = b"\x1b[?1049h\x1b[?25l"
_USUAL_SCREEN = b"\x1b[2J\x1b[?25h\x1b[?1049l"
_CLEAR = b"\x1b[2J\x1b[H"


class Graphics(NamedTuple):
    """What a terminal can draw."""

    is_kitty: bool
    width: int
    height: int
    """With `width`, the room for a picture, in pixels."""
    colours: int = _MOST_COLOURS


def may_have_graphics() -> bool:
    """Return whether the terminal is worth asking. tmux claims Sixel even if the terminal around it has none."""
    is_multiplexed = "TMUX" in os.environ or os.environ.get("TERM", "").startswith(("tmux", "screen"))
    return sys.platform != "win32" and os.isatty(_INPUT) and os.isatty(_OUTPUT) and not is_multiplexed


def show_until_key(data: bytes, caption: str) -> bool:
    """Fill the terminal with a picture until a key is pressed. Returns False at once if it has no graphics."""
    with _own_screen():
        _write(_QUESTIONS)
        columns, rows, width, height = _window()
        graphics = graphics_in(_replies(), columns, rows, width, height)
        picture = decoded(data, graphics.width, graphics.height) if graphics else None
        if graphics is None or picture is None:
            return False
        # Half the width, as every character may take two cells.
        _write(_CLEAR + f"Any key goes back. {one_line(caption, max(columns // 2 - 10, 2))}\r\n".encode())
        _write(_kitty(picture) if graphics.is_kitty else sixel(picture, graphics.colours))
        os.read(_INPUT, 1024)
        if graphics.is_kitty:
            _write(_FORGET_KITTY_PICTURES)
    return True


def graphics_in(replies: bytes, columns: int, rows: int, width: int, height: int) -> Graphics | None:
    """Return the graphics that a terminal's replies offer, given its size. A size in pixels is 0 if not known."""
    if window := _WINDOW_SIZE.search(replies):
        height, width = int(window[1]), int(window[2])
    if not (width and height):
        width, height = columns * _SMALL_CELL[0], rows * _SMALL_CELL[1]
    # One row is the caption's, and one is for the cursor, which would scroll the screen.
    height = max(height * (rows - 2) // max(rows, 1), BAND_HEIGHT)
    if _KNOWS_KITTY in replies:
        return Graphics(True, width, height)
    features = _FEATURES.search(replies)
    if features is None or _SIXEL_FEATURE not in features[1].split(b";"):
        return None
    if largest := _SIXEL_SIZE.search(replies):
        width, height = min(width, int(largest[1]) or width), min(height, int(largest[2]) or height)
    colours = _SIXEL_COLOURS.search(replies)
    return Graphics(False, width, height, max(2, min(int(colours[1]), _MOST_COLOURS)) if colours else _MOST_COLOURS)


def _kitty(picture: "Image") -> bytes:
    """Return the escape sequences that draw a picture. They ask for no reply, and `m` says whether more follow."""
    png = io.BytesIO()
    picture.save(png, "PNG")
    payload = base64.b64encode(png.getvalue())
    chunks = []
    for start in range(0, len(payload), _KITTY_CHUNK):
        end = start + _KITTY_CHUNK
        opening = b"" if start else b"a=T,f=100,"
        chunks.append(b"\x1b_G%bq=2,m=%d;%b\x1b\\" % (opening, end < len(payload), payload[start:end]))
    return b"".join(chunks)


def _replies() -> bytes:
    """Return what the terminal sends, up to its last reply or until patience runs out."""
    replies = b""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while not _FEATURES.search(replies) and (left := deadline - time.monotonic()) > 0:
        if select.select([_INPUT], [], [], left)[0]:
            replies += os.read(_INPUT, 1024)
    return replies


def _window() -> tuple[int, int, int, int]:
    """Return the terminal's columns and rows, and its width and height in pixels."""
    import fcntl
    import termios

    rows, columns, width, height = struct.unpack("HHHH", fcntl.ioctl(_OUTPUT, termios.TIOCGWINSZ, bytes(8)))
    return columns, rows, width, height


@contextmanager
def _own_screen() -> Iterator[None]:
    """Work on a blank screen, and read keys one at a time. Whatever is unread at the end is dropped."""
    # Windows has neither module.
    import termios
    import tty

    settings = termios.tcgetattr(_INPUT)
    tty.setraw(_INPUT)
    try:
        _write(_OWN_SCREEN)
        yield
    finally:
        _write(_USUAL_SCREEN)
        termios.tcsetattr(_INPUT, termios.TCSAFLUSH, settings)


def _write(data: bytes) -> None:
    with os.fdopen(_OUTPUT, "wb", closefd=False) as output:
        output.write(data)
