"""The order of the cases under one heading of a listing, worked out only as far as somebody has looked."""

from collections.abc import Iterable, Iterator

from rehear.review.bitsets import BitSet
from rehear.review.judged_run import JudgedRun
from rehear.review.order import SampleOrder

_FIRST_BATCH = 2048
"""Enough judgements for several screens."""


def in_batches(order: SampleOrder, slots: BitSet) -> Iterator[int]:
    """Yield some judgements in the sample's order. Sorting a long queue whole would delay the first screen."""
    size = _FIRST_BATCH
    while slots:
        batch = order.first(slots, size)
        yield from order.sorted(batch)
        slots ^= batch
        size *= 2


class CaseOrder:
    """The cases of some ordered judgements, each where its first judgement stands. A case is given by its number."""

    def __init__(self, judged_run: JudgedRun, in_order: Iterable[int]) -> None:
        self._case_of = judged_run.case_of
        self._unread = iter(in_order)
        self._cases: list[int] = []
        self._ranks: dict[int, int] = {}
        self._first_slots: dict[int, int] = {}

    def case_at(self, rank: int) -> int:
        """Return the case that has so many before it."""
        while rank >= len(self._cases):
            self._read_a_case()
        return self._cases[rank]

    def rank_of(self, case: int) -> int:
        """Return how many cases come before one of them."""
        while case not in self._ranks:
            self._read_a_case()
        return self._ranks[case]

    def first_slot(self, case: int) -> int:
        """Return the earliest judgement of one of the cases."""
        self.rank_of(case)
        return self._first_slots[case]

    def _read_a_case(self) -> None:
        for slot in self._unread:
            if (case := self._case_of(slot)) not in self._ranks:
                self._ranks[case] = len(self._cases)
                self._first_slots[case] = slot
                self._cases.append(case)
                return
        raise IndexError("there are no more cases")
