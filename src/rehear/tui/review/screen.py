"""The review screen. It hands each key to one of its parts, and takes in what others write to the store."""

from collections.abc import Callable
from functools import partial

from textual import events
from textual.app import ComposeResult

from rehear.tui.clock import Clock
from rehear.tui.keys import Action, Actions
from rehear.tui.review.deciding import Deciding
from rehear.tui.review.display import ReviewDisplay
from rehear.tui.review.excluding import Excluding
from rehear.tui.review.labelling import Labelling
from rehear.tui.review.moving import Moving
from rehear.tui.review.opening_pages import OpeningPages
from rehear.tui.review.reading import Reading
from rehear.tui.review.repeat_keys import RepeatKeys
from rehear.tui.review.saving import Saving
from rehear.tui.widgets.key_screen import KeyScreen
from rehear.workspace.session.session import Session
from rehear.workspace.session.team import TeamView

_REFRESH_SECONDS = 1
_TEAM_REFRESH_SECONDS = 0.2
_DIGITS = set("0123456789")


class ReviewScreen(KeyScreen):
    """`panes` draws, and each of the other parts handles a group of keys."""

    def __init__(self, session: Session, clock: Clock, greeting: str = "") -> None:
        super().__init__()
        self._session = session
        self._greeting = greeting
        self._team = session.team()
        self.panes = ReviewDisplay(self, session, clock)
        self._deciding = Deciding(session, self.panes)
        self._moving = Moving(session, self.panes)
        self._reading = Reading(session, self.panes, self._moving)
        self._opening_pages = OpeningPages(session, self.panes, self._moving)
        self._repeat_keys = RepeatKeys(session, self.panes)
        self._labelling = Labelling(session, self.panes)
        self._excluding = Excluding(session, self.panes)
        self._saving = Saving(session, self.panes)

    def actions(self) -> Actions:
        return {
            **super().actions(),
            **self._deciding.actions(),
            **self._moving.actions(),
            **self._reading.actions(),
            **self._opening_pages.actions(),
            **self._repeat_keys.actions(),
            **self._labelling.actions(),
            **self._excluding.actions(),
            **self._saving.actions(),
            Action.SECOND_OPINION: self._ask_second_opinion,
        }

    def compose(self) -> ComposeResult:
        return self.panes.compose()

    def on_mount(self) -> None:
        self.set_interval(
            _TEAM_REFRESH_SECONDS if self._team else _REFRESH_SECONDS, partial(self.attempt, self._catch_up)
        )
        self.call_after_refresh(self._greet)

    def draw(self) -> None:
        if not self._session.was_removed:
            self.panes.draw()

    def attempt(self, work: Callable[[], object]) -> None:
        super().attempt(work)
        if self._session.was_removed:
            self.app.exit()

    def switch_theme(self) -> None:
        super().switch_theme()
        self.panes.transcript.redraw()

    # Keys and the mouse

    def press(self, event: events.Key) -> None:
        if self.prompt is None and event.character and event.character in _DIGITS:
            self._deciding.score(event.character)
        else:
            super().press(event)

    def cannot_take_back(self, action: Action | None, character: str) -> bool:
        # A blind answer shows the judge, and undoing it does not hide the judge again.
        view = self._session.view
        answers = action in (Action.PASS, Action.FAIL) or character in _DIGITS
        is_blind = view is not None and view.judge_value is None
        return (answers and is_blind) or super().cannot_take_back(action, character)

    def bookmark(self) -> Callable[[], str]:
        go_back = self._deciding.bookmark()
        was_covered = self.panes.queue_covers_transcript

        def go_back_and_uncover() -> str:
            if self.panes.queue_covers_transcript != was_covered:
                self.act(Action.QUEUE)
            return go_back()

        return go_back_and_uncover

    def act(self, action: Action) -> None:
        self.say("")
        super().act(action)

    def choose(self, choice: object) -> None:
        if isinstance(choice, int):
            self._moving.open_clicked(choice)

    # What happens without a key

    def _greet(self) -> None:
        unchecked = self._labelling.greeting()
        if self._team and not self._team.is_online:
            self._tell_of_link(self._team)
        elif unchecked and self._session.view is None and not self._session.progress().left:
            self._labelling.open_unchecked(self._greeting)
        elif self._session.standing() is None:
            extend = self.keymap[Action.EXTEND]
            hint = f"A queue of mostly fails is itself a hint: {extend} samples as many passes as fails."
            self.say(f"Blind review. {hint}", "warn")
        else:
            self.say(f"{unchecked} {self._greeting}".strip(), "warn")

    def _catch_up(self) -> None:
        # While a reason is being typed, what it is about must not change.
        if not self.is_active or self.prompt is not None:
            return
        run = self._session.run
        before, self._team = self._team, self._session.team()
        if self._session.refresh() or self._team != before:
            self.draw()
        if self._session.run != run and not self._session.has_run(run):
            self.say("The run that was open has been removed from the store. Its decisions are kept.", "warn")
        elif self._team and before and self._team.is_open_elsewhere and not before.is_open_elsewhere:
            self.say(f"Someone else has this transcript. {self.keymap[Action.NEXT_OPEN]} goes to a free one.", "warn")
        elif self._team and before and self._team.is_online != before.is_online:
            self._tell_of_link(self._team)
        elif notice := self._session.team_notice():
            self.say(notice, "warn")

    def _tell_of_link(self, team: TeamView) -> None:
        if team.is_online:
            self.say("Back in step with the team.", "accent")
        else:
            self.say(f"{team.problem or 'The team is out of reach.'} Carry on: decisions are saved here.", "warn")

    def _ask_second_opinion(self) -> None:
        asked = self._session.second_opinion()

        async def wait_for_answer() -> None:
            problem = await asked.problem
            self.attempt(self._catch_up)
            if problem:
                self.say(problem, "warn")
            else:
                self.say(f"{asked.judge} has answered on {asked.case}.", "accent")

        self.run_worker(wait_for_answer())
        self.say(f"Asking {asked.judge}; carry on meanwhile.")
