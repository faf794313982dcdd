"""How far raters agree with each other, beyond what chance would give."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from fractions import Fraction
from itertools import combinations
from typing import TypeVar

Label = TypeVar("Label", bound=Hashable)
VerdictPairs = Counter[tuple[bool, bool]]
"""How many items there are with each pair of verdicts: whether the first rater passes it, and the second."""


def share_agreed(pairs: VerdictPairs) -> Fraction:
    return Fraction(pairs[True, True] + pairs[False, False], pairs.total())


def cohens_kappa(pairs: VerdictPairs) -> float | None:
    """Cohen's kappa between two raters; None if both give one and the same verdict throughout."""
    first_passes = Fraction(pairs[True, True] + pairs[True, False], pairs.total())
    second_passes = Fraction(pairs[True, True] + pairs[False, True], pairs.total())
    by_chance = first_passes * second_passes + (1 - first_passes) * (1 - second_passes)
    if by_chance == 1:
        return None
    return float((share_agreed(pairs) - by_chance) / (1 - by_chance))


def krippendorffs_alpha(
    items: Iterable[Sequence[Label]], distance: Callable[[Label, Label], Fraction | int]
) -> float | None:
    """Krippendorff's alpha over the items that have two labels or more; None if all their labels are equal."""

    def disagreement(labels: Counter[Label]) -> Fraction:
        """The sum of the distances over every pair of labels."""
        return Fraction(sum(distance(a, b) * labels[a] * labels[b] for a, b in combinations(labels, 2)))

    labels_by_item = [Counter(labels) for labels in items if len(labels) > 1]
    all_labels: Counter[Label] = Counter()
    for labels in labels_by_item:
        all_labels.update(labels)
    by_chance = disagreement(all_labels)
    if not by_chance:
        return None
    observed = sum(disagreement(labels) / (labels.total() - 1) for labels in labels_by_item)
    return float(1 - (all_labels.total() - 1) * observed / by_chance)


def nominal_distance(a: Hashable, b: Hashable) -> int:
    """The distance between verdicts, which are either the same or not."""
    return 0 if a == b else 1


def squared_distance(a: Fraction, b: Fraction) -> Fraction:
    """The distance between scores."""
    return (a - b) ** 2
