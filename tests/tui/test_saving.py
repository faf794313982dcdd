"""`s` saves a trial's pictures and files byte for byte, and harms no other file."""

import base64
import io
import re
from pathlib import Path

import pytest
from PIL import Image

from rehear.tui.pictures.graphics import Graphics, graphics_in
from rehear.tui.pictures.sixel import sixel
from rehear.tui.review.saving import free_path

from support import Terminal, opened, trial


def png():
    file = io.BytesIO()
    Image.radial_gradient("L").save(file, "PNG")
    return file.getvalue()


def with_picture(**more):
    url = f"data:image/png;base64,{base64.b64encode(png()).decode()}"
    return trial("c", "fail", said=[{"type": "image_url", "image_url": {"url": url}}], **more)


async def test_one_file_is_saved_under_a_safe_name_and_never_over_another(load, space):
    load([trial("c", "fail", files={"../../notes.md": "café\r\n\x1b"})])
    async with opened(space) as after:
        assert "Saved 8 bytes as notes.md." in await after("s", "enter")
        assert "notes-2.md" in await after("s")
        refusals = {
            "notes.md": "exists already",
            "runs.jsonl": "was imported from it",
            ".rehear/ledger.db-journal": "store's own file",
            "no/folder": "cannot be written",
            "~nobody-at-all/x": "cannot be written",
        }
        for path, why in refusals.items():
            assert why in await after("ctrl+u", path, "enter")
        Path("out").mkdir()
        await after("ctrl+u", "out", "enter")
    assert Path("notes.md").read_bytes() == Path("out/notes.md").read_bytes() == "café\r\n\x1b".encode()
    assert len(space.queue()) == 1


async def test_with_nothing_to_save_it_says_so(load, space):
    load([trial("c", "fail")])
    async with opened(space) as after:
        assert "no picture or output file" in await after("s")


async def test_several_are_listed_and_a_picture_can_fill_the_screen(load, space):
    load([with_picture(files={"a.txt": "A", "b.txt": "B"})])
    async with opened(space, size=(80, 24)) as after:
        listed = await after("s")
        assert "a.txt" in listed and "▀" in listed
        full = await after("Z")
        assert "a.txt" not in full and full.count("▀") > listed.count("▀")
        assert "▀" not in await after("escape", "j", "j")
        assert "not a picture" in await after("Z")
        assert "Saved 1 byte as b.txt." in await after("enter", "enter")
        await after("s", "enter", "ctrl+u", "chart.png", "enter")
    assert (Path("b.txt").read_text(), Path("chart.png").read_bytes()) == ("B", png())


async def test_a_masked_review_saves_text_as_it_is_shown(load, space):
    load([trial("c", "fail", files={"claude.md": "I am Claude."})])
    async with opened(space, masked=True) as after:
        assert "claude" not in (await after("s", "enter")).lower()
    assert Path("model.md").read_text() == "I am [model]."


@pytest.mark.parametrize(
    ("name", "safe"),
    [
        ("/etc/passwd", "passwd"),
        (r"C:\up\..\x.png", "x.png"),
        ("..", "file"),
        (".bashrc", "bashrc"),
        ("-rf \x1b\n$(x).txt", "rf-x.txt"),
        ("图" * 300 + ".png", "图" * 56 + ".png"),
    ],
)
def test_a_sources_name_stays_in_the_folder(name, safe):
    assert free_path(Path("out"), name) == Path("out", safe)


@pytest.mark.parametrize(
    ("replies", "graphics"),
    [
        (b"", None),
        (b"\x1b[?64;1;42c", None),
        (b"\x1b[?62;4;22c", Graphics(False, 480, 264)),
        (b"\x1b[?1;0;16S\x1b[?2;0;1000;1000S\x1b[4;480;1600t\x1b[?63;4c", Graphics(False, 1000, 440, 16)),
        (b"\x1b_Gi=31;OK\x1b\\\x1b[4;480;800t\x1b[?62;c", Graphics(True, 800, 440)),
    ],
)
def test_a_terminals_replies_say_what_it_can_draw(replies, graphics):
    assert graphics_in(replies, 80, 24, 0, 0) == graphics


def test_sixel_sets_each_pixel_in_its_colour():
    picture = Image.new("RGB", (5, 7), "red")
    picture.putpixel((4, 1), (0, 0, 255))
    drawn = sixel(picture, 16).decode()
    red, blue = (re.search(rf"(#\d);2;{levels}", drawn)[1] for levels in ("100;0;0", "0;0;100"))
    upper, lower = drawn.removesuffix("\x1b\\").split("-")
    assert f"{red}!4~|" in upper and f"{blue}!4?A" in upper
    assert lower == f"{red}!5@"


def test_a_terminals_replies_are_never_taken_for_keys(load, space):
    load([with_picture()])
    with Terminal("review", env={"TERM": "xterm-kitty"}) as terminal:
        terminal.expect("confirm")
        terminal.send("s")
        terminal.expect("Save as")
        terminal.send("\x03Z")
        terminal.expect("\x1b[c")
        terminal.send("\x1b_Gi=31;OK\x1b\\\x1b[?62;c")
        terminal.expect("m=0;")
        terminal.send("c")
        terminal.expect("full screen")
        terminal.send("q")
        terminal.expect("Every decision is saved")
    assert len(space.queue()) == 1
