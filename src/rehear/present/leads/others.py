"""The pages of history, rules and people."""

from collections.abc import Sequence
from dataclasses import replace

from rehear.model.text import count, first_few
from rehear.present import coverage, history, people, words
from rehear.present.leads.gauges import share_gauge
from rehear.present.page import Bar, Gauge, Page, Section, Span, explaining, span_of, without_empty_columns
from rehear.scoring.reports.history import PastRun
from rehear.scoring.reports.result import RunResult


def _strong(sentence: str | Span) -> Span:
    span = span_of(sentence)
    return span._replace(tone=span.tone or "strong")


def _with_notes_on_request(section: Section) -> Page:
    """Return a table twice: without the notes under its rows, and on request with them."""
    bare = replace(section, rows=[replace(row, note="") for row in section.rows], shown="in brief")
    return [bare, *explaining([section])]


def history_page(past: Sequence[PastRun]) -> Page:
    if not past:
        return []
    runs, *plots = history.history_page(past)
    newest = past[-1]
    verdict = words.verdict_phrase(newest.verdict, settled=newest.settled, provisional=newest.provisional)
    about_newest = f"{newest.run}, the newest run: {verdict.text}. " if newest.verdict else ""
    sentences = [Span(f"{about_newest}{runs.sentences[0]}", "strong")]
    if excluded := dict.fromkeys(entry.title for run in past for entry in run.exclusions):
        sentences.append(Span(f"Excluded as broken, from each run that has that test: {first_few(excluded)}."))
    lead = Section("History", sentences)
    if plots:
        steps = [f"`rehear compare {past[-2].run} {newest.run}` says whether the latest change is more than chance."]
        lead = replace(lead, plots=plots[0].plots, next_steps=steps, footnote=plots[0].footnote)
    return [lead, *_with_notes_on_request(without_empty_columns(replace(runs, title="Runs", sentences=())))]


def rules_page(result: RunResult) -> Page:
    if result.coverage is None:
        return []
    table = coverage.rules_section(result.run, result.coverage)
    answer, *warnings = table.sentences
    covered, uncovered = result.coverage.covered, list(result.coverage.uncovered)
    if with_a_fail := sum(rule.outcome == "fail" for rule in covered):
        answer = Span(f"{span_of(answer).text} For {with_a_fail:,} of those, a case fails.", "bad")
        warnings.insert(0, coverage.CASES_NOT_RULES)
    total = len(covered) + len(uncovered)
    gauge = Gauge(Bar(None, 0, len(covered) / total), axis=("none", f"all {total:,}")) if covered else None
    steps = [f"Write a case for {first_few(uncovered)}."] if uncovered else []
    lead = Section(table.title, [_strong(answer), *warnings], gauge=gauge, next_steps=steps)
    by_file = coverage.coverage_by_file(result.coverage)
    return [lead, by_file, *_with_notes_on_request(replace(table, title="Rules", sentences=()))]


def people_page(result: RunResult) -> Page:
    in_full = people.people_page(result)
    if not in_full:
        return []
    figures = result.people
    if figures.items and figures.percent is not None:
        answer = (
            f"People agree on {words.percent(figures.percent)} of the {count(figures.items, 'item')} that two answered."
        )
        gauge = share_gauge(None, None, figures.percent)
    else:
        answers = count(sum(progress.answers for progress in figures.reviewers), "answer")
        answer = f"{count(len(figures.reviewers), 'reviewer')} gave {answers}, and no item has two independent ones."
        gauge = None
    steps = []
    if result.counts.disputed:
        steps.append(f"Adjudicate {count(result.counts.disputed, 'dispute')}: they come last in the queue.")
    elif not figures.items:
        steps.append("To measure the reviewers, have a second person run `rehear review --blind --as NAME`.")
    *details, reviewers = in_full
    return [Section("People", [Span(answer, "strong")], gauge=gauge, next_steps=steps), reviewers, *explaining(details)]
