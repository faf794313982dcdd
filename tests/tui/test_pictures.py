"""Pictures from a source are drawn in cells, and whatever is not an ordinary picture is refused."""

import io
import random
import subprocess
import sys

import pytest
from PIL import Image

from rehear.tui.pictures.cells import picture_rows

RED, BLUE, WHITE = (255, 0, 0), (0, 0, 255), (255, 255, 255)


def encoded(picture, kind="PNG", **options):
    file = io.BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()


def red_over_blue(width=4, height=2):
    picture = Image.new("RGB", (width, height), RED)
    picture.paste(BLUE, (0, height // 2, width, height))
    return picture


def colours(row):
    """The upper and lower colour of a row's first cell."""
    style = row.spans[0].style
    return style.color.triplet, style.bgcolor and style.bgcolor.triplet


@pytest.mark.parametrize(("kind", "options"), [("PNG", {}), ("GIF", {}), ("BMP", {}), ("WEBP", {"lossless": True})])
def test_a_cell_holds_two_pixels(kind, options):
    (row,) = picture_rows(encoded(red_over_blue(), kind, **options), 80, 20)
    assert (row.plain, colours(row)) == ("▀▀▀▀", (RED, BLUE))


@pytest.mark.parametrize(("size", "cells"), [((800, 400), (40, 10)), ((100, 1000), (4, 20)), ((5000, 1), (40, 1))])
def test_a_picture_keeps_its_shape_within_the_room(size, cells):
    rows = picture_rows(encoded(red_over_blue(*size), "JPEG"), 40, 20)
    assert (len(rows[0]), len(rows)) == cells


def test_transparency_deep_grey_and_a_camera_held_sideways():
    assert colours(picture_rows(encoded(Image.new("RGBA", (2, 2))), 9, 9)[0]) == (WHITE, WHITE)
    assert colours(picture_rows(encoded(Image.new("I;16", (2, 1), 0x4000)), 9, 9)[0]) == ((64, 64, 64), None)
    turned = Image.Exif()
    turned[0x0112] = 6
    rows = picture_rows(encoded(red_over_blue(8, 2), "JPEG", exif=turned), 9, 9)
    assert (len(rows[0]), len(rows)) == (2, 4)


def test_what_is_huge_unusual_or_no_picture_is_refused():
    huge = encoded(Image.new("1", (10_000, 10_000)))
    unusual = [encoded(red_over_blue(), kind) for kind in ("TIFF", "EPS", "PPM")]
    for data in (huge, *unusual, b"", b"<svg/>", encoded(red_over_blue(99, 99))[:60]):
        assert picture_rows(data, 40, 20) is None


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "GIF", "BMP", "WEBP"])
def test_a_damaged_picture_is_drawn_or_refused(kind):
    whole = encoded(red_over_blue(16, 16), kind)
    chance = random.Random(1)
    for _ in range(60):
        data = bytearray(whole)
        data[chance.randrange(len(data))] = chance.randrange(256)
        rows = picture_rows(bytes(data), 10, 5)
        assert rows is None or 0 < len(rows) <= 5


def test_the_app_starts_without_pillow():
    code = "import sys, rehear.tui.app, rehear.tui.pictures.cells; sys.exit('PIL' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
