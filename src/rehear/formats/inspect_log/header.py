"""What an Inspect log's header says: the run, its stated totals, and which model each scorer asked."""

from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import Any

from rehear.files.json_data import JsonObject, as_text
from rehear.formats.inspect_log.scores import grade_value
from rehear.formats.source import RATED_TOTALS
from rehear.model.records import Figure, Run, Trial
from rehear.model.text import count


@dataclass
class TrialCounts:
    """Counts over the trials read so far, which the run's record needs and the header does not have."""

    total: int = 0
    edited: int = 0
    """The trials in which a person edited a score."""
    by_check: Counter[str] = field(default_factory=Counter)

    def add(self, trial: Trial) -> None:
        self.total += 1
        if trial.ratings:
            self.edited += 1
        self.by_check.update(list(dict.fromkeys(grade.check.name for grade in trial.grades)))

    def usual_checks(self) -> tuple[str, ...]:
        """Return the checks that most trials have. Only these are expected of all, as a scorer may decline a sample."""
        return tuple(check for check, trials in self.by_check.items() if trials > self.total / 2)


class LogHeader:
    """The part of a log that is not its samples. Its `eval` is the specification of what was run."""

    def __init__(self, data: JsonObject) -> None:
        self._data = data
        self._spec = data["eval"]
        task_without_package = as_text(self._spec["task"]).rpartition("/")[2]
        self.run_name = task_without_package or "run"
        self._scorer_options = _scorer_options(data)

    def options(self, scorer: str) -> JsonObject:
        """Return the arguments that the task gave a scorer. One that was left at its default is not among them."""
        return self._scorer_options.get(scorer, {})

    def models(self, scorer: str, *, is_model_graded: bool) -> list[str]:
        """Return the models that a scorer was told to ask: in its options, or else through the grader's role."""
        options = self.options(scorer)
        given = options.get("model") or options.get("grader_model")
        if not given and is_model_graded:
            role = options.get("model_role", "grader")
            given = (self._spec.get("model_roles") or {}).get(_name_in(role, "name"))
        names = [_name_in(model, "model") for model in (given if isinstance(given, list) else [given])]
        return list(filter(None, names))

    def run(self, counts: TrialCounts) -> Run:
        """Return the run's record, as far as it is known from the header and the trials counted."""
        spec = self._spec
        status = self._data.get("status", "success")
        sample_ids = (spec.get("dataset") or {}).get("sample_ids") or ()
        is_cut_short = counts.total > 0 and status != "success"
        return Run(
            name=self.run_name,
            date=as_text(spec.get("created")),
            subject=self._subject(),
            repeats=(spec.get("config") or {}).get("epochs"),
            checks=counts.usual_checks(),
            cases=tuple(map(as_text, sample_ids)) if is_cut_short else (),
            figures=() if counts.edited else tuple(self._figures(counts.by_check)),
            notes=tuple(_notes(status, counts)),
            source_id=as_text(spec.get("eval_id") or spec.get("task_id") or spec.get("run_id")),
        )

    def _subject(self) -> dict[str, str]:
        subject = {
            "model": self._spec.get("model"),
            "task": self._spec["task"],
            "task_version": self._spec.get("task_version"),
            "commit": (self._spec.get("revision") or {}).get("commit"),
        }
        return {key: as_text(value) for key, value in subject.items() if value is not None}

    def _figures(self, checks: Collection[str]) -> Iterator[Figure]:
        """Yield the log's accuracies and means, where they average a case's epochs as the recount does."""
        results = self._data.get("results") or {}
        for totals in results.get("scores") or ():
            check = totals.get("name")
            if checks and check not in checks:
                # The totals of one dimension of a score are named by its key alone.
                check = f"{totals.get('scorer')}.{check}"
            if totals.get("reducer") not in (None, "mean"):
                continue
            metrics = totals.get("metrics") or {}
            for metric_name in ("accuracy", "mean"):
                metric = metrics.get(metric_name) or {}
                value = grade_value(metric.get("value"))
                if value is not None:
                    yield Figure(name=f"{metric_name} of {check}", measure="case_mean", check=check, value=value)


def _scorer_options(header: JsonObject) -> dict[str, JsonObject]:
    """Return each scorer's options, under the name that its scores have. Older logs have them only with the totals."""
    options: dict[str, JsonObject] = {}
    for scorer in header["eval"].get("scorers") or ():
        # Inspect drops the package's name, and numbers a scorer that a task uses more than once.
        name = base_name = scorer["name"].rpartition("/")[2]
        number = 0
        while name in options:
            number += 1
            name = f"{base_name}{number}"
        options[name] = scorer.get("options") or {}
    for totals in (header.get("results") or {}).get("scores") or ():
        options.setdefault(as_text(totals.get("scorer") or totals.get("name")), totals.get("params") or {})
    return options


def _name_in(value: Any, key: str) -> str:
    """Return the name of a model or a role, which is given either by itself or under a key."""
    name = value.get(key) if isinstance(value, dict) else value
    return name if isinstance(name, str) else ""


def _notes(status: Any, counts: TrialCounts) -> Iterator[str]:
    if status != "success":
        yield f"The log's status is {status!r}, so samples may be missing."
    if not counts.total:
        yield "The log has a header and no samples, so its totals cannot be recounted."
    if counts.edited:
        yield f"People edited scores on {count(counts.edited, 'sample')}; the scorer's own values are counted."
        yield RATED_TOTALS
