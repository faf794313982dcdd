"""The local copy of some of a bucket's objects, laid out as files so that any reader can read them."""

import json
import os
import secrets
import shutil
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from rehear.files.bucket import Bucket, DeniedError, NotFoundError, RemoteObject
from rehear.files.limits import MEGABYTE
from rehear.files.text import os_errors
from rehear.files.transfers import Moved, transfer_all
from rehear.files.urls import Url, is_file_name
from rehear.model.errors import InputError

Excerpt = Callable[[BinaryIO], bytes]
"""Takes an open object, and returns the little of it that a reader looks at when it is only a neighbour."""
PARTIAL = ".partial"
"""The folder for downloads that are not whole yet."""


class _Fetched(NamedTuple):
    """What a local file is a copy of. Its own size and time show whether anyone has touched it since."""

    version: str
    is_whole: bool
    size: int
    modified: int


class BucketCopy:
    """Brings copies up to date. Wherever it has looked, a file is there only if it is what the bucket holds now."""

    def __init__(self, copies: Path, url: Url) -> None:
        self._bucket = Bucket(url)
        self._url = url.at("")
        self._partial = copies / PARTIAL
        self.folder = copies / url.protocol / url.bucket
        self._record_file = record_file(copies, url)
        self._fetched = _read_record(self._record_file)
        self.objects: dict[Path, RemoteObject] = {}
        """Every object that has been listed, by the path for its copy."""
        self.unusable: defaultdict[str, set[Url]] = defaultdict(set)
        """The listed objects that can have no copy, by the cause."""
        self.changes = 0
        """How many files have been fetched or removed."""
        self._prefixes: set[Path] = set()
        self._listed_whole: set[Path] = set()
        self._listed_directly: set[Path] = set()

    def path_of(self, url: Url) -> Path:
        return self.folder / url.key

    def _url_of(self, path: Path) -> Url:
        return self._url.at("/".join(path.relative_to(self.folder).parts))

    def look_at(self, url: Url) -> Path:
        """List what a user named, and return the path for its copy. A name means its object, or else its prefix."""
        path = self.path_of(url)
        remote = None if url.is_prefix else self._bucket.object_at(url)
        # Some tools mark a folder with an empty object of its name.
        if remote and (remote.size or not self._bucket.objects_under(url)):
            self._take_listing([remote], [path])
            return path
        self.look_under(path, deep=True)
        if path not in self._prefixes:
            self._bucket.require_bucket()
            raise NotFoundError(url, "there is no such object or prefix")
        self._make_folder(path)
        return path

    def look_for(self, file: Path) -> None:
        """List one object, if it exists."""
        if file not in self.objects and self._listed_whole.isdisjoint(file.parents):
            remote = self._bucket.object_at(self._url_of(file))
            self._take_listing([remote] if remote else [], [file])

    def look_under(self, folder: Path, *, deep: bool) -> None:
        """List the objects under a prefix, or only those directly under it."""
        if not self._listed_whole.isdisjoint([folder, *folder.parents]) or (
            not deep and folder in self._listed_directly
        ):
            return
        try:
            listing = self._bucket.objects_under(self._url_of(folder), deep=deep)
        except NotFoundError:
            listing = []
        self._take_listing(listing, folder.rglob("*") if deep else folder.glob("*"))
        if deep:
            self._listed_whole.add(folder)
            remove_empty_folders(folder)
        else:
            self._listed_directly.add(folder)

    def _take_listing(self, listing: list[RemoteObject], local: Iterable[Path]) -> None:
        """Note some objects, and remove those of the local files in the same place that are no copy of one."""
        # The longest keys first, so that a prefix wins over an object of the same name.
        for remote in sorted(listing, key=lambda remote: -len(remote.url.key)):
            path = self.path_of(remote.url)
            if not all(map(is_file_name, remote.url.key.split("/"))):
                self.unusable["the key cannot be a file's path"].add(remote.url)
            elif path in self._prefixes or any(folder in self.objects for folder in path.parents):
                if remote.size:
                    self.unusable["an object and a prefix have one name; import each by itself"].add(remote.url)
            else:
                self.objects.setdefault(path, remote)
                self._prefixes.update(path.parents)
        for file in [file for file in local if os.path.isfile(file) and not self._holds(file, whole=False)]:  # noqa: PTH113
            file.unlink()
            self._fetched.pop(self._url_of(file).key, None)
            self.changes += 1

    def _holds(self, file: Path, *, whole: bool) -> bool:
        """Tell whether a file is a copy of a listed object as that is now. Unless `whole`, an excerpt will do."""
        remote = self.objects.get(file)
        fetched = self._fetched.get(remote.url.key) if remote else None
        if not remote or not fetched or not file.is_file() or (whole and not fetched.is_whole):
            return False
        status = file.stat()
        return fetched == (remote.version, fetched.is_whole, status.st_size, status.st_mtime_ns)

    def lacking(self, folder: Path) -> Iterator[Path]:
        """Yield the listed objects under a folder that have no copy."""
        return (file for file in self.objects if folder in file.parents and not file.is_file())

    def fetch(self, wanted: dict[Path, Excerpt | None], progress: Callable[[float], None]) -> None:
        """Fetch those of some listed objects that are not here yet: each one whole, or the excerpt that is given."""
        missing = [file for file, excerpt in wanted.items() if not self._holds(file, whole=excerpt is None)]
        if not missing:
            return
        sizes = {file: 1 if wanted[file] else self.objects[file].size for file in missing}
        self._partial.mkdir(exist_ok=True)
        self._require_room(sum(sizes.values()))
        for folder in {file.parent for file in missing}:
            self._make_folder(folder)
        try:
            transfer_all(sizes, lambda file, moved: self._fetch_one(file, wanted[file], moved), progress)
        finally:
            # What did arrive need not be fetched by the next try.
            self._record_file.parent.mkdir(parents=True, exist_ok=True)
            self._record_file.write_text(json.dumps(dict(self._fetched)))
            shutil.rmtree(self._partial, ignore_errors=True)
        self.changes += len(missing)
        self._refuse_merged_names()

    def _fetch_one(self, file: Path, excerpt: Excerpt | None, moved: Moved) -> None:
        remote = self.objects[file]
        partial = self._partial / secrets.token_hex(8)
        if excerpt:
            try:
                with self._bucket.opened(remote.url) as opened:
                    partial.write_bytes(excerpt(opened))
            except (DeniedError, NotFoundError):
                # On a disk too, a reader passes over a neighbour that it cannot open.
                return
            moved(1)
        else:
            self._bucket.download(remote, partial, moved)
        status = partial.stat()
        # What was a prefix may now be an object.
        shutil.rmtree(file, ignore_errors=True)
        partial.replace(file)
        self._fetched[remote.url.key] = _Fetched(remote.version, excerpt is None, status.st_size, status.st_mtime_ns)

    def _make_folder(self, folder: Path) -> None:
        """Make a folder, in place of the copy of any object that had its name or that of one above it."""
        for path in (folder, *folder.parents):
            if path.is_relative_to(self.folder) and path.is_file():
                path.unlink()
        folder.mkdir(parents=True, exist_ok=True)

    def _require_room(self, size: int) -> None:
        free = shutil.disk_usage(self._partial).free
        if size > free:
            cause = f"{size // MEGABYTE:,} MB are to be fetched, and the store's disk has {free // MEGABYTE:,} MB free"
            raise InputError(self._url, f"{cause}. Name a narrower prefix")

    def _refuse_merged_names(self) -> None:
        """Raise if two keys are one file, as `A.json` and `a.json` are on macOS and Windows."""
        seen: dict[str, Path] = {}
        for file in self.objects:
            other = seen.setdefault(str(file).casefold(), file)
            if str(other) != str(file) and file.is_file() and other.is_file() and file.samefile(other):
                raise InputError(
                    self.objects[file].url, f"this disk cannot tell its name from {self.objects[other].url}"
                )


def record_file(copies: Path, url: Url) -> Path:
    """Return the file that says which version of each of a bucket's objects has been fetched."""
    return copies / ".versions" / url.protocol / f"{url.bucket}.json"


def _read_record(file: Path) -> dict[str, _Fetched]:
    """Return what has been fetched. Without a record that can be read, everything is fetched again."""
    with suppress(OSError, ValueError, TypeError, AttributeError):
        return {key: _Fetched(*fields) for key, fields in json.loads(file.read_bytes()).items()}
    return {}


def remove_empty_folders(folder: Path) -> None:
    """Remove the folders in which no file lies, as a bucket has none such."""
    with os_errors(folder):
        for parent, _, _ in os.walk(folder, topdown=False):
            if not any(Path(parent).iterdir()):
                Path(parent).rmdir()
