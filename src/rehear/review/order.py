"""The one random order of a run's judgements. Every sample is the first so many of some set, in this order.

Judgements are sorted by a hash of the salt, case, repeat and check name, and a slot's *rank* is its place in that
order. Sorting a million slots by rank is too slow for a key press, so the ranks are also kept as *planes*: one bit
set for each binary digit of a rank, the highest digit first, which holds the slots where that digit is 0.

    slot           0    1    2    3
    rank           2    0    3    1
    in binary      10   00   11   01

    high plane     {1, 3}    the earlier half of the order
    low plane      {0, 1}    the earlier half of each half

Among slots whose ranks agree in all higher digits, those in a plane come before all those that are not. So `&` with
each plane in turn is a binary search of the order: about twenty steps for a million slots.

To take the first three of {0, 1, 2, 3}: the high plane holds {1, 3}, which both fit, so they are taken. One more is
wanted from {0, 2}, and of those the low plane holds {0}. The answer is {0, 1, 3}.
"""

import hashlib
import sys
from array import array
from dataclasses import dataclass
from functools import lru_cache
from json.encoder import encode_basestring_ascii as json_string
from typing import Self

from rehear.review.bitsets import BitSet, Column, slots_of, where_byte, without
from rehear.review.index import RunIndex

_KEY_BYTES = 16
"""How much of a key is compared in sorting."""
_SLOT_BYTES = 4


def order_key(salt: str, case: str, repeat: int, check: str) -> bytes:
    """Return the hash by which a judgement is sorted. Changing it changes every sample that has been drawn."""
    return hashlib.sha256(_case_part(salt, case) + _trial_part(repeat, check)).digest()


# What is hashed is the salt, and then the place as compact JSON. A large run has each part many times over.
def _case_part(salt: str, case: str) -> bytes:
    return f"{salt}\0[{json_string(case)},".encode()


@lru_cache(maxsize=1024)
def _trial_part(repeat: int, check: str) -> bytes:
    return f"{repeat},{json_string(check)}]".encode()


def _keyed_slots(index: RunIndex, salt: str) -> list[bytes]:
    """Return each judgement's order key joined to its slot, which takes far less memory than a tuple of the two."""
    check_names = [index.checks[summary.check].name if summary.grades else "" for summary in index.summaries]
    repeats, summary_ids = index.repeat_of_slot, index.summary_ids
    keyed_slots = []
    for case, name in enumerate(index.cases):
        case_part = _case_part(salt, name)
        for slot in range(index.first_slot(case), index.ends[case]):
            key = hashlib.sha256(case_part + _trial_part(repeats[slot], check_names[summary_ids[slot]])).digest()
            keyed_slots.append(key[:_KEY_BYTES] + slot.to_bytes(_SLOT_BYTES))
    return keyed_slots


def _sorted_slots(keyed_slots: list[bytes]) -> Column:
    """Return the slots in the order of their keys."""
    # A million keys are sorted in half the time if each sort is small enough for the processor's caches.
    by_first_byte: list[list[bytes]] = [[] for _ in range(256)]
    for keyed_slot in keyed_slots:
        by_first_byte[keyed_slot[0]].append(keyed_slot)
    slots = array("I")
    for alike in by_first_byte:
        slots.fromlist([int.from_bytes(keyed_slot[_KEY_BYTES:]) for keyed_slot in sorted(alike)])
    return slots


def _planes(rank: Column, digits: int) -> list[BitSet]:
    """Return the planes of ranks that have this many binary digits."""
    lowest_first = []
    # `where_byte` looks at one byte for each slot, so the digits are taken eight at a time.
    for shift in range(0, digits, 8):
        byte_in_rank = shift // 8 if sys.byteorder == "little" else rank.itemsize - 1 - shift // 8
        rank_bytes = rank.tobytes()[byte_in_rank :: rank.itemsize]
        for bit in range(min(8, digits - shift)):
            bytes_with_zero = [byte for byte in range(256) if not byte & (1 << bit)]
            lowest_first.append(where_byte(rank_bytes, bytes_with_zero))
    return lowest_first[::-1]


@dataclass(frozen=True, eq=False)
class SampleOrder:
    """The order of one run under one salt. Give its methods judgements only: a case's end has no place in it."""

    rank: Column
    """For each slot, how many judgements come before it in the order."""
    planes: list[BitSet]
    """For each binary digit of the rank, highest first, the slots where it is 0."""

    @classmethod
    def of_run(cls, index: RunIndex, salt: str) -> Self:
        """Hash and sort a run's judgements. This takes seconds for a large run, so the store keeps the result."""
        slots = _sorted_slots(_keyed_slots(index, salt))
        rank = array("I", [0]) * len(index.summary_ids)
        for place, slot in enumerate(slots):
            rank[slot] = place
        return cls(rank, _planes(rank, digits=len(slots).bit_length()))

    def sorted(self, bits: BitSet) -> list[int]:
        """Return the members of a bit set in this order."""
        return sorted(slots_of(bits), key=self.rank.__getitem__)

    def first(self, bits: BitSet, size: int) -> BitSet:
        """Return the earliest `size` members of a bit set, or all of them if it has no more."""
        if size >= bits.bit_count():
            return bits
        taken = 0
        candidates = bits
        still_wanted = size
        for plane in self.planes:
            earlier = candidates & plane
            earlier_count = earlier.bit_count()
            if earlier_count <= still_wanted:
                taken |= earlier
                still_wanted -= earlier_count
                candidates ^= earlier  # Only the later ones remain.
            else:
                candidates = earlier
        return taken

    def prefix(self, bits: BitSet, seen: BitSet) -> BitSet:
        """Return the members of a bit set that come before its first member that is not in `seen`."""
        unseen = without(bits, seen)
        if not unseen:
            return bits
        # Digit by digit, `unseen` narrows to its earliest member. `tied` holds the seen members whose ranks
        # agree with that member's in every digit so far, and so may still fall on either side of it.
        taken = 0
        tied = bits & seen
        for plane in self.planes:
            if not tied:
                break
            earlier_unseen = unseen & plane
            earlier_tied = tied & plane
            if earlier_unseen:
                unseen = earlier_unseen
                tied = earlier_tied
            else:
                taken |= earlier_tied
                tied = without(tied, earlier_tied)
        return taken
