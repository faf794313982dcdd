"""Suites: rehear's `cases.yaml`, or an Agent Skills `evals.json`."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rehear.documents.rules_file import read_rules, rules_files
from rehear.files import yaml_file
from rehear.files.json_data import as_text, read_json
from rehear.files.shape_errors import reading
from rehear.files.text import read_text
from rehear.files.yaml_file import Steps
from rehear.model.errors import InputError
from rehear.model.identity import content_id
from rehear.model.suite import Case, LoadedSuite, Suite, SuiteCheck
from rehear.model.text import numbered_apart, suggestion

EVAL_LABELS = ("country", "risk", "rules", "critical")


def read_suite(path: Path, *, playable: bool = False) -> LoadedSuite:
    """Load a suite. If it must be `playable`, refuse what would waste a run too."""
    if path.is_dir():
        names = ("cases.yaml", "evals.json", "evals/evals.json")
        path = next((path / name for name in names if (path / name).is_file()), path / names[0])
    if path.suffix == ".json":
        with reading(path):
            suite = _from_evals(read_json(path), path)
        document = None
    else:
        document = yaml_file.load(path)
        suite = document.validate(Suite)
    rules = read_rules(path.parent, suite.rules)
    for steps, cause in (*_mistakes(suite), *(_omissions(suite, rules) if playable else ())):
        raise document.error(steps, cause) if document else InputError(path, cause)
    files = {name: path.parent / name for name in suite.skill} | rules_files(path.parent, suite.rules)
    documents = {name.removeprefix("../"): read_text(file).replace("\r\n", "\n") for name, file in files.items()}
    cases = suite.model_dump(mode="json", exclude_defaults=True, include={"cases", "checks", "tools"})
    parts = {
        "cases": cases,
        **({"instructions": suite.instructions} if suite.instructions else {}),
        **documents,
    }
    versions = {name: content_id(part)[:12] for name, part in parts.items()}
    return LoadedSuite(suite=suite, documents=documents, rule_texts=rules, versions=versions)


def _mistakes(suite: Suite) -> Iterator[tuple[Steps, str]]:
    names = Counter(case.name for case in suite.cases)
    for at, case in enumerate(suite.cases):
        if names[case.name] > 1:
            yield ("cases", at), f"two cases are named {case.name!r}"
        if twice := [name for name, n in Counter(check.name for check in suite.checks_of(case)).items() if n > 1]:
            yield ("cases", at, "checks"), f"{case.name} has two checks named {twice[0]!r}"
    cases = {case.name: case for case in suite.cases}
    for at, canary in enumerate(suite.canaries):
        if canary.case not in cases or canary.name in cases:
            yield (
                ("canaries", at),
                "a canary has a name of its own, and `case` names one of the suite's cases",
            )
        elif strays := canary.known.keys() - {check.name for check in suite.checks_of(cases[canary.case])}:
            yield ("canaries", at, "known"), f"{canary.case} has no check {min(strays)!r}"


def _omissions(suite: Suite, rules: dict[str, str]) -> Iterator[tuple[Steps, str]]:
    twins = Counter(twin for case in suite.cases for twin in case.labels.get("twin", ()))
    for at, case in enumerate(suite.cases):
        for label in suite.require:
            if not case.labels.get(label):
                yield ("cases", at, "labels"), f"{case.name} has no {label}, which this suite requires"
        for rule in case.labels.get("rules", ()) if rules or "rules" in suite.require else ():
            if rule not in rules:
                yield (
                    ("cases", at, "labels", "rules"),
                    f"{case.name} names no existing rule: {rule!r}{suggestion(rule, rules)}",
                )
        for twin in case.labels.get("twin", ()):
            if twins[twin] < 2:
                yield (
                    ("cases", at, "labels", "twin"),
                    f"{case.name} is a twin without its half: no other case has twin {twin!r}",
                )
        calls = (call for check in suite.checks_of(case) for call in (check.called, check.before, check.never_called))
        for tool in (*(call.tool for call in calls if call), *case.results):
            if tool not in suite.tools:
                yield (
                    ("cases", at),
                    f"{case.name} names the unknown tool {tool!r}{suggestion(tool, suite.tools)}",
                )


def assertion_text(raw: Any) -> str:
    """What an assertion or its grading asks, under any of the keys that people use."""
    if not isinstance(raw, dict):
        return as_text(raw)
    keys = (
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
    return next((as_text(raw[key]) for key in keys if raw.get(key) not in (None, "")), "")


def eval_name(entry: dict[str, Any]) -> str:
    return as_text(entry.get("name")) or f"eval-{as_text(entry['id'])}"


def _from_evals(data: Any, path: Path) -> Suite:
    cases = []
    for entry in data["evals"] if isinstance(data, dict) else data:
        questions = [assertion_text(raw) for raw in entry.get("assertions") or entry.get("expectations") or ()]
        questions = questions or ["The answer matches the expected output."]
        attached = [
            f"\n\n<file name={name!r}>\n{_attachment(path, name)}\n</file>" for name in entry.get("files") or ()
        ]
        cases.append(
            Case(
                name=eval_name(entry),
                labels={key: entry[key] for key in EVAL_LABELS if key in entry},
                prompt=as_text(entry["prompt"]) + "".join(attached),
                setup=as_text(entry.get("setup")),
                reference=as_text(entry.get("expected_output")),
                checks=tuple(
                    SuiteCheck(name=name, question=text)
                    for name, text in zip(numbered_apart(questions), questions, strict=True)
                ),
            )
        )
    skill = [name for name in ("SKILL.md", "../SKILL.md") if (path.parent / name).is_file()][:1]
    name = as_text(data.get("skill_name")) if isinstance(data, dict) else ""
    return Suite(name=name or path.resolve().parent.name, skill=tuple(skill), cases=tuple(cases))


def _attachment(evals: Path, name: str) -> str:
    """An input file, which must lie within the skill: its text is sent to a model."""
    root = evals.resolve().parent
    skill = root.parent if root.name == "evals" else root
    for path in (root / name, skill / name):
        if path.is_file() and path.resolve().is_relative_to(skill):
            return read_text(path, 16 * 2**20)
    raise InputError(evals, f"the input file {name!r} is not in the skill's folder")
