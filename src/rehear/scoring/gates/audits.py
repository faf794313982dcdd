"""Setting up an audit of a run's gates, or of which of two runs is better."""

import hashlib
from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass
from functools import cached_property

from rehear.review.audit.auditor import Auditor
from rehear.review.audit.questions import Question
from rehear.review.audit.tracker import Opening
from rehear.review.audit.values import RunValues
from rehear.review.bitsets import BitSet, as_bytes, bitset_of, without
from rehear.review.judged_run import JudgedRun
from rehear.review.run_cache import cached_per_run
from rehear.scoring.gates.questions import ItemsOf, counted_slots, gate_questions
from rehear.scoring.lead import lead_questions

_DIGEST_LENGTH = 32
Decided = Mapping[int, str]
"""People's value for each judgement of a run that they have decided."""


@dataclass(frozen=True, eq=False)
class Subject:
    """What an audit is about."""

    run: JudgedRun
    other: JudgedRun | None
    """The baseline if a gate needs it, or the earlier run of a comparison."""
    is_comparison: bool
    items_of: ItemsOf

    @property
    def runs(self) -> list[JudgedRun]:
        return [self.run, self.other] if self.other else [self.run]

    @cached_property
    def digest(self) -> str:
        """Changes with anything that the guesses come from: a transcript, a question, a value or an exclusion."""
        return _digest_of_all(self.runs)

    @cached_property
    def digest_without_exclusions(self) -> str:
        return _digest_of_all([judged_run.without_exclusions for judged_run in self.runs])

    @cached_property
    def questions(self) -> dict[Hashable, Question]:
        if self.is_comparison and self.other:
            return lead_questions(self.run, self.other, self.items_of(self.run), self.items_of(self.other))
        return gate_questions(self.run, self.other, self.items_of)

    @cached_property
    def counted(self) -> BitSet:
        """The judgements among which the fails are read first."""
        return 0 if self.is_comparison else counted_slots(self.run)

    def suspect_cases(self) -> list[str]:
        return self.run.case_names(self.run.cases_with(self.run.suspects))

    def openings(self, decided: list[Decided], suspects: Collection[str]) -> dict[Hashable, Opening]:
        """Return each question as it stands with some decisions, which are given for each of `runs`."""
        run = self.run
        passed = bitset_of(slot for slot, value in decided[0].items() if run.scale(slot).passes(value))
        failing = without(run.fails | bitset_of(decided[0]), passed)
        doubted = {*suspects, *run.case_names(run.cases_with(failing))}
        values = self._values(decided)
        return {about: Opening(question, *values, doubted) for about, question in self.questions.items()}

    def auditor(self, openings: Mapping[Hashable, Opening], decided: list[Decided], salt: str | None) -> Auditor:
        return Auditor(openings, *self._values(decided), salt)

    def _values(self, decided: list[Decided]) -> tuple[RunValues, RunValues]:
        return RunValues(self.run, decided[0]), RunValues(self.other or self.run, decided[1] if self.other else {})


def _digest_of_all(runs: list[JudgedRun]) -> str:
    return hashlib.sha256(b"".join(map(_digest_of, runs))).hexdigest()[:_DIGEST_LENGTH]


@cached_per_run
def _digest_of(judged_run: JudgedRun) -> bytes:
    values = [value or "" for value in judged_run.columns.values]
    for summary_id in judged_run.columns.others:
        values[summary_id] = judged_run.judge_values[summary_id].value or ""
    given = "\0".join(map(values.__getitem__, judged_run.stored_index.summary_ids))
    sides = b"/".join(map(as_bytes, (judged_run.passes, judged_run.fails, judged_run.trusted)))
    if judged_run.exclusions:
        sides += repr(sorted({(entry.case, entry.check) for entry in judged_run.exclusions})).encode()
    return hashlib.sha256(f"{judged_run.index.digest}{given}".encode() + sides).digest()
