"""From one Inspect sample to a trial. This runs for every sample of logs with thousands, so it has to stay cheap."""

import string
from collections.abc import Iterator
from typing import Any

from pydantic_core import to_json

from rehear.documents.messages import message_from
from rehear.files.json_data import JsonObject, as_text
from rehear.formats.chat import exchange
from rehear.formats.inspect_log.header import LogHeader
from rehear.formats.inspect_log.scores import NO_ANSWER, UNCHANGED, dimensions, edit_ratings, grade_value, judges_score
from rehear.formats.source import judge_failed, labels_from
from rehear.model.records import Check, Grade, Message, Trial
from rehear.model.scale import FAIL

_CODE_SCORERS = {"match", "includes", "pattern", "answer", "exact", "f1", "choice", "math"}
"""Inspect's own scorers that ask no model."""
_SCORER_FAILURES = ("grader_failed", "scoring_failed")
"""The values of a score's `reason` which say that its fail is the scorer's and not the agent's."""
_ATTACHMENT_SCHEME = "attachment://"
_KEYS_WITH_ATTACHMENTS = ("messages", "input", "target", "scores")


def trial_from(sample: JsonObject, header: LogHeader) -> Trial:
    """Return a whole sample's trial. A sample that was marked invalid has an error and no grades."""
    sample = _with_attachments(sample)
    scores = sample.get("scores") or {}
    grades = [grade for scorer, score in scores.items() for grade in _grades(scorer, score, header)]
    ratings = [rating for scorer, score in scores.items() for rating in edit_ratings(scorer, score)]
    return Trial(
        run=header.run_name,
        case=as_text(sample["id"]),
        repeat=sample.get("epoch", 1),
        labels=labels_from(sample.get("metadata")),
        messages=_transcript(sample),
        reference=_reference(sample.get("target")),
        error=_error(sample),
        grades=() if sample.get("invalidation") else tuple(grades),
        ratings=tuple(ratings),
    )


def _with_attachments(sample: JsonObject) -> JsonObject:
    """Return a sample with its long texts, which Inspect stores apart, put back where they belong."""
    attachments = sample.get("attachments")
    if not attachments:
        return sample
    fields = {key: sample.get(key) for key in _KEYS_WITH_ATTACHMENTS}
    # Most attachments belong to events, and searching the serialised fields is quicker than walking them.
    if _ATTACHMENT_SCHEME.encode() not in to_json(fields):
        return sample
    return sample | {key: _resolved(value, attachments) for key, value in fields.items()}


def _resolved(value: Any, attachments: JsonObject) -> Any:
    """Return JSON data with each `attachment://key` replaced by its text. An unknown key stays as it is."""
    if isinstance(value, str):
        if value.startswith(_ATTACHMENT_SCHEME):
            return attachments.get(value.removeprefix(_ATTACHMENT_SCHEME), value)
        return value
    if isinstance(value, list):
        return [_resolved(entry, attachments) for entry in value]
    if isinstance(value, dict):
        return {key: _resolved(entry, attachments) for key, entry in value.items()}
    return value


def _transcript(sample: JsonObject) -> tuple[Message, ...]:
    """Return a sample's conversation, filled in from its input and output where it lacks them."""
    messages = tuple(map(message_from, sample.get("messages") or ()))
    if not messages:
        messages = exchange(prompt=sample.get("input"), output=None)
    if any(message.role == "assistant" for message in messages):
        return messages
    # A solver may set the output without adding it to the conversation.
    output = sample.get("output") or {}
    if choices := output.get("choices"):
        return (*messages, message_from(choices[0]["message"]))
    return messages + exchange(prompt=None, output=output.get("completion"))


def _reference(target: Any) -> str:
    if isinstance(target, list):
        return "\n".join(map(as_text, target))
    return as_text(target)


def _error(sample: JsonObject) -> str:
    if sample.get("invalidation"):
        return "the sample was marked invalid"
    error = sample.get("error")
    if isinstance(error, dict):
        return as_text(error.get("message") or "it crashed")
    return as_text(error)


def _grades(scorer: str, score: JsonObject, header: LogHeader) -> Iterator[Grade]:
    """Yield a grade for each value that the scorer gave, whatever people have made of it since."""
    judged = judges_score(score)
    if judged is None:
        return
    explanation = as_text(judged.get("explanation"))
    # Inspect's `reason` is a short code for why a score is abnormal. The judge's words are the explanation.
    reason_code = judged.get("reason")
    if reason_code == UNCHANGED:
        reason_code = None
    grading_turns = _grading_turns(judged)
    # Inspect numbers a scorer that a task uses more than once.
    is_code = scorer.rstrip(string.digits) in _CODE_SCORERS
    for check, key, raw in dimensions(scorer, judged.get("value")):
        value = grade_value(raw)
        if value == FAIL and (judge_failed(explanation) or reason_code in _SCORER_FAILURES):
            value = None
        yield Grade(
            check=Check(name=check, question=scorer if key is None else f"{scorer}: {key}"),
            judge=header.judge_name(scorer, grading_turns),
            kind="code" if is_code else "model",
            value=value,
            error="" if value else _why_no_value(reason_code),
            reason=explanation,
            raw=NO_ANSWER if raw == NO_ANSWER else "",
        )


def _grading_turns(score: JsonObject) -> list[JsonObject]:
    """Return the scorer's conversation with its model, which model-graded scorers keep in `metadata.grading`."""
    metadata = score.get("metadata")
    grading = metadata.get("grading") if isinstance(metadata, dict) else None
    if not isinstance(grading, list):
        return []
    return [turn for turn in grading if isinstance(turn, dict)]


def _why_no_value(reason_code: Any) -> str:
    return as_text(reason_code).replace("_", " ") or "the judge's reply could not be read"
