"""Choosing the stored runs that an import reads again, because the reader of their format has improved."""

from pathlib import Path

from rehear.files.urls import is_url
from rehear.formats.source import KEPT_READING
from rehear.model.records import Origin
from rehear.store.runs import StoredRun


def outdated_readings(runs: list[StoredRun], source: Origin) -> list[dict[str, StoredRun]]:
    """Return those of a source's runs that an older reader stored, each by its name within the source.

    They are grouped into those that one reading gives. A source that was imported under two names is read twice.
    """
    readings: list[dict[str, StoredRun]] = []
    for known in (known for known in runs if _is_outdated(known.origin, source)):
        for reading in readings:
            if known.origin.key not in reading and _is_read_alike(known.origin, next(iter(reading.values())).origin):
                reading[known.origin.key] = known
                break
        else:
            readings.append({known.origin.key: known})
    return readings


def has_earlier_reading(stored: StoredRun, version: int) -> bool:
    """Tell whether a run is as a version of its reader before this one read it."""
    return stored.origin.reader < version or is_noted_as_kept(stored)


def is_noted_as_kept(stored: StoredRun) -> bool:
    """Tell whether a run's reader has noted that it reads the source as an earlier version did."""
    return any(note.startswith(KEPT_READING) for note in stored.run.notes)


def _is_outdated(stored: Origin, source: Origin) -> bool:
    """Tell whether a run is to be read again from a source with the same content, as its reader has improved.

    A written-back copy does not take the place of an original that is still there.
    """
    is_copy = source.path != stored.path and source.digest != stored.digest
    is_older = stored.format == source.format and stored.reader < source.reader
    return is_older and not (is_copy and (is_url(stored.path) or Path(stored.path).exists()))


def _is_read_alike(first: Origin, second: Origin) -> bool:
    return (first.path, first.mapping, first.encoding) == (second.path, second.mapping, second.encoding)
