"""Runs over time."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from rehear.model.ledger import Exclusion
from rehear.model.scale import Scale
from rehear.model.versions import comparable
from rehear.review.bitsets import BitSet
from rehear.review.run_state import RunState
from rehear.scoring.gates.limits import Outcome
from rehear.scoring.gates.verdicts import GateResult, gate_results, is_provisional, is_settled, verdict_of
from rehear.scoring.means import mean_of
from rehear.scoring.reports.compare import MOST_CHECKS
from rehear.scoring.reports.result import RunResult, version_differences


@dataclass(frozen=True)
class PastRun:
    """One run's line in a history."""

    run: str
    date: str
    verdict: Outcome | None
    provisional: bool
    settled: bool
    failed_gates: list[GateResult]
    means: dict[str, Fraction]
    """By check, of final values. For a pass/fail check, its pass rate."""
    subject: Mapping[str, str]
    differs: dict[str, str]
    """The current versions (the policy's, else the newest run's) that this result does not hold for."""
    slots: BitSet
    exclusions: tuple[Exclusion, ...] = ()


def history_of(runs: list[tuple[RunState, RunState | None]]) -> list[PastRun]:
    """The history of some runs, each given with its baseline, oldest first.

    Only scored runs are in it. Runs without a date keep their order of import.
    """
    scored = [(state, baseline) for state, baseline in runs if state.judged_run.run.role == "scored"]
    if not scored:
        return []
    scored.sort(key=lambda state_and_baseline: state_and_baseline[0].judged_run.run.date)
    newest, _ = scored[-1]
    return [_past_run(state, baseline, newest.judged_run.run.subject) for state, baseline in scored]


def _past_run(state: RunState, baseline: RunState | None, newest_subject: Mapping[str, str]) -> PastRun:
    judged_run = state.judged_run
    gates, _ = gate_results(state, baseline)
    subject = judged_run.run.subject
    return PastRun(
        run=state.name,
        date=judged_run.run.date,
        verdict=verdict_of(state, [gate.outcome for gate in gates]),
        provisional=is_provisional(state, gates),
        settled=is_settled(state, gates),
        failed_gates=[gate for gate in gates if gate.outcome == "fail"],
        means=_means_by_check(state),
        slots=judged_run.slots,
        exclusions=judged_run.exclusions,
        subject=subject,
        differs=version_differences(subject, comparable({**newest_subject, **judged_run.policy.subject}, subject)),
    )


def _means_by_check(state: RunState) -> dict[str, Fraction]:
    judged_run = state.judged_run
    checks = [check for check in judged_run.check_names(judged_run.whole) if check in judged_run.by_check]
    means = {}
    for check in checks[:MOST_CHECKS]:
        if not check:
            continue
        mean = mean_of(state, judged_run.by_check[check], Scale.score).final
        if mean is not None:
            means[check] = mean
    return means


def last_failure(past: Sequence[PastRun]) -> PastRun | None:
    """The newest run of a history that failed."""
    return next((run for run in reversed(past) if run.verdict == "fail"), None)


def ranked(results: Iterable[RunResult]) -> list[RunResult]:
    """Scored runs by their corrected pass rate, best first. One without an estimate ranks as it stands."""
    scored = [result for result in results if result.role == "scored" and result.figures.judgements]
    return sorted(scored, key=_rate_to_rank_by, reverse=True)


def _rate_to_rank_by(result: RunResult) -> float:
    rate = result.figures.pass_rate
    if rate.estimate is not None:
        return rate.estimate
    return rate.final or 0
