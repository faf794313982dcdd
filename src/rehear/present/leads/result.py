"""A run's result: the verdict, or without gates the pass rate."""

from collections.abc import Iterator
from dataclasses import replace

from rehear.model.text import count, first_few
from rehear.model.versions import POLICY_RULES, digests
from rehear.present import words
from rehear.present.exclusions import exclusion_sections, exclusion_sentences
from rehear.present.leads.gates import deciding_gate, gate_context, gate_gauge, gate_sentence, gates_in_brief
from rehear.present.leads.gauges import share_gauge
from rehear.present.leads.next_step import next_steps
from rehear.present.leads.ways import Ways
from rehear.present.page import Bar, Gauge, JudgementsLink, Page, Row, Section, Span, explaining
from rehear.present.preferences import order_sentence, win_rate_sentence
from rehear.present.source_totals import source_mismatches
from rehear.present.verdict import not_held, notes_on_result, verdict_page
from rehear.scoring.estimators.intervals import Interval
from rehear.scoring.reports.result import RunResult

_MOST_NOTES = 4
_MOST_SCORES = 8
_ROUTINE_NOTES = ("Columns:", "Each case is expected", "There is no verdict", "The rows were found")
_TWO_RANGES = "These ranges come from the sample. A gate's comes from the audit alone, and starts wide."
_METHOD = (
    "As reviewed means people's answers where there are any, and the judge's elsewhere. Near the line that is often "
    "wrong, as unread passes hide fails.",
    "Settled means that it is certain, or that the whole 95% interval lies on one side of the line. In an audit, the "
    "chance that a settled gate is wrong is at most 2.5%, however often you look.",
    "The reviewer is taken as right, and the figures describe only these cases.",
)


def result_page(result: RunResult, ways: Ways) -> Page:
    """Return the lead, a few short tables, and on request everything else."""
    page = [lead_section(result, ways)]
    if len(result.gates) > 1 or any(gate.cases and gate.outcome == "fail" for gate in result.gates):
        page.append(gates_in_brief(result))
    page.append(_figures_section(result))
    page += [replace(section, shown="in brief") for section in exclusion_sections(result)]
    page.append(_notes_section(result, ways))
    summary, *details = verdict_page(result)
    in_lead = exclusion_sentences(result)
    review = [sentence for sentence in summary.sentences[bool(result.verdict) :] if sentence not in in_lead]
    page += explaining([replace(summary, title="The review", sentences=review)])
    page += explaining([*details, Section("Method", _METHOD if result.gates else _METHOD[-1:])])
    return [section for section in page if section.sentences or section.rows]


def lead_section(result: RunResult, ways: Ways) -> Section:
    """Return the answer, its picture, and what to do next."""
    answer, gauge = _about_verdict(result) if result.verdict else _about_rate(result)
    sentences = [*answer, *exclusion_sentences(result)]
    if result.role == "diagnostic":
        sentences.append(Span("A diagnostic run: it has no verdict, and enters no headline.", "warn"))
    if changed := [name.removeprefix(POLICY_RULES) for name in digests(result.subject) if name in result.differs]:
        sentences.append(Span(f"Changed since this run: {first_few(dict.fromkeys(changed))}. Run it again.", "bad"))
    if result.differs:
        sentences.append(Span(f"This result does not hold for {not_held(result.subject, result.differs)}.", "bad"))
    return Section(result.run, sentences, gauge=gauge, next_steps=list(next_steps(result, ways)))


def _about_verdict(result: RunResult) -> tuple[list[str | Span], Gauge | None]:
    verdict = words.verdict_phrase(result.verdict, settled=result.settled, provisional=result.provisional)
    if result.canaries and result.canaries.missed:
        missed = first_few(result.canaries.missed)
        cause = f"The judge missed a known answer ({missed}), so it cannot be trusted."
        return [Span(f"{verdict.text}. {cause}", verdict.tone)], None
    gate = deciding_gate(result)
    sentence = gate_sentence(gate)
    if context := gate_context(gate):
        sentence = f"For {context}: {sentence[0].lower()}{sentence[1:]}"
    sentences: list[str | Span] = [Span(f"{verdict.text}. {sentence}", verdict.tone)]
    if gate.outcome == "undetermined" and gate.value is not None and gate.limit is not None:
        sentences.append(f"{words.capitalised(gate.reason)}.")
    return sentences, gate_gauge(gate, close_up=True)


def _about_rate(result: RunResult) -> tuple[list[str | Span], Gauge | None]:
    counts, rate = result.counts, result.figures.pass_rate
    if result.preferences:
        figures = result.preferences[0]
        sentences: list[str | Span] = [Span(win_rate_sentence(figures), "strong")]
        sentences += [order_sentence(figures.order)] if figures.order else []
        return sentences, _rate_gauge(figures.win_rate, figures.win_rate.judge, 0.5, "even")
    if not result.figures.judgements:
        return [Span(f"{count(counts.trials, 'trial')}, and no judgement to count.", "strong")], None
    if rate.estimate is not None:
        about = "" if rate.low == rate.high else "about "
        by_judge = "" if rate.judge is None else f"; the judge says {words.percent(rate.judge)}"
        sentence = f"The pass rate is {about}{words.estimate(rate)}{by_judge}."
        return [Span(sentence, "strong")], _rate_gauge(rate, None, rate.judge, f"judge {words.percent(rate.judge)}")
    if rate.judge is None:
        labelled = f"{result.figures.reviewed:,} of {count(result.figures.judgements, 'judgement')}"
        return [Span(f"There is no pass rate yet: people have answered {labelled}, and no judge has.", "strong")], None
    passed = f"{counts.judge_pass:,} of {counts.judge_pass + counts.judge_fail:,} ({words.percent(rate.judge)})"
    checked = (
        "Too little of the random sample is read to correct that."
        if result.figures.reviewed
        else "Nobody has checked it yet."
    )
    return [Span(f"The judge passed {passed}. {checked}", "strong")], _rate_gauge(rate, rate.judge, None, "")


def _rate_gauge(rate: Interval, fallback: float | None, line: float | None, line_text: str) -> Gauge | None:
    if rate.estimate is not None:
        return share_gauge(rate.low, rate.high, rate.estimate, line, line_text if line is not None else "")
    return None if fallback is None else share_gauge(None, None, fallback, line, line_text)


def _is_sample_set_aside(result: RunResult) -> bool:
    """Whether an audit has gone ahead of the sample, whose estimates then rest on a chance handful."""
    return result.audit is not None and result.figures.interval == "anytime" and bool(result.counts.open)


def _figures_section(result: RunResult) -> Section:
    rows = list(_figure_rows(result)) if result.figures.judgements else []
    has_corrected = any(row.cells[3] for row in rows)
    has_reviewed = bool(result.figures.reviewed)
    columns = ("", "judge", "as reviewed" if has_reviewed else "", "corrected" if has_corrected else "", "")
    if not has_reviewed:
        rows = [replace(row, cells=(*row.cells[:2], "", *row.cells[3:])) for row in rows]
    sentences = []
    if found := result.provenance:
        totals = (
            f"{found.resolved:,} resolved, {count(found.placeholders, 'placeholder')}, {found.fabricated:,} fabricated"
        )
        sentences.append(Span(f"Identifiers: {totals}.", "bad" if found.fabricated else ""))
    remarks = [_TWO_RANGES] if result.audit and has_corrected and result.figures.interval != "census" else []
    has_gate_on_scores = any(gate.measure in ("mean", "drop") for gate in result.gates)
    if has_gate_on_scores and any(scored.lower_is_better for scored in result.dimensions):
        remarks.append("Where low is good, a gate first turns the scale round.")
    sentences += [Span(remark, "dim") for remark in remarks]
    return Section("Figures", sentences, columns=columns, rows=rows, shown="in brief")


def _figure_rows(result: RunResult) -> Iterator[Row]:
    run, figures, cases, counts = result.run, result.figures, result.cases, result.counts

    def row(title: str, judge: str, reviewed: str, corrected: Interval, slots: int, *, share: bool = True) -> Row:
        known = corrected.estimate is not None and not _is_sample_set_aside(result)
        bar = words.bar(corrected) if known and share else Bar(None, None, None)
        cells = (title, judge, reviewed, words.estimate(corrected, share) if known else "", bar)
        return Row(cells, JudgementsLink(run, slots, title))

    for preferences in result.preferences:
        rate = preferences.win_rate
        yield row("win rate", words.percent(rate.judge), words.percent(rate.final), rate, preferences.slots)
    passing = figures.pass_rate
    yield row("judgements passing", words.percent(passing.judge), words.percent(passing.final), passing, result.slots)
    if not counts.unlabelled:
        by_judge = words.UNKNOWN if counts.ungraded else f"{cases.judge_passed:,} of {cases.total:,}"
        cases_row = row("cases passing", by_judge, f"{cases.passed:,} of {cases.total:,}", Interval(), cases.slots)
        yield replace(cases_row, note=f"{cases.undetermined:,} undetermined" if cases.undetermined else "")
    for scored in result.dimensions[:_MOST_SCORES]:
        judge, final = words.decimal(scored.judge), words.decimal(scored.final)
        title = f"mean {scored.check}{' (low is good)' if scored.lower_is_better else ''}"
        yield row(title, judge, final, scored.corrected, scored.slots, share=False)
    if figures.agreement.estimate is not None and not _is_sample_set_aside(result):
        overturned = result.confusion["pass_overturned"].slots | result.confusion["fail_overturned"].slots
        reviewed = f"{counts.overturned:,} overturned"
        yield row("the judge's agreement", "", reviewed, figures.agreement, overturned or result.slots)


def _notes_section(result: RunResult, ways: Ways) -> Section:
    """Return the warnings, and the first of the assumptions that could change a figure."""
    warnings = source_mismatches(result.source_figures)
    if result.sample.spot_check:
        warnings.append("This is a spot-check, so some fails stay unreviewed.")
    notes = [note for note in notes_on_result(result) if note not in warnings and not note.startswith(_ROUTINE_NOTES)]
    sentences = [*(Span(text, "warn") for text in warnings), *(Span(text, "dim") for text in notes[:_MOST_NOTES])]
    more = f"{count(len(notes) - _MOST_NOTES, 'more note')}, " if len(notes) > _MOST_NOTES else ""
    sentences.append(Span(f"{ways.explain} for {more}the method and every figure.", "dim"))
    return Section("Notes" if len(sentences) > 1 else "", sentences, shown="in brief")
