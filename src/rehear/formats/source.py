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
from rehear.model.errors import InputError
from rehear.model.identity import check_id, evidence_id, item_id
from rehear.model.records import Check, Run, Trial
from rehear.model.text import storable

RATED_TOTALS = "The source's totals count people's ratings too, so they are not held against the judge's rows."


class NotResultsError(InputError):
    """A file that turns out not to hold results. Raised before any record, so that a search can skip it."""


@dataclass
class Source:
    """A file, or a folder that is read as one."""

    path: Path
    mapping: Mapping[str, str] = field(default_factory=dict)
    """The user's word on how to read a table."""
    progress: Callable[[float], None] = lambda _: None
    searched: bool = False
    """It was found in a folder, where a file that only looks a little like results is better skipped."""
    name: str = ""
    """Stands in for the file's stem, for a copy that is to be read as its original was."""

    @property
    def stem(self) -> str:
        return self.name or storable(self.path.stem.lstrip(".")) or "run"

    @cached_property
    def start(self) -> str:
        """The first 256 KB as text: enough to tell a format."""
        with os_errors(self.path), self.path.open("rb") as file:
            data = file.read(2**18)
        return data.decode(encoding_of(data), "replace").lstrip()

    def has_keys(self, *keys: str) -> bool:
        """Whether it starts like JSON with all these keys somewhere. It may be cut off further on."""
        return self.start[:1] in ("{", "[") and all(re.search(rf'(?<!\\)"(?:{key})"\s*:', self.start) for key in keys)

    @cached_property
    def json(self) -> Any:
        return read_json(self.path)


class FinalAnswer(NamedTuple):
    """What people settled on for one item."""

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

    finals: Mapping[str, FinalAnswer]
    """By item."""
    run_names: Mapping[str, str]
    """The store's name for each run of the source."""
    cases: set[str]
    """The cases with a decision, so that a writer can pass over the others unread."""
    judged: Callable[[Trial, Check], tuple[str | None, bool | None]]
    """The judge's value and side, under the store's policy."""
    written: set[tuple[str, str, int, str]] = field(default_factory=set)

    def of(self, trial: Trial) -> dict[str, FinalAnswer]:
        """A trial's decisions, by check name."""
        if trial.case not in self.cases:
            return {}
        evidence = evidence_id(trial, self.run_names.get(trial.run, trial.run))
        items = {grade.check.name: item_id(evidence, check_id(grade.check)) for grade in trial.grades}
        found = {name: self.finals[item] for name, item in items.items() if item in self.finals}
        self.written.update((trial.run, trial.case, trial.repeat, name) for name in found if found[name].value)
        return found


def file_digest(source: Source) -> str:
    with os_errors(source.path), source.path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@dataclass(frozen=True)
class Format:
    name: str
    detect: Callable[[Source], bool]
    """Whether a file is meant to be in this format, even if it is broken."""
    read: Callable[[Source], Iterator[Run | Trial]]
    """Yields a run before its trials. Yielding it again later updates it."""
    write: Callable[[Source, Path, Reviewed], None] | None = None
    """Writes the source, with the decisions in it, to a path. For a folder, the path is a copy of it."""
    digest: Callable[[Source], str] = file_digest
    folders: Callable[[list[Path]], dict[Path, list[Path]]] | None = None
    """For a format of many files: given a folder's files, each source among them and the files it accounts for."""
    takes_mapping: bool = False


def case_name(text: str) -> str:
    """A name for a case that has none, from its content, so that reordering rows renames nothing."""
    words = "-".join(re.findall(r"\w+", text.lower())[:5])[:32].rstrip("-")
    return f"{words or 'case'}-{hashlib.sha256(text.encode()).hexdigest()[:8]}"


def labels_from(metadata: Any) -> dict[str, Any]:
    """The entries of free-form metadata that can serve as labels: short words, booleans, whole numbers."""

    def fits(value: Any) -> bool:
        return isinstance(value, bool | int) or (isinstance(value, str) and 0 < len(value) <= 120 and "\n" not in value)

    entries = metadata.items() if isinstance(metadata, dict) else ()
    return {
        key: value
        for key, value in entries
        if not key.startswith("_")
        and (fits(value) or (isinstance(value, list) and 0 < len(value) <= 20 and all(map(fits, value))))
    }


_JUDGE_FAILED = re.compile(
    r"\W*(?:(?:the )?(?:llm[- ])?(?:judge|grader|grading|evaluator)(?: model| call| request| api)?\W+"
    r"(?:returned (?:an? )?(?:unparse?able|invalid|empty|no|malformed)"
    r"|(?:error|exception|failed|failure|timeout)\s*(?::|$|\(|with)"
    r"|failed to (?:run|respond|parse|return)|timed out|did not (?:run|respond|answer|return)|(?:is |was )?unavailable)"
    r"|grade not found in model output|could not extract json"
    r"|(?:could not|failed to|unable to) parse (?:the )?(?:llm |model )?(?:judge|grader|grading|verdict)"
    r"|error (?:calling|from|running|during) (?:the )?(?:llm )?(?:judge|grader|grading)"
    r"|api (?:call )?error\s*:|pars(?:e|ing) (?:error|failure)\W*$)",
    re.IGNORECASE,
)


def judge_failed(reason: str) -> bool:
    """Whether a fail's reason is really the harness saying that the judge gave no verdict."""
    return bool(_JUDGE_FAILED.match(reason))
