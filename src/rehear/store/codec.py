"""How trials and indexes are laid out in the runs file."""

import sys
from array import array
from collections.abc import Sequence
from typing import Any

from pydantic_core import from_json, to_json

from rehear.model.records import Check, Grade, Rollup, Trial
from rehear.review.index import Cell, Gap, Head, Mark, RunIndex
from rehear.review.masks import Column, as_bytes
from rehear.review.order import Order
from rehear.review.quotes import is_unfounded

Parts = dict[str, bytes]
_COLUMNS = ("cell", "labelset", "repeat", "ends", "repeats")


def _mark(grade: Grade, check: int, trial: Trial) -> tuple[object, ...]:
    """The fields of a `Mark`. A plain tuple is made and serialised much faster."""
    unfounded = grade.unfounded if trial.withheld else is_unfounded(grade, trial)
    return check, grade.judge, grade.kind == "code", grade.value, grade.temperature, grade.noise, unfounded


def pack_head(trial: Trial, checks: Sequence[int]) -> str:
    """What an index needs, apart from the transcript so that building one reads little."""
    marks = [_mark(grade, check, trial) for grade, check in zip(trial.grades, checks, strict=True)]
    return to_json(
        [
            trial.labels,
            trial.error[:200],
            trial.has_output,
            marks,
            trial.known,
            trial.rollup,
            [check.name for check in trial.asks],
        ]
    ).decode()


def unpack_head(row: int, case: str, repeat: int, evidence: str, packed: str) -> Head:
    labels, error, has_output, marks, known, rollup, asks = from_json(packed)
    return Head(
        row,
        case,
        repeat,
        evidence,
        {key: tuple(values) for key, values in labels.items()},
        error,
        has_output,
        list(map(Mark._make, marks)),
        known,
        rollup and Rollup.model_validate(rollup),
        asks,
    )


def pack_body(trial: Trial) -> str:
    return trial.model_dump_json(exclude_defaults=True, exclude={"grades": {"__all__": {"check"}}})


def unpack_body(packed: str, checks: Sequence[Check]) -> Trial:
    data = from_json(packed)
    for grade, check in zip(data.get("grades", ()), checks, strict=True):
        grade["check"] = check
    return Trial.model_validate(data)


def _pack_column(ids: Column) -> bytes:
    return f"{ids.typecode}{sys.byteorder[0]}".encode() + ids.tobytes()


def _unpack_column(data: bytes) -> Column:
    ids = array("B" if data[:1] == b"B" else "I")
    ids.frombytes(memoryview(data)[2:])
    if chr(data[1]) != sys.byteorder[0]:
        ids.byteswap()
    return ids


def pack_index(index: RunIndex) -> Parts:
    rest = {name: value for name, value in vars(index).items() if name not in _COLUMNS}
    return {"rest": to_json(rest), **{name: _pack_column(getattr(index, name)) for name in _COLUMNS}}


def unpack_index(parts: Parts) -> RunIndex:
    data: dict[str, Any] = from_json(parts["rest"], cache_strings="keys")
    data["checks"] = [Check.model_validate(check) for check in data["checks"]]
    data["cells"] = [
        Cell(check, tuple(map(Mark._make, marks)), tuple(echoes), known, canary)
        for check, marks, echoes, known, canary in data["cells"]
    ]
    data["labelsets"] = [{key: tuple(values) for key, values in labels.items()} for labels in data["labelsets"]]
    data["gaps"] = list(map(Gap._make, data["gaps"]))
    data["rollups"] = [(slots, Rollup.model_validate(rule)) for slots, rule in data["rollups"]]
    data |= {name: _unpack_column(parts[name]) for name in _COLUMNS}
    return RunIndex(**data)


def pack_order(order: Order) -> Parts:
    return {
        "rank": _pack_column(order.rank),
        **{str(at): as_bytes(plane) for at, plane in enumerate(order.planes)},
    }


def unpack_order(parts: Parts) -> Order:
    planes = [int.from_bytes(parts[str(at)], "little") for at in range(len(parts) - 1)]
    return Order(_unpack_column(parts["rank"]), planes)
