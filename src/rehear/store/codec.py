"""How trials and indexes are laid out in the runs file.

The keys and the order of the lists here are the stored format: changing one needs a migration.
The classes that they are read into can be renamed and rearranged freely. `review/index.py` says what
each field means; "cells" is the stored name of its summaries.
"""

import sys
from array import array
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from pydantic import ConfigDict, TypeAdapter
from pydantic_core import from_json, to_json

from rehear.model.base import Labels
from rehear.model.records import Check, Grade, Message, Rollup, Trial
from rehear.model.scale import VERDICTS
from rehear.review.bitsets import Column, as_bytes
from rehear.review.index import Gap, GradeSummary, JudgementSummary, RunIndex, TrialSummary, lazy_summaries
from rehear.review.order import SampleOrder
from rehear.review.quotes import is_unfounded

_ERROR_LENGTH = 200
"""A summary keeps only the start of the error that ended a trial. The body has all of it."""
_LONGEST_REMEMBERED = 2000
_CHECKS = TypeAdapter(list[Check], config=ConfigDict(defer_build=True))

Parts = dict[str, bytes]
"""An index or an order, as blobs by name."""
UnnumberedSummary = tuple[Any, ...]
"""A trial's summary before it is known what numbers its checks have in the run."""


def _pack_grade(grade: Grade, trial: Trial) -> tuple[object, ...]:
    """Return the countable part of a grade, in the order that `_unpack_grades` reads after the check's number."""
    unfounded = grade.unfounded if trial.withheld else is_unfounded(grade, trial)
    return grade.judge, grade.kind == "code", grade.value, grade.temperature, grade.noise, unfounded


def unnumbered_summary(trial: Trial) -> UnnumberedSummary:
    """Return what an index needs of a trial."""
    return (
        trial.labels,
        trial.error[:_ERROR_LENGTH],
        trial.has_output,
        [_pack_grade(grade, trial) for grade in trial.grades],
        trial.known,
        trial.rollup,
        [check.name for check in trial.asks],
        *trial.earlier_evidence,
    )


def pack_summary(summary: UnnumberedSummary, checks: Sequence[int]) -> str:
    """Return a summary as it is stored. `checks` gives the number of each grade's check within the run."""
    labels, error, has_output, grades, *rest = summary
    numbered = [(check, *grade) for check, grade in zip(checks, grades, strict=True)]
    return to_json([labels, error, has_output, numbered, *rest]).decode()


def unpack_summary(row: int, case: str, repeat: int, evidence: str, packed: str) -> TrialSummary:
    fields = _remembered_fields(packed) if len(packed) <= _LONGEST_REMEMBERED else _summary_fields(packed)
    return TrialSummary(row, case, repeat, evidence, *fields)


def _summary_fields(packed: str) -> tuple[Any, ...]:
    """Return the fields of a `TrialSummary` from its labels on."""
    labels, error, has_output, grades, known, rollup, asks, *earlier_evidence = from_json(packed)
    rule = None if rollup is None else Rollup.model_validate(rollup)
    return _unpack_labels(labels), error, has_output, _unpack_grades(grades), known, rule, asks, tuple(earlier_evidence)


# Many trials of a run have the same labels and the same verdicts.
_remembered_fields = lru_cache(maxsize=256)(_summary_fields)


def check_numbers(packed_summary: str) -> list[int]:
    """Return the number of each grade's check, from a trial's summary."""
    _, _, _, grades, *_ = from_json(packed_summary)
    return [grade.check for grade in _unpack_grades(grades)]


def pack_body(trial: Trial) -> str:
    """Return a trial as JSON. Its checks are left out, as the run stores each of them once."""
    return trial.model_dump_json(exclude_defaults=True, exclude={"grades": {"__all__": {"check"}}})


def unpack_body(packed: str, checks: Sequence[Check]) -> Trial:
    """Return a trial, given the check of each of its grades."""
    data = from_json(packed)
    for grade, check in zip(data.get("grades", ()), checks, strict=True):
        grade["check"] = check
    return Trial.model_validate(data)


def unpack_start(start: str) -> Trial:
    """Return a trial's task and its messages' roles and contents, from a body that may be cut off anywhere."""
    data = from_json(start, allow_partial="trailing-strings")
    messages = [
        Message(role=message.get("role", ""), content=message.get("content", ""))
        for message in data.get("messages", ())
    ]
    return Trial(run="", case="", task=data.get("task", ""), messages=tuple(messages))


def texts_in_body(packed: str, *, with_ratings: bool) -> list[str]:
    """Return what a stored trial says, without its structure: no key, role, judge or verdict."""
    trial = from_json(packed)
    texts = [trial["case"], *_present(trial, "task", "reference", "error"), *trial.get("warnings", ())]
    for values in trial.get("labels", {}).values():
        texts += values
    for name, content in trial.get("files", {}).items():
        texts += (name, content)
    for message in trial.get("messages", ()):
        texts += _present(message, "content", "reasoning", "name", "agent", "warning")
        for call in message.get("tool_calls", ()):
            texts += _present(call, "name", "arguments")
    for grade in trial.get("grades", ()):
        texts += _present(grade, "reason", "quote", "error", "proposal")
        texts += (value for value in _present(grade, "value") if value not in VERDICTS)
    if with_ratings:
        for rating in trial.get("ratings", ()):
            texts += _present(rating, "author", "value", "reason")
    return texts


def _present(record: dict[str, str], *keys: str) -> list[str]:
    return [record[key] for key in keys if key in record]


def _pack_column(ids: Column) -> bytes:
    """Return a column's bytes, after a letter for its width and one for the machine's byte order."""
    return f"{ids.typecode}{sys.byteorder[0]}".encode() + ids.tobytes()


def _unpack_column(data: bytes) -> Column:
    ids = array("B" if data[:1] == b"B" else "I")
    ids.frombytes(memoryview(data)[2:])
    if chr(data[1]) != sys.byteorder[0]:
        ids.byteswap()
    return ids


def pack_index(index: RunIndex) -> Parts:
    """Return an index as named blobs: one for each column, and one of JSON for everything else."""
    rest = {
        "checks": index.checks,
        "cells": [_pack_judgement(summary) for summary in index.summaries],
        "labelsets": index.labelsets,
        "cases": index.cases,
        "gaps": [(gap.case, gap.check, gap.trials, gap.why) for gap in index.gaps],
        "rollups": index.rollups,
        "copied": index.copied,
        "silent": index.silent,
        "counts": index.counts,
        "digest": index.digest,
        "shape": index.shape,
    }
    return {
        "rest": to_json(rest),
        "cell": _pack_column(index.summary_ids),
        "labelset": _pack_column(index.labelset_ids),
        "repeat": _pack_column(index.repeat_of_slot),
        "ends": _pack_column(index.ends),
        "repeats": _pack_column(index.trials_of_case),
    }


def unpack_index(parts: Parts) -> RunIndex:
    rest = from_json(parts["rest"], cache_strings="keys")
    return RunIndex(
        checks=_CHECKS.validate_python(rest["checks"]),
        summaries=lazy_summaries(rest["cells"]),
        summary_ids=_unpack_column(parts["cell"]),
        labelsets=[_unpack_labels(labels) for labels in rest["labelsets"]],
        labelset_ids=_unpack_column(parts["labelset"]),
        repeat_of_slot=_unpack_column(parts["repeat"]),
        cases=rest["cases"],
        ends=_unpack_column(parts["ends"]),
        trials_of_case=_unpack_column(parts["repeats"]),
        gaps=[Gap(case, check, trials, why) for case, check, trials, why in rest["gaps"]],
        rollups=[(slots, Rollup.model_validate(rule)) for slots, rule in rest["rollups"]],
        copied=rest["copied"],
        silent=rest["silent"],
        counts=rest["counts"],
        digest=rest["digest"],
        shape=rest["shape"],
    )


def _pack_judgement(summary: JudgementSummary) -> tuple[object, ...]:
    packed_grades = [
        (grade.check, grade.judge, grade.by_code, grade.value, grade.temperature, grade.noise, grade.unfounded)
        for grade in summary.grades
    ]
    return summary.check, packed_grades, summary.echoes, summary.known, summary.canary


def _unpack_grades(packed: list[list[Any]]) -> list[GradeSummary]:
    return [
        GradeSummary(check, judge, by_code, value, temperature, noise, unfounded)
        for check, judge, by_code, value, temperature, noise, unfounded in packed
    ]


def _unpack_labels(packed: dict[str, list[str]]) -> Labels:
    return {key: tuple(values) for key, values in packed.items()}


def pack_order(order: SampleOrder) -> Parts:
    """Return an order as a blob of ranks, and a numbered blob for each bit plane."""
    return {
        "rank": _pack_column(order.rank),
        **{str(at): as_bytes(plane) for at, plane in enumerate(order.planes)},
    }


def unpack_order(parts: Parts) -> SampleOrder:
    planes = [int.from_bytes(parts[str(at)], "little") for at in range(len(parts) - 1)]
    return SampleOrder(_unpack_column(parts["rank"]), planes)
