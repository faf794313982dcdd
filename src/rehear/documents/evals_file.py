"""Reading an Agent Skills `evals.json` as a suite."""

from pathlib import Path
from typing import Any

from rehear.files.json_data import as_text, read_json
from rehear.files.limits import LARGEST_HAND_WRITTEN
from rehear.files.shape_errors import reading
from rehear.files.text import read_text
from rehear.model.errors import InputError
from rehear.model.suite import Case, Suite, SuiteCheck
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
    """Return the suite in an `evals.json`."""
    with reading(path):
        return _suite_from_evals(read_json(path), path)


def _suite_from_evals(data: Any, path: Path) -> Suite:
    """Convert `evals.json`, which is a list of entries or holds one."""
    if isinstance(data, dict):
        entries = data["evals"]
        skill_name = as_text(data.get("skill_name"))
    else:
        entries = data
        skill_name = ""
    cases = tuple(_case_from_eval(entry, path) for entry in entries)
    skill_file = next((name for name in _SKILL_FILES if (path.parent / name).is_file()), None)
    return Suite(name=skill_name or path.resolve().parent.name, skill=(skill_file,) if skill_file else (), cases=cases)


def _case_from_eval(entry: dict[str, Any], path: Path) -> Case:
    assertions = entry.get("assertions") or entry.get("expectations") or ["The answer matches the expected output."]
    questions = [assertion_text(raw) for raw in assertions]
    attachments = [f"\n\n<file name={name!r}>\n{_attachment(path, name)}\n</file>" for name in entry.get("files") or ()]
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


def _attachment(evals_file: Path, name: str) -> str:
    """Return the text of a case's input file. It is sent to a model, so it must lie within the skill's folder."""
    evals_folder = evals_file.resolve().parent
    skill_folder = evals_folder.parent if evals_folder.name == "evals" else evals_folder
    for path in (evals_folder / name, skill_folder / name):
        if path.is_file() and path.resolve().is_relative_to(skill_folder):
            return read_text(path, LARGEST_HAND_WRITTEN)
    raise InputError(evals_file, f"the input file {name!r} is not in the skill's folder")
