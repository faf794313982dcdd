"""What a line of a run file holds beyond its transcript and grades."""

from collections.abc import Iterator

from rehear.documents.media import attachments_in
from rehear.documents.run_lines import TrialLine, unread_keys
from rehear.files.json_data import JsonObject
from rehear.formats.unread import facts_in, sections_of
from rehear.model.details import Detail, Details
from rehear.model.records import Trial

_SHOWN_MESSAGE_KEYS = frozenset(
    {"role", "type", "id", "name", "content", "parts", "refusal", "error", "agent", "warning"}
    | {"reasoning", "reasoning_content", "summary", "encrypted_content"}
    | {"tool_calls", "function_call", "tool_call_id", "call_id", "arguments", "input", "output", "result"}
)
"""The keys of a message or a Responses item that the transcript shows, or that nobody can read."""


def explain(data: JsonObject, _: Trial) -> Details:
    line = TrialLine.model_validate(data)
    unread = {key: data[key] for key in unread_keys(line, data)}
    messages = line.messages or []
    sections = list(sections_of("Other keys", unread))
    for grade, raw_grade in zip(line.grades or (), data.get("grades") or (), strict=True):
        values = {key: raw_grade[key] for key in unread_keys(grade, raw_grade)}
        sections += sections_of("Other keys of a grade", values, (grade.check,))
    sections += _message_sections(messages)
    facts = _last_reply_facts(messages) | facts_in(unread)
    return Details(facts=facts, sections=sections, attachments=attachments_in(data))


def _message_sections(messages: list[JsonObject]) -> Iterator[Detail]:
    for position, raw in enumerate(messages):
        values = {key: value for key, value in raw.items() if key not in _SHOWN_MESSAGE_KEYS}
        yield from sections_of(f"Other keys of messages[{position}]", values)


def _last_reply_facts(messages: list[JsonObject]) -> dict[str, str]:
    last_reply = next((raw for raw in reversed(messages) if raw.get("role") == "assistant"), {})
    return {f"{name} (last reply)": value for name, value in facts_in(last_reply).items()}
