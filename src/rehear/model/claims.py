"""What someone says about a run, to be held against its rows and its review."""

import re
from fractions import Fraction
from typing import Literal, Self

from pydantic import Field, model_validator

from rehear.model.base import Record, Text
from rehear.model.policy import Where
from rehear.model.scale import number

Kind = Literal["pass_rate", "pass_share", "mean", "verdict", "last_failed", "failure", "dismissed"]
FIGURES = ("pass_rate", "pass_share", "mean")
"""The kinds of claim whose value is a number."""
ABOUT_A_CASE = ("failure", "dismissed")
"""The kinds of claim that name a case."""

# A run's notes that start in one of these ways are shown in its spot-check.
EXCLUDED_NOTE = "The publisher excluded "
WARNING_NOTE = "The result's own warning, not verified here: "
UNCHECKED_NOTE = "In its summary, and not checked: "

_RANGE = re.compile(r"between (-?\d+(?:\.\d+)?)(%?) and (-?\d+(?:\.\d+)?)(%?)", re.IGNORECASE)
_FLOAT_ERROR = 1e-12
_MOST_PLACES = 9
"""Digits beyond these are taken for the noise of a source's floats."""


def leeway(claimed: str, least_places: int) -> Fraction:
    """How far a figure can be from a claim, and still round to it. The claim is padded to `least_places` decimals."""
    _, _, decimals = claimed.partition(".")
    places = min(max(len(decimals), least_places), _MOST_PLACES)
    return Fraction(1, 2 * 10**places)


class Claim(Record):
    """One thing that a vendor or a source says of a run. Which fields it needs depends on its kind."""

    kind: Kind
    """`pass_rate` is of judgements and `pass_share` of cases. `dismissed` is a failure called the grader's mistake."""
    value: Text = ""
    """For `dismissed`, the score that its maker gives in place of the judge's, if any."""
    case: Text = ""
    repeat: int | None = None
    check: Text = ""
    where: Where = Field(default_factory=dict)
    group: Text = ""
    """For a verdict: a country, a check or another group of the gates."""
    text: Text = ""
    """The claim in its maker's words."""

    @property
    def figure(self) -> Fraction:
        """The number that a rate or a mean claims."""
        return Fraction(self._digits) / self._unit

    @property
    def leeway(self) -> Fraction:
        """How far the true figure can be from the claimed one, and still round to it."""
        least_places = 1 if self.kind == "mean" else 2
        return leeway(self._digits, least_places=0 if self._unit == 100 else least_places) / self._unit

    @property
    def _digits(self) -> str:
        return self.value.removesuffix("%").strip()

    @property
    def _unit(self) -> int:
        return 100 if self.value.endswith("%") else 1

    @property
    def stated_range(self) -> tuple[float, float] | None:
        """The range that the text gives a figure, in words like `between 88% and 95%`, if the figure lies in it."""
        stated = _RANGE.search(self.text)
        if stated is None or self.kind not in FIGURES:
            return None
        unit = 100 if stated[2] or stated[4] else 1
        low, high = float(stated[1]) / unit, float(stated[3]) / unit
        return (low, high) if low - _FLOAT_ERROR <= self.figure <= high + _FLOAT_ERROR else None

    @model_validator(mode="after")
    def _has_what_its_kind_needs(self) -> Self:
        if self.kind in FIGURES:
            self._require_figure()
        elif self.kind == "verdict" and self.value.lower() not in ("pass", "fail"):
            raise ValueError("a verdict is pass or fail")
        elif self.kind == "last_failed" and not self.value:
            raise ValueError("last_failed needs a value")
        elif self.kind in ABOUT_A_CASE and not self.case:
            raise ValueError(f"{self.kind} needs a case")
        return self

    def _require_figure(self) -> None:
        figure = number(self.value.removesuffix("%").strip())
        if figure is None:
            raise ValueError(f"{self.value!r} is not a number")
        highest_rate = 100 if self.value.endswith("%") else 1
        if self.kind != "mean" and not 0 <= figure <= highest_rate:
            raise ValueError("a rate lies between 0 and 1: write 0.92 or 92%")
