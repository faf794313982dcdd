"""The pages about a run. The app shows them as tabs, and the command line prints them."""

from collections.abc import Callable

from rehear.present.comparison import comparison_page
from rehear.present.coverage import coverage_page
from rehear.present.history import history_page
from rehear.present.judge import judge_page
from rehear.present.page import Page
from rehear.present.people import people_page
from rehear.present.spot_check import spot_check_page
from rehear.present.verdict import verdict_page
from rehear.scoring.reports.compare import case_movements, compare
from rehear.scoring.reports.result import RunResult
from rehear.workspace.operations import reporting, spot_checking
from rehear.workspace.state.open_store import OpenStore


def report_page(result: RunResult) -> Page:
    *verdict, last = verdict_page(result)
    page = (
        judge_page(result)
        if result.figures.reviewed or len(result.judges) > 1 or any(card.noise for card in result.judges)
        else []
    )
    page += comparison_page(result.comparison) if result.comparison else []
    page += [*coverage_page(result), *people_page(result)]
    # The notes close the page.
    return [*verdict, *page, last] if verdict and not last.rows else [*verdict, last, *page]


def compared(store: OpenStore, before: str, after: str) -> Page:
    states = store.state(after), store.state(before)
    return comparison_page(compare(*states), case_movements(*states))


def counterpart(store: OpenStore, run: str) -> tuple[str, str] | None:
    """The earlier and the later run of the comparison that one would expect for this run."""
    if baseline := store.baseline_name(run):
        return baseline, run
    if later := [name for name in store.runs if store.baseline_name(name) == run]:
        return run, later[-1]
    names = list(store.runs)
    at, cases = names.index(run), set(store.judged_run(run).index.cases)
    for other in (*reversed(names[:at]), *names[at + 1 :]):
        if not cases.isdisjoint(store.judged_run(other).index.cases):
            return (other, run) if names.index(other) < at else (run, other)
    return None


def tabs(store: OpenStore, run: str) -> dict[str, Callable[[], Page]]:
    """Each page that has something to say, built when asked for."""
    result = reporting.result(store, run)
    pair = counterpart(store, run)
    offered: dict[str, tuple[object, Callable[[], Page]]] = {
        "Result": (True, lambda: verdict_page(result)),
        "Judge": (result.figures.judgements, lambda: judge_page(result)),
        "Compare": (pair, lambda: compared(store, *pair) if pair else []),
        "History": (pair and result.role == "scored", lambda: history_page(reporting.history(store, run))),
        "Claims": (
            spot_checking.is_wanted(store, run),
            lambda: spot_check_page(spot_checking.spot_check(store, result)),
        ),
        "Rules": (result.coverage, lambda: coverage_page(result)),
        "People": (result.people.reviewers, lambda: people_page(result)),
    }
    return {name: build for name, (wanted, build) in offered.items() if wanted}
