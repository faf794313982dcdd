"""Listing the files in a folder that may hold results."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from rehear.files.text import os_errors

_NEVER_RESULTS = {".git", ".hg", ".rehear", ".venv", "node_modules", "__pycache__"}
BACKUP = ".rehear-backup"
"""What write-back adds to the name of the original that it keeps."""


def files_in(folder: Path, skipped: dict[Path, str]) -> Iterator[Path]:
    """Yield the regular files under a folder, in a fixed order, and add to `skipped` why any could not be reached.

    A link is followed only to a file within the folder.
    """
    root = folder.resolve()

    def note_unreadable(error: OSError) -> None:
        skipped[Path(error.filename)] = error.strerror or "it cannot be read"

    for parent, subfolders, file_names in os.walk(folder, onerror=note_unreadable):
        # Changed in place, which tells os.walk where to go next.
        subfolders[:] = sorted(name for name in subfolders if name not in _NEVER_RESULTS and not _is_ours(name))
        for name in sorted([*subfolders, *file_names]):
            path = Path(parent, name)
            # Unlike Path.resolve, realpath does not raise on a circle of links.
            if path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(root):
                skipped[path] = "a link that leads out of the folder"
            elif path.is_file() and not _is_ours(name):
                yield path


def is_searched(file: Path, folder: Path) -> bool:
    """Tell whether the names on the way to a file let a search of a folder find it."""
    names = file.relative_to(folder).parts
    return _NEVER_RESULTS.isdisjoint(names[:-1]) and not any(map(_is_ours, names))


def files_directly_in(folder: Path) -> list[Path]:
    """Return a folder's own files in a fixed order, without those of its subfolders and links that lead out of it."""
    with os_errors(folder):
        return sorted(file for file in folder.iterdir() if _is_own_file(file))


def by_folder(files: Iterable[Path]) -> dict[Path, list[Path]]:
    """Return some files by the folder for which `files_directly_in` lists them."""
    grouped = defaultdict(list)
    for file in filter(_is_own_file, files):
        grouped[file.parent].append(file)
    return grouped


def _is_own_file(file: Path) -> bool:
    leads_out = file.is_symlink() and not Path(os.path.realpath(file)).is_relative_to(file.parent.resolve())
    return not leads_out and not _is_ours(file.name) and file.is_file()


def _is_ours(name: str) -> bool:
    """Tell whether a name is that of a backup or a half-written file that rehear left."""
    return BACKUP in name or name.startswith(".rehear-")
