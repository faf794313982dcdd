"""Finding the sources among the paths that someone gave."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from rehear.files.archive import is_zip
from rehear.files.folders import files_in
from rehear.files.text import os_errors
from rehear.formats.registry import FORMATS
from rehear.formats.source import Format, Source
from rehear.model.errors import InputError


class FoundSource(NamedTuple):
    """A source, and the format that it is in."""

    format: Format
    source: Source


@dataclass
class Discovery:
    """The sources among some paths."""

    found: list[FoundSource] = field(default_factory=list)
    skipped: dict[Path, str] = field(default_factory=dict)
    """Each file of a folder that is no source, and why."""


def discover(paths: list[Path], mapping: Mapping[str, str]) -> Discovery:
    """Find the sources among files and folders. A file in no known format is an error, unless it was in a folder."""
    discovery = Discovery()
    for path in paths:
        with os_errors(path):
            if path.is_dir():
                _search(path, mapping, discovery)
                continue
            # A zip is not looked at as text, which would load the encoding detector for nothing.
            if not path.stat().st_size or not (is_zip(path) or Source(path).start):
                raise InputError(path, "the file is empty")
        found = _recognise(path, mapping, searched=False)
        if found is None:
            names = ", ".join(source_format.name for source_format in FORMATS)
            raise InputError(path, f"the format is not known; rehear reads: {names}", "line 1")
        discovery.found.append(found)
    return discovery


def _recognise(path: Path, mapping: Mapping[str, str], *, searched: bool) -> FoundSource | None:
    """Return the source that a file is, or the folder that it is a part of."""
    source = Source(path, mapping)
    for source_format in FORMATS:
        if source_format.detect(source):
            folders = source_format.folders([path]) if source_format.folders else {}
            source_path = next(iter(folders), path)
            # A new Source, so that a thousand files' beginnings are not all kept.
            return FoundSource(source_format, Source(source_path, mapping, searched=searched))
    return None


def _search(folder: Path, mapping: Mapping[str, str], discovery: Discovery) -> None:
    """Add a folder's sources. Formats of many files take theirs first, and the rest are tried one by one."""
    files = list(files_in(folder, discovery.skipped))
    for source_format in FORMATS:
        if source_format.folders is None:
            continue
        for source_folder, members in source_format.folders(files).items():
            discovery.found.append(FoundSource(source_format, Source(source_folder, mapping, searched=True)))
            taken = set(members)
            files = [file for file in files if file not in taken]
    for file in files:
        if found := _recognise(file, mapping, searched=True):
            discovery.found.append(found)
        else:
            discovery.skipped[file] = "not a known format"
