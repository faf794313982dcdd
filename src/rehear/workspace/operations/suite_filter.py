"""Restating a publisher's trials by a buyer's suite: its cases, labels, checks and pass lines, and nothing else."""

from collections import defaultdict
from dataclasses import dataclass, field

from rehear.model.code_checks import grade_by_code
from rehear.model.endings import CUT_OFF_JUDGE
from rehear.model.identity import check_id
from rehear.model.policy import Policy
from rehear.model.records import Check, Grade, Run, Trial
from rehear.model.suite import Case, LoadedSuite, SuiteCheck
from rehear.publish.withholding import WITHHELD

Names = dict[str, None]
"""Names, each once, in the order in which they were met."""


@dataclass
class SuiteFindings:
    """Where one run is not the suite's."""

    extra_cases: Names = field(default_factory=dict)
    extra_checks: Names = field(default_factory=dict)
    relabelled: Names = field(default_factory=dict)
    """Cases whose labels differ."""
    reworded_cases: Names = field(default_factory=dict)
    """Those with another prompt, script or reference. Their trials do not count."""
    reworded_checks: Names = field(default_factory=dict)
    """Those with another question, guidance or scale. Their grades do not count."""
    regraded: Names = field(default_factory=dict)
    """Judgements on which the suite's own test by code gives another value."""
    unseen_cases: Names = field(default_factory=dict)
    """Those whose prompt is not in the result, so that it could not be compared."""
    unseen_checks: Names = field(default_factory=dict)
    canaries: Names = field(default_factory=dict)
    """The suite's canaries that the run has."""


class SuiteFilter:
    """Give it each record of a result. `findings` then says, by run, what it changed or left out.

    A policy may list its cases without a `suite`, and then there is no wording to compare.
    """

    def __init__(self, policy: Policy, suite: LoadedSuite | None) -> None:
        self.findings: defaultdict[str, SuiteFindings] = defaultdict(SuiteFindings)
        self._expected = {case.name: case for case in policy.cases}
        self.label_names = {label for case in policy.cases for label in case.labels}
        """The labels that the suite gives to some case. Any other is the publisher's word."""
        selected = (name for gate in policy.gates for name in gate.where.get("check", ()))
        self._named_checks = {*policy.checks, *selected}
        self._cases = {case.name: case for case in suite.suite.cases} if suite else {}
        self._checks = {
            (case.name, check.name): check
            for case in self._cases.values()
            for check in (suite.suite.checks_of(case) if suite else ())
        }
        self.canaries = {trial.case: trial for trial in suite.canary_trials("")} if suite else {}

    def run(self, run: Run) -> Run:
        """Return a run without its source's own idea of what it should hold."""
        return run.model_copy(update={"cases": (), "checks": (), "repeats": None})

    def trial(self, trial: Trial) -> Trial | None:
        """Return a trial as the suite has it, or None if it is no trial of the suite's."""
        found = self.findings[trial.run]
        expected = self._expected.get(trial.case)
        if trial.known:
            # A case that was turned into a canary has left the score, so it counts as not run.
            return None if expected else self._canary(trial, found)
        if expected is None:
            found.extra_cases[trial.case] = None
            return None
        if (case := self._cases.get(trial.case)) and not _is_worded_as(trial, case, found):
            found.reworded_cases[trial.case] = None
            return None
        own_labels = {key: values for key, values in trial.labels.items() if key not in self.label_names}
        if any(trial.labels[key] != expected.labels.get(key) for key in trial.labels.keys() & self.label_names):
            found.relabelled[trial.case] = None
        grades = (self._grade(trial, grade, found) for grade in trial.grades if self._counts(trial, grade.check, found))
        return trial.model_copy(
            update={
                "labels": own_labels | expected.labels,
                "grades": tuple(grade for grade in grades if grade),
                "asks": tuple(check for check in trial.asks if self._counts(trial, check, found)),
                # A source's own rule could pass a trial that fails one of the suite's checks.
                "rollup": None if expected.checks else trial.rollup,
            }
        )

    def _canary(self, trial: Trial, found: SuiteFindings) -> Trial:
        own = self.canaries.get(trial.case)
        if own is None or trial.known != own.known:
            return trial
        if not trial.messages or _same(trial.messages[-1].content, own.messages[-1].content):
            found.canaries[trial.case] = None
        return trial

    def _counts(self, trial: Trial, check: Check, found: SuiteFindings) -> bool:
        asked = self._expected[trial.case].checks
        if asked and check.name not in asked and check.name not in self._named_checks:
            found.extra_checks[check.name] = None
            return False
        return True

    def _grade(self, trial: Trial, grade: Grade, found: SuiteFindings) -> Grade | None:
        """Return a grade on the suite's scale, or None if it answers another question."""
        own = self._checks.get((trial.case, grade.check.name))
        if own is None:
            return grade
        if not _asks_the_same(grade.check, own, found):
            found.reworded_checks[own.name] = None
            return None
        # It states its hash, so that decisions attach whatever the scale.
        check = grade.check.model_copy(update={"scale": own.check.scale, "withheld": check_id(grade.check)})
        grade = grade.model_copy(update={"check": check})
        if grade.judge == CUT_OFF_JUDGE:
            return grade
        if not own.tests:
            # A policy may trust code without review, so a judge's grade must not pass for one by code.
            return grade.model_copy(update={"kind": "model"})
        if grade.kind == "code" and trial.messages and (value := grade_by_code(own, trial).value) != grade.value:
            found.regraded[f"{own.name} on {trial.case} (repeat {trial.repeat})"] = None
            return grade.model_copy(update={"value": value, "error": ""})
        return grade


def _same(one: str, other: str) -> bool:
    return one.split() == other.split()


def _is_worded_as(trial: Trial, case: Case, found: SuiteFindings) -> bool:
    """Tell whether all that a trial shows of its prompt, its customer's script and its reference is the case's."""
    if trial.reference and not _same(trial.reference, case.reference):
        return False
    said = [message.content for message in trial.messages if message.role == "user"]
    if not said:
        found.unseen_cases[case.name] = None
        return True
    prompt, *replies = said
    # Without a script, a model plays the customer of a case that has a set-up.
    is_improvised = bool(case.setup) and not case.customer
    keeps_to_script = len(replies) <= len(case.customer) and all(map(_same, replies, case.customer))
    return _same(prompt, case.prompt) and (is_improvised or keeps_to_script)


def _asks_the_same(check: Check, own: SuiteCheck, found: SuiteFindings) -> bool:
    """Tell whether all that a check shows of its question, guidance and range is the suite's."""
    bounds = check.scale.bounds if check.scale else None
    if bounds and own.scale and bounds != own.scale:
        return False
    if check.guidance not in ("", WITHHELD) and not _same(check.guidance, own.guidance):
        return False
    if check.question == WITHHELD or check.about:
        wording = check.model_copy(update={"question": own.check.question, "about": "", "withheld": ""})
        return check_id(check) == check_id(wording)
    if _same(check.question, own.check.question):
        return True
    if check.question == check.name:
        # Its source gave only a name.
        found.unseen_checks[check.name] = None
        return True
    return False
