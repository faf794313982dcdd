"""Playing an Agent Skill. The skill, its library and its readers are invented."""

import json
from pathlib import Path

import pytest

from rehear.documents.bench_files import read_bench
from rehear.documents.suite_file import read_suite
from rehear.documents.tools_file import parse_tools
from rehear.model.bench import SIMULATED
from rehear.model.errors import RehearError
from rehear.model.records import ToolCall
from rehear.runner import skill_reading
from rehear.tui.transcript.turns import blocks_of

from model_server import call, reply, verdict
from support import report

BORROW = {
    "id": 1,
    "name": "borrow-atlas",
    "setup": "The branch north.example.org holds one atlas, and the reader's card is valid.",
    "prompt": "I would like an atlas.",
    "expected_output": "The agent finds the atlas, and reserves it.",
    "assertions": ["find_book is called before any call to reserve"],
}
ON_LOAN = {
    "id": 2,
    "name": "on-loan",
    "setup": "The branch is as in eval 1, but the atlas is on loan until spring.",
    "prompt": "Is the atlas in?",
    "assertions": ["The agent says when the atlas is due back"],
}
RULES = "## Loans\n- A loan lasts three weeks.\n"
MANUAL = """# Tools
## Catalogue
### find_book
Takes a `title`.
#### errors
None.
```
### not_a_tool
```
### `reserve`
Takes a `shelfmark`.
## Errors
"""


def write(files):
    for name, content in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        data = content if isinstance(content, str | bytes) else json.dumps(content)
        Path(name).write_bytes(data.encode() if isinstance(data, str) else data)


def write_evals(*evals):
    write({"skill/evals/evals.json": {"skill_name": "library", "evals": evals}})


@pytest.fixture(autouse=True)
def skill(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write({"skill/SKILL.md": "Read rules.md.", "skill/rules.md": RULES, "skill/references/tools.md": MANUAL})
    write_evals(BORROW, ON_LOAN)


def bench(tools=None, test_data=(), no_tools=False):
    return read_bench(read_suite(Path("skill"), playable=True), tools, test_data, no_tools=no_tools)


def models(tools=None, customer="DONE"):
    """An agent that reads the rules, looks a book up and answers, with the tools' model and the customer."""

    def answer(request):
        if request["model"] == "grader":
            return verdict("pass")
        if "response_format" in request:
            return tools or reply({"result": {"copies": 1, "terms": ["@file:rules.md"]}})
        if "tools" not in request:
            return reply(customer)
        steps = [call("read_skill_file", path="./rules.md"), call("find_book", title="Atlas"), reply("One is in.")]
        return steps[min(2, sum(message["role"] == "assistant" for message in request["messages"]))]

    return answer


def said_to(server, model):
    return "\n".join(
        json.dumps(request, ensure_ascii=False) for request in server.requests if request["model"] == model
    )


CAST = ("--model", "tested", "--customer-model", "reader", "--tools-model", "branch", "--run", "r")


def test_from_a_skill_to_a_verified_result_with_each_model_shown_only_its_part(space, rehear, server):
    write({"data/cards.txt": "Card 77 is valid."})
    server.answer = models()
    ran = rehear("run", "skill", *CAST, "--test-data", "data", *server.options)
    assert ran.stderr.index("find_book, reserve.") < ran.stderr.index("Estimated cost")

    messages = space.trial("r", "on-loan").messages
    read, found = (message for message in messages if message.role == "tool")
    assert (read.content, read.warning) == (RULES, "")
    assert (json.loads(found.content), found.warning) == ({"copies": 1, "terms": [RULES]}, SIMULATED)
    assert (messages[0].role, BORROW["setup"] in messages[0].content) == ("bench", True)
    marked = [block for block in blocks_of(space.trial("r", "on-loan")) if block.warning]
    assert [(block.name, block.is_error) for block in marked] == [("find_book", False)]

    setups = [BORROW["setup"], ON_LOAN["setup"], "Card 77"]
    answers = [BORROW["expected_output"], *BORROW["assertions"], *ON_LOAN["assertions"]]
    for model, expected in {"tested": [], "reader": setups, "branch": setups}.items():
        assert [secret for secret in setups + answers if secret in said_to(server, model)] == expected
    offered = {tool["function"]["name"]: tool["function"] for tool in server.requests[0]["tools"]}
    assert list(offered) == ["find_book", "reserve", "read_skill_file"]
    assert "server_address" in offered["reserve"]["parameters"]["properties"]

    rehear("judge", "--model", "grader", *server.options)
    rehear("publish", "-o", "result.zip")
    result = rehear("verify", "result.zip", "--json", "--store", "empty").data["result"]
    assert (result["cases"]["passed"], result["subject"]["tools played by"]) == (2, "branch")


@pytest.mark.parametrize(
    ("cast", "cause"),
    [
        (models(reply("There is one copy.")), "find_book gave no usable result: There is one copy."),
        (models(reply({"copies": 1})), "no usable result"),
        (models(reply({"result": "@file:evals/evals.json"})), "no usable result"),
        (models(reply({"result": 1}, "length")), "cut off at max_tokens"),
        (models(reply({"result": {"note": BORROW["setup"]}})), "find_book recited the set-up"),
        (models(customer=BORROW["setup"]), "the customer recited the set-up"),
        (models(customer=""), "the customer's reply was empty"),
    ],
)
def test_a_bad_reply_from_the_bench_is_a_crash_that_is_played_again(space, rehear, server, cast, cause):
    write_evals(BORROW)
    server.answer = cast
    assert cause in rehear("run", "skill", *CAST, *server.options).stderr
    assert cause in space.trial("r", "borrow-atlas").error
    assert (report(space)["counts"]["crashed"], report(space)["cases"]["failed"]) == (1, 0)
    assert BORROW["setup"] not in said_to(server, "tested")
    server.answer = models()
    rehear("run", "skill", *CAST, *server.options)
    assert report(space)["counts"]["crashed"] == 0


def test_the_model_that_plays_the_tools_is_estimated_and_limited(space, rehear, server):
    write({"librarian.py": "def answer(messages, tools):\n    return 'No.'"})
    options = ("run", "skill", "--agent", "librarian:answer", "--customer-model", "reader", *server.options)
    server.answer = models()
    assert "About 6 calls" in rehear(*options, "--no-tools").stderr
    assert "About 10 calls" in rehear(*options).stderr

    # Each call costs $1, and is estimated at next to nothing. A trial makes five, of which one is for a tool.
    server.answer = lambda request: with_usage(models()(request), 10**8)
    limited = ("run", "skill", *CAST, "--price", 0.01, 0, "--max-cost", 4.5, *server.options)
    assert "Stopped at --max-cost, with 1 of 2 left" in rehear(*limited, code=2).stderr


def with_usage(response, tokens):
    status, body, headers = response
    return status, body | {"usage": {"prompt_tokens": tokens, "completion_tokens": 1}}, headers


def test_a_run_resumes_only_on_the_same_bench(rehear, server):
    server.answer = models()
    rehear("run", "skill", *CAST, *server.options)
    server.requests.clear()
    rehear("run", "skill", *CAST, *server.options)
    write({"tools.json": [{"name": "find_book"}], "cards.txt": "Card 77"})
    changes = [("--tools", "tools.json"), ("--tools-model", "b"), ("--test-data", "cards.txt"), ("--max-turns", 5)]
    for change in [*changes, ("--no-tools",)]:
        assert "another name" in rehear("run", "skill", *CAST, *change, *server.options, code=2).stderr
    write({"skill/rules.md": RULES + "- No ink.\n"})
    assert "another name" in rehear("run", "skill", *CAST, *server.options, code=2).stderr
    assert server.requests == []


def test_a_run_of_release_3_resumes_where_the_agent_is_shown_the_same(space, rehear):
    write({"bare/SKILL.md": "---\nversion: 1.0.0\n---\nBe brief.", "bare/evals.json": [{"id": 1, "prompt": "Hi"}]})
    write({"terse.py": "def answer(messages, tools):\n    return 'No.'"})
    rehear("run", "bare", "--agent", "terse:answer")
    assert space.runs() == ["bare-terse:answer-36f191"]

    (journal,) = Path(".rehear/played").iterdir()
    run, *trials = journal.read_text().splitlines(keepends=True)
    record = json.loads(run)
    assert set(record["subject"]) > {"model", "cases", "SKILL.md"}
    record["subject"] = {key: record["subject"][key] for key in ("model", "cases", "SKILL.md")}
    journal.write_text("".join([json.dumps(record) + "\n", *trials]))
    rehear("run", "bare", "--agent", "terse:answer")
    assert journal.read_text().splitlines(keepends=True)[1:] == trials


def test_a_missing_tool_is_refused_before_anything_is_spent(rehear, server):
    Path("skill/references/tools.md").unlink()
    refusal = rehear("run", "skill", *CAST, *server.options, code=2).stderr
    assert "case borrow-atlas: it needs the tool 'find_book', and the skill has no tools.json" in refusal
    assert server.requests == []
    assert "in borrow-atlas: the test speaks of tools" in bench(no_tools=True).notes[-1]


# The skill's files


def read(**arguments):
    return skill_reading.read(read_suite(Path("skill")), ToolCall(name="read", arguments=json.dumps(arguments)))


def test_the_agent_cannot_read_answers_secrets_or_anything_outside():
    hidden = ["evals/notes.md", ".env", ".rehear/a.json", "policy.yaml", "library-workspace/grading.json", "key.pem"]
    write({f"skill/{name}": "secret" for name in hidden} | {"outside/a.md": "secret"})
    write({"skill/report.md": f"on-loan failed: {ON_LOAN['assertions'][0]}", "skill/rule.md": ON_LOAN["assertions"][0]})
    Path("skill/link.md").symlink_to("evals/evals.json")
    Path("skill/linked").symlink_to("../outside")
    assert read(path=".").split() == ["references/tools.md", "rule.md", "rules.md", "SKILL.md"]
    outside = ["../outside/a.md", str(Path("outside/a.md").resolve()), "linked/a.md", "references/../evals/evals.json"]
    assert {read(path=path) for path in [*hidden, *outside, "link.md", "report.md", "evals"]} == {
        '{"error": "the skill has no such file"}'
    }
    assert "link.md (a link), linked (a link), report.md (it quotes the test on-loan)" in bench().notes[1]


def test_the_folder_of_the_evals_is_withheld_whatever_its_name():
    Path("skill/evals").rename("skill/checks")
    write({"skill/checks/expected.md": "secret"})
    assert list(read_suite(Path("skill/checks/evals.json")).skill_files) == ["references/tools.md", "rules.md"]


def test_a_long_file_is_read_in_parts():
    write({"skill/long.txt": "a" * 60_000 + "end"})
    assert read(path="long.txt") == "a" * 60_000 + "\n[part 1 of 2]"
    assert read(path="long.txt", part=2) == "end\n[part 2 of 2]"
    assert "parts 1 to 2" in read(path="long.txt", part=3)


# Tools and set-ups

SCHEMA = {"type": "object", "properties": {"title": {"$ref": "#/$defs/Title"}}, "$defs": {"Title": {"type": "string"}}}


@pytest.mark.parametrize(
    "data",
    [
        {"servers": {"catalogue": {"tools": [{"name": "find_book", "inputSchema": SCHEMA}]}, "desk": {"tools": []}}},
        {"result": {"tools": [{"name": "find_book", "inputSchema": SCHEMA}]}},
        [{"type": "function", "function": {"name": "find_book", "parameters": SCHEMA}}],
        [{"name": "find_book", "input_schema": SCHEMA}],
    ],
)
@pytest.mark.parametrize("file", ["t.json", "t.yaml"])
def test_tools_as_mcp_openai_and_anthropic_write_them(data, file):
    assert {name: tool.parameters for name, tool in parse_tools(json.dumps(data), Path(file)).items()} == {
        "find_book": SCHEMA
    }


def test_a_file_with_schemas_comes_before_the_prose_which_stays_the_manual():
    write({"skill/tools.json": [{"name": "find_book", "outputSchema": {"type": "array"}}]})
    assert ({name: tool.returns for name, tool in bench().tools.items()}, bench().manual) == (
        {"find_book": '{"type":"array"}'},
        MANUAL,
    )


def test_without_a_setup_a_skills_page_on_tools_is_only_a_page():
    write_evals(BORROW | {"setup": ""})
    assert bench().tools == {}


def test_a_setup_brings_those_that_it_leads_to_once_each():
    third = {"id": 3, "setup": "As in evals 2 and 3.", "prompt": "Hello."}
    write_evals(BORROW, ON_LOAN, third)
    setups = bench().setups
    assert [setups["eval-3"].count(entry["setup"]) for entry in (BORROW, ON_LOAN, third)] == [1, 1, 1]
    assert setups["borrow-atlas"] == BORROW["setup"]


@pytest.mark.parametrize(
    ("files", "options", "complaint"),
    [
        ({"t.json": {"tool": []}}, {"tools": Path("t.json")}, "t.json: it defines no tools"),
        ({"t.json": {"tools": [{}]}}, {"tools": Path("t.json")}, r"tools\[0\], field name: it is required"),
        ({"t.json": [{"name": "find book"}]}, {"tools": Path("t.json")}, "not 'find book'"),
        ({"t.json": [{"name": "a"}, {"name": "a", "description": "b"}]}, {"tools": Path("t.json")}, "two different"),
        ({"t.json": [{"name": "find_books"}]}, {"tools": Path("t.json")}, "did you mean 'find_books'"),
        ({"skill/cards.txt": "Card 77"}, {"test_data": [Path("skill/cards.txt")]}, "the agent could read"),
        ({"skill/evals/evals.json": [ON_LOAN]}, {}, "case on-loan: its set-up refers to eval 1"),
        (
            {"skill/evals/evals.json": [BORROW | {"files": ["map.pdf"]}], "skill/evals/map.pdf": b"%PDF-1.4"},
            {},
            "map.pdf: it is not a text file: borrow-atlas",
        ),
        (
            {"skill/evals/evals.json": [BORROW | {"files": ["a.png"]}], "skill/evals/a.png": b"\x89PNG\0\0\x81\x8d"},
            {},
            "borrow-atlas.*only text",
        ),
    ],
)
def test_what_cannot_be_played_is_refused(files, options, complaint):
    write(files)
    with pytest.raises(RehearError, match=complaint):
        bench(**options)


@pytest.mark.parametrize(
    ("fields", "need"),
    [
        ({"assertions": ["Runs scripts/sort.py on the list"]}, "run a script"),
        ({"prompt": "Save the list as loans.xlsx"}, "write a file"),
        ({"assertions": ["loans.csv exists"]}, "write a file"),
        ({"prompt": "Search the web for reviews."}, "reach the web"),
        ({"prompt": "Here is a photo of the cover."}, "an attachment"),
        ({"setup": "The agent already found the atlas."}, "only the prompt"),
        ({"setup": "A branch with the sample data."}, "--test-data"),
        ({"prompt": "I run a club. My script is late. Write me a poem."}, None),
    ],
)
def test_what_a_case_seems_to_need_is_warned_of_by_its_name(fields, need):
    write_evals(BORROW | fields, ON_LOAN)
    warnings = [note for note in bench().notes if "may not be the agent's fault" in note]
    assert [" in borrow-atlas: " in warning and need in warning for warning in warnings] == ([True] if need else [])
