"""The list that a reviewer walks through: their part of the queue, or a selection of judgements."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache, reduce
from operator import or_
from typing import NamedTuple

from rehear.review.bitsets import BitSet, Members, bitset_of, slots_of, span, without
from rehear.review.case_bits import CaseBits
from rehear.review.judged_run import JudgedRun
from rehear.review.queue import by_trial, shuffled_together
from rehear.review.run_cache import cached_per_run
from rehear.review.run_state import GROUPS, RunState
from rehear.review.since import SINCE_GROUPS, groups_since
from rehear.workspace.session.case_order import CaseOrder, in_batches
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

    A long queue has tens of thousands of cases, so a case is placed, and its judgements are picked out, only when
    they are asked for. A case is given by its number, and its position counts from 0 under this heading.
    """

    title: str
    members: BitSet
    judged_run: JudgedRun
    order: CaseOrder
    """It stays the same when judgements are taken out."""
    reads_from_first: bool = True
    """Whether a case is read from its earliest judgement in the order, or else from its start."""
    gone: tuple[int, ...] = ()
    """The rank in `order` of each case that has been taken out whole, lowest first."""

    @cached_property
    def _members(self) -> Members:
        return Members(self.members)

    @cached_property
    def case_count(self) -> int:
        return _case_bits(self.judged_run).cases_with(self.members).bit_count()

    def __contains__(self, slot: int) -> bool:
        return slot in self._members

    def has_case(self, case: int) -> bool:
        return any(slot in self._members for slot in self.judged_run.case_slots(case))

    def slots_of_case(self, case: int) -> list[int]:
        """Return the listed judgements of a case, in the order of reading."""
        slots = [slot for slot in self.judged_run.case_slots(case) if slot in self._members]
        if len(slots) > 1 and self.reads_from_first:
            return by_trial(self.judged_run, slots, self.order.first_slot(case))
        return slots

    def position_of(self, case: int) -> int:
        """Return where one of its cases stands."""
        rank = self.order.rank_of(case)
        return rank - bisect_left(self.gone, rank)

    def case_at(self, position: int) -> int:
        # Before the case that is `gone[n]` there remain `gone[n] - n`.
        gone_before = bisect_right(range(len(self.gone)), position, key=lambda n: self.gone[n] - n)
        return self.order.case_at(position + gone_before)

    def less(self, slots: BitSet) -> "Group":
        """Return the group without some judgements. This is far quicker than sorting the rest again."""
        leaving = slots & self.members
        if not leaving:
            return self
        members = self.members ^ leaving
        cases_with = _case_bits(self.judged_run).cases_with
        emptied = map(self.judged_run.case_of, slots_of(without(cases_with(leaving), cases_with(members))))
        return replace(self, members=members, gone=tuple(sorted([*self.gone, *map(self.order.rank_of, emptied)])))

    @property
    def cases(self) -> list[int]:
        return list(map(self.case_at, range(self.case_count)))

    @property
    def slots(self) -> list[int]:
        return [slot for case in self.cases for slot in self.slots_of_case(case)]


@cached_per_run
def _case_bits(judged_run: JudgedRun) -> CaseBits:
    """Return what finds the cases of any judgements. The run's own leaves out those that do not count."""
    canary_ends = (judged_run.index.ends[judged_run.case_of(slot)] for slot in slots_of(judged_run.canaries))
    ends = judged_run.without_exclusions.cases | bitset_of(canary_ends)
    return CaseBits(judgements=without(span(0, ends.bit_length()), ends), ends=ends)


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
        with_case = [number for number, group in enumerate(self.groups) if group.has_case(case)]
        if not with_case:
            return None
        number = next((number for number in with_case if slot in self.groups[number]), with_case[0])
        return ListPlace(number, self.groups[number].position_of(case))

    def slots_at(self, place: ListPlace) -> list[int]:
        group = self.groups[place.group]
        return group.slots_of_case(group.case_at(place.case))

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
            if is_wanted(self.judged_run.case_slots(self.groups[place.group].case_at(place.case))):
                yield from self.slots_at(place)[::step]
            place = self._beside(place, step)
        yield from own[:cut]

    def _beside(self, place: ListPlace, step: int) -> ListPlace:
        """Return the next case's place, or with -1 that of the one before, going round."""
        if 0 <= place.case + step < self.groups[place.group].case_count:
            return ListPlace(place.group, place.case + step)
        group = (place.group + step) % len(self.groups)
        return ListPlace(group, 0 if step > 0 else self.groups[group].case_count - 1)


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
    return Group("In order", selection.slots, judged_run, CaseOrder(judged_run, selection.order))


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
    members = reduce(or_, wanted.parts)
    slots: Iterable[int]
    if is_audit:
        slots = state.in_order("audit", members)
    elif len(wanted.parts) == 1:
        slots = in_batches(state.plan.order, members)
    else:
        slots = shuffled_together(list(map(state.plan.order.sorted, wanted.parts)), state.plan.draw.salt)
    order = CaseOrder(state.judged_run, slots)
    # An audit shows a case's failed repeats first, which would give the judge away.
    return Group(wanted.title, members, state.judged_run, order, reads_from_first=not (blind and is_audit))
