"""Twenty reviewers on one database, each with a store and a process of their own, deciding twice a second.

Each drives the session that the app drives, and looks for news as often as the app does. Nothing is drawn, since twenty
screens would measure this machine's cores.
"""

import gc
import multiprocessing
import os
import statistics
import sys
import time
from collections import Counter
from datetime import datetime
from pathlib import Path

from rehear.workspace import Workspace
from rehear.workspace.operations.team.background import BackgroundSync
from rehear.workspace.operations.team.connecting import address_for
from rehear.workspace.session.session import Session
from rehear.workspace.session.views import Answer

import data
from measuring import row
from postgres_server import PASSWORD, Postgres, programs

REVIEWERS = 20
DECISIONS = 60
BETWEEN_KEYS = 0.5
BETWEEN_LOOKS = 0.2
TRIALS = 8000


def review(name, url, everyone):
    """Return the milliseconds of each key, how many found nothing to decide, and how late others' decisions came."""
    with Workspace(name) as space:
        if url:
            space.sync(url)
        else:
            space.import_paths("team.jsonl", policy="team.yaml")
        store = space.store
        session = Session(
            store, name, team=BackgroundSync(Path(name), address_for(Path(name), url), name) if url else None
        )
        gc.freeze()
        keys, waits, delays = [], 0, []
        if everyone:
            everyone.wait()
        # People do not press in time with each other.
        next_key = next_look = time.monotonic() + 1 + os.getpid() % REVIEWERS * BETWEEN_KEYS / REVIEWERS
        while len(keys) < DECISIONS:
            time.sleep(max(0, min(next_key, next_look) - time.monotonic()))
            known = len(store.ledger.decisions)
            if next_look <= next_key:
                session.refresh()
                next_look = time.monotonic() + BETWEEN_LOOKS
            elif session.view:
                start = time.perf_counter()
                session.record(Answer("answer", session.view.judge_value.value))
                keys.append((time.perf_counter() - start) * 1000)
                waits += session.view is None
                next_key += BETWEEN_KEYS
            else:
                next_key = next_look
            news = (made for made in store.ledger.decisions[known:] if made.reviewer != name)
            delays += [time.time() - datetime.fromisoformat(made.time).timestamp() for made in news]
        session.close()
    return keys, waits, delays


def p95(figures):
    return statistics.quantiles(figures, n=20)[-1]


def run():
    if not programs():
        print("The team's benchmark is left out, as PostgreSQL is not installed.", file=sys.stderr)
        return
    os.environ["PGPASSWORD"] = PASSWORD
    data.run_file(Path("team.jsonl"), TRIALS)
    Path("team.yaml").write_text(data.POLICY)
    alone, _, _ = review("alone", None, None)
    names = [f"reviewer-{number}" for number in range(REVIEWERS)]
    processes = multiprocessing.get_context("spawn")
    with Postgres(durable=True) as server, processes.Manager() as manager, processes.Pool(REVIEWERS) as pool:
        database = server.empty_database()
        with Workspace("lead") as space:
            space.import_paths("team.jsonl", policy="team.yaml")
            space.sync(database.url())
        database.allow_reviewers()
        everyone = manager.Barrier(REVIEWERS)
        sittings = pool.starmap(review, [(name, database.url("first"), everyone) for name in names], chunksize=1)
        ledgers = set()
        for name in names:
            with Workspace(name) as space:
                space.sync()
                ledgers.add(frozenset(made.id for made in space.store.ledger.decisions))
                times_decided = Counter(made.item for made in space.store.ledger.decisions)
    keys = [key for own, _, _ in sittings for key in own]
    row(
        "save a decision and choose the next, among 20 reviewers, p95",
        p95(keys),
        "ms",
        beside=p95(alone),
        of="one alone",
    )
    row(
        f"of {len(keys):,} decisions, those with no next item reserved", sum(own[1] for own in sittings), "", target="0"
    )
    row("a decision shows to the others, at worst", max(max(own[2]) for own in sittings), "s", target="at most 2 s")
    row("items that two of them decided", sum(times > 1 for times in times_decided.values()), "", target="0")
    row("different sets of decisions in their stores at the end", len(ledgers), "", target="1")
