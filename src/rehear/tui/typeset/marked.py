"""A stretch of a text with marks on it: tones, and characters that are shown as others.

Marks and highlights are all offsets into the whole text. Only `Marked.styled` knows where they land on the screen.
"""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from rich.text import Span, Text

from rehear.model.text import unhidden
from rehear.present.terminal import Styles

_COLOURLESS_STYLES = {"struck": "strike", "no underline": "not underline"}
"""Tones that are the same in every theme."""
_MAY_BE_UNSAFE = re.compile(r"[^ -~\w]")


class Highlight(NamedTuple):
    """A stretch of `TypesetText.text`, and the tone to show it in."""

    start: int
    stop: int
    tone: str


class Change(NamedTuple):
    """A stretch of the text, and what is shown in its place."""

    start: int
    stop: int
    shown: str


@dataclass
class Marked:
    """The stretch of `text` from `start` to `stop`, which is within one line. Marks may reach beyond it."""

    text: str
    start: int
    stop: int
    tones: list[Highlight] = field(default_factory=list)
    """A later one is laid over an earlier one."""
    changes: list[Change] = field(default_factory=list)
    """In order, and not overlapping."""

    def mark(self, start: int, stop: int, tone: str) -> None:
        self.tones.append(Highlight(start, stop, tone))

    def plain(self) -> str:
        """Return what is shown, without styles."""
        return unhidden(_changed(self.text, self.start, self.stop, self.changes, [])[0])

    def styled(self, styles: Styles, highlights: Sequence[Highlight] = ()) -> Text:
        """Return what is shown, with its tones and then the highlights on it, and control characters made visible."""
        spans = [
            Span(max(start, self.start), min(stop, self.stop), _COLOURLESS_STYLES.get(tone) or styles[tone])
            for start, stop, tone in (*self.tones, *highlights)
            if start < self.stop and stop > self.start
        ]
        shown, spans = _changed(self.text, self.start, self.stop, self.changes, spans)
        if not shown.isprintable():
            symbols = [Change(*found.span(), unhidden(found[0])) for found in _MAY_BE_UNSAFE.finditer(shown)]
            shown, spans = _changed(shown, 0, len(shown), symbols, spans)
        return Text(shown, spans=[span for span in spans if span.start < span.end])


def _changed(text: str, start: int, stop: int, changes: list[Change], spans: list[Span]) -> tuple[str, list[Span]]:
    """Return a stretch with the changes made, and the spans moved to match. A span takes a change whole."""
    if not changes:
        return text[start:stop], [Span(left - start, right - start, style) for left, right, style in spans]
    parts: list[str] = []
    starts: list[int] = []
    stops: list[int] = []
    shifts = [-start]  # How far an offset moves, by the number of changes before it.
    done = start
    for left, right, shown in changes:
        if left > stop or right < start:
            continue
        if left < start:
            left, shown = start, ""  # The line before showed it.
        right = min(right, stop)
        parts += (text[done:left], shown)
        starts.append(left)
        stops.append(right)
        shifts.append(shifts[-1] + len(shown) - (right - left))
        done = right
    parts.append(text[done:stop])

    def moved(span: Span) -> Span:
        before, reached = bisect_right(stops, span.start), bisect_left(starts, span.end)
        left = min(span.start, starts[before]) if before < len(starts) else span.start
        right = max(span.end, stops[reached - 1]) if reached else span.end
        return Span(left + shifts[before], right + shifts[reached], span.style)

    return "".join(parts), [moved(span) for span in spans]
