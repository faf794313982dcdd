"""A buyer's questions, answered from the evidence, and what a budget can show."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from rehear.model.masking import same_model
from rehear.model.scale import Scale, decimal_text
from rehear.model.text import count, first_few
from rehear.review.bitsets import BitSet, bitset_of
from rehear.review.run_state import RunState
from rehear.scoring.estimators.intervals import alpha_for
from rehear.scoring.judges import primary_judges
from rehear.scoring.means import mean_of, ranges, scored_slots
from rehear.scoring.reports.claims import Finding
from rehear.scoring.reports.history import PastRun, last_failure
from rehear.scoring.run_methods import methods_of

BAD_INSTRUCTION = "bad_instruction"


@dataclass(frozen=True)
class BuyerAnswer:
    question: str
    answer: str
    worrying: bool
    run: str
    slots: BitSet


@dataclass(frozen=True)
class SampleReach:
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
    reach: list[SampleReach]
    answers: list[BuyerAnswer]
    slots: BitSet
    """The fails that were left out."""


def reach_of(state: RunState) -> list[SampleReach]:
    plan, found = state.plan, []
    sides: dict[Literal["passes", "fails"], BitSet] = {"passes": plan.frame.passes, "fails": plan.frame.fails}
    alpha = alpha_for(sum(slots & plan.sample != slots for slots in sides.values()))
    wrong_count_range = methods_of(state.judged_run).wrong_count_range
    for side, slots in sides.items():
        if size := slots.bit_count():
            sampled = (slots & plan.sample).bit_count()
            found.append(
                SampleReach(side, sampled, size, wrong_count_range(size, sampled, 0, plan.is_fixed, alpha)[1] / size)
            )
    return found


def buyers_questions(state: RunState, past: Sequence[PastRun], ever_failed: int) -> Iterator[BuyerAnswer]:
    """`ever_failed` counts this run's judges' fails over the whole series."""
    judged_run, run = state.judged_run, state.name
    index, gates = judged_run.index, judged_run.policy.gates
    dimensions = [f"{name} ({scale.choices})" for name, scale in judged_run.by_scale]
    yield BuyerAnswer(
        "Which dimensions?",
        first_few(dimensions, 8) or f"None is scored; pass/fail checks: {first_few(judged_run.by_check, 4)}.",
        False,
        run,
        judged_run.slots,
    )

    def limits(*measures: str) -> str:
        given = [gate.limits for gate in gates if gate.measure in measures and gate.limits]
        return "; ".join(
            limit if isinstance(limit, str) else first_few(f"{k} {v}" for k, v in limit.items()) for limit in given
        )

    mark, slip = limits("mean", "pass_share"), limits("drop")
    yield BuyerAnswer(
        "What pass mark and slip?",
        f"Pass mark: {mark or 'none stated'}. Allowed slip: {slip or 'none stated'}.",
        not mark,
        run,
        judged_run.slots,
    )

    if failed := last_failure(list(past)):
        gate = failed.failed_gates[0]
        causes = first_few(dict.fromkeys(g.group or g.name or g.measure for g in failed.failed_gates))
        yield BuyerAnswer(
            "The last failed change?",
            f"{failed.run}, on {causes} ({first_few(gate.cases, 3) or gate.measure}).",
            False,
            failed.run,
            gate.slots,
        )
    else:
        yield BuyerAnswer(
            "The last failed change?", f"No gate fails in the {count(len(past), 'run')} handed over.", True, run, 0
        )

    bad = judged_run.select({BAD_INSTRUCTION: ("true",)})
    scores = [
        f"{case}: {_standing(state, scope.slots)}" for case, scope in list(judged_run.groups(bad, "case").items())[:9]
    ]
    said = first_few(scores, 8) if scores else f"No case has the label {BAD_INSTRUCTION}."
    yield BuyerAnswer("The bad-instruction cases?", said, not scores or bool(bad.slots & state.fails), run, bad.slots)

    model, judges = judged_run.run.subject.get("model"), primary_judges(judged_run)
    own = sum(slots for judge, slots in judges.items() if model and same_model(judge, model))
    said = (
        f"Yes: {model} judged itself."
        if own
        else f"Not by name: {first_few(judges)} judged {model}."
        if model
        else "The source does not name the model."
    )
    yield BuyerAnswer("Is the judge the model it judged?", said, bool(own) or not model, run, own or judged_run.slots)

    gaps = [f"{index.cases[gap.case]} ({gap.why})" for gap in judged_run.whole.gaps[:200]]
    basis = (
        "the suite"
        if judged_run.policy.cases
        else "the run itself; no suite was given, so whole cases could be missing"
    )
    yield BuyerAnswer(
        "Are cases or repeats missing?",
        f"Yes: {first_few(gaps, 4)}." if gaps else f"No, going by {basis}.",
        bool(gaps),
        run,
        judged_run.slots_in(judged_run.whole.incomplete),
    )

    copied = bitset_of(index.ends[case] for case in index.copied)
    said = (
        f"Yes, word for word, in {first_few(judged_run.case_names(copied))}."
        if copied
        else "No."
        if judged_run.repeats > 1
        else "There are no repeats."
    )
    yield BuyerAnswer("Are repeats copies?", said, bool(copied), run, judged_run.slots_in(copied))

    said = (
        f"Yes: {count(judged_run.fails.bit_count(), 'judgement')} in this run, {ever_failed:,} in all."
        if ever_failed
        else "Never, in any run handed over."
    )
    yield BuyerAnswer(
        "Has the grader ever failed anything?", said, not ever_failed, run, judged_run.fails or judged_run.slots
    )


def _standing(state: RunState, slots: BitSet) -> str:
    outcome = "fails" if slots & state.fails else "has no answer" if slots & state.unknown else "passes"
    scored = slots & scored_slots(state.judged_run)
    mean = mean_of(state, scored, Scale.merit).final if len(ranges(state.judged_run, scored)) == 1 else None
    return outcome if mean is None else f"{outcome} with mean {decimal_text(round(mean, 2))}"
