"""The keys that open a page over the review: results, runs, details, a history and the write-back's preview."""

from functools import partial

from rehear.model.errors import RehearError
from rehear.present.modes import ModeWays
from rehear.present.page import JudgementsLink
from rehear.tui.keys import Action, Actions
from rehear.tui.results.details_screen import DetailsScreen
from rehear.tui.results.judgement_history import judgement_history
from rehear.tui.results.page_screen import PageScreen
from rehear.tui.review.display import ReviewDisplay
from rehear.tui.review.header import place_text
from rehear.tui.review.moving import Moving
from rehear.tui.review.settling import ways_by_key
from rehear.tui.widgets.prompt import Prompt
from rehear.workspace.session.session import Session
from rehear.workspace.session.views import MODES


class OpeningPages:
    def __init__(self, session: Session, display: ReviewDisplay, moving: Moving) -> None:
        self._session = session
        self._display = display
        self._screen = display.screen
        self._moving = moving
        self._last_tab = "Claims" if session.is_spot_check else ""

    def actions(self) -> Actions:
        return {
            Action.RESULTS: self._open_results,
            Action.EXPLAIN: partial(self._open_results, explained=True),
            Action.MODES: partial(self._open_results, tab=MODES),
            Action.PROPOSE: self._propose,
            Action.RUNS: self._open_runs,
            Action.HISTORY: self._open_history,
            Action.DETAILS: self._open_details,
            Action.WRITE_BACK: self._open_write_back,
        }

    def _open_results(self, *, explained: bool = False, tab: str = "") -> None:
        # It brings in every report, which opening the app should not wait for.
        from rehear.tui.results.results_screen import ResultsScreen

        keymap = self._display.keymap
        mode_ways = ModeWays(
            tag=f"{keymap[Action.CONFIRM_WITH_NOTE]} confirms with a note, and {keymap[Action.EDIT]} adds one later",
            rename=f"{keymap[Action.MODES]} renames or merges the chosen tag",
        )
        pages = partial(self._session.result_pages, ways_by_key(keymap, over_the_review=True), mode_ways)
        self._open(ResultsScreen(self._session, pages, first_tab=tab or self._last_tab, explained=explained))

    def _propose(self) -> None:
        key = self._display.keymap[Action.MODES]
        raise RehearError(f"A model proposes failure modes from their page, which {key} opens.")

    def _open_runs(self) -> None:
        self._open(PageScreen({"Runs": self._session.runs_page}, open_effect="review it", closed_by=Action.RUNS))

    def _open_history(self) -> None:
        view = self._display.required_view()
        tabs = {f"History of {view.place.case}": lambda: judgement_history(view)}
        self._open(PageScreen(tabs, closed_by=Action.HISTORY))

    def _open_details(self) -> None:
        view = self._display.required_view()
        details = self._session.details.sections(self._session.run, view.slot)
        self._display.cover_with(DetailsScreen(place_text(view), details))

    def _open(self, pages: PageScreen) -> None:
        def closed(choice: object) -> None:
            self._last_tab = pages.tab
            if isinstance(choice, JudgementsLink):
                self._screen.attempt(partial(self._moving.follow, choice))
            elif choice is Action.SETTLE:
                self._screen.attempt(partial(self._moving.settle, comparison=pages.tab == "Compare"))
            elif isinstance(choice, Action):
                self._screen.attempt(partial(self._screen.act, choice))

        self._display.cover_with(pages, closed)

    def _open_write_back(self) -> None:
        pending = self._session.plan_write_back()

        def write_copy(path: str) -> None:
            self._display.say(pending.write_copy(path or "."))

        def closed(choice: object) -> None:
            if choice is Action.WRITE_BACK:
                self._display.ask(Prompt("Write a copy to", write_copy, before=str(pending.suggested_path)))

        preview = PageScreen({"Write back": lambda: pending.preview}, passed_on={Action.WRITE_BACK: "write a copy"})
        self._screen.app.push_screen(preview, closed)
