"""Matching the items of two sequences in order, with a bound on the work however long they are."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

T = TypeVar("T")
Match = tuple[int, int]
"""A position in the first sequence, and one in the second."""

_SMALLEST_WINDOW = 8


def best_matches(
    first: Sequence[T], second: Sequence[T], worth: Callable[[T, T], float], key: Callable[[T], object], work: int
) -> list[Match]:
    """Return the matches, in order, that are worth the most together. Items that are worth 0 are never matched.

    `worth` is called about `work` times at most. If that is too few to try every pair, the items whose `key` is
    found once in each sequence are matched first, and the rest within a window that moves along both.
    """
    if len(first) * len(second) <= work:
        return _exact_matches(first, second, worth)
    window = max(_SMALLEST_WINDOW, work // (len(first) + len(second)))
    anchors = _unique_matches(list(map(key, first)), list(map(key, second)))
    matches: list[Match] = []
    for left, right, anchor in gaps(anchors, len(first), len(second)):
        matches += _windowed_matches(first, second, left, right, worth, window)
        if anchor:
            matches.append(anchor)
    return matches


def equal_matches(first: Sequence[str], second: Sequence[str], work: int) -> list[Match]:
    """Return the matches of equal texts, such as lines or words."""
    shorter = min(len(first), len(second))
    head = next((at for at in range(shorter) if first[at] != second[at]), shorter)
    tail = next((at for at in range(shorter - head) if first[-1 - at] != second[-1 - at]), shorter - head)
    middle = best_matches(first[head : len(first) - tail], second[head : len(second) - tail], str.__eq__, str, work)
    return [
        *((at, at) for at in range(head)),
        *((head + left, head + right) for left, right in middle),
        *((len(first) - back, len(second) - back) for back in range(tail, 0, -1)),
    ]


def gaps(
    matches: Iterable[Match], first_length: int, second_length: int
) -> Iterator[tuple[range, range, Match | None]]:
    """Yield each match after the positions on either side that are unmatched before it, and last those left over."""
    left = right = 0
    for match in matches:
        yield range(left, match[0]), range(right, match[1]), match
        left, right = match[0] + 1, match[1] + 1
    yield range(left, first_length), range(right, second_length), None


def _exact_matches(first: Sequence[T], second: Sequence[T], worth: Callable[[T, T], float]) -> list[Match]:
    """Try every pair. Of two ways that are worth the same, the one that matches earlier is taken."""
    # best[i][j] is the most that first[i:] and second[j:] are worth.
    best = [[0.0] * (len(second) + 1) for _ in range(len(first) + 1)]
    matched = set()
    for i in reversed(range(len(first))):
        row, below, item = best[i], best[i + 1], first[i]
        for j in reversed(range(len(second))):
            row[j] = below[j] if below[j] > row[j + 1] else row[j + 1]
            if (gain := worth(item, second[j])) and gain + below[j + 1] >= row[j]:
                row[j] = gain + below[j + 1]
                matched.add((i, j))
    matches = []
    i = j = 0
    while i < len(first) and j < len(second):
        if (i, j) in matched:
            matches.append((i, j))
            i, j = i + 1, j + 1
        elif best[i + 1][j] >= best[i][j + 1]:
            i += 1
        else:
            j += 1
    return matches


def _windowed_matches(
    first: Sequence[T], second: Sequence[T], left: range, right: range, worth: Callable[[T, T], float], window: int
) -> Iterator[Match]:
    """Match two stretches a window at a time. The end of a window is tried again at the start of the next."""
    trusted = window * 3 // 4
    while left and right:
        found = _exact_matches([first[at] for at in left[:window]], [second[at] for at in right[:window]], worth)
        if max(len(left), len(right)) > window:
            found = [match for match in found if max(match) < trusted] or found[:1]
        yield from ((left[i], right[j]) for i, j in found)
        last_left, last_right = found[-1] if found else (trusted, trusted)
        left, right = left[last_left + 1 :], right[last_right + 1 :]


def _unique_matches(first: list[object], second: list[object]) -> list[Match]:
    """Return the most matches that are in order, of keys that each sequence has once. This is patience diff."""
    in_first, in_second = Counter(first), Counter(second)
    positions = {key: at for at, key in enumerate(second) if in_second[key] == 1 and in_first[key] == 1}
    # ends[n] is the last match of the chain of n + 1 matches that ends soonest.
    ends: list[Match] = []
    before: dict[Match, Match | None] = {}
    for match in ((at, positions[key]) for at, key in enumerate(first) if key in positions):
        length = bisect_left(ends, match[1], key=lambda end: end[1])
        before[match] = ends[length - 1] if length else None
        ends[length : length + 1] = [match]
    chain = []
    last = ends[-1] if ends else None
    while last:
        chain.append(last)
        last = before[last]
    return chain[::-1]
