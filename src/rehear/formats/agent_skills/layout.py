"""Reading a workspace's shape from its paths: `iteration-N/<case>/<arm>/[run-N/]grading.json` and its many variants."""

import hashlib
import os
import re
from dataclasses import dataclass
from pathlib import Path

from rehear.files.folders import files_in
from rehear.files.text import os_errors
from rehear.formats.source import Source

_GRADING = re.compile(
    r"(?:(?P<before>.+)[-_.])?grading(?:[-_.](?P<after>(?:eval|run|with|without)\b.*|with(?:out)?_.*))?\.json",
    re.IGNORECASE,
)
_REPEAT = re.compile(r"(?:run|trial|repeat|rep|attempt)[-_]?(\d{1,6})", re.IGNORECASE)
_ARM = r"(?:(?:with|without|no|old|new)[-_]?skills?(?:[-_]v?\d+)?|baseline|control|treatment|candidate)"
_ITERATION = re.compile(r"(?:iteration|iter|round)[-_]?\d+.*", re.IGNORECASE)
_CASE = re.compile(r"(?:eval|case|test)[-_]?\d+.*|eval[-_].+", re.IGNORECASE)
OUTPUTS = ("outputs", "output")
_SUITE_FILES = ("evals.json", "evals/evals.json")


def is_grading(path: Path) -> bool:
    return bool(_GRADING.fullmatch(path.name)) and (
        path.name.lower() == "grading.json" or not set(OUTPUTS) & set(path.parts[-3:])
    )


def is_arm(name: str) -> bool:
    return bool(re.fullmatch(_ARM, name, re.IGNORECASE))


def detect(source: Source) -> bool:
    return is_grading(source.path)


def _home(grading: Path) -> Path:
    """The folder that holds one sitting: an iteration, or whatever stands above the cases."""
    above = list(Path(os.path.abspath(grading)).parents)  # noqa: PTH100 - resolving links would move the file
    for folder in above[:5]:
        if _ITERATION.fullmatch(folder.name):
            return folder
    plain = [at for at, f in enumerate(above) if not (_REPEAT.fullmatch(f.name) or is_arm(f.name) or f.name in OUTPUTS)]
    found = _GRADING.fullmatch(grading.name)
    is_flat = bool(found and _CASE.fullmatch(found["before"] or found["after"] or ""))
    if is_flat or len(plain) < 2:
        return above[plain[0]]
    # An arm with a name of its own, under a folder that is plainly a case.
    under_case = not _CASE.fullmatch(above[plain[0]].name) and (
        re.match(r"eval[-_]?\d", above[plain[1]].name) or (above[plain[1]] / "eval_metadata.json").is_file()
    )
    return above[plain[2 if under_case and len(plain) > 2 else 1]]


def folders(files: list[Path]) -> dict[Path, list[Path]]:
    homes: dict[Path, list[Path]] = {_home(file): [] for file in files if is_grading(file)}
    for file in files if homes else ():
        home = next((folder for folder in Path(os.path.abspath(file)).parents if folder in homes), None)  # noqa: PTH100
        if home or file.name == "evals.json":
            homes[home or next(iter(homes))].append(file)
    return homes


@dataclass(frozen=True)
class Attempt:
    """One graded, or ungraded, attempt at a case."""

    grading: Path
    arm: str
    case: str
    repeat: int
    folder: Path
    prefix: str
    """What the names of its files start with, in a flat layout."""


def attempts(home: Path, files: list[Path]) -> list[Attempt]:
    graded = [file for file in files if is_grading(file) and _home(file) == home]
    return [_attempt(home, file) for file in graded]


def _attempt(home: Path, grading: Path) -> Attempt:
    found = _GRADING.fullmatch(grading.name)
    prefix = (found["before"] or found["after"] or "") if found else ""
    named = re.split(rf"[-_.]?({_ARM}|run[-_]?\d+$)[-_.]?", prefix, flags=re.IGNORECASE)
    parts = [part for part in (*grading.relative_to(home).parts[:-1], *named) if part and part not in OUTPUTS]
    repeats = [int(repeat[1]) for part in parts if (repeat := _REPEAT.fullmatch(part))]
    rest = [part for part in parts if not _REPEAT.fullmatch(part)]
    others = [part for part in rest if not is_arm(part)] or rest
    case = next(
        (part for part in others if _CASE.fullmatch(part)), others[-1 if prefix else 0] if others else home.name
    )
    folder = grading.parent.parent if grading.parent.name in OUTPUTS else grading.parent
    return Attempt(
        grading, "/".join(part for part in rest if part != case), case, repeats[-1] if repeats else 1, folder, prefix
    )


def suite_file(home: Path) -> Path | None:
    """The `evals.json` that a workspace belongs to: above it, or in the skill that it is named after."""
    for folder in (home, *home.parents)[:4]:
        skill = folder.with_name(re.sub(r"[-_]workspace$", "", folder.name)) if folder.name else folder
        for path in (root / name for root in (folder, skill) for name in _SUITE_FILES):
            if path.is_file() and not path.is_symlink():
                return path
    return None


def digest(source: Source) -> str:
    total = hashlib.sha256(os.fsencode(source.path.name))
    with os_errors(source.path):
        for file in files_in(source.path, {}):
            with file.open("rb") as content:
                total.update(
                    os.fsencode(file.relative_to(source.path)) + hashlib.file_digest(content, "sha256").digest()
                )
    return total.hexdigest()
