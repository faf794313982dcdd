"""A trial as the steps by which two trials are compared: things said, tool calls with their results, and files."""

import json
import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any, Literal

from rehear.model.records import Message, Trial

StepKind = Literal["said", "thought", "call", "file", "ending"]

_LONGEST_JSON = 200_000
"""In characters. Longer text is compared as it is written."""
READ_FOR_LIKENESS = 800
"""How many characters of a step are enough to tell what it is like."""
_WORD = re.compile(r"\w+")
_WORD_OF_NAME = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_ERROR = re.compile(r"""\W{0,4}(error|exception|traceback)\b['"]?\s*[:(](?!\s*(null|none|false|""|''))""", re.I)
_LOOKING = {
    "browse", "calculate", "calculator", "cat", "check", "compute", "count", "describe", "fetch", "find", "get", "glob",
    "grep", "inspect", "list", "look", "lookup", "ls", "query", "read", "retrieve", "search", "show", "think", "view",
}  # fmt: skip
_CHANGING = {
    "add", "book", "cancel", "create", "delete", "edit", "execute", "insert", "modify", "post", "put", "remove",
    "replace", "run", "save", "send", "set", "submit", "transfer", "update", "write",
}  # fmt: skip


class Number(Decimal):
    """A JSON number. It equals any other of its value, and keeps its spelling."""

    spelling: str

    def __new__(cls, spelling: str) -> "Number":
        number = super().__new__(cls, spelling)
        number.spelling = spelling
        return number


def json_data(text: str) -> dict[str, Any] | list[Any] | None:
    """Return the JSON object or list that a text holds. None for any other text, and if a key is given twice."""
    if len(text) > _LONGEST_JSON or not text.lstrip().startswith(("{", "[")):
        return None
    try:
        data: dict[str, Any] | list[Any] = json.loads(
            text, parse_float=Number, parse_int=Number, object_pairs_hook=_without_twin_keys
        )
    except (ValueError, ArithmeticError, RecursionError):
        return None
    return data


def _without_twin_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    data = dict(pairs)
    if len(data) < len(pairs):
        raise ValueError("a key is given twice")
    return data


def _comparable(text: str) -> object:
    """Return a value that is equal for two texts if they are, or if they hold the same JSON data."""
    data = json_data(text)
    try:
        return text if data is None else _frozen(data)
    except RecursionError:
        return text


def _is_same_data(own: str, other: str) -> bool:
    if own == other:
        return True
    # The plain parser is many times quicker, and rules out nearly all that differs.
    try:
        if json.loads(own) != json.loads(other):
            return False
    except (ValueError, RecursionError):
        return False
    return _comparable(own) == _comparable(other)


def _frozen(data: Any) -> object:
    if isinstance(data, dict):
        return frozenset((key, _frozen(value)) for key, value in data.items())
    if isinstance(data, list):
        return tuple(map(_frozen, data))
    # To Python, true equals 1.
    return str(data).encode() if isinstance(data, bool | float) else data


def only_looks(tool: str) -> bool:
    """Return whether a tool's name says that it changes nothing, as `get_user` and `think` do."""
    words = {word.lower() for word in _WORD_OF_NAME.findall(tool)}
    return bool(words & _LOOKING) and not words & _CHANGING


@dataclass(eq=False)
class Step:
    """One thing that happened in a trial."""

    kind: StepKind
    turn: int
    """The number of its message, from 1. It is 0 for a file and for the ending."""
    name: str
    """The role that spoke, the tool that was called, or the file."""
    text: str
    """What was said or written, or a call's arguments."""
    agent: str = ""
    """The sub-agent whose step it is."""
    warning: str = ""
    result: Message | None = None
    """The answer to a call."""

    @cached_property
    def sort(self) -> tuple[str, str, str]:
        """Only steps of one sort are set side by side."""
        return self.kind, self.name, self.agent

    @cached_property
    def key(self) -> object:
        """Equal for two steps that say or ask the same, whatever came of it."""
        return self.sort, _comparable(self.text.strip() or "{}") if self.kind == "call" else self.text

    @cached_property
    def words(self) -> frozenset[str]:
        """The words at its start, in lower case."""
        return frozenset(_WORD.findall(self.text[:READ_FOR_LIKENESS].lower()))

    @cached_property
    def is_look_up(self) -> bool:
        """Whether it calls a tool that changes nothing."""
        return self.kind == "call" and only_looks(self.name)

    @property
    def is_act(self) -> bool:
        """Whether it is a call that may change something."""
        return self.kind == "call" and not self.is_look_up

    @property
    def failed(self) -> bool:
        """Whether it is a call that was answered with an error."""
        result = self.result
        return result is not None and ("error" in result.warning or bool(_ERROR.match(result.content)))

    def likeness(self, other: "Step") -> float:
        """Return the share of their words that two steps have in common, from 0 to 1."""
        words = len(self.words) + len(other.words)
        return 2 * len(self.words & other.words) / words if words else 1

    def has_outcome_of(self, other: "Step") -> bool:
        """Return whether two steps have the same warning and the same result."""
        mine, theirs = self.result, other.result
        if self.warning != other.warning:
            return False
        if mine is None or theirs is None:
            return mine is theirs
        return mine.warning == theirs.warning and _is_same_data(mine.content, theirs.content)


def steps_of(trial: Trial) -> list[Step]:
    """Return a trial's steps in order: its messages, then its files by name, then what ended it early."""
    steps: list[Step] = []
    unanswered: dict[tuple[str, str], list[Step]] = {}
    for turn, message in enumerate(trial.messages, 1):
        if message.role == "tool" and _answer(unanswered.get((message.agent, message.tool_call_id), []), message):
            continue
        if message.reasoning:
            steps.append(Step("thought", turn, message.role, message.reasoning, message.agent))
        if message.content.strip() or not (message.tool_calls or message.reasoning):
            steps.append(Step("said", turn, _speaker(message), message.content, message.agent))
        if message.tool_calls:
            # An id may be used again, and a result without one answers the latest message's calls in order.
            for call_id in ("", *(call.id for call in message.tool_calls)):
                unanswered[message.agent, call_id] = []
        for call in message.tool_calls:
            steps.append(Step("call", turn, call.name, call.arguments, message.agent))
            for call_id in {"", call.id}:
                unanswered[message.agent, call_id].append(steps[-1])
        steps[-1].warning = message.warning
    steps += (Step("file", 0, name, trial.files[name]) for name in sorted(trial.files))
    if ending := "\n".join(filter(None, [*trial.warnings, trial.error])):
        steps.append(Step("ending", 0, "", ending))
    return steps


def _answer(calls: list[Step], result: Message) -> bool:
    """Give a result to the first of these calls that it can answer. Returns whether there was one."""
    for call in calls:
        if call.result is None and (result.tool_call_id or result.name in ("", call.name)):
            call.result = result
            return True
    return False


def _speaker(message: Message) -> str:
    return f"{message.role} ({message.name})" if message.name else message.role
