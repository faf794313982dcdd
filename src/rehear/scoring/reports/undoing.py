"""A run as it would be if something that was done to it were undone."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from rehear.model.history import Change
from rehear.model.ledger import Place
from rehear.model.past import PastTrial, PastTrials
from rehear.model.policy import Policy
from rehear.model.records import Check, Run
from rehear.model.scale import BINARY, Scale
from rehear.review.answers import Answers
from rehear.review.bitsets import BitSet, bitset_of, without
from rehear.review.index import IndexBuilder, RunIndex, TrialSummary
from rehear.review.judged_run import JudgedRun
from rehear.review.losses import as_summary
from rehear.review.order import SampleOrder
from rehear.review.resolve import Resolution, resolve
from rehear.review.run_state import RunState
from rehear.scoring.planning import plan_for
from rehear.scoring.reports.people import DecisionsBySlot


class ReviewedRun(NamedTuple):
    """A run as it was published."""

    state: RunState
    decisions: DecisionsBySlot
    trials: Callable[[], Iterable[TrialSummary]]


@dataclass(frozen=True)
class Undoing:
    """What is to be undone. By default, nothing."""

    changes: tuple[Change, ...] = ()
    """Oldest first."""
    policy: Policy | None = None
    """An earlier policy, to take the place of the run's."""
    exclusions: bool = False
    values: Mapping[Place, str] = field(default_factory=dict)
    """Answers to take the place of those that count."""
    doubted: frozenset[Place] = frozenset()
    """Judgements that might have come out any way, whatever people said of them."""

    def __or__(self, other: "Undoing") -> "Undoing":
        return Undoing(
            changes=self.changes + other.changes,
            policy=self.policy or other.policy,
            exclusions=self.exclusions or other.exclusions,
            values={**self.values, **other.values},
            doubted=self.doubted | other.doubted,
        )


class Undone(NamedTuple):
    """A run with something undone. No audit covers that, so it has none."""

    state: RunState
    in_doubt: BitSet
    """The judgements that came back unread, or are doubted."""


def undone(run: ReviewedRun, undoing: Undoing) -> Undone:
    """Return a run's state with something undone, under the same draw and the same decisions."""
    actual = run.state.judged_run
    changes = [change for change in undoing.changes if change.run == run.state.name]
    record, index, order = actual.run, actual.stored_index, run.state.plan.order
    patches = _worst_last(actual, changes)
    if changes:
        record = _with_expectations(record, [change.earlier for change in changes])
        index = _patched_index(record, run, patches)
        order = SampleOrder.of_run(index, run.state.plan.draw.salt)
    judged_run = JudgedRun(record, index, undoing.policy or actual.policy, methods_version=actual.methods_version)
    exclusions = [entry for entry in actual.exclusions if entry.case in judged_run.case_numbers]
    returned = judged_run.excluding(exclusions).excluded if undoing.exclusions else 0
    if not undoing.exclusions:
        judged_run = judged_run.excluding(exclusions)

    resolutions = dict(_own_resolutions(run, judged_run))
    for trial, checks in patches:
        regraded = {checks[check].name for check, *_ in trial.grades}
        for slot in judged_run.named(trial.case, trial.repeat):
            returned |= 1 << slot
            if (name := judged_run.check(slot).name) in regraded:
                resolutions[slot] = _decided(trial.decided.get(name))
    resolutions |= {slot: _decided(undoing.values[place]) for place, slot in _slots(judged_run, undoing.values)}
    answers = Answers().updated(resolutions, judged_run)
    doubted = bitset_of(slot for _, slot in _slots(judged_run, undoing.doubted))
    state = RunState(judged_run, plan_for(judged_run, run.state.plan.draw, order), answers)
    return Undone(state, (without(returned, answers.decided | judged_run.trusted) | doubted) & judged_run.slots)


def _decided(value: str | None) -> Resolution:
    return Resolution() if value is None else Resolution("decided", value)


def _slots(judged_run: JudgedRun, places: Iterable[Place]) -> Iterator[tuple[Place, int]]:
    for place in places:
        slot = judged_run.find(place.case, place.repeat, place.check) if place.run == judged_run.run.name else None
        if slot is not None:
            yield place, slot


def _own_resolutions(run: ReviewedRun, judged_run: JudgedRun) -> Iterator[tuple[int, Resolution]]:
    """Yield what the run's decisions come to in another version of it, whose policy may settle them otherwise."""
    decisions_at = {run.state.judged_run.place(slot): decisions for slot, decisions in run.decisions.items()}
    for place, slot in _slots(judged_run, decisions_at):
        if decisions := decisions_at[place]:
            yield slot, resolve(decisions, judged_run.scale(slot), judged_run.policy.review, decisions[0].item)


class _Patch(NamedTuple):
    trial: PastTrial
    checks: tuple[Check, ...]


def _worst_last(actual: JudgedRun, changes: list[Change]) -> list[_Patch]:
    """Return the trials to put back. Of several for one place the last counts: the worst, and then the oldest."""
    scales = {check.name: scale for check, scale in zip(actual.index.checks, actual.scales, strict=True)}

    def fails(patch: _Patch) -> int:
        def scale(check: Check) -> Scale:
            return scales.get(check.name) or check.scale or BINARY

        values = ((patch.checks[check], value) for check, _, _, value in patch.trial.grades)
        return sum(not scale(check).passes(patch.trial.decided.get(check.name, value)) for check, value in values)

    newest_first = [_Patch(trial, change.earlier.checks) for change in changes[::-1] for trial in change.earlier.trials]
    return sorted(newest_first, key=fails)


def _with_expectations(run: Run, earlier: list[PastTrials]) -> Run:
    return run.model_copy(
        update={
            "cases": (*run.cases, *(case for past in earlier for case in past.expected_cases)),
            "checks": (*run.checks, *(check for past in earlier for check in past.expected_checks)),
            "repeats": max([run.repeats or 0, *(past.expected_repeats or 0 for past in earlier)]) or None,
        }
    )


def _patched_index(record: Run, run: ReviewedRun, patches: list[_Patch]) -> RunIndex:
    checks = list(run.state.judged_run.stored_index.checks)
    first_check: dict[int, int] = {}
    trials = {(trial.case, trial.repeat): trial for trial in run.trials()}
    for patch in patches:
        if id(patch.checks) not in first_check:
            first_check[id(patch.checks)] = len(checks)
            checks += patch.checks
        past = as_summary(patch.trial, first_check[id(patch.checks)])
        present = trials.get((past.case, past.repeat))
        is_same_transcript = present is not None and present.evidence == past.evidence
        trials[past.case, past.repeat] = _laid_over(past, present, checks) if present and is_same_transcript else past
    builder = IndexBuilder(record, checks)
    for _ in builder.add(trials[place] for place in sorted(trials)):
        pass
    return builder.finish()


def _laid_over(past: TrialSummary, present: TrialSummary, checks: list[Check]) -> TrialSummary:
    """Return a trial with the labels and the checks that an earlier version of it had otherwise."""
    regraded = {checks[grade.check].name for grade in past.grades}
    kept = [grade for grade in present.grades if checks[grade.check].name not in regraded]
    return present._replace(
        labels={**present.labels, **past.labels},
        grades=[*kept, *past.grades],
        known=past.known,
        rollup=past.rollup if past.grades else present.rollup,
    )
