"""Sets of judgements, each held in the bits of one integer.

Every judgement of a run has a number, its slot (see `index.py`). A bit set holds slot `s` if bit `s` is 1:

    fails   = 0b0110    slots 1 and 2
    decided = 0b1100    slots 2 and 3

    fails & decided          == 0b0100    in both
    fails | decided          == 0b1110    in either
    without(fails, decided)  == 0b0010    fails that are not decided
    fails.bit_count()        == 2

The empty set is 0, so `if bits:` asks whether a set has members. With a million slots each of these operations
takes well under a millisecond, so every figure can be recounted after every key press. A Python loop over the
slots takes hundreds of times longer: list the members with `slots_of` only after narrowing the set.
"""

from array import array
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from typing import TypeAlias, TypeVar

BitSet: TypeAlias = int
Column: TypeAlias = "array[int]"
"""A compact list of whole numbers, usually one for each slot."""
K = TypeVar("K", bound=Hashable)

_BYTE_VALUES = 256
_FEW_IDS = 64
"""Searching a column's bytes for this many ids, one at a time, is quicker than one pass in Python."""
_BITS_IN_BYTE = [tuple(bit for bit in range(8) if (byte >> bit) & 1) for byte in range(_BYTE_VALUES)]
"""The positions of the ones in each byte: `_BITS_IN_BYTE[0b101] == (0, 2)`."""
_ONE_UNLESS_ZERO = bytes(min(byte, 1) for byte in range(_BYTE_VALUES))
"""A table for `bytes.translate`."""


def bitset_of(slots: Iterable[int]) -> BitSet:
    """Return the bit set that holds these slots."""
    members = list(slots)
    if len(members) == 1:
        return 1 << members[0]
    # Setting a bit of an integer copies the whole integer, so the bits are set in bytes.
    data = bytearray(max(members, default=0) // 8 + 1)
    for slot in members:
        data[slot // 8] |= 1 << (slot % 8)
    return int.from_bytes(data, "little")


def as_bytes(bits: BitSet) -> bytes:
    """Return a bit set as bytes, with slots 0 to 7 in the first."""
    return bits.to_bytes((bits.bit_length() + 7) // 8, "little")


def slots_of(bits: BitSet) -> list[int]:
    """Return the members of a bit set, lowest first."""
    highest = bits.bit_length() - 1
    if not bits or bits == 1 << highest:
        return [highest] if bits else []
    data = as_bytes(bits)
    # Most bytes are empty as a rule, and `find` skips them far faster than a loop could.
    occupied = data.translate(_ONE_UNLESS_ZERO)
    slots = []
    position = occupied.find(1)
    while position >= 0:
        for bit in _BITS_IN_BYTE[data[position]]:
            slots.append(position * 8 + bit)
        position = occupied.find(1, position + 1)
    return slots


def span(start: int, stop: int) -> BitSet:
    """Return the bit set of `range(start, stop)`."""
    return ((1 << (stop - start)) - 1) << start


def has(bits: BitSet, slot: int) -> bool:
    """Say whether a bit set holds a slot. To ask about many slots, use `Members`."""
    return bool(bits & (1 << slot))


class Members:
    """A bit set that answers `slot in members` in constant time, where `has` takes longer the larger the run."""

    def __init__(self, bits: BitSet) -> None:
        self._data = as_bytes(bits)

    def __contains__(self, slot: int) -> bool:
        position = slot // 8
        return position < len(self._data) and bool(self._data[position] & (1 << (slot % 8)))

    def may_hold(self, slots: range) -> bool:
        """Say at a glance whether any member is among some slots, or in the same byte as one."""
        return any(self._data[slots.start // 8 : slots.stop // 8 + 1])


def without(bits: BitSet, other: BitSet) -> BitSet:
    """Return the members of `bits` that are not in `other`."""
    # `bits & ~other` says the same, but negative integers are several times slower.
    return bits ^ (bits & other)


def where_byte(data: bytes, wanted: Iterable[int]) -> BitSet:
    """Given one byte for each slot, return the slots whose byte is one of `wanted`."""
    # Each byte becomes the digit 0 or 1, and the text is read as a binary number. No step loops in Python.
    digit_of_byte = bytearray(b"0" * _BYTE_VALUES)
    for byte in wanted:
        digit_of_byte[byte] = ord("1")
    last_slot_first = data.translate(digit_of_byte)[::-1]
    return int(last_slot_first or b"0", 2)


def column(ids: Sequence[int]) -> Column:
    """Pack numbers into a column: one byte each if they all fit, and otherwise four."""
    typecode = "B" if max(ids, default=0) < _BYTE_VALUES else "I"
    return array(typecode, ids)


def tally(ids: Column, how_many: int) -> list[int]:
    """Return how often each id stands in a column whose ids are all below `how_many`."""
    if ids.typecode == "B" and how_many <= _FEW_IDS:
        return list(map(ids.tobytes().count, range(how_many)))
    counts = [0] * how_many
    for id_ in ids:
        counts[id_] += 1
    return counts


def renumbered(ids: Column, new_ids: list[int]) -> Column:
    """Return a column with `new_ids[id]` in place of each id."""
    if max(new_ids, default=0) < _BYTE_VALUES:
        return array("B", _look_up_bytes(ids, new_ids))
    return array("I", map(new_ids.__getitem__, ids))


def split_by_key(ids: Column, keys: Sequence[tuple[K, ...]]) -> dict[K, BitSet]:
    """Return the bit set of each key that has any slot, where slot `s` belongs to every key in `keys[ids[s]]`.

    With `ids = [0, 1, 0]` and `keys = [("pass",), ("pass", "suspect")]`, it is `{"pass": 0b111, "suspect": 0b010}`.
    """
    # Ids with the same keys form one class. If a class fits in a byte, `where_byte` can do the work:
    # for a million slots that takes some 25 ms, and going slot by slot 450 ms.
    classes = {keys_of_id: number for number, keys_of_id in enumerate(dict.fromkeys(keys))}
    if len(classes) > _BYTE_VALUES:
        return _split_slot_by_slot(ids, keys)

    classes_by_key: defaultdict[K, list[int]] = defaultdict(list)
    for keys_of_class, class_number in classes.items():
        for key in keys_of_class:
            classes_by_key[key].append(class_number)
    if not classes_by_key:
        return {}
    class_of_slot = _look_up_bytes(ids, list(map(classes.__getitem__, keys)))
    bits_by_key = {key: where_byte(class_of_slot, wanted) for key, wanted in classes_by_key.items()}
    return {key: bits for key, bits in bits_by_key.items() if bits}


def _split_slot_by_slot(ids: Column, keys: Sequence[tuple[K, ...]]) -> dict[K, BitSet]:
    slots_by_key: defaultdict[K, list[int]] = defaultdict(list)
    for slot, id_ in enumerate(ids):
        for key in keys[id_]:
            slots_by_key[key].append(slot)
    return {key: bitset_of(slots) for key, slots in slots_by_key.items()}


def _look_up_bytes(ids: Column, byte_of_id: list[int]) -> bytes:
    """Return `byte_of_id[id]` for each id of a column."""
    if ids.typecode == "B":
        # This saves about 50 ms for a million slots, and opening a run splits them several times.
        table = bytes(byte_of_id[:_BYTE_VALUES]).ljust(_BYTE_VALUES, b"\0")
        return ids.tobytes().translate(table)
    return bytes(map(byte_of_id.__getitem__, ids))
