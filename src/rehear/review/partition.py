"""A run's judgements split into parts that do not overlap, such as one for each check."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import reduce
from operator import or_
from typing import TypeVar

from rehear.review.bitsets import BitSet, Column, bitset_of, slots_of, split_by_key

K = TypeVar("K", bound=Hashable)

_MOST_BIT_SETS = 255
"""A bit set is as long as the run, however few members it has. So more parts than this are kept as lists of slots."""


class Partition(Mapping[K, BitSet]):
    """The bit set of each part that has any judgement. Use its methods in place of a loop over all the parts."""

    def __init__(self, ids: Column, keys: Sequence[K], part_of_id: Sequence[int | None], within: BitSet) -> None:
        """Slot `s` belongs to `keys[part_of_id[ids[s]]]`, if that is not None and the slot is `within`."""
        self._ids = ids
        self._keys = keys
        self._part_of_id = part_of_id
        self._bits: dict[int, BitSet] = {}
        self._members: dict[int, list[int]] = {}
        """Only one of these two is filled."""
        parts = [part for part in dict.fromkeys(part_of_id) if part is not None]
        self.has_many_parts = len(parts) > _MOST_BIT_SETS
        if self.has_many_parts:
            self._members = {part: [] for part in parts}
            for slot in slots_of(within):
                if (part := part_of_id[ids[slot]]) is not None:
                    self._members[part].append(slot)
            parts = [part for part in parts if self._members[part]]
        elif parts:
            as_key: dict[int | None, tuple[int, ...]] = {None: (), **{part: (part,) for part in parts}}
            split = split_by_key(ids, list(map(as_key.__getitem__, part_of_id)))
            self._bits = {part: bits & within for part, bits in split.items()}
            parts = [part for part in parts if self._bits.get(part)]
        self._part_of_key = {keys[part]: part for part in parts}
        self._places = {part: place for place, part in enumerate(parts)}
        self._within = within

    def __len__(self) -> int:
        return len(self._part_of_key)

    def __iter__(self) -> Iterator[K]:
        return iter(self._part_of_key)

    def __contains__(self, key: object) -> bool:
        return key in self._part_of_key

    def __getitem__(self, key: K) -> BitSet:
        part = self._part_of_key[key]
        return bitset_of(self._members[part]) if self.has_many_parts else self._bits[part]

    def members(self, key: K) -> Sequence[int]:
        """Return the slots of one part, lowest first."""
        part = self._part_of_key[key]
        return self._members[part] if self.has_many_parts else slots_of(self._bits[part])

    def meeting(self, slots: BitSet) -> list[K]:
        """Return the keys of the parts that hold any of some judgements, in order."""
        if not self.has_many_parts:
            return [key for key, part in self._part_of_key.items() if self._bits[part] & slots]
        met = (self._part_of_id[self._ids[slot]] for slot in slots_of(slots & self._within))
        parts = {part for part in met if part is not None}
        return [self._keys[part] for part in sorted(parts, key=self._places.__getitem__)]

    def split(self, slots: BitSet) -> dict[K, BitSet]:
        """Return some judgements by their part."""
        return {key: self[key] & slots for key in self.meeting(slots)}

    def union(self, keys: Iterable[K]) -> BitSet:
        """Return the judgements of some parts. A key that it lacks adds none."""
        parts = [self._part_of_key[key] for key in keys if key in self._part_of_key]
        if self.has_many_parts:
            return bitset_of(slot for part in parts for slot in self._members[part])
        return reduce(or_, (self._bits[part] for part in parts), 0)
