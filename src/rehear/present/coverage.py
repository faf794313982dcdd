"""The pages that show which rules have a case, and how those cases did."""

from collections.abc import Iterable

from rehear.model.text import count, first_few
from rehear.present import words
from rehear.present.page import Bar, JudgementsLink, Page, Row, Section, Span, Tone, span_of
from rehear.scoring.reports.coverage import Coverage, RuleGaps, RuleResult, SuiteCoverage
from rehear.scoring.reports.result import RunResult

CASES_NOT_RULES = "A case can fail on any of its checks, so its fail does not show that a rule it tests was broken."
_TONES: dict[str, Tone] = {"pass": "good", "fail": "bad", "undetermined": "warn"}


def how_its_cases_did(rule: RuleResult) -> str:
    """Say how many of the cases that test a rule pass, fail or are undetermined. The rule itself has no outcome."""
    failed = len(rule.failed_cases)
    tally = (
        (rule.passed, "passes", "pass"),
        (failed, "fails", "fail"),
        (rule.cases - rule.passed - failed, "is undetermined", "are undetermined"),
    )
    return ", ".join(f"{cases:,} {one if cases == 1 else many}" for cases, one, many in tally if cases)


def rules_section(run: str, coverage: Coverage) -> Section:
    """Return a row for each rule, those with no case last."""
    rows = []
    for rule in coverage.covered:
        cells = (rule.rule, Span(how_its_cases_did(rule), _TONES[rule.outcome]))
        rows.append(Row(cells, JudgementsLink(run, rule.slots, rule.rule), note=rule.text))
    rows += [Row((name, Span("no case", "warn")), note=wording) for name, wording in coverage.uncovered.items()]
    return Section("Rule coverage", _summary(coverage), columns=("rule", "the cases that test it"), rows=rows)


def coverage_page(result: RunResult) -> Page:
    """Return the rules as published pages of formats 1 to 3 give them, which must not change. See `rules_section`."""
    coverage = result.coverage
    if coverage is None:
        return []
    rows = []
    for rule in coverage.covered:
        cells = (rule.rule, f"{rule.passed}/{rule.cases}", words.outcome(rule.outcome))
        rows.append(Row(cells, JudgementsLink(result.run, rule.slots, rule.rule), note=rule.text))
    for name, wording in coverage.uncovered.items():
        rows.append(Row((name, "", Span("NO CASE", "warn")), note=wording))
    return [Section("Rule coverage", _summary(coverage), columns=("rule", "cases passing", ""), rows=rows)]


def coverage_by_file(coverage: RuleGaps) -> Section:
    """Return a table with a row for each rules file, which says how many of its rules have a case."""
    rows = []
    for file in coverage.files:
        figure = Span(f"{file.covered:,} of {file.rules:,}", "" if file.covered else "warn")
        share = Bar(None, 0, file.covered / file.rules) if file.covered else Bar(None, None, None)
        rows.append(Row((file.file, figure, share)))
    return Section("By rules file", columns=("file", "rules with a case", ""), rows=rows)


def suite_coverage_page(coverage: SuiteCoverage, not_counted: list[str]) -> Page:
    """Return what `rehear coverage` prints. `not_counted` are the Markdown files of a skill that are no rules files."""
    answer, *warnings = _summary(coverage)
    steps = ["`--rules FILE` adds a specification, and `--rules NAME=FILE` says what cases call it."]
    page = [
        Section(
            "Rule coverage",
            [Span(span_of(answer).text, "strong"), *warnings],
            next_steps=steps if coverage.unchecked else (),
        ),
        coverage_by_file(coverage),
    ]
    covered = [Row((rule.rule, first_few(rule.cases, 3)), note=rule.text) for rule in coverage.covered]
    uncovered = [Row((name,), note=wording) for name, wording in coverage.uncovered.items()]
    if covered:
        page.append(Section("With a case", columns=("rule", "cases"), rows=covered, shown="explained"))
    if uncovered:
        page.append(Section("With no case", in_runs(coverage.uncovered), shown="in brief"))
        page.append(Section("With no case", columns=("rule",), rows=uncovered, shown="explained"))
    if not_counted:
        why = "no case cites them or a file like them"
        page.append(Section("", [Span(f"Not counted, as {why}: {', '.join(not_counted)}. `--rules` adds one.", "dim")]))
    return page


def in_runs(rules: Iterable[str]) -> list[str]:
    """Return rules' names with those that differ only in their number on one line: `a.md: Data, 1, 3`."""
    numbers: dict[str, list[str]] = {}
    for name in rules:
        start, _, number = name.rpartition(" ")
        numbers.setdefault(start, []).append(number)
    return [f"{start} {', '.join(its_numbers)}" for start, its_numbers in numbers.items()]


def _summary(coverage: RuleGaps) -> list[str | Span]:
    covered = sum(file.covered for file in coverage.files)
    total = sum(file.rules for file in coverage.files)
    sentences: list[str | Span] = [f"{covered:,} of {count(total, 'rule')} have a case."]
    for citation, files in coverage.ambiguous.items():
        sentences.append(Span(f"{citation} is ambiguous, and covers nothing: it fits {', '.join(files)}.", "bad"))
    if coverage.unknown:
        rules = "; ".join(coverage.unknown)
        sentences.append(Span(f"Cases name rules that do not exist: {rules}.", "bad"))
    if coverage.unchecked:
        rules = "; ".join(coverage.unchecked)
        sentences.append(Span(f"Cases name rules of documents that were not given: {rules}.", "warn"))
    return sentences
