"""Colouring code with Pygments, which is imported only when there is some."""

import re
import time
from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib import import_module
from typing import Any

from rehear.tui.typeset.marked import Highlight, Marked

_LONGEST_READ_WHOLE = 30_000
"""In characters. The code after this is coloured line by line, which is wrong inside a string of several lines."""
_LONGEST_LINE = 1000
_LONG_RUN = re.compile(r"(?<!\w)\w{200}|(?<!\s)\s{200}")
"""Some of Pygments' patterns are very slow on such a word or gap, so its line stays plain."""
_MOST_SECONDS = 0.25
"""Code that has kept Pygments busy for this long is left plain from there on."""
_TONES = {
    "Keyword": "tool",
    "String": "string",
    "Number": "warn",
    "Comment": "dim",
    "Function": "accent",
    "Class": "accent",
    "Tag": "accent",
}
"""By the kind of a Pygments token."""


class Code:
    """A stretch of a text that is in one language, which is named as on a fence or by a file's extension."""

    def __init__(self, text: str, start: int, stop: int, language: str) -> None:
        self._language = language.lower()
        if stop - start > _LONGEST_READ_WHOLE:
            stop = max(start, text.rfind("\n", start, start + _LONGEST_READ_WHOLE))
        if long_run := _LONG_RUN.search(text, start, stop):
            stop = max(start, text.rfind("\n", start, long_run.start()))
        self._whole_stop = stop
        self._tokens = self._tokens_in(text, start, stop)
        self._read: list[Highlight] = []

    def mark(self, line: Marked) -> Marked:
        """Colour a line. In a language that Pygments does not know, it stays plain."""
        if line.stop > self._whole_stop:
            if line.stop - line.start <= _LONGEST_LINE and not _LONG_RUN.search(line.text, line.start, line.stop):
                line.tones += self._tokens_in(line.text, line.start, line.stop)
            return line
        while (not self._read or self._read[-1].stop < line.stop) and (token := next(self._tokens, None)):
            self._read.append(token)
        first = bisect_right(self._read, line.start, key=lambda token: token.stop)
        last = bisect_left(self._read, line.stop, key=lambda token: token.start)
        line.tones += (token for token in self._read[first:last] if token.tone)
        return line

    def _tokens_in(self, text: str, start: int, stop: int) -> Iterator[Highlight]:
        lexer = _lexer(self._language) if self._language else None
        if lexer is None:
            return
        seconds, resumed = 0.0, time.thread_time()
        for _, kind, characters in lexer.get_tokens_unprocessed(text[start:stop] + "\n"):
            seconds += time.thread_time() - resumed
            if seconds > _MOST_SECONDS:
                return
            yield Highlight(start, start + len(characters), _tone_of(kind))
            start += len(characters)
            resumed = time.thread_time()


@cache
def _tone_of(kind: tuple[str, ...]) -> str:
    return next((_TONES[name] for name in kind if name in _TONES), "")


@lru_cache(maxsize=32)
def _lexer(language: str) -> Any:
    lexers = import_module("pygments.lexers")
    # Asking Pygments for a name that it lacks would make it search every installed package for plug-ins.
    known = list(lexers.get_all_lexers(plugins=False))
    if any(language in aliases for _, aliases, _, _ in known):
        return lexers.get_lexer_by_name(language)
    pattern = "*." + language.rpartition(".")[2]
    names = [aliases[0] for _, aliases, patterns, _ in known if aliases and pattern in patterns]
    return lexers.get_lexer_by_name(names[0]) if names else None
