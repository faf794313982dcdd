"""Which of the ledger's exclusions apply to a run.

An exclusion is about a test, and not about a run or a date. So it applies wherever a case has that name and still
is that test, and every store agrees on that, in whatever order it got its runs.
"""

from collections.abc import Iterable

from rehear.model.identity import evidence_id
from rehear.model.ledger import Exclusion, Fingerprint, unreplaced
from rehear.model.records import Trial
from rehear.review import fingerprint
from rehear.review.bitsets import has
from rehear.review.excluded import Lapsed
from rehear.review.judged_run import JudgedRun
from rehear.store.runs import RunsFile

_NEIGHBOURS = 20


def live_exclusions(entries: Iterable[Exclusion]) -> dict[str, list[Exclusion]]:
    """Return the exclusions that nobody has undone, by their case, and there in the order of checks."""
    live = [entry for entry in unreplaced(entries) if not entry.removed]
    by_case: dict[str, list[Exclusion]] = {}
    for entry in sorted(live, key=lambda entry: (entry.check, entry.reviewer, entry.reason)):
        by_case.setdefault(entry.case, []).append(entry)
    return by_case


class StoredTests:
    """The tests of one stored run, as its trials tell them."""

    def __init__(self, runs_file: RunsFile, run_id: int, judged_run: JudgedRun) -> None:
        self._runs_file = runs_file
        self._run_id = run_id
        self._judged_run = judged_run.without_exclusions
        self._name = judged_run.run.name
        self._repeats: dict[str, list[int]] | None = None

    def fingerprint(self, case: str, check: str) -> Fingerprint:
        """Return what a case's test says now."""
        trials = self._trials(case)
        found = fingerprint.with_check(fingerprint.fingerprint_of(trials, self._name), trials, check)
        if not fingerprint.has_short_reference(trials):
            return found
        others = [other for other in self._judged_run.index.cases if other != case]
        spread = others[:: max(1, len(others) // _NEIGHBOURS)][:_NEIGHBOURS]
        neighbours = tuple((other, digest) for other in spread for digest in self._references(other))
        return found.model_copy(update={"neighbours": neighbours})

    def evidence(self, case: str) -> list[str]:
        return [evidence_id(trial, self._name) for trial in self._trials(case)]

    def sorted_out(self, exclusions: Iterable[Exclusion]) -> tuple[list[Exclusion], list[Lapsed]]:
        """Return the exclusions that apply, and those that would if the test had not changed."""
        judged_run = self._judged_run
        applying, lapsed = [], []
        for exclusion in exclusions:
            number = judged_run.case_numbers.get(exclusion.case)
            if number is None or not has(judged_run.cases, judged_run.index.ends[number]):
                continue
            then = exclusion.test
            trials = self._trials(exclusion.case)
            changed = fingerprint.changed_part(then, exclusion.check, trials, self._name)
            is_elsewhere = exclusion.run != self._name
            if not changed and is_elsewhere and fingerprint.is_in_doubt(then, trials):
                references = {other: self._references(other) for other, _ in then.neighbours}
                changed = "suite" if fingerprint.is_another_suite(then, references) else ""
            if not changed:
                applying.append(exclusion)
            elif not (is_elsewhere and fingerprint.has_nothing_in_common(then, trials, self._name)):
                lapsed.append(Lapsed(exclusion, changed))
        return applying, lapsed

    def _references(self, case: str) -> tuple[str, ...]:
        """Return the digest of a case's reference, by its first graded trial, if it has both."""
        return fingerprint.references_of(self._read(case, self._graded_repeats(case)[:1]))

    def _trials(self, case: str) -> list[Trial]:
        repeats = self._graded_repeats(case)
        if len(repeats) < self._judged_run.index.trials_of_case[self._judged_run.case_numbers[case]]:
            repeats = self._every_repeat()[case]
        return self._read(case, repeats)

    def _graded_repeats(self, case: str) -> list[int]:
        return sorted({self._judged_run.index.repeat_of_slot[slot] for slot in self._judged_run.named(case, None)})

    def _every_repeat(self) -> dict[str, list[int]]:
        """Return each case's repeats. This reads the whole run, as the index lacks a trial that has no grades."""
        if self._repeats is None:
            self._repeats = {}
            for trial in self._runs_file.trial_summaries(self._run_id):
                self._repeats.setdefault(trial.case, []).append(trial.repeat)
        return self._repeats

    def _read(self, case: str, repeats: Iterable[int]) -> list[Trial]:
        return [self._runs_file.trial(self._run_id, case, repeat) for repeat in repeats]
