"""Checking a claimed rate, share of cases, mean or total."""

from dataclasses import dataclass, replace
from fractions import Fraction

from rehear.model.claims import Claim
from rehear.model.scale import Scale
from rehear.model.text import first_few
from rehear.review.bitsets import BitSet, without
from rehear.review.judged_run import JudgedRun, Scope
from rehear.review.run_state import RunState
from rehear.scoring.cases import case_outcomes
from rehear.scoring.estimators.intervals import Interval
from rehear.scoring.means import mean_of, ranges, scored_slots
from rehear.scoring.reports.claims.account import Account
from rehear.scoring.reports.claims.chance import widened
from rehear.scoring.reports.claims.finding import Finding
from rehear.scoring.reports.recount import Recount
from rehear.scoring.reports.result import case_counts, figures_of

Range = tuple[float, float]

_FLOAT_ERROR = 1e-12
"""Added to a margin, so that a figure exactly on its edge is not put outside by rounding."""


@dataclass(frozen=True)
class _Evidence:
    """What a claimed figure is held against."""

    recounted: float | None
    """By the judge's values."""
    final: float | None
    """By the buyer's decisions where there are any, and else by the judge's values."""
    reviewed: Interval
    possible: Range | None
    """What the review leaves possible, allowing for the number of figures. None if it says nothing yet."""
    as_told: Range | None
    """What the vendor's rows and overrides give, however it counted the no-answers. None if that is not known."""


def check_figure(account: Account, claim: Claim, finding: Finding, figures: int) -> Finding:
    """Check a claim whose value is a number. `figures` is how many the whole list holds against an interval."""
    state = account.reviewed
    where = dict(claim.where)
    if claim.check:
        where["check"] = (claim.check,)
    if claim.case:
        where["case"] = (claim.case,)
    scope = state.judged_run.select(where)
    finding = replace(finding, claimed=float(claim.figure), slots=scope.slots)
    if claim.check and claim.check not in state.judged_run.by_check:
        return replace(finding, why=_no_such_check(state.judged_run, claim))
    if not scope.slots:
        return replace(finding, why="no rows match it")
    if claim.kind == "pass_rate":
        evidence = _pass_rate(account, scope.slots, figures)
    elif claim.kind == "pass_share":
        evidence = _pass_share(account, scope, figures)
    else:
        scored = scope.slots & scored_slots(state.judged_run)
        if not scored and claim.figure > 1:
            return replace(finding, why="the rows have verdicts, and no scores")
        if len(ranges(state.judged_run, scored or scope.slots)) > 1:
            return replace(finding, why="the scores lie on different scales; name the check")
        evidence = _mean(account, claim, scored or scope.slots, figures)
    if account.overrides and evidence.as_told:
        # Of the ways to count the no-answers, take the one that comes nearest to the claim.
        least, most = evidence.as_told
        finding = replace(finding, with_overrides=min(max(float(claim.figure), least), most))
    finding = _weigh(state, finding, evidence, float(claim.leeway), claim.stated_range)
    if finding.basis == "recount" and claim.kind != "mean" and _has_guessed_line(state, scope.slots):
        why = "its rows do not give it, but the vendor may use another pass line; set one with `pass_at`"
        return replace(finding, status="not checkable", basis=None, why=why)
    return finding


def _no_such_check(judged_run: JudgedRun, claim: Claim) -> str:
    why = f"the run has no check called {claim.check}, only {first_few(judged_run.by_check)}"
    if claim.kind != "mean":
        return why
    return f"{why}. If it is a column of a table, import that again with `--map score={claim.check} --run NAME`"


def _has_guessed_line(state: RunState, slots: BitSet) -> bool:
    return any(scale.pass_at is None and scored & slots for (_, scale), scored in state.judged_run.by_scale.items())


def check_source_figure(state: RunState, figure: Recount, figures: int) -> Finding | None:
    """Check a total that a source states about itself. A right count of its own rows is nothing to report."""
    claimed = float(figure.claimed)
    finding = Finding(kind="source", about=figure.name, claimed=claimed, slots=figure.slots)
    if figure.recounted is None:
        return replace(finding, reviewed=Interval(), why="there are no rows to recount")
    recounted = float(figure.recounted)
    final = _float(figure.final)
    reviewed = Interval(final, float(figure.ends[0]), float(figure.ends[1])) if figure.ends else Interval()
    if figure.name in _names_of_row_counts(state):
        finding = replace(finding, recounted=recounted, reviewed=reviewed)
        return None if figure.agrees else finding.refuted_by_recount("its own rows come to another number")
    evidence = _Evidence(recounted, None, reviewed, _widened(reviewed, final, figures), (recounted, recounted))
    # The recount has allowed for rounding already, so whatever it let pass is the slack.
    return _weigh(state, finding, evidence, abs(claimed - recounted) if figure.agrees else 0, stated_range=None)


def _names_of_row_counts(state: RunState) -> set[str]:
    """The source's totals that only say how many judgements there are, which no review can change."""
    return {figure.name for figure in state.judged_run.run.figures if figure.measure == "judgements"}


def _float(value: Fraction | None) -> float | None:
    return None if value is None else float(value)


def _widened(interval: Interval, final: float | None, figures: int) -> Range | None:
    if interval.low is None or interval.high is None:
        return None
    centre = next(figure for figure in (interval.estimate, final, interval.low) if figure is not None)
    return widened(interval.low, centre, interval.high, figures)


def _pass_rate(account: Account, slots: BitSet, figures: int) -> _Evidence:
    state, told = account.reviewed, account.as_told
    size = slots.bit_count()
    rate = figures_of(state, slots).pass_rate
    reviewed = Interval(rate.estimate, rate.low, rate.high)
    possible = _widened(reviewed, rate.final, figures)
    if possible:
        # What people have decided is not a matter of chance.
        surely_pass = (slots & state.answers.passed).bit_count()
        surely_fail = (slots & state.answers.failed).bit_count()
        possible = max(possible[0], surely_pass / size), min(possible[1], 1 - surely_fail / size)
    as_told = (slots & told.passes).bit_count() / size, without(slots, told.fails).bit_count() / size
    return _Evidence(rate.judge, rate.final, reviewed, possible, as_told if account.gives_every_side else None)


def _is_one_judgement_a_case(account: Account, scope: Scope) -> bool:
    is_one_each = scope.slots.bit_count() == scope.cases.bit_count()
    return is_one_each and not scope.gaps and not account.reviewed.judged_run.index.rollups


def highest_share_by_rate(account: Account, scope: Scope, figures: int) -> float | None:
    """The highest share of passing cases that the pass rate leaves possible. None unless the two are one figure."""
    if not scope.slots & account.reviewed.answers.decided or not _is_one_judgement_a_case(account, scope):
        return None
    possible = _pass_rate(account, scope.slots, figures).possible
    if possible is None:
        return None
    # Any judgement with no answer may be a pass.
    unknown = (scope.slots & account.reviewed.unknown).bit_count() / scope.slots.bit_count()
    return possible[1] + (1 - possible[1]) * unknown


def _pass_share(account: Account, scope: Scope, figures: int) -> _Evidence:
    cases = case_counts(account.reviewed, scope)
    if _is_one_judgement_a_case(account, scope):
        # With one judgement a case, this is the pass rate, whose interval is narrower.
        return replace(_pass_rate(account, scope.slots, figures), recounted=cases.judge_passed / cases.total)
    final = cases.passed / cases.total
    reviewed = Interval(low=cases.low, high=cases.high)
    possible = _widened(reviewed, final, figures)
    if possible and cases.high is not None:
        # The upper bound counts confirmed fails, and so is certain.
        possible = possible[0], cases.high
    told = case_outcomes(account.as_told, scope)
    as_told = told.passed.bit_count() / cases.total, 1 - told.failed.bit_count() / cases.total
    recounted = cases.judge_passed / cases.total
    return _Evidence(recounted, final, reviewed, possible, as_told if account.gives_every_side else None)


def _mean(account: Account, claim: Claim, slots: BitSet, figures: int) -> _Evidence:
    state = account.reviewed
    as_number = Scale.score if claim.check else Scale.merit
    recounted = _float(mean_of(state.unreviewed(), slots, as_number).final)
    mean = mean_of(state, slots, as_number)
    reviewed = mean.corrected.interval if mean.size else Interval()
    ((lowest, highest),) = ranges(state.judged_run, slots)

    def with_unknown(ends: Range, unknown: BitSet) -> Range:
        """Widen the ends of a mean that leaves out some scores, which could be anything."""
        share = unknown.bit_count() / slots.bit_count()
        low, high = ends
        return low - max(low - float(lowest), 0) * share, high + max(float(highest) - high, 0) * share

    possible = _widened(reviewed, _float(mean.final), figures)
    if possible:
        possible = with_unknown(possible, without(slots & state.unknown, state.unlabelled))
    told = _float(mean_of(account.as_told, slots, as_number).final) if account.gives_every_score else None
    as_told = None if told is None else with_unknown((told, told), slots & account.as_told.unknown)
    return _Evidence(recounted, _float(mean.final), reviewed, possible, as_told)


def _weigh(state: RunState, finding: Finding, evidence: _Evidence, slack: float, stated_range: Range | None) -> Finding:
    """Give the finding of a figure its status. It is supported only if all that is still possible rounds to it."""
    finding = replace(finding, recounted=evidence.recounted, reviewed=evidence.reviewed)
    claimed = float(finding.claimed)
    margin = slack + _FLOAT_ERROR
    low, high = stated_range or (claimed, claimed)

    def meets(other_low: float, other_high: float) -> bool:
        return other_low <= high + margin and low - margin <= other_high

    is_begun = bool(finding.slots & (state.answers.decided | state.judged_run.trusted))
    possible = evidence.possible if is_begun else None
    if possible and all(abs(end - claimed) <= margin for end in possible):
        return finding.by_review(holds=True, why="all that the review leaves possible rounds to it")
    # A figure with a range is an estimate from the vendor's own sample, and no count of its rows.
    if evidence.as_told and not stated_range:
        other_counts = [(count, count) for count in (evidence.recounted, evidence.final) if count is not None]
        if not any(meets(*ends) for ends in (evidence.as_told, *other_counts)):
            return finding.refuted_by_recount("its own rows do not give it, with or without the overrides it names")
    if possible is None:
        finding = finding.still_open(is_begun=False, why="")
        return replace(finding, why="only reviewing all that it counts can check it") if is_begun else finding
    if not meets(*possible):
        return finding.by_review(holds=False, why="it lies outside what the review leaves possible")
    reviewed = evidence.reviewed
    if reviewed.low is not None and reviewed.high is not None and not meets(reviewed.low, reviewed.high):
        why = "it lies outside the interval, but by no more than chance or missing scores could explain"
    elif stated_range:
        why = "the review leaves its range possible"
    else:
        why = "the review leaves it possible, and other values too"
    return finding.still_open(is_begun=True, why=why)
