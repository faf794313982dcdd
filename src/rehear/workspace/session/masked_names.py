"""Which names a mask hides: those of the store's models, runs, sources and judges."""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from rehear.model.masking import tested_names
from rehear.model.records import NO_JUDGE
from rehear.review.judged_run import JudgedRun
from rehear.review.run_cache import cached_per_run
from rehear.workspace.session.name_mask import NameMask
from rehear.workspace.state.open_store import OpenStore

_NAMELESS_JUDGES = ("judge", "grader", NO_JUDGE)
"""What readers call a judge whose source does not name it."""


def mask_for(store: OpenStore, judged_runs: Sequence[JudgedRun], titles: Mapping[str, str]) -> NameMask:
    """Return the mask for something that is about some runs. `titles` gives the stand-in of every masked run."""
    models = [name for judged_run in judged_runs for name in tested_names(judged_run.run)]
    # A transcript may name another run or its model too. But one that is called `agent` must not garble every text.
    others = [name for stored in store.runs.values() for name in tested_names(stored.run)]
    # A renamed run's texts still hold the name that it had.
    titles = {old: title for name, title in titles.items() for old in store.former_names(name)} | dict(titles)
    models += filter(_is_no_plain_word, [*others, *titles])
    runs = {}
    for name, title in titles.items():
        source = store.run(name).origin.path
        runs[source] = runs[Path(source).name] = f"the source of {title}"
    # A judge that is called after its check, as an Inspect scorer is, names no model.
    checks = {check.name.partition(".")[0] for run in judged_runs for check in run.index.checks}
    by_code = {name for run in judged_runs for name, is_code in _judges(run) if is_code}
    nameless = {*_NAMELESS_JUDGES, *checks, *by_code}
    judges = {name: number for name, number in judge_numbers(judged_runs).items() if name not in nameless}
    return NameMask(models, {**runs, **titles}, judges)


def judge_numbers(judged_runs: Iterable[JudgedRun]) -> dict[str, str]:
    """Return the stand-in of each judge, such as `judge 2`."""
    names = dict.fromkeys(name for judged_run in judged_runs for name, _ in _judges(judged_run))
    return {name: name if name == NO_JUDGE else f"judge {number}" for number, name in enumerate(names, 1)}


def _is_no_plain_word(name: str) -> bool:
    """Return whether a name, without its provider's prefix, is neither an ordinary word nor a number."""
    bare = name.rpartition("/")[2]
    return not bare.isalpha() and any(map(str.isalpha, bare))


@cached_per_run
def _judges(judged_run: JudgedRun) -> list[tuple[str, bool]]:
    """Return each judge of a run, in the order of first appearance, and whether it is code."""
    summaries = judged_run.index.summaries
    return list(dict.fromkeys((grade.judge, grade.by_code) for summary in summaries for grade in summary.grades))
