"""A run at one moment of its review, and its queue."""

import hashlib
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

from rehear.model.ledger import Draw
from rehear.model.policy import Where
from rehear.review.answers import Answers
from rehear.review.bitsets import Mask, as_bytes, has, mask_of, without
from rehear.review.judged_run import Sheet
from rehear.review.order import Order
from rehear.review.resolve import Resolution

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


def _selected(sheet: Sheet, groups: tuple[Where, ...]) -> Mask:
    slots = 0
    for where in groups:
        slots |= sheet.select(where).slots
    return slots


def _contested(sheet: Sheet, draw: Draw) -> Mask:
    found = (sheet.find(*place) for place in draw.contested)
    return mask_of(slot for slot in found if slot is not None)


@dataclass(frozen=True, eq=False)
class Frame:
    """What a sample is drawn from."""

    passes: Mask
    fails: Mask
    certain: Mask
    """Taken out beforehand, to be reviewed in full."""
    digest: str

    @classmethod
    def of(cls, sheet: Sheet, draw: Draw) -> Self:
        judged = without(sheet.passes | sheet.fails, sheet.trusted)
        suspects = sheet.suspects if draw.suspects == "before" else 0
        certain = judged & (_selected(sheet, draw.certain) | suspects | _contested(sheet, draw))
        passes, fails = without(sheet.passes & judged, certain), without(sheet.fails & judged, certain)
        digest = hashlib.sha256(sheet.index.digest.encode() + as_bytes(passes) + b"/" + as_bytes(fails))
        return cls(passes, fails, certain, digest.hexdigest()[:32])


@dataclass(frozen=True, eq=False)
class Plan:
    """What is to be reviewed, whatever people answer."""

    draw: Draw
    order: Order
    frame: Frame
    sample: Mask
    """The passes and fails that the draw reaches."""
    groups: dict[str, Mask]

    @property
    def is_fixed(self) -> bool:
        """Whether the sample's size was set in advance, for this very population."""
        return self.draw.population == self.frame.digest

    @classmethod
    def of(cls, sheet: Sheet, draw: Draw, order: Order, frame: Frame, passes: int) -> Self:
        contested = _contested(sheet, draw)
        # A spot-check spends its budget on what can be estimated.
        in_full = draw.fails is None
        fails = frame.fails if draw.fails is None else order.first(frame.fails, draw.fails)
        sample = order.first(frame.passes, passes)
        rules = sheet.policy.review
        required = without(_selected(sheet, (*draw.certain, *rules.always)), sheet.trusted)
        suspects = (
            without(sheet.suspects, sheet.trusted) if (rules.suspects and in_full) or draw.suspects != "no" else 0
        )
        groups = {
            "fail": fails | without(sheet.fails & frame.certain, contested) * in_full,
            "no_answer": sheet.unanswered * in_full,
            "sample": sample,
            "contested": contested if draw.contested_size is None else order.first(contested, draw.contested_size),
            "policy": required * in_full,
            "suspect": suspects,
        }
        return cls(draw, order, frame, sample | fails, groups)


@dataclass(frozen=True, eq=False)
class RunState:
    sheet: Sheet
    plan: Plan
    answers: Answers = field(default_factory=Answers)
    slip: Mask = 0
    """The scores behind a failed regression gate."""

    @property
    def name(self) -> str:
        return self.sheet.run.name

    @cached_property
    def passes(self) -> Mask:
        """Final passes: a person's answer where there is one, else the judge's."""
        return without(self.sheet.passes, self.answers.failed) | self.answers.passed

    @cached_property
    def fails(self) -> Mask:
        return without(self.sheet.fails, self.answers.passed) | self.answers.failed

    @cached_property
    def unknown(self) -> Mask:
        return without(self.sheet.unanswered, self.answers.settled)

    @cached_property
    def overturned(self) -> Mask:
        return self.sheet.passes & self.answers.failed | self.sheet.fails & self.answers.passed

    @cached_property
    def confirmed(self) -> Mask:
        return self.sheet.passes & self.answers.passed | self.sheet.fails & self.answers.failed

    def value(self, slot: int) -> str | None:
        """A judgement's final value."""
        given, reading = self.answers.at(slot).value, self.sheet.reading(slot)
        return given or (None if reading.passes is None else reading.value)

    @cached_property
    def groups(self) -> dict[str, Mask]:
        """The queue, decided or not. A judgement is in the first group that wants it, or else disputed."""
        taken, groups = self.answers.disputed, {}
        for why, slots in (*self.plan.groups.items(), ("slip", self.slip)):
            if slots:
                groups[why] = without(slots, taken)
                taken |= slots
        groups["disputed"] = self.answers.disputed
        return {why: slots for why, slots in groups.items() if slots}

    @cached_property
    def queued(self) -> Mask:
        slots = 0
        for group in self.groups.values():
            slots |= group
        return slots

    @cached_property
    def open(self) -> Mask:
        return without(self.queued, self.answers.settled)

    @property
    def is_partial(self) -> bool:
        """Whether a spot-check has left fails or no-answers that a full review would look at."""
        due = without(self.sheet.fails | self.sheet.unanswered, self.sheet.trusted | self.answers.settled)
        return self.plan.draw.fails is not None and bool(due)

    @property
    def is_unfinished(self) -> bool:
        return bool(self.open) or self.is_partial

    def why(self, slot: int) -> str | None:
        return next((why for why, slots in self.groups.items() if has(slots, slot)), None)

    def unreviewed(self) -> "RunState":
        """The run as the judge left it."""
        return self.sheet.remember(("unreviewed", self.plan), lambda: RunState(self.sheet, self.plan))

    def supposing(self, values: dict[int, str]) -> "RunState":
        changes = {slot: Resolution("settled", value) for slot, value in values.items()}
        return replace(self, answers=self.answers.updated(changes, self.sheet))
