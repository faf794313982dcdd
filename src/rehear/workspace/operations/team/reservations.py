"""The transcripts that the server has set aside for one open app.

A key press must not wait for the server, so the app hands out only what was reserved for it beforehand. The app says
what it has open and what would come next. The background thread takes that to the server, and notes the answer here.
"""

import secrets
import threading
import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple

_MOST_AHEAD = 3
_IDLE_SECONDS = 600
"""After this long on one transcript, an app leaves everything to the others."""
_PRESENT = "app "
"""Each app also holds a key of its own that starts so, by which they count each other."""


class Request(NamedTuple):
    keep: list[str]
    wanted: list[str]
    more: int


class Reservations:
    """Shared by two threads. A key stands for a transcript."""

    def __init__(self, reviewer: str) -> None:
        self.reviewer = reviewer
        self.holder = f"{secrets.token_hex(8)} {reviewer}"
        self._lock = threading.Lock()
        self._open: str | None = None
        self._upcoming: Sequence[str] = ()
        self._last_move = time.monotonic()
        self._held: dict[str, int] = {}
        """By key: how many entries the app must have read to know all that was decided before it was reserved."""
        self.of_others: frozenset[str] = frozenset()
        self.apps: tuple[str, ...] = (self.holder,)
        """The holders of all the apps that are open."""

    @property
    def reviewers(self) -> set[str]:
        return {holder.partition(" ")[2] for holder in self.apps}

    @property
    def is_open_elsewhere(self) -> bool:
        """Whether another app holds the open transcript, as it may after an outage or a choice by hand."""
        return self._open in self.of_others

    # For the app

    def take(self, key: str, entries_read: int) -> bool:
        """Open a transcript if it is open already, or is reserved."""
        with self._lock:
            is_mine = key == self._open or self._held.get(key, entries_read + 1) <= entries_read
            if is_mine:
                self._open, self._last_move = key, time.monotonic()
            return is_mine

    def open(self, key: str | None) -> None:
        """Note what is open, whether or not it is reserved."""
        with self._lock:
            self._open = key
            if key:
                self._last_move = time.monotonic()

    def look_ahead(self, upcoming: Sequence[str]) -> bool:
        """Say which transcripts would come next. Returns whether that is news."""
        with self._lock:
            is_news, self._upcoming = upcoming != self._upcoming, upcoming
            return is_news

    # For the background thread

    def request(self) -> Request:
        """Return what to ask the server for. What is not kept can no longer be taken from now on."""
        with self._lock:
            if self._open and time.monotonic() - self._last_move > _IDLE_SECONDS:
                self._held.clear()
                return Request([], [], 0)
            upcoming = [key for key in self._upcoming if key != self._open]
            # Near the end of the queue nobody reserves more than their share, so that nobody waits for long.
            ahead = max(min(_MOST_AHEAD, len(upcoming) // len(self.apps)), 0 if self._open else 1)
            kept = [key for key in upcoming if key in self._held][:ahead]
            self._held = {key: entries for key, entries in self._held.items() if key in kept or key == self._open}
            keep = [_PRESENT + self.holder, *filter(None, [self._open]), *kept]
            return Request(keep, [key for key in upcoming if key not in kept], ahead - len(kept))

    def granted(self, holders: Mapping[str, str], entries_here: int) -> None:
        """Take in everyone's leases. The ledger had `entries_here` once all that came before them was in it."""
        transcripts = {key: holder for key, holder in holders.items() if not key.startswith(_PRESENT)}
        with self._lock:
            mine = (key for key, holder in transcripts.items() if holder == self.holder)
            self._held = {key: self._held.get(key, entries_here) for key in mine}
            self.of_others = frozenset(transcripts.keys() - self._held.keys())
            self.apps = tuple(sorted({self.holder, *holders.values()}))
