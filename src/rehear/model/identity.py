"""What a decision attaches to. Changing a hash here detaches every stored decision: add a version instead."""

import hashlib
import json
from collections.abc import Iterable
from typing import Any

from rehear.model.records import Check, Trial


def _digest(parts: Iterable[str]) -> str:
    # Length prefixes keep ("ab", "c") apart from ("a", "bc") and depend on no serialiser.
    return hashlib.sha256("".join([f"{len(part)}:{part}" for part in parts]).encode()).hexdigest()[:32]


def evidence_id(trial: Trial, run: str) -> str:
    """A hash of what a reviewer reads. Ids of tool calls are left out, being random."""
    if trial.withheld:
        return trial.withheld
    parts = ["evidence/1", trial.case, trial.reference]
    for message in trial.messages:
        parts += ("message", message.role, message.name, message.content, message.reasoning)
        for call in message.tool_calls:
            parts += ("call", call.name, call.arguments)
    for name in sorted(trial.files):
        parts += ("file", name, trial.files[name])
    if not trial.has_output:
        parts += ("no output", run, str(trial.repeat))
    return _digest(parts)


def check_id(check: Check) -> str:
    """A hash of what is asked. The name, pass line and direction can change without changing it."""
    scale = (*(check.scale.bounds or ()), *sorted(check.scale.labels)) if check.scale else ()
    return _digest(["check/1", check.question, check.about, *scale])


def item_id(evidence: str, check: str) -> str:
    return hashlib.sha256(f"item/1:{evidence}:{check}".encode()).hexdigest()[:32]


def canonical_json(value: Any) -> str:
    return json.dumps(value, sort_keys=True, separators=(",", ":"), ensure_ascii=False)


def content_id(value: Any) -> str:
    return _digest(["content/1", canonical_json(value)])
