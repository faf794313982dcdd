"""rehear's own run file, JSON Lines with a trial a line: from its lines to records, and back."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple, TypeVar

from pydantic_core import to_json

from rehear.documents.messages import (
    are_plain,
    earlier_transcripts,
    messages_from,
    reads_differently,
    release_1_messages,
)
from rehear.documents.run_grades import grade_to_line, grades_from_lines
from rehear.documents.run_lines import FINAL_KEYS, SURE_GRADE_KEYS, GradeLine, RunLine, TrialLine, unread_keys
from rehear.files.json_data import JsonObject, as_text
from rehear.files.shape_errors import reading
from rehear.model.errors import InputError
from rehear.model.openai_chat import chat_message
from rehear.model.records import Message, Rating, Run, Transcript, Trial
from rehear.model.scale import canonical
from rehear.model.text import first_few

_TRIAL_KEYS = frozenset({"case", "grades", "messages", "repeat"})
_RUN_KEYS = frozenset(RunLine.model_fields)
_COPIED_RUN_FIELDS = _RUN_KEYS.intersection(Run.model_fields)
"""The fields that a run takes from a line about it."""
_TrialInAnyForm = TypeVar("_TrialInAnyForm")


class _RunFacts(NamedTuple):
    """What a line about a run says."""

    run: str
    named: bool
    stated: dict[str, Any]
    ignored_keys: list[str]


class _TrialPlace(NamedTuple):
    """Where a trial is."""

    run: str
    named: bool
    case: str
    repeat: int
    place: str


class _KeptKeys(NamedTuple):
    """The keys of a trial's line that were not read."""

    keys: list[str]


LineFacts = _RunFacts | _TrialPlace | _KeptKeys
"""What one line adds to what is known of the whole file."""


def parse(
    lines: Iterator[tuple[str, Any]], file: object, stem: str, *, published: bool = False
) -> Iterator[Run | Trial]:
    """Yield the records of a run file, given the place and data of each line. A run with no name is named `stem`.

    Each run is yielded before its trials, and again at the end with all that its own lines say.
    """
    return with_runs(read_lines(lines, file, stem, published=published), file)


def read_lines(
    lines: Iterable[tuple[str, Any]], file: object, stem: str, *, published: bool = False
) -> Iterator[LineFacts | Trial]:
    """Yield the facts and the trial of each line. No line depends on another, so these may be any part of a file."""
    for place, data in lines:
        with reading(file, place):
            shape = TrialLine if is_trial_line(data, file, place) else RunLine
            line = shape.model_validate(data)
            name = line.run or stem
            if isinstance(line, RunLine):
                stated = {key: getattr(line, key) for key in line.model_fields_set & _COPIED_RUN_FIELDS}
                yield _RunFacts(name, line.run is not None, stated, list(line.model_extra or ()))
                continue
            yield _TrialPlace(name, line.run is not None, line.case, line.repeat, place)
            trial = trial_from_line(line, name, file, place, published=published)
            if unread := _unread_keys(line, data):
                yield _KeptKeys(unread)
            # A line that holds only what was read needs no record, as `to_line` gives it again.
            if unread or _holds_more(line.messages or [], trial.messages):
                trial = trial.model_copy(update={"record": to_json(data)})
        yield trial


def with_runs(from_lines: Iterable[LineFacts | _TrialInAnyForm], file: object) -> Iterator[Run | _TrialInAnyForm]:
    """Take what `read_lines` gives for a whole file. Pass the trials on, and make its runs out of the facts."""
    runs: dict[str, Run] = {}
    trial_places: dict[tuple[str, str, int], str] = {}
    ignored_keys: set[str] = set()
    kept_keys: set[str] = set()
    for found in from_lines:
        if isinstance(found, (_TrialPlace, _RunFacts)) and found.run not in runs:
            runs[found.run] = Run(name=found.run, named=found.named)
            yield runs[found.run]
        if isinstance(found, _TrialPlace):
            run, _, case, repeat, place = found
            first_place = trial_places.setdefault((run, case, repeat), place)
            if first_place != place:
                cause = f"{case!r}, repeat {repeat}, is on {first_place} too; number the attempts with `repeat`"
                raise InputError(file, cause, f"{place}, field case")
        elif isinstance(found, _RunFacts):
            ignored_keys.update(found.ignored_keys)
            runs[found.run] = runs[found.run].model_copy(update=found.stated)
        elif isinstance(found, _KeptKeys):
            kept_keys.update(found.keys)
        else:
            yield found
    notes = []
    if ignored_keys:
        notes.append(f"Keys that were ignored: {first_few(sorted(ignored_keys))}.")
    if kept := sorted(kept_keys.difference(FINAL_KEYS)):
        notes.append(f"Keys that were not read, and are kept for each trial's details: {first_few(kept)}.")
    for whole in runs.values():
        yield whole.model_copy(update={"notes": (*whole.notes, *notes)})


def is_trial_line(data: Any, file: object, place: str) -> bool:
    """Tell a trial's line from a run's. One that is like neither counts as a trial's, so the error asks for `case`."""
    if not isinstance(data, dict):
        raise InputError(file, "each line should be a JSON object", place)
    return not _TRIAL_KEYS.isdisjoint(data) or _RUN_KEYS.isdisjoint(data)


def trial_from_line(line: TrialLine, run: str, file: object, place: str, *, published: bool = False) -> Trial:
    grade_lines = line.grades or []
    known = line.known or {}
    messages = _messages(line.messages or [], file, place)
    return Trial(
        run=run,
        case=line.case,
        repeat=line.repeat,
        labels=line.labels or {},
        task=line.task or "",
        messages=messages,
        files=line.files or {},
        reference=line.reference,
        error=line.error,
        grades=tuple(grades_from_lines(grade_lines, file, place, published=published)),
        ratings=(*line.ratings, *_written_back_ratings(grade_lines)),
        rollup=line.rollup,
        asks=line.asks,
        withheld=line.withheld,
        warnings=line.warnings or (),
        earlier_transcripts=_earlier_transcripts(line, messages),
        earlier_evidence=line.earlier_evidence or (),
        known={check: canonical(as_text(value)) for check, value in known.items()},
    )


def _messages(raw_messages: list[JsonObject], file: object, place: str) -> tuple[Message, ...]:
    try:
        with reading(file, f"{place}, field messages"):
            return messages_from(raw_messages, with_agents=True)
    except InputError:
        # Reading them one at a time is slower, and finds the one at fault.
        for position, raw in enumerate(raw_messages):
            with reading(file, f"{place}, messages[{position}]"):
                messages_from([raw])
        raise


def _earlier_transcripts(line: TrialLine, messages: tuple[Message, ...]) -> tuple[Transcript, ...]:
    """Return release 1's reading of a line, if it differs. A line that rehear wrote states the hash of that itself."""
    raw_messages = line.messages or []
    if line.earlier_evidence or are_plain(raw_messages):
        return ()
    if not reads_differently(raw_messages) and not any(message.agent for message in messages):
        return ()
    return earlier_transcripts(messages, release_1_messages(raw_messages), line.files or {}, line.reference)


def _unread_keys(line: TrialLine, data: JsonObject) -> list[str]:
    """Return the keys of a trial's line and of its grades that were not read."""
    keys = unread_keys(line, data)
    raw_grades = data.get("grades") or ()
    # Most grades have no other key, and this saves a few percent of an import.
    if not all(map(SURE_GRADE_KEYS.issuperset, raw_grades)):
        for grade, raw_grade in zip(line.grades or (), raw_grades, strict=True):
            keys += unread_keys(grade, raw_grade)
    return keys


def _holds_more(raw_messages: list[JsonObject], messages: tuple[Message, ...]) -> bool:
    """Tell whether the messages of a line hold anything that was not kept, such as a picture or a token count."""
    if are_plain(raw_messages):
        return False
    if len(raw_messages) != len(messages):
        return True
    lines = map(_message_to_line, messages)
    return any(
        value is not None and value != line.get(key)
        for raw, line in zip(raw_messages, lines, strict=True)
        for key, value in raw.items()
    )


def _written_back_ratings(grade_lines: list[GradeLine]) -> list[Rating]:
    """Return the marks that an earlier write-back left on the grades, as one rating for each check."""
    ratings = {}
    for line in grade_lines:
        extra = line.model_extra
        if extra and extra.get("final_reviewer"):
            ratings[line.check] = Rating(
                check=line.check,
                author=as_text(extra["final_reviewer"]),
                value=as_text(extra.get("final_value")),
                reason=as_text(extra.get("final_reason")),
            )
    return list(ratings.values())


def to_line(record: Run | Trial, run: str) -> dict[str, Any]:
    """Return a record as a line that reads back as the same record, in a run of this name."""
    if isinstance(record, Run):
        return {"run": run, **record.model_dump(mode="json", exclude_defaults=True, include=set(_RUN_KEYS))}
    plain_fields = record.model_dump(
        mode="json", exclude_defaults=True, exclude={"run", "case", "repeat", "messages", "grades"}
    )
    return {
        "run": run,
        "case": record.case,
        "repeat": record.repeat,
        **plain_fields,
        "messages": [_message_to_line(message) for message in record.messages],
        "grades": [grade_to_line(grade) for grade in record.grades],
    }


def _message_to_line(message: Message) -> JsonObject:
    own_fields = {"agent": message.agent, "warning": message.warning}
    return chat_message(message) | {key: value for key, value in own_fields.items() if value}
