"""Which policy governs a run, and which run is its baseline, once runs have been renamed.

A policy names runs in a person's words, so it is read with the names as they were when it was stored. A later rename
then moves no run to another policy. `time_after` keeps that order right where clocks differ.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import datetime, timedelta

from rehear.model.ledger import Entry, PolicySnapshot, now
from rehear.model.policy import Policy
from rehear.workspace.state.run_names import RunNames

_WILDCARDS = frozenset("*?[@")
"""What makes a pattern more than a plain name. A name with `@` may be one that a run had only during a clash."""


def time_after(entries: Iterable[Entry]) -> str:
    """Return the present time, or a moment after the latest of some entries if a clock that ran ahead made that."""
    present = now()
    latest = max((entry.time for entry in entries), default="")
    if latest < present:
        return present
    try:
        return (datetime.fromisoformat(latest) + timedelta(microseconds=1)).isoformat(timespec="microseconds")
    except (ValueError, OverflowError):
        return f"{latest}+"


class PolicyFinder:
    """Finds the stored policy that governs a run, without trying every policy that names other runs."""

    def __init__(self, snapshots: Sequence[PolicySnapshot], names: RunNames) -> None:
        self._snapshots = snapshots
        self._names = names
        self._general = next((snapshot for snapshot in snapshots if not snapshot.policy.runs), None)
        self._with_wildcards: set[int] = set()
        self._by_plain_name: defaultdict[str, set[int]] = defaultdict(set)
        """Both hold places in `snapshots`."""
        for place, snapshot in enumerate(snapshots):
            for pattern in snapshot.policy.runs:
                places = self._by_plain_name[pattern] if _WILDCARDS.isdisjoint(pattern) else self._with_wildcards
                places.add(place)

    def governing(self, stored: str) -> PolicySnapshot | None:
        """Return the policy that names a run, by its newest name if several do, or else one that names no runs."""
        places = set(self._with_wildcards)
        for name in (self._names.at_import(stored), *self._names.history(stored)):
            places.update(self._by_plain_name.get(name, ()))
        candidates = [self._snapshots[place] for place in sorted(places)]
        ages = [(naming_age(snapshot.policy, stored, self._names, snapshot.time), snapshot) for snapshot in candidates]
        naming = [(age, snapshot) for age, snapshot in ages if age is not None]
        if not naming:
            return self._general
        _, snapshot = max(naming, key=lambda pair: pair[0])
        return snapshot


def naming_age(policy: Policy, stored: str, names: RunNames, time: str | None = None) -> int | None:
    """Return how many renames a run had had when it got the newest name that a policy matches. None if none does.

    An old name does not count if another run had taken it by `time`, which is when the policy was stored.
    """
    then = names if time is None else names.until(time)
    own = {age: name for age, name in enumerate(then.history(stored)) if _was_its_own(name, stored, then)}
    if (first_name := names.at_import(stored)) != stored:
        own[0] = first_name
    return max((age for age, name in own.items() if policy.governs(name)), default=None)


def _was_its_own(name: str, stored: str, names: RunNames) -> bool:
    holder = names.stored(name)
    # A run that was imported under a name which this one had given up takes no policy from it.
    return holder in (stored, name) or names.at_import(holder) != holder


def run_meant(name: str, names: RunNames, time: str | None, among: Collection[str]) -> str | None:
    """Return which of some stored runs a policy means by a name: the one called so then, or else one called so now."""
    then = names if time is None else names.until(time)
    return then.find(name, among) or names.find(name, among)


def with_baselines(policy: Policy, rename: Callable[[str], str]) -> Policy:
    """Return a policy with other names for the runs in its `baseline`. It is the same object if none changes."""
    baseline = policy.baseline
    if isinstance(baseline, dict):
        baseline = {rename(later): rename(earlier) for later, earlier in baseline.items()}
    elif baseline:
        baseline = rename(baseline)
    return policy if baseline == policy.baseline else policy.model_copy(update={"baseline": baseline})
