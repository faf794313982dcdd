"""Keeping in the ledger what a run loses when it is replaced or removed, so that publishing can disclose it."""

from collections.abc import Iterable, Sequence

from rehear.model.identity import wording_id
from rehear.model.ledger import EarlierVersion, now
from rehear.model.past import PastTrials
from rehear.model.records import Run
from rehear.review.index import TrialSummary
from rehear.review.losses import Version, as_past, losses
from rehear.store.run_writer import RunWriter
from rehear.store.runs import RunsFile, StoredRun
from rehear.workspace.state.open_store import OpenStore

MOST_JUDGEMENTS = 10_000
"""How many one entry keeps. The whole ledger is read whenever a store is opened."""
_WITNESSES = 32


def version_of(runs_file: RunsFile, stored: StoredRun) -> Version:
    return Version(runs_file.checks(stored.id), runs_file.trial_summaries(stored.id))


def lost_by_replacing(runs_file: RunsFile, old: StoredRun, run: Run, writer: RunWriter) -> list[EarlierVersion]:
    """Return the entry for what a run lacks that is being written in the place of an old one, if it lacks anything."""
    return lost_since(runs_file, old, run, Version(writer.checks, runs_file.trial_summaries(writer.id)))


def lost_since(runs_file: RunsFile, old: StoredRun, run: Run, later: Version) -> list[EarlierVersion]:
    """Return the entry for what a stored run has and a `later` one lacks, or no entry if that is nothing."""
    dropped: dict[int, TrialSummary] = {}
    changed: dict[int, TrialSummary] = {}
    for loss in losses(version_of(runs_file, old), later):
        trials = dropped if loss.kind == "dropped" else changed
        # One more than an entry keeps is enough to tell that it is not complete.
        if len(trials) <= MOST_JUDGEMENTS:
            trials[loss.was.row] = loss.was
    was = old.run
    expects_less = (
        not set(was.cases) <= set(run.cases)
        or not set(was.checks) <= set(run.checks)
        or (was.repeats or 0) > (run.repeats or 0)
    )
    is_renamed = not was.subject.items() <= run.subject.items()
    if not (dropped or changed or expects_less or is_renamed):
        return []
    entry = _entry(runs_file, old, (dropped | changed).values())
    gone = set(was.cases).difference(run.cases)
    expected = {"expected_cases": tuple(sorted(gone)[:MOST_JUDGEMENTS])}
    return [entry.changed(lost=entry.lost.model_copy(update=expected))]


def lost_by_removing(runs_file: RunsFile, old: StoredRun) -> EarlierVersion:
    """Return the entry for a whole run, which may be imported again with less in it."""
    return _entry(runs_file, old, runs_file.trial_summaries(old.id)).changed(removed=True)


def _entry(runs_file: RunsFile, old: StoredRun, trials: Iterable[TrialSummary]) -> EarlierVersion:
    kept: list[TrialSummary] = []
    judgements = 0
    for trial in trials:
        judgements += len(trial.grades) or 1
        if judgements > MOST_JUDGEMENTS:
            break
        kept.append(trial)
    past = as_past(runs_file.checks(old.id), kept)
    lost = PastTrials(
        checks=past.checks,
        trials=tuple(
            trial.model_copy(update={"wording": wording_id(runs_file.trial(old.id, trial.case, trial.repeat))})
            for trial in past.trials
        ),
        expected_cases=old.run.cases[:MOST_JUDGEMENTS],
        expected_checks=old.run.checks,
        expected_repeats=old.run.repeats,
    )
    return EarlierVersion(
        time=now(),
        run=old.run.name,
        subject=old.run.subject,
        lost=lost,
        is_complete=judgements <= MOST_JUDGEMENTS,
        witnesses=witnesses_of(runs_file, old),
    )


def witnesses_of(runs_file: RunsFile, stored: StoredRun) -> tuple[str, ...]:
    """Return the `wording_id`s of a random few of a run's trials."""
    return tuple(map(wording_id, runs_file.some_trials(stored.id, _WITNESSES)))


def remember(store: OpenStore, entries: Sequence[EarlierVersion]) -> None:
    """Add entries to the ledger before the runs file commits. If that then fails, they tell of no difference."""
    if entries:
        store.append(entries)
