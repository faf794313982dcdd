"""rehear's own run file: JSON Lines, a trial a line."""

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from rehear.documents.messages import message_from
from rehear.documents.run_lines import FINAL_KEYS, GradeLine, RunLine, TrialLine
from rehear.files.json_data import as_text
from rehear.files.shape_errors import reading
from rehear.model.errors import InputError
from rehear.model.openai_chat import chat_message
from rehear.model.records import Check, Grade, Message, Rating, Run, Trial
from rehear.model.scale import VERDICTS, Scale, canonical, number
from rehear.model.text import first_few


@lru_cache(maxsize=4096)
def _check(
    name: str,
    question: str,
    about: str,
    scale: tuple[str, ...],
    line: str | None,
    low: bool | None,
    passing: tuple[str, ...],
    assumed: tuple[str, str] | None,
    guidance: str,
) -> Check:
    is_range = len(scale) == 2 and all(number(end) is not None for end in scale)
    labels = () if is_range or {canonical(label) for label in scale} <= set(VERDICTS) else scale
    declared = Scale(
        bounds=(scale[0], scale[1]) if is_range else None,
        labels=labels,
        assumed=assumed,
        pass_at=line,
        lower_is_better=low,
        passing=passing,
    )
    return Check(
        name=name, question=question, about=about, guidance=guidance, scale=declared if declared != Scale() else None
    )


def _checks(lines: list[GradeLine], file: object, place: str) -> dict[str, Check]:
    """One check for each name: a second judge's grade need not repeat the question or the scale."""
    first: dict[str, GradeLine] = {}
    for at, line in enumerate(lines):
        known = first.setdefault(line.check, line)
        for key in ("question", "about", "scale", "pass_at", "lower_is_better", "passing") if known is not line else ():
            if getattr(known, key) in (None, "", ()):
                setattr(known, key, getattr(line, key))
            elif getattr(line, key) not in (None, "", (), getattr(known, key)):
                cause = f"it differs from an earlier grade of the check {line.check!r}"
                raise InputError(file, cause, f"{place}, field grades[{at}].{key}")
    try:
        return {
            name: _check(
                name,
                g.question or name,
                g.about,
                tuple(g.scale or ()),
                g.pass_at,
                g.lower_is_better,
                g.passing,
                g.assumed_scale,
                g.guidance,
            )
            for name, g in first.items()
        }
    except ValueError:
        raise InputError(file, "a scale is [lowest, highest], or a list of labels", f"{place}, field scale") from None


def _value(raw: Any, check: Check) -> str:
    if not isinstance(raw, (str, int, float)):
        raise ValueError("it should be pass, fail, a number or a label")
    if check.scale and (check.scale.bounds or check.scale.labels):
        return check.scale.parse(raw)
    value = canonical(raw)
    if value not in VERDICTS and number(value) is None and not (check.scale and check.scale.passing):
        raise ValueError(f"{raw!r} is not pass, fail or a number; for labels, list them in `scale`")
    return value


def _grades(lines: list[GradeLine], file: object, place: str) -> Iterator[Grade]:
    checks, seen = _checks(lines, file, place), set()
    for at, line in enumerate(lines):
        if isinstance(line.value, float) and math.isnan(line.value):
            line.value, line.error = None, line.error or "the value is not a number"
        key = (line.check, line.judge, line.judge_repeat, line.temperature, line.noise)
        try:
            if (line.value is None) != bool(line.error):
                raise ValueError("a grade needs one of `value` and `error`" + ", not both" * bool(line.error))
            if key in seen:
                raise ValueError(
                    f"{line.judge} has graded {line.check!r} already; number its repeats with `judge_repeat`"
                )
            value = None if line.value is None else _value(line.value, checks[line.check])
        except ValueError as error:
            raise InputError(file, str(error), f"{place}, field grades[{at}].value") from None
        seen.add(key)
        given = {name: getattr(line, name) for name in _SHARED & line.model_fields_set}
        yield Grade(**given, check=checks[line.check], value=value)


_SHARED = set(Grade.model_fields) - {"check", "value"}


def _messages(raw: list[dict[str, Any]], file: object, place: str) -> Iterator[Message]:
    for at, message in enumerate(raw):
        with reading(file, f"{place}, messages[{at}]"):
            yield message_from(message)


def trial_from_line(line: TrialLine, run: str, file: object, place: str) -> Trial:
    written = {
        grade.check: Rating(
            check=grade.check,
            author=as_text(extra["final_reviewer"]),
            value=as_text(extra.get("final_value")),
            reason=as_text(extra.get("final_reason")),
        )
        for grade in line.grades or ()
        if (extra := grade.model_extra) and extra.get("final_reviewer")
    }
    return Trial(
        run=run,
        case=line.case,
        repeat=line.repeat,
        labels=line.labels or {},
        messages=tuple(_messages(line.messages or [], file, place)),
        files=line.files or {},
        reference=line.reference,
        error=line.error,
        grades=tuple(_grades(line.grades or [], file, place)),
        ratings=(*line.ratings, *written.values()),
        rollup=line.rollup,
        asks=line.asks,
        withheld=line.withheld,
        known={name: canonical(as_text(value)) for name, value in (line.known or {}).items()},
    )


def is_trial_line(data: Any, file: object, place: str) -> bool:
    if not isinstance(data, dict):
        raise InputError(file, "each line should be a JSON object", place)
    return (
        not data
        or bool(data.keys() & {"case", "grades", "messages", "repeat"})
        or not data.keys() & RunLine.model_fields.keys()
    )


def parse(lines: Iterator[tuple[str, Any]], file: object, stem: str) -> Iterator[Run | Trial]:
    runs: dict[str, Run] = {}
    places: dict[tuple[str, str, int], str] = {}
    unknown: set[str] = set()
    for place, data in lines:
        with reading(file, place):
            line = (TrialLine if is_trial_line(data, file, place) else RunLine).model_validate(data)
            name = line.run or stem
            unknown.update(line.model_extra or ())
            if name not in runs:
                runs[name] = Run(name=name, named=line.run is not None)
                yield runs[name]
            if isinstance(line, RunLine):
                given = {
                    key: getattr(line, key)
                    for key in line.model_fields_set & Run.model_fields.keys() & RunLine.model_fields.keys()
                }
                runs[name] = runs[name].model_copy(update=given)
                continue
            if (earlier := places.setdefault((name, line.case, line.repeat), place)) != place:
                cause = f"{line.case!r}, repeat {line.repeat}, is on {earlier} too; number the attempts with `repeat`"
                raise InputError(file, cause, f"{place}, field case")
            for grade in line.grades or ():
                unknown.update(grade.model_extra or ())
            trial = trial_from_line(line, name, file, place)
        yield trial
    ignored = sorted(unknown.difference(FINAL_KEYS))
    for run in runs.values():
        yield (
            run.model_copy(update={"notes": (*run.notes, f"Keys that were ignored: {first_few(ignored)}.")})
            if ignored
            else run
        )


def to_line(record: Run | Trial, run: str) -> dict[str, Any]:
    """A record as a line that reads back as the same record."""
    if isinstance(record, Run):
        return {
            "run": run,
            **record.model_dump(mode="json", exclude_defaults=True, include=set(RunLine.model_fields)),
        }
    data = record.model_dump(
        mode="json", exclude_defaults=True, exclude={"run", "case", "repeat", "messages", "grades"}
    )
    data["messages"] = [chat_message(message) for message in record.messages]
    data["grades"] = [_grade_line(grade) for grade in record.grades]
    return {"run": run, "case": record.case, "repeat": record.repeat, **data}


def _grade_line(grade: Grade) -> dict[str, Any]:
    check = grade.check
    scale = check.scale.model_dump(mode="json", exclude_defaults=True) if check.scale else {}
    if assumed := scale.pop("assumed", None):
        scale["assumed_scale"] = assumed
    if ends := scale.pop("bounds", None) or scale.pop("labels", None):
        scale["scale"] = ends
    about = check.model_dump(include={"about", "guidance"}, exclude_defaults=True)
    own = grade.model_dump(mode="json", exclude_defaults=True, exclude={"check"})
    return {"check": check.name, "question": check.question, **about, **scale, **own}
