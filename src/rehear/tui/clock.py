"""The time, as the app needs it to tell a deliberate key from a held or pasted one."""

import time
from collections.abc import Callable

from textual import events
from textual.message_pump import MessagePump


class Clock:
    """The real clock. A test gives the app one of its own, and so need not wait between keys."""

    def now(self) -> float:
        return time.monotonic()

    def time_of(self, key: events.Key) -> float:
        """Return when a key was read from the terminal, which may be well before it is handled."""
        return key.time

    def later(self, owner: MessagePump, seconds: float, work: Callable[[], None]) -> None:
        """Have some work done after a while, behind any keys that have arrived by then."""
        owner.set_timer(seconds, lambda: owner.call_later(work))
