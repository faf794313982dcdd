"""What a commitment to a run holds, and where a run's commitment stands.

A vendor commits to a digest, and only then does the buyer choose the seed. So the digest covers all by which someone
who knows the seed could steer the sample or the result. It must come out the same from a published zip, so it holds no
run's name, no text of a transcript or a question, and no label but through what a gate selects.
"""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from rehear.model.errors import RehearError
from rehear.model.identity import canonical_json, check_id
from rehear.model.ledger import Commitment, unreplaced
from rehear.review.bitsets import as_bytes, slots_of
from rehear.review.judged_run import JudgedRun, Scope
from rehear.scoring.gates.selection import groups_of
from rehear.workspace.state.open_store import OpenStore

PART_TITLES = {
    "trials": "the cases, repeats or transcripts",
    "checks": "the checks or their pass lines",
    "values": "the judge's answers",
    "selections": "the cases that a gate selects",
    "policy": "the policy",
}
BASELINE = "baseline"


def commitment_of(store: OpenStore, run: str) -> Commitment | None:
    """Return a run's latest commitment, even if it was given up."""
    return next(iter(unreplaced(store.ledger.about(Commitment, run))), None)


def commitment_entries(store: OpenStore, run: str) -> list[Commitment]:
    """Return what a published result holds of a run's commitments.

    One that was given up says nothing about a run whose transcripts have been replaced since. Raise if the run
    still waits for its seed, as it has no sample to publish.
    """
    refuse_while_waiting(store, run)
    commitment = commitment_of(store, run)
    if commitment is None or (commitment.removed and "trials" in changed_parts(store, commitment)):
        return []
    return [commitment]


def seed_of(store: OpenStore, run: str) -> str | None:
    """Return the seed that answered a run's commitment, if there is one in force."""
    commitment = commitment_of(store, run)
    return commitment.seed if commitment and not commitment.removed else None


def awaits_seed(store: OpenStore, run: str) -> bool:
    commitment = commitment_of(store, run)
    return commitment is not None and commitment.seed is None and not commitment.removed


def refuse_while_waiting(store: OpenStore, run: str) -> None:
    if awaits_seed(store, run):
        raise RehearError(
            f"{run} waits for the buyer's seed. Give it with `rehear sample --seed SEED`, "
            "or give the commitment up with `rehear sample --redraw`."
        )


def committed_runs(store: OpenStore, run: str) -> list[str]:
    """Return the runs that a commitment to this one covers: itself, and its baseline if a gate needs that."""
    return [judged_run.run.name for judged_run in store.audit_subject(run).runs]


def parts_of(store: OpenStore, run: str) -> dict[str, str]:
    """Return the digest of each part of a run as it is now, by the keys of `PART_TITLES`, and one of its baseline."""
    own, *others = (judged_run.without_exclusions for judged_run in store.audit_subject(run).runs)
    policy = own.policy.model_dump(mode="json", exclude_defaults=True, exclude={"runs", "map", "baseline"})
    parts = _parts_of_run(store, own)
    parts["policy"] = _digest([policy, own.run.role, own.policy.is_baseline(run)])
    for baseline in others:
        # A published result reads the baseline under the run's policy, whichever it has here.
        as_published = JudgedRun(baseline.run, baseline.stored_index, own.policy, methods_version=own.methods_version)
        parts[BASELINE] = _digest([_parts_of_run(store, as_published)])
    return parts


def changed_parts(store: OpenStore, commitment: Commitment) -> list[str]:
    """Return the keys of the parts that are no longer as they were committed to."""
    present = parts_of(store, commitment.run)
    return [key for key in (*PART_TITLES, BASELINE) if present.get(key) != commitment.parts.get(key)]


def part_titles(keys: Iterable[str]) -> str:
    return "; ".join(PART_TITLES.get(key, "the baseline") for key in keys)


def excluded_of(store: OpenStore, run: str) -> tuple[tuple[str, str, str], ...]:
    """Return the exclusions that apply now, as `Commitment.excluded` holds them."""
    sides = zip(("run", BASELINE), store.audit_subject(run).runs, strict=False)
    return tuple(sorted({(side, entry.case, entry.check) for side, its_run in sides for entry in its_run.exclusions}))


def _parts_of_run(store: OpenStore, judged_run: JudgedRun) -> dict[str, str]:
    return {
        "trials": _digest(_trials(store, judged_run)),
        "checks": _digest(_by_judgement(judged_run, _check)),
        "values": _digest(_values(judged_run)),
        "selections": _digest(_selections(judged_run)),
    }


def _digest(rows: Iterable[Any]) -> str:
    digest = hashlib.sha256()
    for row in rows:
        digest.update(f"{canonical_json(row)}\n".encode())
    return digest.hexdigest()


def _trials(store: OpenStore, judged_run: JudgedRun) -> Iterator[Any]:
    """Yield each trial, and then all that the run is known to lack."""
    for trial in store.runs_file.trial_summaries(store.run(judged_run.run.name).id):
        yield trial.case, trial.repeat, trial.evidence, bool(trial.error), trial.known
    cases = judged_run.index.cases
    yield sorted((cases[gap.case], gap.check or "", gap.trials) for gap in judged_run.whole.gaps)


def _by_judgement(judged_run: JudgedRun, describe: Callable[[JudgedRun, int], Any]) -> Iterator[Any]:
    """Yield each judgement's slot with its description, which is worked out once for those that share a summary."""
    described: dict[int, Any] = {}
    for slot in slots_of(judged_run.slots | judged_run.canaries):
        summary = judged_run.index.summary_ids[slot]
        if summary not in described:
            described[summary] = describe(judged_run, slot)
        yield slot, described[summary]


def _check(judged_run: JudgedRun, slot: int) -> Any:
    check, scale = judged_run.check(slot), judged_run.scale(slot)
    return check.name, check_id(check), scale.bounds, str(scale.line), bool(scale.lower_is_better), scale.passing


def _value(judged_run: JudgedRun, slot: int) -> Any:
    given = judged_run.judge_value(slot)
    return given.judge, given.by_code, given.value, given.passes, bool(given.doubt)


def _values(judged_run: JudgedRun) -> Iterator[Any]:
    """Yield the judge's value for each judgement, and then the source's own rules for passing a trial."""
    yield from _by_judgement(judged_run, _value)
    for slots, rollup in judged_run.index.rollups:
        yield slots, rollup.model_dump(mode="json", exclude_defaults=True)


def _selections(judged_run: JudgedRun) -> Iterator[Any]:
    """Yield each gate's groups with their limits, and what is reviewed in full. A group's name may be withheld."""
    policy = judged_run.policy
    for gate in policy.gates:
        groups = groups_of(judged_run, gate).items()
        yield sorted((_members(scope), name is None, str(gate.limit(name))) for name, scope in groups)
    for where in policy.review.always:
        yield _members(judged_run.select(where))


def _members(scope: Scope) -> str:
    return hashlib.sha256(as_bytes(scope.slots | scope.cases)).hexdigest()
