"""rehear's own run file as a source of results. Its lines are read by `documents.run_file`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rehear.documents.run_file import is_trial_line, parse, trial_from_line
from rehear.documents.run_lines import TrialLine
from rehear.files.json_data import cleaned, dump_json, json_lines, read_json
from rehear.files.shape_errors import reading
from rehear.formats.final_columns import final_fields
from rehear.formats.source import Format, Reviewed, Source
from rehear.model.records import Run, Trial


def detect(source: Source) -> bool:
    if source.start.startswith("["):
        return source.has_keys("case", "grades", "check")
    if not source.start.startswith("{") or '"rehear_ledger"' in source.start[:200]:
        return False
    first = source.start.partition("\n")[0]
    if source.path.suffix != ".jsonl" and not first.rstrip().endswith("}"):
        return False
    if source.has_keys("grades"):
        return source.has_keys("case|check")
    # Without grades, a line that has a verdict of its own is a table's row.
    return (
        source.has_keys("case|run")
        and source.has_keys("messages|subject|repeat|error")
        and not source.has_keys("verdict|score|passed|value")
    )


def _lines(source: Source, faithful: bool = False) -> Iterator[tuple[str, Any]]:
    """The same records are taken as one JSON list too."""
    if source.start.startswith("["):
        return ((f"entry {at}", data) for at, data in enumerate(read_json(source.path, faithful=faithful), 1))
    return json_lines(source.path, source.progress, faithful=faithful)


def read(source: Source) -> Iterator[Run | Trial]:
    return parse(_lines(source), source.path, source.stem)


def write(source: Source, target: Path, reviewed: Reviewed) -> None:
    with target.open("w", encoding="utf-8", newline="\n") as out:
        is_list, before = source.start.startswith("["), "[\n"
        for place, data in _lines(source, faithful=True):
            with reading(source.path, place):
                if is_trial_line(data, source.path, place):
                    line = TrialLine.model_validate(cleaned(data))
                    trial = trial_from_line(line, line.run or source.stem, source.path, place)
                    fields = final_fields(trial, reviewed)
                    for raw, grade in zip(data.get("grades") or (), trial.grades, strict=True):
                        if fields[grade.check.name].replaces(raw.get("final_reviewer")):
                            raw.update(fields[grade.check.name].cells)
            out.write(before + dump_json(data) if is_list else dump_json(data) + "\n")
            before = ",\n"
        out.write("\n]\n" * is_list)


FORMAT = Format("run file", detect, read, write)
