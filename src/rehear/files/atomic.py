"""Writing a file or a folder whole, or not at all."""

import ctypes
import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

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
    # Beside the target, as a rename is atomic only within one file system.
    scratch_folder = target.with_name(f".rehear-partial-{secrets.token_hex(4)}")
    scratch = scratch_folder / target.name
    try:
        scratch_folder.mkdir()
        yield scratch
        backup = keep()
        if scratch.is_file():
            _replace_file(scratch, target, backup)
        elif backup:
            scratch.rename(backup)
            _swap_folders(backup, target, spare=scratch)
        elif not target.exists() or not any(target.iterdir()):
            scratch.replace(target)
    except OSError as error:
        raise InputError(target, f"it cannot be written: {error.strerror or error}") from error
    finally:
        shutil.rmtree(scratch_folder, ignore_errors=True)


def _replace_file(scratch: Path, target: Path, backup: Path | None) -> None:
    with scratch.open("rb+") as file:
        os.fsync(file.fileno())
    if target.is_file():
        shutil.copymode(target, scratch)
    if backup:
        # Copied under another name first, so that a backup is never half written.
        spare = scratch.with_name(f"{scratch.name}.old")
        shutil.copy2(target, spare)
        spare.replace(backup)
    scratch.replace(target)


def _swap_folders(first: Path, second: Path, spare: Path) -> None:
    """Swap two folders: in one step where the system can, and elsewhere by way of a spare name."""
    if _swap_atomically(os.fsencode(first), os.fsencode(second)):
        return
    first.rename(spare)
    second.rename(first)
    spare.rename(second)


def _swap_atomically(first: bytes, second: bytes) -> bool:
    """Swap two paths with Linux's call or macOS's. Returns False if neither exists, or the file system refuses."""
    if os.name != "posix":
        return False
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
