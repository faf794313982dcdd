"""Finding the checks whose figures must be the same, so that thousands of small checks are quick to count.

A check's figures depend only on what each of its judgements is (a pass, sampled, overturned, and so on) and on the
order in which the sample reaches them. Where every case has checks of its own, few such sequences occur. So one check
of each is counted, and stands as the *example* of the others.
"""

from collections.abc import Callable, Hashable, Iterator, Mapping
from typing import TypeVar
from weakref import WeakKeyDictionary

from rehear.model.scale import Scale
from rehear.review.bitsets import BitSet
from rehear.review.judged_run import JudgedRun
from rehear.review.order import SampleOrder
from rehear.review.run_cache import cached_per_run
from rehear.review.run_state import RunState
from rehear.review.ungraded import ungraded

T = TypeVar("T")

_LARGEST_CHECK = 20
"""Larger checks are seldom alike, and few enough to count one by one."""
_EXAMPLES_BY_VALUES: WeakKeyDictionary[RunState, dict[str, str]] = WeakKeyDictionary()
"""Each gate and each judge's card asks for them."""


@cached_per_run
def small_checks(judged_run: JudgedRun, order: SampleOrder) -> Mapping[str, list[int]]:
    """Return the slots of each small check, in the sample's order. A run of few checks has none."""
    by_check = judged_run.by_check
    if not by_check.has_many_parts:
        return {}
    members = zip(by_check, map(by_check.members, by_check), strict=True)
    rank = order.rank.__getitem__
    return {check: sorted(slots, key=rank) for check, slots in members if len(slots) <= _LARGEST_CHECK}


def examples_by_sides(state: RunState) -> dict[str, str]:
    """Return each small check's example for the figures that read only passes and fails."""
    if not small_checks(state.judged_run, state.plan.order):
        return {}
    kinds = _kinds(state)
    return _examples(state, lambda slots: tuple(map(kinds.__getitem__, slots)))


def examples_by_values(state: RunState) -> dict[str, str]:
    """Return each small check's example for the figures that read scores, judges and cases too."""
    judged_run = state.judged_run
    if not small_checks(judged_run, state.plan.order):
        return {}
    if state in _EXAMPLES_BY_VALUES:
        return _EXAMPLES_BY_VALUES[state]
    kinds, columns, summary_ids = _kinds(state), judged_run.columns, judged_run.index.summary_ids
    by_people = {slot: resolution.value for slot, resolution in state.answers.resolutions.items()}

    def likeness(slots: list[int]) -> Hashable:
        described = []
        cases: dict[int, int] = {}
        for slot in slots:
            summary_id = summary_ids[slot]
            grades = columns.patterns[summary_id], columns.values[summary_id], id(judged_run.scale(slot))
            case = cases.setdefault(judged_run.case_of(slot), len(cases))
            described.append((kinds[slot], grades, by_people.get(slot), case))
        return tuple(described)

    return _EXAMPLES_BY_VALUES.setdefault(state, _examples(state, likeness))


def by_scale_once(
    state: RunState, scored: Mapping[tuple[str, Scale], BitSet], count: Callable[[str, Scale, BitSet], T]
) -> Iterator[tuple[str, BitSet, T]]:
    """Yield each scored check with its slots and its count, which may be that of its example.

    `scored` is the run's `by_scale`, or the part of it that one judge graded.
    """
    examples = examples_by_values(state) if scored else {}
    counted: dict[tuple[str, int], T] = {}
    for (check, scale), slots in scored.items():
        key = examples.get(check, check), id(scale)
        if key not in counted:
            counted[key] = count(check, scale, slots)
        yield check, slots, counted[key]


def _examples(state: RunState, likeness: Callable[[list[int]], Hashable]) -> dict[str, str]:
    first_with: dict[Hashable, str] = {}
    checks = small_checks(state.judged_run, state.plan.order)
    return {check: first_with.setdefault(likeness(slots), check) for check, slots in checks.items()}


def _kinds(state: RunState) -> list[str]:
    """Return for each slot a digit for every bit set that a figure reads, which says whether that holds the slot."""
    judged_run, plan, answers = state.judged_run, state.plan, state.answers
    of_judge = judged_run.passes, judged_run.fails, judged_run.trusted, ungraded(judged_run)
    of_plan = plan.frame.passes, plan.frame.fails, plan.frame.certain, plan.sample
    of_people = answers.passed, answers.failed, answers.disputed, state.open

    def digits(bits: BitSet) -> str:
        return format(bits, f"0{len(judged_run.index.summary_ids)}b")[::-1]

    return list(map("".join, zip(*map(digits, (*of_judge, *of_plan, *of_people)), strict=True)))
