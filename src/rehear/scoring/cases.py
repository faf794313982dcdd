"""From judgements to cases: one broken check in any repeat fails the case."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from rehear.model.rollup import roll_up
from rehear.review.bitsets import BitSet, bitset_of, slots_of, without
from rehear.review.judged_run import JudgedRun, Scope
from rehear.review.run_cache import cached_per_run
from rehear.review.run_state import RunState
from rehear.scoring.estimators.intervals import WrongCount
from rehear.scoring.estimators.rates import rates_of
from rehear.scoring.run_methods import methods_of
from rehear.scoring.strata import strata, unseen


class CaseOutcomes(NamedTuple):
    passed: BitSet
    failed: BitSet
    undetermined: BitSet
    breaking: BitSet
    """The judgements that fail their case."""


def _by_rule(
    judged_run: JudgedRun, value_of: Callable[[int], str | None], trials: Iterable[int]
) -> tuple[BitSet, BitSet, BitSet]:
    """Of some trials that have a rule of their own: all judgements, those that break it, and those in doubt."""
    ruled: list[int] = []
    broken: list[int] = []
    doubtful: list[int] = []
    for slots, rule in map(judged_run.index.rollups.__getitem__, trials):
        sides = {name: judged_run.scale(slot).passes(value_of(slot)) for name, slot in slots.items()}
        changed = {name for name, slot in slots.items() if sides[name] != judged_run.judge_value(slot).passes}
        ruled += slots.values()
        if not roll_up(rule, {name: side is not False for name, side in sides.items()}, changed).passes:
            broken += [slots[name] for name in slots if sides[name] is False] or slots.values()
        elif None in sides.values() and not roll_up(rule, {n: bool(side) for n, side in sides.items()}, changed).passes:
            doubtful += slots.values()
    return bitset_of(ruled), bitset_of(broken), bitset_of(doubtful)


@cached_per_run
def _by_rule_as_judged(judged_run: JudgedRun) -> tuple[BitSet, BitSet, BitSet]:
    return _by_rule(judged_run, judged_run.value, range(len(judged_run.index.rollups)))


@cached_per_run
def _ruled_trial_by_slot(judged_run: JudgedRun) -> dict[int, int]:
    return {slot: trial for trial, (slots, _) in enumerate(judged_run.index.rollups) for slot in slots.values()}


@lru_cache(maxsize=4)
def under_source_rules(state: RunState) -> tuple[BitSet, BitSet]:
    """The fails and the unknowns that matter, once a source's own thresholds have had their say."""
    judged_run = state.judged_run
    ruled, broken, doubtful = _by_rule_as_judged(judged_run)
    trial_of = _ruled_trial_by_slot(judged_run)
    # Only a trial in which a person changed a side is rolled up again.
    changed = ruled & (state.overturned | judged_run.unanswered & state.answers.decided)
    again, broken_now, doubtful_now = _by_rule(judged_run, state.value, {trial_of[slot] for slot in slots_of(changed)})
    return (
        without(state.fails, ruled) | without(broken, again) | broken_now,
        without(state.unknown, ruled) | without(doubtful, again) | doubtful_now,
    )


def case_outcomes(state: RunState, scope: Scope) -> CaseOutcomes:
    judged_run = state.judged_run
    ruled = judged_run.index.rollups and scope.checks is None
    fails, unknown = under_source_rules(state) if ruled else (state.fails, state.unknown)
    failed = judged_run.cases_with(fails & scope.slots)
    undetermined = without(judged_run.cases_with(unknown & scope.slots) | scope.incomplete, failed)
    return CaseOutcomes(without(scope.cases, failed | undetermined), failed, undetermined, fails & scope.slots)


@dataclass(frozen=True)
class CaseBounds:
    """How many cases truly pass. Errors cluster, so there are bounds and no point estimate."""

    low: int
    high: int
    """Certain: the cases with no confirmed fail."""
    likely_low: Fraction | None
    """`low` with the estimated number of false passes in place of their upper bound."""


def bound_cases(standing: int, sunk: int, found: int, wrong: WrongCount, confirmed: int, high: int) -> CaseBounds:
    """Beyond the `found` false passes, which sank `sunk` cases, each unseen one may sink another."""
    likely = None if wrong.estimate is None else max(Fraction(confirmed), standing - sunk - (wrong.estimate - found))
    return CaseBounds(max(confirmed, standing - sunk - (wrong.high - found)), high, likely)


def case_bounds(state: RunState, scope: Scope, cases: CaseOutcomes) -> CaseBounds:
    judged_run, answers = state.judged_run, state.answers
    false_passes = scope.slots & judged_run.passes & answers.failed
    blocked = judged_run.cases_with(without(cases.breaking, false_passes) | state.unknown & scope.slots)
    standing = without(scope.cases, blocked | scope.incomplete) | cases.passed
    inside = judged_run.slots_in(standing) & scope.slots & judged_run.passes
    wrong = rates_of(strata(state, inside, answers.failed), [], methods_of(judged_run)).wrong_passes
    proven_broken = judged_run.cases_with(cases.breaking & (answers.failed | judged_run.trusted))
    return bound_cases(
        standing=standing.bit_count(),
        sunk=(standing & cases.failed).bit_count(),
        found=without(inside & answers.failed, judged_run.trusted).bit_count(),
        wrong=wrong,
        confirmed=without(cases.passed, judged_run.cases_with(unseen(state, scope.slots))).bit_count(),
        high=without(scope.cases, proven_broken).bit_count(),
    )
