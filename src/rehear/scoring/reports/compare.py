"""One run against another: what moved, by dimension and by case."""

from dataclasses import dataclass, replace
from fractions import Fraction

from rehear.model.identity import check_id
from rehear.model.records import Check
from rehear.model.scale import Scale
from rehear.model.text import count, first_few
from rehear.review.bitsets import BitSet, without
from rehear.review.judged_run import JudgedRun
from rehear.review.run_state import RunState
from rehear.scoring.estimators.intervals import Interval
from rehear.scoring.judges import primary_judges
from rehear.scoring.means import mean_of, ranges, shared_scale
from rehear.scoring.pairing import CaseCheck, by_case_and_check, mean_merit, pair, repeated_unevenly
from rehear.scoring.reports.noise import Noise, noise_by_judge
from rehear.scoring.reports.verdict_between import VerdictBetween, verdict_between

MOST_CHECKS = 50
"""With more checks than this they are assertions on single cases, and not dimensions."""


@dataclass(frozen=True)
class Movement:
    """How the mean of one check, or of all checks pooled, differs between two runs."""

    check: str
    before: Fraction | None
    after: Fraction | None
    change: Fraction | None
    """Of final values, in the scale's own direction. None if the two means cannot be compared."""
    corrected: Interval
    """The change that the sample suggests."""
    better: bool | None
    """None where nothing changed."""
    beyond_noise: bool | None
    """False where the change is inside twice the judge's noise; None where noise was not measured."""
    slots: BitSet


@dataclass(frozen=True)
class CaseMovement:
    """How the mean of one check on one case differs between two runs.

    The two slots are the repeats that show the move most clearly: the best of one run and the worst of the other.
    """

    case: str
    check: str
    before: Fraction
    after: Fraction
    gain: Fraction
    """As a share of the scale; below zero is worse."""
    before_slot: int
    after_slot: int


@dataclass(frozen=True)
class Comparison:
    """A run against its baseline."""

    run: str
    baseline: str
    dimensions: list[Movement]
    notes: list[str]
    """The ways in which the two runs are not alike."""
    verdict: VerdictBetween


def compare(after: RunState, before: RunState) -> Comparison:
    """Compare two runs on what both have: each check, and all checks pooled where they lie on one range."""
    later = after.judged_run
    earlier = before.judged_run
    pairing = pair(later, earlier)
    dimensions = []
    for check in _shared_dimensions(later, earlier):
        slots_after = later.by_check.get(check, 0) & pairing.after
        slots_before = earlier.by_check[check] & pairing.before
        if slots_after:
            dimensions.append(_movement(check, after, slots_after, before, slots_before, pooled=False))
    if len(dimensions) != 1 and len(ranges(later, pairing.after) | ranges(earlier, pairing.before)) == 1:
        dimensions.append(_movement("(all checks)", after, pairing.after, before, pairing.before, pooled=True))
    moved = [movement for movement in dimensions if movement.change]
    within_noise = bool(moved) and all(movement.beyond_noise is False for movement in moved)
    verdict = verdict_between(after, before, within_noise=within_noise)
    return Comparison(after.name, before.name, dimensions, _notes(later, earlier), verdict)


def _shared_dimensions(after: JudgedRun, before: JudgedRun) -> list[str]:
    """The checks that both runs have, unless they are too many to be dimensions."""
    shared = [check for check in after.check_names(after.whole) if check in before.by_check]
    if len(shared) > MOST_CHECKS:
        return []
    return [check for check in shared if check]


def _movement(
    name: str, after: RunState, slots_after: BitSet, before: RunState, slots_before: BitSet, *, pooled: bool
) -> Movement:
    scale = shared_scale(after.judged_run, slots_after)
    # Pooled checks may point different ways, so those that are better low are flipped. One check keeps its direction.
    as_number = Scale.merit if pooled else Scale.score
    lower_is_better = scale.lower_is_better and not pooled
    new = mean_of(after, slots_after, as_number)
    old = mean_of(before, slots_before, as_number)
    not_compared = Movement(
        check=name,
        before=old.final,
        after=new.final,
        change=None,
        corrected=Interval(),
        better=None,
        beyond_noise=None,
        slots=slots_after,
    )
    score_ranges = ranges(after.judged_run, slots_after) | ranges(before.judged_run, slots_before)
    if new.final is None or old.final is None or len(score_ranges) > 1:
        return not_compared
    change = new.final - old.final
    gain = -change if lower_is_better else change
    noises = _noise_on(after.judged_run, scale) + _noise_on(before.judged_run, scale)
    return replace(
        not_compared,
        change=change,
        corrected=(new.corrected - old.corrected).interval,
        better=gain > 0 if change else None,
        beyond_noise=all(noise.is_exceeded_by(change) for noise in noises) if noises else None,
    )


def _noise_on(judged_run: JudgedRun, scale: Scale) -> list[Noise]:
    """The noise of each judge that counts, where it was measured on a scale like this one."""
    by_judge = noise_by_judge(judged_run)
    return [
        noise
        for judge in primary_judges(judged_run)
        for noise in by_judge.get(judge, [])
        if noise.scale == scale.choices
    ]


def _notes(after: JudgedRun, before: JudgedRun) -> list[str]:
    pairing = pair(after, before)
    notes = []
    judges_before = sorted(primary_judges(before))
    judges_after = sorted(primary_judges(after))
    if judges_before != judges_after:
        notes.append(
            f"The judges differ ({first_few(judges_before)} before, {first_few(judges_after)} after), "
            "so a change may be theirs."
        )
    for run, cases in ((after.run.name, pairing.new_cases), (before.run.name, pairing.lost_cases)):
        if cases:
            notes.append(f"The cases differ: only {run} has {first_few(cases)}. Only shared cases are compared.")
    if excluded := dict.fromkeys(entry.title for entry in (*after.exclusions, *before.exclusions)):
        notes.append(f"Excluded as broken, so compared in neither run: {first_few(excluded, 10)}.")
    if repeated_unevenly(after, before):
        notes.append("The repeats differ from case to case, so some cases weigh more in one run's means.")
    on_shared_cases = without(before.slots, before.select({"case": pairing.lost_cases}).slots)
    unshared = pairing.unmatched.bit_count() + (pairing.lost & on_shared_cases).bit_count()
    if unshared:
        notes.append(f"The checks differ: {count(unshared, 'judgement')} on shared cases cannot be compared.")
    if reworded := _reworded_checks(after, before):
        notes.append(f"The question differs for {first_few(reworded)}.")
    return notes


def _reworded_checks(after: JudgedRun, before: JudgedRun) -> list[str]:
    """The checks under whose name, on some case that both runs have, each asks a question that the other does not."""
    if not (names := _with_other_questions(after.index.checks, before.index.checks)):
        return []
    if len(after.index.checks) == len(after.by_check) and len(before.index.checks) == len(before.by_check):
        # Each name has one question, so the cases need not be gone through.
        return sorted(names)
    later, earlier = by_case_and_check(after), by_case_and_check(before)
    reworded: set[str] = set()
    for key in later.keys() & earlier.keys():
        _, name = key
        if name in names and name not in reworded:
            reworded |= _with_other_questions(list(map(after.check, later[key])), list(map(before.check, earlier[key])))
    return sorted(reworded)


def _with_other_questions(first: list[Check], second: list[Check]) -> set[str]:
    """The names under which each list has a question that the other lacks."""
    return _asked_only_in(first, second) & _asked_only_in(second, first)


def _asked_only_in(checks: list[Check], others: list[Check]) -> set[str]:
    """The names of the checks that none of the others asks.

    Where one run was stored by an earlier reader, a question is also the same as what that reader made of it.
    """
    questions = {(other.name, other.question) for other in others if not other.withheld}
    ids = {(other.name, check_id(other)) for other in others}
    earlier_ids = {(other.name, earlier) for other in others for earlier in other.earlier}

    def is_asked(check: Check) -> bool:
        name = check.name
        if (name, check.question) in questions or any((name, earlier) in ids for earlier in check.earlier):
            return True
        return (name, check_id(check)) in ids or (name, check_id(check)) in earlier_ids

    return {check.name for check in checks if not is_asked(check)}


def case_movements(after: RunState, before: RunState) -> list[CaseMovement]:
    """Every case and check whose final mean moved, the greatest fall first."""
    later = by_case_and_check(after.judged_run)
    earlier = by_case_and_check(before.judged_run)
    moves = []
    for key in later.keys() & earlier.keys():
        if move := _case_movement(key, after, later[key], before, earlier[key]):
            moves.append(move)
    return sorted(moves, key=lambda move: (move.gain, move.case, move.check))


def _case_movement(
    key: CaseCheck, after: RunState, slots_after: list[int], before: RunState, slots_before: list[int]
) -> CaseMovement | None:
    """How one check on one case moved; None if it did not, or cannot be compared."""
    merit_after = mean_merit(after, slots_after)
    merit_before = mean_merit(before, slots_before)
    if merit_after is None or merit_before is None or merit_after == merit_before:
        return None
    scale = after.judged_run.scale(slots_after[0])
    if scale.bounds != before.judged_run.scale(slots_before[0]).bounds:
        return None
    if merit_after < merit_before:
        before_slot = _best_repeat(before, slots_before)
        after_slot = _worst_repeat(after, slots_after)
    else:
        before_slot = _worst_repeat(before, slots_before)
        after_slot = _best_repeat(after, slots_after)
    case, check = key
    return CaseMovement(
        case=case,
        check=check,
        before=_as_score(merit_before, scale),
        after=_as_score(merit_after, scale),
        gain=(merit_after - merit_before) / (scale.high - scale.low),
        before_slot=before_slot,
        after_slot=after_slot,
    )


def _best_repeat(state: RunState, slots: list[int]) -> int:
    return max(slots, key=lambda slot: mean_merit(state, [slot]) or 0)


def _worst_repeat(state: RunState, slots: list[int]) -> int:
    return min(slots, key=lambda slot: mean_merit(state, [slot]) or 0)


def _as_score(merit: Fraction, scale: Scale) -> Fraction:
    """Undo the flip of `Scale.merit`."""
    return scale.low + scale.high - merit if scale.lower_is_better else merit
