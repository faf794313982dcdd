"""All that one reviewer may see of one judgement. What must stay hidden is left out here, not in the screen."""

from dataclasses import dataclass, replace

from rehear.model.ledger import Decision, Place, View
from rehear.model.masking import Masker
from rehear.model.records import Check, Grade, Rating, Trial
from rehear.model.scale import Scale
from rehear.review.judge_value import Reading
from rehear.review.resolve import Resolution, lacks_answers, may_adjudicate, standing
from rehear.review.run_state import RunState
from rehear.workspace.state.open_store import Store


@dataclass(frozen=True)
class Viewer:
    name: str
    blind: bool = False
    masked: bool = False

    def has_answered(self, decisions: list[Decision]) -> bool:
        """Ever, undone or not: what was revealed cannot be hidden again."""
        return any(d.reviewer == self.name and d.action in ("answer", "unsure") for d in decisions)


@dataclass(frozen=True)
class Shown:
    slot: int
    item: str
    place: Place
    trial: Trial
    """Without its grades and ratings."""
    check: Check
    scale: Scale
    reading: Reading | None
    """None while the judge's verdict is hidden."""
    grades: tuple[Grade, ...]
    ratings: tuple[Rating, ...]
    why: str | None
    decisions: list[Decision]
    """The ones on view, oldest first."""
    resolution: Resolution
    hidden_answers: bool
    """Other people have answered, and their answers are not on view."""
    adjudicating: bool
    hints: list[Decision]
    """Answers given at this place, on a transcript or question that has changed since."""
    view: View

    @property
    def grade(self) -> Grade | None:
        """The grade that speaks for the judge's value."""
        if self.reading is None:
            return None
        own = [grade for grade in self.grades if grade.judge == self.reading.judge and not grade.noise]
        alike = [grade for grade in own if self.scale.passes(grade.value) is self.reading.passes]
        return next(iter([grade for grade in alike if grade.value == self.reading.value] or alike or own), None)


def can_adjudicate(state: RunState, slot: int, decisions: list[Decision], viewer: Viewer) -> bool:
    """A dispute among others, which the viewer may settle, and for which their own answer is not wanted first."""
    found, rules = state.answers.at(slot), state.sheet.policy.review
    if found.status != "disputed" or all(answer.reviewer == viewer.name for answer in found.live):
        return False
    wanted = lacks_answers(decisions, found.live[0].item, rules) and not viewer.has_answered(decisions)
    return may_adjudicate(viewer.name, rules) and not wanted


def show(store: Store, state: RunState, slot: int, viewer: Viewer) -> Shown:
    sheet, rules = state.sheet, state.sheet.policy.review
    item, place, check = store.item(state.name, slot), sheet.place(slot), sheet.check(slot)
    trial, everything = store.trial(state.name, slot), list(store.decisions.get(item, ()))
    adjudicating = can_adjudicate(state, slot, everything, viewer)
    revealed = adjudicating or viewer.has_answered(everything)
    sees_judge = revealed or not viewer.blind
    sees_others = revealed or not (viewer.blind or rules.answers > 1)
    decisions = [d for d in everything if sees_others or d.reviewer == viewer.name]
    others = any(d.reviewer != viewer.name and d.action != "note" for d in standing(everything))
    moved = standing(d for d in store.decided_on.get(place.case, ()) if d.place == place and d.item != item)
    reading = sheet.reading(slot) if sees_judge else None
    shown = Shown(
        slot=slot,
        item=item,
        place=place,
        trial=trial.model_copy(update={"grades": (), "ratings": ()}),
        check=check,
        scale=sheet.scale(slot),
        reading=reading,
        grades=tuple(grade for grade in trial.grades if grade.check.name == check.name and sees_judge),
        ratings=tuple(
            r
            for r in trial.ratings
            if sees_judge and sees_others and (r.check in ("", check.name) or check.name.startswith(f"{r.check}."))
        ),
        why=state.why(slot) if sees_judge else None,
        decisions=decisions,
        resolution=state.answers.at(slot) if sees_others else Resolution(),
        hidden_answers=others and not sees_others,
        adjudicating=adjudicating,
        hints=[d for d in moved if d.action == "answer"] if sees_others else [],
        view=View(
            judge=sees_judge,
            judge_value=reading.value if reading else None,
            others=others and sees_others,
            masked=viewer.masked,
        ),
    )
    return _masked(shown, Masker.for_run(sheet.run)) if viewer.masked else shown


def _masked(shown: Shown, masker: Masker) -> Shown:
    judges = {name: f"judge {at}" for at, name in enumerate(dict.fromkeys(g.judge for g in shown.grades), 1)}
    labels = {key: tuple(map(masker.text, values)) for key, values in shown.trial.labels.items()}
    reading = shown.reading
    return replace(
        shown,
        trial=masker.trial(shown.trial).model_copy(update={"labels": labels}),
        reading=reading and reading._replace(judge=judges.get(reading.judge, ""), doubt=masker.text(reading.doubt)),
        grades=tuple(
            g.model_copy(
                update={
                    "judge": judges[g.judge],
                    **{f: masker.text(getattr(g, f)) for f in ("reason", "quote", "error")},
                }
            )
            for g in shown.grades
        ),
    )
