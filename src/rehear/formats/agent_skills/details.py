"""The details in an attempt's raw record, whose shape is given in `record`."""

import base64
from collections.abc import Iterator
from typing import Any

from rehear.documents.media import attachments_in
from rehear.files.json_data import JsonObject, as_text
from rehear.formats.agent_skills.grading import checks_of, rows_of, unread_in
from rehear.formats.agent_skills.outputs import binary_placeholder, is_output
from rehear.formats.unread import facts_in, sections_of
from rehear.model.details import Attachment, Detail, Details
from rehear.model.records import Trial

_QUESTION_KEYS = ("assertions", "expectations")
_JUDGE_PROMPT_KEYS = ("judgePrompt", "judge_prompt", "grader_prompt")


def explain(record: JsonObject, trial: Trial) -> Details:
    """Return an attempt's details. Only the suite's case and the input files are known to hold no verdict."""
    files = record.get("files", {})
    entries = record.get("entries", {})
    shown = {trial.reference, *(message.content for message in trial.messages)}
    case = _not_shown(record.get("case", {}), shown)
    sections = list(sections_of("The case", case, reveals_judge=False))
    sections += (
        Detail(f"Input file {name}", text, reveals_judge=False) for name, text in record.get("inputs", {}).items()
    )
    sections += _grading_sections(record.get("grading"), trial)
    for name, data in files.items():
        title = name.replace("../", "")
        # An output among them is a conversation, which the transcript shows.
        if not is_output(title):
            sections += _file_sections(title, data, shown, case)
    sections += (Detail(f"Its entry in {name}", as_text(entry)) for name in entries for entry in entries[name])
    if left_out := record.get("left_out"):
        text = "These files could not be read, or would take the record past its size limit:\n" + "\n".join(left_out)
        sections.append(Detail("Files that were not kept", text, reveals_judge=False))

    facts: dict[str, str] = {}
    # The attempt's own files come last, and so count most.
    for data in (*entries.get("benchmark.json", ()), record.get("grading"), *files.values()):
        facts |= facts_in(data) if isinstance(data, dict) else {}
    attachments = [_attachment(name, encoded) for name, encoded in record.get("binary", {}).items()]
    attachments += (Attachment(name, base64.b64decode(data), "") for name, data in record.get("exact", {}).items())
    return Details(facts=facts, sections=sections, attachments=attachments + attachments_in(files))


def _not_shown(data: JsonObject, shown: set[str]) -> JsonObject:
    return {key: value for key, value in data.items() if key not in _QUESTION_KEYS and as_text(value) not in shown}


def _file_sections(name: str, data: Any, shown: set[str], case: JsonObject) -> Iterator[Detail]:
    """Yield what one of the harness's files adds to the transcript, the case and the facts."""
    if not isinstance(data, dict):
        if as_text(data) not in shown:
            yield Detail(name, as_text(data))
        return
    others = {}
    for key, value in _not_shown(data, shown).items():
        if key in _JUDGE_PROMPT_KEYS:
            yield Detail("Judge's prompt", as_text(value))
        elif value != case.get(key) and (isinstance(value, dict) or not facts_in({key: value})):
            others[key] = value
    yield from sections_of(name, others)


def _grading_sections(grading: Any, trial: Trial) -> Iterator[Detail]:
    """Yield what a grading file holds beside its verdicts and reasons, such as claims and notes."""
    if trial.error:
        yield Detail("Grading file", as_text(grading))
        return
    rows = rows_of(grading or []) or []
    for check, row in zip(checks_of(rows), rows, strict=True):
        yield from sections_of("More of the grade", unread_in(row, check), (check.name,))
    if isinstance(grading, dict):
        others = {key: value for key, value in grading.items() if not _is_rows(value, rows)}
        yield from sections_of("Grading file", others)


def _is_rows(value: Any, rows: list[JsonObject]) -> bool:
    return bool((list(value.values()) if isinstance(value, dict) else value) == rows)


def _attachment(name: str, encoded: str) -> Attachment:
    data = base64.b64decode(encoded)
    return Attachment(name, data, binary_placeholder(data))
