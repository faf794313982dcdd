"""What the screens share: keys from the one table, a line for messages, and refusals that are not crashes."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, ClassVar, cast

from rich.text import Text
from textual import events
from textual.binding import BindingType
from textual.screen import Screen

from rehear.model.errors import RehearError
from rehear.model.text import one_line
from rehear.present.terminal import Styles, wrap
from rehear.tui.keys import Keymap
from rehear.tui.review.bars import key_bar
from rehear.tui.widgets.lines import Band, styles_of

if TYPE_CHECKING:
    from rehear.tui.app import Rehear


class KeyScreen(Screen[Any], inherit_bindings=False):
    """A key runs the method `do_<action>`."""

    BINDINGS: ClassVar[list[BindingType]] = []
    AUTO_FOCUS = ""

    @property
    def rehear(self) -> "Rehear":
        return cast("Rehear", self.app)

    @property
    def keymap(self) -> Keymap:
        return self.rehear.keymap

    @property
    def tones(self) -> Styles:
        return styles_of(self)

    def band(self, name: str) -> Band:
        return self.query_one(f"#{name}", Band)

    def on_key(self, event: events.Key) -> None:
        event.stop()
        event.prevent_default()
        # Keys queued behind one that opened another screen were not meant for this one.
        if self.is_active:
            self.attempt(lambda: self.press(event))

    def press(self, event: events.Key) -> None:
        if action := self.keymap.action(event.key, event.character):
            self.act(action)

    def act(self, action: str) -> None:
        if not hasattr(self, f"do_{action}"):
            raise RehearError(f"That key does nothing here. {self.keymap['back']} goes back.")
        getattr(self, f"do_{action}")()

    def command(self, action: str) -> None:
        """An action chosen in the command palette."""
        self.attempt(lambda: self.act(action))

    def attempt(self, work: Callable[[], object]) -> None:
        try:
            work()
        except RehearError as error:
            self.say(str(error), "warn")

    def say(self, message: str, tone: str = "dim") -> None:
        text = Text.assemble((one_line(message, 600), self.tones[tone]))
        lines = wrap(text, self.size.width - 2, 1)
        self.band("message").show(*lines[:2], *[line + "…" * (len(lines) > 3) for line in lines[2:3]])

    def offer(self, offers: Iterable[tuple[str, str]]) -> None:
        self.band("keys").show(key_bar(self.keymap, offers, self.size.width, self.tones))

    def draw(self) -> None:
        """Bring every line up to date with the width and the theme."""

    def on_resize(self) -> None:
        self.draw()

    def on_screen_resume(self) -> None:
        self.draw()

    def do_quit(self) -> None:
        self.app.exit()

    def do_theme(self) -> None:
        self.app.theme = "light" if self.app.current_theme.dark else "dark"
        self.draw()

    def do_back(self) -> None:
        self.dismiss(None)

    def do_help(self) -> None:
        self.rehear.show_help()

    def do_palette(self) -> None:
        self.app.action_command_palette()
