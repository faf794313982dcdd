"""Runs that were stored from a source's files in another format, as when a tool that was read as a table gets a reader.

The two readings give other transcripts, so a decision on one says nothing of the other.
"""

from collections.abc import Iterable
from pathlib import Path

from rehear.files.urls import path_at
from rehear.formats.discover import FoundSource
from rehear.formats.plugins import format_named
from rehear.formats.source import Source
from rehear.store.runs import StoredRun


def other_readings(found: FoundSource, stored: Iterable[StoredRun]) -> list[StoredRun]:
    """Return the runs that another format read from a source, or from one of the files that make it up."""
    path = found.source.path.resolve()
    others = [run for run in stored if run.origin.path and run.origin.format != found.format.name]
    return [run for run in others if _is_part_of(path_at(run.origin.path, path), path, found)]


def _is_part_of(file: Path, source: Path, found: FoundSource) -> bool:
    if file == source:
        return True
    return file.is_relative_to(source) and file.is_file() and found.format.detect(Source(file))


def as_stored(run: StoredRun, beside: Path) -> FoundSource | None:
    """Return a run's source in the format that it was stored in, or None if that format is no longer installed.

    `beside` is the source that it is, or is part of.
    """
    source_format = format_named(run.origin.format)
    if source_format is None:
        return None
    return FoundSource(source_format, Source(path_at(run.origin.path, beside), run.origin.mapping))
