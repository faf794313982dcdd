"""Colouring a unified diff, and telling one from a list, whose lines also start with + and -."""

import re
from itertools import islice

from rehear.tui.typeset.lines import line_start, line_stop, lines_from
from rehear.tui.typeset.marked import Marked

_HUNK_HEADER = re.compile(r"@@ -\d++(?:,(\d{1,9}))? \+\d++(?:,(\d{1,9}))? @@")
_FILE_HEADER = re.compile(
    r"diff --git |index [0-9a-f]++\.\.[0-9a-f]|(?:new|deleted) file mode \d|--- [^\n]{1,500}+\n\+\+\+ "
)
_LONGEST_HUNK = 2000
"""In lines. It bounds the work for a diff that has no fence or file name to say where it ends."""
_LOOK_BACK = 100_000


def mark_diff(line: Marked) -> Marked:
    """Colour a line of a diff, or a piece of one."""
    start = line_start(line.text, line.start)
    sign = line.text[start]
    if _is_file_header(line.text, start):
        line.mark(line.start, line.stop, "strong")
    elif sign in "+-":
        # The underline is for single words that changed. Under whole lines it is hard to read.
        line.mark(line.start, line.stop, "added" if sign == "+" else "removed")
        line.mark(line.start, line.stop, "no underline")
    elif sign in "@\\":
        line.mark(line.start, line.stop, "accent" if sign == "@" else "dim")
    return line


class BareDiffs:
    """The diffs in a text that nothing announces."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._hunk_ends: dict[int, int] = {}

    def hold(self, start: int) -> bool:
        """Tell whether the line at `start` is a part of a diff."""
        text = self._text
        if _is_file_header(text, start):
            return True
        if text[start] not in " +-@\\":
            return False
        hunk = text.rfind("\n@@ -", max(0, start - _LOOK_BACK), start + len("@@ -")) + 1
        header = _HUNK_HEADER.match(text, hunk)
        if header is None:
            return False
        if hunk not in self._hunk_ends:
            self._hunk_ends[hunk] = self._hunk_end(header)
        return start < self._hunk_ends[hunk]

    def _hunk_end(self, header: re.Match[str]) -> int:
        old, new = (int(count or 1) for count in header.groups())
        end = line_stop(self._text, header.start()) + 1
        for start, stop in islice(lines_from(self._text, end), _LONGEST_HUNK):
            sign = self._text[start]
            # Models miscount, so the header's counts decide only whether an empty line is still inside the hunk.
            if sign not in " +-\\" and not (sign in "\r\n" and old > 0 and new > 0):
                break
            old -= sign not in "+\\"
            new -= sign not in "-\\"
            end = stop + 1
        return end


def _is_file_header(text: str, start: int) -> bool:
    if start and text.startswith("+++ ", start):
        start = line_start(text, start - 1)
        return text.startswith("--- ", start)
    return bool(_FILE_HEADER.match(text, start))
