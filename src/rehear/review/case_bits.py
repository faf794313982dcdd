"""Going from judgements to their cases and back, for a whole run at once.

A case's judgements have neighbouring slots. The slot just above them is the case's *end*, which holds no judgement
and stands for the case in a bit set of cases. The examples here have a case A of three judgements and a case B of
two, written like a binary number, with slot 0 on the right:

    slot         6 5 4 3 2 1 0
    holds        B b b A a a a
    judgements   0 1 1 0 1 1 1
    ends         1 0 0 1 0 0 0

A loop over the cases would be plainer, but too slow to run after every key press on a million judgements.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from rehear.review.bitsets import BitSet


class _Jump(NamedTuple):
    distance: int
    landings: BitSet
    """The slots that can be reached from `distance` slots higher without landing on or crossing a case's end."""


@dataclass(frozen=True, eq=False)
class CaseBits:
    """Where a run's judgements and the ends of its cases lie."""

    judgements: BitSet
    ends: BitSet

    def cases_with(self, slots: BitSet) -> BitSet:
        """The cases that hold any of these judgements.

        Within a case, `judgements` is all ones, like 999 in decimal. Adding anything to it carries a one into the
        case's end, and adding nothing does not. The end was zero, so the carry stops there.

            slots        0 0 0 0 0 1 0    one judgement of A
            judgements   0 1 1 0 1 1 1
            their sum    0 1 1 1 0 0 1
            & ends       0 0 0 1 0 0 0    case A
        """
        carried = (slots & self.judgements) + self.judgements
        return carried & self.ends

    def slots_in(self, cases: BitSet) -> BitSet:
        """All judgements of these cases.

        Carries only run upwards, so this fills each case downwards from its end. It takes the slot just below the
        end, and then copies all that it has so far down by 1, 2, 4... slots, dropping any copy that would leave the
        case. A case of n judgements is full after about log2(n) jumps.

            cases        1 0 0 1 0 0 0    A and B
            just below   0 1 0 0 1 0 0
            jump by 1    0 1 1 0 1 1 0
            jump by 2    0 1 1 0 1 1 1    the copies from B would cross the end of A, or land on it
        """
        filled = (cases >> 1) & self.judgements
        for distance, landings in self._jumps:
            filled |= (filled >> distance) & landings
        return filled

    @cached_property
    def _jumps(self) -> list[_Jump]:
        """The jumps by 1, 2, 4... slots, for as long as some case is large enough to hold one."""
        jumps = []
        distance = 1
        landings = self.judgements
        while landings:
            jumps.append(_Jump(distance, landings))
            # A jump twice as long is possible where two of these are possible in a row.
            landings &= landings >> distance
            distance *= 2
        return jumps
