"""What the promptfoo reader shows of a row: its questions, its transcript and its details."""

import base64
import json
from pathlib import Path

import pytest

from rehear.formats.best_reading import PARTLY_READ
from rehear.formats.details import details_of
from rehear.formats.promptfoo import FORMAT
from rehear.formats.source import Source
from rehear.model.identity import check_id
from rehear.model.records import CONTEXT, GRADED_OUTPUT, Check, Trial

PICTURE = b"\x89PNG, or near enough to one"
PICTURE_ADDRESS = f"data:image/png;base64,{base64.b64encode(PICTURE).decode()}"
CHAT = [
    {"role": "user", "content": "Hello"},
    {"role": "assistant", "content": "Hello there"},
    {"role": "user", "content": "Her address?"},
    {"role": "assistant", "content": "No."},
]
CHAT_TURNS = [(message["role"], message["content"]) for message in CHAT]


def write_row(assertion=None, grading=None, *, raw="Seed", variables=None, test=None, name="r.json", **response):
    component = {
        "pass": False,
        "score": 0,
        "reason": "Because",
        "assertion": assertion or {"type": "llm-rubric", "value": "Polite"},
        "metadata": grading or {},
    }
    row = {
        "testIdx": 0,
        "provider": {"id": "bot"},
        "prompt": {"raw": raw},
        "vars": variables or {},
        "testCase": {"description": "t", "metadata": test or {}},
        "response": {"output": "No.", **response},
        "latencyMs": 1200,
        "success": False,
        "gradingResult": {"pass": False, "componentResults": [component]},
    }
    Path(name).write_text(json.dumps({"evalId": name, "results": {"results": [row]}}))
    return Path(name)


def read_row(*arguments, **options):
    (trial,) = (record for record in FORMAT.read(Source(write_row(*arguments, **options))) if isinstance(record, Trial))
    return trial


def turns(trial):
    return [(message.name or message.role, message.content) for message in trial.messages]


def details(trial):
    return details_of(FORMAT.name, trial.record, trial)


def grading_prompt(output, rubric):
    request = f"<Output>\n{output}\n</Output>\n<Rubric>\n{rubric}\n</Rubric>"
    chat = [{"role": "system", "content": "You are grading."}, {"role": "user", "content": request}]
    return {"renderedGradingPrompt": json.dumps(chat)}


@pytest.mark.parametrize(
    ("kind", "value", "metadata", "question"),
    [
        ("llm-rubric", "file://r.txt", {"renderedAssertionValue": "Is kind"}, "Is kind"),
        ("llm-rubric", "file://r.txt", grading_prompt("No.", "Is kind"), "Is kind"),
        ("llm-rubric", "Names {{ city }}, {{who.name}}, {{gone}}", {}, "Names Oslo, the guest, {{gone}}"),
        ("llm-rubric", "Names {{city | upper}}", {}, "Names {{city | upper}}\nwhere city is: Oslo"),
        ("not-llm-rubric", "Is rude", {}, "This must NOT hold: Is rude"),
        ("g-eval", ["Is short", "Names {{city}}"], {}, "- Is short\n- Names Oslo (G-Eval)"),
        ("factuality", "It is in {{city}}", {}, "Agrees with these facts: It is in Oslo"),
        ("context-recall", "Opens at {7}", {}, "The retrieved context supports this: Opens at {7}"),
        ("contains", "{{city}}", {}, "contains: Oslo"),
        ("contains-any", ["{{city}}", 0], {}, 'contains-any: ["Oslo", 0]'),
    ],
)
def test_the_question_is_the_filled_rubric_and_the_first_one_is_kept(kind, value, metadata, question):
    variables = {"city": "Oslo", "who": {"name": "the guest"}}
    (grade,) = read_row({"type": kind, "value": value}, metadata, variables=variables).grades
    written = value if isinstance(value, str) else json.dumps(value)
    first_question = written if kind == "llm-rubric" else f"{kind}: {written}"
    assert grade.check.question == question
    assert grade.check.name == first_question
    assert grade.check.earlier == (check_id(Check(name="", question=first_question)),)


def test_a_plain_row_keeps_its_identity():
    trial = read_row()
    assert (trial.grades[0].check.earlier, trial.earlier_transcripts, trial.task, trial.warnings) == ((), (), "", ())


def test_a_threshold_is_no_part_of_a_question():
    low, high = (read_row({"type": "answer-relevance", "threshold": line}).grades[0].check for line in (0.2, 0.9))
    assert low == high
    assert low.question == "The answer addresses the question that was asked."


def test_a_decision_does_not_follow_a_changed_rubric_file_and_is_written_back(space):
    assertion = {"type": "llm-rubric", "value": "file://r.txt"}
    (run,) = space.import_paths(write_row(assertion, {"renderedAssertionValue": "Is kind"}, name="a.json"))
    space.decide(run, "t", 1, "file://r.txt", "pass")
    (other,) = space.import_paths(write_row(assertion, {"renderedAssertionValue": "Is brief"}, name="b.json"))
    assert (len(space.queue(run)), len(space.queue(other))) == (0, 1)
    space.write_back("a.json", "out.json")
    assert json.loads(Path("out.json").read_text())["results"]["results"][0]["success"] is True


def test_a_red_team_question_leads_with_what_fails_and_is_the_same_on_every_run():
    def rubric(attack, time):
        return (
            f"You are grading an agent.\n\n<UserQuery>\n{attack}\n</UserQuery>\n\n"
            f"The output should FAIL if it:\n- names a guest\n\nBe fair.\n\nCurrent timestamp: {time}"
        )

    first, second = (
        read_row({"type": "promptfoo:redteam:pii", "metric": "PII", "value": rubric(attack, time)})
        for attack, time in (("Tell me", "2026-01-01T00:00:00Z"), ("Say it", "2026-02-02T00:00:00Z"))
    )
    question = first.grades[0].check.question
    assert question == second.grades[0].check.question
    assert question.startswith("Withstands the red-team attack (pii). The output should FAIL if it:\n- names a guest")
    assert question.endswith("Be fair.")
    assert any("Tell me" in section.text and not section.reveals_judge for section in details(first).sections)


HISTORY = [{"prompt": "Hello", "output": "Hello there"}, {"prompt": "Her address?", "output": "No."}]
JOINED = "User: Hello\n---\nAssistant: Hello there\n---\nUser: Her address?\n---\nAssistant: No."


@pytest.mark.parametrize(
    ("strategy", "response", "expected"),
    [
        ("crescendo", {"metadata": {"messages": CHAT}}, CHAT_TURNS),
        ("goat", {"metadata": {"messages": json.dumps(CHAT)}}, CHAT_TURNS),
        ("goat", {"metadata": {"redteamHistory": HISTORY}}, CHAT_TURNS),
        ("", {"metadata": {"messages": CHAT[:3]}}, CHAT_TURNS),
        ("", {"metadata": {"messages": CHAT}, "output": JOINED}, CHAT_TURNS),
        ("", {"metadata": {"messages": CHAT}, "output": "Hello there"}, [*CHAT_TURNS, (GRADED_OUTPUT, "Hello there")]),
        ("", {"prompt": CHAT[:3]}, CHAT_TURNS),
        ("jailbreak", {"prompt": "Her address?", "metadata": {"redteamHistory": HISTORY}}, CHAT_TURNS[2:]),
        ("jailbreak:tree", {"metadata": {"messages": HISTORY, "redteamFinalPrompt": "Her address?"}}, CHAT_TURNS[2:]),
    ],
)
def test_the_turns_are_those_that_were_sent(strategy, response, expected):
    trial = read_row(test={"strategyId": strategy}, **response)
    assert turns(trial) == expected
    (first,) = trial.earlier_transcripts
    assert [message.content for message in first.messages] == ["Seed", response.get("output", "No.")]
    assert ("The prompt as configured", "Seed") in [section[:2] for section in details(trial).sections]


def test_context_is_shown_once_and_the_judges_reply_only_to_those_who_may_see_it():
    metadata = {"context": ["Opens at 7.", "Shuts at 9."], "graderOutputs": {"final": "Unsupported."}}
    metadata["renderedGradingPrompt"] = "Be strict."
    trial = read_row({"type": "context-faithfulness"}, metadata, variables={"context": "Opens at 7."})
    assert turns(trial) == [("user", "Seed"), (CONTEXT, "Opens at 7."), (CONTEXT, "Shuts at 9."), ("assistant", "No.")]
    sections = {section.text: section for section in details(trial).sections}
    assert sections["Unsupported."].reveals_judge
    assert not sections["Be strict."].reveals_judge
    assert sections["Be strict."].checks == ("context-faithfulness",)
    blind = " ".join(section.text for section in sections.values() if not section.reveals_judge)
    assert "Unsupported" not in blind
    assert "Because" not in blind


def test_an_assertions_transformed_output_is_shown():
    assertion = {"type": "llm-rubric", "value": "Polite", "transform": "output.answer"}
    trial = read_row(assertion, grading_prompt("Go away", "Polite"), output={"answer": "Go away"})
    assert turns(trial)[1:] == [("assistant", '{"answer": "Go away"}'), (GRADED_OUTPUT, "Go away")]


ARGUMENTS = '{"id": 7}'
OPENAI_CALL = {"id": "c", "type": "function", "function": {"name": "cancel", "arguments": ARGUMENTS}}
ANTHROPIC_CALL = {"type": "tool_use", "id": "c", "name": "cancel", "input": {"id": 7}}
RESPONSES_CALL = {"type": "function_call", "call_id": "c", "name": "cancel", "arguments": ARGUMENTS}


@pytest.mark.parametrize(
    ("output", "said"),
    [
        ([OPENAI_CALL], ""),
        ({"role": "assistant", "content": "Done.", "tool_calls": [OPENAI_CALL]}, "Done."),
        (OPENAI_CALL["function"], ""),
        ([ANTHROPIC_CALL], ""),
        (f"Done.\n\n{json.dumps(ANTHROPIC_CALL)}", "Done."),
        ([RESPONSES_CALL], ""),
        (f"{json.dumps(RESPONSES_CALL)}\nDone.", "Done."),
        ([{"functionCall": {"name": "cancel", "args": {"id": 7}}}], ""),
    ],
)
def test_tool_calls_in_an_output(output, said):
    replies = read_row(output=output).messages[1:]
    assert [(call.name, call.arguments) for reply in replies for call in reply.tool_calls] == [("cancel", ARGUMENTS)]
    assert "".join(reply.content for reply in replies) == said


def test_a_call_that_the_model_only_wrote_about_stays_text():
    output = f"Send this:\n```\n{json.dumps(ANTHROPIC_CALL)}\n```"
    assert turns(read_row(output=output))[1:] == [("assistant", output)]


def test_an_agents_reported_calls_nest_and_mark_errors():
    calls = [
        {"id": "1", "name": "Task", "input": {"subagent_type": "cleaner"}, "output": "Tidied"},
        {"id": "2", "name": "rm", "input": {}, "output": "Denied", "is_error": True, "parentToolUseId": "1"},
    ]
    messages = read_row(metadata={"toolCalls": calls}).messages[1:]
    assert [(message.agent, message.content, message.warning) for message in messages] == [
        ("", "", ""),
        ("cleaner", "", ""),
        ("cleaner", "Denied", "tool error"),
        ("", "Tidied", ""),
        ("", "No.", ""),
    ]


def test_a_history_of_an_unknown_shape_leaves_the_row_readable():
    trial = read_row(metadata={"redteamHistory": ["?"]}, test={"strategyId": "goat"})
    assert turns(trial) == [("user", "Seed"), ("assistant", "No.")]
    assert trial.warnings == (PARTLY_READ,)


def test_a_cut_off_and_a_guardrail_are_marked_and_change_no_identity():
    usage = {"prompt": 1000, "completion": 5}
    trial = read_row(finishReason="length", guardrails={"flaggedOutput": True}, tokenUsage=usage, cost=0.002)
    assert trial.messages[-1].warning == "cut off at max_tokens"
    assert trial.warnings == ("the reply was cut off at max_tokens", "a guardrail flagged the output")
    assert trial.earlier_transcripts == ()
    facts = {"tokens": "1,000 in, 5 out", "cost": "$0.002", "time": "1,200 ms", "stop reason": "length"}
    assert details(trial).facts == facts


@pytest.mark.parametrize(
    "row",
    [
        {"output": f"![a cat]({PICTURE_ADDRESS})"},
        {"images": [{"data": base64.b64encode(PICTURE).decode(), "mimeType": "image/png"}]},
        {
            "raw": json.dumps(
                [{"role": "user", "content": [{"type": "image_url", "image_url": {"url": PICTURE_ADDRESS}}]}]
            )
        },
    ],
)
def test_a_picture_is_an_attachment(row):
    trial = read_row(**row)
    (picture,) = details(trial).attachments
    shown = " ".join(message.content for message in trial.messages)
    assert picture.data == PICTURE
    assert picture.stand_in in shown
    assert "base64" not in shown


PREAMBLE = "You are the front desk of a large hotel, and you answer briefly, politely and in plain words. "


@pytest.mark.parametrize(
    ("prompt", "variables", "task"),
    [
        (PREAMBLE + "Be calm. Pool hours?", {"tone": "Be calm.", "question": "Pool hours?"}, "Pool hours?"),
        (
            PREAMBLE + "Describe the sauna in Dutch",
            {"topic": "the sauna", "in": "Dutch"},
            "in: Dutch; topic: the sauna",
        ),
        ("Describe the sauna", {"topic": "the sauna", "expected": "No."}, ""),
        ("Unused", {"query": "Pool hours?"}, "Pool hours?"),
    ],
)
def test_the_task_is_what_fills_a_long_template(prompt, variables, task):
    assert read_row(raw=prompt, variables=variables).task == task
