"""Which rules have a case, and how the agent did on each."""

from dataclasses import dataclass

from rehear.review.bitsets import BitSet
from rehear.review.judged_run import Scope
from rehear.review.run_state import RunState
from rehear.scoring.cases import case_outcomes
from rehear.scoring.gates.limits import Outcome

RULES_LABEL = "rules"
"""The label by which a case names the rules that it tests."""


@dataclass(frozen=True)
class RuleResult:
    """How the cases that test one rule did."""

    rule: str
    text: str
    cases: int
    passed: int
    failed_cases: list[str]
    outcome: Outcome
    slots: BitSet
    """The judgements that fail its cases, or else all of them."""


@dataclass(frozen=True)
class Coverage:
    """The policy's rules against the rules that the cases name."""

    covered: list[RuleResult]
    uncovered: dict[str, str]
    """Rules with no case, and their wording."""
    unknown: list[str]
    """Named by a case, but not in the rules file that they name."""
    unchecked: list[str]
    """Named by a case, in a document that was not given."""


def _rule_key(name: str) -> str:
    """A rule's name in a form that does not depend on its case, or on the spaces after its colons and commas."""
    spaced = name.replace(":", ": ").replace(",", ", ")
    return " ".join(spaced.split()).casefold()


def coverage_of(state: RunState) -> Coverage | None:
    """How the run covers its policy's rules; None if the policy has none."""
    judged_run = state.judged_run
    rules = {_rule_key(name): (name, text) for name, text in judged_run.policy.rules}
    if not rules:
        return None
    spellings: dict[str, list[str]] = {}
    for name in sorted(judged_run.label_values.get(RULES_LABEL, ())):
        spellings.setdefault(_rule_key(name), []).append(name)

    covered = []
    uncovered = {}
    for key, (name, text) in rules.items():
        scope = judged_run.select({RULES_LABEL: tuple(spellings.get(key, ()))})
        if scope.cases:
            covered.append(_rule_result(state, scope, name, text))
        else:
            uncovered[name] = text

    # A rule of a specification ("AIP 9.2") can be checked only if some of that specification was given.
    documents = {key.split()[0] for key in rules}
    strays = [names[0] for key, names in spellings.items() if key and key not in rules]
    unknown = [name for name in strays if ":" in name or _rule_key(name).split()[0] in documents]
    unchecked = [name for name in strays if name not in unknown]
    return Coverage(covered=covered, uncovered=uncovered, unknown=unknown, unchecked=unchecked)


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
