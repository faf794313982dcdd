"""Opening the runs file of release 1, which lacks the tables of the second migration."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from rehear.store.database import Database
from rehear.workspace import Workspace

from improving_reader import row
from support import report, write_lines

RUNS = Path(".rehear/runs.db")


@pytest.fixture
def old_store(reader):
    """A store in format 1 with one overturned fail, whose source is now read better."""
    with Workspace() as space:
        space.import_paths(write_lines(Path("r.jsonl"), [row("c", rubric="Is polite."), row("d")]))
        space.decide("r", "c", 1, "graded", "pass")
        before = report(space)
    with closing(sqlite3.connect(RUNS)) as connection:
        for table in ("records", "earlier_texts", "earlier_items", "bookmarks"):
            connection.execute(f"drop table {table}")
        connection.execute("pragma user_version = 1")
    reader(2)
    return before


def version():
    with closing(sqlite3.connect(RUNS)) as connection:
        return connection.execute("pragma user_version").fetchone()[0]


def test_it_is_migrated_when_it_is_opened(old_store):
    with Workspace() as space:
        assert report(space) == old_store and version() == 2


def test_it_is_read_as_it_is_in_a_read_only_folder(old_store, rehear, monkeypatch):
    before = RUNS.read_bytes()
    # Permissions do not bind root, so the folder is declared unwritable.
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)
    assert rehear("report", "--json").data["runs"] == [old_store]
    assert [entry["case"] for entry in rehear("queue", "--json").data] == ["d"]
    with Workspace() as space:
        space.store.runs_file.set_bookmark("me", "here")
        assert space.store.runs_file.record(space.store.run("r").id, "c", 1) == b""
    assert "read-only" in rehear("import", "r.jsonl", "--run", "again", code=2).stderr
    assert RUNS.read_bytes() == before


@pytest.mark.parametrize("who_imports", ["itself", "another"])
def test_it_is_read_while_another_process_writes_and_migrated_later(old_store, monkeypatch, who_imports):
    monkeypatch.setattr(Database, "patience", 0.05)
    with closing(sqlite3.connect(RUNS, isolation_level=None)) as writer, Workspace() as space:
        writer.execute("begin immediate")
        assert report(space) == old_store and version() == 1
        writer.execute("rollback")
        with Workspace() as another:
            (space if who_imports == "itself" else another).import_paths("r.jsonl")
        assert space.trial("r", "c").grades[0].check.question == "Is polite."
        assert report(space) == old_store and version() == 2
    with Workspace() as later:
        assert report(later) == old_store
