"""The list of a trial's pictures and files, with the chosen picture below it."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from rich.text import Text
from textual.app import ComposeResult, SuspendNotSupported

from rehear.model.details import Attachment
from rehear.model.errors import RehearError
from rehear.model.text import count, one_line
from rehear.present.terminal import Line
from rehear.tui.keys import Action, Actions
from rehear.tui.pictures import graphics
from rehear.tui.pictures.decoding import is_picture
from rehear.tui.pictures.pane import PicturePane
from rehear.tui.widgets.key_bar import Offer
from rehear.tui.widgets.key_screen import KeyScreen
from rehear.tui.widgets.lines import Lines
from rehear.tui.widgets.prompt import Prompt

SavePrompt = Callable[[Attachment, Callable[[str], None]], Prompt]
"""Makes the prompt that saves a file, and that then calls a function with a sentence that says so."""


class FilesScreen(KeyScreen):
    """Closes with a sentence that says what was saved, or with None."""

    DEFAULT_CSS = "FilesScreen #files { max-height: 50%; margin-top: 1; }"

    def __init__(self, files: list[Attachment], save_prompt: SavePrompt) -> None:
        super().__init__()
        self._files = files
        self._save_prompt = save_prompt
        self._list = Lines("files", choosable=True)
        self._list.styles.height = len(files)
        self._picture = PicturePane()
        self._may_have_graphics = graphics.may_have_graphics()

    def compose(self) -> ComposeResult:
        yield from (self.header, self._list, self._picture, self.message_band, self.key_band)

    def on_mount(self) -> None:
        self._list.show(self._lines)
        if len(self._files) == 1:
            self.call_after_refresh(self._ask_where, "Enter saves. Esc cancels, and leaves the picture on view.")

    def actions(self) -> Actions:
        return {
            **super().actions(),
            Action.DOWN: partial(self._step, 1),
            Action.UP: partial(self._step, -1),
            Action.OPEN: self._ask_where,
            Action.SAVE: self._ask_where,
            Action.ZOOM: self._zoom,
            Action.BACK: self._go_back,
        }

    def choose(self, choice: object) -> None:
        self.draw()

    def draw(self) -> None:
        title = "Pictures and files" if self._list.display else one_line(self._chosen.name)
        self.header.show(Text.assemble(" ", (f" {title} ", self.tones["accent badge"])))
        self._picture.show(self._chosen.data)
        offers = [Offer("↑/↓", "choose")] if self._list.display and len(self._files) > 1 else []
        offers.append(Offer(self.keymap[Action.OPEN], "save"))
        if self._list.display and is_picture(self._chosen.data):
            offers.append(Offer(self.keymap[Action.ZOOM], "full screen"))
        self.offer([*offers, Offer(self.keymap[Action.BACK], "back")])

    @property
    def _chosen(self) -> Attachment:
        return self._files[self._list.cursor or 0]

    def _lines(self, width: int) -> list[Line]:
        """Return a line for each file, so that the cursor's row is the file's position."""
        sizes = [Text(f"  {count(len(file.data), 'byte')}", self.tones["dim"]) for file in self._files]
        return [
            Line(Text.assemble(one_line(file.name, max(width - len(size), 8)), size), choice=position)
            for position, (file, size) in enumerate(zip(self._files, sizes, strict=True))
        ]

    def _step(self, direction: int) -> None:
        if self._list.display:
            self._list.step(direction)
            self.say("")
            self.draw()

    def _ask_where(self, message: str = "Enter saves, Esc cancels.") -> None:
        self.ask(self._save_prompt(self._chosen, self.close), message)

    def _zoom(self) -> None:
        """Fill the screen with the chosen picture: in the terminal's graphics if it has any, and else in cells."""
        if not is_picture(self._chosen.data):
            raise RehearError("This is not a picture that can be drawn here. Save it, and open it in another program.")
        if self._list.display and self._show_in_graphics():
            return
        self._list.display = not self._list.display
        self.say("" if self._list.display else "This terminal draws only coarse pictures. Save it to see every pixel.")
        self.draw()

    def _show_in_graphics(self) -> bool:
        """Return whether the terminal showed the picture. One that cannot is not asked again."""
        was_shown = False
        if self._may_have_graphics:
            with suppress(SuspendNotSupported), self.app.suspend():
                was_shown = graphics.show_until_key(self._chosen.data, self._chosen.name)
        self._may_have_graphics = was_shown
        return was_shown

    def _go_back(self) -> None:
        if self._list.display:
            self.close()
        else:
            self._zoom()
