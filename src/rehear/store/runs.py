"""The runs file: large, and rebuilt by importing again."""

import json
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from rehear.model.errors import RunReplacedError, StoreError
from rehear.model.identity import evidence_id
from rehear.model.records import Check, Origin, Run, Trial
from rehear.review.index import IndexBuilder, RunIndex, TrialSummary
from rehear.review.order import SampleOrder
from rehear.store import codec
from rehear.store.database import Database, Schema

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
        """
    ],
    remedy="Import the sources again to rebuild it; decisions are safe in the ledger.",
)


@dataclass(frozen=True)
class StoredRun:
    id: int
    """New with every import, so a reader can tell when its run was replaced."""
    run: Run
    origin: Origin
    salt: str
    """Drawn at import, and used if nobody chooses another before the sample is first needed."""


class RunWriter:
    """Takes one run's trials, within `RunsFile.writing`."""

    def __init__(self, file: "RunsFile", name: str) -> None:
        self._file, self.name = file, name
        self.id = file.run("insert into runs (name) values (null)")
        self._checks: dict[Check, int] = {}

    def add(self, trial: Trial) -> bool:
        """False if the run has this case and repeat already."""
        checks = [self._checks.setdefault(grade.check, len(self._checks)) for grade in trial.grades]
        head = (self.id, trial.case, trial.repeat, evidence_id(trial, self.name), codec.pack_summary(trial, checks))
        if row := self._file.run("insert or ignore into trials values (null, ?, ?, ?, ?, ?)", *head):
            self._file.run("insert into bodies values (?, ?)", row, codec.pack_body(trial))
        return bool(row)

    def index(self, run: Run) -> RunIndex:
        file, builder = self._file, IndexBuilder(run, list(self._checks))
        rows = (
            (self.id, slot, trial, bytes.fromhex(item))
            for slot, trial, item in builder.add(file.trial_summaries(self.id))
        )
        file.run_many("insert into judgements values (?, ?, ?, ?)", rows)
        index = builder.finish()
        file.keep(self.id, "index", codec.pack_index(index))
        return index

    def finish(self, run: Run, origin: Origin, salt: str) -> None:
        """Take the place of any run with this name."""
        file, checks = self._file, list(self._checks)
        run = run.model_copy(update={"name": self.name})
        earlier = file.rows("select id, place from runs where name = ?", self.name)
        for old, _ in earlier:
            file.remove(old)
        file.run(
            "update runs set name = ?, place = ?, run = ?, origin = ?, checks = ?, salt = ? where id = ?",
            *(
                self.name,
                earlier[0][1] if earlier else self.id,
                run.model_dump_json(),
                origin.model_dump_json(),
            ),
            *(json.dumps([check.model_dump_json(exclude_defaults=True) for check in checks]), salt, self.id),
        )


class RunsFile(Database):
    def __init__(self, folder: Path) -> None:
        super().__init__(folder, SCHEMA)
        self.run("pragma cache_size = -100000")
        self._checks: dict[int, list[Check]] = {}

    @staticmethod
    def set_aside(folder: Path) -> Path:
        aside = folder / f"{SCHEMA.file}.damaged"
        (folder / SCHEMA.file).replace(aside)
        for ending in ("-wal", "-shm"):
            (folder / f"{SCHEMA.file}{ending}").unlink(missing_ok=True)
        return aside

    def check(self) -> None:
        """Raise if any page is damaged."""
        if (found := self.rows("pragma quick_check(1)")[0][0]) != "ok":
            raise self.damaged(found.splitlines()[-1])

    @contextmanager
    def _decoding(self) -> Iterator[None]:
        try:
            yield
        except (ValueError, KeyError, TypeError, IndexError) as error:
            raise self.damaged("a record cannot be read") from error

    def changes(self) -> int:
        """A number that moves when another process writes."""
        return int(self.rows("pragma data_version")[0][0])

    def runs(self) -> dict[str, StoredRun]:
        rows = self.rows("select name, id, run, origin, salt from runs where name is not null order by place")
        with self._decoding():
            return {
                name: StoredRun(id_, Run.model_validate_json(run), Origin.model_validate_json(origin), salt)
                for name, id_, run, origin, salt in rows
            }

    def set_origin(self, run: int, origin: Origin) -> None:
        with self.writing():
            self.run("update runs set origin = ? where id = ?", origin.model_dump_json(), run)

    def remove(self, run: int) -> None:
        with self.writing():
            self.run("delete from bodies where trial in (select id from trials where run = ?)", run)
            for table in ("trials", "judgements", "derived"):
                self.run(f"delete from {table} where run = ?", run)
            self.run("delete from runs where id = ?", run)

    # Indexes and orders

    def keep(self, run: int, kind: str, parts: codec.Parts) -> None:
        self.run("delete from derived where run = ? and kind = ?", run, kind)
        self.run_many("insert into derived values (?, ?, ?, ?)", [(run, kind, *part) for part in parts.items()])

    def _kept(self, run: int, kind: str) -> codec.Parts:
        return dict(self.rows("select part, data from derived where run = ? and kind = ?", run, kind))

    def index(self, run: int) -> RunIndex:
        parts = self._kept(run, "index")
        if not parts:
            raise _replaced()
        with self._decoding():
            return codec.unpack_index(parts)

    def order(self, run: int, index: RunIndex, salt: str) -> SampleOrder:
        if parts := self._kept(run, f"order {salt}"):
            with self._decoding():
                return codec.unpack_order(parts)
        order = SampleOrder.of_run(index, salt)
        # Only a cache: an import in progress or a read-only store must not stop a reviewer.
        with suppress(StoreError), self.writing(patience=0):
            if self.rows("select 1 from runs where id = ?", run):
                self.run("delete from derived where run = ? and kind like 'order %'", run)
                self.keep(run, f"order {salt}", codec.pack_order(order))
        return order

    # Trials

    def trial_summaries(self, run: int) -> Iterator[TrialSummary]:
        sql = 'select id, "case", repeat, evidence, head from trials where run = ? order by "case", repeat'
        with self._decoding():
            yield from (codec.unpack_summary(*row) for row in self.stream(sql, run))

    def _trial(self, run: int, head: str, body: str) -> Trial:
        with self._decoding():
            if run not in self._checks:
                (checks,) = self.rows("select checks from runs where id = ?", run)[0]
                self._checks[run] = [Check.model_validate_json(check) for check in json.loads(checks)]
            grades = codec.unpack_summary(0, "", 0, "", head).grades
            return codec.unpack_body(body, [self._checks[run][grade.check] for grade in grades])

    def trials(self, run: int) -> Iterator[Trial]:
        sql = 'select head, body from trials join bodies on trial = id where run = ? order by "case", repeat'
        return (self._trial(run, *row) for row in self.stream(sql, run))

    def trial(self, run: int, case: str, repeat: int) -> Trial:
        sql = 'select head, body from trials join bodies on trial = id where run = ? and "case" = ? and repeat = ?'
        for row in self.rows(sql, run, case, repeat):
            return self._trial(run, *row)
        raise _replaced()

    def search(self, run: int, text: str) -> list[tuple[str, int]]:
        """The case and repeat of trials that may hold a text. The case of ASCII letters is ignored."""
        stored = json.dumps(text, ensure_ascii=False)[1:-1]
        pattern = "%" + "".join("_" if c in "%_" or not c.isascii() else c for c in stored) + "%"
        sql = 'select "case", repeat, body from trials join bodies on trial = id where run = ? and body like ?'
        return [
            (case, repeat) for case, repeat, body in self.stream(sql, run, pattern) if stored.lower() in body.lower()
        ]

    # Judgements

    def items(self, run: int, slots: Collection[int]) -> dict[int, str]:
        sql = "select slot, item from json_each(?) cross join judgements on run = ? and slot = value"
        found = {slot: item.hex() for slot, item in self.rows(sql, json.dumps(list(slots)), run)}
        if len(found) < len(slots):
            raise _replaced()
        return found

    def slots(self, run: int, items: Collection[str]) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        keys = [bytes.fromhex(item) for item in items]
        for start in range(0, len(keys), 500):
            batch = keys[start : start + 500]
            sql = "select item, slot from judgements indexed by judgements_by_item where run = ? and item in (%s)"
            for item, slot in self.rows(sql % ",".join("?" * len(batch)), run, *batch):
                found.setdefault(item.hex(), []).append(slot)
        return found

    def items_only_in(self, run: int, other: int) -> int:
        sql = (
            "select count(*) from judgements where run = ? and item not in (select item from judgements where run = ?)"
        )
        return int(self.rows(sql, run, other)[0][0])


def _replaced() -> RunReplacedError:
    return RunReplacedError("The run was imported again while it was being read. Try again.")
