"""Finding the fenced code in a text, only as far as it is asked for."""

import re
from bisect import bisect_right
from typing import NamedTuple

from rehear.tui.typeset.lines import line_stop

_MOST_MARKERS = 1000
"""After this many, the rest of the text is taken for code in no language, so that nothing in it is misstyled."""
_LONGEST_FENCE = 200
_FENCE = re.compile(r"(?P<lead>[ \t>]*+(?:(?:[-*+]|\d++[.)]) ++)?)(?P<marker>`{3,}+|~{3,}+)(?P<info>[^`~]*+)")
_LANGUAGE = re.compile(r"[\w+#.-]++")


class Fenced(NamedTuple):
    """Code between two fences. Code that is never closed runs to the end of the text."""

    start: int
    """Where the line of the opening fence starts."""
    code_start: int
    code_stop: int
    stop: int
    """Where the line after the closing fence starts."""
    language: str


class Fences:
    def __init__(self, text: str) -> None:
        self._text = text
        self._found: list[Fenced] = []
        self._markers_read = 0
        self._next_marker = dict.fromkeys("`~", -1)
        """Where three of each character next stand. It is kept so that no stretch is searched twice."""
        self._read_to = 0

    def around(self, offset: int) -> Fenced | None:
        """Return the fenced code that holds an offset, fences included."""
        while self._read_to <= offset and (opening := self._next_fence(before=offset)):
            self._found.append(self._closed(opening))
        index = bisect_right(self._found, offset, key=lambda fenced: fenced.start) - 1
        if index >= 0 and offset < self._found[index].stop:
            return self._found[index]
        if self._markers_read >= _MOST_MARKERS and offset >= self._read_to:
            return Fenced(self._read_to, self._read_to, len(self._text), len(self._text), "")
        return None

    def _closed(self, opening: re.Match[str]) -> Fenced:
        language = _LANGUAGE.search(opening["info"])
        code_stop = stop = len(self._text)
        while fence := self._next_fence(before=len(self._text)):
            # A fence that is indented much further is a part of the code, such as an example in a docstring.
            is_level = len(fence["lead"]) < len(opening["lead"]) + 4
            if is_level and fence["marker"].startswith(opening["marker"]) and not fence["info"].strip():
                code_stop, stop = fence.start(), fence.end() + 1
                break
        self._read_to = stop
        return Fenced(opening.start(), opening.end() + 1, code_stop, stop, language[0] if language else "")

    def _next_fence(self, before: int) -> re.Match[str] | None:
        """Read on to the next line that is a fence, if one starts no later than `before`."""
        text = self._text
        while self._markers_read < _MOST_MARKERS:
            marker = min(self._find(character) for character in self._next_marker)
            if marker >= min(len(text), before + _LONGEST_FENCE):
                break
            self._markers_read += 1
            start, stop = text.rfind("\n", 0, marker) + 1, line_stop(text, marker)
            self._read_to = stop + 1
            if stop - start <= _LONGEST_FENCE and (fence := _FENCE.fullmatch(text, start, stop)):
                return fence
        return None

    def _find(self, character: str) -> int:
        if self._next_marker[character] < self._read_to:
            # One character is found many times faster than three, and most texts have none.
            first = self._text.find(character, self._read_to)
            found = first if first < 0 else self._text.find(character * 3, first)
            self._next_marker[character] = len(self._text) if found < 0 else found
        return self._next_marker[character]
