"""Putting together the pages of a report and of a comparison."""

from dataclasses import replace

from rehear.present import modes
from rehear.present.leads.comparison import comparison_lead, comparison_page
from rehear.present.leads.judge import judge_page
from rehear.present.leads.others import people_page, rules_page
from rehear.present.leads.result import result_page
from rehear.present.leads.ways import BY_COMMAND, Ways
from rehear.present.page import Page, Section, explaining, viewed
from rehear.scoring.reports.compare import case_movements
from rehear.scoring.reports.result import RunResult
from rehear.workspace.operations import reporting
from rehear.workspace.operations.last_time import runs_by_date
from rehear.workspace.operations.tagging import modes_in, suggested_modes
from rehear.workspace.state.open_store import OpenStore


def report_page(result: RunResult) -> Page:
    """Return all that `rehear report` can print about one run. In brief, the other pages give only their leads."""
    others: Page = []
    if result.figures.reviewed or len(result.judges) > 1 or any(card.noise for card in result.judges):
        others += explaining(viewed(judge_page(result, BY_COMMAND), explain=True))
    if result.comparison:
        others.append(comparison_lead(result.comparison, BY_COMMAND))
        others += explaining(viewed(comparison_page(result.comparison, (), BY_COMMAND), explain=True)[1:])
    others += modes.modes_in_report(result.run, result.modes)
    for page, leads in ((rules_page(result), 2), (people_page(result), 1 if result.people.items else 0)):
        others += [
            *(replace(lead, gauge=None) for lead in page[:leads]),
            *explaining(viewed(page, explain=True)[leads:]),
        ]
    if any(person.roles for person in result.people.reviewers):
        others.append(Section("Reviewers", [person.title for person in result.people.reviewers], shown="in brief"))
    own = result_page(result, BY_COMMAND)
    # The notes close the report in brief, and the method the report in full.
    closing = [section for section in own if section.title in ("Notes", "", "Assumptions and notes", "Method")]
    return [*(section for section in own if section not in closing), *others, *closing]


def compared(store: OpenStore, before: str, after: str, ways: Ways = BY_COMMAND) -> Page:
    """Return the page of what moved between two runs."""
    comparison = reporting.comparison(store, before, after)
    return comparison_page(comparison, case_movements(store.state(after), store.state(before)), ways)


def failure_modes(store: OpenStore, run: str) -> Page:
    """Return the page of a run's failure modes, against those of the run before it."""
    return modes.modes_page(run, modes_in(store, run), earlier_modes(store, run), modes.BY_COMMAND)


def earlier_modes(store: OpenStore, run: str) -> modes.Earlier | None:
    """Return the modes of the nearest earlier run that has any, and that shares a case with this one."""
    names = runs_by_date(store)
    cases = set(store.judged_run(run).index.cases)
    # Loading hundreds of runs would be slow, so only those that may have a tag are looked at.
    tagged = {made.place.run for made in store.ledger.decisions if "#" in made.reason}
    has_suggestions = bool(suggested_modes(store))
    for other in reversed(names[: names.index(run)]):
        may_have_tags = has_suggestions or other in tagged
        if may_have_tags and not cases.isdisjoint(store.judged_run(other).index.cases):
            found = modes_in(store, other)
            if found.modes:
                return modes.Earlier(other, found)
    return None
