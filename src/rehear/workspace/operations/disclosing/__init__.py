"""What a published result discloses, and which of that is a warning.

Everything is disclosed. It is a warning only if the verdict would or could differ without it.
"""

from collections.abc import Iterator
from functools import partial, reduce
from operator import or_

from rehear.documents.published_result import PublishedResult
from rehear.model.disclosures import Disclosure
from rehear.publish import disclosure_words as words
from rehear.scoring.reports.result import RunResult
from rehear.scoring.reports.undoing import ReviewedRun
from rehear.scoring.reports.undoing_effect import Undoer
from rehear.workspace.operations.commitment_check import commitment_disclosures
from rehear.workspace.operations.disclosing.records import on_record
from rehear.workspace.operations.disclosing.standing import (
    has_something_to_lose,
    on_the_audits,
    on_the_draws,
    on_the_review,
    on_the_versions,
)
from rehear.workspace.operations.disclosing.undoable import Undoable, undoables
from rehear.workspace.state.open_store import OpenStore


def disclosures_of(store: OpenStore, result: RunResult, published: PublishedResult) -> list[Disclosure]:
    """Return all that a result discloses, warnings first. `store` holds that result and nothing else."""
    history = published.history()
    names = filter(None, [result.run, store.baseline_name(result.run)])
    runs = [_reviewed(store, name) for name in names]
    disclosures = [
        *_with_effects(result, list(undoables(result, history, runs)), runs),
        *on_record(result, history, store.policy(result.run)),
        *on_the_versions(result, history),
        *on_the_draws(result, history),
        *on_the_audits(store, result, history),
        *on_the_review(result, store.judged_run(result.run)),
        *commitment_disclosures(store, result.run),
    ]
    return sorted(disclosures, key=lambda disclosure: not disclosure.warns)


def _reviewed(store: OpenStore, run: str) -> ReviewedRun:
    trials = partial(store.runs_file.trial_summaries, store.run(run).id)
    return ReviewedRun(store.state(run), store.decisions_by_slot(run), trials)


def _with_effects(result: RunResult, done: list[Undoable], runs: list[ReviewedRun]) -> Iterator[Disclosure]:
    """Yield each thing that was done with its effect, and then that of them all if none has one alone."""
    if not done:
        return
    undoer = Undoer(result, runs[0], runs[1] if len(runs) > 1 else None)
    disclosures = [_with_effect(result, one, undoer) for one in done]
    yield from disclosures
    counting = [one.undoing for one in done if one.can_warn]
    if len(counting) > 1 and not any(disclosure.warns for disclosure in disclosures):
        what = "None of the changes on record alters the verdict by itself."
        together = _with_effect(
            result, Undoable("together", what, "With all of them undone", reduce(or_, counting)), undoer
        )
        if together.warns:
            yield together


def _with_effect(result: RunResult, done: Undoable, undoer: Undoer) -> Disclosure:
    effect = undoer.effect(done.undoing)
    if not done.is_known_in_full and not effect.would_differ and has_something_to_lose(result):
        return Disclosure(done.kind, f"{done.what} {words.TOO_MUCH_TO_TELL}", done.can_warn)
    warns = done.can_warn and (effect.would_differ or effect.could_differ)
    if not done.condition:
        return Disclosure(done.kind, f"{done.what} {words.if_they_had_failed(warns)}", warns)
    return Disclosure(done.kind, f"{done.what} {words.effect(done.condition, effect, result)}", warns, effect.verdict)
