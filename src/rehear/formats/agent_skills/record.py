"""An attempt's raw record: all that the workspace holds about it, apart from the text that is in its transcript.

{"grading": {…},                                   its grading file
 "files": {"timing.json": {…}},                    the harness's files about it and its case
 "case": {…},                                      its entry in evals.json
 "entries": {"benchmark.json": [{…}]},             what the iteration's own JSON files say of it
 "inputs": {"brief.md": "…"},                      the files that the agent was given
 "binary": {"chart.png": "<base64>"},              inputs and outputs that are not text
 "exact": {"response.md": "<base64>"},             text outputs that the trial's `files` cannot give back exactly
 "left_out": ["film.mp4"]}                         files that were unreadable, or that there was no room for
"""

import base64
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from pydantic_core import to_json

from rehear.files.json_data import JsonObject, as_text
from rehear.files.limits import LARGEST_TRIAL
from rehear.files.text import read_bytes
from rehear.formats.agent_skills.iteration import Iteration
from rehear.formats.agent_skills.layout import Attempt, is_arm
from rehear.formats.agent_skills.outputs import INPUT_FOLDER, data_or_text, is_output, output_name, reply_names, text_in
from rehear.formats.agent_skills.trials import LoadedAttempt
from rehear.model.errors import InputError

_GRADING = "grading.json"


class _Entry(NamedTuple):
    """An object about one case, in a file about the whole iteration."""

    file: str
    data: JsonObject
    arms: set[str]
    """The arms that it names, or that it stands under."""


class Recorder:
    """Makes the records of one iteration's attempts."""

    def __init__(self, iteration: Iteration) -> None:
        self._iteration = iteration
        self._arms = {attempt.arm for attempt in iteration.attempts}
        self._entries_by_name: defaultdict[str, list[_Entry]] = defaultdict(list)
        for name, data in iteration.summary_files().items():
            self._index(name, data, arms=set())

    def _index(self, file: str, value: Any, arms: set[str]) -> None:
        if isinstance(value, list):
            for entry in value:
                self._index(file, entry, arms)
        elif isinstance(value, dict) and ("eval_id" in value or "eval_name" in value):
            named_arms = self._arms_among(value.values())
            number = re.sub(r"^0+(?=\d)", "", as_text(value.get("eval_id")))
            for name in filter(None, {number, as_text(value.get("eval_name"))}):
                self._entries_by_name[name].append(_Entry(file, value, arms | named_arms))
        elif isinstance(value, dict):
            for key, entry in value.items():
                self._index(file, entry, arms | self._arms_among([key]))

    def _arms_among(self, values: Iterable[Any]) -> set[str]:
        return {text for text in values if isinstance(text, str) and (text in self._arms or is_arm(text))}

    def record(self, loaded: LoadedAttempt) -> bytes:
        attempt = loaded.attempt
        own_files = self._iteration.files_of(attempt)
        case = self._iteration.suite_case(attempt, own_files)
        # An output is in the transcript, unless it is not text or only its messages were taken.
        in_transcript = {
            name for name in own_files if is_output(name) and output_name(name) not in loaded.conversation_files
        }
        files = {_GRADING: attempt.grading_path} | self._iteration.case_files(attempt, case) | own_files
        contents = _contents(files, in_transcript)
        grading = contents["files"].pop(_GRADING, None)
        record = {"grading": grading, **contents, "case": case, "entries": self._entries(attempt)}
        return to_json({key: value for key, value in record.items() if value})

    def _entries(self, attempt: Attempt) -> dict[str, list[JsonObject]]:
        """Return the entries that name an attempt's case, and no other arm or repeat, by file."""
        found: defaultdict[str, list[JsonObject]] = defaultdict(list)
        for name in _names_of(attempt.case):
            for entry in self._entries_by_name.get(name, ()):
                is_its = entry.arms <= {attempt.arm} and entry.data.get("run_number", attempt.repeat) == attempt.repeat
                # An entry may hold each arm's result under its name, and another arm's may still be hidden.
                other_arms = self._arms_among(entry.data) - {attempt.arm}
                data = {key: value for key, value in entry.data.items() if key not in other_arms}
                if is_its and data not in found[entry.file]:
                    found[entry.file].append(data)
        return found


def _contents(files: dict[str, Path], in_transcript: set[str]) -> JsonObject:
    """Return the parts of a record that hold files, within the size limit of a trial."""
    parts: JsonObject = {"files": {}, "inputs": {}, "binary": {}, "exact": {}, "left_out": []}
    room = LARGEST_TRIAL
    for name, path in files.items():
        try:
            data = read_bytes(path, LARGEST_TRIAL)
        except InputError:
            parts["left_out"].append(name)
            continue
        text = text_in(data, path)
        is_shown = text is not None and name in in_transcript
        if is_shown and not reply_names({output_name(name): ""}) and data == (text or "").encode():
            continue
        kept = base64.b64encode(data).decode() if text is None or is_shown else text
        if len(kept) > room:
            parts["left_out"].append(name)
            continue
        room -= len(kept)
        if text is None:
            parts["binary"][output_name(name)] = kept
        elif is_shown:
            parts["exact"][output_name(name)] = kept
        elif name.startswith(INPUT_FOLDER):
            parts["inputs"][name.removeprefix(INPUT_FOLDER)] = text
        else:
            parts["files"][name] = data_or_text(name, text)
    return parts


def _names_of(case: str) -> Iterator[str]:
    """Yield what a case answers to: `eval-03-refund` to that, to `refund` and to `3`."""
    yield case
    yield re.sub(r"^eval[-_](\d+[-_])?", "", case)
    if numbered := re.match(r"(?:eval[-_]?)?(\d+)(?:$|[-_])", case):
        yield numbered[1].lstrip("0") or "0"
