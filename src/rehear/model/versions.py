"""The keys under which a run's subject and a policy's hold versions, and which of them can be compared.

A part of a suite, or a file, has a short digest under its name. If it states a version, that is under `NAME version`.
"""

import re
from collections.abc import Mapping
from typing import Any

from rehear.model.identity import content_id

SKILL_FILE_LIST = "skill file list"
"""The key for the digest of the names of a skill's files, which changes when one is added or removed."""
POLICY_RULES = "rules "
"""What comes before the name of a rules file that a policy names. Unlike a suite's, no agent is shown it."""
_STATED = " version"
_DIGEST_LENGTH = 12
_DIGEST = re.compile(f"[0-9a-f]{{{_DIGEST_LENGTH}}}")
_IN_EVERY_RUN_OF_A_SKILL = ("cases", "instructions", "SKILL.md")

TOOLS_PLAYED_BY = "tools played by"
"""The key of a subject that names the model that made up the results of the agent's tools."""


def versions_of(name: str, content: Any, stated: str = "") -> dict[str, str]:
    """Return a subject's entries for one file or one part of a suite."""
    digest = {name: content_id(content)[:_DIGEST_LENGTH]}
    return digest | {name + _STATED: stated} if stated else digest


def digests(subject: Mapping[str, str]) -> dict[str, str]:
    """Return the entries that are digests."""
    return {key: value for key, value in subject.items() if _DIGEST.fullmatch(value)}


def file_versions(subject: Mapping[str, str]) -> dict[str, str]:
    """Return the digests, and the stated versions that go with them."""
    names = digests(subject)
    return {key: value for key, value in subject.items() if key.removesuffix(_STATED) in names}


def rules_versions(subject: Mapping[str, str]) -> dict[str, str]:
    """Return the entries for the rules files that a policy names."""
    return {key: value for key, value in file_versions(subject).items() if key.startswith(POLICY_RULES)}


def comparable(current: Mapping[str, str], tested: Mapping[str, str]) -> dict[str, str]:
    """Return the current versions, without those that a run lacks only because nothing recorded them.

    Runs of rehear 0.3 and earlier, and imported ones, hold no stated versions, and no digests of a policy's rules or
    of a skill's files besides SKILL.md. No policy of those releases holds them either, so its results are unaffected.
    """
    names = digests(current)
    lacks_skill_files = SKILL_FILE_LIST in names and SKILL_FILE_LIST not in tested

    def may_be_lacking(key: str) -> bool:
        if key not in names:
            return key.removesuffix(_STATED) in names
        return key.startswith(POLICY_RULES) or (lacks_skill_files and key not in _IN_EVERY_RUN_OF_A_SKILL)

    return {key: value for key, value in current.items() if key in tested or not may_be_lacking(key)}
