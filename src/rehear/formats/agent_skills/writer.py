"""Decisions into a workspace: grading files, their summaries, the benchmark and feedback.json."""

import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

from rehear.files.atomic import write_text
from rehear.files.json_data import as_text, dump_json
from rehear.files.shape_errors import reading
from rehear.formats import marks
from rehear.formats.agent_skills.layout import is_arm
from rehear.formats.agent_skills.reader import (
    OUR_LINE,
    Graded,
    Workspace,
    arm_summary,
    check_names,
    review_id,
    rows_of,
    stated_rate,
    value_of,
    verdict_key,
    without_our_lines,
)
from rehear.formats.marks import MARK, Data
from rehear.formats.source import Reviewed, Source
from rehear.model.scale import FAIL, PASS
from rehear.model.text import one_line


def _spelt_like(old: Any, passes: bool) -> Any:
    if not isinstance(old, str):
        return int(passes) if isinstance(old, int | float) and not isinstance(old, bool) else passes
    word = PASS if passes else FAIL
    return word.upper() if old.isupper() else word


def _set(holder: Any, values: dict[str, float]) -> None:
    """Replace those figures that the holder has, keeping a number that was text as text."""
    for key, value in values.items():
        if isinstance(holder, dict) and type(old := holder.get(key)) in (str, int, float):
            holder[key] = round(value, 4)
            if isinstance(old, str):
                unit = re.search(r"(%|pp)$", old)
                sign = "+" if old[:1] in "+-" else ""
                holder[key] = f"{value * 100:{sign}.0f}{unit[0]}" if unit else f"{value:{sign}.2f}"


def _counts(graded: Graded) -> Counter[str]:
    values = [value_of(row) for row in rows_of(graded.grading) or ()]
    passed = values.count(PASS)
    return Counter(passed=passed, failed=len(values) - passed - values.count(None), total=len(values))


def _totals(counts: Counter[str]) -> dict[str, float]:
    passed, total = counts["passed"], counts["total"]
    return {
        **dict.fromkeys(("passed", "pass_count", "passes", "total_passed", "passed_count"), passed),
        **dict.fromkeys(("failed", "fail_count", "total_failed", "failed_count"), counts["failed"]),
        **dict.fromkeys(("total", "total_assertions", "total_count"), total),
        **dict.fromkeys(("pass_rate", "overall_pass_rate"), passed / total if total else 0),
    }


def _is_about(row: Data, case: str) -> bool:
    named = as_text(row.get("eval_name")) in (case, re.sub(r"^eval[-_](\d+[-_])?", "", case))
    return named or bool(re.match(rf"(eval[-_]?)?0*{re.escape(as_text(row.get('eval_id')) or '?')}($|[-_])", case))


def _row_for(graded: Graded, rows: list[Data]) -> Data | None:
    """A case's only row is its attempt's, whatever number it was given."""
    own = [row for row in rows if _is_about(row, graded.attempt.case)]
    numbered = [row for row in own if row.get("run_number", graded.attempt.repeat) == graded.attempt.repeat]
    return next(iter(numbered or (own if len(own) == 1 == graded.attempt.repeat else ())), None)


def _stated(rows: list[Data]) -> list[Counter[str]]:
    results = (row.get("result", row) for row in rows)
    counted = ((r["passed"], r["total"]) for r in results if all(type(r.get(k)) is int for k in ("passed", "total")))
    return [Counter(passed=passed, failed=total - passed, total=total) for passed, total in counted]


def _rates(attempts: list[Counter[str]]) -> list[float]:
    return [_totals(counts)["pass_rate"] for counts in attempts]


def _deviation(stated: Any, earlier: list[float]) -> Callable[[list[float]], float]:
    """The sample's, unless the file's own figure was the population's."""
    kinds = (statistics.stdev, statistics.pstdev)
    if len(earlier) < 2 or not isinstance(stated, dict) or not isinstance(stated.get("stddev"), int | float):
        return statistics.stdev
    return min(kinds, key=lambda kind: abs(kind(earlier) - stated["stddev"]))


def _update_arm(benchmark: Data, arm: str, own: list[Graded]) -> float:
    """Returns the arm's new pass rate."""
    summary = arm_summary(benchmark, arm)
    listed = [
        run for run in benchmark.get("runs") or () if isinstance(run, dict) and run.get("configuration", arm) == arm
    ]
    evals = [row for row in summary.get("evals") or () if isinstance(row, dict)]
    deviation, attempts = _deviation(summary.get("pass_rate"), _rates(_stated(listed))), list(map(_counts, own))
    for entry, counts in zip(own, attempts, strict=True):
        for row in filter(None, (_row_for(entry, listed), _row_for(entry, evals))):
            _set(row.get("result", row), _totals(counts))
            if "expectations" in row:
                row["expectations"] = rows_of(entry.grading)
    matched = [_row_for(entry, listed or evals) for entry in own]
    if all(matched):
        # A benchmark may carry over attempts whose grading files are in another iteration.
        attempts += _stated([row for row in listed or evals if not any(row is other for other in matched)])
    rates, totals = _rates(attempts), _totals(sum(attempts, Counter()))
    mean, spread = statistics.fmean(rates), deviation(rates) if len(rates) > 1 else 0
    _set(summary, totals | {"pass_rate": mean})
    _set(summary.get("pass_rate"), {"mean": mean, "stddev": spread, "min": min(rates), "max": max(rates)})
    return totals["pass_rate"] if "overall_pass_rate" in summary else mean


def _update_benchmark(benchmark: Data, graded: list[Graded]) -> None:
    means = {}
    for arm in arm_summary(benchmark, ""):
        if is_arm(arm) and isinstance(mean := stated_rate(arm_summary(benchmark, arm)), int | float):
            means[arm] = float(mean)
    for arm in dict.fromkeys(entry.attempt.arm for entry in graded):
        means[arm] = _update_arm(benchmark, arm, [entry for entry in graded if entry.attempt.arm == arm])
    if len(means) == 2:
        ahead, behind = sorted(means, key=lambda arm: not re.match(r"with[-_]|new|treatment|candidate", arm))
        gain = dict.fromkeys(("pass_rate", "pass_rate_improvement"), means[ahead] - means[behind])
        _set(arm_summary(benchmark, "delta"), gain | {f"{arm}_rate": mean for arm, mean in means.items()})


def _update_feedback(feedback: Data, home: Path, graded: list[Graded]) -> None:
    flat = bool(feedback) and "reviews" not in feedback
    lines: defaultdict[str, list[str]] = defaultdict(list)
    for entry in graded:
        rows = rows_of(entry.grading) or []
        own = lines[entry.attempt.case if flat else review_id(home, entry.attempt)]
        for question, row in zip(check_names(rows).values(), rows, strict=True):
            if (mark := row.get(MARK)) and (mark["judge"] or mark["reason"]):
                arm = f"{entry.attempt.arm}: " * (flat and bool(entry.attempt.arm))
                own.append(
                    OUR_LINE
                    + one_line(f"{arm}{question} → {mark['value']} ({mark['reviewer']}) {mark['reason']}", 2000)
                )
    for key, ours in lines.items():
        holder, field = feedback, key
        if not flat:
            reviews = feedback.setdefault("reviews", [])
            holder, field = next((review for review in reviews if review.get("run_id") == key), {}), "feedback"
            if ours and not holder:
                reviews.append(holder := {"run_id": key})
        if ours or holder.get(field):
            holder[field] = "\n".join(filter(None, (without_our_lines(as_text(holder.get(field))), *ours)))


def write(source: Source, target: Path, reviewed: Reviewed) -> None:
    """`target` is a copy of the source's folder, to be changed where it stands."""
    workspace = Workspace(source)
    graded = [entry for entry in workspace.graded() if entry.grading is not None]
    files: dict[Path, Any] = {}
    for entry in graded:
        rows, finals = rows_of(entry.grading) or [], reviewed.of(entry.trial)
        for grade, row in zip(entry.trial.grades, rows, strict=True):
            if (final := finals.get(grade.check.name)) is None:
                continue
            judged = marks.as_judged(row)
            key = verdict_key(judged) or "passed"
            changes = {} if grade.value == final.value else {key: _spelt_like(judged.get(key), bool(final.passes))}
            if marks.apply(row, final, changes):
                files[entry.attempt.grading] = entry.grading
        if entry.attempt.grading in files and isinstance(entry.grading, dict):
            for holder in (entry.grading, entry.grading.get("summary")):
                _set(holder, _totals(_counts(entry)))
    if not files:
        return
    with reading(source.path):
        if workspace.benchmark:
            _update_benchmark(workspace.benchmark, graded)
            files[workspace.home / "benchmark.json"] = workspace.benchmark
        feedback = workspace.json(workspace.home / "feedback.json")
        # One that could not be read still holds someone's words.
        if feedback or not (workspace.home / "feedback.json").exists():
            _update_feedback(feedback, workspace.home, graded)
            files[workspace.home / "feedback.json"] = feedback
    for path, data in files.items():
        write_text(target / path.relative_to(workspace.home), dump_json(data, 2) + "\n")
