"""What a format module provides, and what it is given."""

import hashlib
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from rehear.files.json_data import read_json
from rehear.files.text import encoding_of, os_errors
from rehear.model.details import Details
from rehear.model.errors import InputError
from rehear.model.identity import Evidence, Items
from rehear.model.records import Check, Run, Trial
from rehear.model.text import storable

RATED_TOTALS = "The source's totals count people's ratings too, so they are not held against the judge's rows."
KEPT_READING = "It is read as an earlier rehear read it"
"""How a run's note begins where today's reader would refuse its source, or give it other runs or cases."""
_START_BYTES = 256 * 1024
_CASE_NAME_WORDS = 5
_CASE_NAME_LENGTH = 32
_CASE_DIGEST_LENGTH = 8
_LONGEST_LABEL = 120
_MOST_LABEL_VALUES = 20


class NotResultsError(InputError):
    """A file that turns out not to hold results. Raised before any record, so that a search can skip it."""


@dataclass
class Source:
    """A file, or a folder that is read as one."""

    path: Path
    mapping: Mapping[str, str] = field(default_factory=dict)
    """The user's choice of a table's column for each role."""
    progress: Callable[[float], None] = lambda _: None
    """Takes the share of the source that has been read."""
    searched: bool = False
    """It was found in a folder, where a file that only looks a little like results is better skipped."""
    name: str = ""
    """Stands in for the file's stem, for a copy that is to be read as its original was."""
    stored_earlier: bool = False
    """The store has it as an earlier version of its reader read it, so it must go on being readable."""

    @property
    def stem(self) -> str:
        """The name for a run that states none."""
        return self.name or storable(self.path.stem.lstrip(".")) or "run"

    @property
    def size(self) -> int:
        """The file's length in bytes."""
        with os_errors(self.path):
            return self.path.stat().st_size

    @cached_property
    def start(self) -> str:
        """The first 256 KB as text: enough to tell a format."""
        with os_errors(self.path), self.path.open("rb") as file:
            data = file.read(_START_BYTES)
        return data.decode(encoding_of(data), "replace").lstrip()

    def has_keys(self, *keys: str) -> bool:
        """Tell whether the file starts like JSON, with all these keys at any depth. `a|b` stands for either key."""
        # A tool's file inside a code fence is still that tool's. Left to the table reader, it would be misread.
        if not re.match(r"(?:```\w*\s*)?[{\[]", self.start):
            return False
        # A quoted key and its colon. After a backslash it would be JSON inside a string.
        return all(re.search(rf'(?<!\\)"(?:{key})"\s*:', self.start) for key in keys)

    @cached_property
    def json(self) -> Any:
        """The whole file, parsed once."""
        return read_json(self.path)


class FinalAnswer(NamedTuple):
    """The answer that people decided on for one item."""

    value: str | None
    """None where the decision was withdrawn: any earlier mark of it should go."""
    passes: bool | None
    reviewer: str
    reason: str
    time: str
    id: str
    """Names the decisions behind it, so that writing twice adds nothing."""


@dataclass
class Reviewed:
    """A review's outcome, for a writer to look up. It matches by content, so a changed transcript finds nothing."""

    finals: Mapping[Items, FinalAnswer | None]
    """By the items of each stored judgement that has decisions. None where they come to no answer, as in a dispute."""
    run_names: Mapping[str, str]
    """The store's name for each run of the source."""
    cases: set[str]
    """The cases with a decision, so that a writer can pass over the others unread."""
    judged: Callable[[Trial, Check], tuple[str | None, bool | None]]
    """The judge's value and side, under the store's policy."""
    written: set[tuple[str, str, int, str]] = field(default_factory=set)
    """The run, case, repeat and check of each answer that `of` has handed out."""
    notices: list[str] = field(default_factory=list)
    labelled: Callable[[Trial], Trial] = lambda trial: trial
    """Returns a trial with the checks that people named for it, as grades. `of` finds their answers only in that."""

    def notify(self, sentence: str) -> None:
        """Tell the user something about the written source, such as a total that was left alone. It is said once."""
        if sentence not in self.notices:
            self.notices.append(sentence)

    def of(self, trial: Trial) -> dict[str, FinalAnswer]:
        """Return a trial's final answers by check name, and count them as written."""
        if trial.case not in self.cases:
            return {}
        evidence = Evidence.of(trial, self.run_names.get(trial.run, trial.run))
        items = {grade.check.name: evidence.items(grade.check) for grade in trial.grades}
        finals = {check: final for check in items if (final := self._final(items[check]))}
        for check, final in finals.items():
            if final.value:
                self.written.add((trial.run, trial.case, trial.repeat, check))
        return finals

    def _final(self, items: Items) -> FinalAnswer | None:
        """Return a judgement's answer. Its run may have been stored by an earlier reader, which knew fewer items."""
        while items not in self.finals and items.earlier:
            items = Items(current=items.earlier[-1], earlier=items.earlier[:-1])
        return self.finals.get(items)


def file_digest(source: Source) -> str:
    with os_errors(source.path), source.path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@dataclass(frozen=True)
class Format:
    """How to recognise, read and write one tool's results."""

    name: str
    detect: Callable[[Source], bool]
    """Whether a file is meant to be in this format, even if it is broken."""
    read: Callable[[Source], Iterator[Run | Trial]]
    """Yields a run before its trials. Yielding it again later updates it."""
    write: Callable[[Source, Path, Reviewed], None] | None = None
    """Writes the source, with the decisions in it, to a path. For a folder, the path is a copy of it."""
    digest: Callable[[Source], str] = file_digest
    """Returns a digest that changes when the source does."""
    folders: Callable[[list[Path]], dict[Path, list[Path]]] | None = None
    """For a format of many files: given a folder's files, each source among them and the files it accounts for."""
    takes_mapping: bool = False
    """Whether `--map` changes how it is read."""
    explain: Callable[[Any, Trial], Details] | None = None
    """Given a trial's `record`, parsed, and the trial as it was stored: the details that a reviewer can ask for."""
    version: int = 1
    """Raise it when `read` yields more or better for the same file, so that stored sources are read again."""


def case_name(text: str) -> str:
    """Return a name for a case that has none. It comes from the content, so that reordering rows renames nothing."""
    words = re.findall(r"\w+", text.lower())[:_CASE_NAME_WORDS]
    beginning = "-".join(words)[:_CASE_NAME_LENGTH].rstrip("-")
    digest = hashlib.sha256(text.encode()).hexdigest()[:_CASE_DIGEST_LENGTH]
    return f"{beginning or 'case'}-{digest}"


def labels_from(metadata: Any) -> dict[str, Any]:
    """Return the entries of free-form metadata that can serve as labels.

    Those are short texts, booleans, whole numbers, and short lists of these, under a key that is not private.
    """
    if not isinstance(metadata, dict):
        return {}
    return {key: value for key, value in metadata.items() if not key.startswith("_") and _is_label(value)}


def _is_label(value: Any) -> bool:
    if isinstance(value, list):
        return 0 < len(value) <= _MOST_LABEL_VALUES and all(_is_label_value(entry) for entry in value)
    return _is_label_value(value)


def _is_label_value(value: Any) -> bool:
    if isinstance(value, str):
        return 0 < len(value) <= _LONGEST_LABEL and "\n" not in value
    return isinstance(value, bool | int)
