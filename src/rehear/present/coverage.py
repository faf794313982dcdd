"""The page that shows which rules have a case, and how the agent did on each."""

from rehear.model.text import count
from rehear.present import words
from rehear.present.page import JudgementsLink, Page, Row, Section, Span
from rehear.scoring.reports.coverage import Coverage
from rehear.scoring.reports.result import RunResult


def coverage_page(result: RunResult) -> Page:
    """Return a row for each rule, those with no case last. The page is empty if the policy names no rules."""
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


def _summary(coverage: Coverage) -> list[str | Span]:
    total = len(coverage.covered) + len(coverage.uncovered)
    sentences: list[str | Span] = [f"{len(coverage.covered):,} of {count(total, 'rule')} have a case."]
    if coverage.unknown:
        rules = "; ".join(coverage.unknown)
        sentences.append(Span(f"Cases name rules that do not exist: {rules}.", "bad"))
    if coverage.unchecked:
        rules = "; ".join(coverage.unchecked)
        sentences.append(Span(f"Cases name rules of documents that were not given: {rules}.", "warn"))
    return sentences
