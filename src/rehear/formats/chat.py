"""Making a transcript for a source that keeps a prompt and an output, each as text or as chat messages."""

from typing import Any

from rehear.documents.message_shapes import is_known_item
from rehear.documents.messages import message_from, messages_from
from rehear.files.json_data import as_text
from rehear.model.records import CONTEXT, Message

_BLOCK_KINDS = ("text", "input_text", "output_text", "thinking", "tool_use", "image", "image_url", "input_image")
"""The kinds of content block by which a list is known to be one message's content."""


def is_chat(value: Any) -> bool:
    """Whether a JSON value is a list of one or more messages, each with a role."""
    if not isinstance(value, list) or not value:
        return False
    return all(isinstance(message, dict) and isinstance(message.get("role"), str) for message in value)


def exchange(prompt: Any, output: Any, context: Any = None) -> tuple[Message, ...]:
    """Return a transcript of the user's prompt, the retrieved context and the agent's output, in that order.

    Each may be any JSON value. A list of chat messages keeps its own roles, and None or "" adds no message.
    This is release 1's reading, and cannot change. `full_exchange` knows more shapes.
    """
    messages: list[Message] = []
    for role, name, content in (
        ("user", "", prompt),
        ("tool", "context", context),
        ("assistant", "", output),
    ):
        if is_chat(content):
            messages.extend(map(message_from, content))
        elif text := as_text(content):
            messages.append(Message(role=role, name=name, content=text))
    return tuple(messages)


def full_exchange(prompt: Any, output: Any, context: Any = None) -> tuple[Message, ...]:
    """Return a transcript like `exchange`, with every shape that `conversation_in` knows read as turns.

    Context that is a list of texts gives a message for each passage.
    """
    is_passages = isinstance(context, list) and all(isinstance(passage, str) for passage in context)
    messages = _turns(prompt, "user")
    for passage in context if is_passages else [context]:
        messages += _turns(passage, "tool", CONTEXT)
    return messages + _turns(output, "assistant")


def _turns(value: Any, role: str, name: str = "") -> tuple[Message, ...]:
    if not isinstance(value, str) and (conversation := conversation_in(value, role)):
        try:
            return messages_from(conversation)
        except (KeyError, TypeError, AttributeError, ValueError):
            # It only looked like a conversation, so it is shown as it is.
            pass
    text = as_text(value)
    return (Message(role=role, name=name, content=text),) if text else ()


def conversation_in(value: Any, role: str = "assistant") -> list[dict[str, Any]]:
    """Return the raw messages that a JSON value holds, for `messages_from`. Any other value gives none.

    It may be a list of messages or Responses items, one message, an API's whole reply, or the content blocks or tool
    calls of one message, which is then given `role`.
    """
    if isinstance(value, dict):
        return _conversation_in_object(value)
    if not isinstance(value, list) or not value or not all(isinstance(entry, dict) for entry in value):
        return []
    if all(_is_tool_call(entry) for entry in value) and role == "assistant":
        return [{"role": role, "tool_calls": value}]
    if not all(_has_role(entry) or isinstance(entry.get("type"), str) for entry in value):
        return []
    if any(_has_role(entry) or is_known_item(entry) for entry in value):
        return value
    return [{"role": role, "content": value}] if role != "tool" and any(map(_is_block, value)) else []


def _conversation_in_object(value: dict[str, Any]) -> list[dict[str, Any]]:
    if value.get("role") in ("user", "assistant") and ("content" in value or "tool_calls" in value):
        return [value]
    choices = value.get("choices")
    if isinstance(choices, list) and len(choices) == 1 and isinstance(choices[0], dict):
        message: Any = choices[0].get("message")
        return [{**message, "finish_reason": choices[0].get("finish_reason")}] if _has_role(message) else []
    if value.get("object") == "response" and (items := conversation_in(value.get("output"))):
        is_cut_off = value.get("status") == "incomplete"
        return [*items[:-1], {**items[-1], "status": "incomplete"}] if is_cut_off else items
    return []


def _has_role(value: Any) -> bool:
    return isinstance(value, dict) and isinstance(value.get("role"), str)


def _is_tool_call(entry: dict[str, Any]) -> bool:
    function = entry.get("function")
    return not _has_role(entry) and isinstance(function, dict) and "arguments" in function


def _is_block(entry: dict[str, Any]) -> bool:
    """Tell a content block from an agent's own data that happens to have such a `type`: it holds what the type says."""
    kind = entry["type"]
    return kind in _BLOCK_KINDS and any(key in entry for key in (kind, "text", "input", "source", "image_url"))
