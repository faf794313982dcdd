"""Turning a line of text into the strip that Textual paints."""

from functools import lru_cache
from itertools import pairwise

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from rich.text import Span, Text
from textual.strip import Strip

from rehear.present.terminal import Styles


@lru_cache(maxsize=1024)
def combined(*layers: str | Style) -> Style:
    """Return the style that results from laying each of these over the one before."""
    return Style.combine(Style.parse(style) if isinstance(style, str) else style for style in layers if style)


def strip_of(text: Text, width: int, styles: Styles, background: str = "") -> Strip:
    """Return a line as a strip of exactly `width` cells.

    `Text.render` and `Strip.apply_style` do the same, but take most of the time that a key press may.
    """
    if text.cell_len > width:
        text = text.copy()
        text.truncate(width, overflow="ellipsis")
    return _strip(text.plain, tuple(text.spans), text.style, width, combined(styles["page"], background))


# Most lines are the same after a key as before it.
@lru_cache(maxsize=512)
def _strip(plain: str, spans: tuple[Span, ...], style: str | Style, width: int, ground: Style) -> Strip:
    # The style is the same all along the text between two neighbouring edges.
    edges = sorted({0, len(plain), *(min(edge, len(plain)) for span in spans for edge in (span.start, span.end))})
    number_of_edge = {edge: number for number, edge in enumerate(edges)}
    layers: list[list[str | Style]] = [[] for _ in edges]
    for span in spans:
        for number in range(number_of_edge[min(span.start, len(plain))], number_of_edge[min(span.end, len(plain))]):
            layers[number].append(span.style)
    segments = [
        Segment(plain[start:stop], combined(ground, style, *covering))
        for (start, stop), covering in zip(pairwise(edges), layers, strict=False)
    ]
    segments.append(Segment(" " * (width - cell_len(plain)), ground))
    return Strip(segments, width)
