"""Applying a source's own rule for passing a trial. Counting cases and writing back share it."""

from collections.abc import Collection, Mapping
from fractions import Fraction
from typing import NamedTuple

from rehear.model.records import Rollup


class Rolled(NamedTuple):
    passes: bool
    score: Fraction


def roll_up(rule: Rollup, sides: Mapping[str, bool], changed: Collection[str] = ()) -> Rolled:
    """A leaf keeps the judge's score, unless it has none or its side was changed: then it is 1 or 0."""
    if rule.check:
        passes = sides.get(rule.check, False)
        return Rolled(passes, Fraction(passes if rule.score is None or rule.check in changed else rule.score))
    rolled = [(roll_up(member, sides, changed), Fraction(member.weight)) for member in rule.members]
    total = sum(weight for _, weight in rolled)
    score = sum(member.score * weight for member, weight in rolled) / total if total else Fraction(0)
    if rule.threshold is not None:
        return Rolled(score >= Fraction(rule.threshold), Fraction(score))
    return Rolled(all(member.passes for member, weight in rolled if weight), Fraction(score))
