"""The formats that other packages add, by the entry point `rehear.formats`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cache
from importlib.metadata import entry_points
from itertools import chain
from pathlib import Path

from rehear.formats import registry
from rehear.formats.source import Format, Reviewed, Source
from rehear.model.errors import InputError, RehearError
from rehear.model.records import Run, Trial
from rehear.model.text import one_line

ENTRY_POINT_GROUP = "rehear.formats"
_LONGEST_CAUSE = 160


@dataclass
class Plugins:
    """The installed plug-ins."""

    formats: list[Format] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """A sentence on each one that cannot be used."""


@cache
def installed() -> Plugins:
    """Load the plug-ins, in the order of their names. A broken one is left out, so that it stops no other import."""
    plugins = Plugins()
    for entry_point in sorted(entry_points(group=ENTRY_POINT_GROUP), key=lambda entry_point: entry_point.name):
        try:
            plugins.formats.append(_checked(entry_point.load(), [*plugins.formats, *registry.formats()]))
        except Exception as error:  # noqa: BLE001 - other people's code may raise anything
            plugins.problems.append(f"The plug-in {entry_point.name} is not used: {_cause(error)}.")
    return plugins


def known_formats() -> Iterator[Format]:
    """Return every format in the order in which they are tried. Plug-ins go first, as a table is almost any file."""
    return chain(installed().formats, registry.formats())


def format_named(name: str) -> Format | None:
    return next((known for known in known_formats() if known.name == name), None)


def _checked(loaded: object, others: list[Format]) -> Format:
    """Return what an entry point gave as a format whose failures name it, or raise RehearError if it is none."""
    if not isinstance(loaded, Format):
        raise RehearError("its entry point is not a `Format`")
    if any(other.name == loaded.name for other in others):
        raise RehearError(f"there is already a format named {loaded.name!r}")

    def detect(source: Source) -> bool:
        with _blaming(loaded, source):
            return loaded.detect(source)

    def read(source: Source) -> Iterator[Run | Trial]:
        with _blaming(loaded, source):
            yield from loaded.read(source)

    def write(source: Source, target: Path, reviewed: Reviewed) -> None:
        with _blaming(loaded, source):
            if loaded.write:
                loaded.write(source, target, reviewed)

    return replace(loaded, detect=detect, read=read, write=write if loaded.write else None)


@contextmanager
def _blaming(plugin: Format, source: Source) -> Iterator[None]:
    """Turn a plug-in's crash into an error that names it, so that nobody takes it for a fault in rehear."""
    try:
        yield
    except RehearError:
        raise
    except Exception as error:
        raise InputError(source.path, f"the plug-in {plugin.name} failed on it: {_cause(error)}") from error


def _cause(error: Exception) -> str:
    kind = "" if isinstance(error, RehearError) else f"{type(error).__name__}: "
    return one_line(f"{kind}{error}", _LONGEST_CAUSE)
