"""Making what was written outlast a power cut."""

import os
import sys
from contextlib import suppress
from pathlib import Path


def sync_open_file(descriptor: int) -> None:
    """Wait until an open file is on the disk itself. On macOS, `fsync` leaves it in the drive's cache."""
    os.fsync(descriptor)
    if sys.platform == "darwin":
        import fcntl

        # Network volumes refuse it.
        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)


def sync(path: Path) -> None:
    """Wait until a file, or a folder with all that it holds, is on the disk."""
    if not path.is_dir():
        with path.open("rb+") as file:
            sync_open_file(file.fileno())
        return
    # Windows syncs only a file that is open for writing, and no folder.
    flags = os.O_RDWR if sys.platform == "win32" else os.O_RDONLY
    for inner in path.rglob("*"):
        if not inner.is_symlink() and inner.is_file():
            with suppress(PermissionError), os.fdopen(os.open(inner, flags), "rb") as file:
                os.fsync(file.fileno())
    # This empties the drive's cache once for all of them.
    sync_names(path)


def sync_names(folder: Path) -> None:
    """Wait until the names in a folder are on the disk, where the system can do that."""
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            sync_open_file(descriptor)
        finally:
            os.close(descriptor)
