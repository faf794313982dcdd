"""Writing a file or a folder whole, or not at all."""

import ctypes
import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rehear.model.errors import InputError

_HERE, _EXCHANGE = -100, 2


@contextmanager
def replacing(target: Path, keep: Callable[[], Path | None] = lambda: None) -> Iterator[Path]:
    """A scratch path with the target's name, which takes the target's place only if all goes well.

    `keep` is asked at the end where the old target should be kept. A folder is replaced only if it is kept.
    """
    if target.exists() and not (target.is_file() or target.is_dir()):
        raise InputError(target, "it is not a regular file")
    beside = target.with_name(f".rehear-partial-{secrets.token_hex(4)}")
    scratch = beside / target.name
    try:
        beside.mkdir()
        yield scratch
        backup = keep()
        if scratch.is_file():
            _replace_file(scratch, target, backup)
        elif backup:
            scratch.rename(backup)
            _exchange(backup, target, scratch)
        elif not target.exists() or not any(target.iterdir()):
            scratch.replace(target)
    except OSError as error:
        raise InputError(target, f"it cannot be written: {error.strerror or error}") from error
    finally:
        shutil.rmtree(beside, ignore_errors=True)


def _replace_file(scratch: Path, target: Path, backup: Path | None) -> None:
    with scratch.open("rb+") as file:
        os.fsync(file.fileno())
    if target.is_file():
        shutil.copymode(target, scratch)
    if backup:
        spare = scratch.with_name(f"{scratch.name}.old")
        shutil.copy2(target, spare)
        spare.replace(backup)
    scratch.replace(target)


def _exchange(first: Path, second: Path, spare: Path) -> None:
    """Swap two folders: in one step on Linux and macOS, and elsewhere by way of a spare name."""
    library, paths = ctypes.CDLL(None) if os.name == "posix" else None, (os.fsencode(first), os.fsencode(second))
    if (swap := getattr(library, "renameat2", None)) and swap(_HERE, paths[0], _HERE, paths[1], _EXCHANGE) == 0:
        return
    if (swap := getattr(library, "renamex_np", None)) and swap(*paths, _EXCHANGE) == 0:
        return
    first.rename(spare)
    second.rename(first)
    spare.rename(second)


def write_text(target: Path, text: str) -> None:
    with replacing(target) as scratch:
        scratch.write_bytes(text.encode())
