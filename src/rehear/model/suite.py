"""A suite: cases, the checks on them, and the test world in which an agent plays them."""

import re
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from rehear.model.base import Record, Text, Texts
from rehear.model.policy import ExpectedCase
from rehear.model.records import Check, Message, Trial
from rehear.model.scale import Number, Scale, canonical, require_ordered


def _compiles(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"not a regular expression ({error})") from None
    return pattern


Pattern = Annotated[Text, AfterValidator(_compiles)]


class CallPattern(Record):
    """Matches calls of a tool, by what their arguments hold or lack."""

    tool: str
    arguments: dict[str, Any] = Field(default_factory=dict)
    """Each must be there with this value; `*` is any value."""
    without: dict[str, Any] = Field(default_factory=dict)
    """None may be there with this value."""
    matching: Pattern | None = None
    """Found somewhere in the arguments."""


Call = Annotated[CallPattern, BeforeValidator(lambda raw: {"tool": raw} if isinstance(raw, str) else raw)]


class Provenance(Record):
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
    """With `called`: no such call may come until that one has."""
    never_called: Call | None = None
    matches: Pattern | None = None
    never_matches: Pattern | None = None
    provenance: Provenance | None = None

    @property
    def tests(self) -> list[object]:
        given = (self.called, self.never_called, self.matches, self.never_matches, self.provenance)
        return [test for test in given if test is not None]

    @property
    def check(self) -> Check:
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
    when: dict[str, Any] = Field(default_factory=dict)
    """Arguments that the call must have. Empty matches any call."""
    result: Any


class Tool(Record):
    description: str
    parameters: dict[str, Any] = Field(default_factory=lambda: {"type": "object", "properties": {}})
    """A JSON Schema."""
    results: tuple[Canned, ...] = ()


class Case(Record):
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


class Suite(Record):
    name: Text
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
        return (*self.checks, *case.checks)


class LoadedSuite(Record):
    """A suite with the files that it names."""

    suite: Suite
    documents: dict[str, str]
    """The text of the skill and rules files."""
    rule_texts: dict[str, str]
    versions: dict[str, str]
    """Digests of the instructions, the cases and each file."""

    def expected_cases(self) -> tuple[ExpectedCase, ...]:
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
        cases = {case.name: case for case in self.suite.cases}
        return [
            Trial(
                run=run,
                case=canary.name,
                messages=(
                    Message(role="user", content=cases[canary.case].prompt),
                    Message(role="assistant", content=canary.answer),
                ),
                reference=cases[canary.case].reference,
                asks=tuple(
                    check.check for check in self.suite.checks_of(cases[canary.case]) if check.name in canary.known
                ),
                known={name: canonical(value) for name, value in canary.known.items()},
            )
            for canary in self.suite.canaries
        ]
