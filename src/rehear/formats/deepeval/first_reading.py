"""A test case's transcript as release 1 read it. Case names and old decisions come from this, so it cannot change."""

from collections.abc import Iterator
from typing import Any

from rehear.files.json_data import JsonObject, as_text
from rehear.formats.chat import exchange
from rehear.formats.deepeval.layout import get_field, turns_of
from rehear.model.records import Message, ToolCall, Transcript


def first_reading(test_case: JsonObject) -> Transcript:
    reference = as_text(get_field(test_case, "expectedOutput") or get_field(test_case, "expectedOutcome"))
    return Transcript(messages=tuple(_messages(test_case)), reference=reference)


def _messages(test_case: JsonObject) -> Iterator[Message]:
    """Yield the transcript of a test case, or of one turn of a conversation.

    A turn has either a `role` and `content`, or an input and output like any test case.
    """
    passages = [*(get_field(test_case, "context") or ()), *(get_field(test_case, "retrievalContext") or ())]
    context = "\n\n".join(map(as_text, passages))
    yield from exchange(prompt=test_case.get("input"), output=None, context=context)
    for call in get_field(test_case, "toolsCalled") or ():
        yield from _tool_messages(call)
    if role := as_text(test_case.get("role")):
        yield Message(role=role, content=as_text(test_case.get("content")))
    else:
        yield from exchange(prompt=None, output=get_field(test_case, "actualOutput"))
    for turn in turns_of(test_case):
        yield from _messages(turn)


def _tool_messages(call: Any) -> Iterator[Message]:
    """Yield a tool call, and its result if that was recorded. A call may be only the tool's name."""
    if not isinstance(call, dict):
        call = {"name": call}
    name = as_text(call["name"])
    arguments = as_text(get_field(call, "inputParameters"))
    yield Message(role="assistant", tool_calls=(ToolCall(name=name, arguments=arguments),))
    if call.get("output") is not None:
        yield Message(role="tool", name=name, content=as_text(call["output"]))
