"""The four things a gate can measure, each with what the unknowns and the audit could make of it."""

from dataclasses import dataclass
from fractions import Fraction

from rehear.model.scale import decimal_text
from rehear.model.text import count
from rehear.review.bitsets import BitSet, without
from rehear.review.judged_run import Scope
from rehear.review.run_state import RunState
from rehear.scoring.cases import case_bounds, case_outcomes
from rehear.scoring.means import Mean, mean_of, ranges
from rehear.scoring.pairing import mean_of_cases, pair, repeated_unevenly
from rehear.scoring.strata import corrected_rates


@dataclass(frozen=True)
class Measurement:
    value: Fraction | None = None
    best: Fraction | None = None
    worst: Fraction | None = None
    """The value if every unknown turned out well, or badly. None where there is no telling."""
    likely: Fraction | None = None
    ends: tuple[Fraction, Fraction] | None = None
    """What the audit estimates and supports."""
    unknown: str = ""
    """What is missing."""
    tally: str = ""
    behind: BitSet = 0
    """The judgements to look at."""
    failed_cases: BitSet = 0
    unknown_cases: BitSet = 0


def _missing(state: RunState, scope: Scope) -> str:
    causes = []
    if unanswered := (state.unknown & scope.slots).bit_count():
        causes.append(f"{count(unanswered, 'judgement')} with no answer")
    if scope.gaps:
        first, others = scope.gaps[0], scope.incomplete.bit_count() - 1
        more = f", and {count(others, 'more incomplete case')}" if others else ""
        causes.append(f"{state.judged_run.index.cases[first.case]}: {first.why}{more}")
    return "; ".join(causes)


def pass_share(state: RunState, scope: Scope) -> Measurement:
    cases = case_outcomes(state, scope)
    size, passed = scope.cases.bit_count(), cases.passed.bit_count()
    bounds = case_bounds(state, scope, cases)
    likely = bounds.likely_low
    if likely is not None and state.plan.draw.fails is not None:
        # With the fails only sampled, each unseen false fail may raise a case, as a false pass may sink one.
        wrong = corrected_rates(state, 0, scope.slots & state.judged_run.fails).wrong_fails.estimate
        found = (scope.slots & state.judged_run.fails & state.answers.passed).bit_count()
        likely += min(max(wrong - found, Fraction(0)), Fraction(bounds.high - passed)) if wrong else 0
    return Measurement(
        value=Fraction(passed, size),
        best=Fraction(passed + cases.undetermined.bit_count(), size),
        worst=Fraction(passed, size),
        likely=None if likely is None else likely / size,
        ends=(Fraction(bounds.low, size), Fraction(bounds.high, size)),
        unknown=_missing(state, scope),
        tally=f"{passed:,}/{size:,}",
        behind=cases.breaking | state.unknown & scope.slots,
        failed_cases=cases.failed,
        unknown_cases=cases.undetermined,
    )


def fails(state: RunState, scope: Scope) -> Measurement:
    judged_run, slots = state.judged_run, scope.slots
    failing, unknown = state.fails & slots, (state.unknown & slots).bit_count()
    rates = corrected_rates(state, judged_run.passes & slots, judged_run.fails & slots)
    base = rates.fails + (failing & (judged_run.unanswered | judged_run.trusted)).bit_count()
    a, b = rates.wrong_passes, rates.wrong_fails
    value = Fraction(failing.bit_count())
    return Measurement(
        value=value,
        best=value,
        worst=None if scope.gaps else value + unknown,
        likely=None if a.estimate is None or b.estimate is None else base + a.estimate - b.estimate,
        ends=(Fraction(base + a.low - b.high), Fraction(base + a.high - b.low + unknown)),
        unknown=_missing(state, scope),
        tally=f"{int(value):,}",
        behind=failing | state.unknown & slots,
        failed_cases=judged_run.cases_with(failing),
        unknown_cases=judged_run.cases_with(state.unknown & slots) | scope.incomplete,
    )


def _absent(state: RunState, scope: Scope) -> int:
    """How many scores are unanswered or missing."""
    checks = sum(1 for slots in state.judged_run.by_check.values() if slots & scope.slots) if scope.gaps else 0
    gaps = sum(gap.trials * (1 if gap.check else max(checks, 1)) for gap in scope.gaps)
    return gaps + (state.unknown & scope.slots).bit_count()


def _filled(mean: Mean, absent: int, score: Fraction) -> Fraction:
    return (mean.total + absent * score) / (mean.size + absent)


def _mixed(found: set[tuple[Fraction, Fraction]]) -> Measurement:
    listed = " and ".join(f"{decimal_text(low)} to {decimal_text(high)}" for low, high in sorted(found))
    return Measurement(unknown=f"the scores lie on different scales ({listed}); narrow the gate with `where` or `per`")


def mean(state: RunState, scope: Scope) -> Measurement:
    found = ranges(state.judged_run, scope.slots)
    if len(found) > 1:
        return _mixed(found)
    scores, absent = mean_of(state, scope.slots), _absent(state, scope)
    if scores.final is None:
        return Measurement(unknown=_missing(state, scope), behind=scope.slots)
    return Measurement(
        value=scores.final,
        best=_filled(scores, absent, max(found)[1]),
        worst=None if absent else scores.final,
        likely=None if absent else scores.corrected.value,
        ends=scores.corrected.ends,
        unknown=_missing(state, scope),
        behind=scope.slots & (state.fails | state.unknown) or scope.slots,
        failed_cases=state.judged_run.cases_with(scope.slots & state.fails),
        unknown_cases=state.judged_run.cases_with(state.unknown & scope.slots) | scope.incomplete,
    )


def drop(state: RunState, scope: Scope, baseline: RunState, earlier: Scope) -> Measurement:
    """The baseline's mean less the run's, over the cases and checks that both have."""
    pairing = pair(state.judged_run, baseline.judged_run)
    now, then = scope.slots & pairing.after, earlier.slots & pairing.before
    found = ranges(state.judged_run, now) | ranges(baseline.judged_run, then)
    if len(found) > 1:
        return _mixed(found)
    after, before = mean_of(state, now), mean_of(baseline, then)
    if after.final is None or before.final is None:
        return Measurement(unknown=f"this run and {baseline.name} have no such score on the same case", behind=now)
    lost, unmatched = earlier.slots & pairing.lost, scope.slots & pairing.unmatched
    absent = _absent(state, scope) + lost.bit_count(), _absent(baseline, earlier) + unmatched.bit_count()
    causes = [
        _missing(state, scope),
        lost and f"this run lacks {count(lost.bit_count(), 'score')} that {baseline.name} has",
        unmatched and f"{baseline.name} lacks {count(unmatched.bit_count(), 'score')} on cases it ran",
        (cause := _missing(baseline, earlier)) and f"in {baseline.name}, {cause}",
    ]
    (low, high), change = max(found), before.corrected - after.corrected
    value = by_case = before.final - after.final
    if not any(absent) and repeated_unevenly(state.judged_run, baseline.judged_run):
        by_case = mean_of_cases(baseline, then) - mean_of_cases(state, now)
        causes.append(f"the runs repeat their cases unevenly, and case by case the drop is {float(by_case):.2f}")
    return Measurement(
        value=value,
        best=min(by_case, _filled(before, absent[1], low) - _filled(after, absent[0], high)),
        worst=None if any(absent) else max(value, by_case),
        likely=None if any(absent) else change.value,
        ends=change.ends,
        unknown="; ".join(cause for cause in causes if isinstance(cause, str) and cause),
        tally=f"{float(before.final):.2f} → {float(after.final):.2f}",
        behind=without(now, state.unknown),
        unknown_cases=state.judged_run.cases_with(state.unknown & now | unmatched) | scope.incomplete,
    )
