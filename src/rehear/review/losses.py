"""What an earlier version of a run had, and a later one lacks. Anything that was only added is no loss."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from rehear.model.history import ChangeKind
from rehear.model.identity import check_id
from rehear.model.past import PastTrial, PastTrials
from rehear.model.records import Check
from rehear.review.index import GradeSummary, TrialSummary

_LONGEST_LABEL = 200
"""A longer value is a text, and no way to group cases."""
_WITHHELD = "withheld"


class Version(NamedTuple):
    """Some trials of a run, sorted by case, and the checks to which their grades refer."""

    checks: Sequence[Check]
    trials: Iterable[TrialSummary]

    @classmethod
    def of(cls, past: PastTrials) -> "Version":
        return cls(past.checks, sorted(map(as_summary, past.trials), key=lambda trial: (trial.case, trial.repeat)))


class Loss(NamedTuple):
    """One difference in one trial."""

    kind: ChangeKind | Literal["replayed"]
    part: Literal["case", "repeat", "check", "transcript", "label", "grade"]
    name: str
    """Of the check or the label, if it is about one."""
    was: TrialSummary
    now: TrialSummary | None
    """The trial that has its transcript, or else its place."""


def losses(earlier: Version, later: Version) -> Iterator[Loss]:
    """Yield the differences, case by case."""
    compare = _Comparison(earlier.checks, later.checks)
    later_cases = groupby(later.trials, key=lambda trial: trial.case)
    case, trials = next(later_cases, (None, iter(())))
    for name, old_trials in groupby(earlier.trials, key=lambda trial: trial.case):
        while case is not None and case < name:
            case, trials = next(later_cases, (None, iter(())))
        new_trials = list(trials) if case == name else []
        for old in old_trials:
            yield from compare.trial(old, new_trials)


class _Comparison:
    """Compares trials whose grades refer to two different lists of checks."""

    def __init__(self, old_checks: Sequence[Check], new_checks: Sequence[Check]) -> None:
        self._old_checks = old_checks
        self._new_checks = new_checks
        self._has_same_checks = list(old_checks) == list(new_checks)

    def trial(self, old: TrialSummary, in_case: list[TrialSummary]) -> Iterator[Loss]:
        in_place = next((new for new in in_case if new.repeat == old.repeat), None)
        if in_place and self._has_same_checks and in_place._replace(row=0) == old._replace(row=0):
            return
        if not in_case or (not old.known and any(new.known for new in in_case)):
            # A case that became a canary is out of the score too.
            yield Loss("dropped", "case", "", old, None)
            return
        alike = [new for new in in_case if old.evidence in (new.evidence, *new.earlier_evidence)]
        if in_place in alike and in_place:
            yield from self._labels(old, in_place)
            yield from self._grades(old, in_place)
        elif renumbered := next((new for new in alike if not any(self._grades(old, new))), None):
            yield from self._labels(old, renumbered)
        elif in_place is None:
            yield Loss("dropped", "repeat", "", old, None)
        else:
            yield Loss("replayed" if old.error else "replaced", "transcript", "", old, in_place)
            yield from self._labels(old, in_place)
            yield from self._missing_checks(old, in_place)

    def _labels(self, old: TrialSummary, new: TrialSummary) -> Iterator[Loss]:
        for name, values in _short_labels(old).items():
            if set(values) != set(new.labels.get(name, ())):
                yield Loss("relabelled", "label", name, old, new)

    def _missing_checks(self, old: TrialSummary, new: TrialSummary) -> Iterator[Loss]:
        if new.error:
            return
        present = _by_name(new, self._new_checks).keys() | set(new.asks)
        for name in _by_name(old, self._old_checks):
            if name not in present:
                yield Loss("dropped", "check", name, old, new)

    def _grades(self, old: TrialSummary, new: TrialSummary) -> Iterator[Loss]:
        """Yield the differences between two gradings of one transcript. A check may have been renamed."""
        now_by_name = _by_name(new, self._new_checks)
        for name, was in _by_name(old, self._old_checks).items():
            check = self._old_checks[was[0].check]
            candidates = [now_by_name[name]] if name in now_by_name else now_by_name.values()
            now = next((grades for grades in candidates if self._asks_the_same(check, grades)), None)
            if now is None:
                yield Loss("dropped", "check", name, old, new)
            elif _is_regraded(was, now) or check.scale != self._new_checks[now[0].check].scale:
                yield Loss("judge_changed", "grade", name, old, new)
        if old.rollup != new.rollup:
            yield Loss("judge_changed", "grade", "", old, new)

    def _asks_the_same(self, old: Check, grades: list[GradeSummary]) -> bool:
        new = self._new_checks[grades[0].check]
        return check_id(old) in (check_id(new), *new.earlier)


def _by_name(trial: TrialSummary, checks: Sequence[Check]) -> dict[str, list[GradeSummary]]:
    by_name: dict[str, list[GradeSummary]] = {}
    for grade in trial.grades:
        if not grade.noise:
            by_name.setdefault(checks[grade.check].name, []).append(grade)
    return by_name


def _is_regraded(was: list[GradeSummary], now: list[GradeSummary]) -> bool:
    """Tell whether a judge's answers changed, or another judge now comes first. Filling a gap is no change."""
    answered = [grade for grade in was if grade.value is not None]
    if not answered:
        return False

    def answers(grades: list[GradeSummary], judge: str) -> list[tuple[bool, str]]:
        return [(grade.by_code, grade.value) for grade in grades if grade.judge == judge and grade.value is not None]

    judges = {grade.judge for grade in answered}
    return was[0].judge != now[0].judge or any(answers(was, judge) != answers(now, judge) for judge in judges)


def _short_labels(trial: TrialSummary) -> dict[str, tuple[str, ...]]:
    return {name: values for name, values in trial.labels.items() if sum(map(len, values)) <= _LONGEST_LABEL}


def as_past(checks: Sequence[Check], trials: Iterable[TrialSummary]) -> PastTrials:
    """Return some trials as they are kept, with only the checks that they have."""
    numbers: dict[int, int] = {}
    kept = [
        PastTrial(
            case=trial.case,
            repeat=trial.repeat,
            evidence=trial.evidence,
            earlier_evidence=trial.earlier_evidence,
            labels=_short_labels(trial),
            crashed=bool(trial.error),
            grades=tuple(
                (numbers.setdefault(grade.check, len(numbers)), grade.judge, grade.by_code, grade.value)
                for grade in trial.grades
                if not grade.noise
            ),
            known=trial.known,
            rollup=trial.rollup,
        )
        for trial in trials
    ]
    return PastTrials(checks=tuple(_without_wording(checks[number]) for number in numbers), trials=tuple(kept))


def _without_wording(check: Check) -> Check:
    return Check(
        name=check.name, question=_WITHHELD, scale=check.scale, earlier=check.earlier, withheld=check_id(check)
    )


def as_summary(trial: PastTrial, first_check: int = 0) -> TrialSummary:
    """Return a past trial as an index takes it, if its checks stand in a list from the position `first_check`."""
    return TrialSummary(
        row=0,
        case=trial.case,
        repeat=trial.repeat,
        evidence=trial.evidence,
        labels=trial.labels,
        error=_WITHHELD if trial.crashed else "",
        has_output=True,
        grades=[
            GradeSummary(first_check + check, judge, by_code, value) for check, judge, by_code, value in trial.grades
        ],
        known=trial.known,
        rollup=trial.rollup,
        asks=(),
        earlier_evidence=trial.earlier_evidence,
    )
