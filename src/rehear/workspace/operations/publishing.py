"""Publishing one run's result as a zip that can be verified without the store."""

from pathlib import Path

from rehear import __version__
from rehear.documents.ledger_file import ledger_text
from rehear.documents.published_result import (
    LEDGER,
    MANIFEST,
    POLICY,
    SIGNATURE,
    TRIALS,
    VERSION,
    Manifest,
    PublishedResult,
    digest,
    pack,
    trial_digests,
)
from rehear.documents.run_file import to_line
from rehear.files import yaml_file
from rehear.files.atomic import replacing
from rehear.files.json_data import dump_json
from rehear.model.ledger import Entry, now
from rehear.model.policy import Policy
from rehear.publish import signing
from rehear.publish.privacy import public_run, public_trial
from rehear.scoring.gates.measures import needs_baseline
from rehear.scoring.reports.result import RunResult
from rehear.workspace.operations.recomputing import recompute
from rehear.workspace.operations.sampling import ensure_drawn
from rehear.workspace.state.open_store import OpenStore


def publish(
    store: OpenStore, run: str, target: Path, *, key: Path | None = None, transcripts: bool = True
) -> RunResult:
    """Write a run's result, signed with an SSH `key` if one is given. Its baseline goes in only if a gate needs it."""
    store.refuse_to_overwrite(target)
    baseline = store.baseline_name(run)
    runs = [run, baseline] if baseline and _compares(store.policy(run)) else [run]
    ensure_drawn(store, runs)
    files = {
        TRIALS: _trials_text(store, runs, transcripts).encode(),
        LEDGER: ledger_text(_entries(store, runs)).encode(),
        POLICY: yaml_file.dump(_policy_alone(store, run).model_dump(mode="json", exclude_defaults=True)).encode(),
    }
    manifest = Manifest(
        rehear_result=VERSION,
        rehear=__version__,
        run=run,
        published=now(),
        transcripts=transcripts,
        files={},
        trials=trial_digests(files[TRIALS]),
    )
    recomputed = recompute(PublishedResult(manifest, files))
    files |= recomputed.files
    manifest = manifest.model_copy(update={"files": {name: digest(data) for name, data in files.items()}})
    signed = {MANIFEST: manifest.model_dump_json(indent=1).encode()}
    if key:
        signed[SIGNATURE] = signing.sign(signed[MANIFEST], key)
    with replacing(target) as scratch:
        pack(scratch, signed | files)
    return recomputed.result


def _compares(policy: Policy) -> bool:
    return any(map(needs_baseline, policy.gates))


def _trials_text(store: OpenStore, runs: list[str], transcripts: bool) -> str:
    lines = []
    for run in runs:
        stored = store.run(run)
        lines.append(to_line(public_run(stored.run), run))
        lines += (to_line(public_trial(trial, run, transcripts), run) for trial in store.runs_file.trials(stored.id))
    return "".join(dump_json(line) + "\n" for line in lines)


def _entries(store: OpenStore, runs: list[str]) -> list[Entry]:
    """Return the runs' draws and the decisions about them, each once."""
    entries: list[Entry] = []
    for run in runs:
        entries.append(store.draw(run))
        for decisions in store.decisions_by_slot(run).values():
            entries += decisions
    return list({entry.id: entry for entry in entries}.values())


def _policy_alone(store: OpenStore, run: str) -> Policy:
    """Return a run's policy with nothing in it about other runs or the source, but a baseline that it needs."""
    policy = store.policy(run)
    baseline: str | None = None
    if policy.is_baseline(run):
        # It names itself, so that its `drop` gates stay out of its verdict.
        baseline = run
    elif _compares(policy):
        baseline = store.baseline_name(run) or policy.baseline_of(run)
    return policy.model_copy(update={"runs": (), "map": {}, "baseline": baseline})
