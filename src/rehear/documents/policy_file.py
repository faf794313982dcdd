"""The policy file, and the suite and rules files that it names."""

from pathlib import Path

from pydantic import Field

from rehear.documents.rules_file import read_rules
from rehear.documents.suite_file import read_suite
from rehear.files import yaml_file
from rehear.model.base import Texts
from rehear.model.ledger import PolicySnapshot, now
from rehear.model.policy import Policy
from rehear.model.text import storable


class _PolicyFile(Policy):
    """A policy as it is written: it names the files whose content a `Policy` holds."""

    suite: str | None = None
    rules_files: Texts = Field(default=())


def read_policy(path: Path) -> PolicySnapshot:
    """Read a policy, with all that it refers to folded in, so that it means the same on any machine."""
    document = yaml_file.load(path)
    data = document.data
    if isinstance(data, dict):
        data = {key: value for key, value in data.items() if value is not None}
        # In the file `rules` names files, and in a `Policy` it holds the rules themselves.
        if isinstance(data.get("rules"), str | list):
            data["rules_files"] = data.pop("rules")
    policy_file = document.validate(_PolicyFile, data)
    fields = {name: value for name, value in policy_file if name in Policy.model_fields}
    rules = read_rules(path.parent, policy_file.rules_files)
    if policy_file.suite:
        suite = read_suite(path.parent / policy_file.suite)
        fields["cases"] = suite.expected_cases()
        fields["subject"] = suite.versions | policy_file.subject
        rules = suite.rule_texts | rules
    fields["rules"] = tuple(rules.items())
    return PolicySnapshot(time=now(), name=storable(path.name), text=document.text, policy=Policy(**fields))
