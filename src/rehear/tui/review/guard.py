"""Keeping a held or pasted key from deciding something that nobody has seen.

Keys that follow each other closely form a burst. A burst may decide only what was painted before it began.
All times are in seconds.
"""

import math

_PASTE_GAP = 0.008
"""No keyboard repeats as fast as this."""
_QUEUED_GAP = 0.04
"""Different keys this close together were pasted, or queued up on a slow link."""
_REPEAT_GAP = 0.1
"""Keyboards repeat a held key faster than this, and no reader judges faster."""
_FIRST_REPEAT_GAP = 0.75
"""A keyboard starts to repeat within this."""


class Guard:
    """Is told of each key, paint and decision, and says whether a key may decide."""

    def __init__(self) -> None:
        self._last_key = ""
        self._last_key_at = -math.inf
        self._burst_began_at = -math.inf
        self._burst_refused = False
        self._painted_at = math.inf
        self._last_may_be_first_repeat = False
        self._last_decided = False
        self.held_key_decided = False
        """The latest key shows that the one before it, which decided something, was a held key's first repeat.

        A first repeat comes after a pause, so it looks like a second press until the next repeat follows.
        """

    def press(self, key: str, time: float) -> bool:
        """Note a key. Returns False if its burst was refused: the rest of that may be the letters of a reason."""
        gap = time - self._last_key_at
        is_same_key = key == self._last_key
        is_repeat = is_same_key and _PASTE_GAP < gap <= _REPEAT_GAP
        self.held_key_decided = is_repeat and self._last_may_be_first_repeat and self._last_decided
        self._last_may_be_first_repeat = is_same_key and _REPEAT_GAP < gap <= _FIRST_REPEAT_GAP
        self._last_decided = False
        if gap > (_REPEAT_GAP if is_same_key else _QUEUED_GAP):
            self._burst_began_at = time
            self._burst_refused = False
        self._last_key = key
        self._last_key_at = time
        return not self._burst_refused

    def decided(self) -> None:
        """Note that the latest key recorded a decision."""
        self._last_decided = True

    def changed(self) -> None:
        """Note that something else is on view, and is not painted yet."""
        self._painted_at = math.inf

    def painted(self, time: float) -> None:
        """Note that what is on view has been painted."""
        self._painted_at = min(self._painted_at, time)

    def refuse(self) -> None:
        """Ignore the rest of this burst."""
        self._burst_refused = True

    def allows(self) -> bool:
        """Return whether the latest key may decide. If not, the rest of its burst is ignored."""
        self._burst_refused = self._burst_began_at < self._painted_at
        return not self._burst_refused
