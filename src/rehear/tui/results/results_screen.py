"""The result pages, with the keys that work on the page of failure modes."""

from collections.abc import Callable
from functools import partial

from rehear.documents.proposals_file import ProposedMode
from rehear.model.errors import RehearError
from rehear.model.text import count, first_few
from rehear.present.page import JudgementsLink, Page, Row, Section, Span
from rehear.tui.keys import Action, Actions
from rehear.tui.results.page_screen import PageScreen
from rehear.tui.results.side_by_side import SideBySideScreen
from rehear.tui.widgets.key_bar import Offer
from rehear.tui.widgets.prompt import Prompt
from rehear.tui.widgets.tag_completion import tag_endings
from rehear.workspace.session.pages import Tabs
from rehear.workspace.session.session import Session
from rehear.workspace.session.views import MODES


class ResultsScreen(PageScreen):
    def __init__(self, session: Session, pages: Callable[[], Tabs], *, first_tab: str, explained: bool) -> None:
        super().__init__(
            pages(),
            explained=explained,
            first_tab=first_tab,
            open_effect="open its judgements",
            closed_by=Action.RESULTS,
            passed_on={Action.SETTLE: "settle", Action.EXTEND: "more passes", Action.SUSPECTS: "suspects"},
            side_by_side=partial(SideBySideScreen, session),
        )
        self._session = session
        self._pages = pages
        self._ways_back: list[Callable[[], str]] = []
        """For each change made here, what takes it back and says so."""

    def actions(self) -> Actions:
        own = {Action.MODES: self._rename_or_turn, Action.PROPOSE: self._propose, Action.UNDO: self._undo}
        return {**super().actions(), **own}

    def own_offers(self) -> list[Offer]:
        if self.tab != MODES:
            return super().own_offers()
        return [Offer(self.keymap[Action.MODES], "rename or merge"), Offer(self.keymap[Action.PROPOSE], "propose")]

    def _rename_or_turn(self) -> None:
        if self.tab != MODES:
            self.turn_to(MODES)
            return
        chosen = self.choice
        if not (isinstance(chosen, JudgementsLink) and chosen.title.startswith("#")):
            raise RehearError("Choose a tag's row first.")

        def rename(new: str) -> None:
            sentence = self._session.tags.rename(chosen.title, new)
            self._ways_back.append(partial(self._session.tags.restore, chosen.title))
            self.reload(self._pages())
            self.say(f"{sentence} {self.keymap[Action.UNDO]} takes that back.", "accent")

        prompt = Prompt(f"Rename {chosen.title} to", rename, before="#")
        prompt.completions = partial(tag_endings, self._session.tags.in_use(self._session.run))
        self.ask(prompt, "It holds in every run. A tag that is in use merges the two. Enter saves, Esc cancels.")

    def _undo(self) -> None:
        if not self._ways_back:
            raise RehearError(f"Nothing has been changed on these pages. {self.keymap[Action.BACK]} goes back.")
        sentence = self._ways_back.pop()()
        self.reload(self._pages())
        self.say(sentence, "accent")

    def _propose(self) -> None:
        asked = self._session.tags.propose(self._session.run)

        async def wait_for_proposals() -> None:
            try:
                proposals = await asked.ask()
            except RehearError as error:
                self.say(str(error), "warn")
                return
            if not proposals:
                self.say(f"{asked.model} found no mode.", "warn")
            elif self.is_active and self.prompt is None:
                screen = ProposalsScreen(self._session, proposals, self._ways_back)
                self.app.push_screen(screen, lambda _: self.reload(self._pages()))

        def start(_: str) -> None:
            self.run_worker(wait_for_proposals(), exclusive=True)
            self.say(f"Asking {asked.model} about the untagged fails. Stay on this page.")

        cost = "It is one call, which may cost money: `rehear modes --propose` gives the estimate."
        self.ask(Prompt(f"Ask {asked.model}?", start, "Enter says yes"), f"{cost} Enter asks, Esc cancels.")


class ProposalsScreen(PageScreen):
    """A model's proposals. Enter accepts the chosen one."""

    def __init__(self, session: Session, proposals: list[ProposedMode], ways_back: list[Callable[[], str]]) -> None:
        self._session = session
        self._ways_back = ways_back
        self._proposals = {proposal.tag: proposal for proposal in proposals}
        self._accepted: set[str] = set()
        super().__init__({"Proposed modes": self._page}, open_effect="accept it")

    def _page(self) -> Page:
        rows = [
            Row(
                (
                    Span(f"#{tag}", "accent"),
                    Span("accepted", "good") if tag in self._accepted else count(len(proposal.cases), "case"),
                    proposal.description,
                ),
                tag,
                note=first_few(proposal.cases, 8),
            )
            for tag, proposal in self._proposals.items()
        ]
        advice = "A model read the notes and the judge's reasons, and no transcript. What you accept is marked as its."
        return [Section("", [advice], rows=rows)]

    def choose(self, choice: object) -> None:
        if isinstance(choice, str) and choice not in self._accepted:
            self._ways_back.append(partial(self._session.tags.withdraw, choice))
            self._session.tags.accept(self._proposals[choice])
            self._accepted.add(choice)
            self.reload({self.tab: self._page})
