"""Ruling on one gate: a ruling for each of its groups."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import assert_never

from rehear.model.policy import Gate
from rehear.review.audit.auditor import Standing
from rehear.review.bitsets import BitSet
from rehear.review.judged_run import JudgedRun, Scope
from rehear.review.run_cache import cached_per_run
from rehear.review.run_state import RunState
from rehear.scoring.gates.alike_checks import AlikeChecks
from rehear.scoring.gates.latest_rulings import LatestRulings
from rehear.scoring.gates.limits import Outcome, compare_with_limit
from rehear.scoring.gates.measures import (
    MEASURES,
    ChangeMeasure,
    CountMeasure,
    Measurement,
    ScoreMeasure,
    needs_baseline,
)
from rehear.scoring.gates.recent_counts import counted
from rehear.scoring.gates.selection import excluded_groups, groups_of, mistyped_label, obstacle_to
from rehear.scoring.gates.settling import Reach, is_settled_by_sample, what_blocks


@dataclass(frozen=True)
class Ruling:
    """The outcome of one gate on one group."""

    gate: Gate
    number: int
    """The gate's place in the policy."""
    group: str | None
    measured: Measurement
    outcome: Outcome
    reason: str = ""
    """Why it is undetermined."""
    supported: Outcome = "undetermined"
    """The side of the limit on which the whole interval lies."""
    provisional: bool = False
    """Whether the review of its judgements is unfinished."""
    slots: BitSet = 0
    baseline_slots: BitSet = 0
    """The baseline's judgements in the same group, for a measure that has a baseline."""
    as_reviewed: Outcome = "undetermined"
    """The outcome by the final values and the sample, whatever an audit has found."""
    settled: bool = False
    standing: Standing | None = None
    """How far the run's audit has got with it."""
    blocked_by: str = ""
    """Why no more reading in that audit can settle it."""

    @property
    def limit(self) -> Fraction | None:
        return self.gate.limit(self.group)


def rule_on_gate(
    state: RunState, baseline: RunState | None, number: int, *, corrected: bool, touching: BitSet = 0
) -> Iterator[Ruling]:
    """Rule on each group of the policy's gate with this number. What is wrong with the gate itself has no group."""
    judged_run = state.judged_run
    gate = judged_run.policy.gates[number]
    unmeasured = Ruling(gate, number, group=None, measured=Measurement(), outcome="undetermined")
    if obstacle := obstacle_to(judged_run, gate, has_baseline=baseline is not None):
        yield replace(unmeasured, reason=obstacle, provisional=bool(state.open))
        return
    # Any other gate reads nothing of the baseline.
    baseline = baseline if needs_baseline(gate) else None
    groups = _groups_of_gate(judged_run, baseline.judged_run if baseline else None, number)

    def rule_on(group: _Group) -> Ruling | None:
        ruling = _rule_on_group(state, baseline, number, group, corrected=corrected)
        if group.name is not None or not gate.per:
            return ruling
        if not _could_harm_a_group(ruling):
            return None
        reason = f"some cases have no {gate.per} label; label them, or add `where: {{{gate.per}: '*'}}`"
        return replace(ruling, outcome="undetermined", as_reviewed="undetermined", reason=reason, settled=False)

    if touching:
        yield from filter(None, map(rule_on, _groups_meeting(judged_run, gate, groups, touching)))
    else:
        latest = _latest_rulings(judged_run, number, corrected=corrected)
        changed = latest.changed_since(state, baseline)
        if changed is None:
            latest.replace(state, baseline, _rule_on_all(groups, rule_on, AlikeChecks(state, gate)))
        else:
            stale = _groups_meeting(judged_run, gate, groups, changed)
            latest.update(state, {group.name: rule_on(group) for group in stale})
        yield from list(filter(None, latest.by_group.values()))
    if warning := mistyped_label(judged_run, gate):
        yield replace(unmeasured, reason=warning)


@dataclass(frozen=True)
class _Group:
    """One group of a gate, in the run and in its baseline. Either may lack it."""

    name: str | None
    scope: Scope | None
    baseline_scope: Scope | None

    @property
    def slots(self) -> BitSet:
        return self.scope.slots if self.scope else 0

    @property
    def baseline_slots(self) -> BitSet:
        return self.baseline_scope.slots if self.baseline_scope else 0


@cached_per_run
def _groups_of_gate(judged_run: JudgedRun, baseline: JudgedRun | None, number: int) -> dict[str | None, _Group]:
    """The run's groups, and then those that it lacks though the baseline has them or the gate sets them a limit."""
    gate = judged_run.policy.gates[number]
    in_run = groups_of(judged_run, gate)
    in_baseline = groups_of(baseline, gate) if baseline else {}
    with_a_limit = gate.limits if isinstance(gate.limits, dict) else {}
    names = dict.fromkeys([*in_run, *in_baseline, *with_a_limit])
    excluded = excluded_groups(judged_run, gate)
    if baseline:
        excluded |= excluded_groups(baseline, gate)
    return {name: _Group(name, in_run.get(name), in_baseline.get(name)) for name in names if name not in excluded}


def _rule_on_all(
    groups: dict[str | None, _Group], rule_on: Callable[[_Group], Ruling | None], alike: AlikeChecks
) -> dict[str | None, Ruling | None]:
    rulings: dict[str | None, Ruling | None] = {}
    examples: dict[Hashable, str | None] = {}
    for name, group in groups.items():
        likeness = alike.likeness(name, group.scope)
        example = name if likeness is None else examples.setdefault(likeness, name)
        if (ruling := rulings.get(example)) and example is not None and name is not None and group.scope:
            measured = alike.carried_over(ruling.measured, example, name, group.scope)
            rulings[name] = replace(ruling, group=name, slots=group.slots, measured=measured)
        else:
            rulings[name] = rule_on(group)
    return rulings


def _groups_meeting(judged_run: JudgedRun, gate: Gate, groups: dict[str | None, _Group], slots: BitSet) -> list[_Group]:
    """The groups that hold any of some judgements."""
    candidates: Iterable[str | None] = groups
    if gate.per == "check" and judged_run.by_check.has_many_parts:
        candidates = judged_run.by_check.meeting(slots)
    elif gate.per == "case":
        candidates = judged_run.case_names(judged_run.cases_with(slots))
    return [groups[name] for name in candidates if name in groups and groups[name].slots & slots]


@cached_per_run
def _latest_rulings(judged_run: JudgedRun, number: int, *, corrected: bool) -> LatestRulings[Ruling | None]:
    return LatestRulings()


def _rule_on_group(
    state: RunState, baseline: RunState | None, number: int, group: _Group, *, corrected: bool
) -> Ruling:
    policy = state.judged_run.policy
    gate = policy.gates[number]
    measured = _measure(state, baseline, gate, group)
    needs_confidence = (gate.confidence or policy.confidence) == "required"
    # An audit reads for the sake of the run. Only the sample measures the judge.
    audit = state.audit if corrected and not gate.is_about_judge else None
    compared = compare_with_limit(
        measured, gate, group.name, corrected=corrected, needs_confidence=needs_confidence and audit is None
    )
    reaches = [Reach(state, group.slots), *([Reach(baseline, group.baseline_slots)] if baseline else [])]
    ruling = Ruling(
        gate=gate,
        number=number,
        group=group.name,
        measured=measured,
        outcome=compared.outcome,
        reason=compared.reason,
        supported=compared.supported,
        provisional=state.is_partial or any(reach.state.open & reach.slots for reach in reaches),
        slots=group.slots,
        baseline_slots=group.baseline_slots,
        as_reviewed=compared.outcome,
    )
    if audit is None:
        return replace(ruling, settled=is_settled_by_sample(gate, group.name, measured, compared, reaches))
    return _under_audit(ruling, audit.standings.get((number, group.name)), reaches, needs_confidence)


def _under_audit(ruling: Ruling, standing: Standing | None, reaches: list[Reach], needs_confidence: bool) -> Ruling:
    """Return a ruling once an audit has been asked for. From then on the sample settles nothing."""
    outcome: Outcome = "undetermined"
    if standing and standing.progress.verdict != "open":
        outcome = standing.progress.verdict
    elif all(reach.is_read for reach in reaches):
        outcome = ruling.outcome
    ruling = replace(ruling, standing=standing, supported=outcome)
    if standing and needs_baseline(ruling.gate) and (sums := standing.progress.sums).floor == sums.ceiling:
        # Transcripts that are the same in both runs have not dropped, whatever their judges said of them.
        certain = Fraction(sums.floor * standing.question.per_total)
        if certain != ruling.measured.value:
            ruling = replace(ruling, measured=replace(ruling.measured, value=certain, tally=""))
    if outcome != "undetermined":
        return replace(ruling, outcome=outcome, reason="", provisional=False, settled=True)
    ruling = replace(ruling, blocked_by=what_blocks(standing, ruling.measured, reaches) if standing else "")
    if needs_confidence and ruling.outcome != "undetermined":
        reason = f"it would {ruling.outcome} as it stands, but it is not settled"
        return replace(ruling, outcome="undetermined", reason=reason)
    return ruling


def _measure(state: RunState, baseline: RunState | None, gate: Gate, group: _Group) -> Measurement:
    if group.scope is None:
        return Measurement(unknown=f"no case of this run has {gate.per} {group.name}")
    measure = MEASURES[gate.measure]
    match measure:
        case CountMeasure():
            return counted(measure, state, group.scope)
        case ScoreMeasure():
            return measure.of(state, group.scope)
        case ChangeMeasure():
            if baseline is None or group.baseline_scope is None:
                return Measurement(unknown=f"the baseline has no case with {gate.per} {group.name}")
            return measure.of(state, group.scope, baseline, group.baseline_scope)
        case _:
            assert_never(measure)


def _could_harm_a_group(unlabelled: Ruling) -> bool:
    """Whether the cases that lack a gate's label could harm the group that they belong to, whichever that is."""
    return unlabelled.outcome != "pass" or bool(unlabelled.measured.failed_cases or unlabelled.measured.unknown)
