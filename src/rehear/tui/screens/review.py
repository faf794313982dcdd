"""The review screen."""

import time
from pathlib import Path

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Container

from rehear.model.errors import RehearError
from rehear.model.text import count
from rehear.present import words
from rehear.present.page import Judgements
from rehear.present.terminal import render
from rehear.review.masks import Mask
from rehear.review.quotes import quotes
from rehear.scoring.effect import Effect, effect_of
from rehear.scoring.gates import Ruling, rule_on
from rehear.tui import bars, small_pages
from rehear.tui.deciding import Decider, overturn_value
from rehear.tui.guard import Guard
from rehear.tui.judge_pane import JudgeText, verdict_title
from rehear.tui.prompt import Prompt
from rehear.tui.screens.base import KeyScreen
from rehear.tui.screens.pages import PageScreen
from rehear.tui.widgets.lines import Band, Chosen, Lines
from rehear.tui.widgets.queue import QueuePane
from rehear.tui.widgets.transcript import TranscriptPane
from rehear.workspace import pages, writing_back
from rehear.workspace.deciding import Action
from rehear.workspace.filters import apply_filter
from rehear.workspace.listing import Selection
from rehear.workspace.second_opinion import second_opinion
from rehear.workspace.session import Session

_WIDE, _SMALLEST = 120, (40, 14)
_BLIND = "Blind review. A queue of mostly fails is itself a hint: {} samples as many passes as fails."


class ReviewScreen(KeyScreen):
    def __init__(self, session: Session, greeting: str = "") -> None:
        super().__init__()
        self.session, self._greeting = session, greeting
        self.prompt: Prompt | None = None
        self.guard = Guard()
        self.queue, self.transcript = QueuePane(session), TranscriptPane()
        self.judge, self.case, self.summary = Lines("judge"), Lines("case", fitted=True), Lines("summary")
        self._on_view: object = None
        self._read: object = None
        self._query = self._tab = ""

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

    # Drawing

    def draw(self) -> None:
        session, shown, width, tones = self.session, self.session.shown, self.size.width, self.tones
        if not width:
            return
        self.set_class(width < _WIDE, "narrow")
        self.set_class(shown is None, "finished")
        rulings = [] if session.figures_hidden else rule_on(session.state, session.store.baseline(session.run))
        self.band("header").show(bars.header(session, rulings, width, tones))
        self.queue.update()
        if shown is None:
            self.band("question").show(Text())
            page = small_pages.closing_page(session)
            self.summary.show(lambda room: render(page, room, tones), keep_place=True)
        else:
            self._draw_judgement(rulings)
        on_view = shown and (shown.item, shown.slot, shown.reading, shown.adjudicating, len(shown.decisions))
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
        sheet = session.state.sheet
        lines, cut = bars.question(shown, sheet.index.repeats[sheet.case_of(shown.slot)], self.size.width, tones)
        self.band("question").show(*lines)
        quoted = [shown.check.about] * bool(shown.check.about) + (quotes(shown.grade) if shown.grade else [])
        read = (shown.item, shown.slot, quoted)
        if moved := read != self._read:
            self._read = read
            self.transcript.show(shown.trial, quoted)
        self.judge.border_title = verdict_title(shown, tones)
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
            onward = [("next_open", "next")] * (self.session.viewer.blind and shown.reading is not None)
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

    # Keys

    def press(self, event: events.Key) -> None:
        wanted = self.guard.press(event.key, event.time)
        if self.prompt:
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

    def _ask(self, prompt: Prompt | None, message: str = "Enter saves, Esc cancels.") -> None:
        if prompt:
            self.prompt = prompt
            self.say(message)
            self._draw_keys()

    def _decider(self) -> Decider:
        if self.session.shown is None:
            raise RehearError(f"Nothing is on view. {self.keymap['next']} browses the judgements.")
        return Decider(self.session.shown, self.keymap, self._record)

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

    def _record(self, action: Action, value: str | None, reason: str, correction: str) -> None:
        session, shown, run = self.session, self.session.shown, self.session.run
        assert shown
        kind = session.record(action, value, reason, correction)
        self.prompt = None
        self.draw()
        said = f" {words.value_word(value, shown.scale.passes(value))}" if value else ""
        onward = f" On to {session.title_of(session.run)}." * (session.run != run)
        if session.selection and not session.listing.to_do and session.shown and session.shown.slot == shown.slot:
            onward = f" {self.keymap['next']} goes on; {self.keymap['back']} returns to the whole queue."
        self.say(f"Saved: {kind}{said} on {shown.place.case}.{onward}")

    def do_undo(self) -> None:
        self._seen()
        undone = self.session.undo()
        self.draw()
        self.say(f"Undone: your {undone.value or undone.action} on {undone.place.case}.")

    # Moving

    def _step(self, direction: int) -> None:
        if not self.session.listing.groups:
            raise RehearError(f"The queue is empty. {self.keymap['all']} lists every judgement.")
        self.session.step(direction)
        self.draw()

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

    def do_queue(self) -> None:
        self.toggle_class("toggled")
        self._await_paint()
        self._draw_keys()

    def _select(self, run: str, title: str, slots: Mask) -> None:
        self.session.switch(run, Selection(title, slots) if title else None)
        self.draw()
        if title:
            listed = sum(len(group.slots) for group in self.session.listing.groups)
            self.say(f"{title}: {count(listed, 'judgement')}. {self.keymap['back']} returns to the whole queue.")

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
        sheet = self.session.state.sheet
        if self.session.figures_hidden:
            raise RehearError("What is not queued is a pass, so the full list stays hidden in a blind review.")
        self._select(self.session.run, "All judgements", sheet.slots | sheet.canaries)

    def do_back(self) -> None:
        if self._is_covered:
            self.do_queue()
        elif self.transcript.matches:
            self.transcript.search("")
        elif self.session.selection:
            self._select(self.session.run, "", 0)

    # Reading

    def _scroll(self, rows: int) -> None:
        if self._is_covered:
            self._step(1 if rows > 0 else -1)
        else:
            (self.transcript if self.session.shown else self.summary).move(rows)

    def do_down(self) -> None:
        self._scroll(1)

    def do_up(self) -> None:
        self._scroll(-1)

    def do_page_down(self) -> None:
        self._scroll(max(self.transcript.size.height, self.summary.size.height, 3) - 2)

    def do_page_up(self) -> None:
        self._scroll(2 - max(self.transcript.size.height, self.summary.size.height, 3))

    def do_top(self) -> None:
        self.transcript.jump(to_end=False)

    def do_bottom(self) -> None:
        self.transcript.jump(to_end=True)

    def do_judge_down(self) -> None:
        self.judge.move(max(1, self.judge.size.height // 2))

    def do_judge_up(self) -> None:
        self.judge.move(-max(1, self.judge.size.height // 2))

    def do_open(self) -> None:
        if self._is_covered:
            self.do_queue()
        elif not self.transcript.toggle_in_view():
            raise RehearError("No fold is in view.")

    def do_unfold(self) -> None:
        if not self.transcript.toggle(list(range(len(self.transcript.blocks)))):
            raise RehearError("Nothing in this transcript is folded.")

    def do_evidence(self) -> None:
        if not self.transcript.quotes:
            hidden = self.session.shown and self.session.shown.reading is None
            raise RehearError(
                "The judge is hidden until you answer."
                if hidden
                else "The judge quotes nothing that is in the transcript."
            )
        self.say(f"Quote {self.transcript.visit(self.transcript.quotes)} of {len(self.transcript.quotes)}.")

    def do_search(self) -> None:
        def submit(text: str) -> None:
            self.transcript.search(text)
            self.prompt = None
            self.attempt(
                lambda: (
                    self.do_next_match()
                    if self.transcript.matches
                    else self.say(f"{text!r} is not in this transcript.", "warn")
                )
            )

        self._ask(Prompt("Search", submit), "Enter searches this transcript, Esc cancels.")

    def do_next_match(self, step: int = 1) -> None:
        matches, keys = self.transcript.matches, self.keymap
        if not matches:
            raise RehearError(f"Search first, with {keys['search']}.")
        self.say(
            f"Match {self.transcript.visit(matches, step)} of {len(matches)}. {keys['next_match']} next, {keys['previous_match']} previous."
        )

    def do_previous_match(self) -> None:
        self.do_next_match(-1)

    # Other screens

    def _visit(self, screen: PageScreen) -> None:
        def returned(choice: object) -> None:
            self._tab = screen.tab
            self._await_paint()
            if isinstance(choice, Judgements):
                self.attempt(lambda: self._select(choice.run, choice.title, choice.slots))
            elif isinstance(choice, str):
                self.attempt(lambda: self.act(choice))

        self.app.push_screen(screen, returned)

    def do_history(self) -> None:
        if (shown := self.session.shown) is None:
            raise RehearError("No judgement is on view.")
        self._visit(
            PageScreen(
                {f"History of {shown.place.case}": lambda: small_pages.item_history(shown)},
                closed_by="history",
            )
        )

    def do_runs(self) -> None:
        self._visit(
            PageScreen({"Runs": lambda: small_pages.runs_page(self.session)}, opens="review it", closed_by="runs")
        )

    def do_results(self) -> None:
        session = self.session
        if session.figures_hidden or (session.viewer.masked and session.listing.to_do):
            raise RehearError("Results would give away what is hidden. They open when you have answered your queue.")
        more = [("extend", "more passes"), ("suspects", "suspects")]
        self._visit(
            PageScreen(
                pages.tabs(session.store, session.run),
                opens="open its judgements",
                passes_on=more,
                closed_by="results",
                start=self._tab,
            )
        )

    def do_write_back(self) -> None:
        store = self.session.store
        if self.session.figures_hidden:
            raise RehearError("The preview would give the judge away. It opens when you have answered your queue.")
        plan = writing_back.preview(store, Path(store.run(self.session.run).origin.path))

        def submit(path: str) -> None:
            written = writing_back.write_back(store, plan, Path(path or ".").expanduser())
            self.say(" ".join([written.sentence, *plan.cautions]))

        def returned(choice: object) -> None:
            if choice:
                self._ask(Prompt("Write a copy to", submit, before=str(writing_back.default_copy(plan.path))))

        offer = [("write_back", "write a copy")]
        self.app.push_screen(
            PageScreen({"Write back": lambda: writing_back.preview_page(plan)}, passes_on=offer), returned
        )

    def do_second_opinion(self) -> None:
        shown, judge = self.session.shown, self.session.second_judge
        if judge is None:
            raise RehearError("Name a model first: rehear review --judge MODEL [--api-base URL].")
        if shown is None or shown.reading is None:
            raise RehearError("A second opinion needs a judgement on view, with its judge shown.")

        async def ask() -> None:
            problem = await second_opinion(self.session.store.folder, shown.place.run, shown.item, *judge)
            self.attempt(self._catch_up)
            self.say(problem or f"{judge[0]} has answered on {shown.place.case}.", "warn" if problem else "accent")

        self.run_worker(ask())
        self.say(f"Asking {judge[0]}; carry on meanwhile.")

    def do_extend(self) -> None:
        message = self.session.extend_sample()
        self.draw()
        self.say(message)

    def do_suspects(self) -> None:
        message = self.session.queue_suspects()
        self.draw()
        self.say(message)
