"""The files of an Agent Skill that the agent under test may read."""

from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path

from rehear.files.limits import LARGEST_HAND_WRITTEN
from rehear.files.text import os_errors, read_text
from rehear.model.suite import Suite

_WITHHELD = (
    ".*",
    "evals",
    "evals.json",
    "cases.yaml",
    "policy.yaml",
    "*-workspace",
    "iteration-[0-9]*",
    "node_modules",
    "__pycache__",
)
"""Names of files and folders that hold the tests, earlier results, secrets, or nothing that the author wrote."""
_TEXT_SUFFIXES = frozenset(
    [
        ".md",
        ".mdx",
        ".txt",
        ".rst",
        ".json",
        ".yaml",
        ".yml",
        ".toml",
        ".xml",
        ".html",
        ".css",
        ".csv",
        ".tsv",
        ".sql",
        ".py",
        ".js",
        ".mjs",
        ".ts",
        ".sh",
    ]
)


def read_skill_files(evals_file: Path, suite: Suite) -> dict[str, str]:
    """Return the text of a skill's files besides SKILL.md, by their paths from its folder."""
    if not suite.skill:
        return {}
    folder = (evals_file.parent / suite.skill[0]).parent.resolve()
    shown_otherwise_or_never = {folder / "SKILL.md", evals_file.resolve()}
    return {
        path.relative_to(folder).as_posix(): read_text(path, LARGEST_HAND_WRITTEN).replace("\r\n", "\n")
        for path in _files_under(folder)
        if path.suffix.lower() in _TEXT_SUFFIXES and path not in shown_otherwise_or_never
    }


def _files_under(folder: Path) -> Iterator[Path]:
    """Yield the files that are not withheld, in order. A link is passed over, as it could lead anywhere."""
    with os_errors(folder):
        paths = sorted(folder.iterdir())
    for path in paths:
        if path.is_symlink() or any(fnmatch(path.name.lower(), pattern) for pattern in _WITHHELD):
            continue
        if path.is_dir():
            yield from _files_under(path)
        elif path.is_file():
            yield path
