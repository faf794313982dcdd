"""The bottom line, which offers the keys that apply."""

from collections.abc import Iterable
from typing import NamedTuple

from rich.text import Text

from rehear.model.text import one_line
from rehear.present.terminal import Styles
from rehear.tui.keys import Action, Keymap

_ROOMY = 140
"""From this width on, the offers stand further apart."""


class Offer(NamedTuple):
    key: str
    """As it is shown."""
    effect: str


def key_bar(keymap: Keymap, offers: Iterable[Offer], width: int, styles: Styles) -> Text:
    """Return as many of the offers as fit, followed by the keys for help and for leaving, which always show."""

    def entry(offer: Offer) -> Text:
        return Text.assemble(" ", (offer.key, styles["key"]), f" {one_line(offer.effect, 40)} ")

    always = entry(Offer(keymap[Action.HELP], "help")) + entry(Offer(keymap[Action.QUIT], "quit"))
    gap = " " if width >= _ROOMY else ""
    bar = Text()
    with_keys = [offer for offer in offers if keymap.palette_phrase not in offer.key]
    for text in map(entry, with_keys):
        # The last entry's trailing space may fall off the end.
        if bar.cell_len + text.cell_len + len(gap) + always.cell_len <= width + 1:
            bar.append_text(text).append(gap)
    bar.append_text(always).rstrip()
    return bar
