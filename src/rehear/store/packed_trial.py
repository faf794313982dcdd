"""A trial made ready for the runs file. Packing is most of the work of storing one, and needs no open file."""

import json
from collections.abc import Sequence
from typing import NamedTuple

from rehear.files.compression import compressed
from rehear.model.identity import earlier_evidence_ids, evidence_id
from rehear.model.newer_records import trial_needs_release_3
from rehear.model.records import Check, Trial
from rehear.store import codec


class PackedTrial(NamedTuple):
    """What the tables hold of a trial, but for the numbers that its run gives its checks."""

    case: str
    repeat: int
    evidence: str
    checks: tuple[Check, ...]
    """The check of each grade."""
    summary: codec.UnnumberedSummary
    body: str
    record: bytes
    earlier_texts: str
    needs_release_3: bool


def packed(trial: Trial, run: str, earlier_texts: Sequence[str] = ()) -> PackedTrial:
    """Return a trial packed for the run that is stored under this name."""
    if trial.earlier_transcripts:
        trial = trial.model_copy(update={"earlier_evidence": earlier_evidence_ids(trial, run)})
    texts = earlier_texts or _only_in_earlier_transcripts(trial)
    return PackedTrial(
        case=trial.case,
        repeat=trial.repeat,
        evidence=evidence_id(trial, run),
        checks=tuple([grade.check for grade in trial.grades]),
        summary=codec.unnumbered_summary(trial),
        body=codec.pack_body(trial),
        record=compressed(trial.record) if trial.record else b"",
        earlier_texts=json.dumps(texts, ensure_ascii=False) if texts else "",
        needs_release_3=trial_needs_release_3(trial),
    )


def packs_alike_in_any_run(trial: Trial) -> bool:
    """Tell whether it is certain that no hash of a trial holds its run's name."""
    return trial.has_output and not trial.earlier_transcripts


def _only_in_earlier_transcripts(trial: Trial) -> list[str]:
    if not trial.earlier_transcripts:
        return []
    earlier = {text for transcript in trial.earlier_transcripts for text in transcript.texts()}
    return sorted(earlier.difference(trial.transcript.texts()))
