"""The records, details and earlier transcripts that run files, tables and workspaces give."""

import csv
import json

import pytest

from rehear.documents import run_file
from rehear.formats.agent_skills import record as skills_record
from rehear.formats.details import details_of
from rehear.formats.discover import discover
from rehear.model.identity import check_id, reworded
from rehear.model.records import Check, Grade, Message, Trial

from support import write_lines

GRADE = {"check": "k", "value": "fail"}
PICTURE = b"\x89PNG\r\n\x1a\n\0" + bytes(range(256))
CONVERSATION = [
    {"role": "user", "content": "Pay it"},
    {"role": "assistant", "content": [{"type": "tool_use", "id": "t", "name": "pay", "input": {}}]},
    {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "t", "content": "Paid"}]},
    {"role": "assistant", "content": "All done"},
]
ROLES = ["user", "assistant", "tool", "assistant"]


def first_trial(path):
    """Return a source's first trial and its details."""
    (found,) = discover([path], {}).found
    trial = next(record for record in found.format.read(found.source) if isinstance(record, Trial))
    return trial, details_of(found.format.name, trial.record, trial) if trial.record else None


def roles(transcript):
    return [message.role for message in transcript.messages]


def section_with(details, words):
    (section,) = [section for section in details.sections if words in section.text]
    return section


def line_of(tmp_path, **keys):
    return first_trial(write_lines(tmp_path / "r.jsonl", [{"case": "c", "grades": [GRADE], **keys}]))


def table_of(tmp_path, *rows):
    with (tmp_path / "t.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return first_trial(tmp_path / "t.csv")


def workspace_of(tmp_path, files):
    grading = {"expectations": [{"text": "Pays.", "passed": True, "evidence": "It does."}]}
    for name, content in {"iteration-1/eval-1/with_skill/grading.json": grading, **files}.items():
        path = tmp_path / "w" / name.replace("ATTEMPT", "iteration-1/eval-1/with_skill")
        path.parent.mkdir(parents=True, exist_ok=True)
        text = content if isinstance(content, str | bytes) else json.dumps(content)
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return first_trial(tmp_path / "w/iteration-1")


def test_a_line_that_is_read_in_full_keeps_no_record(tmp_path):
    call = {"id": "1", "type": "function", "function": {"name": "pay", "arguments": "{}"}}
    trial, _ = line_of(
        tmp_path, messages=[CONVERSATION[0], {"role": "assistant", "content": None, "tool_calls": [call]}]
    )
    assert (trial.record, trial.earlier_transcripts) == (b"", ())


def test_a_lines_other_keys_are_in_its_details(tmp_path):
    trial, details = line_of(
        tmp_path,
        usage={"total_tokens": 12},
        judge_tokens=7,
        grades=[GRADE | {"prompt": "Grade\nthis"}],
        messages=[{"role": "assistant", "content": "A", "finish_reason": "length", "trace": "t-77"}],
    )
    assert details.facts == {"Total tokens": "12", "Stop reason (last reply)": "length"}
    assert section_with(details, "Grade\nthis").checks == ("k",)
    assert section_with(details, "t-77") and all(section.reveals_judge for section in details.sections)
    assert json.loads(trial.record)["judge_tokens"] == 7


def test_a_line_gives_release_1s_transcript_where_it_differs(tmp_path):
    trial, _ = line_of(tmp_path, messages=CONVERSATION, files={"a": "b"}, reference="R")
    (earlier,) = trial.earlier_transcripts
    assert (roles(trial), roles(earlier)) == (ROLES, ["user", "assistant", "user", "assistant"])
    assert (earlier.files, earlier.reference) == ({"a": "b"}, "R")
    trial, _ = line_of(tmp_path, messages=[{"role": "assistant", "content": "A", "agent": "clerk"}])
    assert (trial.messages[0].agent, trial.earlier_transcripts[0].messages[0].agent) == ("clerk", "")


def test_a_key_with_another_meaning_is_kept_and_not_read(tmp_path):
    grade = GRADE | {"withheld": "no", "earlier_checks": 3}
    trial, details = line_of(tmp_path, task={"id": "t-9"}, warnings=2, earlier_evidence=["a photo"], grades=[grade])
    assert (trial.task, trial.warnings, trial.earlier_evidence) == ("", (), ())
    assert trial.grades[0].check == Check(name="k", question="k")
    assert all(section_with(details, words) for words in ("t-9", "warnings: 2", "a photo", "withheld: no"))


def test_the_later_fields_read_back_from_their_line():
    check = reworded(Check(name="k", question="k"), "Is it paid?")
    trial = Trial(
        run="r",
        case="c",
        task="Pay it",
        warnings=("stopped by a limit",),
        earlier_evidence=("0" * 32,),
        messages=(Message(role="assistant", content="A", agent="clerk", warning="cut off"),),
        grades=(Grade(check=check.model_copy(update={"withheld": check_id(check)}), value="pass"),),
    )
    line = json.loads(json.dumps(run_file.to_line(trial, "r")))
    assert list(run_file.parse(iter([("line 1", line)]), "f", "r"))[1] == trial


def test_a_tables_other_columns_are_in_its_details(tmp_path):
    row = {"input": "Q", "output": "A", "tone_score": 4, "wit_score": 2, "tone_raw_output": "Said\n4", "latency_ms": 80}
    trial, details = table_of(tmp_path, row | {"finish_reason": "length"})
    assert json.loads(trial.record)["rows"][0].keys() == {*row, "finish_reason"}
    assert details.facts == {"Latency ms": "80", "Stop reason": "length"}
    assert section_with(details, "Said\n4").checks == ("tone",)
    assert all(section.reveals_judge for section in details.sections)
    assert (trial.warnings, trial.earlier_transcripts) == (("cut off at max_tokens",), ())


def test_a_cell_of_one_checks_row_is_about_that_check(tmp_path):
    row = {"id": "c", "output": "A", "verdict": "pass", "ticket": "T 1"}
    _, details = table_of(tmp_path, row | {"check": "a", "memo": "first one"}, row | {"check": "b", "memo": "second"})
    assert [section_with(details, words).checks for words in ("first one", "second")] == [("a",), ("b",)]


def test_two_lists_of_scores_are_both_kept(tmp_path):
    row = {"input": "Q", "draft": [{"name": "tone", "score": 1.25}], "scores": [{"name": "tone", "score": 4}]}
    trial, _ = first_trial(write_lines(tmp_path / "t.jsonl", [row, row | {"input": "R"}]))
    assert json.loads(trial.record)["rows_as_written"] == [row]


@pytest.mark.parametrize("spelt", [json.dumps, repr])
def test_a_cell_that_spells_messages_or_passages_is_read_as_them(tmp_path, spelt):
    passages = ["One\ntwo", "It's three"]
    trial, _ = table_of(tmp_path, {"input": spelt(CONVERSATION), "contexts": spelt(passages), "score": 1})
    assert roles(trial)[:4] == ROLES
    assert [message.content for message in trial.messages[4:]] == passages
    assert [turn.content for turn in trial.earlier_transcripts[0].messages] == [spelt(CONVERSATION), spelt(passages)]


def test_other_json_in_a_cell_stays_as_typed(tmp_path):
    row = {"input": '{"b":1, "a":2}', "context": "['a' 'b']", "output": '["x", "y"]'}
    trial, _ = table_of(tmp_path, row | {"score": 1})
    assert ([message.content for message in trial.messages], trial.earlier_transcripts) == (list(row.values()), ())


def test_columns_beside_the_input_join_the_transcript(tmp_path):
    row = {"input": "Pay it", "output": "All done", "score": 1}
    trial, _ = table_of(tmp_path, row | {"system_prompt": "Be brief", "messages": json.dumps(CONVERSATION)})
    assert (roles(trial), roles(trial.earlier_transcripts[0])) == (["system", *ROLES], ["user", "assistant"])
    trial, _ = table_of(tmp_path, row | {"tool_calls": '[{"name": "pay", "args": {"sum": 9}}]'})
    assert trial.messages[1].tool_calls[0].arguments == '{"sum": 9}'
    judges = [{"role": "user", "content": "Grade: Pay it"}, {"role": "assistant", "content": "PASS"}]
    trial, _ = table_of(tmp_path, row | {"messages": json.dumps(judges)})
    assert [message.content for message in trial.messages] == ["Pay it", "All done"]


def test_all_of_an_attempt_is_in_its_details(tmp_path):
    row = {"text": "Pays.", "passed": True, "evidence": "It does.", "confidence": "shaky"}
    entry = {"eval_id": 1, "configuration": "with_skill", "notes": "Own entry"}
    trial, details = workspace_of(
        tmp_path,
        {
            "evals.json": {"evals": [{"id": 1, "prompt": "Pay it", "app": "A till", "files": ["files/bill.txt"]}]},
            "files/bill.txt": "Nine pounds",
            "iteration-1/benchmark.json": {
                "runs": [entry, entry | {"configuration": "without_skill", "notes": "Other"}]
            },
            "iteration-1/eval-1/without_skill/grading.json": "{",
            "iteration-1/eval-1/inputs/rates.txt": "Two percent",
            "ATTEMPT/grading.json": {"expectations": [row], "claims": [{"claim": "It was paid"}]},
            "ATTEMPT/timing.json": {"total_tokens": 5},
            "ATTEMPT/prompts.json": {"judgePrompt": "Grade this"},
            "ATTEMPT/outputs/chart.png": PICTURE,
        },
    )
    revealing = {"A till": False, "Nine pounds": False, "Two percent": False}
    revealing |= {"shaky": True, "It was paid": True, "Grade this": True, "Own entry": True}
    assert {words: section_with(details, words).reveals_judge for words in revealing} == revealing
    assert section_with(details, "shaky").checks == ("Pays.",)
    assert b"Other" not in trial.record
    assert details.facts == {"Total tokens": "5"}
    assert details.attachments == [("chart.png", PICTURE, trial.files["chart.png"])]
    assert trial.earlier_transcripts == ()


def test_a_listed_input_is_read_only_from_the_suites_folder(tmp_path):
    (tmp_path / "outside.txt").write_text("PRIVATE")
    (tmp_path / "w").mkdir()
    (tmp_path / "w/link.txt").symlink_to(tmp_path / "outside.txt")
    listed = ["outside.txt", "../outside.txt", str(tmp_path / "outside.txt"), "link.txt", ".hidden", "\0"]
    trial, _ = workspace_of(tmp_path, {"evals.json": {"evals": [{"id": 1, "files": listed}]}, ".hidden": "PRIVATE"})
    assert b"link.txt" in trial.record and b"PRIVATE" not in trial.record


def test_a_file_with_no_room_in_the_record_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(skills_record, "LARGEST_TRIAL", len(PICTURE) + 1)
    _, details = workspace_of(tmp_path, {"ATTEMPT/outputs/chart.png": PICTURE})
    assert section_with(details, "chart.png") and not details.attachments


def test_a_logged_conversation_is_the_transcript_and_a_copied_reply_stands_once(tmp_path):
    events = [{"type": "system", "cwd": "/till"}, *({"message": message} for message in CONVERSATION)]
    log = "\n".join(map(json.dumps, events))
    files = {"ATTEMPT/prompt.txt": "Pay it", "ATTEMPT/transcript.jsonl": log}
    files |= {"ATTEMPT/outputs/response.txt": "All done", "ATTEMPT/outputs/output.txt": "All done"}
    trial, _ = workspace_of(tmp_path, files)
    (earlier,) = trial.earlier_transcripts
    assert (roles(trial), trial.files) == (ROLES, {})
    assert (roles(earlier), earlier.files) == (["user", "assistant", "assistant"], {"transcript.jsonl": log})
    assert b"/till" in trial.record
