"""What can be wrong with a suite whose shape is right."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from rehear.files.shape_errors import Steps
from rehear.model.rules import RuleBook, stored_rule
from rehear.model.suite import Case, Suite
from rehear.model.text import first_few, suggestion


class Problem(NamedTuple):
    """A fault, and where it is in the suite's file."""

    steps: Steps
    cause: str


def contradictions(suite: Suite) -> Iterator[Problem]:
    """Yield what makes a suite unfit for any use: a name used twice, or a canary that fits no case."""
    case_counts = Counter(case.name for case in suite.cases)
    for position, case in enumerate(suite.cases):
        if case_counts[case.name] > 1:
            yield Problem(("cases", position), f"two cases are named {case.name!r}")
        for name, times in Counter(check.name for check in suite.checks_of(case)).items():
            if times > 1:
                yield Problem(("cases", position, "checks"), f"{case.name} has two checks named {name!r}")
    cases = {case.name: case for case in suite.cases}
    for position, canary in enumerate(suite.canaries):
        if canary.case not in cases or canary.name in cases:
            cause = "a canary has a name of its own, and `case` names one of the suite's cases"
            yield Problem(("canaries", position), cause)
            continue
        check_names = {check.name for check in suite.checks_of(cases[canary.case])}
        if unknown := canary.known.keys() - check_names:
            yield Problem(("canaries", position, "known"), f"{canary.case} has no check {min(unknown)!r}")


def omissions(suite: Suite, rules: dict[str, str]) -> Iterator[Problem]:
    """Yield what would waste a run of the suite: a label, a rule, a twin or a tool that is missing."""
    twin_counts = Counter(twin for case in suite.cases for twin in case.labels.get("twin", ()))
    rules_must_exist = bool(rules) or "rules" in suite.require
    book = RuleBook(stored_rule(name, text) for name, text in rules.items())
    for position, case in enumerate(suite.cases):
        labels_steps = ("cases", position, "labels")
        for label in suite.require:
            if not case.labels.get(label):
                yield Problem(labels_steps, f"{case.name} has no {label}, which this suite requires")
        for rule in case.labels.get("rules", ()):
            found = book.find(rule)
            if rules_must_exist and not found:
                cause = f"{case.name} names no existing rule: {rule!r}{suggestion(rule, rules)}"
                yield Problem((*labels_steps, "rules"), cause)
            elif len(found) > 1:
                cause = f"{case.name} names an ambiguous rule: {rule!r} fits {first_few(one.file for one in found)}"
                yield Problem((*labels_steps, "rules"), cause)
        for twin in case.labels.get("twin", ()):
            if twin_counts[twin] < 2:
                cause = f"{case.name} is a twin without its half: no other case has twin {twin!r}"
                yield Problem((*labels_steps, "twin"), cause)
        for tool in _tools_named_by(case, suite):
            if tool not in suite.tools:
                cause = f"{case.name} names the unknown tool {tool!r}{suggestion(tool, suite.tools)}"
                yield Problem(("cases", position), cause)


def _tools_named_by(case: Case, suite: Suite) -> Iterator[str]:
    for check in suite.checks_of(case):
        for call in (check.called, check.before, check.never_called):
            if call:
                yield call.tool
    yield from case.results
