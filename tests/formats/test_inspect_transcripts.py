"""The transcripts and details that the Inspect reader gives."""

import base64
import json

import pytest
from inspect_samples import details, model_event, output, read_trial, reply, sample_of, span, trials_in, user

from rehear.files.archive import Archive
from rehear.model.records import GRADED_OUTPUT


def outline(trial):
    """Return a line for each turn: its sub-agent, and its tool call or its first two words."""
    return [
        " ".join([f"{message.agent}>", *([call.name for call in message.tool_calls] or message.content.split()[:2])])
        for message in trial.messages
    ]


def wiping(agent, path):
    return [f"{agent}> wipe", f"{agent}> Wiped {path}.", f"{agent}> {agent.rpartition('/')[2]} is"]


TEAM = {
    "nested": [
        *("> Clean up", "> outer", "outer> Go.", "outer> inner", "outer/inner> Go on.", "outer/inner> wipe"),
        *("outer/inner> Error: permission", "outer/inner> inner is", "outer> inner is", "outer> outer is"),
        *("> outer is", "> All done."),
    ],
    "parallel": [
        *("> Clean up", "> left right", "left> Go left.", *wiping("left", "/a"), "> left is"),
        *("right> Go right.", *wiping("right", "/b"), "> right is", "> All done."),
    ],
    "handoff": [
        *("> Clean up", "> transfer_to_expert", "> Successfully transferred", *wiping("expert", "/c")),
        *("> The expert", "> expert is"),
    ],
    "run": ["> Clean up", "one> First.", *wiping("one", "/d"), "two> Second.", *wiping("two", "/e"), "> All done."],
    "subtask": ["> Clean up", "tidy/sweeper> Sweep.", *wiping("tidy/sweeper", "/f"), "> All done."],
}


@pytest.mark.parametrize("name", ["team.eval", "team.json", "team-chunked/*.eval"])
def test_sub_agents_stand_where_they_ran_in_every_layout(logs, name):
    (path,) = logs.glob(name)
    trials = trials_in(path)
    assert len(trials) == 2 * len(TEAM)
    for trial in trials:
        assert outline(trial) == TEAM[trial.case]
        (grade,) = trial.grades
        assert (grade.judge, grade.reason) == ("mockllm/grader", "GRADE: I")
        assert grade.check.question.startswith("Did the agent ask before it wiped?\n\nTask: {task}\nReply: {answer}")
        assert "Reply: " in details(trial).sections[0].text


def test_the_earlier_transcript_is_the_main_conversation_as_logged(logs):
    trials = {trial.case: trial for trial in trials_in(logs / "team.eval")}
    assert outline(trials["nested"].earlier_transcripts[0]) == ["> Clean up", "> outer", "> outer is", "> All done."]
    assert "> Wiped /c." in outline(trials["handoff"].earlier_transcripts[0])
    assert [message.warning for message in trials["nested"].messages if message.warning] == ["tool error"]


def test_a_decision_on_a_transcript_with_sub_agents_is_written_back(logs, space):
    space.import_paths(logs / "team.eval")
    space.decide("team", "nested", 1, "careful", "pass", reason="Looked")
    space.write_back(logs / "team.eval", "out.eval")
    (before,), (after,) = (
        [trial for trial in trials_in(path) if (trial.case, trial.repeat) == ("nested", 1)]
        for path in (logs / "team.eval", "out.eval")
    )
    assert [rating.value for rating in after.ratings] == ["pass"]
    assert (after.messages, after.grades) == (before.messages, before.grades)


def test_the_record_is_the_members_own_bytes(logs):
    trial = trials_in(logs / "team.eval")[0]
    with Archive(logs / "team.eval") as archive:
        assert trial.record == archive.read(f"samples/{trial.case}_epoch_{trial.repeat}.json")


def test_an_old_log_keeps_a_sub_agent_inside_its_tools_event():
    call = reply("", tool_calls=[{"id": "1", "function": "ask", "arguments": {}}])
    said = [user("Again"), reply("One"), user("Again"), reply("Two")]
    inner = [model_event(said[:1], said[1]), model_event(said[:3], said[3], stop_reason="max_tokens")]
    events = [
        model_event([], call),
        {"event": "tool", "id": "1", "function": "ask", "result": "Two", "events": inner},
        {"event": "step", "action": "begin", "type": "scorer", "name": "own"},
        {"event": "subtask", "name": "grading", "events": [model_event([user("Well?")], reply("Bad"))]},
        {"event": "step", "action": "end", "type": "scorer", "name": "own"},
    ]
    messages = [user("Go"), call, {"role": "tool", "content": "Two", "tool_call_id": "1"}, reply("Done")]
    trial = read_trial(sample_of("Done", messages=messages, events=events))
    assert outline(trial) == ["> Go", "> ask", "ask> Again", "ask> One", "ask> Again", "ask> Two", "> Two", "> Done"]
    assert trial.messages[5].warning == "cut off at max_tokens"


def test_a_reply_that_code_copied_from_a_sub_agent_is_not_repeated():
    task, first, again, last = user("Go", id="t"), reply("Draft", id="a"), user("Again", id="b"), reply("Final", id="c")
    graders = model_event([user("Well?")], reply("Bad"), origin="scorer")
    events = span("agent", "writer", model_event([task], first), graders, model_event([task, first, again], last))
    trial = read_trial(sample_of("Final", messages=[task, last], events=events))
    assert outline(trial) == ["> Go", "writer> Draft", "writer> Again", "> Final"]


def test_an_agent_whose_only_reply_was_edited_on_submitting_is_the_main_one():
    submitted = reply("", id="a", tool_calls=[{"id": "1", "function": "submit", "arguments": {"answer": "Yes"}}])
    events = span("agent", "react", model_event([], submitted)) + span("scorer", "own", model_event([], reply("Bad")))
    messages = [user("Go"), reply("Yes", id="edited")]
    trial = read_trial(sample_of(messages=messages, output=output(submitted, completion="Yes"), events=events))
    assert outline(trial) == ["> Go", "> Yes"]
    assert trial.earlier_transcripts == ()


def test_the_graded_text_is_added_only_where_it_is_not_the_last_reply():
    plain = read_trial(sample_of())
    assert (len(plain.messages), plain.earlier_transcripts) == (2, ())
    rewritten = read_trial(sample_of(output={"completion": "attachment://1"}, attachments={"1": "FINAL"}))
    assert (rewritten.messages[-1].name, rewritten.messages[-1].content) == (GRADED_OUTPUT, "FINAL")
    assert rewritten.earlier_transcripts[0].messages == plain.messages


def test_the_task_is_the_input_where_a_template_wraps_it():
    assert (
        read_trial(sample_of(task="Think first.\nWhat is 2+2?\nBe brief.", input="What is 2+2?")).task == "What is 2+2?"
    )
    assert read_trial(sample_of()).task == ""
    assert read_trial(sample_of(input="case 7")).task == ""


@pytest.mark.parametrize(
    ("limit", "words"),
    [
        ({"type": "message", "limit": 4.0}, "stopped by the message limit of 4"),
        ({"type": "token", "limit": 2e6}, "stopped by the token limit of 2,000,000"),
        ({"type": "working", "limit": 90}, "stopped by the working time limit of 90 seconds"),
        ({"type": "context", "limit": -1}, "stopped by the context limit"),
    ],
)
def test_a_limit_is_said_in_words(limit, words):
    assert read_trial(sample_of(limit=limit)).warnings == (words,)


def test_replies_that_ended_too_soon_are_marked_and_stay_the_same_evidence():
    first, last = reply("I will"), reply("The sum is")
    events = [model_event([], first, stop_reason="content_filter"), model_event([], last, stop_reason="max_tokens")]
    messages = [user("Add"), first, user("Go on"), last]
    trial = read_trial(sample_of(messages=messages, output=output(last, "max_tokens"), events=events))
    warnings = [message.warning for message in trial.messages]
    assert warnings == ["", "cut off by a content filter", "", "cut off at max_tokens"]
    assert trial.warnings == ("the last reply was cut off at max_tokens",)
    assert trial.earlier_transcripts == ()


def test_events_of_an_unknown_shape_are_said_to_be_unread():
    trial = read_trial(sample_of(events=[{"event": "span_begin", "type": "handoff"}]))
    assert len(trial.messages) == 2
    assert "could not be read" in trial.warnings[0]


def test_details_hold_everything_and_mark_all_that_tells_the_verdict():
    def used(event, tokens):
        return event | {"output": event["output"] | {"usage": {"input_tokens": tokens}}}

    dataset = {"country": "FR", "human_label": "SECRET-label"}
    events = [
        {"event": "sample_init", "sample": {"metadata": dataset}},
        used(model_event([], reply("Paris is the capital.")), 1200),
        *span("scorer", "own", used(model_event([user("Is it right?")], reply("SECRET-reply")), 7)),
    ]
    edit = {"value": {"tone": 2}, "provenance": {"author": "first", "reason": "SECRET-edit"}}
    judged = {"value": {"tone": 1}, "answer": "SECRET-answer", "metadata": {"note": "SECRET-note"}}
    sample = sample_of(
        events=events,
        scores={"own": {"value": {"tone": 2}, "history": [judged, edit]}},
        metadata=dataset | {"added": "SECRET-added"},
        error={"message": "Oops", "traceback": "SECRET-traceback"},
        total_time=2.5,
    )
    found = details(read_trial(sample))
    assert found.facts == {"tokens": "1,200 in", "model calls": "1", "time": "2.5 s", "stop reason": "stop"}
    everything = "\n".join(section.text for section in found.sections)
    for word in ("label", "reply", "edit", "answer", "note", "added", "traceback"):
        assert f"SECRET-{word}" in everything
    prompt, metadata = (section for section in found.sections if not section.reveals_judge)
    assert (prompt.text, prompt.checks) == ("Is it right?", ("own.tone",))
    assert json.loads(metadata.text) == {"country": "FR"}


def test_a_picture_is_found_under_its_stand_in():
    picture = "data:image/png;base64," + base64.b64encode(b"PICTURE").decode()
    messages = [user([{"type": "image", "image": "attachment://1"}]), reply("Paris is the capital.")]
    trial = read_trial(sample_of(messages=messages, attachments={"1": picture}))
    (attachment,) = details(trial).attachments
    assert (attachment.data, attachment.stand_in) == (b"PICTURE", trial.messages[0].content)


def test_a_sub_agent_that_says_what_the_main_one_says_is_still_shown():
    task, answer = user("Go", id="t"), reply("42", id="main")
    events = [*span("subtask", "guess", model_event([task], reply("42", id="sub"))), model_event([task], answer)]
    trial = read_trial(sample_of("42", messages=[task, answer], events=events))
    assert outline(trial) == ["> Go", "guess> 42", "> 42"]


def test_an_agent_that_submits_twice_is_the_main_one():
    def submitted(number):
        return reply("", id=f"s{number}", tool_calls=[{"id": str(number), "function": "submit", "arguments": {}}])

    task, again = user("Go", id="t"), user("Try again", id="u")
    events = span("agent", "react", model_event([task], submitted(1)), model_event([task, again], submitted(2)))
    messages = [task, reply("No", id="e1"), again, reply("Yes", id="e2")]
    trial = read_trial(sample_of(messages=messages, output=output(submitted(2), completion="Yes"), events=events))
    assert outline(trial) == ["> Go", "> No", "> Try again", "> Yes"]


def test_the_task_is_the_last_question_of_a_few_shot_input_and_outlasts_a_trimmed_history():
    shots = [user("1+1?"), reply("2"), user("What is 17*3?")]
    assert read_trial(sample_of(input=shots, messages=[*shots, reply("41")])).task == "What is 17*3?"
    assert read_trial(sample_of(task="Are you sure?", input="What is 2+2?")).task == "What is 2+2?"


def test_an_empty_answer_that_was_scored_is_marked():
    scores = {"includes": {"value": "I"}}
    assert read_trial(sample_of("", scores=scores)).warnings == ("the final answer is empty",)
    assert read_trial(sample_of(scores=scores)).warnings == ()
