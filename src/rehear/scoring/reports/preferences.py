"""A run's win rate against its opponent, and how often its judge changed its mind with the order of the answers."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

from rehear.model.preference import OPPONENT, OPPONENT_FIRST, TESTED_FIRST, is_preference, order_of, points
from rehear.model.records import Check
from rehear.review.bitsets import BitSet, bitset_of, slots_of, without
from rehear.review.judged_run import JudgedRun
from rehear.review.run_cache import cached_per_run
from rehear.review.run_state import RunState
from rehear.scoring.estimators.intervals import Interval
from rehear.scoring.means import mean_of

_PLACES = 12


@dataclass(frozen=True)
class WinRate(Interval):
    """The corrected share of wins, with a tie as half, beside the share by the judge's values and the final ones."""

    judge: float | None = None
    final: float | None = None


@dataclass(frozen=True)
class OrderEffect:
    """What the order of the answers did to a judge, on the pairs that it judged both ways."""

    pairs: int
    changed: int
    """The pairs on which its two values differ."""
    towards_first: int
    """Those of them on which it was kinder to whichever answer it saw first."""
    slots: BitSet
    """The judgements of the pairs that changed."""


@dataclass(frozen=True)
class Preferences:
    """The figures of one question that compares two answers."""

    check: str
    """Both orders of a pair count as the check `preference`."""
    tested: str
    opponent: str
    judge_counts: Counter[str | None]
    """How many wins, ties and losses the judge gave. None counts the no-answers."""
    final_counts: Counter[str | None]
    win_rate: WinRate
    order: OrderEffect | None
    slots: BitSet


def preferences_of(state: RunState) -> list[Preferences]:
    """Return the figures of each check that is a preference. Most runs have none."""
    judged_run = state.judged_run
    subject = judged_run.run.subject
    return [
        Preferences(
            check=check,
            tested=subject.get("model", ""),
            opponent=subject.get(OPPONENT, ""),
            judge_counts=Counter(map(judged_run.value, slots_of(slots))),
            final_counts=Counter(map(state.value, slots_of(slots))),
            win_rate=win_rate(state, slots),
            order=_order_effect(judged_run, slots),
            slots=slots,
        )
        for check, slots in _preference_slots(judged_run).items()
    ]


@cached_per_run
def _preference_slots(judged_run: JudgedRun) -> Mapping[str, BitSet]:
    def name_of(check: Check) -> str:
        return "preference" if check.name in (TESTED_FIRST, OPPONENT_FIRST) else check.name

    checks = zip(judged_run.index.checks, judged_run.scales, strict=True)
    return judged_run.split_checks([name_of(check) if is_preference(scale) else None for check, scale in checks])


def win_rate(state: RunState, slots: BitSet) -> WinRate:
    """Return the win rate of some preferences.

    It is a mean of points, and not a pass rate: a person who turns a win into a tie moves it without crossing the pass
    line. A judgement with no value is a loss at the low end, a win at the high end, and left out of the estimate.
    """
    judged_run = state.judged_run
    mean = mean_of(state, slots, points)
    # The ends of the parts are added as they are. Added in quadrature, they would rule out rates with nothing read.
    low = high = Fraction(0)
    answered_by_people = without(judged_run.unanswered, state.unknown)
    for part in (slots & judged_run.passes, slots & judged_run.fails, slots & answered_by_people):
        part_low, part_high = mean_of(state, part, points).corrected.ends
        low += part_low * part.bit_count()
        high += part_high * part.bit_count()
    high += (slots & state.unknown).bit_count()
    estimate = mean.corrected.interval.estimate if mean.size else None
    return WinRate(
        estimate=round(estimate, _PLACES) if estimate is not None else None,
        low=_share(low, slots),
        high=_share(high, slots),
        judge=_float(mean_of(state.unreviewed(), slots, points).final),
        final=None if slots & state.unlabelled else _float(mean.final),
    )


def _share(total: Fraction, slots: BitSet) -> float:
    """Return an end of the interval, without the dust that floats leave beside 0 and 1."""
    return float(round(total / slots.bit_count(), _PLACES))


def _float(value: Fraction | None) -> float | None:
    return None if value is None else float(value)


@cached_per_run
def _order_effect(judged_run: JudgedRun, slots: BitSet) -> OrderEffect | None:
    """Return the effect of the order on the judge that counts, or None if it judged no pair both ways."""
    points_by_trial: defaultdict[tuple[int, int], dict[str, Fraction]] = defaultdict(dict)
    slots_by_trial: defaultdict[tuple[int, int], list[int]] = defaultdict(list)
    for slot in slots_of(slots):
        trial = judged_run.case_of(slot), judged_run.index.repeat_of_slot[slot]
        slots_by_trial[trial].append(slot)
        judge = judged_run.judge_value(slot).judge
        for grade in judged_run.summary(slot).grades:
            order = order_of(judged_run.check(slot).name, grade.judge)
            if order and grade.value and grade.judge in (judge, f"{judge}@{order}"):
                points_by_trial[trial].setdefault(order, points(judged_run.scale(slot), grade.value))
    gains = {
        trial: by_order[TESTED_FIRST] - by_order[OPPONENT_FIRST]
        for trial, by_order in points_by_trial.items()
        if len(by_order) == 2
    }
    if not gains:
        return None
    changed = [trial for trial, gain in gains.items() if gain]
    return OrderEffect(
        pairs=len(gains),
        changed=len(changed),
        towards_first=sum(gain > 0 for gain in gains.values()),
        slots=bitset_of(slot for trial in changed for slot in slots_by_trial[trial]),
    )
