"""The judgements on which people disagreed, whether or not that has been settled since."""

from collections.abc import Sequence
from typing import NamedTuple

from rehear.model.ledger import Decision, Place
from rehear.review.bitsets import Members
from rehear.review.resolve import agree, not_undone
from rehear.review.run_state import RunState
from rehear.scoring.reports.people import DecisionsBySlot


class Dispute(NamedTuple):
    """Two or more people's answers to one judgement, where they differ or one was unsure."""

    slot: int
    place: Place
    sides: tuple[Decision, ...]
    """Every answer that was not undone, oldest first, but those that settled it."""
    settled_by: tuple[Decision, ...]
    """The adjudications that stand. There are none if it is open, or if a party came round."""
    value: str | None
    """The value that counts. None while it is open."""

    @property
    def settling_parties(self) -> list[str]:
        """Those who settled it, and had taken a side in it."""
        return sorted({answer.reviewer for answer in self.settled_by} & {answer.reviewer for answer in self.sides})


def disputes_of(state: RunState, ledger: DecisionsBySlot) -> list[Dispute]:
    """Return a run's disputes in the order of its cases. Those about excluded tests are left out."""
    excluded = Members(state.judged_run.excluded)
    disputes = (_dispute(state, slot, ledger[slot]) for slot in sorted(ledger) if slot not in excluded)
    return [dispute for dispute in disputes if dispute]


def _dispute(state: RunState, slot: int, decisions: Sequence[Decision]) -> Dispute | None:
    answers = sorted((made for made in not_undone(decisions) if made.action != "note"), key=lambda made: made.time)
    resolution = state.answers.resolution(slot)
    if resolution.status != "disputed" and not _differ(state, slot, answers):
        return None
    settled_by = tuple(made for made in resolution.live if made.adjudicates and resolution.status == "decided")
    # An adjudicator who only changed their ruling took no side.
    settlers = {made.reviewer for made in settled_by}
    sides = tuple(made for made in answers if not (made.adjudicates and made.reviewer in settlers))
    return Dispute(slot, state.judged_run.place(slot), sides, settled_by, resolution.value)


def _differ(state: RunState, slot: int, answers: list[Decision]) -> bool:
    """Tell whether several people answered, and one was unsure or their values do not agree."""
    if len({answer.reviewer for answer in answers}) < 2:
        return False
    values = [answer.value for answer in answers if answer.value is not None]
    judged_run = state.judged_run
    return len(values) < len(answers) or not agree(values, judged_run.scale(slot), judged_run.policy.review)
