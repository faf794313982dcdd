"""Finding what the store already has of a source that today's reader refuses or asks about, so that it still opens."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from rehear.files.text import reading_as
from rehear.files.urls import address_of, path_at
from rehear.formats.discover import FoundSource
from rehear.formats.plugins import format_named
from rehear.formats.source import KEPT_READING, Source
from rehear.model.errors import InputError
from rehear.store.runs import StoredRun
from rehear.workspace.operations.other_readings import other_readings
from rehear.workspace.operations.outdated_runs import has_earlier_reading


class KeptReading(NamedTuple):
    """A source in the format that it was stored in, and its stored runs."""

    found: FoundSource
    runs: list[StoredRun]
    is_unchanged: bool


def kept_readings(found: FoundSource, stored: Collection[StoredRun]) -> list[KeptReading]:
    """Return the stored readings that may stand in for today's reading of a source, or of the files that make it up."""
    path = found.source.path
    parts = [run for run in other_readings(found, stored) if run.origin.path != address_of(path)]
    runs_by_source: dict[tuple[Path, str], list[StoredRun]] = {}
    for run in stored:
        file = path_at(run.origin.path, path) if run in parts else path
        runs_by_source.setdefault((file, run.origin.format), []).append(run)
    readings = (_kept_reading(found, file, runs) for (file, _), runs in runs_by_source.items())
    return [reading for reading in readings if reading]


def _kept_reading(found: FoundSource, file: Path, runs: list[StoredRun]) -> KeptReading | None:
    """Return a file's reading among some runs of one format, or None if it has none that may be kept."""
    stored_format = format_named(runs[0].origin.format)
    if stored_format is None:
        return None
    at_path = [run for run in runs if run.origin.path == address_of(file)]
    as_before = FoundSource(stored_format, Source(file, searched=found.source.searched))
    # A moved file or a written-back copy is known by its content. Only a format that it was found or stored in is
    # asked for a digest, as another's may not cope with it.
    digest = _digest(as_before if at_path else found, at_path[-1].origin.encoding if at_path else "")
    if same := [run for run in at_path or runs if run.origin.has_digest(digest)]:
        return KeptReading(as_before, same, is_unchanged=True)
    # A table may have gained rows. A file that a tool's own reader refuses is broken, and no table.
    is_other_table = found.format.takes_mapping and stored_format is not found.format
    older = [run for run in at_path if has_earlier_reading(run, stored_format.version)]
    return KeptReading(as_before, older, is_unchanged=False) if older and is_other_table else None


def _digest(found: FoundSource, encoding: str) -> str:
    with suppress(InputError), reading_as(encoding):
        return found.format.digest(found.source)
    return "unreadable"


def kept_notice(file: Path, refusal: InputError) -> str:
    """Return the notice that a source keeps its stored reading, with today's doubt and the way to a new reading."""
    from rehear.formats.table.mapping import AmbiguousError

    doubt = refusal.question if isinstance(refusal, AmbiguousError) else refusal.cause
    place = f"{refusal.place}: " if refusal.place else ""
    return (
        f"{file}: {KEPT_READING}, which may be wrong: {place}{doubt.rstrip('.')}. "
        "To read it anew, import it with --run and a new name."
    )
