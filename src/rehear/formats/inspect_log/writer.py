"""Decisions into an Inspect log, as score edits. Inspect's own code makes the edits and recomputes the totals.

Reading and writing a whole log through Inspect is slow, so it is handed samples with their scores
alone, and only the members that changed are written again.
"""

import shutil
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from rehear.files.archive import Archive, is_zip
from rehear.files.json_data import as_text, cleaned, dump_json, parse_json, read_json
from rehear.files.shape_errors import reading
from rehear.formats.inspect_log.layout import HEADER, assemble, sample_members
from rehear.formats.inspect_log.reader import Data, Log, dimensions, judges_score
from rehear.formats.marks import MARK
from rehear.formats.source import FinalAnswer, Reviewed, Source
from rehear.model.errors import InputError, RehearError
from rehear.model.scale import FAIL, PARTIAL, PASS, number

_LETTERS = {PASS: "C", FAIL: "I", PARTIAL: "P"}
_WORD_PAIRS = (("yes", "no"), ("true", "false"))


def _inspects_value(value: str, like: Any) -> Any:
    """A value that Inspect's metrics count rightly ("pass" would count as 0), in the style of the judge's."""
    if value in _LETTERS:
        words = next((pair for pair in _WORD_PAIRS if isinstance(like, str) and like.lower() in pair), None)
        if value != PARTIAL and (words or isinstance(like, bool)):
            return words[value == FAIL] if words else value == PASS
        return _LETTERS[value]
    exact = number(value)
    if exact is None or (isinstance(like, str) and number(like) is not None):
        return value
    return int(exact) if exact.denominator == 1 and not isinstance(like, float) else float(exact)


def _last_decision(score: Data, check: str) -> str | None:
    marks = (((edit.get("provenance") or {}).get("metadata") or {}).get(MARK) for edit in score.get("history") or ())
    return next((mark["decision"] for mark in reversed(list(marks)) if mark and mark["check"] == check), None)


class _Editor:
    def __init__(self, path: Path, header: Data, reviewed: Reviewed) -> None:
        try:
            from inspect_ai import log, scorer
        except ImportError:
            raise RehearError("Writing into an Inspect log needs Inspect: install rehear's `inspect` extra.") from None
        self._api, self._scorer, self._path = log, scorer, path
        self._reader, self._reviewed = Log(header), reviewed
        shell = {key: value for key, value in header.items() if key not in ("samples", "reductions")}
        self._log = log.EvalLog.model_validate(cleaned(shell) | {"version": 2}, context={"deserializing": True})
        self._samples: list[Any] = []
        self.summaries: dict[tuple[str, int], Any] = {}

    def take(self, sample: Data, whole: Any) -> bool:
        """Count a sample in the totals, and edit it in place. `whole()` gives it with its messages."""
        light = {
            key: sample[key] for key in ("id", "epoch", "scores", "metadata", "error") if sample.get(key) is not None
        }
        held = self._api.EvalSample.model_validate(
            {"input": "", "target": ""} | cleaned(light), context={"deserializing": True}
        )
        self._samples.append(held)
        if as_text(sample["id"]) not in self._reviewed.cases:
            return False
        finals = self._reviewed.of(self._reader.trial(cleaned(whole())))
        self._log.samples = [held]
        edited = [name for name in list(sample.get("scores") or ()) if self._edit(sample, held, name, finals)]
        if edited:
            self.summaries[str(held.id), held.epoch] = _data(held.summary())["scores"]
            _insert_events(sample, [_data(event) for event in held.events])
        return bool(edited)

    def _edit(self, sample: Data, held: Any, scorer: str, finals: dict[str, FinalAnswer]) -> bool:
        score, edited = sample["scores"][scorer], False
        original = judges_score(score)
        for check, (key, judged) in dimensions(scorer, original.get("value")).items() if original else ():
            final = finals.get(check)
            decision = final.id if final and final.value is not None else None
            if final is None or decision == _last_decision(score, check):
                continue
            current = held.scores[scorer].value
            value = judged if final.value is None else _inspects_value(final.value, judged)
            if isinstance(current, dict):
                value = {**current, key: value}
            elif isinstance(current, list):
                value = [value if at == key else entry for at, entry in enumerate(current)]
            who = self._api.ProvenanceData(
                author=final.reviewer,
                timestamp=final.time,
                reason=final.reason or None,
                metadata={MARK: {"check": check, "decision": decision}},
            )
            change = {} if value == current else {"value": value}
            if change and held.scores[scorer].reason and final.value is not None:
                change["reason"] = None
            edit = self._scorer.ScoreEdit(provenance=who, **change)
            self._api.edit_score(self._log, held.id, scorer, edit, recompute_metrics=False, epoch=held.epoch)
            edited = True
        if edited:
            sample["scores"][scorer] = _data(held.scores[scorer])
        return edited

    def totals(self) -> tuple[Data, list[Data]]:
        self._log.samples = sorted(
            self._samples, key=lambda s: (s.epoch, s.id if isinstance(s.id, str) else f"{s.id:020}")
        )
        try:
            # Never with trust_log: that would run the log's task file.
            self._api.recompute_metrics(self._log)
        except (LookupError, ValueError) as error:
            cause = str(error).split(". ")[0]
            raise InputError(
                self._path,
                f"Inspect cannot recompute its metrics ({cause}), and stale totals would mislead. If a metric is "
                "your own, import its module in Python and call Workspace.write_back there",
            ) from None
        return _data(self._log.results), [_data(reduction) for reduction in self._log.reductions or ()]


def _data(model: Any) -> Any:
    return parse_json(model.model_dump_json(exclude_none=True), "an Inspect record")


def _insert_events(sample: Data, edits: list[Data]) -> None:
    """Where Inspect would: at the end of the scorers' span."""
    events = sample.get("events")
    if not isinstance(events, list):
        return
    spans = [event["id"] for event in events if event.get("event") == "span_begin" and event.get("type") == "scorers"]
    ends = [
        at for at, event in enumerate(events) if spans and event.get("event") == "span_end" and event["id"] == spans[-1]
    ]
    at = ends[-1] if ends else len(events)
    events[at:at] = [edit | ({"span_id": spans[-1]} if spans else {}) for edit in edits]


def write(source: Source, target: Path, reviewed: Reviewed) -> None:
    with reading(source.path):
        (_write_archive if is_zip(source.path) else _write_json)(source, target, reviewed)


def _write_json(source: Source, target: Path, reviewed: Reviewed) -> None:
    log = read_json(source.path, faithful=True)
    editor = _Editor(source.path, log, reviewed)
    if not sum(editor.take(sample, sample.copy) for sample in log.get("samples") or ()):
        shutil.copyfile(source.path, target)
        return
    log["results"], log["reductions"] = editor.totals()
    target.write_bytes(dump_json(log, 2).encode())


def _changed_members(archive: Archive, source: Source, reviewed: Reviewed) -> Iterator[tuple[str, Any]]:
    if HEADER not in archive.members:
        raise InputError(source.path, "the evaluation has not finished; run `inspect log recover` on it first")
    header = archive.json(HEADER, faithful=True)
    editor, members = _Editor(source.path, header, reviewed), sample_members(archive)
    for at, (name, pieces) in enumerate(members.items()):
        source.progress(at / len(members))
        sample = archive.json(name, faithful=True)
        if editor.take(sample, partial(assemble, archive, sample, pieces)):
            yield name, sample
    if not editor.summaries:
        return
    header["results"], reductions = editor.totals()
    for name in archive.members:
        if name == "summaries.json" or name.startswith("_journal/summaries/"):
            summaries = archive.json(name, faithful=True)
            stale = [entry for entry in summaries if (str(entry["id"]), entry["epoch"]) in editor.summaries]
            for entry in stale:
                entry["scores"] = editor.summaries[str(entry["id"]), entry["epoch"]]
            if stale:
                yield name, summaries
    yield from (("reductions.json", reductions), (HEADER, header))


def _write_archive(source: Source, target: Path, reviewed: Reviewed) -> None:
    shutil.copyfile(source.path, target)
    with Archive(source.path) as archive, zipfile.ZipFile(target, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as packed:
        replaced = {}
        for name, data in _changed_members(archive, source, reviewed):
            packed.NameToInfo.pop(name, None)
            packed.writestr(name, dump_json(data))
            replaced[name] = packed.filelist.pop()
        # Each new member takes its forerunner's place in the directory, which Inspect reads in order.
        packed.filelist = list(({info.filename: info for info in packed.filelist} | replaced).values())
