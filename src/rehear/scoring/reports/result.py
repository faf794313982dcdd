"""A run's whole result. The app, the report and its JSON all show this one object."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import partial

from rehear.model.code_checks import Identifiers
from rehear.model.ledger import Exclusion
from rehear.model.scale import Scale
from rehear.model.versions import comparable
from rehear.review.audit.auditor import AuditStatus, Cost
from rehear.review.bitsets import BitSet, Members
from rehear.review.excluded import Lapsed
from rehear.review.judged_run import JudgedRun, Scope
from rehear.review.partition import Partition
from rehear.review.run_state import RunState
from rehear.review.ungraded import ungraded
from rehear.scoring.alike import by_scale_once, examples_by_sides
from rehear.scoring.cases import case_bounds, case_outcomes
from rehear.scoring.estimators.intervals import Interval, WrongCount
from rehear.scoring.gates.limits import Outcome
from rehear.scoring.gates.measures import needs_baseline
from rehear.scoring.gates.verdicts import GateResult, gate_results, is_provisional, is_settled, verdict_of
from rehear.scoring.judges import Canaries, canaries_of
from rehear.scoring.means import closeness, mean_of
from rehear.scoring.reports.compare import Comparison, compare
from rehear.scoring.reports.coverage import Coverage, coverage_of
from rehear.scoring.reports.exclusions import without_exclusions
from rehear.scoring.reports.judge_cards import JudgeCard, judge_cards
from rehear.scoring.reports.modes import Modes
from rehear.scoring.reports.notes import namesakes, notes_on
from rehear.scoring.reports.people import DecisionsBySlot, People, people_of
from rehear.scoring.reports.preferences import Preferences, preferences_of
from rehear.scoring.reports.recount import Recount, recount
from rehear.scoring.reports.sample import SampleProgress, sample_progress
from rehear.scoring.strata import PassRate, corrected_rates, pass_rate

MOST_GROUPS = 30
"""A label with more values than this names cases, and is no way to group them."""


@dataclass(frozen=True)
class Counts:
    """How many trials and judgements of each kind a run has."""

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
    ungraded: int
    """No-answers that no judge has been asked about, as a person named their check."""
    unlabelled: int
    """Those of them that nobody has decided."""


@dataclass(frozen=True)
class ConfusionCell:
    """The judgements with one combination of the judge's verdict and people's."""

    count: int
    slots: BitSet


@dataclass(frozen=True)
class CaseCounts:
    """Cases by their outcome. All but `judge_passed` go by the final values."""

    total: int
    judge_passed: int
    passed: int
    failed: int
    undetermined: int
    low: float | None
    """With `high`, bounds on the share of cases that truly pass."""
    high: float | None
    failed_cases: list[str]
    undetermined_cases: list[str]
    slots: BitSet
    """The judgements that fail their case."""
    excluded: int = 0
    """The run's broken cases, which are in no other count."""


@dataclass(frozen=True)
class PassFailFigures:
    """Pass/fail figures for some of a run's judgements, corrected by the sample. `Rates` says what each means."""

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
    """The kind of the intervals."""


@dataclass(frozen=True)
class Dimension:
    """One scored check: its mean as judged, final and corrected, and the judge's `Closeness` to people."""

    check: str
    scale: str
    judge: Fraction | None
    final: Fraction | None
    corrected: Interval
    error: Interval
    bias: Interval
    weighted_kappa: float | None
    slots: BitSet
    lower_is_better: bool
    scale_length: float
    """From the lowest score on its scale to the highest."""


@dataclass(frozen=True)
class Headline:
    """The figures that are given both with and without a run's exclusions."""

    cases: CaseCounts
    pass_rate: PassRate
    dimensions: list[Dimension]
    gates: list[GateResult]
    groups: dict[str, dict[str, Outcome | None]]
    verdict: Outcome | None


@dataclass(frozen=True)
class RunResult:
    """Every figure of one run at one moment of its review."""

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
    settled: bool
    audit: AuditStatus | None
    """The audit of its gates, if somebody has asked for one."""
    sample: SampleProgress
    by_check: dict[str, PassFailFigures]
    """Checks with the same figures may share one object."""
    by_label: dict[str, dict[str, PassFailFigures]]
    slots: BitSet
    """The judgements behind `figures`."""
    slots_by_check: Partition[str]
    slots_by_label: dict[str, dict[str, BitSet]]
    dimensions: list[Dimension]
    preferences: list[Preferences]
    judges: list[JudgeCard]
    canaries: Canaries | None
    people: People
    comparison: Comparison | None
    coverage: Coverage | None
    source_figures: list[Recount]
    notes: list[str]
    cost: Cost | None = None
    """What settling its gates would take, where that is the next thing to do."""
    provenance: Identifiers | None = None
    """The totals of its checks of provenance."""
    modes: Modes = field(default_factory=Modes)
    seen_answers: dict[str, int] = field(default_factory=dict)
    """By judge, how many of the decided judgements its prompt was made from or holds."""
    exclusions: tuple[Exclusion, ...] = ()
    baseline_exclusions: tuple[Exclusion, ...] = ()
    """Those that apply to its baseline alone, if a gate compares with that."""
    lapsed: tuple[Lapsed, ...] = ()
    excluded: BitSet = 0
    without_exclusions: Headline | None = None
    """None if there are no exclusions."""

    @property
    def headline(self) -> Headline:
        return Headline(self.cases, self.figures.pass_rate, self.dimensions, self.gates, self.groups, self.verdict)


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
    )


def _counts_of(state: RunState) -> Counts:
    judged_run = state.judged_run
    answers = state.answers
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
        ungraded=ungraded(judged_run).bit_count(),
        unlabelled=state.unlabelled.bit_count(),
    )


def case_counts(state: RunState, scope: Scope) -> CaseCounts:
    cases = case_outcomes(state, scope)
    size = scope.cases.bit_count()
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


def _with_audited_share(cases: CaseCounts, gates: list[GateResult]) -> CaseCounts:
    """Take the bounds on the share of cases from an audit of it, so that one figure does not have two intervals."""
    for gate in gates:
        is_of_all_cases = gate.measure == "pass_share" and not gate.per and not gate.where
        if is_of_all_cases and gate.is_audited and gate.low is not None and gate.high is not None:
            return replace(cases, low=float(gate.low), high=float(gate.high))
    return cases


def _dimensions_of(state: RunState) -> list[Dimension]:
    """The scored checks, in the source's order."""
    judged_run = state.judged_run
    counted = by_scale_once(state, judged_run.by_scale, partial(_dimension, state))
    dimensions = [replace(dimension, check=check, slots=slots) for check, slots, dimension in counted]
    return sorted(dimensions, key=lambda dimension: judged_run.check_order[dimension.check])


def _dimension(state: RunState, check: str, scale: Scale, slots: BitSet) -> Dimension:
    mean = mean_of(state, slots, Scale.score)
    against_people = closeness(state, check, scale, slots)
    return Dimension(
        check=check,
        scale=scale.describe(),
        scale_length=float(Fraction(scale.bounds[1]) - Fraction(scale.bounds[0])) if scale.bounds else 1,
        judge=mean_of(state.unreviewed(), slots, Scale.score).final,
        final=None if slots & state.unlabelled else mean.final,
        corrected=mean.corrected.interval if mean.size else Interval(),
        error=against_people.error,
        bias=against_people.bias,
        weighted_kappa=against_people.weighted_kappa,
        slots=slots,
        lower_is_better=bool(scale.lower_is_better),
    )


def _confusion_of(state: RunState) -> dict[str, ConfusionCell]:
    judged_run = state.judged_run
    answers = state.answers
    cells = {
        "pass_upheld": judged_run.passes & answers.passed,
        "pass_overturned": judged_run.passes & answers.failed,
        "fail_upheld": judged_run.fails & answers.failed,
        "fail_overturned": judged_run.fails & answers.passed,
    }
    return {name: ConfusionCell(slots.bit_count(), slots) for name, slots in cells.items()}


def _group_verdicts(state: RunState, gates: list[GateResult]) -> dict[str, dict[str, Outcome | None]]:
    """The verdict that each group's gates come to, by the gates' `per` and then the group."""
    outcomes: dict[tuple[str, str], list[Outcome]] = {}
    for gate in gates:
        if gate.per and gate.group is not None:
            outcomes.setdefault((gate.per, gate.group), []).append(gate.outcome)
    verdicts: dict[str, dict[str, Outcome | None]] = {}
    for (per, group), group_outcomes in outcomes.items():
        verdicts.setdefault(per, {})[group] = verdict_of(state, group_outcomes)
    return verdicts


def _figures_by_check(state: RunState) -> dict[str, PassFailFigures]:
    judged_run = state.judged_run
    alike = examples_by_sides(state)
    counted: dict[str | None, PassFailFigures] = {}
    figures = {}
    for check in judged_run.check_names(judged_run.whole):
        # The checks that the run should have and lacks are alike too.
        example = alike.get(check, check) if check in judged_run.by_check else None
        if example not in counted:
            counted[example] = figures_of(state, judged_run.by_check.get(check, 0))
        figures[check] = counted[example]
    return figures


def _slots_by_value(judged_run: JudgedRun, label: str) -> dict[str, BitSet]:
    """The judgements of each value of a label. What lacks the label is left out."""
    groups = judged_run.groups(judged_run.whole, label)
    return {value: scope.slots for value, scope in groups.items() if value is not None}


def version_differences(tested: Mapping[str, str], current: Mapping[str, str]) -> dict[str, str]:
    """Those of the current versions that are not the ones tested."""
    return {key: value for key, value in current.items() if tested.get(key) != value}


def headline_without_exclusions(state: RunState, baseline: RunState | None) -> Headline:
    # An audit of what is left says nothing of the whole, even if only the baseline has exclusions.
    full = replace(without_exclusions(state), audits=())
    gates, _ = gate_results(full, without_exclusions(baseline) if baseline else None)
    return Headline(
        cases=case_counts(full, full.judged_run.whole),
        pass_rate=figures_of(full, full.judged_run.slots).pass_rate,
        dimensions=_dimensions_of(full),
        gates=gates,
        groups=_group_verdicts(full, gates),
        verdict=verdict_of(full, [gate.outcome for gate in gates]),
    )


def _baseline_exclusions(state: RunState, baseline: RunState | None) -> tuple[Exclusion, ...]:
    if baseline is None or not any(map(needs_baseline, state.judged_run.policy.gates)):
        return ()
    return tuple(entry for entry in baseline.judged_run.exclusions if entry not in state.judged_run.exclusions)


def result_of(
    state: RunState, baseline: RunState | None, ledger: DecisionsBySlot, current: Mapping[str, str]
) -> RunResult:
    """Work out a run's whole result. `current` are the versions in use, which take the place of the policy's."""
    judged_run = state.judged_run
    gates, judge_verdict = gate_results(state, baseline)
    excluded = Members(judged_run.excluded)
    people = people_of(state, {slot: decisions for slot, decisions in ledger.items() if slot not in excluded})
    cases = replace(case_counts(state, judged_run.whole), excluded=judged_run.excluded_cases.bit_count())
    baseline_exclusions = _baseline_exclusions(state, baseline)
    has_exclusions = bool(judged_run.exclusions or baseline_exclusions)
    labels = sorted(label for label, values in judged_run.label_values.items() if len(values) <= MOST_GROUPS)
    slots_by_label = {label: _slots_by_value(judged_run, label) for label in labels}
    subject = judged_run.run.subject
    return RunResult(
        run=state.name,
        date=judged_run.run.date,
        role=judged_run.run.role,
        subject=subject,
        differs=version_differences(subject, {**comparable(judged_run.policy.subject, subject), **current}),
        counts=_counts_of(state),
        cases=_with_audited_share(cases, gates),
        figures=figures_of(state, judged_run.slots),
        confusion=_confusion_of(state),
        gates=gates,
        groups=_group_verdicts(state, gates),
        verdict=verdict_of(state, [gate.outcome for gate in gates]),
        judge_verdict=judge_verdict,
        provisional=is_provisional(state, gates),
        settled=is_settled(state, gates),
        audit=state.audit,
        sample=sample_progress(state),
        by_check=_figures_by_check(state),
        by_label={
            label: {value: figures_of(state, slots) for value, slots in groups.items()}
            for label, groups in slots_by_label.items()
        },
        slots=judged_run.slots,
        slots_by_check=judged_run.by_check,
        slots_by_label=slots_by_label,
        dimensions=_dimensions_of(state),
        preferences=preferences_of(state),
        judges=judge_cards(state),
        canaries=canaries_of(judged_run),
        people=people,
        comparison=compare(state, baseline) if baseline else None,
        coverage=coverage_of(state),
        source_figures=recount(state),
        notes=[*notes_on(judged_run), *namesakes(progress.reviewer for progress in people.reviewers)],
        exclusions=judged_run.exclusions,
        baseline_exclusions=baseline_exclusions,
        lapsed=judged_run.lapsed,
        excluded=judged_run.excluded,
        without_exclusions=headline_without_exclusions(state, baseline) if has_exclusions else None,
    )
