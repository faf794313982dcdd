"""What a store that is in a team knows from it, without asking the server."""

from dataclasses import replace

from rehear.scoring.reports.people import People
from rehear.store.team.run_parts import content_of
from rehear.store.team.team_file import TeamFile, is_in_a_team
from rehear.workspace.state.open_store import OpenStore


def with_roles(store: OpenStore, run: str, people: People) -> People:
    """Return a run's reviewers, each with the database roles that added their decisions."""
    if not people.reviewers or not is_in_a_team(store.folder):
        return people
    reviewer_of = {made.id: made.reviewer for decisions in store.decisions_by_slot(run).values() for made in decisions}
    roles: dict[str, set[str]] = {}
    with TeamFile(store.folder) as team_file:
        for entry, role in team_file.roles(reviewer_of).items():
            roles.setdefault(reviewer_of[entry], set()).add(role)
    reviewers = [replace(person, roles=tuple(sorted(roles.get(person.reviewer, ())))) for person in people.reviewers]
    return replace(people, reviewers=reviewers)


def team_has(store: OpenStore, run: str) -> bool:
    """Tell whether the team had this very version of a run when they were last in step."""
    if not is_in_a_team(store.folder):
        return False
    with TeamFile(store.folder) as team_file:
        agreed = team_file.in_step().get(store.names.stored(run))
    return agreed is not None and agreed.content == content_of(store.run(run))


def note_removal(store: OpenStore, run: str) -> None:
    """Keep a run that is about to be removed from being fetched again."""
    if is_in_a_team(store.folder):
        with TeamFile(store.folder) as team_file:
            team_file.set_removed(store.names.stored(run))
