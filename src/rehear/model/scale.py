"""Values and the scales they lie on.

A value is canonical text: `pass`, `fail`, `partial`, a decimal number, or a label. Numbers are
compared as exact fractions of that text, never as floats.
"""

import math
import re
from collections.abc import Iterable, Set
from decimal import Context, Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, model_validator

from rehear.model.base import Record, Texts

PASS, FAIL, PARTIAL = "pass", "fail", "partial"
VERDICTS = (PASS, FAIL, PARTIAL)

_WORDS = {
    **dict.fromkeys(("pass", "passed", "true", "yes", "correct", "ok", "success", "✓", "✔", "✅"), PASS),
    **dict.fromkeys(("fail", "failed", "false", "no", "incorrect", "wrong", "failure", "✗", "✘", "❌"), FAIL),
    **dict.fromkeys(("partial", "partially correct", "partial pass"), PARTIAL),
}
_NUMBER = re.compile(r"[+-]?([0-9]{1,40}\.?[0-9]{0,60}|\.[0-9]{1,60})([eE][+-]?[0-9]{1,3})?")
_USUAL_RANGES = ((0, 1), (1, 5), (0, 5), (0, 10), (0, 100))
_EXACT = Context(prec=120)


def _decimal(value: str) -> Decimal | None:
    """As exact as a fraction, and much quicker to make and compare."""
    return Decimal(value) if _NUMBER.fullmatch(value) else None


@lru_cache(maxsize=4096)
def number(value: str) -> Fraction | None:
    exact = _decimal(value)
    return None if exact is None else Fraction(*exact.as_integer_ratio())


def decimal_text(value: Fraction) -> str:
    exact = _EXACT.divide(Decimal(value.numerator), Decimal(value.denominator))
    return format(exact.normalize(_EXACT), "f")


@lru_cache(maxsize=4096, typed=True)
def canonical(raw: str | float | bool) -> str:
    """One spelling for each value: `True` and `"PASSED"` are `pass`, `4.0` is `4`."""
    text = str(raw).strip()
    exact = _decimal(text)
    return _WORDS.get(text.lower(), text) if exact is None else format(exact.normalize(_EXACT), "zf")


def verdict(passes: bool) -> str:
    return PASS if passes else FAIL


def median(values: Iterable[Fraction]) -> Fraction:
    ordered = sorted(values)
    return (ordered[(len(ordered) - 1) // 2] + ordered[len(ordered) // 2]) / 2


def _number_text(raw: Any) -> str:
    text = str(raw).strip()
    exact = None if isinstance(raw, bool) else number(text.removesuffix("%").strip())
    if exact is None:
        raise ValueError(f"{raw!r} is not a number")
    return decimal_text(exact / 100 if text.endswith("%") else exact)


Number = Annotated[str, BeforeValidator(_number_text, json_schema_input_type=float | str)]


@lru_cache(maxsize=256)
def _marks(bounds: tuple[str, str] | None, pass_at: str | None) -> tuple[Decimal, Decimal, Decimal]:
    """The low end, the pass line and the high end."""
    low, high = map(Decimal, bounds or ("0", "1"))
    return low, _EXACT.divide(_EXACT.add(low, high), 2) if pass_at is None else Decimal(pass_at), high


def require_ordered(ends: tuple[str, str] | None) -> None:
    if ends and Fraction(ends[0]) >= Fraction(ends[1]):
        raise ValueError("a scale is [lowest, highest]; for 'low is good' set lower_is_better")


class Scale(Record):
    """Pass/fail when empty; a range when it has bounds; else a set of labels."""

    bounds: tuple[Number, Number] | None = None
    """The lowest and highest score."""
    assumed: tuple[Number, Number] | None = None
    """Bounds that the user gave in place of a guess. Unlike declared ones, they are no part of the question."""
    pass_at: Number | None = None
    """The worst score that passes. Without it, the middle of the range."""
    lower_is_better: bool | None = None
    labels: Texts = ()
    passing: Texts = ()
    """The labels that pass."""

    @model_validator(mode="after")
    def _is_ordered(self) -> Self:
        require_ordered(self.bounds)
        require_ordered(self.assumed)
        return self

    @property
    def low(self) -> Fraction:
        return (number(self.bounds[0]) or Fraction(0)) if self.bounds else Fraction(0)

    @property
    def high(self) -> Fraction:
        return (number(self.bounds[1]) or Fraction(0)) if self.bounds else Fraction(1)

    @property
    def line(self) -> Fraction:
        return Fraction(_marks(self.bounds, self.pass_at)[1])

    def passes(self, value: str | None) -> bool | None:
        """Which side of the pass line a value is on; None where that is not known, or it is off the scale."""
        if value is None:
            return None
        if self.passing and (value in self.labels or value in self.passing):
            return value in self.passing
        if value in VERDICTS:
            return value == PASS
        score, (low, line, high) = _decimal(value), _marks(self.bounds, self.pass_at)
        if score is None or not self.bounds or not low <= score <= high:
            return None
        return score <= line if self.lower_is_better else score >= line

    def score(self, value: str) -> Fraction:
        """A value as a number; a verdict stands at the best or the worst end."""
        exact = number(value) if self.bounds else None
        if exact is not None:
            return exact
        return self.high if bool(self.passes(value)) != bool(self.lower_is_better) else self.low

    def merit(self, value: str) -> Fraction:
        """The score, flipped where lower is better, so that more is always better."""
        score = self.score(value)
        return self.low + self.high - score if self.lower_is_better else score

    def parse(self, raw: str | float | bool) -> str:
        """The canonical value for what someone gave, or ValueError if it is off the scale."""
        value = canonical(raw)
        if self.labels:
            for label in (*self.labels, *(() if self.passing else (PASS, FAIL))):
                if canonical(label).casefold() == value.casefold():
                    return label
        elif self.bounds:
            if value not in VERDICTS and self.passes(value) is not None:
                return value
            if value in (PASS, FAIL) and self.bounds == ("0", "1"):
                return decimal_text(self.score(value))
        elif value in VERDICTS:
            return value
        elif value in ("0", "1"):
            return verdict(value == "1")
        raise ValueError(f"{raw!r} is not on the scale ({self.choices})")

    def nearest(self, passes: bool) -> str:
        """The value that stands for a bare pass or fail: the closest step on that side of the line."""
        if self.labels:
            return next((label for label in self.labels if self.passes(label) is passes), verdict(passes))
        if not self.bounds:
            return verdict(passes)
        steps = [Fraction(math.floor(self.line) + step) for step in (-1, 0, 1)]
        fitting = [s for s in steps if self.low <= s <= self.high and self.passes(decimal_text(s)) is passes]
        closest = min(fitting, key=lambda s: abs(s - self.line), default=self.score(verdict(passes)))
        return decimal_text(closest)

    @property
    def choices(self) -> str:
        if self.labels:
            return ", ".join(self.labels)
        return f"{self.bounds[0]} to {self.bounds[1]}" if self.bounds else "pass or fail"

    def describe(self) -> str:
        if self.labels:
            return f"{self.choices}; passing: {', '.join(self.passing) or 'not known'}"
        if not self.bounds:
            return self.choices
        side = "or less" if self.lower_is_better else "or more"
        return f"{self.choices}, {decimal_text(self.line)} {side} passes"

    def under(self, other: "Scale | None") -> "Scale":
        """This scale, with whatever `other` says laid over it."""
        return self.model_copy(update=other.model_dump(exclude_defaults=True)) if other else self


BINARY = Scale()


def guess_scale(values: Set[str], line: str | None = None) -> Scale:
    """The plainest scale that holds a check's values, and its pass line if it has one."""
    scores = [score for value in values if (score := _decimal(value)) is not None]
    words = len(values) - len(scores) - sum(value in values for value in VERDICTS)
    if words and words >= len(scores):
        return Scale(labels=tuple(sorted(values)))
    if not scores:
        return BINARY
    if line is not None:
        scores.append(Decimal(line))
    least, most = min(scores), max(scores)
    usual = [(low, high) for low, high in _USUAL_RANGES if low <= least and most <= high]
    low, high = usual[0] if usual else (min(0, math.floor(least)), max(1, math.ceil(most)))
    return Scale(bounds=(str(low), str(high)))
