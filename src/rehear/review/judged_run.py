"""A run as a policy sees it, before any review: the judge's values as masks, and ways to select them."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from rehear.model.base import Labels
from rehear.model.ledger import Place
from rehear.model.policy import ANY, Policy, Where
from rehear.model.records import Check, Run
from rehear.model.scale import BINARY, Scale
from rehear.review.bitsets import BitSet, bitset_of, slots_of, span, split_by_key, without
from rehear.review.expected import expected_repeats, find_gaps, with_suite
from rehear.review.index import Gap, JudgementSummary, RunIndex
from rehear.review.judge_value import JudgeValue, complete_scales, judge_value_of
from rehear.review.run_cache import RunCache, cached_per_run

K = TypeVar("K", bound=Hashable)


@dataclass(frozen=True, eq=False)
class Scope:
    """Part of a run: some judgements, their cases, and what is missing from them."""

    slots: BitSet
    cases: BitSet
    gaps: tuple[Gap, ...]
    incomplete: BitSet
    """The cases that have a gap."""
    checks: frozenset[str] | None = None


class JudgedRun:
    def __init__(self, run: Run, index: RunIndex, policy: Policy, *, methods_version: int = 1) -> None:
        self.run, self.policy = run, policy
        self.methods_version = methods_version
        """Which version of the statistical methods its figures use: a key of `scoring.estimators.methods.METHODS`."""
        self.stored_index = index
        self.index = index = with_suite(index, policy)
        self.scales, self.assumptions = complete_scales(index, policy)
        self.judge_values = [
            judge_value_of(summary, self._scale_of(summary), policy.judge) for summary in index.summaries
        ]
        self.repeats, self.repeats_from = expected_repeats(run, index, policy)
        self.cache: RunCache = {}
        kinds = split_by_key(index.summary_ids, list(map(_kinds, index.summaries, self.judge_values)))
        self.passes, self.fails = kinds.get("pass", 0), kinds.get("fail", 0)
        self.unanswered, self.suspects = kinds.get("no answer", 0), kinds.get("suspect", 0)
        self.canaries = kinds.get("canary", 0)
        self.trusted = kinds.get("code", 0) if policy.review.trust_code else 0
        self.slots = self.passes | self.fails | self.unanswered
        self.cases = kinds.get("case", 0)
        self.whole = self._scope(self.slots, self.cases, None, find_gaps(index, policy, self.repeats))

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
        return self.index.checks[self.summary(slot).check]

    def scale(self, slot: int) -> Scale:
        return self.scales[self.summary(slot).check]

    def labels(self, slot: int) -> Labels:
        return self.index.labelsets[self.index.labelset_ids[slot]]

    def case_of(self, slot: int) -> int:
        return bisect_left(self.index.ends, slot)

    def place(self, slot: int) -> Place:
        case = self.index.cases[self.case_of(slot)]
        return Place(run=self.run.name, case=case, repeat=self.index.repeat[slot], check=self.check(slot).name)

    def find(self, case: str, repeat: int, check: str) -> int | None:
        return next((slot for slot in self.named(case, repeat) if self.check(slot).name == check), None)

    def named(self, case: str, repeat: int | None) -> list[int]:
        """The judgements of one repeat of a case, or of all its repeats. There are none if the run lacks it."""
        slots = self.case_slots(self.case_numbers[case]) if case in self.case_numbers else ()
        return [slot for slot in slots if repeat in (None, self.index.repeat[slot])]

    def _scale_of(self, summary: JudgementSummary) -> Scale:
        return self.scales[summary.check] if summary.grades else BINARY

    # Cases

    @cached_property
    def case_numbers(self) -> dict[str, int]:
        return {case: at for at, case in enumerate(self.index.cases)}

    def case_slots(self, case: int) -> range:
        return range(self.index.ends[case - 1] + 1 if case else 0, self.index.ends[case])

    def cases_with(self, slots: BitSet) -> BitSet:
        """The cases that hold any of these judgements: adding all ones carries into a case's end."""
        return ((slots & self.slots) + self.slots) & self.cases

    def slots_in(self, cases: BitSet) -> BitSet:
        """All judgements of these cases."""
        # Spread each end downwards, doubling the reach, until it meets the case before.
        found = cases >> 1 & self.slots
        for reach, passable in self._strides:
            found |= found >> reach & passable
        return found

    @cached_property
    def _strides(self) -> list[tuple[int, BitSet]]:
        strides, reach, passable = [], 1, self.slots
        while passable:
            strides.append((reach, passable))
            passable, reach = passable & passable >> reach, reach * 2
        return strides

    def case_names(self, cases: BitSet) -> list[str]:
        return [self.index.cases[self.case_of(end)] for end in slots_of(cases)]

    # Selecting

    def by_summary(self, keys: Callable[[JudgementSummary, JudgeValue], tuple[K, ...]]) -> dict[K, BitSet]:
        pairs = zip(self.index.summaries, self.judge_values, strict=True)
        return split_by_key(self.index.summary_ids, [keys(c, r) if c.grades and not c.canary else () for c, r in pairs])

    def tally(self, slots: BitSet) -> Counter[int]:
        """How many of these judgements have each cell."""
        return Counter(map(self.index.summary_ids.__getitem__, slots_of(slots)))

    @cached_property
    def by_check(self) -> dict[str, BitSet]:
        return self.by_summary(lambda summary, _: (self.index.checks[summary.check].name,))

    @cached_property
    def check_order(self) -> dict[str, int]:
        """Where the source first gave each check."""
        return {check.name: at for at, check in reversed(list(enumerate(self.index.checks)))}

    @cached_property
    def by_scale(self) -> dict[tuple[str, Scale], BitSet]:
        """The scored judgements, by check and scale."""
        keys = [((c.name, s),) if s.bounds else () for c, s in zip(self.index.checks, self.scales, strict=True)]
        return self.by_summary(lambda summary, _: keys[summary.check])

    @cached_property
    def label_values(self) -> dict[str, set[str]]:
        found: dict[str, set[str]] = {}
        for labels in self.index.labelsets:
            for key, values in labels.items():
                found.setdefault(key, set()).update(values)
        return found

    def select(self, where: Where) -> Scope:
        return self._select(tuple(where.items()))

    @cached_per_run
    def _select(self, conditions: tuple[tuple[str, tuple[str, ...]], ...]) -> Scope:
        scope = self.whole
        for key, values in conditions:
            if key == "check" and ANY not in values:
                scope = self._on_checks(scope, frozenset(values))
            elif key == "case" and ANY not in values:
                named = (self.case_numbers[name] for name in values if name in self.case_numbers)
                ends = bitset_of(self.index.ends[case] for case in named)
                scope = self.narrow(scope, ends | self.slots_in(ends))
            elif key not in ("check", "case"):
                keys = [(True,) if _matches(labels.get(key, ()), values) else () for labels in self.index.labelsets]
                scope = self.narrow(scope, split_by_key(self.index.labelset_ids, keys).get(True, 0))
        return scope

    @cached_per_run
    def groups(self, scope: Scope, key: str) -> dict[str | None, Scope]:
        """A scope split by check, case or label. The key None holds what lacks the label."""
        if key == "check":
            names = [name for name, slots in self.by_check.items() if slots & scope.slots]
            names += sorted({gap.check for gap in scope.gaps if gap.check}.difference(names))
            names.sort(key=lambda name: self.check_order.get(name, len(self.check_order)))
            return {name: self._on_checks(scope, frozenset([name])) for name in names}
        masks: dict[str | None, BitSet]
        if key == "case":
            numbers = map(self.case_of, slots_of(scope.cases))
            masks = {self.index.cases[c]: span(self.case_slots(c).start, self.index.ends[c] + 1) for c in numbers}
        else:
            keys: list[tuple[str | None, ...]] = [labels.get(key) or (None,) for labels in self.index.labelsets]
            masks = split_by_key(self.index.labelset_ids, keys)
        names_first = sorted(masks, key=lambda name: (name is None, name))
        return {name: part for name in names_first if (part := self.narrow(scope, masks[name])).cases}

    def narrow(self, scope: Scope, keep: BitSet) -> Scope:
        """The part of a scope within a mask of judgements and case ends."""
        slots = scope.slots & keep
        return self._scope(slots, self.cases_with(slots) | scope.incomplete & keep, scope.checks, scope.gaps)

    def _on_checks(self, scope: Scope, names: frozenset[str]) -> Scope:
        slots = 0
        for name in names:
            slots |= self.by_check.get(name, 0) & scope.slots
        # A case with no judgement at all might have had any check.
        blank = without(scope.cases, self.cases_with(self.slots))
        lacking = bitset_of(self.index.ends[gap.case] for gap in scope.gaps if gap.check in names)
        return self._scope(slots, self.cases_with(slots) | blank | lacking, names, scope.gaps)

    def _scope(
        self, slots: BitSet, cases: BitSet, checks: frozenset[str] | None, gaps: list[Gap] | tuple[Gap, ...]
    ) -> Scope:
        ends = self.index.ends
        wanted = [gap for gap in gaps if checks is None or gap.check is None or gap.check in checks]
        incomplete = bitset_of(ends[gap.case] for gap in wanted) & cases
        inside = set(slots_of(incomplete))
        return Scope(slots, cases, tuple(gap for gap in wanted if ends[gap.case] in inside), incomplete, checks)


def _matches(found: tuple[str, ...], wanted: tuple[str, ...]) -> bool:
    return bool(found) if ANY in wanted else any(value in wanted for value in found)


def _kinds(summary: JudgementSummary, judge_value: JudgeValue) -> tuple[str, ...]:
    if summary.canary:
        return ("canary",) if summary.grades else ()
    if not summary.grades:
        return ("case",)
    if judge_value.passes is None:
        return ("no answer",)
    return (
        "pass" if judge_value.passes else "fail",
        *["code"] * judge_value.by_code,
        *["suspect"] * bool(judge_value.doubt),
    )
