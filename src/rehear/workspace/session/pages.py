"""The pages that the app shows about runs, each as far as the reviewer may see it."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from rehear.model.text import count
from rehear.present import words
from rehear.present.leads.claims import claims_page
from rehear.present.leads.comparison import comparison_lead
from rehear.present.leads.judge import judge_page
from rehear.present.leads.others import history_page, people_page, rules_page
from rehear.present.leads.result import lead_section, result_page
from rehear.present.leads.ways import Ways
from rehear.present.modes import ModeWays, modes_page
from rehear.present.page import JudgementsLink, Page, Row, Section, Span, viewed
from rehear.review.bitsets import BitSet
from rehear.review.ungraded import unchecked_trials
from rehear.scoring.gates.rulings import rule_on_gates
from rehear.scoring.gates.verdicts import is_settled, verdict_of
from rehear.scoring.reports.result import RunResult
from rehear.workspace.operations import related_runs, report_pages, reporting, spot_checking
from rehear.workspace.operations.watching import with_edits
from rehear.workspace.session.views import MODES, DecisionKind
from rehear.workspace.session.visibility import Revealing, Visibility
from rehear.workspace.session.workload import Workload
from rehear.workspace.state.open_store import OpenStore

Tabs = dict[str, Callable[[], Page]]
"""Pages by title. Each is built when it is first looked at."""

_WHOLE_RUN: BitSet = -1


class _ResultPage(NamedTuple):
    draws_on: list[str]
    """Every run whose figures it could give away."""
    build: Callable[[], Page]


class Pages:
    """Builds the results, the list of runs and the closing summary for one reviewer."""

    def __init__(self, store: OpenStore, workload: Workload, visibility: Visibility) -> None:
        self._store = store
        self._workload = workload
        self._visibility = visibility

    def results(self, run: str, ways: Ways, mode_ways: ModeWays) -> Tabs:
        """Return those of a run's result pages that have something to say."""
        self._visibility.require(Revealing.RESULTS, run)
        pages = self._result_pages(self._result(run), ways, mode_ways)
        return {title: partial(self._visibility.page, page.draws_on, page.build) for title, page in pages.items()}

    def _result(self, run: str) -> RunResult:
        hidden = [name for name in related_runs.ceilings_of(self._store, run) if self._visibility.hides_figures(name)]
        (result,) = with_edits(self._store, [reporting.result(self._store, run, hidden_ceilings=hidden)])
        return result

    def _result_pages(self, result: RunResult, ways: Ways, mode_ways: ModeWays) -> dict[str, _ResultPage]:
        store = self._store
        run = result.run
        series = [run, *(name for name in related_runs.series(store, run) if name != run)]
        pages = {"Result": _ResultPage([run], lambda: result_page(result, ways))}
        if result.figures.judgements:
            pages["Judge"] = _ResultPage([run], lambda: judge_page(result, ways))
        if pair := related_runs.counterpart(store, run):
            both = sorted(pair, key=lambda name: name != run)
            pages["Compare"] = _ResultPage(both, lambda: report_pages.compared(store, *pair, ways))
            if result.role == "scored":
                pages["History"] = _ResultPage(series, lambda: history_page(reporting.history(store, run)))
        if spot_checking.has_spot_check(store, run):
            pages["Claims"] = _ResultPage(
                series,
                lambda: claims_page(spot_checking.spot_check(store, result), ways, open_judgements=result.counts.open),
            )
        if result.modes.modes or result.modes.remarks or result.modes.untagged:
            earlier = report_pages.earlier_modes(store, run)
            drawn_on = [run, earlier.run] if earlier else [run]
            pages[MODES] = _ResultPage(
                drawn_on, lambda: self._unless_withheld(drawn_on, modes_page(run, result.modes, earlier, mode_ways))
            )
        if result.coverage:
            pages["Rules"] = _ResultPage([run], lambda: rules_page(result))
        if result.people.reviewers:
            pages["People"] = _ResultPage([run], lambda: people_page(result))
        return pages

    def _unless_withheld(self, runs: list[str], page: Page) -> Page:
        """Return a page of people's words, unless the reviewer has yet to answer in one of its runs."""
        if any(map(self._visibility.has_answers_to_give, runs)):
            why = "This page would give away other people's answers. It opens when you have answered your queue."
            return [Section("Withheld", [Span(why, "warn")])]
        return page

    def runs(self, current: str) -> Page:
        """Return the list from which a run is chosen."""
        rows = [self._run_row(name, is_current=name == current) for name in self._store.runs]
        return [Section("", columns=("run", "decided", "", ""), rows=rows)]

    def _run_row(self, name: str, is_current: bool) -> Row:
        run = self._store.run(name).run
        progress = self._workload.progress(name)
        subtitle = self._visibility.subtitle(name)
        usual = [self._visibility.model_of(name), run.date[:10], "diagnostic" if run.role == "diagnostic" else ""]
        about = [subtitle, *(fact for fact in usual if fact not in subtitle)]
        unchecked = unchecked_trials(self._store.judged_run(name))
        when_done = Span(f"{unchecked:,} with no check", "warn") if unchecked else Span("done", "good")
        cells = (
            Span(self._visibility.title(name), "strong" if is_current else ""),
            f"{progress.done:,}/{progress.asked:,}",
            Span(f"{progress.left:,} to do", "warn") if progress.left else when_done,
            Span(" · ".join(filter(None, about)), "dim"),
        )
        return Row(cells, JudgementsLink(name, _WHOLE_RUN, ""))

    def finished_sentence(self, run: str) -> str:
        """Return the sentence that says that a run is done, with its verdict if that may be given."""
        title = self._visibility.title(run)
        if not self._visibility.announces_verdict(run):
            return f"{title} is done."
        state = self._store.state(run)
        rulings = rule_on_gates(state, self._store.baseline(run))
        verdict = verdict_of(state, [ruling.outcome for ruling in rulings])
        phrase = words.verdict_phrase(verdict, settled=is_settled(state, rulings), provisional=False)
        return f"{title} is done: {phrase.text}." if verdict else f"{title} is done."

    def closing(self, run: str, runs: list[str], made: Counter[DecisionKind], ways: Ways, *, brief: bool) -> Page:
        """Return what was done, what is left in `runs`, and the result of `run`. A `brief` one has no tables."""
        tally = ", ".join(f"{number:,} {kind}" for kind, number in made.items() if number)
        done = f"In this sitting: {tally}." if tally else "Nothing was decided in this sitting."
        left = sum(self._workload.progress(name).left for name in runs)
        if left:
            # What an audit has left behind is no longer needed for any answer.
            audits = self._store.state(run).audits
            is_needed = not audits or any(audit.open for audit in audits)
            summary = Section(
                "Summary", [done, f"{count(left, 'judgement')} left {'to do' if is_needed else 'in the queue'}."]
            )
        elif unchecked := sum(unchecked_trials(self._store.judged_run(name)) for name in runs):
            summary = Section("Summary", [done, f"With no check yet: {count(unchecked, 'transcript')}."])
        else:
            summary = Section("Summary", [done, Span("There is nothing left for you to decide.", "good")])
        if not self._visibility.closes_with_results(run):
            progress = self._workload.progress(run)
            return [
                summary,
                Section(self._visibility.title(run), [f"{progress.done:,} of {progress.asked:,} decided."]),
            ]
        result = self._result(run)
        own = [lead_section(result, ways)] if brief else viewed(result_page(result, ways), explain=False)
        return [summary, *self._audited_comparisons(run, ways), *own]

    def _audited_comparisons(self, run: str, ways: Ways) -> Iterator[Section]:
        for audit in self._store.state(run).audits:
            if audit.against and all(map(self._visibility.closes_with_results, (audit.against, audit.run))):
                yield comparison_lead(reporting.comparison(self._store, audit.against, audit.run), ways)
