"""Moving one run between a runs file and a team's database. Either is all or nothing. Names are the stored ones."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from contextlib import closing
from tempfile import TemporaryFile
from typing import TYPE_CHECKING

from rehear.model.errors import RunReplacedError, TeamError
from rehear.model.identity import content_id
from rehear.store.ledger import LedgerFile
from rehear.store.run_writer import RunWriter
from rehear.store.runs import RunsFile, StoredRun
from rehear.store.team import run_parts
from rehear.store.team.rows import RunVersion
from rehear.workspace.operations.earlier_versions import lost_by_replacing
from rehear.workspace.operations.importer import Progress

if TYPE_CHECKING:
    from rehear.store.team.server import TeamServer


def send_run(
    server: TeamServer, runs_file: RunsFile, stored: StoredRun, replaces: str, progress: Progress
) -> RunVersion | None:
    """Add a stored run as the team's new version. Returns None if someone else has just replaced the same one."""
    name, content = stored.run.name, run_parts.content_of(stored)
    version = RunVersion(content_id([name, content, replaces]), name, replaces, content, format=run_parts.FORMAT)
    total = sum(1 for _ in runs_file.evidence(stored.id))

    def parts() -> Generator[bytes]:
        sent = 0
        for part, trials in run_parts.packed(runs_file, stored):
            yield part
            sent += trials
            progress(f"sending {name}", sent / total)
        if stored.id not in {known.id for known in runs_file.runs().values()}:
            raise RunReplacedError(f"{name} was imported again while it was being sent. Sync again.")

    # If the link breaks, the reading of the runs file must end before that file is closed.
    with closing(parts()) as being_read:
        return version if server.add_version(version, run_parts.description_of(runs_file, stored), being_read) else None


def fetch_run(
    server: TeamServer, runs_file: RunsFile, ledger_file: LedgerFile, version: RunVersion, progress: Progress
) -> None:
    """Store the team's version of a run, in place of any that the store has."""
    if version.format > run_parts.FORMAT:
        raise TeamError(f"The run {version.name} was sent by a newer rehear. Upgrade rehear.")
    description = server.description(version)
    # All of it is fetched first, so that the runs file is not locked while the network is slow.
    with TemporaryFile() as spool:
        sizes = []
        for part in server.parts(version):
            sizes.append(spool.write(part))
            progress(f"fetching {version.name}", len(sizes) / version.parts / 2)
        spool.seek(0)

        def parts() -> Iterator[bytes]:
            for done, size in enumerate(sizes):
                progress(f"fetching {version.name}", (1 + done / len(sizes)) / 2)
                yield spool.read(size)

        try:
            _store(runs_file, ledger_file, version, run_parts.Description.model_validate_json(description), parts())
        except (ValueError, TypeError) as error:
            raise TeamError(f"The run {version.name}, which {version.role} sent, cannot be read.") from error


def _store(
    runs_file: RunsFile,
    ledger_file: LedgerFile,
    version: RunVersion,
    description: run_parts.Description,
    parts: Iterator[bytes],
) -> None:
    with runs_file.writing():
        writer = RunWriter(runs_file, version.name, description.checks)
        for trial, earlier_texts in run_parts.unpacked(parts):
            writer.add(trial, earlier_texts)
        writer.index(description.run)
        old = runs_file.runs().get(version.name)
        if old and old.origin.digest != description.origin.digest:
            # With the version's own time, every store that had the same one makes the same entry.
            lost = lost_by_replacing(runs_file, old, description.run, writer)
            ledger_file.append(entry.changed(time=version.added) for entry in lost)
        writer.finish(description.run, description.origin, description.salt)
