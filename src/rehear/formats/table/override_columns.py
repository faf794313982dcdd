"""Recognising the columns in which a table's maker puts a verdict or a score in place of the judge's."""

import re

from rehear.files.grid import plain_name
from rehear.formats.table import names
from rehear.formats.table.contents import ColumnContents

_OVERRIDING = re.compile(r"overrid(e|es|den)|overruled?|overturn(ed)?|waived|waiver|dismissed|regraded?")
"""One word of a plain name."""
_OBJECTING = re.compile(r"(^|_)(disputed|contested|appeal(ed)?|false_(positive|negative|fail|alarm))(_|$)")
_CHANGED = {"adjusted", "revised", "corrected"}
_LOOKED_AT_AGAIN = {"final", "reviewed", "vendor", "qa", "manual", "after", "post"}
_ABOUT_OUTCOME = {"result", "verdict", "outcome", "status", "grade", "decision", "review", "pass", "fail"}
_ABOUT_SCORE = {"score", "rating"}


def is_override(column: str) -> bool:
    """Whether a name is like `QA override` or `Waived`, whose cells are verdicts, flags or remarks."""
    return any(map(_OVERRIDING.fullmatch, plain_name(column).split("_")))


def is_objection(column: str) -> bool:
    """Whether a name is like `Disputed` or `False positive`. It may also be about something else than the judge."""
    return bool(_OBJECTING.search(plain_name(column)))


def is_second_outcome(column: str, judged: str) -> bool:
    """Whether a name is like `Final result` or `Adjusted tone`, beside the judge's column `judged`."""
    words = set(plain_name(column).split("_"))
    about = subject_words(column)
    if words & _CHANGED:
        return about <= subject_words(judged)
    # A `final_score` is often a weighted sum, and a `qa_score` one for answering questions.
    is_marked = bool(words & _LOOKED_AT_AGAIN and (words & _ABOUT_OUTCOME or words == {"final"}))
    return is_marked and not words & _ABOUT_SCORE and about <= subject_words(judged)


def subject_words(column: str) -> set[str]:
    """Return the words that say what a column grades: `tone`, of `Tone override` and of `tone_score`."""
    words = set(plain_name(column).split("_")) - _CHANGED - _LOOKED_AT_AGAIN - _ABOUT_OUTCOME - _ABOUT_SCORE
    return {word for word in words if not _OVERRIDING.fullmatch(word)}


def without_overrides(contents: ColumnContents, grade_columns: list[str]) -> list[str]:
    """Return the columns of grades, less those that repeat another's with its maker's changes."""
    kept = [column for column in grade_columns if not is_override(column)] or grade_columns

    def repeats(column: str, judged: str) -> bool:
        is_alike = contents.kind(column) == contents.kind(judged)
        if not is_alike or not is_second_outcome(column, judged) or is_second_outcome(judged, column):
            return False
        # Beside several checks, or one such as `grounded`, a `Final result` may be a grade in its own right.
        is_the_verdict = len(kept) == 2 and names.meaning(judged).stem in ("", "judge", "grader")
        return bool(subject_words(column)) or is_the_verdict

    return [column for column in kept if not any(repeats(column, other) for other in kept if other != column)]
