"""Writing decisions into the sources they are about."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count as numbers
from pathlib import Path

from rehear.files.atomic import replacing
from rehear.files.folders import BACKUP
from rehear.formats.discover import FoundSource, discover
from rehear.formats.source import FinalAnswer, Reviewed, Source
from rehear.model.errors import InputError
from rehear.model.identity import content_id
from rehear.model.ledger import Place
from rehear.model.records import Check, Trial
from rehear.model.text import count, storable
from rehear.present.page import Page, Row, Section, Span
from rehear.review.bitsets import has
from rehear.store.runs import StoredRun
from rehear.workspace.operations.importing import Progress
from rehear.workspace.state.open_store import OpenStore


@dataclass(frozen=True)
class Change:
    place: Place
    judge: str | None
    final: FinalAnswer
    overturns: bool


@dataclass
class WriteBackPlan:
    """What a write-back would put into a path's sources."""

    path: Path
    sources: list[tuple[FoundSource, list[StoredRun]]] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    disputed: int = 0
    open: int = 0
    passed_over: list[str] = field(default_factory=list)
    """Runs with decisions of their own, which read a source that is written from another run."""

    @property
    def cautions(self) -> list[str]:
        disputed = [f"Left as they were: {count(self.disputed, 'disputed judgement')}."] * bool(self.disputed)
        others = (
            f"Left out: the decisions on {name}, which reads the same file in another way. "
            f"Write those to another copy, with --run {name}."
            for name in self.passed_over
        )
        return [*disputed, *others, *[f"The review is not finished: {self.open:,} still open."] * bool(self.open)]


@dataclass(frozen=True)
class WriteBackOutcome:
    target: Path
    decisions: int
    unmatched: int
    """Decisions whose transcript or question is no longer in the source."""
    backup: Path | None
    changed: bool

    @property
    def sentence(self) -> str:
        said = (
            f"{self.target} holds {count(self.decisions, 'decision')}"
            + "; nothing had to change" * (not self.changed)
            + "."
        )
        said += f" {self.unmatched:,} more no longer match the source, and were left out." * (self.unmatched > 0)
        return said + (f" The original is {self.backup.name}." if self.backup else "")


def plan_write_back(store: OpenStore, path: Path, wanted: str | None = None) -> WriteBackPlan:
    """A source that was imported under two names is written from the `wanted` run, or else from the later."""
    plan, first = WriteBackPlan(path), store.run(wanted) if wanted else None
    for found in discover([path], {}).found:
        where = storable(str(found.source.path.resolve()))
        runs = [run for run in store.runs.values() if run.origin.path == where]
        if not runs:
            digest = found.format.digest(found.source)
            runs = [run for run in store.runs.values() if digest in (run.origin.digest, *run.origin.copies)]
        if runs:
            if not found.source.path.resolve().is_relative_to(path.resolve()):
                raise InputError(path, f"it is part of a workspace; give the folder {found.source.path}")
            chosen = list({run.origin.key: run for run in sorted(runs, key=lambda r: (r is first, r.id))}.values())
            plan.passed_over += _passed_over(store, runs, chosen)
            runs = chosen
            found.source.mapping, found.source.name = runs[0].origin.mapping, Source(Path(runs[0].origin.path)).stem
            plan.sources.append((found, runs))
    if not plan.sources:
        raise InputError(path, "it has not been imported into this store, so there are no decisions to write")
    for name in (run.run.name for _, runs in plan.sources for run in runs):
        state = store.state(name)
        plan.disputed += state.answers.disputed.bit_count()
        plan.open += state.open.bit_count()
        for slot, _, final in _finals(store, name):
            if final.value is not None:
                plan.changes.append(
                    Change(
                        state.judged_run.place(slot),
                        state.judged_run.judge_value(slot).value,
                        final,
                        not has(state.confirmed, slot),
                    )
                )
    return plan


def _passed_over(store: OpenStore, runs: list[StoredRun], chosen: list[StoredRun]) -> Iterator[str]:
    def items(run: StoredRun) -> set[str]:
        return {item for _, item, _ in _finals(store, run.run.name)}

    return (run.run.name for run in runs if run not in chosen and items(run).difference(*map(items, chosen)))


def preview_page(plan: WriteBackPlan) -> Page:
    moved = [change for change in plan.changes if change.overturns or change.judge != change.final.value]
    sentences: list[str | Span] = [
        f"{count(len(plan.changes), 'decision')} would be written, with {count(len(moved), 'changed value')}."
    ]
    sentences += (Span(caution, "warn") for caution in plan.cautions)
    rows = [
        Row(
            (
                f"{c.place.case} r{c.place.repeat}",
                c.place.check,
                c.judge or "no answer",
                c.final.value or "",
                c.final.reviewer,
            ),
            note=c.final.reason,
        )
        for c in moved[:500]
    ]
    return [
        Section(f"Writing back to {plan.path.name}", sentences, ("case", "check", "judge", "final", "reviewer"), rows)
    ]


def _finals(store: OpenStore, run: str) -> Iterator[tuple[int, str, FinalAnswer]]:
    state = store.state(run)
    for slot, decisions in sorted(store.decisions_by_slot(run).items()):
        found, item = state.answers.at(slot), decisions[0].item
        if found.status == "decided":
            live = sorted(found.live, key=lambda answer: (answer.time, answer.id))
            reviewers = ", ".join(dict.fromkeys(answer.reviewer for answer in live))
            said = (
                text
                for answer in live
                for text in (answer.reason, answer.correction and f"corrected to: {answer.correction}")
            )
            reason, decided_by = (
                "; ".join(dict.fromkeys(filter(None, said))),
                content_id([answer.id for answer in live])[:16],
            )
            yield (
                slot,
                item,
                FinalAnswer(
                    found.value,
                    state.judged_run.scale(slot).passes(found.value),
                    reviewers,
                    reason,
                    live[-1].time,
                    decided_by,
                ),
            )
        elif found.status == "open" and (undone := [d for d in decisions if d.action == "retract"]):
            yield (
                slot,
                item,
                FinalAnswer(None, None, undone[-1].reviewer, "The decision was withdrawn.", undone[-1].time, ""),
            )


def _reviewed(store: OpenStore, runs: list[StoredRun]) -> Reviewed:
    names = {run.origin.key: run.run.name for run in runs}
    finals = [(name, *entry) for name in names.values() for entry in _finals(store, name)]

    def judged(trial: Trial, check: Check) -> tuple[str | None, bool | None]:
        judged_run = store.judged_run(names[trial.run]) if trial.run in names else None
        slot = judged_run.find(trial.case, trial.repeat, check.name) if judged_run else None
        # A source that has changed since import keeps its own word.
        own = {grade.value for grade in trial.grades if grade.check.name == check.name}
        if (
            judged_run is None
            or slot is None
            or own != {grade.value for grade in judged_run.summary(slot).grades} & own
        ):
            return None, None
        return judged_run.judge_value(slot).value, judged_run.judge_value(slot).passes

    cases = {store.judged_run(name).place(slot).case for name, slot, _, _ in finals}
    return Reviewed({item: final for _, _, item, final in finals}, names, cases, judged)


def write_back(
    store: OpenStore, plan: WriteBackPlan, output: Path | None, progress: Progress = lambda name, share: None
) -> WriteBackOutcome:
    """Write a copy to `output`, or without one, replace the source and keep a backup."""
    source = plan.path.resolve()
    target = source if output is None else output.absolute()
    if output is None:
        _refuse_if_changed(plan)
        if any(inside.resolve().is_relative_to(source) for inside in (store.folder, Path.cwd())):
            raise InputError(
                plan.path,
                "it holds the store or the current folder, so it cannot be swapped whole; name a source inside it",
            )
    elif target.resolve().is_relative_to(source) or (target.exists() and target.samefile(source)):
        raise InputError(output, "the copy would overwrite the source, or lie inside it; use --in-place for that")
    elif target.is_dir() and not source.is_dir():
        target /= source.name
        if target.resolve() == source:
            raise InputError(output, "the copy would overwrite the source; use --in-place for that")
    elif target.is_dir() and any(target.iterdir()):
        raise InputError(output, "the folder exists and is not empty; choose a new one")
    if output is not None:
        store.refuse_to_overwrite(target)
    written, digests, backup = 0, [], None
    with replacing(target, keep=lambda: backup) as scratch:
        if source.is_dir():
            shutil.copytree(
                source,
                scratch,
                symlinks=True,
                ignore=shutil.ignore_patterns(".rehear", ".rehear-*") if output else None,
            )
            for folder in (scratch, *(path for path in scratch.rglob("*") if path.is_dir() and not path.is_symlink())):
                folder.chmod(folder.stat().st_mode | 0o700)
        for found, runs in plan.sources:
            reviewed = _reviewed(store, runs)
            copy = scratch / found.source.path.resolve().relative_to(source)
            _write_one(found, copy, reviewed, progress)
            written += len(reviewed.written)
            digests.append(found.format.digest(Source(copy)))
        changed = digests != [found.format.digest(Source(found.source.path)) for found, _ in plan.sources]
        # Noted first: if we die before the file is in place, a digest of nothing does no harm.
        _remember_copies(store, plan, digests)
        if output is None:
            _refuse_if_changed(plan)
            backup = _free_backup(source) if changed else None
    return WriteBackOutcome(target, written, len(plan.changes) - written, backup, changed)


def _write_one(found: FoundSource, copy: Path, reviewed: Reviewed, progress: Progress) -> None:
    if found.format.write is None:
        raise InputError(found.source.path, f"decisions cannot be written into a {found.format.name}")
    found.source.progress = lambda share: progress(found.source.path.name, share)
    if copy.is_symlink() or copy.is_file():
        copy.unlink()
    found.format.write(found.source, copy, reviewed)


def _refuse_if_changed(plan: WriteBackPlan) -> None:
    for found, runs in plan.sources:
        if found.format.digest(Source(found.source.path)) not in (runs[0].origin.digest, *runs[0].origin.copies):
            raise InputError(
                found.source.path,
                "it has changed since it was imported. Import it again first, or write a copy with -o",
            )


def _remember_copies(store: OpenStore, plan: WriteBackPlan, digests: list[str]) -> None:
    with store.runs_file.writing():
        for (_, runs), digest in zip(plan.sources, digests, strict=True):
            for run in runs:
                copies = tuple(dict.fromkeys((*run.origin.copies, digest)))
                store.runs_file.set_origin(run.id, run.origin.model_copy(update={"copies": copies}))
    store.runs_changed()


def _free_backup(source: Path) -> Path:
    names = (source.with_name(f"{source.name}{BACKUP}{f'-{n}' * (n > 1)}") for n in numbers(1))
    return next(path for path in names if not path.exists())


def default_copy(source: Path) -> Path:
    name = f"{source.name}-reviewed" if source.is_dir() else f"{source.stem}-reviewed{source.suffix}"
    return source.with_name(name)
