"""The table of gates: what each one needs, what was measured, and what the reading leaves possible."""

from fractions import Fraction

from rehear.model.lazy_list import LazyList
from rehear.model.policy import JUDGE_MEASURES
from rehear.model.scale import decimal_text
from rehear.model.text import first_few
from rehear.present import words
from rehear.present.page import JudgementsLink, Row, Section, Span
from rehear.scoring.estimators.intervals import Interval
from rehear.scoring.gates.verdicts import GateResult
from rehear.scoring.reports.result import RunResult

_MOST_CASES_NAMED = 8
_DROP_BY_INTERVAL = {"pass": "held", "fail": "slipped", "undetermined": "undecided"}
_RANGE_FOOTNOTE = "The last column allows for mistakes in unreviewed judgements; ✓ marks a settled gate."


def gate_title(gate: GateResult) -> str:
    return words.gate_title(gate.measure, gate.name, gate.where, gate.group)


def gates_section(result: RunResult, *, tells_settled: bool) -> Section:
    """Return the table with a row for each gate on each of its groups."""
    footnote = _RANGE_FOOTNOTE
    if any(gate.provisional for gate in result.gates):
        footnote = words.PROVISIONAL_KEY + footnote
    return Section(
        "Gates",
        columns=("gate", "outcome", "reviewed", "needs", "judge alone", "could be"),
        rows=LazyList(result.gates, lambda gate: _gate_row(result.run, gate, tells_settled)),
        footnote=footnote,
    )


def _gate_row(run: str, gate: GateResult, tells_settled: bool) -> Row:
    title = gate_title(gate)
    is_ticked = gate.settled if tells_settled else gate.supported == gate.outcome != "undetermined"
    cells = (
        title,
        words.outcome(gate.outcome, gate.provisional),
        value_text(gate, gate.value, gate.tally),
        requirement(gate),
        Span(_judge_alone(gate), "dim"),
        Span(f"{_range(gate)} ✓" if is_ticked else _range(gate), "dim"),
    )
    return Row(cells, JudgementsLink(run, gate.slots, title), note=_note(gate))


def value_text(gate: GateResult, value: Fraction | None, tally: str) -> str:
    """Write a value of the gate's measure: `7/10 70.0%` for a share, `2` for fails, else `3.90`."""
    if gate.measure == "pass_share":
        return f"{tally} {words.percent(value, gate.limit)}".strip()
    if gate.measure == "fails":
        return tally or words.UNKNOWN
    return words.percent(value, gate.limit) if is_share(gate) else words.decimal(value, gate.limit)


def is_share(gate: GateResult) -> bool:
    """Return whether a gate's figure is written as a percentage."""
    return gate.measure == "pass_share" or (gate.measure in JUDGE_MEASURES and gate.measure != "kappa")


def requirement(gate: GateResult) -> str:
    if gate.limit is None:
        return words.UNKNOWN
    if is_share(gate):
        return f"≥ {decimal_text(gate.limit * 100)}%"
    sign = "≥" if gate.wants_high else "≤"
    return f"{sign} {decimal_text(gate.limit)}"


def _judge_alone(gate: GateResult) -> str:
    """Write the value and the outcome that the gate would have with no review."""
    if gate.measure in JUDGE_MEASURES:
        return ""
    value = gate.judge_tally if gate.measure == "pass_share" else value_text(gate, gate.judge_value, gate.judge_tally)
    outcome = words.outcome(gate.judge_outcome).text.lower()
    return f"{value} {outcome}"


def _range(gate: GateResult) -> str:
    """Write the range that the reading leaves possible."""
    low = None if gate.low is None else float(gate.low)
    high = None if gate.high is None else float(gate.high)
    if gate.measure == "fails" and low is not None and low != high:
        return f"{gate.low} to {gate.high}"
    return words.interval_ends(Interval(low=low, high=high), share=is_share(gate))


def _note(gate: GateResult) -> str:
    """Say why the gate came out as it did, and which cases are behind that."""
    remarks = []
    if gate.reason:
        remarks.append(words.capitalised(gate.reason))
    if gate.measure == "drop" and gate.outcome != "pass" and gate.tally:
        remarks.append(f"{gate.tally}; by its interval, {_DROP_BY_INTERVAL[gate.supported]}")
    if gate.cases and (gate.measure != "mean" or gate.outcome == "fail"):
        verb = "Fell" if gate.measure == "drop" else "Failed"
        remarks.append(f"{verb}: {first_few(gate.cases, _MOST_CASES_NAMED)}")
    return ". ".join(remarks)
