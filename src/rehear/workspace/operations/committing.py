"""Committing to a run, and drawing its sample once the seed has come."""

from rehear.model.errors import RehearError
from rehear.model.ledger import Commitment, Draw, Entry, now
from rehear.scoring.planning import first_draw
from rehear.workspace.operations.commitments import (
    awaits_seed,
    changed_parts,
    commitment_of,
    committed_runs,
    excluded_of,
    part_titles,
    parts_of,
)
from rehear.workspace.state.open_store import OpenStore


def commit(store: OpenStore, run: str, *, size: str | None = None, suspects: bool = False, again: bool = False) -> str:
    """Record a commitment to a run as it is now, and return its digest. Nothing is drawn.

    Asked again with nothing changed, it returns the same digest, and keeps any seed unless it is `again`.
    """
    with store.ledger_file.writing():
        store.refresh()
        rules = store.policy(run).review
        commitment = Commitment(
            time=now(),
            replaces=_ids_of_commitments(store, run),
            run=run,
            parts=parts_of(store, run),
            excluded=excluded_of(store, run),
            passes=size or rules.sample,
            suspects=suspects or rules.suspects,
        )
        current = commitment_of(store, run)
        if again or current is None or current.removed or current.digest != commitment.digest:
            store.ledger_file.append([commitment])
    store.refresh()
    return commitment.digest


def seeded_entries(store: OpenStore, commitment: Commitment, seed: str) -> list[Entry]:
    """Return the commitment with its seed, and the draws that follow from the two."""
    run = commitment.run
    if changed := changed_parts(store, commitment):
        raise RehearError(
            f"{run} is not as it was when you committed to it. This differs: {part_titles(changed)}. "
            "Put it back, or run `rehear sample --commit` again and ask for a new seed."
        )
    answered = commitment.changed(time=now(), replaces=_ids_of_commitments(store, run), seed=seed)
    return [answered, *(_draw(store, name, commitment, seed) for name in committed_runs(store, run))]


def _draw(store: OpenStore, run: str, commitment: Commitment, seed: str) -> Draw:
    """Return the draw that was committed to. It sets any earlier one aside, which is no choice of the vendor's."""
    earlier = store.ledger.every(Commitment)
    had_another_seed = any(old.digest == commitment.digest and old.seed not in (None, seed) for old in earlier)
    draw = first_draw(
        store.judged_run(run),
        seed,
        by_hand=True,
        passes=commitment.passes,
        certain=store.policy(commitment.run).review.always,
        suspects="before" if commitment.suspects else "no",
        redrawn=store.draw(run).redrawn + (1 if had_another_seed else 0),
    )
    return draw.changed(time=now(), replaces=tuple(old.id for old in store.ledger.draws(run)))


def giving_up(store: OpenStore, run: str) -> list[Commitment]:
    """Return the entry that gives a run's commitment up, or none if it has none in force."""
    commitment = commitment_of(store, run)
    if commitment is None or commitment.removed:
        return []
    return [commitment.changed(time=now(), replaces=_ids_of_commitments(store, run), removed=True)]


def waiting_notices(store: OpenStore, runs: list[str]) -> list[str]:
    """Return a notice if one of some runs waits for its seed. It names no run, as names may be masked."""
    if not any(awaits_seed(store, run) for run in runs):
        return []
    return [
        "The sample waits for the buyer's seed: `rehear sample --seed SEED`. "
        "Decisions are kept, but the passes that are queued until then are not the sample."
    ]


def _ids_of_commitments(store: OpenStore, run: str) -> tuple[str, ...]:
    return tuple(entry.id for entry in store.ledger.every(Commitment) if entry.run == run)
