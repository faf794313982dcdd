"""Finding the sources among the paths that someone gave."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from rehear.files.folders import files_in
from rehear.files.text import os_errors
from rehear.formats.registry import FORMATS
from rehear.formats.source import Format, Source
from rehear.model.errors import InputError


class FoundSource(NamedTuple):
    format: Format
    source: Source


@dataclass
class Discovery:
    found: list[FoundSource] = field(default_factory=list)
    skipped: dict[Path, str] = field(default_factory=dict)


def discover(paths: list[Path], mapping: Mapping[str, str]) -> Discovery:
    discovery = Discovery()
    for path in paths:
        with os_errors(path):
            if path.is_dir():
                _search(path, mapping, discovery)
                continue
            if not path.stat().st_size or not Source(path).start:
                raise InputError(path, "the file is empty")
        found = _recognise(path, mapping, searched=False)
        if found is None:
            known = ", ".join(format.name for format in FORMATS)
            raise InputError(path, f"the format is not known; rehear reads: {known}", "line 1")
        discovery.found.append(found)
    return discovery


def _recognise(path: Path, mapping: Mapping[str, str], searched: bool) -> FoundSource | None:
    source = Source(path, mapping)
    for format in FORMATS:
        if format.detect(source):
            homes = list(format.folders([path])) if format.folders else []
            # A new Source, so that a thousand files' beginnings are not all kept.
            return FoundSource(format, Source(homes[0] if homes else path, mapping, searched=searched))
    return None


def _search(folder: Path, mapping: Mapping[str, str], discovery: Discovery) -> None:
    files = list(files_in(folder, discovery.skipped))
    for format in FORMATS:
        for home, members in format.folders(files).items() if format.folders else ():
            discovery.found.append(FoundSource(format, Source(home, mapping, searched=True)))
            taken = set(members)
            files = [file for file in files if file not in taken]
    for file in files:
        if found := _recognise(file, mapping, searched=True):
            discovery.found.append(found)
        else:
            discovery.skipped[file] = "not a known format"
