"""Deciding, for one run, whether a store sends its version, fetches the team's, or leaves both alone."""

from collections.abc import Sequence
from typing import Literal

from rehear.store.team.rows import RunVersion
from rehear.store.team.team_file import InStep

Step = Literal["in step", "send", "fetch", "removed", "conflict"]


def latest(versions: Sequence[RunVersion]) -> RunVersion | None:
    """Return the version of a run that no other replaces."""
    replaced = {version.replaces for version in versions}
    return next((version for version in reversed(versions) if version.digest not in replaced), None)


def step_for(content: str | None, agreed: InStep | None, versions: Sequence[RunVersion]) -> Step:
    """`content` is that of the store's version, if it has the run. `agreed` is from the last time they were in step."""
    teams = latest(versions)
    if content is None:
        # A run that nobody removed was lost with a damaged runs file.
        return "removed" if teams is None or (agreed and not agreed.content) else "fetch"
    if teams is None:
        return "send"
    if content == teams.content:
        return "in step"
    if agreed is None:
        # A store that joins with a version which the team has left behind only needs to catch up.
        return "fetch" if any(version.content == content for version in versions) else "conflict"
    if agreed.digest == teams.digest:
        return "send"
    is_known_to_server = any(version.digest == agreed.digest for version in versions)
    # If it is not, the server was restored from a backup, and nothing tells which version is the later.
    return "fetch" if content == agreed.content and is_known_to_server else "conflict"
