"""The pages of history, claims, rules and people."""

from collections.abc import Sequence
from dataclasses import replace

from rehear.model.text import count, first_few
from rehear.present import coverage, history, people, spot_check, words
from rehear.present.leads.gauges import number_gauge, share_gauge
from rehear.present.leads.ways import Ways
from rehear.present.page import Bar, Gauge, Page, Section, Span, explaining, span_of, without_empty_columns
from rehear.scoring.estimators.intervals import Interval
from rehear.scoring.reports.history import PastRun
from rehear.scoring.reports.questions import SpotCheck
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


def claims_page(check: SpotCheck, ways: Ways, *, open_judgements: int) -> Page:
    claims, questions = spot_check.spot_check_page(check)
    answer, *limits = claims.sentences
    steps = []
    if open_judgements:
        steps.append(f"{count(open_judgements, 'queued judgement')} may change that. {ways.review}.")
    elif any(finding.status == "contradicted" for finding in check.findings) or check.left_out:
        steps.append("Take what is contradicted or left out to the vendor; `rehear publish` writes the evidence.")
    lead = Section(claims.title, [_strong(answer)], gauge=_claim_gauge(check), next_steps=steps)
    page = [lead, replace(claims, title="Claims", sentences=()), questions]
    return [section for section in page if section.sentences or section.rows] + explaining(
        [Section("What the sample can show", limits)] if limits else []
    )


def _claim_gauge(check: SpotCheck) -> Gauge | None:
    """Return the first claimed figure against what the review leaves possible, or else against the rows."""
    for finding in check.findings:
        claimed, reviewed = finding.claimed, finding.reviewed
        if not isinstance(claimed, float) or not isinstance(reviewed, Interval):
            continue
        recounted = finding.recounted if isinstance(finding.recounted, float) else None
        figure = reviewed if reviewed.estimate is not None else Interval(recounted)
        if figure.estimate is None:
            continue
        if finding.kind in ("pass_rate", "pass_share"):
            return share_gauge(figure.low, figure.high, figure.estimate, claimed, f"claimed {words.percent(claimed)}")
        line = f"claimed {claimed:.4g}"
        return number_gauge(figure.low, figure.high, figure.estimate, claimed, line, axis=(0, 1))
    return None


def rules_page(result: RunResult) -> Page:
    if result.coverage is None:
        return []
    (table,) = coverage.coverage_page(result)
    answer, *warnings = table.sentences
    covered, uncovered = result.coverage.covered, list(result.coverage.uncovered)
    if broken := [rule.rule for rule in covered if rule.outcome == "fail"]:
        answer = Span(f"{span_of(answer).text[:-1]}, and the agent broke {count(len(broken), 'rule')}.", "bad")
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
