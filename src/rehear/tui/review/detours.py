"""The keys that lead away from the judgement on view: results, history, write-back and the like."""

from pathlib import Path

from rehear.model.errors import RehearError
from rehear.present.page import JudgementsLink
from rehear.tui.results.page_screen import PageScreen
from rehear.tui.review import small_pages
from rehear.tui.review.layout import ReviewLayout
from rehear.tui.review.prompt import Prompt
from rehear.workspace.operations import report_pages
from rehear.workspace.session.second_opinion import second_opinion


class DetourKeys(ReviewLayout):
    def _visit(self, screen: PageScreen) -> None:
        def returned(choice: object) -> None:
            self._tab = screen.tab
            self._await_paint()
            if isinstance(choice, JudgementsLink):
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
                report_pages.tabs(session.store, session.run),
                opens="open its judgements",
                passes_on=more,
                closed_by="results",
                start=self._tab,
            )
        )

    def do_write_back(self) -> None:
        from rehear.workspace.operations import writing_back

        store = self.session.store
        if self.session.figures_hidden:
            raise RehearError("The preview would give the judge away. It opens when you have answered your queue.")
        plan = writing_back.plan_write_back(store, Path(store.run(self.session.run).origin.path), self.session.run)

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
        if shown is None or shown.judge_value is None:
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
