"""Gathering what the page of a published result shows."""

from collections.abc import Iterator, Sequence

from rehear.documents.published_result import Manifest
from rehear.model.disclosures import Disclosure
from rehear.model.ledger import Decision
from rehear.publish import earlier_page
from rehear.publish.certified import FORMATS
from rehear.publish.page.contents import MOST_EXHIBITS, Answer, Contents, Exhibit, Fate, Judgement
from rehear.publish.page.document import page_html
from rehear.publish.withholding import WITHHELD
from rehear.review.bitsets import bitset_of, has, slots_of, without
from rehear.review.resolve import not_undone
from rehear.review.run_state import RunState
from rehear.scoring.reports.disputes import disputes_of
from rehear.scoring.reports.people import DecisionsBySlot
from rehear.scoring.reports.result import RunResult
from rehear.workspace.state.open_store import OpenStore


def page_of(store: OpenStore, manifest: Manifest, result: RunResult, disclosures: list[Disclosure]) -> str:
    """Return a result's index.html, from the scratch store that holds it."""
    state = store.state(manifest.run)
    result_format = FORMATS[manifest.rehear_result]
    if not result_format.has_history:
        return earlier_page.published_page(
            result, manifest.published, _earlier_exhibits(store, state), tells_settled=result_format.tells_settled
        )
    ledger = store.decisions_by_slot(manifest.run)
    slots = _slots_to_exhibit(state, ledger)
    contents = Contents(
        manifest=manifest,
        result=result,
        disclosures=disclosures,
        disputes=[(dispute, _judgement(state, ledger, dispute.slot)) for dispute in disputes_of(state, ledger)],
        exhibits=_exhibits(store, state, ledger, slots[:MOST_EXHIBITS]),
        exhibits_left_out=len(slots[MOST_EXHIBITS:]),
    )
    return page_html(contents)


def _slots_to_exhibit(state: RunState, ledger: DecisionsBySlot) -> list[int]:
    """Return the judgements that were overturned, had an answer changed or fail. Those that flatter most come first."""
    changed = bitset_of(slot for slot, decisions in ledger.items() if _had_an_answer_changed(state, slot, decisions))
    changed = without(changed, state.judged_run.excluded)
    groups = (state.overturned & state.passes, changed & state.passes, state.overturned, changed, state.fails)
    return list(dict.fromkeys(slot for group in groups for slot in slots_of(group)))


def _had_an_answer_changed(state: RunState, slot: int, decisions: Sequence[Decision]) -> bool:
    return any(
        answer.fate == "replaced" and answer.decision.value != state.value(slot)
        for answer in _answers(state, slot, decisions)
    )


def _exhibits(store: OpenStore, state: RunState, ledger: DecisionsBySlot, slots: list[int]) -> list[Exhibit]:
    """Return an exhibit for each trial that has some of these judgements, so that its transcript stands once."""
    by_trial: dict[tuple[str, int], list[int]] = {}
    for slot in slots:
        place = state.judged_run.place(slot)
        by_trial.setdefault((place.case, place.repeat), []).append(slot)
    return [
        Exhibit(store.trial(state.name, own[0]), [_judgement(state, ledger, slot) for slot in own])
        for own in by_trial.values()
    ]


def _judgement(state: RunState, ledger: DecisionsBySlot, slot: int) -> Judgement:
    judged_run = state.judged_run
    place = judged_run.place(slot)
    question = judged_run.check(slot).question
    return Judgement(
        place=place,
        question=place.check if question in ("", WITHHELD) else question,
        scale=judged_run.scale(slot),
        judge_value=judged_run.value(slot),
        value=state.value(slot),
        answers=list(_answers(state, slot, ledger.get(slot, ()))),
    )


def _answers(state: RunState, slot: int, decisions: Sequence[Decision]) -> Iterator[Answer]:
    """Yield every answer that was ever given to a judgement, oldest first."""
    live = {decision.id for decision in state.answers.resolution(slot).live}
    kept = {decision.id for decision in not_undone(decisions)}
    for decision in sorted(decisions, key=lambda decision: (decision.time, decision.id)):
        if decision.action in ("answer", "unsure"):
            fate: Fate = "stands" if decision.id in live else "replaced" if decision.id in kept else "withdrawn"
            yield Answer(decision, fate)


def _earlier_exhibits(store: OpenStore, state: RunState) -> Iterator[earlier_page.Exhibit]:
    for slot in slots_of(state.fails | state.overturned)[: earlier_page.MOST_EXHIBITS]:
        value = state.value(slot) or ""
        outcome = f"overturned to {value}" if has(state.overturned, slot) else value
        check = state.judged_run.check(slot).name
        yield earlier_page.Exhibit(store.trial(state.name, slot), check, outcome, state.answers.resolution(slot).live)
