"""The policy: which judge counts, what must hold, and what people review."""

from fnmatch import fnmatchcase
from fractions import Fraction
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Discriminator, Field, Tag, model_validator

from rehear.model.base import Record, Text, Texts
from rehear.model.scale import Number, Scale, number, require_ordered

Where = dict[str, Texts]
"""Selects judgements by label, `check` or `case`. Any listed value matches, and `*` matches all."""

ANY = "*"


def _shape(value: Any) -> str:
    return "(by name)" if isinstance(value, dict) else "(one)"


Limit = Annotated[
    Annotated[Number, Tag("(one)")] | Annotated[dict[Text, Number | None], Tag("(by name)")],
    Discriminator(_shape),
]


def checked_size(raw: Any) -> str:
    text = str(raw).strip().lower()
    share = number(text[:-1]) if text.endswith("%") else None
    if text == "auto" or (text.isascii() and text.isdigit()) or (share is not None and 0 <= share <= 100):
        return text
    raise ValueError(f"{raw!r} is not a sample size: give a count such as 50, or a share such as 10%")


SampleSize = Annotated[str, BeforeValidator(checked_size)]


class Gate(Record):
    """Select, group, measure, compare."""

    measure: Literal["pass_share", "fails", "mean", "drop"]
    name: str = ""
    where: Where = Field(default_factory=dict)
    per: str | None = None
    at_least: Limit | None = None
    at_most: Limit | None = None
    confidence: Literal["required", "optional"] | None = None

    @property
    def wants_high(self) -> bool:
        return self.measure in ("pass_share", "mean")

    @property
    def limits(self) -> str | dict[str, str | None] | None:
        return self.at_least if self.wants_high else self.at_most

    def limit(self, group: str | None) -> Fraction | None:
        text = self.limits.get(group or "") if isinstance(self.limits, dict) else self.limits
        return None if text is None else Fraction(text)

    @model_validator(mode="after")
    def _compares_sensibly(self) -> Self:
        right, wrong = ("at_least", "at_most") if self.wants_high else ("at_most", "at_least")
        if getattr(self, wrong) is not None:
            raise ValueError(f"{self.measure} takes {right}, not {wrong}")
        if isinstance(self.limits, dict) and not self.per:
            raise ValueError(f"{right} is given by group, so the gate needs `per`")
        given = self.limits.values() if isinstance(self.limits, dict) else [self.limits]
        if self.measure == "pass_share" and any(x and not 0 <= Fraction(x) <= 1 for x in given):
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
    sample: SampleSize = "auto"
    always: tuple[Where, ...] = ()
    """Groups reviewed in full."""
    trust_code: bool = False
    """Checks graded by code stay off the queue."""
    suspects: bool = False
    blind: bool = False
    mask_names: bool = False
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


class Policy(Record):
    runs: Texts = ()
    """Patterns for the runs that it governs. Empty: every run that no other policy claims."""
    judge: Text | None = None
    baseline: Text | dict[Text, Text] | None = None
    """The run that `drop` compares with: one for all, or one for each run."""
    repeats: int | None = Field(default=None, ge=1)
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
        return any(fnmatchcase(run, pattern) for pattern in self.runs)

    def baseline_of(self, run: str) -> str | None:
        return self.baseline.get(run) if isinstance(self.baseline, dict) else self.baseline

    def is_baseline(self, run: str) -> bool:
        """Whether the run is only compared with, and has no baseline of its own."""
        if isinstance(self.baseline, dict):
            return run in self.baseline.values() and run not in self.baseline
        return run == self.baseline
