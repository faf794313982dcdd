"""A store and an export take a newer format only where they hold something that older releases lack."""

import json
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from rehear.documents.ledger_file import VERSION as LEDGER_VERSION
from rehear.documents.published_result import VERSION
from rehear.model.endings import CUT_OFF_JUDGE
from rehear.model.errors import StoreError
from rehear.publish.certified import FORMATS, SENTENCES
from rehear.publish.differences import differences
from rehear.workspace.operations import publishing
from rehear.workspace.operations.verifying import verify

from support import ROOT, review_all, trial, write_lines

OPPONENT = {"role": "opponent", "content": "An invented answer."}
LABELS = {"check": "k", "scale": ["win", "tie", "loss"], "passing": ["win", "tie"]}


def pair(case, value):
    line = trial(case, value)
    return line | {"messages": [*line["messages"], OPPONENT]}


def format_of(file):
    with closing(sqlite3.connect(f".rehear/{file}")) as connection:
        return connection.execute("pragma user_version").fetchone()[0]


def in_zip(name, path="r.zip"):
    with zipfile.ZipFile(path) as result:
        return json.loads(result.read(name))


def formats(rehear, *publish_options):
    """Return those of runs.db, ledger.db and the export. The run must also give a result that verifies."""
    rehear("export", "-o", "export.jsonl")
    rehear("publish", "-o", "r.zip", *publish_options)
    assert verify(Path("r.zip")).problems == []
    exported = json.loads(Path("export.jsonl").read_text().splitlines()[0])["rehear_ledger"]
    return format_of("runs.db"), format_of("ledger.db"), exported


def leaves(value, path=()):
    if isinstance(value, dict | list):
        for key, entry in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(entry, (*path, key))
    else:
        yield path


@pytest.mark.parametrize("options", [(), ("--no-transcripts",)])
@pytest.mark.parametrize(
    ("line", "expected"),
    [
        (trial("c", "fail"), (2, 1, 1)),
        (trial("c", "fail", rollup={"members": [{"check": "k0"}], "threshold": 0.5}), (2, 1, 1)),
        (trial("c", "fail", rollup={"stated": True}), (3, 1, 1)),
        (trial("c", "pass", rollup={"members": [{"stated": False}]}), (3, 1, 1)),
        (trial("c", {"check": "k", "judge": CUT_OFF_JUDGE, "error": "cut off"}), (3, 1, 1)),
        (pair("c", "loss"), (3, 1, 1)),
        (trial("c", LABELS | {"value": "win"}), (2, 1, 1)),
    ],
)
def test_the_oldest_format_that_holds_a_run_is_written(rehear, load, line, expected, options):
    load([line])
    assert formats(rehear, *options) == expected


def test_naming_a_check_raises_every_format(rehear, load):
    load([trial("c")])
    assert formats(rehear) == (2, 1, 1)
    rehear("check", "Is it polite?")
    assert formats(rehear) == (3, 2, 2)
    rehear("merge", "export.jsonl", "--store", "other")
    assert format_of("../other/ledger.db") == 2


def test_a_failed_import_leaves_the_format_alone(rehear, load):
    load([trial("c", "pass")])
    rehear("import", write_lines(Path("a.jsonl"), [pair("c", "win") | {"run": "a"}]), "missing.jsonl", code=2)
    assert format_of("runs.db") == 2


def test_format_1_has_no_key_that_release_1_did_not_write(rehear, load, monkeypatch):
    load([trial("c", "fail")])
    monkeypatch.setattr(publishing, "VERSION", 1)
    formats(rehear)
    written, old = in_zip("result.json"), in_zip("result.json", ROOT / "tests/release_1/reviews/run-file/result.zip")
    assert list(written) == list(old) and list(written["counts"]) == list(old["counts"])


def test_an_older_result_with_wins_and_losses_has_no_win_rate(rehear, load, monkeypatch):
    load([trial("c", LABELS | {"value": "win"})])
    monkeypatch.setattr(publishing, "VERSION", 1)
    formats(rehear)
    with zipfile.ZipFile("r.zip") as result:
        assert b"Win rate" not in result.read("index.html")


def test_a_result_certifies_all_that_a_report_gives(space, rehear, load):
    load([pair(f"c{n}", ("win", "tie", "loss")[n % 3]) for n in range(9)])
    review_all(space)
    formats(rehear)
    honest = in_zip("result.json")
    # A forecast is no result, and the identifiers are counted from reasons, which may be withheld.
    # So are the failure modes. An exclusion that has lapsed moves no figure.
    uncertified = {"to_settle", "provenance", "modes", "untagged_fails", "remarks", "lapsed_exclusions"}
    assert set(leaves(honest)) == {leaf for leaf in leaves(space.report("r")["runs"][0]) if leaf[0] not in uncertified}
    for leaf in leaves(honest):
        holder = forged = in_zip("result.json")
        for key in leaf[:-1]:
            holder = holder[key]
        holder[leaf[-1]] = "forged"
        assert any(differences(forged, honest, FORMATS[VERSION].result)) == SENTENCES.isdisjoint(leaf), leaf


@pytest.mark.parametrize("values", [("good", "bad"), ("win", "loss")])
def test_labels_that_no_scale_lists_can_be_published(space, rehear, values):
    rows = "".join(f"c{n},Question {n},Answer {n},{value}\n" for n, value in enumerate(values * 2))
    Path("r.csv").write_text(f"case,input,output,verdict\n{rows}")
    Path("policy.yaml").write_text(f"checks: {{score: {{passing: [{values[0]}]}}}}")
    rehear("import", "r.csv", "--map", "verdict=verdict", "--policy", "policy.yaml")
    review_all(space)
    formats(rehear)
    assert in_zip("result.json")["counts"].items() <= space.report("r")["runs"][0]["counts"].items()


def test_a_value_off_its_scale_can_be_published(space, rehear, load, monkeypatch):
    load([trial("c", "pass")])
    stored = space.trial("r", "c")
    lettered = stored.model_copy(update={"grades": (stored.grades[0].model_copy(update={"value": "B"}),)})
    monkeypatch.setattr(publishing, "_trials", lambda *_: iter([lettered]))
    formats(rehear)
    assert in_zip("result.json")["counts"]["no_answer"] == 1


def test_exports_of_two_formats_can_be_joined(rehear, load):
    load([trial("c")])
    rehear("export", "-o", "before.jsonl")
    rehear("check", "Is it polite?")
    rehear("export", "-o", "after.jsonl")
    joined = Path("before.jsonl").read_text() + Path("after.jsonl").read_text()
    Path("joined.jsonl").write_text(joined)
    rehear("merge", "joined.jsonl", "--store", "other")
    Path("joined.jsonl").write_text(joined.replace('"rehear_ledger":2', f'"rehear_ledger":{LEDGER_VERSION + 1}'))
    assert "newer rehear" in rehear("merge", "joined.jsonl", code=2).stderr


def test_a_newer_result_is_not_said_to_be_false(rehear):
    with zipfile.ZipFile("r.zip", "w") as result:
        result.writestr("manifest.json", json.dumps({"rehear_result": VERSION + 1}))
    output = rehear("verify", "r.zip", code=2).output
    assert "upgrade rehear" in output and "HOLD" not in output


def test_an_open_ledger_that_a_newer_release_writes_to_is_not_called_damaged(space, load):
    load([trial("c", "pass")])
    with closing(sqlite3.connect(".rehear/ledger.db")) as connection, connection:
        connection.execute("insert into entries (id, kind, content) values ('1', 'later', '{}')")
        connection.execute("pragma user_version = 99")
    with pytest.raises(StoreError, match="newer rehear"):
        space.report("r")
