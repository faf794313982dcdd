"""Sets of judgements as the bits of one integer.

Each judgement of a run has a slot, its bit. With a million slots, `&`, `|` and `bit_count` take
well under a millisecond, so every figure can be recounted after every key.
"""

from array import array
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from itertools import compress, count
from typing import TypeAlias, TypeVar

BitSet: TypeAlias = int
Column: TypeAlias = "array[int]"
K = TypeVar("K", bound=Hashable)

_FEW = 40
"""So few members are quicker to peel off than to look for byte by byte."""
_BITS = [tuple(bit for bit in range(8) if byte >> bit & 1) for byte in range(256)]


def bitset_of(slots: Iterable[int]) -> BitSet:
    listed = list(slots)
    data = bytearray(max(listed, default=0) // 8 + 1)
    for slot in listed:
        data[slot >> 3] |= 1 << (slot & 7)
    return int.from_bytes(data, "little")


def as_bytes(mask: BitSet) -> bytes:
    return mask.to_bytes((mask.bit_length() + 7) // 8, "little")


def slots_of(mask: BitSet) -> list[int]:
    if mask.bit_count() <= _FEW:
        slots = []
        while mask:
            slots.append(mask.bit_length() - 1)
            mask ^= 1 << slots[-1]
        return slots[::-1]
    data = as_bytes(mask)
    return [at * 8 + bit for at in compress(count(), data) for bit in _BITS[data[at]]]


def span(start: int, stop: int) -> BitSet:
    return ((1 << (stop - start)) - 1) << start


def has(mask: BitSet, slot: int) -> bool:
    return bool(mask & (1 << slot))


class Members:
    """A mask for asking about many slots in turn, where `has` would copy it each time."""

    def __init__(self, mask: BitSet) -> None:
        self._data = as_bytes(mask)

    def __contains__(self, slot: int) -> bool:
        return slot >> 3 < len(self._data) and bool(self._data[slot >> 3] >> (slot & 7) & 1)


def without(mask: BitSet, other: BitSet) -> BitSet:
    # `mask & ~other` says the same, but negative integers are several times slower.
    return mask ^ (mask & other)


def where_byte(data: bytes, wanted: Iterable[int]) -> BitSet:
    """The slots whose byte is one of `wanted`."""
    table = bytearray(b"0" * 256)
    for byte in wanted:
        table[byte] = ord("1")
    return int(data.translate(table)[::-1] or b"0", 2)


def column(ids: Sequence[int]) -> Column:
    return array("B" if max(ids, default=0) < 256 else "I", ids)


def split_by_key(ids: Column, keys: Sequence[tuple[K, ...]]) -> dict[K, BitSet]:
    """A mask for each key, where slot `s` belongs to every key in `keys[ids[s]]`."""
    classes: dict[tuple[K, ...], int] = {}
    class_of = [classes.setdefault(entry, len(classes)) for entry in keys]
    members: defaultdict[K, list[int]] = defaultdict(list)
    if len(classes) > 256:
        for slot, at in enumerate(ids):
            for key in keys[at]:
                members[key].append(slot)
        return {key: bitset_of(slots) for key, slots in members.items()}
    for entry, at in classes.items():
        for key in entry:
            members[key].append(at)
    if not members:
        return {}
    if ids.typecode == "B":
        data = ids.tobytes().translate(bytes(class_of[:256]).ljust(256, b"\0"))
    else:
        data = bytes(map(class_of.__getitem__, ids))
    return {key: mask for key, wanted in members.items() if (mask := where_byte(data, wanted))}
