"""Which rules have a case, and how those cases did."""

from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from rehear.model.policy import ExpectedCase
from rehear.model.rules import RULES_LABEL
from rehear.review.bitsets import BitSet
from rehear.review.judged_run import Scope
from rehear.review.run_state import RunState
from rehear.scoring.cases import case_outcomes
from rehear.scoring.estimators.methods import METHODS
from rehear.scoring.gates.limits import Outcome
from rehear.scoring.reports.citations import Citations, citations_of, exact_citations_of


@dataclass(frozen=True)
class RuleResult:
    """How the cases that test one rule did."""

    rule: str
    text: str
    cases: int
    passed: int
    failed_cases: list[str]
    outcome: Outcome
    """Of its cases together. A case may fail on a check that has nothing to do with this rule."""
    slots: BitSet
    """The judgements that fail its cases, or else all of them."""


@dataclass(frozen=True)
class FileCoverage:
    """How many of one file's rules have a case."""

    file: str
    rules: int
    covered: int


@dataclass(frozen=True)
class RuleGaps:
    """Where rules and cases fail to meet."""

    files: list[FileCoverage]
    uncovered: dict[str, str]
    """Rules with no case, and their wording."""
    unknown: list[str]
    """Named by a case, but not in the rules file that they name."""
    unchecked: list[str]
    """Named by a case, in a document that was not given."""
    ambiguous: dict[str, list[str]]
    """Named by a case in a way that fits several files, with those files."""


@dataclass(frozen=True)
class Coverage(RuleGaps):
    """The policy's rules against the rules that a run's cases name."""

    covered: list[RuleResult]


@dataclass(frozen=True)
class RuleCases:
    """The cases of a suite that test one rule."""

    rule: str
    text: str
    cases: list[str]


@dataclass(frozen=True)
class SuiteCoverage(RuleGaps):
    """Some rules against the rules that a suite's cases name, before any run."""

    covered: list[RuleCases]


def coverage_of(state: RunState) -> Coverage | None:
    """How the run covers its policy's rules; None if the policy has none."""
    judged_run = state.judged_run
    if not judged_run.policy.rules:
        return None
    match = citations_of if METHODS[judged_run.methods_version].resolves_citations else exact_citations_of
    cited = match(judged_run.policy.rules, judged_run.label_values.get(RULES_LABEL, ()))
    covered = []
    for rule in cited.rules:
        scope = judged_run.select({RULES_LABEL: rule.citations})
        if scope.cases:
            covered.append(_rule_result(state, scope, rule.name, rule.text))
    files, uncovered = _tally(cited, {rule.rule for rule in covered})
    return Coverage(files, uncovered, cited.unknown, cited.unchecked, cited.ambiguous, covered)


def suite_coverage(rules: Collection[tuple[str, str]], cases: Collection[ExpectedCase]) -> SuiteCoverage:
    """How a suite's cases cover some rules."""
    by_case = {case.name: set(case.labels.get(RULES_LABEL, ())) for case in cases}
    cited = citations_of(rules, (citation for citations in by_case.values() for citation in citations))
    covered = [
        RuleCases(rule.name, rule.text, [case for case, own in by_case.items() if own.intersection(rule.citations)])
        for rule in cited.rules
        if rule.citations
    ]
    files, uncovered = _tally(cited, {rule.rule for rule in covered})
    return SuiteCoverage(files, uncovered, cited.unknown, cited.unchecked, cited.ambiguous, covered)


def _tally(cited: Citations, covered: set[str]) -> tuple[list[FileCoverage], dict[str, str]]:
    """Return each file's figures, and the wording of the rules that are not covered."""
    totals = Counter(rule.file for rule in cited.rules)
    with_a_case = Counter(rule.file for rule in cited.rules if rule.name in covered)
    files = [FileCoverage(file, total, with_a_case[file]) for file, total in totals.items()]
    return files, {rule.name: rule.text for rule in cited.rules if rule.name not in covered}


def _rule_result(state: RunState, scope: Scope, name: str, text: str) -> RuleResult:
    cases = case_outcomes(state, scope)
    outcome: Outcome = "pass"
    if cases.failed:
        outcome = "fail"
    elif cases.undetermined:
        outcome = "undetermined"
    return RuleResult(
        rule=name,
        text=text,
        cases=scope.cases.bit_count(),
        passed=cases.passed.bit_count(),
        failed_cases=state.judged_run.case_names(cases.failed),
        outcome=outcome,
        slots=cases.breaking or scope.slots,
    )
