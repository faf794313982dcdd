"""Taking each key past the guard to the screen on top, and taking back what the guard later finds was typing."""

import math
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
from rehear.tui.review.unasked import Meant, begins_word, meant_as
from rehear.tui.widgets.key_screen import KeyApp, KeyScreen
from rehear.tui.widgets.prompt import Prompt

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


def _character(event: events.Key) -> str:
    """Return what a key types, which is nothing for one such as Tab."""
    return event.character if event.character and event.character.isprintable() else ""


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
        self._prompted_at = -math.inf
        """When the key was pressed that opened the latest prompt."""
        self._unclear: tuple[Stroke, events.Key] | None = None
        """A key at a prompt that opened unasked. It acts once it is known to be a command or the start of a word."""

    def press(self, screen: KeyScreen, event: events.Key) -> None:
        """Judge a key, and have it act now, later or never."""
        time = self._clock.time_of(event)
        if self._unclear:
            unclear, _ = self._unclear
            self._clear_up(unclear, is_text=begins_word(unclear, event.key, _character(event), time))
        meant = self._meant_as(screen.prompt, event, time)
        kind = self._kind(event, None if meant is Meant.COMMAND else screen.prompt)
        stroke = Stroke(event.key, _character(event), time, kind)
        verdict = self._guard.press(stroke)
        if verdict.finding is not Finding.DELIBERATE:
            self._refuse(verdict, event)
            return
        self._taken_back = ""
        if not self._may_go_on_with_word(stroke):
            self._stop_waiting()
        action = self._app.keymap.action(event.key, event.character)
        starts_word = stroke.character.isalnum() and not stroke.is_text
        if meant is Meant.UNCLEAR:
            self._unclear = stroke, event
            self._clock.later(self._app, TYPING_GAP, partial(self._clear_up, stroke, is_text=False))
        elif self._waiting or (starts_word and screen.cannot_take_back(action, stroke.character)):
            wait = PAUSE if self._waiting else TYPING_GAP
            self._waiting[stroke] = event
            self._clock.later(self._app, wait, partial(self._waited_after, stroke))
        else:
            self._act(stroke, event)

    def interrupt(self) -> None:
        """Note a click or a choice in the palette, which comes after any key that is waiting."""
        if self._unclear:
            self._clear_up(self._unclear[0], is_text=False)
        self._stop_waiting()
        self._guard.interrupt(self._clock.now())

    def _kind(self, event: events.Key, prompt: Prompt | None) -> Kind:
        """Return what a key would do in a prompt, or with None as a command."""
        action = self._app.keymap.action(event.key, event.character)
        character = _character(event)
        if prompt and prompt.text[:1].isdigit() and character in _IN_A_NUMBER:
            return Kind.SCORE
        if prompt:
            return Kind.TEXT_AFTER_PAUSE if prompt.needs_pause else Kind.TEXT
        if action in DECIDING or (character.isascii() and character.isdigit()):
            return Kind.WRITE
        return Kind.READ if action in READING or not character else Kind.COMMAND

    def _meant_as(self, prompt: Prompt | None, event: events.Key, time: float) -> Meant:
        if prompt is None:
            return Meant.COMMAND
        if not prompt.if_skipped or prompt.text:
            return Meant.TEXT
        has_action = self._app.keymap.action(event.key, event.character) is not None
        is_command = has_action or self._kind(event, None) is Kind.WRITE
        return meant_as(event.key, _character(event), is_command=is_command, since_answer=time - self._prompted_at)

    def _clear_up(self, stroke: Stroke, *, is_text: bool) -> None:
        """Have an unclear key act, unless it has already."""
        if self._unclear is None or self._unclear[0] is not stroke:
            return
        (_, event), self._unclear = self._unclear, None
        if not is_text:
            stroke.kind = self._kind(event, None)
        self._act(stroke, event)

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
        if_skipped = screen.prompt.if_skipped if screen.prompt and not stroke.is_text else ""
        if if_skipped:
            screen.close_prompt()
        if self._is_from_another_layout(event) and not screen.prompt:
            screen.say(_LAYOUT, "warn")
            return
        action = None if screen.prompt else self._app.keymap.action(event.key, event.character)
        self._acted[stroke] = _Before(self._app.screen_stack, self._app.first_screen.bookmark(), action)
        if len(self._acted) > _REMEMBERED:
            del self._acted[next(iter(self._acted))]
        self._guard.acting = stroke
        prompt = screen.prompt
        screen.attempt(partial(screen.press, event))
        if screen.prompt is not prompt:
            self._prompted_at = stroke.time
        elif if_skipped and stroke.kind is Kind.READ:
            screen.say(if_skipped, "warn")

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
