"""Telling a workspace's iterations, cases, arms and repeats from the paths of its grading files.

The usual layout is `iteration-N/<case>/<arm>/[run-N/]grading.json`. Real workspaces also swap the case and the arm,
drop the arm or the `iteration-N`, or are flat, with these parts in the file's name: `eval-1-with_skill-grading.json`.
"""

import hashlib
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from rehear.files.folders import files_in
from rehear.files.text import os_errors
from rehear.formats.source import Source

OUTPUT_FOLDERS = ("outputs", "output")

# grading.json, eval-1-grading.json, grading-eval-1.json, grading_with_skill.json; but not grading_schema.json
_GRADING_FILE = re.compile(
    r"(?:(?P<before>.+)[-_.])?grading(?:[-_.](?P<after>(?:eval|run|with|without)\b.*|with(?:out)?_.*))?\.json",
    re.IGNORECASE,
)
# iteration-1, iter2, round_3-retry
_ITERATION = re.compile(r"(?:iteration|iter|round)[-_]?\d+.*", re.IGNORECASE)
# eval-1, case2, test_3-refund, eval-refund
_CASE = re.compile(r"(?:eval|case|test)[-_]?\d+.*|eval[-_].+", re.IGNORECASE)
_NUMBERED_EVAL = re.compile(r"eval[-_]?\d")
# with_skill, no-skills, old_skill_v2, baseline
_ARM = re.compile(
    r"(?:with|without|no|old|new)[-_]?skills?(?:[-_]v?\d+)?|baseline|control|treatment|candidate", re.IGNORECASE
)
# run-2, trial3, attempt_1
_REPEAT = re.compile(r"(?:run|trial|repeat|rep|attempt)[-_]?(?P<number>\d{1,6})", re.IGNORECASE)
# Splits eval-1-with_skill-run-2 into eval-1, with_skill and run-2, with empty strings between.
_ARM_OR_REPEAT_IN_NAME = re.compile(rf"[-_.]?({_ARM.pattern}|run[-_]?\d+$)[-_.]?", re.IGNORECASE)

_LEVELS_TO_ITERATION = 5
"""How many folders above a grading file may be the one named as its iteration."""
_LEVELS_TO_SUITE = 4
"""In how many folders, from an iteration's upwards, its suite is looked for."""
_SUITE_FILES = ("evals.json", "evals/evals.json")


@dataclass(frozen=True)
class Attempt:
    """Where the files of one attempt at a case are. An attempt is known by its grading file, and becomes a trial."""

    grading_path: Path
    arm: str
    """Such as `with_skill`, or "" in a workspace with no arms."""
    case: str
    repeat: int
    folder: Path
    file_prefix: str
    """What the names of its files start with in a flat layout, where attempts share a folder. Otherwise ""."""


def detect(source: Source) -> bool:
    """Whether a file is named like a grading file. Its content is not looked at."""
    return is_grading_file(source.path)


def digest(source: Source) -> str:
    """Return a hash of an iteration's name, and of the name and content of every file in it."""
    total = hashlib.sha256(os.fsencode(source.path.name))
    with os_errors(source.path):
        for file in files_in(source.path, skipped={}):
            total.update(os.fsencode(file.relative_to(source.path)))
            with file.open("rb") as content:
                total.update(hashlib.file_digest(content, "sha256").digest())
    return total.hexdigest()


def is_grading_file(path: Path) -> bool:
    """Whether a file is named like a grading file. Among the agent's outputs, only `grading.json` itself is one."""
    if not _GRADING_FILE.fullmatch(path.name):
        return False
    is_among_outputs = any(part in OUTPUT_FOLDERS for part in path.parts[-3:])
    return path.name.lower() == "grading.json" or not is_among_outputs


def is_arm(name: str) -> bool:
    """Whether a name is one of those that people usually give an arm."""
    return bool(_ARM.fullmatch(name))


def is_repeat(name: str) -> bool:
    """Whether a name is that of a repeat's folder, such as `run-2`."""
    return bool(_REPEAT.fullmatch(name))


def attempt_folder(file: Path) -> Path:
    """Return the folder of the attempt that a file would belong to: its own, or the one above `outputs/`."""
    return file.parent.parent if file.parent.name in OUTPUT_FOLDERS else file.parent


def files_by_iteration(files: list[Path]) -> dict[Path, list[Path]]:
    """Return each iteration's folder among some files, with the files that it accounts for.

    An `evals.json` outside every iteration goes to the first, so that it is not reported as a file of no known format.
    """
    iterations: dict[Path, list[Path]] = {_iteration_folder(file): [] for file in files if is_grading_file(file)}
    if not iterations:
        return {}
    first_iteration = next(iter(iterations))
    for file in files:
        iteration = next((folder for folder in _folders_above(file) if folder in iterations), None)
        if iteration is not None:
            iterations[iteration].append(file)
        elif file.name == "evals.json":
            iterations[first_iteration].append(file)
    return iterations


def _folders_above(file: Path) -> list[Path]:
    """Return the absolute folders that hold a file, the nearest first."""
    return list(Path(os.path.abspath(file)).parents)  # noqa: PTH100 - resolving links would move the file


def _file_prefix(grading_path: Path) -> str:
    """Return what a grading file's name says besides "grading", such as `eval-1`, or ""."""
    match = _GRADING_FILE.fullmatch(grading_path.name)
    if match is None:
        return ""
    return match["before"] or match["after"] or ""


def _iteration_folder(grading_path: Path) -> Path:
    """Return the iteration that a grading file belongs to: a folder named as one, or else the one above the cases."""
    folders = _folders_above(grading_path)
    for folder in folders[:_LEVELS_TO_ITERATION]:
        if _ITERATION.fullmatch(folder.name):
            return folder
    candidates = [folder for folder in folders if not _is_part_of_case(folder.name)]
    is_case_in_file_name = bool(_CASE.fullmatch(_file_prefix(grading_path)))
    if is_case_in_file_name or len(candidates) == 1:
        return candidates[0]
    # The nearest folder is the case, unless it is an arm with an unusual name, as in `eval-1/haiku/`.
    nearest, parent = candidates[:2]
    if not _CASE.fullmatch(nearest.name) and _is_surely_case(parent) and len(candidates) > 2:
        return candidates[2]
    return parent


def _is_part_of_case(folder_name: str) -> bool:
    """Whether a folder is a repeat, an arm or the outputs, and so neither a case nor an iteration."""
    return is_repeat(folder_name) or is_arm(folder_name) or folder_name in OUTPUT_FOLDERS


def _is_surely_case(folder: Path) -> bool:
    return bool(_NUMBERED_EVAL.match(folder.name)) or (folder / "eval_metadata.json").is_file()


def find_attempts(iteration: Path, files: list[Path]) -> list[Attempt]:
    """Return an attempt for each grading file of an iteration, leaving out those of iterations nested in it."""
    grading_paths = [file for file in files if is_grading_file(file) and _iteration_folder(file) == iteration]
    return [attempt_at(iteration, grading_path) for grading_path in grading_paths]


def attempt_at(iteration: Path, grading_path: Path) -> Attempt:
    """Sort the parts of a grading file's path and name into a repeat, a case and, from all the rest, an arm."""
    prefix = _file_prefix(grading_path)
    folder_names = grading_path.relative_to(iteration).parts[:-1]
    repeat = 1
    names = []
    for part in (*folder_names, *_ARM_OR_REPEAT_IN_NAME.split(prefix)):
        if repeat_match := _REPEAT.fullmatch(part):
            repeat = int(repeat_match["number"])
        elif part and part not in OUTPUT_FOLDERS:
            names.append(part)
    case = _case_among(names, is_flat=bool(prefix)) if names else iteration.name
    return Attempt(
        grading_path=grading_path,
        arm="/".join(name for name in names if name != case),
        case=case,
        repeat=repeat,
        folder=attempt_folder(grading_path),
        file_prefix=prefix,
    )


def _case_among(names: list[str], *, is_flat: bool) -> str:
    """Return the first name that looks like a case. Failing that, take the first, or in a flat layout the last."""
    candidates = [name for name in names if not is_arm(name)] or names
    for name in candidates:
        if _CASE.fullmatch(name):
            return name
    return candidates[-1] if is_flat else candidates[0]


def suite_file(iteration: Path) -> Path | None:
    """Return the `evals.json` that an iteration was run from, if it can be found."""
    return next((path for path in suite_places(iteration) if path.is_file() and not path.is_symlink()), None)


def suite_places(iteration: Path) -> Iterator[Path]:
    """Yield where an iteration's suite may be, the likeliest first.

    It is in or above the iteration, or in the skill that the workspace is named after: `sales` for `sales-workspace`.
    """
    for folder in (iteration, *iteration.parents)[:_LEVELS_TO_SUITE]:
        skill_name = re.sub(r"[-_]workspace$", "", folder.name)
        skill_folder = folder.with_name(skill_name) if folder.name else folder
        yield from (root / name for root in (folder, skill_folder) for name in _SUITE_FILES)
