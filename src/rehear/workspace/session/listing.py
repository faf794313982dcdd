"""The list that one reviewer walks through: the queue, their share of it, or any selection."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from rehear.review.bitsets import BitSet, bitset_of, has, slots_of, without
from rehear.review.queue import mixed
from rehear.review.resolve import answers_needed
from rehear.review.run_state import GROUPS, RunState
from rehear.workspace.session.visibility import Viewer, can_adjudicate
from rehear.workspace.state.open_store import OpenStore


class Group(NamedTuple):
    title: str
    slots: list[int]
    mask: BitSet
    rank: Sequence[int] | None = None
    """What the slots are sorted by, if they are."""

    def position(self, slot: int) -> int:
        if self.rank is None:
            return self.slots.index(slot)
        return bisect_left(self.slots, self.rank[slot], key=self.rank.__getitem__)


class Selection(NamedTuple):
    title: str
    slots: BitSet


@dataclass
class Listing:
    groups: list[Group] = field(default_factory=list)
    queued: BitSet = 0
    """The listed judgements that this reviewer is asked for."""
    to_do: BitSet = 0

    def after(self, slot: int | None, step: int = 1) -> Iterator[int]:
        """Every listed slot once, starting beyond this one and going round."""
        parts = [(group.slots, range(len(group.slots))[::step]) for group in self.groups[::step]]
        for at, group in enumerate(self.groups[::step]):
            if slot is not None and has(group.mask, slot):
                slots, positions = parts[at]
                cut = positions.index(group.position(slot)) + 1
                parts = [(slots, positions[cut:]), *parts[at + 1 :], *parts[:at], (slots, positions[:cut])]
                break
        for slots, positions in parts:
            yield from map(slots.__getitem__, positions)


class Lister:
    def __init__(self, store: OpenStore, share: tuple[int, int] | None = None) -> None:
        self._store, self._share = store, share
        self._sorted: dict[object, list[int]] = {}
        self._shares: dict[tuple[object, BitSet], BitSet] = {}

    def listing(self, state: RunState, viewer: Viewer, selection: Selection | None) -> Listing:
        queued = self.queued(state) & (selection.slots if selection else state.queued)
        masks = {GROUPS[why]: slots & queued for why, slots in state.groups.items()}
        if selection and not viewer.blind:
            masks["Not queued"] = without(selection.slots, queued)
        order = state.plan.order
        # Sorting a long queue takes longer than a key press may, so keep the lists that are still right.
        earlier, self._sorted = self._sorted, {}

        def in_order(mask: BitSet) -> list[int]:
            self._sorted[order, mask] = earlier.get((order, mask)) or order.sorted(mask)
            return self._sorted[order, mask]

        groups = [Group(title, in_order(mask), mask, order.rank) for title, mask in masks.items() if mask]
        if viewer.blind and groups:
            key = (order, *masks.values(), "blind")
            self._sorted[key] = earlier.get(key) or mixed([group.slots for group in groups], state.plan.draw.salt)
            groups = [Group("Blind review", self._sorted[key], queued)]
        return Listing(groups, queued, self.to_do(state, viewer) & queued)

    def to_do(self, state: RunState, viewer: Viewer) -> BitSet:
        """Open judgements, less those on which this reviewer has had their say and must wait for others."""
        decisions, done = self._store.decisions_by_slot(state.name), []
        for slot in slots_of(state.answers.waiting | state.answers.disputed):
            found = state.answers.at(slot)
            names = {answer.reviewer for answer in found.live}
            own_doubt = found.status == "disputed" and names == {viewer.name}
            if viewer.name in names and not own_doubt and not can_adjudicate(state, slot, decisions[slot], viewer):
                done.append(slot)
        return without(state.open & self.queued(state), bitset_of(done))

    def queued(self, state: RunState) -> BitSet:
        if self._share is None:
            return state.queued
        key = (state.plan, state.queued)
        if key not in self._shares:
            self._shares[key] = self._own_share(state)
        return self._shares[key] | state.answers.disputed

    def _own_share(self, state: RunState) -> BitSet:
        """Every n-th of the order, so that all work near its front. An item that needs two answers is in two shares."""
        part, parts = self._share or (1, 1)
        rank, rules = state.plan.order.rank, state.judged_run.policy.review
        items = self._store.runs_file.items(self._store.run(state.name).id, slots_of(state.queued))
        first: dict[str, int] = {}
        for slot in sorted(items, key=rank.__getitem__):
            first.setdefault(items[slot], rank[slot])
        return bitset_of(
            s for s, item in items.items() if (part - 1 - first[item]) % parts < answers_needed(item, rules)
        )
