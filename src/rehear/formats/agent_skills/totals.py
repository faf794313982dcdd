"""Counting an attempt's verdicts, and putting counts into a file in whatever spelling the file uses."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import Any

from rehear.files.json_data import JsonObject
from rehear.formats.agent_skills.grading import verdict_of
from rehear.model.scale import PASS

VerdictCounts = Counter[str]
"""How many rows `passed` and `failed`, and their `total`. A row with no verdict counts only in the total."""

_PASSED_KEYS = ("passed", "pass_count", "passes", "total_passed", "passed_count")
_FAILED_KEYS = ("failed", "fail_count", "total_failed", "failed_count")
_TOTAL_KEYS = ("total", "total_assertions", "total_count")
_RATE_KEYS = ("pass_rate", "overall_pass_rate")
_DECIMALS = 4
_PERCENT_UNIT = re.compile(r"(%|pp)$")


def count_verdicts(rows: list[JsonObject]) -> VerdictCounts:
    """Count a grading file's rows as they stand, with any decisions that were written in. Partial credit fails."""
    verdicts = [verdict_of(row) for row in rows]
    passed = verdicts.count(PASS)
    unanswered = verdicts.count(None)
    return Counter(passed=passed, failed=len(verdicts) - passed - unanswered, total=len(verdicts))


def pass_rate(counts: VerdictCounts) -> float:
    return counts["passed"] / counts["total"] if counts["total"] else 0


def totals_by_key(counts: VerdictCounts) -> dict[str, float]:
    """Return the counts and their pass rate under every key that workspaces use for them."""
    return {
        **dict.fromkeys(_PASSED_KEYS, counts["passed"]),
        **dict.fromkeys(_FAILED_KEYS, counts["failed"]),
        **dict.fromkeys(_TOTAL_KEYS, counts["total"]),
        **dict.fromkeys(_RATE_KEYS, pass_rate(counts)),
    }


def replace_totals(holder: Any, totals: Mapping[str, float]) -> None:
    """Replace those of the totals that an object already has as a number or as text. No key is added."""
    if not isinstance(holder, dict):
        return
    for key, total in totals.items():
        old = holder.get(key)
        if isinstance(old, str):
            holder[key] = _as_text_like(old, total)
        elif isinstance(old, int | float) and not isinstance(old, bool):
            holder[key] = round(total, _DECIMALS)


def _as_text_like(old: str, total: float) -> str:
    """Return a total in the style of the text that it replaces, such as `0.50`, `+0.50`, `50%` or `+50pp`."""
    sign = "+" if not old or old.startswith(("+", "-")) else ""
    if unit := _PERCENT_UNIT.search(old):
        return f"{total * 100:{sign}.0f}{unit[0]}"
    return f"{total:{sign}.2f}"
