"""The table of requirements, which the rest of rehear calls gates."""

from fractions import Fraction

from rehear.model.policy import JUDGE_MEASURES, Where
from rehear.model.scale import decimal_text
from rehear.model.text import first_few
from rehear.present.words import Figure, capitalised, decimal, percent
from rehear.publish.page.figures import NOT_KNOWN, bar, outcome, possible
from rehear.publish.page.markup import NOTES, Html, Row, fact, joined, paragraph, section, table, tag, with_small
from rehear.publish.page.without_advice import without_advice
from rehear.scoring.gates.verdicts import GateResult
from rehear.scoring.reports.result import RunResult

_MOST_CASES_NAMED = 30
_MEASURES = {
    "pass_share": "share of cases that pass",
    "fails": "number of failed checks",
    "mean": "mean score",
    "drop": "fall in mean score since the earlier run",
    "agreement": "the judge's agreement with people",
    "kappa": "the judge's agreement with people beyond chance",
    "true_pass_rate": "share of true passes that the judge passes",
    "true_fail_rate": "share of true fails that the judge fails",
}
_SHARES = ("pass_share", "agreement", "true_pass_rate", "true_fail_rate")


def requirements_section(result: RunResult) -> Html:
    if not result.gates:
        return Html()
    key = (
        "“Found” counts a person's answer where there is one, and the judge's mark elsewhere. "
        "“Could be” allows for the judge's mistakes in what nobody checked."
    )
    if any(gate.measure in _SHARES and gate.low is not None for gate in result.gates):
        key += (
            " Each line runs from 0 to 100%: the dot is what was found, the band what could be, the upright the limit."
        )
    if any(gate.measure == "drop" for gate in result.gates):
        key += " A fall below zero is a rise."
    if any(gate.measure in JUDGE_MEASURES for gate in result.gates):
        key += " A requirement on the judge itself goes by the low end of its range."
    columns = ("Requirement", "Needs", "Found", "Could be", "Judge alone", "Outcome")
    return section("The requirements", table(columns, map(_row, result.gates)), paragraph(key, css="key"))


def requirement_name(gate: GateResult) -> str:
    """Name a requirement by its own name or what it measures, and say which cases it covers."""
    covers = _covers(gate)
    name = gate.name or _MEASURES[gate.measure]
    return f"{name} ({covers})" if covers else name


def _covers(gate: GateResult) -> str:
    group = [f"{gate.per}: {gate.group}"] if gate.group is not None else []
    others = {label: values for label, values in gate.where.items() if not (group and label == gate.per)}
    return ", ".join([*group, *_conditions(others)])


def _conditions(where: Where) -> list[str]:
    return [
        f"cases marked {label}" if values in (("true",), ("*",)) else f"{label}: {' or '.join(values)}"
        for label, values in where.items()
    ]


def found(gate: GateResult, value: Fraction | None, tally: str) -> Html:
    """Write a value of a requirement's measure, over the counts or the means behind it."""
    if value is None:
        return joined([NOT_KNOWN])
    behind = {"pass_share": f"{tally.replace('/', ' of ')} pass", "drop": tally}.get(gate.measure, "")
    return with_small(_number(gate, value), behind if tally else "")


def _number(gate: GateResult, value: Figure) -> str:
    if gate.measure in _SHARES:
        return percent(value, gate.limit)
    if gate.measure == "fails" and value is not None and value == int(value):
        return f"{int(value):,}"
    return decimal(value, gate.limit)


def _needs(gate: GateResult) -> str:
    if gate.limit is None:
        return "not set"
    limit = f"{decimal_text(gate.limit * 100)}%" if gate.measure in _SHARES else decimal_text(gate.limit)
    return f"at least {limit}" if gate.wants_high else f"at most {limit}"


def _row(gate: GateResult) -> Row:
    name = gate.name or capitalised(_MEASURES[gate.measure])
    details = [_MEASURES[gate.measure] if gate.name else "", _covers(gate)]
    could_be = possible(gate.low, gate.high, lambda end: _number(gate, end))
    picture = bar(gate.value, gate.low, gate.high, gate.limit) if gate.measure in _SHARES else ""
    is_judged = gate.measure not in JUDGE_MEASURES and gate.judge_value is not None
    judge_alone = with_small(_number(gate, gate.judge_value), gate.judge_outcome.upper()) if is_judged else "–"
    firmness = "" if gate.outcome == "undetermined" else "settled" if gate.settled else "not settled"
    cells = (
        with_small(name, "; ".join(filter(None, details))),
        _needs(gate),
        found(gate, gate.value, gate.tally),
        joined((could_be, picture)),
        judge_alone,
        joined((outcome(gate.outcome, is_firm=gate.settled), tag("small", fact(firmness)))),
    )
    return Row(cells, _note(gate))


def _note(gate: GateResult) -> Html:
    """Say why a requirement cannot be decided, and which cases count against it."""
    parts: list[str] = []
    if gate.reason:
        parts.append(tag("span", f"Why: {without_advice(gate.reason)} ", css=NOTES))
    if gate.cases and (gate.measure != "mean" or gate.outcome == "fail"):
        which = "Cases whose score fell" if gate.measure == "drop" else "Cases with a fail"
        parts.append(f"{which}: {first_few(gate.cases, _MOST_CASES_NAMED)}.")
    return joined(parts)
