"""Messages in the shapes that OpenAI, Anthropic and Inspect write."""

from typing import Any

from rehear.documents.messages import message_from
from rehear.files.json_data import as_text
from rehear.model.records import Message


def is_chat(value: Any) -> bool:
    return (
        isinstance(value, list)
        and bool(value)
        and all(isinstance(m, dict) and isinstance(m.get("role"), str) for m in value)
    )


def exchange(prompt: Any, output: Any, context: Any = None) -> tuple[Message, ...]:
    """A transcript for a source that keeps only what went in and what came out."""
    messages: list[Message] = []
    for role, name, content in (
        ("user", "", prompt),
        ("tool", "context", context),
        ("assistant", "", output),
    ):
        if is_chat(content):
            messages += map(message_from, content)
        elif text := as_text(content):
            messages.append(Message(role=role, name=name, content=text))
    return tuple(messages)
