"""What someone says about a run, to be held against its rows and its review."""

from typing import Literal, Self

from pydantic import Field, model_validator

from rehear.model.base import Record, Text
from rehear.model.policy import Where
from rehear.model.scale import number

Kind = Literal["pass_rate", "pass_share", "mean", "verdict", "last_failed", "failure", "dismissed"]
FIGURES = ("pass_rate", "pass_share", "mean")


class Claim(Record):
    kind: Kind
    """`pass_rate` is of judgements and `pass_share` of cases. `dismissed` is a failure called the grader's mistake."""
    value: Text = ""
    case: Text = ""
    repeat: int | None = None
    check: Text = ""
    where: Where = Field(default_factory=dict)
    group: Text = ""
    """For a verdict: a country, a dimension or another group of the gates."""
    text: Text = ""
    """The claim in its maker's words."""

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if self.kind in FIGURES:
            figure = number(self.value.removesuffix("%").strip())
            if figure is None:
                raise ValueError(f"{self.value!r} is not a number")
            if self.kind != "mean" and not 0 <= figure <= (100 if self.value.endswith("%") else 1):
                raise ValueError("a rate lies between 0 and 1: write 0.92 or 92%")
        elif self.kind == "verdict" and self.value.lower() not in ("pass", "fail"):
            raise ValueError("a verdict is pass or fail")
        elif not (self.case if self.kind in ("failure", "dismissed") else self.value):
            raise ValueError(f"{self.kind} needs a {'value' if self.kind == 'last_failed' else 'case'}")
        return self
