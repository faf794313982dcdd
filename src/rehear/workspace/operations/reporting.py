"""Results and the queue, for any front end."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from rehear.documents.result_json import queue_entry_json
from rehear.model.errors import RehearError, StoreError
from rehear.model.text import first_few
from rehear.present.verdict import source_mismatches
from rehear.review.queue import review_order
from rehear.scoring.reports.history import PastRun, history_of
from rehear.scoring.reports.notes import ceiling_notes, notes_on, why_empty
from rehear.scoring.reports.recount import recount
from rehear.scoring.reports.result import RunResult, result_of
from rehear.workspace.operations.sampling import conflicts, ensure_drawn
from rehear.workspace.state.open_store import OpenStore


def chosen_runs(store: OpenStore, run: str | None) -> list[str]:
    if run is not None:
        return [store.run(run).run.name]
    if not store.runs:
        raise RehearError("The store has no runs. Import some with `rehear import PATH`; any decisions are kept.")
    return list(store.runs)


def result(store: OpenStore, run: str, current: Mapping[str, str] | None = None) -> RunResult:
    # Until something is decided, no figure depends on the seed, so the choice of one stays open.
    if store.decisions_by_slot(run) and store.override is None:
        with suppress(StoreError):
            ensure_drawn(store, [run])
    found = result_of(store.state(run), store.baseline(run), store.decisions_by_slot(run), current or {})
    return replace(found, notes=[*found.notes, *conflicts(store), *_from_ceilings(store, run)])


def _from_ceilings(store: OpenStore, run: str) -> list[str]:
    ceilings = [name for name, stored in store.runs.items() if stored.run.subject.get("arm") == "ceiling"]
    return [note for name in ceilings for note in ceiling_notes(store.state(name), store.judged_run(run))]


def the_run(store: OpenStore, run: str | None, asker: str) -> str:
    """The one run that an exit code or a published result can stand for."""
    runs = chosen_runs(store, run)
    scored = [name for name in runs if store.run(name).run.role == "scored"] or runs
    candidates = [name for name in scored if not store.policy(name).is_baseline(name)] or scored
    if len(candidates) > 1:
        raise RehearError(f"{asker} needs --run, as the store has several scored runs: {first_few(candidates, 10)}.")
    return candidates[0]


def series(store: OpenStore, run: str) -> list[str]:
    """The runs under the same policy that share a check with this one."""
    judged_run = store.judged_run(run)
    alike = (name for name in store.runs if store.policy(name) == judged_run.policy)
    return [
        name for name in alike if name == run or store.judged_run(name).by_check.keys() & judged_run.by_check.keys()
    ]


def history(store: OpenStore, run: str) -> list[PastRun]:
    return history_of([(store.state(name), store.baseline(name)) for name in series(store, run)])


def queue(store: OpenStore, run: str | None = None) -> Iterator[dict[str, Any]]:
    """The undecided judgements, in review order."""
    runs = chosen_runs(store, run)
    ensure_drawn(store, runs)
    for name in runs:
        state = store.state(name)
        ordered = review_order(state)
        items = store.runs_file.items(store.run(name).id, [slot for slot, _ in ordered])
        for slot, why in ordered:
            yield queue_entry_json(items[slot], state.judged_run.place(slot), why)


def import_notes(store: OpenStore, run: str) -> list[str]:
    """What was assumed in reading a run, and where its source contradicts itself."""
    return [*notes_on(store.judged_run(run)), *source_mismatches(recount(store.state_alone(run)))]


def reviewable(store: OpenStore, wanted: list[str]) -> list[str]:
    """Those of some runs (or of all) that have judgements. If none has, the error says why."""
    runs = wanted or chosen_runs(store, None)
    found = [name for name in runs if store.judged_run(name).slots]
    if not found:
        raise RehearError(
            "Nothing to review. " + " ".join(f"{name}: {why_empty(store.judged_run(name))}." for name in runs[:5])
        )
    return found
