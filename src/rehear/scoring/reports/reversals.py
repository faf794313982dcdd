"""Answers that a person gave, and later changed or took back, so that a run looks better."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from itertools import pairwise
from typing import NamedTuple

from rehear.model.ledger import Decision, Place
from rehear.model.scale import Scale
from rehear.review.bitsets import has
from rehear.review.resolve import not_undone
from rehear.review.run_state import RunState
from rehear.scoring.reports.people import DecisionsBySlot

_A_MOMENT = timedelta(minutes=1)


class Reversal(NamedTuple):
    place: Place
    answer: Decision
    """The least favourable answer that was given up."""
    is_slip: bool
    """It was undone at once, before its reviewer did anything else."""


def reversals(state: RunState, ledger: DecisionsBySlot, *, favours_high: bool) -> list[Reversal]:
    """Return the reversals in a run's favour. A baseline is favourable when it is low."""
    slips = _slips([decision for decisions in ledger.values() for decision in decisions])
    found = []
    for slot in sorted(ledger):
        if len(ledger[slot]) < 2 or not has(state.judged_run.slots, slot):
            continue
        scale, live = state.judged_run.scale(slot), state.answers.resolution(slot).live
        given_up = [*_given_up(ledger[slot], live), *_overruled(ledger[slot], live, scale)]
        against = [answer for answer in given_up if is_against(answer.value, state.value(slot), scale, favours_high)]
        if against:
            in_earnest = [answer for answer in against if answer.id not in slips]
            worst = least_favourable(in_earnest or against, scale, favours_high)
            found.append(Reversal(state.judged_run.place(slot), worst, is_slip=not in_earnest))
    return found


def is_against(value: str | None, final: str | None, scale: Scale, favours_high: bool) -> bool:
    """Tell whether a value is less favourable than the final one."""
    if value is None or final is None or scale.passes(value) is None:
        return False
    return scale.merit(value) < scale.merit(final) if favours_high else scale.merit(value) > scale.merit(final)


def least_favourable(answers: Sequence[Decision], scale: Scale, favours_high: bool) -> Decision:
    pick = min if favours_high else max
    return pick(sorted(answers, key=lambda answer: answer.time), key=lambda answer: scale.merit(answer.value or ""))


def _given_up(decisions: Sequence[Decision], live: Sequence[Decision]) -> list[Decision]:
    """Return the answers that their own reviewer undid or replaced, other than by settling a dispute."""
    ended = {(old, made.reviewer) for made in decisions if not made.adjudicates for old in made.replaces}
    # An adjudicator who changes their own ruling reverses it too.
    rulings = {made.id for made in decisions if made.adjudicates}
    ended |= {(old, made.reviewer) for made in decisions for old in made.replaces if old in rulings}
    return [made for made in decisions if (made.id, made.reviewer) in ended and made.value and made not in live]


def _overruled(decisions: Sequence[Decision], live: Sequence[Decision], scale: Scale) -> list[Decision]:
    """Return the answers that an adjudicator set aside although nobody disputed them."""
    answers = [made for made in not_undone(decisions) if made.action != "note" and not made.adjudicates]
    is_disputed = len({scale.passes(made.value) for made in answers}) > 1
    is_adjudicated = any(made.adjudicates for made in live)
    return [made for made in answers if made not in live] if is_adjudicated and not is_disputed else []


def _slips(decisions: list[Decision]) -> set[str]:
    """Return the ids of the answers whose reviewer's very next step, a moment later, was to undo them."""
    by_reviewer: dict[str, dict[str, Decision]] = {}
    for decision in decisions:
        by_reviewer.setdefault(decision.reviewer, {})[decision.id] = decision
    slips = set()
    for own in by_reviewer.values():
        for first, second in pairwise(sorted(own.values(), key=lambda decision: decision.time)):
            if second.action == "retract" and first.id in second.replaces and _are_close(first, second):
                slips.add(first.id)
    return slips


def _are_close(first: Decision, second: Decision) -> bool:
    try:
        return datetime.fromisoformat(second.time) - datetime.fromisoformat(first.time) <= _A_MOMENT
    except (ValueError, TypeError):
        return False
