"""The details of a promptfoo row: its usage, how each assertion was graded, and what the test was given."""

from collections.abc import Iterator
from typing import Any

from rehear.files.json_data import JsonObject, as_text
from rehear.formats.inline_media import attachments_shown
from rehear.formats.marks import MARK_KEY
from rehear.formats.promptfoo.assertions import Assertion, object_at
from rehear.formats.promptfoo.outputs import media_addresses
from rehear.formats.promptfoo.prompts import chat_or_text, prompt_text
from rehear.formats.promptfoo.result_row import ResultRow
from rehear.formats.promptfoo.transcript import configured_prompt, sent_prompt, variables_of
from rehear.model.details import Detail, Details
from rehear.model.records import Trial

_TOKEN_KINDS = {"prompt": "in", "completion": "out", "cached": "cached", "total": "in all"}
_METADATA_SHOWN_ELSEWHERE = ("renderedGradingPrompt", "renderedAssertionValue", "graderOutputs", MARK_KEY)


def explain(row: JsonObject, trial: Trial) -> Details:
    sections = [section for leaf in ResultRow(row, "").leaves for section in _assertion_sections(leaf)]
    sections += _row_sections(row, trial)
    response = object_at(row, "response")
    # A chat that is written as JSON within a string hides its media parts until it is parsed.
    chats = (sent_prompt(row), chat_or_text(object_at(response, "metadata").get("messages")))
    return Details(
        facts={name: text for name, text in _facts(row).items() if text},
        sections=[section for section in sections if section.text],
        attachments=attachments_shown([row, *chats, media_addresses(response)], trial.messages),
    )


def _facts(row: JsonObject) -> dict[str, str]:
    response = object_at(row, "response")
    latency = row.get("latencyMs", response.get("latencyMs"))
    cost = row.get("cost") or response.get("cost")
    return {
        "tokens": _tokens(object_at(response, "tokenUsage") or object_at(row, "tokenUsage")),
        "cost": f"${cost:.6f}".rstrip("0").rstrip(".") if cost and isinstance(cost, int | float) else "",
        "time": f"{latency:,.0f} ms" if isinstance(latency, int | float) else "",
        "stop reason": as_text(response.get("finishReason")),
        "cached": "yes" if response.get("cached") else "",
    }


def _tokens(usage: JsonObject) -> str:
    counts = {word: usage.get(key) for key, word in _TOKEN_KINDS.items()}
    return ", ".join(f"{number:,} {word}" for word, number in counts.items() if number and isinstance(number, int))


def _assertion_sections(leaf: Assertion) -> Iterator[Detail]:
    checks = (leaf.check_name,)
    metadata = object_at(leaf.component, "metadata")
    prompt = metadata.get("renderedGradingPrompt") or leaf.config.get("rubricPrompt")
    yield Detail("The judge's prompt", prompt_text(prompt), checks, reveals_judge=False)
    for step, reply in object_at(metadata, "graderOutputs").items():
        yield Detail(f"The judge's raw reply ({step})", as_text(reply), checks)
    rest = {key: value for key, value in metadata.items() if key not in _METADATA_SHOWN_ELSEWHERE}
    yield Detail("Score metadata", _unless_empty(rest), checks)
    yield Detail("The judge's suggestions", _unless_empty(leaf.component.get("suggestions")), checks)
    # The question leaves out the turns that a red-team rubric quotes, and they may not be the ones that were sent.
    yield Detail("The assertion as written", _unless_empty(leaf.config), checks, reveals_judge=False)
    # A grader that was never called, as after a plain refusal, used no tokens, and that tells its verdict.
    yield Detail("The judge's tokens", _tokens(object_at(leaf.component, "tokensUsed")), checks)


def _row_sections(row: JsonObject, trial: Trial) -> Iterator[Detail]:
    response = object_at(row, "response")
    configured = configured_prompt(row)
    if isinstance(configured, str):
        is_shown = any(message.content == configured for message in trial.messages)
    else:
        is_shown = configured == sent_prompt(row) and not object_at(response, "metadata").get("messages")
    if not is_shown:
        yield Detail("The prompt as configured", prompt_text(configured), reveals_judge=False)
    yield Detail("Variables", _unless_empty(variables_of(row)), reveals_judge=False)
    yield Detail("Test metadata", _unless_empty(object_at(row, "testCase", "metadata")), reveals_judge=False)
    yield Detail("The provider's error", as_text(response.get("error")), reveals_judge=False)
    yield Detail("Guardrails", _unless_empty(response.get("guardrails")), reveals_judge=False)
    # An attack keeps the grader's verdict on each attempt here.
    yield Detail("Response metadata", _unless_empty(response.get("metadata")))


def _unless_empty(value: Any) -> str:
    return as_text(value) if value else ""
