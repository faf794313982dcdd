"""Figures and outcomes as the page writes and draws them."""

from collections.abc import Callable

from rehear.model.scale import VERDICTS, Scale
from rehear.present.words import Figure, percent
from rehear.publish.page.markup import Html, joined, small, tag
from rehear.scoring.estimators.intervals import Interval

NOT_KNOWN = "not known"
_WIDEST_WITH_AN_ESTIMATE = 0.4
"""As a share of the scale. In a wider range, one more answer can move the estimate a long way."""
_BAR_MARGIN = 5
_BAR_LENGTH = 120
"""In pixels, as the margin on either side of it is."""

Writer = Callable[[Figure], str]


def share_of(part: int, whole: int) -> str:
    """Write `3 of 6`. A column's heading or a sentence must say what is counted."""
    return f"{part:,} of {whole:,}"


def possible(low: Figure, high: Figure, write: Writer = percent) -> Html:
    """Write the range that the review leaves possible."""
    if low is None or high is None:
        return joined([NOT_KNOWN])
    return tag("span", f"exactly {write(low)}" if low == high else f"{write(low)} to {write(high)}", css="range")


def estimated(figure: Interval, write: Writer = percent, scale_length: float = 1) -> Html:
    """Write a range over its estimate. The range leads, as an estimate from a few answers looks surer than it is."""
    width = 0 if figure.low is None or figure.high is None else figure.high - figure.low
    has_estimate = figure.estimate is not None and 0 < width <= _WIDEST_WITH_AN_ESTIMATE * scale_length
    estimate = f"best estimate {write(figure.estimate)}" if has_estimate else ""
    return joined((possible(figure.low, figure.high, write), small(estimate)))


def outcome(word: str | None, *, is_firm: bool = True) -> Html:
    """Write an outcome in capitals. The style puts a sign before it, so that it needs no colour."""
    return (
        tag("b", word.upper(), css=f"outcome {word}{'' if is_firm else ' unsettled'}")
        if word
        else joined(["no verdict"])
    )


def value_word(value: str | None, scale: Scale, missing: str = "NO ANSWER") -> str:
    """Write a verdict as `PASS`, and a score or label with its side of the pass line, as `4 (PASS)`."""
    if value is None:
        return missing
    if value in VERDICTS:
        return value.upper()
    side = {True: "PASS", False: "FAIL", None: "NO ANSWER"}[scale.passes(value)]
    return f"{value} ({side})"


def bar(found: Figure, low: Figure, high: Figure, limit: Figure = None) -> Html:
    """Draw shares on a line from 0 to 1: a band for the range, an upright for the limit, a dot for what was found."""
    if low is None or high is None:
        return Html()
    shapes = [
        tag("path", css="axis", d=f"M{_x(0)} 8H{_x(1)}"),
        tag("path", css="band", d=f"M{_x(low)} 8H{_x(high)}"),
    ]
    if limit is not None:
        shapes.append(tag("path", css="limit", d=f"M{_x(limit)} 0V16"))
    if found is not None:
        shapes.append(tag("circle", cx=_x(found), cy="8", r="3.5"))
    return tag("svg", *shapes, width=str(_BAR_LENGTH + 2 * _BAR_MARGIN), height="16", aria_hidden="true")


def _x(share: Figure) -> str:
    return f"{_BAR_MARGIN + _BAR_LENGTH * min(max(float(share or 0), 0), 1):.1f}"
