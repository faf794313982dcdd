import json

import pytest

from rehear.documents import run_file, run_lines

from support import ROOT, report, trial, write_lines

GOOD = json.dumps(trial("a", "pass"))


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ('{"case": "b", "grades": [{"check": "k", "val', "line 2, column 41: the JSON is cut off"),
        ("[1]", "line 2: each line should be a JSON object"),
        ('{"grades": []}', "line 2, field case: it is required"),
        ('{"case": "b", "repeat": "two"}', "line 2, field repeat"),
        ('{"case": "b", "grades": [{"value": 1}]}', "line 2, field grades[0].check: it is required"),
        ('{"case": "b", "grades": [{"check": "k"}]}', "line 2, field grades[0].value: a grade needs one of"),
        ('{"case": "b", "grades": [{"check": "k", "value": "meh"}]}', "'meh' is not pass, fail or a number"),
        ('{"case": "b", "grades": [{"check": "k", "value": 7, "scale": [1, 5]}]}', "7 is not on the scale (1 to 5)"),
        ('{"case": "b", "grades": [{"check": "k", "value": 2, "scale": [5, 1]}]}', "line 2, field scale"),
        ('{"case": "b", "messages": [{"content": "x"}]}', "line 2, messages[0], field role"),
        ('{"case": "b", "labels": {"x": ' + "[" * 300 + "]" * 300 + "}}", "nested deeper than the limit of 200"),
        (GOOD, "is on line 1 too"),
    ],
)
def test_a_bad_line_is_named(tmp_path, rehear, line, complaint):
    (tmp_path / "r.jsonl").write_text(f"{GOOD}\n{line}\n")
    error = rehear("import", "r.jsonl", code=2).stderr
    assert "r.jsonl" in error and complaint in error and error.count("\n") == 1
    assert "no runs" in rehear("report", code=2).stderr


@pytest.mark.parametrize(
    ("content", "complaint"), [(b"", "empty"), (b" \n", "empty"), (b"\x89PNG\0\0", "not known"), (None, "No such file")]
)
def test_what_is_no_source_is_refused(tmp_path, rehear, content, complaint):
    if content is not None:
        (tmp_path / "x.bin").write_bytes(content)
    assert complaint in rehear("import", "x.bin", code=2).stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("newline", ["\r\n", "\r", "\n\n"])
def test_however_it_was_saved(space, tmp_path, encoding, newline):
    lines = [json.dumps(trial(case, "pass"), ensure_ascii=False) for case in ("café", "b")]
    (tmp_path / "r.jsonl").write_bytes(newline.join(lines).encode(encoding))
    space.import_paths("r.jsonl")
    assert space.trial("r", "café").messages[0].content == "Question café"
    assert report(space)["counts"]["judge_pass"] == 2


def test_as_one_json_list(space, tmp_path):
    (tmp_path / "r.json").write_text(json.dumps([trial("a", "fail"), trial("b", "pass")], indent=1))
    space.import_paths("r.json")
    space.decide("r", "a", 1, "k0", "pass")
    space.write_back("r.json", "out.json")
    assert [line["grades"][0]["final_verdict"] for line in json.loads((tmp_path / "out.json").read_text())] == [
        "pass"
    ] * 2


def test_defaults_tool_calls_and_odd_text(space, tmp_path):
    call = {"id": "1", "type": "function", "function": {"name": "look", "arguments": '{"q": 1}'}}
    messages = [
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "content": [{"type": "text", "text": "\ud83d x"}]},
    ]
    line = {
        "case": 12345678901234567890,
        "messages": messages,
        "grades": [{"check": "k", "value": True, "resaon": "typo"}],
    }
    space.import_paths(write_lines(tmp_path / "my-run.jsonl", [line]))
    found = space.trial("my-run", "12345678901234567890")
    assert (found.messages[0].tool_calls[0].name, found.messages[1].content, found.grades[0].check.question) == (
        "look",
        "\\ud83d x",
        "k",
    )
    assert "Keys that were not read, and are kept for each trial's details: resaon." in report(space, "my-run")["notes"]


def test_records_read_back_from_their_own_lines():
    for path in (ROOT / "store").glob("*.jsonl"):
        lines = enumerate(map(json.loads, path.read_text().splitlines()))
        trials = [record for record in run_file.parse(lines, path, "x") if hasattr(record, "case")]
        again = run_file.parse(enumerate(run_file.to_line(record, record.run) for record in trials), path, "x")
        assert trials and trials == [record for record in again if hasattr(record, "case")]


def test_the_published_schema_is_current():
    assert json.loads((ROOT / "store/run-file.schema.json").read_text()) == run_lines.json_schema()


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        (
            "judge: a\ngates:\n  - {measure: mean, at_leest: 3}",
            "line 3, gates[0].at_leest: unknown key (did you mean 'at_least'?)",
        ),
        ("judge: a\nbasline: b", "line 2, basline: unknown key"),
        ("gates:\n  - measure: median", "line 2, gates[0].measure"),
        ("gates:\n  - {measure: pass_share, at_least: 90}", "write 0.9 or 90%"),
        ("gates:\n  - {measure: fails, at_least: 0}", "fails takes at_most"),
        ("gates:\n  - measure: mean\n    at_least: 3,5", "line 3, gates[0].at_least: '3,5' is not a number"),
        ("judge: a\njudge: b", "line 2: the key 'judge' is given twice"),
        ("judge: !!python/object/apply:os.getcwd []", "is not allowed"),
        ("gates: [", "not valid YAML"),
        ("a: &a [*a]", "past the limits"),
        ("", "empty"),
    ],
)
def test_a_bad_policy_is_named(tmp_path, rehear, text, complaint):
    (tmp_path / "p.yaml").write_text(text)
    assert complaint in rehear("policy", "p.yaml", code=2).stderr
