"""The diff screen: the trial under review against one of its counterparts at a time."""

from functools import partial

from rich.text import Text
from textual.app import ComposeResult

from rehear.model.errors import RehearError
from rehear.model.text import one_line
from rehear.present import words
from rehear.present.terminal import wrap
from rehear.review.alignment import align
from rehear.tui.diff.columns import Side
from rehear.tui.diff.pane import DiffPane
from rehear.tui.diff.summary import summary
from rehear.tui.keys import Action, Actions
from rehear.tui.widgets.key_bar import Offer
from rehear.tui.widgets.key_screen import KeyScreen
from rehear.tui.widgets.pane import Band
from rehear.tui.widgets.scrolling import scrolling_actions
from rehear.workspace.session.repeats import CaseTrial
from rehear.workspace.session.session import Session
from rehear.workspace.session.views import JudgementView

_LEGEND = "-/+ differs · ± in part · = the same · ≈ much the same · ↕ looked up elsewhere"
_HEADER_LINES = 2
_SUMMARY_LINES = 2
_BORDER_AROUND_TITLE = 6


class DiffScreen(KeyScreen):
    """It only shows: nothing is opened or decided from here."""

    def __init__(self, session: Session, view: JudgementView, counterparts: list[CaseTrial]) -> None:
        super().__init__()
        self._session = session
        self._view = view
        self._own = session.repeats.case_trial(session.run, view.slot)
        self._counterparts = counterparts
        self._about = Band("about")
        self._compare_with(0)
        self._pane = DiffPane(self._alignment, self._sides())

    def compose(self) -> ComposeResult:
        yield from (self.header, self._about, self._pane, self.message_band, self.key_band)

    def on_mount(self) -> None:
        self.call_after_refresh(self.say, _LEGEND)

    def actions(self) -> Actions:
        pane = self._pane
        return {
            **super().actions(),
            Action.DIFF: self.close,
            **scrolling_actions(pane.move, pane.jump, pane.size.height - 2),
            Action.NEXT_MATCH: partial(pane.step, 1),
            Action.NEXT_TURN: partial(pane.step, 1),
            Action.PREVIOUS_MATCH: partial(pane.step, -1),
            Action.PREVIOUS_TURN: partial(pane.step, -1),
            Action.OPEN: pane.open_next_fold,
            Action.UNFOLD: pane.toggle_all,
            Action.NEXT_REPEAT: partial(self._turn, 1),
            Action.PREVIOUS_REPEAT: partial(self._turn, -1),
        }

    def act(self, action: Action) -> None:
        self.say("")
        super().act(action)

    def _turn(self, step: int) -> None:
        if len(self._counterparts) == 1:
            raise RehearError("There is no other trial of this case to compare with.")
        self._compare_with((self._number + step) % len(self._counterparts))
        self._pane.show(self._alignment, self._sides())
        self.draw()

    def _compare_with(self, number: int) -> None:
        session = self._session
        other = self._counterparts[number]
        view = session.view_of(other.run, other.slot)
        trial = view.trial if other.run == self._own.run else session.repeats.shown_beside(self._own.run, view)
        self._number = number
        self._other = other
        self._names = self._name_of(self._own, self._view), self._name_of(other, view)
        self._alignment = align(self._view.trial, trial)
        self._summary = summary(self._alignment, (self._view.trial, trial), self._names)

    def _name_of(self, trial: CaseTrial, view: JudgementView) -> str:
        if self._other.run == self._own.run:
            return f"repeat {trial.repeat}"
        return f"{trial.run_title} r{trial.repeat}" if view.repeats > 1 else trial.run_title

    def _sides(self) -> tuple[Side, Side]:
        """Red and green are kept for a fail beside a pass, as anywhere else they would hint at a verdict."""
        verdicts = self._own.passes, self._other.passes
        own, other = map(words.side_tone, verdicts) if set(verdicts) == {True, False} else ("warn", "user")
        return Side("-", own), Side("+", other)

    # Drawing

    def draw(self) -> None:
        width = self.size.width
        if not width:
            return
        sentence = wrap(Text.assemble((one_line(self._summary), self.tones["accent"])), width - 2, 1)
        self.header.show(*self._header_lines(width))
        self._about.show(*sentence[:_SUMMARY_LINES])
        self._pane.set_title(self._titles(width))
        self._pane.repaint()
        self.offer(self._offers())

    def _header_lines(self, width: int) -> list[Text]:
        view = self._view
        case = one_line(words.case_name(view.place.case), max(8, width // 3))
        lines = wrap(
            Text.assemble((case, self.tones["dim"]), "  ", (one_line(view.check.question), "bold")), width - 3, 1
        )
        if len(lines) > _HEADER_LINES:
            lines[_HEADER_LINES - 1].append("…")
        return lines[:_HEADER_LINES]

    def _titles(self, width: int) -> Text:
        """Return the name and verdict of both sides. Side by side, each stands over its column."""
        tones = self.tones
        half = (width - _BORDER_AROUND_TITLE) // 2
        among = f"{self._number + 1} of {len(self._counterparts)}" if len(self._counterparts) > 1 else ""
        titles = []
        trials = self._own, self._other
        for trial, name, side, note in zip(trials, self._names, self._sides(), ("this one", among), strict=True):
            rest = Text()
            if trial.final:
                word = one_line(words.value_word(*trial.final), 16)
                rest.append(" ").append(f" {word} ", tones[f"{words.side_tone(trial.passes)} badge"])
            room = max(8, half - rest.cell_len - 4)
            shown_name = one_line(name)
            if note and len(shown_name) + len(note) < room:
                rest.append(f" {note}", tones["dim"])
            # Two runs' names mostly start alike, so it is the start that goes.
            if len(shown_name) > room:
                shown_name = f"…{shown_name[1 - room :]}"
            titles.append(Text.assemble((f"{side.sign} ", tones[side.tone]), (shown_name, "bold"), rest))
        own, other = titles
        return Text.assemble(own, " ", ("─" * max(1, half - own.cell_len), tones["line"]), " ", other)

    def _offers(self) -> list[Offer]:
        keymap = self.keymap
        offers = [Offer(f"{keymap[Action.NEXT_MATCH]}/{keymap[Action.PREVIOUS_MATCH]}", "difference")]
        if len(self._counterparts) > 1:
            offers.append(Offer(f"{keymap[Action.NEXT_REPEAT]}/{keymap[Action.PREVIOUS_REPEAT]}", "other trial"))
        return [
            *offers,
            Offer(keymap[Action.BACK], "back"),
            Offer(keymap[Action.UNFOLD], "open all"),
            Offer(keymap[Action.OPEN], "open a fold"),
            Offer("↑/↓", "scroll"),
        ]
