"""From an Inspect log to records.

A `.json` log is one document. An `.eval` log holds the same data as a zip, with a member per sample (see `layout`).

    {"version": 2, "status": "success",
     "eval": {"task": "quiz", "model": "…", "scorers": […], "config": {"epochs": 2}},
     "results": {"scores": [{"name": "includes", "metrics": {"accuracy": {"value": 0.5}}}]},
     "samples": [{"id": "q1", "epoch": 1, "messages": […], "target": "…",
                  "scores": {"includes": {"value": "C", "explanation": "…"}}}]}

The log is a run (see `header`). A sample is a trial, whose case is its id and whose repeat is its epoch (see
`samples`). A score is one grade, or several if its value is a dict or a list (see `scores` and `grades`). What
sub-agents did, and what a scorer of the user's own asked its model, is only in the sample's `events`.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from pydantic_core import to_json

from rehear.files.archive import Archive, is_zip
from rehear.files.json_data import JsonObject, parse_json
from rehear.files.shape_errors import reading
from rehear.formats.inspect_log.header import LogHeader, TrialCounts
from rehear.formats.inspect_log.layout import outline_of, read_header, sample_members, with_chunks
from rehear.formats.inspect_log.samples import trial_from
from rehear.formats.source import NotResultsError, Source
from rehear.model.errors import InputError
from rehear.model.records import Run, Trial

_NEWEST_VERSION = 3


class _Sample(NamedTuple):
    """One sample, as either kind of log gives it."""

    place: str
    """Where it is in the file, for errors."""
    data: JsonObject
    """It may have only the outline of its events."""
    load_whole: Callable[[], JsonObject]
    record: bytes


def _whole_sample(place: str, sample: JsonObject) -> _Sample:
    return _Sample(place, sample, lambda: sample, to_json(sample))


def detect(source: Source) -> bool:
    """Whether a file is named like an Inspect archive, or starts like an Inspect JSON log."""
    return source.path.suffix == ".eval" or source.has_keys("eval", "task", "task_id|run_id|created")


def read(source: Source) -> Iterator[Run | Trial]:
    """Yield the run, its trials, and then the run again with what only the trials could tell."""
    if source.path.suffix == ".eval" or is_zip(source.path):
        yield from _read_archive(source)
    else:
        yield from _read_json(source)


def _read_json(source: Source) -> Iterator[Run | Trial]:
    log = source.json
    if not isinstance(log, dict) or "eval" not in log:
        raise NotResultsError(source.path, "it lists Inspect logs, and is not one")
    with reading(source.path):
        samples = list(log.get("samples") or ())
    found = (_whole_sample(f"samples[{position}]", sample) for position, sample in enumerate(samples))
    yield from _records(source, log, found, sample_count=len(samples))


def _read_archive(source: Source) -> Iterator[Run | Trial]:
    with Archive(source.path) as archive:
        members = sample_members(archive)
        with reading(source.path, "header"):
            header_data = read_header(archive)
        yield from _records(source, header_data, _unpack_samples(archive, members), sample_count=len(members))


def _unpack_samples(archive: Archive, members: dict[str, list[str]]) -> Iterator[_Sample]:
    """Yield the samples one at a time, so that a large log is never all in memory."""
    for member, chunks in members.items():
        with reading(archive.path, member):
            if chunks:
                sample = _whole_sample(member, with_chunks(archive, archive.json(member), chunks))
            else:
                data = archive.read(member)
                load_whole = partial(parse_json, data, archive.path, member)
                sample = _Sample(member, outline_of(data, archive, member), load_whole, data)
        yield sample


def _records(
    source: Source, header_data: JsonObject, samples: Iterable[_Sample], *, sample_count: int
) -> Iterator[Run | Trial]:
    """Yield the records of either kind of log."""
    counts = TrialCounts()
    with reading(source.path, "header"):
        header = LogHeader(header_data)
        version = header_data.get("version", 0)
        if version > _NEWEST_VERSION:
            raise InputError(source.path, f"log version {version} is newer than this rehear reads")
        yield header.run(counts)
    for position, sample in enumerate(samples):
        source.progress(position / sample_count)
        with reading(source.path, sample.place):
            trial = trial_from(sample.data, header, load_whole=sample.load_whole, record=sample.record)
        counts.add(trial)
        yield trial
    with reading(source.path, "header"):
        yield header.run(counts)
