"""Matching two runs check by check and case by case."""

from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction

from rehear.review.bitsets import BitSet, Members, bitset_of, slots_of
from rehear.review.judged_run import JudgedRun
from rehear.review.run_cache import cached_per_run
from rehear.review.run_state import RunState

Key = tuple[str, str]
"""A case and a check."""


@cached_per_run
def by_key(judged_run: JudgedRun) -> dict[Key, list[int]]:
    found: defaultdict[Key, list[int]] = defaultdict(list)
    for slot in slots_of(judged_run.slots):
        found[key_of(judged_run, slot)].append(slot)
    return dict(found)


def key_of(judged_run: JudgedRun, slot: int) -> Key:
    return judged_run.index.cases[judged_run.case_of(slot)], judged_run.check(slot).name


@dataclass(frozen=True)
class Pairing:
    after: BitSet
    before: BitSet
    """The judgements of each run that have a counterpart in the other."""
    lost: BitSet = 0
    """The earlier run's judgements that the later one lacks."""
    unmatched: BitSet = 0
    """The later run's judgements that the earlier one lacks, though it has their case."""
    new_cases: tuple[str, ...] = ()
    lost_cases: tuple[str, ...] = ()


def pair(after: JudgedRun, before: JudgedRun) -> Pairing:
    if after.index.shape == before.index.shape:
        return Pairing(after.slots, before.slots)
    return _pair(after, before)


@cached_per_run
def _pair(after: JudgedRun, before: JudgedRun) -> Pairing:
    later, earlier = by_key(after), by_key(before)
    shared = later.keys() & earlier.keys()
    cases, earlier_cases = set(after.case_names(after.cases)), set(before.case_names(before.cases))
    matched = bitset_of(slot for key in shared for slot in earlier[key])
    return Pairing(
        after=bitset_of(slot for key in shared for slot in later[key]),
        before=matched,
        lost=before.slots ^ matched,
        unmatched=bitset_of(s for key in later.keys() - shared if key[0] in earlier_cases for s in later[key]),
        new_cases=tuple(sorted(cases - earlier_cases)),
        lost_cases=tuple(sorted(earlier_cases - cases)),
    )


@cached_per_run
def repeated_unevenly(after: JudgedRun, before: JudgedRun) -> bool:
    """Whether some shared case weighs more in one run's mean than in the other's."""
    earlier = dict(zip(before.index.cases, before.index.repeats, strict=True))
    counts = {(now, earlier.get(case)) for case, now in zip(after.index.cases, after.index.repeats, strict=True)}
    return len({Fraction(now, then) for now, then in counts if now and then}) > 1


def mean_of_cases(state: RunState, slots: BitSet) -> Fraction:
    """The mean in which each case and check weighs the same, however often it was repeated."""
    members = Members(slots)
    found = (merit(state, [slot for slot in own if slot in members]) for own in by_key(state.judged_run).values())
    means = [mean for mean in found if mean is not None]
    return sum(means, Fraction(0)) / len(means)


def merit(run: RunState | JudgedRun, slots: list[int]) -> Fraction | None:
    """The mean value of a few judgements, more being better: final values of a state, or the judge's of a run."""
    judged_run = _judged_run_of(run)
    scores = [judged_run.scale(s).merit(value) for s in slots if (value := run.value(s)) is not None]
    return sum(scores, Fraction(0)) / len(scores) if scores else None


def _judged_run_of(run: RunState | JudgedRun) -> JudgedRun:
    return run.judged_run if isinstance(run, RunState) else run


def _fallen_among(keys: set[Key], new: RunState | JudgedRun, old: RunState | JudgedRun) -> tuple[BitSet, BitSet]:
    later, earlier = by_key(_judged_run_of(new)), by_key(_judged_run_of(old))
    means = ((key, merit(new, later[key]), merit(old, earlier[key])) for key in keys & later.keys() & earlier.keys())
    fell = [key for key, now, then in means if now is not None and then is not None and now < then]
    return bitset_of(s for key in fell for s in later[key]), bitset_of(s for key in fell for s in earlier[key])


@cached_per_run
def _fallen_by_judge(after: JudgedRun, before: JudgedRun) -> tuple[BitSet, BitSet]:
    return _fallen_among(set(by_key(after)), after, before)


def fallen(after: RunState, before: RunState) -> tuple[BitSet, BitSet]:
    """In each run, the scores of every case and check that fell, by the judge's values or the final ones."""
    by_judge = _fallen_by_judge(after.judged_run, before.judged_run)
    moved = {
        key_of(state.judged_run, slot)
        for state in (after, before)
        for slot, found in state.answers.resolutions.items()
        if found.value not in (None, state.judged_run.judge_value(slot).value)
    }
    by_people = _fallen_among(moved, after, before)
    return by_judge[0] | by_people[0], by_judge[1] | by_people[1]
