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
    is_open_elsewhere: bool = False
    """Another app has the transcript that is on view."""


def team_view(store: OpenStore, team: BackgroundSync) -> TeamView:
    if team.is_online:
        others, is_shared = len(team.reservations.apps) - 1, team.reservations.is_open_elsewhere
        return TeamView(is_online=True, others=others, unsent=0, problem="", is_open_elsewhere=is_shared)
    # Until the server has answered once, nothing tells what it has.
    unsent = max(0, len(store.ledger.entries) - team.entries_sent) if team.entries_sent else 0
    return TeamView(is_online=False, others=0, unsent=unsent, problem=team.problem)
