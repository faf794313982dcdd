"""From an Inspect log to records.

A `.json` log is one document. An `.eval` log holds the same data as a zip, with a member per sample (see `layout`).

    {"version": 2, "status": "success",
     "eval": {"task": "quiz", "model": "…", "scorers": […], "config": {"epochs": 2}},
     "results": {"scores": [{"name": "includes", "metrics": {"accuracy": {"value": 0.5}}}]},
     "samples": [{"id": "q1", "epoch": 1, "messages": […], "target": "…",
                  "scores": {"includes": {"value": "C", "explanation": "…"}}}]}

The log is a run (see `summary`). A sample is a trial, whose case is its id and whose repeat is its epoch (see
`samples`). A score is one grade, or several if its value is a dict or a list (see `scores` and `grades`). What
sub-agents did, and what a scorer of the user's own asked its model, is only in the sample's `events`.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from pydantic_core import to_json

from rehear.files.archive import Archive, is_zip
from rehear.files.json_data import JsonObject, parse_json
from rehear.files.shape_errors import reading
from rehear.formats.inspect_log.header import LogHeader
from rehear.formats.inspect_log.layout import all_scores, outline_of, read_header, sample_members, with_chunks
from rehear.formats.inspect_log.neighbours import Neighbours, neighbours_of
from rehear.formats.inspect_log.samples import trial_from
from rehear.formats.inspect_log.scores import scores_of
from rehear.formats.inspect_log.summary import LogSummary, SampleFacts
from rehear.formats.inspect_log.vocabulary import Vocabulary
from rehear.formats.pieces import PieceReader, Spread
from rehear.formats.source import NotResultsError, Source
from rehear.model.errors import InputError
from rehear.model.records import Trial

_NEWEST_VERSION = 3
_PIECE_BYTES = 2**20
"""How much of an archive's samples, unpacked, is read in one go."""

_Members = dict[str, list[str]]
"""The member that holds each of some samples, with its other chunks."""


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
    """Whether a file is named like an Inspect archive, or starts like an Inspect JSON log or an eval set's list."""
    if source.path.suffix == ".eval" or source.has_keys("eval", "task", "task_id|run_id|created"):
        return True
    return source.path.name == "eval-set.json" and source.has_keys("eval_set_id", "tasks")


@PieceReader
def read(source: Source, spread: Spread) -> Iterator[Any]:
    """Yield the run, its trials, and then the run again with what only the trials could tell.

    A log that was found in a folder is passed over if a later one there takes its place.
    """
    neighbours = neighbours_of(source)
    if source.searched and neighbours.successor:
        raise NotResultsError(source.path, f"the later log {neighbours.successor} takes its place")
    if source.path.suffix == ".eval" or is_zip(source.path):
        yield from _read_archive(source, neighbours, spread)
    else:
        yield from _read_json(source, neighbours)


def _read_json(source: Source, neighbours: Neighbours) -> Iterator[Any]:
    log = source.json
    if not isinstance(log, dict) or "eval" not in log:
        raise NotResultsError(source.path, "it lists Inspect logs, and is not one")
    header = _header(source, log)
    with reading(source.path, "samples"):
        samples = [header.with_named_score(sample) for sample in log.get("samples") or ()]
        vocabulary = Vocabulary(map(scores_of, samples), header.metric_keys())
    found = (_whole_sample(f"samples[{position}]", sample) for position, sample in enumerate(samples))
    from_samples = _read_samples(found, source.path, header, vocabulary)
    yield from _with_run(source, LogSummary(header, vocabulary, neighbours), from_samples, sample_count=len(samples))


def _read_archive(source: Source, neighbours: Neighbours, spread: Spread) -> Iterator[Any]:
    with Archive(source.path) as archive:
        members = sample_members(archive)
        with reading(source.path, "header"):
            header = _header(source, read_header(archive))
        with reading(source.path, "samples"):
            vocabulary = Vocabulary(all_scores(archive, members), header.metric_keys())
        from_samples = spread(partial(_read_members, archive, header, vocabulary), _pieces(archive, members))
        summary = LogSummary(header, vocabulary, neighbours)
        yield from _with_run(source, summary, from_samples, sample_count=len(members))


def _header(source: Source, data: JsonObject) -> LogHeader:
    with reading(source.path, "header"):
        version = data.get("version", 0)
        if version > _NEWEST_VERSION:
            raise InputError(source.path, f"log version {version} is newer than this rehear reads")
        return LogHeader(data)


def _pieces(archive: Archive, members: _Members) -> Iterator[_Members]:
    """Yield the samples' members a few at a time, so that a large log is never all in memory."""
    piece: _Members = {}
    size = 0
    for member, chunks in members.items():
        piece[member] = chunks
        size += sum(archive.members[name].file_size for name in (member, *chunks))
        if size >= _PIECE_BYTES:
            yield piece
            piece, size = {}, 0
    yield piece


def _read_members(
    archive: Archive, header: LogHeader, vocabulary: Vocabulary, members: _Members
) -> Iterator[SampleFacts | Trial]:
    return _read_samples(_unpack_samples(archive, members), archive.path, header, vocabulary)


def _unpack_samples(archive: Archive, members: _Members) -> Iterator[_Sample]:
    for member, chunks in members.items():
        with reading(archive.path, member):
            if chunks:
                sample = _whole_sample(member, with_chunks(archive, archive.json(member), chunks))
            else:
                data = archive.read(member)
                load_whole = partial(parse_json, data, archive.path, member)
                sample = _Sample(member, outline_of(data, archive, member), load_whole, data)
        yield sample


def _read_samples(
    samples: Iterable[_Sample], file: Path, header: LogHeader, vocabulary: Vocabulary
) -> Iterator[SampleFacts | Trial]:
    for sample in samples:
        with reading(file, sample.place):
            trial = trial_from(sample.data, header, vocabulary, load_whole=sample.load_whole)
            facts = SampleFacts.of(sample.data, trial)
        yield facts
        # Validation would make plain bytes of a record that knows its packed form.
        yield trial.model_copy(update={"record": sample.record})


def _with_run(source: Source, summary: LogSummary, from_samples: Iterable[Any], *, sample_count: int) -> Iterator[Any]:
    """Yield the records of either kind of log, given what `_read_samples` gives for all its samples."""
    with reading(source.path, "header"):
        yield summary.run()
    position = 0
    for found in from_samples:
        if isinstance(found, SampleFacts):
            source.progress(position / sample_count)
            position += 1
            summary.add(found)
        else:
            yield found
    with reading(source.path, "header"):
        yield summary.run()
