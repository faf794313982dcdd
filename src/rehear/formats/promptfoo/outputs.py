"""From a provider's response to the agent's turns: what it said, the tools it called and the media it made."""

from collections.abc import Iterator
from typing import Any

from rehear.documents.message_shapes import TOOL_ERROR
from rehear.files.json_data import JsonObject, as_text
from rehear.formats.chat import full_exchange
from rehear.formats.inline_media import address_of
from rehear.formats.promptfoo.prompts import json_or_text
from rehear.model.records import Message, ToolCall

_CALL_KINDS = ("tool_use", "function_call")


def output_messages(response: JsonObject) -> list[Message]:
    """Return a response's output as turns, followed by a turn for its pictures and sound."""
    output = response.get("output")
    messages = list(_turns_of(output))
    if addresses := [address for address in media_addresses(response) if address not in as_text(output)]:
        messages.append(Message(role="assistant", content="\n".join(addresses)))
    return messages


def media_addresses(response: JsonObject) -> list[str]:
    """Return the address of each picture and recording that comes beside a response's output."""
    images = response.get("images")
    media = [(image, "image/png") for image in images] if isinstance(images, list) else []
    if isinstance(audio := response.get("audio"), dict):
        media.append((audio, f"audio/{audio.get('format') or 'wav'}"))
    addresses = (address_of(entry, media_type) for entry, media_type in media if isinstance(entry, dict))
    return [address for address in addresses if address]


def _turns_of(output: Any) -> tuple[Message, ...]:
    if isinstance(output, str):
        return _turns_of_text(output)
    entries = output if isinstance(output, list) else [output]
    calls = [call for entry in entries if (call := _bare_call(entry))]
    if calls and len(calls) == len(entries):
        return (Message(role="assistant", tool_calls=tuple(calls)),)
    return full_exchange(None, output)


def _bare_call(entry: Any) -> ToolCall | None:
    """Return a call in OpenAI's oldest shape or in Gemini's, neither of which has a type."""
    if not isinstance(entry, dict):
        return None
    if entry.keys() == {"name", "arguments"} and isinstance(entry["arguments"], str):
        return ToolCall(name=entry["name"], arguments=entry["arguments"])
    if isinstance(call := entry.get("functionCall"), dict) and "text" not in entry:
        return ToolCall(name=call["name"], arguments=as_text(call.get("args")))
    return None


def _turns_of_text(output: str) -> tuple[Message, ...]:
    """Return a text as turns. promptfoo writes an Anthropic or Responses tool call into it, as a line of JSON."""
    if not any(f'"{kind}"' in output for kind in _CALL_KINDS):
        return full_exchange(None, output)
    messages = []
    said: list[str] = []
    in_code_block = False
    for line in output.split("\n"):
        in_code_block ^= line.startswith("```")
        call = None if in_code_block else _call_in_line(line)
        if call is None:
            said.append(line)
            continue
        messages.append(Message(role="assistant", content="\n".join(said).strip("\n"), tool_calls=(call,)))
        said = []
    if not messages:
        return full_exchange(None, output)
    return (*messages, *full_exchange(None, "\n".join(said).strip("\n")))


def _call_in_line(line: str) -> ToolCall | None:
    """Return the call that a line spells. Only one with an id came from the API, and not from the model's own text."""
    block = json_or_text(line) if line.startswith("{") else None
    if not isinstance(block, dict) or block.get("type") not in _CALL_KINDS:
        return None
    call_id = as_text(block.get("call_id") or block.get("id"))
    if not call_id or not isinstance(block.get("name"), str):
        return None
    return ToolCall(name=block["name"], arguments=as_text(block.get("arguments", block.get("input"))), id=call_id)


def reported_calls(calls: Any) -> Iterator[Message]:
    """Yield the calls and results that an agent's provider lists in `metadata.toolCalls`.

    A call that a sub-agent made names the call that started that sub-agent, and goes before that one's result.
    """
    if not isinstance(calls, list):
        return
    named = [call for call in calls if isinstance(call, dict) and isinstance(call.get("name"), str)]
    nested: dict[str, list[JsonObject]] = {}
    outermost: list[JsonObject] = []
    for call in named:
        # A parent is listed before its children, so no call can come to contain itself.
        nested.get(as_text(call.get("parentToolUseId")), outermost).append(call)
        if call_id := as_text(call.get("id")):
            nested.setdefault(call_id, [])
    for call in outermost:
        yield from _call_and_result(call, nested, agent="")


def _call_and_result(call: JsonObject, nested: dict[str, list[JsonObject]], *, agent: str) -> Iterator[Message]:
    name = call["name"]
    call_id = as_text(call.get("id"))
    arguments = next((call[key] for key in ("input", "arguments", "args") if key in call), None)
    request = ToolCall(name=name, arguments=as_text(arguments), id=call_id)
    yield Message(role="assistant", tool_calls=(request,), agent=agent)

    sub_agent = as_text(arguments.get("subagent_type")) if isinstance(arguments, dict) else ""
    for inner in nested.pop(call_id, ()):
        yield from _call_and_result(inner, nested, agent=f"{agent}/{sub_agent or name}".removeprefix("/"))

    result = as_text(call.get("output", call.get("result")))
    warning = TOOL_ERROR if call.get("is_error") else ""
    if result or warning:
        yield Message(role="tool", name=name, content=result, tool_call_id=call_id, agent=agent, warning=warning)
