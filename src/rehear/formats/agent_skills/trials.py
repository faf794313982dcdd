"""From each attempt's files to a trial: grades from its grading file, and a transcript from the files round it."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from rehear.documents.evals_file import EVAL_LABELS
from rehear.files.json_data import JsonObject, as_text, cleaned, read_json
from rehear.files.limits import LARGEST_TRIAL, too_large
from rehear.files.shape_errors import reading
from rehear.formats import marks
from rehear.formats.agent_skills.feedback import feedback_ratings
from rehear.formats.agent_skills.grading import checks_of, grade_of, rows_of
from rehear.formats.agent_skills.iteration import Iteration
from rehear.formats.agent_skills.layout import Attempt
from rehear.formats.agent_skills.outputs import conversations, file_text, read_outputs, reply_names
from rehear.formats.source import labels_from
from rehear.formats.unread import stop_warnings
from rehear.model.errors import InputError
from rehear.model.records import Grade, Message, Rating, Transcript, Trial
from rehear.model.text import storable


@dataclass(frozen=True)
class LoadedAttempt:
    """An attempt with what was read from its files."""

    attempt: Attempt
    trial: Trial
    grading: Any
    """The grading file's data, fit to be changed and written back, or None if it could not be read."""
    conversation_files: tuple[str, ...] = ()
    """The outputs that were read as turns. Their own text is in no trial."""

    @property
    def rows(self) -> list[JsonObject]:
        """The rows of a grading file that could be read, in the order of the trial's grades."""
        return rows_of(self.grading) or []


class _GradingFile(NamedTuple):
    """What was read from a grading file. If it could not be read, `error` says why and there are no data or grades."""

    data: Any
    grades: list[Grade]
    ratings: list[Rating]
    error: str


def load_attempts(iteration: Iteration, progress: Callable[[float], None]) -> list[LoadedAttempt]:
    """Read every attempt of an iteration. One whose grading file is broken gives a trial with an error, and a note."""
    loaded = []
    for position, attempt in enumerate(iteration.attempts):
        progress(position / len(iteration.attempts))
        grading = _read_grading_file(iteration, attempt.grading_path)
        with reading(attempt.folder):
            loaded.append(_load(iteration, attempt, grading))
    return loaded


def _read_grading_file(iteration: Iteration, path: Path) -> _GradingFile:
    judge = as_text(iteration.meta.get("judge")) or "grader"
    grades = []
    ratings: list[Rating] = []
    try:
        data = read_json(path, faithful=True)
        with reading(path):
            rows = rows_of(data)
            if rows is None:
                raise InputError(path, "it has no list of graded assertions")
            for check, row in zip(checks_of(rows), cleaned(rows), strict=True):
                grades.append(grade_of(marks.as_judged(row), check, judge))
                ratings += marks.ratings_from(check.name, row)
    except InputError as error:
        return _GradingFile(data=None, grades=[], ratings=ratings, error=iteration.note_unreadable(path, error))
    return _GradingFile(data=data, grades=grades, ratings=ratings, error="")


def _load(iteration: Iteration, attempt: Attempt, grading: _GradingFile) -> LoadedAttempt:
    files = iteration.files_of(attempt)
    if sum(file.stat().st_size for file in files.values()) > LARGEST_TRIAL:
        raise too_large(attempt.folder, "")
    details = iteration.case_details(attempt, files)
    prompt = _prompt(files, details)
    outputs = read_outputs(files)
    reply_files = reply_names(outputs)
    turns = [("system", as_text(details.get("system") or details.get("setup"))), ("user", prompt)]
    opening = [Message(role=role, content=content) for role, content in turns if content]
    replies = [Message(role="assistant", content=outputs[name]) for name in reply_files if outputs[name]]
    other_files = {name: text for name, text in outputs.items() if name not in reply_files}
    logged = conversations(other_files)
    messages = _without_copies(opening, [turn for turns in logged.values() for turn in turns], replies)
    reference = as_text(details.get("expected_output"))
    earlier = Transcript(messages=(*opening, *replies), files=other_files, reference=reference)
    trial = Trial(
        run=iteration.run_name(attempt.arm),
        case=storable(attempt.case),
        repeat=attempt.repeat,
        labels=labels_from({key: details.get(key) for key in (*EVAL_LABELS, "skill")}),
        messages=messages,
        files={name: text for name, text in other_files.items() if name not in logged},
        reference=reference,
        warnings=stop_warnings(details),
        earlier_transcripts=(earlier,) if logged or messages != earlier.messages else (),
        error=grading.error,
        grades=tuple(grading.grades),
        ratings=(*feedback_ratings(iteration, attempt), *grading.ratings),
    )
    return LoadedAttempt(attempt, trial, grading.data, conversation_files=tuple(logged))


def _without_copies(opening: list[Message], logged: list[Message], replies: list[Message]) -> tuple[Message, ...]:
    """Join the prompts, a logged conversation and the reply files. A harness often saves one text in two places."""
    logged_texts = {(turn.role, turn.content.strip()) for turn in logged}
    messages = [turn for turn in opening if (turn.role, turn.content.strip()) not in logged_texts] + logged
    for reply in replies:
        if not any(turn.role == reply.role and turn.content.strip() == reply.content.strip() for turn in messages):
            messages.append(reply)
    return tuple(messages)


def _prompt(files: dict[str, Path], details: JsonObject) -> str:
    if "prompt.txt" in files:
        return file_text(files["prompt.txt"])
    return as_text(details.get("prompt") or details.get("user"))
