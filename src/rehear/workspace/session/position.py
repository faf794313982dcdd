"""Where a reviewer is, and where they go next."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain

from rehear.model.errors import RehearError, StoreError
from rehear.review.bitsets import Members, slots_of
from rehear.review.queue import by_trial, trial_slots
from rehear.workspace.operations.sampling import ensure_drawn
from rehear.workspace.session.leases import Leases
from rehear.workspace.session.listing import Lister, Selection
from rehear.workspace.session.visibility import Visibility
from rehear.workspace.session.workload import Workload
from rehear.workspace.state.open_store import OpenStore


class Position:
    """A run, its listing and the judgement that is open. That one is leased, so that other apps pass over it."""

    def __init__(
        self,
        store: OpenStore,
        workload: Workload,
        visibility: Visibility,
        leases: Leases,
        runs: list[str],
        run: str,
        since: str | None,
    ) -> None:
        """Start at the first thing to do in `run`. The other `runs` follow when it is done."""
        self._store = store
        self._workload = workload
        self._visibility = visibility
        self._leases = leases
        self._lister = Lister(workload)
        self._runs = runs
        self._since = since
        self.run = run
        self.selection: Selection | None = None
        self.slot: int | None = None
        """The judgement that is open. None once there is nothing left to do."""
        self.anchor: int | None = None
        """The place in the list to go on from. It stays put while a case's other judgements are decided."""
        self.relist()
        self.advance()

    def relist(self) -> None:
        """Read the run's state again, and list it."""
        self.state = self._store.state(self.run)
        has_earlier = self._since != self.run and self._since in self._store.runs
        earlier = self._store.state_alone(self._since) if self._since and has_earlier else None
        blind = self._visibility.is_blind(self.run)
        self.listing = self._lister.listing(self.state, self.selection, blind=blind, earlier=earlier)

    def catch_up(self) -> None:
        """Stay on the same judgement after the store has changed, even if a new import gave it another slot."""
        self._runs[:] = filter(self._store.runs.__contains__, self._runs)
        if self.run not in self._store.runs and self._runs:
            self.switch(self._runs[0])
            return
        before = self.state.judged_run
        now = self._store.judged_run(self.run)
        if before.index.digest != now.index.digest:
            place = None if self.slot is None else before.place(self.slot)
            self.slot = self.anchor = now.find(place.case, place.repeat, place.check) if place else None
            self.selection = None
        self.relist()
        if self.slot is None:
            self._advance_in_listing()

    def open(self, slot: int | None) -> None:
        """Open a judgement of this run, or none."""
        self.slot = self.anchor = slot
        self._leases.open(self.run, slot)

    def open_in(self, run: str, slot: int) -> None:
        """Open a judgement of any run. A selection is kept only if the run is the same."""
        if run != self.run:
            self.selection = None
        self.run = run
        self.relist()
        self.open(slot)

    def step(self, direction: int) -> None:
        """Open the next judgement in the listing, or with -1 the one before, decided or not."""
        start = self.anchor if self.slot is None else self.slot
        self.open(next(self.listing.after(start, direction), None))

    def switch(self, run: str, selection: Selection | None = None) -> None:
        """Go to the first thing to do in a run, or in a selection of it."""
        draw_if_possible(self._store, [run])
        self.run = run
        self.selection = selection
        self.slot = self.anchor = None
        self.relist()
        if not self._advance_in_listing():
            self.open(next(self.listing.after(None), None) if selection else None)

    @property
    def is_in_audit(self) -> bool:
        """Whether the open judgement is one that an audit asked for, and is listed as such in the whole queue."""
        is_mixed_in = self._visibility.is_blind(self.run) and not self.state.has_ordered_audit
        return not self.selection and not is_mixed_in and self.slot is not None and self.state.why(self.slot) == "audit"

    def advance(self, *, in_audit: bool = False) -> None:
        """Go to the next thing to do: on this transcript, in this case, in this listing, or in the next run."""
        if in_audit and self._advance_in_audit():
            return
        if self._advance_in_listing():
            return
        # A selection that is done stays open, to be browsed.
        if self.selection and self.listing.groups:
            return
        if not self._leases.is_on_its_way(self.run, self._candidates()) and (run := self._next_unfinished_run()):
            self.switch(run)
            return
        if self.slot is not None:
            self.anchor = self.slot
        self.slot = None
        self.release()

    def release(self) -> None:
        """Give up the lease on the open judgement."""
        self._leases.open(self.run, None)

    def is_free(self, run: str, slot: int) -> bool:
        return self._leases.is_on_its_way(run, [slot])

    def look_ahead(self) -> None:
        """Have what comes next reserved, where that takes time."""
        self._leases.look_ahead(self.run, chain(self._for_audit() if self.is_in_audit else (), self._candidates()))

    def upcoming(self) -> Iterator[int]:
        """Yield what is likely to be opened once the open judgement is decided, the likeliest first."""
        for_audit = self._for_audit() if self.is_in_audit else ()
        seen = {self.slot}
        for slot in chain(for_audit, self._same_case(), self.listing.to_do_after(self.anchor)):
            if slot in self.listing.to_do_members and slot not in seen:
                seen.add(slot)
                yield slot

    def upcoming_items(self) -> list[str]:
        """Return the items to choose from for a lease that is stored along with a decision."""
        try:
            return self._leases.upcoming(self.run, self.upcoming())
        except RehearError:
            # The run has been replaced or removed, which must not stop the decision.
            return []

    def _for_audit(self) -> Iterator[int]:
        if needed := self.listing.to_do & self.state.groups.get("audit", 0):
            to_do = Members(needed)
            yield from (slot for slot in chain(self._same_case(), self.listing.to_do_after(None)) if slot in to_do)

    def _advance_in_audit(self) -> bool:
        """Open the earliest judgement that an audit needs, as one that is passed over holds the whole audit up.

        It may be in the run that this one is compared with. Returns whether there was any.
        """
        if self.listing.to_do & self.state.groups.get("audit", 0):
            self.slot = self.anchor = self._leases.take(self.run, self._for_audit())
            return self.slot is not None
        for run in (name for audit in self.state.audits for name in audit.queues if name != self.run):
            other = self._store.state(run)
            if self._workload.to_do(other) & other.groups.get("audit", 0):
                self.switch(run)
                return True
        return False

    def _candidates(self) -> Iterator[int]:
        """Yield the other judgements to do, in the order in which they would be opened."""
        to_do = self.listing.to_do_members
        in_order = chain(self._rest_of_case(to_do), self.listing.to_do_after(self.anchor))
        yield from (slot for slot in in_order if slot in to_do and slot != self.slot)

    def _rest_of_case(self, to_do: Members) -> list[int]:
        if self.slot is not None and self.slot in to_do:
            # It is being passed over. Going back within its case would go round that case for ever.
            return [slot for slot in self._same_case() if slot > self.slot]
        return self._same_case()

    def _advance_in_listing(self) -> bool:
        """Open the next judgement to do that no other app has open. Returns whether one was opened."""
        chosen = self._leases.take(self.run, self._candidates())
        if chosen is None:
            return False
        if chosen not in self._rest_of_case(self.listing.to_do_members):
            self.anchor = chosen
        self.slot = chosen
        return True

    def _same_case(self) -> list[int]:
        """Return the open case's judgements: its trial's, those listed with it, and the rest.

        Disputes are left out, as they come last.
        """
        if self.slot is None:
            return []
        judged_run = self.state.judged_run
        place = self.listing.place_of(self.anchor)
        listed = set(self.listing.slots_at(place) if place else ())
        whole_case = by_trial(judged_run, judged_run.case_slots(judged_run.case_of(self.slot)), first=self.slot)
        listed_with_it = [slot for slot in whole_case if slot in listed]
        in_order = dict.fromkeys([*trial_slots(judged_run, self.slot), *listed_with_it, *whole_case])
        disputed = Members(self.state.answers.disputed)
        return [slot for slot in in_order if slot not in disputed]

    def _next_unfinished_run(self) -> str | None:
        start = self._runs.index(self.run) + 1 if self.run in self._runs else 0
        for run in self._runs[start:] + self._runs[:start]:
            to_do = self._workload.to_do(self._store.state(run)) if run != self.run else 0
            if to_do and self._leases.is_on_its_way(run, slots_of(to_do)):
                return run
        return None


def draw_if_possible(store: OpenStore, runs: list[str]) -> None:
    """Record each run's draw. In a read-only store the review goes on with the sample that it would have drawn."""
    with suppress(StoreError):
        ensure_drawn(store, runs)
