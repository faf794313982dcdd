"""Reading an Agent Skills `evals.json` as a suite."""

from pathlib import Path
from typing import Any

from rehear.files.json_data import as_text, read_json
from rehear.files.limits import LARGEST_HAND_WRITTEN
from rehear.files.shape_errors import reading
from rehear.files.text import read_text
from rehear.model.errors import InputError
from rehear.model.suite import Case, SkillSuite, Suite, SuiteCheck
from rehear.model.text import numbered_apart

EVAL_LABELS = ("country", "risk", "rules", "critical")
"""The keys of an entry in `evals.json` that become its case's labels."""
_SKILL_FILES = ("SKILL.md", "../SKILL.md")
_ASSERTION_KEYS = (
    "text",
    "expectation",
    "assertion",
    "description",
    "criterion",
    "criteria",
    "check",
    "question",
    "name",
    "id",
)


def assertion_text(raw: Any) -> str:
    """Return what an assertion or its grading asks, under any of the keys that people use."""
    if not isinstance(raw, dict):
        return as_text(raw)
    for key in _ASSERTION_KEYS:
        if raw.get(key) not in (None, ""):
            return as_text(raw[key])
    return ""


def eval_name(entry: dict[str, Any]) -> str:
    """Return the name of the case that an entry of `evals.json` describes."""
    return as_text(entry.get("name")) or f"eval-{as_text(entry['id'])}"


def read_evals(path: Path) -> Suite:
    """Return the suite in an `evals.json`, which is a `SkillSuite`."""
    with reading(path):
        return _suite_from_evals(read_json(path), path)


def _suite_from_evals(data: Any, path: Path) -> SkillSuite:
    """Convert `evals.json`, which is a list of entries or holds one."""
    if isinstance(data, dict):
        entries = data["evals"]
        skill_name = as_text(data.get("skill_name"))
    else:
        entries = data
        skill_name = ""
    cases = tuple(_case_from_eval(entry, path) for entry in entries)
    skill_file = next((name for name in _SKILL_FILES if (path.parent / name).is_file()), None)
    pairs = list(zip(entries, cases, strict=True))
    return SkillSuite(
        name=skill_name or path.resolve().parent.name,
        skill=(skill_file,) if skill_file else (),
        cases=cases,
        file=path,
        ids={as_text(entry["id"]): case.name for entry, case in pairs if "id" in entry},
        inputs={case.name: tuple(_input_file(path, name) for name in _input_names(entry)) for entry, case in pairs},
    )


def _case_from_eval(entry: dict[str, Any], path: Path) -> Case:
    assertions = entry.get("assertions") or entry.get("expectations") or ["The answer matches the expected output."]
    questions = [assertion_text(raw) for raw in assertions]
    attachments = [
        f"\n\n<file name={name!r}>\n{_attachment(path, name, entry)}\n</file>" for name in _input_names(entry)
    ]
    return Case(
        name=eval_name(entry),
        labels={key: entry[key] for key in EVAL_LABELS if key in entry},
        prompt=as_text(entry["prompt"]) + "".join(attachments),
        setup=as_text(entry.get("setup")),
        reference=as_text(entry.get("expected_output")),
        checks=tuple(
            SuiteCheck(name=name, question=question)
            for name, question in zip(numbered_apart(questions), questions, strict=True)
        ),
    )


def _input_names(entry: dict[str, Any]) -> list[str]:
    return list(entry.get("files") or ())


def _attachment(evals_file: Path, name: str, entry: dict[str, Any]) -> str:
    file = _input_file(evals_file, name)
    try:
        return read_text(file, LARGEST_HAND_WRITTEN)
    except InputError as error:
        cause = f"rehear can give the agent only text, and cannot read this input as text: {error}"
        raise InputError(evals_file, cause, f"case {eval_name(entry)}") from None


def _input_file(evals_file: Path, name: str) -> Path:
    """Return where a case's input file is. It is sent to a model, so it must lie within the skill's folder."""
    evals_folder = evals_file.resolve().parent
    skill_folder = evals_folder.parent if evals_folder.name == "evals" else evals_folder
    for path in (evals_folder / name, skill_folder / name):
        if path.is_file() and path.resolve().is_relative_to(skill_folder):
            return path
    raise InputError(evals_file, f"the input file {name!r} is not in the skill's folder")
