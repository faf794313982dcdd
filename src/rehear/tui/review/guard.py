"""Telling a deliberate key from typing, from a held key, and from one that came before the screen did.

Nearly every letter is a command, so a sentence typed outside a prompt would run as commands. The guard sees each
key before it acts. Times are in seconds, and a *streak* is some characters with no more than `TYPING_GAP` between them.

1. A key decides only what was painted before its packet arrived.
2. A deciding key that repeats within `_REPEAT_GAP` is held. Only its first press counts.
3. A streak is prose if it has two different commands, and a vowel or a third key: "is", "chk". So is one with a
   vowel, another letter and a key that writes: "no". Keys that only read are not commands: "jjk" and "zG" are fine.
4. Text in a prompt is prose if it ends a common word that the prompt's own key began: "o" and "k". In a prompt that
   needs a pause, so is any text that follows without one: "p" and "olicy".
5. Prose stops the keys until a pause or Esc. For a while after the pause, the sentence may only have been delayed,
   so every prompt needs a pause, and a key that writes must stand alone.
6. A prompt that opens unasked, after a blind answer, takes no key that was meant as a command. `unasked.py` says which.

Some things cannot be told apart. A letter with a pause after it is a command. "o" and "bscure" is an overturn with
its reason, as the word is not a common one. A key that is released after one repeat was pressed twice.
"""

import math
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from rehear.tui.review.common_words import COMMON_WORDS

TYPING_GAP = 0.39
"""A slow typist's letters are closer together than this, and a quick reviewer's keys are mostly further apart."""
_PACKET_GAP = 0.04
"""Keys this close together were pasted, or queued up on a slow link."""
_REPEAT_GAP = 0.25
"""Keyboards repeat a held key faster than this, and no reader judges faster."""
_FIRST_REPEAT_GAP = 0.75
"""A keyboard starts to repeat within this. A link that gathers repeats into packets may take as long again."""
PAUSE = 1.2
"""Stopped keys work again after this, or after `_FIRST_REPEAT_GAP` if the sentence ended with Enter."""
_WORD_GAP = 2.0
"""Part of a word or a sentence may be this far from the rest."""
_WARY = 5.0
"""How long after prose the rest of the sentence may still come."""
_VOWELS = set("aeiouyàáâäèéêëìíîïòóôöùúûü")
_WITHIN_A_WORD = set("0123456789/_")
"""So "o" and "n/a" is not the word "on"."""
_REMEMBERED = 40


class Kind(Enum):
    """What a key would do if it acted."""

    READ = auto()
    """Scroll, fold or step, which people do in quick runs."""
    COMMAND = auto()
    """Anything else that is harmless, or nothing at all."""
    WRITE = auto()
    """Decide, ask for the text of a decision, or undo."""
    TEXT = auto()
    """Go into a prompt, in which text may follow its key at once."""
    TEXT_AFTER_PAUSE = auto()
    """Go into a prompt that was opened by a key with which many sentences begin."""
    SCORE = auto()
    """Go on with a score of several digits, whose first digit opened the prompt."""


@dataclass(eq=False)
class Stroke:
    """One press of a key."""

    key: str
    character: str
    """What it types. Empty for a key such as Tab."""
    time: float
    kind: Kind
    gap: float = math.inf
    """Since the key before. The guard fills this in, and `packet_time`."""
    packet_time: float = 0.0

    @property
    def is_text(self) -> bool:
        return self.kind in (Kind.TEXT, Kind.TEXT_AFTER_PAUSE, Kind.SCORE)


class Finding(Enum):
    DELIBERATE = auto()
    HELD = auto()
    PROSE = auto()
    RESUMED = auto()
    """Esc, which ended a stop."""


class Verdict(NamedTuple):
    finding: Finding
    take_back: tuple[Stroke, ...] = ()
    """Earlier keys that were found deliberate and now prove not to be, oldest first."""


class Guard:
    """Is told of each key and each paint, and says which keys may act."""

    def __init__(self) -> None:
        self._recent: list[Stroke] = []
        """The keys that may yet turn out to be part of a sentence or of a hold."""
        self._last = Stroke("", "", -math.inf, Kind.COMMAND)
        self._last_finding = Finding.DELIBERATE
        self._wary_until = -math.inf
        self._painted_at = math.inf
        self.acting = self._last
        """The key that `allows` answers for."""

    # Rule 1

    def changed(self) -> None:
        """Note that something else is on view, and is not painted yet."""
        self._painted_at = math.inf

    def painted(self, time: float) -> None:
        """Note that what is on view has been painted."""
        self._painted_at = min(self._painted_at, time)

    def allows(self) -> bool:
        """Return whether the acting key may decide. If not, the reason that was meant for it may be on its way."""
        if self.acting.packet_time < self._painted_at:
            self._wary_until = self.acting.time + _WORD_GAP
            return False
        return True

    # Keys

    def interrupt(self, time: float) -> None:
        """Note a click or a choice in the palette. That is deliberate, and no sentence runs across it."""
        self._recent = []
        self.acting = Stroke("", "", time, Kind.COMMAND, packet_time=time)
        # A key in the same packet is handled before the click is, and would decide what was clicked away from.
        self._last = Stroke("", "", time, Kind.COMMAND, packet_time=-math.inf)
        self._last_finding = Finding.DELIBERATE

    def press(self, stroke: Stroke) -> Verdict:
        """Judge a key, before it acts."""
        stroke.gap = stroke.time - self._last.time
        stroke.packet_time = self._last.packet_time if stroke.gap <= _PACKET_GAP else stroke.time
        self._recent = [*self._recent[-_REMEMBERED:], stroke]
        verdict = self._judge(stroke)
        if verdict.finding is Finding.PROSE:
            self._wary_until = stroke.time + _WARY
        if stroke.key in ("escape", "enter"):
            self._wary_until = -math.inf
        is_in_sentence = stroke.character or stroke.key == "backspace"
        # One repeat may be a doubled letter, as in "cc the team", which only the keys after it can show.
        is_doubled = verdict == Verdict(Finding.HELD) and self._last_finding is Finding.DELIBERATE
        if not (verdict.finding is Finding.DELIBERATE or is_doubled) or not is_in_sentence:
            self._recent = []
        self._last = stroke
        self._last_finding = verdict.finding
        return verdict

    def _judge(self, stroke: Stroke) -> Verdict:
        if self._is_stopped(stroke):
            return Verdict(Finding.RESUMED if stroke.key == "escape" else Finding.PROSE)
        streak = _streak(self._recent)
        # The "mm" of "hmm" is not a held key.
        if self._is_held(stroke) and not _is_prose(streak):
            return Verdict(Finding.HELD, self._repeats_so_far())
        if not stroke.character and stroke.key != "enter":
            return Verdict(Finding.DELIBERATE)
        if stroke.is_text:
            return self._judge_text(stroke)
        may_go_on = stroke.key == "enter" or (len(streak) > 1 and _writes(streak))
        if _is_prose(streak) or self._is_prose_in_packets(streak) or (may_go_on and stroke.time < self._wary_until):
            return self._prose(streak)
        return Verdict(Finding.DELIBERATE)

    def _is_prose_in_packets(self, streak: list[Stroke]) -> bool:
        """Apply rule 3 to a word that a slow link has cut into packets, such as "cl" and "ea"."""
        if len(streak) < 2 or streak[-1].gap > _PACKET_GAP:
            return False
        packets = self._sentence(streak, stumbling=False)
        return len(_commands(packets)) > 1 and (_has_vowel(packets) or len(packets) > 3)

    # Rule 2

    def _is_held(self, stroke: Stroke) -> bool:
        if stroke.key != self._last.key:
            return False
        if self._last_finding is Finding.HELD:
            came_in_packet = self._last.gap <= _PACKET_GAP / 4
            return stroke.gap <= (PAUSE if came_in_packet else _FIRST_REPEAT_GAP)
        # A repeat may land in the prompt that the press before it opened.
        may_repeat = stroke.kind in (Kind.WRITE, Kind.TEXT_AFTER_PAUSE)
        return self._last.kind is Kind.WRITE and may_repeat and stroke.gap <= _REPEAT_GAP

    def _repeats_so_far(self) -> tuple[Stroke, ...]:
        """Return the repeats that passed for presses. The first comes after a delay, so it always does."""
        *earlier, latest = self._recent
        longest_delay = _FIRST_REPEAT_GAP * (2 if latest.gap <= _PACKET_GAP / 4 else 1)
        repeats: list[Stroke] = []
        while len(earlier) > 1 and earlier[-2].key == latest.key and earlier[-1].gap <= longest_delay:
            repeats.insert(0, earlier.pop())
            if repeats[0].gap > TYPING_GAP:
                break
        return tuple(repeats)

    # Rule 4

    def _judge_text(self, stroke: Stroke) -> Verdict:
        recent = self._recent
        outside = [earlier for earlier in recent if not earlier.is_text]
        if not outside or not outside[-1].character.isalnum() or stroke.kind is Kind.SCORE:
            return Verdict(Finding.DELIBERATE)
        opener = outside[-1]
        streak = _streak(recent)
        if opener in streak:
            is_suspect = stroke.time < self._wary_until or _looks_like_words(self._sentence(streak), before=opener)
            if is_suspect or (stroke.kind is Kind.TEXT_AFTER_PAUSE and stroke.character):
                return self._prose(streak)
        if stroke.character.isalpha():
            return Verdict(Finding.DELIBERATE)
        ends_word = stroke.character not in _WITHIN_A_WORD
        for start in range(recent.index(opener) + 1) if ends_word else ():
            word = recent[start:-1]
            if _text(word).lower() in COMMON_WORDS and all(letter.gap <= _WORD_GAP for letter in word[1:]):
                return self._prose(recent[start:])
        # The first word is over, so all that follows is the prompt's.
        self._recent = []
        return Verdict(Finding.DELIBERATE)

    # Rule 5

    def _is_stopped(self, stroke: Stroke) -> bool:
        pause = _FIRST_REPEAT_GAP if self._last.key == "enter" else PAUSE
        return self._last_finding is Finding.PROSE and stroke.gap < pause and stroke.key != "ctrl+c"

    def _prose(self, ending: list[Stroke]) -> Verdict:
        return Verdict(Finding.PROSE, tuple(self._sentence(ending)[:-1]))

    def _sentence(self, ending: list[Stroke], stumbling: bool = True) -> list[Stroke]:
        """Return the latest keys together with the streaks before them that look like the same sentence's."""
        start = self._recent.index(ending[0])
        while start and self._recent[start].gap <= _WORD_GAP:
            before = _streak(self._recent[:start])
            if len({stroke.key for stroke in before}) == 1:
                # One key alone was deliberate, unless the typist only stumbled after it.
                if stumbling and self._recent[start].gap <= _FIRST_REPEAT_GAP < before[-1].gap:
                    start -= 1
                break
            start -= len(before)
        return self._recent[start:]


def _streak(strokes: list[Stroke]) -> list[Stroke]:
    """Return the streak at the end of some keys. No word has a letter three times over, so that starts a new one."""
    start = max(0, len(strokes) - 1)
    while start and strokes[start].gap <= TYPING_GAP:
        last_three = strokes[max(0, start - 3) : start]
        if sum(later.key == earlier.key and later.gap <= TYPING_GAP for earlier, later in pairwise(last_three)) == 2:
            break
        start -= 1
    return strokes[start:]


def _is_prose(streak: list[Stroke]) -> bool:
    """Apply rule 3."""
    if len(_commands(streak)) > 1:
        return _has_vowel(streak) or len(streak) > 2
    letters = set(filter(str.isalpha, _text(streak)))
    return _has_vowel(streak) and len(letters) > 1 and _writes(streak)


def _looks_like_words(sentence: list[Stroke], before: Stroke) -> bool:
    """Return whether a short word such as "3" or "be", and its space, led up to a key."""
    lead = sentence[: sentence.index(before)]
    return len(lead) > 1 and " " in _text(lead) and (_writes(lead) or _has_vowel(lead))


def _commands(strokes: list[Stroke]) -> set[str]:
    return {stroke.key for stroke in strokes if stroke.kind is not Kind.READ}


def _has_vowel(strokes: list[Stroke]) -> bool:
    return not _VOWELS.isdisjoint(_text(strokes).lower())


def _writes(strokes: list[Stroke]) -> bool:
    return any(stroke.kind is Kind.WRITE for stroke in strokes)


def _text(strokes: list[Stroke]) -> str:
    return "".join(stroke.character for stroke in strokes)
