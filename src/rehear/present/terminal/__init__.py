"""A page as lines of a terminal. The report prints them, and the app scrolls through them."""

from rehear.present.terminal.sections import render
from rehear.present.terminal.text import Line, Styles, wrap

__all__ = ["Line", "Styles", "render", "wrap"]
