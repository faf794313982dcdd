"""Taking keys safely, deciding, and moving through the queue."""

import time

from textual import events

from rehear.model.errors import RehearError
from rehear.present import words
from rehear.tui.review.deciding import Decider
from rehear.tui.review.detours import DetourKeys
from rehear.tui.review.prompt import Prompt
from rehear.tui.review.reading import ReadingKeys
from rehear.tui.widgets.lines import Chosen
from rehear.workspace.session.filters import apply_filter

_SMALLEST = (40, 14)


class ReviewScreen(ReadingKeys, DetourKeys):
    def press(self, event: events.Key) -> None:
        wanted = self.guard.press(event.key, event.time)
        if self.guard.overshot:
            self._take_back()
        elif self.prompt:
            self._type(self.prompt, event)
        elif not wanted:
            return
        elif event.character and event.character in "0123456789":
            self._decide("digit", event.character)
        else:
            super().press(event)

    def act(self, action: str) -> None:
        self.say("")
        if hasattr(Decider, f"do_{action}"):
            self._decide(f"do_{action}")
        else:
            super().act(action)

    def command(self, action: str) -> None:
        self.guard.press("palette", time.monotonic())
        super().command(action)

    def _type(self, prompt: Prompt, event: events.Key) -> None:
        if event.key in ("escape", "ctrl+c"):
            self.prompt = None
            self.say("Cancelled.")
        elif event.key == "enter":
            # If this is refused, the prompt stays open with its text.
            prompt.submit(prompt.text)
            self.prompt = None
        else:
            prompt.edit(event.key, event.character)
        self._draw_keys()

    def on_paste(self, event: events.Paste) -> None:
        if self.prompt:
            self.prompt.insert(event.text)
            self._draw_keys()
        else:
            self.say("Pasted text is not taken as keys.", "warn")

    def _seen(self) -> None:
        if not self.guard.allows():
            raise RehearError("Keys that came before this was on screen were ignored.")

    def _decide(self, method: str, *arguments: str) -> None:
        self._seen()
        if self._is_covered:
            raise RehearError(f"The queue covers the transcript. {self.keymap['open']} shows it.")
        if self.size.width < _SMALLEST[0] or self.size.height < _SMALLEST[1]:
            raise RehearError("The terminal is too small to read this in. It needs {} by {}.".format(*_SMALLEST))
        self._ask(getattr(self._decider(), method)(*arguments))

    def do_undo(self) -> None:
        self._seen()
        undone = self.session.undo()
        self.draw()
        self.say(f"Undone: your {undone.value or undone.action} on {words.case(undone.place.case)}.")

    def _take_back(self) -> None:
        """A first repeat looks like a second press until the next one comes."""
        undone = self.session.undo()
        self.draw()
        self.guard.refuse()
        self.say(f"The key is held down, so what it decided on {words.case(undone.place.case)} is undone.", "warn")

    def do_next(self) -> None:
        self._step(1)

    def do_previous(self) -> None:
        self._step(-1)

    def do_next_open(self) -> None:
        self.session.advance()
        self.draw()

    def on_chosen(self, event: Chosen) -> None:
        if isinstance(event.choice, int) and self.prompt is None:
            slot = event.choice
            self.attempt(lambda: self.session.open(slot))
            self.set_class(self.has_class("toggled") and not self._is_covered, "toggled")
            self.draw()

    def do_filter(self) -> None:
        def submit(query: str) -> None:
            run, slots = apply_filter(self.session.store, self.session.run, query, blind=self.session.figures_hidden)
            if not slots:
                raise RehearError("Nothing matches. Change the filter, or press Esc.")
            self._query, self.prompt = query, None
            self._select(run, query, slots)

        prompt = Prompt(
            "Filter",
            submit,
            "check:tone country:FR is:overturned refund",
            self._query * bool(self.session.selection),
        )
        self._ask(prompt, "Terms are run:, check:, case:, a label, is: and plain text. Enter applies, Esc cancels.")

    def do_all(self) -> None:
        judged_run = self.session.state.judged_run
        if self.session.figures_hidden:
            raise RehearError("What is not queued is a pass, so the full list stays hidden in a blind review.")
        self._select(self.session.run, "All judgements", judged_run.slots | judged_run.canaries)

    def do_back(self) -> None:
        if self._is_covered:
            self.do_queue()
        elif self.transcript.matches:
            self.transcript.search("")
        elif self.session.selection:
            self._select(self.session.run, "", 0)
