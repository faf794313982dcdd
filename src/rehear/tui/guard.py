"""Keeping a held or pasted key from deciding something that nobody has seen."""

import math

_REPEAT = 0.1
"""Seconds. Keyboards repeat a held key faster than this, and no reader judges faster."""
_ROLL = 0.04
"""Different keys this close together were pasted, or queued up on a slow link."""


class Guard:
    """Keys that follow each other closely form a burst. It may act only on what was painted before it began."""

    def __init__(self) -> None:
        self._key, self._last, self._burst = "", -math.inf, -math.inf
        self._painted = math.inf
        self._refused = False

    def press(self, key: str, time: float) -> bool:
        """Note a key. False if it belongs to a burst that was refused: the rest of it may be a reason's letters."""
        if time - self._last > (_REPEAT if key == self._key else _ROLL):
            self._burst, self._refused = time, False
        self._key, self._last = key, time
        return not self._refused

    def changed(self) -> None:
        self._painted = math.inf

    def painted(self, time: float) -> None:
        self._painted = min(self._painted, time)

    def allows(self) -> bool:
        self._refused = self._burst < self._painted
        return not self._refused
