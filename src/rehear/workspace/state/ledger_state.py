"""The ledger as read so far, sorted by kind of entry so that it can be looked up."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar, cast

from rehear.model.identity import Items
from rehear.model.ledger import (
    AddedCanary,
    AddedCheck,
    AddedGrade,
    Audit,
    AuditStart,
    ClaimSet,
    Commitment,
    Decision,
    Draw,
    E,
    Entry,
    Place,
    PolicySnapshot,
    unreplaced,
)
from rehear.review.additions import Additions
from rehear.review.resolve import not_undone

T = TypeVar("T")


class LedgerState:
    """Every entry that has been read.

    A kind is looked up with `every`, one run's share of it with `about`, and an index of it is kept by `derived`.
    Code that runs once for each run must not go through `every`, as a store may hold hundreds of runs.
    """

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        """In the order in which this store received them."""
        self.decisions: list[Decision] = []
        self.decisions_by_item: defaultdict[str, list[Decision]] = defaultdict(list)
        self.additions = Additions()
        self._decisions_by_run_and_case: defaultdict[tuple[str, str], list[Decision]] = defaultdict(list)
        self._decisions_by_test: defaultdict[tuple[str, str], dict[str, list[Decision]]] = defaultdict(dict)
        self._audit_starts: defaultdict[str, list[AuditStart]] = defaultdict(list)
        self._by_type: defaultdict[type[Entry], list[Entry]] = defaultdict(list)
        self._by_type_and_run: defaultdict[tuple[type[Entry], str], list[Entry]] = defaultdict(list)
        self._derived: dict[Callable[..., Any], tuple[int, Any]] = {}
        """By function: how many entries it was given, and what it returned."""

    def take(self, entry: Entry) -> None:
        """Add an entry that was read from the ledger file."""
        self.entries.append(entry)
        self._by_type[type(entry)].append(entry)
        match entry:
            case Decision():
                self.decisions.append(entry)
                self.decisions_by_item[entry.item].append(entry)
                place = entry.place
                self._decisions_by_run_and_case[place.run, place.case].append(entry)
                self._decisions_by_test[place.case, place.check].setdefault(place.run, []).append(entry)
            case AddedGrade() | AddedCanary() | AddedCheck():
                self.additions.take(entry)
            case AuditStart():
                self._audit_starts[entry.audit].append(entry)
            case Draw() | Audit() | ClaimSet() | Commitment():
                self._by_type_and_run[type(entry), entry.run].append(entry)

    def every(self, entry_type: type[E]) -> Sequence[E]:
        """Return the entries of one kind, replaced ones too, in the order of their arrival. The list only grows."""
        return cast(Sequence[E], self._by_type[entry_type])

    def about(self, entry_type: type[E], run: str) -> Sequence[E]:
        """Return one run's draws, audits, claim sets or commitments, as `every` does."""
        return cast(Sequence[E], self._by_type_and_run.get((entry_type, run), ()))

    def derived(self, entry_type: type[E], function: Callable[[Sequence[E]], T]) -> T:
        """Return what a function makes of every entry of one kind. It is called again only when another has come.

        The result is kept under the function, so pass one that is defined once, and do not change what it returns.
        """
        entries = self.every(entry_type)
        if function not in self._derived or self._derived[function][0] != len(entries):
            self._derived[function] = len(entries), function(entries)
        return cast(T, self._derived[function][1])

    def decisions_in_case(self, run: str, case: str) -> Sequence[Decision]:
        """Return the decisions that were made on a case of a run, whatever its transcripts have become since."""
        return self._decisions_by_run_and_case.get((run, case), ())

    def decisions_on_test(self, case: str, check: str) -> Mapping[str, Sequence[Decision]]:
        """Return the decisions that were made on one check of a case, by the run in which they were made."""
        return self._decisions_by_test.get((case, check), {})

    def decisions_on(self, items: Items, place: Callable[[], Place]) -> list[Decision]:
        """Return every decision that attaches to a judgement, those on its oldest item first.

        An earlier item outlasts a change of rubric. A decision on it that was replaced at this `place`, under a rubric
        that has changed since, must not come back. The place is asked for only then, as opening a large store
        would otherwise work it out for every decision.
        """
        if not items.earlier:
            return list(self.decisions_by_item.get(items.current, ()))
        decisions = [decision for item in items.all for decision in self.decisions_by_item.get(item, ())]
        here = place()
        in_case = self.decisions_in_case(here.run, here.case)
        detached = not_undone(made for made in in_case if made.place == here and made.item not in items.all)
        replaced = {old_id for made in detached for old_id in made.replaces}
        # What those had replaced in their turn stays replaced. A successor comes after it in the list.
        for decision in reversed(decisions):
            if decision.id in replaced:
                replaced.update(decision.replaces)
        return [decision for decision in decisions if decision.id not in replaced]

    def policies(self) -> list[PolicySnapshot]:
        """Return the policies that nothing has replaced."""
        return self.derived(PolicySnapshot, _live_policies)

    def audits(self) -> dict[tuple[str, str], Audit]:
        """Return the audits that count, by their run and the run that it is held against."""
        return self.derived(Audit, _audits_that_count)

    def start_of(self, audit: Audit) -> AuditStart | None:
        """Return an audit's start. If merged stores each made one, it is the one that knew least."""
        starts = self._audit_starts.get(audit.id, ())
        return min(starts, key=lambda start: (len(start.decided), start.id), default=None)

    def claim_sets(self, run: str) -> list[ClaimSet]:
        """Return the claims about a run that nothing has replaced."""
        return unreplaced(self.about(ClaimSet, run))

    def draws(self, run: str | None = None) -> list[Draw]:
        """Return the draws of one run, or of all, that nothing has replaced.

        A run has one, unless stores that drew apart were merged. Then the first one counts.
        """
        return self.derived(Draw, _live_draws) if run is None else _live_draws(self.about(Draw, run))


def _live_policies(snapshots: Sequence[PolicySnapshot]) -> list[PolicySnapshot]:
    return unreplaced(snapshots)


def _live_draws(draws: Sequence[Draw]) -> list[Draw]:
    return sorted(unreplaced(draws), key=lambda draw: draw.salt)


def _audits_that_count(audits: Sequence[Audit]) -> dict[tuple[str, str], Audit]:
    # Where stores that asked apart were merged, the one with the least salt counts.
    live = sorted(unreplaced(audits), key=lambda audit: audit.salt, reverse=True)
    return {(audit.run, audit.against): audit for audit in live}
