"""Rule coverage of a suite as it lies on disk, with no run and no store."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from rehear.documents.policy_file import read_policy
from rehear.documents.rules_file import RulesFile, rules_files
from rehear.documents.suite_file import read_suite
from rehear.files import yaml_file
from rehear.files.markdown_text import MARKDOWN_SUFFIXES
from rehear.model.errors import InputError
from rehear.model.policy import Policy
from rehear.model.rules import RULES_LABEL, tails
from rehear.scoring.reports.coverage import SuiteCoverage, suite_coverage


class Covered(NamedTuple):
    coverage: SuiteCoverage
    not_counted: list[str]
    """The Markdown files of a skill that were not taken for rules files."""


def coverage_at(path: Path, more_rules: Sequence[str]) -> Covered:
    """Return how a suite, or the suite that a policy names, covers its rules and those of some more files."""
    more_files = rules_files(Path(), more_rules)
    if _is_policy(path):
        policy = read_policy(path, more_files).policy
        skill_files: list[str] = []
    else:
        policy, skill_files = _as_policy(path, more_files)
    if not policy.cases:
        raise InputError(path, "it names no suite, so there are no cases. Add `suite:`, or give the suite itself")
    if not policy.rules:
        cites = any(case.labels.get(RULES_LABEL) for case in policy.cases)
        cause = "the rules that its cases cite were not found" if cites else "it has no rules, and no case cites any"
        raise InputError(path, f"{cause}. Name their files with --rules")
    coverage = suite_coverage(policy.rules, policy.cases)
    counted = {file.file for file in coverage.files}
    counted |= {tail for file in more_files for tail in tails(file.name) if tail in skill_files}
    return Covered(coverage, [name for name in skill_files if counted.isdisjoint(tails(name))])


def _is_policy(path: Path) -> bool:
    if not path.is_file() or path.suffix.lower() in (".json", *MARKDOWN_SUFFIXES):
        return False
    data = yaml_file.load(path).data
    return isinstance(data, dict) and "cases" not in data and "name" not in data


def _as_policy(path: Path, more_files: list[RulesFile]) -> tuple[Policy, list[str]]:
    """Return a suite's cases and rules as a policy would hold them, and the names of its skill's Markdown files."""
    loaded = read_suite(path.parent if path.name == "SKILL.md" else path, more_rules=more_files)
    markdown = [name for name in loaded.skill_files if name.lower().endswith(MARKDOWN_SUFFIXES)]
    return Policy(cases=loaded.expected_cases(), rules=tuple(loaded.rule_texts.items())), markdown
