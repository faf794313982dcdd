"""Gathering what the page of a published result shows."""

from collections.abc import Iterator

from rehear.documents.published_result import Manifest
from rehear.model.disclosures import Disclosure
from rehear.publish.certified import FORMATS
from rehear.publish.page import MOST_EXHIBITS, Exhibit, published_page
from rehear.review.bitsets import has, slots_of
from rehear.review.run_state import RunState
from rehear.scoring.reports.result import RunResult
from rehear.workspace.state.open_store import OpenStore


def page_of(store: OpenStore, manifest: Manifest, result: RunResult, disclosures: list[Disclosure]) -> str:
    """Return a result's index.html, from the scratch store that holds it."""
    exhibits = _exhibits(store, store.state(manifest.run))
    tells_settled = FORMATS[manifest.rehear_result].tells_settled
    return published_page(result, manifest.published, exhibits, tells_settled=tells_settled)


def _exhibits(store: OpenStore, state: RunState) -> Iterator[Exhibit]:
    for slot in slots_of(state.fails | state.overturned)[:MOST_EXHIBITS]:
        value = state.value(slot) or ""
        outcome = f"overturned to {value}" if has(state.overturned, slot) else value
        check = state.judged_run.check(slot).name
        yield Exhibit(store.trial(state.name, slot), check, outcome, state.answers.resolution(slot).live)
