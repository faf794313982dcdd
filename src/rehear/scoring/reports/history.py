"""Runs over time."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fractions import Fraction

from rehear.model.scale import Scale
from rehear.review.bitsets import BitSet
from rehear.review.run_state import RunState
from rehear.scoring.gates.rulings import Outcome
from rehear.scoring.gates.verdicts import GateResult, gate_results, verdict_of
from rehear.scoring.means import mean_of
from rehear.scoring.reports.compare import MOST_CHECKS
from rehear.scoring.reports.result import RunResult, version_differences


@dataclass(frozen=True)
class PastRun:
    run: str
    date: str
    verdict: Outcome | None
    provisional: bool
    failed_gates: list[GateResult]
    means: dict[str, Fraction]
    """By check, of final values. For a pass/fail check, its pass rate."""
    subject: Mapping[str, str]
    differs: dict[str, str]
    """The current versions (the policy's, else the newest run's) that this result does not hold for."""
    slots: BitSet


def history_of(runs: list[tuple[RunState, RunState | None]]) -> list[PastRun]:
    """Scored runs with their baselines, oldest first. Runs without a date keep their order of import."""
    scored = sorted(
        (pair for pair in runs if pair[0].judged_run.run.role == "scored"), key=lambda pair: pair[0].judged_run.run.date
    )
    past = []
    for state, baseline in scored:
        judged_run, gates = state.judged_run, gate_results(state, baseline)[0]
        checks = [name for name in judged_run.groups(judged_run.whole, "check") if name in judged_run.by_check][
            :MOST_CHECKS
        ]
        slots = {name: judged_run.by_check[name] for name in checks if name}
        means = {name: mean_of(state, part, Scale.score).final for name, part in slots.items()}
        past.append(
            PastRun(
                run=state.name,
                date=judged_run.run.date,
                verdict=verdict_of(state, [gate.outcome for gate in gates]),
                provisional=state.is_unfinished or any(gate.provisional for gate in gates),
                failed_gates=[gate for gate in gates if gate.outcome == "fail"],
                means={name: mean for name, mean in means.items() if mean is not None},
                slots=judged_run.slots,
                subject=judged_run.run.subject,
                differs=version_differences(
                    judged_run.run.subject, {**scored[-1][0].judged_run.run.subject, **judged_run.policy.subject}
                ),
            )
        )
    return past


def last_failure(past: list[PastRun]) -> PastRun | None:
    return next((run for run in reversed(past) if run.verdict == "fail"), None)


def ranked(results: Iterable[RunResult]) -> list[RunResult]:
    """Scored runs by their corrected pass rate, best first. One without an estimate ranks as it stands."""

    def rate(result: RunResult) -> float:
        found = result.figures.pass_rate
        return (found.final if found.estimate is None else found.estimate) or 0

    return sorted((r for r in results if r.role == "scored" and r.figures.judgements), key=rate, reverse=True)
