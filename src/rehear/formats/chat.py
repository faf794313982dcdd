"""Making a transcript for a source that keeps a prompt and an output, each as text or as chat messages."""

from typing import Any

from rehear.documents.messages import message_from
from rehear.files.json_data import as_text
from rehear.model.records import Message


def is_chat(value: Any) -> bool:
    """Whether a JSON value is a list of one or more messages, each with a role."""
    if not isinstance(value, list) or not value:
        return False
    return all(isinstance(message, dict) and isinstance(message.get("role"), str) for message in value)


def exchange(prompt: Any, output: Any, context: Any = None) -> tuple[Message, ...]:
    """Return a transcript of the user's prompt, the retrieved context and the agent's output, in that order.

    Each may be any JSON value. A list of chat messages keeps its own roles, and None or "" adds no message.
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
