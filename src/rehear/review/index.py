"""A run's index: all that counting needs, and no transcript. It depends on no policy and no decision.

A judgement is one check on one trial. The judgements are numbered from 0 in the order of case, repeat and check
name, and that number is the judgement's *slot*. After each case comes one more slot, the case's *end*. An end is no
judgement: it stands for the case, so that a set of cases is a bit set too (see `bitsets.py`).

Here case "a" has two repeats, case "b" has one, and each trial has the checks "facts" and "tone":

    slot           0      1      2      3      4      5      6      7
    case           a      a      a      a      a      b      b      b
    check          facts  tone   facts  tone   (end)  facts  tone   (end)
    judge's value  pass   pass   fail   pass          pass   pass

    repeat_of_slot 1      1      2      2      0      1      1      0
    summary_ids    1      2      3      2      0      1      2      0

    summaries = [CASE_END, facts passes, tone passes, facts fails]
    cases = ["a", "b"]      ends = [4, 7]      trials_of_case = [2, 1]

Only the last two rows of the table are stored. Each is a *column*: an array with a number for each slot. What many
slots have in common is stored once, in a list, and the column holds its position there, its *id*. So slot 2 is
`summaries[summary_ids[2]]`, and labels work the same way. A million pass/fail judgements have only a handful of
different summaries, so whatever follows from a summary is worked out once for each, and not once for each slot.

The run's fails are the bit set {2}, and its failing cases are the bit set {4}.
"""

import hashlib
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any, NamedTuple

from rehear.model.base import Labels
from rehear.model.endings import ending_of
from rehear.model.identity import check_id, earlier_item_ids, item_id
from rehear.model.lazy_list import LazyList
from rehear.model.records import NO_JUDGE, Check, Rollup, Run
from rehear.review.bitsets import Column, column


class GradeSummary(NamedTuple):
    """The countable part of a grade."""

    check: int
    """The check's position in `RunIndex.checks`."""
    judge: str
    by_code: bool
    value: str | None
    temperature: float | None = None
    noise: bool = False
    """The grade was made only to measure the judge's spread."""
    unfounded: bool = False
    """The evidence that the judge quotes is not in the transcript."""


class TrialSummary(NamedTuple):
    """The countable part of a trial, from which an index is built."""

    row: int
    """The trial's row in the store."""
    case: str
    repeat: int
    evidence: str
    """The trial's `evidence_id`."""
    labels: Labels
    error: str
    has_output: bool
    grades: Sequence[GradeSummary]
    known: dict[str, str]
    """The right value by check name, if the trial is a canary."""
    rollup: Rollup | None
    asks: Sequence[str]
    """The names of the checks that are still to be graded."""
    earlier_evidence: tuple[str, ...] = ()
    """Its `evidence_id` under each earlier version of its reader, oldest first."""

    @property
    def oldest_evidence(self) -> str:
        return self.earlier_evidence[0] if self.earlier_evidence else self.evidence


class JudgementSummary(NamedTuple):
    """All that is countable about a judgement. Most judgements share theirs with many others."""

    check: int
    """The check's position in `RunIndex.checks`, or -1 at a case's end."""
    grades: tuple[GradeSummary, ...]
    """Empty only at a case's end."""
    echoes: tuple[str, ...] = ()
    """Other values given to the very same transcript in another repeat."""
    known: str | None = None
    """The right value, where a canary has one."""
    canary: bool = False
    """The case tests the judge, and is not scored."""


def lazy_summaries(cells: Sequence[Sequence[Any]]) -> LazyList[Sequence[Any], JudgementSummary]:
    """Return summaries, given the fields of each and of its grades in order. A run may have 100,000."""

    def summary_of(cell: Sequence[Any]) -> JudgementSummary:
        check, grades, echoes, known, canary = cell
        return JudgementSummary(check, tuple(map(GradeSummary._make, grades)), tuple(echoes), known, canary)

    return LazyList(cells, summary_of)


CASE_END = JudgementSummary(-1, ())
CANARY_END = JudgementSummary(-1, (), canary=True)
CASE_END_ID = 0
"""Where `CASE_END` stands in the summaries of every index."""


class Gap(NamedTuple):
    """Judgements that should be there and are not."""

    case: int
    """The case's position in `RunIndex.cases`."""
    check: str | None
    """None where whole trials are missing."""
    trials: int
    """How many trials are missing, or lack the check."""
    why: str

    @property
    def is_crash(self) -> bool:
        """Whether it is a trial that ended with an error."""
        return self.check is None and self.why.startswith("repeat ") and not self.why.endswith((NO_CHECKS, NOT_GRADED))


NOT_RUN = "it was not run"
"""The `why` of a case that has no trial."""
NO_CHECKS = "has no checks"
NOT_GRADED = "is not graded yet"
"""How the `why` of a trial with no judgement ends, without and with checks that wait for a judge."""


def _empty_column() -> Column:
    return array("I")


@dataclass(eq=False)
class RunIndex:
    """The columns of one run. The module's docstring has an example."""

    checks: list[Check]
    summaries: LazyList[Sequence[Any], JudgementSummary] = field(default_factory=lambda: lazy_summaries([]))
    summary_ids: Column = field(default_factory=_empty_column)
    """For each slot, a position in `summaries`."""
    labelsets: list[Labels] = field(default_factory=list)
    labelset_ids: Column = field(default_factory=_empty_column)
    """For each slot, a position in `labelsets`. A case's end has the labels of all its trials."""
    repeat_of_slot: Column = field(default_factory=_empty_column)
    """For each slot, its trial's repeat; 0 at a case's end."""
    cases: list[str] = field(default_factory=list)
    """The cases' names. A case's *number* is its position here."""
    ends: Column = field(default_factory=_empty_column)
    """For each case, the slot of its end."""
    trials_of_case: Column = field(default_factory=_empty_column)
    """For each case, how many trials it has; 0 for a canary."""
    gaps: list[Gap] = field(default_factory=list)
    rollups: list[tuple[dict[str, int], Rollup]] = field(default_factory=list)
    """For each trial whose source has its own rule for passing it: its slots by check name, and the rule."""
    copied: list[int] = field(default_factory=list)
    """The numbers of the cases in which two repeats have the same transcript."""
    silent: list[int] = field(default_factory=list)
    """The slots of trials that hold no output of the agent."""
    counts: dict[str, int] = field(default_factory=dict)
    """How many `trials` there are and how many `crashed`, canaries apart."""
    digest: str = ""
    """A hash that changes when a judgement's oldest item or its place does. A better reader leaves it as it is."""
    shape: str = ""
    """A hash that is equal for two runs with the same checks on the same cases."""

    def first_slot(self, case: int) -> int:
        """Return the slot at which a case starts. If the case has no judgements, that is its end."""
        return self.ends[case - 1] + 1 if case > 0 else 0


_GradesByCheck = dict[str, list[GradeSummary]]
"""One trial's grades, by the name of their check."""


class TrialItems(NamedTuple):
    """The items of one trial's judgements, whose slots follow each other."""

    row: int
    first_slot: int
    items: list[str]
    earlier_items: list[tuple[str, ...]]
    """Those of each judgement, or an empty list if none has any."""


class IndexBuilder:
    """Builds a run's index: exhaust `add`, and then call `finish`."""

    def __init__(self, run: Run, checks: list[Check]) -> None:
        self._run = run
        self._index = RunIndex(checks, counts={"trials": 0, "crashed": 0})
        self._check_names = [check.name for check in checks]
        self._check_ids = [check_id(check) for check in checks]
        self._earlier_check_ids = [check.earlier for check in checks]
        self._has_earlier_checks = any(self._earlier_check_ids)
        # The keys are plain tuples of a `JudgementSummary`'s fields: a million named tuples take a second to make.
        self._summary_ids: dict[tuple[object, ...], int] = {CASE_END: CASE_END_ID}
        self._labelset_ids: dict[tuple[tuple[str, tuple[str, ...]], ...], int] = {}
        self._digest = hashlib.sha256()
        self._shape = hashlib.sha256()

    def add(self, trial_summaries: Iterable[TrialSummary]) -> Iterator[TrialItems]:
        """Take all trials, sorted by case and repeat, and yield the items of each."""
        for case, trials in groupby(trial_summaries, key=lambda trial: trial.case):
            yield from self._add_case(case, list(trials))
        cases_not_run = set(self._run.cases) - set(self._index.cases)
        for case in sorted(cases_not_run):
            yield from self._add_case(case, [])

    def finish(self) -> RunIndex:
        """Return the index, with its columns packed."""
        index = self._index
        index.summaries = lazy_summaries(list(self._summary_ids))
        index.summary_ids = column(index.summary_ids)
        index.labelsets = [dict(pairs) for pairs in self._labelset_ids]
        index.labelset_ids = column(index.labelset_ids)
        index.digest = self._digest.hexdigest()
        index.shape = self._shape.hexdigest()
        return index

    def _add_case(self, case: str, trials: list[TrialSummary]) -> Iterator[TrialItems]:
        index = self._index
        case_labels = _union_of_labels([trial.labels for trial in trials])
        canary = any(trial.known for trial in trials)
        graded_trials = [(trial, self._grades_by_check(trial)) for trial in trials]
        # Twins make suspects, which shape the sample, so they are found as the first reader found them.
        grades_by_evidence: dict[str, list[_GradesByCheck]] = {}
        for trial, grades in graded_trials:
            grades_by_evidence.setdefault(trial.oldest_evidence, []).append(grades)

        for trial, grades in graded_trials:
            # A repeat that lost a label must not slip out of its case's gates.
            labelset_id = self._labelset_id({**case_labels, **trial.labels})
            twins = [other for other in grades_by_evidence[trial.oldest_evidence] if other is not grades]
            yield self._add_trial(trial, grades, twins=twins, labelset_id=labelset_id, canary=canary)

        end = self._add_slots([CANARY_END if canary else CASE_END], self._labelset_id(case_labels), repeat=0)
        case_number = len(index.cases)
        index.cases.append(case)
        index.ends.append(end)
        index.trials_of_case.append(0 if canary else len(trials))
        if not canary:
            self._count_case(case_number, graded_trials)
            if len({trial.evidence for trial in trials}) < len(trials):
                index.copied.append(case_number)

    def _add_trial(
        self,
        trial: TrialSummary,
        grades_by_check: _GradesByCheck,
        *,
        twins: list[_GradesByCheck],
        labelset_id: int,
        canary: bool,
    ) -> TrialItems:
        """Give a slot to each of a trial's checks. `twins` are the grades of other repeats with its transcript."""
        names = sorted(grades_by_check)
        summaries: list[tuple[object, ...]] = []
        checks = []
        for name in names:
            grades = tuple(grades_by_check[name])
            check = grades[0].check
            checks.append(check)
            echoes = _echoes(name, grades, twins) if twins else ()
            summaries.append((check, grades, echoes, trial.known.get(name), canary))
        first_slot = self._add_slots(summaries, labelset_id, trial.repeat)
        slots = range(first_slot, first_slot + len(names))
        if trial.rollup:
            self._index.rollups.append((dict(zip(names, slots, strict=True)), trial.rollup))
        if not trial.has_output:
            self._index.silent += slots

        items = oldest_items = [item_id(trial.evidence, self._check_ids[check]) for check in checks]
        earlier = []
        if trial.earlier_evidence or self._has_earlier_checks:
            earlier = [self._earlier_items(trial, check) for check in checks]
            oldest_items = [older[0] if older else item for item, older in zip(items, earlier, strict=True)]
        places = [f"{item}{trial.repeat}:{name}\0" for item, name in zip(oldest_items, names, strict=True)]
        self._digest.update("".join(places).encode())
        return TrialItems(trial.row, first_slot, items, earlier)

    def _earlier_items(self, trial: TrialSummary, check: int) -> tuple[str, ...]:
        return earlier_item_ids(
            trial.evidence, trial.earlier_evidence, self._check_ids[check], self._earlier_check_ids[check]
        )

    def _count_case(self, case_number: int, graded_trials: list[tuple[TrialSummary, _GradesByCheck]]) -> None:
        """Add a scored case to the index's counts, shape and gaps."""
        index = self._index
        graded_checks: set[str] = set()
        asked_checks = set(self._run.checks)
        for trial, grades in graded_trials:
            index.counts["trials"] += 1
            if trial.error:
                index.counts["crashed"] += 1
            graded_checks.update(grades)
            asked_checks.update(trial.asks)
        self._shape.update(repr((index.cases[case_number], sorted(graded_checks))).encode())
        # A check that a person added to one trial is not missing from the others.
        judged_checks = {
            self._check_names[grade.check]
            for trial, _ in graded_trials
            for grade in trial.grades
            if grade.judge != NO_JUDGE
        }
        index.gaps += _gaps(case_number, graded_trials, judged_checks | asked_checks)

    def _grades_by_check(self, trial: TrialSummary) -> _GradesByCheck:
        grades: _GradesByCheck = {}
        for grade in trial.grades:
            grades.setdefault(self._check_names[grade.check], []).append(grade)
        return grades

    def _labelset_id(self, labels: Labels) -> int:
        """Return the id of a set of labels, giving it the next one if it is new."""
        return self._labelset_ids.setdefault(tuple(sorted(labels.items())), len(self._labelset_ids))

    def _add_slots(self, summaries: list[tuple[object, ...]], labelset_id: int, repeat: int) -> int:
        """Extend the columns by a slot for each summary, and return the first of them."""
        index, ids = self._index, self._summary_ids
        first_slot = len(index.summary_ids)
        index.summary_ids.fromlist([ids.setdefault(summary, len(ids)) for summary in summaries])
        index.labelset_ids.fromlist([labelset_id] * len(summaries))
        index.repeat_of_slot.fromlist([repeat] * len(summaries))
        return first_slot


def _union_of_labels(labelsets: list[Labels]) -> Labels:
    """Return each label with every value that any set gives it: in their order if all sets agree, else sorted."""
    if not labelsets:
        return {}
    if all(labels == labelsets[0] for labels in labelsets[1:]):
        return labelsets[0]
    values_by_key: dict[str, set[str]] = {}
    for labels in labelsets:
        for key, values in labels.items():
            values_by_key.setdefault(key, set()).update(values)
    return {key: tuple(sorted(values)) for key, values in values_by_key.items()}


def _echoes(check: str, grades: Sequence[GradeSummary], twins: list[_GradesByCheck]) -> tuple[str, ...]:
    """Return the values that a trial's twins got on a check, and that none of its own grades has."""
    twin_values = {grade.value for twin in twins for grade in twin.get(check, []) if grade.value and not grade.noise}
    return tuple(sorted(twin_values - {grade.value for grade in grades}))


def _gaps(
    case: int, graded_trials: list[tuple[TrialSummary, _GradesByCheck]], expected_checks: set[str]
) -> Iterator[Gap]:
    """Yield what a case lacks by the run's own account. `expected.py` adds what a policy or suite asks for."""
    if not graded_trials:
        yield Gap(case, check=None, trials=1, why=NOT_RUN)
        return
    for trial, grades in graded_trials:
        if trial.error:
            yield Gap(case, check=None, trials=1, why=f"repeat {trial.repeat} {ending_of(trial.error)}")
        elif not grades and trial.asks:
            yield Gap(case, check=None, trials=1, why=f"repeat {trial.repeat} {NOT_GRADED}")
        elif not grades:
            yield Gap(case, check=None, trials=1, why=f"repeat {trial.repeat} {NO_CHECKS}")
        else:
            for name in sorted(expected_checks.difference(grades)):
                yield Gap(case, check=name, trials=1, why=f"repeat {trial.repeat} lacks {name}")
    # Repeats 1 and 3 mean that 2 is missing; 1 and 1337 are seeds.
    repeats = [trial.repeat for trial, _ in graded_trials]
    if repeats[0] == 1 and len(repeats) < repeats[-1] <= 2 * len(repeats):
        yield missing_repeats(case, present=len(repeats), expected=repeats[-1])


def missing_repeats(case: int, *, present: int, expected: int) -> Gap:
    """Return the gap of a case that has too few repeats."""
    return Gap(case, check=None, trials=expected - present, why=f"it has {present} of {expected} repeats")
