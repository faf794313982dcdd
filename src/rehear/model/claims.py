"""What someone says about a run, to be held against its rows and its review."""

from typing import Literal, Self

from pydantic import Field, model_validator

from rehear.model.base import Record, Text
from rehear.model.policy import Where
from rehear.model.scale import number

Kind = Literal["pass_rate", "pass_share", "mean", "verdict", "last_failed", "failure", "dismissed"]
FIGURES = ("pass_rate", "pass_share", "mean")
"""The kinds of claim whose value is a number."""


class Claim(Record):
    """One thing that a vendor or a source says of a run. Which fields it needs depends on its kind."""

    kind: Kind
    """`pass_rate` is of judgements and `pass_share` of cases. `dismissed` is a failure called the grader's mistake."""
    value: Text = ""
    case: Text = ""
    repeat: int | None = None
    check: Text = ""
    where: Where = Field(default_factory=dict)
    group: Text = ""
    """For a verdict: a country, a check or another group of the gates."""
    text: Text = ""
    """The claim in its maker's words."""

    @model_validator(mode="after")
    def _has_what_its_kind_needs(self) -> Self:
        if self.kind in FIGURES:
            self._require_figure()
        elif self.kind == "verdict" and self.value.lower() not in ("pass", "fail"):
            raise ValueError("a verdict is pass or fail")
        elif self.kind == "last_failed" and not self.value:
            raise ValueError("last_failed needs a value")
        elif self.kind in ("failure", "dismissed") and not self.case:
            raise ValueError(f"{self.kind} needs a case")
        return self

    def _require_figure(self) -> None:
        figure = number(self.value.removesuffix("%").strip())
        if figure is None:
            raise ValueError(f"{self.value!r} is not a number")
        highest_rate = 100 if self.value.endswith("%") else 1
        if self.kind != "mean" and not 0 <= figure <= highest_rate:
            raise ValueError("a rate lies between 0 and 1: write 0.92 or 92%")
