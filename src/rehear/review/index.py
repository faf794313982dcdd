"""A run boiled down to columns: all that counting needs, and no transcript.

Slots run in the order of case, repeat and check name. After each case comes one more slot, its
*end*, which stands for the case in masks of cases. An index depends on no policy and no decision.
"""

import hashlib
from array import array
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from typing import NamedTuple, TypeVar

from rehear.model.base import Labels
from rehear.model.identity import check_id, item_id
from rehear.model.records import Check, Rollup, Run
from rehear.review.bitsets import Column, column

K = TypeVar("K", bound=Hashable)


class GradeSummary(NamedTuple):
    """The countable part of a grade."""

    check: int
    judge: str
    by_code: bool
    value: str | None
    temperature: float | None = None
    noise: bool = False
    unfounded: bool = False


class TrialSummary(NamedTuple):
    """The countable part of a trial."""

    row: int
    case: str
    repeat: int
    evidence: str
    labels: Labels
    error: str
    has_output: bool
    grades: Sequence[GradeSummary]
    known: dict[str, str]
    rollup: Rollup | None
    asks: Sequence[str]


class JudgementSummary(NamedTuple):
    """All that is countable about a judgement. Most judgements share theirs with many others."""

    check: int
    grades: tuple[GradeSummary, ...]
    echoes: tuple[str, ...] = ()
    """Other values given to the very same transcript in another repeat."""
    known: str | None = None
    canary: bool = False


CASE_END = JudgementSummary(-1, ())
CANARY_END = JudgementSummary(-1, (), canary=True)


class Gap(NamedTuple):
    """Judgements that should be there and are not."""

    case: int
    check: str | None
    """None where whole trials are missing."""
    trials: int
    why: str


@dataclass(eq=False)
class RunIndex:
    checks: list[Check]
    summaries: list[JudgementSummary] = field(default_factory=list)
    summary_ids: Column = field(default_factory=lambda: array("I"))
    labelsets: list[Labels] = field(default_factory=list)
    labelset_ids: Column = field(default_factory=lambda: array("I"))
    repeat: Column = field(default_factory=lambda: array("I"))
    cases: list[str] = field(default_factory=list)
    ends: Column = field(default_factory=lambda: array("I"))
    repeats: Column = field(default_factory=lambda: array("I"))
    """How many trials each case has."""
    gaps: list[Gap] = field(default_factory=list)
    rollups: list[tuple[dict[str, int], Rollup]] = field(default_factory=list)
    """A trial's slots by check, and the source's rule for passing it."""
    copied: list[int] = field(default_factory=list)
    """The cases in which two repeats have the same transcript."""
    silent: list[int] = field(default_factory=list)
    """The slots of trials that hold no output of the agent."""
    counts: dict[str, int] = field(default_factory=dict)
    digest: str = ""
    """Changes when an item or its place does."""
    shape: str = ""
    """Equal for two runs with the same checks on the same cases."""


class IndexBuilder:
    def __init__(self, run: Run, checks: list[Check]) -> None:
        self._run = run
        self._index = RunIndex(checks)
        self._names = [check.name for check in checks]
        self._check_ids = [check_id(check) for check in checks]
        self._summaries: dict[tuple[object, ...], int] = {CASE_END: 0}
        """Keyed by a cell's fields: making a million named tuples would take a second."""
        self._labelsets: dict[tuple[tuple[str, tuple[str, ...]], ...], int] = {}
        self._counts = Counter({"trials": 0, "crashed": 0})
        self._digest, self._shape = hashlib.sha256(), hashlib.sha256()

    def add(self, trial_summaries: Iterable[TrialSummary]) -> Iterator[tuple[int, int, str]]:
        """Take trials sorted by case and repeat; yield each judgement's slot, trial row and item."""
        for case, trials in groupby(trial_summaries, key=lambda head: head.case):
            yield from self._add_case(case, list(trials))
        for case in sorted(set(self._run.cases) - set(self._index.cases)):
            yield from self._add_case(case, [])

    def finish(self) -> RunIndex:
        index = self._index
        index.summaries, index.summary_ids = (
            list(map(JudgementSummary._make, self._summaries)),
            column(index.summary_ids),
        )
        index.labelsets, index.labelset_ids = [dict(pairs) for pairs in self._labelsets], column(index.labelset_ids)
        index.counts = dict(self._counts)
        index.digest, index.shape = self._digest.hexdigest(), self._shape.hexdigest()
        return index

    def _add_case(self, case: str, trials: list[TrialSummary]) -> Iterator[tuple[int, int, str]]:
        index, at = self._index, len(self._index.cases)
        labels = _union([trial.labels for trial in trials])
        canary = any(trial.known for trial in trials)
        judged = [self._by_check(trial) for trial in trials]
        copies = Counter(trial.evidence for trial in trials)
        for trial, grades in zip(trials, judged, strict=True):
            twins = [] if copies[trial.evidence] == 1 else _twins(trial, trials, judged)
            # A repeat that lost a label must not slip out of its case's gates.
            labelset = _intern(self._labelsets, tuple(sorted({**labels, **trial.labels}.items())))
            slots = {}
            for name in sorted(grades):
                own = tuple(grades[name])
                echoes = _echoes(own, (twin.get(name, []) for twin in twins)) if twins else ()
                summary = (own[0].check, own, echoes, trial.known.get(name), canary)
                slots[name] = self._append(summary, labelset, trial.repeat)
                item = item_id(trial.evidence, self._check_ids[summary[0]])
                self._digest.update(f"{item}{trial.repeat}:{name}\0".encode())
                yield slots[name], trial.row, item
            if trial.rollup:
                index.rollups.append((slots, trial.rollup))
            if not trial.has_output:
                index.silent += slots.values()
        end = CANARY_END if canary else CASE_END
        index.ends.append(self._append(end, _intern(self._labelsets, tuple(sorted(labels.items()))), 0))
        index.cases.append(case)
        index.repeats.append(0 if canary else len(trials))
        if not canary:
            self._counts["trials"] += len(trials)
            self._counts["crashed"] += sum(bool(trial.error) for trial in trials)
            seen = {name for grades in judged for name in grades}
            self._shape.update(repr((case, sorted(seen))).encode())
            index.gaps += _gaps(at, trials, judged, seen.union(self._run.checks, *(trial.asks for trial in trials)))
            if len(copies) < len(trials):
                index.copied.append(at)

    def _by_check(self, trial: TrialSummary) -> dict[str, list[GradeSummary]]:
        grades: dict[str, list[GradeSummary]] = {}
        for grade in trial.grades:
            grades.setdefault(self._names[grade.check], []).append(grade)
        return grades

    def _append(self, summary: tuple[object, ...], labelset: int, repeat: int) -> int:
        index, summaries = self._index, self._summaries
        index.summary_ids.append(summaries.setdefault(summary, len(summaries)))
        index.labelset_ids.append(labelset)
        index.repeat.append(repeat)
        return len(index.summary_ids) - 1


def _intern(table: dict[K, int], key: K) -> int:
    return table.setdefault(key, len(table))


def _union(labelsets: list[Labels]) -> Labels:
    if all(labels == labelsets[0] for labels in labelsets[1:]):
        return labelsets[0] if labelsets else {}
    keys = {key for labels in labelsets for key in labels}
    return {key: tuple(sorted({v for labels in labelsets for v in labels.get(key, ())})) for key in keys}


def _twins(
    trial: TrialSummary, trials: list[TrialSummary], judged: list[dict[str, list[GradeSummary]]]
) -> list[dict[str, list[GradeSummary]]]:
    return [grades for other, grades in zip(trials, judged, strict=True) if other.evidence == trial.evidence]


def _echoes(own: Sequence[GradeSummary], twins: Iterable[list[GradeSummary]]) -> tuple[str, ...]:
    values = {grade.value for grades in twins for grade in grades if grade.value and not grade.noise}
    return tuple(sorted(values - {grade.value for grade in own}))


def _gaps(
    case: int, trials: list[TrialSummary], judged: list[dict[str, list[GradeSummary]]], wanted: set[str]
) -> Iterator[Gap]:
    if not trials:
        yield Gap(case, None, 1, "it was not run")
        return
    for trial, grades in zip(trials, judged, strict=True):
        if trial.error:
            yield Gap(case, None, 1, f"repeat {trial.repeat} crashed")
        elif not grades and trial.asks:
            yield Gap(case, None, 1, f"repeat {trial.repeat} is not graded yet")
        elif not grades:
            yield Gap(case, None, 1, f"repeat {trial.repeat} has no checks")
        elif len(grades) < len(wanted):
            for name in sorted(wanted - grades.keys()):
                yield Gap(case, name, 1, f"repeat {trial.repeat} lacks {name}")
    # Repeats 1 and 3 mean that 2 is missing; 1 and 1337 are seeds.
    if trials[0].repeat == 1 and len(trials) < trials[-1].repeat <= 2 * len(trials):
        yield Gap(case, None, trials[-1].repeat - len(trials), missing_repeats(len(trials), trials[-1].repeat))


def missing_repeats(found: int, wanted: int) -> str:
    return f"it has {found} of {wanted} repeats"
