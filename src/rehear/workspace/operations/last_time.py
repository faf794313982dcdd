"""What people said of a case and check in an earlier run."""

from collections.abc import Callable
from itertools import chain

from rehear.model.identity import Items
from rehear.model.ledger import Decision, Place
from rehear.review.resolve import live_answers, live_notes
from rehear.workspace.state.open_store import OpenStore


def runs_by_date(store: OpenStore) -> list[str]:
    """Return the runs, oldest first. Those without a date keep their order of import."""
    return sorted(store.runs, key=lambda name: store.runs[name].run.date)


def said_last_time(store: OpenStore, place: Place, items: Items, is_hidden: Callable[[str], bool]) -> list[Decision]:
    """Return the live answers and notes from the latest earlier run that has any, those with words first.

    A run that has left the store counts as earlier than any that is in it. Runs that are `is_hidden` are passed over.
    """
    names = runs_by_date(store)
    not_earlier = set(names[names.index(place.run) :])
    by_run: dict[str, dict[str, None]] = {}
    for made in chain.from_iterable(store.ledger.decisions_in_case(place.case).values()):
        # A decision on this very transcript is on view already.
        if made.place.check == place.check and made.place.run not in not_earlier and made.item not in items.all:
            by_run.setdefault(made.place.run, {})[made.item] = None
    rules = store.policy(place.run).review
    oldest_first = sorted(by_run, key=lambda name: names.index(name) if name in store.runs else -1)
    for run in reversed(oldest_first):
        if run in store.runs and is_hidden(run):
            continue
        said = []
        for item in by_run[run]:
            decisions = store.ledger.decisions_by_item[item]
            said += [*live_answers(decisions, rules), *live_notes(decisions)]
        if said:
            return sorted(said, key=lambda made: (not made.reason, made.place.repeat, made.time))
    return []
