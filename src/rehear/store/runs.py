"""The runs file: large, and rebuilt by importing again.

A trial is stored in two rows. Its summary (`trials.head`) is what counting needs, and its body is the
transcript and the grades. `records` holds its source's raw record, packed. `judgements` gives each slot's item, and
`earlier_items` the items that older readers gave it. `earlier_texts` holds what only those readers had in a
transcript, so that publishing can tell when something quotes it. `derived` holds each run's index and order.
"""

import json
import sqlite3
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from rehear.files.compression import decompressed
from rehear.model.errors import RunReplacedError, StoreError
from rehear.model.identity import Items
from rehear.model.records import Check, Origin, Run, Trial
from rehear.review.index import RunIndex, TrialSummary
from rehear.review.order import SampleOrder
from rehear.store import codec
from rehear.store.database import NEW_RECORDS, Database, Schema

SCHEMA = Schema(
    file="runs.db",
    application_id=0x5248524E,
    # Readers carry on while an import writes.
    journal="wal",
    migrations=[
        """
        create table runs (
            id integer primary key autoincrement, name text unique, place integer,
            run text, origin text, checks text, salt text
        );
        create table trials (
            id integer primary key, run integer not null, "case" text not null, repeat integer not null,
            evidence text not null, head text not null
        );
        create unique index trials_by_case on trials (run, "case", repeat);
        create table bodies (trial integer primary key, body text not null);
        create table judgements (
            run integer not null, slot integer not null, trial integer not null, item blob not null,
            primary key (run, slot)
        ) without rowid;
        create index judgements_by_item on judgements (run, item);
        create table derived (run integer not null, kind text not null, part text not null, data blob not null);
        create index derived_by_run on derived (run, kind)
        """,
        """
        create table records (trial integer primary key, record blob not null);
        create table earlier_texts (trial integer primary key, texts text not null);
        create table earlier_items (
            run integer not null, slot integer not null, age integer not null, item blob not null,
            primary key (run, slot, age)
        ) without rowid;
        create index earlier_items_by_item on earlier_items (run, item);
        create table bookmarks (reviewer text primary key, bookmark text not null)
        """,
        NEW_RECORDS,
    ],
    remedy="Import the sources again to rebuild it, or in a team run `rehear sync`; decisions are safe in the ledger.",
)
KEPT_APART = {"records": "record", "earlier_texts": "texts"}
"""The tables that hold what is no part of a stored trial, each with its column."""
_ITEMS_A_QUERY = 500
_CACHE_MEGABYTES = 100
"""Enough for the indexes that a large run's judgements go into at random."""
_TRIALS_OF_A_LARGE_RUN = 10_000
_START_OF_BODY = 40_000
"""In characters: enough to get past a long system prompt."""


@dataclass(frozen=True)
class StoredRun:
    """A run as the runs file lists it."""

    id: int
    """New with every import, so a reader can tell when its run was replaced."""
    run: Run
    origin: Origin
    salt: str
    """Drawn at import, and used if nobody chooses another before the sample is first needed."""


class RunsFile(Database):
    """Reads and writes the runs file. Its methods take a run's id, not its name."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder, SCHEMA)
        self.set_cache(_CACHE_MEGABYTES)
        self._decoded: dict[tuple[Any, ...], StoredRun] = {}
        """The runs as last listed, by their rows. An import lists them again for each of its sources."""
        self._checks: dict[int, list[Check]] = {}

    def set_cache(self, megabytes: int) -> None:
        self.run(f"pragma cache_size = -{megabytes * 1000}")

    @staticmethod
    def set_aside(folder: Path) -> Path:
        """Rename a folder's damaged runs file, and return its new path."""
        aside = folder / f"{SCHEMA.file}.damaged"
        (folder / SCHEMA.file).replace(aside)
        for ending in ("-wal", "-shm"):
            (folder / f"{SCHEMA.file}{ending}").unlink(missing_ok=True)
        return aside

    def check(self) -> None:
        """Raise if any page of the file is damaged."""
        report = self.rows("pragma quick_check(1)")[0][0]
        if report != "ok":
            raise self.damaged(report.splitlines()[-1])

    @contextmanager
    def _decoding(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, KeyError, TypeError, IndexError) as error:
            raise self.unreadable("a record") from error

    def changes(self) -> int:
        """Return a number that moves when another process writes."""
        return int(self.rows("pragma data_version")[0][0])

    def runs(self) -> dict[str, StoredRun]:
        """Return the runs by name, in the order of their first import."""
        rows = self.rows("select name, id, run, origin, salt from runs where name is not null order by place")
        with self._decoding():
            self._decoded = {row: self._decoded.get(row) or _stored_run(*row[1:]) for row in rows}
        return {row[0]: stored for row, stored in self._decoded.items()}

    def set_origin(self, run: int, origin: Origin) -> None:
        with self.writing():
            self.run("update runs set origin = ? where id = ?", origin.model_dump_json(), run)

    def remove(self, run: int) -> None:
        with self.writing():
            for table in ("bodies", *KEPT_APART):
                self.run(f"delete from {table} where trial in (select id from trials where run = ?)", run)
            for table in ("trials", "judgements", "earlier_items", "derived"):
                self.run(f"delete from {table} where run = ?", run)
            self.run("delete from runs where id = ?", run)

    # Indexes and orders

    def store_derived(self, run: int, kind: str, parts: codec.Parts) -> None:
        """Store a run's index or order, in place of any earlier one."""
        self.run("delete from derived where run = ? and kind = ?", run, kind)
        self.run_many("insert into derived values (?, ?, ?, ?)", [(run, kind, *part) for part in parts.items()])

    def _derived(self, run: int, kind: str) -> codec.Parts:
        return dict(self.rows("select part, data from derived where run = ? and kind = ?", run, kind))

    def index(self, run: int) -> RunIndex:
        parts = self._derived(run, "index")
        if not parts:
            raise _replaced()
        with self._decoding():
            return codec.unpack_index(parts)

    def order(self, run: int, index: RunIndex, salt: str) -> SampleOrder:
        """Return a run's sample order for a salt. Sorting takes seconds, so the latest one is stored."""
        if parts := self._derived(run, f"order {salt}"):
            with self._decoding():
                return codec.unpack_order(parts)
        # Sorting is the peak of an import's memory, and has no use for the pages that the import cached.
        self.run("pragma shrink_memory")
        order = SampleOrder.of_run(index, salt)
        # Only a cache: an import in progress or a read-only store must not stop a reviewer.
        with suppress(StoreError), self.writing(patience=0):
            if self.rows("select 1 from runs where id = ?", run):
                self.run("delete from derived where run = ? and kind like 'order %'", run)
                self.store_derived(run, f"order {salt}", codec.pack_order(order))
        return order

    # Trials

    def trial_summaries(self, run: int) -> Iterator[TrialSummary]:
        """Yield what counting needs of each trial, by case and repeat."""
        sql = 'select id, "case", repeat, evidence, head from trials where run = ? order by "case", repeat'
        with self._decoding():
            yield from (codec.unpack_summary(*row) for row in self.stream(sql, run))

    def evidence(self, run: int) -> Iterator[str]:
        """Yield the `evidence_id` of each of a run's trials."""
        return (evidence for (evidence,) in self.stream("select evidence from trials where run = ?", run))

    def evidence_at(self, run: int, slot: int) -> str:
        """Return the `evidence_id` of the trial that a judgement is about."""
        sql = "select evidence from judgements join trials on id = trial where judgements.run = ? and slot = ?"
        for (evidence,) in self.rows(sql, run, slot):
            return str(evidence)
        raise _replaced()

    def checks(self, run: int) -> list[Check]:
        """Return a run's checks. A grade's summary holds its check's position here."""
        if run not in self._checks:
            with self._decoding():
                (checks,) = self.rows("select checks from runs where id = ?", run)[0]
                self._checks[run] = [Check.model_validate_json(check) for check in json.loads(checks)]
        return self._checks[run]

    def _decode_trial(self, run: int, head: str, body: str) -> Trial:
        checks = self.checks(run)
        with self._decoding():
            return codec.unpack_body(body, [checks[number] for number in codec.check_numbers(head)])

    def trials(self, run: int) -> Iterator[Trial]:
        """Yield a run's trials, by case and repeat."""
        sql = 'select head, body from trials join bodies on trial = id where run = ? order by "case", repeat'
        return (self._decode_trial(run, *row) for row in self.stream(sql, run))

    def some_trials(self, run: int, how_many: int) -> list[Trial]:
        """Return the trials with the least hashes, which are a random choice that is the same every time."""
        chosen = "select id from trials where run = ? order by evidence limit ?"
        sql = f"select head, body from trials join bodies on trial = id where id in ({chosen}) order by evidence"
        return [self._decode_trial(run, *row) for row in self.rows(sql, run, how_many)]

    def trial(self, run: int, case: str, repeat: int) -> Trial:
        """Return a trial that the run is known to have. If it is not there, the run has been replaced."""
        sql = 'select head, body from trials join bodies on trial = id where run = ? and "case" = ? and repeat = ?'
        for row in self.rows(sql, run, case, repeat):
            return self._decode_trial(run, *row)
        raise _replaced()

    def record(self, run: int, case: str, repeat: int) -> bytes:
        """Return the source's raw record of a trial, as JSON. It is empty if the reader kept none."""
        sql = 'select record from trials join records on trial = id where run = ? and "case" = ? and repeat = ?'
        with self._decoding():
            return b"".join(decompressed(packed) for (packed,) in self.rows(sql, run, case, repeat))

    def earlier_texts(self, run: int, case: str, repeat: int) -> list[str]:
        """Return the texts that an earlier reader had in a trial's transcript, and that it has no longer."""
        sql = 'select texts from trials join earlier_texts on trial = id where run = ? and "case" = ? and repeat = ?'
        with self._decoding():
            return [text for (texts,) in self.rows(sql, run, case, repeat) for text in json.loads(texts)]

    def start_of_trial(self, run: int, case: str, repeat: int) -> Trial:
        """Return a trial's task and first messages, the last perhaps cut short. It is quick however long the trial."""
        sql = (
            "select substr(body, 1, ?) from trials join bodies on trial = id"
            ' where run = ? and "case" = ? and repeat = ?'
        )
        for (start,) in self.rows(sql, _START_OF_BODY, run, case, repeat):
            with self._decoding():
                return codec.unpack_start(start)
        raise _replaced()

    def texts_of_trials(self, run: int, like: str, *, with_ratings: bool) -> Iterator[tuple[str, int, Iterable[str]]]:
        """Yield the case, repeat and texts of each trial that may hold `like` in any letter case.

        SQLite only narrows the trials down, as it sees their JSON, keys and all. The caller looks in the texts.
        """
        as_stored = json.dumps(like, ensure_ascii=False)[1:-1]
        # `_` matches any one character. SQLite knows letter case only in ASCII.
        pattern = "".join("_" if character == "%" or not character.isascii() else character for character in as_stored)
        sql = 'select "case", repeat, body from trials join bodies on trial = id where run = ? and body like ?'
        with self._decoding():
            for case, repeat, body in self.stream(sql, run, f"%{pattern}%"):
                yield case, repeat, codec.texts_in_body(body, with_ratings=with_ratings)

    # Judgements

    @contextmanager
    def adding_judgements(self, trial_count: int) -> Iterator[None]:
        """Make it quick to insert the judgements of a run's trials, within `writing`.

        If the run is most of the file, sorting all items afresh takes a third of the time of putting each in its place.
        """
        self.set_cache(_CACHE_MEGABYTES)
        is_dropped = False
        if trial_count >= _TRIALS_OF_A_LARGE_RUN and 2 * trial_count >= self.rows("select count(*) from trials")[0][0]:
            # SQLite refuses while one of this process's queries is half read.
            with suppress(sqlite3.OperationalError):
                self.run("drop index judgements_by_item")
                is_dropped = True
        yield
        if is_dropped:
            self.run("create index judgements_by_item on judgements (run, item)")

    def items(self, run: int, slots: Collection[int]) -> dict[int, Items]:
        """Return the items of each of some slots."""
        wanted = json.dumps(list(slots))
        earlier: dict[int, tuple[str, ...]] = {}
        sql = "select slot, item from json_each(?) cross join earlier_items on run = ? and slot = value order by age"
        for slot, item in self.rows(sql, wanted, run):
            earlier[slot] = (*earlier.get(slot, ()), item.hex())
        # Read last: if the run is still here now, it was whole for both queries.
        sql = "select slot, item from json_each(?) cross join judgements on run = ? and slot = value"
        items = {slot: Items(item.hex(), earlier.get(slot, ())) for slot, item in self.rows(sql, wanted, run)}
        if len(items) < len(slots):
            raise _replaced()
        return items

    def slots(self, run: int, items: Collection[str]) -> dict[str, list[int]]:
        """Return the slots that have or once had each of some items, leaving out the items that the run lacks."""
        slots: dict[str, set[int]] = {}
        if len(items) > _ITEMS_A_QUERY and len(items) > self._last_slot(run):
            # In a store of many small runs, most items are the others'.
            sql = "select item from judgements where run = ?1 union select item from earlier_items where run = ?1"
            own = {item.hex() for (item,) in self.rows(sql, run)}
            items = own.intersection(items)
        keys = [bytes.fromhex(item) for item in items]
        for start in range(0, len(keys), _ITEMS_A_QUERY):
            batch = keys[start : start + _ITEMS_A_QUERY]
            marks = ",".join("?" * len(batch))
            for table in ("judgements", "earlier_items"):
                sql = f"select item, slot from {table} indexed by {table}_by_item where run = ? and item in ({marks})"
                for item, slot in self.rows(sql, run, *batch):
                    slots.setdefault(item.hex(), set()).add(slot)
        return {item: sorted(found) for item, found in slots.items()}

    def _last_slot(self, run: int) -> int:
        return int(self.rows("select max(slot) from judgements where run = ?", run)[0][0] or 0)

    def runs_holding(self, items: Collection[str]) -> list[str]:
        """Return the stored names of the runs that have or once had any of a few items."""
        marks = ",".join(f"?{number}" for number in range(1, len(items) + 1))
        holds = " or ".join(
            f"exists (select 1 from {table} held indexed by {table}_by_item"
            f" where held.run = runs.id and item in ({marks}))"
            for table in ("judgements", "earlier_items")
        )
        sql = f"select name from runs where name is not null and ({holds})"
        return [name for (name,) in self.rows(sql, *map(bytes.fromhex, items))]

    def added_and_gone(self, old: int, new: int, *, by_newer_reader: bool) -> tuple[int, int]:
        """Return how many judgements only a new run has, and how many only the old run that it replaces.

        If the new one was read `by_newer_reader`, a judgement that had an item of the old run is not new.
        """
        new_items = "select slot, item from judgements where run = ?2"
        if by_newer_reader:
            new_items += " union all select slot, item from earlier_items where run = ?2"
        sql = f"""
            with old as (select item from judgements where run = ?1), new as ({new_items})
            select
                (select count(*) from judgements where run = ?2),
                (select count(distinct slot) from new where item in old),
                (select count(*) from old where item not in (select item from new))
        """
        judgements, kept, gone = self.rows(sql, old, new)[0]
        return judgements - kept, gone

    # Bookmarks

    def bookmark(self, reviewer: str) -> str:
        """Return where a reviewer was reading, as it was stored. It is empty if there is none."""
        return "".join(text for (text,) in self.rows("select bookmark from bookmarks where reviewer = ?", reviewer))

    def set_bookmark(self, reviewer: str, bookmark: str) -> None:
        """Keep a reviewer's place. An import in progress or a read-only store must not stop them, so it may be lost."""
        with suppress(StoreError), self.writing(patience=0):
            self.run("insert or replace into bookmarks values (?, ?)", reviewer, bookmark)


def _stored_run(id_: int, run: str, origin: str, salt: str) -> StoredRun:
    return StoredRun(id_, Run.model_validate_json(run), Origin.model_validate_json(origin), salt)


def _replaced() -> RunReplacedError:
    return RunReplacedError("The run was imported again while it was being read. Try again.")
