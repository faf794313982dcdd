"""The queue's rows in words: a case by its task, and a judgement by its question."""

from collections.abc import Iterable
from functools import lru_cache

from rehear.model.task import gist_of, task_of
from rehear.review.bitsets import Members
from rehear.review.run_state import RunState
from rehear.workspace.session import view_building
from rehear.workspace.session.listing import Listing, ListPlace
from rehear.workspace.session.views import CaseEntry, QueueEntry, QueueStatus
from rehear.workspace.session.visibility import Visibility
from rehear.workspace.state.open_store import OpenStore

_LONGEST = 200
_GISTS_KEPT = 1024
_MOST_NOTABLE_FIRST: tuple[QueueStatus, ...] = (
    "disputed",
    "overturned",
    "waiting",
    "answered",
    "confirmed",
    "not_queued",
    "to_do",
)


class QueueRows:
    def __init__(self, store: OpenStore, visibility: Visibility) -> None:
        self._store = store
        self._visibility = visibility
        self._gist = lru_cache(_GISTS_KEPT)(self._read_gist)

    def judgements(self, state: RunState, listing: Listing, slots: Iterable[int]) -> list[QueueEntry]:
        asked, to_do = listing.asked_members, listing.to_do_members
        entries = []
        for slot in slots:
            entry = view_building.queue_entry(state, slot, is_asked=slot in asked, is_to_do=slot in to_do)
            question = state.judged_run.check(slot).question[:_LONGEST]
            entries.append(entry._replace(check=None if entry.check is None else question))
        return self._visibility.queue_entries(state.name, entries)

    def cases(self, state: RunState, listing: Listing, places: Iterable[ListPlace]) -> list[CaseEntry]:
        judged_run = state.judged_run
        run_id = self._store.run(state.name).id
        as_shown = self._visibility.text_masker(state.name)
        asked, to_do = listing.asked_members, listing.to_do_members
        entries = []
        for slots in map(listing.slots_at, places):
            name = judged_run.index.cases[judged_run.case_of(slots[0])]
            gist = self._gist(run_id, name, judged_run.index.repeat_of_slot[slots[0]])
            left = sum(slot in to_do for slot in slots)
            status = "to_do" if left else self._status_when_done(state, slots, asked)
            entries.append(CaseEntry(as_shown(name), as_shown(gist), len(slots), left, status))
        return entries

    def _status_when_done(self, state: RunState, slots: list[int], asked: Members) -> QueueStatus:
        statuses = {view_building.queue_status(state, slot, is_asked=slot in asked, is_to_do=False) for slot in slots}
        shown = (self._visibility.queue_status(state.name, status) for status in statuses)
        return min(shown, key=_MOST_NOTABLE_FIRST.index)

    def _read_gist(self, run_id: int, case: str, repeat: int) -> str:
        return gist_of(task_of(self._store.runs_file.start_of_trial(run_id, case, repeat)), _LONGEST)
