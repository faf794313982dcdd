"""Telling a file that is being made from one that has been lost.

SQLite takes a missing or an empty file for a new one. For a file that cannot be rebuilt, that would hide its loss. So
its maker first leaves a marker beside it, which is removed once the file has its tables. With no marker, it is lost.
"""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path


def _marker(path: Path) -> Path:
    return path.with_name(f"{path.name}.making")


def may_be_new(path: Path, later_files: Sequence[str]) -> bool:
    """Tell whether a file is being made, and begin that if neither it nor any that is made after it exists.

    Ask before reading the file. Another process may make it at any moment, so the order of the looks matters.
    """
    if not any(path.with_name(name).exists() for name in (*later_files, path.name)):
        begin(path)
        return True
    return _marker(path).exists()


def begin(path: Path) -> None:
    """Let a missing or empty file be made. If the folder cannot be written, opening the file will say so."""
    with suppress(OSError):
        _marker(path).touch()


def finish(path: Path) -> None:
    """Note that a file has its tables."""
    with suppress(OSError):
        _marker(path).unlink()
