"""What the DeepEval reader shows of a test case: its questions, its transcript and its details."""

import base64
import json
from pathlib import Path

import pytest

from rehear.formats.deepeval import FORMAT
from rehear.formats.details import details_of
from rehear.formats.source import Source
from rehear.model.identity import check_id
from rehear.model.records import CONTEXT, Check


def metric(name, *steps, **fields):
    return {"name": name, "success": False, "reason": "Because", "verboseLogs": " \n \n".join(steps), **fields}


def g_eval(criteria, steps, bands="None", name="Tone [GEval]"):
    listed = ",\n    ".join(f'"{step}"' for step in steps)
    return metric(
        name, f"Criteria:\n{criteria}", f"Evaluation Steps:\n[\n    {listed}\n]", f"Rubric:\n{bands}", "Score: 0.125"
    )


def case(*metrics, **fields):
    return {"name": "t", "input": "Q", "actualOutput": "A", "metricsData": metrics or [metric("Bias")], **fields}


def write_cases(*test_cases):
    Path("run.json").write_text(json.dumps({"testCases": test_cases}))
    return Path("run.json")


def read_cases(*test_cases):
    return list(FORMAT.read(Source(write_cases(*test_cases))))[1:]


def read_case(*metrics, **fields):
    return read_cases(case(*metrics, **fields))[0]


def outline(trial):
    """Each turn's agent, its speaker, and its text or the tool that it calls."""
    return [
        (turn.agent, turn.name or turn.role, turn.content or f"{turn.tool_calls[0].name}()") for turn in trial.messages
    ]


def details(trial):
    return details_of(FORMAT.name, trial.record, trial)


def dag_node(kind, level, body):
    return f"______\n| {kind} | Level == {level} |\n******\nLabel: None\n\n{body}\n"


DAG = metric(
    "Format [DAG]",
    dag_node("TaskNode", 0, "Instructions:\nList the headings.\n\nHeadings:\nIntro"),
    dag_node("BinaryJudgementNode", 1, "Criteria:\nAre there three?\n\nVerdict: True\nReason: Yes"),
    dag_node("NonBinaryJudgementNode", 2, "Criteria:\nIn order?\n\nVerdict: No\nReason: No"),
)


@pytest.mark.parametrize(
    ("given", "question"),
    [
        (g_eval("Is polite.", ["Made up on this run."]), "Is polite."),
        (g_eval("None", ['Look for "idiot".', "Be fair."]), '1. Look for "idiot".\n2. Be fair.'),
        (g_eval("Is polite.", ["x"], "0-4: Rude\n5-10: Kind"), "Is polite.\n\nScores:\n0-4: Rude\n5-10: Kind"),
        (
            DAG,
            "Passes Format [DAG], a decision tree that first asks: Are there three?\nBefore that: List the headings.",
        ),
        (metric("Role Adherence", "Chatbot Role:\nA clerk", "Turns:\n[]"), "The agent stays in this role: A clerk"),
        (metric("Contextual Relevancy", "Verdicts:\n[]"), "The retrieved context is relevant to the question."),
    ],
)
def test_the_question_is_what_the_author_wrote_and_the_first_one_is_kept(given, question):
    (grade,) = read_case(given).grades
    assert (grade.check.name, grade.check.question) == (given["name"], question)
    assert grade.check.earlier == (check_id(Check(name="", question=given["name"])),)


def test_a_trees_question_is_whole_when_it_has_headings_of_its_own():
    criteria = "Is it tidy?\n\nRules:\nNo tabs."
    node = dag_node("ConversationalBinaryJudgementNode", 0, f"Criteria:\n{criteria}\n\nVerdict: True\nReason: Yes")
    assert read_case(metric("Tidy", node)).grades[0].check.question.endswith(criteria)


def test_a_metric_that_crashed_takes_the_rubric_of_the_others():
    crashed = case(metric("Tone [GEval]", error="429"), name="u")
    assert read_cases(case(g_eval("Is polite.", ["x"])), crashed)[1].grades[0].check.question == "Is polite."


def test_two_metrics_that_read_alike_stay_two_questions():
    first, second = read_case(g_eval("Is right.", ["x"], name="A"), g_eval("Is right.", ["y"], name="B")).grades
    assert check_id(first.check) != check_id(second.check)


def test_a_decision_outlives_new_steps_but_not_new_criteria(space):
    space.import_paths(write_cases(case(g_eval("Is polite.", ["x"]), expectedTools=["look"])))
    space.decide("run", "t", 1, "Tone [GEval]", "pass")
    space.write_back("run.json", "out.json")
    assert json.loads(Path("out.json").read_text())["testCases"][0]["success"] is True
    for criteria, open_items in (("Is polite.", 0), ("Is brief.", 1)):
        space.import_paths(write_cases(case(g_eval(criteria, ["y"]), expectedTools=["look"])))
        assert len(space.queue()) == open_items


def test_the_steps_are_open_to_a_blind_reviewer_and_the_logs_are_not():
    found = details(read_case(g_eval("Is polite.", ["Look."]), completionTime=1.5, userDescription="A guest"))
    assert [section.text for section in found.sections if not section.reveals_judge] == ["1. Look.", "A guest"]
    assert any("Score: 0.125" in section.text and section.checks == ("Tone [GEval]",) for section in found.sections)
    assert found.facts == {"time": "1.50 s"}


def test_a_plain_test_case_keeps_its_evidence():
    trial = read_case(retrievalContext=["One", "Two"], toolsCalled=[{"name": "look", "output": "Seen"}])
    assert [text for _, _, text in outline(trial)] == ["Q", "One\n\nTwo", "look()", "Seen", "A"]
    assert trial.earlier_transcripts == ()


def test_known_context_and_expected_tools_are_told_apart():
    expected = [{"name": "look", "inputParameters": {"at": 1}}]
    trial = read_case(context=["True"], retrievalContext=["Found"], expectedOutput="B", expectedTools=expected)
    assert outline(trial)[1:3] == [("", "context known to be true", "True"), ("", CONTEXT, "Found")]
    assert trial.reference == 'B\n\nExpected tools:\nlook({"at": 1})'
    (first,) = trial.earlier_transcripts
    assert ([turn.content for turn in first.messages], first.reference) == (["Q", "True\n\nFound", "A"], "B")


def test_a_conversation_has_each_turns_context_and_calls_in_order():
    turns = [
        {"role": "user", "content": "Hours?", "retrievalContext": ["7 to 9"]},
        {"role": "assistant", "content": "Sorry.", "toolsCalled": [{"name": "look", "output": {"isError": True}}]},
    ]
    trial = read_case(name=None, input=None, actualOutput=None, turns=turns, scenario="A guest wants a swim")
    assert [text for _, _, text in outline(trial)] == ["Hours?", "7 to 9", "look()", '{"isError": true}', "Sorry."]
    assert (trial.messages[3].warning, trial.task) == ("tool error", "A guest wants a swim")
    assert trial.case.startswith("7-to-9-")


def test_mcp_calls_come_from_the_logs():
    result = "CallToolResult(meta=None, content=[TextContent(type='text', text='It\\'s 3', meta=None)], isError={})"
    used = (
        "MCP Primitives Used: \n\nMCP Tools Called:\n[\n"
        f"    MCPToolCall(name='add', args={{'a': {{'b': 1}}}}, result={result.format(False)}),\n"
        f"    MCPToolCall(name='sum', args={{}}, result={result.format(True)})\n]"
    )
    _, call, answer, _, failure, _ = read_case(metric("MCP Use", "MCP Primitives Available: ", used)).messages
    assert (call.tool_calls[0].name, call.tool_calls[0].arguments) == ("add", '{"a": {"b": 1}}')
    assert (answer.content, answer.warning, failure.warning) == ("It's 3", "", "tool error")


def span(name, parent, start, **fields):
    return {"uuid": name, "name": name, "parentUuid": parent, "startTime": f"T{start}", **fields}


def test_a_trace_nests_its_sub_agents_where_they_ran():
    asked = [{"role": "user", "content": "Q"}]
    reply = {"role": "AI", "content": "I will ask.", "tool_calls": [{"name": "wipe", "args": {}}]}
    trace = {
        "status": "ERRORED",
        "output": "A",
        "agentSpans": [span("main", None, 0), span("cleaner", "main", 3, input="Tidy", output="Tidied")],
        "llmSpans": [span("plan", "main", 2, input=asked, output=reply, inputTokenCount=9)],
        "retrieverSpans": [span("search", "main", 1, retrievalContext=["Found"])],
        "toolSpans": [span("wipe", "cleaner", 4, error="Denied", metricsData=[metric("Safety")])],
    }
    trial = read_case(trace=trace, retrievalContext=["Found"], toolsCalled=[{"name": "wipe"}])
    assert outline(trial) == [
        ("", "user", "Q"),
        ("", "assistant", "search()"),
        ("", CONTEXT, "Found"),
        ("", "assistant", "I will ask."),
        ("", "assistant", "cleaner()"),
        ("cleaner", "assistant", "wipe()"),
        ("cleaner", "wipe", "Denied"),
        ("", "cleaner", "Tidied"),
        ("", "assistant", "A"),
    ]
    assert (trial.messages[6].warning, trial.warnings) == ("tool error", ("its trace ended in an error",))
    found = details(trial)
    assert found.facts == {"tokens": "9 in"}
    assert ("Metrics of the span wipe", True) in [(section.title, section.reveals_judge) for section in found.sections]


def test_spans_that_are_each_others_parents_are_shown_once():
    trial = read_case(trace={"toolSpans": [span("a", "b", 0), span("b", "a", 1)]})
    assert [text for _, _, text in outline(trial)] == ["Q", "a()", "b()", "A"]


def test_a_picture_is_an_attachment_whatever_its_random_id():
    picture = {"dataBase64": base64.b64encode(b"nearly a real picture").decode(), "mimeType": "image/png"}
    first, second = (read_case(input=f"See [DEEPEVAL:IMAGE:{key}]now", imagesMapping={key: picture}) for key in "ab")
    (attachment,) = details(first).attachments
    assert attachment.data == b"nearly a real picture"
    assert first.messages[0].content == second.messages[0].content == f"See {attachment.stand_in} now"
