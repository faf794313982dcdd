"""Listing the files in a folder that may hold results."""

import os
from collections.abc import Iterator
from pathlib import Path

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


def _is_ours(name: str) -> bool:
    """Tell whether a name is that of a backup or a half-written file that rehear left."""
    return BACKUP in name or name.startswith(".rehear-")
