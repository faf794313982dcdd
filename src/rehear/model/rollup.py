"""Applying a source's own rule for passing a trial. Counting cases and writing back share it."""

from collections.abc import Collection, Mapping
from fractions import Fraction
from typing import NamedTuple

from rehear.model.records import Rollup


class Rolled(NamedTuple):
    """The outcome of a rule, or of one of its members."""

    passes: bool
    score: Fraction


def roll_up(rule: Rollup, sides: Mapping[str, bool], changed: Collection[str] = ()) -> Rolled:
    """Return whether a trial passes a rule, and its score, given whether each check passes.

    A rule's score is the weighted mean of its members'. It passes if that reaches its threshold or, lacking one, if
    every member with a weight passes. `changed` names the checks that a person moved across the pass line.
    """
    if rule.check:
        return _roll_up_leaf(rule, passes=sides.get(rule.check, False), is_changed=rule.check in changed)
    total_weight = Fraction(0)
    weighted_sum = Fraction(0)
    all_pass = True
    for member in rule.members:
        outcome = roll_up(member, sides, changed)
        weight = Fraction(member.weight)
        total_weight += weight
        weighted_sum += outcome.score * weight
        if weight and not outcome.passes:
            all_pass = False
    score = weighted_sum / total_weight if total_weight else Fraction(0)
    if rule.threshold is None:
        return Rolled(all_pass, score)
    return Rolled(score >= Fraction(rule.threshold), score)


def _roll_up_leaf(leaf: Rollup, *, passes: bool, is_changed: bool) -> Rolled:
    """Return one check's outcome: with the judge's score, unless there is none or it is changed. Then 1 or 0."""
    if leaf.score is None or is_changed:
        return Rolled(passes, Fraction(1 if passes else 0))
    return Rolled(passes, Fraction(leaf.score))
