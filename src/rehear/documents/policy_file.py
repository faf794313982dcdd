"""The policy file, and the suite and rules files that it names."""

from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

from pydantic import Field

from rehear.documents.rules_file import RulesFile, document_versions, read_rules, rules_files
from rehear.documents.suite_file import read_suite
from rehear.files import yaml_file
from rehear.model.base import Texts
from rehear.model.ledger import PolicySnapshot, now
from rehear.model.policy import Policy
from rehear.model.text import storable
from rehear.model.versions import POLICY_RULES

_MAY_BE_BLANK = ("gates", "checks", "review", "subject", "rules", "baseline", "map", "name", "at_least", "at_most")
"""An empty section says nothing, and a gate without its baseline or its limit is undetermined."""


class _PolicyFile(Policy):
    """A policy as it is written: it names the files whose content a `Policy` holds."""

    suite: str | None = None
    rules_files: Texts = Field(default=())


def read_policy(path: Path, more_rules: Sequence[RulesFile] = ()) -> PolicySnapshot:
    """Read a policy, with all that it refers to folded in, so that it means the same on any machine."""
    document = yaml_file.load(path)
    data = document.data
    if isinstance(data, dict):
        data = {key: value for key, value in data.items() if value is not None}
        # In the file `rules` names files, and in a `Policy` it holds the rules themselves.
        if isinstance(data.get("rules"), str | list):
            data["rules_files"] = data.pop("rules")
    policy_file = document.validate(_PolicyFile, data)
    _refuse_blanks(document)
    _refuse_slips(document, policy_file)
    fields = {name: value for name, value in policy_file if name in Policy.model_fields}
    files = [*rules_files(path.parent, policy_file.rules_files), *more_rules]
    versions: dict[str, str] = {}
    if policy_file.suite:
        suite = read_suite(path.parent / policy_file.suite, more_rules=files)
        fields["cases"] = suite.expected_cases()
        versions |= suite.versions
        rules = suite.rule_texts
    else:
        rules = read_rules(files)
    for file in files:
        versions |= document_versions(POLICY_RULES + storable(file.name), file.text())
    fields["subject"] = versions | policy_file.subject
    fields["rules"] = tuple(rules.items())
    return PolicySnapshot(time=now(), name=storable(path.name), text=document.text, policy=Policy(**fields))


def _refuse_blanks(document: yaml_file.Document) -> None:
    """Raise if a setting such as `per:` is left blank, as it would silently count as not given."""
    for steps in document.blanks:
        if steps[-1] not in _MAY_BE_BLANK and not {"map", "subject", "at_least", "at_most"}.intersection(steps):
            raise document.error(steps, "it is empty; give it a value, or take it out")


def _refuse_slips(document: yaml_file.Document, policy: Policy) -> None:
    """Raise for a value that cannot be what was meant. `Policy` allows these, as stored policies may hold them."""
    for position, gate in enumerate(policy.gates):
        limits = gate.limits.values() if isinstance(gate.limits, dict) else [gate.limits]
        counts = [Fraction(limit) for limit in limits if limit and gate.measure == "fails"]
        if any(count < 0 or count.denominator != 1 for count in counts):
            cause = "fails are counted, so write a whole number; for a share, use the measure pass_share"
            raise document.error(("gates", position, "at_most"), cause)
    for name, rule in policy.checks.items():
        if rule.scale and rule.pass_at and rule.as_scale().passes(rule.pass_at) is None:
            raise document.error(("checks", name, "pass_at"), f"it is off the scale of {rule.as_scale().choices}")
        passing = document.data["checks"][name].get("passing")
        if isinstance(passing, str) and "," in passing:
            raise document.error(("checks", name, "passing"), f"write a list in brackets: [{passing}]")
