"""Noticing, during an import, that a run's failures are the harness's and not the agent's."""

from collections import Counter
from typing import NamedTuple

from rehear.formats.stock_reasons import is_stock
from rehear.model.records import BROKEN_HARNESS, Grade, Trial
from rehear.model.scale import FAIL
from rehear.model.text import one_line

_REASON_LENGTH = 80
_OUTPUT_LENGTH = 200
_FAILED = (None, FAIL, "0")


class Failures(NamedTuple):
    """What is watched of a trial in which nothing passed."""

    causes: list[str]
    """One for each grade."""
    unanswered: int
    output: str


def failures_of(trial: Trial) -> Failures | None:
    """Return what a trial failed on, or None if any of its grades did not fail."""
    if any(grade.value not in _FAILED for grade in trial.grades):
        return None
    grades = [grade for grade in trial.grades if not grade.is_blank]
    answers = [message.content for message in trial.messages if message.role == "assistant"]
    last_answer = answers[-1] if answers else ""
    unanswered = sum(grade.value is None for grade in grades)
    return Failures(list(map(_cause, grades)), unanswered, last_answer[:_OUTPUT_LENGTH])


def _cause(grade: Grade) -> str:
    """Return the part of a grade's error or reason that must be the same in all."""
    if grade.error or grade.kind == "model":
        return (grade.error or grade.reason)[:_REASON_LENGTH]
    # Code words every reason alike, and the difference may come late.
    return "" if is_stock(grade.reason) else grade.reason


class HarnessWatch:
    """Notices a run in which everything failed for one and the same reason, or on the same output."""

    _FEWEST_ALIKE = 3

    def __init__(self) -> None:
        self._grades = 0
        self._unanswered = 0
        self._all_failed = True
        self._reasons: Counter[str] = Counter()
        self._outputs: Counter[str] = Counter()

    def see(self, trial: Trial) -> None:
        if self._all_failed:
            self.count(failures_of(trial))

    def count(self, failures: Failures | None) -> None:
        """Do as `see` does, given the `failures_of` a trial."""
        if failures is None:
            self._all_failed = False
        elif self._all_failed and failures.causes:
            self._grades += len(failures.causes)
            self._unanswered += failures.unanswered
            self._reasons.update(failures.causes)
            self._outputs[failures.output] += 1

    def notes(self) -> list[str]:
        if not self._all_failed:
            return []
        all_grades = f"{BROKEN_HARNESS}: all {self._grades:,} grades"
        if self._unanswered == self._grades >= self._FEWEST_ALIKE:
            reason = self._shared(self._reasons)
            return [f"{all_grades} have no answer" + (f", for the same reason: {reason}" if reason else ".")]
        outcome = "failed or have no answer" if self._unanswered else "failed"
        for texts, how in ((self._reasons, "for the same reason"), (self._outputs, "on the same output")):
            if text := self._shared(texts):
                return [f"{all_grades} {outcome} {how}: {text}"]
        return []

    def _shared(self, texts: Counter[str]) -> str:
        """Return the one text that there is, if there are enough of it."""
        return one_line(next(iter(texts)), 100) if len(texts) == 1 and texts.total() >= self._FEWEST_ALIKE else ""
