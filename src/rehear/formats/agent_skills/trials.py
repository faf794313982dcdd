"""From each attempt's files to a trial: grades from its grading file, and a transcript from the files round it."""

import hashlib
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from rehear.documents.suite_file import EVAL_LABELS
from rehear.files.json_data import JsonObject, as_text, cleaned, read_json
from rehear.files.limits import LARGEST_TRIAL, too_large
from rehear.files.shape_errors import reading
from rehear.files.text import decode, read_bytes
from rehear.formats import marks
from rehear.formats.agent_skills.feedback import feedback_ratings
from rehear.formats.agent_skills.grading import checks_of, grade_of, rows_of
from rehear.formats.agent_skills.iteration import Iteration
from rehear.formats.agent_skills.layout import OUTPUT_FOLDERS, Attempt
from rehear.formats.source import labels_from
from rehear.model.errors import InputError
from rehear.model.records import Grade, Message, Rating, Trial
from rehear.model.text import storable

_HARNESS_FILE = re.compile(r"(timing|config|meta|metadata|eval_metadata|metrics|prompts?|feedback|benchmark)\.\w+")
"""A file that the harness wrote about an attempt, and not the agent."""
_TRANSCRIPT_FILE = "transcript.md"
_REPLY_FILE = re.compile(r"(response|output|answer|result|final(_\w+)?)\.(md|txt)")
"""An output that is the agent's reply, and so is shown as a message."""
_LEADING_OUTPUT_FOLDER = re.compile(f"^({'|'.join(OUTPUT_FOLDERS)})/")


@dataclass(frozen=True)
class LoadedAttempt:
    """An attempt with what was read from its files."""

    attempt: Attempt
    trial: Trial
    grading: Any
    """The grading file's data, fit to be changed and written back, or None if it could not be read."""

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
            trial = _trial(iteration, attempt, grading)
        loaded.append(LoadedAttempt(attempt, trial, grading.data))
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


def _trial(iteration: Iteration, attempt: Attempt, grading: _GradingFile) -> Trial:
    files = iteration.files_of(attempt)
    if sum(file.stat().st_size for file in files.values()) > LARGEST_TRIAL:
        raise too_large(attempt.folder, "")
    details = iteration.case_details(attempt, files)
    prompt = _prompt(files, details)
    outputs = _outputs(files)
    reply_names = _reply_names(outputs)
    turns = [("system", as_text(details.get("system") or details.get("setup"))), ("user", prompt)]
    turns += [("assistant", outputs[name]) for name in reply_names]
    return Trial(
        run=iteration.run_name(attempt.arm),
        case=storable(attempt.case),
        repeat=attempt.repeat,
        labels=labels_from({key: details.get(key) for key in (*EVAL_LABELS, "skill")}),
        messages=tuple(Message(role=role, content=content) for role, content in turns if content),
        files={name: text for name, text in outputs.items() if name not in reply_names},
        reference=as_text(details.get("expected_output")),
        error=grading.error,
        grades=tuple(grading.grades),
        ratings=(*feedback_ratings(iteration, attempt), *grading.ratings),
    )


def _prompt(files: dict[str, Path], details: JsonObject) -> str:
    if "prompt.txt" in files:
        return _file_text(files["prompt.txt"])
    return as_text(details.get("prompt") or details.get("user"))


def _outputs(files: dict[str, Path]) -> dict[str, str]:
    """Return the text of each file that the agent wrote, by its name without a leading `outputs/`."""
    outputs = {}
    for name, file in files.items():
        if not _HARNESS_FILE.fullmatch(name) and not name.startswith("inputs/"):
            outputs[_LEADING_OUTPUT_FOLDER.sub("", name)] = _file_text(file)
    return outputs


def _reply_names(outputs: dict[str, str]) -> list[str]:
    """Return the outputs that are shown as the agent's messages and not as files, the transcript first."""
    names = [name for name in outputs if _REPLY_FILE.fullmatch(name)]
    if _TRANSCRIPT_FILE in outputs:
        names.insert(0, _TRANSCRIPT_FILE)
    return names


def _file_text(path: Path) -> str:
    """Return a file's text. A binary file gives its size and digest, so that a changed one is other evidence."""
    data = read_bytes(path, LARGEST_TRIAL)
    try:
        text, _ = decode(data, path)
    except InputError:
        return _binary_placeholder(data)
    if "\0" in text:
        return _binary_placeholder(data)
    return text.replace("\r\n", "\n")


def _binary_placeholder(data: bytes) -> str:
    return f"[{len(data):,} bytes that are not text, sha256 {hashlib.sha256(data).hexdigest()[:16]}]"
