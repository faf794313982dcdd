"""The keys that step through a case's repeats, and the diff against another trial of the case."""

import json
import random

import pytest

from rehear.tui.diff.data_text import data_text
from rehear.tui.diff.hunks import differing_words, hunks_of
from rehear.tui.diff.pane import DiffPane
from rehear.workspace.session.session import Session

from support import DATA, needs_data, opened, painted, trial

SMALL = (80, 24)


def sale(repeat, value, seat, greeting="Hello, I would like to book a seat."):
    """A long conversation that ends in a booking."""
    messages = [{"role": "user", "content": greeting}]
    calls = [("get_row", {"row": row}) for row in range(30)] + [("book", {"seat": seat, "meal": "fish"})]
    for name, arguments in calls:
        call = {"id": f"call-{repeat}", "function": {"name": name, "arguments": json.dumps(arguments)}}
        messages.append({"role": "assistant", "content": "", "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": f"Reply to {name}"})
    messages += [{"role": "user", "content": f"Afterword {number} " + "so " * repeat} for number in range(40)]
    grade = {"check": "seat", "question": "The right seat is booked.", "value": value}
    return trial("sale", grade, repeat=repeat, messages=messages)


@pytest.fixture
def sales(load):
    other_words = "Hi, I would like to book a seat, please."
    load([sale(1, "fail", "12A"), sale(2, "pass", "14C", other_words), sale(3, "pass", "15D")], size=0)


def repeats_of(*values, run="r"):
    return [trial("c", *each.split(), run=run, repeat=repeat) for repeat, each in enumerate(values, 1)]


def counterparts(session, run="r", slot=0):
    return [(other.run, other.repeat, other.passes) for other in session.repeats.counterparts(run, slot)]


def underlined(app):
    strips = app.screen._compositor.render_strips()
    return [segment.text for strip in strips for segment in strip if segment.style and segment.style.underline]


# Stepping


async def test_the_keys_go_round_the_repeats_queued_or_not(space, sales):
    async with opened(space) as after:
        assert "Repeat 2 of 3: judge PASS, not queued." in await after(">")
        assert "Repeat 1 of 3: judge FAIL, queued." in await after(">", ">")
        assert "Repeat 3 of 3" in await after("<")
        assert after.app.session.view.place.repeat == 3


async def test_with_one_trial_the_keys_say_why_they_do_nothing(space, load):
    load([trial("c", "fail")])
    async with opened(space) as after:
        assert "only one repeat" in await after(">")
        assert "nothing to compare with" in await after("d")


async def test_a_blind_review_steps_among_the_queued_and_shows_no_verdict(space, load):
    load(repeats_of("fail", "pass", "fail"), size=0)
    async with opened(space, blind=True) as after:
        session = after.app.session
        shown = ""
        for _ in range(3):
            shown += await after(">")
            assert session.view.place.repeat != 2
        diffs = await after("d") + await after(">")
        assert session.repeats.parting_turn("r", 0) is None
    assert "Repeat 3 of 3." in shown and "queued" not in shown
    assert "+ repeat 2" in diffs and "PASS" not in diffs and "FAIL" not in diffs


# The counterpart


def test_a_passing_repeat_comes_first_then_the_baseline_then_the_rest(space, load):
    lines = repeats_of("fail", "pass", run="old") + repeats_of("fail pass", "fail pass", "pass fail", "pass pass")
    load(lines, "baseline: old")
    session = Session(space.store, "me")
    assert counterparts(session) == [
        ("r", 4, True),
        ("r", 3, True),
        ("old", 2, True),
        ("old", 1, False),
        ("r", 2, False),
    ]
    assert session.repeats.contrast("r", 0) == ("r4", True)
    assert session.repeats.contrast("r", 6) == ("r1", False)
    for repeat in (3, 4):
        space.decide("r", "c", repeat, "k0", "fail", reviewer="me", reason="wrong")
    assert session.repeats.contrast("r", 0) == ("old", True)


@pytest.mark.parametrize("values", [("fail", "fail", "pass"), ("fail", "pass", "fail"), ("pass", "pass", "fail")])
def test_no_verdict_has_a_part_in_a_blind_choice(space, load, values):
    load(repeats_of(*values, run="old") + repeats_of(*values))
    chosen = counterparts(Session(space.store, "me", blind=True))
    assert chosen == [("r", 2, None), ("r", 3, None), ("old", 1, None), ("old", 2, None), ("old", 3, None)]


def test_the_verdict_of_another_run_that_is_reviewed_blind_stays_hidden(space, load):
    load(repeats_of("fail", "pass", run="old"), "runs: [old]\nreview: {blind: true}", name="old.jsonl")
    load(repeats_of("fail"))
    assert counterparts(Session(space.store, "me")) == [("old", 1, None), ("old", 2, None)]


def test_the_parting_turn_follows_a_new_import_and_the_contrast_loads_no_transcript(space, load, sales, monkeypatch):
    session = Session(space.store, "me")
    assert session.repeats.parting_turn("r", 0) == 62
    load(repeats_of("fail", "pass"))
    session.refresh()
    assert session.repeats.parting_turn("r", 0) == 2
    load([trial("c", "fail", said="x" * 400_000), trial("c", "pass", repeat=2)])
    session.refresh()
    assert session.repeats.parting_turn("r", 0) is None
    monkeypatch.setattr(space.store, "trial", None)
    assert session.repeats.contrast("r", 0) == ("r2", True)


@needs_data
def test_airline_fails_part_from_a_passing_repeat_at_the_deciding_turn(space):
    (run,) = space.import_paths(DATA / "tau-airline" / "trials.jsonl")
    repeats = Session(space.store, "me").repeats
    find = space.store.judged_run(run).find
    # Another flight is booked; a booking is cancelled against the rules; the agent refuses a change of name.
    places = [("task-6", 2), ("task-39", 2), ("task-43", 2)]
    assert [repeats.parting_turn(run, find(case, repeat, "solved")) for case, repeat in places] == [19, 11, 11]


# The screen


@pytest.mark.parametrize("size", [SMALL, (110, 30)])
async def test_the_diff_opens_at_the_argument_that_differs(space, sales, size):
    async with opened(space, size) as after:
        shown = await after("d")
        assert underlined(after.app) == ["12A", "14C"]
        is_side_by_side = any("12A" in line and "14C" in line for line in shown.splitlines())
        assert is_side_by_side == (size != SMALL)
        for expected in ("The right seat is booked.", "part at turn 62: book differs in seat", "30 turns the same"):
            assert expected in shown
        assert "- repeat 1  FAIL" in shown and "+ repeat 2  PASS" in shown and "≈   1 user" in shown
        assert "Reply to get_row" not in shown and "Reply to get_row" in await after("z", "b")
        shown = await after(">")
        assert "+ repeat 3  PASS" in shown and "15D" in shown
        assert "Afterword 39" in await after("G")
        assert "does nothing here" in await after("c")
        await after("d")
        assert after.app.screen is after.app.review and not space.store.ledger.decisions


async def test_the_keys_go_from_change_to_change_within_a_long_file(space, load):
    lines = [f"line {number}" for number in range(300)]
    changed = [f"{line} altered" if number in (100, 200) else line for number, line in enumerate(lines)]
    own = trial("c", "fail", said="Done.", files={"a.txt": "\n".join(lines), "b.txt": "left"})
    load([own, trial("c", "pass", repeat=2, said="Done.", files={"a.txt": "\n".join(changed)})], size=0)
    async with opened(space, SMALL) as after:
        shown = await after("d")
        assert "a.txt differs" in shown and "99 lines the same" in shown and "line 200 altered" in shown
        shown = await after("z")
        assert "line 100 altered" in shown and "line 200" not in shown
        assert "line 200 altered" in await after("]")
        assert "line 100 altered" in await after("[")
        assert "file b.txt" in await after(".", ".")
        assert "no later difference" in await after("]")
        await after.pilot.resize_terminal(140, 12)
        await painted(after.pilot)
        assert "file b.txt" in await after()


async def test_identical_transcripts_say_so_and_absent_ones_do_not(space, load):
    lines = [trial("a", "fail", said="Same."), trial("a", "pass", repeat=2, said="Same.")]
    load([*lines, *(trial("b", "fail", repeat=repeat, messages=[]) for repeat in (1, 2))])
    async with opened(space) as after:
        after.app.session.open(0)
        assert "transcripts are identical" in await after("d")
        assert "Same." in await after("enter")
        await after("escape")
        after.app.session.open(3)
        assert "no transcript of repeat 1 or repeat 2" in await after("d", "j", "k", "G", "z", "]", "enter")


async def test_a_mask_holds_for_a_run_whose_own_policy_has_none(space, load):
    load([trial("c", "pass", run="old", said="Gemini beats zeta7. [/bold] \x1b[2J")], name="old.jsonl")
    load([{"run": "r", "subject": {"model": "zeta7"}}, trial("c", "fail")], "runs: [r]\nreview: {mask_names: true}")
    async with opened(space, runs=["r"]) as after:
        assert "[model] beats [model]. [/bold] ␛[2J" in await after("d")


async def test_of_a_huge_message_only_the_change_is_laid_out(space, load):
    words = [f"w{number}" for number in range(100_000)]
    other = " ".join([*words[:60_000], "inserted", *words[60_000:]])
    load([trial("c", "fail", said=" ".join(words)), trial("c", "pass", repeat=2, said=other)], size=0)
    async with opened(space, SMALL) as after:
        await after("d")
        assert underlined(after.app) == ["inserted"]
        assert "w99999" in await after("z", "G")
        assert len(after.app.screen.query_one(DiffPane).rows.laid_out) < 30


# Texts


def test_hunks_hold_all_of_both_texts():
    chance = random.Random(2)
    parts = ["a", "b c", "\n", "\n\n", ". ", "x" * 450, "one more clause, " * 30, "\n" * 2600]
    for _ in range(60):
        start, own, other, end = ("".join(chance.choices(parts, k=chance.randrange(6))) for _ in range(4))
        texts = start + own + end, start + other + end
        hunks = hunks_of(*texts)
        for side, text in enumerate(texts):
            assert "".join(hunk[side] or "" for hunk in hunks).replace("\n", "") == text.replace("\n", "")


def test_words_are_marked_only_where_most_are_the_same():
    assert differing_words("pay 10 now", "pay 12 now, please") == ([(4, 6)], [(4, 6), (10, 18)])
    assert differing_words("one " * 20, "two " * 20) == ([], [])


def test_data_keeps_its_spelling_and_a_key_that_is_given_twice():
    assert data_text('{"b": 39.10, "a": "x\\ny", "c": "1"}') == 'a:\n  x\n  y\nb: 39.10\nc: "1"'
    assert data_text('{"a": 1, "a": 2}') == '{"a": 1, "a": 2}'
