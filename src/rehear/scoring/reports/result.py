"""A run's whole result. The app, the report and its JSON all show this one object."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

from rehear.model.scale import Scale
from rehear.review.bitsets import BitSet
from rehear.review.judged_run import Scope
from rehear.review.run_state import RunState
from rehear.scoring.cases import case_bounds, case_outcomes
from rehear.scoring.estimators.intervals import Interval, WrongCount
from rehear.scoring.gates.rulings import Outcome
from rehear.scoring.gates.verdicts import GateResult, gate_results, verdict_of
from rehear.scoring.judges import Canaries, canaries_of
from rehear.scoring.means import closeness, mean_of
from rehear.scoring.reports.compare import Comparison, compare
from rehear.scoring.reports.coverage import Coverage, coverage_of
from rehear.scoring.reports.judge_cards import JudgeCard, judge_cards
from rehear.scoring.reports.notes import namesakes, notes_on
from rehear.scoring.reports.people import DecisionsBySlot, People, people_of
from rehear.scoring.reports.recount import Recount, recount
from rehear.scoring.reports.sample import SampleProgress, sample_progress
from rehear.scoring.strata import PassRate, corrected_rates, pass_rate

MOST_GROUPS = 30
"""A label with more values than this names cases, and is no way to group them."""


@dataclass(frozen=True)
class Counts:
    trials: int
    judge_pass: int
    judge_fail: int
    no_answer: int
    confirmed: int
    overturned: int
    disputed: int
    open: int
    queued: int
    answered: int
    """No-answers that a person has decided."""
    waiting: int
    """Answered by one person, and in need of another."""
    suspects: int
    crashed: int


@dataclass(frozen=True)
class ConfusionCell:
    count: int
    slots: BitSet


@dataclass(frozen=True)
class CaseCounts:
    total: int
    judge_passed: int
    passed: int
    failed: int
    undetermined: int
    low: float | None
    high: float | None
    """Bounds on the share of cases that truly pass."""
    failed_cases: list[str]
    undetermined_cases: list[str]
    slots: BitSet


@dataclass(frozen=True)
class PassFailFigures:
    """Pass/fail figures for some of a run's judgements."""

    judgements: int
    reviewed: int
    pass_rate: PassRate
    agreement: Interval
    kappa: Interval
    true_pass_rate: Interval
    true_fail_rate: Interval
    passes_upheld: Interval
    fails_upheld: Interval
    false_passes: WrongCount
    false_fails: WrongCount
    interval: str
    slots: BitSet


@dataclass(frozen=True)
class Dimension:
    check: str
    scale: str
    judge: Fraction | None
    final: Fraction | None
    corrected: Interval
    error: Interval
    bias: Interval
    weighted_kappa: float | None
    slots: BitSet


@dataclass(frozen=True)
class RunResult:
    run: str
    date: str
    role: str
    subject: Mapping[str, str]
    differs: dict[str, str]
    """The current versions that this run was not tested with. The result does not hold for them."""
    counts: Counts
    cases: CaseCounts
    figures: PassFailFigures
    confusion: dict[str, ConfusionCell]
    """Reviewed judgements only, so no rate may be taken from it."""
    gates: list[GateResult]
    groups: dict[str, dict[str, Outcome | None]]
    """The verdict of each group, by the label that gates group on."""
    verdict: Outcome | None
    judge_verdict: Outcome | None
    provisional: bool
    sample: SampleProgress
    by_check: dict[str, PassFailFigures]
    by_label: dict[str, dict[str, PassFailFigures]]
    dimensions: list[Dimension]
    judges: list[JudgeCard]
    canaries: Canaries | None
    people: People
    comparison: Comparison | None
    coverage: Coverage | None
    source_figures: list[Recount]
    notes: list[str]


def figures_of(state: RunState, slots: BitSet) -> PassFailFigures:
    rates = corrected_rates(state, state.judged_run.passes & slots, state.judged_run.fails & slots)
    return PassFailFigures(
        judgements=slots.bit_count(),
        reviewed=(slots & state.answers.decided).bit_count(),
        pass_rate=pass_rate(state, slots, rates),
        agreement=rates.agreement,
        kappa=rates.kappa,
        true_pass_rate=rates.true_pass_rate,
        true_fail_rate=rates.true_fail_rate,
        passes_upheld=rates.passes_upheld,
        fails_upheld=rates.fails_upheld,
        false_passes=rates.wrong_passes,
        false_fails=rates.wrong_fails,
        interval=rates.kind,
        slots=slots,
    )


def counts_of(state: RunState) -> Counts:
    judged_run, answers = state.judged_run, state.answers
    return Counts(
        trials=judged_run.index.counts["trials"],
        judge_pass=judged_run.passes.bit_count(),
        judge_fail=judged_run.fails.bit_count(),
        no_answer=judged_run.unanswered.bit_count(),
        confirmed=state.confirmed.bit_count(),
        overturned=state.overturned.bit_count(),
        disputed=answers.disputed.bit_count(),
        open=state.open.bit_count(),
        queued=state.queued.bit_count(),
        answered=(judged_run.unanswered & answers.decided).bit_count(),
        waiting=answers.waiting.bit_count(),
        suspects=judged_run.suspects.bit_count(),
        crashed=judged_run.index.counts["crashed"],
    )


def case_counts(state: RunState, scope: Scope) -> CaseCounts:
    cases, size = case_outcomes(state, scope), scope.cases.bit_count()
    bounds = case_bounds(state, scope, cases)
    return CaseCounts(
        total=size,
        judge_passed=case_outcomes(state.unreviewed(), scope).passed.bit_count(),
        passed=cases.passed.bit_count(),
        failed=cases.failed.bit_count(),
        undetermined=cases.undetermined.bit_count(),
        low=bounds.low / size if size else None,
        high=bounds.high / size if size else None,
        failed_cases=state.judged_run.case_names(cases.failed),
        undetermined_cases=state.judged_run.case_names(cases.undetermined),
        slots=cases.breaking,
    )


def dimensions_of(state: RunState) -> list[Dimension]:
    found = []
    order = state.judged_run.check_order
    for (name, scale), slots in sorted(state.judged_run.by_scale.items(), key=lambda entry: order[entry[0][0]]):
        mean, close = mean_of(state, slots, Scale.score), closeness(state, name, scale, slots)
        judged = mean_of(state.unreviewed(), slots, Scale.score).final
        corrected = mean.corrected.interval if mean.size else Interval()
        found.append(
            Dimension(
                name,
                scale.describe(),
                judged,
                mean.final,
                corrected,
                close.error,
                close.bias,
                close.weighted_kappa,
                slots,
            )
        )
    return found


def version_differences(tested: Mapping[str, str], current: Mapping[str, str]) -> dict[str, str]:
    return {key: value for key, value in current.items() if tested.get(key) != value}


def result_of(
    state: RunState, baseline: RunState | None, ledger: DecisionsBySlot, current: Mapping[str, str]
) -> RunResult:
    judged_run, answers = state.judged_run, state.answers
    gates, judge_verdict = gate_results(state, baseline)
    people = people_of(state, ledger)
    grouped: dict[str, dict[str, list[Outcome]]] = {}
    for gate in gates:
        if gate.per and gate.group is not None:
            grouped.setdefault(gate.per, {}).setdefault(gate.group, []).append(gate.outcome)
    labels = sorted(key for key, values in judged_run.label_values.items() if len(values) <= MOST_GROUPS)

    confusion = {
        "pass_upheld": judged_run.passes & answers.passed,
        "pass_overturned": judged_run.passes & answers.failed,
        "fail_upheld": judged_run.fails & answers.failed,
        "fail_overturned": judged_run.fails & answers.passed,
    }

    def by(key: str) -> dict[str, PassFailFigures]:
        groups = judged_run.groups(judged_run.whole, key).items()
        return {name: figures_of(state, scope.slots) for name, scope in groups if name is not None}

    return RunResult(
        run=state.name,
        date=judged_run.run.date,
        role=judged_run.run.role,
        subject=judged_run.run.subject,
        differs=version_differences(judged_run.run.subject, {**judged_run.policy.subject, **current}),
        counts=counts_of(state),
        cases=case_counts(state, judged_run.whole),
        figures=figures_of(state, judged_run.slots),
        confusion={name: ConfusionCell(slots.bit_count(), slots) for name, slots in confusion.items()},
        gates=gates,
        groups={
            per: {name: verdict_of(state, found) for name, found in groups.items()} for per, groups in grouped.items()
        },
        verdict=verdict_of(state, [gate.outcome for gate in gates]),
        judge_verdict=judge_verdict,
        provisional=state.is_unfinished or any(gate.provisional for gate in gates),
        sample=sample_progress(state),
        by_check=by("check"),
        by_label={key: by(key) for key in labels},
        dimensions=dimensions_of(state),
        judges=judge_cards(state),
        canaries=canaries_of(judged_run),
        people=people,
        comparison=compare(state, baseline) if baseline else None,
        coverage=coverage_of(state),
        source_figures=recount(state),
        notes=[*notes_on(judged_run), *namesakes(made.reviewer for made in people.reviewers)],
    )
