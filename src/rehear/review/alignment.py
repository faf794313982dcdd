"""Two trials of one case set side by side, step by step, and the place where they part.

Two runs of a conversation seldom share a sentence, so the first difference is rarely the one that matters. They part
where the agents first act differently. `Weight` orders what is taken for that.
"""

import re
from collections import Counter
from collections.abc import Iterator
from enum import IntEnum
from typing import Any, NamedTuple

from rehear.model.records import Trial
from rehear.review.matching import best_matches, gaps
from rehear.review.steps import READ_FOR_LIKENESS, Step, json_data, steps_of

_WORK = 40_000
"""How many pairs of steps may be tried: all of them, for two trials of 200 steps."""
_ALIKE = 0.45
"""The share of their words from which two turns may be the same thing in other words."""
_FIGURE = re.compile(r"^ *\d+[.)] |(\b[^\W\d]*+\d\w*)", re.MULTILINE)
"""A word with a digit in it. The number of an item in a list is matched too, and not captured."""
_SENTENCE = re.compile(r"[A-Z][^\s]*(?: [^\s{}=;|<>]+){5,}[.!?]")
_DENIALS = frozenset(["cannot", "never", "no", "not", "t", "unable"])
"""The `t` is that of "can't" and "don't"."""


class Weight(IntEnum):
    """How much the difference within a pair matters."""

    SAME = 0
    WORDING = 1
    """The same thing in other words, as far as counting words can tell."""
    REORDERED = 2
    """A look-up that the other trial makes at another time."""
    INPUT = 3
    """What the agent was told differs, or what it thought."""
    REPLY = 4
    """What the agent said differs. Where no tool is called, files and the ending count as that too."""
    FREE_TEXT = 5
    """The same act with other sentences in its arguments, such as the summary that goes with a transfer."""
    LOOK_UP = 6
    OUTCOME = 7
    """A file differs, or the result of the same call, or how the trial ended."""
    ATTEMPT = 8
    """An act that was answered with an error, or that the other trial does at another time."""
    ACT = 9


class Pair(NamedTuple):
    """A step of each trial, or of only one."""

    own: Step | None
    other: Step | None
    weight: Weight

    @property
    def steps(self) -> list[Step]:
        return [step for step in (self.own, self.other) if step]

    @property
    def differs(self) -> bool:
        """Whether it differs in more than wording or order."""
        return self.weight > Weight.REORDERED


class Alignment(NamedTuple):
    pairs: list[Pair]
    parting: int | None
    """The position in `pairs` of the first of the differences that matter most. None if there is no difference."""

    @property
    def parting_turn(self) -> int | None:
        """The number of the first trial's message at the parting. None if they part after the messages, or nowhere.

        Where only the other trial has a step, it is what this agent did instead. That is its next step, except between
        two replies: there it is the earlier, as the later is often a goodbye.
        """
        if self.parting is None or not self.pairs[self.parting].steps[0].turn:
            return None
        if own := self.pairs[self.parting].own:
            return own.turn
        before, after = (
            [pair.own for pair in pairs if pair.own and _is_agents(pair.own)]
            for pairs in (self.pairs[: self.parting], self.pairs[self.parting :])
        )
        if after and (after[0].kind == "call" or not before or before[-1].kind == "call"):
            return after[0].turn
        return before[-1].turn if before else None

    def is_minor(self, pair: Pair) -> bool:
        """Return whether a pair is beside the point: where the trials part in what is done, talk and look-ups are."""
        if not pair.differs or self.parting is None:
            return True
        parting = self.pairs[self.parting]
        return pair is not parting and pair.weight < Weight.OUTCOME and parting.weight > Weight.REPLY


def align(own: Trial, other: Trial) -> Alignment:
    """Return every step of two trials, each in its order, with those that correspond in one pair."""
    own_steps, other_steps = steps_of(own), steps_of(other)
    weigher = _Weigher(own_steps, other_steps)
    pairs = [Pair(mine, theirs, weigher.weight(mine, theirs)) for mine, theirs in _paired(own_steps, other_steps)]
    weights = [pair.weight for pair in pairs]
    heaviest = max(weights, default=Weight.SAME)
    return Alignment(pairs, weights.index(heaviest) if heaviest else None)


def _paired(own: list[Step], other: list[Step]) -> Iterator[tuple[Step | None, Step | None]]:
    matches = best_matches(own, other, _worth, lambda step: step.key, _WORK)
    for only_own, only_other, match in gaps(matches, len(own), len(other)):
        yield from ((own[at], None) for at in only_own)
        yield from ((None, other[at]) for at in only_other)
        if match:
            yield own[match[0]], other[match[1]]


def _worth(own: Step, other: Step) -> float:
    """Return what it is worth to set two steps side by side. Acts count for most, so that talk falls in around them."""
    if own.sort != other.sort:
        return 0
    likeness = 1.5 if own.key == other.key else own.likeness(other)
    if own.kind in ("said", "thought"):
        return 0.1 + 2 * likeness**2
    if own.is_look_up:
        return 0.5 + 2 * likeness**2
    return 5 + 10 * likeness**2 + (0 if own.failed or other.failed else 10)


class _Weigher:
    """Weighs the pairs of two trials, knowing what else each of them does."""

    def __init__(self, own: list[Step], other: list[Step]) -> None:
        self._own_calls = Counter(step.key for step in own if step.kind == "call")
        self._other_calls = Counter(step.key for step in other if step.kind == "call")
        self._has_calls = bool(self._own_calls or self._other_calls)
        self._last_replies = [step for steps in (own, other) for step in list(filter(_is_reply, steps))[-1:]]

    def weight(self, own: Step | None, other: Step | None) -> Weight:
        steps = [step for step in (own, other) if step]
        if own and other and own.key == other.key:
            return Weight.SAME if own.has_outcome_of(other) else Weight.OUTCOME
        if steps[0].kind in ("file", "ending"):
            return Weight.OUTCOME if self._has_calls else Weight.REPLY
        if steps[0].kind == "call":
            if own and other and own.is_act and _differ_only_in_sentences(json_data(own.text), json_data(other.text)):
                return Weight.FREE_TEXT
            return max(map(self._weight_of_call, steps))
        if own and other and self._is_reworded(own, other):
            return Weight.WORDING
        return Weight.REPLY if _is_reply(steps[0]) else Weight.INPUT

    def _weight_of_call(self, call: Step) -> Weight:
        own_times, other_times = self._own_calls[call.key], self._other_calls[call.key]
        if call.name == "think":
            return Weight.INPUT
        if call.is_look_up:
            return Weight.REORDERED if own_times and other_times else Weight.LOOK_UP
        return Weight.ATTEMPT if call.failed or own_times == other_times else Weight.ACT

    def _is_reworded(self, own: Step, other: Step) -> bool:
        if own.warning != other.warning or max(len(own.text), len(other.text)) > READ_FOR_LIKENESS:
            return False
        # Where words are all that the agent does, or are its answer, one word may be the whole difference.
        if _is_reply(own) and (not self._has_calls or own in self._last_replies or other in self._last_replies):
            return False
        if own.name.startswith(("system", "tool")) or own.likeness(other) < _ALIKE:
            return False
        return _figures(own) == _figures(other) and _denies(own) == _denies(other)


def _differ_only_in_sentences(own: Any, other: Any) -> bool:
    """Return whether two calls' arguments are the same apart from sentences."""
    if not isinstance(own, dict) or not isinstance(other, dict) or own.keys() != other.keys():
        return False
    differing = [value for key in own if own[key] != other[key] for value in (own[key], other[key])]
    return bool(differing) and all(isinstance(value, str) and _SENTENCE.match(value) for value in differing)


def _figures(step: Step) -> set[str]:
    """Return a step's numbers, dates and ids."""
    return set(_FIGURE.findall(step.text)) - {""}


def _denies(step: Step) -> bool:
    return not _DENIALS.isdisjoint(step.words)


def _is_reply(step: Step) -> bool:
    return step.kind == "said" and step.name.startswith("assistant")


def _is_agents(step: Step) -> bool:
    return step.kind == "call" or _is_reply(step)
