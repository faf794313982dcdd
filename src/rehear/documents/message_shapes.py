"""Rewriting OpenAI's Responses items and Anthropic's content blocks as chat messages, a turn each."""

from collections.abc import Iterable, Iterator
from typing import Any

from rehear.documents.media import LATER_MEDIA, placeholder
from rehear.files.json_data import JsonObject, as_text

TOOL_ERROR = "tool error"
_CALLS = (
    *("function_call", "custom_tool_call", "mcp_call", "web_search_call", "file_search_call", "code_interpreter_call"),
    *("image_generation_call", "tool_call", "server_tool_use", "mcp_tool_use"),
)
_OUTPUT_ENDINGS = ("_call_output", "tool_result")
_SPEAKER_KINDS = ("human", "ai", "system", "tool")
"""LangChain gives a message one of these as its `type`, and no role."""
_BOOKKEEPING = ("type", "id", "call_id", "status", "role")
_OUTCOME_KEYS = ("output", "outputs", "result", "results")
"""Where an item for a built-in or MCP tool holds the tool's answer."""


def needs_rewriting(raw: JsonObject) -> bool:
    """Tell whether a message or item holds anything that a plain chat message does not."""
    if _is_item(raw) or _has_other_body(raw):
        return True
    if any(_has_other_arguments(call) for call in raw.get("tool_calls") or ()):
        return True
    content = raw.get("content")
    return not isinstance(content, str) and any(_is_other_part(part) for part in _parts(content))


def as_chat(raw_messages: Iterable[JsonObject]) -> list[JsonObject]:
    """Return a conversation as plain chat messages. Those that are plain already are returned as they are."""
    chat: list[JsonObject] = []
    tool_names: dict[str, str] = {}
    after_reasoning = False
    for raw in raw_messages:
        is_rewritten = needs_rewriting(raw)
        for turn in _turns(raw) if is_rewritten else [raw]:
            tool_names.update(_names_by_call_id(turn))
            if is_rewritten and turn["role"] == "tool" and not (turn.get("name") or turn.get("function")):
                turn["name"] = tool_names.get(as_text(turn.get("tool_call_id")))
            # The Responses API gives reasoning an item of its own, before the turn that it led to.
            joins_reasoning = after_reasoning and turn["role"] == "assistant" and not turn.get("reasoning")
            chat.append({**turn, "reasoning": chat.pop()["reasoning"]} if joins_reasoning else turn)
            after_reasoning = _kind(raw) == "reasoning" and _is_item(raw)
    return chat


def _kind(value: Any) -> str:
    kind = value.get("type") if isinstance(value, dict) else None
    return kind if isinstance(kind, str) else ""


def _parts(content: Any) -> list[Any]:
    return content if isinstance(content, list) else [content]


def is_known_item(value: Any) -> bool:
    """Tell whether a value is a Responses item for a call, its output or reasoning."""
    kind = _kind(value)
    return kind == "reasoning" or kind.endswith("_call_output") or _is_call(value)


def _is_call(value: Any) -> bool:
    """Tell whether a value is a call. The ending alone would take an agent's data on a `phone_call` for one."""
    kind = _kind(value)
    return kind in _CALLS or (kind.endswith("_call") and "call_id" in value)


def _is_item(raw: JsonObject) -> bool:
    if "role" not in raw:
        return bool(_kind(raw))
    return is_known_item(raw) and not (raw.get("content") or raw.get("tool_calls") or raw.get("function_call"))


def _has_other_body(raw: JsonObject) -> bool:
    """Tell whether a message's words are under Gemini's `parts`, or are the transcript of a spoken reply."""
    return not raw.get("content") and (isinstance(raw.get("parts"), list) or isinstance(raw.get("audio"), dict))


def _has_other_arguments(call: Any) -> bool:
    """Tell whether a call is to one of OpenAI's custom tools, or has LangChain's `args`."""
    return isinstance(call, dict) and (isinstance(call.get("custom"), dict) or "args" in call)


def _is_other_part(part: Any) -> bool:
    return _is_result(part) or _is_call(part) or _kind(part) in ("redacted_thinking", *LATER_MEDIA)


def _is_result(part: Any) -> bool:
    """Tell whether a part holds a tool's answer. Inspect puts a server tool's call and its answer in one part."""
    kind = _kind(part)
    return kind.endswith(_OUTPUT_ENDINGS) or (kind == "tool_use" and bool(part.get("result") or part.get("error")))


def _names_by_call_id(turn: JsonObject) -> Iterator[tuple[str, str]]:
    blocks = [part for part in _parts(turn.get("content")) if _kind(part) == "tool_use"]
    for call in (*blocks, *(turn.get("tool_calls") or ())):
        function = call.get("function") or call.get("name")
        yield as_text(call.get("id")), as_text(function.get("name") if isinstance(function, dict) else function)


def _turns(raw: JsonObject) -> Iterator[JsonObject]:
    """Yield the turns of one message or item. An item of an unknown kind is a turn that shows it as it is."""
    kind = _kind(raw)
    if not _is_item(raw):
        yield from _split_message(raw)
    elif kind in _SPEAKER_KINDS and "content" in raw:
        yield from _split_message({**raw, "role": kind})
    elif kind == "reasoning":
        pieces = [*_parts(raw.get("summary")), *_parts(raw.get("content"))]
        texts = [as_text(piece.get("text", piece) if isinstance(piece, dict) else piece) for piece in pieces]
        yield {"role": "assistant", "reasoning": "\n".join(filter(None, texts)), "status": raw.get("status")}
    elif _is_call(raw) or _is_result(raw):
        status = None if raw.get("status") == "failed" else raw.get("status")
        yield from _split_message({"role": "assistant", "content": [raw], "status": status})
    else:
        yield {"role": kind, "content": as_text(raw)}


def _split_message(raw: JsonObject) -> list[JsonObject]:
    """Return a message as turns, in order: each tool's answer in it becomes one, and so does what lies between."""
    speaker: JsonObject = {key: raw[key] for key in ("role", "name", "agent") if key in raw}
    turns: list[JsonObject] = []
    said: list[Any] = []
    for part in _body(raw):
        is_call = _is_call(part) or _kind(part) == "tool_use"
        if is_call:
            said.append(_call_block(part))
        elif not _is_result(part):
            said.append(_plain_part(part))
        if _is_result(part) or (is_call and _has_outcome(part)):
            if said:
                turns.append({**speaker, "content": said})
                said = []
            turns.append({**_result_turn(part), "agent": raw.get("agent")})
    if said or not turns or raw.get("tool_calls"):
        turns.append({**speaker, "content": said})
    # The message's other keys, such as why it stopped, go with the speaker's last turn.
    rest = {key: value for key, value in raw.items() if key not in ("content", "name")}
    rest["tool_calls"] = [_plain_call(call) for call in raw.get("tool_calls") or ()]
    owner = next((turn for turn in reversed(turns) if turn["role"] == raw["role"]), turns[-1])
    owner.update({key: value for key, value in rest.items() if not owner.get(key)})
    return turns


def _body(raw: JsonObject) -> list[Any]:
    if not _has_other_body(raw):
        return _parts(raw.get("content"))
    if isinstance(raw.get("parts"), list):
        return [part["text"] if isinstance(part, dict) and set(part) == {"text"} else part for part in raw["parts"]]
    return [raw["audio"].get("transcript")]


def _plain_part(part: Any) -> Any:
    kind = _kind(part)
    if kind in LATER_MEDIA:
        return placeholder(part)
    if kind == "redacted_thinking":
        return {"type": "thinking", "thinking": "[redacted]"}
    return part


def _plain_call(call: Any) -> Any:
    if not _has_other_arguments(call):
        return call
    return {"arguments": call["args"], **call} if "args" in call else {**call, **call["custom"]}


def _call_block(call: JsonObject) -> JsonObject:
    """Return any kind of call as a `tool_use` block. A built-in tool is named by its kind."""
    fields = {key: value for key, value in call.items() if key not in (*_BOOKKEEPING, *_OUTCOME_KEYS, "error")}
    stated = next((fields[key] for key in ("arguments", "input", "args") if key in fields), fields)
    name = as_text(call.get("name")) or call["type"].removesuffix("_call")
    return {"type": "tool_use", "name": name, "input": stated, "id": call.get("call_id") or call.get("id")}


def _has_outcome(call: JsonObject) -> bool:
    return _has_failed(call) or any(call.get(key) for key in _OUTCOME_KEYS)


def _has_failed(part: JsonObject) -> bool:
    # A server tool's failure is a block of a kind such as `web_search_tool_result_error`.
    is_error_block = _kind(part.get("content")).endswith("_error")
    return bool(part.get("is_error") or part.get("error") or part.get("status") == "failed" or is_error_block)


def _result_turn(part: JsonObject) -> JsonObject:
    """Return a tool's answer as a tool's message."""
    if part["type"] in LATER_MEDIA and part.get("result"):
        answer: Any = placeholder(part)
    else:
        answer = next((part[key] for key in ("content", *_OUTCOME_KEYS) if part.get(key) is not None), None)
    return {
        "role": "tool",
        "tool_call_id": part.get("tool_use_id") or part.get("call_id") or part.get("id"),
        "content": [_without_ciphertext(_plain_part(piece)) for piece in _parts(answer)],
        "error": part.get("error"),
        "warning": TOOL_ERROR if _has_failed(part) else "",
    }


def _without_ciphertext(piece: Any) -> Any:
    """Return a web search's result without its encrypted page, which nobody can read. The raw record has it."""
    if _kind(piece) != "web_search_result":
        return piece
    return {key: value for key, value in piece.items() if key != "encrypted_content"}
