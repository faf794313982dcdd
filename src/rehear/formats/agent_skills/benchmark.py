"""Finding and recomputing the totals in benchmark.json, which sums up an iteration.

    {"runs": [{"eval_id": 1, "configuration": "with_skill", "run_number": 1,
               "result": {"passed": 1, "total": 2, "pass_rate": 0.5}, "expectations": […]}],
     "run_summary": {"with_skill": {"pass_rate": {"mean": 0.5, "stddev": 0, "min": 0.5, "max": 0.5}},
                     "without_skill": {…}, "delta": {"pass_rate": "+0.25"}}}

Each of `runs` is an entry for one attempt. Some files have no `run_summary` round the arms, give a pass rate as a plain
number, or keep an arm's entries in its own `evals`.
"""

import re
import statistics
from collections import Counter
from collections.abc import Callable
from typing import Any

from rehear.files.json_data import JsonObject, as_text
from rehear.formats.agent_skills.layout import Attempt, is_arm
from rehear.formats.agent_skills.totals import VerdictCounts, count_verdicts, pass_rate, replace_totals, totals_by_key
from rehear.formats.agent_skills.trials import LoadedAttempt

_TREATED_ARM = re.compile(r"with[-_]|new|treatment|candidate")
"""How the name of an arm starts if it tries the change, and is not the baseline."""


def arm_summary(benchmark: JsonObject, arm: str) -> JsonObject:
    """Return an arm's totals, or {}. For the arm "" of a workspace with no arms, that is the whole summary."""
    summary = benchmark.get("run_summary") or benchmark
    if arm and isinstance(summary, dict):
        summary = summary.get(arm)
    return summary if isinstance(summary, dict) else {}


def stated_pass_rate(summary: JsonObject) -> Any:
    """Return the mean pass rate in an arm's totals, as the file has it."""
    rate = summary.get("pass_rate")
    return rate.get("mean") if isinstance(rate, dict) else rate


def update_benchmark(benchmark: JsonObject, attempts: list[LoadedAttempt]) -> None:
    """Recompute a benchmark in place from the attempts' rows. An arm with no attempts keeps its stated totals."""
    rates = {}
    for arm in filter(is_arm, arm_summary(benchmark, "")):
        stated = stated_pass_rate(arm_summary(benchmark, arm))
        if isinstance(stated, int | float):
            rates[arm] = float(stated)
    for arm in dict.fromkeys(loaded.attempt.arm for loaded in attempts):
        arm_attempts = [loaded for loaded in attempts if loaded.attempt.arm == arm]
        rates[arm] = _update_arm(benchmark, arm, arm_attempts)
    if len(rates) == 2:
        _update_delta(arm_summary(benchmark, "delta"), rates)


def _update_delta(delta: JsonObject, rates: dict[str, float]) -> None:
    """Recompute the treated arm's gain over the baseline. If their names do not tell, the first is the treated one."""
    treated, baseline = rates
    if _TREATED_ARM.match(baseline) and not _TREATED_ARM.match(treated):
        treated, baseline = baseline, treated
    gain = rates[treated] - rates[baseline]
    arm_rates = {f"{arm}_rate": rate for arm, rate in rates.items()}
    replace_totals(delta, {"pass_rate": gain, "pass_rate_improvement": gain} | arm_rates)


def _update_arm(benchmark: JsonObject, arm: str, attempts: list[LoadedAttempt]) -> float:
    """Recompute an arm's entries and totals, and return its pass rate: the overall one if it has one, else the mean."""
    summary = arm_summary(benchmark, arm)
    run_entries = [entry for entry in _entries(benchmark, "runs") if entry.get("configuration", arm) == arm]
    eval_entries = _entries(summary, "evals")
    # This compares the file's old figures, so it comes before any of them is replaced.
    deviation = _deviation_used(summary.get("pass_rate"), _stated_counts(run_entries))

    attempt_counts = []
    for loaded in attempts:
        counts = count_verdicts(loaded.rows)
        attempt_counts.append(counts)
        for entries in (run_entries, eval_entries):
            if entry := _entry_for(loaded.attempt, entries):
                _update_entry(entry, counts, loaded.rows)
    attempt_counts += _stated_counts(_carried_over(run_entries or eval_entries, attempts))

    rates = [pass_rate(counts) for counts in attempt_counts]
    overall_counts: VerdictCounts = sum(attempt_counts, Counter())
    mean = statistics.fmean(rates)
    stddev = deviation(rates) if len(rates) > 1 else 0
    replace_totals(summary, totals_by_key(overall_counts) | {"pass_rate": mean})
    replace_totals(summary.get("pass_rate"), {"mean": mean, "stddev": stddev, "min": min(rates), "max": max(rates)})
    return pass_rate(overall_counts) if "overall_pass_rate" in summary else mean


def _entries(holder: JsonObject, key: str) -> list[JsonObject]:
    return [entry for entry in holder.get(key) or () if isinstance(entry, dict)]


def _update_entry(entry: JsonObject, counts: VerdictCounts, rows: list[JsonObject]) -> None:
    replace_totals(entry.get("result", entry), totals_by_key(counts))
    if "expectations" in entry:
        entry["expectations"] = rows


def _entry_for(attempt: Attempt, entries: list[JsonObject]) -> JsonObject | None:
    """Return an attempt's entry, if it has one. A case's only entry is its first repeat's, whatever its number."""
    case_entries = [entry for entry in entries if _is_about(entry, attempt.case)]
    for entry in case_entries:
        if entry.get("run_number", attempt.repeat) == attempt.repeat:
            return entry
    if len(case_entries) == 1 and attempt.repeat == 1:
        return case_entries[0]
    return None


def _is_about(entry: JsonObject, case: str) -> bool:
    """Whether an entry is for a case. `eval-03-refund` answers to that name, to `refund`, and to the id 3."""
    short_name = re.sub(r"^eval[-_](\d+[-_])?", "", case)
    if as_text(entry.get("eval_name")) in (case, short_name):
        return True
    eval_id = as_text(entry.get("eval_id")) or "?"
    return bool(re.match(rf"(eval[-_]?)?0*{re.escape(eval_id)}($|[-_])", case))


def _carried_over(entries: list[JsonObject], attempts: list[LoadedAttempt]) -> list[JsonObject]:
    """Return the entries for attempts whose grading files are in another iteration.

    If an attempt here has no entry, any entry left over might be its own, so none is returned.
    """
    matched = [_entry_for(loaded.attempt, entries) for loaded in attempts]
    if not all(matched):
        return []
    return [entry for entry in entries if not any(entry is other for other in matched)]


def _stated_counts(entries: list[JsonObject]) -> list[VerdictCounts]:
    """Return the counts of each entry that states them as whole numbers."""
    counts = []
    for entry in entries:
        result = entry.get("result", entry)
        passed = result.get("passed")
        total = result.get("total")
        # Not `isinstance`, which would let a boolean through.
        if type(passed) is int and type(total) is int:
            counts.append(Counter(passed=passed, failed=total - passed, total=total))
    return counts


def _deviation_used(stated_rate: Any, stated_counts: list[VerdictCounts]) -> Callable[[list[float]], float]:
    """Return the sample standard deviation, unless the file's own `stddev` is nearer to the population's."""
    rates = [pass_rate(counts) for counts in stated_counts]
    stated_stddev = stated_rate.get("stddev") if isinstance(stated_rate, dict) else None
    if len(rates) < 2 or not isinstance(stated_stddev, int | float):
        return statistics.stdev
    sample_gap = abs(statistics.stdev(rates) - stated_stddev)
    population_gap = abs(statistics.pstdev(rates) - stated_stddev)
    return statistics.pstdev if population_gap < sample_gap else statistics.stdev
