"""Choosing what an app opens next, so that no other app has it open: on one store, or across a team."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from typing import TYPE_CHECKING

from rehear.workspace.state.open_store import OpenStore

if TYPE_CHECKING:
    from rehear.workspace.operations.team.background import BackgroundSync

_SPARE = 12
"""How many transcripts are looked at beyond those that others hold."""
_OFFLINE_SPARE = 100
"""And how many more with no server, when only some of them are this reviewer's to take."""
_KEYS_KEPT = 4096
_UPCOMING = 8


class Leases:
    """For apps that share one store. Judgements are given by their run and slot."""

    def __init__(self, store: OpenStore) -> None:
        self._store = store

    def take(self, run: str, candidates: Iterable[int]) -> int | None:
        """Return the candidate to open, and give up what was open. None if there is none to be had now."""
        return self._store.ledger_file.take_lease((slot, self._store.item(run, slot)) for slot in candidates)

    def open(self, run: str, slot: int | None) -> None:
        """Note a judgement that the reviewer chose, or that none is open."""
        Leases.take(self, run, [] if slot is None else [slot])

    def upcoming(self, run: str, candidates: Iterable[int]) -> list[str]:
        """Return the first few candidates' items, if the ledger can lease one of them along with a decision."""
        slots = list(islice(candidates, _UPCOMING))
        items = self._store.runs_file.items(self._store.run(run).id, slots)
        return [items[slot].current for slot in slots]

    def look_ahead(self, run: str, candidates: Iterable[int]) -> None:
        """Note what would be opened next."""

    def is_on_its_way(self, run: str, candidates: Iterable[int]) -> bool:
        """Tell whether one of some candidates is free, so that it will soon be had."""
        return any(True for _ in candidates)


class TeamLeases(Leases):
    """For apps on several stores. A whole transcript goes to one reviewer, as its checks are met together."""

    def __init__(self, store: OpenStore, team: BackgroundSync) -> None:
        super().__init__(store)
        self._team = team
        self._reservations = team.reservations
        self._evidence = lru_cache(_KEYS_KEPT)(store.runs_file.evidence_at)

    def take(self, run: str, candidates: Iterable[int]) -> int | None:
        first_slots: dict[str, int] = {}
        entries_read = len(self._store.ledger.entries)
        is_online = self._team.is_online
        for key, slot in self._transcripts(run, candidates, more=0 if is_online else _OFFLINE_SPARE):
            if self._reservations.take(key, entries_read):
                self._team.wake()
                return slot
            first_slots[key] = slot
        if is_online or not first_slots:
            return None
        key = self._dealt(list(first_slots))
        self._reservations.open(key)
        return first_slots[key]

    def _dealt(self, keys: list[str]) -> str:
        """Choose with no server. The transcripts are dealt by their hashes among all who are known to review."""
        reservations = self._reservations
        known = sorted(reservations.reviewers.union(made.reviewer for made in self._store.ledger.decisions))
        free = [key for key in keys if key not in reservations.of_others] or keys
        mine = (key for key in free if known[int(key, 16) % len(known)] == reservations.reviewer)
        # The others work from the front of their shares, so they come to the last one last.
        return next(mine, free[-1])

    def open(self, run: str, slot: int | None) -> None:
        self._reservations.open(None if slot is None else self._key(run, slot))
        self._team.wake()

    def upcoming(self, run: str, candidates: Iterable[int]) -> list[str]:
        return []

    def look_ahead(self, run: str, candidates: Iterable[int]) -> None:
        if self._reservations.look_ahead([key for key, _ in self._transcripts(run, candidates)]):
            self._team.wake()

    def is_on_its_way(self, run: str, candidates: Iterable[int]) -> bool:
        of_others = self._reservations.of_others if self._team.is_online else frozenset()
        return any(key not in of_others for key, _ in self._transcripts(run, candidates))

    def _transcripts(self, run: str, candidates: Iterable[int], more: int = 0) -> Iterator[tuple[str, int]]:
        """Yield the first few transcripts among some judgements, each with its first slot."""

        def each_once() -> Iterator[tuple[str, int]]:
            seen = set()
            for slot in candidates:
                if (key := self._key(run, slot)) not in seen:
                    seen.add(key)
                    yield key, slot

        reservations = self._reservations
        return islice(each_once(), len(reservations.of_others) + _SPARE + more + 2 * len(reservations.apps))

    def _key(self, run: str, slot: int) -> str:
        return self._evidence(self._store.run(run).id, slot)
