"""Rules files: Markdown in which each listed line under a `##` heading is a rule."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from rehear.files.text import read_text
from rehear.model.errors import InputError

_ITEM = re.compile(r" ?(?:[-*+]|\d+[.)])\s+(\S.*)")
_SECTION = re.compile(r"#{2,6}\s+(\d+(?:\.\d+)*)\.?\s+(\S.*)")


def rules_files(folder: Path, names: Iterable[str]) -> dict[str, Path]:
    """Each file by the name that cases use: its path from a named folder, or else as it was written."""
    found: dict[str, Path] = {}
    for name in names:
        path = folder / name
        if path.is_dir():
            found |= {file.relative_to(path).as_posix(): file for file in sorted(path.rglob("*.md"))}
        else:
            found[name] = path
    return found


def read_rules(folder: Path, names: Iterable[str]) -> dict[str, str]:
    rules: dict[str, str] = {}
    for name, path in rules_files(folder, names).items():
        found = dict(_rules(name, read_text(path, 16 * 2**20)))
        if not found:
            raise InputError(path, "it holds no rules: they are listed lines under a ## heading, or numbered sections")
        rules |= found
    return rules


def _rules(file: str, text: str) -> Iterator[tuple[str, str]]:
    """`fr/country.md: What you may say, 2` for a listed line; `AIP 9.2` for a numbered section of `aip.md`."""
    lines = re.sub(r"^```.*?^```", "", text, flags=re.DOTALL | re.MULTILINE).splitlines()
    sections = {found[1]: found[2] for line in lines if (found := _SECTION.fullmatch(line.rstrip()))}
    if any("." in number for number in sections):
        for number, title in sections.items():
            if not any(other.startswith(f"{number}.") for other in sections):
                yield f"{Path(file).stem.upper()} {number}", title
        return
    heading, number = None, 0
    for line in lines:
        if line.startswith(("# ", "## ")):
            heading, number = line[3:].strip().rstrip("#").strip() if line.startswith("## ") else None, 0
        elif heading and (item := _ITEM.fullmatch(line.rstrip())):
            number += 1
            yield f"{file}: {heading}, {number}", item[1]
