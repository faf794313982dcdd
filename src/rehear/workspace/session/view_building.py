"""Building views from a run's state. They hold everything: `visibility.py` takes out what must stay hidden."""

from rehear.model.identity import Items
from rehear.model.ledger import Decision, View
from rehear.model.preference import OPPONENT
from rehear.present import words
from rehear.review.bitsets import has
from rehear.review.resolve import not_undone
from rehear.review.run_state import RunState
from rehear.scoring.estimators.intervals import Interval
from rehear.scoring.gates.effect import effect_of
from rehear.scoring.gates.one_gate import Ruling
from rehear.scoring.gates.verdicts import is_provisional, is_settled, verdict_of
from rehear.scoring.strata import corrected_rates
from rehear.workspace.session.views import (
    AuditStanding,
    GateChange,
    GridCell,
    GridRow,
    GridValue,
    GroupStanding,
    JudgementView,
    OverturnEffect,
    QueueEntry,
    QueueStatus,
    Standing,
)
from rehear.workspace.state.open_store import OpenStore

_MOST_GROUPS = 40
"""More groups than this would never fit in the header."""


def whole_judgement(store: OpenStore, state: RunState, slot: int, *, adjudicating: bool) -> JudgementView:
    """Return all that is known about one judgement."""
    judged_run = state.judged_run
    items = store.items(state.name, slot)
    place = judged_run.place(slot)
    check = judged_run.check(slot)
    trial = store.trial(state.name, slot)
    return JudgementView(
        slot=slot,
        item=items.current,
        place=place,
        repeats=judged_run.index.trials_of_case[judged_run.case_of(slot)],
        trial=trial.model_copy(update={"grades": (), "ratings": (), "rollup": None}),
        check=check,
        scale=judged_run.scale(slot),
        judge_value=judged_run.judge_value(slot),
        grades=tuple(grade for grade in trial.grades if grade.check.name == check.name and not grade.is_blank),
        ratings=tuple(rating for rating in trial.ratings if _is_rating_of(rating.check, check.name)),
        why=state.why(slot),
        decisions=tuple(store.ledger.decisions_on(items, lambda: place)),
        resolution=state.answers.resolution(slot),
        hidden_answers=False,
        adjudicating=adjudicating,
        hints=_hints(store, state, slot, items),
        on_view=View(),
        exclusion=judged_run.exclusion_of(place.case, check.name),
        is_read_in_full=any(
            standing.question.goal.is_census and has(standing.question.slots, slot)
            for standing in (state.audit.open if state.audit else ())
        ),
        sides=(judged_run.run.subject.get("model", ""), judged_run.run.subject.get(OPPONENT, "")),
    )


def _hints(store: OpenStore, state: RunState, slot: int, items: Items) -> tuple[Decision, ...]:
    """Return the answers that no longer apply: those on checks that the trial has lost, then those on this one."""
    judged_run = state.judged_run
    place = judged_run.place(slot)
    in_this_case = store.ledger.decisions_in_case(place.run, place.case)
    on_this_trial = [made for made in in_this_case if made.place.repeat == place.repeat]
    slots = judged_run.named(place.case, place.repeat)
    checks = {judged_run.check(other).name for other in slots}
    on_lost_checks = [made for made in on_this_trial if made.place.check not in checks]
    if on_lost_checks:
        # A check that was only renamed has kept its decisions.
        attached = {item for other in slots for item in store.items(state.name, other).all}
        on_lost_checks = [made for made in on_lost_checks if made.item not in attached]
    on_this_check = [made for made in on_this_trial if made.place == place and made.item not in items.all]
    return tuple(made for made in not_undone([*on_lost_checks, *on_this_check]) if made.action == "answer")


def _is_rating_of(rated: str, check: str) -> bool:
    """A rating is of a whole trial, of one check, or of a scorer such as `rubric` with checks like `rubric.tone`."""
    return rated in ("", check) or check.startswith(f"{rated}.")


def standing_of(state: RunState, rulings: list[Ruling]) -> Standing:
    """Return a run's result so far, given its gates as they stand."""
    by_group: dict[str, list[Ruling]] = {}
    for ruling in rulings:
        name = ruling.group or ruling.gate.name or ruling.gate.measure.replace("_", " ")
        # A gate may have a group for each of thousands of checks.
        if name in by_group or len(by_group) < _MOST_GROUPS:
            by_group.setdefault(name, []).append(ruling)
    groups = [
        GroupStanding(name, words.gate_figure(members[0]), verdict_of(state, [ruling.outcome for ruling in members]))
        for name, members in by_group.items()
    ]
    verdict = verdict_of(state, [ruling.outcome for ruling in rulings])
    judged_run = state.judged_run
    return Standing(
        verdict=verdict,
        provisional=is_provisional(state, rulings),
        settled=is_settled(state, rulings),
        is_wholly_settled=bool(rulings) and all(ruling.settled for ruling in rulings),
        audit=next(
            (
                AuditStanding(bool(audit.against), audit.first_transcripts, audit.near_cost)
                for audit in state.audits
                if audit.open
            ),
            None,
        ),
        groups=groups,
        overturned=state.overturned.bit_count(),
        agreement=Interval() if verdict else corrected_rates(state, judged_run.passes, judged_run.fails).agreement,
    )


def queue_entry(state: RunState, slot: int, *, is_asked: bool, is_to_do: bool) -> QueueEntry:
    """Return one row of the queue."""
    judged_run = state.judged_run
    place = judged_run.place(slot)
    return QueueEntry(
        case=place.case,
        repeat=place.repeat if judged_run.repeats > 1 or place.repeat > 1 else None,
        check=place.check if len(judged_run.by_check) > 1 else None,
        status=queue_status(state, slot, is_asked=is_asked, is_to_do=is_to_do),
        is_to_do=is_to_do,
    )


def queue_status(state: RunState, slot: int, *, is_asked: bool, is_to_do: bool) -> QueueStatus:
    resolution = state.answers.resolution(slot)
    if resolution.status == "disputed":
        return "disputed"
    if is_to_do or resolution.status == "open":
        return "to_do" if is_asked else "not_queued"
    if resolution.status == "waiting":
        return "waiting"
    judge_passes = state.judged_run.judge_value(slot).passes
    if judge_passes is None:
        return "answered"
    return "confirmed" if state.judged_run.scale(slot).passes(resolution.value) == judge_passes else "overturned"


def case_grid(state: RunState, slot: int) -> list[GridRow]:
    """Return the final values of a judgement's whole case, with a row for each check."""
    judged_run = state.judged_run
    by_check: dict[str, dict[int, GridCell]] = {}
    for other in judged_run.case_slots(judged_run.case_of(slot)):
        cells = by_check.setdefault(judged_run.check(other).name, {})
        value = state.value(other)
        scale = judged_run.scale(other)
        decided = state.answers.resolution(other).status == "decided"
        final = GridValue(value, scale.passes(value), is_score=bool(scale.bounds), decided=decided)
        cells[judged_run.index.repeat_of_slot[other]] = GridCell(other, final)
    return [GridRow(check, cells) for check, cells in by_check.items()]


def overturn_effect(
    store: OpenStore, state: RunState, view: JudgementView, rulings: list[Ruling]
) -> OverturnEffect | None:
    """Return what overturning would do. None if it cannot be overturned, is already, or is not scored."""
    value = view.overturn_value
    if value is None or view.trial.known or view.exclusion or has(state.overturned, view.slot):
        return None
    slots = [view.slot, *store.slots_of_item(state.name, view.item)]
    effect = effect_of(state, store.baseline(state.name), rulings, slots, value)
    return OverturnEffect(
        case_before=effect.before,
        case_after=effect.after,
        still_failing=[state.judged_run.place(slot) for slot in effect.still_failing],
        gates=[_gate_change(before, after) for before, after in effect.gates],
    )


def _gate_change(before: Ruling, after: Ruling) -> GateChange:
    gate = after.gate
    return GateChange(
        title=words.gate_title(gate.measure, gate.name, gate.where, after.group),
        figure_before=words.gate_figure(before),
        figure_after=words.gate_figure(after),
        outcome_before=before.as_reviewed,
        outcome_after=after.as_reviewed,
    )
