"""Publishing one run's result as a zip that can be verified without the store."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from rehear import __version__
from rehear.documents.ledger_file import ledger_text
from rehear.documents.published_result import (
    HISTORY,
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
from rehear.files.json_data import exported_json
from rehear.model.disclosures import Disclosure
from rehear.model.ledger import Decision, Entry, Exclusion, now
from rehear.model.records import Check, Trial
from rehear.model.scale import BINARY, Scale
from rehear.model.text import count, escaped, first_few, one_line
from rehear.publish import signing
from rehear.publish.privacy import public_run, public_trial
from rehear.publish.withholding import Withholder
from rehear.review.judged_run import JudgedRun
from rehear.review.scales import complete_scales
from rehear.scoring.reports.result import RunResult
from rehear.workspace.operations.commitments import commitment_entries
from rehear.workspace.operations.deciding import reviewer_name
from rehear.workspace.operations.history import history_of
from rehear.workspace.operations.history.policies import compares, published_policy
from rehear.workspace.operations.output_files import ZIP, refuse_other_extension
from rehear.workspace.operations.recomputing import recompute
from rehear.workspace.operations.sampling import ensure_drawn
from rehear.workspace.operations.settling import advance_audits
from rehear.workspace.state.exclusions import StoredTests
from rehear.workspace.state.named_files import published_under_shown_name, with_own_ids
from rehear.workspace.state.open_store import OpenStore

_LONGEST_NAME = 60


class Published(NamedTuple):
    """What was published."""

    result: RunResult
    disclosures: list[Disclosure]
    quoting_names: list[str]
    """In a result without transcripts: the names of cases and checks, and the like, that quote one and had to stay."""

    @property
    def warning(self) -> str:
        """What the publisher should look at before sending it, or nothing."""
        if not self.quoting_names:
            return ""
        examples = first_few(repr(one_line(name, _LONGEST_NAME)) for name in self.quoting_names)
        return (
            f"The zip holds {count(len(self.quoting_names), 'name')} with words from a transcript: {examples}. "
            "The sample and the gates depend on the names of cases and checks, so they stay. "
            "Read them before you send it."
        )


def publish(
    store: OpenStore,
    run: str,
    target: Path,
    *,
    key: Path | None = None,
    transcripts: bool = True,
    publisher: str | None = None,
) -> Published:
    """Write a run's result, signed with an SSH `key` if one is given. Its baseline goes in only if a gate needs it."""
    store.refuse_to_overwrite(target)
    refuse_other_extension(target, ZIP)
    baseline = store.baseline_name(run)
    runs = [run, baseline] if baseline and compares(store.policy(run)) else [run]
    ensure_drawn(store, runs)
    advance_audits(store)
    decisions = _decisions(store, runs)
    exclusions = list({entry.id: entry for name in runs for entry in store.judged_run(name).exclusions}.values())
    withholder = None if transcripts else _withholder(store, runs, [*decisions, *exclusions])
    if withholder:
        decisions = withholder.decisions(decisions)
        exclusions = [withholder.exclusion(entry, _excluded_evidence(store, runs, entry)) for entry in exclusions]
    elif any(store.names.stored(name) != name for name in runs):
        # A renamed run's trial that holds nothing reads as withheld, so its test can be told only by its hash.
        exclusions = [_with_evidence(entry, _excluded_evidence(store, runs, entry)) for entry in exclusions]
    files = {
        TRIALS: _trials_text(store, runs, withholder).encode(),
        LEDGER: ledger_text(
            with_own_ids(
                [
                    *map(store.draw, runs),
                    *_audit_entries(store, run),
                    *commitment_entries(store, run),
                    *decisions,
                    *exclusions,
                ]
            )
        ).encode(),
        POLICY: yaml_file.dump(published_policy(store, run).model_dump(mode="json", exclude_defaults=True)).encode(),
        HISTORY: escaped(history_of(store, runs, withholder).model_dump_json(exclude_defaults=True, indent=1)).encode(),
    }
    manifest = Manifest(
        rehear_result=VERSION,
        rehear=__version__,
        run=run,
        published=now(),
        transcripts=transcripts,
        publisher=reviewer_name(publisher),
        signer=signing.identity(key).fingerprint if key else "",
        files={},
        trials=trial_digests(files[TRIALS]),
    )
    recomputed = recompute(PublishedResult(manifest, files))
    files |= recomputed.files
    manifest = manifest.model_copy(update={"files": {name: digest(data) for name, data in files.items()}})
    signed = {MANIFEST: escaped(manifest.model_dump_json(indent=1)).encode()}
    if key:
        signed[SIGNATURE] = signing.sign(signed[MANIFEST], key)
    with replacing(target) as scratch:
        pack(scratch, signed | files)
    return Published(recomputed.result, recomputed.disclosures, withholder.quoting_names if withholder else [])


def _audit_entries(store: OpenStore, run: str) -> list[Entry]:
    request = store.ledger.audits().get((run, ""))
    start = store.ledger.start_of(request) if request else None
    return [entry for entry in (request, start) if entry]


def _with_evidence(exclusion: Exclusion, evidence: set[str]) -> Exclusion:
    every = tuple(sorted(evidence.union(exclusion.test.evidence)))
    return exclusion.changed(test=exclusion.test.model_copy(update={"evidence": every}))


def _excluded_evidence(store: OpenStore, runs: list[str], exclusion: Exclusion) -> set[str]:
    """Return the `evidence_id` of each trial of an exclusion's case, in those of some runs that it applies to."""
    evidence: set[str] = set()
    for run in runs:
        judged_run = store.judged_run(run)
        if exclusion in judged_run.exclusions:
            evidence.update(StoredTests(store.runs_file, store.run(run).id, judged_run).evidence(exclusion.case))
    return evidence


def _trials(store: OpenStore, run: str) -> Iterator[Trial]:
    """Yield a run's trials. Each grade says if it was counted as `unfounded`, as releases differ on that."""
    run_id = store.run(run).id
    ranges = _ranges_to_state(store.judged_run(run))
    for trial, summary in zip(store.runs_file.trials(run_id), store.runs_file.trial_summaries(run_id), strict=True):
        grades = tuple(
            grade.model_copy(update={"unfounded": counted.unfounded, "check": ranges.get(grade.check, grade.check)})
            for grade, counted in zip(trial.grades, summary.grades, strict=True)
        )
        yield public_trial(published_under_shown_name(trial).model_copy(update={"grades": grades}))


def _ranges_to_state(judged_run: JudgedRun) -> dict[Check, Check]:
    """Return each check whose range was guessed without some stray score, and the same check stating that range.

    Whoever verifies the result guesses from every score, and so would come to another range.
    """
    as_verified, _ = complete_scales(judged_run.index, judged_run.columns, judged_run.policy, keep_strays=True)
    return {
        check: check.model_copy(update={"scale": (check.scale or BINARY).under(Scale(assumed=scale.bounds))})
        for check, scale, verified in zip(judged_run.index.checks, judged_run.scales, as_verified, strict=True)
        if scale != verified
    }


def _withholder(store: OpenStore, runs: list[str], said: list[Decision | Exclusion]) -> Withholder:
    """Return a withholder that has been through everything that is to be published."""
    withholder = Withholder(store.policy(runs[0]), map(store.draw, runs))
    said_by_case: dict[str, list[Decision | Exclusion]] = {}
    for entry in said:
        withholder.watch_reason(entry)
        said_by_case.setdefault(entry.case if isinstance(entry, Exclusion) else entry.place.case, []).append(entry)
    for run in runs:
        withholder.watch_run(public_run(store.run(run).run))
        for trial in _trials(store, run):
            withholder.watch_trial(trial)
    for run in runs:
        for trial in _trials(store, run):
            earlier_texts = store.runs_file.earlier_texts(store.run(run).id, trial.case, trial.repeat)
            withholder.read(trial, earlier_texts, said_by_case.get(trial.case, ()))
    return withholder


def _trials_text(store: OpenStore, runs: list[str], withholder: Withholder | None) -> str:
    """Return the runs as a run file."""
    lines = []
    for run in runs:
        record = public_run(store.run(run).run)
        lines.append(to_line(withholder.run(record) if withholder else record, run))
        for whole in _trials(store, run):
            trial = withholder.trial(whole, run) if withholder else whole
            lines.append(to_line(trial, run))
    return "".join(exported_json(line) + "\n" for line in lines)


def _decisions(store: OpenStore, runs: list[str]) -> list[Decision]:
    """Return the decisions about the runs, each once."""
    by_id = {
        decision.id: decision
        for run in runs
        for decisions in store.decisions_by_slot(run).values()
        for decision in decisions
    }
    return list(by_id.values())
