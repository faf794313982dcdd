"""A reviewer's link to their team, as the screens see it."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from rehear.workspace.state.open_store import OpenStore

if TYPE_CHECKING:
    from rehear.workspace.operations.team.background import BackgroundSync


class TeamView(NamedTuple):
    is_online: bool
    others: int
    """How many other apps are open."""
    unsent: int
    """How many entries are only in this store. It is 0 while they are being sent as usual."""
    problem: str


def team_view(store: OpenStore, team: BackgroundSync) -> TeamView:
    if team.is_online:
        return TeamView(is_online=True, others=len(team.reservations.apps) - 1, unsent=0, problem="")
    # Until the server has answered once, nothing tells what it has.
    unsent = max(0, len(store.ledger.entries) - team.entries_sent) if team.entries_sent else 0
    return TeamView(is_online=False, others=0, unsent=unsent, problem=team.problem)
