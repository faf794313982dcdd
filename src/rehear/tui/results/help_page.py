"""The help page."""

from itertools import groupby

from rehear.present.page import Page, Row, Section, Span
from rehear.tui.keys import Key, Keymap

_IN_THE_QUEUE = [
    "· to do   ✓ confirmed   ✗ overturned   + answered   ? disputed   … waiting for a second reviewer",
    "In the case's grid, a value that a person settled is underlined.",
]
_FILTERS = [
    'Terms combine: check:tone country:FR is:overturned run:v7 case:"row 12" refund',
    "is: takes open, decided, confirmed, overturned, disputed, queued, unqueued, pass, fail, "
    "no-answer, suspect or canary.",
]
_IN_THE_TRANSCRIPT = [
    "┃ the chosen turn   ▸ at a line's end: more is folded   ┊ a sub-agent   ⚠ a limit, a cut-off reply or an error"
]
_MOUSE = [
    "The wheel scrolls any pane. A click opens a row or a fold, and a click in the margin folds a turn.",
    "Drag to select in the transcript or the details, and then copy. Hold Shift for the terminal's own selection.",
]


def help_page(keymap: Keymap) -> Page:
    """Return every key by group, as the user has bound them, and what the screen's marks mean."""

    def row(key: Key) -> Row:
        shown = Span("  ".join(key.keys), "accent") if key.keys else Span(keymap.palette_phrase, "dim")
        return Row((shown, key.help))

    key_groups = [
        Section(group, rows=[row(key) for key in keys])
        for group, keys in groupby(keymap.table, key=lambda key: key.group)
    ]
    return [
        *key_groups,
        Section("In the queue", _IN_THE_QUEUE),
        Section("In the transcript", _IN_THE_TRANSCRIPT),
        Section("Filters", _FILTERS),
        Section("The mouse", _MOUSE),
    ]
