"""The six keys that scroll, which are the same on every screen."""

from collections.abc import Callable
from functools import partial

from rehear.tui.keys import Action, Actions


def scrolling_actions(move: Callable[[int], None], jump: Callable[[bool], None], page_rows: int) -> Actions:
    """`move` scrolls down by a number of rows. `jump` goes to the end with True, and to the start with False."""
    page = max(1, page_rows)
    return {
        Action.DOWN: partial(move, 1),
        Action.UP: partial(move, -1),
        Action.PAGE_DOWN: partial(move, page),
        Action.PAGE_UP: partial(move, -page),
        Action.TOP: partial(jump, False),
        Action.BOTTOM: partial(jump, True),
    }
