"""Moving many objects at once, with progress."""

import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from multiprocessing.pool import ThreadPool
from pathlib import Path
from typing import TypeVar

from rehear.files.bucket import Bucket
from rehear.files.urls import Url
from rehear.model.errors import InputError

Item = TypeVar("Item")
Moved = Callable[[int], None]
"""Takes a number of bytes that have just been moved."""
_AT_ONCE = 8


class _StoppedError(Exception):
    """Ends a transfer, as another has failed or the user has interrupted."""


def transfer_all(
    sizes: Mapping[Item, int], transfer: Callable[[Item, Moved], None], progress: Callable[[float], None]
) -> None:
    """Transfer some items, several at a time. The first failure stops the others, and is raised once they have."""
    total = max(sum(sizes.values()), 1)
    done = 0
    stopping = threading.Event()
    failures: list[Exception] = []

    def moved(size: int) -> None:
        nonlocal done
        done += size
        progress(done / total)
        if stopping.is_set():
            raise _StoppedError

    def attempt(item: Item) -> None:
        try:
            moved(0)
            transfer(item, moved)
        except (InputError, OSError, _StoppedError) as error:
            failures.append(error)
            stopping.set()

    # Unlike an executor's threads, these do not keep an interrupted program from ending.
    with ThreadPool(_AT_ONCE) as pool:
        try:
            pool.map(attempt, sizes, chunksize=1)
        finally:
            stopping.set()
    if failures:
        raise failures[0]


def upload(bucket: Bucket, path: Path, target: Url, progress: Callable[[float], None]) -> None:
    """Upload a file, or a folder to a prefix that holds nothing. If a folder fails, what got there is removed again."""
    if path.is_file():
        transfer_all({path: path.stat().st_size}, lambda file, moved: bucket.upload(file, target, moved), progress)
        return
    # A link that leads out of the folder must not carry another file into the bucket.
    files = [file for file in sorted(path.rglob("*")) if file.is_file() and file.resolve().is_relative_to(path)]
    begun: list[Url] = []

    def send(file: Path, moved: Moved) -> None:
        url = target / file.relative_to(path).as_posix()
        begun.append(url)
        bucket.upload(file, url, moved)

    try:
        transfer_all({file: file.stat().st_size for file in files}, send, progress)
    except (InputError, KeyboardInterrupt) as error:
        if _take_back(bucket, target, begun):
            raise
        cause = error.cause if isinstance(error, InputError) else "interrupted"
        raise InputError(target, f"{cause}. Some of the copy's files may be there; remove them") from None


def _take_back(bucket: Bucket, target: Url, begun: list[Url]) -> bool:
    """Remove those of some objects that exist. Returns False if that failed."""
    with suppress(InputError):
        there = {remote.url for remote in bucket.objects_under(target)}.intersection(begun)
        transfer_all(dict.fromkeys(there, 1), lambda url, _: bucket.remove(url), lambda _: None)
        return True
    return False
