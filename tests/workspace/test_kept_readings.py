"""A stored source that today's reader asks about or refuses keeps opening. All the data is invented."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from rehear.formats import registry, run_file, table
from rehear.formats.table import choosing
from rehear.formats.table.meaning.reading import first_reading
from rehear.model.errors import InputError
from rehear.plugin import Format

from support import fails, write_lines

ADVICE = "import it with --run and a new name"


def choices(number):
    codes = [(1, 2, 0)[n % 3] for n in range(number)]
    reasons = ["Response 1 and Response 2 are equal.", "Response 1 is better.", "Response 2 is better."]
    return [{"id": f"c{n}", "owl_result": code, "owl_reason": reasons[code]} for n, code in enumerate(codes)]


def decide_one(space, run):
    entry = space.queue(run)[0]
    space.decide(run, entry["case"], 1, entry["check"], "pass", reason="Fine.")
    return space.report(run)["runs"][0]["counts"]


@pytest.fixture
def decided(space, rehear, monkeypatch):
    """The counts of a table of choices that the table reader's version 2 stored as scores, after one decision."""
    write_lines(Path("owl.jsonl"), choices(9))
    with monkeypatch.context() as older:
        older.setattr(registry, "FORMATS", [replace(table.FORMAT, version=2)])
        older.setattr(choosing, "best_reading", first_reading)
        rehear("import", "owl.jsonl")
    return decide_one(space, "owl")


def test_a_table_that_another_reader_asks_about_keeps_its_reading(space, rehear, decided):
    for _ in range(2):
        assert rehear("import", "owl.jsonl").stderr.count(ADVICE) == 1
        assert space.runs() == ["owl"] and space.report("owl")["runs"][0]["counts"] == decided
    rehear("write-back", "owl.jsonl", "-o", "copy.jsonl")
    assert Path("copy.jsonl").read_text().count('"final_reason": "Fine."') == 1


def test_so_it_does_in_a_folder_or_moved_or_with_more_rows(space, rehear, decided):
    Path("moved").mkdir()
    shutil.copy("owl.jsonl", "moved/other.jsonl")
    assert ADVICE in rehear("import", "moved").stderr
    write_lines(Path("owl.jsonl"), choices(12))
    grown = rehear("import", "owl.jsonl")
    assert ADVICE in grown.stderr and "3 judgements new or changed, 0 gone" in grown.stdout
    assert space.runs() == ["owl"]


def test_a_new_name_reads_it_anew(space, rehear, decided):
    assert "--map winner=owl_result" in rehear("import", "owl.jsonl", "--run", "new", code=2).stderr
    assert "means" in rehear("import", "owl.jsonl", "--map", "winner=owl_result", code=2).stderr
    options = [f"--map={option}" for option in ("winner=owl_result", "first=1", "second=2", "tie=0")]
    rehear("import", "owl.jsonl", "--run", "new", *options)
    assert "new: unchanged" in rehear("import", "owl.jsonl").stdout
    assert space.runs() == ["owl", "new"] and space.report("owl")["runs"][0]["counts"] == decided


def test_a_broken_file_of_a_tool_in_its_place_is_still_refused(rehear, decided, monkeypatch):
    monkeypatch.setattr(registry, "FORMATS", [Format("tool", lambda _: True, refusing_late), *registry.FORMATS])
    write_lines(Path("owl.jsonl"), fails(3))
    assert "is odd" in rehear("import", "owl.jsonl", code=2).stderr


def refusing_late(source):
    yield from run_file.FORMAT.read(source)
    raise InputError(source.path, "its end is odd")


@pytest.mark.parametrize("name", ["a new format", run_file.FORMAT.name])
def test_any_reader_that_refuses_at_the_last_moment_leaves_the_run(space, rehear, monkeypatch, name):
    write_lines(Path("r.jsonl"), fails(3))
    rehear("import", "r.jsonl")
    (run,) = space.runs()
    before = json.dumps(space.report(run)["runs"])
    stricter = replace(run_file.FORMAT, name=name, read=refusing_late, version=9)
    monkeypatch.setattr(registry, "FORMATS", [stricter, *(known for known in registry.formats() if known.name != name)])
    monkeypatch.setattr("rehear.workspace.operations.importer._READ_AHEAD_SECONDS", -1)
    again = rehear("import", "r.jsonl")
    assert "unchanged" in again.stdout and "its end is odd" in again.stderr and ADVICE in again.stderr
    assert json.dumps(space.report(run)["runs"]) == before
    assert len(list(space.store.runs_file.rows("select id from runs"))) == 1
