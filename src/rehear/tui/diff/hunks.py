"""Two texts as hunks: short stretches that are the same in both, or that stand in each other's place."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from itertools import zip_longest
from typing import NamedTuple

from rehear.review.matching import best_matches, equal_matches, gaps

_LINE = re.compile(r"([^\n]{0,400})(?:\n|\Z)|([^\n]{200,400}?[.!?,;] |[^\n]{200,400} |[^\n]{400})")
"""A line, or a part of a long one that ends with a clause if it can."""
_CHUNK = re.compile(r"(.{1,600})(?:\n|\Z)|(.{300,600} |.{600})", re.DOTALL)
"""As many lines as fit in a few rows, for a text that is too large to compare line by line."""
_TOKEN = re.compile(r"\w+|\S")
_MOST_CHARACTERS = 200_000
_MOST_LINES = 5000
_WORK = 20_000
_LONGEST_HUNK = 1200
_MOST_LINES_PAIRED = 40
_ALIKE = 0.5
"""The share of their words from which one line is taken for another's counterpart."""
_WORTH_MARKING = 0.3
"""Where a smaller share of the words is the same, marking the rest would only underline everything."""
_SHORT = 12
"""In words. So few are marked even if none is the same."""

Span = tuple[int, int]


class Hunk(NamedTuple):
    """A side is None where its text has nothing."""

    own: str | None
    other: str | None

    @property
    def is_same(self) -> bool:
        return self.own == self.other


def hunks_of(own: str, other: str) -> list[Hunk]:
    """Return all of two texts, in order."""
    if not (_is_large(own) or _is_large(other)):
        return list(_compared(own, other))
    head = _common_start(own, other)
    # Break where a line does, if one is near.
    head = own.rfind("\n", max(0, head - 400), head) + 1 or max(0, head - 40)
    tail = _common_start(own[head:][::-1], other[head:][::-1])
    to_line_end = own.find("\n", len(own) - tail, len(own) - tail + 400) - (len(own) - tail)
    tail = max(0, tail - (to_line_end + 1 if to_line_end >= 0 else 40))
    return [
        *(Hunk(line, line) for line in _lines(own[:head])),
        *_compared(own[head : len(own) - tail], other[head : len(other) - tail]),
        *(Hunk(line, line) for line in _lines(own[len(own) - tail :])),
    ]


def differing_words(own: str, other: str) -> tuple[list[Span], list[Span]]:
    """Return the stretches of each of two short texts that the other lacks. There are none if little is the same."""
    own_words, other_words = list(_TOKEN.finditer(own)), list(_TOKEN.finditer(other))
    matches = equal_matches([word[0] for word in own_words], [word[0] for word in other_words], _WORK)
    most_words = max(_word_count(own_words), _word_count(other_words))
    if most_words > _SHORT and _word_count([own_words[at] for at, _ in matches]) < _WORTH_MARKING * most_words:
        return [], []
    spans: tuple[list[Span], list[Span]] = [], []
    for only_own, only_other, _ in gaps(matches, len(own_words), len(other_words)):
        for found, words, lacking in zip(spans, (own_words, other_words), (only_own, only_other), strict=True):
            if lacking:
                found.append((words[lacking[0]].start(), words[lacking[-1]].end()))
    return spans


def _word_count(tokens: list[re.Match[str]]) -> int:
    return sum(token[0][0].isalnum() for token in tokens)


def _is_large(text: str) -> bool:
    return len(text) > _MOST_CHARACTERS or text.count("\n") > _MOST_LINES


def _common_start(first: str, second: str) -> int:
    """Return the length of the start that two texts share. Halving does it without a loop over the characters."""
    lengths = range(1, min(len(first), len(second)) + 1)
    return bisect_left(lengths, True, key=lambda length: not first.startswith(second[:length]))


def _lines(text: str, *, coarse: bool = False) -> list[str]:
    pattern = _CHUNK if coarse or _is_large(text) else _LINE
    return [found[1] or found[2] or "" for found in pattern.finditer(text) if found[0]]


def _compared(own: str, other: str) -> Iterator[Hunk]:
    coarse = _is_large(own) or _is_large(other)
    own_lines, other_lines = _lines(own, coarse=coarse), _lines(other, coarse=coarse)
    matches = equal_matches(own_lines, other_lines, _WORK)
    # A blank line is all that two unrelated texts share, and would cut them into false pairs.
    matched = set(matches)
    matches = [(i, j) for i, j in matches if own_lines[i].strip() or {(i - 1, j - 1), (i + 1, j + 1)} & matched]
    for only_own, only_other, match in gaps(matches, len(own_lines), len(other_lines)):
        yield from _changed([own_lines[at] for at in only_own], [other_lines[at] for at in only_other])
        if match:
            yield Hunk(own_lines[match[0]], other_lines[match[1]])


def _changed(own: list[str], other: list[str]) -> Iterator[Hunk]:
    """Yield lines that differ: a line with its counterpart where it has one, and the others several to a hunk."""
    matches = []
    if own and other and max(len(own), len(other)) <= _MOST_LINES_PAIRED:
        own_words, other_words = ([set(_TOKEN.findall(line)) for line in lines] for lines in (own, other))
        matches = best_matches(own_words, other_words, _likeness, frozenset, _WORK)
    for only_own, only_other, match in gaps(matches, len(own), len(other)):
        yield from map(
            Hunk._make, zip_longest(_joined([own[at] for at in only_own]), _joined([other[at] for at in only_other]))
        )
        if match:
            yield Hunk(own[match[0]], other[match[1]])


def _likeness(own: set[str], other: set[str]) -> float:
    share = 2 * len(own & other) / (len(own) + len(other) or 1)
    return share if share >= _ALIKE else 0


def _joined(lines: list[str]) -> Iterator[str]:
    """Yield lines several at a time, up to a length that is quick to lay out."""
    start = length = 0
    for at, line in enumerate(lines):
        if length + len(line) > _LONGEST_HUNK:
            yield "\n".join(lines[start:at])
            start, length = at, 0
        # A short line takes a row too.
        length += max(len(line), 20)
    if lines:
        yield "\n".join(lines[start:])
