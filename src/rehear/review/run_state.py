"""A run at one moment of its review, and its queue."""

import hashlib
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from rehear.model.ledger import Draw
from rehear.model.policy import Where
from rehear.review.answers import Answers
from rehear.review.bitsets import BitSet, as_bytes, bitset_of, has, without
from rehear.review.judged_run import JudgedRun
from rehear.review.order import SampleOrder
from rehear.review.resolve import Resolution
from rehear.review.run_cache import cached_per_run

GROUPS = {
    "fail": "Fails",
    "no_answer": "No answer",
    "sample": "Sampled passes",
    "contested": "Contested",
    "policy": "Required by policy",
    "suspect": "Suspects",
    "slip": "Behind a slip",
    "disputed": "Disputed",
}
"""Why a judgement is queued, in review order, and the title of each group."""


def _selected(judged_run: JudgedRun, groups: tuple[Where, ...]) -> BitSet:
    slots = 0
    for where in groups:
        slots |= judged_run.select(where).slots
    return slots


def _contested(judged_run: JudgedRun, draw: Draw) -> BitSet:
    found = (judged_run.find(*place) for place in draw.contested)
    return bitset_of(slot for slot in found if slot is not None)


@dataclass(frozen=True, eq=False)
class SamplingFrame:
    """What a sample is drawn from."""

    passes: BitSet
    fails: BitSet
    certain: BitSet
    """Taken out beforehand, to be reviewed in full."""
    digest: str

    @classmethod
    def of(cls, judged_run: JudgedRun, draw: Draw) -> Self:
        judged = without(judged_run.passes | judged_run.fails, judged_run.trusted)
        suspects = judged_run.suspects if draw.suspects == "before" else 0
        certain = judged & (_selected(judged_run, draw.certain) | suspects | _contested(judged_run, draw))
        passes, fails = without(judged_run.passes & judged, certain), without(judged_run.fails & judged, certain)
        digest = hashlib.sha256(judged_run.index.digest.encode() + as_bytes(passes) + b"/" + as_bytes(fails))
        return cls(passes, fails, certain, digest.hexdigest()[:32])


@dataclass(frozen=True, eq=False)
class ReviewPlan:
    """What is to be reviewed, whatever people answer."""

    draw: Draw
    order: SampleOrder
    frame: SamplingFrame
    sample: BitSet
    """The passes and fails that the draw reaches."""
    groups: dict[str, BitSet]

    @property
    def is_fixed(self) -> bool:
        """Whether the sample's size was set in advance, for this very population."""
        return self.draw.population == self.frame.digest

    @classmethod
    def of(cls, judged_run: JudgedRun, draw: Draw, order: SampleOrder, frame: SamplingFrame, passes: int) -> Self:
        contested = _contested(judged_run, draw)
        # A spot-check spends its budget on what can be estimated.
        in_full = draw.fails is None
        fails = frame.fails if draw.fails is None else order.first(frame.fails, draw.fails)
        sample = order.first(frame.passes, passes)
        rules = judged_run.policy.review
        required = without(_selected(judged_run, (*draw.certain, *rules.always)), judged_run.trusted)
        suspects = (
            without(judged_run.suspects, judged_run.trusted)
            if (rules.suspects and in_full) or draw.suspects != "no"
            else 0
        )
        groups = {
            "fail": fails | without(judged_run.fails & frame.certain, contested) * in_full,
            "no_answer": judged_run.unanswered * in_full,
            "sample": sample,
            "contested": contested if draw.contested_size is None else order.first(contested, draw.contested_size),
            "policy": required * in_full,
            "suspect": suspects,
        }
        return cls(draw, order, frame, sample | fails, groups)


@dataclass(frozen=True, eq=False)
class RunState:
    judged_run: JudgedRun
    plan: ReviewPlan
    answers: Answers = field(default_factory=Answers)
    slip: BitSet = 0
    """The scores behind a failed regression gate."""

    @property
    def name(self) -> str:
        return self.judged_run.run.name

    @cached_property
    def passes(self) -> BitSet:
        """Final passes: a person's answer where there is one, else the judge's."""
        return without(self.judged_run.passes, self.answers.failed) | self.answers.passed

    @cached_property
    def fails(self) -> BitSet:
        return without(self.judged_run.fails, self.answers.passed) | self.answers.failed

    @cached_property
    def unknown(self) -> BitSet:
        return without(self.judged_run.unanswered, self.answers.decided)

    @cached_property
    def overturned(self) -> BitSet:
        return self.judged_run.passes & self.answers.failed | self.judged_run.fails & self.answers.passed

    @cached_property
    def confirmed(self) -> BitSet:
        return self.judged_run.passes & self.answers.passed | self.judged_run.fails & self.answers.failed

    def value(self, slot: int) -> str | None:
        """A judgement's final value."""
        given, judge_value = self.answers.at(slot).value, self.judged_run.judge_value(slot)
        return given or (None if judge_value.passes is None else judge_value.value)

    @cached_property
    def groups(self) -> dict[str, BitSet]:
        """The queue, decided or not. A judgement is in the first group that wants it, or else disputed."""
        taken, groups = self.answers.disputed, {}
        for why, slots in (*self.plan.groups.items(), ("slip", self.slip)):
            if slots:
                groups[why] = without(slots, taken)
                taken |= slots
        groups["disputed"] = self.answers.disputed
        return {why: slots for why, slots in groups.items() if slots}

    @cached_property
    def queued(self) -> BitSet:
        slots = 0
        for group in self.groups.values():
            slots |= group
        return slots

    @cached_property
    def open(self) -> BitSet:
        return without(self.queued, self.answers.decided)

    @property
    def is_partial(self) -> bool:
        """Whether a spot-check has left fails or no-answers that a full review would look at."""
        due = without(
            self.judged_run.fails | self.judged_run.unanswered, self.judged_run.trusted | self.answers.decided
        )
        return self.plan.draw.fails is not None and bool(due)

    @property
    def is_unfinished(self) -> bool:
        return bool(self.open) or self.is_partial

    def why(self, slot: int) -> str | None:
        return next((why for why, slots in self.groups.items() if has(slots, slot)), None)

    def unreviewed(self) -> "RunState":
        """The run as the judge left it."""
        return _unreviewed(self.judged_run, self.plan)

    def supposing(self, values: dict[int, str]) -> "RunState":
        changes = {slot: Resolution("decided", value) for slot, value in values.items()}
        return replace(self, answers=self.answers.updated(changes, self.judged_run))


@cached_per_run
def _unreviewed(judged_run: JudgedRun, plan: ReviewPlan) -> RunState:
    return RunState(judged_run, plan)
