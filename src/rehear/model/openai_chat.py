"""Records in the shapes that other programs expect."""

from typing import Any

from rehear.model.records import Message


def chat_message(message: Message) -> dict[str, Any]:
    """A message in the OpenAI chat shape."""
    data = message.model_dump(exclude_defaults=True) | {"content": message.content}
    if message.tool_calls:
        data["tool_calls"] = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
            for call in message.tool_calls
        ]
    return data
