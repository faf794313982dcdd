"""Checking a claimed verdict, and a claim about which run last failed."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from rehear.model.claims import Claim
from rehear.review.run_state import RunState
from rehear.scoring.gates.limits import Outcome
from rehear.scoring.gates.rulings import overall, rule_on_gates
from rehear.scoring.gates.verdicts import GateResult
from rehear.scoring.reports.claims.account import Account
from rehear.scoring.reports.claims.chance import widened
from rehear.scoring.reports.claims.figures import highest_share_by_rate
from rehear.scoring.reports.claims.finding import Finding
from rehear.scoring.reports.history import PastRun, last_failure
from rehear.scoring.reports.result import RunResult

_DECIDED: tuple[Outcome, ...] = ("pass", "fail")


def verdict_as_told(account: Account, baseline: Account | None, group: str = "") -> Outcome | None:
    """The verdict that the vendor's rows and overrides come to, or None if they do not say."""
    if not account.gives_every_score or (baseline and not baseline.gives_every_score):
        return None
    rulings = rule_on_gates(account.as_told, baseline.as_told if baseline else None, corrected=False)
    named = [ruling for ruling in rulings if not group or group in (ruling.group, ruling.gate.name)]
    # Overrides are no sample, so they say nothing of a gate about the judge.
    return overall("undetermined" if ruling.gate.is_about_judge else ruling.outcome for ruling in named)


def vendors_verdict(account: Account, baseline: Account | None) -> Outcome | None:
    """The verdict that the vendor's rows and overrides come to, or else the one that it claims for the whole run."""
    if not account.claims:
        return None
    claimed = {claim.value.lower() for claim in account.claims if claim.kind == "verdict" and not claim.group}
    return verdict_as_told(account, baseline) or next((verdict for verdict in _DECIDED if verdict in claimed), None)


def check_verdict(
    account: Account, baseline: Account | None, result: RunResult, claim: Claim, finding: Finding, figures: int
) -> Finding:
    """Check a verdict on the run, a group or a named gate. Only gates that the review has settled count."""
    state = account.reviewed
    claimed = claim.value.lower()
    gates = [gate for gate in result.gates if not claim.group or claim.group in (gate.group, gate.name)]
    if not gates:
        return replace(finding, why="no gate of a stored policy applies")
    missed_canary = bool(result.canaries and result.canaries.missed)
    as_reviewed = "undetermined" if missed_canary else overall(gate.outcome for gate in gates)
    shown = overall(map(_shown_by_review, gates))
    as_told = verdict_as_told(account, baseline, claim.group)
    finding = replace(
        finding,
        recounted=overall(gate.judge_outcome for gate in gates),
        with_overrides=as_told if account.overrides else None,
        reviewed=as_reviewed,
        slots=next((gate.slots for gate in gates if gate.outcome == as_reviewed), 0),
    )
    if missed_canary:
        return replace(finding, why="the judge missed a canary, so the gates are undetermined")
    if shown == claimed:
        return replace(finding, reviewed=shown).by_review(holds=True, why="the review settles it")
    if as_told in _DECIDED and claimed not in (as_told, finding.recounted, as_reviewed):
        return finding.refuted_by_recount(f"its own rows {as_told}, with or without the overrides it names")
    beyond_chance = overall(_beyond_chance(state, gate, figures) for gate in gates)
    if beyond_chance in _DECIDED:
        return replace(finding, reviewed=shown).by_review(holds=False, why=f"the review settles it as a {shown}")
    if claimed == "pass" and (why := _ruled_out_by_rate(account, gates, figures)):
        return replace(finding, reviewed="fail").by_review(holds=False, why=why)
    if unjudgeable := next((gate for gate in gates if gate.limit is None or gate.value is None), None):
        return replace(finding, why=f"a gate is undetermined: {unjudgeable.reason}")
    why = "the review does not settle it" + _what_is_open(gates)
    if shown in _DECIDED:
        why = f"the review points to a {shown}, but by no more than chance could explain"
    return finding.still_open(is_begun=any(gate.is_narrowed for gate in gates), why=why)


def _ruled_out_by_rate(account: Account, gates: Sequence[GateResult], figures: int) -> str:
    """Say how the pass rate rules out a gate on the share of cases. It is empty if it rules out none.

    A gate's own upper bound counts only confirmed fails. A claimed share is held against the narrower interval of the
    pass rate where it can be, and the verdict that rests on that share must fare the same.
    """
    for gate in gates:
        if gate.measure != "pass_share" or gate.limit is None or not gate.wants_high or gate.settled:
            continue
        group = {gate.per: (gate.group,)} if gate.per and gate.group is not None else {}
        highest = highest_share_by_rate(account, account.reviewed.judged_run.select({**gate.where, **group}), figures)
        if highest is not None and highest < float(gate.limit):
            return (
                f"each case has one judgement, and the sample leaves at most {highest:.1%} passing where "
                f"{float(gate.limit):.1%} must. The report, which bounds cases more cautiously, has not settled it"
            )
    return ""


def _what_is_open(gates: Sequence[GateResult]) -> str:
    """Say what keeps a gate on the share of cases open, as a pass rate beside it may look decisive."""
    for gate in gates:
        if gate.measure != "pass_share" or gate.settled or gate.limit is None or gate.low is None or gate.high is None:
            continue
        return (
            f": it needs {float(gate.limit):.1%} of {gate.group or 'the'} cases, and {float(gate.low):.1%} to "
            f"{float(gate.high):.1%} could pass. That range is for whole cases, so it is not the pass rate's"
        )
    return ""


def _shown_by_review(gate: GateResult) -> Outcome:
    """The outcome that the review has established for a gate, whatever the unread rows say."""
    if gate.settled:
        return gate.outcome
    # Such a gate is undetermined in a report, as its rows lie on one side of the limit and its interval on the other.
    is_against_the_rows = gate.outcome == "undetermined" and gate.estimate is not None
    if is_against_the_rows and not (gate.needs_census and gate.supported == "pass"):
        return gate.supported
    return "undetermined"


def _beyond_chance(state: RunState, gate: GateResult, figures: int) -> Outcome:
    """The same, if it still stands when the interval allows for the number of figures."""
    outcome = _shown_by_review(gate)
    if gate.low is None or gate.high is None or gate.limit is None or gate.is_audited:
        return outcome
    if outcome == "fail" and _fails_for_certain(state, gate):
        return outcome
    centre = (gate.low + gate.high) / 2 if gate.estimate is None else gate.estimate
    low, high = widened(float(gate.low), float(centre), float(gate.high), figures)
    return "undetermined" if gate.unread and low < gate.limit < high else outcome


def _fails_for_certain(state: RunState, gate: GateResult) -> bool:
    """Whether a gate that the review has failed is failed by confirmed fails alone, with no sample involved."""
    if gate.measure == "fails" and gate.limit is not None:
        return (gate.slots & state.answers.failed).bit_count() > gate.limit
    return gate.measure == "pass_share"


def check_last_failed(
    past: Sequence[PastRun], as_told: Mapping[str, Outcome | None], claim: Claim, finding: Finding
) -> Finding:
    """Check that a run failed, and that none after it did. `as_told` has the `verdict_as_told` of each run."""
    names = [run.run for run in past]
    if claim.value not in names or past[names.index(claim.value)].verdict is None:
        return replace(finding, why="that run is not in the store, or has no verdict")
    since = past[names.index(claim.value) :]
    claimed = ["fail", *["pass"] * (len(since) - 1)]
    failed = last_failure(past)
    name = failed.run if failed else "none"
    finding = replace(finding, recounted=name, reviewed=name)
    differing = [(run, verdict) for run, verdict in zip(since, claimed, strict=True) if run.verdict != verdict]
    for run, _ in differing:
        if run.settled:
            return finding.by_review(holds=False, why=f"the review settles {run.run} as a {run.verdict}")
    for run, _ in differing:
        if run.verdict in _DECIDED and as_told[run.run] == run.verdict:
            return finding.refuted_by_recount(f"by its own rows, {run.run} is a {run.verdict}")
    if unsettled := next((run for run in since if not run.settled), None):
        return replace(finding, status="not yet checked", why=f"the review has not settled {unsettled.run}")
    return finding.by_review(holds=True, why="the review settles that run and all after it")
