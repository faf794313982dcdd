"""A blind answer that goes against the judge is saved at once, and then asked for its reason."""

import json
import zipfile

import pytest

from rehear.review.resolve import live_answers

from support import fails, opened, report, score, send, trial

REASON = "polite enough #too-strict"


def answers(space):
    """Each live answer's value and reason, and whether it was given blind."""
    live = live_answers(space.store.ledger.decisions, space.store.policy("r").review)
    return [(made.value, made.reason, not made.view.judge) for made in sorted(live, key=lambda made: made.time)]


async def test_the_reason_joins_the_blind_answer_and_goes_wherever_reasons_go(space, load, rehear, tmp_path):
    load(fails(2))
    async with opened(space, (80, 24), blind=True) as after:
        assert "say why" not in await after("f")
        await after("tab", "m", "an earlier note", "enter")
        screen = await after("p")
        assert "Overturned to PASS" in screen and "Rude." in screen
        assert answers(space) == [("fail", "", True), ("pass", "", True)]
        people = report(space)["people"]
        assert "Type a reason first" in await after("enter")
        assert "Saved: your reason" in await after(REASON, "enter")
    assert answers(space)[1] == ("pass", REASON, True)
    assert report(space)["people"] == people and people["blind"]["answers"] == 2
    rehear("publish", "-o", "r.zip")
    rehear("verify", "r.zip")
    with zipfile.ZipFile(tmp_path / "r.zip") as published:
        assert REASON in published.read("index.html").decode()
    rehear("write-back", space.store.run("r").origin.path, "-o", "copy.jsonl")
    assert REASON in (tmp_path / "copy.jsonl").read_text()
    (row,) = map(json.loads, rehear("rows", "is:overturned", "--format", "jsonl").stdout.splitlines())
    assert REASON in str(row) and "an earlier note" in str(row)
    assert "too-strict" in rehear("modes").stdout


async def test_escape_keeps_the_answer_and_undo_takes_the_reason_first(space, load):
    load(fails())
    async with opened(space, blind=True) as after:
        screen = await after("p", "half a thou", "escape")
        assert "saved without a reason" in screen and "M give a reason" in screen
        assert answers(space) == [("pass", "", True)]
        assert "M give a reason" not in await after("M", REASON, "enter")
        assert answers(space) == [("pass", REASON, True)]
        assert "Undone: your reason" in await after("u")
        assert answers(space) == [("pass", "", True)]
        assert "Undone: your pass" in await after("u")
        assert answers(space) == []


async def test_a_score_is_asked_about_only_across_the_pass_line(space, load):
    load([trial(f"c{n}", score("k", 2)) for n in range(4)])
    async with opened(space, blind=True) as after:
        assert "say why" not in await after("1")
        assert "say why" not in await after("tab", "v", "5 it is fine", "enter")
        assert "say why" in await after("tab", "v", "5", "enter")
        assert "say why" in await after("tab", "4")


@pytest.mark.parametrize("gap", [0.45, 0.7, 1.0, 1.4])
async def test_a_quick_reviewers_next_keys_stay_commands(space, load, gap):
    load(fails(9))
    async with opened(space, (80, 24), blind=True) as after:
        await send(after.pilot, [(gap, key) for key in "p\tpnpj\tp\r\tfnp\t"])
        assert after.app.review.prompt is None and "saved without a reason" in await after()
    assert answers(space) == [(value, "", True) for value in ("pass", "pass", "pass", "pass", "fail", "pass")]


@pytest.mark.parametrize("gap", [0.8, 1.2, 4])
async def test_a_reason_that_begins_with_a_command_is_still_a_reason(space, load, gap):
    load(fails())
    reasons = ["not rude", "uses please", "a fine reply", "3 polite lines"]
    async with opened(space, (80, 24), blind=True) as after:
        for reason in reasons:
            await send(after.pilot, [(1, "p"), (gap, reason[0]), *((0.15, key) for key in f"{reason[1:]}\r\t")])
    assert answers(space) == [("pass", reason, True) for reason in reasons]


async def test_a_stumble_in_a_sentence_is_not_an_answer_and_its_reason(space, load):
    load(fails())
    async with opened(space, (80, 24), blind=True) as after:
        await send(after.pilot, [(2, "p"), (0.6, "a"), *((0.15, key) for key in "per is missing\r")])
        assert "looked like typing" in await after()
    assert answers(space) == []


async def test_a_key_behind_the_one_that_skips_decides_nothing_unseen(space, load):
    load(fails())
    async with opened(space, (80, 24), blind=True) as after:
        await send(after.pilot, [(1, "p"), (1, "\tf")])
    assert answers(space) == [("pass", "", True)]
