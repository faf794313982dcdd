"""Reading chat messages in the shapes that OpenAI, Anthropic and Inspect write."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from rehear.documents.media import RELEASE_1_MEDIA, placeholder
from rehear.documents.message_shapes import TOOL_ERROR, as_chat, needs_rewriting
from rehear.files.json_data import as_text
from rehear.model.records import Message, ToolCall, Transcript

_ROLES = {"human": "user", "ai": "assistant", "model": "assistant", "developer": "system", "function": "tool"}
"""Other names for the four roles."""
_TEXT_PARTS = ("text", "input_text", "output_text", "refusal")
_REASONING_PARTS = ("reasoning", "thinking")
_KEYS_THAT_ADD_CONTENT = frozenset(
    ("function_call", "tool_calls", "error", "reasoning", "reasoning_content", "refusal")
)
_PLAIN_KEYS = frozenset(("role", "content", "name", "tool_call_id"))
_STOP_WARNINGS = {
    "length": "cut off at max_tokens",
    "max_tokens": "cut off at max_tokens",
    "max_output_tokens": "cut off at max_tokens",
    "model_length": "cut off at the context limit",
    "model_context_window_exceeded": "cut off at the context limit",
    "content_filter": "cut off by a content filter",
    "refusal": "cut off by a content filter",
    "incomplete": "cut off",
}


@dataclass
class _Content:
    """The pieces of a message, sorted by kind."""

    texts: list[str] = field(default_factory=list)
    reasoning: list[str] = field(default_factory=list)
    calls: list[ToolCall] = field(default_factory=list)


def messages_from(raw_messages: Sequence[dict[str, Any]], *, with_agents: bool = False) -> tuple[Message, ...]:
    """Return a conversation's turns, from chat messages, Responses items or Anthropic's blocks.

    Cut-off replies and tool errors get a warning. `with_agents` takes a message's `agent` key for its sub-agent.
    Call it within `reading`, as a wrong shape raises whatever it happens to.
    """
    if are_plain(raw_messages):
        return tuple(map(message_from, raw_messages))
    return tuple(_marked_message(raw, with_agents=with_agents) for raw in as_chat(raw_messages))


def are_plain(raw_messages: Sequence[dict[str, Any]]) -> bool:
    """Tell whether each message is only a speaker and a text."""
    return all(_PLAIN_KEYS.issuperset(raw) and isinstance(raw.get("content"), str) for raw in raw_messages)


def reads_differently(raw_messages: Sequence[dict[str, Any]]) -> bool:
    """Tell cheaply whether `messages_from` may give other evidence than `message_from` does. False is certain."""
    return any(map(needs_rewriting, raw_messages))


def release_1_messages(raw_messages: Sequence[dict[str, Any]]) -> tuple[Message, ...] | None:
    """Return a conversation as release 1 read it, or None if it refused it, as it did Responses items."""
    try:
        return tuple(map(message_from, raw_messages))
    except (KeyError, TypeError, AttributeError, ValueError):
        return None


def earlier_transcripts(
    messages: Sequence[Message], earlier: Sequence[Message] | None, files: Mapping[str, str], reference: str
) -> tuple[Transcript, ...]:
    """Return a trial's `earlier_transcripts`, given its messages now and before: none if they are the same evidence."""
    if earlier is None or list(map(_hashed_fields, earlier)) == list(map(_hashed_fields, messages)):
        return ()
    return (Transcript(messages=tuple(earlier), files=dict(files), reference=reference),)


def _hashed_fields(message: Message) -> tuple[object, ...]:
    calls = [(call.name, call.arguments) for call in message.tool_calls]
    return message.role, message.name, message.content, message.reasoning, message.agent, calls


def stop_warning(reason: Any) -> str:
    """Return the warning for a reply that stopped for this reason. It is empty if the reply is whole."""
    return _STOP_WARNINGS.get(as_text(reason).lower(), "")


def _marked_message(raw: dict[str, Any], *, with_agents: bool) -> Message:
    message = message_from(raw)
    agent = raw["agent"] if with_agents and isinstance(raw.get("agent"), str) else ""
    warning = _warning(raw, message.role)
    return message.model_copy(update={"agent": agent, "warning": warning}) if agent or warning else message


def _warning(raw: dict[str, Any], role: str) -> str:
    stated = raw.get("warning")
    if stated and isinstance(stated, str):
        return stated
    if role == "tool" and (raw.get("error") or raw.get("is_error") or raw.get("status") in ("error", "failed")):
        return TOOL_ERROR
    reasons = (raw[key] for key in ("finish_reason", "stop_reason", "status") if key in raw)
    return next(filter(None, map(stop_warning, reasons)), "")


def message_from(raw: dict[str, Any]) -> Message:
    """Return one chat message as release 1 read it. Call it within `reading`.

    Stored decisions attach through what this gives, so no field that `evidence_id` hashes may change, for any
    message. A better reading belongs in `messages_from`.
    """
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
        elif kind in RELEASE_1_MEDIA:
            content.texts.append(placeholder(part))
        else:
            content.texts.append(as_text(part))
    return content


def _tool_call(raw: dict[str, Any]) -> ToolCall:
    """Read a call. OpenAI puts its details under `function`, Inspect puts the name there, and Anthropic has neither."""
    function = raw.get("function")
    details = function if isinstance(function, dict) else raw
    name = function if isinstance(function, str) else details["name"]
    arguments = details.get("arguments", details.get("input"))
    return ToolCall(name=name, arguments=as_text(arguments), id=as_text(raw.get("id")))
