"""The list of a store's runs: what each tested, and how far its review has come."""

from dataclasses import dataclass, field
from typing import Protocol

from rehear.scoring.reports.result import RunResult
from rehear.workspace.operations import reporting
from rehear.workspace.state.open_store import OpenStore


class Hiding(Protocol):
    """What a policy hides from the reviewer who asks for the list."""

    def title(self, run: str) -> str: ...

    def hides_figures(self, run: str) -> bool: ...

    def is_masked(self, run: str) -> bool: ...


@dataclass(frozen=True, kw_only=True)
class ListedRun:
    """One run. The names of its fields are the keys of `rehear runs --json`. What is hidden is None, or empty."""

    run: str
    former_names: list[str] = field(default_factory=list)
    date: str | None
    subject: dict[str, str] = field(default_factory=dict)
    role: str
    trials: int
    queued: int
    open: int
    """How many of the queued judgements are still to be decided."""
    verdict: str | None = None
    settled: bool | None = None
    provisional: bool | None = None
    source: str | None = None
    format: str
    hidden: list[str]
    """`verdict` and `names`, where a review that is not finished hides them."""


def list_runs(store: OpenStore, hiding: Hiding) -> list[ListedRun]:
    """Return the runs in the order of their first import."""
    # The report's own figures, so that the two cannot differ.
    return [_listed(store, result, hiding) for result in reporting.results(store, list(store.runs))]


def _listed(store: OpenStore, result: RunResult, hiding: Hiding) -> ListedRun:
    name = result.run
    stored = store.run(name)
    is_masked = hiding.is_masked(name) and result.counts.open > 0
    hides_verdict = is_masked or hiding.hides_figures(name)
    return ListedRun(
        run=hiding.title(name) if is_masked else name,
        former_names=[] if is_masked else store.former_names(name),
        date=stored.run.date or None,
        subject={} if is_masked else dict(stored.run.subject),
        role=stored.run.role,
        trials=result.counts.trials,
        queued=result.counts.queued,
        open=result.counts.open,
        verdict=None if hides_verdict else result.verdict,
        settled=None if hides_verdict else result.settled,
        provisional=None if hides_verdict else result.provisional,
        source=None if is_masked else stored.origin.path,
        format=stored.origin.format,
        hidden=[what for what, is_hidden in (("verdict", hides_verdict), ("names", is_masked)) if is_hidden],
    )
