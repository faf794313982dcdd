"""Taking each key past the guard to the screen on top, and taking back what the guard later finds was typing."""

import unicodedata
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from textual import events
from textual.screen import Screen

from rehear.model.errors import RehearError
from rehear.tui.clock import Clock
from rehear.tui.keys import DECIDING, READING, Action
from rehear.tui.review.guard import PAUSE, TYPING_GAP, Finding, Guard, Kind, Stroke, Verdict
from rehear.tui.widgets.key_screen import KeyApp, KeyScreen

_TOGGLES = {Action.QUEUE, Action.UNFOLD, Action.RAW, Action.THEME}
"""Taking one of these again reverses it."""
_IN_A_NUMBER = set("0123456789.,")
_REMEMBERED = 64
_LONGEST_WAIT = 6
"""In keys."""
_PROSE = "That looked like typing outside a prompt, so the keys are stopped."
_GO_ON = "Pause or press Esc to go on."
_LAYOUT = "That key is from another keyboard layout. Switch to a Latin one; prompts take any."


class _Before(NamedTuple):
    """How things stood before a key acted."""

    screens: list[Screen[Any]]
    go_back: Callable[[], str]
    action: Action | None


class Dispatcher:
    """Keys are handled here one at a time, so each finds the prompt or the page that the one before it opened."""

    def __init__(self, app: KeyApp[Any], guard: Guard, clock: Clock) -> None:
        self._app = app
        self._guard = guard
        self._clock = clock
        self._acted: dict[Stroke, _Before] = {}
        self._waiting: dict[Stroke, events.Key] = {}
        """A key that could not be taken back, and any behind it. They act once no word has come of them."""
        self._taken_back = ""
        """What the present stop or hold has taken back, in a sentence."""

    def press(self, screen: KeyScreen, event: events.Key) -> None:
        """Judge a key, and have it act now, later or never."""
        stroke = self._stroke(screen, event)
        verdict = self._guard.press(stroke)
        if verdict.finding is not Finding.DELIBERATE:
            self._refuse(verdict, event)
            return
        self._taken_back = ""
        if not self._may_go_on_with_word(stroke):
            self._stop_waiting()
        action = self._app.keymap.action(event.key, event.character)
        starts_word = stroke.character.isalnum() and not stroke.is_text
        if self._waiting or (starts_word and screen.cannot_take_back(action, stroke.character)):
            wait = PAUSE if self._waiting else TYPING_GAP
            self._waiting[stroke] = event
            self._clock.later(self._app, wait, partial(self._waited_after, stroke))
        else:
            self._act(stroke, event)

    def interrupt(self) -> None:
        """Note a click or a choice in the palette, which comes after any key that is waiting."""
        self._stop_waiting()
        self._guard.interrupt(self._clock.now())

    def _stroke(self, screen: KeyScreen, event: events.Key) -> Stroke:
        action = self._app.keymap.action(event.key, event.character)
        character = event.character if event.character and event.character.isprintable() else ""
        if screen.prompt and screen.prompt.text[:1].isdigit() and character in _IN_A_NUMBER:
            kind = Kind.SCORE
        elif screen.prompt:
            kind = Kind.TEXT_AFTER_PAUSE if screen.prompt.needs_pause else Kind.TEXT
        elif action in DECIDING or (character.isascii() and character.isdigit()):
            kind = Kind.WRITE
        elif action in READING or not character:
            kind = Kind.READ
        else:
            kind = Kind.COMMAND
        return Stroke(event.key, character, self._clock.time_of(event), kind)

    def _may_go_on_with_word(self, stroke: Stroke) -> bool:
        """Return whether a key and those that are waiting could be the start of a sentence, such as "3 o"."""
        if stroke.kind is Kind.READ and stroke.character != " ":
            return False
        return stroke.gap <= TYPING_GAP if len(self._waiting) == 1 else len(self._waiting) < _LONGEST_WAIT

    def _waited_after(self, stroke: Stroke) -> None:
        if stroke is next(reversed(self._waiting), None):
            self._stop_waiting()

    def _stop_waiting(self) -> None:
        waiting, self._waiting = self._waiting, {}
        for stroke, event in waiting.items():
            self._act(stroke, event)

    def _act(self, stroke: Stroke, event: events.Key) -> None:
        screen = self._app.screen
        # A key in the same packet as one that opened a screen was not meant for that screen.
        if not isinstance(screen, KeyScreen) or not screen.is_ready:
            return
        if self._is_from_another_layout(event) and not screen.prompt:
            screen.say(_LAYOUT, "warn")
            return
        action = None if screen.prompt else self._app.keymap.action(event.key, event.character)
        self._acted[stroke] = _Before(self._app.screen_stack, self._app.first_screen.bookmark(), action)
        if len(self._acted) > _REMEMBERED:
            del self._acted[next(iter(self._acted))]
        self._guard.acting = stroke
        screen.attempt(partial(screen.press, event))

    def _is_from_another_layout(self, event: events.Key) -> bool:
        character = event.character or ""
        if character.isascii() or self._app.keymap.action(event.key, character):
            return False
        # An accented letter is on a Latin layout, whose other keys all work. Its full-width form is not.
        return not unicodedata.name(character[0], "").startswith("LATIN")

    def _refuse(self, verdict: Verdict, event: events.Key) -> None:
        for stroke in verdict.take_back:
            self._waiting.pop(stroke, None)
        try:
            self._taken_back = self._take_back(verdict.take_back) or self._taken_back
        except RehearError as error:
            self._taken_back = f"What it decided could not be undone. {error}"
        if verdict.finding is Finding.RESUMED:
            sentences = ["The keys work again.", self._taken_back]
        elif verdict.finding is Finding.HELD:
            self._stop_waiting()
            sentences = ["The key is held down, so only its first press counts.", self._taken_back]
        else:
            advice = _LAYOUT if self._is_from_another_layout(event) else _GO_ON
            sentences = [_PROSE, self._taken_back or "Nothing was decided.", advice]
        if isinstance(screen := self._app.screen, KeyScreen):
            screen.warn(" ".join(filter(None, sentences)))

    def _take_back(self, strokes: tuple[Stroke, ...]) -> str:
        """Put everything back as it was before some keys. Returns a sentence about any decisions among them."""
        acted = [self._acted.pop(stroke) for stroke in strokes if stroke in self._acted]
        if not acted:
            return ""
        while (screen := self._app.screen) not in acted[0].screens and isinstance(screen, KeyScreen):
            screen.close()
        if isinstance(screen, KeyScreen):
            screen.close_prompt()
            for before in reversed(acted):
                if before.action in _TOGGLES and (before.screens[-1] is screen or before.action is Action.THEME):
                    with suppress(RehearError):
                        screen.act(before.action)
        return acted[0].go_back()
