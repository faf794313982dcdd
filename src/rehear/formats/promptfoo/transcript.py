"""The transcript of a promptfoo row: what was really sent, what was retrieved, and what was graded.

`prompt.raw` is only the configured prompt. A provider that sent something else reports it in its `response`:

    metadata.messages          the whole conversation, from a simulated user or a multi-turn attack
    metadata.redteamHistory    each prompt and output of an attack, which are one conversation only in some strategies
    prompt                     the last prompt sent; `metadata.redteamFinalPrompt` in older versions
"""

from collections.abc import Iterator, Sequence
from typing import Any

from rehear.documents.messages import stop_warning
from rehear.files.json_data import JsonObject, as_text
from rehear.formats.chat import conversation_in, full_exchange
from rehear.formats.inline_media import with_stand_ins
from rehear.formats.promptfoo.assertions import components_of, object_at
from rehear.formats.promptfoo.outputs import output_messages, reported_calls
from rehear.formats.promptfoo.prompts import chat_or_text, default_grading_input
from rehear.model.records import CONTEXT, GRADED_OUTPUT, Message

_MULTI_TURN_STRATEGIES = ("crescendo", "goat", "jailbreak:hydra", "jailbreak:goblin", "custom", "mischievous-user")
_QUESTION_VARIABLES = ("query", "question", "user_input", "user_message", "input", "message", "prompt", "task")
_TASK_LINE_LENGTH = 80
"""About how much of a task is on view."""


def variables_of(row: JsonObject) -> JsonObject:
    return object_at(row, "vars") or object_at(row, "testCase", "vars")


def configured_prompt(row: JsonObject) -> Any:
    """Return the prompt that the test was given, as messages or text. A row without one gives its variables."""
    test_case = row.get("testCase") or {}
    variables = row.get("vars") or test_case.get("vars") or {}
    return chat_or_text((row.get("prompt") or {}).get("raw") or as_text(variables))


def sent_prompt(row: JsonObject) -> Any:
    """Return the last prompt that reached the model, as messages or text."""
    response = object_at(row, "response")
    reported = response.get("prompt") or object_at(response, "metadata").get("redteamFinalPrompt")
    return chat_or_text(reported) if reported else configured_prompt(row)


def transcript_of(row: JsonObject) -> tuple[Message, ...]:
    """Return a row's turns. Call it within `reading`."""
    response = object_at(row, "response")
    before, replies = _split_at_last_reply(row)
    if not any(message.tool_calls for message in (*before, *replies)):
        replies = [*reported_calls(object_at(response, "metadata").get("toolCalls")), *replies]
    if replies and (warning := stop_warning(response.get("finishReason"))):
        replies[-1] = replies[-1].model_copy(update={"warning": warning})
    messages = (*before, *_context(row, before), *replies, *_transformed_outputs(row))
    return tuple(map(with_stand_ins, messages))


def _split_at_last_reply(row: JsonObject) -> tuple[list[Message], list[Message]]:
    """Return the turns up to the user's last, and the agent's turns after it."""
    response = object_at(row, "response")
    turns = _reported_conversation(row)
    if not turns:
        return list(full_exchange(sent_prompt(row), None)), output_messages(response)
    if not any(turn.role == "user" for turn in turns):
        turns = [*full_exchange(sent_prompt(row), None), *turns]

    end = max((number for number, turn in enumerate(turns, start=1) if turn.role == "user"), default=0)
    before, replies = turns[:end], turns[end:]
    output = as_text(response.get("output"))
    last_reply = replies[-1] if replies and replies[-1].role == "assistant" else None
    if _is_whole_conversation(output, turns) or (last_reply and last_reply.content == output):
        return before, [*replies, *output_messages({**response, "output": None})]
    graded = output_messages(response)
    if last_reply:
        # An attack is graded on its most telling reply, and a test may transform the output.
        graded = [message.model_copy(update={"name": GRADED_OUTPUT}) for message in graded]
    return before, replies + graded


def _reported_conversation(row: JsonObject) -> list[Message]:
    """Return the conversation that the provider reports, which is empty if it reports none."""
    metadata = object_at(row, "response", "metadata")
    # The tree attack keeps its search under `messages`, and that is no conversation.
    reported = chat_or_text(metadata.get("messages"))
    if conversation_in(reported):
        return list(full_exchange(reported, None))
    strategy = as_text(object_at(row, "testCase", "metadata").get("strategyId"))
    if not strategy.startswith(_MULTI_TURN_STRATEGIES):
        return []
    history = metadata.get("redteamHistory") or ()
    return [turn for step in history for turn in full_exchange(step.get("prompt"), step.get("output"))]


def _is_whole_conversation(output: str, turns: Sequence[Message]) -> bool:
    """Whether an output only repeats the turns, which is how a simulated user hands them to the grader."""
    lines = (f"{'Assistant' if turn.role == 'assistant' else 'User'}: {turn.content}" for turn in turns)
    return output == "\n---\n".join(lines)


def _context(row: JsonObject, before: Sequence[Message]) -> Iterator[Message]:
    """Yield each passage of the test's `context` and of those that its assertions used, unless the prompt holds it."""
    contexts = [object_at(component, "metadata").get("context") for component in components_of(row)]
    passages: list[Any] = []
    for context in (variables_of(row).get("context"), *contexts):
        passages += context if isinstance(context, list) else [context]
    # With no context of its own, `context-recall` takes the prompt.
    prompt = as_text(object_at(row, "prompt").get("raw"))
    for passage in dict.fromkeys(map(as_text, passages)):
        if passage and passage != prompt and not any(passage.strip() in message.content for message in before):
            yield Message(role="tool", name=CONTEXT, content=passage)


def _transformed_outputs(row: JsonObject) -> Iterator[Message]:
    """Yield what each assertion's own `transform` made of the output. Only a grading prompt records that."""
    transformed = [
        graded.output
        for component in components_of(row)
        if object_at(component, "assertion").get("transform")
        and (graded := default_grading_input(object_at(component, "metadata")))
    ]
    output = as_text(object_at(row, "response").get("output"))
    for text in dict.fromkeys(transformed):
        if text != output:
            yield Message(role="assistant", name=GRADED_OUTPUT, content=text)


def warnings_of(row: JsonObject) -> tuple[str, ...]:
    """Return what went wrong with the response as a whole: a cut-off, a guardrail's flag or the provider's error."""
    response = object_at(row, "response")
    warnings = []
    if cut_off := stop_warning(response.get("finishReason")):
        warnings.append(f"the reply was {cut_off}")
    if response.get("output") == "" and not response.get("error"):
        warnings.append("the reply is empty")
    guardrails = object_at(response, "guardrails")
    parts = [part for key, part in (("flaggedInput", "prompt"), ("flaggedOutput", "output")) if guardrails.get(key)]
    if parts or guardrails.get("flagged"):
        warnings.append(f"a guardrail flagged the {' and the '.join(parts) or 'exchange'}")
    if response.get("error") and components_of(row):
        warnings.append("the provider reported an error")
    return tuple(warnings)


def task_of(row: JsonObject, messages: Sequence[Message]) -> str:
    """Return what sets this test apart, or "" where the first user message says that well enough.

    That is an attack's goal, or else the variables that fill a long prompt.
    """
    metadata = object_at(row, "testCase", "metadata")
    if metadata.get("strategyId") and (goal := as_text(metadata.get("goal"))):
        return goal
    if object_at(row, "response", "metadata").get("messages"):
        return ""
    prompt = [message for message in messages if message.role in ("system", "user")]
    opening = next((message.content.strip() for message in prompt if message.role == "user"), "")
    texts = {name: as_text(value).strip() for name, value in variables_of(row).items() if name != "context"}
    used = {name: text for name, text in texts.items() if text and _is_in_prompt(row, name, text, prompt)}
    if not used:
        # A provider can take its question from the variables, and ignore the prompt.
        return _question_among(texts) if sent_prompt(row) == configured_prompt(row) else ""
    is_short_and_whole = len(opening) <= _TASK_LINE_LENGTH and all(text in opening for text in used.values())
    if is_short_and_whole or opening in used.values():
        return ""
    if question := _question_among(used):
        return "" if opening.startswith(question) else question
    # The short ones go first, as a long one may be a document that every test shares.
    return "; ".join(f"{name}: {text}" for name, text in sorted(used.items(), key=lambda pair: len(pair[1])))


def _is_in_prompt(row: JsonObject, name: str, text: str, prompt: Sequence[Message]) -> bool:
    """Whether a variable filled the prompt. A label that is the template rules out one that matches by chance."""
    label = as_text(object_at(row, "prompt").get("label"))
    if "{{" in label and not label.endswith("...") and name not in label:
        return False
    return any(text in message.content for message in prompt)


def _question_among(variables: dict[str, str]) -> str:
    return next((variables[name] for name in _QUESTION_VARIABLES if variables.get(name)), "")
