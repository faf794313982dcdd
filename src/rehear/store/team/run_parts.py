"""A stored run as it travels: a description, and its trials in packed parts. Neither depends on any table."""

import json
from collections.abc import Iterable, Iterator

from rehear.files.compression import compressed, decompressed
from rehear.model.base import Record
from rehear.model.identity import content_id
from rehear.model.records import Check, Origin, Run, Trial
from rehear.store.runs import RunsFile, StoredRun

FORMAT = 1
"""Raise it when a description or a trial can hold something that an older rehear would refuse or miscount."""
_PART_BYTES = 4_000_000
_LINES_A_TRIAL = 2


class Description(Record):
    run: Run
    origin: Origin
    salt: str
    checks: tuple[Check, ...]
    """In the source's order, which reports keep."""


def content_of(stored: StoredRun) -> str:
    """Return a digest that is the same wherever the same source was read in the same way."""
    origin = stored.origin
    return content_id([origin.digest, origin.format, origin.reader, origin.key, origin.mapping, origin.encoding])


def description_of(runs_file: RunsFile, stored: StoredRun) -> str:
    # The receiver takes in the grades of its own ledger.
    origin = stored.origin.model_copy(update={"additions": 0})
    checks = tuple(runs_file.checks(stored.id))
    return Description(run=stored.run, origin=origin, salt=stored.salt, checks=checks).model_dump_json(
        exclude_defaults=True
    )


def packed(runs_file: RunsFile, stored: StoredRun) -> Iterator[tuple[bytes, int]]:
    """Yield a run's parts, each with how many trials it holds. A trial is a line, and what is kept apart another."""
    lines: list[bytes] = []
    size = 0
    for trial in runs_file.trials(stored.id):
        place = stored.id, trial.case, trial.repeat
        apart = [runs_file.record(*place).decode(errors="surrogateescape"), runs_file.earlier_texts(*place)]
        lines += (trial.model_dump_json(exclude_defaults=True).encode(), json.dumps(apart).encode())
        size += len(lines[-1]) + len(lines[-2])
        if size > _PART_BYTES:
            yield compressed(b"\n".join(lines)), len(lines) // _LINES_A_TRIAL
            lines, size = [], 0
    if lines:
        yield compressed(b"\n".join(lines)), len(lines) // _LINES_A_TRIAL


def unpacked(parts: Iterable[bytes]) -> Iterator[tuple[Trial, list[str]]]:
    """Yield each trial with its earlier texts. Damaged parts raise `ValueError`."""
    for part in parts:
        lines = decompressed(part).split(b"\n")
        for line, apart in zip(lines[::_LINES_A_TRIAL], lines[1::_LINES_A_TRIAL], strict=True):
            record, earlier_texts = json.loads(apart)
            trial = Trial.model_validate_json(line)
            yield trial.model_copy(update={"record": record.encode(errors="surrogateescape")}), earlier_texts
