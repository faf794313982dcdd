"""The files of an Agent Skill that the agent under test may read."""

from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from rehear.files.limits import LARGEST_HAND_WRITTEN
from rehear.files.text import os_errors, read_text
from rehear.model.errors import InputError
from rehear.model.suite import Case, Suite

_NEVER_SHOWN = (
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
_PROSE = {".md", ".mdx", ".txt", ".rst", ".html", ".css", ".tex"}
_DATA = {".json", ".yaml", ".yml", ".toml", ".xml", ".xsd", ".csv", ".tsv"}
SCRIPTS = {".py", ".js", ".mjs", ".ts", ".sh", ".rb", ".r", ".sql"}
"""Files go by their endings, so that a key or a log that lies in the folder is never sent to a model."""
_SHORTEST_ANSWER = 20
"""A shorter assertion, such as "Is brief.", could be in any file."""


class SkillFolder(NamedTuple):
    """A skill's files besides SKILL.md and its tests, by their paths from its folder."""

    readable: dict[str, str]
    """The text of each file that the agent may read."""
    left_out: dict[str, str]
    """Why it may not read each of the others."""


def read_skill_files(evals_file: Path, suite: Suite) -> dict[str, str]:
    """Return the text of each file, besides SKILL.md, that the agent may read."""
    return read_skill_folder(evals_file, suite).readable


def read_skill_folder(evals_file: Path, suite: Suite) -> SkillFolder:
    """Sort the files of the skill that some evals test into those that the agent may read and the rest."""
    found = SkillFolder({}, {})
    if not suite.skill:
        return found
    folder = (evals_file.parent / suite.skill[0]).parent.resolve()
    evals_folder = evals_file.parent.resolve()
    for path in _files_under(folder, passing_over={folder / "SKILL.md", evals_folder, evals_folder / evals_file.name}):
        name = path.relative_to(folder).as_posix()
        try:
            found.readable[name] = _text_for_the_agent(path, suite)
        except _WithheldError as cause:
            found.left_out[name] = str(cause)
    return found


class _WithheldError(Exception):
    """Says why the agent may not read a file."""


def _files_under(folder: Path, passing_over: set[Path]) -> Iterator[Path]:
    """Yield files and links in order. No link is followed."""
    with os_errors(folder):
        paths = sorted(folder.iterdir())
    for path in paths:
        if path in passing_over or any(fnmatch(path.name.lower(), pattern) for pattern in _NEVER_SHOWN):
            continue
        if path.is_symlink() or path.is_file():
            yield path
        elif path.is_dir():
            yield from _files_under(path, passing_over)


def _text_for_the_agent(path: Path, suite: Suite) -> str:
    if path.is_symlink():
        raise _WithheldError("a link")
    if path.suffix.lower() not in _PROSE | _DATA | SCRIPTS:
        raise _WithheldError("not a known kind of text file")
    try:
        text = read_text(path, LARGEST_HAND_WRITTEN).replace("\r\n", "\n")
    except InputError:
        raise _WithheldError("too large or unreadable") from None
    for case in suite.cases:
        if _gives_away(case, text):
            raise _WithheldError(f"it quotes the test {case.name}")
    return text


def _gives_away(case: Case, text: str) -> bool:
    """Return whether a text holds a case with one of its answers, as a report or a copy of the evals does.

    An assertion alone is not enough, as it may have been copied from one of the skill's rules.
    """
    answers = (case.setup, case.reference, *(check.question for check in case.checks))
    has_answer = any(len(answer) >= _SHORTEST_ANSWER and answer in text for answer in answers)
    return has_answer and (case.name in text or case.prompt in text)
