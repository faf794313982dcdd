"""One SQLite file: opening, migrating, transactions, and errors in plain words."""

import os
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from rehear.model.errors import StoreError


@dataclass(frozen=True)
class Schema:
    file: str
    application_id: int
    journal: str
    migrations: Sequence[str]
    """Numbered from 1 and never edited once released. The format version is how many have been applied."""
    remedy: str
    """What to do if the file is damaged."""


class DamagedError(StoreError):
    def __init__(self, path: Path, message: str) -> None:
        super().__init__(message)
        self.path = path


class Database:
    patience = 30.0
    """Seconds to wait for another process's write."""

    def __init__(self, folder: Path, schema: Schema) -> None:
        self.path, self._schema = folder / schema.file, schema
        with self._explained():
            self._connection = self._connect()
            try:
                self._migrate()
            except BaseException:
                self._connection.close()
                raise

    def _connect(self) -> sqlite3.Connection:
        target = self.path.resolve().as_uri()
        if not os.access(self.path.parent, os.W_OK):
            # A WAL file opens in a read-only folder only if it is declared unchanging.
            at_rest = self._schema.journal == "wal" and not Path(f"{self.path}-wal").exists()
            target += "?mode=ro&immutable=1" if at_rest else "?mode=ro"
        return sqlite3.connect(target, uri=True, timeout=self.patience, isolation_level=None, check_same_thread=False)

    def _version(self) -> int:
        # One statement, so that another process's migration cannot come between the readings.
        owner, version, tables = self._connection.execute(
            "select application_id, user_version, (select count(*) from sqlite_master)"
            " from pragma_application_id, pragma_user_version"
        ).fetchone()
        if version > len(self._schema.migrations):
            raise StoreError(
                f"{self.path} was written by a newer rehear (format {version}; this one reads up to "
                f"{len(self._schema.migrations)}). Upgrade rehear. The store was not changed."
            )
        if tables and owner != self._schema.application_id:
            raise StoreError(f"{self.path} is some other program's database. Choose another folder with --store.")
        return int(version)

    def _migrate(self) -> None:
        migrations = self._schema.migrations
        if self._version() < len(migrations):
            # Slow to import, and needed only here.
            from sqlite_utils import Database as Tools

            tools = Tools(self._connection, execute_plugins=False)
            if tools.journal_mode != self._schema.journal:
                self._set_journal()
            with self.writing():
                # Another process may have got there first.
                for version in range(self._version(), len(migrations)):
                    for statement in migrations[version].split(";\n"):
                        tools.execute(statement)
                    tools.execute(f"pragma user_version = {version + 1}")
                tools.execute(f"pragma application_id = {self._schema.application_id}")
        self._connection.execute("pragma synchronous = full")

    def _set_journal(self) -> None:
        # This pragma does not wait for a lock as other statements do, so wait with one that does.
        for attempts_left in reversed(range(100)):
            try:
                self._connection.execute(f"pragma journal_mode = {self._schema.journal}")
                return
            except sqlite3.OperationalError as error:
                if not attempts_left or error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                    raise
                with self.writing():
                    pass

    def rows(self, sql: str, *parameters: Any) -> list[Any]:
        try:
            return self._connection.execute(sql, parameters).fetchall()
        except sqlite3.DatabaseError as error:
            self._explain(error)

    def stream(self, sql: str, *parameters: Any) -> Iterator[Any]:
        with self._explained():
            yield from self._connection.execute(sql, parameters)

    def run(self, sql: str, *parameters: Any) -> int:
        """Execute a statement, and return the id of the row it inserted, or 0 if it inserted none."""
        try:
            cursor = self._connection.execute(sql, parameters)
        except sqlite3.DatabaseError as error:
            self._explain(error)
        return (cursor.lastrowid or 0) if cursor.rowcount else 0

    def run_many(self, sql: str, rows: Iterable[Sequence[Any]]) -> None:
        with self._explained():
            self._connection.executemany(sql, rows)

    @contextmanager
    def writing(self, patience: float | None = None) -> Iterator[None]:
        """All or nothing. The lock is taken first: a deferred one fails when two readers both want to write."""
        if self._connection.in_transaction:
            yield
            return
        with self._explained():
            self._connection.execute(
                f"pragma busy_timeout = {int((self.patience if patience is None else patience) * 1000)}"
            )
            try:
                self._connection.execute("begin immediate")
            finally:
                self._connection.execute(f"pragma busy_timeout = {int(self.patience * 1000)}")
            try:
                yield
                self._connection.execute("commit")
            finally:
                if self._connection.in_transaction:
                    self._connection.execute("rollback")

    def close(self) -> None:
        self._connection.close()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            self._explain(error)

    def _explain(self, error: sqlite3.DatabaseError) -> NoReturn:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise self.damaged(str(error)) from error
        if code not in _CAUSES:
            raise error
        raise StoreError(f"{self.path}: {_CAUSES[code]}") from error

    def damaged(self, detail: str) -> DamagedError:
        return DamagedError(self.path, f"{self.path} is damaged ({detail}). {self._schema.remedy}")


_CAUSES = {
    sqlite3.SQLITE_BUSY: "the store is locked by another process. Nothing was written; try again when it is done.",
    sqlite3.SQLITE_FULL: "the disk is full. Nothing was written; free some space and try again.",
    sqlite3.SQLITE_IOERR: "the disk refused a read or write; it may be full. Nothing was written.",
    sqlite3.SQLITE_READONLY: "the store is read-only. Nothing was written; copy it to a folder you can write to.",
    sqlite3.SQLITE_CANTOPEN: "it cannot be opened; the folder may be read-only, or not yours to read.",
    sqlite3.SQLITE_TOOBIG: "one record is too large to store.",
}
