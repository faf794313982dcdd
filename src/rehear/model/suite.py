"""A suite: cases, the checks on them, and the test world in which an agent plays them."""

import re
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from rehear.model.base import Record, Text, Texts
from rehear.model.policy import ExpectedCase
from rehear.model.records import Check, Message, Trial
from rehear.model.scale import Number, Scale, canonical, require_ordered


def _checked_pattern(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"not a regular expression ({error})") from None
    return pattern


Pattern = Annotated[Text, AfterValidator(_checked_pattern)]
"""A regular expression that is known to compile."""


class CallPattern(Record):
    """Matches calls of a tool, by what their arguments hold or lack."""

    tool: str
    arguments: dict[str, Any] = Field(default_factory=dict)
    """Each must be there with this value; `*` is any value."""
    without: dict[str, Any] = Field(default_factory=dict)
    """None may be there with this value."""
    matching: Pattern | None = None
    """Must match somewhere in the text of the arguments."""


def _tool_name_as_pattern(raw: Any) -> Any:
    return {"tool": raw} if isinstance(raw, str) else raw


Call = Annotated[CallPattern, BeforeValidator(_tool_name_as_pattern)]
"""A call pattern, or just a tool's name, which matches every call of that tool."""


class Provenance(Record):
    """A test that every identifier the agent gives is one that it had been shown, or a placeholder."""

    pattern: Pattern
    """What an identifier looks like."""
    placeholder: Pattern | None = None
    """What an honest blank looks like."""


class SuiteCheck(Record):
    """A question for a judge, or, with one of the last six keys, a test by code."""

    name: Text
    question: Text = ""
    scale: tuple[Number, Number] | None = None
    pass_at: Number | None = None
    lower_is_better: bool | None = None
    guidance: str = ""
    """What the rubric rewards: for the judge, and for the ceiling arm."""
    called: Call | None = None
    before: Call | None = None
    """With `called`: a call that matches this may come only after one that matches `called`."""
    never_called: Call | None = None
    matches: Pattern | None = None
    """Must match something that the agent wrote."""
    never_matches: Pattern | None = None
    provenance: Provenance | None = None

    @property
    def tests(self) -> list[object]:
        """The tests by code that are set: one, or none if the check is for a judge."""
        possible = (self.called, self.never_called, self.matches, self.never_matches, self.provenance)
        return [test for test in possible if test is not None]

    @property
    def check(self) -> Check:
        """The check as a trial holds it. Without a question, it asks its own name."""
        scale = Scale(bounds=self.scale, pass_at=self.pass_at, lower_is_better=self.lower_is_better)
        return Check(
            name=self.name,
            question=self.question or self.name,
            scale=scale if self.scale else None,
            guidance=self.guidance,
        )

    @model_validator(mode="after")
    def _is_one_test(self) -> Self:
        if len(self.tests) > 1 or (self.tests and self.scale):
            raise ValueError("a check by code has one test and no scale")
        if self.before and not self.called:
            raise ValueError("`before` needs `called`")
        require_ordered(self.scale)
        return self


class Canned(Record):
    """What a test tool answers to certain calls."""

    when: dict[str, Any] = Field(default_factory=dict)
    """Arguments that the call must have. Empty matches any call."""
    result: Any


class Tool(Record):
    """A tool that the agent is offered. It runs nothing, and only gives canned results."""

    description: str
    parameters: dict[str, Any] = Field(default_factory=lambda: {"type": "object", "properties": {}})
    """A JSON Schema."""
    results: tuple[Canned, ...] = ()


class Case(Record):
    """One conversation for the agent to play, and the checks on it."""

    name: Text
    labels: dict[str, Texts] = Field(default_factory=dict)
    prompt: str
    """The opening message."""
    customer: tuple[Text, ...] = ()
    """Scripted replies, one after each turn of the agent."""
    setup: str = ""
    """Who the customer is, for a model that plays them when there is no script."""
    results: dict[str, tuple[Canned, ...]] = Field(default_factory=dict)
    """Canned results by tool, tried before the tool's own."""
    reference: str = ""
    repeats: int | None = Field(default=None, ge=1)
    checks: tuple[SuiteCheck, ...] = ()


class Canary(Record):
    """A known answer to a case, to prove that the judge can tell."""

    name: Text
    case: Text
    answer: str
    known: dict[str, Text]
    """The right value, by check name."""


class Suite(Record):
    """A suite file as it is written."""

    name: Text
    version: Text = ""
    """What people call this version of the cases. A published result gives it beside their digest."""
    description: str = ""
    instructions: str = ""
    skill: Texts = ()
    """Files shown to the agent."""
    rules: Texts = ()
    """Rules files or folders: shown to the agent, and named by cases."""
    require: Texts = ()
    """Labels that every case must have."""
    repeats: int = Field(default=1, ge=1)
    max_turns: int = Field(default=12, ge=1)
    tools: dict[str, Tool] = Field(default_factory=dict)
    checks: tuple[SuiteCheck, ...] = ()
    """Asked of every case."""
    cases: tuple[Case, ...] = Field(min_length=1)
    canaries: tuple[Canary, ...] = ()

    def checks_of(self, case: Case) -> tuple[SuiteCheck, ...]:
        """Return the checks that are asked of every case, and then the case's own."""
        return (*self.checks, *case.checks)


class SkillSuite(Suite):
    """A suite that was read from an Agent Skill's `evals.json`."""

    file: Path
    ids: dict[str, str]
    """The name of each case, by the id that other cases' set-ups call it by."""
    inputs: dict[str, tuple[Path, ...]]
    """The files whose text is in each case's prompt, by the case's name."""


class LoadedSuite(Record):
    """A suite with the files that it names."""

    suite: Suite
    documents: dict[str, str]
    """The text of the skill and rules files."""
    skill_files: dict[str, str] = Field(default_factory=dict)
    """The text of the other files of an Agent Skill, by path from its folder. The agent may ask for them."""
    rule_texts: dict[str, str]
    """Each rule's wording, by its name."""
    versions: dict[str, str]
    """Digests of the instructions, the cases and each file."""

    def expected_cases(self) -> tuple[ExpectedCase, ...]:
        """Return what a run of this suite must contain, as a policy holds it."""
        suite = self.suite
        return tuple(
            ExpectedCase(
                name=case.name,
                labels=case.labels,
                repeats=case.repeats or suite.repeats,
                checks=tuple(check.name for check in suite.checks_of(case)),
            )
            for case in suite.cases
        )

    def canary_trials(self, run: str) -> list[Trial]:
        """Return the suite's canaries as trials of a run, still to be graded."""
        cases = {case.name: case for case in self.suite.cases}
        return [self._canary_trial(run, canary, cases[canary.case]) for canary in self.suite.canaries]

    def _canary_trial(self, run: str, canary: Canary, case: Case) -> Trial:
        return Trial(
            run=run,
            case=canary.name,
            messages=(Message(role="user", content=case.prompt), Message(role="assistant", content=canary.answer)),
            reference=case.reference,
            asks=tuple(check.check for check in self.suite.checks_of(case) if check.name in canary.known),
            known={name: canonical(value) for name, value in canary.known.items()},
        )
