"""How far the judge can be trusted."""

from dataclasses import replace

from rehear.model.text import count
from rehear.present import judge, words
from rehear.present.leads.gauges import share_gauge
from rehear.present.leads.ways import Ways
from rehear.present.page import JudgementsLink, Page, Row, Section, Span, explaining
from rehear.scoring.estimators.intervals import Interval
from rehear.scoring.reports.judge_cards import JudgeCard
from rehear.scoring.reports.result import RunResult

_MOST_CHECKS = 8


def judge_page(result: RunResult, ways: Ways) -> Page:
    cards = [_unrated(card) if card.judge in result.seen_answers else card for card in result.judges]
    in_full = judge.judge_page(replace(result, judges=cards))
    if not in_full:
        advice = ["`rehear judge --model MODEL` grades them, and is then held against people's answers."]
        return [Section("The judge", [Span("No judge has graded these yet.", "strong")], next_steps=advice)]
    lead = _lead(result, ways)
    page = [
        replace(lead, sentences=[*lead.sentences, *_seen_warnings(result)]),
        _mistakes_section(result),
        _checks_section(result),
    ]
    page += [_without_unknowns(section) for section in in_full if section.title.startswith((judge.JUDGES, "Canaries"))]
    page += explaining(in_full)
    return [section for section in page if section.sentences or section.rows]


def _unrated(card: JudgeCard) -> JudgeCard:
    return replace(card, agreement=Interval(), kappa=Interval(), mends=0, breaks=0)


def _seen_warnings(result: RunResult) -> list[str]:
    """Warn of each judge that was shown some of the answers that it is held against."""
    warnings = []
    for card in result.judges:
        if seen := result.seen_answers.get(card.judge):
            effect = "these figures overstate its accuracy" if card.primary_on else "it is not rated here"
            warnings.append(
                f"{card.judge} was shown people's answers on {count(seen, 'judgement')} of this run, so {effect}. "
                "`rehear judge --compare` tries it on the test cases."
            )
    return warnings


def _without_unknowns(section: Section) -> Section:
    """Return a table in brief, with no column in which nothing has an estimate."""
    columns = range(len(section.rows[0].cells))
    kept = [n for n in columns if not all(str(row.cells[n]).startswith(words.UNKNOWN) for row in section.rows)]
    rows = [replace(row, cells=[row.cells[n] for n in kept]) for row in section.rows]
    return replace(section, columns=[section.columns[n] for n in kept if section.columns], rows=rows, shown="in brief")


def _lead(result: RunResult, ways: Ways) -> Section:
    figures = result.figures
    agreement = figures.agreement
    if agreement.estimate is None:
        sentences: list[str | Span] = [
            Span("The judge is not measured yet: that needs the queue's first fails and sampled passes.", "strong")
        ]
        if figures.reviewed:
            sentences.append("What an audit asks for, or is picked by hand, is no fair sample of its verdicts.")
        return Section("The judge", sentences, next_steps=[f"{ways.review}."])
    about = "" if agreement.low == agreement.high else "about "
    answer = f"The judge agrees with people on {about}{words.estimate(agreement)} of its verdicts."
    gate = next((gate for gate in result.gates if gate.measure == "agreement" and not (gate.where or gate.per)), None)
    limit = gate.limit if gate else None
    gauge = share_gauge(agreement.low, agreement.high, agreement.estimate, limit, f"needs {words.percent(limit)}")
    steps = []
    if result.counts.open:
        steps.append(f"The queue's {result.counts.open:,} open judgements will narrow that. {ways.review}.")
    elif result.sample.more_passes and not _exceeds_bound(result):
        more = result.sample.more_passes
        steps.append(f"With no overturn, {more:,} more would put its false passes under 5%. {ways.more_passes}.")
    elif result.counts.overturned:
        steps.append("Read its mistakes, reword its prompt, and try that with `rehear judge --reviewed`.")
    return Section("The judge", [Span(answer, "strong")], gauge=gauge, next_steps=steps)


def _exceeds_bound(result: RunResult) -> bool:
    """Return whether the sample already shows more false passes than a larger one was to rule out."""
    most_upheld = result.figures.passes_upheld.high
    return most_upheld is not None and 1 - most_upheld > result.sample.bound


def _mistakes_section(result: RunResult) -> Section:
    figures = result.figures
    rows = []
    for side, upheld in (("fail", figures.fails_upheld), ("pass", figures.passes_upheld)):
        overturned = result.confusion[f"{side}_overturned"]
        reviewed = overturned.count + result.confusion[f"{side}_upheld"].count
        if upheld.estimate is not None:
            cells = (side, f"{overturned.count:,} of {reviewed:,}", words.estimate(upheld), words.bar(upheld))
            slots = overturned.slots or result.confusion[f"{side}_upheld"].slots
            rows.append(Row(cells, JudgementsLink(result.run, slots, "overturned" if overturned.count else "upheld")))
    section = Section("Where it errs", columns=("it says", "overturned", "it is right on", ""), rows=rows)
    if figures.kappa.estimate is not None:
        kappa = f"Kappa, its agreement beyond chance, is {words.estimate(figures.kappa, share=False)}."
        section = replace(section, sentences=[kappa])
    return replace(section, shown="in brief")


def _checks_section(result: RunResult) -> Section:
    """Return the checks on which people have overturned the judge, the worst first."""
    wrong = result.confusion["pass_overturned"].slots | result.confusion["fail_overturned"].slots
    overturned = result.slots_by_check.split(wrong)
    in_order = [check for check in result.by_check if check in overturned]
    rows = []
    for check in sorted(in_order, key=lambda check: -overturned[check].bit_count())[:_MOST_CHECKS]:
        figures = result.by_check[check]
        agreement = "" if figures.agreement.estimate is None else words.estimate(figures.agreement)
        cells = (check, f"{overturned[check].bit_count():,} of {figures.reviewed:,}", agreement)
        rows.append(Row(cells, JudgementsLink(result.run, overturned[check], f"overturned on {check}")))
    columns = ("", "overturned", "agreement" if any(row.cells[2] for row in rows) else "")
    return Section("By check", columns=columns, rows=rows if len(result.by_check) > 1 else [], shown="in brief")
