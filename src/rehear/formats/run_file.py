"""rehear's own run file as a source of results. Its lines are read by `documents.run_file`."""

from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from rehear.documents.run_file import LineFacts, is_trial_line, read_lines, trial_from_line, with_runs
from rehear.documents.run_grades import grade_to_line
from rehear.documents.run_lines import FINAL_KEYS, TrialLine
from rehear.files.json_data import JsonObject, LineBlock, cleaned, dump_json, json_lines, line_blocks, read_json
from rehear.files.shape_errors import reading
from rehear.formats.final_columns import final_fields
from rehear.formats.pieces import PieceReader, Spread
from rehear.formats.run_file_details import explain
from rehear.formats.source import Format, Reviewed, Source
from rehear.model.records import Grade, Trial
from rehear.model.scale import without_rounding_error

_OPENING_LINE_LENGTH = 200
"""Enough of a file to hold a ledger's first line."""


def detect(source: Source) -> bool:
    if _is_list(source):
        return source.has_keys("case", "grades", "check")
    if not source.start.startswith("{") or '"rehear_ledger"' in source.start[:_OPENING_LINE_LENGTH]:
        return False
    first_line = source.start.partition("\n")[0]
    if source.path.suffix != ".jsonl" and not first_line.rstrip().endswith("}"):
        return False
    if source.has_keys("grades"):
        return source.has_keys("case|check")
    # Without grades, a line that has a verdict of its own is a table's row.
    return (
        source.has_keys("case|run")
        and source.has_keys("messages|subject|repeat|error")
        and not source.has_keys("verdict|score|passed|value")
    )


def _is_list(source: Source) -> bool:
    """Tell whether the lines are written as one JSON list, which is taken too."""
    return source.start.startswith("[")


def _lines(source: Source, *, faithful: bool = False) -> Iterator[tuple[str, Any]]:
    if _is_list(source):
        entries = read_json(source.path, faithful=faithful)
        return ((f"entry {number}", data) for number, data in enumerate(entries, 1))
    return json_lines(source.path, source.progress, faithful=faithful)


@PieceReader
def read(source: Source, spread: Spread) -> Iterator[Any]:
    if _is_list(source):
        from_lines = _read_lines(_lines(source), source.path, source.stem)
    else:
        from_lines = spread(partial(_read_block, stem=source.stem), line_blocks(source.path, source.progress))
    yield from with_runs(from_lines, source.path)


def _read_block(block: LineBlock, stem: str) -> Iterator[LineFacts | Trial]:
    return _read_lines(block.parsed(), block.path, stem)


def _read_lines(lines: Iterable[tuple[str, Any]], file: Path, stem: str) -> Iterator[LineFacts | Trial]:
    for found in read_lines(lines, file, stem):
        yield _rounded(found) if isinstance(found, Trial) else found


def _rounded(trial: Trial) -> Trial:
    """Return a trial with no score that is off its scale only by a rounding error."""
    for position, grade in enumerate(trial.grades):
        if grade.value and (value := without_rounding_error(grade.value)) != grade.value:
            grades = list(trial.grades)
            grades[position] = grade.model_copy(update={"value": value})
            trial = trial.model_copy(update={"grades": tuple(grades)})
    return trial


def write(source: Source, target: Path, reviewed: Reviewed) -> None:
    """Write the run file again, as lines or as a list like its source, with the final answers on its grades."""
    lines = _marked_lines(source, reviewed)
    with target.open("w", encoding="utf-8", newline="\n") as file:
        if _is_list(source):
            separator = "[\n"
            for line in lines:
                file.write(separator + line)
                separator = ",\n"
            file.write("\n]\n")
        else:
            file.writelines(line + "\n" for line in lines)


def _marked_lines(source: Source, reviewed: Reviewed) -> Iterator[str]:
    for place, data in _lines(source, faithful=True):
        with reading(source.path, place):
            if is_trial_line(data, source.path, place):
                _mark_grades(data, source, place, reviewed)
        yield dump_json(data)


def _mark_grades(data: dict[str, Any], source: Source, place: str, reviewed: Reviewed) -> None:
    """Add the final answer's keys to each grade of a trial's line, in place."""
    line = TrialLine.model_validate(cleaned(data))
    trial = trial_from_line(line, line.run or source.stem, source.path, place)
    labelled = reviewed.labelled(trial)
    if labelled.grades != trial.grades:
        data["grades"] = _grade_lines(labelled, dict(zip(trial.grades, data.get("grades") or (), strict=True)))
        trial = labelled
    fields_by_check = final_fields(trial, reviewed)
    for raw_grade, grade in zip(data.get("grades") or (), trial.grades, strict=True):
        fields = fields_by_check[grade.check.name]
        if fields.replaces(raw_grade.get("final_reviewer")):
            raw_grade.update(fields.cells)


def _grade_lines(trial: Trial, in_source: dict[Grade, JsonObject]) -> list[JsonObject]:
    """Return the lines of a trial's grades. One that takes a blank's place keeps the answer that was written there."""
    answers = {
        grade.check.name: {key: line[key] for key in FINAL_KEYS if key in line}
        for grade, line in in_source.items()
        if grade.is_blank
    }
    return [in_source.get(grade) or grade_to_line(grade) | answers.get(grade.check.name, {}) for grade in trial.grades]


FORMAT = Format("run file", detect, read, write, explain=explain, version=2)
