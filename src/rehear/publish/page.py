"""The page that a non-programmer reads and prints."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

from rehear.model.ledger import Decision
from rehear.model.records import Trial
from rehear.present import html, words
from rehear.present.agreement import judge_page, people_page
from rehear.present.change import comparison_page, coverage_page
from rehear.present.page import Bar, Page, Row, Section, Span
from rehear.present.verdict import gate_title, verdict_page
from rehear.scoring.reports.result import RunResult

MOST_EXHIBITS = 300
_LONGEST = 8000
_TERMS = (
    "A case is one test, which may be tried several times. A judgement is one check on one try, marked by an "
    "automatic judge. People then heard its fails and a sample of its passes again. A gate is a condition that "
    "the result must meet."
)


class Exhibit(NamedTuple):
    """A judgement that failed or was overturned."""

    trial: Trial
    check: str
    outcome: str
    answers: Sequence[Decision]


def _chart(result: RunResult) -> Page:
    rows = [
        Row(
            (
                gate_title(g),
                words.percent(g.value, g.limit),
                Bar(*(None if x is None else float(x) for x in (g.value, g.low, g.high, g.limit))),
                words.outcome(g.outcome),
            )
        )
        for g in result.gates
        if g.measure == "pass_share"
    ]
    footnote = (
        "Each line runs from 0 to 100%. The dot is the score, the red mark the required score, "
        "and the band what the audit leaves possible."
    )
    return [Section("Scores against the required score", rows=rows, footnote=footnote)] * bool(rows)


def _exhibit(exhibit: Exhibit) -> Section:
    trial, grades = (
        exhibit.trial,
        [grade for grade in exhibit.trial.grades if grade.check.name == exhibit.check and not grade.noise],
    )
    sentences = [f"{grade.judge}: {grade.value or 'no answer'}. {grade.reason or grade.error}" for grade in grades]
    sentences += (f"{answer.reviewer}: {answer.value or 'unsure'}. {answer.reason}" for answer in exhibit.answers)
    turns = [
        (m.role, "\n".join(filter(None, (m.content, *(f"{c.name}({c.arguments})" for c in m.tool_calls)))))
        for m in trial.messages
    ]
    rows = [
        Row((Span(role, "strong"),), note=text[:_LONGEST] + " […]" * (len(text) > _LONGEST))
        for role, text in (*turns, *trial.files.items())
    ]
    return Section(
        f"{trial.case}, repeat {trial.repeat}: {grades[0].check.question} ({exhibit.outcome})", sentences, rows=rows
    )


def published_page(result: RunResult, published: str, exhibits: Iterable[Exhibit]) -> str:
    summary, *verdict = verdict_page(result)
    counts, sample = result.counts, result.sample
    reviewed = f"People reviewed {result.figures.reviewed:,} of the {result.figures.judgements:,} judgements. "
    reviewed += (
        f"The queue held {counts.queued:,}, of which {sample.passes:,} were passes drawn at random, "
        f"with a seed chosen {'by hand' if sample.seed_by_hand else 'by chance'}."
    )
    tested = [
        Row(pair)
        for pair in (
            ("date of the run", result.date or "not stated"),
            *result.subject.items(),
            ("published", published[:10]),
        )
    ]
    check = (
        "Run `rehear verify FILE --key PUBLIC_KEY` on the zip that this page came in. "
        "It checks the signature and every digest, and recomputes every figure from the trials and decisions."
    )
    page = [
        replace(summary, title="", sentences=[*summary.sentences[:-1], reviewed], footnote=_TERMS),
        *_chart(result),
        Section("What was tested", ["The result holds for this, and for nothing else."], rows=tested),
        *verdict,
        *[Section("Failed cases", [", ".join(result.cases.failed_cases)])] * bool(result.cases.failed_cases),
        *(comparison_page(result.comparison) if result.comparison else []),
        *judge_page(result),
        *people_page(result),
        *coverage_page(result),
        Section("How to check this result", [check]),
    ]
    stamps = [words.outcome(result.verdict)] * bool(result.verdict) + [Span("PROVISIONAL", "warn")] * result.provisional
    return html.render(f"Evaluation result: {result.run}", stamps, page, list(map(_exhibit, exhibits)))
