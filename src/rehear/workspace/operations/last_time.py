"""What people said of a case and check in an earlier run."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, KeysView
from itertools import filterfalse

from rehear.model.identity import Items
from rehear.model.ledger import Decision, Place
from rehear.review.resolve import live_answers, live_notes
from rehear.workspace.state.open_store import OpenStore


def runs_by_date(store: OpenStore) -> list[str]:
    """Return the runs, oldest first. Those without a date keep their order of import."""
    return sorted(store.runs, key=lambda name: store.runs[name].run.date)


def _places_by_date(store: OpenStore) -> dict[str, int]:
    return {name: place for place, name in enumerate(runs_by_date(store))}


def said_last_time(store: OpenStore, place: Place, items: Items, is_hidden: Callable[[str], bool]) -> list[Decision]:
    """Return the live answers and notes from the latest earlier run that has any, those with words first.

    A run that has left the store counts as earlier than any that is in it. Runs that are `is_hidden` are passed over.
    """
    by_run = store.ledger.decisions_on_test(place.case, place.check)
    rules = store.policy(place.run).review
    for run in _earlier_runs(store, place.run, among=by_run.keys()):
        # A decision on this very transcript is on view already.
        others = [made.item for made in by_run[run] if made.item not in items.all]
        if not others or (run in store.runs and is_hidden(run)):
            continue
        said = []
        for item in dict.fromkeys(others):
            decisions = store.ledger.decisions_by_item[item]
            said += [*live_answers(decisions, rules), *live_notes(decisions)]
        if said:
            return sorted(said, key=lambda made: (not made.reason, made.place.repeat, made.time))
    return []


def _earlier_runs(store: OpenStore, run: str, among: KeysView[str]) -> Iterator[str]:
    """Yield those of some runs that come before this one, the latest first."""
    places = store.kept(_places_by_date)
    oldest_first = sorted(among & places.keys(), key=places.__getitem__)
    yield from reversed(oldest_first[: bisect_left(oldest_first, places[run], key=places.__getitem__)])
    yield from reversed(list(filterfalse(places.__contains__, among)))
