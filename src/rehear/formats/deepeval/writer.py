"""Writing decisions into a DeepEval test run: its metrics, its test cases' outcomes and its totals."""

from pathlib import Path

from rehear.files.json_data import JsonObject, as_text, dump_json, read_json
from rehear.formats import marks
from rehear.formats.deepeval.layout import cases_of, get_field, metrics_of, unwrapped
from rehear.formats.deepeval.reader import read_trials
from rehear.formats.source import FinalAnswer, Reviewed, Source

_METRICS_BETTER_LOW = ("bias", "toxicity", "hallucination", "misuse")


def write(source: Source, target: Path, reviewed: Reviewed) -> None:
    """Write the test run to `target` with the decisions in it. With nothing new to write, it is an exact copy."""
    document = read_json(source.path, faithful=True)
    test_run = unwrapped(document)
    changed = False
    for test_case, trial in list(read_trials(source, test_run)):
        changed |= _apply_decisions(test_run, test_case, reviewed.of(trial))
    _recount_test_cases(test_run)
    if changed:
        target.write_bytes((dump_json(document, indent=2) + "\n").encode())
    else:
        target.write_bytes(source.path.read_bytes())


def _apply_decisions(test_run: JsonObject, test_case: JsonObject, finals: dict[str, FinalAnswer]) -> bool:
    """Put a trial's decisions into its test case and the run's metric totals, and return whether any was new."""
    metrics = metrics_of(test_case)
    trace_metrics = metrics_of(test_case.get("trace") or {})
    changed = False
    for check, final in finals.items():
        metric = metrics[check]
        before = dict(metric)
        changes = _changes(marks.as_judged(metric), final)
        if not marks.apply(metric, final, changes):
            continue
        changed = True
        _move_metric_totals(test_run, before=before, after=metric)
        test_case["success"] = all(other.get("success") for other in metrics.values())
        # A traced test case holds a second copy of the metric.
        if trace_metrics.get(check) == before:
            marks.apply(trace_metrics[check], final, changes)
    return changed


def _changes(metric: JsonObject, final: FinalAnswer) -> JsonObject:
    """Return the fields that a person's answer changes in a metric, which are none if it confirms the judge.

    An overturned metric gets the score at the end of its range, so that the score agrees with `success`.
    """
    if metric.get("success") == final.passes and not metric.get("error"):
        return {}
    scores_high = final.passes != _is_better_low(metric)
    changes: JsonObject = {
        "success": final.passes,
        "score": 1.0 if scores_high else 0.0,
        "reason": marks.reviewers_reason(final),
    }
    if metric.get("error"):
        changes["error"] = None
    return changes


def _is_better_low(metric: JsonObject) -> bool:
    """Whether a low score passes, going by the metric's own score and verdict if they tell, else by its name."""
    score = None if metric.get("error") else metric.get("score")
    threshold = metric.get("threshold")
    if isinstance(score, int | float) and isinstance(threshold, int | float) and score != threshold:
        is_under_threshold = score < threshold
        return is_under_threshold == metric.get("success")
    return as_text(metric.get("name")).lower() in _METRICS_BETTER_LOW


def _move_metric_totals(test_run: JsonObject, *, before: JsonObject, after: JsonObject) -> None:
    """Replace a metric's old outcome and score in `metricsScores` with its new ones.

    These totals also hold the scores of traced spans, so they cannot be recounted from the test cases.
    """
    name = before.get("name") or before.get("metric")
    for totals in get_field(test_run, "metricsScores") or ():
        if totals.get("metric") != name:
            continue
        old_outcome = _outcome_key(before)
        totals[old_outcome] = totals.get(old_outcome, 0) - 1
        new_outcome = _outcome_key(after)
        totals[new_outcome] = totals.get(new_outcome, 0) + 1

        scores = totals.setdefault("scores", [])
        old_score = before.get("score")
        position = scores.index(old_score) if old_score in scores else len(scores)
        # Either score may be missing, so this may add or remove one as well as replace it.
        scores[position : position + 1] = [] if after.get("score") is None else [after["score"]]


def _outcome_key(metric: JsonObject) -> str:
    """Return the count in `metricsScores` that a metric belongs to."""
    if metric.get("error") or metric.get("score") is None:
        return "errors"
    return "passes" if metric.get("success") else "fails"


def _recount_test_cases(test_run: JsonObject) -> None:
    """Recount the passed and failed test cases, under whichever spellings the run has."""
    test_cases = cases_of(test_run).values()
    passed = sum(1 for test_case in test_cases if test_case.get("success"))
    failed = len(test_cases) - passed
    totals = {"testPassed": passed, "test_passed": passed, "testFailed": failed, "test_failed": failed}
    test_run.update({key: total for key, total in totals.items() if key in test_run})
