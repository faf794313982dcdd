"""The transcript and the reference of a DeepEval test case.

A test case has an `input` and an `actualOutput`, and may have a `trace` of what ran between them. A conversation has
`turns`, each either a `role` and `content` or, in older versions, a test case of its own.
"""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from rehear.files.json_data import JsonObject, as_text
from rehear.formats.chat import full_exchange
from rehear.formats.deepeval.calls import call_from, calls_of
from rehear.formats.deepeval.layout import get_field, turns_of
from rehear.formats.deepeval.spans import span_messages
from rehear.formats.inline_media import address_of, with_stand_ins
from rehear.model.records import CONTEXT, Message

KNOWN_CONTEXT = "context known to be true"
"""The name of the message that holds the author's `context`, where there is retrieved context to tell it from."""
_MEDIA_TAG = re.compile(r"\[DEEPEVAL:(?:IMAGE|PDF):([\w-]+)\]")


def transcript_of(test_case: JsonObject) -> tuple[Message, ...]:
    """Return a test case's turns. Call it within `reading`."""
    addresses = media_addresses(test_case)
    return tuple(with_stand_ins(_with_addresses(message, addresses)) for message in _messages(test_case))


def reference_of(test_case: JsonObject) -> str:
    """Return the expected output or outcome, and then the tools that were expected."""
    expected = as_text(get_field(test_case, "expectedOutput") or get_field(test_case, "expectedOutcome"))
    lines = []
    for call in map(call_from, get_field(test_case, "expectedTools") or ()):
        result = "" if call.result is None else f" → {call.result}"
        lines.append(f"{call.request.name}({call.request.arguments}){result}")
    tools = "\n".join(["Expected tools:", *lines]) if lines else ""
    return "\n\n".join(filter(None, (expected, tools)))


def warnings_of(test_case: JsonObject) -> tuple[str, ...]:
    has_failed = as_text((test_case.get("trace") or {}).get("status")).upper() == "ERRORED"
    return ("its trace ended in an error",) if has_failed else ()


def media_addresses(test_case: JsonObject) -> dict[str, str]:
    """Return the address of each picture or document, by the random id that stands for it in the text."""
    trace = test_case.get("trace") or {}
    media = {**(trace.get("attachments") or {}), **(get_field(test_case, "imagesMapping") or {})}
    return {media_id: address_of(entry, "image/png") for media_id, entry in media.items()}


def _with_addresses(message: Message, addresses: dict[str, str]) -> Message:
    if not addresses:
        return message
    # The space keeps the next word from being read as more of the address.
    content = _MEDIA_TAG.sub(lambda tag: f"{addresses[tag[1]]} " if addresses.get(tag[1]) else tag[0], message.content)
    return message.model_copy(update={"content": content})


def _messages(holder: JsonObject) -> list[Message]:
    """Return the transcript of a test case, or of one turn of a conversation."""
    role = as_text(holder.get("role"))
    said = [Message(role=role, content=as_text(holder.get("content")))] if role else []
    # Context and calls that hang on a user's turn came of it, and so follow it.
    opening = said if role == "user" else list(full_exchange(holder.get("input"), None))
    trace = holder.get("trace") or {}
    steps = span_messages(trace, opening)
    requests = [call for message in steps for call in message.tool_calls]
    calls = [message for call in calls_of(holder) if call.request not in requests for message in call.messages()]
    messages = [*opening, *_context(holder, steps), *steps, *calls]
    if not role:
        messages += _outputs(holder, trace, messages)
    elif role != "user":
        messages += said
    return messages + [message for turn in turns_of(holder) for message in _messages(turn)]


def _context(holder: JsonObject, steps: Sequence[Message]) -> Iterator[Message]:
    """Yield the author's context and the retrieved one, unless a step of the trace shows it where it was retrieved."""
    trace = holder.get("trace") or {}
    known = _passages(holder.get("context") or trace.get("context"))
    retrieved = _passages(get_field(holder, "retrievalContext") or get_field(trace, "retrievalContext"))
    if known and known != retrieved:
        yield Message(role="tool", name=KNOWN_CONTEXT if retrieved else CONTEXT, content=known)
    if retrieved and not any(step.name == CONTEXT and step.content == retrieved for step in steps):
        yield Message(role="tool", name=CONTEXT, content=retrieved)


def _passages(context: Any) -> str:
    return "\n\n".join(map(as_text, context)) if isinstance(context, list) else as_text(context)


def _outputs(test_case: JsonObject, trace: JsonObject, before: Sequence[Message]) -> list[Message]:
    """Return the trace's output where it is not the test case's, and then that. Neither repeats the turn before it."""
    graded = get_field(test_case, "actualOutput")
    traced = trace.get("output")
    # DeepEval makes a test case's output from its trace's with `str`.
    outputs = [graded] if graded in (as_text(traced), str(traced)) else [traced, graded]
    messages: list[Message] = []
    for output in outputs:
        last = (messages or before)[-1:]
        is_repeat = any(turn.role == "assistant" and not turn.agent and turn.content == output for turn in last)
        if not (trace and is_repeat):
            messages += full_exchange(None, output)
    return messages
