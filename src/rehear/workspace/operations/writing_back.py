"""Writing decisions into the sources they are about, or into copies of those."""

import shutil
import stat
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from rehear.files.atomic import replacing
from rehear.files.bucket import Bucket
from rehear.files.folders import BACKUP
from rehear.files.text import os_errors, reading_as
from rehear.files.transfers import upload
from rehear.files.urls import Location, Url, url_of
from rehear.formats.source import FinalAnswer, Reviewed
from rehear.model.errors import InputError
from rehear.model.identity import Items
from rehear.model.records import Check, Trial
from rehear.model.text import count
from rehear.store.database import ReadOnlyError
from rehear.store.runs import StoredRun
from rehear.workspace.operations.importer import Progress, no_progress
from rehear.workspace.operations.output_files import refuse_other_extension_than
from rehear.workspace.operations.remote_target import remote_target
from rehear.workspace.operations.write_back_plan import (
    PlannedSource,
    WriteBackPlan,
    final_answers,
)
from rehear.workspace.state.open_store import OpenStore


@dataclass(frozen=True)
class WriteBackOutcome:
    """What a write-back did."""

    target: Location
    decisions: int
    unmatched: int
    """Decisions whose transcript or question is no longer in the source."""
    backup: Path | None
    changed: bool
    notices: tuple[str, ...] = ()
    """What else the user should know, such as which totals were left alone."""

    @property
    def sentence(self) -> str:
        unchanged = "" if self.changed else "; nothing had to change"
        sentences = [f"{self.target} holds {count(self.decisions, 'decision')}{unchanged}."]
        if self.unmatched > 0:
            sentences.append(
                f"{self.unmatched:,} more no longer match the source, or have no place in it, and were left out."
            )
        if self.backup:
            sentences.append(f"The original is {self.backup.name}.")
        return " ".join([*sentences, *self.notices])


class _Written(NamedTuple):
    """What went into a copy of a plan's sources."""

    decisions: int
    old_digests: list[str]
    new_digests: list[str]
    notices: list[str]

    @property
    def changed(self) -> bool:
        return self.new_digests != self.old_digests


def write_back(
    store: OpenStore, plan: WriteBackPlan, output: Location | None, progress: Progress = no_progress
) -> WriteBackOutcome:
    """Write a copy to `output`, or without one, replace the source and keep a backup."""
    if plan.remote is None:
        return _write_to(store, plan, output, progress)
    url, copies = plan.remote
    refuse_url_in_place(url, in_place=output is None)
    with copies.in_use(url):
        outcome = _write_to(store, plan, output, progress)
    return replace(outcome, notices=tuple(map(copies.with_urls, (*outcome.notices, *copies.notices))))


def refuse_url_in_place(source: Location, *, in_place: bool) -> None:
    if in_place and isinstance(source, Url):
        cause = "an object store cannot swap a source for its copy in one step, so it is not replaced in place"
        raise InputError(source, f"{cause}. Write a copy with -o")


def _write_to(store: OpenStore, plan: WriteBackPlan, output: Location | None, progress: Progress) -> WriteBackOutcome:
    if isinstance(output, Url):
        return _write_to_bucket(store, plan, output, progress)
    source = plan.path.resolve()
    in_place = output is None
    target = _target_in_place(store, plan) if output is None else _target_of_copy(store, source, output)
    replaced = not in_place and target.is_file()
    backup = None
    with replacing(target, keep=lambda: backup) as scratch:
        written = _write_sources(store, plan, scratch, progress, in_place=in_place)
        # Noted first: if the process dies before the file is in place, a digest of nothing does no harm.
        try:
            _remember_copies(store, plan, written)
        except ReadOnlyError:
            # The note only spares a copy from being read again, but a replaced source would look changed without it.
            if in_place:
                raise
        if in_place:
            _refuse_if_changed(plan)
            backup = _free_backup_path(source) if written.changed else None
    return _outcome(plan, written, target, replaced=replaced, backup=backup)


def _write_to_bucket(store: OpenStore, plan: WriteBackPlan, output: Url, progress: Progress) -> WriteBackOutcome:
    bucket = Bucket(output)
    target, replaced = remote_target(store, bucket, plan.path.resolve(), output)
    with os_errors(target), TemporaryDirectory(prefix="rehear-") as folder:
        scratch = Path(folder, target.name).resolve()
        written = _write_sources(store, plan, scratch, progress, in_place=False)
        upload(bucket, scratch, target, lambda share: progress(f"Sending {target.name}", share))
    with suppress(ReadOnlyError):
        _remember_copies(store, plan, written)
    return _outcome(plan, written, target, replaced=replaced, backup=None)


def _write_sources(
    store: OpenStore, plan: WriteBackPlan, scratch: Path, progress: Progress, *, in_place: bool
) -> _Written:
    """Write the plan's file or folder, with the decisions in it, to a new path."""
    if plan.remote:
        url, copies = plan.remote
        # A prefix's copy holds all of it, as a folder's does.
        copies.fetch(url, {}, progress, everything=True)
    source = plan.path.resolve()
    decisions = 0
    new_digests = []
    notices: list[str] = []
    if source.is_dir():
        _copy_folder(source, scratch, in_place=in_place)
    for planned in plan.sources:
        reviewed = _reviewed(store, planned.runs)
        copy = scratch / planned.found.source.path.resolve().relative_to(source)
        _write_source(planned, copy, reviewed, progress)
        decisions += len(reviewed.written)
        notices += reviewed.notices
        new_digests.append(planned.digest_at(copy))
    old_digests = [planned.digest_at(planned.found.source.path) for planned in plan.sources]
    return _Written(decisions, old_digests, new_digests, notices)


def _outcome(
    plan: WriteBackPlan, written: _Written, target: Location, *, replaced: bool, backup: Path | None
) -> WriteBackOutcome:
    notices = ["It replaces the file that was there."] if replaced else []
    return WriteBackOutcome(
        target,
        decisions=written.decisions,
        unmatched=len(plan.changes) - written.decisions,
        backup=backup,
        changed=written.changed,
        notices=tuple(dict.fromkeys([*notices, *written.notices])),
    )


def _target_in_place(store: OpenStore, plan: WriteBackPlan) -> Path:
    """Return the source's own path, if it is safe to replace."""
    source = plan.path.resolve()
    _refuse_if_changed(plan)
    if any(folder.resolve().is_relative_to(source) for folder in (store.folder, Path.cwd())):
        cause = "it holds the store or the current folder, so it cannot be swapped whole; name a source inside it"
        raise InputError(plan.path, cause)
    return source


def _target_of_copy(store: OpenStore, source: Path, output: Path) -> Path:
    """Return where a copy goes, if it would overwrite nothing that matters. A file's copy may go into a folder."""
    target = output.absolute()
    if target.resolve().is_relative_to(source) or (target.exists() and target.samefile(source)):
        raise InputError(output, "the copy would overwrite the source, or lie inside it; use --in-place for that")
    if target.is_dir() and not source.is_dir():
        target /= source.name
        if target.resolve() == source:
            raise InputError(output, "the copy would overwrite the source; use --in-place for that")
    elif target.is_dir() and any(target.iterdir()):
        raise InputError(output, "the folder exists and is not empty; choose a new one")
    store.refuse_to_overwrite(target)
    refuse_other_extension_than(target, source)
    return target


def _copy_folder(source: Path, copy: Path, *, in_place: bool) -> None:
    """Copy a folder, and make the copy writable. One that will replace the original must lose nothing."""
    ignore = None if in_place else shutil.ignore_patterns(".rehear", ".rehear-*")
    shutil.copytree(source, copy, symlinks=True, ignore=ignore)
    inner_folders = [path for path in copy.rglob("*") if path.is_dir() and not path.is_symlink()]
    for folder in (copy, *inner_folders):
        folder.chmod(folder.stat().st_mode | stat.S_IRWXU)


def _reviewed(store: OpenStore, runs: list[StoredRun]) -> Reviewed:
    """Gather what a format's writer looks up about some runs of one source."""
    run_names = {stored.origin.key: stored.run.name for stored in runs}
    finals: dict[Items, FinalAnswer | None] = {}
    cases: set[str] = set()
    for name in run_names.values():
        for slot, items, final in final_answers(store, name):
            finals[items] = final or finals.get(items)
            if final:
                cases.add(store.judged_run(name).place(slot).case)

    def judged(trial: Trial, check: Check) -> tuple[str | None, bool | None]:
        if trial.run not in run_names:
            return None, None
        judged_run = store.judged_run(run_names[trial.run])
        slot = judged_run.find(trial.case, trial.repeat, check.name)
        if slot is None:
            return None, None
        source_values = {grade.value for grade in trial.grades if grade.check.name == check.name}
        stored_values = {grade.value for grade in judged_run.summary(slot).grades}
        # Where the source has changed since the import, the stored judge value is not about it.
        if not source_values <= stored_values:
            return None, None
        judge_value = judged_run.judge_value(slot)
        return judge_value.value, judge_value.passes

    def labelled(trial: Trial) -> Trial:
        if trial.run not in run_names:
            return trial
        run = run_names[trial.run]
        return store.ledger.additions.labelled(store.as_trial_of(run, trial), run)

    # Hashes hold a run's stored name.
    stored_names = {key: store.names.stored(name) for key, name in run_names.items()}
    return Reviewed(finals=finals, run_names=stored_names, cases=cases, judged=judged, labelled=labelled)


def _write_source(planned: PlannedSource, copy: Path, reviewed: Reviewed, progress: Progress) -> None:
    source_format, source = planned.found
    if source_format.write is None:
        raise InputError(source.path, f"decisions cannot be written into a {source_format.name}")
    source.progress = lambda share: progress(source.path.name, share)
    if copy.is_symlink() or copy.is_file():
        copy.unlink()
    with reading_as(planned.encoding):
        source_format.write(source, copy, reviewed)


def _refuse_if_changed(plan: WriteBackPlan) -> None:
    for planned in plan.sources:
        path = planned.found.source.path
        if not planned.runs[0].origin.has_digest(planned.digest_at(path)):
            raise InputError(
                path, "it has changed since it was imported. Import it again first, or write a copy with -o"
            )


def _remember_copies(store: OpenStore, plan: WriteBackPlan, written: _Written) -> None:
    """Add each written source's digest to its runs' origins, so that importing it finds nothing new.

    A copy of a source that has changed since the import does hold something new, so it is left out.
    """
    with store.runs_file.writing():
        for planned, old_digest, new_digest in zip(plan.sources, written.old_digests, written.new_digests, strict=True):
            for stored in planned.runs:
                if stored.origin.has_digest(old_digest):
                    copies = tuple(dict.fromkeys((*stored.origin.copies, new_digest)))
                    store.runs_file.set_origin(stored.id, stored.origin.model_copy(update={"copies": copies}))
    store.runs_changed()


def _free_backup_path(source: Path) -> Path:
    backup = source.with_name(f"{source.name}{BACKUP}")
    number = 1
    while backup.exists():
        number += 1
        backup = source.with_name(f"{source.name}{BACKUP}-{number}")
    return backup


def default_copy(source: Path) -> Path:
    """Return the path to offer for a source's reviewed copy. For a URL that is in the current folder."""
    name = f"{source.name}-reviewed" if source.is_dir() else f"{source.stem}-reviewed{source.suffix}"
    return Path(name) if url_of(source) else source.with_name(name)
