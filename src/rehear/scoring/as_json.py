"""Results as plain JSON data."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from fractions import Fraction
from typing import Any

from rehear.scoring.history import ranked
from rehear.scoring.result import RunResult

_INTERNAL = {"slots", "before_slot", "after_slot"}


def plain(value: Any) -> Any:
    if isinstance(value, Fraction):
        return float(value)
    if is_dataclass(value):
        return {f.name: plain(getattr(value, f.name)) for f in fields(value) if f.name not in _INTERNAL}
    if isinstance(value, Mapping):
        return {key: plain(entry) for key, entry in value.items()}
    if isinstance(value, list | tuple):
        return [entry if isinstance(entry, str) else plain(entry) for entry in value]
    return value


def result_json(result: RunResult) -> dict[str, Any]:
    """The run's own figures stand at the top level."""
    data: dict[str, Any] = {}
    for key, value in plain(result).items():
        data |= value if key == "figures" else {key: value}
    return data


def report_json(results: list[RunResult]) -> dict[str, Any]:
    return {
        "runs": [result_json(result) for result in results],
        "ranking": [result.run for result in ranked(results)],
    }
