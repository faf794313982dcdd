"""After any fault the store opens, nothing acknowledged is lost, and the message names the cause."""

import os
import random
import resource
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from dataclasses import replace

import pytest

from rehear.model.errors import StoreError
from rehear.store import ledger
from rehear.store.database import Database
from rehear.tui.app import Rehear
from rehear.workspace import Workspace
from rehear.workspace.operations.publishing import verify
from rehear.workspace.session.session import Session

from support import ROOT, Terminal, press, report, screen_text, trial, write_lines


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


def killed_at_random(work, rounds=8):
    """Run `work` whole to time it, then in children that are killed somewhere within that time."""
    rng, whole = random.Random(0), None
    shutil.copytree(".", "../" + (clean := f"clean-{os.getpid()}-{time.time_ns()}"))
    for _ in range(rounds + 1):
        for path in list(os.scandir()):
            (shutil.rmtree if path.is_dir() else os.unlink)(path)
        shutil.copytree(f"../{clean}", ".", dirs_exist_ok=True)
        start = time.perf_counter()
        if (child := os.fork()) == 0:
            try:
                work()
            finally:
                os._exit(0)
        if whole:
            time.sleep(rng.uniform(0, whole))
            os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
        yield whole is None
        whole = whole or time.perf_counter() - start


def test_killed_during_an_import(stored, tmp_path):
    write_lines(tmp_path / "r.jsonl", fails(2000))
    for whole in killed_at_random(lambda: Workspace().import_paths("r.jsonl")):
        assert counted() in [(2000, 1), *[(300, 1)] * (not whole)]


def test_killed_while_deciding(stored, tmp_path):
    def decide():
        space, told = Workspace(), os.open("acknowledged", os.O_WRONLY | os.O_APPEND)
        for n in range(1, 60):
            space.decide("r", f"c{n}", 1, "k0", "pass")
            os.write(told, b".")

    (tmp_path / "acknowledged").touch()
    for whole in killed_at_random(decide):
        acknowledged = len((tmp_path / "acknowledged").read_bytes())
        assert acknowledged <= counted()[1] - 1 <= acknowledged + 1
        assert acknowledged == 59 or not whole


def test_killed_during_a_merge(stored, tmp_path):
    with Workspace("other") as other:
        other.import_paths("r.jsonl")
        other.decide_from(
            write_lines(tmp_path / "d.jsonl", [{"case": f"c{n}", "check": "k0", "value": "pass"} for n in range(300)])
        )
        other.export("theirs.jsonl")
    for whole in killed_at_random(lambda: Workspace().merge("theirs.jsonl")):
        assert counted() in [(300, 300), *[(300, 1)] * (not whole)]


def test_killed_during_a_write_back(stored, tmp_path):
    original, written = (tmp_path / "r.jsonl").read_bytes(), None
    for whole in killed_at_random(lambda: Workspace().write_back("r.jsonl", in_place=True)):
        written = (tmp_path / "r.jsonl").read_bytes() if whole else written
        assert original != written and (tmp_path / "r.jsonl").read_bytes() in (original, written)
        with Workspace() as space:
            space.write_back("r.jsonl", in_place=True)
        assert ((tmp_path / "r.jsonl").read_bytes(), (tmp_path / "r.jsonl.rehear-backup").read_bytes()) == (
            written,
            original,
        )


def test_killed_during_a_migration(stored):
    slow = (
        "create table notes as with recursive n(x) as (select 1 union all select x + 1 from n where x < 300000) "
        "select x from n"
    )
    later = replace(
        ledger.SCHEMA, migrations=[*ledger.SCHEMA.migrations, f"{slow};\ncreate index notes_by_x on notes (x)"]
    )
    for _ in killed_at_random(lambda: Database(stored, later)):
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
        app = Rehear(Session(space.store, "me"))
        space.store.ledger.run("pragma max_page_count = 1")
        async with app.run_test() as pilot:
            await press(pilot, "o")
            item, app.review.prompt.before = app.session.shown.item, "long " * 3000
            await press(pilot, "enter")
            assert "the disk is full" in " ".join(screen_text(app).split())
            assert app.session.shown.item == item and counted() == (300, 1)
            space.store.ledger.run("pragma max_page_count = 100000")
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
        terminal.send("p")
        terminal.expect("too")
        terminal.resize(100, 30)
        terminal.settle()
        terminal.send("p")
        terminal.expect("Saved")
        os.close(terminal.master)
        terminal.process.wait(20)
    assert counted() == (300, 2)


@pytest.mark.parametrize(
    "broken", ["rehear.workspace.session.session.Session.record", "rehear.workspace.session.session.Session.advance"]
)
def test_a_crash_exits_70_and_prints_no_transcript_or_key(stored, broken):
    script = f"""
import rehear.workspace.session.session, rehear.cli
def crash(self, *arguments):
    secret = "sk-" + "hidden"
    raise ValueError(secret + str(self.shown))
{broken} = crash
rehear.cli.main(["review"])
"""
    with Terminal("-c", script, command=[sys.executable]) as terminal:
        if broken.endswith("record"):
            terminal.expect("confirm")
            terminal.settle()
            terminal.send("c")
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
