"""Whatever is killed in the middle of a sync, no decision is lost or doubled."""

import itertools
import os
import random
import signal
from contextlib import contextmanager
from pathlib import Path

import pytest

from rehear.model.errors import TeamDownError
from rehear.store.database import Database
from rehear.store.team import run_parts
from rehear.workspace import Workspace

from support import fails, trial, write_lines

KILLS = 50
STORES = ("a", "b", "c")


@contextmanager
def at_step(number, act, *methods):
    """Do something just before one of the calls of some methods, which are given by their class and name."""
    steps = itertools.count()

    def counted(method):
        def call(*arguments, **options):
            if next(steps) == number:
                act()
            return method(*arguments, **options)

        return call

    with pytest.MonkeyPatch.context() as patch:
        for owner, name in methods:
            patch.setattr(owner, name, counted(getattr(owner, name)))
        yield


def sync(store, url=None):
    with Workspace(store) as space:
        assert space.sync(url) == []


class Team:
    """Three stores that go on deciding and importing."""

    def __init__(self, database):
        self.database = database
        self.chance = random.Random(18)
        self.decided = set()
        self._rounds = itertools.count()
        with Workspace("a") as space:
            space.import_paths(write_lines(Path("r.jsonl"), fails(40)))
        for store in STORES:
            sync(store, database.url())

    def work(self):
        """Have a store make a decision, and now and then a run in several parts. Returns the store."""
        number = next(self._rounds)
        store = self.chance.choice(STORES)
        with Workspace(store) as space:
            space.decide("r", f"c{number % 40}", 1, "k", "fail", reviewer=store, reason=f"Round {number}")
            self.decided.add(space.store.ledger.decisions[-1].id)
            if number % 4 == 0:
                lines = [trial(f"c{n}", "pass", run=f"run{number}") for n in range(4)]
                space.import_paths(write_lines(Path(f"{number}.jsonl"), lines))
        return store

    def assert_all_agree(self):
        for store in STORES * 2:
            sync(store)
        reports = []
        for store in STORES:
            with Workspace(store) as space:
                assert sorted(made.id for made in space.store.ledger.decisions) == sorted(self.decided)
                reports.append(sorted(space.report()["runs"], key=lambda run: run["run"]))
        assert reports[0] == reports[1] == reports[2]
        assert self.database.sql("select count(*) from rehear.entries where kind = 'decision'") == [
            (len(self.decided),)
        ]
        assert self.database.sql("select count(*) from rehear.runs") == [(len(reports[0]),)]


@pytest.fixture
def team(database, monkeypatch):
    monkeypatch.setattr(run_parts, "_PART_BYTES", 1)
    return Team(database)


def test_killing_the_server(team):
    import psycopg

    server = team.database.server
    kills = 0
    while kills < KILLS:
        store = team.work()
        try:
            with at_step(team.chance.randrange(3, 16), server.kill, (psycopg.Connection, "execute")):
                sync(store)
        except TeamDownError:
            kills += 1
            server.start()
    team.assert_all_agree()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_killing_a_client(team):
    import psycopg

    writes = (psycopg.Connection, "execute"), (Database, "run"), (Database, "run_many"), (Database, "writing")
    kills = 0
    while kills < KILLS:
        store, step = team.work(), team.chance.randrange(3, 45)
        if (child := os.fork()) == 0:
            code = 1
            try:
                with at_step(step, lambda: os.kill(os.getpid(), signal.SIGKILL), *writes):
                    sync(store)
                code = 0
            finally:
                os._exit(code)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        assert code in (0, -signal.SIGKILL)
        kills += code != 0
    team.assert_all_agree()
