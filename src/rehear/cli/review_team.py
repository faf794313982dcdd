"""What `rehear review` does before and after the app, where the store is in a team."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rehear.cli.common import notice
from rehear.cli.sync import sync_and_tell
from rehear.model.errors import StoreError, TeamDownError, TeamError

if TYPE_CHECKING:
    from rehear.workspace.operations.team.background import BackgroundSync
    from rehear.workspace.state.open_store import OpenStore


def join_team(store: OpenStore, url: str | None, reviewer: str) -> tuple[BackgroundSync | None, list[str]]:
    """Sync, and return what will keep the store in step, with notes for the greeting.

    A store that has runs opens without the server, unless the address is new and is refused.
    """
    from rehear.workspace.operations.team.background import BackgroundSync
    from rehear.workspace.operations.team.connecting import address_for

    try:
        address = address_for(store.folder, url)
    except TeamError as error:
        if url:
            raise
        return None, [f"Reviewing without the team. {error}"]
    team = BackgroundSync(store.folder, address, reviewer)
    try:
        return team, sync_and_tell(store, address).left_apart
    except StoreError as error:
        if url:
            raise
        return None, [f"Reviewing without the team. {error}"]
    except TeamError as error:
        if not store.runs or (url and not isinstance(error, TeamDownError)):
            raise
        team.problem = str(error)
        notice(str(error))
        return team, []


def say_goodbye(store: OpenStore, team: BackgroundSync) -> None:
    store.read_ledger()
    if team.entries_sent < len(store.ledger.entries) and (team.problem or not team.is_online):
        why = team.problem or "The team's database did not answer."
        notice(f"{why} Your decisions are saved here, and `rehear sync` sends them.")
