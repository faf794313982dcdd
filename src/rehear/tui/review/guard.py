"""Keeping a held or pasted key from deciding something that nobody has seen."""

import math

_REPEAT = 0.1
"""Seconds. Keyboards repeat a held key faster than this, and no reader judges faster."""
_ROLL = 0.04
"""Different keys this close together were pasted, or queued up on a slow link."""
_PAUSE = 0.75
"""A keyboard starts to repeat within this."""
_PASTE = 0.008
"""No keyboard repeats as fast as this."""


class Guard:
    """Keys that follow each other closely form a burst. It may act only on what was painted before it began."""

    def __init__(self) -> None:
        self._key, self._last, self._burst = "", -math.inf, -math.inf
        self._painted = math.inf
        self._refused = False
        self._after_pause = self._decided = False
        self.overshot = False
        """This key shows that the one before it was a held key's first repeat, and that one decided something."""

    def press(self, key: str, time: float) -> bool:
        """Note a key. False if it belongs to a burst that was refused: the rest of it may be a reason's letters."""
        gap, same = time - self._last, key == self._key
        self.overshot = same and _PASTE < gap <= _REPEAT and self._after_pause and self._decided
        self._after_pause, self._decided = same and _REPEAT < gap <= _PAUSE, False
        if gap > (_REPEAT if same else _ROLL):
            self._burst, self._refused = time, False
        self._key, self._last = key, time
        return not self._refused

    def decided(self) -> None:
        self._decided = True

    def changed(self) -> None:
        self._painted = math.inf

    def painted(self, time: float) -> None:
        self._painted = min(self._painted, time)

    def refuse(self) -> None:
        """Ignore the rest of this burst."""
        self._refused = True

    def allows(self) -> bool:
        self._refused = self._burst < self._painted
        return not self._refused
