"""The rows of a grading file, each the grade of one assertion.

    {"expectations": [{"text": "Names the price.", "passed": true, "evidence": "It does."}],
     "summary": {"passed": 1, "failed": 0, "total": 1, "pass_rate": 1.0}}

Models write these files, and spell them in many ways. So each part is looked for under several keys, in order.
"""

import re
from typing import Any, TypeGuard

from rehear.documents.evals_file import assertion_text
from rehear.files.json_data import JsonObject, as_text, cleaned
from rehear.formats.judge_failures import judge_failed
from rehear.model.records import Check, Grade
from rehear.model.scale import FAIL, PASS, VERDICTS, canonical
from rehear.model.text import numbered_apart

_ROW_LIST_KEYS = (
    "expectations",
    "assertion_results",
    "assertions",
    "grades",
    "evaluations",
    "results",
    "checks",
    "criteria",
)
_OTHER_LIST_KEYS = ("claims", "eval_feedback", "user_notes_summary")
"""Lists that may look like rows, and are not grades."""
_VERDICT_KEYS = ("passed", "pass", "result", "verdict", "status", "met", "outcome", "grade", "success", "score")
_REASON_KEYS = (
    "evidence",
    "reason",
    "reasoning",
    "explanation",
    "rationale",
    "justification",
    "notes",
    "details",
    "comment",
)
_MORE_VERDICT_SPELLINGS = {"1": PASS, "0": FAIL, "met": PASS, "not met": FAIL, "not_met": FAIL}
"""Spellings that `canonical` does not take for verdicts."""
_THREE_LETTERS = re.compile(r"[^\W\d_]{3}")


def rows_of(grading: Any) -> list[JsonObject] | None:
    """Return the rows of a grading file's data, or None if it has no list of them.

    The rows are the data's own objects. Where they are keyed by name, a row with no text is given its key as `name`.
    """
    if isinstance(grading, list):
        return grading if all(isinstance(row, dict) for row in grading) else None
    unusual_keys = [key for key in grading if key not in _OTHER_LIST_KEYS]
    for key in (*_ROW_LIST_KEYS, *unusual_keys):
        value = grading.get(key)
        if _are_rows(value):
            return value
        if key in _ROW_LIST_KEYS and isinstance(value, dict) and _are_rows(list(value.values())):
            return _named_rows(value)
    has_empty_list = any(grading.get(key) == [] for key in _ROW_LIST_KEYS)
    return [] if has_empty_list else None


def _are_rows(value: Any) -> TypeGuard[list[JsonObject]]:
    """Whether a value is a list of objects, at least one of which has a verdict."""
    if not isinstance(value, list) or not all(isinstance(row, dict) for row in value):
        return False
    return any(verdict_key(row) for row in value)


def _named_rows(rows_by_name: dict[str, JsonObject]) -> list[JsonObject]:
    for name, row in rows_by_name.items():
        if not assertion_text(row):
            row["name"] = name
    return list(rows_by_name.values())


def checks_of(rows: list[JsonObject]) -> list[Check]:
    """Return each row's check. It is named by the row's id if that holds a word, and otherwise by its question."""
    names = []
    questions = []
    for number, row in enumerate(rows, start=1):
        question = cleaned(assertion_text(row)) or f"assertion {number}"
        row_id = cleaned(as_text(row.get("id") or row.get("assertion_id")))
        names.append(row_id if _THREE_LETTERS.search(row_id) else question)
        questions.append(question)
    return [
        Check(name=name, question=question) for name, question in zip(numbered_apart(names), questions, strict=True)
    ]


def verdict_key(row: JsonObject) -> str | None:
    """Return the key under which a row has its verdict, if it has one."""
    return next((key for key in _VERDICT_KEYS if key in row), None)


def _raw_verdict(row: JsonObject) -> Any:
    return row.get(verdict_key(row) or "")


def verdict_of(row: JsonObject) -> str | None:
    """Return `pass`, `fail` or `partial`, or None if a row's verdict is missing or is none of these."""
    raw = _raw_verdict(row)
    if not isinstance(raw, str | int | float):
        return None
    value = canonical(raw)
    return value if value in VERDICTS else _MORE_VERDICT_SPELLINGS.get(value.lower())


def grade_of(row: JsonObject, check: Check, judge: str) -> Grade:
    """Return a row's grade. A fail whose reason says that the judge broke down is no answer."""
    reason = next((as_text(row[key]) for key in _REASON_KEYS if row.get(key)), "")
    value = verdict_of(row)
    if value == FAIL and judge_failed(reason):
        value = None
    if value is None:
        return Grade(check=check, judge=judge, value=None, error=reason or _why_no_verdict(row), reason="")
    return Grade(check=check, judge=judge, value=value, error="", reason=reason)


def unread_in(row: JsonObject, check: Check) -> JsonObject:
    """Return what a row holds beside its question, name, verdict and reason."""
    read_keys = (verdict_key(row), next((key for key in _REASON_KEYS if row.get(key)), None))
    return {
        key: value for key, value in row.items() if key not in read_keys and value not in (check.name, check.question)
    }


def _why_no_verdict(row: JsonObject) -> str:
    raw_text = as_text(_raw_verdict(row))
    return f"the verdict is {raw_text!r}" if raw_text else "no verdict"
