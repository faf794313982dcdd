"""A run as its vendor tells it: the judge's values, with the vendor's overrides in their place."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from rehear.model.claims import ABOUT_A_CASE, EXCLUDED_NOTE, Claim
from rehear.model.scale import FAIL, PASS
from rehear.model.strays import PUBLISHED
from rehear.review.bitsets import BitSet, bitset_of, slots_of
from rehear.review.judged_run import JudgedRun
from rehear.review.run_state import RunState
from rehear.scoring.means import scored_slots


def named_slots(judged_run: JudgedRun, claim: Claim) -> BitSet:
    """The judgements of the case that a claim names, on its repeat and check if it names those too."""
    slots = judged_run.named(claim.case, claim.repeat)
    return bitset_of(slot for slot in slots if not claim.check or judged_run.check(slot).name == claim.check)


def claims_a_pass(judged_run: JudgedRun, claim: Claim, slots: BitSet) -> bool:
    """Whether a claim about a case says that its judgements pass. A score of the vendor's own may not."""
    if claim.kind == "dismissed" and claim.value and slots:
        return judged_run.scale(slots.bit_length() - 1).passes(claim.value) is not False
    return claim.kind == "dismissed"


@dataclass(frozen=True)
class Account:
    """A run's claims, beside the buyer's review of it."""

    reviewed: RunState
    claims: Sequence[Claim]

    @cached_property
    def overrides(self) -> dict[int, str]:
        """The vendor's value for each judgement on which it differs from the judge."""
        judged_run = self.reviewed.judged_run
        values = {}
        for claim in self.claims:
            slots = named_slots(judged_run, claim) if claim.kind in ABOUT_A_CASE else 0
            if claim.kind == "failure" and slots and not slots & judged_run.fails:
                # One fail is enough to fail a case, and the claim does not say which it is.
                values[slots.bit_length() - 1] = FAIL
            elif claim.kind == "dismissed":
                for slot in slots_of(slots):
                    if judged_run.scale(slot).passes(claim.value) is not None:
                        values[slot] = claim.value
                    elif not judged_run.judge_value(slot).passes:
                        values[slot] = PASS
        return values

    @cached_property
    def as_told(self) -> RunState:
        """The run with the overrides counted, and none of the buyer's decisions."""
        return self.reviewed.unreviewed().supposing(self.overrides)

    @property
    def gives_every_side(self) -> bool:
        """Whether `as_told` passes what the vendor does. A published result lists nothing of its excluded tests."""
        return not any(note.startswith(EXCLUDED_NOTE) for note in self.reviewed.judged_run.run.notes)

    @cached_property
    def gives_every_score(self) -> bool:
        """Whether `as_told` has the vendor's scores too, and not just their side of the pass line."""
        judged_run = self.reviewed.judged_run
        if judged_run.run.source_id == PUBLISHED:
            return False
        without_score = bitset_of(slot for slot, value in self.overrides.items() if value in (PASS, FAIL))
        return not without_score & scored_slots(judged_run)
