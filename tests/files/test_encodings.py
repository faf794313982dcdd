"""Every kind of file gives the right text in any encoding, or says that it may not have."""

import json
import sqlite3
import tracemalloc
from pathlib import Path

import pytest

from rehear.files.json_data import json_lines
from rehear.files.text import decode, reading_as
from rehear.formats.source import Source
from rehear.model.errors import InputError, RehearError

from support import trial

CASE = "дело"
ANSWER = "Привет, мир"
GARBLED_CASE = CASE.encode("cp1251").decode("cp1252")
TABLE = f'case,input,output,verdict\n{CASE},Hi,"{ANSWER}",fail\nother,Ho,Bye,pass\n'


def as_json(data):
    return json.dumps(data, ensure_ascii=False)


def save(name, text, encoding="cp1251"):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode(encoding))
    return path


LINES = [trial(CASE, "fail", said=ANSWER), trial("other", "pass")]
METRIC = {"name": "Tone", "success": False, "score": 0.1, "threshold": 0.5}
SOURCES = {
    "r.csv": TABLE,
    "r.json": as_json(LINES),
    "r.jsonl": "".join(as_json(line) + "\n" for line in LINES),
    "deepeval.json": as_json(
        {"testCases": [{"name": CASE, "input": "Hi", "actualOutput": ANSWER, "metricsData": [METRIC]}]}
    ),
}


def answer(space, run, case=CASE):
    return space.trial(run, case).messages[-1].content


@pytest.mark.parametrize("name", SOURCES)
def test_a_source_is_read_in_the_named_encoding(rehear, space, name):
    assert "1252" not in rehear("import", save(name, SOURCES[name]), "--encoding", "windows-1251").stderr
    assert answer(space, *space.runs()) == ANSWER


@pytest.mark.parametrize("name", SOURCES)
def test_a_source_read_as_windows_1252_has_one_notice_and_a_note(rehear, name):
    stderr = rehear("import", save(name, SOURCES[name])).stderr
    (notice,) = (line for line in stderr.splitlines() if "Windows-1252" in line)
    assert name in notice and "--encoding" in notice
    assert notice in rehear("report", "--json").data["runs"][0]["notes"]


@pytest.mark.parametrize("name", SOURCES)
def test_the_encoding_is_remembered_and_another_reads_the_source_again(rehear, space, name):
    rehear("import", save(name, SOURCES[name]))
    (run,) = space.runs()
    assert space.trial(run, GARBLED_CASE)
    assert "replaced" in rehear("import", name, "--encoding", "cp1251").stdout
    assert "unchanged" in rehear("import", name, "--encoding", "Windows-1251").stdout
    assert "unchanged" in rehear("import", name).stdout
    save(name, SOURCES[name].replace("мир", "друг"))
    assert "1252" not in rehear("import", name).stderr
    assert answer(space, run) == "Привет, друг"
    assert not any("1252" in note for note in space.report(run)["runs"][0]["notes"])


def test_an_origin_with_no_encoding_is_stored_without_the_key(space):
    space.import_paths(save("r.csv", TABLE, "utf-8"))
    connection = sqlite3.connect(".rehear/runs.db")
    assert "encoding" not in json.loads(*connection.execute("select origin from runs").fetchone())
    connection.close()


@pytest.mark.parametrize(("name", "written_as"), [("r.csv", "cp1251"), ("r.jsonl", "utf-8")])
def test_write_back_reads_the_source_as_it_was_imported(rehear, space, name, written_as):
    (run,) = space.import_paths(save(name, SOURCES[name]), encoding="cp1251")
    space.decide(run, CASE, 1, space.trial(run, CASE).grades[0].check.name, "pass", reason="Верно")
    result = rehear("write-back", name, "--in-place")
    assert "holds 1 decision." in result.stdout and "1252" not in result.stderr
    text = Path(name).read_bytes().decode(written_as)
    assert ANSWER in text and "Верно" in text
    assert "unchanged" in rehear("import", name).stdout


def test_unicode_files_in_the_same_folder_stay_unicode(space):
    for encoding in ("cp1251", "utf-8", "utf-8-sig", "utf-16"):
        save(f"logs/{encoding}.csv", TABLE, encoding)
        save(f"logs/{encoding}.jsonl", as_json(trial(CASE, "fail", said=ANSWER, run=f"lines-{encoding}")), encoding)
    runs = space.import_paths("logs", encoding="cp1251")
    assert [answer(space, run) for run in runs] == [ANSWER] * 8


def test_a_line_that_could_pass_for_utf8_is_read_like_the_rest_of_its_file():
    with reading_as("cp1251"):
        assert [data for _, data in json_lines(save("r.jsonl", f'"Рё"\n"{ANSWER}"\n'))] == ["Рё", ANSWER]


def test_a_policy(rehear, space, capsys):
    save("policy.yaml", f"runs: [{CASE}]\n")
    stderr = rehear("policy", "policy.yaml").stderr
    assert stderr.count("--encoding") == 1 and "policy.yaml" in stderr
    assert rehear("policy", "policy.yaml", "--encoding", "cp1251").stderr == ""
    assert f"runs: [{CASE}]" in rehear("policy").stdout
    space.set_policy("policy.yaml", encoding="cp1251")
    assert capsys.readouterr().err == ""
    space.set_policy("policy.yaml")
    assert "policy.yaml" in capsys.readouterr().err


def test_a_decision_file(rehear, space, load):
    load(LINES)
    save("decisions.csv", f"run,case,repeat,check,value,reason\nr,{CASE},1,k0,pass,Верно\n")
    assert "decisions.csv: not UTF-8" in rehear("decide", "--from", "decisions.csv", code=2).stderr
    assert "Recorded 1" in rehear("decide", "--from", "decisions.csv", "--encoding", "cp1251").stdout
    assert space.decide_from("decisions.csv", encoding="cp1251") == 0
    assert [
        decision.reason for decisions in space.store.ledger.decisions_by_item.values() for decision in decisions
    ] == ["Верно"]


def test_a_workspace(rehear, space):
    attempt = Path("ws/iteration-1/eval-1/with_skill")
    save(attempt / "grading.json", as_json({"expectations": [{"text": "Вежливо", "passed": False}]}), "utf-8")
    save(attempt / "outputs/letter.txt", ANSWER)
    (attempt / "outputs/picture.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\xff\xfe")
    stderr = rehear("import", "ws").stderr
    assert stderr.count("--encoding") == 1 and "letter.txt" in stderr
    (run,) = space.runs()
    assert space.report(run)["runs"][0]["notes"][0].startswith("eval-1/with_skill/outputs/letter.txt: not UTF-8")
    rehear("import", "ws", "--encoding", "cp1251")
    stored = space.trial(run, "eval-1")
    assert stored.grades[0].check.question == "Вежливо"
    assert stored.files["letter.txt"] == ANSWER
    assert stored.files["picture.png"].startswith("[18 bytes that are not text")


@pytest.mark.parametrize(
    "command", ["import x", "policy", "sample", "decide --from x", "report", "claims", "judge", "run x"]
)
@pytest.mark.parametrize("name", ["klingon", "hex"])
def test_an_unknown_encoding_is_refused(rehear, command, name):
    assert f"no encoding '{name}'" in rehear(*command.split(), "--encoding", name, code=2).stderr
    assert not Path(".rehear").exists()


@pytest.mark.parametrize(("name", "line"), [("r.csv", 2), ("r.jsonl", 1)])
def test_a_file_that_is_invalid_in_the_named_encoding_is_refused(rehear, name, line):
    stderr = rehear("import", save(name, SOURCES[name]), "--encoding", "ascii", code=2).stderr
    assert f"{name}: line {line}: the text is not valid ascii" in stderr


def test_a_file_that_cannot_be_windows_1252_is_refused_with_the_remedy(rehear, space):
    save("r.csv", TABLE.replace(CASE, "case").replace(ANSWER, "はい。"), "shift_jis")
    assert "--encoding" in rehear("import", "r.csv", code=2).stderr
    assert answer(space, *space.import_paths("r.csv", encoding="shift_jis"), "case") == "はい。"


@pytest.mark.parametrize("name", ["r.csv", "r.jsonl"])
def test_damaged_utf8_is_refused_with_its_line(space, name):
    Path(name).write_bytes(SOURCES[name].encode().replace(b"other", "ré".encode() + b"\xff"))
    with pytest.raises(RehearError, match=f"line {3 if name == 'r.csv' else 2}: the text is not valid utf-8"):
        space.import_paths(name)


@pytest.mark.parametrize("encoding", [None, "cp1251"])
@pytest.mark.parametrize(
    "text",
    [
        "",
        "é",
        "ab\0cd",
        "# Task 4 \0— Front end",
        "I'm\0buying\0a\0flat\0for\0£650",
        "\x1b[31mred\x1b[0m",
        "%PDF-1.4 ~{",
    ],
)
def test_utf8_stays_utf8(text, encoding):
    with reading_as(encoding):
        assert decode(text.encode(), "file") == (text, "utf-8")


def test_utf8_whose_first_accent_is_deep_in_the_file_or_cut_by_the_sample():
    text = "a" * (2**18 - 1) + "é"
    assert decode(text.encode(), "file") == (text, "utf-8")
    assert Source(save("file", "é" + text[2:], "utf-8")).start.startswith("éaaa")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-32"])
@pytest.mark.parametrize(
    "text", ["ok", '{\n  "total_tokens": 84852,\n  "duration_ms": 23332\n}', "\x1b[31mred\x1b[0m" * 20]
)
def test_other_unicode_is_recognised(text, encoding):
    assert decode(text.encode(encoding), "file") == (text, encoding)


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("name", SOURCES)
def test_utf16_without_a_byte_order_mark_is_recognised(space, name, encoding):
    assert answer(space, *space.import_paths(save(name, SOURCES[name], encoding))) == ANSWER


def test_damaged_utf16_is_never_read_as_something_else():
    with reading_as("cp1251"), pytest.raises(InputError, match="not valid utf-16"):
        decode(TABLE.encode("utf-16")[:-1], "file")


@pytest.mark.parametrize("saved_as", ["utf-8", "cp1251"])
def test_json_lines_are_streamed(saved_as):
    path = save("r.jsonl", f'"{ANSWER * 100}"\n' * 12_000, saved_as)
    decode(b"Loading the detector is not what is measured.", "file")
    tracemalloc.start()
    try:
        with reading_as("cp1251"):
            assert sum(data == ANSWER * 100 for _, data in json_lines(path)) == 12_000
        assert tracemalloc.get_traced_memory()[1] < path.stat().st_size / 10
    finally:
        tracemalloc.stop()
