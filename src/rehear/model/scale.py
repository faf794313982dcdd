"""Values and the scales they lie on.

A value is canonical text: `pass`, `fail`, `partial`, a decimal number, or a label. Numbers are
compared as exact fractions of that text, never as floats.
"""

import math
import re
from collections.abc import Callable, Collection, Iterable, Set
from decimal import Context, Decimal
from fractions import Fraction
from functools import lru_cache
from typing import Annotated, Any, NamedTuple, Self

from pydantic import BeforeValidator, model_validator

from rehear.model.base import Record, Texts

PASS = "pass"
FAIL = "fail"
PARTIAL = "partial"
VERDICTS = (PASS, FAIL, PARTIAL)

_VERDICT_BY_WORD = {
    **dict.fromkeys(("pass", "passed", "true", "yes", "correct", "ok", "success", "✓", "✔", "✅"), PASS),
    **dict.fromkeys(("fail", "failed", "false", "no", "incorrect", "wrong", "failure", "✗", "✘", "❌"), FAIL),
    **dict.fromkeys(("partial", "partially correct", "partial pass"), PARTIAL),
}
_NUMBER = re.compile(r"[+-]?(?:[0-9]{1,40}\.?[0-9]{0,60}|\.[0-9]{1,60})(?:[eE][+-]?[0-9]{1,3})?")
"""A decimal number such as 4, -0.5, .5 or 1e-7. Its length is bounded, so that no input makes arithmetic slow."""
_USUAL_RANGES = ((0, 1), (1, 5), (0, 5), (0, 10), (0, 100))
"""The ranges that a guess tries, in order."""
_EXACT = Context(prec=120)
"""Enough digits to hold any number that `_NUMBER` matches without rounding."""


def decimal_of(value: str) -> Decimal | None:
    """Return a value as a decimal, or None if it is no number. A decimal is much quicker than a fraction."""
    return Decimal(value) if _NUMBER.fullmatch(value) else None


def decimals_of(values: Iterable[str | None]) -> list[Decimal | None]:
    """Return `decimal_of` each value, and None for each that is missing."""
    is_number = _NUMBER.fullmatch
    return [Decimal(value) if value and is_number(value) else None for value in values]


@lru_cache(maxsize=4096)
def number(value: str) -> Fraction | None:
    """Return a value as an exact fraction, or None if it is no number."""
    exact = decimal_of(value)
    return None if exact is None else Fraction(exact)


def decimal_text(value: Fraction) -> str:
    """Return a fraction as a value: a decimal with no exponent and no trailing zeros."""
    exact = _EXACT.divide(Decimal(value.numerator), Decimal(value.denominator))
    return format(exact.normalize(_EXACT), "f")


@lru_cache(maxsize=4096, typed=True)
def canonical(raw: str | float | bool) -> str:
    """Return the one spelling of a value: `True` and `"PASSED"` are `pass`, and `4.0` is `4`."""
    text = str(raw).strip()
    exact = decimal_of(text)
    if exact is None:
        return _VERDICT_BY_WORD.get(text.lower(), text)
    # "z" turns -0 into 0.
    return format(exact.normalize(_EXACT), "zf")


def without_rounding_error(value: str) -> str:
    """Return a value like 1.0000000000000002 or -0.00000001 as the 1 or 0 that floating point overshot.

    Left as it is, it would lie off a scale of 0 to 1, and make a guessed one 0 to 5.
    """
    if value.startswith("1.000000"):
        return "1"
    return "0" if value.startswith("-0.000000") else value


def verdict(passes: bool) -> str:
    """Return the value `pass` or `fail`."""
    return PASS if passes else FAIL


def _number_text(raw: Any) -> str:
    """Return a number or a percentage as a value: "90%" is "0.9". Raise ValueError for anything else."""
    text = str(raw).strip()
    exact = number(text.removesuffix("%").strip())
    if exact is None:
        raise ValueError(f"{raw!r} is not a number")
    return decimal_text(exact / 100 if text.endswith("%") else exact)


Number = Annotated[str, BeforeValidator(_number_text, json_schema_input_type=float | str)]
"""A record's field for a number, which is kept as text so that it stays exact."""


class _Range(NamedTuple):
    """A scale's ends and its pass line, as numbers."""

    low: Decimal
    line: Decimal
    high: Decimal


@lru_cache(maxsize=256)
def _range_of(bounds: tuple[str, str] | None, pass_at: str | None) -> _Range:
    """Return a scale's range. It is 0 to 1 without bounds, and the line is in the middle without `pass_at`."""
    low, high = map(Decimal, bounds or ("0", "1"))
    line = _EXACT.divide(_EXACT.add(low, high), 2) if pass_at is None else Decimal(pass_at)
    return _Range(low, line, high)


@lru_cache(maxsize=256)
def _score_passes(
    bounds: tuple[str, str] | None, pass_at: str | None, lower_is_better: bool
) -> Callable[[Decimal], bool | None]:
    low, line, high = _range_of(bounds, pass_at)

    def passes(score: Decimal) -> bool | None:
        if not low <= score <= high:
            return None
        return score <= line if lower_is_better else score >= line

    return passes


def _bound(text: str) -> Fraction:
    """Return an end of a scale as a number; 0 if it has more digits than `number` reads."""
    return number(text) or Fraction(0)


def _as_verdict(value: str) -> str | None:
    if value in VERDICTS:
        return value
    if value in ("0", "1"):
        return verdict(value == "1")
    return None


def require_ordered(ends: tuple[str, str] | None) -> None:
    """Raise ValueError unless a scale's ends, if it has any, rise."""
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
        """The lowest score; 0 on a scale without bounds."""
        return _bound(self.bounds[0]) if self.bounds else Fraction(0)

    @property
    def high(self) -> Fraction:
        """The highest score; 1 on a scale without bounds."""
        return _bound(self.bounds[1]) if self.bounds else Fraction(1)

    @property
    def line(self) -> Fraction:
        """The pass line: the worst score that passes."""
        return Fraction(_range_of(self.bounds, self.pass_at).line)

    def passes(self, value: str | None) -> bool | None:
        """Say whether a value passes. The answer is None where that is not known, or the value is off the scale."""
        if value is None:
            return None
        if self.passing and (value in self.labels or value in self.passing):
            return value in self.passing
        if value in VERDICTS:
            return value == PASS
        score = decimal_of(value) if self.bounds else None
        return None if score is None else self.score_passes()(score)

    def score_passes(self) -> Callable[[Decimal], bool | None]:
        """Return what `passes` does with a number on a range. Over many scores it is three times as quick."""
        return _score_passes(self.bounds, self.pass_at, bool(self.lower_is_better))

    def score(self, value: str) -> Fraction:
        """Return a value as a number. A verdict or label stands at the best end if it passes, else at the worst."""
        exact = number(value) if self.bounds else None
        if exact is not None:
            return exact
        if self.passes(value):
            return self.low if self.lower_is_better else self.high
        return self.high if self.lower_is_better else self.low

    def merit(self, value: str) -> Fraction:
        """Return a value's score, flipped where lower is better, so that more is always better."""
        score = self.score(value)
        return self.low + self.high - score if self.lower_is_better else score

    def parse(self, raw: str | float | bool) -> str:
        """Return the canonical value for what someone gave, or raise ValueError if it is off the scale."""
        value = canonical(raw)
        if self.labels:
            parsed = self._as_label(value)
        elif self.bounds:
            parsed = self._as_score(value)
        else:
            parsed = _as_verdict(value)
        if parsed is None:
            raise ValueError(f"{raw!r} is not on the scale ({self.choices})")
        return parsed

    def _as_label(self, value: str) -> str | None:
        # Where nothing says which labels pass, a person must still be able to say pass or fail.
        accepted = self.labels if self.passing else (*self.labels, PASS, FAIL)
        for label in accepted:
            if canonical(label).casefold() == value.casefold():
                return label
        return None

    def _as_score(self, value: str) -> str | None:
        if value not in VERDICTS and self.passes(value) is not None:
            return value
        if value in (PASS, FAIL) and self.bounds == ("0", "1"):
            return decimal_text(self.score(value))
        return None

    def nearest(self, passes: bool) -> str:
        """Return the value that stands for a bare pass or fail.

        That is the first label on that side of the pass line, or the whole number on that side that is closest to it.
        """
        if self.labels:
            return next((label for label in self.labels if self.passes(label) is passes), verdict(passes))
        if not self.bounds:
            return verdict(passes)
        around_line = [Fraction(math.floor(self.line) + offset) for offset in (-1, 0, 1)]
        on_that_side = [
            score
            for score in around_line
            if self.low <= score <= self.high and self.passes(decimal_text(score)) is passes
        ]
        end_of_scale = self.score(verdict(passes))
        closest = min(on_that_side, key=lambda score: abs(score - self.line), default=end_of_scale)
        return decimal_text(closest)

    @property
    def choices(self) -> str:
        """The values on the scale, in words: "1 to 5", "pass or fail", or its labels."""
        if self.labels:
            return ", ".join(self.labels)
        return f"{self.bounds[0]} to {self.bounds[1]}" if self.bounds else "pass or fail"

    def describe(self) -> str:
        """Return the scale and what passes on it, in words: "1 to 5, 3 or more passes"."""
        if self.labels:
            return f"{self.choices}; passing: {', '.join(self.passing) or 'not known'}"
        if not self.bounds:
            return self.choices
        side = "or less" if self.lower_is_better else "or more"
        return f"{self.choices}, {decimal_text(self.line)} {side} passes"

    def under(self, other: "Scale | None") -> "Scale":
        """Return this scale, with whatever `other` says laid over it."""
        return self.model_copy(update=other.model_dump(exclude_defaults=True)) if other else self


BINARY = Scale()
"""The scale of pass and fail."""


def guess_scale(values: Set[str], line: str | None = None, scores: Collection[Decimal] | None = None) -> Scale:
    """Return the plainest scale that holds a check's values, and also its pass line if one is given.

    It is a scale of labels if at least as many of the values are words as are numbers, verdicts apart.
    A caller that has read those that are numbers gives them as `scores`.
    """
    if scores is None:
        scores = [score for score in decimals_of(values) if score is not None]
    verdicts = [value for value in VERDICTS if value in values]
    word_count = len(values) - len(scores) - len(verdicts)
    if word_count and word_count >= len(scores):
        return Scale(labels=tuple(sorted(values)))
    if not scores:
        return BINARY
    if line is not None:
        scores = [*scores, Decimal(line)]
    return _scale_between(*_range_holding(min(scores), max(scores)))


@lru_cache(maxsize=256)
def _scale_between(low: int, high: int) -> Scale:
    return Scale(bounds=(str(low), str(high)))


def _range_holding(least: Decimal, most: Decimal) -> tuple[int, int]:
    """Return the first usual range that holds two scores, or else 0 to 1 stretched until it does."""
    for low, high in _USUAL_RANGES:
        if low <= least and most <= high:
            return low, high
    return min(0, math.floor(least)), max(1, math.ceil(most))
