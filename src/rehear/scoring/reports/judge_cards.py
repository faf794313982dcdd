"""Each judge's report card: agreement with people, with other judges and with itself, and canaries."""

from dataclasses import dataclass, replace
from functools import partial

from rehear.review.bitsets import BitSet, without
from rehear.review.judged_run import JudgedRun
from rehear.review.run_state import RunState
from rehear.scoring.alike import by_scale_once
from rehear.scoring.estimators.intervals import Interval
from rehear.scoring.estimators.rates import rates_of
from rehear.scoring.judges import Canaries, canaries_of, primary_judges, sides_by_judge
from rehear.scoring.means import Closeness, closeness
from rehear.scoring.reports.noise import Noise, noise_by_judge
from rehear.scoring.run_methods import methods_of
from rehear.scoring.strata import corrected_rates, count_strata


@dataclass(frozen=True)
class KindAgreement:
    """How often a judge is on the same side as the one that counts, for one kind of question."""

    kind: str
    judgements: int
    same: float
    slots: BitSet
    """Where they differ."""


@dataclass(frozen=True)
class JudgeCard:
    """How one judge did on a run. "The primary" is whichever judge counts for a judgement."""

    judge: str
    primary_on: int
    """How many judgements take their value from this judge."""
    passes: int
    fails: int
    no_answer: int
    agreement: Interval
    kappa: Interval
    true_pass_rate: Interval
    true_fail_rate: Interval
    scores: list[Closeness]
    against_primary: list[KindAgreement]
    mends: int
    """Reviewed judgements that the primary got wrong and this judge gets right."""
    breaks: int
    """Reviewed judgements that the primary got right and this judge gets wrong."""
    noise: list[Noise]
    canaries: Canaries | None
    slots: BitSet
    """Where it contradicts a person."""


def judge_cards(state: RunState) -> list[JudgeCard]:
    """A card for each judge, even one that only measured its noise. The judge that counts most often comes first."""
    graded = {judge for judge, _ in sides_by_judge(state.judged_run)}
    cards = [_card_of(state, judge) for judge in graded.union(noise_by_judge(state.judged_run))]
    return sorted(cards, key=lambda card: (-card.primary_on, card.judge))


def _card_of(state: RunState, judge: str) -> JudgeCard:
    judged_run = state.judged_run
    sides = sides_by_judge(judged_run)
    passes = sides.get((judge, True), 0)
    fails = sides.get((judge, False), 0)
    graded = passes | fails
    primary_on = primary_judges(judged_run).get(judge, 0)
    wrong = (passes & state.answers.failed) | (fails & state.answers.passed)

    if not primary_on and _was_tried_on_reviewed_only(state, graded):
        # Nobody knows how many of the rest it would pass, so only its agreement can be estimated.
        agreement = _agreement_from_reviewed(state, graded, wrong)
        kappa = true_pass_rate = true_fail_rate = Interval()
        scores = []
    else:
        rates = corrected_rates(state, passes, fails)
        agreement = rates.agreement
        kappa = rates.kappa
        true_pass_rate = rates.true_pass_rate
        true_fail_rate = rates.true_fail_rate
        counted = by_scale_once(state, judged_run.by_scale.split(graded), partial(closeness, state, judge=judge))
        scores = [replace(close, check=check) for check, _, close in counted]

    return JudgeCard(
        judge=judge,
        primary_on=primary_on.bit_count(),
        passes=passes.bit_count(),
        fails=fails.bit_count(),
        no_answer=sides.get((judge, None), 0).bit_count(),
        agreement=agreement,
        kappa=kappa,
        true_pass_rate=true_pass_rate,
        true_fail_rate=true_fail_rate,
        scores=scores,
        against_primary=_against_primary(judged_run, without(passes, primary_on), without(fails, primary_on)),
        mends=without(graded & state.overturned, wrong).bit_count(),
        breaks=(wrong & state.confirmed).bit_count(),
        noise=noise_by_judge(judged_run).get(judge, []),
        canaries=canaries_of(judged_run, judge),
        slots=wrong,
    )


def _on_same_checks(judged_run: JudgedRun, slots: BitSet) -> BitSet:
    """Every judgement of the checks that these judgements are on."""
    return judged_run.by_check.union(judged_run.by_check.meeting(slots))


def _was_tried_on_reviewed_only(state: RunState, graded: BitSet) -> bool:
    """Whether all that a judge graded is decided, though its checks have other judgements that are not."""
    decided = state.answers.decided
    if without(graded, decided):
        return False
    return bool(without(_on_same_checks(state.judged_run, graded), decided))


def _agreement_from_reviewed(state: RunState, graded: BitSet, wrong: BitSet) -> Interval:
    """The agreement of a judge that was tried on reviewed items alone, extended to the run through its sample."""
    judged_run = state.judged_run
    answers = state.answers
    # A reviewed item that it did not answer keeps its place in the sample, as a skip.
    skipped = answers.disputed | without(answers.decided, graded)
    on_graded = replace(answers, passed=answers.passed & graded, failed=answers.failed & graded, disputed=skipped)
    strata = count_strata(replace(state, answers=on_graded), _on_same_checks(judged_run, graded), wrong)
    # Agreement does not depend on which verdicts are passes, so all of them can go in as such.
    return rates_of(passes=strata, fails=[], methods=methods_of(judged_run)).agreement


def _against_primary(judged_run: JudgedRun, passes: BitSet, fails: BitSet) -> list[KindAgreement]:
    """Hold a judge's passes and fails against the primary's, the kind with the least agreement first.

    The kinds are the values of the label `kind` where cases have one, and else the checks.
    """
    answered_by_both = (passes | fails) & (judged_run.passes | judged_run.fails)
    if not answered_by_both:
        return []
    opposed = (passes & judged_run.fails) | (fails & judged_run.passes)
    key = "kind" if "kind" in judged_run.label_values else "check"
    agreements = []
    for kind, scope in judged_run.groups(judged_run.whole, key).items():
        size = (answered_by_both & scope.slots).bit_count()
        if size:
            slots = opposed & scope.slots
            same = 1 - slots.bit_count() / size
            agreements.append(KindAgreement(kind=kind or "(no kind)", judgements=size, same=same, slots=slots))
    return sorted(agreements, key=lambda agreement: agreement.same)
