"""The list that a reviewer walks through: their part of the queue, or a selection of judgements."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from rehear.review.bitsets import BitSet, has, without
from rehear.review.order import SampleOrder
from rehear.review.queue import shuffled_together
from rehear.review.run_state import GROUPS, RunState
from rehear.workspace.session.workload import Workload


class Selection(NamedTuple):
    """Judgements to list in place of the queue, such as a filter's matches."""

    title: str
    slots: BitSet


class Group(NamedTuple):
    """The listed judgements under one heading."""

    title: str
    slots: list[int]
    members: BitSet
    """The same judgements as `slots`."""
    rank: Sequence[int] | None = None
    """By slot, the number that `slots` is sorted by. None if they are shuffled."""

    def position(self, slot: int) -> int:
        """Return where a member stands in `slots`."""
        if self.rank is None:
            return self.slots.index(slot)
        return bisect_left(self.slots, self.rank[slot], key=self.rank.__getitem__)


@dataclass
class Listing:
    groups: list[Group] = field(default_factory=list)
    asked: BitSet = 0
    """The listed judgements that this reviewer is asked for."""
    to_do: BitSet = 0

    def __len__(self) -> int:
        return sum(len(group.slots) for group in self.groups)

    def after(self, slot: int | None, step: int = 1) -> Iterator[int]:
        """Yield every listed slot once, starting beyond this one and going round. A `step` of -1 goes backwards."""
        groups = self.groups[::step]
        # A group's slots with the positions to visit. They are ranges, as a group may be very long.
        stretches = [(group.slots, range(len(group.slots))[::step]) for group in groups]
        for at, group in enumerate(groups):
            if slot is not None and has(group.members, slot):
                slots, positions = stretches[at]
                cut = positions.index(group.position(slot)) + 1
                stretches = [(slots, positions[cut:]), *stretches[at + 1 :], *stretches[:at], (slots, positions[:cut])]
                break
        for slots, positions in stretches:
            for position in positions:
                yield slots[position]


class Lister:
    """Makes listings. Sorting a long queue takes longer than a key press may, so unchanged groups are reused."""

    def __init__(self, workload: Workload) -> None:
        self._workload = workload
        self._sorted: dict[tuple[SampleOrder, BitSet], list[int]] = {}
        self._shuffled: dict[tuple[SampleOrder, tuple[BitSet, ...]], list[int]] = {}

    def listing(self, state: RunState, selection: Selection | None, *, blind: bool) -> Listing:
        """Return a run's queue, or a selection, in groups. A blind listing is one shuffled group of queued items."""
        asked = self._workload.asked(state)
        if selection:
            asked &= selection.slots
        by_title = {GROUPS[why]: slots & asked for why, slots in state.groups.items()}
        if selection and not blind:
            by_title["Not queued"] = without(selection.slots, asked)
        groups = self._sorted_groups(state.plan.order, by_title)
        if blind and groups:
            groups = [Group("Blind review", self._shuffle(state, groups), asked)]
        return Listing(groups, asked, self._workload.to_do(state) & asked)

    def _sorted_groups(self, order: SampleOrder, by_title: dict[str, BitSet]) -> list[Group]:
        earlier = self._sorted
        self._sorted = {}
        groups = []
        for title, members in by_title.items():
            if members:
                slots = self._sorted[order, members] = earlier.get((order, members)) or order.sorted(members)
                groups.append(Group(title, slots, members, order.rank))
        return groups

    def _shuffle(self, state: RunState, groups: list[Group]) -> list[int]:
        key = (state.plan.order, tuple(group.members for group in groups))
        if key not in self._shuffled:
            self._shuffled = {key: shuffled_together([group.slots for group in groups], state.plan.draw.salt)}
        return self._shuffled[key]
