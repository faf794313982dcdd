"""Publishing a result and verifying one. Both compute it the same way: from the bundle alone, in an empty store."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from rehear import __version__
from rehear.documents import published_result
from rehear.documents.ledger_file import ledger_text
from rehear.documents.published_result import (
    LEDGER,
    MANIFEST,
    PAGE,
    POLICY,
    RESULT,
    SAMPLE,
    SIGNATURE,
    TRIALS,
    Manifest,
    PublishedResult,
)
from rehear.documents.result_json import result_json
from rehear.documents.run_file import to_line
from rehear.files import yaml_file
from rehear.files.archive import is_zip
from rehear.files.atomic import replacing
from rehear.files.json_data import dump_json
from rehear.model.errors import InputError, RehearError
from rehear.model.ledger import Entry, now
from rehear.model.records import Origin
from rehear.present.verdict import not_held
from rehear.publish import differences, signing
from rehear.publish.page import MOST_EXHIBITS, Exhibit, published_page
from rehear.publish.privacy import public_run, public_trial
from rehear.review.bitsets import BitSet, slots_of
from rehear.scoring.reports.result import RunResult
from rehear.scoring.reports.result import version_differences as other_versions
from rehear.workspace.operations import reporting
from rehear.workspace.operations.importing import Importer
from rehear.workspace.operations.sampling import ensure_drawn
from rehear.workspace.state.open_store import OpenStore


def publish(
    store: OpenStore, run: str, target: Path, *, key: Path | None = None, transcripts: bool = True
) -> RunResult:
    store.refuse_to_overwrite(target)
    policy, baseline = store.policy(run), store.baseline_name(run)
    compares = any(gate.measure == "drop" for gate in policy.gates)
    runs = [run, baseline] if baseline and compares else [run]
    ensure_drawn(store, runs)
    lines: list[dict[str, Any]] = []
    entries: dict[str, Entry] = {}
    for name in runs:
        stored = store.run(name)
        lines.append(to_line(public_run(stored.run), name))
        lines += (to_line(public_trial(trial, name, transcripts), name) for trial in store.runs_file.trials(stored.id))
        decisions = (decision for made in store.decisions_by_slot(name).values() for decision in made)
        entries |= {entry.id: entry for entry in (store.draw(name), *decisions)}
    named = run if policy.is_baseline(run) else (baseline or policy.baseline_of(run)) if compares else None
    policy = policy.model_copy(update={"runs": (), "map": {}, "baseline": named})
    files = {
        TRIALS: "".join(dump_json(line) + "\n" for line in lines).encode(),
        LEDGER: ledger_text(entries.values()).encode(),
        POLICY: yaml_file.dump(policy.model_dump(mode="json", exclude_defaults=True)).encode(),
    }
    trials = published_result.trial_digests(files[TRIALS])
    manifest = Manifest(
        rehear_result=published_result.VERSION,
        rehear=__version__,
        run=run,
        published=now(),
        transcripts=transcripts,
        files={},
        trials=trials,
    )
    result, derived = _recompute(PublishedResult(target, manifest, files, 0))
    files |= derived
    manifest = manifest.model_copy(
        update={"files": {name: published_result.digest(data) for name, data in files.items()}}
    )
    signed = {MANIFEST: manifest.model_dump_json(indent=1).encode()}
    if key:
        signed[SIGNATURE] = signing.sign(signed[MANIFEST], key)
    with replacing(target) as scratch:
        published_result.pack(scratch, signed | files)
    return result


def _recompute(bundle: PublishedResult) -> tuple[RunResult, dict[str, bytes]]:
    """The result, sample and page that a bundle's trials, ledger and policy come to."""
    with TemporaryDirectory() as folder, OpenStore(Path(folder), create=True) as store:
        with store.runs_file.writing():
            Importer(store).write(bundle.records(), Origin(path="", key="", format="", digest=""), Path(TRIALS))
        store.append(bundle.entries())
        store.override, run = bundle.policy(), bundle.manifest.run
        if not all(store.draws(name) for name in (run, *store.runs)):
            raise InputError(LEDGER, "a run's draw is missing")
        result, state = reporting.result(store, run), store.state(run)

        def places(slots: BitSet) -> list[list[str | int]]:
            return [[p.case, p.repeat, p.check] for p in map(state.judged_run.place, state.plan.order.sorted(slots))]

        def exhibits() -> Iterator[Exhibit]:
            for slot in slots_of(state.fails | state.overturned)[:MOST_EXHIBITS]:
                outcome = "overturned to " * (state.overturned >> slot & 1) + (state.value(slot) or "")
                yield Exhibit(
                    store.trial(run, slot), state.judged_run.check(slot).name, outcome, state.answers.at(slot).live
                )

        sample = {
            "sampled_passes": places(state.plan.sample & state.judged_run.passes),
            "fails": places(state.fails),
            "overturned_fails": places(state.overturned & state.judged_run.fails),
        }
        page = published_page(result, bundle.manifest.published, exhibits())
        return result, {
            RESULT: dump_json(result_json(result), 1).encode(),
            SAMPLE: dump_json(sample).encode(),
            PAGE: page.encode(),
        }


@dataclass
class Verification:
    problems: list[str] = field(default_factory=list)
    """Empty if the result holds."""
    remarks: list[str] = field(default_factory=list)
    signed_by: str | None = None
    result: RunResult | None = None


def verify(path: Path, key: Path | None = None, subject: Mapping[str, str] | None = None) -> Verification:
    if not is_zip(path):
        raise InputError(path, "it is not a published result, which is a zip")
    if key:
        signing.public_keys(key)
    found = Verification()
    try:
        bundle = PublishedResult.open(path)
    except InputError as error:
        found.problems.append(str(error))
        return found
    _check_signature(bundle, key, found)
    found.problems += bundle.tampering()
    if not bundle.files.keys() >= {TRIALS, LEDGER, POLICY, SAMPLE, RESULT, PAGE}:
        return found
    try:
        found.result, derived = _recompute(bundle)
        same_version = bundle.manifest.rehear == __version__
        for name in (SAMPLE, RESULT):
            stated, again = bundle.json(name), json.loads(derived[name])
            # A later version may add figures, but never lacks these.
            needed = (
                again
                if same_version
                else {key: None for key in again if key in ("verdict", "provisional", "gates", "counts", "fails")}
            )
            found.problems += (
                f"in {name}, {said}"
                for said in (*differences.differences(stated, again), *differences.missing(stated, needed))
            )
    except RehearError as error:
        found.problems.append(str(error))
        return found
    if not same_version:
        found.remarks.append(
            f"Published by rehear {bundle.manifest.rehear}: {PAGE} was checked by digest only. Trust the figures below."
        )
    elif not found.problems and derived[PAGE] != bundle.files[PAGE]:
        found.problems.append(f"{PAGE} is not the page that this result gives")
    if differs := other_versions(found.result.subject, subject or {}):
        found.problems.append(f"the result does not hold for {not_held(found.result.subject, differs)}")
    found.remarks += ["Transcripts are withheld; only their digests are here."] * (not bundle.manifest.transcripts)
    return found


def _check_signature(bundle: PublishedResult, key: Path | None, found: Verification) -> None:
    if SIGNATURE not in bundle.files:
        (found.problems if key else found.remarks).append("The result is unsigned, so nothing shows who made it.")
        return
    found.signed_by = signing.signer(bundle.files[MANIFEST], bundle.files[SIGNATURE], key)
    if found.signed_by and key:
        found.remarks.append(f"Signed by the key you gave, {found.signed_by}.")
    elif found.signed_by:
        found.remarks.append(f"Signed by {found.signed_by}, which anyone could own. Check it with --key.")
    elif other := signing.signer(bundle.files[MANIFEST], bundle.files[SIGNATURE], None):
        found.problems.append(f"the signature is not from the key you gave, but from {other}")
    else:
        found.problems.append(f"the signature does not match: {MANIFEST} or the signature was changed")
