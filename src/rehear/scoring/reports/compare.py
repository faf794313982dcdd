"""One run against another: what moved, by dimension and by case."""

from dataclasses import dataclass
from fractions import Fraction

from rehear.model.scale import Scale
from rehear.model.text import count, first_few
from rehear.review.bitsets import BitSet, without
from rehear.review.judged_run import JudgedRun
from rehear.review.run_state import RunState
from rehear.scoring.estimators.intervals import Interval
from rehear.scoring.judges import primary_judges
from rehear.scoring.means import mean_of, ranges
from rehear.scoring.pairing import by_key, merit, pair, repeated_unevenly
from rehear.scoring.reports.noise import Noise, noise_by_judge

MOST_CHECKS = 50
"""With more checks than this they are assertions on single cases, and not dimensions."""


@dataclass(frozen=True)
class Movement:
    check: str
    before: Fraction | None
    after: Fraction | None
    change: Fraction | None
    """Of final values, in the scale's own direction."""
    audited: Interval
    better: bool | None
    beyond_noise: bool | None
    """False where the change is inside twice the judge's noise; None where noise was not measured."""
    slots: BitSet


@dataclass(frozen=True)
class CaseMovement:
    case: str
    check: str
    before: Fraction
    after: Fraction
    gain: Fraction
    """As a share of the scale; below zero is worse."""
    before_slot: int
    after_slot: int
    """The best repeat of one run and the worst of the other, to read side by side."""


@dataclass(frozen=True)
class Comparison:
    run: str
    baseline: str
    dimensions: list[Movement]
    notes: list[str]


def compare(after: RunState, before: RunState) -> Comparison:
    pairing = pair(after.judged_run, before.judged_run)
    shared = [
        name for name in after.judged_run.groups(after.judged_run.whole, "check") if name in before.judged_run.by_check
    ]
    dimensions = [
        _movement(name, after, now, before, before.judged_run.by_check[name] & pairing.before)
        for name in (shared if len(shared) <= MOST_CHECKS else ())
        if name and (now := after.judged_run.by_check.get(name, 0) & pairing.after)
    ]
    if (
        len(dimensions) != 1
        and len(ranges(after.judged_run, pairing.after) | ranges(before.judged_run, pairing.before)) == 1
    ):
        dimensions.append(_movement("(all checks)", after, pairing.after, before, pairing.before, pooled=True))
    return Comparison(after.name, before.name, dimensions, _notes(after.judged_run, before.judged_run))


def _movement(
    name: str, after: RunState, now: BitSet, before: RunState, then: BitSet, pooled: bool = False
) -> Movement:
    scale = after.judged_run.scale(now.bit_length() - 1)
    measure = Scale.merit if pooled else Scale.score
    new, old = mean_of(after, now, measure), mean_of(before, then, measure)
    if (
        new.final is None
        or old.final is None
        or len(ranges(after.judged_run, now) | ranges(before.judged_run, then)) > 1
    ):
        return Movement(name, old.final, new.final, None, Interval(), None, None, now)
    change = new.final - old.final
    better = (change > 0) != bool(scale.lower_is_better and not pooled) if change else None
    noise = [
        found
        for judged_run in (after.judged_run, before.judged_run)
        for found in _noise(judged_run)
        if found.scale == scale.choices
    ]
    beyond_noise = all(found.is_exceeded_by(change) for found in noise) if noise else None
    return Movement(
        name, old.final, new.final, change, (new.corrected - old.corrected).interval, better, beyond_noise, now
    )


def _noise(judged_run: JudgedRun) -> list[Noise]:
    return [found for judge in primary_judges(judged_run) for found in noise_by_judge(judged_run).get(judge, ())]


def _notes(after: JudgedRun, before: JudgedRun) -> list[str]:
    pairing, notes = pair(after, before), []
    judges = [sorted(primary_judges(judged_run)) for judged_run in (before, after)]
    if judges[0] != judges[1]:
        notes.append(
            f"The judges differ ({first_few(judges[0])} before, {first_few(judges[1])} after), "
            "so a change may be theirs."
        )
    for run, cases in ((after.run.name, pairing.new_cases), (before.run.name, pairing.lost_cases)):
        if cases:
            notes.append(f"The cases differ: only {run} has {first_few(cases)}. Only shared cases are compared.")
    if repeated_unevenly(after, before):
        notes.append("The repeats differ from case to case, so some cases weigh more in one run's means.")
    shared_cases = without(before.slots, before.select({"case": pairing.lost_cases}).slots)
    if unshared := pairing.unmatched.bit_count() + (pairing.lost & shared_cases).bit_count():
        notes.append(f"The checks differ: {count(unshared, 'judgement')} on shared cases cannot be compared.")
    asked = [{(check.name, check.question) for check in judged_run.index.checks} for judged_run in (before, after)]
    if reworded := sorted({name for name, _ in asked[0] - asked[1]} & {name for name, _ in asked[1] - asked[0]}):
        notes.append(f"The question differs for {first_few(reworded)}.")
    return notes


def case_movements(after: RunState, before: RunState) -> list[CaseMovement]:
    """Every case and check whose final mean moved, the greatest fall first."""
    later, earlier, moves = by_key(after.judged_run), by_key(before.judged_run), []
    for key in later.keys() & earlier.keys():
        now, then = merit(after, later[key]), merit(before, earlier[key])
        scale = after.judged_run.scale(later[key][0])
        if (
            now is None
            or then is None
            or now == then
            or scale.bounds != before.judged_run.scale(earlier[key][0]).bounds
        ):
            continue
        sign = 1 if now < then else -1
        old = max(earlier[key], key=lambda slot: sign * (merit(before, [slot]) or 0))
        new = min(later[key], key=lambda slot: sign * (merit(after, [slot]) or 0))
        shown = [scale.low + scale.high - mean if scale.lower_is_better else mean for mean in (then, now)]
        moves.append(CaseMovement(*key, shown[0], shown[1], (now - then) / (scale.high - scale.low), old, new))
    return sorted(moves, key=lambda move: (move.gain, move.case, move.check))
