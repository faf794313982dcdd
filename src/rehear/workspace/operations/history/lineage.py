"""Finding a run's earlier versions: those under its own name, and other runs that hold its transcripts.

Transcripts are told apart by their wording alone, so that renaming a case or adding a space makes no new run.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from rehear.model.identity import wording_id
from rehear.model.ledger import EarlierVersion
from rehear.workspace.operations.earlier_versions import lost_since, version_of, witnesses_of
from rehear.workspace.state.open_store import OpenStore

_NEARLY_ALL = Fraction(9, 10)


class Relative(NamedTuple):
    """An earlier version of a run, or a run of much the same cases."""

    version: EarlierVersion
    is_same_run: bool
    """If not, something else was tested, so only what the suite has lost is held against the run."""


@dataclass
class Lineage:
    run: str
    wordings: dict[tuple[str, int], str]
    """The `wording_id` of each of the run's trials that has output, by its case and repeat."""
    names: set[str]
    """The run's own name, and those of the runs that are the same run."""
    relatives: list[Relative] = field(default_factory=list)
    other_runs: list[EarlierVersion] = field(default_factory=list)
    """Runs of other transcripts that once stood under its name."""

    @cached_property
    def case_of_wording(self) -> dict[str, str]:
        return {wording: case for (case, _), wording in self.wordings.items()}

    @property
    def since(self) -> str:
        """When the last of those other runs was replaced. What people did before that was not about this run."""
        return max((version.time for version in self.other_runs), default="")


def lineage_of(store: OpenStore, run: str) -> Lineage:
    own = store.run(run)
    trials = store.runs_file.trials(own.id)
    wordings = {(trial.case, trial.repeat): wording_id(trial) for trial in trials if trial.has_output}
    lineage = Lineage(run, wordings, names={run})
    for other, share in _runs_sharing(store, lineage):
        is_same_run = share == 1 or (share >= _NEARLY_ALL and other.subject == own.run.subject)
        if is_same_run:
            lineage.names.add(other.run)
        lineage.relatives.append(Relative(other, is_same_run))
    for version in sorted(store.ledger.every(EarlierVersion), key=lambda version: (version.time, version.id)):
        is_counted_above = version.removed and version.run != run
        if version.run in lineage.names and not is_counted_above:
            _place(store, version, lineage)
    return lineage


def _runs_sharing(store: OpenStore, lineage: Lineage) -> Iterator[tuple[EarlierVersion, Fraction]]:
    """Yield each other run, stored or removed, that has over half of a run's transcripts, and that share."""
    runs_file, own = store.runs_file, store.run(lineage.run)
    mine = lineage.case_of_wording.keys()
    own_evidence = set(runs_file.evidence(own.id))
    for name, other in store.runs.items():
        # Reading all of a run is slow, so a few of its trials must first suggest that it is worth it.
        if name == lineage.run or (
            own_evidence.isdisjoint(runs_file.evidence(other.id)) and mine.isdisjoint(witnesses_of(runs_file, other))
        ):
            continue
        if 2 * (shared := len(mine & set(map(wording_id, runs_file.trials(other.id))))) > len(mine):
            # It is still there, so it dates from the last decision on it.
            last = max((made.time for made in store.ledger.decisions if made.place.run == name), default="")
            lost = lost_since(runs_file, other, own.run, version_of(runs_file, own))
            version = lost[0] if lost else EarlierVersion(time="", run=name, subject=other.run.subject)
            yield version.changed(time=last), Fraction(shared, len(mine))
    for version in store.ledger.every(EarlierVersion):
        shared = len(mine & {trial.wording for trial in version.lost.trials})
        if version.removed and version.run != lineage.run and 2 * shared > len(mine):
            yield version, Fraction(shared, len(mine))


def _place(store: OpenStore, version: EarlierVersion, lineage: Lineage) -> None:
    """Add a version that stood under one of the run's names, as the same run or as another."""
    mine, cases = lineage.case_of_wording, store.judged_run(lineage.run).case_numbers
    kept = sum(witness in mine for witness in version.witnesses)
    is_of_this_suite = kept > 0 or any(trial.case in cases for trial in version.lost.trials)
    if version.subject == store.run(lineage.run).run.subject:
        decisions = store.ledger.decisions
        is_same_run = is_of_this_suite or any(
            made.place.run == version.run and made.time < version.time for made in decisions
        )
    else:
        was_played_again = any(
            (trial.case, trial.repeat) in lineage.wordings and trial.wording not in mine
            for trial in version.lost.trials
        )
        is_same_run = kept > 0 and (not was_played_again or kept >= _NEARLY_ALL * len(version.witnesses))
    if not is_same_run:
        lineage.other_runs.append(version)
    if is_same_run or is_of_this_suite:
        lineage.relatives.append(Relative(version, is_same_run))
