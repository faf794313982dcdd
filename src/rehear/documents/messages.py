"""Reading a chat message in the shapes that OpenAI, Anthropic and Inspect write."""

import hashlib
from typing import Any

from rehear.files.json_data import as_text
from rehear.model.records import Message, ToolCall

_ROLES = {"human": "user", "ai": "assistant", "model": "assistant", "developer": "system", "function": "tool"}


def _call(raw: dict[str, Any]) -> ToolCall:
    function = raw.get("function")
    inner = function if isinstance(function, dict) else raw
    name = function if isinstance(function, str) else inner["name"]
    return ToolCall(name=name, arguments=as_text(inner.get("arguments", inner.get("input"))), id=as_text(raw.get("id")))


def _parts(content: Any) -> tuple[list[str], list[str], list[ToolCall]]:
    """The text, reasoning and calls of a message's content."""
    said: list[str] = []
    thought: list[str] = []
    calls: list[ToolCall] = []
    for part in content if isinstance(content, list) else [content]:
        kind = part.get("type") if isinstance(part, dict) else None
        if kind in ("text", "input_text", "output_text", "refusal"):
            said.append(as_text(part.get("text", part.get("refusal"))))
        elif kind in ("reasoning", "thinking"):
            hidden = part.get("redacted")
            thought.append(as_text(part.get("summary") if hidden else part.get(kind) or part.get("summary")))
        elif kind == "tool_use":
            calls.append(_call(part))
            said.append(as_text(part.get("result")))
        elif kind == "tool_result":
            said += _parts(part.get("content"))[0]
        elif kind in (
            "image",
            "image_url",
            "input_image",
            "audio",
            "input_audio",
            "video",
            "document",
            "file",
        ):
            # The digest keeps a changed picture from passing for the same evidence.
            digest = hashlib.sha256(as_text(part.get(kind, part)).encode()).hexdigest()[:12]
            said.append(f"[{kind.removeprefix('input_').removesuffix('_url')} {digest}, not shown]")
        else:
            said.append(as_text(part))
    return said, thought, calls


def message_from(raw: dict[str, Any]) -> Message:
    role, content = raw["role"].lower(), raw.get("content")
    if len(raw) == 2 and isinstance(content, str):
        return Message(role=_ROLES.get(role, role), content=content)
    said, thought, calls = ([content], [], []) if isinstance(content, str) else _parts(content)
    if legacy := raw.get("function_call"):
        calls.append(_call(legacy))
    if error := raw.get("error"):
        said.append(f"Error: {as_text(error.get('message') if isinstance(error, dict) else error)}")
    if reasoning := raw.get("reasoning") or raw.get("reasoning_content"):
        thought.append(as_text(reasoning))
    if (refusal := raw.get("refusal")) is not None:
        said.append(as_text(refusal))
    return Message(
        role=_ROLES.get(role, role),
        content="\n".join(filter(None, said)),
        reasoning="\n".join(filter(None, thought)),
        tool_calls=(*calls, *map(_call, raw.get("tool_calls") or ())),
        name=as_text(raw.get("name") or raw.get("function")),
        tool_call_id=as_text(raw.get("tool_call_id")),
    )
