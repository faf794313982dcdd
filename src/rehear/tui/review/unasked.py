"""Whether a key is meant for a prompt that opened unasked and is still empty, or is the reviewer's next command.

After a blind answer that goes against the judge, a prompt asks why. A quick reviewer has not seen it yet when they
press their next key, and that key must not become the reason.
"""

from enum import Enum, auto

from rehear.tui.review.guard import TYPING_GAP, Stroke

_UNSEEN = 0.75
"""For this many seconds after the answer's key, nobody can have read the judge's verdict and begun to reply."""
_SEEN = 1.5
"""After this many, the prompt has been on screen for a second."""
_PROMPT_KEYS = {"enter", "escape", "ctrl+c", "backspace"}


class Meant(Enum):
    COMMAND = auto()
    TEXT = auto()
    UNCLEAR = auto()
    """A command, unless the key after it makes it the start of a word."""


def meant_as(key: str, character: str, *, is_command: bool, since_answer: float) -> Meant:
    """Return what a key was meant as. `is_command` says whether it does anything outside a prompt."""
    if key in _PROMPT_KEYS:
        return Meant.TEXT
    if since_answer <= _UNSEEN or (is_command and not character):
        return Meant.COMMAND
    return Meant.UNCLEAR if is_command and since_answer <= _SEEN else Meant.TEXT


def begins_word(unclear: Stroke, key: str, character: str, time: float) -> bool:
    """Return whether the key that follows an unclear one shows it to be text. A doubled key, as in "jj", does not."""
    is_typing = bool(character) or key == "backspace"
    return is_typing and key != unclear.key and time - unclear.time <= TYPING_GAP
