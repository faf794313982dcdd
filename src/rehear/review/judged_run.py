"""A run as a policy sees it, before any review: the judge's values as bit sets, and ways to select them."""

import copy
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, TypeVar

from rehear.model.base import Labels
from rehear.model.lazy_list import LazyList
from rehear.model.ledger import Exclusion, Place
from rehear.model.policy import ANY, Policy, Where
from rehear.model.records import Check, Run
from rehear.model.scale import BINARY, Scale
from rehear.model.strays import PUBLISHED
from rehear.review.bitsets import BitSet, bitset_of, renumbered, slots_of, span, split_by_key, without
from rehear.review.case_bits import CaseBits
from rehear.review.excluded import Lapsed, index_without, left_out
from rehear.review.expected import expected_repeats, find_gaps, with_suite
from rehear.review.index import Gap, JudgementSummary, RunIndex
from rehear.review.judge_value import JudgeValue, judge_value_of
from rehear.review.partition import Partition
from rehear.review.run_cache import RunCache, cached_per_run
from rehear.review.scales import complete_scales
from rehear.review.summary_columns import SummaryColumns, columns_of

K = TypeVar("K", bound=Hashable)
Conditions = tuple[tuple[str, tuple[str, ...]], ...]
"""The items of a `Where`, which unlike it can be the key of a cache."""
_SlotKind = Literal["pass", "fail", "no answer", "by code", "suspect", "canary", "case end"]


@dataclass(frozen=True, eq=False)
class Scope:
    """Part of a run: some judgements, their cases, and what is missing from them."""

    slots: BitSet
    cases: BitSet
    gaps: tuple[Gap, ...]
    incomplete: BitSet
    """The cases that have a gap."""
    checks: frozenset[str] | None = None
    """The checks that it is limited to; None for all of them."""


class JudgedRun:
    """One run under one policy. No decision changes it, so whatever is worked out from it can be cached.

    A judgement is known by its slot. A case is known by its number in `index.cases`, and in a bit set by the slot
    that ends it (see `case_bits`).
    """

    def __init__(self, run: Run, index: RunIndex, policy: Policy, *, methods_version: int) -> None:
        self.run = run
        self.policy = policy
        self.methods_version = methods_version
        """Which version of the statistical methods its figures use: a key of `scoring.estimators.methods.METHODS`."""
        self.cache: RunCache = {}
        self.stored_index = index
        self.index = with_suite(index, policy)
        """The stored index, with what the policy's suite says of the cases."""
        self.columns = columns_of(index)
        keep_strays = run.source_id == PUBLISHED
        self.scales, self.assumptions = complete_scales(self.index, self.columns, policy, keep_strays=keep_strays)
        self.repeats, self.repeats_from = expected_repeats(run, self.index, policy)
        # The end of a case has a summary too, whose check is -1.
        scales, checks = [*self.scales, BINARY], self.columns.checks
        self.judge_values = LazyList(
            range(len(index.summaries)),
            lambda id_: judge_value_of(index.summaries[id_], scales[checks[id_]], policy.judge),
        )
        """One for each of `index.summaries`."""
        self._examples, example_of_summary = _examples(self.columns, scales)
        self._example_ids = renumbered(self.index.summary_ids, example_of_summary)
        """For each slot, the position in `_examples` of the summary that stands for its own."""

        kinds = [_kinds_of(index.summaries[id_], self.judge_values[id_]) for id_ in self._examples]
        by_kind = split_by_key(self._example_ids, kinds)
        self.passes = by_kind.get("pass", 0)
        self.fails = by_kind.get("fail", 0)
        self.unanswered = by_kind.get("no answer", 0)
        self.slots = self.passes | self.fails | self.unanswered
        """Every judgement that counts, which a canary or an excluded one does not."""
        self.suspects = by_kind.get("suspect", 0)
        self.canaries = by_kind.get("canary", 0)
        self.trusted = by_kind.get("by code", 0) if policy.review.trust_code else 0
        """The judgements by code that the policy takes as right without review."""
        self.cases = by_kind.get("case end", 0)
        self._case_bits = CaseBits(judgements=self.slots, ends=self.cases)
        self.whole = self._scope(self.slots, self.cases, checks=None, gaps=find_gaps(self.index, policy, self.repeats))

        self.exclusions: tuple[Exclusion, ...] = ()
        """Those that apply."""
        self.lapsed: tuple[Lapsed, ...] = ()
        self.excluded: BitSet = 0
        """The judgements of broken tests. Like canaries they keep their slots, and are in no other bit set."""
        self.excluded_cases: BitSet = 0
        self._unexcluded: JudgedRun | None = None

    # Broken tests

    @property
    def without_exclusions(self) -> "JudgedRun":
        """The run as it would be if nothing were excluded."""
        return self._unexcluded or self

    def exclusion_of(self, case: str, check: str) -> Exclusion | None:
        """The ruling that covers a check of a case: one on that check, or on the whole case."""
        return next((ruling for ruling in self.exclusions if ruling.case == case and ruling.check in ("", check)), None)

    def is_excluded(self, case: str, check: str = "") -> bool:
        """Whether a whole case is out of the score, or if a `check` is named, at least that check of it."""
        return (case, "") in self._excluded_tests or (case, check) in self._excluded_tests

    @cached_property
    def _excluded_tests(self) -> set[tuple[str, str]]:
        whole = {(case, "") for case in self.case_names(self.excluded_cases)}
        return whole | {(entry.case, entry.check) for entry in self.exclusions}

    def excluding(self, exclusions: Sequence[Exclusion], lapsed: Sequence[Lapsed] = ()) -> "JudgedRun":
        """The run with just these tests taken out. It shares the judge's values, which are slow to work out."""
        full = self.without_exclusions
        if not exclusions and not lapsed:
            return full
        run = copy.copy(full)
        run.cache = {}
        for name, attribute in vars(JudgedRun).items():
            if isinstance(attribute, cached_property):
                vars(run).pop(name, None)
        run._unexcluded = full
        run.exclusions = tuple(exclusions)
        run.lapsed = tuple(lapsed)
        run._take_out_excluded()
        return run

    def _take_out_excluded(self) -> None:
        ruled = [(self.case_numbers[entry.case], entry.check) for entry in self.exclusions]
        out = left_out(self.index, self.whole.gaps, ruled)
        self.index = index_without(self.index, out, fails=lambda slot: not self.judge_value(slot).passes)
        self.excluded = bitset_of(out.slots)
        self.excluded_cases = self._ends_of(out.cases)
        self.slots = without(self.slots, self.excluded)
        self.passes &= self.slots
        self.fails &= self.slots
        self.unanswered &= self.slots
        self.suspects &= self.slots
        self.trusted &= self.slots
        self.cases = without(self.cases, self.excluded_cases)
        self.repeats, self.repeats_from = expected_repeats(self.run, self.index, self.policy, out.cases)
        gaps = [gap for gap in find_gaps(self.index, self.policy, self.repeats) if not out.covers(gap)]
        self.whole = self._scope(self.slots, self.cases, checks=None, gaps=gaps)

    # One judgement

    def summary(self, slot: int) -> JudgementSummary:
        return self.index.summaries[self.index.summary_ids[slot]]

    def judge_value(self, slot: int) -> JudgeValue:
        return self.judge_values[self.index.summary_ids[slot]]

    def value(self, slot: int) -> str | None:
        """The judge's value, or None where it counts as no answer."""
        judge_value = self.judge_value(slot)
        return None if judge_value.passes is None else judge_value.value

    def check(self, slot: int) -> Check:
        return self.index.checks[self.columns.checks[self.index.summary_ids[slot]]]

    def scale(self, slot: int) -> Scale:
        return self.scales[self.columns.checks[self.index.summary_ids[slot]]]

    def labels(self, slot: int) -> Labels:
        return self.index.labelsets[self.index.labelset_ids[slot]]

    def case_of(self, slot: int) -> int:
        """The number of the case that a slot belongs to, or ends."""
        return bisect_left(self.index.ends, slot)

    def place(self, slot: int) -> Place:
        case = self.index.cases[self.case_of(slot)]
        return Place(run=self.run.name, case=case, repeat=self.index.repeat_of_slot[slot], check=self.check(slot).name)

    def find(self, case: str, repeat: int, check: str) -> int | None:
        """The slot of one judgement, or None if the run lacks it."""
        return next((slot for slot in self.named(case, repeat) if self.check(slot).name == check), None)

    def named(self, case: str, repeat: int | None) -> list[int]:
        """The judgements of one repeat of a case, or of all its repeats. There are none if the run lacks it."""
        if case not in self.case_numbers:
            return []
        slots = self.case_slots(self.case_numbers[case])
        return [slot for slot in slots if repeat is None or self.index.repeat_of_slot[slot] == repeat]

    # Cases

    @cached_property
    def case_numbers(self) -> dict[str, int]:
        return {case: number for number, case in enumerate(self.index.cases)}

    def case_slots(self, case: int) -> range:
        """The slots of a case's judgements. The range stops at the case's end."""
        first = self.index.ends[case - 1] + 1 if case else 0
        return range(first, self.index.ends[case])

    def cases_with(self, slots: BitSet) -> BitSet:
        """The cases that hold any of these judgements."""
        return self._case_bits.cases_with(slots & self.slots if self.excluded else slots)

    def slots_in(self, cases: BitSet) -> BitSet:
        """All judgements of these cases."""
        slots = self._case_bits.slots_in(cases)
        return slots & self.slots if self.excluded else slots

    def case_names(self, cases: BitSet) -> list[str]:
        return [self.index.cases[self.case_of(end)] for end in slots_of(cases)]

    # Splitting the whole run

    def by_grades(self, keys: Callable[[JudgementSummary, JudgeValue], tuple[K, ...]]) -> dict[K, BitSet]:
        """The judgements that count under each key, where `keys` says which keys a judgement has.

        It is asked about one of each set of summaries that are alike. So it may use a summary's check only to find its
        scale, and a score only to find its side of the pass line.
        """
        summaries = map(self.index.summaries.__getitem__, self._examples)
        keys_by_example = [
            keys(summary, self.judge_values[id_]) if summary.grades and not summary.canary else ()
            for id_, summary in zip(self._examples, summaries, strict=True)
        ]
        by_key = split_by_key(self._example_ids, keys_by_example)
        return {key: counted for key, slots in by_key.items() if (counted := slots & self.slots)}

    def split_checks(self, keys: Sequence[K | None], within: BitSet | None = None) -> Partition[K]:
        """The judgements that count, or some of them, by the key of their check. `keys` follows `index.checks`."""
        parts: dict[K, int] = {}
        part_of_check = [None if key is None else parts.setdefault(key, len(parts)) for key in keys]
        within = self.slots if within is None else within & self.slots
        if not parts or not within:
            return Partition(self.index.summary_ids, [], [], 0)
        part_of_summary = list(map([*part_of_check, None].__getitem__, self.columns.checks))
        # Parts stand in the order of their first summary, which a canary's must not change.
        for slot in slots_of(self.canaries):
            part_of_summary[self.index.summary_ids[slot]] = None
        return Partition(self.index.summary_ids, list(parts), part_of_summary, within)

    def tally(self, slots: BitSet) -> Counter[int]:
        """How many of these judgements have each summary, by its number in `index.summaries`."""
        summary_ids = self.index.summary_ids
        return Counter(map(summary_ids.__getitem__, slots_of(slots)))

    @cached_property
    def by_check(self) -> Partition[str]:
        return self.split_checks([check.name for check in self.index.checks])

    @cached_property
    def check_order(self) -> dict[str, int]:
        """Where the source first gave each check."""
        order: dict[str, int] = {}
        for position, check in enumerate(self.index.checks):
            order.setdefault(check.name, position)
        return order

    @cached_property
    def by_scale(self) -> Partition[tuple[str, Scale]]:
        """The scored judgements, by check and scale."""
        checks = zip(self.index.checks, self.scales, strict=True)
        return self.split_checks([(check.name, scale) if scale.bounds else None for check, scale in checks])

    @cached_property
    def off_scale(self) -> Mapping[tuple[str, Scale], BitSet]:
        """The judgements in which some grade lies off its range, by check and scale. Canaries are left out."""

        def is_off(summary: JudgementSummary, _: JudgeValue) -> tuple[bool]:
            scale = self.scales[summary.check]
            values = (grade.value for grade in summary.grades if grade.value)
            return (bool(scale.bounds) and any(scale.passes(value) is None for value in values),)

        slots = self.by_grades(is_off).get(True, 0)
        by_scale = self.by_scale.split(slots) if slots else {}
        return dict(sorted(by_scale.items(), key=lambda entry: min(self.tally(entry[1]))))

    @cached_property
    def label_values(self) -> dict[str, set[str]]:
        """Every label of the run, with all the values that it takes."""
        values_by_label: dict[str, set[str]] = {}
        for labels in self.index.labelsets:
            for label, values in labels.items():
                values_by_label.setdefault(label, set()).update(values)
        return values_by_label

    # Selecting

    def select(self, where: Where) -> Scope:
        """The part of the run that meets every condition. A key is `check`, `case` or the name of a label."""
        return self._select(tuple(where.items()))

    @cached_per_run
    def _select(self, conditions: Conditions) -> Scope:
        scope = self.whole
        for key, wanted in conditions:
            if key not in ("check", "case"):
                scope = self._narrow(scope, self._labelled(key, wanted))
            elif ANY in wanted:
                continue
            elif key == "check":
                scope = self._on_checks(scope, frozenset(wanted))
            else:
                ends = self._ends_of(self.case_numbers[name] for name in wanted if name in self.case_numbers)
                scope = self._narrow(scope, ends | self.slots_in(ends))
        return scope

    def _labelled(self, label: str, wanted: tuple[str, ...]) -> BitSet:
        """The judgements and case ends that have a wanted value of a label."""
        keys = [(label,) if _matches(labels.get(label, ()), wanted) else () for labels in self.index.labelsets]
        return split_by_key(self.index.labelset_ids, keys).get(label, 0)

    @cached_per_run
    def groups(self, scope: Scope, key: str) -> dict[str | None, Scope]:
        """A scope split by check, case or label. The key None holds what lacks the label, and comes last."""
        if key == "check":
            return dict(self._split_by_check(scope))
        members = self._split_by_case(scope) if key == "case" else self._split_by_label(key)
        groups = {}
        for name in sorted(members, key=lambda name: (name is None, name)):
            group = self._narrow(scope, members[name])
            if group.cases:
                groups[name] = group
        return groups

    def check_names(self, scope: Scope) -> list[str]:
        """The checks that a scope has or lacks, in the source's order. Those that no trial has come last."""
        present = list(self.by_check) if scope.slots == self.slots else self.by_check.meeting(scope.slots)
        lacking = {gap.check for gap in scope.gaps if gap.check}.difference(present)
        last = len(self.check_order)
        return sorted([*present, *sorted(lacking)], key=lambda name: self.check_order.get(name, last))

    def _split_by_check(self, scope: Scope) -> Iterator[tuple[str, Scope]]:
        # Checks and gaps may both be many, so each check is given only the gaps that concern it.
        places: defaultdict[str | None, list[int]] = defaultdict(list)
        for place, gap in enumerate(scope.gaps):
            places[gap.check].append(place)
        for name in self.check_names(scope):
            gaps = tuple(scope.gaps[place] for place in sorted(places[None] + places[name]))
            yield name, self._on_checks(replace(scope, gaps=gaps), frozenset([name]))

    def _split_by_case(self, scope: Scope) -> dict[str | None, BitSet]:
        """The judgements and the end of each case in a scope."""
        members: dict[str | None, BitSet] = {}
        for end in slots_of(scope.cases):
            case = self.case_of(end)
            members[self.index.cases[case]] = span(self.case_slots(case).start, end + 1)
        return members

    def _split_by_label(self, label: str) -> dict[str | None, BitSet]:
        """The judgements and case ends that have each value of a label, or under None no value."""
        keys: list[tuple[str | None, ...]] = [labels.get(label) or (None,) for labels in self.index.labelsets]
        return split_by_key(self.index.labelset_ids, keys)

    def _narrow(self, scope: Scope, keep: BitSet) -> Scope:
        """The part of a scope within a bit set of judgements and case ends."""
        slots = scope.slots & keep
        cases = self.cases_with(slots) | (scope.incomplete & keep)
        return self._scope(slots, cases, checks=scope.checks, gaps=scope.gaps)

    def _on_checks(self, scope: Scope, names: frozenset[str]) -> Scope:
        """The part of a scope on some checks. Its cases are those that have one of them, or should have."""
        slots = self.by_check.union(names) & scope.slots
        # A case with no judgement at all might have had any check.
        blank = scope.cases & self._blank_cases
        lacking = self._ends_of(gap.case for gap in scope.gaps if gap.check in names)
        return self._scope(slots, self.cases_with(slots) | blank | lacking, checks=names, gaps=scope.gaps)

    @cached_property
    def _blank_cases(self) -> BitSet:
        return without(self.cases, self.cases_with(self.slots))

    def _scope(self, slots: BitSet, cases: BitSet, *, checks: frozenset[str] | None, gaps: Sequence[Gap]) -> Scope:
        """A scope that keeps those of the `gaps` that concern its cases and checks."""
        on_its_checks = [gap for gap in gaps if checks is None or gap.check is None or gap.check in checks]
        incomplete = self._ends_of(gap.case for gap in on_its_checks) & cases
        incomplete_ends = set(slots_of(incomplete))
        kept = tuple(gap for gap in on_its_checks if self.index.ends[gap.case] in incomplete_ends)
        return Scope(slots=slots, cases=cases, gaps=kept, incomplete=incomplete, checks=checks)

    def _ends_of(self, case_numbers: Iterable[int]) -> BitSet:
        ends = self.index.ends
        return bitset_of(ends[case] for case in case_numbers)


def _examples(columns: SummaryColumns, scales: list[Scale]) -> tuple[list[int], list[int]]:
    """Return the id of one summary of each likeness, and for every summary the position there of its example.

    Summaries are alike if they have the same pattern and scale, and the same word or a score on the same side.
    `scales` are those of the checks.
    """
    scale_ids = list(map(id, scales))
    tests = [scale.score_passes() if scale.bounds and not scale.passing else None for scale in scales]
    positions: dict[Hashable, int] = {}
    examples: list[int] = []
    position_of_summary: list[int] = []
    rows = zip(columns.patterns, columns.checks, columns.values, columns.scores, strict=True)
    for pattern, check, value, score in rows:
        test = tests[check]
        # Any other value is a word, and there are few of those.
        likeness = pattern, scale_ids[check], test(score) if test and score is not None else (value,)
        position = positions.get(likeness)
        if position is None:
            position = positions[likeness] = len(examples)
            examples.append(len(position_of_summary))
        position_of_summary.append(position)
    return examples, position_of_summary


def _matches(values: tuple[str, ...], wanted: tuple[str, ...]) -> bool:
    if ANY in wanted:
        return bool(values)
    return any(value in wanted for value in values)


def _kinds_of(summary: JudgementSummary, judge_value: JudgeValue) -> tuple[_SlotKind, ...]:
    """Which of the run's bit sets the slots with this summary belong to."""
    is_case_end = not summary.grades
    if summary.canary:
        return () if is_case_end else ("canary",)
    if is_case_end:
        return ("case end",)
    if judge_value.passes is None:
        return ("no answer",)
    kinds: tuple[_SlotKind, ...] = ("pass",) if judge_value.passes else ("fail",)
    if judge_value.by_code:
        kinds += ("by code",)
    if judge_value.doubt:
        kinds += ("suspect",)
    return kinds
