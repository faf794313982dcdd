"""Writing decisions into promptfoo results.

promptfoo recomputes nothing when it imports a file. So this module redoes all that follows from an assertion within
its row (sets, outcome, named scores), and `totals` redoes what follows from the rows.
"""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from rehear.files.json_data import JsonObject, as_text, dump_json
from rehear.files.shape_errors import reading
from rehear.formats import marks
from rehear.formats.promptfoo.assertions import Assertion, component_as_judged, components_of, is_human, viewer_rating
from rehear.formats.promptfoo.layout import load, summary_of
from rehear.formats.promptfoo.reader import read_trials
from rehear.formats.promptfoo.result_row import FAILED_ASSERTION, NO_FAILURE, ResultRow
from rehear.formats.promptfoo.totals import update_totals
from rehear.formats.source import FinalAnswer, Reviewed, Source
from rehear.model.records import Rollup
from rehear.model.rollup import roll_up

_DATE_LENGTH = len("YYYY-MM-DD")


class _Outcome(NamedTuple):
    """The `pass` and `score` of an assertion, a set or a row."""

    passes: bool
    score: float


def write(source: Source, target: Path, reviewed: Reviewed) -> None:
    """Write the results to `target` with the decisions in them. With nothing new to write, it is an exact copy."""
    results = load(source, faithful=True)
    row_trials = read_trials(source, results)
    changed = False
    with reading(source.path):
        for row, trial in row_trials:
            if _apply_decisions(row, reviewed.of(trial)):
                _recompute_row(row)
                changed = True
        if changed and results.document is not None:
            update_totals(summary_of(results.document), [row for row, _ in row_trials])
    if not changed:
        target.write_bytes(source.path.read_bytes())
    elif results.document is None:
        target.write_bytes("".join(dump_json(data) + "\n" for _, data in results.rows).encode())
    else:
        target.write_bytes((dump_json(results.document, indent=2) + "\n").encode())


def _apply_decisions(row: ResultRow, finals: dict[str, FinalAnswer]) -> bool:
    """Put a trial's decisions into every copy of their assertions, and return whether any was new."""
    changed = False
    for leaf in row.leaves:
        final = finals.get(leaf.check_name)
        if final is None:
            continue
        for component in leaf.copies:
            changes = _changes(component, final)
            changed |= marks.apply(component, final, changes, holder=component.setdefault("metadata", {}))
    return changed


def _changes(component: JsonObject, final: FinalAnswer) -> JsonObject:
    """Return the fields that a person's answer changes in a component, which are none if it confirms the judge."""
    judged = component_as_judged(component)
    metadata = component.get("metadata") or {}
    if judged["pass"] == final.passes and not metadata.get("graderError"):
        return {}
    return {"pass": final.passes, "score": 1 if final.passes else 0, "reason": marks.reviewers_reason(final)}


def _recompute_row(row: ResultRow) -> None:
    """Bring a row's sets, outcome, human rating and named scores into line with its assertions."""
    grading = row.data["gradingResult"]
    outcome = _combined_outcome(row.assertions, row.threshold)
    # A grading result that is its own only component is copied, as it is about to hold the list of components.
    components = [dict(grading) if component is grading else component for component in components_of(row.data)]
    earlier_rating = next((viewer_rating(component) for component in components if is_human(component)), None)
    if comment_lines := _comment_lines(row):
        rating = _review_rating(outcome, "\n".join(comment_lines), earlier_rating)
    else:
        # Every decision was withdrawn, so a rating from promptfoo's viewer decides the row again.
        rating = earlier_rating or {}
        outcome = _Outcome(rating.get("pass", outcome.passes), rating.get("score", outcome.score))

    _set_outcome(row, outcome, comment=rating.get("comment", ""))
    grading["componentResults"] = [component for component in components if not is_human(component)]
    if rating:
        grading["componentResults"].append(rating)
    _update_named_scores(row)


def _combined_outcome(assertions: list[Assertion], threshold: Any) -> _Outcome:
    """Return the outcome of a row's or a set's assertions as they stand, rescoring the sets among them."""
    members = []
    passes_by_member = {}
    for position, assertion in enumerate(assertions):
        if assertion.members:
            _rescore_set(assertion)
        # `roll_up` needs a name for each member, and a set has none.
        name = str(position)
        passes_by_member[name] = bool(assertion.component["pass"])
        members.append(Rollup(check=name, weight=assertion.weight, score=str(_score_of(assertion))))
    rolled = roll_up(Rollup(members=tuple(members), threshold=threshold), passes_by_member)
    return _Outcome(rolled.passes, float(rolled.score))


def _rescore_set(assert_set: Assertion) -> None:
    """Write a set's outcome into each copy of it that has another."""
    passes, score = _combined_outcome(assert_set.members, assert_set.config.get("threshold"))
    for component in assert_set.copies:
        if component.get("pass") != passes or component.get("score") != score:
            component.update({"pass": passes, "score": score, "reason": "Recomputed after review"})


def _score_of(assertion: Assertion) -> float:
    return assertion.component.get("score") or 0


def _comment_lines(row: ResultRow) -> list[str]:
    """Return a line for each of a row's assertions that holds a person's answer."""
    lines = []
    for leaf in row.leaves:
        metadata = leaf.component.get("metadata") or {}
        if mark := metadata.get(marks.MARK_KEY):
            answer = f"{mark['value']} ({mark['reviewer']}, {mark['time'][:_DATE_LENGTH]}) {mark['reason']}"
            lines.append(f"{leaf.check_name}: {answer}".strip())
    return lines


def _review_rating(outcome: _Outcome, comment: str, earlier_rating: JsonObject | None) -> JsonObject:
    """Return the human component that shows the review in promptfoo's viewer. It keeps the rating that it replaces."""
    return {
        "pass": outcome.passes,
        "score": outcome.score,
        "reason": "Reviewed in rehear",
        "comment": comment,
        "assertion": {"type": "human"},
        marks.MARK_KEY: {"earlier": earlier_rating},
    }


def _set_outcome(row: ResultRow, outcome: _Outcome, *, comment: str) -> None:
    """Write an outcome in both places where a row states it: its grading result and its own fields."""
    reason = _outcome_reason(row, outcome)
    grading = row.data["gradingResult"]
    grading.update({"pass": outcome.passes, "score": outcome.score, "reason": reason, "comment": comment})
    row.data.update(success=outcome.passes, score=outcome.score)
    if outcome.passes:
        row.data["failureReason"] = NO_FAILURE
        row.data.pop("error", None)
    else:
        row.data["failureReason"] = FAILED_ASSERTION
        row.data["error"] = reason


def _outcome_reason(row: ResultRow, outcome: _Outcome) -> str:
    if outcome.passes:
        return "All assertions passed"
    failing = [assertion for assertion in row.assertions if not assertion.component["pass"]]
    if failing:
        return as_text(failing[-1].component.get("reason"))
    return f"Aggregate score {outcome.score:.2f} is under the threshold"


def _update_named_scores(row: ResultRow) -> None:
    """Recompute each entry of a row's `namedScores` from the assertions that have it as their `metric`."""
    grading = row.data["gradingResult"]
    assertions_by_metric = defaultdict(list)
    for assertion in _with_members(row.assertions):
        if metric := assertion.config.get("metric"):
            assertions_by_metric[metric].append(assertion)
    for metric, assertions in assertions_by_metric.items():
        score = _named_score(assertions, is_weighted="namedScoreWeights" in grading)
        for holder in (row.data, grading):
            if metric in (holder.get("namedScores") or {}):
                holder["namedScores"][metric] = score


def _with_members(assertions: list[Assertion]) -> Iterator[Assertion]:
    """Yield each assertion, and after a set its members at every depth."""
    for assertion in assertions:
        yield assertion
        yield from _with_members(assertion.members)


def _named_score(assertions: list[Assertion], *, is_weighted: bool) -> float:
    """Return a metric's score: the weighted mean in versions of promptfoo that record weights, and else the sum."""
    total_weight: float = sum(assertion.weight for assertion in assertions) if is_weighted else 0
    if not total_weight:
        return sum(_score_of(assertion) for assertion in assertions)
    weighted_sum: float = sum(_score_of(assertion) * assertion.weight for assertion in assertions)
    return weighted_sum / total_weight
