"""From a review in progress to its strata, so that no rate is taken over the reviewed items alone."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from rehear.review.bitsets import BitSet, without
from rehear.review.run_state import RunState
from rehear.scoring.estimators.intervals import Interval, Stratum
from rehear.scoring.estimators.rates import Rates, rates_of
from rehear.scoring.run_methods import methods_of


class StratumMembers(NamedTuple):
    """A stratum's judgements, and those of them that are its sample."""

    slots: BitSet
    sample: BitSet
    exact: bool


def stratum_members(state: RunState, slots: BitSet) -> Iterator[StratumMembers]:
    """Split judgements the way they were drawn: passes, fails, those taken out for certain, and no-answers."""
    judged_run, plan, frame = state.judged_run, state.plan, state.plan.frame
    seen = state.answers.decided | state.answers.disputed
    certain = frame.certain & slots
    for drawn_from in (
        frame.passes,
        frame.fails,
        certain & judged_run.passes,
        certain & judged_run.fails,
        judged_run.unanswered,
    ):
        if not (members := drawn_from & slots):
            continue
        drawn = members & plan.sample
        if members & seen == members:
            yield StratumMembers(members, members, True)
        elif plan.is_fixed and drawn and drawn & seen == drawn:
            yield StratumMembers(members, drawn, True)
        else:
            yield StratumMembers(members, plan.order.prefix(members, seen), False)


def strata(state: RunState, slots: BitSet, wrong: BitSet) -> list[Stratum]:
    """The strata of some judgements, where `wrong` marks the answers that contradict their verdict."""
    answers, found = state.answers, []
    for part in stratum_members(state, slots):
        rest = part.slots ^ part.sample
        known_wrong = (rest & wrong).bit_count()
        found.append(
            Stratum(
                size=part.slots.bit_count(),
                sampled=part.sample.bit_count(),
                wrong=(part.sample & wrong).bit_count(),
                skipped=(part.sample & answers.disputed).bit_count(),
                known_wrong=known_wrong,
                known_right=(rest & answers.decided).bit_count() - known_wrong,
                known_skipped=(rest & answers.disputed).bit_count(),
                exact=part.exact,
            )
        )
    return found


def corrected_rates(state: RunState, passes: BitSet, fails: BitSet) -> Rates:
    """How far a judge with these passes and fails agrees with people. It need not be the judge sampled on."""
    return rates_of(
        strata(state, passes, state.answers.failed),
        strata(state, fails, state.answers.passed),
        methods_of(state.judged_run),
    )


@dataclass(frozen=True)
class PassRate(Interval):
    judge: float | None = None
    final: float | None = None


def share(part: BitSet, rest: BitSet) -> float | None:
    return part.bit_count() / (part | rest).bit_count() if part | rest else None


def pass_rate(state: RunState, slots: BitSet, rates: Rates) -> PassRate:
    judged_run = state.judged_run
    outside = slots & (judged_run.unanswered | judged_run.trusted)
    corrected = rates.pass_rate(
        (outside & state.passes).bit_count(),
        (outside & state.fails).bit_count(),
        (outside & state.unknown).bit_count(),
    )
    return PassRate(
        corrected.estimate,
        corrected.low,
        corrected.high,
        judge=share(judged_run.passes & slots, judged_run.fails & slots),
        final=share(state.passes & slots, state.fails & slots),
    )


def unseen(state: RunState, slots: BitSet) -> BitSet:
    return without(slots, state.answers.decided | state.judged_run.trusted)
