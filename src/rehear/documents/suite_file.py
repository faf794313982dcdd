"""Reading a suite: rehear's `cases.yaml`, or an Agent Skills `evals.json`."""

from pathlib import Path
from typing import Any

from rehear.documents.rules_file import read_rules, rules_files
from rehear.documents.suite_problems import contradictions, omissions
from rehear.files import yaml_file
from rehear.files.json_data import as_text, read_json
from rehear.files.limits import LARGEST_HAND_WRITTEN
from rehear.files.shape_errors import reading
from rehear.files.text import read_text
from rehear.model.errors import InputError
from rehear.model.identity import content_id
from rehear.model.suite import Case, LoadedSuite, Suite, SuiteCheck
from rehear.model.text import numbered_apart

EVAL_LABELS = ("country", "risk", "rules", "critical")
"""The keys of an entry in `evals.json` that become its case's labels."""
_SUITE_FILES = ("cases.yaml", "evals.json", "evals/evals.json")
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
_VERSION_LENGTH = 12


def read_suite(path: Path, *, playable: bool = False) -> LoadedSuite:
    """Load a suite from its file or its folder. If it must be `playable`, refuse what would waste a run too."""
    if path.is_dir():
        path = path / (_first_file(path, _SUITE_FILES) or _SUITE_FILES[0])
    if path.suffix == ".json":
        document = None
        with reading(path):
            suite = _suite_from_evals(read_json(path), path)
    else:
        document = yaml_file.load(path)
        suite = document.validate(Suite)
    rules = read_rules(path.parent, suite.rules)
    problems = list(contradictions(suite))
    if playable:
        problems += omissions(suite, rules)
    if problems:
        steps, cause = problems[0]
        raise document.error(steps, cause) if document else InputError(path, cause)
    documents = _read_documents(suite, path.parent)
    return LoadedSuite(suite=suite, documents=documents, rule_texts=rules, versions=_versions(suite, documents))


def _first_file(folder: Path, names: tuple[str, ...]) -> str | None:
    return next((name for name in names if (folder / name).is_file()), None)


def _read_documents(suite: Suite, folder: Path) -> dict[str, str]:
    """Return the text of the suite's skill and rules files, by name."""
    files = {name: folder / name for name in suite.skill} | rules_files(folder, suite.rules)
    return {name.removeprefix("../"): read_text(file).replace("\r\n", "\n") for name, file in files.items()}


def _versions(suite: Suite, documents: dict[str, str]) -> dict[str, str]:
    """Return a short digest of each part of a suite, so that a result can say which versions it holds for."""
    parts: dict[str, Any] = {
        "cases": suite.model_dump(mode="json", exclude_defaults=True, include={"cases", "checks", "tools"})
    }
    if suite.instructions:
        parts["instructions"] = suite.instructions
    parts |= documents
    return {name: content_id(part)[:_VERSION_LENGTH] for name, part in parts.items()}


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


def _suite_from_evals(data: Any, path: Path) -> Suite:
    """Convert `evals.json`, which is a list of entries or holds one."""
    if isinstance(data, dict):
        entries = data["evals"]
        skill_name = as_text(data.get("skill_name"))
    else:
        entries = data
        skill_name = ""
    cases = tuple(_case_from_eval(entry, path) for entry in entries)
    skill_file = _first_file(path.parent, _SKILL_FILES)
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
