"""Writing decisions into an iteration: its grading files and their summaries, the benchmark and the feedback."""

from pathlib import Path
from typing import Any

from rehear.files.atomic import write_text
from rehear.files.json_data import JsonObject, dump_json
from rehear.files.shape_errors import reading
from rehear.formats import marks
from rehear.formats.agent_skills.benchmark import update_benchmark
from rehear.formats.agent_skills.feedback import update_feedback
from rehear.formats.agent_skills.grading import verdict_key
from rehear.formats.agent_skills.iteration import Iteration
from rehear.formats.agent_skills.totals import count_verdicts, replace_totals, totals_by_key
from rehear.formats.agent_skills.trials import LoadedAttempt, load_attempts
from rehear.formats.source import FinalAnswer, Reviewed, Source
from rehear.model.records import Grade
from rehear.model.scale import verdict


def write(source: Source, target: Path, reviewed: Reviewed) -> None:
    """Write the decisions into `target`, which is a copy of the iteration's folder. Other files are left alone."""
    iteration = Iteration(source.path)
    attempts = [loaded for loaded in load_attempts(iteration, source.progress) if loaded.grading is not None]
    new_data: dict[Path, Any] = {}
    for loaded in attempts:
        if _apply_decisions(loaded, reviewed.of(loaded.trial)):
            _update_summary(loaded)
            new_data[loaded.attempt.grading_path] = loaded.grading
    if not new_data:
        return
    with reading(source.path):
        if iteration.benchmark:
            update_benchmark(iteration.benchmark, attempts)
            new_data[iteration.benchmark_path] = iteration.benchmark
        feedback = iteration.optional_json(iteration.feedback_path)
        # A feedback file that gave nothing may be unreadable and still hold someone's words, so it is left alone.
        if feedback or not iteration.feedback_path.exists():
            update_feedback(feedback, iteration.folder, {loaded.attempt: loaded.rows for loaded in attempts})
            new_data[iteration.feedback_path] = feedback
    for path, data in new_data.items():
        write_text(target / path.relative_to(iteration.folder), dump_json(data, indent=2) + "\n")


def _apply_decisions(loaded: LoadedAttempt, finals: dict[str, FinalAnswer]) -> bool:
    """Put a trial's decisions into its grading rows, and return whether any was new."""
    changed = False
    for grade, row in zip(loaded.trial.grades, loaded.rows, strict=True):
        final = finals.get(grade.check.name)
        if final is not None:
            changed |= marks.apply(row, final, _changes(row, grade, final))
    return changed


def _changes(row: JsonObject, grade: Grade, final: FinalAnswer) -> JsonObject:
    """Return the field that a person's answer changes in a row, which is none if it confirms the judge."""
    if grade.value == final.value:
        return {}
    judged = marks.as_judged(row)
    key = verdict_key(judged) or "passed"
    return {key: _spelt_like(judged.get(key), passes=bool(final.passes))}


def _spelt_like(old: Any, *, passes: bool) -> str | int | bool:
    """Return a verdict in the style of the judge's: a word in the same case, 1 or 0, or else a boolean."""
    if isinstance(old, str):
        word = verdict(passes)
        return word.upper() if old.isupper() else word
    if isinstance(old, int | float) and not isinstance(old, bool):
        return 1 if passes else 0
    return passes


def _update_summary(loaded: LoadedAttempt) -> None:
    """Recount the totals that a grading file states, at its top level or in its `summary`."""
    if isinstance(loaded.grading, dict):
        totals = totals_by_key(count_verdicts(loaded.rows))
        replace_totals(loaded.grading, totals)
        replace_totals(loaded.grading.get("summary"), totals)
