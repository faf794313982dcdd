"""Recounting a promptfoo file's totals from its rows: each prompt's `metrics`, the `stats`, and version 2's table."""

from collections import Counter, defaultdict
from collections.abc import Collection

from rehear.files.json_data import JsonObject
from rehear.formats.promptfoo.result_row import FAILED_WITH_ERROR, ResultRow

_COUNT_SUFFIXES = ("PassCount", "FailCount", "ErrorCount")
_KEYS_COPIED_TO_TABLE = ("score", "gradingResult", "namedScores")


def update_totals(summary: JsonObject, rows: list[ResultRow]) -> None:
    """Recount a summary's totals in place. `rows` are all of its rows, in the order of the tests."""
    table = summary.get("table") or {}
    prompts = summary.get("prompts") or (table.get("head") or {}).get("prompts") or []
    arms = list(dict.fromkeys(row.arm for row in rows))
    totals_by_prompt = defaultdict[int, Counter[str]](Counter)
    rows_seen_by_prompt = Counter[int]()
    for row in rows:
        # A row without indexes is placed by the order in which the rows come.
        prompt_index = row.data.get("promptIdx", arms.index(row.arm))
        test_index = row.data.get("testIdx", rows_seen_by_prompt[prompt_index])
        rows_seen_by_prompt[prompt_index] += 1
        totals_by_prompt[prompt_index].update(_row_totals(row.data))
        _update_table_cell(table, row.data, test_index=test_index, prompt_index=prompt_index)
    for prompt_index, prompt in enumerate(prompts):
        _update_metrics(prompt.get("metrics") or {}, totals_by_prompt[prompt_index])
    _update_stats(summary.get("stats") or {}, totals_by_prompt.values())


def _row_totals(row: JsonObject) -> Counter[str]:
    """Return what a row adds to its prompt's metrics, under the metrics' own keys."""
    totals = Counter({_test_count_key(row): 1, "score": row.get("score") or 0})
    grading = row.get("gradingResult") or {}
    for component in grading.get("componentResults") or ():
        if component:
            key = "assertPassCount" if component.get("pass") else "assertFailCount"
            totals[key] += 1
    weights = grading.get("namedScoreWeights") or {}
    for metric, score in (row.get("namedScores") or {}).items():
        totals[_named_score_key(metric)] = score * weights.get(metric, 1)
    return totals


def _test_count_key(row: JsonObject) -> str:
    if row.get("success"):
        return "testPassCount"
    if row.get("failureReason") == FAILED_WITH_ERROR:
        return "testErrorCount"
    return "testFailCount"


def _named_score_key(metric: str) -> str:
    """Return a named score's key among the totals, which cannot clash with a key of promptfoo's such as `score`."""
    return f"named {metric}"


def _update_table_cell(table: JsonObject, row: JsonObject, *, test_index: int, prompt_index: int) -> None:
    """Copy a row's outcome into its cell of version 2's table, if there is such a cell."""
    body = table.get("body") or []
    if test_index < len(body) and prompt_index < len(body[test_index]["outputs"]):
        cell = body[test_index]["outputs"][prompt_index]
        cell.update({key: row[key] for key in _KEYS_COPIED_TO_TABLE if key in row})
        cell["pass"] = row["success"]


def _update_metrics(metrics: JsonObject, totals: Counter[str]) -> None:
    """Replace the score, counts and named scores that a prompt's metrics have. Costs and times stay."""
    metrics.update({key: totals[key] for key in metrics if key == "score" or key.endswith(_COUNT_SUFFIXES)})
    named_scores = metrics.get("namedScores", {})
    named_scores.update({metric: totals[_named_score_key(metric)] for metric in named_scores})


def _update_stats(stats: JsonObject, prompt_totals: Collection[Counter[str]]) -> None:
    """Replace the whole file's counts. Where the file has no count of errors, they are failures."""
    passed = sum(totals["testPassCount"] for totals in prompt_totals)
    failed = sum(totals["testFailCount"] for totals in prompt_totals)
    errors = sum(totals["testErrorCount"] for totals in prompt_totals)
    errors_apart = {"successes": passed, "failures": failed, "errors": errors}
    errors_as_failures = {"successes": passed, "failures": failed + errors}
    stats.update(errors_apart if "errors" in stats else errors_as_failures)
