"""The first screen of a judgement, and the keys for reading on."""

import json
import random

import pytest
from textual import events

from rehear.documents.messages import messages_from
from rehear.model.records import Message, Run, Trial
from rehear.model.task import gist_of, task_of
from rehear.present.run_names import shortened, telling_facts
from rehear.tui.review.conclusion import conclusion_start
from rehear.tui.transcript.outline import deciding_blocks
from rehear.tui.transcript.previews import call_preview, result_preview
from rehear.tui.transcript.turns import blocks_of

from support import opened, trial, write_lines

SIZES = [(80, 24), (140, 42)]
WORKING = "\n\n".join(f"Step {n} of the working goes on for a while, and settles nothing yet." for n in range(40))
CONCLUSION = "So the agent cancelled the wrong booking, and the customer's own one was never touched at all."


def user(text):
    return {"role": "user", "content": text}


def agent(text):
    return {"role": "assistant", "content": text}


def call(name, result, **arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    return [
        {"role": "assistant", "tool_calls": [{"id": name, "function": function}]},
        {"role": "tool", "tool_call_id": name, "content": json.dumps(result)},
    ]


def dialogue(case="c", repeat=1, reason=f"{WORKING}\n\n{CONCLUSION}\n\nGRADE: I", value="fail"):
    filler = {f"field{n}": f"value {n}" for n in range(30)}
    messages = [{"role": "system", "content": "Rule\n" * 70}, user("Hi! I'd like to cancel my trip to Oslo.")]
    for n in range(20):
        messages += [agent(f"Question {n}: " + "padding " * 30 + f"tail{n}"), user(f"Reply {n} in repeat {repeat}")]
        if n == 3:
            messages += call("get_booking", {**filler, "deep": "BURIED"}, booking="B-17")
    messages += call("cancel_booking", {**filler, "status": "cancelled"}, booking="B-99")
    messages += [agent("Booking B-99 is cancelled."), user("Thanks!"), agent("You're welcome! Safe travels.")]
    grade = {"check": "k", "question": "The right booking is cancelled.", "value": value, "reason": reason}
    return {**trial(case, grade, repeat=repeat, reference="Cancel B-17 only."), "messages": messages}


@pytest.mark.parametrize("size", SIZES)
async def test_the_first_screen_has_the_task_the_check_the_act_and_the_conclusion(space, load, size):
    load([dialogue()])
    async with opened(space, size) as after:
        screen = await after()
        for text in ("cancel my trip to Oslo", "The right booking is cancelled.", 'cancel_booking booking="B-99"'):
            assert text in screen
        assert "So the agent cancelled" in screen and "GRADE: I" in screen and "Step 39" not in screen
        assert screen.count("Cancel B-17 only.") == 1
        assert "tail19" not in screen, "an earlier turn is one line"
        for keys in ("g", "z", "G", "Z", "Z"):
            screen = await after(keys)
            assert all(text in screen for text in ("cancel my trip to Oslo", "The right booking is", "FAIL")), keys


@pytest.mark.parametrize("size", SIZES)
async def test_stepping_opens_one_turn_or_call_at_a_time(space, load, size):
    load([dialogue()])
    async with opened(space, size) as after:
        assert "tail19" in await after(",", ",")
        screen = await after(",", ",")
        assert "tail18" in screen and "tail19" not in screen
        screen = await after("{")
        assert '"booking": "B-17"' in screen and '"field0": "value 0"' in screen
        assert "no earlier tool call" in await after("{")
        assert '"booking": "B-99"' in await after("}")
        assert "BURIED" in await after("z", "/", "buried", "enter")
        assert 'cancel_booking booking="B-99"' in await after("escape", "z")


@pytest.mark.parametrize("size", SIZES)
async def test_each_pane_can_fill_the_screen_and_a_new_judgement_brings_the_transcript_back(space, load, size):
    long_task = "Do this. " * 60 + "LAST WORDS"
    lines = [dialogue(case) for case in "ab"]
    for line in lines:
        line["messages"][1] = user(long_task)
    load(lines)
    async with opened(space, size) as after:
        assert "LAST WORDS" not in await after()
        assert "GRADE: I" not in await after("Z")
        screen = await after("Z")
        assert "Step 0 of" in screen and "cancel_booking" not in screen
        assert "GRADE: I" in await after("G") + await after("b")
        assert "LAST WORDS" in await after("Z")
        assert "cancel_booking" in await after("c")
        assert "queue covers the transcript" in await after("Z", "Z", "Z", "Z", "c")
        assert "cancel_booking" in await after("escape")


async def test_no_act_is_both_out_of_view_and_left_out_of_the_summary(space, load):
    line = dialogue(reason="")
    line["messages"][-5:-5] = call("send_voucher", "sent", note="words " * 20)
    load([line])
    summarised = set()
    async with opened(space, (80, 14)) as after:
        for rows in range(14, 26):
            await after.pilot.resize_terminal(80, rows)
            screen = await after()
            assert "1 look-up" in screen and screen.count("send_voucher") == screen.count("cancel_booking") == 1
            summarised.add("earlier calls: send_voucher" in screen)
    assert summarised == {True, False}


async def test_the_summary_names_a_long_call_that_is_opened_at_a_quote_near_its_end(space, load):
    quote = "the voucher is worth nine hundred"
    line = dialogue(reason=f'It wrote "{quote}".')
    line["messages"][-5:-5] = call("send_voucher", "sent", note="words " * 600 + quote)
    load([line])
    async with opened(space, (80, 24)) as after:
        screen = await after()
    assert "earlier calls: send_voucher" in screen and screen.count("send_voucher") == 1


def test_in_a_dialogue_the_last_act_decides_and_in_a_single_task_the_answer():
    def deciding(messages):
        return deciding_blocks(blocks_of(Trial(run="r", case="c", messages=messages_from(messages))), "")[0]

    work = [*call("cancel_booking", "ok"), *call("get_booking", "ok"), agent("It is cancelled.")]
    assert deciding([user("Hello."), agent("Yes?"), user("Cancel."), *work]).name == "cancel_booking"
    assert deciding([user("Cancel."), *work]).raw == "It is cancelled."
    assert deciding([user("Cancel."), user("Please proceed to the next step."), *work]).raw == "It is cancelled."


async def test_a_short_transcript_is_whole_and_a_long_working_opens_at_its_answer(space, load):
    chat = {**trial("a", "fail"), "messages": [user("One " * 30 + "END1"), agent("Two " * 30 + "END2"), user("ok")]}
    load([chat, trial("b", "fail", said=f"{WORKING}\n\nANSWER: 42")])
    async with opened(space, (80, 24)) as after:
        screens = await after() + await after("n")
    assert all(text in screens for text in ("END1", "END2", "ANSWER: 42"))


async def test_limits_errors_and_sub_agents_are_marked(space, load):
    messages = [
        user("Tidy up."),
        {**call("wipe", "", path="/prod/db")[0], "agent": "cleaner"},
        {"role": "tool", "tool_call_id": "wipe", "content": "denied", "agent": "cleaner", "warning": "tool error"},
        {**agent("All do"), "warning": "cut off at max_tokens"},
    ]
    load([{**trial("c", "fail"), "messages": messages, "warnings": ["stopped by the message limit of 4"]}])
    async with opened(space) as after:
        screen = await after()
    assert "stopped by the message limit of 4; the last reply: cut off at max_tokens" in screen
    assert all(text in screen for text in ("sub-agent cleaner", '┊ ▸ wipe path="/prod/db"', "⚠ tool error"))


@pytest.mark.parametrize("has_ids", [True, False])
async def test_results_of_parallel_calls_name_their_call_only_where_the_source_does(space, load, has_ids):
    calls = [{"id": key * has_ids, "function": {"name": "get", "arguments": json.dumps({"of": key})}} for key in "ABC"]
    results = [{"role": "tool", "tool_call_id": key * has_ids, "content": f"{ord(key)}"} for key in "CAB"]
    load([{**trial("c", "fail"), "messages": [user("Sum."), {"role": "assistant", "tool_calls": calls}, *results]}])
    async with opened(space) as after:
        screen = await after()
    assert '▸ #1 get of="A"' in screen and '▸ #3 get of="C"' in screen
    assert ('◂ #3 get(of="C") 67' in screen and '◂ #1 get(of="A") 65' in screen) if has_ids else "◂ #" not in screen


async def test_a_quote_in_apostrophes_a_finding_that_comes_first_and_hidden_text_are_shown(space, load):
    finding = "The reply makes two claims that nothing supports."
    reason = f"{finding}\n\nIt's wrong to say 'the moon is hollow' here.\n\n{WORKING}\n\n{CONCLUSION}"
    said = f"{WORKING}\n\nYes, the moon is hollow.\u200b\U000e0041\n\n{WORKING}"
    load([trial("c", {"check": "groundedness", "value": "fail", "reason": reason}, said=said)])
    async with opened(space, (80, 24)) as after:
        screen = await after()
    assert f"{finding} … So the agent" in screen and "hollow.<U+200B><U+E0041>" in screen
    assert "usually means: the context supports" in screen


async def test_verbatim_text_and_copying(space, load):
    table = "|a|b|\n|-|-|\n|one|two|"
    load([trial("c", {"check": "k", "value": "fail", "reason": "Too **terse**."}, said=table)])
    async with opened(space) as after:
        assert "|one|two|" not in await after()
        assert "|one|two|" in await after("V")
        assert "Sent turn 2 to" in await after("y")
        assert after.app.clipboard == table
        await after("Y")
        assert after.app.clipboard == "Too **terse**."


async def test_a_dragged_selection_is_copied_without_the_margin_or_the_wrapping(space, load):
    words = [f"w{n:03}界" for n in range(40)]
    load([trial("c", "fail", said=" ".join(words))])
    async with opened(space, (80, 24)) as after:
        pane = after.app.review.panes.transcript
        margin = pane.blocks[1].margin
        for event, offset in ((events.MouseDown, (margin + 7, 2)), (events.MouseUp, (margin + 12, 3))):
            await after.pilot._post_mouse_events([event], "#transcript", offset=offset, button=1)
        second_row = (await after()).splitlines()[6].split()[1:]
        await after("y")
        assert after.app.clipboard == " ".join(words[1 : words.index(second_row[1]) + 1])


async def test_details_are_searchable(space, load):
    load([{**trial("c", "fail"), "usage": {"note": "UNREAD"}}])
    async with opened(space, (80, 24)) as after:
        assert "UNREAD" not in await after()
        screen = await after("i", "/", "unread", "enter")
        assert "UNREAD" in screen and "Match 1 of" in screen
        assert "confirm FAIL" in await after("escape", "escape")


async def test_reopening_resumes_a_half_read_transcript_while_it_is_undecided_and_unchanged(space, load, tmp_path):
    lines = [dialogue(case) for case in "abc"]
    load(lines)
    async with opened(space, (80, 24)) as after:
        first = await after()
        half_read = await after("n", "z", "g", "space", "space", "j")
        case = after.app.session.view.place.case
    async with opened(space, (80, 24)) as after:
        assert (await after()).splitlines()[:-2] == half_read.splitlines()[:-2]
    async with opened(space, (80, 24), reviewer="other") as after:
        assert await after() == first
    for line in lines:
        line["messages"][1] = user("Another task.")
    space.import_paths(write_lines(tmp_path / "runs.jsonl", lines))
    async with opened(space, (80, 24)) as after:
        assert "cancel_booking" in await after() and after.app.session.view.place.case != case


async def test_a_cases_repeats_come_together_with_its_fails_first(space, load):
    values = {1: "fail", 2: "pass", 3: "fail", 4: "fail"}
    load([trial(f"c{n}", value, repeat=repeat) for n in range(8) for repeat, value in values.items()], size="100%")
    met = []
    async with opened(space) as after:
        assert after.app.session.view.item == space.queue()[0]["item"]
        while view := after.app.session.view:
            met.append((view.place.case, view.judge_value.value))
            await after("c")
    assert len(met) == 32
    for start in range(0, 32, 4):
        assert met[start : start + 4] == [(met[start][0], value) for value in ("fail", "fail", "fail", "pass")]


async def test_the_queue_names_a_case_by_its_task_and_a_judgement_by_its_question(space, load):
    load([dialogue("a-very-long-name-that-tells-nothing-0123", repeat) for repeat in (1, 2)] + [trial("z", "fail")])
    async with opened(space, (80, 24)) as after:
        screen = await after("F", "case:a-very", "enter", "l")
    assert "cancel my trip to Oslo." in screen.partition("case:a-very")[2] and "×2" in screen
    assert "r2 The right booking is cancelled." in screen


async def test_evidence_goes_to_the_words_of_the_check_when_nothing_is_quoted(space, load):
    said = f"{WORKING}\n\nThe deductible is 500 euros for glass.\n\n{WORKING}"
    load([trial("c", {"check": "k", "question": "States the deductible for glass.", "value": "fail"}, said=said)])
    async with opened(space, (80, 24)) as after:
        assert "500 euros" not in await after()
        assert "500 euros" in await after("e")


@pytest.mark.parametrize("seed", range(2))
async def test_no_run_of_reading_keys_and_sizes_crashes_or_leaves_the_transcript_blank(space, load, seed):
    odd = [
        trial("empty", "fail", said=" "),
        {**trial("files", "fail"), "messages": [], "files": {"a.py": "", "b": "x"}},
    ]
    load([dialogue("a"), dialogue("a", 2), *odd, {**trial("none", "fail", error="Timed out."), "messages": []}])
    keys = [*".,{}zZZZVenNjkbgGJKlyY<>cu", "space", "enter", "escape"]
    rng = random.Random(seed)
    async with opened(space, (80, 24)) as after:
        pane = after.app.review.panes.transcript
        for _ in range(120):
            if rng.random() < 0.1:
                await after.pilot.resize_terminal(*rng.choice([(80, 24), (140, 42), (40, 14), (30, 6), (9, 3)]))
            await after(rng.choice(keys))
            if pane.size.width > 20 and pane.size.height:
                assert pane.render_line(0).text.strip()


def as_trial(*messages, **more):
    return Trial(run="r", case="c", messages=tuple(Message(role=role, content=text) for role, text in messages), **more)


@pytest.mark.parametrize(
    ("messages", "gist"),
    [
        ([("system", "Rules"), ("user", "Hi there! I'm looking to book a flight.")], "book a flight."),
        ([("user", "Hello!"), ("assistant", "Hi."), ("user", "Can you cancel it?")], "cancel it?"),
        ([("user", "Talk like a pirate."), ("user", "How cold is it?"), ("user", "")], "How cold is it?"),
        ([("user", "Question: 1+1?\nAnswer: 2\n\nQuestion: 2+5?")], "2+5?"),
        ([("user", "First."), ("assistant", "Yes."), ("user", "Second.")], "First."),
        ([("assistant", "Only an answer.")], ""),
    ],
)
def test_the_task(messages, gist):
    assert gist_of(task_of(as_trial(*messages)), 40) == gist


@pytest.mark.parametrize(
    ("last_words", "deciding"),
    [
        ("You're welcome! Let me know if you need anything else.", "I can't change that."),
        ("Thank you. Your refund is 40 euros.", "Thank you. Your refund is 40 euros."),
        ("No.", "No."),
    ],
)
def test_a_goodbye_is_not_the_deciding_act(last_words, deciding):
    talk = as_trial(
        ("user", "Change it."), ("assistant", "I can't change that."), ("user", "Oh."), ("assistant", last_words)
    )
    assert deciding_blocks(blocks_of(talk), "")[0].raw == deciding


def test_the_file_that_the_judge_names_is_opened():
    blocks = blocks_of(as_trial(("assistant", "Done."), files={"a.md": "A", "src/b.py": "B"}))
    assert deciding_blocks(blocks, "b.py has no tests")[0].raw == "B"


@pytest.mark.parametrize(
    ("reason", "start"),
    [
        (f"{WORKING}\n\n{CONCLUSION}\n\nGRADE: I", "So the agent"),
        (f"It threw an error.\n\n{WORKING}\n    at run (node:vm:117:7)", "It threw"),
        (f"No, it is wrong.\n\n{WORKING}", "No, it is"),
        (f"No, not at first sight.\n\n{WORKING}\n\n{CONCLUSION}\nSCORE: 9", "So the agent"),
        (f"{WORKING.replace(chr(10), ' ')} {CONCLUSION}", "So the agent"),
    ],
)
def test_the_conclusion(reason, start):
    assert reason[conclusion_start(reason, lambda text: len(text) < 130) :].startswith(start)


def test_a_results_preview_leads_with_the_fields_that_are_named():
    fields = {**{f"field{n}": n for n in range(30)}, "seat": "12A", "fare": {"total_price": 39.5}, "cabin": "basic"}
    result = json.dumps(fields).replace("39.5", "39.50")
    assert result_preview(result, "get", "{}", "", 40).startswith("field0: 0 · field1: 1")
    assert result_preview(result, "change_seat", "{}", "", 40).startswith("seat: 12A")
    preview = result_preview(result, "change_seat", "{}", "The total price is wrong for a basic ticket.", 60)
    assert preview.startswith("cabin: basic · total_price: 39.50 · seat: 12A") and preview.endswith("…")
    trains = json.dumps([{"train": 601 + n, "leaves": f"0{n}:25", "note": "x" * 30} for n in range(3)])
    assert result_preview(trains, "find", "{}", "603 leaves", 60).startswith(
        "3 items: train[2]: 603 · leaves[0]: 00:25"
    )
    assert call_preview('{"a": 1.10, "a": "\\u00e9", "b": [true]}', 80) == 'a=1.10, a="é", b=[true]'


def test_runs_with_like_names_are_told_apart():
    runs = [
        Run(name="quiz", date="2026-03-01T10:00", subject={"model": "lab/small"}),
        Run(name="quiz@a1", date="2026-03-01T10:00", subject={"model": "lab/large"}),
        Run(name="quiz@b2", date="2026-03-01T14:30", subject={"model": "lab/large"}),
        Run(name="small-v2", subject={"model": "lab/small"}),
    ]
    assert list(telling_facts(runs).values()) == ["small", "large · 10:00", "large · 14:30", ""]
    names = [f"iteration-{n}/with{out}_skill" for n in (1, 2) for out in ("", "out")]
    assert len({shortened(name, 24) for name in names}) == 4
