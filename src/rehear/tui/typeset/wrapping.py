"""Breaking a styled line into rows. It is on the path of every key, and is several times quicker than `Text.wrap`."""

import re
from bisect import bisect_right
from collections.abc import Iterator

from rich.cells import cell_len
from rich.text import Span, Text

_SPACES = re.compile(" *")
_LAST_JOINT = re.compile(r".*(?:[/_=)]|(?<=[a-z])\.)(?=[A-Za-z(\\])")
"""Where a path, a name or a formula that no row could hold is best broken."""
_LONGEST_GIVEN_UP = 12
"""How many characters short of its end a row may stop, to stop at a joint."""


def wrapped(text: Text, width: int, indent: int = 0) -> list[Text]:
    """Return a line as rows of at most `width` cells, of which all but the first are indented."""
    plain = text.plain
    if len(plain) <= 2 * width and cell_len(plain) <= width:
        return [text]
    stretches = list(_row_stretches(plain, width, indent))
    starts = [start for start, _ in stretches]
    margins = [0] + [indent] * (len(stretches) - 1)
    spans: list[list[Span]] = [[] for _ in stretches]
    for left, right, style in text.spans:
        for row in range(bisect_right(starts, left) - 1, bisect_right(starts, right - 1)):
            start, stop = stretches[row]
            if left < stop:
                shift = margins[row] - start
                spans[row].append(Span(max(left, start) + shift, min(right, stop) + shift, style))
    return [
        Text(" " * margin + plain[start:stop], text.style, spans=row_spans)
        for (start, stop), margin, row_spans in zip(stretches, margins, spans, strict=True)
    ]


def _row_stretches(plain: str, width: int, indent: int) -> Iterator[tuple[int, int]]:
    """Yield the start and the stop of each row. Only the spaces at a break are left out."""
    start, room = 0, width
    while start < len(plain):
        stop = _fitting(plain, start, room)
        if stop < len(plain) and plain[stop] != " ":
            space = plain.rfind(" ", max(start, indent) + 1, stop)
            if space >= 0 and plain[start:space].strip() and _word_fits(plain, space + 1, width - indent):
                stop = space
            elif joint := _LAST_JOINT.match(plain, max(start + room // 2, stop - _LONGEST_GIVEN_UP), stop):
                stop = joint.end()
        yield start, stop
        spaces = _SPACES.match(plain, stop)
        start, room = spaces.end() if spaces else stop, width - indent


def _word_fits(plain: str, start: int, room: int) -> bool:
    return cell_len(plain[start : start + room + 1].partition(" ")[0]) <= room


def _fitting(plain: str, start: int, room: int) -> int:
    """Return the stop of the longest stretch from `start` that fits. It holds at least one character."""
    stop = min(len(plain), start + max(room, 1))
    if plain[start : stop + 1].isascii():
        return stop
    while stop > start + 1 and (excess := cell_len(plain[start:stop]) - room) > 0:
        stop = max(start + 1, stop - (excess + 1) // 2)
    # Accents take no room, and stay with their letters.
    limit = min(len(plain), start + 2 * room)
    while stop < limit and cell_len(plain[start : stop + 1]) <= room:
        stop += 1
    return stop
