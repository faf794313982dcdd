"""One SQLite file: opening, migrating, transactions, and errors in plain words."""

import os
import re
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from rehear.model.errors import StoreError
from rehear.store import creation

_CAUSES = {
    sqlite3.SQLITE_BUSY: "the store is locked by another process. Nothing was written; try again when it is done.",
    sqlite3.SQLITE_FULL: "the disk is full. Nothing was written; free some space and try again.",
    sqlite3.SQLITE_IOERR: "the disk refused a read or write; it may be full. Nothing was written.",
    sqlite3.SQLITE_READONLY: "the store is read-only. Nothing was written; copy it to a folder you can write to.",
    sqlite3.SQLITE_CANTOPEN: "it cannot be opened; the folder may be read-only, or not yours to read.",
    sqlite3.SQLITE_TOOBIG: "one record is too large to store.",
}
"""What to tell the user, by SQLite's result code. A code that is neither here nor damage is a bug in rehear."""

_PRIMARY_CODE = 0xFF
"""The bits of an extended result code that hold the general one."""
_JOURNAL_ATTEMPTS = 100
_MIGRATION_PATIENCE = 0.25
"""Seconds that opening a file waits for the lock, where the migration can be left for later."""
_LEAST_BYTES_TO_GIVE_BACK = 2**20
_LEAST_SHARE_TO_GIVE_BACK = 0.25
"""Giving space back rewrites the whole file, so it waits until this much of the file is free."""
_CREATE = re.compile(r"\s*create (?:table|index) ")

NEW_RECORDS = ""
"""The migration to a format that has the same tables, and may hold records that older releases do not know."""


@dataclass(frozen=True)
class Schema:
    """What one of a store's files is, and how it is made."""

    file: str
    """Its name in the store's folder."""
    application_id: int
    """Written into the file's header, so that another program's database is never taken for it."""
    journal: str
    """SQLite's journal mode."""
    migrations: Sequence[str]
    """Scripts of SQL, never edited once released. The format version is how many have been applied.

    A script is split into statements at each semicolon that ends a line, so a trigger must be on one line.
    A file that cannot be written can be read only while the scripts that it lacks do no more than add tables.
    """
    remedy: str
    """What to do if the file is damaged."""
    irreplaceable: bool = False
    """It cannot be rebuilt, so one that is empty or cut short is damaged, and never taken for a new one."""
    later_files: Sequence[str] = ()
    """Files that are made only after an irreplaceable one. If one is there without it, it has been lost."""

    @property
    def usual_version(self) -> int:
        """The format that every file is brought up to. The `NEW_RECORDS` after it wait for `require_format`."""
        return max(version for version, script in enumerate(self.migrations, 1) if script != NEW_RECORDS)


class DamagedError(StoreError):
    """A store's file is corrupt, or holds a record that cannot be read."""

    def __init__(self, path: Path, message: str) -> None:
        super().__init__(message)
        self.path = path


class LostError(DamagedError):
    """An irreplaceable file is missing or empty, so nothing is lost by starting it again."""

    def start_again(self) -> None:
        """Let the file be made anew when it is next opened."""
        creation.begin(self.path)


class ReadOnlyError(StoreError):
    """A store's file may be read, and not written."""


class Database:
    """An open SQLite file of the present format. A failure that a user can put right is raised as `StoreError`."""

    patience = 30.0
    """Seconds to wait for another process's write."""

    def __init__(self, folder: Path, schema: Schema) -> None:
        self.path = folder / schema.file
        self._schema = schema
        self._has_stand_ins = False
        may_be_new = not schema.irreplaceable or creation.may_be_new(self.path, schema.later_files)
        if not may_be_new and not self.path.exists():
            raise self._lost("it is missing")
        with self._explained():
            self._connection = self._connect()
            try:
                if not may_be_new:
                    self._require_whole()
                self._migrate()
                self._connection.execute("pragma synchronous = full")
            except BaseException:
                self._connection.close()
                raise
        if schema.irreplaceable and may_be_new:
            creation.finish(self.path)

    def _connect(self, cached_statements: int = 128) -> sqlite3.Connection:
        """Open the file, read-only if it or its folder is. Transactions begin only where `writing` says."""
        uri = self.path.resolve().as_uri()
        if any(path.exists() and not os.access(path, os.W_OK) for path in (self.path.parent, self.path)):
            uri += "?mode=ro"
            if self._schema.journal == "wal" and not Path(f"{self.path}-wal").exists():
                # A file that cannot change needs no log. SQLite could not make one, or would leave a read-only one.
                uri += "&immutable=1"
        connection = sqlite3.connect(
            uri,
            uri=True,
            timeout=self.patience,
            isolation_level=None,
            check_same_thread=False,
            cached_statements=cached_statements,
        )
        # Without it, macOS leaves a commit in the drive's cache. Other systems ignore it.
        connection.execute("pragma fullfsync = on")
        return connection

    def _require_whole(self) -> None:
        """Raise for the two kinds of damage that SQLite lets pass: an empty file, and a cut within the last page."""
        if self._checked_version() == 0:
            raise self._lost("it is empty")
        ((size,),) = self.rows("select page_count * page_size from pragma_page_count, pragma_page_size")
        if self.path.stat().st_size < size:
            raise self.damaged("it is cut short")

    def _lost(self, detail: str) -> LostError:
        return LostError(self.path, str(self.damaged(detail)))

    def _checked_version(self) -> int:
        """Return the file's format version, which is 0 if it is new. Refuse a newer or a foreign file."""
        # One statement, so that another process's migration cannot come between the readings.
        try:
            application_id, version, table_count = self._connection.execute(
                "select application_id, user_version, (select count(*) from sqlite_master)"
                " from pragma_application_id, pragma_user_version"
            ).fetchone()
        except UnicodeDecodeError as error:
            # SQLite's message about a garbled schema quotes it, and Python fails to decode the message.
            raise self.damaged("its list of tables cannot be read") from error
        if version > len(self._schema.migrations):
            raise StoreError(
                f"{self.path} was written by a newer rehear (format {version}; this one reads up to "
                f"{len(self._schema.migrations)}). Upgrade rehear. The store was not changed."
            )
        if table_count and application_id != self._schema.application_id:
            raise StoreError(f"{self.path} is some other program's database. Choose another folder with --store.")
        if table_count and version < 1:
            raise self.damaged("its format version is garbled")
        return int(version)

    def _migrate(self) -> None:
        """Apply the migrations that the file lacks. If it is read-only or busy, stand in for them where possible."""
        version = self._checked_version()
        if version >= self._schema.usual_version:
            return
        statements = self._statements_after(version)
        can_wait = version > 0 and all(_CREATE.match(statement) for statement in statements)
        if version == 0:
            self._set_journal()
        try:
            with self.writing(patience=_MIGRATION_PATIENCE if can_wait else None):
                self._apply_migrations()
        except StoreError as error:
            if isinstance(error, DamagedError) or not can_wait:
                raise
            self._add_stand_ins(statements)

    def _statements_after(self, version: int) -> list[str]:
        scripts = (script for script in self._schema.migrations[version:] if script != NEW_RECORDS)
        return [statement for script in scripts for statement in script.split(";\n")]

    def _apply_migrations(self) -> None:
        """Bring the file up to date, within a transaction that has begun."""
        # The version is read again under the lock: another process may have got there first.
        statements = self._statements_after(self._checked_version())
        if not statements:
            return
        for statement in statements:
            self._connection.execute(statement)
        self._connection.execute(f"pragma user_version = {self._schema.usual_version}")
        self._connection.execute(f"pragma application_id = {self._schema.application_id}")

    def require_format(self, version: int) -> None:
        """Raise the file's format, within the `writing` that stores a record which older releases must not read."""
        if self._checked_version() < version:
            self.run(f"pragma user_version = {version}")

    def unreadable(self, what: str) -> DamagedError:
        """Return the error for a record that cannot be decoded, or raise if a newer rehear wrote it just now."""
        with self._explained():
            self._checked_version()
        return self.damaged(f"{what} cannot be read")

    def _add_stand_ins(self, statements: list[str]) -> None:
        """Make the tables that the file lacks, empty and in memory. SQLite prefers the file's own once it has them."""
        self._connection.close()
        # A statement that was prepared before the file had the tables would go on using the stand-ins.
        self._connection = self._connect(cached_statements=0)
        self._connection.execute("attach ':memory:' as stand_ins")
        for statement in statements:
            self._connection.execute(_CREATE.sub(r"\g<0>stand_ins.", statement, count=1))
        self._has_stand_ins = True

    def _set_journal(self) -> None:
        """Set the journal mode, trying again while another process has the file locked."""
        for attempts_left in reversed(range(_JOURNAL_ATTEMPTS)):
            try:
                self._connection.execute(f"pragma journal_mode = {self._schema.journal}")
                return
            except sqlite3.OperationalError as error:
                if not attempts_left or error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise
                # This pragma does not wait for a lock, so wait with an empty transaction, which does.
                with self.writing():
                    pass

    def rows(self, sql: str, *parameters: Any) -> list[Any]:
        """Run a query and return all its rows."""
        with self._explained():
            return self._connection.execute(sql, parameters).fetchall()

    def stream(self, sql: str, *parameters: Any) -> Iterator[Any]:
        """Run a query and yield its rows as they are read."""
        with self._explained():
            yield from self._connection.execute(sql, parameters)

    def run(self, sql: str, *parameters: Any) -> int:
        """Execute a statement, and return the id of the row it inserted, or 0 if it inserted none."""
        # An import calls this twice for each trial, and `try` costs less than `with self._explained()`.
        try:
            cursor = self._connection.execute(sql, parameters)
        except sqlite3.DatabaseError as error:
            self._explain(error)
        if not cursor.rowcount or cursor.lastrowid is None:
            return 0
        return cursor.lastrowid

    def run_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        """Execute a statement once for each row of parameters."""
        with self._explained():
            self._connection.executemany(sql, rows)

    @contextmanager
    def writing(self, patience: float | None = None) -> Iterator[None]:
        """Make the writes in a block all or nothing. Inside another such block, they join its transaction.

        `patience` is how many seconds to wait for another process's write, if not the usual.
        """
        if self._connection.in_transaction:
            yield
            return
        with self._explained():
            self._begin(self.patience if patience is None else patience)
            try:
                if self._has_stand_ins:
                    # What went into a stand-in would be lost.
                    self._apply_migrations()
                yield
                self._connection.execute("commit")
            finally:
                if self._connection.in_transaction:
                    self._connection.execute("rollback")

    def _begin(self, patience: float) -> None:
        """Begin a transaction, waiting this many seconds for the lock."""
        self._wait_for_locks(patience)
        try:
            # The lock is taken at once: taking it at the first write fails when two readers both want to write.
            self._connection.execute("begin immediate")
        finally:
            self._wait_for_locks(self.patience)

    def _wait_for_locks(self, seconds: float) -> None:
        self._connection.execute(f"pragma busy_timeout = {int(seconds * 1000)}")

    def shrink(self) -> None:
        """Give the space of deleted rows back to the disk, if it is worth it. It is all or nothing, like any write."""
        ((free, pages, page_size),) = self.rows(
            "select * from pragma_freelist_count, pragma_page_count, pragma_page_size"
        )
        if free * page_size < _LEAST_BYTES_TO_GIVE_BACK or free < pages * _LEAST_SHARE_TO_GIVE_BACK:
            return
        self._wait_for_locks(0)
        # If the file is busy or the disk has no room for the copy, later writes use the space.
        with self._explained(), suppress(sqlite3.OperationalError):
            self._connection.execute("vacuum")
            self._connection.execute("pragma wal_checkpoint(truncate)")
        self._wait_for_locks(self.patience)

    def close(self) -> None:
        self._connection.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """Pass any error of SQLite's in a block to `_explain`."""
        try:
            yield
        except sqlite3.DatabaseError as error:
            self._explain(error)

    def _explain(self, error: sqlite3.DatabaseError) -> NoReturn:
        """Raise a `StoreError` that says what an error means to the user, or else the error itself."""
        # An error that Python's own module raises, such as for a closed file, has no code.
        code = getattr(error, "sqlite_errorcode", 0) & _PRIMARY_CODE
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise self.damaged(str(error)) from error
        if not code and str(error).startswith("Could not decode to UTF-8"):
            raise self.damaged("a text in it is garbled") from error
        if code not in _CAUSES:
            raise error
        error_type = ReadOnlyError if code == sqlite3.SQLITE_READONLY else StoreError
        raise error_type(f"{self.path}: {_CAUSES[code]}") from error

    def damaged(self, detail: str) -> DamagedError:
        """Return the error that says this file is damaged, and what to do about it."""
        return DamagedError(self.path, f"{self.path} is damaged ({detail}). {self._schema.remedy}")
