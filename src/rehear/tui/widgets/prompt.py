"""A one-line editor.

It is not a Textual `Input`, which takes a moment to get the focus. Letters typed in that moment would
be taken as commands, and could decide something.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass

from rich.cells import cell_len
from rich.text import Text

from rehear.model.text import visible
from rehear.present.terminal import Styles

_MOST_COMPLETIONS = 6


@dataclass
class Prompt:
    label: str
    submit: Callable[[str], None]
    """Called with the text on Enter. If it refuses, the prompt stays open."""
    hint: str = ""
    """Shown while nothing is typed."""
    before: str = ""
    """The text before the cursor."""
    after: str = ""
    """The text from the cursor on."""
    needs_pause: bool = False
    """Text that follows the prompt's key at once is taken for the rest of a word, and closes the prompt."""
    completions: Callable[[str], list[str]] = lambda typed: []
    """Given the text before the cursor, what could follow it. Tab takes the first."""
    other_label: str = ""
    """If there is nothing to complete, Tab swaps this with the label."""
    if_skipped: str = ""
    """What to say if it is left unanswered. Only a prompt that opens unasked has this, and commands can skip it."""

    @property
    def text(self) -> str:
        return (self.before + self.after).strip()

    def insert(self, text: str) -> None:
        self.before += re.sub(r"[\r\n\t]+", " ", text)

    def edit(self, key: str, character: str | None) -> None:
        """Apply a key: one of the shell's usual editing keys, or a character to type."""
        before = self.before
        after = self.after
        match key:
            case "tab" if endings := self.completions(before):
                self.before += endings[0] if after.startswith(" ") else f"{endings[0]} "
            case "tab" if self.other_label:
                self.label, self.other_label = self.other_label, self.label
            case "backspace":
                self.before = before[:-1]
            case "delete":
                self.after = after[1:]
            case "left":
                self._move_to(max(0, len(before) - 1))
            case "right":
                self._move_to(len(before) + 1)
            case "home" | "ctrl+a":
                self._move_to(0)
            case "end" | "ctrl+e":
                self._move_to(len(before) + len(after))
            case "ctrl+u":
                self.before = ""
            case "ctrl+k":
                self.after = ""
            case "ctrl+w":
                self.before = re.sub(r"\S*\s*$", "", before, count=1)
            case _ if character and (character.isprintable() or not character.isascii()):
                self.insert(character)

    def _move_to(self, position: int) -> None:
        text = self.before + self.after
        self.before = text[:position]
        self.after = text[position:]

    def caret_column(self, width: int, styles: Styles) -> int:
        """Return the cell in which `render` draws the cursor."""
        return self._up_to_caret(width, styles).cell_len

    def _up_to_caret(self, width: int, styles: Styles) -> Text:
        line = Text.assemble((f" {visible(self.label)} ", styles["accent badge"]), " ")
        before = visible(self.before[-width:])
        while before and line.cell_len + cell_len(before) > width - 3:
            before = before[1:]
        return line.append(before)

    def render(self, width: int, styles: Styles) -> Text:
        """Return the label and the text, whose start is dropped as far as it takes to keep the cursor in view."""
        line = self._up_to_caret(width, styles)
        if not self.after and (endings := self.completions(self.before)):
            started = re.split(r"\s", self.before)[-1]
            others = "  ".join(started + ending for ending in endings[1:_MOST_COMPLETIONS])
            line.append(visible(endings[0][:1]), "reverse")
            return line.append(visible(f"{endings[0][1:]}  (Tab)  {others}"), styles["dim"])
        line.append(visible(self.after[:1]) or " ", "reverse")
        line.append(visible(self.after[1:width]))
        if not self.text:
            line.append(visible(self.hint), styles["dim"])
        return line
