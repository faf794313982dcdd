"""Saving one of a trial's files where the reviewer asks."""

from contextlib import suppress
from pathlib import Path

from rehear.model.errors import InputError
from rehear.workspace.state.open_store import OpenStore


def save_new_file(store: OpenStore, path: Path, data: bytes) -> None:
    """Write a file. It is refused if the path is taken, or is one that the store uses."""
    try:
        store.refuse_to_overwrite(path)
        _write_new(path, data)
    except FileExistsError as error:
        raise InputError(path, "it exists already; choose another name") from error
    except OSError as error:
        raise InputError(path, f"it cannot be written: {error.strerror or error}") from error
    except (ValueError, RuntimeError) as error:
        # Python raises these for a path with a NUL in it, and for a loop of links.
        raise InputError(path, "it cannot be a file's name") from error


def _write_new(path: Path, data: bytes) -> None:
    # With "x" the system itself refuses a name that is taken, even by a link that leads nowhere.
    file = path.open("xb")
    try:
        with file:
            file.write(data)
    except OSError:
        with suppress(OSError):
            path.unlink()
        raise
