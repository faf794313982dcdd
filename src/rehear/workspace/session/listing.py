"""The list that a reviewer walks through: their part of the queue, or a selection of judgements."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, partial, reduce
from itertools import count
from operator import or_
from typing import NamedTuple

from rehear.review.bitsets import BitSet, Members, slots_of, without
from rehear.review.judged_run import JudgedRun
from rehear.review.queue import by_trial, shuffled_together
from rehear.review.run_cache import cached_per_run
from rehear.review.run_state import GROUPS, RunState
from rehear.review.since import SINCE_GROUPS, groups_since
from rehear.workspace.session.workload import Workload


class Selection(NamedTuple):
    """Judgements to list in place of the queue, such as a filter's matches."""

    title: str
    slots: BitSet
    order: tuple[int, ...] = ()
    """All of them, if they are to be listed in this order and under one heading."""


@dataclass(frozen=True, eq=False)
class Group:
    """The listed judgements under one heading. Those of a case stand together, where the first of them would.

    A long queue has tens of thousands of cases, so a case's judgements are picked out only when they are asked for.
    """

    title: str
    members: BitSet
    judged_run: JudgedRun
    cases: list[int]
    """The number of each case."""
    rank_of_case: dict[int, int]
    """A number that rises along `cases`. It stays the same when others are taken out."""
    first_slots: dict[int, int]
    """By case, the judgement that it is read from. A case that is not here is read from its start."""

    @classmethod
    def of(cls, title: str, members: BitSet, in_order: Sequence[int], judged_run: JudgedRun) -> "Group":
        # This is `case_of` for each slot, at a third of the cost.
        case_of_each = list(map(partial(bisect_left, _ends(judged_run)), in_order))
        rank_of_case = dict(zip(dict.fromkeys(case_of_each), count(), strict=False))
        first_slots = dict(zip(reversed(case_of_each), reversed(in_order), strict=True))
        return cls(title, members, judged_run, list(rank_of_case), rank_of_case, first_slots)

    @cached_property
    def _members(self) -> Members:
        return Members(self.members)

    def slots_of_case(self, case: int) -> list[int]:
        """Return the listed judgements of the case with this number, in the order of reading."""
        slots = [slot for slot in self.judged_run.case_slots(case) if slot in self._members]
        if len(slots) > 1 and case in self.first_slots:
            return by_trial(self.judged_run, slots, self.first_slots[case])
        return slots

    def position_of(self, case: int) -> int | None:
        """Return where the case with this number stands in `cases`, if it is there."""
        position = bisect_left(self.cases, self.rank_of_case.get(case, -1), key=self.rank_of_case.__getitem__)
        return position if self.cases[position : position + 1] == [case] else None

    def less(self, slots: BitSet) -> "Group":
        """Return the group without some judgements. This is far quicker than sorting the rest again."""
        leaving = slots & self.members
        if not leaving:
            return self
        rest = replace(self, members=self.members ^ leaving, cases=self.cases[:])
        for case in set(map(self.judged_run.case_of, slots_of(leaving))):
            if not rest.slots_of_case(case) and (position := rest.position_of(case)) is not None:
                del rest.cases[position]
        return rest

    @property
    def slots(self) -> list[int]:
        return [slot for case in self.cases for slot in self.slots_of_case(case)]


@cached_per_run
def _ends(judged_run: JudgedRun) -> list[int]:
    return list(judged_run.index.ends)


class ListPlace(NamedTuple):
    """Where a case stands in a listing."""

    group: int
    case: int


@dataclass
class Listing:
    judged_run: JudgedRun
    groups: list[Group]
    asked: BitSet
    """The listed judgements that this reviewer is asked for."""
    to_do: BitSet

    @cached_property
    def asked_members(self) -> Members:
        return Members(self.asked)

    @cached_property
    def to_do_members(self) -> Members:
        return Members(self.to_do)

    def __len__(self) -> int:
        return sum(group.members.bit_count() for group in self.groups)

    def place_of(self, slot: int | None) -> ListPlace | None:
        """Return where a judgement is listed. If it is not, where its case first is, if anywhere."""
        if slot is None:
            return None
        case = self.judged_run.case_of(slot)
        places = [
            ListPlace(number, position)
            for number, group in enumerate(self.groups)
            if (position := group.position_of(case)) is not None
        ]
        return next((place for place in places if slot in self.slots_at(place)), places[0] if places else None)

    def slots_at(self, place: ListPlace) -> list[int]:
        group = self.groups[place.group]
        return group.slots_of_case(group.cases[place.case])

    def after(self, slot: int | None, step: int = 1) -> Iterator[int]:
        """Yield every listed slot once, starting beyond this one and going round. A `step` of -1 goes backwards."""
        return self._after(slot, step, lambda slots: True)

    def to_do_after(self, slot: int | None) -> Iterator[int]:
        """Yield what is still to do, in the order of `after`. Cases that are done are passed over quickly."""
        to_do = self.to_do_members
        return (other for other in self._after(slot, 1, to_do.may_hold) if other in to_do)

    def _after(self, slot: int | None, step: int, is_wanted: Callable[[range], bool]) -> Iterator[int]:
        if not self.groups:
            return
        start = self.place_of(slot) or (ListPlace(0, 0) if step > 0 else self._beside(ListPlace(0, 0), -1))
        own = self.slots_at(start)[::step]
        cut = own.index(slot) + 1 if slot in own else 0
        yield from own[cut:]
        place = self._beside(start, step)
        while place != start:
            if is_wanted(self.judged_run.case_slots(self.groups[place.group].cases[place.case])):
                yield from self.slots_at(place)[::step]
            place = self._beside(place, step)
        yield from own[:cut]

    def _beside(self, place: ListPlace, step: int) -> ListPlace:
        """Return the next case's place, or with -1 that of the one before, going round."""
        if 0 <= place.case + step < len(self.groups[place.group].cases):
            return ListPlace(place.group, place.case + step)
        group = (place.group + step) % len(self.groups)
        return ListPlace(group, 0 if step > 0 else len(self.groups[group].cases) - 1)


class _Wanted(NamedTuple):
    """A group to list. Several `parts` are shuffled together."""

    title: str
    parts: tuple[BitSet, ...]
    taken_out: BitSet = 0

    def __hash__(self) -> int:
        # Hashing a large bit set takes far longer than comparing it.
        return hash(self.title)


class Lister:
    """Makes listings. Sorting a long queue takes longer than a key press may, so earlier groups are reused.

    An audit keeps taking judgements from the other groups. So those are sorted with them in, and they are taken out.
    """

    def __init__(self, workload: Workload) -> None:
        self._workload = workload
        self._basis: object = None
        """What the order of the kept groups depends on."""
        self._groups: dict[_Wanted, Group] = {}
        self._in_order = lru_cache(1)(_in_own_order)
        self._groups_since = lru_cache(1)(groups_since)

    def listing(
        self, state: RunState, selection: Selection | None, *, blind: bool, earlier: RunState | None
    ) -> Listing:
        """Return a run's queue, or a selection, in groups. A blind listing shuffles its queued items together.

        With an `earlier` run, the fails are grouped by what became of them there, and what is fixed is listed too.
        """
        asked = self._workload.asked(state)
        if selection:
            asked &= selection.slots
        to_do = self._workload.to_do(state) & asked
        if selection and selection.order:
            return Listing(state.judged_run, [self._in_order(selection, state.judged_run)], asked, to_do)
        since = self._groups_since(state.judged_run, earlier) if earlier and not blind and not selection else {}
        basis = state.judged_run, state.plan.order, blind, [audit.salt for audit in state.audits]
        known = self._groups if basis == self._basis else {}
        self._basis, self._groups = basis, {}
        groups = []
        for wanted in _wanted_groups(state, asked, selection, since, blind=blind):
            in_full = wanted._replace(taken_out=0)
            whole = known.get(in_full) or _shrunk(state, in_full, known.values()) or _sorted(state, in_full, blind)
            group = known.get(wanted) or whole.less(wanted.taken_out)
            self._groups |= {in_full: whole, wanted: group}
            groups += [group] if group.members else []
        return Listing(state.judged_run, groups, asked, to_do)


def _in_own_order(selection: Selection, judged_run: JudgedRun) -> Group:
    return Group.of("In order", selection.slots, selection.order, judged_run)


def _regrouped(by_title: dict[str, BitSet], since: dict[str, BitSet]) -> dict[str, BitSet]:
    """Put the groups since an earlier run first. A dispute keeps its own group, and a pass need not be queued."""
    disputed = by_title.get(GROUPS["disputed"], 0)
    listed = reduce(or_, by_title.values(), since["fixed"])
    first = {SINCE_GROUPS[name]: without(slots & listed, disputed) for name, slots in since.items()}
    taken = reduce(or_, first.values())
    return first | {title: without(slots, taken) for title, slots in by_title.items()}


def _wanted_groups(
    state: RunState, asked: BitSet, selection: Selection | None, since: dict[str, BitSet], *, blind: bool
) -> Iterator[_Wanted]:
    audited = state.groups.get("audit", 0) & asked
    by_title = {}
    for why, slots in state.groups.items():
        if why != "audit":
            by_title[GROUPS[why]] = slots & asked | audited & state.plan.groups.get(why, 0)
    if since:
        by_title = _regrouped(by_title, since)
    if selection and not blind:
        by_title["Not queued"] = without(selection.slots, reduce(or_, by_title.values(), without(asked, audited)))
    if blind and not state.has_ordered_audit:
        # The first reading is of fails alone, so a heading of its own would give the judge away.
        unplaced = without(audited, reduce(or_, by_title.values(), 0))
        by_title[GROUPS["audit"]], audited = unplaced, 0
    if audited:
        yield _Wanted(GROUPS["audit"], (audited,))
    parts = {title: members for title, members in by_title.items() if members}
    if blind and parts:
        yield _Wanted("Blind review", tuple(parts.values()), audited)
    else:
        yield from (_Wanted(title, (members,), audited & members) for title, members in parts.items())


def _shrunk(state: RunState, wanted: _Wanted, earlier: Iterable[Group]) -> Group | None:
    """Return the audit's group if it has only lost judgements, as it does whenever a case becomes certain."""
    for group in earlier:
        if group.title == wanted.title == GROUPS["audit"] and not without(wanted.parts[0], group.members):
            return group.less(without(group.members, wanted.parts[0]))
    return None


def _sorted(state: RunState, wanted: _Wanted, blind: bool) -> Group:
    """Return a group in the audit's order or the sample's, with nothing taken out."""
    is_audit = wanted.title == GROUPS["audit"]
    in_order = [state.in_order("audit" if is_audit else None, part) for part in wanted.parts]
    slots = in_order[0] if len(in_order) == 1 else shuffled_together(in_order, state.plan.draw.salt)
    group = Group.of(wanted.title, reduce(or_, wanted.parts), slots, state.judged_run)
    # An audit shows a case's failed repeats first, which would give the judge away.
    return replace(group, first_slots={}) if blind and is_audit else group
