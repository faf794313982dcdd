"""Asking a model to grade. Whatever is not a clean answer on the scale is stored as an error."""

import hashlib
import json
import re
from dataclasses import dataclass
from importlib.resources import files
from typing import Any, NamedTuple

from rehear.client.batch import Job
from rehear.client.model import CallError, Model
from rehear.model.masking import Masker
from rehear.model.records import Check, Grade, Trial
from rehear.model.scale import Scale
from rehear.model.text import one_line, storable

DEFAULT_PROMPT = files(__package__).joinpath("prompt.txt").read_text(encoding="utf-8")
PLACEHOLDERS = ("fence", "question", "details", "transcript", "values")
_REPLY_TOKENS = 200


class JudgeReply(NamedTuple):
    grade: Grade
    unpaid: bool = False


def transcript_text(trial: Trial) -> str:
    parts = []
    for turn, message in enumerate(trial.messages, 1):
        calls = [f"calls {call.name}({call.arguments})" for call in message.tool_calls]
        parts.append(
            "\n".join(
                [
                    f"[{turn} {message.role}{f' {message.name}' * bool(message.name)}]",
                    *filter(None, [message.content, *calls]),
                ]
            )
        )
    return "\n\n".join([*parts, *(f"[file {name}]\n{content}" for name, content in trial.files.items())])


def fence_for(text: str) -> str:
    """Made from the text's own hash, so that the text cannot contain it."""
    return f"=====DATA-{hashlib.sha256(text.encode()).hexdigest()[:16]}====="


def ask_for(
    model: Model, prompt: str, fields: dict[str, Any], temperature: float | None
) -> tuple[dict[str, Any], float | None]:
    """A JSON object with these fields, and the temperature that was sent. Raises CallError for anything else."""
    schema = {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}
    shape = {"type": "json_schema", "json_schema": {"name": "answer", "strict": True, "schema": schema}}
    reply = model.complete([{"role": "user", "content": prompt}], temperature=temperature, response_format=shape)
    content = (reply.message.get("content") or "").strip()
    if reply.message.get("refusal") or reply.finish == "content_filter":
        raise CallError(
            f"the judge refused: {one_line(reply.message.get('refusal') or 'content filter', 200)}", unpaid=False
        )
    if reply.finish == "length" or not content:
        raise CallError("the reply was cut off" if reply.finish == "length" else "the reply was empty", unpaid=False)
    try:
        answer = json.loads(re.sub(r"^(?s:<think>.*?</think>)?\s*(```(json)?)?|```$", "", content))
    except (ValueError, RecursionError):
        answer = None
    if not isinstance(answer, dict):
        raise CallError(f"the reply is not the JSON that was asked for: {one_line(content, 200)}", unpaid=False)
    return answer, reply.temperature


def _text(value: Any) -> str:
    return storable(value) if isinstance(value, str) else ""


@dataclass
class Judge:
    model: Model
    name: str
    masker: Masker
    prompt: str = DEFAULT_PROMPT

    def job(self, trial: Trial, scale: Scale, blank: Grade) -> Job[JudgeReply]:
        """`trial` is masked already, and `blank` says which check, repeat and temperature."""
        check = blank.check
        size = len(self.prompt) + len(transcript_text(trial)) + len(check.question) + len(trial.reference)
        return Job(lambda: self._grade(trial, scale, blank), 1, self.model.cost(size / 4, _REPLY_TOKENS))

    def _prompt(self, trial: Trial, check: Check, scale: Scale) -> str:
        transcript = transcript_text(trial)
        details = {
            "The claim to verify": check.about,
            "What the rubric rewards": check.guidance,
            "Reference answer": trial.reference,
        }
        values = (
            f"a number from {scale.choices}"
            if scale.bounds
            else f"one of: {scale.choices}"
            if scale.labels
            else '"pass" if the check holds, else "fail"'
        )
        filled = {
            "fence": fence_for(transcript),
            "question": check.question,
            "details": "".join(f"{title}: {text}\n" for title, text in details.items() if text),
            "transcript": transcript,
            "values": values
            + ',\n"proposal": if it fails, wording that the evidence does support, or ""' * bool(check.about),
        }
        # In one pass, so that braces in a transcript are never taken for placeholders.
        return re.sub(rf"\{{({'|'.join(PLACEHOLDERS)})\}}", lambda found: filled[found[1]], self.prompt)

    def _grade(self, trial: Trial, scale: Scale, blank: Grade) -> JudgeReply:
        text = {"type": "string"}
        value = {"type": "number"} if scale.bounds else text | {"enum": list(scale.labels) or ["pass", "fail"]}
        fields = {"reason": text, "quote": text, "value": value} | ({"proposal": text} if blank.check.about else {})
        try:
            answer, temperature = ask_for(
                self.model, self._prompt(trial, blank.check, scale), fields, blank.temperature
            )
        except CallError as error:
            return JudgeReply(blank.model_copy(update={"error": str(error)}), error.unpaid)
        said = {key: _text(answer.get(key)) for key in ("reason", "quote", "proposal")} | {"temperature": temperature}
        try:
            raw = answer.get("value")
            if (
                not isinstance(raw, str | int | float)
                or (isinstance(raw, bool) and scale.bounds)
                or (not scale.bounds and not scale.labels and str(raw) in ("0", "1"))
            ):
                raise ValueError(f"{one_line(json.dumps(raw), 60)} is not on the scale ({scale.choices})")
            return JudgeReply(blank.model_copy(update=said | {"value": scale.parse(raw)}))
        except ValueError as error:
            return JudgeReply(
                blank.model_copy(update=said | {"error": f"the reply is off the scale: {one_line(str(error), 200)}"})
            )
