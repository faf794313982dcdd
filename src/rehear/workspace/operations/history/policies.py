"""The policies that have governed a run, as they are published."""

from collections.abc import Collection

from rehear.model.history import EarlierPolicy
from rehear.model.ledger import PolicySnapshot, unreplaced
from rehear.model.policy import Policy
from rehear.scoring.gates.measures import needs_baseline
from rehear.scoring.gates.verdicts import gate_results, verdict_of
from rehear.workspace.state.named_policies import PolicyFinder, run_meant, with_baselines
from rehear.workspace.state.open_store import OpenStore


def compares(policy: Policy) -> bool:
    """Tell whether a gate of the policy needs a baseline."""
    return any(map(needs_baseline, policy.gates))


def published_policy(store: OpenStore, run: str) -> Policy:
    """Return a run's policy with nothing in it about other runs or the source, but a baseline that it needs."""
    return _alone(store.policy(run), run, store.baseline_name(run))


def _alone(policy: Policy, run: str, stored_baseline: str | None = None) -> Policy:
    baseline: str | None = None
    if policy.is_baseline(run):
        # It names itself, so that its `drop` gates stay out of its verdict.
        baseline = run
    elif compares(policy):
        baseline = stored_baseline or policy.baseline_of(run)
    return policy.model_copy(update={"runs": (), "map": {}, "baseline": baseline})


def earlier_policies(store: OpenStore, run: str, names: Collection[str], review_began: str) -> list[EarlierPolicy]:
    """Return the other policies that have governed a run, under any of some names, since reviewing began."""
    if not review_began:
        return []
    snapshots = store.ledger.every(PolicySnapshot)
    moments = sorted({review_began, *(snapshot.time for snapshot in snapshots if snapshot.time > review_began)})
    policies = [published_policy(store, run)]
    for moment in moments:
        in_force = unreplaced(snapshot for snapshot in snapshots if snapshot.time <= moment)
        finder = PolicyFinder(in_force, store.names)
        by_name = {name: finder.governing(store.names.stored(name)) for name in sorted(names)}
        had_none = not any(by_name.values()) and store.snapshot_for(run) is not None
        for name, snapshot in by_name.items():
            if snapshot is None and not (had_none and name == run):
                continue
            policy = _alone(_as_shown(store, snapshot) if snapshot else store.run(run).run.policy or Policy(), name)
            # A baseline's name for itself says nothing of a run that only has the same transcripts.
            if policy not in policies and (name == run or policy.baseline != name):
                policies.append(policy)
    current, *earlier = policies
    return [EarlierPolicy(policy=policy, verdict=_stated_verdict(store, run, policy, current)) for policy in earlier]


def _as_shown(store: OpenStore, snapshot: PolicySnapshot) -> Policy:
    among = [store.names.stored(name) for name in store.runs]

    def shown(name: str) -> str:
        stored = run_meant(name, store.names, snapshot.time, among)
        return name if stored is None else store.names.shown(stored)

    return with_baselines(snapshot.policy, shown)


def _stated_verdict(store: OpenStore, run: str, policy: Policy, current: Policy) -> str | None:
    """Return the verdict under a policy whose baseline is not published, as no reader could work that out."""
    if not compares(policy) or policy.baseline in (current.baseline, run):
        return None
    override, store.policy_override = store.policy_override, policy
    try:
        state = store.state(run)
        gates, _ = gate_results(state, store.baseline(run))
        return verdict_of(state, [gate.outcome for gate in gates])
    finally:
        store.policy_override = override
