"""A lost ledger is noticed, and a backup can be made, and is not lost, when the store is in trouble."""

import itertools
import json
import multiprocessing
import os
import shutil
from pathlib import Path

import pytest
import sqlite_utils  # noqa: F401 - slow, so that it is imported once and not by each child process
from killing import before_step, exit_code_of

from rehear.store.ledger import LedgerFile
from rehear.store.runs import RunsFile
from rehear.workspace import Workspace

from support import report, trial, write_lines

LEDGER, RUNS, BACKUP = Path(".rehear/ledger.db"), Path(".rehear/runs.db"), Path("backup.jsonl")


def review(folder=None):
    with Workspace(folder) as space:
        space.import_paths(write_lines(Path("r.jsonl"), [trial(case, "fail") for case in "abc"]))
        space.decide("r", "a", 1, "k0", "pass")


@pytest.fixture
def backup(rehear):
    review()
    rehear("export", "-o", BACKUP)
    return BACKUP.read_bytes()


def overturned():
    with Workspace() as space:
        return report(space)["counts"]["overturned"]


@pytest.mark.parametrize("size", [None, 0, 1, 99, 4096, -4096, -2000, -1])
def test_a_ledger_that_is_missing_or_cut_is_damaged_and_an_export_restores_it(backup, rehear, size):
    left = None if size is None else LEDGER.read_bytes()[:size]
    LEDGER.unlink() if left is None else LEDGER.write_bytes(left)
    for command in (["report"], ["import", "r.jsonl"], ["export", "-o", BACKUP, "--force"]):
        stderr = rehear(*command, code=2).stderr
        assert "ledger.db is damaged" in stderr and "rehear merge" in stderr
    rehear("merge", "r.jsonl", code=2)
    assert "damaged" in rehear("report", code=2).stderr
    assert (LEDGER.read_bytes() if LEDGER.exists() else None, BACKUP.read_bytes()) == (left, backup)
    if size not in (None, 0, 1):
        assert "damaged" in rehear("merge", BACKUP, code=2).stderr
        LEDGER.rename("aside")
    assert "started again" in rehear("merge", BACKUP).stderr
    assert overturned() == 1


def test_an_empty_ledger_is_damaged_even_alone(backup, rehear):
    RUNS.unlink()
    LEDGER.write_bytes(b"")
    assert "is damaged" in rehear("import", "r.jsonl", code=2).stderr


def test_making_a_ledger_can_be_killed_at_every_step(tmp_path):
    left_empty = 0
    for step in itertools.count(1):
        folder = tmp_path / str(step)
        folder.mkdir()
        if (code := exit_code_of(lambda: LedgerFile(folder), before_step(step))) >= 0:  # noqa: B023
            break
        left_empty += any(file.stat().st_size == 0 for file in folder.glob("ledger.db"))
        LedgerFile(folder).close()
        assert list(folder.iterdir()) == [folder / "ledger.db"]
    assert code == 0 and left_empty > 3


def test_several_processes_make_one_store_at_once():
    context = multiprocessing.get_context("fork")
    together = context.Barrier(4)

    def work():
        for number in range(8):
            together.wait(20)
            with Workspace(f"store-{number}") as space:
                assert not space.store.runs

    processes = [context.Process(target=work) for _ in range(4)]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    assert [process.exitcode for process in processes] == [0] * 4
    assert not list(Path().glob("store-*/*.making"))


@pytest.mark.parametrize(
    "changed",
    [
        lambda data: data,
        lambda data: data[:-20],
        lambda data: data.split(b"\n", 1)[1],
        lambda data: b"<<<<<<< ours\n" + data + b"=======\n>>>>>>> theirs\n",
        lambda data: data.replace(b'"rehear_ledger":1', b'"rehear_ledger":99').replace(b'"kind":"', b'"kind":"new '),
        lambda data: data.decode().encode("utf-16"),
        lambda data: json.dumps(list(map(json.loads, data.splitlines())), indent=2).encode(),
    ],
    ids=["whole", "cut off", "beheaded", "in conflict", "newer", "UTF-16", "laid out"],
)
def test_an_export_in_any_state_is_replaced_only_by_a_store_that_has_all_of_it(backup, rehear, changed):
    rehear("import", "r.jsonl", "--store", "other")
    BACKUP.write_bytes(changed(backup))
    stderr = rehear("export", "-o", BACKUP, "--store", "other", code=2).stderr
    assert "2 entries that this store lacks" in stderr and "`rehear merge backup.jsonl`" in stderr
    assert BACKUP.read_bytes() == changed(backup)
    rehear("export", "-o", BACKUP)
    assert BACKUP.read_bytes() == backup


def test_after_a_refusal_a_merge_or_force_lets_the_export_through(backup, rehear):
    rehear("import", "r.jsonl", "--store", "other")
    rehear("export", "-o", BACKUP, "--store", "other", code=2)
    assert rehear("merge", BACKUP, "--store", "other").stderr == ""
    rehear("export", "-o", BACKUP, "--store", "other")
    assert BACKUP.read_bytes() == backup
    rehear("import", "r.jsonl", "--store", "third")
    assert "held 2 entries" in rehear("export", "-o", BACKUP, "--store", "third", "--force").stderr
    assert b"decision" not in BACKUP.read_bytes()


def test_a_copy_of_a_ledger_is_never_replaced_and_other_rows_with_ids_are(backup, rehear):
    shutil.copy(LEDGER, "ledger.bak")
    assert "a file of a rehear store" in rehear("export", "-o", "ledger.bak", "--force", code=2).stderr
    write_lines(Path("other.jsonl"), [{"id": "0" * 32, "kind": "shoe"}])
    assert "replacing" in rehear("export", "-o", "other.jsonl").stdout


@pytest.mark.parametrize(
    "damaged",
    [
        lambda data: b"junk" * 999,
        lambda data: data[:9000],
        lambda data: data[:60] + b"\xff" + data[61:],
        lambda data: data.replace(b"CREATE TABLE runs", b"CREATE \xffABLE runs"),
        lambda data: data.replace(b'"digest"', b'"\xffigest"'),
    ],
)
def test_export_needs_no_runs_file_and_still_spares_the_sources(backup, rehear, damaged):
    RUNS.write_bytes(damaged(RUNS.read_bytes()))
    for name in (BACKUP, Path("new.jsonl")):
        assert "runs.db is damaged" in rehear("export", "-o", name).stderr
        assert name.read_bytes() == backup
    assert "may be a source" in rehear("export", "-o", "r.jsonl", code=2).stderr
    assert "store's own file" in rehear("export", "-o", RUNS, "--force", code=2).stderr


@pytest.mark.parametrize("read_only", [".rehear", ".db"])
def test_export_from_a_read_only_store_with_an_undrawn_run(backup, rehear, monkeypatch, read_only):
    rehear("import", write_lines(Path("s.jsonl"), [trial("a", "pass", run="s")]))
    # Permissions do not bind root, so it is declared unwritable.
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK or not str(path).endswith(read_only))
    assert "read-only" in rehear("export", "-o", "new.jsonl").stderr
    assert Path("new.jsonl").read_bytes() == backup
    assert sorted(Path(".rehear").iterdir()) == [LEDGER, RUNS]


@pytest.mark.parametrize("file_type", [LedgerFile, RunsFile])
def test_sqlite_is_told_to_empty_the_drives_cache(tmp_path, file_type):
    file = file_type(tmp_path)
    assert file.rows("pragma fullfsync") == [(1,)]
    file.close()


def test_the_runs_file_shrinks_when_a_run_is_replaced_or_removed(backup, rehear):
    def import_big(version):
        lines = [trial(f"c{n}", "fail", run="big", said=os.urandom(20_000).hex() + version) for n in range(100)]
        rehear("import", write_lines(Path("big.jsonl"), lines))
        return RUNS.stat().st_size

    first = import_big("one")
    with Workspace() as reader:
        before = report(reader)
        assert import_big("two") < first * 1.1
        rehear("runs", "remove", "big")
        assert sum(file.stat().st_size for file in Path(".rehear").glob("runs.db*")) < first / 10
        assert report(reader) == before and reader.trial("r", "a").messages
