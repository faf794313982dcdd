"""A connection to a team's database. Every method is one transaction, so one that is cut off leaves nothing behind."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC
from typing import Any, Self

import psycopg
from psycopg import errors
from psycopg.conninfo import conninfo_to_dict

from rehear.model.errors import TeamDownError, TeamError
from rehear.model.text import one_line
from rehear.store.team import schema
from rehear.store.team.address import Address
from rehear.store.team.rows import EntryRow, RunVersion

_DEFAULTS = {
    "application_name": "rehear",
    "connect_timeout": os.environ.get("PGCONNECT_TIMEOUT", "5"),
    # These notice within seconds a server that has gone without a word.
    "keepalives_idle": "5",
    "keepalives_interval": "2",
    "keepalives_count": "3",
    "tcp_user_timeout": "15000",
}
_OLDEST_SERVER = 130000
_MIGRATION_LOCK = 0x52484541  # "RHEA"
_LEASE_SECONDS = 15


class TeamServer:
    """A team's database, in the present format. A failure that a user can put right is raised as `TeamError`."""

    def __init__(self, address: Address) -> None:
        self._address = address
        self.title = address.title
        options: dict[str, Any] = _DEFAULTS | conninfo_to_dict(address.public) | address.secrets
        options["client_encoding"] = "utf8"
        with self._explained():
            # Nothing is prepared, so that it works through a pool of connections too.
            self._connection = psycopg.connect(autocommit=True, prepare_threshold=None, **options)
        try:
            self.role: str = self._rows("select session_user")[0][0]
            self.team_id = self._migrate()
            """Tells this database from one that has taken its address."""
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._connection.close()

    # The schema

    def _migrate(self) -> str:
        with self._explained():
            if self._format() < len(schema.MIGRATIONS):
                self._apply_migrations()
            return str(self._rows("select id from rehear.team")[0][0])

    def _format(self) -> int:
        """Return the database's format, which is 0 if it is empty. Refuse a newer one."""
        if not self._rows("select from pg_tables where schemaname = 'rehear' and tablename = 'team'"):
            return 0
        (version,) = self._rows("select format from rehear.team")[0]
        if version > len(schema.MIGRATIONS):
            raise TeamError(
                f"{self.title} was set up by a newer rehear (format {version}; this one reads up to "
                f"{len(schema.MIGRATIONS)}). Upgrade rehear. Nothing was changed."
            )
        return int(version)

    def _apply_migrations(self) -> None:
        info = self._connection.info
        if info.server_version < _OLDEST_SERVER:
            raise TeamError(f"{self.title}: rehear needs PostgreSQL 13 or later.")
        if info.parameter_status("server_encoding") not in ("UTF8", "SQL_ASCII"):
            raise TeamError(f"{self.title} cannot hold every character. Create a database with the encoding UTF8.")
        try:
            with self._connection.transaction():
                self._connection.execute("select pg_advisory_xact_lock(%s)", [_MIGRATION_LOCK])
                # The format is read again under the lock: someone else may have got there first.
                for script in schema.MIGRATIONS[self._format() :]:
                    self._connection.execute(script.encode())
                    self._connection.execute("update rehear.team set format = format + 1")
        except errors.InsufficientPrivilege:
            raise TeamError(
                f"{self.title} is not set up for this rehear, and the role {self.role} may not do that. "
                "The database's owner must run `rehear sync` with it once."
            ) from None

    # Entries

    def news(self, seen: str | None) -> tuple[dict[str, str], str]:
        """Return the role by id of each entry that was committed after a moment, and the moment to ask with next.

        With None it returns all. A moment means nothing to another connection, as the server may have been restored.
        """
        is_new = (
            "xid >= pg_snapshot_xmin(%(seen)s::pg_snapshot) and not pg_visible_in_snapshot(xid, %(seen)s::pg_snapshot)"
        )
        # One statement, so that the entries and the moment are of one snapshot.
        sql = f"""
            select pg_current_snapshot()::text, json_object_agg(id, role)
            from rehear.entries where {is_new if seen else "true"}
        """
        moment, roles = self._rows(sql, {"seen": seen})[0]
        return roles or {}, moment

    def entries(self, ids: Sequence[str]) -> list[EntryRow]:
        sql = "select id, kind, content, format from rehear.entries where id = any(%s) order by added, id"
        return [EntryRow(*row) for row in self._rows(sql, [list(ids)])]

    def add_entries(self, rows: Sequence[EntryRow]) -> None:
        """Add the entries that are not there yet."""
        sql = """
            insert into rehear.entries (id, kind, content, format)
            select * from unnest(%s::text[], %s::text[], %s::text[], %s::integer[]) on conflict do nothing
        """
        # In one order, so that two stores that send the same entries cannot deadlock.
        columns = [list(column) for column in zip(*sorted(rows), strict=True)]
        with self._explained():
            self._connection.execute(sql, columns)

    # Runs

    def version_count(self) -> int:
        return int(self._rows("select count(*) from rehear.runs")[0][0])

    def versions(self) -> list[RunVersion]:
        """Return every version of every run, oldest first."""
        sql = "select digest, name, replaces, content, parts, format, role, added from rehear.runs order by added"
        return [
            RunVersion(digest, name, replaces, content, parts, format_, role, added.astimezone(UTC).isoformat())
            for digest, name, replaces, content, parts, format_, role, added in self._rows(sql)
        ]

    def description(self, version: RunVersion) -> str:
        return str(self._rows("select description from rehear.runs where digest = %s", [version.digest])[0][0])

    def parts(self, version: RunVersion) -> Iterator[bytes]:
        sql = "select data from rehear.run_parts where digest = %s and number = %s"
        for number in range(version.parts):
            with self._explained():
                row = self._connection.execute(sql, [version.digest, number], binary=True).fetchone()
            if row is None:
                raise TeamError(f"{self.title} lacks a part of the run {version.name}.")
            yield row[0]

    def add_version(self, version: RunVersion, description: str, parts: Iterable[bytes]) -> bool:
        """Add a run's new version, whole or not at all. Returns False if someone else has just added one."""
        add_part = "insert into rehear.run_parts values (%s, %s, %b)"
        add_run = """
            insert into rehear.runs (digest, name, replaces, content, description, parts, format)
            values (%s, %s, %s, %s, %s, %s, %s)
        """
        digest, count = version.digest, 0
        with self._explained():
            try:
                with self._connection.transaction():
                    for part in parts:
                        self._connection.execute(add_part, [digest, count, part])
                        count += 1
                    row = [digest, version.name, version.replaces, version.content, description, count, version.format]
                    self._connection.execute(add_run, row)
            except errors.UniqueViolation:
                return False
        return True

    # Leases

    def lease(self, holder: str, keep: Sequence[str], wanted: Sequence[str], more: int) -> dict[str, str]:
        """Hold only the leases to `keep`, and up to `more` of those `wanted`. Returns every lease's holder, by key."""
        sql = "select * from rehear.lease(%s, %s::text[], %s::text[], %s::integer, %s::integer)"
        return dict(self._rows(sql, [holder, list(keep), list(wanted), more, _LEASE_SECONDS]))

    def _where_the_password_goes(self) -> str:
        role = conninfo_to_dict(self._address.public).get("user")
        return f"Put the password {f'of the role {role} ' if role else ''}in ~/.pgpass or PGPASSWORD."

    def _rows(self, sql: str, parameters: Any = None) -> list[Any]:
        with self._explained():
            return self._connection.execute(sql, parameters).fetchall()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """Turn psycopg's errors into `TeamError`s. Theirs are dropped, as they hold the connection's options."""
        try:
            yield
        except errors.InsufficientPrivilege:
            raise TeamError(
                f"The role {self.role} may not use {self.title}. "
                f"Its owner can allow that with: grant usage on schema rehear to {self.role};"
            ) from None
        except psycopg.Error as error:
            cause = one_line(str(error).partition("\n")[0]).rpartition(" failed: ")[2].removeprefix("FATAL: ").strip()
            for secret in filter(None, self._address.secrets.values()):
                cause = cause.replace(secret, "…")
            if "password" in cause:
                raise TeamError(f"{self.title}: {cause}. {self._where_the_password_goes()}") from None
            if isinstance(error, psycopg.OperationalError | psycopg.InterfaceError):
                raise TeamDownError(f"{self.title} cannot be reached: {cause}.") from None
            raise TeamError(f"{self.title}: {cause}.") from None
