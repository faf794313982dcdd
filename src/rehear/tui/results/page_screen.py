"""A screen of pages: results, help, the run picker, a judgement's history."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache

from rich.text import Text
from textual.app import ComposeResult

from rehear.model.errors import RehearError
from rehear.model.text import one_line
from rehear.present.page import Page, SideBySideLink
from rehear.present.terminal import render
from rehear.tui.results.side_by_side import SideBySideScreen
from rehear.tui.widgets.key_screen import KeyScreen
from rehear.tui.widgets.lines import Band, Chosen, Lines


class PageScreen(KeyScreen):
    """Dismissed with the chosen row's target, with an action for the review screen to take, or with None."""

    def __init__(
        self,
        tabs: Mapping[str, Callable[[], Page]],
        *,
        opens: str = "open",
        passes_on: Sequence[tuple[str, str]] = (),
        closed_by: str = "",
        start: str = "",
    ) -> None:
        super().__init__()
        self._tabs = {name: cache(build) for name, build in tabs.items()}
        self.tab = start if start in tabs else next(iter(tabs))
        self._opens, self._passes_on, self._closed_by = opens, passes_on, closed_by
        self._lines = Lines("page", choosable=True)

    def compose(self) -> ComposeResult:
        yield from (Band("header"), self._lines, Band("message"), Band("keys"))

    def draw(self, keep_place: bool = True) -> None:
        tones, page = self.tones, self._tabs[self.tab]()
        names = [
            Text(f" {one_line(name)} ", tones["accent badge" if name == self.tab else "dim"]) for name in self._tabs
        ]
        self.band("header").show(Text.assemble(" ", Text(" ").join(names)))
        self._lines.show(lambda width: render(page, width, tones), keep_place=keep_place)
        self.band("message").show(Text())
        offers = [("[←/→]", "page")] * (len(self._tabs) > 1) + [("[↑/↓]", "move")]
        offers += [("open", self._opens)] * any(row.target for section in page for row in section.rows)
        self.offer([*offers, ("back", "back"), *self._passes_on])

    def act(self, action: str) -> None:
        if action == self._closed_by:
            self.dismiss(None)
        elif action in dict(self._passes_on):
            self.dismiss(action)
        else:
            super().act(action)

    def _turn(self, step: int) -> None:
        names = list(self._tabs)
        self.tab = names[(names.index(self.tab) + step) % len(names)]
        self.draw(keep_place=False)

    def do_next(self) -> None:
        self._turn(1)

    do_next_open = do_next

    def do_previous(self) -> None:
        self._turn(-1)

    def do_down(self) -> None:
        self._lines.step(1)

    def do_up(self) -> None:
        self._lines.step(-1)

    def do_page_down(self) -> None:
        self._lines.move(self._lines.size.height - 2)

    def do_page_up(self) -> None:
        self._lines.move(2 - self._lines.size.height)

    def do_top(self) -> None:
        self._lines.move(-len(self._lines.lines))

    def do_bottom(self) -> None:
        self._lines.move(len(self._lines.lines))

    def do_open(self) -> None:
        self._choose(self._lines.choice)

    def on_chosen(self, event: Chosen) -> None:
        self.attempt(lambda: self._choose(event.choice))

    def _choose(self, choice: object) -> None:
        if choice is None:
            raise RehearError("There is no row to open here. The keys that apply are below.")
        if isinstance(choice, SideBySideLink):
            self.app.push_screen(SideBySideScreen(self.rehear.session, choice), self._after_reading)
        elif getattr(choice, "slots", None) == 0:
            raise RehearError("There are no judgements behind this row.")
        else:
            self.dismiss(choice)

    def _after_reading(self, choice: object) -> None:
        if choice:
            self.dismiss(choice)
