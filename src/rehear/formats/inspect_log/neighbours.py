"""What the logs around a log say about it: whether one takes its place, and whether other models took its task.

logs/2026-01-01T09-00-00_quiz_ID.eval              an attempt that ended in an error
logs/2026-01-01T09-05-00_quiz_ID.eval              its retry: the same `task_id`, and all the finished samples
logs/2026-01-01T09-05-00_quiz_ID-recovered.eval    that log after a crash, with the samples that were not flushed
logs/NAME.shards/0/….eval                          one worker's share of the samples
logs/NAME.eval                                     the shards, merged
"""

import os
import re
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from pydantic_core import from_json

from rehear.files.archive import Archive
from rehear.files.json_data import as_text
from rehear.formats.inspect_log.layout import read_header
from rehear.formats.source import Source
from rehear.model.errors import InputError
from rehear.model.text import storable

_NAMED_BY_INSPECT = re.compile(r"\d{4}-\d\d-\d\dT\d\d[-:]\d\d[-:]\d\d")
_RECOVERED = "-recovered"
_SHARDS = ".shards"


class Neighbours(NamedTuple):
    """What a log's surroundings tell."""

    successor: str = ""
    """The name of the log that has all of this one's samples, and more or newer ones."""
    has_rival_models: bool = False
    """Another model took the same task."""
    is_shard: bool = False


class _Log(NamedTuple):
    """The part of a header that tells logs apart."""

    path: Path
    task: str
    task_id: str
    model: str
    created: str
    merged_logs: frozenset[str]
    """In a log that was merged from shards, the names of their files."""


def neighbours_of(source: Source) -> Neighbours:
    """Return what the other logs in a log's folder tell of it.

    A file that the user named may lie among anything, so only the files that Inspect named are opened then.
    """
    path = source.path.absolute()
    names = [name for name in _names_in(path.parent) if source.searched or _NAMED_BY_INSPECT.match(name)]
    logs = _logs_in(path.parent, tuple(names))
    is_shard = path.parent.name.isdecimal() and path.parent.parent.suffix == _SHARDS
    # Opening a large archive takes a while, and a log that lies alone needs no look.
    this = _log_at(path) if logs or is_shard else None
    if this is None:
        return Neighbours()
    same_task = [log for log in logs if log.task == this.task]
    later = [log for log in same_task if _follows(log, this, is_shard=is_shard)]
    if is_shard:
        merged = _log_at(path.parent.parent.with_suffix(".eval"))
        later = [merged] if merged and path.name in merged.merged_logs else later
    newest = max(later, key=lambda log: (log.created, log.path.stem), default=None)
    return Neighbours(
        successor=storable(newest.path.name) if newest else "",
        has_rival_models=any(log.model != this.model for log in same_task),
        is_shard=is_shard,
    )


def _follows(log: _Log, earlier: _Log, *, is_shard: bool) -> bool:
    """Whether a log is a later attempt at the same work. A copy that was converted, reviewed or scored again is not."""
    if log.path.stem == earlier.path.stem + _RECOVERED:
        return True
    is_same_work = is_shard or (bool(log.task_id) and (log.task_id, log.model) == (earlier.task_id, earlier.model))
    if log.created != earlier.created:
        return is_same_work and log.created > earlier.created
    # A retry may keep the time in the header, and have its own only in its name.
    time, earlier_time = (_NAMED_BY_INSPECT.match(one.path.name) for one in (log, earlier))
    return is_same_work and bool(time and earlier_time and time[0] > earlier_time[0])


def _names_in(folder: Path) -> list[str]:
    """Return the names of the files in a folder that may be logs. A link is none, as a search may not follow it."""
    try:
        with os.scandir(folder) as entries:
            files = [entry.name for entry in entries if entry.is_file(follow_symlinks=False)]
    except OSError:
        return []
    return sorted(name for name in files if name.endswith((".eval", ".json")) and not name.startswith("."))


@lru_cache(maxsize=4)
def _logs_in(folder: Path, names: tuple[str, ...]) -> list[_Log]:
    """Return the logs among a folder's files. Each of them asks in turn, so the answer is kept."""
    return [log for name in names if (log := _log_at(folder / name))]


def _log_at(path: Path) -> _Log | None:
    """Return what tells a log apart, or None if the file is no log. If it is a broken one, reading it will say so."""
    try:
        spec = _header_at(path)["eval"]
        ledger = (spec.get("shards") or {}).get("ledger") or ()
        return _Log(
            path=path,
            task=as_text(spec["task"]),
            task_id=as_text(spec.get("task_id")),
            model=as_text(spec.get("model")),
            created=_in_utc(as_text(spec.get("created"))),
            merged_logs=frozenset(shard["log"] for shard in ledger),
        )
    except (InputError, KeyError, TypeError, AttributeError, ValueError):
        return None


def _header_at(path: Path) -> Any:
    if path.suffix != ".eval":
        # A JSON log may be huge, and its header comes first.
        return from_json(Source(path).start, allow_partial=True)
    with Archive(path) as archive:
        return read_header(archive)


def _in_utc(time: str) -> str:
    """Return a time in a form that sorts, as a task may be retried in another time zone."""
    try:
        return datetime.fromisoformat(time).astimezone(UTC).isoformat()
    except (ValueError, OverflowError):
        return time
