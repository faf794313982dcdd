"""What a store remembers of its team. It can be deleted, as syncing with the address again brings all of it back."""

import json
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import NamedTuple, Self

from rehear.store.database import Database, Schema

SCHEMA = Schema(
    file="team.db",
    application_id=0x5248544D,  # "RHTM"
    journal="delete",
    migrations=[
        """
        create table team (address text not null, id text not null);
        create table roles (entry text primary key, role text not null) without rowid;
        create table runs (name text primary key, digest text not null, content text not null)
        """
    ],
    remedy="Delete it, and give `rehear sync` the team's address again.",
)


class InStep(NamedTuple):
    """The version of a run on which the store and the team last agreed."""

    digest: str
    content: str
    """Empty once the run has been removed from this store."""


def is_in_a_team(folder: Path) -> bool:
    return (folder / SCHEMA.file).exists()


class TeamFile(Database):
    """A store's open team file."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder, SCHEMA)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def address(self) -> str | None:
        return next((address for (address,) in self.rows("select address from team")), None)

    def join(self, address: str, team_id: str) -> None:
        """Remember an address, which must hold no password. What another database agreed to is forgotten."""
        known = self.rows("select address, id from team")
        if known == [(address, team_id)]:
            return
        with self.writing():
            if any(known_id != team_id for _, known_id in known):
                self.run("delete from runs")
                self.run("delete from roles")
            self.run("delete from team")
            self.run("insert into team values (?, ?)", address, team_id)

    def set_roles(self, roles: Mapping[str, str]) -> None:
        """Remember which role added each of some entries, given by their ids."""
        known = self.roles(roles)
        if changed := [(entry, role) for entry, role in roles.items() if known.get(entry) != role]:
            with self.writing():
                self.run_many("insert or replace into roles values (?, ?)", changed)

    def roles(self, entries: Collection[str]) -> dict[str, str]:
        sql = "select entry, role from json_each(?) cross join roles on entry = value"
        return dict(self.rows(sql, json.dumps(list(entries))))

    def in_step(self) -> dict[str, InStep]:
        """Return what was last agreed of each run, by its stored name."""
        return {name: InStep(digest, content) for name, digest, content in self.rows("select * from runs")}

    def set_removed(self, name: str) -> None:
        with self.writing():
            self.run("update runs set content = '' where name = ?", name)

    def set_in_step(self, name: str, version: InStep) -> None:
        with self.writing():
            self.run("insert or replace into runs values (?, ?, ?)", name, *version)
