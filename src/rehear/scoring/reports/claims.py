"""Holding a vendor's or a source's claims against the rows, and against the review."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal

from rehear.model.claims import FIGURES, Claim
from rehear.model.scale import Scale
from rehear.model.text import count
from rehear.review.bitsets import BitSet, bitset_of, without
from rehear.review.judged_run import JudgedRun
from rehear.review.run_state import RunState
from rehear.scoring.estimators.intervals import Interval
from rehear.scoring.gates.rulings import overall
from rehear.scoring.means import mean_of, ranges, scored_slots
from rehear.scoring.reports.history import PastRun, last_failure
from rehear.scoring.reports.recount import Recount, leeway
from rehear.scoring.reports.result import RunResult, case_counts, figures_of

Status = Literal["supported", "contradicted", "unsupported", "not checkable"]

_FLOAT_ERROR = 1e-12
"""Added to a margin, so that a figure exactly on its edge is not put outside by rounding."""


@dataclass(frozen=True)
class Finding:
    """One claim: as claimed, as recounted from the judge's values, and after review."""

    kind: str
    about: str
    claimed: float | str
    recounted: float | str | None = None
    reviewed: Interval | str | None = None
    status: Status = "not checkable"
    why: str = ""
    slots: BitSet = 0
    """The judgements to look at."""


def named_slots(judged_run: JudgedRun, claim: Claim) -> BitSet:
    """The judgements of the case that a claim names, on its repeat and check if it names those too."""
    slots = judged_run.named(claim.case, claim.repeat)
    return bitset_of(slot for slot in slots if not claim.check or judged_run.check(slot).name == claim.check)


def findings(state: RunState, result: RunResult, claims: Sequence[Claim], past: Sequence[PastRun]) -> list[Finding]:
    """A finding for each claim, and then for the totals that the run's source states."""
    checked = [_check_claim(state, result, claim, past) for claim in claims]
    for figure in result.source_figures:
        finding = _check_source_figure(figure)
        # A workspace states two totals for every trial. Those that hold are not worth a line each.
        if not figure.of_one_case or finding.status != "supported":
            checked.append(finding)
    return checked


def left_out(state: RunState, claims: Sequence[Claim]) -> BitSet:
    """The judge's fails that the claimed failures do not mention. There are none unless some failure is claimed."""
    if not any(claim.kind == "failure" for claim in claims):
        return 0
    mentioned = 0
    for claim in claims:
        if claim.kind in ("failure", "dismissed"):
            mentioned |= named_slots(state.judged_run, claim)
    return without(state.judged_run.fails, mentioned)


def _check_claim(state: RunState, result: RunResult, claim: Claim, past: Sequence[PastRun]) -> Finding:
    unchecked = Finding(kind=claim.kind, about=claim.text or _subject_of(claim), claimed=claim.value)
    if claim.kind in FIGURES:
        return _check_figure(state, claim, unchecked)
    if claim.kind == "verdict":
        return _check_verdict(result, claim, unchecked)
    if claim.kind == "last_failed":
        return _check_last_failed(past, claim, unchecked)
    return _check_failure(state, claim, unchecked)


def _subject_of(claim: Claim) -> str:
    """What a claim is about, for one that has no text."""
    repeat = "" if claim.repeat is None else f"r{claim.repeat}"
    selection = " ".join(f"{key} {'/'.join(values)}" for key, values in claim.where.items())
    return " ".join(part for part in (claim.case, repeat, claim.check, selection, claim.group) if part)


def _supported_if(holds: bool) -> Status:
    return "supported" if holds else "contradicted"


def _float(value: Fraction | None) -> float | None:
    return None if value is None else float(value)


# Figures


def _check_figure(state: RunState, claim: Claim, finding: Finding) -> Finding:
    where = dict(claim.where)
    if claim.check:
        where["check"] = (claim.check,)
    if claim.case:
        where["case"] = (claim.case,)
    scope = state.judged_run.select(where)
    claimed, slack = _figure_and_slack(claim)
    finding = replace(finding, claimed=float(claimed), slots=scope.slots)
    if not scope.slots:
        return replace(finding, why="no rows match it")
    if claim.kind == "pass_rate":
        rate = figures_of(state, scope.slots).pass_rate
        finding = replace(finding, recounted=rate.judge, reviewed=Interval(rate.estimate, rate.low, rate.high))
        return _weigh_figure(finding, slack, final=rate.final)
    if claim.kind == "pass_share":
        cases = case_counts(state, scope)
        bounds = Interval(low=cases.low, high=cases.high)
        finding = replace(finding, recounted=cases.judge_passed / cases.total, reviewed=bounds)
        return _weigh_figure(finding, slack, final=cases.passed / cases.total)
    return _check_mean(state, claim, finding, slack)


def _figure_and_slack(claim: Claim) -> tuple[Fraction, Fraction]:
    """The figure that is claimed, and how far the true one can be from it and still round to it."""
    digits = claim.value.removesuffix("%").strip()
    if claim.value.endswith("%"):
        return Fraction(digits) / 100, leeway(digits, least_places=0) / 100
    return Fraction(digits), leeway(digits, least_places=1 if claim.kind == "mean" else 2)


def _check_mean(state: RunState, claim: Claim, finding: Finding, slack: Fraction) -> Finding:
    scored = finding.slots & scored_slots(state.judged_run)
    slots = scored or finding.slots
    if len(ranges(state.judged_run, slots)) > 1:
        return replace(finding, why="the scores lie on different scales; name the check")
    as_number = Scale.score if claim.check else Scale.merit
    as_judged = mean_of(state.unreviewed(), slots, as_number)
    as_reviewed = mean_of(state, slots, as_number)
    finding = replace(finding, recounted=_float(as_judged.final), reviewed=as_reviewed.corrected.interval)
    return _weigh_figure(finding, slack, final=_float(as_reviewed.final))


def _check_source_figure(figure: Recount) -> Finding:
    reviewed = Interval()
    if figure.ends:
        low, high = figure.ends
        reviewed = Interval(_float(figure.final), float(low), float(high))
    finding = Finding(
        kind="source",
        about=figure.name,
        claimed=float(figure.claimed),
        recounted=_float(figure.recounted),
        reviewed=reviewed,
        slots=figure.slots,
    )
    # The recount has allowed for rounding already, so whatever it let pass is the slack.
    slack = Fraction(0)
    if figure.agrees and figure.recounted is not None:
        slack = abs(figure.claimed - figure.recounted)
    return _weigh_figure(finding, slack, final=None)


def _weigh_figure(finding: Finding, slack: Fraction, *, final: float | None) -> Finding:
    """Give the finding of a figure its status.

    To be supported, it must lie within what the review leaves possible, and round to the recount or the final figure.
    """
    claimed = float(finding.claimed)
    recounted = finding.recounted
    reviewed = finding.reviewed
    margin = float(slack) + _FLOAT_ERROR
    if not isinstance(recounted, float) or not isinstance(reviewed, Interval):
        return replace(finding, why="there are no rows to recount")
    if _rules_out(reviewed, claimed, margin):
        return replace(finding, status="contradicted", why="it lies outside what the review leaves possible")
    if abs(claimed - recounted) <= margin:
        return replace(finding, status="supported", why="the rows give it, and the review does not rule it out")
    if final is not None and abs(claimed - final) <= margin:
        return replace(finding, status="supported", why="the rows give it once the review's decisions are counted")
    return replace(finding, status="contradicted", why="the rows do not give it")


def _rules_out(interval: Interval, figure: float, margin: float) -> bool:
    if interval.low is None or interval.high is None:
        return False
    return not interval.low - margin <= figure <= interval.high + margin


# Verdicts and failures


def _check_verdict(result: RunResult, claim: Claim, finding: Finding) -> Finding:
    gates = [gate for gate in result.gates if not claim.group or claim.group in (gate.group, gate.name)]
    as_judged = overall(gate.judge_outcome for gate in gates)
    as_reviewed = overall(gate.outcome for gate in gates)
    if result.canaries and result.canaries.missed:
        as_reviewed = "undetermined"
    slots = next((gate.slots for gate in gates if gate.outcome == as_reviewed), 0)
    finding = replace(finding, recounted=as_judged, reviewed=as_reviewed, slots=slots)
    if as_reviewed in (None, "undetermined"):
        return replace(finding, why="the gates are undetermined" if gates else "no gate of a stored policy applies")
    return replace(finding, status=_supported_if(as_reviewed == claim.value.lower()))


def _check_last_failed(past: Sequence[PastRun], claim: Claim, finding: Finding) -> Finding:
    if not any(run.run == claim.value and run.verdict in ("pass", "fail") for run in past):
        return replace(finding, why="that run is not in the store, or has no verdict")
    failed = last_failure(past)
    name = failed.run if failed else "none"
    return replace(finding, recounted=name, reviewed=name, status=_supported_if(name == claim.value))


def _check_failure(state: RunState, claim: Claim, finding: Finding) -> Finding:
    """Check a claim that a case failed, or that the judge's fail of it is to be dismissed."""
    judged_run = state.judged_run
    answers = state.answers
    slots = named_slots(judged_run, claim)
    judge_fails = slots & judged_run.fails
    at_issue = judge_fails or slots
    finding = replace(finding, claimed="fail" if claim.kind == "failure" else "pass", slots=at_issue)
    if not without(at_issue, bitset_of(judged_run.index.silent)):
        return replace(finding, status="unsupported", why="there is no transcript for it")

    by_judge = _judge_outcome(judged_run, slots)
    finding = replace(finding, recounted=by_judge)
    if slots & answers.failed:
        return replace(finding, reviewed="fail", status=_supported_if(finding.claimed == "fail"))
    if not without(at_issue, answers.passed):
        return replace(finding, reviewed="pass", status=_supported_if(finding.claimed == "pass"))
    if claim.kind == "failure" and by_judge != "no answer":
        return replace(finding, status=_supported_if(by_judge == "fail"), why="by the rows; nobody has looked")
    undecided = without(at_issue, answers.decided).bit_count()
    return replace(finding, why=f"{count(undecided, 'judgement')} of it not reviewed")


def _judge_outcome(judged_run: JudgedRun, slots: BitSet) -> str:
    if slots & judged_run.fails:
        return "fail"
    return "no answer" if slots & judged_run.unanswered else "pass"
