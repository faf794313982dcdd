"""After any fault the store opens, nothing acknowledged is lost, and the message names the cause."""

import os
import resource
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import replace

import pytest
from killing import before_file_event, before_statement, exit_code_of, killed_by_each, when_a_file_reaches

from rehear.model.errors import StoreError
from rehear.store import ledger
from rehear.store.database import Database
from rehear.workspace import Workspace
from rehear.workspace.operations.verifying import verify

from support import ROOT, Terminal, press, report, review_app, screen_text, trial, write_lines


def fails(size):
    return [trial(f"c{n}", "fail") for n in range(size)]


@pytest.fixture
def stored(tmp_path):
    """A closed store with 300 fails, one of them overturned."""
    with Workspace() as space:
        space.import_paths(write_lines(tmp_path / "r.jsonl", fails(300)))
        space.sample(seed="x")
        space.decide("r", "c0", 1, "k0", "pass")
    return tmp_path / ".rehear"


def counted(folder=None):
    with Workspace(folder) as space:
        counts = report(space)["counts"]
    return counts["trials"], counts["overturned"]


def dump(path):
    """All that a database holds once SQLite has recovered it."""
    with closing(sqlite3.connect(path)) as connection:
        return list(connection.iterdump())


def test_killed_during_an_import(stored, tmp_path):
    def work():
        Workspace().import_paths("r.jsonl")

    write_lines(tmp_path / "r.jsonl", fails(2000))
    before = dump(stored / "runs.db")
    assert not (stored / "runs.db-wal").exists()
    traps = [
        before_statement("insert into bodies", nth=500),
        before_statement("insert or fail into judgements", nth=2),
        before_statement("update runs"),  # The old run is deleted, and the new one has no name yet.
        before_statement("commit"),
    ]
    for _ in killed_by_each(traps, work):
        assert (stored / "runs.db-wal").stat().st_size > 50_000
        left = shutil.copytree(stored, tmp_path / "left")
        assert counted() == (300, 1)
        assert dump(left / "runs.db") == before
    assert (exit_code_of(work), counted()) == (0, (2000, 1))


def test_killed_while_deciding(stored, tmp_path):
    acknowledged = tmp_path / "acknowledged"

    def work():
        space = Workspace()
        with acknowledged.open("ab", buffering=0) as file:
            for n in range(1, 60):
                space.decide("r", f"c{n}", 1, "k0", "pass")
                file.write(b".")

    traps = {before_statement("commit", nth): nth - 1 for nth in (1, 2, 30, 59)}
    for trap in killed_by_each(traps, work):
        assert (stored / "ledger.db-journal").stat().st_size > 0
        assert counted()[1] - 1 == len(acknowledged.read_bytes()) == traps[trap]
    assert exit_code_of(work) == 0
    assert counted()[1] - 1 == len(acknowledged.read_bytes()) == 59


def test_killed_during_a_merge(stored, tmp_path):
    def work():
        Workspace().merge("theirs.jsonl")

    with Workspace("other") as other:
        other.import_paths("r.jsonl")
        other.decide_from(
            write_lines(tmp_path / "d.jsonl", [{"case": f"c{n}", "check": "k0", "value": "pass"} for n in range(300)])
        )
        other.export("theirs.jsonl")
    size_before = (stored / "ledger.db").stat().st_size
    traps = [
        before_statement("insert or ignore into entries", nth=100),
        before_statement("insert or ignore into entries", nth=300),
        before_statement("commit"),
    ]
    for _ in killed_by_each(traps, work):
        assert (stored / "ledger.db-journal").exists() and (stored / "ledger.db").stat().st_size > size_before
        assert counted() == (300, 1)
    assert (exit_code_of(work), counted()) == (0, (300, 300))


def test_killed_during_a_write_back(stored, tmp_path):
    source, backup = tmp_path / "r.jsonl", tmp_path / "r.jsonl.rehear-backup"

    def work():
        with Workspace() as space:
            space.write_back("r.jsonl", in_place=True)

    original = source.read_bytes()
    with Workspace() as space:
        space.write_back("r.jsonl", output="copy.jsonl")
    written = (tmp_path / "copy.jsonl").read_bytes()
    assert original != written
    nearly_all = len(written) - 1000
    # For each trap: the unfinished copies that it leaves, whether there is a backup, and the source.
    left_by = {
        when_a_file_reaches(nearly_all): ([written[:nearly_all]], False, original),
        before_file_event("os.rename", nth=1): ([written], False, original),
        before_file_event("os.rename", nth=2): ([written], True, original),
        before_file_event("shutil.rmtree"): ([], True, written),
    }
    for trap in killed_by_each(left_by, work):
        copies = [path.read_bytes() for path in tmp_path.glob(".rehear-partial-*/r.jsonl")]
        assert (copies, backup.exists(), source.read_bytes()) == left_by[trap]
        work()
        assert (source.read_bytes(), backup.read_bytes()) == (written, original)
        assert not list(tmp_path.glob(".rehear-partial-*"))
    assert (exit_code_of(work), source.read_bytes(), backup.read_bytes()) == (0, written, original)


def test_killed_during_a_migration(stored):
    migration = (
        "create table notes as with recursive n(x) as (select 1 union all select x + 1 from n where x < 300000) "
        "select x from n;\n"
        "create index notes_by_x on notes (x)"
    )
    later = replace(ledger.SCHEMA, migrations=[*ledger.SCHEMA.migrations, migration])
    size_before = (stored / "ledger.db").stat().st_size
    traps = [before_statement("create index"), before_statement("commit")]
    for _ in killed_by_each(traps, lambda: Database(stored, later)):
        assert (stored / "ledger.db-journal").exists() and (stored / "ledger.db").stat().st_size > size_before
        migrated = Database(stored, later)
        assert migrated.rows("select (select count(*) from notes), count(*) from entries") == [(300_000, 2)]
        migrated.close()


def run(*arguments, **options):
    return subprocess.run([sys.executable, "-m", "rehear", *arguments], capture_output=True, text=True, **options)


def test_a_disk_that_takes_no_more(stored, tmp_path):
    write_lines(tmp_path / "r.jsonl", fails(5000))
    done = run("import", "r.jsonl", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000)))
    assert (done.returncode, "full" in done.stderr, counted()) == (2, True, (300, 1))


async def test_a_decision_that_cannot_be_saved_stays_on_screen_with_its_reason(stored):
    with Workspace() as space:
        app = review_app(space)
        space.store.ledger_file.run("pragma max_page_count = 1")
        async with app.run_test() as pilot:
            await press(pilot, "o")
            item, app.review.prompt.before = app.session.view.item, "long " * 3000
            await press(pilot, "enter")
            assert "the disk is full" in " ".join(screen_text(app).split())
            assert app.session.view.item == item and counted() == (300, 1)
            space.store.ledger_file.run("pragma max_page_count = 100000")
            await press(pilot, "enter")
    assert counted() == (300, 2)


def test_a_read_only_store_can_be_read(stored, rehear, monkeypatch, tmp_path):
    for path in (*stored.iterdir(), stored):
        path.chmod(0o555)
    # Permissions do not bind root, so the folder is also declared unwritable.
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)
    assert rehear("report", "--json").data["runs"][0]["counts"]["overturned"] == 1
    assert len(rehear("queue", "--json").data) == 299
    write_lines(tmp_path / "d.jsonl", [{"case": "c1", "check": "k0", "value": "pass"}])
    assert "read-only" in rehear("decide", "--from", "d.jsonl", code=2).stderr
    assert "read-only" in rehear("import", "r.jsonl", "--run", "again", code=2).stderr
    source = (tmp_path / "r.jsonl").read_bytes()
    assert "holds 1 decision" in rehear("write-back", "r.jsonl", "-o", "copy.jsonl").stdout
    assert b'"final_verdict": "pass"' in (tmp_path / "copy.jsonl").read_bytes()
    assert "read-only" in rehear("write-back", "r.jsonl", "--in-place", code=2).stderr
    assert (tmp_path / "r.jsonl").read_bytes() == source
    stored.chmod(0o755)


def test_a_locked_store_says_so_and_an_import_blocks_no_reviewer(stored, monkeypatch):
    monkeypatch.setattr(Database, "patience", 0.05)
    others = [sqlite3.connect(stored / name, isolation_level=None) for name in ("runs.db", "ledger.db")]
    with Workspace() as space:
        others[0].execute("begin immediate")
        space.decide("r", "c1", 1, "k0", "pass")
        others[1].execute("begin immediate")
        with pytest.raises(StoreError, match="locked by another process"):
            space.decide("r", "c2", 1, "k0", "pass")
    for other in others:
        other.close()
    assert counted() == (300, 2)


def _overwrite_middle(path):
    data = path.read_bytes()
    path.write_bytes(data[:40_000] + b"\xff" * (len(data) - 60_000) + data[-20_000:])


@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.unlink(),
        lambda path: path.write_bytes(b"junk" * 999),
        lambda path: path.write_bytes(path.read_bytes()[:9000]),
        _overwrite_middle,
    ],
)
def test_a_lost_runs_file_is_rebuilt_with_every_decision(stored, rehear, damage):
    before = rehear("queue", "--json").data
    damage(stored / "runs.db")
    assert "mport" in rehear("queue", code=2).stderr
    rehear("import", "r.jsonl")
    assert (counted(), rehear("queue", "--json").data) == ((300, 1), before)


@pytest.mark.parametrize("name", ["runs.db", "ledger.db"])
def test_a_newer_store_is_refused_untouched(stored, rehear, name):
    with sqlite3.connect(stored / name) as connection:
        connection.execute("pragma user_version = 99")
    connection.close()
    before = (stored / name).read_bytes()
    assert "newer rehear" in rehear("report", code=2).stderr + rehear("import", "r.jsonl", code=2).stderr
    assert (stored / name).read_bytes() == before


def test_the_ledger_cannot_be_rewritten(stored):
    connection = sqlite3.connect(stored / "ledger.db")
    for statement in ("delete from entries", "update entries set content = ''"):
        with pytest.raises(sqlite3.IntegrityError, match="append-only"):
            connection.execute(statement)
    connection.close()


def test_a_terminal_that_shrinks_and_then_closes(stored):
    with Terminal("review") as terminal:
        terminal.expect("confirm")
        for size in ((20, 5), (3, 2), (30, 10)):
            terminal.resize(*size)
            terminal.settle()
        terminal.send("c")
        terminal.expect("too")
        terminal.resize(100, 30)
        terminal.settle()
        terminal.send("oit is fine\r")
        terminal.expect("Saved")
        os.close(terminal.master)
        terminal.process.wait(20)
    assert counted() == (300, 2)


@pytest.mark.parametrize("broken", ["record", "standing", "close"])
def test_a_crash_exits_70_and_prints_no_transcript_or_key(stored, broken):
    script = f"""
import rehear.workspace.session.session, rehear.cli
def crash(self, *arguments):
    secret = "sk-" + "hidden"
    raise ValueError(secret + str(self.view))
rehear.workspace.session.session.Session.{broken} = crash
rehear.cli.main(["review"])
"""
    with Terminal("-c", script, command=[sys.executable]) as terminal:
        if key := {"record": "c", "close": "q"}.get(broken):
            terminal.expect("confirm")
            terminal.settle()
            terminal.send(key)
        terminal.expect("crashed with ValueError")
        assert terminal.process.wait(20) == 70
        assert b"sk-hidden" not in terminal.output and b"Answer c" not in terminal.output.rpartition(b"\x1b[?1049l")[2]


def test_a_store_of_format_1_opens_whole(tmp_path):
    """The dumps were written by the first release, and must never be made anew."""
    (tmp_path / "old").mkdir()
    for name in ("runs", "ledger"):
        connection = sqlite3.connect(tmp_path / f"old/{name}.db")
        connection.executescript((ROOT / f"tests/store/format-1/{name}.sql").read_text())
        connection.close()
    with Workspace("old") as space:
        result = report(space)
        assert [result["counts"][key] for key in ("trials", "confirmed", "overturned", "disputed", "open")] == [
            4,
            1,
            1,
            1,
            2,
        ]
        assert (result["sample"]["seed"], result["gates"][0]["value"], result["interval"]) == ("one", 0.5, "anytime")
        assert space.trial("r", "a").messages[1].content == "Answer a 1 of r"
        space.import_paths(ROOT / "tests/store/format-1/r.jsonl", run="again")
        assert report(space, "again")["counts"]["overturned"] == 1
        assert space.merge(ROOT / "tests/store/format-1/export.jsonl") == 0
    assert verify(ROOT / "tests/store/format-1/result.zip").problems == []
