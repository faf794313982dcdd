"""Sending a file to the disk while it is still being written, so that a large commit has little left to wait for."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Event, Thread

from rehear.model.errors import StoreError

_SECONDS_BETWEEN = 0.2


@contextmanager
def syncing(path: Path) -> Iterator[None]:
    """Sync a file now and then during a block. No lock may be held on it, as closing a file drops those."""
    is_over = Event()
    failures: list[OSError] = []

    def keep_syncing() -> None:
        try:
            while not is_over.wait(_SECONDS_BETWEEN):
                # Where it cannot be opened, the commit does all the work.
                if os.access(path, os.W_OK):
                    with path.open("r+b") as file:
                        os.fsync(file)
        except OSError as error:
            failures.append(error)

    thread = Thread(target=keep_syncing, daemon=True)
    thread.start()
    try:
        yield
    finally:
        is_over.set()
        thread.join()
    # Some systems tell of a failed write only once, so the commit might not hear of it.
    if failures:
        raise StoreError(f"{path}: the disk refused a write; it may be full. Nothing was written.") from failures[0]
