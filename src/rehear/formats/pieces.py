"""Reading a large source in pieces, such as blocks of lines, so that an import can spread them over the cores.

Such a reader has two parts. One reads a piece, needing no other, and yields its trials and whatever facts the whole
depends on. The other takes all of those in the source's order, checks and counts the facts, and passes the trials on.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

from rehear.formats.source import Source
from rehear.model.records import Run, Trial

Spread = Callable[[Callable[[Any], Iterable[Any]], Iterable[Any]], Iterator[Any]]
"""Given a function that reads one piece, and the pieces: yields what it gives for each, in order.

Another process may do the reading, so the function, the pieces and the facts must be fit for `pickle`, and the
function must change nothing. A trial may come back packed for the store, so it can only be passed on.
"""


def in_turn(read_piece: Callable[[Any], Iterable[Any]], pieces: Iterable[Any]) -> Iterator[Any]:
    """Read one piece after another. This is the `Spread` that leaves trials as they are."""
    return chain.from_iterable(map(read_piece, pieces))


@dataclass(frozen=True)
class PieceReader:
    """A format's `read`, made from a function that is also given the way to spread its pieces."""

    read: Callable[[Source, Spread], Iterator[Any]]

    def __call__(self, source: Source) -> Iterator[Run | Trial]:
        return self.read(source, in_turn)
