"""Finding lines, paragraphs and pieces around an offset, without reading the text from its start."""

from collections.abc import Iterator

LONGEST_WHOLE_LINE = 4000
"""In characters. A longer line is cut into pieces."""
_PIECE = 2000
_LOOK_BACK = 400
"""How far a cut moves back to find the end of a sentence or a word."""
_BLANK_LINES = ("\n\n", "\n\r\n")


def line_start(text: str, offset: int) -> int:
    return text.rfind("\n", 0, offset) + 1


def line_stop(text: str, offset: int) -> int:
    """Return where the line that holds an offset stops, which is at its line feed."""
    newline = text.find("\n", offset)
    return len(text) if newline < 0 else newline


def lines_from(text: str, start: int) -> Iterator[tuple[int, int]]:
    """Yield the start and the stop of each line, from the one at `start`."""
    while start < len(text):
        stop = line_stop(text, start)
        yield start, stop
        start = stop + 1


def paragraph_around(text: str, offset: int, reach: int) -> tuple[int, int]:
    """Return the start and the stop of the lines between two blank ones, going at most `reach` each way."""
    start, stop = max(0, offset - reach), min(len(text), offset + reach)
    for blank in _BLANK_LINES:
        if (before := text.rfind(blank, start, offset)) >= 0:
            start = before + len(blank)
        if (after := text.find(blank, offset, stop)) >= 0:
            stop = after
    return start, stop


def piece_around(text: str, offset: int) -> tuple[int, int]:
    """Return where the piece that holds an offset starts, and where the next one does."""
    start, stop = line_start(text, offset), line_stop(text, offset)
    end = min(stop + 1, len(text))
    if stop - start <= LONGEST_WHOLE_LINE:
        return start, end
    # Each cut is near a multiple of `_PIECE`, so it is found without finding those before it.
    last = (stop - start) // _PIECE

    def cut(number: int) -> int:
        if number >= last:
            return end
        return _cut_near(text, start + number * _PIECE) if number else start

    number = min((offset - start) // _PIECE, last - 1)
    if number + 1 < last and offset >= cut(number + 1):
        number += 1
    return cut(number), cut(number + 1)


def _cut_near(text: str, offset: int) -> int:
    # A sentence's end is best, as it is seldom inside a formula or a stretch of bold.
    for gap in (". ", " ", "\t", ","):
        if (found := text.rfind(gap, offset - _LOOK_BACK, offset)) >= 0:
            return found + len(gap)
    return offset
