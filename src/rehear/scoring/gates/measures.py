"""The things that a gate can measure, each with what the unknowns and the sample could make of it.

To add a measure, write its function here and enter it in `MEASURES`. Then allow its name in `model.policy.Gate`, whose
`wants_high` says which way it is compared with its limit, and give it a title in `present.words`.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from operator import attrgetter

from rehear.model.policy import JUDGE_MEASURES, Gate
from rehear.model.scale import decimal_text
from rehear.model.text import count, first_few
from rehear.review.bitsets import BitSet, without
from rehear.review.judged_run import JudgedRun, Scope
from rehear.review.run_state import RunState
from rehear.scoring.cases import case_bounds, case_outcomes
from rehear.scoring.estimators.intervals import Interval
from rehear.scoring.estimators.rates import Rates
from rehear.scoring.judges import judges_differ, judges_on
from rehear.scoring.means import Mean, ScoreRange, mean_of, ranges
from rehear.scoring.pairing import mean_of_cases, pair, repeated_unevenly
from rehear.scoring.run_methods import methods_of
from rehear.scoring.strata import corrected_rates

_LARGEST_DENOMINATOR = 10**9


@dataclass(frozen=True)
class Measurement:
    """What a measure gives for one group. A figure is None where there is no telling."""

    value: Fraction | None = None
    """By the final values."""
    best: Fraction | None = None
    """The value if every unknown turned out well."""
    worst: Fraction | None = None
    """The value if every unknown turned out badly."""
    likely: Fraction | None = None
    """What the sample estimates."""
    ends: tuple[Fraction, Fraction] | None = None
    """The sample's interval."""
    unknown: str = ""
    """What is missing, in words."""
    tally: str = ""
    """The value as it is shown, where that is not a plain number: `9/10`."""
    behind: BitSet = 0
    """The judgements to look at."""
    failed_cases: BitSet = 0
    unknown_cases: BitSet = 0


@dataclass(frozen=True)
class CountMeasure:
    """A measure of passes and fails. It may read only which side people's answers are on: see `recent_counts`."""

    of: Callable[[RunState, Scope], Measurement]


@dataclass(frozen=True)
class ScoreMeasure:
    """A measure of scores. Where a gate selects any, it leaves the pass/fail checks out."""

    of: Callable[[RunState, Scope], Measurement]


@dataclass(frozen=True)
class ChangeMeasure:
    """A measure of scores against the baseline's. It is also given the baseline's state, and the same group there."""

    of: Callable[[RunState, Scope, RunState, Scope], Measurement]


def pass_share(state: RunState, scope: Scope) -> Measurement:
    """The share of the cases that pass."""
    cases = case_outcomes(state, scope)
    size = scope.cases.bit_count()
    passed = cases.passed.bit_count()
    bounds = case_bounds(state, scope, cases)
    likely = bounds.likely_low
    if likely is not None and state.plan.draw.fails is not None:
        # With the fails only sampled, each unseen false fail may raise a case, as a false pass may sink one.
        likely += min(_unseen_false_fails(state, scope), Fraction(bounds.high - passed))
    return Measurement(
        value=Fraction(passed, size),
        best=Fraction(passed + cases.undetermined.bit_count(), size),
        worst=Fraction(passed, size),
        likely=None if likely is None else likely / size,
        ends=(Fraction(bounds.low, size), Fraction(bounds.high, size)),
        unknown=_what_is_missing(state, scope),
        tally=f"{passed:,}/{size:,}",
        behind=cases.breaking | (state.unknown & scope.slots),
        failed_cases=cases.failed,
        unknown_cases=cases.undetermined,
    )


def _unseen_false_fails(state: RunState, scope: Scope) -> Fraction:
    """How many false fails the sample suggests beyond those that people have found."""
    judge_fails = scope.slots & state.judged_run.fails
    expected = corrected_rates(state, passes=0, fails=judge_fails).wrong_fails.estimate
    if expected is None:
        return Fraction(0)
    overturned = (judge_fails & state.answers.passed).bit_count()
    return max(expected - overturned, Fraction(0))


def fails(state: RunState, scope: Scope) -> Measurement:
    """The number of judgements that fail."""
    judged_run = state.judged_run
    failing = state.fails & scope.slots
    unknown = state.unknown & scope.slots
    value = Fraction(failing.bit_count())

    rates = corrected_rates(state, judged_run.passes & scope.slots, judged_run.fails & scope.slots)
    outside_strata = failing & (judged_run.unanswered | judged_run.trusted)
    uncorrected = rates.fails + outside_strata.bit_count()
    false_passes = rates.wrong_passes
    false_fails = rates.wrong_fails
    likely = None
    if false_passes.estimate is not None and false_fails.estimate is not None:
        likely = uncorrected + false_passes.estimate - false_fails.estimate
    fewest = uncorrected + false_passes.low - false_fails.high
    most = uncorrected + false_passes.high - false_fails.low + unknown.bit_count()

    return Measurement(
        value=value,
        best=value,
        worst=None if scope.gaps else value + unknown.bit_count(),
        likely=likely,
        ends=(Fraction(fewest), Fraction(most)),
        unknown=_what_is_missing(state, scope),
        tally=f"{int(value):,}",
        behind=failing | unknown,
        failed_cases=judged_run.cases_with(failing),
        unknown_cases=judged_run.cases_with(unknown) | scope.incomplete,
    )


def mean(state: RunState, scope: Scope) -> Measurement:
    """The mean score, with checks that are better low flipped first."""
    judged_run = state.judged_run
    score_ranges = ranges(judged_run, scope.slots)
    if len(score_ranges) > 1:
        return _on_mixed_ranges(score_ranges)
    scores = mean_of(state, scope.slots)
    if scores.final is None:
        return Measurement(unknown=_what_is_missing(state, scope), behind=scope.slots)
    _, highest = score_ranges.pop()
    absent = _absent_scores(state, scope)
    failing = state.fails & scope.slots
    unknown = state.unknown & scope.slots
    return Measurement(
        value=scores.final,
        best=_mean_if(scores, absent, scored=highest),
        worst=None if absent else scores.final,
        likely=None if absent else scores.corrected.value,
        ends=scores.corrected.ends,
        unknown=_what_is_missing(state, scope),
        behind=(failing | unknown) or scope.slots,
        failed_cases=judged_run.cases_with(failing),
        unknown_cases=judged_run.cases_with(unknown) | scope.incomplete,
    )


def drop(state: RunState, scope: Scope, baseline: RunState, baseline_scope: Scope) -> Measurement:
    """The baseline's mean less the run's, over the cases and checks that both have."""
    pairing = pair(state.judged_run, baseline.judged_run)
    slots = scope.slots & pairing.after
    baseline_slots = baseline_scope.slots & pairing.before
    score_ranges = ranges(state.judged_run, slots) | ranges(baseline.judged_run, baseline_slots)
    if len(score_ranges) > 1:
        return _on_mixed_ranges(score_ranges)
    after = mean_of(state, slots)
    before = mean_of(baseline, baseline_slots)
    if after.final is None or before.final is None:
        return Measurement(unknown=f"this run and {baseline.name} have no such score on the same case", behind=slots)
    value = before.final - after.final
    corrected = before.corrected - after.corrected

    lost = baseline_scope.slots & pairing.lost
    unmatched = scope.slots & pairing.unmatched
    absent_after = _absent_scores(state, scope) + lost.bit_count()
    absent_before = _absent_scores(baseline, baseline_scope) + unmatched.bit_count()
    is_complete = not absent_after and not absent_before
    lowest, highest = score_ranges.pop()
    least_drop = _mean_if(before, absent_before, scored=lowest) - _mean_if(after, absent_after, scored=highest)
    causes = _missing_from_either(state, scope, baseline, baseline_scope, lost=lost, unmatched=unmatched)

    # With uneven repeats the pooled means and the means by case can disagree, and the gate must hold by both.
    by_case = value
    if is_complete and repeated_unevenly(state.judged_run, baseline.judged_run):
        by_case = mean_of_cases(baseline, baseline_slots) - mean_of_cases(state, slots)
        causes.append(f"the runs repeat their cases unevenly, and case by case the drop is {float(by_case):.2f}")

    measured = Measurement(
        value=value,
        best=min(by_case, least_drop),
        worst=max(value, by_case) if is_complete else None,
        likely=corrected.value if is_complete else None,
        ends=corrected.ends,
        unknown="; ".join(causes),
        tally=f"{float(before.final):.2f} → {float(after.final):.2f}",
        behind=without(slots, state.unknown),
        unknown_cases=state.judged_run.cases_with((state.unknown & slots) | unmatched) | scope.incomplete,
    )
    if cause := _graded_differently(state, slots, baseline, baseline_slots):
        return replace(measured, best=None, worst=None, likely=None, unknown="; ".join([cause, *causes]))
    return measured


def _graded_differently(state: RunState, slots: BitSet, baseline: RunState, baseline_slots: BitSet) -> str:
    """Say that a drop may be the judges' doing, if they differ and some value is still a judge's."""
    later, earlier = state.judged_run, baseline.judged_run
    rests_on_judges = without(slots, state.answers.decided) or without(baseline_slots, baseline.answers.decided)
    if not methods_of(later).drop_needs_one_judge or not rests_on_judges:
        return ""
    if not judges_differ(later, slots, earlier, baseline_slots):
        return ""
    before, after = first_few(judges_on(earlier, baseline_slots)), first_few(judges_on(later, slots))
    return f"the judges differ ({before} before, {after} after), so a change may be theirs; grade both runs with one"


def _about_the_judge(figure_of: Callable[[Rates], Interval]) -> CountMeasure:
    """A measure of the judge against people. Its value is the low end of the figure's interval."""

    def measure(state: RunState, scope: Scope) -> Measurement:
        judged_run = state.judged_run
        figure = figure_of(corrected_rates(state, judged_run.passes & scope.slots, judged_run.fails & scope.slots))
        if figure.low is None or figure.high is None:
            return Measurement(unknown="these judgements do not define it", behind=scope.slots)
        # The ends are ratios of counts, which a float may miss by just enough to fall under an equal limit.
        low, high = (Fraction(end).limit_denominator(_LARGEST_DENOMINATOR) for end in (figure.low, figure.high))
        return Measurement(
            value=low,
            best=high,
            worst=low,
            ends=(low, high),
            unknown="its interval spans the line; review more, with `rehear sample --size`",
            behind=(state.overturned & scope.slots) or scope.slots,
        )

    return CountMeasure(measure)


MEASURES: dict[str, CountMeasure | ScoreMeasure | ChangeMeasure] = {
    "pass_share": CountMeasure(pass_share),
    "fails": CountMeasure(fails),
    "mean": ScoreMeasure(mean),
    "drop": ChangeMeasure(drop),
    **{name: _about_the_judge(attrgetter(name)) for name in JUDGE_MEASURES},
}
"""Every measure, by its name in a policy."""


def needs_baseline(gate: Gate) -> bool:
    return isinstance(MEASURES[gate.measure], ChangeMeasure)


def reads_scores(gate: Gate) -> bool:
    return isinstance(MEASURES[gate.measure], ScoreMeasure | ChangeMeasure)


def _what_is_missing(state: RunState, scope: Scope) -> str:
    """Say which judgements of a scope have no answer or are not there. It is empty if nothing is missing."""
    causes = []
    unanswered = (state.unknown & scope.slots).bit_count()
    if unanswered:
        causes.append(f"{count(unanswered, 'judgement')} with no answer")
    if scope.gaps:
        first = scope.gaps[0]
        others = scope.incomplete.bit_count() - 1
        more = f", and {count(others, 'more incomplete case')}" if others else ""
        causes.append(f"{state.judged_run.index.cases[first.case]}: {first.why}{more}")
    return "; ".join(causes)


def _missing_from_either(
    state: RunState, scope: Scope, baseline: RunState, baseline_scope: Scope, *, lost: BitSet, unmatched: BitSet
) -> list[str]:
    """Say what the run or its baseline lacks for a full comparison."""
    causes = []
    if missing := _what_is_missing(state, scope):
        causes.append(missing)
    if lost:
        causes.append(f"this run lacks {count(lost.bit_count(), 'score')} that {baseline.name} has")
    if unmatched:
        causes.append(f"{baseline.name} lacks {count(unmatched.bit_count(), 'score')} on cases it ran")
    if missing := _what_is_missing(baseline, baseline_scope):
        causes.append(f"in {baseline.name}, {missing}")
    return causes


def _absent_scores(state: RunState, scope: Scope) -> int:
    """How many scores of a scope have no answer or are not there."""
    return (state.unknown & scope.slots).bit_count() + missing_scores(state.judged_run, scope)


def missing_scores(judged_run: JudgedRun, scope: Scope) -> int:
    """How many judgements a scope should have, and lacks."""
    if not scope.gaps:
        return 0
    checks = len(judged_run.by_check.meeting(scope.slots))
    # A gap that names no check is of whole trials, each of which would have had every check.
    return sum(gap.trials * (1 if gap.check else max(checks, 1)) for gap in scope.gaps)


def _mean_if(scores: Mean, absent: int, *, scored: Fraction) -> Fraction:
    """What the mean would be if so many absent scores all had one value."""
    return (scores.total + absent * scored) / (scores.size + absent)


def _on_mixed_ranges(score_ranges: set[ScoreRange]) -> Measurement:
    listed = " and ".join(f"{decimal_text(low)} to {decimal_text(high)}" for low, high in sorted(score_ranges))
    return Measurement(unknown=f"the scores lie on different scales ({listed}); narrow the gate with `where` or `per`")
