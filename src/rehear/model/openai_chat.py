"""Messages in the shape of OpenAI's chat API, which models and run files both use."""

from typing import Any

from rehear.model.records import Message


def chat_message(message: Message) -> dict[str, Any]:
    """Return a message in that shape. Empty fields are left out, except for `content`.

    So are `agent` and `warning`, which are rehear's own: a model's API may refuse them.
    """
    data = message.model_dump(exclude_defaults=True, exclude={"agent", "warning"})
    data["content"] = message.content
    if message.tool_calls:
        data["tool_calls"] = [
            {"id": call.id, "type": "function", "function": {"name": call.name, "arguments": call.arguments}}
            for call in message.tool_calls
        ]
    return data
