"""A buyer's questions, answered from the evidence, and what a budget can show."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from rehear.model.masking import same_model
from rehear.model.scale import Scale, decimal_text
from rehear.model.text import count, some
from rehear.review.bitsets import Mask, mask_of
from rehear.review.run_state import RunState
from rehear.scoring.estimators.intervals import alpha_for, kept
from rehear.scoring.judges import primary_judges
from rehear.scoring.means import mean_of, ranges, scored_slots
from rehear.scoring.reports.claims import Finding
from rehear.scoring.reports.history import Past, last_failure

BAD_INSTRUCTION = "bad_instruction"


@dataclass(frozen=True)
class Answer:
    question: str
    answer: str
    worrying: bool
    run: str
    slots: Mask


@dataclass(frozen=True)
class Reach:
    """What the sample of one side can show at best: with no overturn, at most this share is wrong."""

    side: Literal["passes", "fails"]
    sampled: int
    size: int
    bound: float


@dataclass(frozen=True)
class SpotCheck:
    run: str
    findings: list[Finding]
    left_out: list[str]
    """Cases with a fail that the claimed failures do not mention."""
    reach: list[Reach]
    answers: list[Answer]
    slots: Mask
    """The fails that were left out."""


def reach_of(state: RunState) -> list[Reach]:
    plan, found = state.plan, []
    sides: dict[Literal["passes", "fails"], Mask] = {"passes": plan.frame.passes, "fails": plan.frame.fails}
    alpha = alpha_for(sum(slots & plan.sample != slots for slots in sides.values()))
    for side, slots in sides.items():
        if size := slots.bit_count():
            sampled = (slots & plan.sample).bit_count()
            found.append(Reach(side, sampled, size, kept(size, sampled, 0, plan.is_fixed, alpha)[1] / size))
    return found


def buyers_questions(state: RunState, past: Sequence[Past], ever_failed: int) -> Iterator[Answer]:
    """`ever_failed` counts this run's judges' fails over the whole series."""
    sheet, run = state.sheet, state.name
    index, gates = sheet.index, sheet.policy.gates
    dimensions = [f"{name} ({scale.choices})" for name, scale in sheet.by_scale]
    yield Answer(
        "Which dimensions?",
        some(dimensions, 8) or f"None is scored; pass/fail checks: {some(sheet.by_check, 4)}.",
        False,
        run,
        sheet.slots,
    )

    def limits(*measures: str) -> str:
        given = [gate.limits for gate in gates if gate.measure in measures and gate.limits]
        return "; ".join(
            limit if isinstance(limit, str) else some(f"{k} {v}" for k, v in limit.items()) for limit in given
        )

    mark, slip = limits("mean", "pass_share"), limits("drop")
    yield Answer(
        "What pass mark and slip?",
        f"Pass mark: {mark or 'none stated'}. Allowed slip: {slip or 'none stated'}.",
        not mark,
        run,
        sheet.slots,
    )

    if failed := last_failure(list(past)):
        gate = failed.failed_gates[0]
        causes = some(dict.fromkeys(g.group or g.name or g.measure for g in failed.failed_gates))
        yield Answer(
            "The last failed change?",
            f"{failed.run}, on {causes} ({some(gate.cases, 3) or gate.measure}).",
            False,
            failed.run,
            gate.slots,
        )
    else:
        yield Answer(
            "The last failed change?", f"No gate fails in the {count(len(past), 'run')} handed over.", True, run, 0
        )

    bad = sheet.select({BAD_INSTRUCTION: ("true",)})
    scores = [f"{case}: {_standing(state, scope.slots)}" for case, scope in list(sheet.groups(bad, "case").items())[:9]]
    said = some(scores, 8) if scores else f"No case has the label {BAD_INSTRUCTION}."
    yield Answer("The bad-instruction cases?", said, not scores or bool(bad.slots & state.fails), run, bad.slots)

    model, judges = sheet.run.subject.get("model"), primary_judges(sheet)
    own = sum(slots for judge, slots in judges.items() if model and same_model(judge, model))
    said = (
        f"Yes: {model} judged itself."
        if own
        else f"Not by name: {some(judges)} judged {model}."
        if model
        else "The source does not name the model."
    )
    yield Answer("Is the judge the model it judged?", said, bool(own) or not model, run, own or sheet.slots)

    gaps = [f"{index.cases[gap.case]} ({gap.why})" for gap in sheet.whole.gaps[:200]]
    basis = "the suite" if sheet.policy.cases else "the run itself; no suite was given, so whole cases could be missing"
    yield Answer(
        "Are cases or repeats missing?",
        f"Yes: {some(gaps, 4)}." if gaps else f"No, going by {basis}.",
        bool(gaps),
        run,
        sheet.slots_in(sheet.whole.incomplete),
    )

    copied = mask_of(index.ends[case] for case in index.copied)
    said = (
        f"Yes, word for word, in {some(sheet.case_names(copied))}."
        if copied
        else "No."
        if sheet.repeats > 1
        else "There are no repeats."
    )
    yield Answer("Are repeats copies?", said, bool(copied), run, sheet.slots_in(copied))

    said = (
        f"Yes: {count(sheet.fails.bit_count(), 'judgement')} in this run, {ever_failed:,} in all."
        if ever_failed
        else "Never, in any run handed over."
    )
    yield Answer("Has the grader ever failed anything?", said, not ever_failed, run, sheet.fails or sheet.slots)


def _standing(state: RunState, slots: Mask) -> str:
    outcome = "fails" if slots & state.fails else "has no answer" if slots & state.unknown else "passes"
    scored = slots & scored_slots(state.sheet)
    mean = mean_of(state, scored, Scale.merit).final if len(ranges(state.sheet, scored)) == 1 else None
    return outcome if mean is None else f"{outcome} with mean {decimal_text(round(mean, 2))}"
