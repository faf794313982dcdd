"""A one-line editor. It takes keys in the handler that opened it, so no letter can slip out as a command."""

import re
from collections.abc import Callable
from dataclasses import dataclass

from rich.cells import cell_len
from rich.text import Text

from rehear.model.text import visible
from rehear.present.terminal import Styles


@dataclass
class Prompt:
    label: str
    submit: Callable[[str], None]
    hint: str = ""
    before: str = ""
    after: str = ""
    """The text on each side of the cursor."""

    @property
    def text(self) -> str:
        return (self.before + self.after).strip()

    def insert(self, text: str) -> None:
        self.before += re.sub(r"[\r\n\t]+", " ", text)

    def edit(self, key: str, character: str | None) -> None:
        before, after = self.before, self.after
        edits = {
            "backspace": (before[:-1], after),
            "delete": (before, after[1:]),
            "left": (before[:-1], before[-1:] + after),
            "right": (before + after[:1], after[1:]),
            "ctrl+u": ("", after),
            "ctrl+k": (before, ""),
            "ctrl+w": (re.sub(r"\S*\s*$", "", before, count=1), after),
            **dict.fromkeys(("home", "ctrl+a"), ("", before + after)),
            **dict.fromkeys(("end", "ctrl+e"), (before + after, "")),
        }
        if key in edits:
            self.before, self.after = edits[key]
        elif character and (character.isprintable() or not character.isascii()):
            self.insert(character)

    def render(self, width: int, styles: Styles) -> Text:
        line = Text.assemble((f" {visible(self.label)} ", styles["accent badge"]), " ")
        before = visible(self.before[-width:])
        while before and line.cell_len + cell_len(before) > width - 3:
            before = before[1:]
        line.append(before).append(visible(self.after[:1]) or " ", "reverse").append(visible(self.after[1:width]))
        return line if self.text else line.append(visible(self.hint), styles["dim"])
