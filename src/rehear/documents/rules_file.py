"""Rules files: Markdown in which each numbered section, or else each listed line under a `##` heading, is a rule."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from rehear.files.limits import LARGEST_HAND_WRITTEN
from rehear.files.text import read_text
from rehear.model.errors import InputError

_CODE_BLOCK = re.compile(r"^```.*?^```", re.DOTALL | re.MULTILINE)
_LISTED_LINE = re.compile(r" ?(?:[-*+]|\d+[.)])\s+(?P<text>\S.*)")
"""A line of a bulleted or numbered list that is not nested: `- text` or `2. text`."""
_NUMBERED_HEADING = re.compile(r"#{2,6}\s+(?P<number>\d+(?:\.\d+)*)\.?\s+(?P<title>\S.*)")
"""A heading such as `### 9.2 Title`."""


def rules_files(folder: Path, names: Iterable[str]) -> dict[str, Path]:
    """Return each rules file by the name that cases use: its path from a named folder, or else as it was written."""
    files: dict[str, Path] = {}
    for name in names:
        path = folder / name
        if path.is_dir():
            files |= {file.relative_to(path).as_posix(): file for file in sorted(path.rglob("*.md"))}
        else:
            files[name] = path
    return files


def read_rules(folder: Path, names: Iterable[str]) -> dict[str, str]:
    """Return the text of every rule in some files and folders, by the rule's name."""
    rules: dict[str, str] = {}
    for name, path in rules_files(folder, names).items():
        file_rules = _rules_in(name, read_text(path, LARGEST_HAND_WRITTEN))
        if not file_rules:
            raise InputError(path, "it holds no rules: they are listed lines under a ## heading, or numbered sections")
        rules |= file_rules
    return rules


def _rules_in(file: str, text: str) -> dict[str, str]:
    """Return a file's rules. One with subsections such as 9.2 is a specification, whose lists are not rules."""
    lines = _CODE_BLOCK.sub("", text).splitlines()
    titles = {}
    for line in lines:
        if heading := _NUMBERED_HEADING.fullmatch(line.rstrip()):
            titles[heading["number"]] = heading["title"]
    if any("." in number for number in titles):
        return dict(_section_rules(file, titles))
    return dict(_listed_rules(file, lines))


def _section_rules(file: str, titles: dict[str, str]) -> Iterator[tuple[str, str]]:
    """Yield each section that has no subsections, named as in `AIP 9.2` for a section of `aip.md`."""
    for number, title in titles.items():
        if not any(other.startswith(f"{number}.") for other in titles):
            yield f"{Path(file).stem.upper()} {number}", title


def _listed_rules(file: str, lines: list[str]) -> Iterator[tuple[str, str]]:
    """Yield each listed line under a `##` heading, named as in `fr/country.md: What you may say, 2`."""
    heading = ""
    number = 0
    for line in lines:
        if line.startswith("# "):
            heading = ""
        elif line.startswith("## "):
            heading = line.removeprefix("## ").strip().rstrip("#").strip()
            number = 0
        elif heading and (listed := _LISTED_LINE.fullmatch(line.rstrip())):
            number += 1
            yield f"{file}: {heading}, {number}", listed["text"]
