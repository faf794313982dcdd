"""Keeping a store's copies of what it imports from object stores, so that the readers see only local files."""

import os
import re
import shutil
import tempfile
import weakref
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from rehear.files.bucket import NEEDS_EXTRA, DeniedError
from rehear.files.bucket_copy import BucketCopy, Excerpt, record_file, remove_empty_folders
from rehear.files.folders import is_searched
from rehear.files.text import os_errors
from rehear.files.urls import COPIES, Location, Url
from rehear.formats.discover import Discovery, discover
from rehear.formats.surroundings import Nearby, surroundings
from rehear.model.errors import InputError, RehearError, StoreError
from rehear.model.text import first_few
from rehear.workspace.operations.importer import Progress, no_progress

_LOCK_SECONDS = 30
_NOT_FETCHED = "not fetched, being unlike results by name or size; to import one, give its own URL"


class Copies:
    """A store's folder of copies. Fetch and read them within `in_use`."""

    def __init__(self, store_folder: Path, *, even_if_read_only: bool = False) -> None:
        self._folder = store_folder.resolve() / COPIES
        if even_if_read_only and not os.access(self._folder if self._folder.exists() else store_folder, os.W_OK):
            temporary = Path(tempfile.mkdtemp(prefix="rehear-")).resolve()
            weakref.finalize(self, shutil.rmtree, temporary, ignore_errors=True)
            self._folder = temporary / COPIES
        self._buckets: dict[Url, BucketCopy] = {}
        self._not_fetched: dict[Path, str] = {}
        self.notices: list[str] = []
        """What could not be fetched, though it may have been wanted."""

    @contextmanager
    def in_use(self, url: Url) -> Iterator[None]:
        """Keep other processes from changing the copies, and have errors name URLs. `url` is what they are used for."""
        try:
            from filelock import FileLock, Timeout
        except ImportError:
            raise InputError(url, NEEDS_EXTRA) from None
        lock = FileLock(self._folder / ".lock", timeout=_LOCK_SECONDS)
        try:
            self._folder.mkdir(exist_ok=True)
            lock.acquire()
        except Timeout:
            raise StoreError("Another rehear is fetching into this store. Try again when it has finished.") from None
        except OSError as error:
            raise StoreError(f"{url} cannot be fetched, as the store cannot be written: {error.strerror}.") from None
        self._buckets, self._not_fetched, self.notices = {}, {}, []
        try:
            yield
        except RehearError as error:
            error.args = (self.with_urls(str(error)),)
            raise
        finally:
            lock.release()

    def with_urls(self, text: str) -> str:
        """Return a message with the URL of each copy in place of its path."""
        separator = re.escape(os.sep)
        return re.sub(rf"{re.escape(str(self._folder))}{separator}([\w+-]+){separator}", r"\1://", text)

    def fetch(
        self, url: Url, mapping: Mapping[str, str], progress: Progress = no_progress, *, everything: bool = False
    ) -> Path:
        """Bring the copy of an object or a prefix up to date, with all that is read with it, and return its path.

        Unless `everything` is asked for, an object that cannot be results is fetched only if a source needs it.
        """
        progress(f"Listing {url.name}", 0)
        if url.at("") not in self._buckets:
            self._buckets[url.at("")] = BucketCopy(self._folder, url)
        bucket = self._buckets[url.at("")]

        def show(share: float) -> None:
            progress(f"Fetching {url.name}", share)

        with os_errors(url):
            path = bucket.look_at(url)
            named = Nearby(path, "tree", of_any_kind=everything) if path not in bucket.objects else Nearby(path)
            wanted = _wanted(bucket, [named])
            bucket.fetch({file: None for file in wanted if everything or is_searched(file, path)}, show)
            # What arrives may show a file to be part of a larger source, or name more files.
            seen: set[Nearby] = set()
            changes = None
            while changes != bucket.changes:
                changes = bucket.changes
                needed = self._surroundings(bucket, path, mapping) - seen
                seen |= needed
                for nearby in needed:
                    self._look(bucket, nearby, url)
                bucket.fetch(_wanted(bucket, needed), show)
        self._not_fetched |= {file: _NOT_FETCHED for file in sorted(bucket.lacking(path)) if is_searched(file, path)}
        for cause, others in bucket.unusable.items():
            if within := sorted(str(other) for other in others if other.is_within(url) and path.is_dir()):
                self.notices.append(f"Skipped {first_few(within, 8)}: {cause}.")
        return path

    def discover(self, places: Sequence[Location], mapping: Mapping[str, str], progress: Progress) -> Discovery:
        """Fetch those of some places that are URLs, and find the sources among them all."""
        paths = [self.fetch(place, mapping, progress) if isinstance(place, Url) else place for place in places]
        discovery = discover(paths, mapping)
        discovery.skipped |= {file: cause for file, cause in self._not_fetched.items() if not file.exists()}
        discovery.notices += self.notices
        return discovery

    def _surroundings(self, bucket: BucketCopy, path: Path, mapping: Mapping[str, str]) -> set[Nearby]:
        needed: set[Nearby] = set()
        for found in discover([path], mapping).found:
            if not found.source.path.is_relative_to(bucket.folder):
                raise InputError(path, "its source would be a folder above the bucket; put the files under a prefix")
            needed.update(nearby for nearby in surroundings(found) if nearby.place.is_relative_to(bucket.folder))
        return needed

    def _look(self, bucket: BucketCopy, nearby: Nearby, url: Url) -> None:
        """List a place. One that may not be listed is taken to be empty, unless it is the source's own folder."""
        try:
            if nearby.reach == "file":
                bucket.look_for(nearby.place)
            else:
                bucket.look_under(nearby.place, deep=nearby.reach == "tree")
        except DeniedError:
            if nearby.of_any_kind:
                raise
            notice = f"{url}: access to what lies around it is denied, so it is read without that."
            if notice not in self.notices:
                self.notices.append(notice)

    def discard(self, url: Url, still_needed: Sequence[Url]) -> None:
        """Remove a source's copy unless another that is still needed overlaps it, and a bucket's if none is in it."""
        bucket = url.at("")
        if not any(other.is_within(bucket) for other in still_needed):
            url = bucket
            record_file(self._folder, bucket).unlink(missing_ok=True)
        elif any(other.is_within(url) or url.is_within(other) for other in still_needed):
            return
        path = self._folder / url.protocol / url.bucket / url.key
        if path.is_file():
            path.unlink()
        shutil.rmtree(path, ignore_errors=True)
        remove_empty_folders(self._folder)


def _wanted(bucket: BucketCopy, needed: Iterable[Nearby]) -> dict[Path, Excerpt | None]:
    """Return the listed objects that are needed, each with the excerpt that will do for it, if one will."""
    by_place = defaultdict(list)
    for nearby in needed:
        by_place[nearby.place].append(nearby)
    wanted = {}
    for file, remote in bucket.objects.items() if by_place else ():
        candidates = (nearby for place in (file, *file.parents) for nearby in by_place.get(place, ()))
        if excerpts := [nearby.excerpt for nearby in candidates if nearby.covers(file, remote.size)]:
            wanted[file] = excerpts[0] if all(excerpts) else None
    return wanted
