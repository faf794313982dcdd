"""The review screen's panes, and keeping them in step with the session."""

import time

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Container

from rehear.model.errors import RehearError
from rehear.model.text import count
from rehear.present import words
from rehear.present.terminal import render
from rehear.review.bitsets import BitSet
from rehear.review.quotes import quotes
from rehear.scoring.gates.effect import Effect, effect_of
from rehear.scoring.gates.rulings import Ruling, rule_on_gates
from rehear.tui.review import bars, small_pages
from rehear.tui.review.deciding import Decider, overturn_value
from rehear.tui.review.guard import Guard
from rehear.tui.review.judge_pane import JudgeText, verdict_title
from rehear.tui.review.prompt import Prompt
from rehear.tui.review.queue_pane import QueuePane
from rehear.tui.transcript.pane import TranscriptPane
from rehear.tui.widgets.key_screen import KeyScreen
from rehear.tui.widgets.lines import Band, Lines
from rehear.workspace.operations.deciding import Action
from rehear.workspace.session.listing import Selection
from rehear.workspace.session.session import Session

_WIDE = 120
_BLIND = "Blind review. A queue of mostly fails is itself a hint: {} samples as many passes as fails."


class ReviewLayout(KeyScreen):
    def __init__(self, session: Session, greeting: str = "") -> None:
        super().__init__()
        self.session, self._greeting = session, greeting
        self.prompt: Prompt | None = None
        self.guard = Guard()
        self.queue, self.transcript = QueuePane(session), TranscriptPane()
        self.judge, self.case, self.summary = Lines("judge"), Lines("case", fitted=True), Lines("summary")
        self._on_view: object = None
        self._read: object = None
        self._query, self._tab = "", "Claims" * (session.state.plan.draw.fails is not None)

    def compose(self) -> ComposeResult:
        yield from (Band("header"), Band("question"))
        with Container(id="panes"):
            yield from (self.queue, self.transcript, Container(self.judge, self.case, id="side"), self.summary)
        yield from (Band("message"), Band("keys"))

    def on_mount(self) -> None:
        self.case.border_title = "This case"
        self.judge.more_hint = f"▼ {self.keymap['judge_down']} for more"
        self.set_interval(1, lambda: self.attempt(self._catch_up))
        blind = _BLIND.format(self.keymap["extend"]) * self.session.figures_hidden
        self.call_after_refresh(self.say, blind or self._greeting, "warn")

    def _catch_up(self) -> None:
        # While a reason is being typed, what it is about must not change.
        if self.is_active and self.prompt is None and self.session.refresh():
            self.draw()

    def draw(self) -> None:
        session, shown, width, tones = self.session, self.session.shown, self.size.width, self.tones
        if not width:
            return
        self.set_class(width < _WIDE, "narrow")
        self.set_class(shown is None, "finished")
        rulings = [] if session.figures_hidden else rule_on_gates(session.state, session.store.baseline(session.run))
        self.band("header").show(bars.header(session, rulings, width, tones))
        self.queue.update()
        if shown is None:
            self.band("question").show(Text())
            page = small_pages.closing_page(session)
            self.summary.show(lambda room: render(page, room, tones), keep_place=True)
        else:
            self._draw_judgement(rulings)
        on_view = shown and (shown.item, shown.slot, shown.judge_value, shown.adjudicating, len(shown.decisions))
        if on_view != self._on_view:
            self._on_view = on_view
            self._await_paint()
        self._draw_keys()

    def _await_paint(self) -> None:
        on_view = self._on_view
        self.guard.changed()
        self.call_after_refresh(lambda: self.guard.painted(time.monotonic()) if on_view == self._on_view else None)

    def _draw_judgement(self, rulings: list[Ruling]) -> None:
        session, shown, tones = self.session, self.session.shown, self.tones
        assert shown
        judged_run = session.state.judged_run
        lines, cut = bars.question(
            shown, judged_run.index.repeats[judged_run.case_of(shown.slot)], self.size.width, tones
        )
        self.band("question").show(*lines)
        quoted = [shown.check.about] * bool(shown.check.about) + (quotes(shown.grade) if shown.grade else [])
        read = (shown.item, shown.slot, quoted)
        if moved := read != self._read:
            self._read = read
            self.transcript.show(shown.trial, quoted)
        self.judge.caption("title", verdict_title(shown, tones))
        text = JudgeText(session, self.transcript, self._effect(rulings), tones)
        narrow = self.has_class("narrow")
        self.judge.show(lambda width: text.verdict(width, narrow=narrow, full_question=cut), keep_place=not moved)
        if not narrow:
            self.case.show(text.case)

    def _effect(self, rulings: list[Ruling]) -> Effect | None:
        session, shown, state = self.session, self.session.shown, self.session.state
        value = overturn_value(shown) if shown else None
        if (
            not shown
            or value is None
            or session.figures_hidden
            or shown.trial.known
            or state.overturned >> shown.slot & 1
        ):
            return None
        twins = session.store.runs_file.slots(session.store.run(session.run).id, [shown.item]).get(shown.item, [])
        return effect_of(state, session.store.baseline(session.run), rulings, [shown.slot, *twins], value)

    def _draw_keys(self) -> None:
        shown = self.session.shown
        if self.prompt:
            self.band("keys").show(self.prompt.render(self.size.width, self.tones))
            return
        offers = [
            ("undo", "undo"),
            ("results", "results"),
            ("next previous", "next/prev"),
            ("queue", "queue"),
        ]
        if self._is_covered:
            offers = [
                ("[↑/↓]", "move"),
                ("open", "read it"),
                ("filter", "filter"),
                ("all", "all"),
                ("runs", "runs"),
            ]
        elif shown is None:
            offers = [
                ("results", "results"),
                ("extend", "more passes"),
                ("undo", "undo"),
                ("runs", "runs"),
                ("next previous", "browse"),
            ]
        else:
            onward = [("next_open", "next")] * (self.session.viewer.blind and shown.judge_value is not None)
            offers = [
                *onward,
                *self._decider().offers(),
                *offers,
                ("evidence", "evidence"),
                ("search", "search"),
                ("filter", "filter"),
                ("note", "note"),
                ("runs", "runs"),
            ]
        self.offer(
            [("back", "whole queue")] * bool(self.session.selection) + offers if self.size.width >= _WIDE else offers
        )

    @property
    def _is_covered(self) -> bool:
        return self.has_class("narrow") and self.has_class("toggled")

    def do_theme(self) -> None:
        super().do_theme()
        self.transcript.redraw()

    def _ask(self, prompt: Prompt | None, message: str = "Enter saves, Esc cancels.") -> None:
        if prompt:
            self.prompt = prompt
            self.say(message)
            self._draw_keys()

    def _decider(self) -> Decider:
        if self.session.shown is None:
            raise RehearError(f"Nothing is on view. {self.keymap['next']} browses the judgements.")
        return Decider(self.session.shown, self.keymap, self._record)

    def _select(self, run: str, title: str, slots: BitSet) -> None:
        self.session.switch(run, Selection(title, slots) if title else None)
        self.draw()
        if title:
            listed = sum(len(group.slots) for group in self.session.listing.groups)
            self.say(f"{title}: {count(listed, 'judgement')}. {self.keymap['back']} returns to the whole queue.")

    def _step(self, direction: int) -> None:
        if not self.session.listing.groups:
            raise RehearError(f"The queue is empty. {self.keymap['all']} lists every judgement.")
        self.session.step(direction)
        self.draw()

    def do_queue(self) -> None:
        self.toggle_class("toggled")
        self._await_paint()
        self._draw_keys()

    def _record(self, action: Action, value: str | None, reason: str, correction: str) -> None:
        session, shown, run = self.session, self.session.shown, self.session.run
        assert shown
        kind = session.record(action, value, reason, correction)
        self.guard.decided()
        self.prompt = None
        self.draw()
        said = (
            " to" * (kind in ("overturned", "adjusted")) + f" {words.value_word(value, shown.scale.passes(value))}"
            if value
            else ""
        )
        onward = ""
        if session.run != run:
            onward = (
                f" {small_pages.finished_sentence(session, run)} On to {session.title_of(session.run)}; "
                f"{self.keymap['runs']} goes back."
            )
        if session.selection and not session.listing.to_do and session.shown and session.shown.slot == shown.slot:
            onward = f" {self.keymap['next']} goes on; {self.keymap['back']} returns to the whole queue."
        self.say(f"Saved: {kind}{said} on {words.case(shown.place.case)}.{onward}", "accent" if onward else "dim")
