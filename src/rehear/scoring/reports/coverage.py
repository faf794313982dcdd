"""Which rules have a case, and how the agent did on each."""

from dataclasses import dataclass

from rehear.review.bitsets import BitSet
from rehear.review.run_state import RunState
from rehear.scoring.cases import case_outcomes
from rehear.scoring.gates.rulings import Outcome

RULES_LABEL = "rules"


@dataclass(frozen=True)
class RuleResult:
    rule: str
    text: str
    cases: int
    passed: int
    failed_cases: list[str]
    outcome: Outcome
    slots: BitSet


@dataclass(frozen=True)
class Coverage:
    covered: list[RuleResult]
    uncovered: dict[str, str]
    """Rules with no case, and their wording."""
    unknown: list[str]
    """Named by a case, but not in the rules file that they name."""
    unchecked: list[str]
    """Named by a case, in a document that was not given."""


def rule_key(name: str) -> str:
    return " ".join(name.replace(":", ": ").replace(",", ", ").split()).casefold()


def coverage_of(state: RunState) -> Coverage | None:
    judged_run = state.judged_run
    rules = {rule_key(name): (name, text) for name, text in judged_run.policy.rules}
    if not rules:
        return None
    named: dict[str, list[str]] = {}
    for name in sorted(judged_run.label_values.get(RULES_LABEL, ())):
        named.setdefault(rule_key(name), []).append(name)
    covered, uncovered = [], {}
    for key, (name, text) in rules.items():
        scope = judged_run.select({RULES_LABEL: tuple(named.get(key, ()))})
        if not scope.cases:
            uncovered[name] = text
            continue
        cases = case_outcomes(state, scope)
        outcome: Outcome = "fail" if cases.failed else "undetermined" if cases.undetermined else "pass"
        counts = scope.cases.bit_count(), cases.passed.bit_count()
        covered.append(
            RuleResult(name, text, *counts, judged_run.case_names(cases.failed), outcome, cases.breaking or scope.slots)
        )
    # A rule of a specification ("AIP 9.2") can be checked only if some of that specification was given.
    documents = {key.split()[0] for key in rules}
    strays = [names[0] for key, names in named.items() if key and key not in rules]
    unknown = [name for name in strays if ":" in name or rule_key(name).split()[0] in documents]
    return Coverage(covered, uncovered, unknown, [name for name in strays if name not in unknown])
