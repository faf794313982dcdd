"""Drawing and extending samples."""

import secrets
from collections.abc import Iterable

from rehear.model.errors import RehearError
from rehear.model.ledger import Draw, PolicySnapshot, now
from rehear.model.policy import checked_size
from rehear.model.text import storable
from rehear.scoring.estimators.intervals import sample_size
from rehear.scoring.planning import first_draw
from rehear.workspace.operations import committing
from rehear.workspace.operations.commitments import (
    awaits_seed,
    commitment_of,
    committed_runs,
    refuse_while_waiting,
    seed_of,
)
from rehear.workspace.operations.settling import follow_seed
from rehear.workspace.state.open_store import OpenStore

_SALT_BYTES = 16


def ensure_drawn(store: OpenStore, runs: Iterable[str]) -> None:
    """Record the default draw of each run that has none, so that its sample can no longer change by itself.

    A run that waits for the seed of its commitment stays undrawn.
    """
    undrawn = [run for run in runs if not store.ledger.draws(run) and not awaits_seed(store, run)]
    if not undrawn:
        return
    with store.ledger_file.writing():
        # Another process may have drawn before the lock was taken.
        store.refresh()
        store.ledger_file.append(store.draw(run).changed(time=now()) for run in undrawn if not store.ledger.draws(run))
    store.refresh()


def commit(store: OpenStore, run: str, *, size: str | None = None, suspects: bool = False, again: bool = False) -> str:
    """Commit to a run and to the sample that it is to have, and return the digest to send to the buyer."""
    return committing.commit(store, run, size=_checked(size), suspects=suspects, again=again)


def _checked(size: str | None) -> str | None:
    try:
        return None if size is None else checked_size(size)
    except ValueError as error:
        raise RehearError(f"{error}.") from None


def runs_to_sample(store: OpenStore, runs: list[str], seed: str | None) -> list[str]:
    """Return those of some runs that a seed is for: the ones that wait for it with their baselines, or else all."""
    waiting = [run for run in runs if awaits_seed(store, run)] if seed is not None else []
    return list(dict.fromkeys(name for run in waiting for name in committed_runs(store, run))) or runs


def sample(
    store: OpenStore,
    runs: Iterable[str],
    *,
    size: str | None = None,
    seed: str | None = None,
    suspects: bool = False,
    redraw: bool = False,
) -> list[str]:
    """Draw each run's sample, or extend the one that it has, and return any notices for the user.

    A `seed` answers the commitment of a run that waits for one, and a `redraw` gives a commitment up.
    """
    runs = list(runs)
    size = _checked(size)
    seed = None if seed is None else storable(seed)
    if not redraw:
        _answer_commitments(store, runs, seed)
    # Runs that are drawn again together share a salt.
    redraw_salt = secrets.token_hex(_SALT_BYTES)
    notices: list[str] = []
    with store.ledger_file.writing():
        store.refresh()
        given_up = [entry for run in runs for entry in committing.giving_up(store, run)] if redraw else []
        draws = []
        for run in runs:
            live = store.ledger.draws(run)
            if live and not redraw:
                draw = _extended(store, store.draw(run), size=size, seed=seed, suspects=suspects, notices=notices)
            else:
                draw = _new_draw(store, run, size=size, seed=seed, suspects=suspects, redraw_salt=redraw_salt)
            if live != [draw]:
                draws.append(draw.changed(time=now(), replaces=tuple(old.id for old in live)))
        store.ledger_file.append([*given_up, *draws])
    store.refresh()
    return notices


def _answer_commitments(store: OpenStore, runs: list[str], seed: str | None) -> None:
    """Draw each of some runs that waits for a seed. Raise if there is such a run, and no seed."""
    store.refresh()
    for run in [run for run in runs if awaits_seed(store, run)]:
        with store.ledger_file.writing():
            store.refresh()
            if not seed:
                refuse_while_waiting(store, run)
            commitment = commitment_of(store, run)
            if not (seed and commitment and awaits_seed(store, run)):
                continue
            store.ledger_file.append(committing.seeded_entries(store, commitment, seed))
        store.refresh()
        follow_seed(store, run)


def _new_draw(
    store: OpenStore, run: str, *, size: str | None, seed: str | None, suspects: bool, redraw_salt: str
) -> Draw:
    """Return a run's first draw, or one to replace the draw that it has. What is not given comes from the policy."""
    current = store.draw(run)
    is_redraw = bool(store.ledger.draws(run))
    if seed is not None:
        salt = seed
        by_hand = True
    elif is_redraw:
        salt = redraw_salt
        by_hand = False
    else:
        salt = current.salt
        by_hand = current.seed_by_hand
    judged_run = store.judged_run(run)
    rules = judged_run.policy.review
    return first_draw(
        judged_run,
        salt,
        by_hand,
        passes=size or rules.sample,
        suspects="before" if suspects or rules.suspects else "no",
        redrawn=current.redrawn + 1 if is_redraw else 0,
    )


def _extended(
    store: OpenStore, draw: Draw, *, size: str | None, seed: str | None, suspects: bool, notices: list[str]
) -> Draw:
    """Return the draw with a larger size or with suspects added. A smaller size adds to `notices` instead."""
    if seed is not None and seed != draw.salt:
        raise RehearError(
            f"{draw.run} was already drawn with another seed. Swapping seeds until the sample looks good "
            "would void the intervals. Add --redraw to do it on the record."
        )
    passes = store.state_alone(draw.run).plan.frame.passes.bit_count()
    drawn = sample_size(draw.passes, passes)
    wanted = sample_size(size, passes) if size else drawn
    if wanted < drawn:
        notices.append(f"{draw.run}: the sample stays at {drawn:,} passes; a sample only grows, unless you --redraw.")
    elif wanted > drawn:
        # Before anything is decided, nobody can have chosen the size by the result. A commitment fixed it earlier.
        is_committed = draw.salt in store.kept(_buyers_seeds)
        is_fixed_in_advance = not store.decisions_by_slot(draw.run) and not is_committed
        draw = draw.changed(passes=size, population=draw.population if is_fixed_in_advance else "")
    if suspects and draw.suspects == "no":
        draw = draw.changed(suspects="after")
    return draw


def _buyers_seeds(store: OpenStore) -> set[str | None]:
    return {seed_of(store, run) for run in store.runs}


def conflicts(store: OpenStore) -> list[str]:
    """Return a notice for each draw or policy that merged stores disagree on. Every store picks the same side."""
    return store.kept(_draw_conflicts) + store.kept(_policy_conflicts)


def _draw_conflicts(store: OpenStore) -> list[str]:
    notices = []
    for run in dict.fromkeys(draw.run for draw in store.ledger.draws()):
        draws = store.ledger.draws(run)
        # Draws that differ only in when they were made, or in what they replace, are one sample.
        if len(draws) > 1 and len({draw.changed(time="", replaces=()).id for draw in draws}) > 1:
            winner = draws[0]
            notices.append(
                f"The merged stores drew different samples of {run}. The one with seed {winner.salt} and size "
                f"{winner.passes} counts. Every decision is kept, but those outside it do not narrow the "
                "intervals as sampled ones do. `rehear sample` settles on it."
            )
    return notices


def _policy_conflicts(store: OpenStore) -> list[str]:
    by_governed_runs: dict[frozenset[str], list[PolicySnapshot]] = {}
    for snapshot in store.ledger.policies():
        by_governed_runs.setdefault(frozenset(snapshot.policy.runs), []).append(snapshot)
    notices = []
    for winner, *rivals in by_governed_runs.values():
        if any(rival.policy != winner.policy for rival in rivals):
            notices.append(
                f"The merged stores had different policies. {winner.name} of {winner.time[:10]} counts; "
                "choose one with `rehear policy FILE`."
            )
    return notices
