"""Counting a table's column of people's labels as their decisions, when it is imported with `--map human=`.

The labels are checked while the import can still be undone, and recorded once it is done.
Most imports have none, so the table reader is loaded only where it is used.
"""

from collections import Counter
from collections.abc import Collection, Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from rehear.files.text import reading_as
from rehear.formats.discover import FoundSource
from rehear.formats.source import Source
from rehear.model.errors import InputError
from rehear.model.ledger import Decision
from rehear.model.policy import Policy
from rehear.model.scale import FAIL, PASS
from rehear.model.text import count, first_few
from rehear.review.judged_run import JudgedRun
from rehear.scoring.estimators.methods import LATEST_METHODS
from rehear.store.runs import StoredRun
from rehear.workspace.operations.deciding import new_decision
from rehear.workspace.state.open_store import OpenStore

if TYPE_CHECKING:
    from rehear.formats.table.human_labels import HumanLabel

_REASON_START = "From the table's column"


class CheckedLabel(NamedTuple):
    """A label, the judgement that it is about, and its value on that judgement's scale."""

    label: "HumanLabel"
    run: str
    slot: int
    value: str | None
    """None for "unsure"."""


def checked_labels(
    store: OpenStore, sources: list[FoundSource], runs: Collection[str], policy: Policy | None
) -> list[CheckedLabel]:
    """Return the labels of those runs that are mapped to have some. `policy` is one that is about to be stored."""
    with_labels = [
        stored
        for name, stored in store.runs_file.runs().items()
        if name in runs and any(key.lower() == "human" and value for key, value in stored.origin.mapping.items())
    ]
    checked: list[CheckedLabel] = []
    for source_format, source in sources if with_labels else ():
        digest = source_format.digest(source)
        if of_source := [stored for stored in with_labels if stored.origin.has_digest(digest)]:
            checked += _checked_in_file(store, source.path, of_source, policy)
    return checked


def _checked_in_file(
    store: OpenStore, file: Path, runs: list[StoredRun], policy: Policy | None
) -> Iterator[CheckedLabel]:
    from rehear.formats.table.human_labels import human_labels

    origin = runs[0].origin
    with reading_as(origin.encoding):
        labels = list(human_labels(Source(file, origin.mapping, name=Source(Path(origin.path)).stem)))
    store.runs_changed()
    for stored in runs:
        name = stored.run.name
        own_policy = policy if policy and store.is_for(policy, name) else store.policy(name)
        # Not through the store, which would go on remembering a run whose import is undone.
        judged_run = JudgedRun(stored.run, store.runs_file.index(stored.id), own_policy, methods_version=LATEST_METHODS)
        for label in labels:
            place = label.judgement
            slot = judged_run.find(place.case, place.repeat, place.check) if place.run == stored.origin.key else None
            if slot is None:
                continue
            try:
                yield CheckedLabel(label, name, slot, _value(label.text, judged_run, slot))
            except ValueError as error:
                raise InputError(file, str(error), f"{label.row}, column {label.column}") from None


def _value(text: str, judged_run: JudgedRun, slot: int) -> str | None:
    """Return a label's value. A bare pass or fail for a score keeps the judge's score, unless it goes against that."""
    from rehear.formats.table.cells import cell_value
    from rehear.workspace.operations.typed_answers import typed_value

    if text.lower() == "unsure":
        return None
    scale = judged_run.scale(slot)
    side = cell_value(text)
    if not scale.bounds or side not in (PASS, FAIL):
        return typed_value(text, scale)
    judged = judged_run.judge_value(slot)
    return judged.value if judged.passes == (side == PASS) else scale.nearest(side == PASS)


def record_labels(store: OpenStore, labels: list[CheckedLabel]) -> list[str]:
    """Record the labels that are new as decisions, all or none, and return notices for the user."""
    if not labels:
        return []
    with store.ledger_file.writing():
        store.refresh()
        # Identical repeats are one item.
        by_item: dict[tuple[str, str], list[CheckedLabel]] = {}
        for checked in labels:
            by_item.setdefault((store.item(checked.run, checked.slot), checked.label.reviewer), []).append(checked)
        decisions = [decision for alike in by_item.values() if (decision := _decision(store, alike))]
        store.ledger_file.append(decisions)
    store.refresh()
    if not decisions:
        return []
    reviewers = first_few(dict.fromkeys(decision.reviewer for decision in decisions))
    notices = [f"Counted {count(len(decisions), 'label')} as decisions by {reviewers}."]
    for run, labelled in Counter(run for run, _ in {(checked.run, checked.slot) for checked in labels}).items():
        if labelled < (total := store.judged_run(run).slots.bit_count()):
            notices.append(
                f"{labelled:,} of the {total:,} judgements of {run} have a label. They were not drawn at random, so "
                "the others are estimated only from the sample, which `rehear review` queues."
            )
    return notices


def _decision(store: OpenStore, alike: list[CheckedLabel]) -> Decision | None:
    """Return the decision for one person's labels on one item, or None if the table said the same when last imported.

    So importing again undoes nothing that people have done since. Labels that differ make an "unsure".
    """
    label, run, slot, value = alike[0]
    if any(other.value != value for other in alike):
        value = None
    judged_run = store.judged_run(run)
    items = store.items(run, slot)
    earlier = store.ledger.decisions_on(items, partial(judged_run.place, slot))
    imported = [old for old in earlier if old.reviewer == label.reviewer and old.reason.startswith(_REASON_START)]
    reason = f"{_REASON_START} {label.column}: {label.text}. {label.comment}".rstrip()
    last = max(imported, key=lambda old: old.time, default=None)
    if last and (last.value, last.reason) == (value, reason):
        return None
    return new_decision(
        earlier,
        rules=judged_run.policy.review,
        item=items.current,
        place=judged_run.place(slot),
        reviewer=label.reviewer,
        action="unsure" if value is None else "answer",
        value=value,
        reason=reason,
    )
