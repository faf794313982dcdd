"""Matching two runs check by check and case by case. `after` is the run in question, and `before` its baseline."""

from collections import defaultdict
from collections.abc import Iterable, Set
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from rehear.review.bitsets import BitSet, Members, bitset_of, slots_of
from rehear.review.judged_run import JudgedRun
from rehear.review.run_cache import cached_per_run
from rehear.review.run_state import RunState

CaseCheck = tuple[str, str]
"""The names of a case and a check. Runs are matched by these, and not by repeat."""
Values = RunState | JudgedRun
"""Where values are read from: a state gives the final ones, and a judged run the judge's."""


class InBothRuns(NamedTuple):
    """Some judgements of a run, and some of its baseline."""

    after: BitSet
    before: BitSet


@cached_per_run
def by_case_and_check(judged_run: JudgedRun) -> dict[CaseCheck, list[int]]:
    """The slots of each check on each case, one for each repeat."""
    slots: defaultdict[CaseCheck, list[int]] = defaultdict(list)
    for slot in slots_of(judged_run.slots):
        slots[_case_and_check(judged_run, slot)].append(slot)
    return dict(slots)


def _case_and_check(judged_run: JudgedRun, slot: int) -> CaseCheck:
    return judged_run.index.cases[judged_run.case_of(slot)], judged_run.check(slot).name


def _slots_for(judged_run: JudgedRun, keys: Iterable[CaseCheck]) -> BitSet:
    slots = by_case_and_check(judged_run)
    return bitset_of(slot for key in keys for slot in slots[key])


@dataclass(frozen=True)
class Pairing:
    """What two runs have in common, and what only one of them has."""

    after: BitSet
    """The later run's judgements that have a counterpart in the earlier one."""
    before: BitSet
    """The earlier run's judgements that have a counterpart in the later one."""
    lost: BitSet = 0
    """The earlier run's judgements that the later one lacks."""
    unmatched: BitSet = 0
    """The later run's judgements that the earlier one lacks, though it has their case."""
    new_cases: tuple[str, ...] = ()
    lost_cases: tuple[str, ...] = ()


@cached_per_run
def pair(after: JudgedRun, before: JudgedRun) -> Pairing:
    """Match two runs. What either of them excludes is left out of both, and is missing from neither."""
    if after.index.shape == before.index.shape and after.exclusions == before.exclusions:
        return Pairing(after=after.slots, before=before.slots)
    later_keys = by_case_and_check(after).keys()
    shared = later_keys & by_case_and_check(before).keys()
    later_cases = {case for case in after.case_names(after.cases) if not before.is_excluded(case)}
    earlier_cases = {case for case in before.case_names(before.cases) if not after.is_excluded(case)}
    unmatched = [key for key in later_keys - shared if key[0] in earlier_cases and not before.is_excluded(*key)]
    lost = [key for key in by_case_and_check(before).keys() - shared if not after.is_excluded(*key)]
    return Pairing(
        after=_slots_for(after, shared),
        before=_slots_for(before, shared),
        lost=_slots_for(before, lost),
        unmatched=_slots_for(after, unmatched),
        new_cases=tuple(sorted(later_cases - earlier_cases)),
        lost_cases=tuple(sorted(earlier_cases - later_cases)),
    )


@cached_per_run
def repeated_unevenly(after: JudgedRun, before: JudgedRun) -> bool:
    """Whether some shared case weighs more in one run's mean than in the other's."""
    repeats_before = dict(zip(before.index.cases, before.index.trials_of_case, strict=True))
    repeats_after = zip(after.index.cases, after.index.trials_of_case, strict=True)
    left_out = {*after.case_names(after.excluded_cases), *before.case_names(before.excluded_cases)}
    repeat_counts = {(repeats, repeats_before.get(case)) for case, repeats in repeats_after if case not in left_out}
    ratios = {Fraction(later, earlier) for later, earlier in repeat_counts if later and earlier}
    return len(ratios) > 1


def mean_of_cases(state: RunState, slots: BitSet) -> Fraction:
    """The mean in which each case and check weighs the same, however often it was repeated."""
    wanted = Members(slots)
    means = []
    for repeats in by_case_and_check(state.judged_run).values():
        mean = mean_merit(state, [slot for slot in repeats if slot in wanted])
        if mean is not None:
            means.append(mean)
    return sum(means, Fraction(0)) / len(means)


def mean_merit(values: Values, slots: list[int]) -> Fraction | None:
    """The mean of a few judgements, more being better; None if none of them has a value."""
    judged_run = _judged_run_of(values)
    merits = []
    for slot in slots:
        value = values.value(slot)
        if value is not None:
            merits.append(judged_run.scale(slot).merit(value))
    return sum(merits, Fraction(0)) / len(merits) if merits else None


def _judged_run_of(values: Values) -> JudgedRun:
    return values.judged_run if isinstance(values, RunState) else values


def fallen(after: RunState, before: RunState) -> InBothRuns:
    """The scores of every case and check whose mean fell, by the judge's values or by the final ones."""
    by_judge = _fallen_by_judge(after.judged_run, before.judged_run)
    by_people = _fallen_among(_changed_by_people(after) | _changed_by_people(before), after, before)
    return InBothRuns(after=by_judge.after | by_people.after, before=by_judge.before | by_people.before)


@cached_per_run
def _fallen_by_judge(after: JudgedRun, before: JudgedRun) -> InBothRuns:
    return _fallen_among(by_case_and_check(after).keys(), after, before)


def _changed_by_people(state: RunState) -> set[CaseCheck]:
    return {_case_and_check(state.judged_run, slot) for slot in state.changed_values}


def _fallen_among(keys: Set[CaseCheck], after: Values, before: Values) -> InBothRuns:
    later = by_case_and_check(_judged_run_of(after))
    earlier = by_case_and_check(_judged_run_of(before))
    fell_after: list[int] = []
    fell_before: list[int] = []
    for key in keys:
        if key not in later or key not in earlier:
            continue
        mean_after = mean_merit(after, later[key])
        mean_before = mean_merit(before, earlier[key])
        if mean_after is not None and mean_before is not None and mean_after < mean_before:
            fell_after += later[key]
            fell_before += earlier[key]
    return InBothRuns(after=bitset_of(fell_after), before=bitset_of(fell_before))
