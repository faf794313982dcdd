"""The question that a scorer puts to a sample: first what is particular to it, then the standing instructions.

It is part of an item's identity. So it holds nothing of what the agent did, and nothing random, and a change to its
wording needs `reworded`. In order of preference it is made from Inspect's own template and the scorer's options, from
the prompts that the scorer sent, from a rubric in the score or the options, or from the scorer's name.
"""

import re
from collections.abc import Iterator
from string import Formatter
from typing import Any

from rehear.files.json_data import JsonObject, as_text
from rehear.formats.inspect_log.blanking import TrialWords, blanked
from rehear.formats.inspect_log.code_questions import CODE_SCORERS, code_question
from rehear.formats.inspect_log.scoring import MODEL_GRADED_SCORERS, Scoring

_DEFAULT_TEMPLATES = {
    "model_graded_qa": (
        "You are assessing a submitted answer on a given task based on a criterion.",
        "Meets the criterion",
        "Does the submission meet the criterion?",
    ),
    "model_graded_fact": (
        "You are comparing a submitted answer to an expert answer on a given question.",
        "Contains the expert answer",
        "Does the submission contain the content in the expert answer? Style, grammar and punctuation do not count.",
    ),
}
"""For each of Inspect's templates: how it begins, the words to put before the target, and what it asks."""
_DEFAULT_INSTRUCTIONS = "After assessing the submitted answer, reply with 'GRADE: $LETTER'"
_WITHOUT_PARTIAL = "Grade it C (correct) or I (incorrect)."
_WITH_PARTIAL = "Grade it C (correct), P (partly correct) or I (incorrect)."
"""What Inspect's own instructions come to. Their full text is in the details."""
_TARGET_FIELDS = ("criterion", "target")
_SHORT_INSTRUCTIONS = 200
_STEM_LENGTH = 5
_LONGEST_SETTING = 60
_RUBRIC_KEY = re.compile(
    r"(?:\w+_)?(?:rubrics?|criterion|criteria|guidelines?|instructions?|requirements?)", re.IGNORECASE
)
_TEMPLATE_KEY = re.compile(r"(?:\w+_)?(?:template|prompt|question)", re.IGNORECASE)
_AGENTS_WORK_KEY = re.compile(
    r"(?!.*(?:reference|gold|expect|correct|ideal|true|target))"
    r"(?:\w+_)?(?:answer|submission|response|output|completion|transcript|trace|trajectory|history|conversation|messages)",
    re.IGNORECASE,
)
_UNSHOWN_SETTING = re.compile(r"model|key|token|secret|password|url|timeout|retries", re.IGNORECASE)
_QUESTION_LINE = re.compile(r"^[^{}\n]{12,}\?[ \t]*$", re.MULTILINE)


def question_of(scoring: Scoring, rubric: str, key: str | int | None) -> str:
    """Return the question of one check. `key` names its dimension, in a score that has several."""
    if not rubric:
        return _by_name_alone(scoring, key)
    question = rubric if key is None else f"{_dimension_name(key)}: {_led_by_own_question(scoring, rubric, key)}"
    if scoring.name in CODE_SCORERS or scoring.name in MODEL_GRADED_SCORERS:
        return question
    # Two scorers may share a rubric and take different things from the reply. They must stay two items.
    return f"{question}\n\nScorer: {scoring.name}"


def _led_by_own_question(scoring: Scoring, rubric: str, key: str | int) -> str:
    """Return a rubric that does not begin with another dimension's question, where a scorer asked several."""
    if len({exchange.prompt for exchange in scoring.exchanges}) < 2 or "?" not in rubric.partition("\n\n")[0]:
        return rubric
    stem = str(key).lower()[:_STEM_LENGTH]
    questions = dict.fromkeys(line.strip() for line in rubric.splitlines() if "?" in line)
    own = [line for line in questions if isinstance(key, str) and stem in line.lower()]
    lead = own[0] if len(own) == 1 else "The log does not say which of the scorer's prompts gave this."
    return _paragraphs(lead, rubric)


def _targets(sample: JsonObject) -> list[str]:
    target = sample.get("target")
    return [as_text(entry) for entry in (target if isinstance(target, list) else [target]) if as_text(entry).strip()]


def rubric_of(scoring: Scoring, sample: JsonObject, words: TrialWords) -> str:
    """Return what a scorer asked of a sample, or an empty string if the log does not say."""
    if scoring.base_name in CODE_SCORERS and not scoring.exchanges:
        return code_question(scoring.base_name, scoring.options, _targets(sample), sample.get("choices") or [])
    metadata = sample.get("metadata") or {}
    if scoring.base_name in MODEL_GRADED_SCORERS and _options_explain_prompt(scoring):
        return _model_graded(scoring, metadata, words.reference.strip())
    stated = [*_texts_under(_RUBRIC_KEY, scoring.metadata), *_texts_under(_RUBRIC_KEY, scoring.options)]
    if scoring.exchanges:
        return _from_prompts(scoring, stated, metadata, words)
    filled = [_filled(text, metadata, words.reference, {}) for text in _texts_under(_TEMPLATE_KEY, scoring.options)]
    particulars = [particular for _, found in filled for particular in found]
    return _paragraphs("\n".join(stated + particulars), *(text for text, _ in filled))


def _options_explain_prompt(scoring: Scoring) -> bool:
    """Tell whether the prompt is the one that the options describe. The header may lack them, or name a file."""
    template = as_text(scoring.options.get("template"))
    if not scoring.exchanges:
        return True
    prompt = scoring.exchanges[0].prompt
    pieces = [literal for literal, _, _ in _fields(template)] or [_DEFAULT_TEMPLATES[scoring.base_name][0]]
    if not template or "{instructions}" in template:
        pieces.append(as_text(scoring.options.get("instructions")) or _DEFAULT_INSTRUCTIONS)
    return all(piece in prompt for piece in pieces)


def _model_graded(scoring: Scoring, metadata: JsonObject, target: str) -> str:
    """Return the question of `model_graded_qa` or `model_graded_fact`."""
    own_instructions = as_text(scoring.options.get("instructions")).strip()
    instructions = own_instructions or (_WITH_PARTIAL if scoring.options.get("partial_credit") else _WITHOUT_PARTIAL)
    if template := as_text(scoring.options.get("template")):
        body, particulars = _filled(template, metadata, target, {"instructions": instructions})
        lead = "\n".join(particulars) or (own_instructions if own_instructions in body else "") or _question_line(body)
        return _paragraphs(lead, body)
    _, label, asks = _DEFAULT_TEMPLATES[scoring.base_name]
    criterion = f"{label}: {target}" if target else ""
    if not own_instructions:
        return _paragraphs(criterion or "The sample gives the judge no target.", f"{asks} {instructions}")
    if len(own_instructions) <= _SHORT_INSTRUCTIONS:
        return _paragraphs(f"{criterion}\n{own_instructions}", asks)
    return _paragraphs(criterion, own_instructions, asks)


def _filled(template: str, metadata: JsonObject, target: str, fixed: dict[str, str]) -> tuple[str, list[str]]:
    """Return a template with the sample's target and metadata in it, and those particulars by themselves.

    A field for the task or for the agent's work stays a placeholder.
    """
    pieces: list[str] = []
    particulars = {}
    for literal, name, value in _fields(template, metadata):
        if name in fixed:
            text = fixed[name]
        elif name in _TARGET_FIELDS:
            text = target
            particulars[name] = f"{name.capitalize()}: {target}" if target else ""
        elif value is not None and name not in ("question", "grader_nonce") and not _AGENTS_WORK_KEY.fullmatch(name):
            text = _readable(value)
            particulars[name] = text if _RUBRIC_KEY.fullmatch(name) else f"{name}: {text}"
        else:
            text = f"{{{name}}}" if name else ""
        pieces += (literal, text)
    rubrics_first = sorted(particulars, key=lambda name: not (_RUBRIC_KEY.fullmatch(name) or name in _TARGET_FIELDS))
    return "".join(pieces), [particulars[name] for name in rubrics_first if particulars[name]]


def _fields(template: str, metadata: JsonObject | None = None) -> list[tuple[str, str, Any]]:
    """Return each literal text of a template, with the name of the field after it and its value in the metadata."""
    try:
        parts = list(Formatter().parse(template))
    except ValueError:
        return [(template, "", None)]
    fields = []
    for literal, name, _, _ in parts:
        # Braces around anything but a name, such as an example of JSON, show that this is no format string.
        if name is not None and not re.fullmatch(r"[\w.\[\] -]+", name):
            return [(template, "", None)]
        fields.append((literal, name or "", _look_up(metadata, name) if name else None))
    return fields


def _look_up(value: Any, field: str) -> Any:
    """Return the value of a field such as `rubric` or `case[rules][0]`, or None. `str.format` could reach further."""
    for step in re.findall(r"[^.\[\]]+", field):
        if isinstance(value, list) and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
        else:
            value = value.get(step) if isinstance(value, dict) else None
    return value


def _from_prompts(scoring: Scoring, stated: list[str], metadata: JsonObject, words: TrialWords) -> str:
    """Return the prompts that a scorer sent, without the trial's words, after the rubric or target that they hold."""
    prompts = {
        blanked(exchange.prompt, words, [earlier.reply for earlier in scoring.exchanges[:position]])
        for position, exchange in enumerate(scoring.exchanges)
        if not exchange.is_follow_up
    }
    # Calls that are made at the same time are logged in any order.
    body = _paragraphs(*sorted(prompts))
    sent = "\n".join(exchange.prompt for exchange in scoring.exchanges)
    in_sample = [text for text in _texts_under(_RUBRIC_KEY, metadata) if text.partition("\n")[0] in sent]
    rubrics = list(dict.fromkeys(stated + in_sample))
    target = words.reference.strip()
    has_target = target and re.search(rf"(?<!\w){re.escape(target)}(?!\w)", body)
    lead = [*rubrics, f"Reference: {target}"] if has_target else [*rubrics]
    if not rubrics:
        lead.append(_question_line(body))
    return _paragraphs("\n".join(lead), body)


def _question_line(text: str) -> str:
    """Return the last line of a prompt that asks something, or an empty string if there is none or it is the first."""
    lines = _QUESTION_LINE.findall(text)
    return lines[-1].strip() if lines and not text.lstrip().startswith(lines[-1].strip()) else ""


def _by_name_alone(scoring: Scoring, key: str | int | None) -> str:
    """Return the question of a scorer about which the log has only a name and perhaps a few settings."""
    settings = [
        f"{name}={as_text(value)}"
        for name, value in sorted(scoring.options.items())
        if isinstance(value, str | int | float)
        and len(as_text(value)) <= _LONGEST_SETTING
        and not _UNSHOWN_SETTING.search(name)
    ]
    subject = scoring.name.replace("_", " ")
    subject = f"“{subject}”" if key is None else f"“{_dimension_name(key)}” of “{subject}”"
    brackets = f" ({', '.join(settings)})" if settings else ""
    return f"How does the agent do on {subject}{brackets}?\n\nThe log has no rubric for the scorer {scoring.name}."


def _dimension_name(key: str | int) -> str:
    return f"value {key}" if isinstance(key, int) else key


def _texts_under(key_pattern: re.Pattern[str], data: JsonObject) -> Iterator[str]:
    """Yield the texts, and lists of texts, under matching keys. Anything more structured may hold the judge's marks."""
    for key, value in data.items():
        if key_pattern.fullmatch(key) and _is_text(value) and (text := _readable(value).strip()):
            yield text


def _is_text(value: Any) -> bool:
    return isinstance(value, str) or (isinstance(value, list) and all(isinstance(entry, str) for entry in value))


def _readable(value: Any) -> str:
    return "\n".join(value) if isinstance(value, list) and _is_text(value) else as_text(value)


def _paragraphs(*texts: str) -> str:
    """Join the texts that are not empty with blank lines. One that the next begins with is not said twice."""
    kept = [text.strip() for text in texts if text.strip()]
    return "\n\n".join(text for text, after in zip(kept, [*kept[1:], ""], strict=False) if not after.startswith(text))
