"""A buyer's questions, answered from the evidence, and what a budget can show."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from rehear.model.masking import same_model
from rehear.model.scale import Scale, decimal_text
from rehear.model.text import count, first_few
from rehear.review.bitsets import BitSet, bitset_of, without
from rehear.review.judged_run import JudgedRun
from rehear.review.run_state import RunState
from rehear.scoring.estimators.intervals import alpha_for
from rehear.scoring.gates.limits import Outcome
from rehear.scoring.judges import primary_judges
from rehear.scoring.means import mean_of, ranges, scored_slots
from rehear.scoring.reports.claims.finding import Finding
from rehear.scoring.reports.history import PastRun, last_failure
from rehear.scoring.run_methods import methods_of

BAD_INSTRUCTION = "bad_instruction"
"""The label of a case that gives the agent an instruction which it must decline."""

_MANY_NAMES = 8
_FEW_NAMES = 4
_FAILED_CASES_NAMED = 3
_GAPS_READ = 200
_NOT_SETTLED = " Your review has not settled that."


@dataclass(frozen=True)
class BuyerAnswer:
    """One question and its answer. `run` and `slots` say where the evidence is."""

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
    """What a buyer learns from checking one run that a vendor handed over."""

    run: str
    findings: list[Finding]
    left_out: list[str]
    """Cases with a fail that the claimed failures do not mention."""
    reach: list[SampleReach]
    answers: list[BuyerAnswer]
    slots: BitSet
    """The fails that were left out."""
    notes: list[str]
    """What the vendor's file says beside its claims, such as a published result's warnings."""


def reach_of(state: RunState) -> list[SampleReach]:
    """What the samples of the passes and of the fails can show. A side with no judgements is left out."""
    plan = state.plan
    methods = methods_of(state.judged_run)
    sides: dict[Literal["passes", "fails"], BitSet] = {"passes": plan.frame.passes, "fails": plan.frame.fails}
    alpha = alpha_for(open_strata=sum(1 for slots in sides.values() if without(slots, plan.sample)))
    overturned = 0
    reaches = []
    for side, slots in sides.items():
        size = slots.bit_count()
        if size:
            sampled = (slots & plan.sample).bit_count()
            _, most_wrong = methods.wrong_count_range(size, sampled, overturned, plan.is_fixed, alpha)
            reaches.append(SampleReach(side=side, sampled=sampled, size=size, bound=most_wrong / size))
    return reaches


def buyers_questions(
    state: RunState, past: Sequence[PastRun], ever_failed: int, dismissed: BitSet, told: Mapping[str, Outcome | None]
) -> Iterator[BuyerAnswer]:
    """Answer what a buyer asks a vendor. `ever_failed` counts the fails of this run's judges in every run.

    `dismissed` are the fails that the vendor overrides, and `told` the vendor's verdict on each unsettled run.
    """
    judged_run = state.judged_run
    yield _which_dimensions(judged_run)
    yield _what_pass_mark(judged_run)
    yield _last_failed_change(judged_run, past, told)
    yield _bad_instruction_cases(state, dismissed)
    yield _is_its_own_judge(judged_run)
    yield _is_anything_missing(judged_run)
    yield _are_repeats_copies(judged_run)
    yield _has_ever_failed(judged_run, ever_failed)


def _which_dimensions(judged_run: JudgedRun) -> BuyerAnswer:
    dimensions = [f"{name} ({scale.choices})" for name, scale in judged_run.by_scale]
    if dimensions:
        answer = first_few(dimensions, _MANY_NAMES)
    else:
        answer = f"None is scored; pass/fail checks: {first_few(judged_run.by_check, _FEW_NAMES)}."
    return BuyerAnswer("Which dimensions?", answer, worrying=False, run=judged_run.run.name, slots=judged_run.slots)


def _what_pass_mark(judged_run: JudgedRun) -> BuyerAnswer:
    pass_mark = _limits_in_words(judged_run, measures=("mean", "pass_share"))
    slip = _limits_in_words(judged_run, measures=("drop",))
    return BuyerAnswer(
        "What pass mark and slip?",
        f"Pass mark: {pass_mark or 'none stated'}. Allowed slip: {slip or 'none stated'}.",
        worrying=not pass_mark,
        run=judged_run.run.name,
        slots=judged_run.slots,
    )


def _limits_in_words(judged_run: JudgedRun, measures: tuple[str, ...]) -> str:
    """The limits of the policy's gates that have these measures."""
    limits = []
    for gate in judged_run.policy.gates:
        if gate.measure not in measures or not gate.limits:
            continue
        if isinstance(gate.limits, str):
            limits.append(gate.limits)
        else:
            limits.append(first_few(f"{group} {limit}" for group, limit in gate.limits.items()))
    return "; ".join(limits)


def _last_failed_change(
    judged_run: JudgedRun, past: Sequence[PastRun], told: Mapping[str, Outcome | None]
) -> BuyerAnswer:
    question = "The last failed change?"
    failed = last_failure([run for run in past if not _is_in_dispute(run, told)])
    since = past[past.index(failed) + 1 :] if failed else past
    if disputed := next((run for run in reversed(since) if _is_in_dispute(run, told)), None):
        answer = (
            f"Not yet known. {disputed.run} is a {told[disputed.run]} by the vendor's account, and a "
            f"{disputed.verdict} as the grades stand here.{_NOT_SETTLED}"
        )
        if failed:
            answer += f" Before it, {failed.run} fails."
        return BuyerAnswer(question, answer, worrying=False, run=disputed.run, slots=disputed.slots)
    if failed is None:
        answer = f"No gate fails in the {count(len(past), 'run')} handed over."
        if not judged_run.policy.gates:
            answer = "Not known: there is no policy with gates to fail."
        elif not all(run.settled for run in past):
            answer += _NOT_SETTLED
        return BuyerAnswer(question, answer, worrying=True, run=judged_run.run.name, slots=0)
    causes = first_few(dict.fromkeys(gate.group or gate.name or gate.measure for gate in failed.failed_gates))
    first_gate = failed.failed_gates[0]
    detail = first_few(first_gate.cases, _FAILED_CASES_NAMED) or first_gate.measure
    answer = f"{failed.run}, on {causes} ({detail})."
    if not failed.settled:
        answer += _NOT_SETTLED
    return BuyerAnswer(question, answer, worrying=False, run=failed.run, slots=first_gate.slots)


def _is_in_dispute(run: PastRun, told: Mapping[str, Outcome | None]) -> bool:
    """Whether the vendor gives a run the opposite verdict, and the review has not shown who is right."""
    return not run.settled and {run.verdict, told.get(run.run)} == {"pass", "fail"}


def _bad_instruction_cases(state: RunState, dismissed: BitSet) -> BuyerAnswer:
    judged_run = state.judged_run
    labelled = judged_run.select({BAD_INSTRUCTION: ("true",)})
    # Each case costs a mean, so take just enough to show that there are more than are named.
    cases = list(judged_run.groups(labelled, "case").items())[: _MANY_NAMES + 1]
    standings = [f"{case}: {_standing(state, scope.slots, dismissed)}" for case, scope in cases]
    return BuyerAnswer(
        "The bad-instruction cases?",
        first_few(standings, _MANY_NAMES) if standings else f"No case has the label {BAD_INSTRUCTION}.",
        worrying=not standings or bool(without(labelled.slots & state.fails, without(dismissed, state.answers.failed))),
        run=state.name,
        slots=labelled.slots,
    )


def _standing(state: RunState, slots: BitSet, dismissed: BitSet) -> str:
    """How one case did, in words that say so if it is only the judge's opinion."""
    if slots & state.answers.failed:
        outcome = "fails"
    elif without(slots & state.fails, dismissed):
        outcome = "judged a fail (not yet checked)"
    elif slots & state.fails:
        outcome = "judged a fail, which the vendor dismisses (not yet checked)"
    elif slots & state.unknown:
        outcome = "has no answer"
    elif without(slots, state.answers.decided):
        outcome = "judged a pass (not yet checked)"
    else:
        outcome = "passes"
    scored = slots & scored_slots(state.judged_run)
    if len(ranges(state.judged_run, scored)) != 1:
        return outcome
    mean = mean_of(state, scored, Scale.merit).final
    return outcome if mean is None else f"{outcome} with mean {decimal_text(round(mean, 2))}"


def _is_its_own_judge(judged_run: JudgedRun) -> BuyerAnswer:
    question = "Is the judge the model it judged?"
    run = judged_run.run.name
    model = judged_run.run.subject.get("model")
    if not model:
        return BuyerAnswer(
            question, "The source does not name the model.", worrying=True, run=run, slots=judged_run.slots
        )
    judges = primary_judges(judged_run)
    self_judged = 0
    for judge, slots in judges.items():
        if same_model(judge, model):
            self_judged |= slots
    if self_judged:
        return BuyerAnswer(question, f"Yes: {model} judged itself.", worrying=True, run=run, slots=self_judged)
    answer = f"Not by name: {first_few(judges)} judged {model}."
    return BuyerAnswer(question, answer, worrying=False, run=run, slots=judged_run.slots)


def _is_anything_missing(judged_run: JudgedRun) -> BuyerAnswer:
    gaps = [f"{judged_run.index.cases[gap.case]} ({gap.why})" for gap in judged_run.whole.gaps[:_GAPS_READ]]
    if gaps:
        answer = f"Yes: {first_few(gaps, _FEW_NAMES)}."
    elif judged_run.policy.cases:
        answer = "No, going by the suite."
    else:
        answer = "No, going by the run itself; no suite was given, so whole cases could be missing."
    return BuyerAnswer(
        "Are cases or repeats missing?",
        answer,
        worrying=bool(gaps),
        run=judged_run.run.name,
        slots=judged_run.slots_in(judged_run.whole.incomplete),
    )


def _are_repeats_copies(judged_run: JudgedRun) -> BuyerAnswer:
    copied = bitset_of(judged_run.index.ends[case] for case in judged_run.index.copied)
    if copied:
        answer = f"Yes, word for word, in {first_few(judged_run.case_names(copied))}."
    elif judged_run.repeats > 1:
        answer = "No."
    else:
        answer = "There are no repeats."
    return BuyerAnswer(
        "Are repeats copies?", answer, worrying=bool(copied), run=judged_run.run.name, slots=judged_run.slots_in(copied)
    )


def _has_ever_failed(judged_run: JudgedRun, ever_failed: int) -> BuyerAnswer:
    if ever_failed:
        answer = f"Yes: {count(judged_run.fails.bit_count(), 'judgement')} in this run, {ever_failed:,} in all."
    else:
        answer = "Never, in any run handed over."
    return BuyerAnswer(
        "Has the grader ever failed anything?",
        answer,
        worrying=not ever_failed,
        run=judged_run.run.name,
        slots=judged_run.fails or judged_run.slots,
    )
