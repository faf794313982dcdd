"""Typing, a held key and a slow link decide nothing that the reviewer has not read."""

from itertools import cycle

import pytest
from textual import events

from rehear.review.resolve import not_undone
from rehear.tui.keys import Keymap

from support import Terminal, decided, fails, opened, score, send, trial


async def test_the_palette_the_mouse_and_rebound_keys(space, load):
    load(fails())
    async with opened(space, keymap=Keymap({"confirm": ("y",)})) as after:
        assert "y confirm" in await after("c", "y")
        await after("ctrl+p", "Confirm the judge")
        # The palette searches, and then closes, in its own time.
        while "key: y" not in await after():
            await after.app.workers.wait_for_complete()
        await after("enter")
        await after()
        assert decided(space) == (2, 0, 0)
        await after.pilot.click("#queue", offset=(5, 6))
        assert f"Answer {space.queue()[-1]['case']}" in await after()
    with pytest.raises(ValueError, match="key for overturn"):
        Keymap({"confirm": ("o",)})


def test_in_a_real_terminal_bursts_decide_nothing_unseen_and_kill_loses_nothing(space, load):
    load(fails(30))
    with Terminal("review") as terminal:
        terminal.expect("Rude.")
        terminal.settle()
        for burst in ("c" * 40, "\x1b[200~ccpf\rccc\x1b[201~", "oquick unfair copy\rcouch\r"):
            terminal.send(burst)
            terminal.settle()
        assert decided(space) == (1, 1, 0)
        terminal.send("\x1b")
        terminal.settle()
        terminal.send("c")
        terminal.expect("Saved: confirmed")
        terminal.process.kill()
    assert decided(space) == (2, 1, 0)


def typed(text, gap=0.25, size=1):
    """Text at a steady pace, in packets of a size."""
    return [(gap * size, text[at : at + size]) for at in range(0, len(text), size)]


def standing(space):
    return [(made.action, made.value, made.reason) for made in not_undone(space.store.ledger.decisions)]


def scored(size=5):
    return [trial(f"c{n}", score("k", 2)) for n in range(size)]


SENTENCES = [
    "xml is broken",
    "correct",
    "policy",
    "fine",
    "ok",
    "unclear",
    "3 of them",
    "is it",
    "really",
    "quite so",
    "all",
    "look",
    "clearly x",
    "hmm",
    "50 x",
]


@pytest.mark.parametrize(
    ("lines", "blind", "gap", "size"),
    [(fails, False, 0.25, 1), (fails, False, 0.25, 2), (scored, False, 0, 99), (scored, True, 0.2, 2)],
)
async def test_a_sentence_outside_a_prompt_leaves_everything_as_it_was(space, load, lines, blind, gap, size):
    load(lines())
    async with opened(space, (80, 24), blind=blind) as after:
        before = (await after("f", "tab")).splitlines()
        kept = standing(space)
        for sentence in SENTENCES:
            await send(after.pilot, typed(f"{sentence}\r", gap, size))
            screen = await after()
            assert "looked like typing" in screen and standing(space) == kept, sentence
            # The message takes a line from the panes.
            assert screen.splitlines()[:5] == before[:5] and screen.splitlines()[-1] == before[-1], sentence
        await after("f")
    assert len(standing(space)) == len(kept) + 1 == 2
    assert not blind or len(space.store.ledger.decisions) == 2


@pytest.mark.parametrize("blind", [False, True])
async def test_a_doubled_first_letter_is_not_a_held_key(space, load, blind):
    load(scored())
    async with opened(space, blind=blind) as after:
        for sentence in ("cc the team", "ffs why", "44 is wrong"):
            await send(after.pilot, [(6, ""), *typed(f"{sentence}\r", 0.15)])
            assert "looked like typing" in await after() and standing(space) == [], sentence


@pytest.mark.parametrize("packet", ["co", "cx"])
@pytest.mark.parametrize("gap", [0, 0.5, 1.5])
async def test_a_reason_whose_key_came_before_the_screen_decides_nothing(space, load, packet, gap):
    load(fails())
    async with opened(space) as after:
        await send(after.pilot, [(1, packet), (gap, "policy is fine\r")])
        assert "looked like typing" in await after()
    assert standing(space) == []


async def test_what_prose_decided_is_named_and_esc_ends_the_stop(space, load):
    load(fails())
    async with opened(space) as after:
        await send(after.pilot, [(1, "c"), (0.5, "c"), (1, "ch"), (0.5, "ec"), (0.5, "c")])
        assert f"What it decided on {after.app.session.view.place.case} is undone" in await after()
        assert decided(space) == (2, 0, 0)
        await send(after.pilot, [(1, "hello"), (0.3, "\x1b"), (0.3, "c")])
    assert decided(space) == (3, 0, 0)


@pytest.mark.parametrize(("gap", "size"), [(0, 99), (0.1, 1), (0.2, 3)])
async def test_a_reason_typed_at_once_is_kept(space, load, gap, size):
    load(fails())
    async with opened(space) as after:
        for keys in ("opolicy is fine\r", "xcould be either\r", "x\r", "mask again\r", "on/a\r"):
            await send(after.pilot, typed(keys, gap, size))
    assert standing(space) == [
        ("answer", "pass", "policy is fine"),
        ("unsure", None, "could be either"),
        ("unsure", None, ""),
        ("note", None, "ask again"),
        ("answer", "pass", "n/a"),
    ]


async def test_a_long_score_may_be_typed_at_once_but_not_a_sentence_that_starts_with_one(space, load):
    load([trial(case, {"check": "k", "scale": [0, 100], "value": 10}) for case in "ab"])
    async with opened(space) as after:
        await send(after.pilot, typed("30 of them\r"))
        await send(after.pilot, typed("11.5\r", 0.1))
    assert standing(space) == [("answer", "11.5", "")]


async def test_an_answer_against_a_judge_on_view_needs_a_reason(space, load):
    load(scored())
    async with opened(space) as after:
        for keys in (["p"], ["5"], ["v", "4", "enter"]):
            assert "Type a reason" in await after(*keys, "enter")
            await after("kind enough", "enter")
        await after("f", "1")
    assert [reason for *_, reason in standing(space)] == ["kind enough"] * 3 + ["", ""]


@pytest.mark.parametrize(
    ("repeats", "confirmed"),
    [
        ([(0.4, "c"), *[(0.03, "c")] * 9], 1),
        ([(0.5, "c"), *[(0.12, "c")] * 9], 1),
        ([(0.12, "c")] * 9, 1),
        ([(0.7, "c" * 6), *[(0.2, "c" * 6)] * 3], 1),
        ([(1, "c" * 6), (0.95, "c" * 6), (0.2, "cc")], 1),
        ([(2, "c"), *[(0.03, "c")] * 9], 2),
        ([(0.4, "c")] * 3, 4),
    ],
)
async def test_a_held_key_decides_once(space, load, repeats, confirmed):
    load(fails(9))
    async with opened(space) as after:
        await send(after.pilot, [(1, "c"), *repeats])
        assert ("is held down" in await after()) == (confirmed < 4)
    assert decided(space) == (confirmed, 0, 0)


async def test_a_held_undo_undoes_once(space, load):
    load(fails())
    async with opened(space) as after:
        await after("c", "c", "c", "c")
        await send(after.pilot, [(1, "u"), (0.5, "u"), *[(0.12, "u")] * 6])
        assert "is held down" in await after()
        await send(after.pilot, [(1, "u"), (0.7, "u" * 6), (0.2, "u" * 6)])
    assert decided(space) == (2, 0, 0)


@pytest.mark.parametrize(("keys", "blind"), [("cc.cj cncc", False), ("p\tp\tf\tp\tp\tf\t", True)])
async def test_a_quick_reviewer_loses_nothing(space, load, keys, blind):
    load(fails(9))
    async with opened(space, blind=blind) as after:
        await send(after.pilot, list(zip(cycle((0.3, 0.7, 0.4, 0.6)), keys)))
    assert len(standing(space)) == 6


def click(app, x, y):
    for kind in (events.MouseDown, events.MouseUp):
        app.post_message(kind(None, x, y, 0, 0, 1, False, False, False, x, y))


async def test_a_screen_is_closed_only_once(space, load):
    load([trial("a", "fail", run=run) for run in ("first", "second")])
    async with opened(space) as after:
        app = after.app
        row = next(y for y, line in enumerate((await after("R")).splitlines()) if "second" in line)
        click(app, 6, row)
        click(app, 6, row)
        assert "Answer a 1 of second" in await after()
        await after("r", "ctrl+p")
        palette = app.screen
        palette.dismiss()
        palette.dismiss()
        await after()
        assert len(app.screen_stack) == 2


async def test_a_key_in_one_packet_with_a_click_does_not_decide(space, load):
    load(fails())
    async with opened(space) as after:
        click(after.app, 5, 8)
        await send(after.pilot, [(0, "c")])
    assert standing(space) == []


async def test_the_terminals_cursor_is_at_the_caret(space, load):
    load(fails())
    async with opened(space, (80, 24)) as after:
        await after("m", "日本語 ok")
        assert after.app.cursor_position == (len(" Note  ") + 9, 23)
        await after(*["left"] * 4)
        assert after.app.cursor_position == (len(" Note  ") + 4, 23)
        await after("語" * 60)
        assert 75 < after.app.cursor_position.x < 79


async def test_a_key_from_another_layout_gets_a_hint(space, load):
    load(fails())
    async with opened(space, keymap=Keymap({"confirm": ("ж",)})) as after:
        for key in ("с", "ψ", "ב", "ؤ", "ｃ", "３", "そ", "ㅊ", "всё верно"):
            assert "another keyboard layout" in await after(key)
            assert "layout" not in await after("escape", "j")
        assert standing(space) == []
        await after("ж", "o", "всё верно", "enter")
    assert decided(space) == (1, 1, 0)
