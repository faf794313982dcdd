"""Reading and adding to feedback.json, which holds what people wrote about each attempt. It has two shapes:

    listed    {"reviews": [{"run_id": "eval-1-with_skill", "feedback": "…"}]}
    flat      {"eval-1": "…"}

Write-back adds lines that start with `[rehear] `, and replaces only those when it runs again.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from rehear.files.json_data import JsonObject, as_text
from rehear.formats.agent_skills.grading import checks_of
from rehear.formats.agent_skills.iteration import Iteration
from rehear.formats.agent_skills.layout import Attempt
from rehear.formats.marks import MARK_KEY
from rehear.model.records import Rating
from rehear.model.text import one_line

_OUR_PREFIX = "[rehear] "
_LONGEST_LINE = 2000


def feedback_ratings(iteration: Iteration, attempt: Attempt) -> Iterator[Rating]:
    """Yield what people wrote about an attempt, and then about its whole case."""
    feedback = iteration.optional_json(iteration.feedback_path)
    reviews = feedback.get("reviews")
    if isinstance(reviews, list):
        texts = {as_text(review.get("run_id")): review.get("feedback") for review in reviews}
    else:
        texts = feedback
    keys = [_review_id(iteration.folder, attempt)]
    if attempt.case not in keys:
        keys.append(attempt.case)
    for key in keys:
        if words := _peoples_words(texts.get(key)):
            yield Rating(value="feedback", reason=words)


def update_feedback(feedback: JsonObject, folder: Path, rows_by_attempt: Mapping[Attempt, list[JsonObject]]) -> None:
    """Put the decisions marked in an iteration's grading rows into its feedback, in place. New feedback is listed."""
    if feedback and "reviews" not in feedback:
        _update_flat(feedback, rows_by_attempt)
    else:
        _update_listed(feedback.setdefault("reviews", []), folder, rows_by_attempt)


def _update_flat(feedback: JsonObject, rows_by_attempt: Mapping[Attempt, list[JsonObject]]) -> None:
    lines_by_case = defaultdict[str, list[str]](list)
    for attempt, rows in rows_by_attempt.items():
        # A case's arms share one text, so each line names its arm.
        label = f"{attempt.arm}: " if attempt.arm else ""
        lines_by_case[attempt.case] += _decision_lines(rows, label)
    for case, lines in lines_by_case.items():
        _replace_our_lines(feedback, case, lines)


def _update_listed(
    reviews: list[JsonObject], folder: Path, rows_by_attempt: Mapping[Attempt, list[JsonObject]]
) -> None:
    lines_by_id = defaultdict[str, list[str]](list)
    for attempt, rows in rows_by_attempt.items():
        lines_by_id[_review_id(folder, attempt)] += _decision_lines(rows)
    for review_id, lines in lines_by_id.items():
        review = next((review for review in reviews if review.get("run_id") == review_id), None)
        if review is not None:
            _replace_our_lines(review, "feedback", lines)
        elif lines:
            reviews.append({"run_id": review_id, "feedback": "\n".join(lines)})


def _decision_lines(rows: list[JsonObject], label: str = "") -> Iterator[str]:
    """Yield a line for each row whose mark replaced the judge's verdict or gives a reason."""
    for check, row in zip(checks_of(rows), rows, strict=True):
        mark = row.get(MARK_KEY)
        if mark and (mark["judge"] or mark["reason"]):
            line = f"{label}{check.question} → {mark['value']} ({mark['reviewer']}) {mark['reason']}"
            yield _OUR_PREFIX + one_line(line, _LONGEST_LINE)


def _replace_our_lines(holder: JsonObject, key: str, lines: list[str]) -> None:
    """Make the text under a key what people wrote there, followed by these lines."""
    if not lines and not holder.get(key):
        return
    words = _peoples_words(holder.get(key))
    holder[key] = "\n".join([words, *lines] if words else lines)


def _peoples_words(text: Any) -> str:
    """Return a feedback text without the lines that write-back added."""
    lines = [line for line in as_text(text).splitlines() if not line.startswith(_OUR_PREFIX)]
    return "\n".join(lines).strip()


def _review_id(folder: Path, attempt: Attempt) -> str:
    """Return an attempt's `run_id`: its path within the iteration's folder, joined by hyphens."""
    parts = list(attempt.folder.relative_to(folder).parts)
    if attempt.file_prefix:
        parts.append(attempt.file_prefix)
    return "-".join(parts)
