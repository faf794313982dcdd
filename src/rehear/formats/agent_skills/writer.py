"""Decisions into a workspace: grading files, their summaries, the benchmark and feedback.json."""

import re
import statistics
from collections import defaultdict
from pathlib import Path
from typing import Any

from rehear.formats import marks
from rehear.formats.agent_skills.reader import (
    OUR_LINE,
    Graded,
    Workspace,
    arm_summary,
    check_names,
    review_id,
    rows_of,
    value_of,
    verdict_key,
    without_our_lines,
)
from rehear.formats.atomic import write_text
from rehear.formats.files import as_text, dump_json, reading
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
        if isinstance(holder, dict) and isinstance(old := holder.get(key), str | int | float):
            holder[key] = round(value, 4)
            if isinstance(old, str):
                unit = re.search(r"(%|pp)$", old)
                sign = "+" if old[:1] in "+-" else ""
                holder[key] = f"{value * 100:{sign}.0f}{unit[0]}" if unit else f"{value:{sign}.2f}"


def _totals(graded: list[Graded]) -> dict[str, float]:
    values = [value_of(row) for entry in graded for row in rows_of(entry.grading) or ()]
    passed, total = values.count(PASS), len(values)
    return {
        **dict.fromkeys(("passed", "pass_count", "passes", "total_passed", "passed_count"), passed),
        **dict.fromkeys(("failed", "fail_count", "total_failed", "failed_count"), total - passed - values.count(None)),
        **dict.fromkeys(("total", "total_assertions", "total_count"), total),
        **dict.fromkeys(("pass_rate", "overall_pass_rate"), passed / total if total else 0),
    }


def _is_about(entry: Data, graded: Graded) -> bool:
    case = graded.attempt.case
    named = as_text(entry.get("eval_name")) in (case, re.sub(r"^eval[-_](\d+[-_])?", "", case))
    numbered = re.match(rf"(eval[-_]?)?0*{re.escape(as_text(entry.get('eval_id')) or '?')}($|[-_])", case)
    return bool(named or numbered) and entry.get("run_number", graded.attempt.repeat) == graded.attempt.repeat


def _update_benchmark(benchmark: Data, graded: list[Graded]) -> None:
    arms: defaultdict[str, list[Graded]] = defaultdict(list)
    for entry in graded:
        arms[entry.attempt.arm].append(entry)
    means = {}
    for arm, own in arms.items():
        summary, rates = arm_summary(benchmark, arm), [_totals([entry])["pass_rate"] for entry in own]
        means[arm] = _totals(own)["pass_rate"] if "overall_pass_rate" in summary else statistics.fmean(rates)
        _set(summary, _totals(own) | {"pass_rate": statistics.fmean(rates)})
        spread = statistics.stdev(rates) if len(rates) > 1 else 0
        _set(
            summary.get("pass_rate"),
            {"mean": statistics.fmean(rates), "stddev": spread, "min": min(rates), "max": max(rates)},
        )
        listed = [
            run for run in benchmark.get("runs") or () if isinstance(run, dict) and run.get("configuration", arm) == arm
        ]
        for row in (*listed, *(summary.get("evals") or ())):
            for match in [candidate for candidate in own if _is_about(row, candidate)][:1]:
                _set(row.get("result", row), _totals([match]))
                if "expectations" in row:
                    row["expectations"] = rows_of(match.grading)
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
                _set(
                    holder,
                    {
                        key: value
                        for key, value in _totals([entry]).items()
                        if not isinstance((holder or {}).get(key), bool)
                    }
                    if isinstance(holder, dict)
                    else {},
                )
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
