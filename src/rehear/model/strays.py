"""Scores that lie far outside the rest of their check's, such as an 85 among scores from 0 to 1.

A scale that is guessed to hold such a stray would turn nearly every pass into a fail. So it is guessed from the rest,
and the stray, being off that scale, is no answer.
"""

from collections.abc import Mapping
from decimal import Decimal
from itertools import islice

from rehear.model.scale import decimal_of

PUBLISHED = "published"
"""The `source_id` of a published result's run. Its scales are guessed from all its values, as when it was published."""

_RANGES = ((0, 1), (-1, 1), (0, 5), (0, 10), (0, 100))
"""Where the rest of the scores may lie, narrowest first."""
_FAR = 5
"""A score is far outside a range if it is more than this many times the range's top."""
_FEWEST_BESIDE_FAR = 4
_FEWEST_BESIDE_NEAR = 20
_SCORES_FOR_EACH_STRAY = 20
_SCORES_FOR_EACH_NEAR_STRAY = 100


def find_strays(counts: Mapping[str, int], scores: Mapping[str, Decimal] | None = None) -> set[str]:
    """Return the strays among a check's values, given how often each occurs. Usually there are none.

    A caller that has read the values that are numbers gives them as `scores`.
    """
    if len(counts) < 2:
        return set()
    if scores is None:
        scores = {value: score for value in counts if (score := decimal_of(value)) is not None}
    total = sum(counts.values() if len(scores) == len(counts) else map(counts.__getitem__, scores))
    least, most = min(scores.values(), default=0), max(scores.values(), default=0)
    most_strays = max(1, total // _SCORES_FOR_EACH_STRAY)
    for low, high in _RANGES:
        if low <= least and most <= high:
            break
        # One too many is enough to go on, and there may be 100,000 different scores.
        beyond = (value for value, score in scores.items() if not low <= score <= high)
        outside = set(islice(beyond, most_strays + 1))
        near = {value for value in outside if abs(scores[value]) <= _FAR * high}
        outside_count = sum(counts[value] for value in outside)
        are_few = (
            outside_count <= most_strays
            and sum(counts[value] for value in near) <= max(1, total // _SCORES_FOR_EACH_NEAR_STRAY)
            and total - outside_count >= (_FEWEST_BESIDE_NEAR if near else _FEWEST_BESIDE_FAR)
        )
        # Nothing but zeros fits every scale, and nothing but ones is also the bottom of 1 to 5.
        if are_few and (rest := scores.keys() - outside) != {"0"} and not (near and rest == {"1"}):
            return outside
    return set()
