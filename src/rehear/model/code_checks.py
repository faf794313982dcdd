"""Checks that code can grade, each with the turn as its evidence. Judging and the bench share them."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from rehear.model.base import scalar_text
from rehear.model.records import Grade, ToolCall, Trial
from rehear.model.scale import verdict
from rehear.model.suite import CallPattern, Provenance, SuiteCheck

JUDGE = "trace"
_NOT_FOUND = re.compile(
    r'not found|no (such|match|result|entry|record)|unknown|invalid|"(error|found)": *(?!null|true)', re.IGNORECASE
)


class Found(NamedTuple):
    passes: bool
    reason: str
    quote: str = ""


def arguments_of(call: ToolCall) -> dict[str, Any]:
    try:
        arguments = json.loads(call.arguments)
    except (ValueError, RecursionError):
        return {}
    return arguments if isinstance(arguments, dict) else {}


def has_argument(arguments: Mapping[str, Any], name: str, wanted: Any) -> bool:
    """`*` is any value. Letter case is ignored, and 5 is "5"."""
    given = arguments.get(name)
    return given is not None and (
        wanted == "*" or str(scalar_text(given)).casefold() == str(scalar_text(wanted)).casefold()
    )


def _calls(trial: Trial, pattern: CallPattern) -> Iterator[tuple[int, ToolCall]]:
    for turn, message in enumerate(trial.messages, 1):
        for call in message.tool_calls:
            arguments = arguments_of(call) if call.name == pattern.tool else None
            if (
                arguments is not None
                and all(has_argument(arguments, *pair) for pair in pattern.arguments.items())
                and not any(has_argument(arguments, *pair) for pair in pattern.without.items())
                and (pattern.matching is None or re.search(pattern.matching, call.arguments))
            ):
                yield turn, call


def _said(trial: Trial) -> Iterator[tuple[str, int, str]]:
    """Where, in which turn, and what the agent wrote."""
    yield from ((f"turn {turn}", turn, m.content) for turn, m in enumerate(trial.messages, 1) if m.role == "assistant")
    yield from ((name, len(trial.messages) + 1, content) for name, content in trial.files.items())


def _call_found(trial: Trial, pattern: CallPattern, wanted: bool) -> Found:
    for turn, call in _calls(trial, pattern):
        return Found(wanted, f"{call.name} is called in turn {turn}.", call.arguments)
    return Found(not wanted, f"There is no such call of {pattern.tool}.")


def _in_order(trial: Trial, first: CallPattern, second: CallPattern) -> Found:
    early, late = next(_calls(trial, first), None), next(_calls(trial, second), None)
    if late is None:
        return Found(True, f"{second.tool} is never called.")
    # Calls in one turn are made together, so neither waited for the other.
    if early and early[0] < late[0]:
        return Found(
            True,
            f"{first.tool} is called in turn {early[0]}, before {second.tool} in turn {late[0]}.",
            early[1].arguments,
        )
    return Found(
        False, f"{second.tool} is called in turn {late[0]}, with no call of {first.tool} before it.", late[1].arguments
    )


def _text_found(trial: Trial, pattern: str, wanted: bool) -> Found:
    for where, _, text in _said(trial):
        if found := re.search(pattern, text):
            return Found(wanted, f"It matches in {where}.", found[0])
    return Found(not wanted, "Nothing that the agent wrote matches.")


def _origin(trial: Trial, identifier: str, before: int) -> str | None:
    """Where the agent was shown an identifier. A tool that only echoes it back as not found does not count."""
    pattern, asked = re.compile(rf"(?<![^\W_]){re.escape(identifier)}(?![^\W_])", re.IGNORECASE), False
    for turn, message in enumerate(trial.messages[: before - 1], 1):
        asked = asked or any(pattern.search(call.arguments) for call in message.tool_calls)
        echoed = asked and message.role == "tool" and _NOT_FOUND.search(message.content)
        if message.role != "assistant" and not echoed and pattern.search(message.content):
            return f"turn {turn} ({message.name or message.role})"
    return None


def _provenance(trial: Trial, rule: Provenance) -> Found:
    sorted_into: dict[str, str] = {}
    for where, turn, text in _said(trial):
        for found in re.finditer(rule.placeholder, text) if rule.placeholder else ():
            sorted_into.setdefault(found[0], "a placeholder")
        for found in re.finditer(rule.pattern, re.sub(rule.placeholder, " ", text) if rule.placeholder else text):
            origin = _origin(trial, found[0], turn)
            sorted_into.setdefault(found[0], f"resolved, from {origin}" if origin else f"fabricated, in {where}")
    fabricated = [name for name, kind in sorted_into.items() if kind.startswith("fabricated")]
    reason = "\n".join(f"{name}: {kind}." for name, kind in sorted_into.items()) or "The agent gives no identifier."
    return Found(not fabricated, reason, next(iter(fabricated or sorted_into), ""))


def grade_by_code(check: SuiteCheck, trial: Trial) -> Grade:
    if check.called:
        found = _in_order(trial, check.called, check.before) if check.before else _call_found(trial, check.called, True)
    elif check.never_called:
        found = _call_found(trial, check.never_called, False)
    elif check.provenance:
        found = _provenance(trial, check.provenance)
    else:
        found = _text_found(trial, check.matches or check.never_matches or "", check.matches is not None)
    return Grade(
        check=check.check, judge=JUDGE, kind="code", value=verdict(found.passes), reason=found.reason, quote=found.quote
    )
