"""The app: themes, the first screen, and the command palette."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, ClassVar

from textual.app import App, SystemCommand
from textual.binding import Binding, BindingType
from textual.filter import LineFilter, Monochrome, NoColor
from textual.screen import Screen

from rehear.tui.keys import Keymap
from rehear.tui.results.page_screen import PageScreen
from rehear.tui.review.deciding import Decider
from rehear.tui.review.screen import ReviewScreen
from rehear.tui.review.small_pages import help_page
from rehear.tui.theme import THEMES
from rehear.tui.widgets.key_screen import KeyScreen
from rehear.workspace.session.session import Session


class Shell(App[Any], inherit_bindings=False):
    """What any of our apps needs: the look, the keys, and a crash that shows no data."""

    CSS_PATH = "app.tcss"
    TITLE = "rehear"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+q", "quit", priority=True)]
    # The palette opens from the key table, like everything else.
    COMMAND_PALETTE_BINDING = "f24"

    def __init__(self, keymap: Keymap | None = None, theme: str = "dark") -> None:
        super().__init__()
        self.keymap = keymap or Keymap()
        self.crash: Exception | None = None
        self.animation_level = "none"
        for known in THEMES.values():
            self.register_theme(known)
        self.theme = theme

    def get_line_filters(self) -> Sequence[LineFilter]:
        # Textual's answer to NO_COLOR is shades of grey, which still overrides the terminal's own colours.
        return [NoColor() if isinstance(known, Monochrome) else known for known in super().get_line_filters()]

    def _fatal_error(self) -> None:
        # Textual would print every local variable, and those hold transcripts.
        self.crash = self._exception
        self._close_messages_no_wait()

    def run_to_end(self) -> Any:
        result = self.run()
        if self.crash or self._exception:
            raise self.crash or self._exception or RuntimeError
        return result

    def show_help(self) -> None:
        self.push_screen(PageScreen({"Help": lambda: help_page(self.keymap)}, closed_by="help"))

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        for key in self.keymap.table if isinstance(screen, KeyScreen) else ():
            decides = isinstance(screen, ReviewScreen) and hasattr(Decider, f"do_{key.action}")
            if (
                isinstance(screen, KeyScreen)
                and key.action != "palette"
                and (decides or hasattr(screen, f"do_{key.action}"))
            ):
                yield SystemCommand(key.help, f"key: {self.keymap[key.action]}", partial(screen.command, key.action))


class Rehear(Shell):
    def __init__(self, session: Session, keymap: Keymap | None = None, theme: str = "dark", greeting: str = "") -> None:
        super().__init__(keymap, theme)
        self.session = session
        self.review = ReviewScreen(session, greeting)

    def get_default_screen(self) -> Screen[Any]:
        return self.review
