"""Reading a chat message in the shapes that OpenAI, Anthropic and Inspect write."""

import hashlib
from dataclasses import dataclass, field
from typing import Any

from rehear.files.json_data import as_text
from rehear.model.records import Message, ToolCall

_ROLES = {"human": "user", "ai": "assistant", "model": "assistant", "developer": "system", "function": "tool"}
"""Other names for the four roles."""
_TEXT_PARTS = ("text", "input_text", "output_text", "refusal")
_REASONING_PARTS = ("reasoning", "thinking")
_MEDIA_PARTS = ("image", "image_url", "input_image", "audio", "input_audio", "video", "document", "file")
_MEDIA_DIGEST_LENGTH = 12
_KEYS_THAT_ADD_CONTENT = frozenset(
    ("function_call", "tool_calls", "error", "reasoning", "reasoning_content", "refusal")
)


@dataclass
class _Content:
    """The pieces of a message, sorted by kind."""

    texts: list[str] = field(default_factory=list)
    reasoning: list[str] = field(default_factory=list)
    calls: list[ToolCall] = field(default_factory=list)


def message_from(raw: dict[str, Any]) -> Message:
    """Return a message as a record. Call it within `reading`, as a wrong shape raises whatever it happens to."""
    role = raw["role"].lower()
    role = _ROLES.get(role, role)
    raw_content = raw.get("content")
    if isinstance(raw_content, str) and _KEYS_THAT_ADD_CONTENT.isdisjoint(raw):
        # Most messages are only a text, and this saves a few percent of an import.
        return Message(
            role=role, content=raw_content, name=_speaker(raw), tool_call_id=as_text(raw.get("tool_call_id"))
        )
    content = _sort_parts(raw_content)
    if legacy_call := raw.get("function_call"):
        content.calls.append(_tool_call(legacy_call))
    if error := raw.get("error"):
        cause = error.get("message") if isinstance(error, dict) else error
        content.texts.append(f"Error: {as_text(cause)}")
    if reasoning := raw.get("reasoning") or raw.get("reasoning_content"):
        content.reasoning.append(as_text(reasoning))
    if "refusal" in raw:
        content.texts.append(as_text(raw["refusal"]))
    for call in raw.get("tool_calls") or ():
        content.calls.append(_tool_call(call))
    return Message(
        role=role,
        content="\n".join(filter(None, content.texts)),
        reasoning="\n".join(filter(None, content.reasoning)),
        tool_calls=tuple(content.calls),
        name=_speaker(raw),
        tool_call_id=as_text(raw.get("tool_call_id")),
    )


def _speaker(raw: dict[str, Any]) -> str:
    """Return who spoke, or which tool answered."""
    return as_text(raw.get("name") or raw.get("function"))


def _sort_parts(raw_content: Any) -> _Content:
    """Sort a message's content, one part or a list of them. A part of an unknown kind is kept as text."""
    content = _Content()
    parts = raw_content if isinstance(raw_content, list) else [raw_content]
    for part in parts:
        kind = part.get("type") if isinstance(part, dict) else None
        if kind in _TEXT_PARTS:
            content.texts.append(as_text(part.get("text", part.get("refusal"))))
        elif kind in _REASONING_PARTS:
            # Redacted reasoning is ciphertext, of which only the summary can be read.
            readable = None if part.get("redacted") else part.get(kind)
            content.reasoning.append(as_text(readable or part.get("summary")))
        elif kind == "tool_use":
            content.calls.append(_tool_call(part))
            content.texts.append(as_text(part.get("result")))
        elif kind == "tool_result":
            content.texts += _sort_parts(part.get("content")).texts
        elif kind in _MEDIA_PARTS:
            content.texts.append(_media_placeholder(kind, part))
        else:
            content.texts.append(as_text(part))
    return content


def _media_placeholder(kind: str, part: dict[str, Any]) -> str:
    """Return a stand-in for a picture or the like. Its digest makes a changed one a different item."""
    digest = hashlib.sha256(as_text(part.get(kind, part)).encode()).hexdigest()[:_MEDIA_DIGEST_LENGTH]
    medium = kind.removeprefix("input_").removesuffix("_url")
    return f"[{medium} {digest}, not shown]"


def _tool_call(raw: dict[str, Any]) -> ToolCall:
    """Read a call. OpenAI puts its details under `function`, Inspect puts the name there, and Anthropic has neither."""
    function = raw.get("function")
    details = function if isinstance(function, dict) else raw
    name = function if isinstance(function, str) else details["name"]
    arguments = details.get("arguments", details.get("input"))
    return ToolCall(name=name, arguments=as_text(arguments), id=as_text(raw.get("id")))
