"""Importing with worker processes: the same store, the same errors, and no process left."""

import json
import os
import pickle
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from types import SimpleNamespace

import psutil
import pytest

from rehear.files import json_data
from rehear.files.archive import Archive, zipfile, zstd
from rehear.formats.inspect_log import reader
from rehear.model.errors import InputError
from rehear.model.identity import evidence_id
from rehear.workspace import Workspace
from rehear.workspace.operations import ready_trials, workers

from support import trial, write_lines

TABLES = ("trials", "bodies", "records", "earlier_texts", "judgements", "earlier_items")


@pytest.fixture
def sharing(monkeypatch):
    """Make `sharing.count` workers take every piece of a small file. `sharing.answers` has what they gave."""
    state = SimpleNamespace(count=1, answers=[])
    next_answer = workers._Worker.next_answer

    def noted_answer(worker):
        state.answers.append(next_answer(worker))
        return state.answers[-1]

    monkeypatch.setattr(ready_trials, "workers_for", lambda _: state.count)
    monkeypatch.setattr(workers._Worker, "has_room", lambda _: True)
    monkeypatch.setattr(workers._Worker, "next_answer", noted_answer)
    monkeypatch.setattr(json_data, "_BLOCK_BYTES", 1000)
    monkeypatch.setattr(reader, "_PIECE_BYTES", 1000)
    before = psutil.Process().children()
    yield state
    assert set(psutil.Process().children()) <= set(before)


def stored(folder, source):
    """Import a source into a new store, and return all that it holds but the random salt."""
    with Workspace(folder) as space:
        space.import_paths(source)
    with closing(sqlite3.connect(folder / "runs.db")) as database:
        queries = [f"select * from {table}" for table in TABLES]
        queries += ["select name, run, origin, checks from runs", "select * from derived where kind = 'index'"]
        return [database.execute(query).fetchall() for query in queries]


def varied_lines():
    lines = [trial(f"c{n}", "pass", {"check": f"own-{n % 7}", "value": n}, run=f"r{n % 2}") for n in range(40)]
    # The hash of a trial with no output holds its run's name.
    lines += [trial(f"silent{n}", "fail", run="silent", messages=[], tokens=n) for n in range(80)]
    return [*lines, {"run": "r0", "description": "Said last", "colour": "red"}]


def inspect_log(path, samples=30):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_ZSTANDARD, compresslevel=9) as archive:
        archive.writestr("header.json", json.dumps({"version": 2, "eval": {"task": "quiz"}}))
        for n in range(samples):
            sample = {
                "id": n,
                "input": "What is it? " * 30,
                "output": {"completion": f"It is {n}."},
                "scores": {"match": {"value": "CI"[n % 2]}},
                "invalidation": {"author": "someone", "reason": "leaked"} if n % 10 == 3 else None,
            }
            archive.writestr(f"samples/{n}_epoch_1.json", json.dumps(sample))
    return path


@pytest.mark.parametrize("name", ["lines.jsonl", "log.eval"])
def test_workers_store_what_one_process_does(tmp_path, sharing, name):
    source = inspect_log(tmp_path / name) if name == "log.eval" else write_lines(tmp_path / name, varied_lines())
    shared = stored(tmp_path / "shared", source)
    assert len(sharing.answers) > 5
    assert None not in sharing.answers
    sharing.count = 0
    assert shared == stored(tmp_path / "alone", source)


def test_silent_trials_are_hashed_under_the_name_that_the_user_chose(tmp_path, space, sharing):
    lines = [trial(f"c{n}", "fail", messages=[]) for n in range(150)]
    space.import_paths(write_lines(tmp_path / "r.jsonl", lines), run="chosen")
    assert any(isinstance(found, ready_trials.ReadyTrial) for answer in sharing.answers for found in answer)
    runs_file, run = space.store.runs_file, space.store.runs["chosen"].id
    assert set(runs_file.evidence(run)) == {evidence_id(one, "chosen") for one in runs_file.trials(run)}


def test_a_samples_record_is_stored_as_the_log_packed_it(tmp_path):
    log = inspect_log(tmp_path / "log.eval", samples=1)
    ((_, record),) = stored(tmp_path / "store", log)[TABLES.index("records")]
    assert record in log.read_bytes()
    assert json.loads(zstd.decompress(record))["id"] == 0


def test_the_first_fault_is_the_one_named_and_nothing_is_stored(tmp_path, space, sharing):
    lines = [trial(f"c{n}", "pass") for n in range(60)]
    # Only the parent can see the first fault. The line's own, and a later one, are met by the worker.
    lines[41] = trial("c2", "neither")
    lines[45] = trial("c45", "neither")
    with pytest.raises(InputError, match=r"r\.jsonl: line 42, field case: 'c2', repeat 1, is on line 3 too"):
        space.import_paths(write_lines(tmp_path / "r.jsonl", lines))
    assert sharing.answers[-1] is None
    assert not space.store.runs


def test_an_encoding_that_is_guessed_in_a_worker_is_still_said(tmp_path, space, sharing, capsys):
    lines = [trial(f"c{n}", "pass", said="Déjà vu" if n == 190 else None) for n in range(200)]
    source = tmp_path / "r.jsonl"
    source.write_text("".join(json.dumps(line, ensure_ascii=False) + "\n" for line in lines), encoding="cp1252")
    space.import_paths(source)
    assert space.trial("r", "c190").messages[-1].content == "Déjà vu"
    assert "read as Windows-1252" in capsys.readouterr().err


@pytest.mark.parametrize("program", ["", "print('Welcome'); input()", "print(end='ready\\0\\0\\0\\0\\0\\0\\0\\11cut')"])
def test_a_worker_that_dies_or_prints_costs_nothing(tmp_path, sharing, monkeypatch, program):
    source = write_lines(tmp_path / "lines.jsonl", varied_lines())
    monkeypatch.setattr(workers, "_PROGRAM", program)
    shared = stored(tmp_path / "shared", source)
    assert set(sharing.answers) == {None}
    sharing.count = 0
    assert shared == stored(tmp_path / "alone", source)


def test_a_worker_does_not_read_a_log_that_has_been_replaced(tmp_path):
    with Archive(inspect_log(tmp_path / "log.eval")) as archive:
        inspect_log(tmp_path / "next.eval", samples=31).replace(archive.path)
        with pytest.raises(InputError, match="it changed while it was being read"):
            pickle.loads(pickle.dumps(archive))


# It has no `__main__` guard. It says when its worker has answered, and then waits to be stopped.
UNGUARDED_SCRIPT = """
import signal, time
from rehear.workspace import Workspace
from rehear.workspace.operations import ready_trials, workers
signal.signal(signal.SIGINT, signal.default_int_handler)
next_answer = workers._Worker.next_answer
def wait(worker):
    print(bool(next_answer(worker)), flush=True)
    # In short naps, as a signal that comes just before a blocking call does not end it.
    while True:
        time.sleep(0.01)
workers._Worker.next_answer = wait
workers._Worker.has_room = lambda _: True
ready_trials.workers_for = lambda _: 1
Workspace("store").import_paths("r.jsonl")
"""


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_import_leaves_no_worker_and_no_run(tmp_path, stop):
    write_lines(tmp_path / "r.jsonl", varied_lines())
    (tmp_path / "script.py").write_text(UNGUARDED_SCRIPT)
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with psutil.Popen([sys.executable, "script.py"], cwd=tmp_path, **pipes) as script:
        assert script.stdout.readline() == b"True\n"
        (worker,) = script.children()
        os.kill(script.pid, stop)
        script.wait(30)
    # In a container, nothing may be there to collect an orphan that has ended.
    with suppress(psutil.NoSuchProcess):
        for _ in range(3000):
            if worker.status() == psutil.STATUS_ZOMBIE:
                break
            time.sleep(0.01)
        assert worker.status() == psutil.STATUS_ZOMBIE
    with Workspace(tmp_path / "store") as space:
        assert not space.store.runs
