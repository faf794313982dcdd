"""What each run is called.

A run has a *stored* name, which hashes and ledger entries hold and which never changes, and a *shown* name, which is
the stored one until someone renames it. All of this is worked out from the ledger alone, so stores that hold the same
entries agree on every name.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import count

from rehear.model.identity import content_id
from rehear.model.ledger import RunAlias, unreplaced

_TAG_LENGTH = 4
_REUSED = re.compile(r"(?P<name>.+)~\d+", re.DOTALL)
"""Matches the stored name of a run that was imported under a name which a renamed run had given up."""


class RunNames:
    """The names that some aliases give. No two stored names are shown alike, whether or not the store has the runs."""

    def __init__(self, aliases: Iterable[RunAlias] = ()) -> None:
        self.aliases = sorted(aliases, key=lambda alias: (alias.time, alias.id))
        # Where merged stores each renamed a run, or each gave one name to another run, the least id wins.
        wanted: dict[str, str] = {}
        for alias in unreplaced(self.aliases):
            wanted.setdefault(alias.run, alias.name)
        # A run that nobody renamed comes last, and so gives way to one that was renamed to its name.
        wanted |= {name: name for name in sorted(wanted.values()) if name not in wanted}
        self._stored: dict[str, str] = {}
        in_use = {*wanted, *wanted.values()}
        for stored, name in wanted.items():
            shown = _tagged(name, stored, in_use) if name in self._stored else name
            self._stored[shown] = stored
            in_use.add(shown)
        self._shown = {stored: shown for shown, stored in self._stored.items()}
        self._wanted = wanted
        self._names_given: defaultdict[str, list[str]] = defaultdict(list)
        """By stored name, oldest first."""
        self._runs_once_called: defaultdict[str, list[str]] = defaultdict(list)
        for alias in self.aliases:
            self._names_given[alias.run].append(alias.name)
            self._runs_once_called[alias.name].append(alias.run)
        self._earlier: dict[int, RunNames] = {len(self.aliases): self}
        """The names that the first so many aliases give."""

    def __bool__(self) -> bool:
        return bool(self.aliases)

    def shown(self, stored: str) -> str:
        return self._shown.get(stored, stored)

    def stored(self, shown: str) -> str:
        return self._stored.get(shown, shown)

    def is_given_up(self, name: str) -> bool:
        """Tell whether a name is the stored one of a run that is now shown under another, and no run's shown name."""
        return name in self._shown and name not in self._stored

    def history(self, stored: str) -> list[str]:
        """Return every name that a run has had, oldest first. The last is the one that is shown."""
        names = [stored, *self._names_given.get(stored, ())]
        return names if names[-1] == self.shown(stored) else [*names, self.shown(stored)]

    def find(self, name: str, among: Collection[str]) -> str | None:
        """Return which of some stored names is meant: the run that is called so, or else the last one that was."""
        if self.stored(name) in among and not self.is_given_up(name):
            return self.stored(name)
        once_called = [name, *self._runs_once_called.get(name, ())]
        return next((stored for stored in reversed(once_called) if stored in among), None)

    def until(self, time: str) -> "RunNames":
        """Return the names as they were at a time."""
        known = bisect_right(self.aliases, time, key=lambda alias: alias.time)
        if known not in self._earlier:
            self._earlier[known] = RunNames(self.aliases[:known])
        return self._earlier[known]

    def free_to_store(self, name: str, in_use: Collection[str]) -> str:
        """Return a stored name for a new run that is to be shown under a name which another has given up."""
        candidates = (f"{name}~{number}" for number in count(2))
        return next(stored for stored in candidates if stored not in in_use and stored not in self._shown)

    def at_import(self, stored: str) -> str:
        """Return the name under which a run was first imported."""
        reused = _REUSED.fullmatch(stored)
        return reused["name"] if reused and reused["name"] in self.history(stored) else stored

    def clashes(self, among: Iterable[str]) -> list[str]:
        """Return a notice for each of some stored runs whose name merged stores disagree on."""
        live: defaultdict[str, set[str]] = defaultdict(set)
        for alias in unreplaced(self.aliases):
            live[alias.run].add(alias.name)
        notices = []
        for stored in among:
            shown = self.shown(stored)
            advice = f"Choose with `rehear runs rename {shown} NAME`."
            if rivals := sorted(live[stored] - {self._wanted.get(stored)}):
                notices.append(f"The merged stores renamed {shown} differently, also to {', '.join(rivals)}. {advice}")
            elif self._wanted.get(stored, stored) != shown:
                notices.append(f"Two runs were named {self._wanted[stored]}, so one is shown as {shown}. {advice}")
        return notices


def _tagged(name: str, stored: str, in_use: Collection[str]) -> str:
    """Return a name with a few digits that tell its run from the one that won it."""
    tagged = f"{name}@{content_id(stored)[:_TAG_LENGTH]}"
    while tagged in in_use:
        tagged += "+"
    return tagged
