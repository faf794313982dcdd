"""Details for keys and columns that a reader does not know: the facts among them, and sections for the rest."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from rehear.documents.messages import stop_warning
from rehear.files.grid import plain_name
from rehear.files.json_data import as_text
from rehear.model.details import Detail
from rehear.model.scale import number

_HOLDERS = "usage|token_usage|timing|metrics|execution_metrics|metadata|response|result"
"""Objects in which measurements are gathered."""
_MEASUREMENT = re.compile(
    rf"(?:(?:{_HOLDERS})_)*(?P<name>(?:total_|num_)?(?:"
    r"(?:(?:input|output|prompt|completion|reasoning|cached)_)?tokens|tool_calls|steps|turns|cost(?:_usd)?"
    r"|(?:executor_)?(?:duration|latency|elapsed|time)(?:_(?:ms|s|secs?|seconds))?))"
)
"""A whole name, so that `judge_tokens` is not taken for the agent's."""
_STOP_REASON = re.compile(rf"(?:(?:{_HOLDERS})_)*(?:finish|stop)_reason")
_STOP = "Stop reason"
_LONGEST_IN_A_LINE = 100


def facts_in(values: Mapping[str, Any]) -> dict[str, str]:
    """Return the entries that by their names measure the agent's work: tokens, time, cost and stop reason."""
    facts: dict[str, str] = {}
    for key, value in values.items():
        name = plain_name(key)
        if isinstance(value, dict):
            facts |= facts_in(value) if re.fullmatch(_HOLDERS, name) else {}
        elif _STOP_REASON.fullmatch(name) and value:
            facts[_STOP] = as_text(value)
        elif (measured := _MEASUREMENT.fullmatch(name)) and number(as_text(value)) is not None:
            facts[measured["name"].replace("_", " ").capitalize()] = as_text(value)
    return facts


def is_stop_reason(key: str) -> bool:
    return bool(_STOP_REASON.fullmatch(plain_name(key)))


def stop_warnings(values: Mapping[str, Any]) -> tuple[str, ...]:
    """Return a trial's warnings: one if the stop reason among some entries says that the reply was cut off."""
    warning = stop_warning(facts_in(values).get(_STOP)) if values else ""
    return (warning,) if warning else ()


def sections_of(
    title: str, values: Mapping[str, Any], checks: tuple[str, ...] = (), *, reveals_judge: bool = True
) -> Iterator[Detail]:
    """Yield the entries that are not empty: the short ones together, a line each, and the others a section each."""
    texts = {key: as_text(value) for key, value in values.items() if value not in (None, "", [], {})}
    short = {key: text for key, text in texts.items() if len(text) <= _LONGEST_IN_A_LINE and "\n" not in text}
    if short:
        yield Detail(title, "\n".join(f"{key}: {text}" for key, text in short.items()), checks, reveals_judge)
    for key, text in texts.items():
        if key not in short:
            yield Detail(f"{title}: {key}", text, checks, reveals_judge)
