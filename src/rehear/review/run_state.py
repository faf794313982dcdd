"""A run at one moment of its review, and its queue."""

import hashlib
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from operator import or_
from typing import Self

from rehear.model.ledger import Draw
from rehear.model.policy import Where
from rehear.review.answers import Answers
from rehear.review.audit.auditor import AuditStatus
from rehear.review.bitsets import BitSet, as_bytes, bitset_of, has, without
from rehear.review.judged_run import JudgedRun
from rehear.review.order import SampleOrder
from rehear.review.resolve import Resolution
from rehear.review.run_cache import cached_per_run
from rehear.review.ungraded import ungraded

GROUPS = {
    "audit": "To settle it",
    "fail": "Fails",
    "no_answer": "No answer",
    "ungraded": "To label",
    "sample": "Sampled passes",
    "contested": "Contested",
    "policy": "Required by policy",
    "suspect": "Suspects",
    "slip": "Behind a slip",
    "disputed": "Disputed",
}
"""Why a judgement is queued, in review order, and the title of each group."""

_DIGEST_LENGTH = 32


def _selected(judged_run: JudgedRun, selections: tuple[Where, ...]) -> BitSet:
    """The judgements that are in any of the selections."""
    slots = 0
    for where in selections:
        slots |= judged_run.select(where).slots
    return slots


def _contested(judged_run: JudgedRun, draw: Draw) -> BitSet:
    """The fails that the run's maker disputes, as far as the run still has them."""
    slots = (judged_run.find(case, repeat, check) for case, repeat, check in draw.contested)
    return without(bitset_of(slot for slot in slots if slot is not None), judged_run.excluded)


@dataclass(frozen=True, eq=False)
class SamplingFrame:
    """What a sample is drawn from: the judge's passes and fails, less those that are trusted or certain."""

    passes: BitSet
    fails: BitSet
    certain: BitSet
    """Taken out beforehand, to be reviewed in full."""
    digest: str
    """Stored with a draw, to tell later whether the frame is still the one that it was drawn from."""

    @classmethod
    def of(cls, judged_run: JudgedRun, draw: Draw) -> Self:
        reviewable = without(judged_run.passes | judged_run.fails, judged_run.trusted)
        taken_out = _selected(judged_run, draw.certain) | _contested(judged_run, draw)
        if draw.suspects == "before":
            taken_out |= judged_run.suspects
        certain = reviewable & taken_out
        passes = without(judged_run.passes & reviewable, certain)
        fails = without(judged_run.fails & reviewable, certain)
        digest = hashlib.sha256(judged_run.index.digest.encode() + as_bytes(passes) + b"/" + as_bytes(fails))
        return cls(passes=passes, fails=fails, certain=certain, digest=digest.hexdigest()[:_DIGEST_LENGTH])


@dataclass(frozen=True, eq=False)
class ReviewPlan:
    """What is to be reviewed, whatever people answer."""

    draw: Draw
    order: SampleOrder
    frame: SamplingFrame
    sample: BitSet
    """The passes and fails that the draw reaches."""
    groups: dict[str, BitSet]
    """The judgements wanted for each reason in `GROUPS`, in review order. They may overlap."""

    @property
    def is_fixed(self) -> bool:
        """Whether the sample's size was set in advance, for this very population."""
        return self.draw.population == self.frame.digest

    @classmethod
    def of(cls, judged_run: JudgedRun, draw: Draw, order: SampleOrder, frame: SamplingFrame, passes: int) -> Self:
        """Plan a review that samples so many `passes` of the frame."""
        rules = judged_run.policy.review
        sampled_passes = order.first(frame.passes, passes)
        sampled_fails = frame.fails if draw.fails is None else order.first(frame.fails, draw.fails)
        contested = _contested(judged_run, draw)
        suspects = without(judged_run.suspects, judged_run.trusted)
        groups = {
            "fail": sampled_fails,
            "no_answer": 0,
            "ungraded": ungraded(judged_run),
            "sample": sampled_passes,
            "contested": contested if draw.contested_size is None else order.first(contested, draw.contested_size),
            "policy": 0,
            "suspect": 0 if draw.suspects == "no" else suspects,
        }
        # A spot-check, which only samples the fails, spends its budget on what can be estimated.
        is_full_review = draw.fails is None
        if is_full_review:
            groups["fail"] |= without(judged_run.fails & frame.certain, contested)
            groups["no_answer"] = without(judged_run.unanswered, ungraded(judged_run))
            groups["policy"] = without(_selected(judged_run, (*draw.certain, *rules.always)), judged_run.trusted)
            if rules.suspects:
                groups["suspect"] = suspects
        return cls(draw=draw, order=order, frame=frame, sample=sampled_passes | sampled_fails, groups=groups)


@dataclass(frozen=True, eq=False)
class RunState:
    """A run, its plan, and people's answers so far. It never changes: a decision makes a new state."""

    judged_run: JudgedRun
    plan: ReviewPlan
    answers: Answers = field(default_factory=Answers)
    slip: BitSet = 0
    """The scores behind a failed regression gate."""
    audits: tuple[AuditStatus, ...] = ()
    """Every audit that asks for some of its judgements: of its own gates, of another run's, or of a comparison."""

    @property
    def name(self) -> str:
        return self.judged_run.run.name

    @cached_property
    def audit(self) -> AuditStatus | None:
        """The audit of the run's own gates, if somebody has asked for one."""
        return next((audit for audit in self.audits if audit.run == self.name and not audit.against), None)

    @cached_property
    def passes(self) -> BitSet:
        """The final passes: by people's answer where there is one, else by the judge's."""
        return without(self.judged_run.passes, self.answers.failed) | self.answers.passed

    @cached_property
    def fails(self) -> BitSet:
        """The final fails."""
        return without(self.judged_run.fails, self.answers.passed) | self.answers.failed

    @cached_property
    def unknown(self) -> BitSet:
        """The judgements with no final value: the judge gave no answer, and nobody has decided them."""
        return without(self.judged_run.unanswered, self.answers.decided)

    @cached_property
    def unlabelled(self) -> BitSet:
        """The unknown judgements that no judge has been asked about."""
        return self.unknown & ungraded(self.judged_run)

    @cached_property
    def overturned(self) -> BitSet:
        """The judgements that people put on the other side of the pass line than the judge did."""
        return (self.judged_run.passes & self.answers.failed) | (self.judged_run.fails & self.answers.passed)

    @cached_property
    def confirmed(self) -> BitSet:
        """The judgements that people put on the same side of the pass line as the judge did."""
        return (self.judged_run.passes & self.answers.passed) | (self.judged_run.fails & self.answers.failed)

    @cached_property
    def changed_values(self) -> dict[int, str]:
        """People's value for each judgement where it is not the judge's."""
        judge_value = self.judged_run.judge_value
        return {
            slot: resolution.value
            for slot, resolution in self.answers.resolutions.items()
            if resolution.value is not None and resolution.value != judge_value(slot).value
        }

    def value(self, slot: int) -> str | None:
        """A judgement's final value: people's if they have decided it, else the judge's."""
        return self.answers.resolution(slot).value or self.judged_run.value(slot)

    @cached_property
    def groups(self) -> dict[str, BitSet]:
        """The queue, decided or not, by the keys of `GROUPS`. Empty groups are left out.

        A disputed judgement is in `disputed` alone. Any other is in the first group that wants it.
        """
        audited = reduce(or_, (audit.queues.get(self.name, 0) for audit in self.audits), 0)
        wanted = {"audit": audited, **self.plan.groups, "slip": self.slip}
        taken = self.answers.disputed
        groups = {}
        for why, slots in wanted.items():
            if slots:
                groups[why] = without(slots, taken)
                taken |= slots
        groups["disputed"] = self.answers.disputed
        return {why: slots for why, slots in groups.items() if slots}

    @cached_property
    def queued(self) -> BitSet:
        """Every judgement of the queue, decided or not."""
        slots = 0
        for group in self.groups.values():
            slots |= group
        return slots

    @cached_property
    def open(self) -> BitSet:
        """The queued judgements that are not decided yet."""
        return without(self.queued, self.answers.decided)

    @property
    def is_partial(self) -> bool:
        """Whether a spot-check has left fails or no-answers that a full review would look at."""
        if self.plan.draw.fails is None:
            return False
        due = self.judged_run.fails | self.judged_run.unanswered
        return bool(without(due, self.judged_run.trusted | self.answers.decided))

    @property
    def is_unfinished(self) -> bool:
        return bool(self.open) or self.is_partial

    @property
    def has_ordered_audit(self) -> bool:
        """Whether audits queue some of it, and all of them are past their first reading."""
        queuing = [audit for audit in self.audits if audit.queues.get(self.name)]
        return bool(queuing) and all(audit.is_started for audit in queuing)

    def in_order(self, why: str | None, slots: BitSet) -> list[int]:
        """Some judgements of one group of the queue, in the order in which they are to be read."""
        if why != "audit":
            return self.plan.order.sorted(slots)
        ordered = []
        for audit in self.audits:
            its_own = slots & audit.queues.get(self.name, 0)
            ordered += audit.sorted(self.judged_run, its_own)
            slots = without(slots, its_own)
        return ordered

    def why(self, slot: int) -> str | None:
        """Why a judgement is queued, as a key of `GROUPS`; None if it is not."""
        return next((why for why, slots in self.groups.items() if has(slots, slot)), None)

    def unreviewed(self) -> "RunState":
        """The run as the judge left it. Each call returns the same object, so what it has cached is kept."""
        return _unreviewed(self.judged_run, self.plan)

    def supposing(self, values: dict[int, str]) -> "RunState":
        """The state that there would be if people decided these slots with these values."""
        changes = {slot: Resolution("decided", value) for slot, value in values.items()}
        return replace(self, answers=self.answers.updated(changes, self.judged_run))


@cached_per_run
def _unreviewed(judged_run: JudgedRun, plan: ReviewPlan) -> RunState:
    return RunState(judged_run, plan)
