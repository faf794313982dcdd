"""Working out what a write-back would put into which sources, and showing that before anything is written."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from rehear.files.text import reading_as
from rehear.files.urls import Location, Url, address_of, path_at
from rehear.formats.discover import FoundSource, discover
from rehear.formats.source import FinalAnswer, Format, Source
from rehear.model.errors import InputError
from rehear.model.identity import Items, content_id
from rehear.model.ledger import Decision, Place
from rehear.model.text import count
from rehear.present.page import Page, Row, Section, Span
from rehear.review.bitsets import Members, has
from rehear.review.resolve import Resolution, live_notes
from rehear.store.runs import StoredRun
from rehear.workspace.operations.fetching import Copies
from rehear.workspace.operations.importer import Progress, no_progress
from rehear.workspace.operations.other_readings import as_stored, other_readings
from rehear.workspace.operations.outdated_runs import has_earlier_reading
from rehear.workspace.operations.shared_answers import overturned_by_sharing, sharing_caution
from rehear.workspace.state.open_store import OpenStore

_MOST_PREVIEW_ROWS = 500
_ANSWER_ID_LENGTH = 16


@dataclass(frozen=True)
class Change:
    """One decided judgement that is to be written."""

    place: Place
    judge: str | None
    """The judge value, or None where the judge gave no answer."""
    final: FinalAnswer
    overturns: bool


class PlannedSource(NamedTuple):
    """A source to write, and the stored runs whose decisions go into it."""

    found: FoundSource
    runs: list[StoredRun]

    @property
    def encoding(self) -> str:
        """The encoding that was named when it was imported."""
        return self.runs[0].origin.encoding

    def digest_at(self, path: Path) -> str:
        """Return the digest of the source, or of a copy of it, as it is on disk."""
        return _digest(self.found.format, path, self.encoding)


@dataclass
class WriteBackPlan:
    """What a write-back would put into a path's sources."""

    path: Path
    remote: tuple[Url, Copies] | None = None
    """Where `path` is the copy of a URL: that, and the folder of copies."""
    sources: list[PlannedSource] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    disputed: int = 0
    open: int = 0
    passed_over: list[str] = field(default_factory=list)
    """Runs with decisions of their own, which read a source that is written from another run."""
    shared: list[Place] = field(default_factory=list)
    """Judgements that change only because a decision on an identical transcript answers them too."""

    @property
    def cautions(self) -> list[str]:
        """A sentence on each thing that the written source will lack, or that nobody may have meant."""
        cautions = [sharing_caution(self.shared)] if self.shared else []
        if self.disputed:
            cautions.append(f"Left as they were: {count(self.disputed, 'disputed judgement')}.")
        for name in self.passed_over:
            cautions.append(
                f"Left out: the decisions on {name}, which reads the same file in another way. "
                f"Write those to another copy, with --run {name}."
            )
        if self.open:
            cautions.append(f"The review is not finished: {self.open:,} still open.")
        return cautions


def plan_write_back(
    store: OpenStore, source: Location, wanted: str | None = None, progress: Progress = no_progress
) -> WriteBackPlan:
    """Match the sources at a path or a URL with stored runs, and list the decisions to write.

    A source that was imported under two names is written from the `wanted` run, or else from the later.
    """
    if isinstance(source, Path):
        return _plan(store, source, wanted)
    copies = Copies(store.folder, even_if_read_only=True)
    with copies.in_use(source):
        plan = _plan(store, copies.fetch(source, {}, progress), wanted)
    plan.remote = source, copies
    return plan


def _plan(store: OpenStore, path: Path, wanted: str | None) -> WriteBackPlan:
    plan = WriteBackPlan(path)
    wanted_run = store.run(wanted) if wanted else None
    for found, runs in _stored_sources(store, path, wanted_run, plan):
        source = found.source
        if not source.path.resolve().is_relative_to(path.resolve()):
            raise InputError(path, f"it is part of a workspace; give the folder {source.path}")
        least_wanted_first = sorted(runs, key=lambda run: (run is wanted_run, run.id))
        chosen = list({run.origin.key: run for run in least_wanted_first}.values())
        plan.passed_over += _passed_over(store, runs, chosen)
        source.mapping = chosen[0].origin.mapping
        source.stored_earlier = has_earlier_reading(least_wanted_first[-1], found.format.version)
        source.name = Source(Path(chosen[0].origin.path)).stem
        plan.sources.append(PlannedSource(found, chosen))
    if not plan.sources:
        raise InputError(path, "it has not been imported into this store, so there are no decisions to write")
    for planned in plan.sources:
        for stored in planned.runs:
            _add_changes(plan, store, stored.run.name)
    return plan


def _stored_sources(
    store: OpenStore, path: Path, wanted: StoredRun | None, plan: WriteBackPlan
) -> Iterator[tuple[FoundSource, list[StoredRun]]]:
    """Yield each source at a path that has stored runs, with them.

    Of a source that was stored in two formats, today's is written, unless a run of the other is `wanted` or only
    those have decisions. What that leaves out is added to the plan's `passed_over`.
    """

    def has_answers(run: StoredRun) -> bool:
        return any(answer.final for answer in final_answers(store, run.run.name))

    for found in discover([path], {}).found:
        runs = _runs_from(store, found)
        others = other_readings(found, store.runs.values())
        others = [run for run in others if path_at(run.origin.path, path).is_relative_to(path.resolve())]
        decided_others = list(filter(has_answers, others))
        prefers_others = wanted in others or (decided_others and wanted not in runs and not any(map(has_answers, runs)))
        if runs and not prefers_others:
            plan.passed_over += [run.run.name for run in decided_others]
            yield found, runs
            continue
        plan.passed_over += [run.run.name for run in runs if has_answers(run)]
        for other in {run.origin.path: run for run in others}.values():
            if as_before := as_stored(other, path):
                yield as_before, _runs_from(store, as_before)


def _runs_from(store: OpenStore, found: FoundSource) -> list[StoredRun]:
    """Return the runs that were imported from a source's path, or failing that, from the same content."""
    path = address_of(found.source.path)
    stored = [run for run in store.runs.values() if run.origin.format == found.format.name]
    if runs := [run for run in stored if run.origin.path == path]:
        # The store keeps a run that the source no longer holds, and none of its decisions has a place there.
        latest = max(runs, key=lambda run: run.id).origin
        keys = {run.origin.key for run in runs if run.origin.digest == latest.digest}
        return [run for run in runs if run.origin.key in keys or run.origin.mapping != latest.mapping]
    # A format may take its digest from the text, which depends on the encoding.
    encodings = {run.origin.encoding for run in stored} or {""}
    digests = [_digest(found.format, found.source.path, encoding) for encoding in sorted(encodings)]
    return [run for run in stored if any(run.origin.has_digest(digest) for digest in digests)]


def _digest(source_format: Format, path: Path, encoding: str) -> str:
    with reading_as(encoding):
        return source_format.digest(Source(path))


def _passed_over(store: OpenStore, runs: list[StoredRun], chosen: list[StoredRun]) -> list[str]:
    """Return the names of the runs that were not chosen, and have an answered item that no chosen run has."""

    def answered_items(stored: StoredRun) -> set[str]:
        return {answer.items.oldest for answer in final_answers(store, stored.run.name) if answer.final}

    others = [stored for stored in runs if stored not in chosen]
    if not others:
        return []
    written = {item for stored in chosen for item in answered_items(stored)}
    return [stored.run.name for stored in others if answered_items(stored) - written]


def _add_changes(plan: WriteBackPlan, store: OpenStore, run: str) -> None:
    state = store.state(run)
    plan.disputed += state.answers.disputed.bit_count()
    plan.shared += overturned_by_sharing(store, [run])
    plan.open += state.open.bit_count()
    for slot, _, final in final_answers(store, run):
        if final and final.value is not None:
            change = Change(
                place=state.judged_run.place(slot),
                judge=state.judged_run.judge_value(slot).value,
                final=final,
                overturns=not has(state.confirmed, slot),
            )
            plan.changes.append(change)


class SlotAnswer(NamedTuple):
    """A judgement that has decisions, and what they come to."""

    slot: int
    items: Items
    final: FinalAnswer | None
    """None where there is nothing to write, as in a dispute."""


def final_answers(store: OpenStore, run: str) -> Iterator[SlotAnswer]:
    """Yield the answer to each judgement that has decisions. It is an empty one where a decision was withdrawn."""
    state = store.state(run)
    # Nobody vouches for an answer to a broken test, so its row stays as it is.
    excluded = Members(state.judged_run.excluded)
    decisions_by_slot = {slot: made for slot, made in store.decisions_by_slot(run).items() if slot not in excluded}
    for slot, items in sorted(store.runs_file.items(store.run(run).id, decisions_by_slot).items()):
        resolution = state.answers.resolution(slot)
        final = None
        if resolution.status == "decided":
            said = [*resolution.live, *live_notes(decisions_by_slot[slot])]
            final = _decided_answer(resolution, said, passes=state.judged_run.scale(slot).passes(resolution.value))
        elif resolution.status == "open":
            final = _withdrawn_answer(decisions_by_slot[slot])
        yield SlotAnswer(slot, items, final)


def _withdrawn_answer(decisions: list[Decision]) -> FinalAnswer | None:
    """Return the empty answer that takes an earlier mark away, or None if no decision was undone."""
    retractions = [decision for decision in decisions if decision.action == "retract"]
    if not retractions:
        return None
    last = retractions[-1]
    reason = "The decision was withdrawn."
    return FinalAnswer(value=None, passes=None, reviewer=last.reviewer, reason=reason, time=last.time, id="")


def _decided_answer(resolution: Resolution, said: list[Decision], passes: bool | None) -> FinalAnswer:
    """Join the live answers and notes on one item into one answer, with each reviewer and each reason once."""
    live = sorted(said, key=lambda decision: (decision.time, decision.id))
    reasons = []
    for decision in live:
        if decision.reason:
            reasons.append(decision.reason)
        if decision.correction:
            reasons.append(f"corrected to: {decision.correction}")
    return FinalAnswer(
        value=resolution.value,
        passes=passes,
        reviewer=", ".join(dict.fromkeys(decision.reviewer for decision in live if decision.action != "note")),
        reason="; ".join(dict.fromkeys(reasons)),
        time=live[-1].time,
        id=content_id([decision.id for decision in live])[:_ANSWER_ID_LENGTH],
    )


def preview_page(plan: WriteBackPlan) -> Page:
    """Return a page that counts the decisions to write, and lists those that change a value."""
    changed = [change for change in plan.changes if change.overturns or change.judge != change.final.value]
    sentences: list[str | Span] = [
        f"{count(len(plan.changes), 'decision')} would be written, with {count(len(changed), 'changed value')}."
    ]
    sentences += (Span(caution, "warn") for caution in plan.cautions)
    columns = ("case", "check", "judge", "final", "reviewer")
    rows = [_preview_row(change) for change in changed[:_MOST_PREVIEW_ROWS]]
    return [Section(f"Writing back to {plan.path.name}", sentences, columns, rows)]


def _preview_row(change: Change) -> Row:
    place = change.place
    final = change.final
    cells = (
        f"{place.case} r{place.repeat}",
        place.check,
        change.judge or "no answer",
        final.value or "",
        final.reviewer,
    )
    return Row(cells, note=final.reason)
