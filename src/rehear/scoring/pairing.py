"""Matching two runs check by check and case by case."""

from collections import defaultdict
from dataclasses import dataclass
from fractions import Fraction

from rehear.review.bitsets import BitSet, Members, bitset_of, slots_of
from rehear.review.judged_run import JudgedRun
from rehear.review.run_state import RunState

Key = tuple[str, str]
"""A case and a check."""


def by_key(judged_run: JudgedRun) -> dict[Key, list[int]]:
    def gather() -> dict[Key, list[int]]:
        found: defaultdict[Key, list[int]] = defaultdict(list)
        for slot in slots_of(judged_run.slots):
            found[key_of(judged_run, slot)].append(slot)
        return dict(found)

    return judged_run.remember("by key", gather)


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
    return after.remember(("pairing", before), lambda: _pair(after, before))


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


def repeated_unevenly(after: JudgedRun, before: JudgedRun) -> bool:
    """Whether some shared case weighs more in one run's mean than in the other's."""

    def compare() -> bool:
        earlier = dict(zip(before.index.cases, before.index.repeats, strict=True))
        counts = {(now, earlier.get(case)) for case, now in zip(after.index.cases, after.index.repeats, strict=True)}
        return len({Fraction(now, then) for now, then in counts if now and then}) > 1

    return after.remember(("uneven", before), compare)


def mean_of_cases(state: RunState, slots: BitSet) -> Fraction:
    """The mean in which each case and check weighs the same, however often it was repeated."""
    members = Members(slots)
    found = (merit(state, [slot for slot in own if slot in members]) for own in by_key(state.judged_run).values())
    means = [mean for mean in found if mean is not None]
    return sum(means, Fraction(0)) / len(means)


def merit(state: RunState, slots: list[int]) -> Fraction | None:
    """The mean final value of a few judgements, more being better."""
    scores = [state.judged_run.scale(s).merit(value) for s in slots if (value := state.value(s)) is not None]
    return sum(scores, Fraction(0)) / len(scores) if scores else None


def fallen(after: RunState, before: RunState) -> tuple[BitSet, BitSet]:
    """In each run, the scores of every case and check that fell, by the judge's values or the final ones."""
    later, earlier = by_key(after.judged_run), by_key(before.judged_run)

    def among(keys: set[Key], new: RunState, old: RunState) -> tuple[BitSet, BitSet]:
        means = (
            (key, merit(new, later[key]), merit(old, earlier[key])) for key in keys & later.keys() & earlier.keys()
        )
        fell = [key for key, now, then in means if now is not None and then is not None and now < then]
        return bitset_of(s for key in fell for s in later[key]), bitset_of(s for key in fell for s in earlier[key])

    by_judge = after.judged_run.remember(
        ("fallen", before.judged_run), lambda: among(set(later), after.unreviewed(), before.unreviewed())
    )
    moved = {
        key_of(state.judged_run, slot)
        for state in (after, before)
        for slot, found in state.answers.resolutions.items()
        if found.value not in (None, state.judged_run.judge_value(slot).value)
    }
    by_people = among(moved, after, before)
    return by_judge[0] | by_people[0], by_judge[1] | by_people[1]
