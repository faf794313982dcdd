"""One whole exchange with a team's database: its runs and its ledger, in both directions."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from rehear.model.errors import RehearError, TeamDownError, TeamError
from rehear.model.text import count, first_few, suggestion
from rehear.store.ledger import LedgerFile
from rehear.store.runs import RunsFile
from rehear.store.team import run_parts
from rehear.store.team.rows import RunVersion
from rehear.store.team.team_file import InStep, TeamFile
from rehear.workspace.operations.importer import Progress, no_progress
from rehear.workspace.operations.importing import rebuilding_if_damaged, take_in_additions
from rehear.workspace.operations.sampling import conflicts, ensure_drawn
from rehear.workspace.operations.settling import advance_audits
from rehear.workspace.operations.team.connecting import connect
from rehear.workspace.operations.team.entries import EntryExchange
from rehear.workspace.operations.team.run_plan import Step, latest, step_for
from rehear.workspace.operations.team.runs import fetch_run, send_run
from rehear.workspace.state.open_store import OpenStore

if TYPE_CHECKING:
    from rehear.store.team.address import Address
    from rehear.store.team.server import TeamServer


@dataclass
class Synced:
    """What an exchange did."""

    sent: int = 0
    received: int = 0
    """Both count entries."""
    sent_runs: list[str] = field(default_factory=list)
    fetched_runs: list[str] = field(default_factory=list)
    left_apart: list[str] = field(default_factory=list)
    """A sentence for each run that could not be brought in step."""
    notices: list[str] = field(default_factory=list)


def sync(
    store: OpenStore,
    address: Address,
    *,
    send: Collection[str] = (),
    fetch: Collection[str] = (),
    progress: Progress = no_progress,
) -> Synced:
    """Bring a store and a team's database in step. For the runs in `send` and `fetch`, that side's version wins."""
    synced, notices = rebuilding_if_damaged(store, lambda: _sync(store, address, send, fetch, progress))
    synced.notices += notices
    return synced


def _sync(
    store: OpenStore, address: Address, send: Collection[str], fetch: Collection[str], progress: Progress
) -> Synced:
    with ExitStack() as stack:
        server = stack.enter_context(connect(address))
        # These two know only the stored names, which are those that a team shares.
        runs_file = stack.enter_context(closing(RunsFile(store.folder)))
        ledger_file = stack.enter_context(closing(LedgerFile(store.folder)))
        team_file = stack.enter_context(TeamFile(store.folder))
        team_file.join(address.public, server.team_id)
        return _Sync(store, server, runs_file, ledger_file, team_file, progress).run(send, fetch)


class _Sync:
    def __init__(
        self,
        store: OpenStore,
        server: TeamServer,
        runs_file: RunsFile,
        ledger_file: LedgerFile,
        team_file: TeamFile,
        progress: Progress,
    ) -> None:
        self._store = store
        self._server = server
        self._runs_file = runs_file
        self._ledger_file = ledger_file
        self._team_file = team_file
        self._progress = progress
        self._entries = EntryExchange(server, ledger_file, team_file)
        self._versions: dict[str, list[RunVersion]] = {}
        self._done = Synced()

    def run(self, send: Collection[str], fetch: Collection[str]) -> Synced:
        """A run's draw is sent before the run and received after it is listed, so nobody has it without its sample."""
        store, done = self._store, self._done
        for version in self._server.versions():
            self._versions.setdefault(version.name, []).append(version)
        done.received = len(self._entries.receive())
        store.follow_renames()
        steps = self._steps(send, fetch)
        for name, step in steps.items():
            self._take_teams(name, step)
        store.runs_changed()
        take_in_additions(store)
        ensure_drawn(store, store.runs)
        advance_audits(store)
        done.sent = self._entries.send()
        for name in (name for name, step in steps.items() if step == "send"):
            self._send(name)
        done.received += len(self._entries.receive())
        store.follow_renames()
        for name in done.fetched_runs:
            # Sorting a large run takes seconds: better here than when the reviewer opens it.
            store.state_alone(name)
        done.notices += [*self._refusals(), *conflicts(store), *store.name_clashes()]
        return done

    def _steps(self, send: Collection[str], fetch: Collection[str]) -> dict[str, Step]:
        contents = {name: run_parts.content_of(stored) for name, stored in self._runs_file.runs().items()}
        agreed = self._team_file.in_step()
        steps = {
            name: step_for(contents.get(name), agreed.get(name), self._versions.get(name, ()))
            for name in (*self._versions, *contents)
        }
        chosen: list[tuple[str, Step]] = [
            *((self._stored_name(name, contents, "This store"), "send") for name in send),
            *((self._stored_name(name, self._versions, "The team"), "fetch") for name in fetch),
        ]
        if len(dict(chosen)) < len(set(chosen)):
            raise RehearError("A run cannot be both sent and fetched.")
        return steps | {name: step for name, step in chosen if steps[name] != "in step"}

    def _stored_name(self, name: str, among: Collection[str], holder: str) -> str:
        names = self._store.names
        if (stored := names.find(name, among)) is not None:
            return stored
        shown = [names.shown(other) for other in among]
        raise RehearError(
            f"{holder} has no run {name!r}{suggestion(name, shown)}. It has {first_few(shown) or 'none'}."
        )

    def _take_teams(self, name: str, step: Step) -> None:
        teams = latest(self._versions.get(name, ()))
        shown = self._store.names.shown(name)
        if teams and step == "conflict":
            self._leave_apart(shown, f"is not the team's, which {teams.role} sent on {teams.added[:10]}")
        if teams and step == "fetch":
            try:
                fetch_run(self._server, self._runs_file, self._ledger_file, teams, self._progress)
            except TeamDownError:
                raise
            except TeamError as error:
                # One bad run must not hold up the rest.
                self._done.left_apart.append(str(error))
                return
            self._done.fetched_runs.append(shown)
        if teams and step in ("fetch", "in step"):
            self._agree(teams)

    def _send(self, name: str) -> None:
        teams = latest(self._versions.get(name, ()))
        stored = self._runs_file.runs().get(name)
        if stored is None:
            return
        shown = self._store.names.shown(name)
        if sent := send_run(self._server, self._runs_file, stored, teams.digest if teams else "", self._progress):
            self._done.sent_runs.append(shown)
            self._agree(sent)
            return
        rival = latest([version for version in self._server.versions() if version.name == name])
        if rival and rival.content == run_parts.content_of(stored):
            self._agree(rival)
        else:
            self._leave_apart(shown, "is not the one that someone else has just sent")

    def _agree(self, version: RunVersion) -> None:
        in_step = InStep(version.digest, version.content)
        if self._team_file.in_step().get(version.name) != in_step:
            self._team_file.set_in_step(version.name, in_step)

    def _leave_apart(self, run: str, why: str) -> None:
        self._done.left_apart.append(
            f"Your version of {run} {why}. Neither was changed, and decisions are shared all the same. "
            f"Take the team's with `rehear sync --fetch {run}`, or make yours the team's with `--send {run}`."
        )

    def _refusals(self) -> list[str]:
        roles = self._entries.refused
        if not roles:
            return []
        return [
            f"Passed over {count(len(roles), 'record')} that rehear cannot have written, "
            f"added by {first_few(dict.fromkeys(roles))}."
        ]
