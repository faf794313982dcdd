"""From a review in progress to its strata, so that no rate is taken over the reviewed items alone."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from rehear.review.bitsets import Mask, without
from rehear.review.run_state import RunState
from rehear.scoring.estimators.intervals import Interval, Stratum
from rehear.scoring.estimators.rates import Rates, rates_of


class Part(NamedTuple):
    """A stratum's judgements, and those of them that are its sample."""

    slots: Mask
    sample: Mask
    exact: bool


def parts(state: RunState, slots: Mask) -> Iterator[Part]:
    """Split judgements the way they were drawn: passes, fails, those taken out for certain, and no-answers."""
    sheet, plan, frame = state.sheet, state.plan, state.plan.frame
    seen = state.answers.settled | state.answers.disputed
    certain = frame.certain & slots
    for drawn_from in (
        frame.passes,
        frame.fails,
        certain & sheet.passes,
        certain & sheet.fails,
        sheet.unanswered,
    ):
        if not (members := drawn_from & slots):
            continue
        drawn = members & plan.sample
        if members & seen == members:
            yield Part(members, members, True)
        elif plan.is_fixed and drawn and drawn & seen == drawn:
            yield Part(members, drawn, True)
        else:
            yield Part(members, plan.order.prefix(members, seen), False)


def strata(state: RunState, slots: Mask, wrong: Mask) -> list[Stratum]:
    """The strata of some judgements, where `wrong` marks the answers that contradict their verdict."""
    answers, found = state.answers, []
    for part in parts(state, slots):
        rest = part.slots ^ part.sample
        known_wrong = (rest & wrong).bit_count()
        found.append(
            Stratum(
                size=part.slots.bit_count(),
                sampled=part.sample.bit_count(),
                wrong=(part.sample & wrong).bit_count(),
                skipped=(part.sample & answers.disputed).bit_count(),
                known_wrong=known_wrong,
                known_right=(rest & answers.settled).bit_count() - known_wrong,
                known_skipped=(rest & answers.disputed).bit_count(),
                exact=part.exact,
            )
        )
    return found


def audit(state: RunState, passes: Mask, fails: Mask) -> Rates:
    """How far a judge with these passes and fails agrees with people. It need not be the judge sampled on."""
    return rates_of(strata(state, passes, state.answers.failed), strata(state, fails, state.answers.passed))


@dataclass(frozen=True)
class PassRate(Interval):
    judge: float | None = None
    final: float | None = None


def share(part: Mask, rest: Mask) -> float | None:
    return part.bit_count() / (part | rest).bit_count() if part | rest else None


def pass_rate(state: RunState, slots: Mask, rates: Rates) -> PassRate:
    sheet = state.sheet
    outside = slots & (sheet.unanswered | sheet.trusted)
    corrected = rates.pass_rate(
        (outside & state.passes).bit_count(),
        (outside & state.fails).bit_count(),
        (outside & state.unknown).bit_count(),
    )
    return PassRate(
        corrected.estimate,
        corrected.low,
        corrected.high,
        judge=share(sheet.passes & slots, sheet.fails & slots),
        final=share(state.passes & slots, state.fails & slots),
    )


def unseen(state: RunState, slots: Mask) -> Mask:
    return without(slots, state.answers.settled | state.sheet.trusted)
