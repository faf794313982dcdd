"""Deciding a policy's gates. Unknown never becomes a verdict, and every comparison is exact."""

import difflib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal

from rehear.model.policy import Gate
from rehear.model.text import suggestion
from rehear.review.bitsets import BitSet
from rehear.review.judged_run import JudgedRun, Scope
from rehear.review.run_cache import cached_per_run
from rehear.review.run_state import ReviewPlan, RunState
from rehear.scoring.gates import measures
from rehear.scoring.gates.measures import Measurement
from rehear.scoring.gates.recent_counts import counted
from rehear.scoring.means import scored_slots
from rehear.scoring.pairing import fallen

Outcome = Literal["pass", "fail", "undetermined"]


@dataclass(frozen=True)
class Ruling:
    """One gate on one group."""

    gate: Gate
    number: int
    """The gate's place in the policy."""
    group: str | None
    measured: Measurement
    outcome: Outcome
    reason: str = ""
    supported: Outcome = "undetermined"
    """The side of the line on which the audit's whole interval lies."""
    provisional: bool = False
    slots: BitSet = 0
    earlier: BitSet = 0
    """The baseline's judgements, for a drop."""

    @property
    def limit(self) -> Fraction | None:
        return self.gate.limit(self.group)


def overall(outcomes: Iterable[Outcome]) -> Outcome | None:
    found = set(outcomes)
    worst_first: tuple[Outcome, ...] = ("fail", "undetermined", "pass")
    return next((outcome for outcome in worst_first if outcome in found), None)


def rule_on_gates(
    state: RunState, baseline: RunState | None, *, audited: bool = True, touching: BitSet = 0
) -> list[Ruling]:
    """The policy's gates, or just those `touching` some judgements. Without `audited`, on the values alone."""
    judged_run = state.judged_run
    if judged_run.run.role == "diagnostic":
        return []
    return [
        ruling
        for number, gate in enumerate(judged_run.policy.gates)
        if gate.measure != "drop" or not _stands_alone(judged_run)
        for ruling in _rule_on_gate(state, baseline, gate, number, audited, touching)
    ]


def _stands_alone(judged_run: JudgedRun) -> bool:
    return judged_run.policy.is_baseline(judged_run.run.name)


def _rule_on_gate(
    state: RunState, baseline: RunState | None, gate: Gate, number: int, audited: bool, touching: BitSet = 0
) -> Iterator[Ruling]:
    judged_run = state.judged_run
    scope = _scope(judged_run, gate)
    if obstacle := _obstacle(judged_run, baseline, gate, scope):
        yield Ruling(gate, number, None, Measurement(), "undetermined", obstacle, provisional=bool(state.open))
        return
    groups = _groups(judged_run, gate)
    earlier = _groups(baseline.judged_run, gate) if baseline and gate.measure == "drop" else {}
    named = gate.limits if isinstance(gate.limits, dict) else {}
    for group in dict.fromkeys([*groups, *earlier, *named]):
        part, before = groups.get(group), earlier.get(group)
        if touching and not (part and part.slots & touching):
            continue
        if part is None:
            measured = Measurement(unknown=f"no case of this run has {gate.per} {group}")
        elif gate.measure == "mean":
            measured = measures.mean(state, part)
        elif gate.measure != "drop":
            measured = counted(measures.fails if gate.measure == "fails" else measures.pass_share, state, part)
        elif baseline and before:
            measured = measures.drop(state, part, baseline, before)
        else:
            measured = Measurement(unknown=f"the baseline has no case with {gate.per} {group}")
        slots, earlier_slots = (part.slots if part else 0), (before.slots if before else 0)
        provisional = bool(state.is_partial or state.open & slots or (baseline and baseline.open & earlier_slots))
        ruling = Ruling(
            gate,
            number,
            group,
            measured,
            "undetermined",
            "",
            "undetermined",
            provisional,
            slots,
            earlier_slots,
        )
        ruling = _compared(ruling, audited, (gate.confidence or judged_run.policy.confidence) == "required")
        if gate.per and group is None:
            # Cases without the label belong to some group. They can be ignored only if they would harm none.
            if ruling.outcome == "pass" and not measured.failed_cases and not measured.unknown:
                continue
            reason = f"some cases have no {gate.per} label; label them, or add `where: {{{gate.per}: '*'}}`"
            ruling = replace(ruling, outcome="undetermined", reason=reason)
        yield ruling
    if lookalike := _lookalike(judged_run, tuple(gate.where.items())):
        yield Ruling(gate, number, None, Measurement(), "undetermined", lookalike)


def _scope(judged_run: JudgedRun, gate: Gate) -> Scope:
    """What a gate selects. Where there are scores, `mean` and `drop` leave pass/fail checks out."""
    scope = judged_run.select(gate.where)
    if gate.measure in ("mean", "drop") and scope.slots & scored_slots(judged_run):
        scored = [name for (name, _), slots in judged_run.by_scale.items() if slots & scope.slots]
        scored += [name for gap in scope.gaps if (name := gap.check) and name not in judged_run.by_check]
        return judged_run.select({**gate.where, "check": tuple(dict.fromkeys(scored))})
    return scope


def _groups(judged_run: JudgedRun, gate: Gate) -> dict[str | None, Scope]:
    scope = _scope(judged_run, gate)
    return judged_run.groups(scope, gate.per) if gate.per else {None: scope}


def _obstacle(judged_run: JudgedRun, baseline: RunState | None, gate: Gate, scope: Scope) -> str:
    if gate.per not in (None, "check", "case", *judged_run.label_values):
        return f"no case has the label {gate.per!r}{suggestion(gate.per or '', judged_run.label_values)}"
    for key, wanted in gate.where.items():
        if key not in ("check", "case", *judged_run.label_values):
            return f"no case has the label {key!r}{suggestion(key, judged_run.label_values)}"
        known = {"check": judged_run.by_check, "case": judged_run.index.cases}.get(key) or judged_run.label_values.get(
            key, ()
        )
        if absent := [value for value in wanted if value != "*" and value not in known]:
            return f"nothing in this run has {key} {absent[0]!r}{suggestion(absent[0], known)}"
    if not scope.cases:
        return "the gate selects nothing"
    if gate.measure == "drop" and baseline is None:
        name = judged_run.policy.baseline_of(judged_run.run.name)
        return f"the baseline {name!r} is not in the store" if name else "the policy names no baseline"
    return ""


@cached_per_run
def _lookalike(judged_run: JudgedRun, conditions: tuple[tuple[str, tuple[str, ...]], ...]) -> str:
    """A label that is probably a slip of the hand for one the gate selects by, and so hides a case from it."""
    for key, wanted in conditions:
        if key in ("check", "case"):
            continue
        for other in judged_run.label_values.keys() - {key}:
            close = difflib.SequenceMatcher(None, key.lower(), other.lower()).ratio() >= 0.85
            if close and any(other in labels and key not in labels for labels in judged_run.index.labelsets):
                return f"some cases have the label {other!r} and not {key!r}; is it mistyped?"
        for value in sorted(judged_run.label_values[key].difference(wanted)):
            respelt = value.strip().lower() in map(str.lower, wanted)
            if respelt or (wanted == ("true",) and value != "false"):
                return f"some cases have {key} {value!r}, which the gate does not select; is it mistyped?"
    return ""


def _compared(ruling: Ruling, audited: bool, needs_confidence: bool) -> Ruling:
    measured, limit, gate = ruling.measured, ruling.limit, ruling.gate
    if measured.value is None:
        return replace(ruling, reason=measured.unknown)
    if limit is None:
        return replace(ruling, reason=f"the policy sets no required score{f' for {ruling.group}' * bool(ruling.group)}")

    def side(value: Fraction | None) -> Outcome:
        if value is None:
            return "undetermined"
        return "pass" if (value >= limit if gate.wants_high else value <= limit) else "fail"

    if side(measured.best) != "fail" and side(measured.worst) != "pass":
        return replace(ruling, reason=measured.unknown)
    outcome: Outcome = "fail" if side(measured.best) == "fail" else "pass"
    sides = {side(end) for end in measured.ends or ()}
    ruling = replace(ruling, supported=sides.pop() if len(sides) == 1 else "undetermined")
    if audited and side(measured.likely) not in (outcome, "undetermined"):
        unseen = "passes" if outcome == "pass" or ruling.gate.measure == "drop" else "fails"
        return replace(
            ruling,
            reason=f"it would {outcome} as it stands, but the audit expects otherwise; review more {unseen}",
        )
    if audited and needs_confidence and ruling.supported != outcome:
        return replace(
            ruling,
            reason=f"it would {outcome} as it stands, but the interval spans the line; extend the sample",
        )
    return replace(ruling, outcome=outcome)


def _slips(state: RunState, baseline: RunState) -> list[Ruling]:
    gates = [(at, gate) for at, gate in enumerate(state.judged_run.policy.gates) if gate.measure == "drop"]
    rulings = (ruling for at, gate in gates for ruling in _rule_on_gate(state, baseline, gate, at, False))
    return [ruling for ruling in rulings if ruling.outcome == "fail"]


@cached_per_run
def _slips_by_judge(judged_run: JudgedRun, plan: ReviewPlan, unreviewed_baseline: RunState) -> list[Ruling]:
    return _slips(RunState(judged_run, plan), unreviewed_baseline)


def behind_slips(state: RunState, baseline: RunState) -> tuple[BitSet, BitSet]:
    """In both runs, the scores that fell within a failing regression gate.

    A gate that failed on the judge's values keeps its scores queued after a reviewer has saved it,
    or the review would stop at the first moment it looked good.
    """
    judged_run = state.judged_run
    if judged_run.run.role == "diagnostic":
        return 0, 0

    slipped = _slips_by_judge(judged_run, state.plan, baseline.unreviewed())
    now = then = 0
    for ruling in (*slipped, *_slips(state, baseline)):
        now, then = now | ruling.slots, then | ruling.earlier
    if not now:
        return 0, 0
    later, earlier = fallen(state, baseline)
    return now & later, then & earlier
