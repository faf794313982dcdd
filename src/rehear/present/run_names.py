"""Helping a person to tell runs apart, where their names are long, alike or opaque."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from rehear.model.records import Run
from rehear.model.text import one_line

_MOST_FACTS = 2


def shortened(name: str, limit: int) -> str:
    """Return a name of at most `limit` characters. Names differ at either end, so the middle is what goes."""
    name = one_line(name, 10_000)
    if len(name) <= limit:
        return name
    head = max(0, limit - 1) // 2
    return f"{name[:head]}…{name[len(name) - max(0, limit - 1 - head) :]}"


def telling_facts(runs: Sequence[Run]) -> dict[str, str]:
    """Return, by each run's name, the model that it tested and what else sets it apart from runs with a like name.

    Whatever its name says already is left out.
    """
    facts_of = {run.name: _facts(run) for run in runs}
    namesakes: defaultdict[tuple[str, str | None], list[str]] = defaultdict(list)
    for name, facts in facts_of.items():
        namesakes[_stem(name), facts.get("model")].append(name)
    all_alike = {key: _Alike(names, facts_of) for key, names in namesakes.items()}
    told = {}
    for name, facts in facts_of.items():
        telling = [facts["model"]] if "model" in facts else []
        alike = all_alike[_stem(name), facts.get("model")]
        for key, value in facts.items():
            by_value = alike.split_by(key)
            if len(by_value) > 1:
                telling.append(value)
                alike = by_value[value]
        told[name] = " · ".join([fact for fact in telling if fact not in name][:_MOST_FACTS])
    return told


class _Alike:
    """Runs that nothing has told apart so far. Each way of splitting them is worked out once."""

    def __init__(self, names: list[str], facts_of: Mapping[str, Mapping[str, str]]) -> None:
        self._names = names
        self._facts_of = facts_of
        self._splits: dict[str, dict[str | None, _Alike]] = {}

    def split_by(self, key: str) -> dict[str | None, "_Alike"]:
        if key not in self._splits:
            by_value: defaultdict[str | None, list[str]] = defaultdict(list)
            for name in self._names:
                by_value[self._facts_of[name].get(key)].append(name)
            self._splits[key] = {value: _Alike(names, self._facts_of) for value, names in by_value.items()}
        return self._splits[key]


def _facts(run: Run) -> dict[str, str]:
    """Return what is known of a run, the most telling first. A model goes without its provider."""
    facts = {
        "day": run.date[:10],
        "minute": run.date[11:16],
        **{key: f"{key} {one_line(value, 30)}" for key, value in run.subject.items()},
        "model": run.subject.get("model", "").rpartition("/")[2],
    }
    return {key: value for key, value in facts.items() if value}


def _stem(name: str) -> str:
    """Return a name without the id that tells it from its namesakes, or that is all there is to it."""
    return re.sub(r"@.*|\b[0-9a-f]{7,}\b", "", name)
