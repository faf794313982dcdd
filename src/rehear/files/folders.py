"""Reading text and JSON however they were saved, within limits, and writing files whole or not at all."""

import os
from collections.abc import Iterator
from pathlib import Path

_NEVER_RESULTS = {".git", ".hg", ".rehear", ".venv", "node_modules", "__pycache__"}
BACKUP = ".rehear-backup"


def files_in(folder: Path, skipped: dict[Path, str]) -> Iterator[Path]:
    """Regular files, in a fixed order. A link is followed only to a file within the folder."""
    root = folder.resolve()

    def unreadable(error: OSError) -> None:
        skipped[Path(error.filename)] = error.strerror or "it cannot be read"

    for parent, folders, names in os.walk(folder, onerror=unreadable):
        folders[:] = sorted(
            n for n in folders if n not in _NEVER_RESULTS and BACKUP not in n and not n.startswith(".rehear-")
        )
        for name in sorted([*folders, *names]):
            path = Path(parent, name)
            if path.is_symlink() and not Path(os.path.realpath(path)).is_relative_to(root):
                skipped[path] = "a link that leads out of the folder"
            elif path.is_file() and BACKUP not in name and not name.startswith(".rehear-"):
                yield path
