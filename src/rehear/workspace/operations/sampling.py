"""Drawing and extending samples."""

import secrets
from collections.abc import Iterable
from typing import Any

from rehear.model.errors import RehearError
from rehear.model.ledger import Draw, now
from rehear.model.policy import checked_size
from rehear.model.text import storable
from rehear.scoring.estimators.intervals import sample_size
from rehear.scoring.planning import first_draw
from rehear.workspace.state.open_store import OpenStore


def ensure_drawn(store: OpenStore, runs: Iterable[str]) -> None:
    """Record the default draw of each run that has none. The sample is then settled."""
    if undrawn := [name for name in runs if not store.draws(name)]:
        with store.ledger.writing():
            store.refresh()
            store.ledger.append(store.draw(name).changed(time=now()) for name in undrawn if not store.draws(name))
        store.refresh()


def sample(
    store: OpenStore,
    runs: Iterable[str],
    *,
    size: str | None = None,
    seed: str | None = None,
    suspects: bool = False,
    redraw: bool = False,
    **choices: Any,
) -> list[str]:
    """Draw or extend each run's sample, and return notices. `choices` are further fields of a new draw."""
    notices: list[str] = []
    try:
        size = None if size is None else checked_size(size)
    except ValueError as error:
        raise RehearError(f"{error}.") from None
    seed = seed and storable(seed)
    fresh = secrets.token_hex(16)
    with store.ledger.writing():
        store.refresh()
        draws = []
        for name in runs:
            live, current = store.draws(name), store.draw(name)
            if live and not redraw:
                draw = _extended(store, current, size, seed, suspects, notices)
            else:
                wanted = choices | ({"passes": size} if size else {}) | ({"suspects": "before"} if suspects else {})
                salt = seed if seed is not None else fresh if live else current.salt
                by_hand = seed is not None or (not live and current.seed_by_hand)
                redrawn = current.redrawn + 1 if live else 0
                draw = first_draw(store.judged_run(name), salt, by_hand, redrawn=redrawn, **wanted)
            if live != [draw]:
                draws.append(draw.changed(time=now(), replaces=tuple(old.id for old in live)))
        store.ledger.append(draws)
    store.refresh()
    return notices


def _extended(
    store: OpenStore, draw: Draw, size: str | None, seed: str | None, suspects: bool, notices: list[str]
) -> Draw:
    if seed is not None and seed != draw.salt:
        raise RehearError(
            f"{draw.run} was already drawn with another seed. Swapping seeds until the sample looks good "
            "would void the intervals. Add --redraw to do it on the record."
        )
    passes = store.state_alone(draw.run).plan.frame.passes.bit_count()
    drawn = sample_size(draw.passes, passes)
    if size and (wanted := sample_size(size, passes)) != drawn:
        if wanted < drawn:
            notices.append(
                f"{draw.run}: the sample stays at {drawn:,} passes; a sample only grows, unless you --redraw."
            )
        else:
            # Before anything is decided, nobody can have chosen the size by the result.
            unseen = not store.decisions_by_slot(draw.run)
            draw = draw.changed(passes=size, population=draw.population if unseen else "")
    return draw.changed(suspects="after") if suspects and draw.suspects == "no" else draw


def conflicts(store: OpenStore) -> list[str]:
    """What merged stores disagree on. Every store picks the same side."""
    found = []
    for name in dict.fromkeys(draw.run for draw in store.draws()):
        draws = store.draws(name)
        if len({draw.changed(time="", replaces=()).id for draw in draws}) > 1:
            found.append(
                f"The merged stores drew different samples of {name}. The one with seed {draws[0].salt} and size "
                f"{draws[0].passes} counts. Every decision is kept, but those outside it do not narrow the "
                "intervals as sampled ones do. `rehear sample` settles on it."
            )
    for scope in {frozenset(snapshot.policy.runs) for snapshot in store.policies()}:
        rivals = [snapshot for snapshot in store.policies() if frozenset(snapshot.policy.runs) == scope]
        if any(rival.policy != rivals[0].policy for rival in rivals):
            found.append(
                f"The merged stores had different policies. {rivals[0].name} of {rivals[0].time[:10]} counts; "
                "choose one with `rehear policy FILE`."
            )
    return found
