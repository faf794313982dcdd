"""Finding the sources among the paths that someone gave. A format is slow to load, so none is until it is needed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from rehear.files.archive import is_zip
from rehear.files.folders import files_in
from rehear.files.text import named_encoding, os_errors, reading_as
from rehear.formats.plugins import installed, known_formats
from rehear.formats.source import Format, NotResultsError, Source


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
    notices: list[str] = field(default_factory=list)


def discover(paths: list[Path], mapping: Mapping[str, str]) -> Discovery:
    """Find the sources among files and folders. A file in no known format is an error, unless it was in a folder."""
    discovery = Discovery(notices=list(installed().problems))
    for path in paths:
        with os_errors(path):
            if path.is_dir():
                _search(path, mapping, discovery)
                continue
            # A zip is not looked at as text, which would load the encoding detector for nothing.
            if not path.stat().st_size or not (is_zip(path) or Source(path).start):
                raise NotResultsError(path, "the file is empty")
        found = _recognise(path, mapping, discovery, searched=False)
        if found is None:
            raise NotResultsError(path, f"the format is not known. {what_was_looked_for()}")
        # Two files that are named together may be parts of one folder.
        if all(found.source.path != other.source.path for other in discovery.found):
            discovery.found.append(found)
    return discovery


def what_was_looked_for() -> str:
    """Return the sentences that end the refusal of a file in no known format."""
    names = ", ".join(known.name.partition(" (")[0] for known in known_formats())
    advice = "Try saving it as CSV or JSON Lines, with a row for each answer and a column for its verdict"
    return " ".join([f"rehear looked for: {names}. {advice}.", *installed().problems])


def refusal(found: FoundSource, error: NotResultsError) -> NotResultsError:
    """Return the error for a named file that holds no results. If it was only tried as a table, it is unknown."""
    from rehear.formats import table
    from rehear.formats.table.mapping import AmbiguousError

    if found.format is not table.FORMAT or found.source.mapping or isinstance(error, AmbiguousError):
        return error
    return NotResultsError(found.source.path, f"{error.cause}. {what_was_looked_for()}", error.place)


def _recognise(path: Path, mapping: Mapping[str, str], discovery: Discovery, *, searched: bool) -> FoundSource | None:
    """Return the source that a file is, or the folder that it is a part of."""
    source = Source(path, mapping)
    # The store may remember the file's encoding, so a guess made only to recognise it is not announced.
    with reading_as(named_encoding(), quietly=True):
        source_format = next((known for known in known_formats() if known.detect(source)), None)
    if source_format is None:
        return None
    if mapping and not source_format.takes_mapping and not _is_never_a_table(source_format):
        from rehear.formats import table

        if _is_mapped_as_table(source):
            discovery.notices.append(f"{path} is read as a table. Without --map, it is read as {source_format.name}.")
            source_format = table.FORMAT
        elif not searched:
            discovery.notices.append(f"{path} is read as {source_format.name}, to which --map does not apply.")
    folders = source_format.folders([path]) if source_format.folders else {}
    # A new Source, so that a thousand files' beginnings are not all kept.
    return FoundSource(source_format, Source(next(iter(folders), path), mapping, searched=searched))


def _is_never_a_table(source_format: Format) -> bool:
    """Tell whether `--map` has never changed a format. A file in any other is a table to someone who maps it."""
    from rehear.formats import agent_skills, deepeval, inspect_log, promptfoo, published, run_file

    modules = (published, inspect_log, promptfoo, deepeval, agent_skills, run_file)
    return any(source_format == module.FORMAT for module in modules)


def _is_mapped_as_table(source: Source) -> bool:
    """Tell whether a mapping was made for a file, and not for another in the same import: it names a column of it."""
    from rehear.formats import table

    columns = [column.strip() for value in source.mapping.values() for column in value.split(",")]
    # A column in nested JSON is named by its path.
    keys = [column.rpartition(".")[2].lower() for column in columns]
    start = source.start.lower()
    is_named = any(f'"{key}":' in start or f"{key}," in start.partition("\n")[0] for key in keys if key)
    return is_named and table.FORMAT.detect(source)


def _search(folder: Path, mapping: Mapping[str, str], discovery: Discovery) -> None:
    """Add a folder's sources. Formats of many files take theirs first, and the rest are tried one by one."""
    files = list(files_in(folder, discovery.skipped))
    for source_format in known_formats():
        if source_format.folders is None:
            continue
        for source_folder, members in source_format.folders(files).items():
            discovery.found.append(FoundSource(source_format, Source(source_folder, mapping, searched=True)))
            taken = set(members)
            files = [file for file in files if file not in taken]
    for file in files:
        if found := _recognise(file, mapping, discovery, searched=True):
            discovery.found.append(found)
        else:
            discovery.skipped[file] = "not a known format"
