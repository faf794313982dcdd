"""Writing a file or a folder whole, or not at all."""

import ctypes
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from rehear.files.scratch import scratch_folder, spares
from rehear.files.syncing import sync, sync_names
from rehear.model.errors import InputError

# Constants of the C library: paths are relative to the current folder, and the two are to be swapped.
_AT_FDCWD = -100
_RENAME_EXCHANGE = 2
_RENAME_SWAP = 2


@contextmanager
def replacing(target: Path, keep: Callable[[], Path | None] = lambda: None) -> Iterator[Path]:
    """Yield a scratch path with the target's name, which takes the target's place only if all goes well.

    `keep` is asked at the end where the old target should be kept. A folder that holds anything is replaced only if
    it is kept.
    """
    if target.exists() and not (target.is_file() or target.is_dir()):
        raise InputError(target, "it is not a regular file")
    try:
        # Beside the target, as a rename is atomic only within one file system.
        with scratch_folder(target.parent) as folder:
            scratch = folder / target.name
            yield scratch
            sync(scratch)
            backup = keep()
            if scratch.is_file():
                _replace_file(scratch, target, backup)
            elif backup:
                _replace_folder(scratch, target, backup)
            elif not target.exists() or not any(target.iterdir()):
                scratch.replace(target)
            sync_names(target.parent)
    except OSError as error:
        raise InputError(target, f"it cannot be written: {error.strerror or error}") from error


def _replace_file(scratch: Path, target: Path, backup: Path | None) -> None:
    if target.is_file():
        shutil.copymode(target, scratch)
    if backup:
        # Copied under another name first, so that a backup is never half written.
        spare = scratch.with_name(f"{scratch.name}.old")
        shutil.copyfile(target, spare)
        sync(spare)
        shutil.copystat(target, spare)
        spare.replace(backup)
        sync_names(backup.parent)
    scratch.replace(target)


def _replace_folder(scratch: Path, target: Path, backup: Path) -> None:
    """Replace a folder. At every step, whatever has the backup's name is the whole original."""
    new, old = spares(scratch.parent)
    scratch.rename(new)
    # A swap leaves the original in scratch space, which is cleared after a kill. So a copy is the backup till then.
    shutil.copytree(target, old, symlinks=True)
    sync(old)
    old.rename(backup)
    sync_names(backup.parent)
    if _swap_atomically(new, target):
        # The original makes a better backup than its copy: it has its owners and hard links.
        _swap_atomically(new, backup)
        return
    backup.rename(old)
    try:
        target.rename(backup)
        new.rename(target)
    finally:
        if not target.exists():
            backup.rename(target)


def _swap_atomically(first_path: Path, second_path: Path) -> bool:
    """Swap two paths with Linux's call or macOS's. Returns False if neither exists, or the file system refuses."""
    if os.name != "posix":
        return False
    first, second = os.fsencode(first_path), os.fsencode(second_path)
    libc = ctypes.CDLL(None)
    # Naming a function that the library lacks raises AttributeError.
    with suppress(AttributeError):
        if libc.renameat2(_AT_FDCWD, first, _AT_FDCWD, second, _RENAME_EXCHANGE) == 0:
            return True
    with suppress(AttributeError):
        if libc.renamex_np(first, second, _RENAME_SWAP) == 0:
            return True
    return False


def write_text(target: Path, text: str) -> None:
    """Write a UTF-8 file whole, or not at all."""
    with replacing(target) as scratch:
        scratch.write_bytes(text.encode())
