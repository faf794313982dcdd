"""What every screen shares: a table of actions, a line for messages, and refusals that are not crashes."""

from collections.abc import Callable, Iterable
from typing import Any, ClassVar, TypeVar

from rich.text import Text
from textual import events, on
from textual.app import App
from textual.await_complete import AwaitComplete
from textual.binding import BindingType
from textual.geometry import Offset
from textual.screen import Screen

from rehear.model.errors import RehearError
from rehear.model.text import one_line
from rehear.present.terminal import Styles, wrap
from rehear.tui.keys import Action, Actions, Keymap
from rehear.tui.widgets.key_bar import Offer, key_bar
from rehear.tui.widgets.lines import Chosen
from rehear.tui.widgets.pane import Band, styles_of
from rehear.tui.widgets.prompt import Prompt

T = TypeVar("T")
_MESSAGE_LINES = 3
_IRREVERSIBLE = {
    Action.SETTLE,
    Action.QUIT,
    Action.UNDO,
    Action.SECOND_OPINION,
    Action.COPY,
    Action.COPY_REASON,
    Action.SAVE,
}


class KeyApp(App[T]):
    """What a screen needs of its app."""

    def __init__(self, keymap: Keymap) -> None:
        super().__init__()
        self.keymap = keymap

    @property
    def first_screen(self) -> "KeyScreen":
        """The screen beneath all others."""
        screen = self.screen_stack[0]
        assert isinstance(screen, KeyScreen)
        return screen

    def show_help(self) -> None:
        raise NotImplementedError


class ClosesOnce(Screen[Any], inherit_bindings=False):
    """A screen that can be closed only while it is on top.

    Textual closes whichever screen is on top, so a second click in one packet would close another, or crash.
    """

    def dismiss(self, result: Any = None) -> AwaitComplete:
        return super().dismiss(result) if self.is_active else AwaitComplete()


class KeyScreen(ClosesOnce, inherit_bindings=False):
    """A screen on which a key runs the handler that `actions` gives for it.

    A subclass composes the three bands with its own widgets between them, and keeps them up to date in `draw`.
    """

    BINDINGS: ClassVar[list[BindingType]] = []
    AUTO_FOCUS = ""

    def __init__(self) -> None:
        super().__init__()
        self.header = Band("header", tone="bar")
        self.message_band = Band("message")
        self.key_band = Band("keys", tone="bar")
        self.prompt: Prompt | None = None
        """While there is one, it takes every key, and stands in place of the key bar."""
        self._offered: list[Offer] = []
        self._warning = ""

    @property
    def key_app(self) -> KeyApp[Any]:
        assert isinstance(self.app, KeyApp)
        return self.app

    @property
    def keymap(self) -> Keymap:
        return self.key_app.keymap

    @property
    def tones(self) -> Styles:
        return styles_of(self)

    # Keys

    def actions(self) -> Actions:
        """Return the handler of each action that applies on this screen."""
        return {
            Action.BACK: self.close,
            Action.HELP: self.key_app.show_help,
            Action.PALETTE: self.app.action_command_palette,
            Action.THEME: self.switch_theme,
            Action.QUIT: self.app.exit,
        }

    @property
    def is_ready(self) -> bool:
        """Whether the screen has been laid out, and so can take keys."""
        return self.is_mounted and bool(self.key_band.size.width)

    def cannot_take_back(self, action: Action | None, character: str) -> bool:
        """Return whether a key has to wait a moment before it acts, in case it is the first letter of a word."""
        return action in _IRREVERSIBLE

    def bookmark(self) -> Callable[[], str]:
        """Return a function that goes back to how things stand now, and returns a sentence on what that undid."""
        return lambda: ""

    @on(Chosen)
    def _clicked(self, event: Chosen) -> None:
        # An earlier click in the same packet may have closed or covered this screen.
        if self.is_active and self.prompt is None:
            self.attempt(lambda: self.choose(event.choice))

    def choose(self, choice: object) -> None:
        """Act on a line that was clicked."""

    def press(self, event: events.Key) -> None:
        """Act on a key that the guard has let through."""
        self._warning = ""
        if self.prompt:
            self._type(self.prompt, event)
        elif action := self.keymap.action(event.key, event.character):
            self.act(action)

    def ask(self, prompt: Prompt, message: str = "Enter saves, Esc cancels.") -> None:
        """Open a prompt."""
        self.prompt = prompt
        self.say(message)
        self._draw_bottom_line()

    def close_prompt(self) -> None:
        self.prompt = None
        self._draw_bottom_line()

    def _type(self, prompt: Prompt, event: events.Key) -> None:
        if event.key in ("escape", "ctrl+c"):
            self.prompt = None
            self.say(prompt.if_skipped or "Cancelled.")
        elif event.key == "enter":
            # If this is refused, the prompt stays open with its text.
            prompt.submit(prompt.text)
            if self.prompt is prompt:
                self.prompt = None
        else:
            prompt.edit(event.key, event.character)
        self._draw_bottom_line()

    def on_paste(self, event: events.Paste) -> None:
        if self.prompt:
            self.prompt.insert(event.text)
            self._draw_bottom_line()
        else:
            self.say("Pasted text is not taken as keys.", "warn")

    def act(self, action: Action) -> None:
        handler = self.actions().get(action)
        if handler is None:
            raise RehearError(f"That key does nothing here. {self.keymap[Action.BACK]} goes back.")
        handler()

    def command(self, action: Action) -> None:
        """Run an action that was chosen in the command palette."""
        self.attempt(lambda: self.act(action))

    def attempt(self, work: Callable[[], object]) -> None:
        """Do some work, and show a refusal as a message."""
        try:
            work()
        except RehearError as error:
            self.say(str(error), "warn")

    def close(self, result: object = None) -> None:
        self.dismiss(result)

    def switch_theme(self) -> None:
        self.app.theme = "light" if self.app.current_theme.dark else "dark"
        self.draw()

    # Drawing

    def say(self, message: str, tone: str = "dim") -> None:
        """Show a message above the key bar."""
        lines = wrap(Text.assemble((one_line(message, 600), self.tones[tone])), self.size.width - 2, 1)
        if len(lines) > _MESSAGE_LINES:
            lines[_MESSAGE_LINES - 1].append("…")
        self.message_band.show(*lines[:_MESSAGE_LINES])

    def warn(self, message: str) -> None:
        """Show a warning that stays until the next key, even if the screen is uncovered and drawn meanwhile."""
        self._warning = message
        self.say(message, "warn")

    def offer(self, offers: Iterable[Offer]) -> None:
        """Show keys in the key bar, the most useful first."""
        self._offered = list(offers)
        self._draw_bottom_line()

    def _draw_bottom_line(self) -> None:
        if self.prompt:
            self.key_band.show(self.prompt.render(self.size.width, self.tones))
            # An input method draws what is being composed at the terminal's own cursor, which moves with each paint.
            column = self.prompt.caret_column(self.size.width, self.tones)
            self.app.cursor_position = Offset(column, self.size.height - 1)
        else:
            self.key_band.show(key_bar(self.keymap, self._offered, self.size.width, self.tones))

    def draw(self) -> None:
        """Bring every line up to date with the width and the theme."""

    def on_resize(self) -> None:
        self.draw()
        self._draw_bottom_line()

    def on_screen_resume(self) -> None:
        self.draw()
        if self._warning:
            self.say(self._warning, "warn")
