"""From judgements to cases: one broken check in any repeat fails the case."""

from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from rehear.model.rollup import roll_up
from rehear.review.masks import Mask, mask_of, without
from rehear.review.sheet import Scope
from rehear.review.state import RunState
from rehear.scoring.audit import strata, unseen
from rehear.scoring.intervals import Wrong
from rehear.scoring.rates import rates_of


class Cases(NamedTuple):
    passed: Mask
    failed: Mask
    undetermined: Mask
    breaking: Mask
    """The judgements that fail their case."""


def under_source_rules(state: RunState) -> tuple[Mask, Mask]:
    """The fails and the unknowns that matter, once a source's own thresholds have had their say."""
    sheet = state.sheet
    ruled: list[int] = []
    broken: list[int] = []
    doubtful: list[int] = []
    for slots, rule in sheet.index.rollups:
        sides = {name: sheet.scale(slot).passes(state.value(slot)) for name, slot in slots.items()}
        changed = {name for name, slot in slots.items() if sides[name] != sheet.reading(slot).passes}
        at_best = roll_up(rule, {name: side is not False for name, side in sides.items()}, changed)
        at_worst = roll_up(rule, {name: side is True for name, side in sides.items()}, changed)
        ruled += slots.values()
        if not at_best.passes:
            broken += [slots[name] for name in slots if sides[name] is False] or slots.values()
        elif not at_worst.passes:
            doubtful += slots.values()
    mask = mask_of(ruled)
    return without(state.fails, mask) | mask_of(broken), without(state.unknown, mask) | mask_of(doubtful)


def roll_cases(state: RunState, scope: Scope) -> Cases:
    sheet = state.sheet
    ruled = sheet.index.rollups and scope.checks is None
    fails, unknown = under_source_rules(state) if ruled else (state.fails, state.unknown)
    failed = sheet.cases_with(fails & scope.slots)
    undetermined = without(sheet.cases_with(unknown & scope.slots) | scope.incomplete, failed)
    return Cases(without(scope.cases, failed | undetermined), failed, undetermined, fails & scope.slots)


@dataclass(frozen=True)
class CaseBounds:
    """How many cases truly pass. Errors cluster, so there are bounds and no point estimate."""

    low: int
    high: int
    """Certain: the cases with no confirmed fail."""
    likely_low: Fraction | None
    """`low` with the estimated number of false passes in place of their upper bound."""


def bound_cases(standing: int, sunk: int, found: int, wrong: Wrong, confirmed: int, high: int) -> CaseBounds:
    """Beyond the `found` false passes, which sank `sunk` cases, each unseen one may sink another."""
    likely = None if wrong.estimate is None else max(Fraction(confirmed), standing - sunk - (wrong.estimate - found))
    return CaseBounds(max(confirmed, standing - sunk - (wrong.high - found)), high, likely)


def case_bounds(state: RunState, scope: Scope, cases: Cases) -> CaseBounds:
    sheet, answers = state.sheet, state.answers
    false_passes = scope.slots & sheet.passes & answers.failed
    blocked = sheet.cases_with(without(cases.breaking, false_passes) | state.unknown & scope.slots)
    standing = without(scope.cases, blocked | scope.incomplete) | cases.passed
    inside = sheet.slots_in(standing) & scope.slots & sheet.passes
    wrong = rates_of(strata(state, inside, answers.failed), []).wrong_passes
    proven_broken = sheet.cases_with(cases.breaking & (answers.failed | sheet.trusted))
    return bound_cases(
        standing=standing.bit_count(),
        sunk=(standing & cases.failed).bit_count(),
        found=without(inside & answers.failed, sheet.trusted).bit_count(),
        wrong=wrong,
        confirmed=without(cases.passed, sheet.cases_with(unseen(state, scope.slots))).bit_count(),
        high=without(scope.cases, proven_broken).bit_count(),
    )
