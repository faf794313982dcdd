"""Whether a published result keeps to the commitment that it holds."""

from collections.abc import Iterator
from typing import NamedTuple

from rehear.model.disclosures import Disclosure
from rehear.model.ledger import Commitment
from rehear.model.text import first_few
from rehear.scoring.estimators.intervals import sample_size
from rehear.workspace.operations.commitments import (
    BASELINE,
    changed_parts,
    commitment_of,
    committed_runs,
    excluded_of,
    part_titles,
)
from rehear.workspace.operations.settling import seeded_start
from rehear.workspace.state.open_store import OpenStore

_KIND = "commitment"


class Departures(NamedTuple):
    """How a result departs from its commitment, in clauses."""

    breaches: list[str]
    """These void it."""
    exclusions: list[str]
    """These may be honest, but whoever made them could know the sample."""
    extensions: list[str]
    """These only add to what is read."""


def commitment_disclosures(store: OpenStore, run: str) -> list[Disclosure]:
    """Return what a reader should know of a run's commitment and seed. Nothing, if it has no commitment."""
    commitment = commitment_of(store, run)
    if commitment is None:
        return []
    found = departures(store, commitment)
    committed = f"The publisher committed to this run's digest, {commitment.digest},"
    if found.breaches:
        return [Disclosure(_KIND, f"{committed} and did not keep to it: {'; '.join(found.breaches)}.")]
    drawn = (
        f"{committed} and then drew the sample from the seed {commitment.seed!r}. "
        "Only whoever chose that seed can confirm that the digest came first."
    )
    after = "After the commitment, when the sample could be known,"
    return [
        Disclosure(_KIND, drawn, warns=False),
        *(Disclosure(_KIND, f"{after} {clause}.") for clause in found.exclusions),
        *(Disclosure(_KIND, f"{after} {clause}.", warns=False) for clause in found.extensions),
    ]


def departures(store: OpenStore, commitment: Commitment) -> Departures:
    if commitment.removed:
        return Departures(["it was given up, and the sample was drawn again"], [], [])
    if commitment.seed is None:
        return Departures(["no sample was drawn from a seed that answers it"], [], [])
    found = Departures([], list(_exclusion_changes(store, commitment)), [])
    if changed := changed_parts(store, commitment):
        found.breaches.append(f"this has changed since: {part_titles(changed)}")
        return found
    for run in committed_runs(store, commitment.run):
        _check_draw(store, run, commitment, found)
    found.breaches.extend(_audit_breaches(store, commitment))
    return found


def _exclusion_changes(store: OpenStore, commitment: Commitment) -> Iterator[str]:
    then, present = set(commitment.excluded), set(excluded_of(store, commitment.run))
    for tests, change in ((present - then, "taken out of"), (then - present, "put back into")):
        if tests:
            yield f"this was {change} the score: {first_few(_test_title(*test) for test in sorted(tests))}"


def _test_title(side: str, case: str, check: str) -> str:
    title = f"{case} (check {check})" if check else case
    return f"{title} in the baseline" if side == BASELINE else title


def _check_draw(store: OpenStore, run: str, commitment: Commitment, found: Departures) -> None:
    sample = "the sample" if run == commitment.run else "the baseline's sample"
    plan = store.state_alone(run).plan
    draw = plan.draw
    if draw.salt != commitment.seed:
        found.breaches.append(f"{sample} was drawn from another seed")
    is_taken_out_alike = (
        draw.certain == store.policy(commitment.run).review.always
        and not draw.contested
        and (draw.suspects == "before") == commitment.suspects
    )
    if not is_taken_out_alike:
        found.breaches.append(f"other judgements were taken out before {sample} was drawn")
    if draw.fails is not None:
        found.breaches.append(f"{sample} was fitted to a budget")
        return
    passes = plan.frame.passes.bit_count()
    promised, drawn = sample_size(commitment.passes, passes), sample_size(draw.passes, passes)
    sizes = f"from {promised:,} to {drawn:,} passes"
    if drawn < promised:
        found.breaches.append(f"{sample} was cut {sizes}")
    elif drawn > promised and plan.is_fixed:
        found.breaches.append(f"{sample} grew {sizes}, and is counted as if its size had been fixed in advance")
    elif drawn > promised:
        found.extensions.append(f"{sample} grew {sizes}. Its intervals allow for that")


def _audit_breaches(store: OpenStore, commitment: Commitment) -> Iterator[str]:
    request = store.ledger.audits().get((commitment.run, ""))
    start = store.ledger.start_of(request) if request else None
    if request is None or start is None:
        return
    if request.salt != commitment.seed:
        yield "the audit's order does not come from the seed"
        return
    due = seeded_start(store, request)
    if due is None or (start.decided, start.suspects) != (due.decided, due.suspects):
        yield "the audit took other answers as known at its start than those on the judge's fails"
