"""Typing, a held key and a slow link decide nothing that the reviewer has not read."""

import pytest

from rehear.tui.keys import Keymap
from rehear.tui.review.guard import Guard

from support import Terminal, opened, press, report, trial


def decided(space):
    counts = report(space)["counts"]
    return counts["confirmed"], counts["overturned"], counts["disputed"]


def fails(size=5):
    return [
        trial(f"c{n}", {"check": "k", "question": "Is it polite?", "value": "fail", "reason": "Rude."})
        for n in range(size)
    ]


async def test_the_palette_the_mouse_and_rebound_keys(space, load):
    load(fails())
    async with opened(space, keymap=Keymap({"confirm": ("y",)})) as after:
        assert "y confirm" in await after("c", "y")
        await after("ctrl+p", "Confirm the judge")
        await after.app.workers.wait_for_complete()
        await after("enter")
        assert decided(space) == (2, 0, 0)
        await after.pilot.click("#queue", offset=(5, 6))
        assert f"Answer {space.queue()[-1]['case']}" in await after()
    with pytest.raises(ValueError, match="key for overturn"):
        Keymap({"confirm": ("o",)})


def test_a_held_key_decides_only_what_was_there_before_it_began():
    guard, allowed = Guard(), 0
    guard.painted(0)
    for tick in range(60):
        now = 1 + tick / 30
        if guard.press("c", now) and guard.allows():
            allowed += 1
            guard.changed()
            guard.painted(now + 0.01)
    assert allowed == 1
    assert guard.press("c", 4) and guard.allows()


def test_in_a_real_terminal_bursts_decide_nothing_unseen_and_kill_loses_nothing(space, load):
    load(fails(30))
    with Terminal("review") as terminal:
        terminal.expect("Rude.")
        terminal.settle()
        for burst in ("c" * 40, "\x1b[200~ccpf\rccc\x1b[201~", "oquick unfair copy\rcccouch\r"):
            terminal.send(burst)
            terminal.settle()
        assert decided(space) == (1, 1, 0)
        terminal.send("c")
        terminal.expect("Saved: confirmed")
        terminal.process.kill()
    assert decided(space) == (2, 1, 0)


@pytest.mark.parametrize(
    ("gaps", "confirmed"), [((0.4, *[0.03] * 20), 1), ((0.4, 0.4, 0.4), 4), ((2, *[0.03] * 20), 2)]
)
async def test_a_held_keys_first_repeat_is_taken_back(space, load, gaps, confirmed):
    load(fails(9))
    async with opened(space) as after:
        for gap in (100, *gaps):
            await press(after.pilot, "c", gap=gap)
        assert ("is held down" in await after()) == (confirmed == 1)
    assert decided(space) == (confirmed, 0, 0)
