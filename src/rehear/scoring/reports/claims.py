"""Each claim as claimed, as recounted from the rows, and after review."""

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


@dataclass(frozen=True)
class Finding:
    kind: str
    about: str
    claimed: float | str
    recounted: float | str | None = None
    reviewed: Interval | str | None = None
    status: Status = "not checkable"
    why: str = ""
    slots: BitSet = 0


def named_slots(judged_run: JudgedRun, claim: Claim) -> BitSet:
    return bitset_of(
        s for s in judged_run.named(claim.case, claim.repeat) if claim.check in ("", judged_run.check(s).name)
    )


def findings(state: RunState, result: RunResult, claims: Sequence[Claim], past: Sequence[PastRun]) -> list[Finding]:
    found = []
    for claim in claims:
        chosen = " ".join(f"{key} {'/'.join(values)}" for key, values in claim.where.items())
        parts = (claim.case, f"r{claim.repeat}" * (claim.repeat is not None), claim.check, chosen, claim.group)
        finding = Finding(claim.kind, claim.text or " ".join(filter(None, parts)), claim.value)
        if claim.kind in FIGURES:
            found.append(_figure(state, claim, finding))
        elif claim.kind == "verdict":
            found.append(_verdict(result, claim, finding))
        elif claim.kind == "last_failed":
            found.append(_last_failed(past, claim, finding))
        else:
            found.append(_failure(state, claim, finding))
    # A workspace states two totals for every trial. Those that hold are not worth a line each.
    own = (_source_figure(figure) for figure in result.source_figures)
    return found + [
        f
        for f, figure in zip(own, result.source_figures, strict=True)
        if not figure.of_one_case or f.status != "supported"
    ]


def left_out(state: RunState, claims: Sequence[Claim]) -> BitSet:
    """The judge's fails that a list of failures does not mention."""
    if not any(claim.kind == "failure" for claim in claims):
        return 0
    mentioned = 0
    for claim in claims:
        mentioned |= named_slots(state.judged_run, claim) if claim.kind in ("failure", "dismissed") else 0
    return without(state.judged_run.fails, mentioned)


def _weighed(finding: Finding, slack: Fraction, final: float | None) -> Finding:
    """A figure must round to the rows' or to the reviewed one, and lie within what the review leaves possible."""
    claimed, recounted, reviewed = float(finding.claimed), finding.recounted, finding.reviewed
    margin = float(slack) + 1e-12
    if not isinstance(recounted, float) or not isinstance(reviewed, Interval):
        return replace(finding, why="there are no rows to recount")
    if (
        reviewed.low is not None
        and reviewed.high is not None
        and not reviewed.low - margin <= claimed <= reviewed.high + margin
    ):
        return replace(finding, status="contradicted", why="it lies outside what the review leaves possible")
    if abs(claimed - recounted) <= margin:
        return replace(finding, status="supported", why="the rows give it, and the review does not rule it out")
    if final is not None and abs(claimed - final) <= margin:
        return replace(finding, status="supported", why="the rows give it once the review's decisions are counted")
    return replace(finding, status="contradicted", why="the rows do not give it")


def _figure(state: RunState, claim: Claim, finding: Finding) -> Finding:
    text, unit = claim.value.removesuffix("%").strip(), 100 if claim.value.endswith("%") else 1
    narrowed = {key: (value,) for key, value in (("check", claim.check), ("case", claim.case)) if value}
    scope = state.judged_run.select({**claim.where, **narrowed})
    finding = replace(finding, claimed=float(Fraction(text) / unit), slots=scope.slots)
    slack = leeway(text, 0 if unit == 100 else 1 if claim.kind == "mean" else 2) / unit
    if not scope.slots:
        return replace(finding, why="no rows match it")
    if claim.kind == "pass_rate":
        rate = figures_of(state, scope.slots).pass_rate
        return _weighed(
            replace(finding, recounted=rate.judge, reviewed=Interval(rate.estimate, rate.low, rate.high)),
            slack,
            rate.final,
        )
    if claim.kind == "pass_share":
        cases = case_counts(state, scope)
        finding = replace(
            finding, recounted=cases.judge_passed / cases.total, reviewed=Interval(None, cases.low, cases.high)
        )
        return _weighed(finding, slack, cases.passed / cases.total)
    slots = scope.slots & scored_slots(state.judged_run) or scope.slots
    if len(ranges(state.judged_run, slots)) > 1:
        return replace(finding, why="the scores lie on different scales; name the check")
    judged, mean = (
        mean_of(version, slots, Scale.score if claim.check else Scale.merit) for version in (state.unreviewed(), state)
    )
    return _weighed(
        replace(finding, recounted=_float(judged.final), reviewed=mean.corrected.interval), slack, _float(mean.final)
    )


def _float(value: Fraction | None) -> float | None:
    return None if value is None else float(value)


def _source_figure(figure: Recount) -> Finding:
    reviewed = Interval(_float(figure.final), *map(float, figure.ends)) if figure.ends else Interval()
    finding = Finding(
        "source", figure.name, float(figure.claimed), _float(figure.recounted), reviewed, slots=figure.slots
    )
    slack = abs(figure.claimed - figure.recounted) if figure.agrees and figure.recounted is not None else Fraction(0)
    return _weighed(finding, slack, None)


def _verdict(result: RunResult, claim: Claim, finding: Finding) -> Finding:
    gates = [gate for gate in result.gates if claim.group in ("", gate.group, gate.name)]
    judged, reviewed = overall(gate.judge_outcome for gate in gates), overall(gate.outcome for gate in gates)
    if result.canaries and result.canaries.missed:
        reviewed = "undetermined"
    slots = next((gate.slots for gate in gates if gate.outcome == reviewed), 0)
    finding = replace(finding, recounted=judged, reviewed=reviewed, slots=slots)
    if reviewed in (None, "undetermined"):
        return replace(finding, why="the gates are undetermined" if gates else "no gate of a stored policy applies")
    return replace(finding, status="supported" if reviewed == claim.value.lower() else "contradicted")


def _last_failed(past: Sequence[PastRun], claim: Claim, finding: Finding) -> Finding:
    failed = last_failure(list(past))
    if not any(run.run == claim.value and run.verdict in ("pass", "fail") for run in past):
        return replace(finding, why="that run is not in the store, or has no verdict")
    found = failed.run if failed else "none"
    return replace(
        finding, recounted=found, reviewed=found, status="supported" if found == claim.value else "contradicted"
    )


def _failure(state: RunState, claim: Claim, finding: Finding) -> Finding:
    judged_run, answers = state.judged_run, state.answers
    slots = named_slots(judged_run, claim)
    fails = slots & judged_run.fails
    finding = replace(finding, claimed="fail" if claim.kind == "failure" else "pass", slots=fails or slots)
    if not without(fails or slots, bitset_of(judged_run.index.silent)):
        return replace(finding, status="unsupported", why="there is no transcript for it")
    decided = "fail" if slots & answers.failed else "pass" if not without(fails or slots, answers.passed) else None
    finding = replace(
        finding,
        recounted="fail" if fails else "no answer" if slots & judged_run.unanswered else "pass",
        reviewed=decided,
    )
    if decided:
        return replace(finding, status="supported" if decided == finding.claimed else "contradicted")
    if claim.kind == "failure" and finding.recounted != "no answer":
        return replace(finding, status="supported" if fails else "contradicted", why="by the rows; nobody has looked")
    waiting = without(fails or slots, answers.decided).bit_count()
    return replace(finding, why=f"{count(waiting, 'judgement')} of it not reviewed")
