"""What is said of a whole log once its samples are read: the totals that it claims, and notes on how it is counted."""

import math
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple, Self

from rehear.files.json_data import JsonObject, as_text
from rehear.formats.inspect_log.edits import counted_score, has_unsigned_edit, ruling_on
from rehear.formats.inspect_log.header import LogHeader, scorer_of
from rehear.formats.inspect_log.neighbours import Neighbours
from rehear.formats.inspect_log.scores import grade_value, scores_of
from rehear.formats.inspect_log.vocabulary import Vocabulary
from rehear.formats.source import RATED_TOTALS
from rehear.model.records import Figure, Run, Trial
from rehear.model.scale import VERDICTS, number
from rehear.model.text import count, first_few, one_line

_AVERAGES = ("accuracy", "mean")
_EXAMPLES = 3
_LONGEST_EXAMPLE = 120
_NOT_RECOUNTED = "so they are not held against the rows"


class SampleFacts(NamedTuple):
    """What one sample adds to its log's summary."""

    is_rated: bool
    is_edited_unsigned: bool
    ruling: str
    invalidation: str
    checks: list[str]
    scored_checks: list[str]
    with_fallbacks: list[str]

    @classmethod
    def of(cls, sample: JsonObject, trial: Trial) -> Self:
        scores = scores_of(sample).values()
        is_edited_unsigned = any(map(has_unsigned_edit, scores))
        ruling = invalidation = ""
        if sample.get("invalidation"):
            invalidation = _example(trial, trial.error)
        elif rulings := [found for score in scores if (found := ruling_on(counted_score(score)))]:
            ruling = _example(trial, rulings[0])
        grades = trial.grades
        return cls(
            is_rated=bool(trial.ratings),
            is_edited_unsigned=is_edited_unsigned,
            ruling=ruling,
            invalidation=invalidation,
            checks=list(dict.fromkeys(grade.check.name for grade in grades)),
            scored_checks=[one.check.name for one in grades if one.value is not None and one.value not in VERDICTS],
            with_fallbacks=[one.check.name for one in grades if one.value is None and one.raw],
        )


class LogSummary:
    """Counts the samples of one log, and gives its run."""

    def __init__(self, header: LogHeader, vocabulary: Vocabulary, neighbours: Neighbours) -> None:
        self._header = header
        self._vocabulary = vocabulary
        self._neighbours = neighbours
        self._trials = 0
        self._rated = 0
        self._edited_unsigned = 0
        self._rulings: list[str] = []
        self._invalidations: list[str] = []
        self._trials_by_check: Counter[str] = Counter()
        self._scored_checks: set[str] = set()
        """The checks with a value that is no verdict."""
        self._with_fallbacks: set[str] = set()
        """The checks with a value that Inspect counts, and that is no answer here."""

    def add(self, sample: SampleFacts) -> None:
        self._trials += 1
        self._rated += sample.is_rated
        self._edited_unsigned += sample.is_edited_unsigned
        self._trials_by_check.update(sample.checks)
        self._scored_checks.update(sample.scored_checks)
        self._with_fallbacks.update(sample.with_fallbacks)
        if sample.invalidation:
            self._invalidations.append(sample.invalidation)
        if sample.ruling:
            self._rulings.append(sample.ruling)

    def run(self) -> Run:
        """Return the run's record, as far as it is known from the header and the samples added."""
        run = self._header.run(is_cut_short=self._trials > 0 and self._header.status != "success")
        # Only the checks that most trials have are expected of all, as a scorer may decline a sample.
        usual_checks = tuple(check for check, trials in self._trials_by_check.items() if trials > self._trials / 2)
        notes = [*self._on_the_file(), *self._on_edits(), *self._on_values(), *self._on_reducers()]
        update: JsonObject = {
            "checks": usual_checks,
            "figures": tuple(self._figures()),
            "notes": tuple(dict.fromkeys(notes)),
        }
        if self._neighbours.has_rival_models:
            update["default_name"] = f"{run.name}/{run.subject.get('model', '').rpartition('/')[2]}"
        return run.model_copy(update=update)

    # Totals

    def _averages(self) -> Iterator[tuple[str, JsonObject, str, str]]:
        """Yield the check, the entry of the results, the name and the value of each accuracy and mean."""
        for totals in self._header.totals:
            check = as_text(totals.get("name"))
            if self._trials_by_check and check not in self._trials_by_check:
                # The totals of one dimension of a score are named by its key alone.
                check = f"{scorer_of(totals)}.{check}"
            metrics = totals.get("metrics") or {}
            for name in _AVERAGES:
                value = grade_value((metrics.get(name) or {}).get("value"))
                if value and number(value) is not None and check not in self._vocabulary.text_checks:
                    yield check, totals, name, value

    def _reducer(self, totals: JsonObject) -> str:
        """Return how some totals combine a case's epochs. Older logs say so only in their configuration."""
        if any(entry.get("reducer") for entry in self._header.totals):
            return as_text(totals.get("reducer")) or "mean"
        configured = self._header.config.get("epochs_reducer") or []
        return as_text(configured[0]) if len(configured) == 1 else "mean"

    def _figures(self) -> Iterator[Figure]:
        """Yield the log's accuracies and means, where they count the same values as the recount, and in its way."""
        if self._rated or self._invalidations:
            return
        for check, totals, name, value in self._averages():
            if self._reducer(totals) == "mean" and not self._why_counted_otherwise(check, totals, name):
                yield Figure(name=f"{name} of {check}", measure="case_mean", check=check, value=value)

    def _why_counted_otherwise(self, check: str, totals: JsonObject, metric: str) -> str:
        """Return how a metric's values differ from those that are counted here, or an empty string."""
        if "to_float" in (totals["metrics"][metric].get("params") or totals["metrics"][metric].get("options") or {}):
            return "turn values into numbers with a function of the task's"
        if words := self._vocabulary.words_counted_as_zero(check):
            return f"count {first_few((one_line(word, 20) for word in words), _EXAMPLES)} as 0"
        return "count the value that a failed judge fell back on" if check in self._with_fallbacks else ""

    # Notes

    def _on_the_file(self) -> Iterator[str]:
        if self._header.status != "success":
            yield f"The log's status is {self._header.status!r}, so samples may be missing."
        scored = max((totals.get("scored_samples") or 0 for totals in self._header.totals), default=0)
        completed = max(scored, self._header.results.get("completed_samples") or 0)
        if not self._trials:
            yield "The log has a header and no samples, so its totals cannot be recounted."
        elif completed > self._trials:
            yield f"The log's totals are of {count(completed, 'sample')}, and it holds only {self._trials:,}."
        if self._neighbours.successor:
            yield f"The later log {self._neighbours.successor} takes the place of this one."
        elif self._neighbours.is_shard:
            yield "This log is one shard of an evaluation. To review it as one run, use `inspect log merge-shards`."

    def _on_edits(self) -> Iterator[str]:
        if self._rulings:
            ruled = f"{count(len(self._rulings), 'sample')}: {first_few(self._rulings, _EXAMPLES)}"
            yield f"An operator's ruling takes the place of the scorer's verdict on {ruled}."
        if self._invalidations:
            left_out = f"{count(len(self._invalidations), 'sample')}: {first_few(self._invalidations, _EXAMPLES)}"
            yield f"No scores are counted for {left_out}. The log's totals include them, {_NOT_RECOUNTED}."
        if self._edited_unsigned:
            edited = count(self._edited_unsigned, "sample")
            yield f"Scores on {edited} were edited, and the log does not say by whom; the edited values are counted."
        if self._rated:
            yield f"People edited scores on {count(self._rated, 'sample')}; the scorer's own values are counted."
            yield RATED_TOTALS

    def _on_values(self) -> Iterator[str]:
        if texts := self._vocabulary.text_checks:
            yield f"Read as text, and shown with the judge's reason: {first_few(texts)}."
        for check, totals, name, _ in self._averages():
            if self._trials and (why := self._why_counted_otherwise(check, totals, name)):
                yield f"The log's totals for {check} {why}, {_NOT_RECOUNTED}."

    def _on_reducers(self) -> Iterator[str]:
        """Say what the log makes of a case's epochs, where that is not their mean."""
        outcomes: dict[str, dict[str, str]] = {}
        for check, totals, name, value in self._averages():
            cases = totals.get("scored_samples") or 0
            passed = float(value) * cases
            outcome = f"the {name} {float(value):.4g} on {check}"
            if cases and check not in self._scored_checks and math.isclose(passed, round(passed)):
                outcome = f"{round(passed):,} of {cases:,} on {check} ({name} {float(value):.4g})"
            outcomes.setdefault(self._reducer(totals), {}).setdefault(check, outcome)
        outcomes.pop("mean", None)
        if outcomes and (self._header.config.get("epochs") or 1) > 1:
            for reducer, by_check in outcomes.items():
                yield f"The log's reducer, {reducer}, gives {first_few(by_check.values())}."
            yield "Here a case passes only if every one of its epochs does."


def _example(trial: Trial, what: str) -> str:
    return f"{trial.case} ({one_line(what, _LONGEST_EXAMPLE)})"
