"""From a workspace's files to records, by what keys mean and not by one spelling."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import filterfalse
from pathlib import Path
from typing import Any

from rehear.documents.suite_file import EVAL_LABELS, assertion_text
from rehear.files.folders import files_in
from rehear.files.json_data import as_text, cleaned, read_json
from rehear.files.limits import LARGEST_TRIAL, too_large
from rehear.files.shape_errors import reading
from rehear.files.text import decode, read_bytes
from rehear.formats import marks
from rehear.formats.agent_skills.layout import OUTPUTS, Attempt, attempts, is_arm, is_grading, suite_file
from rehear.formats.marks import Data
from rehear.formats.source import RATED_TOTALS, Source, judge_failed, labels_from
from rehear.model.errors import InputError
from rehear.model.records import Check, Figure, Grade, Message, Rating, Run, Trial
from rehear.model.scale import FAIL, VERDICTS, canonical, number, verdict
from rehear.model.text import count, first_few, numbered_apart, storable

_LISTS = ("expectations", "assertion_results", "assertions", "grades", "evaluations", "results", "checks", "criteria")
_VERDICTS = ("passed", "pass", "result", "verdict", "status", "met", "outcome", "grade", "success", "score")
_REASONS = (
    "evidence",
    "reason",
    "reasoning",
    "explanation",
    "rationale",
    "justification",
    "notes",
    "details",
    "comment",
)
_NOT_OUTPUT = re.compile(r"(timing|config|meta|metadata|eval_metadata|metrics|prompts?|feedback|benchmark)\.\w+")
_ANSWER = re.compile(r"(response|output|answer|result|final(_\w+)?)\.(md|txt)")


def verdict_key(row: Data) -> str | None:
    return next((key for key in _VERDICTS if key in row), None)


def rows_of(grading: Any) -> list[Data] | None:
    """The graded assertions of a grading file. `claims` and other lists are not grades."""
    if isinstance(grading, list):
        return grading if all(isinstance(row, dict) for row in grading) else None
    for key in (*_LISTS, *(key for key in grading if key not in ("claims", "eval_feedback", "user_notes_summary"))):
        value = grading.get(key)
        rows = list(value.values()) if isinstance(value, dict) and key in _LISTS else value
        if (
            isinstance(rows, list)
            and rows
            and all(isinstance(row, dict) for row in rows)
            and any(map(verdict_key, rows))
        ):
            for name, row in value.items() if isinstance(value, dict) else ():
                row.update({} if assertion_text(row) else {"name": name})
            return rows
    return [] if any(grading.get(key) == [] for key in _LISTS) else None


def value_of(row: Data) -> str | None:
    raw = row.get(verdict_key(row) or "")
    value = canonical(raw) if isinstance(raw, str | int | float) else ""
    return (
        value
        if value in VERDICTS
        else verdict(value == "1")
        if value in ("0", "1")
        else {"met": "pass", "not met": FAIL, "not_met": FAIL}.get(value.lower())
    )


def _grade(name: str, question: str, row: Data, judge: str) -> Grade:
    reason = next((as_text(row[key]) for key in _REASONS if row.get(key)), "")
    value = None if value_of(row) == FAIL and judge_failed(reason) else value_of(row)
    given = as_text(row.get(verdict_key(row) or ""))
    error = "" if value else reason or (f"the verdict is {given!r}" if given else "no verdict")
    return Grade(
        check=Check(name=name, question=question), judge=judge, value=value, error=error, reason=reason if value else ""
    )


def check_names(rows: list[Data]) -> dict[str, str]:
    """Each row's name and question. A word for an id makes a better name than a sentence."""
    questions = [cleaned(assertion_text(row)) or f"assertion {at}" for at, row in enumerate(rows, 1)]
    ids = [cleaned(as_text(row.get("id") or row.get("assertion_id"))) for row in rows]
    names = [id_ if re.search(r"[^\W\d_]{3}", id_) else question for id_, question in zip(ids, questions, strict=True)]
    return dict(zip(numbered_apart(names), questions, strict=True))


@dataclass(frozen=True)
class Graded:
    attempt: Attempt
    trial: Trial
    grading: Any
    """The file's data, or None if it could not be read."""


class Workspace:
    def __init__(self, source: Source) -> None:
        self.home, self._progress = source.path, source.progress
        self._files = list(files_in(self.home, {}))
        self._present = set(self._files)
        self._under: defaultdict[Path, list[Path]] = defaultdict(list)
        """Every file below each folder, grading files apart."""
        for file in filterfalse(is_grading, self._files):
            for folder in file.parents:
                self._under[folder].append(file)
        self.attempts = attempts(self.home, self._files)
        self.notes: list[str] = []
        self.meta = self.json(self.home / "meta.json")
        self.benchmark = self.json(self.home / "benchmark.json")
        self._evals: list[Data] = []
        if suite := suite_file(self.home):
            self._present.add(suite)
            listed = self.json(suite).get("evals")
            self._evals = [entry for entry in listed if isinstance(entry, dict)] if isinstance(listed, list) else []

    def json(self, path: Path) -> Data:
        """A file that only adds detail, so one that is broken is named and passed over."""
        try:
            data = read_json(path) if path in self._present else {}
        except InputError as error:
            self.notes.append(f"Could not read {self._short(path)}: {error.cause}.")
            return {}
        return data if isinstance(data, dict) else {}

    def _short(self, path: Path) -> str:
        return storable(path.relative_to(self.home).as_posix() if path.is_relative_to(self.home) else path.name)

    def run_name(self, arm: str) -> str:
        return storable("/".join(filter(None, (self.home.name, arm))))

    def graded(self) -> Iterator[Graded]:
        for at, attempt in enumerate(self.attempts):
            self._progress(at / len(self.attempts))
            grading, grades, ratings, error = None, [], [], ""
            try:
                data = read_json(attempt.grading, faithful=True)
                with reading(attempt.grading):
                    if (rows := rows_of(data)) is None:
                        raise InputError(attempt.grading, "it has no list of graded assertions")
                    judge = as_text(self.meta.get("judge")) or "grader"
                    for (name, question), row in zip(check_names(rows).items(), cleaned(rows), strict=True):
                        grades.append(_grade(name, question, marks.as_judged(row), judge))
                        ratings += marks.rating_from(name, row)
                grading = data
            except InputError as problem:
                grades, error = [], f"Could not read {self._short(attempt.grading)}: {problem.cause}."
                self.notes.append(error)
            with reading(attempt.folder):
                trial = self._trial(attempt).model_copy(update={"grades": tuple(grades), "error": error})
            yield Graded(attempt, trial.model_copy(update={"ratings": (*trial.ratings, *ratings)}), grading)

    def _own_files(self, attempt: Attempt) -> dict[str, Path]:
        """An attempt's files, by their names within it."""
        found, prefix = {}, attempt.prefix
        # eval-1 must not take the files of eval-1-retry.
        longer = tuple(o.prefix for o in self.attempts if o.prefix.startswith(f"{prefix}-")) if prefix else ()
        for file in self._under[attempt.folder]:
            name = storable("/".join(file.parts[len(attempt.folder.parts) :]))
            own = re.match(rf"{re.escape(prefix)}[-_./]" if prefix else "", name)
            if own and not name.startswith(longer):
                found[name[own.end() :] if own.end() < len(name) - 4 else f"output.{name[own.end() :]}"] = file
        return found

    def _about(self, attempt: Attempt, files: dict[str, Path]) -> Data:
        """What the suite, the case's folder and the attempt say of the case, the nearest counting most."""
        about: Data = {}
        inside = [folder for folder in (attempt.folder, *attempt.folder.parents) if folder.is_relative_to(self.home)]
        for path in (
            *(folder / "eval_metadata.json" for folder in reversed(inside)),
            files.get("config.json"),
            files.get("prompts.json"),
        ):
            about |= self.json(path) if path else {}
        bare = re.sub(r"^eval[-_]?", "", attempt.case)
        numbered = re.match(r"\d+", bare)
        names = {attempt.case, bare, re.sub(r"^\d+[-_]", "", bare), about.get("eval_name")} - {None, ""}
        by_name = [entry for entry in self._evals if as_text(entry.get("name") or entry.get("id")) in names]
        by_id = [
            entry
            for entry in self._evals
            if as_text(entry.get("id")) == as_text(about.get("eval_id", numbered[0] if numbered else bare))
        ]
        return next(iter(by_name or by_id), {}) | about

    def _trial(self, attempt: Attempt) -> Trial:
        files = self._own_files(attempt)
        if sum(file.stat().st_size for file in files.values()) > LARGEST_TRIAL:
            raise too_large(attempt.folder, "")
        about = self._about(attempt, files)
        prompt = (
            _text(files["prompt.txt"]) if "prompt.txt" in files else as_text(about.get("prompt") or about.get("user"))
        )
        outputs = {
            re.sub(f"^({'|'.join(OUTPUTS)})/", "", name): _text(file)
            for name, file in files.items()
            if not _NOT_OUTPUT.fullmatch(name) and not name.startswith("inputs/")
        }
        answers = sorted(
            (name for name in outputs if name == "transcript.md" or _ANSWER.fullmatch(name)),
            key=lambda name: name != "transcript.md",
        )
        said = [
            ("system", as_text(about.get("system") or about.get("setup"))),
            ("user", prompt),
            *(("assistant", outputs.pop(name)) for name in answers),
        ]
        return Trial(
            run=self.run_name(attempt.arm),
            case=storable(attempt.case),
            repeat=attempt.repeat,
            labels=labels_from({key: about.get(key) for key in (*EVAL_LABELS, "skill")}),
            messages=tuple(Message(role=role, content=content) for role, content in said if content),
            files=outputs,
            reference=as_text(about.get("expected_output")),
            ratings=tuple(self._feedback(attempt)),
        )

    def _feedback(self, attempt: Attempt) -> Iterator[Rating]:
        feedback = self.json(self.home / "feedback.json")
        reviews = feedback.get("reviews")
        said = {as_text(r.get("run_id")): r.get("feedback") for r in reviews} if isinstance(reviews, list) else feedback
        for text in (said.get(key) for key in dict.fromkeys((review_id(self.home, attempt), attempt.case))):
            if own := without_our_lines(as_text(text)):
                yield Rating(value="feedback", reason=own)

    def ungraded(self) -> list[str]:
        graded = {attempt.folder for attempt in self.attempts}
        holders = {parent for folder in graded for parent in folder.parents}
        folders = {file.parent.parent if file.parent.name in OUTPUTS else file.parent for file in self._files}
        wanted = (
            f
            for f in folders - graded - holders
            if is_arm(f.name) or any(f.parent == other.parent and f.name.startswith("eval") for other in graded)
        )
        return sorted(map(self._short, wanted))


OUR_LINE = "[rehear] "


def without_our_lines(feedback: str) -> str:
    return "\n".join(line for line in feedback.splitlines() if not line.startswith(OUR_LINE)).strip()


def review_id(home: Path, attempt: Attempt) -> str:
    """An attempt's name in feedback.json."""
    return "-".join(filter(None, (*attempt.folder.relative_to(home).parts, attempt.prefix)))


def _text(path: Path) -> str:
    data = read_bytes(path, LARGEST_TRIAL)
    with suppress(InputError):
        if "\0" not in (text := decode(data, path)[0]):
            return text.replace("\r\n", "\n")
    return f"[{len(data):,} bytes that are not text, sha256 {hashlib.sha256(data).hexdigest()[:16]}]"


def arm_summary(benchmark: Data, arm: str) -> Data:
    """An arm's totals within benchmark.json, whichever of its shapes that has."""
    summary = benchmark.get("run_summary") or benchmark
    found = summary.get(arm) if arm and isinstance(summary, dict) else summary
    return found if isinstance(found, dict) else {}


def stated_rate(summary: Data) -> Any:
    rate = summary.get("pass_rate")
    return rate.get("mean") if isinstance(rate, dict) else rate


def _figures(workspace: Workspace, graded: list[Graded]) -> Iterator[Figure]:
    claims: list[tuple[Any, dict[str, Any]]] = []
    for entry in graded:
        summary: Any = entry.grading.get("summary") if isinstance(entry.grading, dict) else None
        place = {"case": entry.trial.case, "repeat": entry.trial.repeat}
        for key, measure in (("passed", "passes"), ("total", "judgements")) if isinstance(summary, dict) else ():
            claims.append(
                (summary.get(key), {"name": f"summary.{key} of {entry.trial.case}", "measure": measure, **place})
            )
    totals = arm_summary(workspace.benchmark, graded[0].attempt.arm)
    claims.append((stated_rate(totals), {"name": "the benchmark's mean pass rate", "measure": "trial_rate"}))
    claims.append(
        (totals.get("overall_pass_rate"), {"name": "the benchmark's overall pass rate", "measure": "pass_rate"})
    )
    for value, fields in claims:
        if number(as_text(value)) is not None:
            yield Figure(value=as_text(value), **fields)


def read(source: Source) -> Iterator[Run | Trial]:
    workspace = Workspace(source)
    graded = list(workspace.graded())
    if not any(entry.grading is not None for entry in graded):
        raise InputError(source.path, " ".join(workspace.notes[:3]) or "it holds no grading files")
    if missing := workspace.ungraded():
        workspace.notes.append(
            f"Not counted, having no grading file: {count(len(missing), 'folder')} ({first_few(missing, 3)})."
        )
    metadata = workspace.benchmark.get("metadata")
    about = workspace.meta | workspace.benchmark | (metadata if isinstance(metadata, dict) else {})
    subject = {
        "model": about.get("target") or about.get("executor_model") or about.get("model"),
        "skill": about.get("skill_name"),
    }
    for name in Counter(entry.trial.run for entry in graded):
        own = [entry for entry in graded if entry.trial.run == name]
        reviewed = any(rating.check for entry in own for rating in entry.trial.ratings)
        yield Run(
            name=name,
            date=as_text(about.get("timestamp") or about.get("generated_at")),
            subject={key: as_text(value) for key, value in subject.items() if value},
            figures=() if reviewed else tuple(_figures(workspace, own)),
            notes=(*dict.fromkeys(workspace.notes), *[RATED_TOTALS] * reviewed),
        )
    yield from (entry.trial for entry in graded)
