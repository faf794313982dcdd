"""The time, as the app needs it to tell a deliberate key from a held or pasted one."""

import time

from textual import events


class Clock:
    """The real clock. A test gives the app one of its own, and so need not wait between keys."""

    def now(self) -> float:
        return time.monotonic()

    def time_of(self, key: events.Key) -> float:
        """Return when a key was read from the terminal, which may be well before it is handled."""
        return key.time
