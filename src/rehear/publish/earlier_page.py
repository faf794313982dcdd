"""The page of a published result of formats 1 to 3. It is kept so that they verify word for word: do not reword it."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from rehear.model.ledger import Decision
from rehear.model.records import Trial
from rehear.model.text import one_line
from rehear.present import html, words
from rehear.present.comparison import checks_section
from rehear.present.coverage import coverage_page
from rehear.present.gates import gate_title
from rehear.present.judge import judge_page
from rehear.present.page import Bar, Page, Row, Section, Span
from rehear.present.people import people_page
from rehear.present.verdict import verdict_page
from rehear.publish.turns import speaker_of, text_of
from rehear.publish.withholding import WITHHELD
from rehear.scoring.gates.verdicts import GateResult
from rehear.scoring.reports.result import RunResult

MOST_EXHIBITS = 300
_LONGEST_TURN = 8000
"""An exhibit's turns and files are cut short after this many characters."""
_LONGEST_TITLE = 300
"""A longer question is cut short in an exhibit's title, and given in full under it."""
_TERMS = (
    "A case is one test, which may be tried several times. A judgement is one check on one try, marked by an "
    "automatic judge. People then heard its fails and a sample of its passes again. A gate is a condition that "
    "the result must meet."
)
_SETTLED = (
    "A verdict is settled if it is certain, or if enough was read to leave at most a 2.5% chance that a gate is wrong. "
    "Otherwise it holds only as reviewed, and mistakes in the unread judgements could reverse it."
)
_BY_AUDIT = "People were also asked to read whole cases or transcripts, in a random order, to settle the gates."
_HOW_TO_READ_THE_CHART = (
    "Each line runs from 0 to 100%. The dot is the score, the red mark the required score, "
    "and the band what the review leaves possible."
)
_HOW_TO_VERIFY = (
    "Run `rehear verify FILE --key PUBLIC_KEY` on the zip that this page came in. "
    "It checks the signature and every digest, and recomputes every figure from the trials and decisions."
)


class Exhibit(NamedTuple):
    """A judgement that failed or was overturned, to be shown with its transcript."""

    trial: Trial
    check: str
    outcome: str
    answers: Sequence[Decision]


def published_page(result: RunResult, published: str, exhibits: Iterable[Exhibit], *, tells_settled: bool) -> str:
    """Return a run's result as one HTML file, with the exhibits in an appendix. `published` is an ISO time."""
    appendix = [_exhibit_section(exhibit) for exhibit in exhibits]
    sections = _sections(result, published, tells_settled)
    return html.render(f"Evaluation result: {result.run}", _stamps(result, tells_settled), sections, appendix)


def _stamps(result: RunResult, tells_settled: bool) -> list[Span]:
    stamps = []
    if result.verdict:
        stamps.append(words.outcome(result.verdict))
    if result.verdict in ("pass", "fail") and tells_settled:
        stamps.append(Span("SETTLED", "strong") if result.settled else Span("NOT SETTLED", "warn"))
    if result.provisional:
        stamps.append(Span("PROVISIONAL", "warn"))
    return stamps


def _sections(result: RunResult, published: str, tells_settled: bool) -> Page:
    summary, *details = verdict_page(result, tells_settled=tells_settled)
    # The summary's last sentence says what was tested, which has a section of its own here.
    opening = [*summary.sentences[:-1], _extent_of_review(result)]
    if result.audit:
        opening.append(_BY_AUDIT)
    terms = f"{_TERMS} {_SETTLED}" if result.verdict and tells_settled else _TERMS
    page = [replace(summary, title="", sentences=opening, footnote=terms)]

    chart = [_chart_row(gate) for gate in result.gates if gate.measure == "pass_share"]
    if chart:
        page.append(Section("Scores against the required score", rows=chart, footnote=_HOW_TO_READ_THE_CHART))
    page.append(_subject_section(result, published))
    page += details
    if result.cases.failed_cases:
        page.append(Section("Failed cases", [", ".join(result.cases.failed_cases)]))
    if result.comparison:
        page.append(checks_section(result.comparison))
    page += judge_page(result)
    page += people_page(result, judge_standing=_judge_standing)
    page += coverage_page(result)
    page.append(Section("How to check this result", [_HOW_TO_VERIFY]))
    return page


def _judge_standing(by_judge: float, between_people: float, _items: int) -> str:
    """These pages ranked the judge by the bare shares, however few the items."""
    return f"so it is {'at least as good as' if by_judge >= between_people else 'not as good as'} a second person"


def _extent_of_review(result: RunResult) -> str:
    how_chosen = "by hand" if result.sample.seed_by_hand else "by chance"
    return (
        f"People reviewed {result.figures.reviewed:,} of the {result.figures.judgements:,} judgements. "
        f"The queue held {result.counts.queued:,}, of which {result.sample.passes:,} were passes drawn at random, "
        f"with a seed chosen {how_chosen}."
    )


def _chart_row(gate: GateResult) -> Row:
    point = None if gate.is_audited and gate.low != gate.high else _float(gate.value)
    bar = Bar(estimate=point, low=_float(gate.low), high=_float(gate.high), limit=_float(gate.limit))
    return Row((gate_title(gate), words.percent(gate.value, gate.limit), bar, words.outcome(gate.outcome)))


def _float(value: Fraction | None) -> float | None:
    return None if value is None else float(value)


def _subject_section(result: RunResult, published: str) -> Section:
    rows = [Row(("date of the run", result.date or "not stated"))]
    rows += [Row((key, value)) for key, value in result.subject.items()]
    rows.append(Row(("published", words.day(published))))
    return Section("What was tested", ["The result holds for this, and for nothing else."], rows=rows)


def _exhibit_section(exhibit: Exhibit) -> Section:
    """Return what the judges and people said of a judgement, and then its transcript and files."""
    trial = exhibit.trial
    grades = [grade for grade in trial.grades if grade.check.name == exhibit.check and not grade.noise]
    sentences = [f"{grade.judge}: {grade.value or 'no answer'}. {grade.reason or grade.error}" for grade in grades]
    sentences += [f"{answer.reviewer}: {answer.value or 'unsure'}. {answer.reason}" for answer in exhibit.answers]
    rows = [_transcript_row("task", trial.task)] if trial.task else []
    rows += [_transcript_row(speaker_of(message), text_of(message)) for message in trial.messages]
    rows += [_transcript_row(name, content) for name, content in trial.files.items()]
    rows += [_transcript_row("warning", warning) for warning in trial.warnings]
    check = grades[0].check
    question = check.question
    if question == WITHHELD:
        question = check.name
    elif len(question) > _LONGEST_TITLE:
        rows.insert(0, _transcript_row("question", question))
        question = one_line(question, _LONGEST_TITLE)
    return Section(f"{trial.case}, repeat {trial.repeat}: {question} ({exhibit.outcome})", sentences, rows=rows)


def _transcript_row(heading: str, text: str) -> Row:
    if len(text) > _LONGEST_TURN:
        text = text[:_LONGEST_TURN] + " […]"
    return Row([Span(heading, "strong")], note=text)
