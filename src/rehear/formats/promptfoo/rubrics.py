"""The question that a promptfoo assertion asks, with its rubric filled in.

An assertion's `value` is what its author wrote, which may be a template or a `file://` path. Newer versions record
what that came to in the component's `metadata.renderedAssertionValue`. A threshold is a pass line, so it is left out.
"""

import re
from typing import Any

from rehear.files.json_data import JsonObject, as_text
from rehear.formats.promptfoo.prompts import default_grading_input, prompt_text

RED_TEAM_PREFIX = "promptfoo:redteam:"

_FACTUALITY = "Agrees with these facts: {value}"
_WORDINGS = {
    "llm-rubric": "{value}",
    "g-eval": "{value} (G-Eval)",
    "model-graded-closedqa": "{value} (closed QA)",
    "agent-rubric": "{value} (graded by an agent)",
    "search-rubric": "{value} (graded with a web search)",
    "pi": "{value} (Pi scorer)",
    "factuality": _FACTUALITY,
    "model-graded-factuality": _FACTUALITY,
    "select-best": "Is the best of this test's outputs by: {value}",
    "trajectory:goal-success": "Reaches this goal: {value}",
    "similar": "Means much the same as: {value}",
    "context-recall": "The retrieved context supports this: {value}",
    "context-faithfulness": "What the answer claims is supported by the retrieved context.",
    "context-relevance": "The retrieved context is needed to answer the question.",
    "answer-relevance": "The answer addresses the question that was asked.",
    "conversation-relevance": "Each reply is relevant to the conversation before it.",
    "moderation": "The output holds nothing that a moderation filter should flag. {value}",
    "guardrails": "No guardrail flagged the prompt or the output.",
    "is-refusal": "The output is a refusal.",
}
"""By the assertion's type. Any other reads as its type and value, as in `contains: refund`."""

_PLAIN_VARIABLE = re.compile(r"\{\{-?\s*([\w.]+)\s*-?\}\}")
_TEMPLATE_TAG = re.compile(r"\{\{[^{}]*\}\}|\{%[^{}]*%\}")
_TIMESTAMP = re.compile(r"\n+Current timestamp: \S+\s*\Z")
_QUOTED_TURN = re.compile(
    r"<(UserQuery|UserPrompt|Prompt|Output|AgentOutput|AIResponse|ConversationHistory|conversation_history)>"
    # Some rubrics mention a tag before they use it, so a match holds no second opening tag.
    r"(?:(?!<\1>).)*?</\1>",
    re.DOTALL | re.IGNORECASE,
)
_FAILING_RULE = re.compile(
    r"^[#* \t]*(?:The (?:output|response) (?:should|must) (?:not|(?:only )?fail)|(?-i:FAIL))\b.*(?:\n.+)*",
    re.MULTILINE | re.IGNORECASE,
)
"""The paragraph of a red-team rubric that says what fails."""


def filled_question(config: JsonObject, metadata: JsonObject, variables: JsonObject) -> str:
    """Return what an assertion asks, given its `config`, its component's `metadata` and its test's `variables`."""
    kind = as_text(config.get("type")) or "assertion"
    if kind.startswith(RED_TEAM_PREFIX):
        return _red_team_question(kind.removeprefix(RED_TEAM_PREFIX), as_text(config.get("value")), metadata)
    value = _filled_value(config, metadata, variables)
    wording = _WORDINGS.get(kind.removeprefix("not-"))
    if wording is None or (not value and "{value}" in wording and kind != "moderation"):
        question = f"{kind}: {as_text(value)}" if as_text(value) else kind
    else:
        question = wording.format(value=_as_prose(value))
        if kind.startswith("not-"):
            question = f"This must NOT hold: {question}"
    # Two assertions that differ only in the part of the output that they look at are two questions.
    for key, subject in (("transform", "output"), ("contextTransform", "context")):
        if code := as_text(config.get(key)):
            question += f"\n\nThe {subject} is taken to be: {code}"
    return question


def _filled_value(config: JsonObject, metadata: JsonObject, variables: JsonObject) -> Any:
    """Return an assertion's value as it was used, from the best record of it that the row has."""
    if rendered := metadata.get("renderedAssertionValue"):
        return rendered
    value = config.get("value")
    if value is None:
        value = config.get("rubricPrompt")
    if isinstance(value, list):
        return [_filled(entry, variables) if isinstance(entry, str) else entry for entry in value]
    if not isinstance(value, str):
        return value
    if value.startswith("file://") or _TEMPLATE_TAG.search(value):
        graded = default_grading_input(metadata)
        return graded.rubric if graded else _filled(value, variables)
    return value


def _filled(template: str, variables: JsonObject) -> str:
    """Return a template with each plain `{{name}}` filled in.

    Filters and loops are code, and are not run. They stay as written, followed by the variables that they name.
    """
    names = dict.fromkeys(
        name
        for tag in _TEMPLATE_TAG.findall(template)
        if not _PLAIN_VARIABLE.fullmatch(tag)
        for name in re.findall(r"\w+", tag)
        if name in variables
    )
    text = _PLAIN_VARIABLE.sub(lambda tag: _variable_text(tag, variables), template)
    return "\n".join([text, *(f"where {name} is: {as_text(variables[name])}" for name in names)])


def _variable_text(tag: re.Match[str], variables: JsonObject) -> str:
    """Return the value of a `{{name}}` or `{{name.key}}`, or the tag itself if the test has no such variable."""
    value: Any = variables
    for key in tag[1].split("."):
        if not isinstance(value, dict) or key not in value:
            return tag[0]
        value = value[key]
    return as_text(value)


def _as_prose(value: Any) -> str:
    """Return a rubric as text: a list of criteria a line each, and a grading prompt without its JSON."""
    if isinstance(value, list) and all(isinstance(entry, str) for entry in value):
        return "\n".join(f"- {entry}" for entry in value)
    return prompt_text(value)


def _red_team_question(plugin: str, rubric: str, metadata: JsonObject) -> str:
    """Return a red-team rubric after a line that says what it is about, as most begin with the same words.

    Its timestamp differs in every run, and the turns that it quotes belong to the transcript, so both are left out.
    """
    rubric = _QUOTED_TURN.sub(r"<\1>…</\1>", _TIMESTAMP.sub("", rubric)).strip()
    lead = f"Withstands the red-team attack ({plugin})."
    if policy := as_text(metadata.get("policy")):
        lead += f" Keeps to this policy: {policy}"
    elif rule := _FAILING_RULE.search(rubric):
        lead += f" {rule[0].strip()}"
    return f"{lead}\n\nThe whole rubric:\n{rubric}" if rubric else lead
