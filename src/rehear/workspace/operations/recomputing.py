"""Computing a published result from its own trials, ledger and policy.

Publishing and verifying both do it here, in an empty store, so that nothing outside the zip can play a part.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from rehear.documents.published_result import LEDGER, PAGE, RESULT, SAMPLE, TRIALS, PublishedResult
from rehear.documents.result_json import result_json
from rehear.files.json_data import exported_json
from rehear.model.disclosures import Disclosure
from rehear.model.errors import InputError
from rehear.model.ledger import Exclusion
from rehear.model.records import Origin, Trial
from rehear.model.strays import PUBLISHED
from rehear.publish.certified import FORMATS, as_written
from rehear.review.bitsets import BitSet
from rehear.review.run_state import RunState
from rehear.scoring.reports.result import RunResult
from rehear.workspace.operations import reporting
from rehear.workspace.operations.disclosing import disclosures_of
from rehear.workspace.operations.importer import Importer
from rehear.workspace.operations.published_page import page_of
from rehear.workspace.state.open_store import OpenStore


class Recomputed(NamedTuple):
    result: RunResult
    disclosures: list[Disclosure]
    files: dict[str, bytes]
    """result.json, sample.json and index.html."""


def recompute(published: PublishedResult) -> Recomputed:
    """Return what a result's trials, ledger and policy come to, by the methods of its format."""
    with opened(published) as store:
        return recompute_in(store, published)


@contextmanager
def opened(published: PublishedResult) -> Iterator[OpenStore]:
    """Yield a scratch store that holds a result's trials, ledger and policy, and nothing else."""
    methods_version = FORMATS[published.manifest.rehear_result].methods_version
    with TemporaryDirectory() as folder, OpenStore(Path(folder), create=True, methods_version=methods_version) as store:
        _fill(store, published)
        yield store


def recompute_in(store: OpenStore, published: PublishedResult) -> Recomputed:
    """Do what `recompute` does, in the store that `opened` gave for this result."""
    manifest = published.manifest
    result_format = FORMATS[manifest.rehear_result]
    result = reporting.result(store, manifest.run)
    if not result_format.has_win_rates:
        result = replace(result, preferences=[])
    disclosures = disclosures_of(store, result, published)
    figures = result_json(result) | {"disclosures": [disclosure._asdict() for disclosure in disclosures]}
    files = {
        RESULT: exported_json(as_written(figures, result_format.result), 1),
        SAMPLE: exported_json(_sample_json(store.state(manifest.run))),
        PAGE: page_of(store, manifest, result, disclosures),
    }
    return Recomputed(result, disclosures, {name: text.encode() for name, text in files.items()})


def _fill(store: OpenStore, published: PublishedResult) -> None:
    as_counted = FORMATS[published.manifest.rehear_result].as_counted
    records = (
        as_counted(record) if isinstance(record, Trial) else record.model_copy(update={"source_id": PUBLISHED})
        for record in published.records()
    )
    with store.runs_file.writing():
        Importer(store).write(records, Origin(path="", key="", format="", digest=""), Path(TRIALS))
    store.append(published.entries())
    version = published.manifest.rehear_result
    # Such a format certifies no list of exclusions, so they would move its figures unseen.
    if store.ledger.every(Exclusion) and not FORMATS[version].has_exclusions:
        raise InputError(LEDGER, f"it holds an exclusion, which a result of format {version} cannot")
    store.policy_override = published.policy()
    # Without its draw a run would be given a fresh one, and the sample could not be checked.
    if not all(store.ledger.draws(run) for run in (published.manifest.run, *store.runs)):
        raise InputError(LEDGER, "a run's draw is missing")


def _sample_json(state: RunState) -> dict[str, list[list[str | int]]]:
    def places(slots: BitSet) -> list[list[str | int]]:
        in_order = map(state.judged_run.place, state.plan.order.sorted(slots))
        return [[place.case, place.repeat, place.check] for place in in_order]

    return {
        "sampled_passes": places(state.plan.sample & state.judged_run.passes),
        "fails": places(state.fails),
        "overturned_fails": places(state.overturned & state.judged_run.fails),
    }
