"""Which runs belong together: a run's counterpart, its series, and the ceiling arms that share its cases."""

from collections import defaultdict
from typing import NamedTuple

from rehear.model.identity import canonical_json
from rehear.review.bitsets import BitSet, slots_of
from rehear.workspace.state.open_store import OpenStore


class RunPair(NamedTuple):
    before: str
    after: str


def counterpart(store: OpenStore, run: str) -> RunPair | None:
    """Return the comparison that one would expect for a run.

    That is with its baseline, or with the last run whose baseline it is, or else with the nearest run
    that shares a case with it, an earlier one if there is any.
    """
    if baseline := store.baseline_name(run):
        return RunPair(baseline, run)
    if later := [name for name, _ in store.comparisons(run)]:
        return RunPair(run, later[-1])
    names = list(store.runs)
    position = names.index(run)
    cases = set(store.judged_run(run).index.cases)
    for other in reversed(names[:position]):
        if not cases.isdisjoint(store.judged_run(other).index.cases):
            return RunPair(other, run)
    for other in names[position + 1 :]:
        if not cases.isdisjoint(store.judged_run(other).index.cases):
            return RunPair(run, other)
    return None


def series(store: OpenStore, run: str) -> list[str]:
    """Return a run and those under the same policy that share a check with it, in the order of import."""
    names = list(store.runs)
    run = store.name_of(run)
    (members,) = _series_of(store, [run]).values()
    return [names[place] for place in slots_of(members)]


def longest_series(store: OpenStore) -> str:
    """Return the run whose series is the longest. Of several, it is the one that was imported last."""
    members = _series_of(store, list(store.runs))
    return max(reversed(members), key=lambda run: members[run].bit_count())


def _series_of(store: OpenStore, runs: list[str]) -> dict[str, BitSet]:
    """Return the series of some runs, each as a bit set of places in the order of import."""
    policy_numbers = store.kept(_policy_numbers)
    wanted_policies = {policy_numbers[run] for run in runs}
    bits = {name: 1 << place for place, name in enumerate(store.runs) if policy_numbers[name] in wanted_policies}
    having: defaultdict[tuple[int, str], BitSet] = defaultdict(int)
    for name, bit in bits.items():
        for check in store.judged_run(name).by_check:
            having[policy_numbers[name], check] |= bit
    members = {run: bits[run] for run in runs}
    for run in runs:
        for check in store.judged_run(run).by_check:
            members[run] |= having[policy_numbers[run], check]
    return members


def _policy_numbers(store: OpenStore) -> dict[str, int]:
    """Return a number for each run, which is the same where their policies are equal."""
    policies = {run: store.policy(run) for run in store.runs}
    # Most runs share one object, which may be large.
    distinct = {id(policy): policy for policy in policies.values()}
    texts = {key: canonical_json(policy.model_dump(mode="json")) for key, policy in distinct.items()}
    numbers = {text: number for number, text in enumerate(texts.values())}
    return {run: numbers[texts[id(policy)]] for run, policy in policies.items()}


class _Ceilings(NamedTuple):
    names: list[str]
    by_case: dict[str, BitSet]
    """The ceiling arms that have each case, as a bit set of places in `names`."""


def ceilings_of(store: OpenStore, run: str) -> list[str]:
    """Return the ceiling arms that share a case with a run. Their agent was told what the rubric rewards."""
    ceilings = store.kept(_ceilings)
    places = 0
    if ceilings.names:
        for case in store.judged_run(run).index.cases:
            places |= ceilings.by_case.get(case, 0)
    return [ceilings.names[place] for place in slots_of(places)]


def _ceilings(store: OpenStore) -> _Ceilings:
    names = [name for name, stored in store.runs.items() if stored.run.subject.get("arm") == "ceiling"]
    by_case: defaultdict[str, BitSet] = defaultdict(int)
    for place, name in enumerate(names):
        for case in store.judged_run(name).index.cases:
            by_case[case] |= 1 << place
    return _Ceilings(names, by_case)
