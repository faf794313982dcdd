"""The one random order of a run's judgements, from which every sample is a prefix."""

import hashlib
import json
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

from rehear.review.bitsets import BitSet, Column, slots_of, where_byte, without
from rehear.review.index import RunIndex

_quoted = json.encoder.encode_basestring_ascii


def order_key(salt: str, case: str, repeat: int, check: str) -> bytes:
    return hashlib.sha256(f"{salt}\0[{_quoted(case)},{repeat},{_quoted(check)}]".encode()).digest()


def _keys(index: RunIndex, salt: str) -> Iterator[tuple[int, bytes]]:
    names = [index.checks[summary.check].name if summary.grades else "" for summary in index.summaries]
    start = 0
    for case, end in zip(index.cases, index.ends, strict=True):
        for slot in range(start, end):
            yield slot, order_key(salt, case, index.repeat[slot], names[index.summary_ids[slot]])
        start = end + 1


@dataclass(frozen=True, eq=False)
class SampleOrder:
    rank: Column
    """Each slot's place in the order."""
    planes: list[BitSet]
    """For each binary digit of the rank, highest first, the slots where it is 0."""

    @classmethod
    def of_run(cls, index: RunIndex, salt: str) -> Self:
        rank = array("I", [0]) * len(index.summary_ids)
        keyed = sorted(key[:16] + slot.to_bytes(4) for slot, key in _keys(index, salt))
        for place, entry in enumerate(keyed):
            rank[int.from_bytes(entry[16:])] = place
        planes: list[BitSet] = []
        for digit in range(len(keyed).bit_length()):
            if digit % 8 == 0:
                data = bytes([place >> digit & 255 for place in rank])
            planes.insert(0, where_byte(data, (byte for byte in range(256) if not byte >> digit % 8 & 1)))
        return cls(rank, planes)

    def sorted(self, mask: BitSet) -> list[int]:
        return sorted(slots_of(mask), key=self.rank.__getitem__)

    def first(self, mask: BitSet, size: int) -> BitSet:
        """The earliest `size` members of a mask."""
        if size >= mask.bit_count():
            return mask
        taken = 0
        for plane in self.planes:
            early = mask & plane
            if (found := early.bit_count()) <= size:
                taken, mask, size = taken | early, mask ^ early, size - found
            else:
                mask = early
        return taken

    def prefix(self, mask: BitSet, seen: BitSet) -> BitSet:
        """The members of a mask that come before its first member not in `seen`."""
        unseen = without(mask, seen)
        tied, taken = mask ^ unseen, 0
        if not unseen:
            return mask
        for plane in self.planes:
            if not tied:
                break
            if early := unseen & plane:
                unseen, tied = early, tied & plane
            else:
                taken, tied = taken | tied & plane, without(tied, plane)
        return taken
