"""Which runs a command is about."""

from rehear.model.errors import RehearError
from rehear.review.ungraded import unchecked_trials
from rehear.scoring.reports.notes import why_empty
from rehear.workspace.state.open_store import OpenStore


def chosen_runs(store: OpenStore, run: str | None) -> list[str]:
    """Return the run that the user named, or else every run."""
    if run is not None:
        return [store.run(run).run.name]
    if not store.runs:
        raise RehearError("The store has no runs. Import some with `rehear import PATH`; any decisions are kept.")
    return list(store.runs)


def reviewable(store: OpenStore, wanted: list[str]) -> list[str]:
    """Return those of some runs, or of all, that have judgements or transcripts to label. Else the error says why."""
    runs = wanted or chosen_runs(store, None)
    with_judgements = [name for name in runs if store.judged_run(name).slots]
    to_label = [name for name in runs if name not in with_judgements and unchecked_trials(store.judged_run(name))]
    if not with_judgements and not to_label:
        reasons = " ".join(f"{name}: {why_empty(store.judged_run(name))}." for name in runs[:5])
        raise RehearError(f"Nothing to review. {reasons}")
    return with_judgements + to_label
