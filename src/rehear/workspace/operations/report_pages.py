"""Putting together the pages of a report and of a comparison."""

from typing import NamedTuple

from rehear.present.comparison import comparison_page
from rehear.present.coverage import coverage_page
from rehear.present.judge import judge_page
from rehear.present.page import Page
from rehear.present.people import people_page
from rehear.present.verdict import verdict_page
from rehear.scoring.reports.compare import case_movements, compare
from rehear.scoring.reports.result import RunResult
from rehear.workspace.state.open_store import OpenStore


class RunPair(NamedTuple):
    before: str
    after: str


def report_page(result: RunResult) -> Page:
    """Return all that `rehear report` prints about one run."""
    details: Page = []
    if result.figures.reviewed or len(result.judges) > 1 or any(card.noise for card in result.judges):
        details += judge_page(result)
    if result.comparison:
        details += comparison_page(result.comparison)
    details += coverage_page(result)
    details += people_page(result)
    verdict = verdict_page(result)
    # A last section without a table holds the notes, which close the report.
    if len(verdict) > 1 and not verdict[-1].rows:
        return [*verdict[:-1], *details, verdict[-1]]
    return [*verdict, *details]


def compared(store: OpenStore, before: str, after: str) -> Page:
    """Return the page of what moved between two runs."""
    later = store.state(after)
    earlier = store.state(before)
    return comparison_page(compare(later, earlier), case_movements(later, earlier))


def counterpart(store: OpenStore, run: str) -> RunPair | None:
    """Return the comparison that one would expect for a run.

    That is with its baseline, or with the last run whose baseline it is, or else with the nearest run
    that shares a case with it, an earlier one if there is any.
    """
    if baseline := store.baseline_name(run):
        return RunPair(baseline, run)
    if later := [name for name in store.runs if store.baseline_name(name) == run]:
        return RunPair(run, later[-1])
    names = list(store.runs)
    position = names.index(run)
    cases = set(store.judged_run(run).index.cases)
    for other in reversed(names[:position]):
        if not cases.isdisjoint(store.judged_run(other).index.cases):
            return RunPair(other, run)
    for other in names[position + 1 :]:
        if not cases.isdisjoint(store.judged_run(other).index.cases):
            return RunPair(run, other)
    return None
