"""The result: verdict, gates and corrected figures. Plain words first, figures second."""

from collections.abc import Iterator, Mapping
from fractions import Fraction

from rehear.model.scale import decimal_text
from rehear.model.text import count, first_few
from rehear.present import words
from rehear.present.page import JudgementsLink, Page, Row, Section, Span
from rehear.scoring.estimators.intervals import Interval
from rehear.scoring.gates.verdicts import GateResult
from rehear.scoring.reports.recount import Recount
from rehear.scoring.reports.result import RunResult

_KINDS = {
    "exact": "95% intervals, exact for a sample whose size was fixed in advance.",
    "anytime": "95% intervals of the anytime kind: they hold whenever you look or stop.",
    "census": "Every judgement was looked at, so there is no sampling error.",
}


def gate_title(gate: GateResult) -> str:
    return words.gate_title(gate.measure, gate.name, gate.where, gate.group)


def not_held(tested: Mapping[str, str], differs: Mapping[str, str]) -> str:
    return first_few(
        (f"{key} {value} (tested: {tested.get(key, 'not recorded')})" for key, value in differs.items()), 4
    )


def headline(result: RunResult) -> list[str | Span]:
    counts, sentences = result.counts, list[str | Span]()
    state = "provisional" if result.provisional else "final"
    if result.role == "diagnostic":
        sentences.append(Span("A diagnostic run: it has no verdict, and enters no headline.", "warn"))
    elif result.verdict:
        deciding = [gate_title(gate) for gate in result.gates if gate.outcome == result.verdict]
        why = {
            "pass": "Every gate holds.",
            "fail": f"Not met: {first_few(deciding, 3)}.",
            "undetermined": f"Not settled: {first_few(deciding, 3)}.",
        }[result.verdict]
        if result.canaries and result.canaries.missed:
            why = f"The judge missed a known answer ({first_few(result.canaries.missed, 3)}), so it cannot be trusted."
        sentences.append(Span(f"{result.verdict.upper()}, {state}. {why}", words.outcome(result.verdict).tone))
        if result.judge_verdict != result.verdict and counts.confirmed + counts.overturned:
            sentences.append(
                f"On the judge's values alone it would be {(result.judge_verdict or 'undetermined').upper()}."
            )
    for per, groups in result.groups.items():
        if per != "check" and len(groups) <= 12:
            sentences.append(
                f"By {per}: " + ", ".join(f"{name} {words.outcome(found).text}" for name, found in groups.items()) + "."
            )
    if result.differs:
        now = not_held(result.subject, result.differs)
        sentences.append(Span(f"This result does not hold for {now}.", "bad"))
    if counts.queued:
        disputes = f", {counts.disputed:,} of them disputed" * bool(counts.disputed)
        progress = f"{counts.queued - counts.open:,} of {count(counts.queued, 'queued judgement')} decided"
        sentences.append(
            Span(f"Provisional: {progress}, {counts.open:,} open{disputes}.", "warn")
            if counts.open
            else f"The queue is done: {progress}."
        )
    if result.sample.spot_check:
        sentences.append(Span("Provisional: this is a spot-check, so some fails stay unreviewed.", "warn"))
    elif result.provisional and not counts.open:
        sentences.append(Span("Provisional: the baseline's review is not finished.", "warn"))
    if counts.confirmed + counts.overturned:
        sentences.append(f"People confirmed {count(counts.confirmed, 'verdict')} and overturned {counts.overturned:,}.")
    if result.cases.total and result.figures.judgements:
        cases = result.cases
        unknown = f"; {cases.undetermined:,} undetermined" * bool(cases.undetermined)
        sentences.append(
            f"{cases.passed:,} of {count(cases.total, 'case')} pass (the judge passed {cases.judge_passed:,}){unknown}."
        )
    return sentences


def _summary(result: RunResult) -> Section:
    tested = ", ".join(f"{key} {value}" for key, value in result.subject.items())
    about = " · ".join(
        filter(None, (result.date[:10], count(result.counts.trials, "trial"), tested and f"tested: {tested}"))
    )
    return Section(result.run, [*headline(result), Span(about, "dim")])


def _gate_value(gate: GateResult, value: Fraction | None, tally: str) -> str:
    if gate.measure == "pass_share":
        return f"{tally} {words.percent(value, gate.limit)}".strip()
    return tally or words.UNKNOWN if gate.measure == "fails" else words.decimal(value, gate.limit)


def _gate_row(run: str, gate: GateResult) -> Row:
    share, limit = gate.measure == "pass_share", gate.limit
    needs = words.UNKNOWN
    if limit is not None:
        needs = (
            ("≥ " if gate.measure in ("pass_share", "mean") else "≤ ")
            + decimal_text(limit * 100 if share else limit)
            + "%" * share
        )
    ends = Interval(None, *(None if end is None else float(end) for end in (gate.low, gate.high)))
    supports = words.interval_ends(ends, share)
    if gate.measure == "fails" and ends.low is not None and ends.low != ends.high:
        supports = f"{gate.low} to {gate.high}"
    notes = [gate.reason[:1].upper() + gate.reason[1:]]
    if gate.measure == "drop" and gate.outcome != "pass" and gate.tally:
        audit = {"pass": "held", "fail": "slipped", "undetermined": "undecided"}[gate.supported]
        notes.append(f"{gate.tally}; by the audit, {audit}")
    if gate.cases and (gate.measure != "mean" or gate.outcome == "fail"):
        notes.append(f"{'Fell' if gate.measure == 'drop' else 'Failed'}: {first_few(gate.cases, 8)}")
    judged = words.outcome(gate.judge_outcome)
    cells = (
        gate_title(gate),
        words.outcome(gate.outcome, gate.provisional),
        _gate_value(gate, gate.value, gate.tally),
        needs,
        Span(
            (
                f"{gate.judge_tally if share else _gate_value(gate, gate.judge_value, gate.judge_tally)} "
                f"{judged.text.lower()}"
            ),
            "dim",
        ),
        Span(supports + " ✓" * (gate.supported == gate.outcome != "undetermined"), "dim"),
    )
    return Row(cells, JudgementsLink(run, gate.slots, gate_title(gate)), ". ".join(filter(None, notes)))


def _gates(result: RunResult) -> Section:
    footnote = "* provisional.  " * any(gate.provisional for gate in result.gates)
    footnote += (
        "The audit's range allows for mistakes in unreviewed judgements; ✓ where all of it is on the outcome's side."
    )
    columns = ("gate", "outcome", "reviewed", "needs", "judge alone", "audit")
    return Section(
        "Gates",
        columns=columns,
        rows=[_gate_row(result.run, gate) for gate in result.gates],
        footnote=footnote,
    )


def plan(result: RunResult) -> str:
    sample, bound = result.sample, f"{decimal_text(result.sample.bound * 100)}%"
    if not result.counts.judge_pass or not sample.passes + sample.reviewed_passes + (sample.more_passes or 0):
        return ""
    if sample.more_passes is None:
        return f"False passes cannot be bounded under {bound}: too many have been found."
    if not sample.more_passes:
        return f"False passes are bounded under {bound}."
    return f"Review {count(sample.more_passes, 'more pass')} with no overturn to bound false passes under {bound}."


def _rates(result: RunResult) -> Section:
    figures, cases = result.figures, result.cases
    rate, sentences = figures.pass_rate, []
    judged = f"The judge passed {result.counts.judge_pass:,} and failed {result.counts.judge_fail:,}"
    sentences.append(judged + f", with no answer on {result.counts.no_answer:,}" * bool(result.counts.no_answer) + ".")
    if figures.agreement.estimate is None:
        sentences.append(
            "There is no corrected rate yet: it needs some of the passes and some of the fails reviewed, "
            "in queue order."
        )
    else:
        about = "about " * (figures.interval != "census")
        sentences.append(
            f"The true pass rate is {about}{words.estimate(rate)}, against the judge's {words.percent(rate.judge)}. "
            f"The judge agrees with people on {about}{words.estimate(figures.agreement)}."
        )
    sentences += filter(None, [plan(result)])
    if result.counts.disputed:
        sentences.append(
            f"With {count(result.counts.disputed, 'dispute')} open, the intervals are wider and estimates may be off."
        )
    everything = JudgementsLink(result.run, figures.slots, "all judgements")
    bounds = Interval(None, cases.low, cases.high)
    shares = [part / cases.total if cases.total else None for part in (cases.judge_passed, cases.passed)]
    rows = [
        Row(
            (
                "judgements passing",
                *map(words.percent, (rate.judge, rate.final, rate.estimate)),
                words.interval_ends(rate),
                words.bar(rate),
            ),
            everything,
        ),
        Row(
            ("cases passing", *map(words.percent, shares), "", words.interval_ends(bounds), words.bar(bounds)),
            JudgementsLink(result.run, cases.slots, "fails"),
        ),
    ]
    return Section(
        "Pass rate",
        sentences,
        ("", "judge", "reviewed", "corrected", "interval", ""),
        rows,
        footnote=_KINDS[figures.interval],
    )


def _dimensions(result: RunResult) -> Section:
    rows = [
        Row(
            (
                d.check,
                words.decimal(d.judge),
                words.decimal(d.final),
                words.decimal(d.corrected.estimate),
                words.interval_ends(d.corrected, False),
                Span(d.scale, "dim"),
            ),
            JudgementsLink(result.run, d.slots, d.check),
        )
        for d in result.dimensions
    ]
    columns = ("mean of", "judge", "reviewed", "corrected", "interval", "scale")
    return Section("Scores", columns=columns, rows=rows, footnote="Intervals for scores are approximate.")


def _labels(result: RunResult) -> Iterator[Section]:
    for key, groups in list(result.by_label.items())[:6]:
        # Until there is a corrected rate to show, only the labels that gates group by are worth the room.
        if 1 < len(groups) <= 12 and (key in result.groups or result.figures.agreement.estimate is not None):
            rows = [
                Row(
                    (
                        name,
                        f"{f.judgements:,}",
                        words.percent(f.pass_rate.judge),
                        words.estimate(f.pass_rate),
                        words.bar(f.pass_rate),
                        words.estimate(f.agreement),
                    ),
                    JudgementsLink(result.run, f.slots, f"{key} {name}"),
                )
                for name, f in groups.items()
            ]
            yield Section(
                f"By {key}",
                columns=("", "judgements", "judge", "corrected pass rate", "", "agreement"),
                rows=rows,
            )


def source_mismatches(figures: list[Recount]) -> list[str]:
    return [
        f"The source's summary contradicts its rows: {figure.name} claims {float(figure.claimed):.4g}, "
        f"and the rows give {float(figure.recounted):.4g}."
        for figure in figures
        if figure.recounted is not None and not figure.agrees
    ]


def _notes(result: RunResult) -> Section:
    notes = [*result.notes, *source_mismatches(result.source_figures)]
    notes += (
        f"The source claims {float(f.claimed):.4g} for {f.name}, with no rows to recount."
        for f in result.source_figures
        if f.recounted is None
    )
    if result.sample.seed_by_hand:
        notes.append("The sample's seed was chosen by hand.")
    if result.sample.redrawn:
        notes.append(f"The sample was drawn again, {count(result.sample.redrawn, 'time')}.")
    if result.figures.judgements and not result.gates and result.role == "scored":
        notes.append("There is no verdict, as no gate applies. Give a policy with `rehear policy FILE`.")
    return Section("Assumptions and notes", notes)


def verdict_page(result: RunResult) -> Page:
    page = [_summary(result), _gates(result)]
    if result.figures.judgements:
        page += [_rates(result), _dimensions(result), *_labels(result)]
    return [section for section in (*page, _notes(result)) if section.sentences or section.rows]
