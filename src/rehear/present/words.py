"""Figures as people read them."""

from fractions import Fraction

from rehear.model.policy import Where
from rehear.model.scale import VERDICTS
from rehear.present.page import Bar, Span, Tone
from rehear.scoring.estimators.intervals import Interval
from rehear.scoring.gates.rulings import Ruling

Figure = float | Fraction | None
UNKNOWN = "–"
_TONES: dict[str | None, Tone] = {"pass": "good", "fail": "bad"}


def apart(value: float | Fraction, limits: tuple[Figure, ...], places: int) -> str:
    """A number to `places` decimals, or as many more as it takes not to look equal to a limit it differs from."""
    while places < 12 and any(
        x is not None
        and x != value
        and round(float(x) - float(value), places + 6)
        and f"{float(x):.{places}f}" == f"{float(value):.{places}f}"
        for x in limits
    ):
        places += 1
    return f"{float(value):z.{places}f}"


def percent(value: Figure, limit: Figure = None) -> str:
    return UNKNOWN if value is None else apart(value * 100, (0, 100, limit and limit * 100), 1) + "%"


def decimal(value: Figure, limit: Figure = None) -> str:
    return UNKNOWN if value is None else apart(value, (limit,), 2)


def signed(value: Figure) -> str:
    return UNKNOWN if value is None else ("+" if value > 0 else "") + decimal(value, 0)


def interval_ends(figure: Interval, share: bool = True) -> str:
    """An interval's ends."""
    if figure.low is None or figure.high is None:
        return UNKNOWN
    if figure.low == figure.high:
        return "exact"
    return (
        f"{percent(figure.low)[:-1]}–{percent(figure.high)}"
        if share
        else f"{decimal(figure.low)} to {decimal(figure.high)}"
    )


def estimate(figure: Interval, share: bool = True) -> str:
    if figure.low is not None and figure.low == figure.high:
        return percent(figure.low) if share else decimal(figure.low)
    value = percent(figure.estimate) if share else decimal(figure.estimate)
    says_something = figure.estimate is not None or (share and (figure.low, figure.high) not in ((0, 1), (None, None)))
    return f"{value} ({interval_ends(figure, share)})" if says_something else value


def bar(figure: Interval) -> Bar:
    return Bar(figure.estimate, figure.low, figure.high)


def outcome(word: str | None, provisional: bool = False) -> Span:
    return Span(word.upper() + "*" * provisional, _TONES.get(word, "warn")) if word else Span("no gates", "dim")


def side_tone(passes: bool | None) -> Tone:
    return "warn" if passes is None else "good" if passes else "bad"


def case(name: str) -> str:
    """A bare number would read as a score."""
    return "case " * name.isdigit() + name


def value_word(value: str | None, passes: bool | None) -> str:
    """`PASS`, or `4 (PASS)` for a score."""
    if value is None:
        return "NO ANSWER"
    if value in VERDICTS:
        return value.upper()
    return f"{value} ({'NO ANSWER' if passes is None else 'PASS' if passes else 'FAIL'})"


def gate_figure(ruling: Ruling) -> str:
    """A gate's value at its shortest: `7/10`, `2` or `3.90`."""
    measured = ruling.measured
    return measured.tally if ruling.gate.measure in ("pass_share", "fails") else decimal(measured.value, ruling.limit)


def gate_title(measure: str, name: str, where: Where, group: str | None) -> str:
    what = {"pass_share": "share of cases", "fails": "number of fails", "mean": "mean", "drop": "drop"}[measure]
    chosen = ", ".join(
        key if values in (("true",), ("*",)) else f"{key} {'/'.join(values)}" for key, values in where.items()
    )
    title = name or (f"{what} ({chosen})" if chosen else what)
    return f"{group} {title}" if group else title
