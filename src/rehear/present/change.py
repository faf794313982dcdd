"""Change between runs and over time, and the coverage of rules."""

from collections.abc import Sequence

from rehear.model.text import count, first_few
from rehear.present import words
from rehear.present.gates import gate_title
from rehear.present.page import JudgementsLink, Page, Plot, Row, Section, SideBySideLink, Span
from rehear.present.verdict import not_held
from rehear.scoring.reports.compare import CaseMovement, Comparison, Movement
from rehear.scoring.reports.history import PastRun, last_failure, ranked
from rehear.scoring.reports.result import RunResult

_MOST_CASES = 200


def _moved(move: Movement) -> Span:
    if move.beyond_noise is False and move.change:
        return Span("not claimed", "dim")
    if move.better is None:
        return Span("same" if move.change == 0 else "not comparable", "dim")
    return Span("▲ better", "good") if move.better else Span("▼ worse", "bad")


def comparison_page(comparison: Comparison, cases: Sequence[CaseMovement] = ()) -> Page:
    run, baseline = comparison.run, comparison.baseline
    sentences: list[str | Span] = []
    for word, better in (("Worse", False), ("Better", True)):
        if names := [m.check for m in comparison.dimensions if m.better is better and m.beyond_noise is not False]:
            sentences.append(f"{word}: {first_few(names, 8)}.")
    sentences += (Span(note, "warn") for note in comparison.notes)
    rows = [
        Row(
            (
                m.check,
                words.decimal(m.before),
                words.decimal(m.after),
                words.signed(m.change),
                _moved(m),
                Span(words.interval_ends(m.audited, False), "dim"),
            ),
            JudgementsLink(run, m.slots, m.check),
        )
        for m in comparison.dimensions
    ]
    noisy = "A change inside twice the judge's noise is not claimed." * any(
        m.beyond_noise is False for m in comparison.dimensions
    )
    page = [
        Section(
            f"{baseline} → {run}",
            sentences or ["Nothing moved."],
            ("mean of", "before", "after", "change", "", "audit"),
            rows,
            footnote=noisy,
        )
    ]
    if cases:
        rows = [
            Row(
                (
                    m.case,
                    m.check,
                    words.decimal(m.before),
                    words.decimal(m.after),
                    Span("▲", "good") if m.gain > 0 else Span("▼", "bad"),
                ),
                SideBySideLink(baseline, m.before_slot, run, m.after_slot),
            )
            for m in cases[:_MOST_CASES]
        ]
        more = f"{len(cases) - _MOST_CASES:,} more moved." * (len(cases) > _MOST_CASES)
        page.append(
            Section(
                "By case, the greatest fall first",
                columns=("case", "check", "before", "after", ""),
                rows=rows,
                footnote=more,
            )
        )
    return page


def last_failure_sentence(past: Sequence[PastRun]) -> str:
    failed = last_failure(list(past))
    if failed is None:
        return "No stored run has failed a gate."
    return (
        f"The last run that failed is {failed.run}{f' ({failed.date[:10]})' * bool(failed.date)}, "
        f"on {first_few(map(gate_title, failed.failed_gates))}."
    )


def history_page(past: Sequence[PastRun]) -> Page:
    if not past:
        return []
    rows = []
    for at, run in enumerate(past, 1):
        stale = f"Does not hold for {not_held(run.subject, run.differs)}." * bool(run.differs)
        cells = (
            str(at),
            run.run,
            run.date[:10],
            words.outcome(run.verdict, run.provisional),
            first_few(map(gate_title, run.failed_gates), 2),
        )
        behind = run.failed_gates[0].slots if run.failed_gates else run.slots
        rows.append(Row(cells, JudgementsLink(run.run, behind, run.run), stale))
    checks = dict.fromkeys(check for run in past for check in run.means)
    failed = [run.verdict == "fail" for run in past]
    plots = [
        Plot(check, [float(run.means[check]) if check in run.means else None for run in past], failed)
        for check in checks
    ]
    page = [
        Section(
            "History",
            [last_failure_sentence(past)],
            ("", "run", "date", "verdict", "failed on"),
            rows,
            footnote="* provisional" * any(run.provisional and run.verdict for run in past),
        )
    ]
    if len(past) > 1:
        page.append(Section("Each check's mean, run by run", plots=plots[:12], footnote="✗ marks a run that failed."))
    return page


def ranking_page(results: Sequence[RunResult]) -> Page:
    scored = ranked(results)
    rates = {result.run: result.figures.pass_rate for result in scored}
    rows = [
        Row(
            (
                r.run,
                words.outcome(r.verdict, r.provisional),
                words.percent(rates[r.run].judge),
                words.estimate(rates[r.run]),
                words.bar(rates[r.run]),
            )
        )
        for r in scored
    ]
    footnote = "* provisional.  " * any(
        r.provisional and r.verdict is not None for r in scored
    ) + "A run without a corrected rate is ranked as it stands." * any(rate.estimate is None for rate in rates.values())
    return [
        Section(
            "Runs by pass rate",
            columns=("", "verdict", "judge", "corrected", ""),
            rows=rows,
            footnote=footnote,
        )
    ] * (len(rows) > 1)


def coverage_page(result: RunResult) -> Page:
    coverage = result.coverage
    if coverage is None:
        return []
    sentences: list[str | Span] = [
        f"{len(coverage.covered):,} of {count(len(coverage.covered) + len(coverage.uncovered), 'rule')} have a case."
    ]
    if coverage.unknown:
        sentences.append(Span(f"Cases name rules that do not exist: {'; '.join(coverage.unknown)}.", "bad"))
    if coverage.unchecked:
        sentences.append(
            Span(f"Cases name rules of documents that were not given: {'; '.join(coverage.unchecked)}.", "warn")
        )
    rows = [
        Row(
            (rule.rule, f"{rule.passed}/{rule.cases}", words.outcome(rule.outcome)),
            JudgementsLink(result.run, rule.slots, rule.rule),
            rule.text,
        )
        for rule in coverage.covered
    ]
    rows += (Row((rule, "", Span("NO CASE", "warn")), note=text) for rule, text in coverage.uncovered.items())
    return [Section("Rule coverage", sentences, ("rule", "cases passing", ""), rows)]
