"""All that one reviewer may see of one judgement. What must stay hidden is left out here, not in the screen."""

from dataclasses import dataclass, replace

from rehear.model.ledger import Decision, Place, View
from rehear.model.masking import Masker
from rehear.model.records import Check, Grade, Rating, Trial
from rehear.model.scale import Scale
from rehear.review.judge_value import JudgeValue
from rehear.review.resolve import Resolution, lacks_answers, may_adjudicate, not_undone
from rehear.review.run_state import RunState
from rehear.workspace.state.open_store import OpenStore


@dataclass(frozen=True)
class Viewer:
    name: str
    blind: bool = False
    masked: bool = False

    def has_answered(self, decisions: list[Decision]) -> bool:
        """Ever, undone or not: what was revealed cannot be hidden again."""
        return any(d.reviewer == self.name and d.action in ("answer", "unsure") for d in decisions)


@dataclass(frozen=True)
class JudgementView:
    slot: int
    item: str
    place: Place
    trial: Trial
    """Without its grades and ratings."""
    check: Check
    scale: Scale
    judge_value: JudgeValue | None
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
        if self.judge_value is None:
            return None
        own = [grade for grade in self.grades if grade.judge == self.judge_value.judge and not grade.noise]
        alike = [grade for grade in own if self.scale.passes(grade.value) is self.judge_value.passes]
        return next(iter([grade for grade in alike if grade.value == self.judge_value.value] or alike or own), None)


def can_adjudicate(state: RunState, slot: int, decisions: list[Decision], viewer: Viewer) -> bool:
    """A dispute among others, which the viewer may settle, and for which their own answer is not wanted first."""
    found, rules = state.answers.at(slot), state.judged_run.policy.review
    if found.status != "disputed" or all(answer.reviewer == viewer.name for answer in found.live):
        return False
    wanted = lacks_answers(decisions, found.live[0].item, rules) and not viewer.has_answered(decisions)
    return may_adjudicate(viewer.name, rules) and not wanted


def show(store: OpenStore, state: RunState, slot: int, viewer: Viewer) -> JudgementView:
    judged_run, rules = state.judged_run, state.judged_run.policy.review
    item, place, check = store.item(state.name, slot), judged_run.place(slot), judged_run.check(slot)
    trial, everything = store.trial(state.name, slot), list(store.decisions.get(item, ()))
    adjudicating = can_adjudicate(state, slot, everything, viewer)
    revealed = adjudicating or viewer.has_answered(everything)
    sees_judge = revealed or not viewer.blind
    sees_others = revealed or not (viewer.blind or rules.answers > 1)
    decisions = [d for d in everything if sees_others or d.reviewer == viewer.name]
    others = any(d.reviewer != viewer.name and d.action != "note" for d in not_undone(everything))
    moved = not_undone(d for d in store.decided_on.get(place.case, ()) if d.place == place and d.item != item)
    judge_value = judged_run.judge_value(slot) if sees_judge else None
    shown = JudgementView(
        slot=slot,
        item=item,
        place=place,
        trial=trial.model_copy(update={"grades": (), "ratings": ()}),
        check=check,
        scale=judged_run.scale(slot),
        judge_value=judge_value,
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
            judge_value=judge_value.value if judge_value else None,
            others=others and sees_others,
            masked=viewer.masked,
        ),
    )
    return _masked(shown, Masker.for_run(judged_run.run)) if viewer.masked else shown


def _masked(shown: JudgementView, masker: Masker) -> JudgementView:
    judges = {name: f"judge {at}" for at, name in enumerate(dict.fromkeys(g.judge for g in shown.grades), 1)}
    labels = {key: tuple(map(masker.text, values)) for key, values in shown.trial.labels.items()}
    judge_value = shown.judge_value
    return replace(
        shown,
        trial=masker.trial(shown.trial).model_copy(update={"labels": labels}),
        judge_value=judge_value
        and judge_value._replace(judge=judges.get(judge_value.judge, ""), doubt=masker.text(judge_value.doubt)),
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
