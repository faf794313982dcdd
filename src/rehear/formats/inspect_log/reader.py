"""From an Inspect log to records."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import Any

from pydantic_core import to_json

from rehear.documents.messages import message_from
from rehear.files.archive import Archive, is_zip
from rehear.files.json_data import as_text
from rehear.files.shape_errors import reading
from rehear.formats.chat import exchange
from rehear.formats.inspect_log.layout import assemble, header_of, sample_members, sample_of
from rehear.formats.source import RATED_TOTALS, NotResultsError, Source, judge_failed, labels_from
from rehear.model.errors import InputError
from rehear.model.records import Check, Figure, Grade, Message, Rating, Run, Trial
from rehear.model.scale import FAIL, PARTIAL, PASS, canonical
from rehear.model.text import count

Data = dict[str, Any]
UNCHANGED = "UNCHANGED"
_LETTERS = {"C": PASS, "I": FAIL, "P": PARTIAL, "N": FAIL}
"""`N` is a model that gave no answer, which Inspect counts as wrong. It is not a judge that gave none."""
_BY_CODE = {"match", "includes", "pattern", "answer", "exact", "f1", "choice", "math"}
_ATTACHMENT = "attachment://"
_NEWEST = 3


def detect(source: Source) -> bool:
    return source.path.suffix == ".eval" or source.has_keys("eval", "task", "task_id|run_id|created")


def read(source: Source) -> Iterator[Run | Trial]:
    if source.path.suffix != ".eval" and not is_zip(source.path):
        if not isinstance(source.json, dict) or "eval" not in source.json:
            raise NotResultsError(source.path, "it lists Inspect logs, and is not one")
        with reading(source.path):
            samples = [(f"samples[{at}]", sample) for at, sample in enumerate(source.json.get("samples") or ())]
        yield from _records(source, source.json, iter(samples), len(samples))
        return
    with Archive(source.path) as archive:
        members = sample_members(archive)

        def unpacked() -> Iterator[tuple[str, Data]]:
            for name, pieces in members.items():
                with reading(source.path, name):
                    yield name, assemble(archive, sample_of(archive, name), pieces)

        with reading(source.path, "header"):
            header = header_of(archive)
        yield from _records(source, header, unpacked(), len(members))


def _records(source: Source, header: Data, samples: Iterator[tuple[str, Data]], size: int) -> Iterator[Run | Trial]:
    with reading(source.path, "header"):
        log = Log(header)
        if header.get("version", 0) > _NEWEST:
            raise InputError(source.path, f"log version {header['version']} is newer than this rehear reads")
        yield log.run()
    for at, (place, sample) in enumerate(samples):
        source.progress(at / size)
        with reading(source.path, place):
            trial = log.trial(sample)
        yield trial
    with reading(source.path, "header"):
        yield log.run()


def judges_score(score: Data) -> Data | None:
    """A score as its scorer gave it. None for one that a person added."""
    history = score.get("history")
    if not history:
        return score
    return None if history[0].get("provenance") else history[0]


def dimensions(scorer: str, value: Any) -> dict[str, tuple[str | int | None, Any]]:
    """A score's checks by name, each with its key in the score and its value."""
    if isinstance(value, dict | list):
        entries = value.items() if isinstance(value, dict) else enumerate(value)
        return {f"{scorer}.{key}": (key, entry) for key, entry in entries}
    return {scorer: (None, value)}


def value_of(raw: Any) -> str | None:
    if raw is None or raw == "" or raw == "NaN" or (isinstance(raw, float) and not math.isfinite(raw)):
        return None
    return _LETTERS.get(str(raw)) or canonical(raw) if isinstance(raw, str | int | float) else as_text(raw)


class Log:
    """A log's header, and what its samples have shown so far."""

    def __init__(self, header: Data) -> None:
        self._header, self._spec = header, header["eval"]
        self.name = as_text(self._spec["task"]).rpartition("/")[2] or "run"
        self._options = {scorer["name"]: scorer.get("options") or {} for scorer in self._spec.get("scorers") or ()}
        self._seen: Counter[str] = Counter()
        self._cases: set[str] = set()
        self._edited = 0
        self._trials = 0

    def trial(self, sample: Data) -> Trial:
        scores = sample.get("scores") or {}
        raw: list[Any] = [sample.get("messages") or [], sample.get("input"), sample.get("target"), scores]
        # Most attachments belong to events, and serialising is quicker than walking.
        refers = sample.get("attachments") and _ATTACHMENT.encode() in to_json(raw)
        messages, prompt, target, scores = _resolved(raw, sample["attachments"]) if refers else raw
        grades = [grade for name, score in scores.items() for grade in self._grades(name, score)]
        ratings = [rating for name, score in scores.items() for rating in _ratings(name, score)]
        error = sample.get("error")
        if sample.get("invalidation"):
            error, grades = "the sample was marked invalid", []
        trial = Trial(
            run=self.name,
            case=as_text(sample["id"]),
            repeat=sample.get("epoch", 1),
            labels=labels_from(sample.get("metadata")),
            messages=_transcript(messages, prompt, sample.get("output") or {}),
            reference="\n".join(map(as_text, target)) if isinstance(target, list) else as_text(target),
            error=as_text(error.get("message") or "it crashed" if isinstance(error, dict) else error),
            grades=tuple(grades),
            ratings=tuple(ratings),
        )
        self._seen.update(grade.check.name for grade in grades)
        self._cases.add(trial.case)
        self._edited += bool(ratings)
        self._trials += 1
        return trial

    def _grades(self, scorer: str, score: Data) -> Iterator[Grade]:
        original = judges_score(score)
        if original is None:
            return
        reason, metadata = as_text(original.get("explanation")), original.get("metadata")
        graded_by = metadata.get("grading") if isinstance(metadata, dict) else None
        failure = original.get("reason") if original.get("reason") != UNCHANGED else None
        for name, (key, raw) in dimensions(scorer, original.get("value")).items():
            value = value_of(raw)
            if value == FAIL and (judge_failed(reason) or failure in ("grader_failed", "scoring_failed")):
                value = None
            yield Grade(
                check=Check(name=name, question=f"{scorer}: {key}" if key is not None else scorer),
                judge=self._judge(scorer, graded_by),
                kind="code" if scorer.rstrip("0123456789") in _BY_CODE else "model",
                value=value,
                error="" if value else as_text(failure).replace("_", " ") or "the judge's reply could not be read",
                reason=reason,
                raw="N" if raw == "N" else "",
            )

    def _judge(self, scorer: str, grading: Any) -> str:
        options = self._options.get(scorer, {})
        replies = [turn for turn in grading if isinstance(turn, dict)] if isinstance(grading, list) else []
        role = (self._spec.get("model_roles") or {}).get("grader") if replies else None
        for model in (
            options.get("model"),
            options.get("grader_model"),
            role,
            *(t.get("model") for t in replies),
        ):
            name = model.get("model") if isinstance(model, dict) else model
            if isinstance(name, str) and name:
                return name
        return scorer

    def run(self) -> Run:
        spec, status = self._spec, self._header.get("status", "success")
        ids = (spec.get("dataset") or {}).get("sample_ids") or ()
        subject = {"model": spec.get("model"), "task": spec["task"], "task_version": spec.get("task_version")}
        subject["commit"] = (spec.get("revision") or {}).get("commit")
        notes = []
        if status != "success":
            notes.append(f"The log's status is {status!r}, so samples may be missing.")
        if not self._trials:
            notes.append("The log has a header and no samples, so its totals cannot be recounted.")
        if self._edited:
            notes.append(
                f"People edited scores on {count(self._edited, 'sample')}; the scorer's own values are counted."
            )
            notes.append(RATED_TOTALS)
        epochs = (spec.get("config") or {}).get("epochs")
        return Run(
            name=self.name,
            date=as_text(spec.get("created")),
            subject={key: as_text(value) for key, value in subject.items() if value is not None},
            repeats=epochs,
            # A scorer may decline a sample, so only a check that most samples have is expected of all.
            checks=tuple(name for name, times in self._seen.items() if times * 2 > self._trials),
            cases=tuple(map(as_text, ids)) if self._trials and status != "success" else (),
            figures=() if self._edited else tuple(self._figures()),
            notes=tuple(notes),
            source_id=as_text(spec.get("eval_id") or spec.get("task_id") or spec.get("run_id")),
        )

    def _figures(self) -> Iterator[Figure]:
        for score in (self._header.get("results") or {}).get("scores") or ():
            name, scorer = score.get("name"), score.get("scorer")
            check = name if name in self._seen or not self._seen else f"{scorer}.{name}"
            for metric in ("accuracy", "mean") if score.get("reducer") in (None, "mean") else ():
                value = value_of(((score.get("metrics") or {}).get(metric) or {}).get("value"))
                if value is not None:
                    yield Figure(name=f"{metric} of {check}", measure="case_mean", check=check, value=value)


def _resolved(value: Any, attachments: Data) -> Any:
    if isinstance(value, str):
        return attachments.get(value[len(_ATTACHMENT) :], value) if value.startswith(_ATTACHMENT) else value
    if isinstance(value, list):
        return [_resolved(entry, attachments) for entry in value]
    if isinstance(value, dict):
        return {key: _resolved(entry, attachments) for key, entry in value.items()}
    return value


def _transcript(messages: list[Data], prompt: Any, output: Data) -> tuple[Message, ...]:
    said = tuple(map(message_from, messages)) or exchange(prompt, None)
    if any(message.role == "assistant" for message in said):
        return said
    # A solver may set the output without adding it to the conversation.
    choices = output.get("choices") or ()
    return said + ((message_from(choices[0]["message"]),) if choices else exchange(None, output.get("completion")))


def _ratings(scorer: str, score: Data) -> Iterator[Rating]:
    for edit in score.get("history") or ():
        if who := edit.get("provenance"):
            raw = edit.get("value", UNCHANGED)
            value = "confirmed" if raw == UNCHANGED else value_of(raw) or "no score"
            yield Rating(
                check=scorer,
                author=as_text(who.get("author")),
                value=value,
                reason=as_text(who.get("reason")),
            )
