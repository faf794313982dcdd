"""Reading a suite: rehear's `cases.yaml`, or an Agent Skills `evals.json`."""

from pathlib import Path
from typing import Any

from rehear.documents.evals_file import read_evals
from rehear.documents.rules_file import read_rules, rules_files
from rehear.documents.skill_folder import read_skill_files
from rehear.documents.suite_problems import contradictions, omissions
from rehear.files import yaml_file
from rehear.files.text import read_text
from rehear.model.errors import InputError
from rehear.model.identity import content_id
from rehear.model.suite import LoadedSuite, Suite

_SUITE_FILES = ("cases.yaml", "evals.json", "evals/evals.json")
_VERSION_LENGTH = 12


def read_suite(path: Path, *, playable: bool = False) -> LoadedSuite:
    """Load a suite from its file or its folder. If it must be `playable`, refuse what would waste a run too."""
    if path.is_dir():
        path = path / (_first_file(path, _SUITE_FILES) or _SUITE_FILES[0])
    if path.suffix == ".json":
        document = None
        suite = read_evals(path)
        skill_files = read_skill_files(path, suite)
    else:
        document = yaml_file.load(path)
        suite = document.validate(Suite)
        skill_files = {}
    rules = read_rules(path.parent, suite.rules)
    problems = list(contradictions(suite))
    if playable:
        problems += omissions(suite, rules)
    if problems:
        steps, cause = problems[0]
        raise document.error(steps, cause) if document else InputError(path, cause)
    documents = _read_documents(suite, path.parent)
    versions = _versions(suite, documents)
    return LoadedSuite(suite=suite, documents=documents, skill_files=skill_files, rule_texts=rules, versions=versions)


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
