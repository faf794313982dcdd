"""Finding a store's team, and connecting to its database. This is where a missing extra is noticed."""

from __future__ import annotations

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from rehear.model.errors import TeamError
from rehear.store.team.team_file import TeamFile, is_in_a_team

if TYPE_CHECKING:
    from rehear.store.team.address import Address
    from rehear.store.team.server import TeamServer

PASSWORD_NOTICE = "The address is remembered without its password. Put that in ~/.pgpass or PGPASSWORD."


def address_for(folder: Path, url: str | None) -> Address:
    """Return the address that was given, or else the one that a store remembers."""
    if not find_spec("psycopg"):
        raise TeamError("A team's database needs the `team` extra. In rehear's checkout, run: pip install '.[team]'")
    from rehear.store.team.address import Address

    if url is None and is_in_a_team(folder):
        with TeamFile(folder) as team_file:
            url = team_file.address()
    if url is None:
        raise TeamError("This store has no team yet. Give the database's address: rehear sync postgresql://HOST/NAME")
    return Address.parse(url)


def connect(address: Address) -> TeamServer:
    from rehear.store.team.server import TeamServer

    return TeamServer(address)
