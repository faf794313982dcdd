"""The app: its themes, the command palette, and how it ends after a crash."""

import sys
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, ClassVar, TypeVar

from rich.console import Console
from textual import events
from textual.app import SystemCommand
from textual.binding import Binding, BindingType
from textual.command import CommandPalette
from textual.filter import LineFilter, Monochrome, NoColor
from textual.screen import Screen

from rehear.tui.clock import Clock
from rehear.tui.dispatch import Dispatcher
from rehear.tui.keys import Action, Keymap
from rehear.tui.results.help_page import help_page
from rehear.tui.results.page_screen import PageScreen
from rehear.tui.review.guard import Guard
from rehear.tui.review.screen import ReviewScreen
from rehear.tui.theme import THEMES
from rehear.tui.widgets.key_screen import ClosesOnce, KeyApp, KeyScreen
from rehear.workspace.session.session import Session

T = TypeVar("T")


class Palette(CommandPalette, ClosesOnce):
    """Textual's command palette, safe from a second click or Esc."""


class BaseApp(KeyApp[T], inherit_bindings=False):
    """What every app needs: guarded keys, the look, the help, the palette, and a crash that shows no data."""

    CSS_PATH = "app.tcss"
    TITLE = "rehear"
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+q", "quit", priority=True)]
    # Textual insists on a binding of its own. The palette opens from the table of keys, so this is one nobody has.
    COMMAND_PALETTE_BINDING = "f24"

    def __init__(
        self, keymap: Keymap | None = None, theme: str = "dark", clock: Clock | None = None, guard: Guard | None = None
    ) -> None:
        super().__init__(keymap or Keymap())
        self.clock = clock or Clock()
        self._dispatcher = Dispatcher(self, guard or Guard(), self.clock)
        self.crash: BaseException | None = None
        # After a crash Textual prints every local variable here, and those hold transcripts.
        self.error_console = Console(quiet=True)
        self.animation_level = "none"
        for own_theme in THEMES.values():
            self.register_theme(own_theme)
        self.theme = theme

    def run_to_end(self) -> T | None:
        """Run the app and return its result. A crash is raised, where Textual would return as if all were well."""
        result = self.run()
        if self.return_code:
            raise self.crash or RuntimeError("the app stopped on an error")
        return result

    async def on_event(self, event: events.Event) -> None:
        """Give keys to the dispatcher. Textual would queue each on the screen that was on top when it arrived."""
        if isinstance(event, events.Key) and event.key != "ctrl+q" and isinstance(self.screen, KeyScreen):
            # A key that was sent on has come back from the palette, which has closed since.
            if not event.is_forwarded:
                self._dispatcher.press(self.screen, event)
            return
        if isinstance(event, events.MouseDown) and not event.is_forwarded:
            self._dispatcher.interrupt()
        await super().on_event(event)

    def action_command_palette(self) -> None:
        self.push_screen(Palette(id="--command-palette"))

    def bell(self) -> None:
        """Keep the exception that is ending the app. Textual rings the bell while it handles one, and at no other
        point calls a public method. rehear itself never rings it."""
        self.crash = self.crash or sys.exception()

    def get_line_filters(self) -> Sequence[LineFilter]:
        # Textual's answer to NO_COLOR is shades of grey, which still override the terminal's own colours.
        return [NoColor() if isinstance(usual, Monochrome) else usual for usual in super().get_line_filters()]

    def show_help(self) -> None:
        self.push_screen(PageScreen({"Help": lambda: help_page(self.keymap)}, closed_by=Action.HELP))

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        """Yield the palette's commands: every action that the screen has a handler for."""
        if not isinstance(screen, KeyScreen):
            return
        handled = screen.actions().keys() - {Action.PALETTE}
        for key in self.keymap.table:
            if key.action in handled:
                shortcut = f"key: {self.keymap[key.action]}" if key.keys else f"no key; its name is {key.action}"
                yield SystemCommand(key.help, shortcut, partial(self._run_command, screen, key.action))

    def _run_command(self, screen: KeyScreen, action: Action) -> None:
        if screen.is_active:
            self._dispatcher.interrupt()
            screen.command(action)


class Rehear(BaseApp[None]):
    """The app in which a session is reviewed."""

    def __init__(
        self,
        session: Session,
        keymap: Keymap | None = None,
        theme: str = "dark",
        greeting: str = "",
        clock: Clock | None = None,
    ) -> None:
        clock = clock or Clock()
        review = ReviewScreen(session, clock, greeting)
        super().__init__(keymap, theme, clock, review.panes.guard)
        self.session = session
        self.review = review

    def get_default_screen(self) -> Screen[Any]:
        return self.review
