"""The policy: which judge counts, what must hold, and what people review."""

import fnmatch
import re
from fractions import Fraction
from functools import cache
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Discriminator, Field, Tag, model_validator

from rehear.model.base import Record, Text, Texts
from rehear.model.scale import Number, Scale, number, require_ordered

Where = dict[str, Texts]
"""Selects judgements by label, `check` or `case`. Any listed value matches, and `*` matches all."""

ANY = "*"
JUDGE_MEASURES = ("agreement", "kappa", "true_pass_rate", "true_fail_rate")


def _limit_shape(value: Any) -> str:
    """Say which kind of limit a value is meant to be, so that pydantic reports the errors of that kind only."""
    return "(by name)" if isinstance(value, dict) else "(one)"


Limit = Annotated[
    Annotated[Number, Tag("(one)")] | Annotated[dict[Text, Number | None], Tag("(by name)")],
    Discriminator(_limit_shape),
]
"""A gate's limit: one number for all groups, or one for each group by name."""


def checked_size(raw: Any) -> str:
    """Return a sample size as text: "auto", a count or a percentage. Raise ValueError for anything else."""
    text = str(raw).strip().lower()
    is_count = text.isascii() and text.isdigit()
    percentage = number(text.removesuffix("%")) if text.endswith("%") else None
    is_share = percentage is not None and 0 <= percentage <= 100
    if text == "auto" or is_count or is_share:
        return text
    raise ValueError(f"{raw!r} is not a sample size: give a count such as 50, or a share such as 10%")


SampleSize = Annotated[str, BeforeValidator(checked_size)]


@cache
def _fraction(text: str) -> Fraction:
    """Return a limit as a number. It is asked for several times for each of a gate's groups."""
    return Fraction(text)


class Gate(Record):
    """Something that must hold: it selects judgements, groups them, measures each group and compares with a limit."""

    measure: Literal["pass_share", "fails", "mean", "drop", "agreement", "kappa", "true_pass_rate", "true_fail_rate"]
    """The share of cases that pass, how many judgements fail, the mean score, its fall from the baseline, or one of
    the figures that hold the judge against people."""
    name: str = ""
    where: Where = Field(default_factory=dict)
    per: str | None = None
    """What to group by: a label, `check` or `case`. Without it there is one group."""
    at_least: Limit | None = None
    at_most: Limit | None = None
    confidence: Literal["required", "optional"] | None = None
    """Takes the place of the policy's `confidence` for this gate."""

    @property
    def wants_high(self) -> bool:
        """Whether more is better, so that the gate takes `at_least` and not `at_most`."""
        return self.measure not in ("fails", "drop")

    @property
    def is_about_judge(self) -> bool:
        return self.measure in JUDGE_MEASURES

    @property
    def limits(self) -> str | dict[str, str | None] | None:
        """Whichever of `at_least` and `at_most` suits the measure."""
        return self.at_least if self.wants_high else self.at_most

    def limit(self, group: str | None) -> Fraction | None:
        """Return the limit for one group, or None if the policy gives it none."""
        text = self.limits.get(group or "") if isinstance(self.limits, dict) else self.limits
        return None if text is None else _fraction(text)

    @model_validator(mode="after")
    def _compares_sensibly(self) -> Self:
        if self.wants_high and self.at_most is not None:
            raise ValueError(f"{self.measure} takes at_least, not at_most")
        if not self.wants_high and self.at_least is not None:
            raise ValueError(f"{self.measure} takes at_most, not at_least")
        if isinstance(self.limits, dict) and not self.per:
            key = "at_least" if self.wants_high else "at_most"
            raise ValueError(f"{key} is given by group, so the gate needs `per`")
        limits = self.limits.values() if isinstance(self.limits, dict) else [self.limits]
        is_share = self.measure == "pass_share" or self.is_about_judge
        if is_share and any(limit and not 0 <= Fraction(limit) <= 1 for limit in limits):
            raise ValueError("a share lies between 0 and 1: write 0.9 or 90%")
        return self


class CheckRule(Record):
    """What the policy says about one check's scale."""

    scale: tuple[Number, Number] | None = None
    pass_at: Number | None = None
    lower_is_better: bool | None = None
    passing: Texts = ()
    required: bool = False
    """Every trial must have this check."""

    def as_scale(self) -> Scale:
        """Return what the rule says as a partial scale, to be laid over the source's with `Scale.under`."""
        return Scale(
            bounds=self.scale,
            pass_at=self.pass_at,
            lower_is_better=self.lower_is_better,
            passing=self.passing,
        )

    @model_validator(mode="after")
    def _is_a_scale(self) -> Self:
        require_ordered(self.scale)
        return self


class ReviewRules(Record):
    """What people review, what they see meanwhile, and when their answers count as agreed."""

    sample: SampleSize = "auto"
    """How many of the judge's passes are sampled."""
    always: tuple[Where, ...] = ()
    """Groups reviewed in full."""
    trust_code: bool = False
    """Checks graded by code stay off the queue."""
    suspects: bool = False
    """Passes that there is some reason to doubt are queued too."""
    blind: bool = False
    """Reviewers answer without seeing the judge's verdict."""
    mask_names: bool = False
    """The names of vendors and models are hidden from reviewers."""
    answers: int = Field(default=1, ge=1)
    """How many people answer an item independently."""
    overlap: Number = "1"
    """The share of items that need that many answers."""
    adjudicators: Texts = ()
    """Who may settle a dispute. Anyone, if empty."""
    tolerance: Number | None = None
    """How far apart two scores may be and still agree. A quarter of the scale, if not given."""

    @model_validator(mode="after")
    def _overlap_is_a_share(self) -> Self:
        if not 0 <= Fraction(self.overlap) <= 1:
            raise ValueError("overlap is a share: write 0.2 or 20%")
        return self


class ExpectedCase(Record):
    """What a suite says a run must contain."""

    name: Text
    labels: dict[str, Texts] = Field(default_factory=dict)
    repeats: int | None = None
    checks: tuple[str, ...] = ()


@cache
def _any_of(patterns: tuple[str, ...]) -> re.Pattern[str]:
    """Return one expression for some patterns, as a policy may list hundreds of runs."""
    return re.compile("|".join(map(fnmatch.translate, patterns)))


class Policy(Record):
    """A policy file once it is read, with what it takes from the suite and the rules files that it names."""

    runs: Texts = ()
    """Patterns for the runs that it governs. Empty: every run that no other policy governs."""
    judge: Text | None = None
    """The primary judge, whose value counts where several graded a judgement."""
    baseline: Text | dict[Text, Text] | None = None
    """The run that `drop` compares with: one for all, or one for each run."""
    repeats: int | None = Field(default=None, ge=1)
    """How many repeats each case should have."""
    subject: dict[str, Text] = Field(default_factory=dict)
    """The current model, host and versions. A result for others does not hold for these."""
    checks: dict[Text, CheckRule] = Field(default_factory=dict)
    gates: tuple[Gate, ...] = ()
    confidence: Literal["required", "optional"] = "optional"
    review: ReviewRules = Field(default_factory=ReviewRules)
    map: dict[Text, Text] = Field(default_factory=dict)
    """How to read a table's columns."""
    cases: tuple[ExpectedCase, ...] = ()
    """Filled from the suite that the policy file names."""
    rules: tuple[tuple[str, str], ...] = ()
    """Each rule's name and wording, filled from the rules files that the policy file names."""

    def governs(self, run: str) -> bool:
        """Say whether one of the patterns in `runs` matches a run's name. A policy without any matches none."""
        return bool(self.runs and _any_of(self.runs).match(run))

    def baseline_of(self, run: str) -> str | None:
        """Return the name of the run that this one is compared with, if any."""
        return self.baseline.get(run) if isinstance(self.baseline, dict) else self.baseline

    def is_baseline(self, run: str) -> bool:
        """Say whether the run is only compared with, and has no baseline of its own."""
        if isinstance(self.baseline, dict):
            return run not in self.baseline and run in self.baseline.values()
        return run == self.baseline
