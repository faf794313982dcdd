"""Results, history and the queue of an open store, for the command line, the app and the Python API."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from rehear.documents.result_json import queue_entry_json
from rehear.model.errors import RehearError, StoreError
from rehear.model.text import first_few
from rehear.review.audit.auditor import Cost
from rehear.review.queue import review_order
from rehear.scoring.reports.compare import Comparison, compare
from rehear.scoring.reports.history import PastRun, history_of
from rehear.scoring.reports.notes import ceiling_notes
from rehear.scoring.reports.result import RunResult, result_of
from rehear.workspace.operations.choosing_runs import chosen_runs
from rehear.workspace.operations.provenance import provenance_of
from rehear.workspace.operations.related_runs import ceilings_of, series
from rehear.workspace.operations.sampling import conflicts, ensure_drawn
from rehear.workspace.operations.seen_answers import seen_answers
from rehear.workspace.operations.settling import advance_audits, cost_of_settling
from rehear.workspace.operations.tagging import modes_in
from rehear.workspace.operations.team.roles import with_roles
from rehear.workspace.state.open_store import OpenStore


def the_run(store: OpenStore, run: str | None, asker: str) -> str:
    """Return the one run that an exit code or a published result can stand for. `asker` is for the error."""
    runs = chosen_runs(store, run)
    scored = [name for name in runs if store.run(name).run.role == "scored"] or runs
    candidates = [name for name in scored if not store.policy(name).is_baseline(name)] or scored
    if len(candidates) > 1:
        raise RehearError(f"{asker} needs --run, as the store has several scored runs: {first_few(candidates, 10)}.")
    return candidates[0]


def result(
    store: OpenStore, run: str, current: Mapping[str, str] | None = None, *, hidden_ceilings: Collection[str] = ()
) -> RunResult:
    """Return a run's whole result. `current` gives the model and versions that the reader cares about."""
    _draw_where_decided(store, [run])
    advance_audits(store)
    own_result = result_of(store.state(run), store.baseline(run), store.decisions_by_slot(run), current or {})
    notes = [*own_result.notes, *conflicts(store)]
    for ceiling in ceilings_of(store, run):
        if ceiling not in hidden_ceilings:
            notes += ceiling_notes(store.state(ceiling), store.judged_run(run))
    return replace(
        own_result,
        notes=notes,
        people=with_roles(store, run, own_result.people),
        cost=_cost(store, own_result),
        provenance=provenance_of(store, run),
        modes=modes_in(store, run),
        seen_answers=seen_answers(store, run),
    )


def results(store: OpenStore, runs: list[str], current: Mapping[str, str] | None = None) -> list[RunResult]:
    """Return the whole result of each of some runs."""
    # In one go, as every run's state is looked over after a draw.
    _draw_where_decided(store, runs)
    return [result(store, run, current) for run in runs]


def _draw_where_decided(store: OpenStore, runs: list[str]) -> None:
    # Until something is decided, no figure depends on the seed, so the choice of one stays open.
    if store.policy_override is None:
        with suppress(StoreError):
            ensure_drawn(store, [run for run in runs if store.decisions_by_slot(run)])


def _cost(store: OpenStore, own_result: RunResult) -> Cost | None:
    """Return what settling a run's gates would take, if an audit is under way or its queue is done."""
    is_next = own_result.audit or not own_result.counts.open
    is_open = any(not gate.settled for gate in own_result.gates)
    return cost_of_settling(store, own_result.run) if is_next and is_open else None


def comparison(store: OpenStore, before: str, after: str) -> Comparison:
    """Return what moved between two runs, and what settling it would take."""
    advance_audits(store)
    compared = compare(store.state(after), store.state(before))
    shift = compared.verdict.as_reviewed
    if compared.verdict.settled or not sum(shift) or before == after:
        return compared
    return replace(compared, verdict=replace(compared.verdict, cost=cost_of_settling(store, after, before)))


def history(store: OpenStore, run: str) -> list[PastRun]:
    """Return how each run of a run's series did, oldest first."""
    return history_of([(store.state(name), store.baseline(name)) for name in series(store, run)])


def queue(store: OpenStore, run: str | None = None) -> Iterator[dict[str, Any]]:
    """Yield the undecided judgements in review order, as `rehear queue --json` gives them."""
    runs = chosen_runs(store, run)
    ensure_drawn(store, runs)
    advance_audits(store)
    for name in runs:
        state = store.state(name)
        ordered = review_order(state)
        items = store.runs_file.items(store.run(name).id, [slot for slot, _ in ordered])
        for slot, why in ordered:
            yield queue_entry_json(items[slot].current, state.judged_run.place(slot), why)
