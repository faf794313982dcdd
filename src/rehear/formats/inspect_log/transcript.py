"""A sample's transcript: its conversation, its sub-agents' turns, and the text that was graded."""

from collections.abc import Iterator
from typing import Any

from rehear.documents.messages import message_from
from rehear.files.json_data import JsonObject, as_text
from rehear.formats.chat import is_chat
from rehear.formats.inspect_log.events import Span
from rehear.formats.inspect_log.sub_agents import nested_turns
from rehear.formats.inspect_log.turns import completion_of, first_choice, text_of, turn_from, warning_of
from rehear.model.records import GRADED_OUTPUT, Message

_FEWEST_WORDS = 3
_LIMIT_UNITS = {"time": " seconds", "working": " seconds", "cost": " dollars"}
_LIMIT_NAMES = {"working": "working time"}


def conversation_of(sample: JsonObject, output: JsonObject) -> list[JsonObject]:
    """Return a sample's raw messages, filled in from its input and output where it lacks them."""
    messages: list[JsonObject] = sample.get("messages") or _as_messages(sample.get("input"), "user")
    if any(message["role"] == "assistant" for message in messages):
        return messages
    # A solver may set the output without adding it to the conversation.
    if choice := first_choice(output):
        return [*messages, choice["message"]]
    return messages + _as_messages(output.get("completion"), "assistant")


def _as_messages(content: Any, role: str) -> list[JsonObject]:
    if is_chat(content):
        return list(content)
    text = as_text(content)
    return [{"role": role, "content": text}] if text else []


def transcript_of(conversation: list[JsonObject], output: JsonObject, root: Span | None) -> tuple[Message, ...]:
    """Return the turns that a reviewer reads. `root` is None where the events add nothing."""
    choice = first_choice(output)
    if root is None:
        raws = conversation
        messages = list(map(turn_from, raws))
    else:
        turns = nested_turns(conversation, root, choice.get("message") or {})
        raws = [turn.raw for turn in turns]
        messages = [turn_from(*turn) for turn in turns]
    graded = completion_of(output)
    warning = warning_of(choice)
    last = _last_reply(messages)
    if last is not None and text_of(raws[last]).strip() == graded.strip():
        if warning:
            messages[last] = messages[last].model_copy(update={"warning": warning})
    elif graded.strip():
        messages.append(Message(role="assistant", name=GRADED_OUTPUT, content=graded, warning=warning))
    return tuple(messages)


def _last_reply(messages: list[Message]) -> int | None:
    """Return the position of the main agent's last message."""
    for position in reversed(range(len(messages))):
        if messages[position].role == "assistant" and not messages[position].agent:
            return position
    return None


def first_readers_transcript(sample: JsonObject) -> tuple[Message, ...]:
    """Return the messages that version 1 of this reader gave. Decisions are attached to them, so they must stay."""
    return tuple(map(message_from, conversation_of(sample, sample.get("output") or {})))


def input_text(sample: JsonObject) -> str:
    """Return what the dataset asks: the sample's input, or the first user message of one that is a conversation."""
    given = sample.get("input")
    if is_chat(given):
        return next((text_of(message) for message in given or () if message["role"] == "user"), "")
    return as_text(given)


def task_of(sample: JsonObject, messages: tuple[Message, ...]) -> str:
    """Return the sample's input, unless the transcript begins with just that.

    Of an input that is a conversation it is the last user message, as those before are examples or history.
    """
    given = sample.get("input")
    asked_in_input = (
        [text_of(message) for message in given or () if message["role"] == "user"]
        if is_chat(given)
        else [as_text(given)]
    )
    task = asked_in_input[-1].strip() if asked_in_input else ""
    asked = [message.content for message in messages if message.role == "user" and not message.agent]
    # An input that the agent never saw may be only an id, from which a solver made the prompt.
    is_task = any(task in content for content in asked) or len(task.split()) >= _FEWEST_WORDS
    return task if is_task and not (asked and asked[0].strip() == task) else ""


def warnings_of(sample: JsonObject, output: JsonObject) -> Iterator[str]:
    """Yield what a reviewer should know of how a sample ended."""
    if limit := sample.get("limit"):
        yield limit_words(limit)
    if warning := warning_of(first_choice(output)):
        yield f"the last reply was {warning}"
    if sample.get("scores") and first_choice(output) and not completion_of(output).strip():
        yield "the final answer is empty"


def limit_words(limit: JsonObject) -> str:
    """Return a sample's limit in words, such as "stopped by the message limit of 4"."""
    kind = as_text(limit.get("type"))
    if kind == "operator":
        return "stopped by an operator"
    words = f"stopped by the {_LIMIT_NAMES.get(kind, kind)} limit"
    amount = limit.get("limit")
    # Inspect writes -1 for a limit that has no number, such as the model's context.
    if not isinstance(amount, int | float) or amount <= 0:
        return words
    return f"{words} of {amount:,.12g}{_LIMIT_UNITS.get(kind, '')}"
