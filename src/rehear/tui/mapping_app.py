"""The small app that asks how to read a table, before there is anything to review."""

from typing import Any

from textual.screen import Screen

from rehear.formats.table.guess import AmbiguousError
from rehear.tui.app import Shell
from rehear.tui.keys import Keymap
from rehear.tui.mapping_screen import MappingScreen


class MappingApp(Shell):
    def __init__(self, problem: AmbiguousError, keymap: Keymap | None = None, theme: str = "dark") -> None:
        super().__init__(keymap, theme)
        self._problem = problem

    def get_default_screen(self) -> Screen[Any]:
        return MappingScreen(self._problem)
