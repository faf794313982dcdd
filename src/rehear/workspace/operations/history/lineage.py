"""Finding a run's earlier versions: those under its own name, and other runs that hold its transcripts."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from rehear.model.ledger import EarlierVersion
from rehear.workspace.operations.earlier_versions import lost_since, version_of
from rehear.workspace.state.open_store import OpenStore


class Relative(NamedTuple):
    """An earlier version of a run, or a run of much the same cases."""

    version: EarlierVersion
    is_same_run: bool
    """If not, something else was tested, so only what the suite has lost is held against the run."""


@dataclass
class Lineage:
    names: set[str]
    """The run's own name, and those of the runs that hold every one of its transcripts."""
    relatives: list[Relative] = field(default_factory=list)
    other_runs: list[EarlierVersion] = field(default_factory=list)
    """Runs of other transcripts that once stood under its name."""

    @property
    def since(self) -> str:
        """When the last of those other runs was replaced. What people did before that was not about this run."""
        return max((version.time for version in self.other_runs), default="")


def lineage_of(store: OpenStore, run: str) -> Lineage:
    summaries = list(store.runs_file.trial_summaries(store.run(run).id))
    every_id = {one for trial in summaries for one in (trial.evidence, *trial.earlier_evidence)}
    # A trial with no output is hashed with its run's name, so no other run can hold it.
    transcripts = {trial.evidence for trial in summaries if trial.has_output}
    lineage = Lineage({run})
    for name, version, shared in _runs_sharing(store, run, transcripts):
        holds_all = shared == len(transcripts)
        if holds_all:
            lineage.names.add(name)
        if version:
            lineage.relatives.append(Relative(version, holds_all))
    cases = {trial.case for trial in summaries}
    for version in sorted(store.ledger.every(EarlierVersion), key=lambda version: (version.time, version.id)):
        is_counted_above = version.removed and version.run != run
        if version.run in lineage.names and not is_counted_above:
            _place(store, run, version, lineage, every_id, cases)
    return lineage


def _runs_sharing(
    store: OpenStore, run: str, transcripts: set[str]
) -> Iterator[tuple[str, EarlierVersion | None, int]]:
    """Yield each other run, stored or removed, with over half of some transcripts: what it has more, and how many."""
    runs_file, own = store.runs_file, store.run(run)
    for name, other in store.runs.items():
        if name != run and 2 * (shared := len(transcripts.intersection(runs_file.evidence(other.id)))) > len(
            transcripts
        ):
            lost = lost_since(runs_file, other, own.run, version_of(runs_file, own))
            # It is still there, so it dates from the last decision on it.
            last = max((made.time for made in store.ledger.decisions if made.place.run == name), default="")
            yield name, lost[0].changed(time=last) if lost else None, shared
    for version in store.ledger.every(EarlierVersion):
        if version.removed and version.run != run:
            shared = len(transcripts.intersection(trial.evidence for trial in version.lost.trials))
            if 2 * shared > len(transcripts):
                yield version.run, version, shared


def _place(
    store: OpenStore, run: str, version: EarlierVersion, lineage: Lineage, evidence: set[str], cases: set[str]
) -> None:
    """Add a version that stood under one of the run's names, as the same run or as another."""
    kept = sum(witness in evidence for witness in version.witnesses)
    is_of_this_suite = kept > 0 or any(trial.case in cases for trial in version.lost.trials)
    was_reviewed = any(made.place.run == version.run and made.time < version.time for made in store.ledger.decisions)
    has_same_subject = version.subject == store.run(run).run.subject
    is_same_run = 2 * kept > len(version.witnesses) or (has_same_subject and (is_of_this_suite or was_reviewed))
    if not is_same_run:
        lineage.other_runs.append(version)
    if is_same_run or is_of_this_suite:
        lineage.relatives.append(Relative(version, is_same_run))
