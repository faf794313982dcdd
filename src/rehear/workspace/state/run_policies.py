"""Each run's policy and baseline, worked out once for as long as the runs, the policies and the names stay the same."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property

from rehear.model.ledger import PolicySnapshot
from rehear.model.policy import Policy
from rehear.scoring.gates.measures import needs_baseline
from rehear.store.runs import StoredRun
from rehear.workspace.state.named_policies import PolicyFinder, naming_age, run_meant, with_baselines
from rehear.workspace.state.run_names import RunNames

_NO_POLICY = Policy()


class RunPolicies:
    """Says what governs each of a store's runs, and which runs are compared. It takes and gives shown names."""

    def __init__(
        self,
        runs: Mapping[str, StoredRun],
        snapshots: Sequence[PolicySnapshot],
        override: Policy | None,
        names: RunNames,
        latest_names: RunNames,
    ) -> None:
        """`names` are those in force. A policy is read by the `latest_names`, as it may come after a later rename."""
        self.basis = runs, snapshots, override, names, latest_names
        self._runs = runs
        self._finder = PolicyFinder(snapshots, latest_names)
        self._override = override
        self._names = names
        self._latest_names = latest_names
        self._by_run: dict[str, Policy] = {}
        self._as_shown: dict[tuple[int, str | None], Policy] = {}
        """By the identity of a policy as it was written, and the time at which its names were meant."""

    def snapshot(self, run: str) -> PolicySnapshot | None:
        """Return the stored policy that governs a run."""
        return self._finder.governing(self._names.stored(run))

    def policy(self, run: str) -> Policy:
        """Return the policy for a run: the override, else a stored one, else the one that came with its source."""
        if run not in self._by_run:
            policy, time = self._as_written(run)
            if (id(policy), time) not in self._as_shown:
                self._as_shown[id(policy), time] = with_baselines(policy, lambda name: self._shown(name, time))
            self._by_run[run] = self._as_shown[id(policy), time]
        return self._by_run[run]

    def _as_written(self, run: str) -> tuple[Policy, str | None]:
        """Return a run's policy, and the time at which its names were meant. That is None for the present."""
        if self._override and is_for(self._override, run, self._names):
            return self._override, None
        if snapshot := self.snapshot(run):
            return snapshot.policy, snapshot.time
        own = self._runs[run].run.policy if run in self._runs else None
        return own or _NO_POLICY, ""

    def _shown(self, name: str, time: str | None) -> str:
        stored = run_meant(name, self._latest_names, time, self.stored_names)
        return name if stored is None else self._names.shown(stored)

    @cached_property
    def stored_names(self) -> Mapping[str, None]:
        """The runs' stored names, in order and quick to look up."""
        return dict.fromkeys(map(self._names.stored, self._runs))

    @cached_property
    def baselines(self) -> Mapping[str, str]:
        """The run that each one is compared with, where that is in the store."""
        by_origin = {(stored.origin.path, stored.origin.key): name for name, stored in self._runs.items()}
        baselines = {}
        for run, stored in self._runs.items():
            if (policy := stored.run.policy) and self._as_written(run)[0] is policy:
                # A policy that came with its source knows the runs by their names there.
                baseline = by_origin.get((stored.origin.path, policy.baseline_of(stored.origin.key) or ""))
            else:
                baseline = self.policy(run).baseline_of(run)
            if baseline and baseline != run and baseline in self._runs:
                baselines[run] = baseline
        return baselines

    @cached_property
    def comparisons(self) -> Mapping[str, list[tuple[str, str]]]:
        """By run: each (later run, baseline) pair in which it takes part, on either side."""
        pairs = defaultdict(list)
        for pair in self.baselines.items():
            for run in pair:
                pairs[run].append(pair)
        return dict(pairs)

    @cached_property
    def baselines_of_gates(self) -> Mapping[str, str]:
        """The baseline of each run that has a gate which needs one."""
        return {run: other for run, other in self.baselines.items() if any(map(needs_baseline, self.policy(run).gates))}


def is_for(policy: Policy, run: str, names: RunNames) -> bool:
    """Tell whether a policy that is given now applies to a run, by its name or a former one."""
    return not policy.runs or naming_age(policy, names.stored(run), names) is not None
