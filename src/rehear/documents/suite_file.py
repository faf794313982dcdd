"""Reading a suite: rehear's `cases.yaml`, or an Agent Skills `evals.json`."""

from collections.abc import Sequence
from pathlib import Path

from rehear.documents.evals_file import read_evals
from rehear.documents.rules_file import RulesFile, document_versions, read_rules, rules_files, skill_rules_files
from rehear.documents.skill_folder import read_skill_files
from rehear.documents.suite_problems import contradictions, omissions
from rehear.files import yaml_file
from rehear.files.json_data import as_text, read_json
from rehear.files.text import read_text
from rehear.model.errors import InputError
from rehear.model.rules import RULES_LABEL
from rehear.model.suite import LoadedSuite, Suite
from rehear.model.versions import SKILL_FILE_LIST, versions_of

_SUITE_FILES = ("cases.yaml", "evals.json", "evals/evals.json")


def read_suite(path: Path, *, playable: bool = False, more_rules: Sequence[RulesFile] = ()) -> LoadedSuite:
    """Load a suite from its file or its folder. If it must be `playable`, refuse what would waste a run too.

    The files in `more_rules` add to its rules, but not to its versions or to what the agent is shown.
    """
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
    citations = {citation for case in suite.cases for citation in case.labels.get(RULES_LABEL, ())}
    listed_files = rules_files(path.parent, suite.rules)
    problems = list(contradictions(suite))
    if playable:
        problems += omissions(suite, read_rules(listed_files, citations))
    if problems:
        steps, cause = problems[0]
        raise document.error(steps, cause) if document else InputError(path, cause)
    documents = _read_documents(suite, path.parent, listed_files)
    versions = _versions(suite, documents, suite.version if document else _stated_version(path))
    found_files = []
    if suite.skill and not document:
        skill_folder = (path.parent / suite.skill[0]).parent.resolve()
        found_files = skill_rules_files(skill_folder, ["SKILL.md", *skill_files], citations)
        versions |= _skill_versions(skill_files)
    rules = read_rules([*found_files, *listed_files, *more_rules], citations)
    return LoadedSuite(suite=suite, documents=documents, skill_files=skill_files, rule_texts=rules, versions=versions)


def _first_file(folder: Path, names: tuple[str, ...]) -> str | None:
    return next((name for name in names if (folder / name).is_file()), None)


def _read_documents(suite: Suite, folder: Path, rules: list[RulesFile]) -> dict[str, str]:
    """Return the text of the suite's skill and rules files, by name."""
    files = {name: folder / name for name in suite.skill} | {file.name: file.path for file in rules}
    return {name.removeprefix("../"): read_text(file).replace("\r\n", "\n") for name, file in files.items()}


def _stated_version(evals_file: Path) -> str:
    """Return the version that an `evals.json` gives itself, at its top or in its `metadata`."""
    data = read_json(evals_file)
    holders = [data, data.get("metadata")] if isinstance(data, dict) else []
    stated = [holder["version"] for holder in holders if isinstance(holder, dict) and "version" in holder]
    return as_text(stated[0]) if stated else ""


def _versions(suite: Suite, documents: dict[str, str], stated: str) -> dict[str, str]:
    """Return the version of each part of a suite, so that a result can say which ones it holds for."""
    cases = suite.model_dump(mode="json", exclude_defaults=True, include={"cases", "checks", "tools"})
    versions = versions_of("cases", cases, stated)
    if suite.instructions:
        versions |= versions_of("instructions", suite.instructions)
    for name, text in documents.items():
        versions |= document_versions(name, text)
    return versions


def _skill_versions(skill_files: dict[str, str]) -> dict[str, str]:
    """Return the version of each file that the agent may ask for, and of the list of them."""
    versions: dict[str, str] = {}
    for name, text in skill_files.items():
        versions |= document_versions(name, text)
    return versions | versions_of(SKILL_FILE_LIST, sorted(skill_files))
