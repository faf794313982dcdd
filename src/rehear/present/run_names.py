"""Helping a person to tell runs apart, where their names are long, alike or opaque."""

import re
from collections.abc import Sequence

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


def telling_facts(run: Run, runs: Sequence[Run]) -> str:
    """Return the model that a run tested, and what else sets it apart from runs with a like name.

    Whatever its name says already is left out.
    """
    facts = _facts(run)
    telling = [facts["model"]] if "model" in facts else []
    alike = [_facts(other) for other in runs if other.name != run.name and _stem(other.name) == _stem(run.name)]
    alike = [other for other in alike if other.get("model") == facts.get("model")]
    for key, value in facts.items():
        if any(other.get(key) != value for other in alike):
            telling.append(value)
            alike = [other for other in alike if other.get(key) == value]
    return " · ".join([fact for fact in telling if fact not in run.name][:_MOST_FACTS])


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
