"""A list that makes each member when it is first asked for."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, Generic, TypeVar, overload

Source = TypeVar("Source")
Made = TypeVar("Made")


class LazyList(Sequence[Made], Generic[Source, Made]):
    """Stands for `[make(source) for source in sources]`, where that may be long and few of it are looked at."""

    def __init__(self, sources: Sequence[Source], make: Callable[[Source], Made]) -> None:
        self.sources = sources
        self._make = make
        self._made: list[Made | None] = [None] * len(sources)

    def __len__(self) -> int:
        return len(self._made)

    def __iter__(self) -> Iterator[Made]:
        return map(self.__getitem__, range(len(self._made)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    __hash__ = None  # type: ignore[assignment]

    @overload
    def __getitem__(self, place: int) -> Made: ...
    @overload
    def __getitem__(self, place: slice) -> list[Made]: ...
    def __getitem__(self, place: Any) -> Any:
        if isinstance(place, slice):
            return [self[each] for each in range(len(self._made))[place]]
        made = self._made[place]
        if made is None:
            made = self._made[place] = self._make(self.sources[place])
        return made
