"""Remembering the transcript that a reviewer left half read, and how far they had got."""

from contextlib import suppress
from typing import NamedTuple

from pydantic import ValidationError

from rehear.model.base import Record
from rehear.model.errors import RunReplacedError
from rehear.review.bitsets import has
from rehear.workspace.session.views import ReadingPlace
from rehear.workspace.session.workload import Workload
from rehear.workspace.state.open_store import OpenStore


class Bookmark(NamedTuple):
    run: str
    slot: int
    place: ReadingPlace


class _StoredBookmark(Record):
    """It names the item too, so that it does not outlive a changed transcript."""

    bookmark: Bookmark
    item: str


class Bookmarks:
    """One reviewer's bookmark in a store."""

    def __init__(self, store: OpenStore, workload: Workload) -> None:
        self._store = store
        self._workload = workload
        self._stored = _read(store.runs_file.bookmark(workload.reviewer))

    def undecided(self, runs: list[str]) -> Bookmark | None:
        """Return the bookmark, if it is in one of these runs and its judgement is still the reviewer's to do."""
        if self._stored is None or self._stored.bookmark.run not in runs:
            return None
        run, slot, _ = bookmark = self._stored.bookmark
        is_to_do = has(self._workload.to_do(self._store.state(run)), slot)
        return bookmark if is_to_do and self._store.item(run, slot) == self._stored.item else None

    def keep(self, bookmark: Bookmark | None) -> None:
        """Store a bookmark, or that there is none. The store is written only if that is a change."""
        if bookmark == (self._stored.bookmark if self._stored else None):
            return
        self._stored = None
        if bookmark:
            # If the run has just been imported again, the place is lost with the transcript that it was in.
            with suppress(RunReplacedError):
                self._stored = _StoredBookmark(bookmark=bookmark, item=self._store.item(bookmark.run, bookmark.slot))
        text = self._stored.model_dump_json() if self._stored else ""
        self._store.runs_file.set_bookmark(self._workload.reviewer, text)


def _read(text: str) -> _StoredBookmark | None:
    """A bookmark is a convenience, so one that another version wrote differently is simply not used."""
    try:
        return _StoredBookmark.model_validate_json(text) if text else None
    except ValidationError:
        return None
