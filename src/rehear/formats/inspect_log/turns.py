"""One message of an Inspect conversation: its text, what went wrong with it, and how to know it again."""

from collections.abc import Hashable
from typing import Any

from rehear.documents.messages import message_from, stop_warning
from rehear.files.json_data import JsonObject, as_text
from rehear.model.records import Message
from rehear.model.text import one_line

WARNING_KEY = "rehear_warning"
"""Where a raw message carries a warning that came from an event, until it is made into a record."""


def text_of(message: JsonObject) -> str:
    """Return a raw message's text as a scorer gets it: without reasoning, tool calls or pictures."""
    content = message.get("content")
    if not isinstance(content, list):
        return as_text(content)
    return "\n".join(
        as_text(part.get("text")) for part in content if isinstance(part, dict) and part.get("type") == "text"
    )


def first_choice(output: Any) -> JsonObject:
    """Return the `message` and `stop_reason` of a model's output. It is empty if the model gave nothing."""
    choices = (output or {}).get("choices")
    choice: JsonObject = choices[0] if choices else {}
    return choice


def completion_of(output: JsonObject) -> str:
    """Return the text of a sample's output, which is what scorers grade. Older logs have only its message."""
    return as_text(output.get("completion")) or text_of(first_choice(output).get("message") or {})


def warning_of(choice: JsonObject) -> str:
    """Return what ended a reply too soon, or an empty string."""
    return stop_warning(choice.get("stop_reason"))


def call_ids(message: JsonObject) -> tuple[str, ...]:
    return tuple(as_text(call.get("id")) for call in message.get("tool_calls") or ())


def content_key(message: JsonObject) -> Hashable:
    """Return a key that is the same for a message and its copies. Inspect gives a new id to one that it edits."""
    return message.get("role"), text_of(message), call_ids(message), as_text(message.get("tool_call_id"))


class Positions:
    """Finds a message in a conversation: by its id, else by what it says, else by one of its tool calls."""

    def __init__(self, conversation: list[JsonObject]) -> None:
        self._by_mark: dict[Hashable, int] = {}
        for position, message in enumerate(conversation):
            for mark in _marks(message):
                self._by_mark.setdefault(mark, position)

    def find(self, message: JsonObject) -> int | None:
        return next((self._by_mark[mark] for mark in _marks(message) if mark in self._by_mark), None)

    def has_id_of(self, message: JsonObject) -> bool:
        return ("id", as_text(message.get("id"))) in self._by_mark

    def __contains__(self, message: JsonObject) -> bool:
        return self.find(message) is not None


def _marks(message: JsonObject) -> list[Hashable]:
    own_id: list[Hashable] = [("id", as_text(message["id"]))] if message.get("id") else []
    # Some providers use one call id again and again, so the arguments count too.
    calls: list[Hashable] = [
        ("call", as_text(call.get("id")), as_text(call.get("arguments"))) for call in message.get("tool_calls") or ()
    ]
    return [*own_id, *(calls or [content_key(message)])]


def turn_from(raw: JsonObject, agent: str = "") -> Message:
    """Return a raw message as a record, marked with its sub-agent and with anything that went wrong."""
    message = message_from(raw)
    warning = _tool_warning(raw) if message.role == "tool" else ""
    warning = raw.get(WARNING_KEY, warning)
    if agent or warning:
        return message.model_copy(update={"agent": agent, "warning": as_text(warning)})
    return message


def _tool_warning(raw: JsonObject) -> str:
    if error := raw.get("error"):
        kind = error.get("type") if isinstance(error, dict) else None
        return "tool error" if kind in (None, "unknown") else f"tool error ({one_line(as_text(kind), 40)})"
    if old_error := raw.get("tool_error"):
        return f"tool error: {one_line(as_text(old_error), 120)}"
    return ""
