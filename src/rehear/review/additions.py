"""Laying the grades and canaries that were made here over a source's trials."""

from collections import defaultdict
from collections.abc import Iterable

from rehear.model.identity import check_id, evidence_id
from rehear.model.ledger import AddedCanary, AddedGrade, unreplaced
from rehear.model.records import Grade, Trial


def grade_key(grade: Grade) -> tuple[str, str, int, bool]:
    """What makes two grades the same piece of work."""
    return check_id(grade.check), grade.judge, grade.judge_repeat, grade.noise


class Additions:
    def __init__(self) -> None:
        self._entries: list[AddedGrade | AddedCanary] = []
        self._grades: defaultdict[str, list[AddedGrade]] = defaultdict(list)

    @property
    def count(self) -> int:
        return len(self._entries)

    def take(self, entry: AddedGrade | AddedCanary) -> None:
        self._entries.append(entry)
        if isinstance(entry, AddedGrade):
            self._grades[entry.evidence].append(entry)

    def of(self, evidence: str) -> list[AddedGrade]:
        """The live grades of a transcript, the earliest first, so that a later judge is a second opinion."""
        made = self._grades.get(evidence, [])
        began = {entry.grade.judge: entry.time for entry in sorted(made, key=lambda entry: entry.time, reverse=True)}
        return sorted(
            unreplaced(made),
            key=lambda entry: (
                began[entry.grade.judge],
                entry.grade.check.name,
                entry.grade.judge_repeat,
                not entry.unpaid,
            ),
        )

    def canaries(self, run: str) -> list[Trial]:
        return [
            entry.trial for entry in unreplaced(e for e in self._entries if isinstance(e, AddedCanary) and e.run == run)
        ]

    def concern(self, run: str, evidence: Iterable[str], since: int) -> bool:
        new = self._entries[since:]
        graded = {entry.evidence for entry in new if isinstance(entry, AddedGrade)}
        return any(isinstance(entry, AddedCanary) and entry.run == run for entry in new) or not graded.isdisjoint(
            evidence
        )

    def graded(self, trial: Trial, run: str) -> Trial:
        """The trial with its added grades. Doing this twice changes nothing."""
        if not self._grades or not (added := self.of(evidence_id(trial, run))):
            return trial
        grades = list(trial.grades)
        for entry in added:
            asked = [*(grade.check for grade in grades), *trial.asks]
            checks = {check.name: check for check in reversed(asked) if check_id(check) == check_id(entry.grade.check)}
            if not checks and entry.adds_check and all(check.name != entry.grade.check.name for check in asked):
                checks = {entry.grade.check.name: entry.grade.check}
            for check in checks.values():
                grade = entry.grade.model_copy(update={"check": check})
                same = (
                    at
                    for at, old in enumerate(grades)
                    if old.check.name == check.name and grade_key(old) == grade_key(grade)
                )
                at = next(same, len(grades))
                grades[at : at + 1] = [grade]
        answered = {grade.check.name for grade in grades}
        return trial.model_copy(
            update={"grades": tuple(grades), "asks": tuple(c for c in trial.asks if c.name not in answered)}
        )
