"""Scratch space beside a file that is being written, and clearing away what killed processes left.

All the names of one space start alike. One is a lock file, which is made first and removed last. The system lets go of
the lock when its process ends in any way, so a space whose lock can be taken belongs to nobody.
"""

import os
import re
import secrets
import shutil
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

_PREFIX = ".rehear-partial-"
_SPACE = re.compile(rf"({re.escape(_PREFIX)}[0-9a-f]{{8}})(\.lock)?")
_SECONDS_A_DAY = 24 * 60 * 60


@contextmanager
def scratch_folder(parent: Path) -> Iterator[Path]:
    """Yield a new folder, which is removed afterwards with any of the `spares` beside it."""
    _clear_abandoned(parent)
    folder, lock = _claim(parent)
    try:
        folder.mkdir()
        yield folder
    finally:
        _remove(folder, lock)


def spares(folder: Path) -> tuple[Path, Path]:
    """Return two free names beside a scratch folder. A read-only folder can be renamed only within its parent."""
    return folder.with_name(f"{folder.name}.new"), folder.with_name(f"{folder.name}.old")


def _lock_path(folder: Path) -> Path:
    return folder.with_name(f"{folder.name}.lock")


def _claim(parent: Path) -> tuple[Path, BinaryIO]:
    """Return the name for a new scratch folder, and its lock."""
    while True:
        folder = parent / f"{_PREFIX}{secrets.token_hex(4)}"
        lock = _lock_path(folder).open("xb")
        # If the file system has no locks, nobody else can take this one either.
        with suppress(OSError):
            _take(lock, wait=True)
        if _lock_path(folder).exists():
            return folder, lock
        # Another process found the file before it was locked, and cleared it away.
        lock.close()


def _take(lock: BinaryIO, *, wait: bool) -> None:
    """Lock a file until it is closed, or raise `OSError`."""
    if sys.platform == "win32":
        import msvcrt

        msvcrt.locking(lock.fileno(), msvcrt.LK_LOCK if wait else msvcrt.LK_NBLCK, 1)
    else:
        import fcntl

        fcntl.flock(lock, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)


def _clear_abandoned(parent: Path) -> None:
    names = (_SPACE.fullmatch(path.name) for path in parent.glob(f"{_PREFIX}*"))
    for folder in {parent / name[1] for name in names if name}:
        with suppress(OSError):
            if _lock_path(folder).exists():
                with _lock_path(folder).open("rb+") as lock:
                    _take(lock, wait=False)
                    _remove(folder, lock)
            elif time.time() - folder.lstat().st_mtime > _SECONDS_A_DAY:
                # Version 0.3 and earlier took no lock, so only age shows that their process is gone.
                _remove_tree(folder)


def _remove(folder: Path, lock: BinaryIO) -> None:
    for path in (folder, *spares(folder)):
        _remove_tree(path)
    if sys.platform == "win32":
        # It cannot remove an open file. Elsewhere the lock is held to the last, which `_claim` relies on.
        lock.close()
    with lock, suppress(OSError):
        _lock_path(folder).unlink()


def _remove_tree(folder: Path) -> None:
    """Remove as much of a folder as may be removed, its read-only subfolders included. Links are not followed."""
    if folder.is_symlink() or not folder.is_dir():
        return
    for inner, _, _ in os.walk(folder):
        with suppress(OSError):
            Path(inner).chmod(stat.S_IRWXU)
    shutil.rmtree(folder, ignore_errors=True)
