"""Each judge's report card: agreement with people, with other judges and with itself, and canaries."""

from dataclasses import dataclass, replace

from rehear.review.bitsets import BitSet, without
from rehear.review.judged_run import JudgedRun
from rehear.review.run_state import RunState
from rehear.scoring.estimators.intervals import Interval
from rehear.scoring.estimators.rates import rates_of
from rehear.scoring.judges import Canaries, canaries_of, primary_judges, sides_by_judge
from rehear.scoring.means import Closeness, closeness
from rehear.scoring.reports.noise import Noise, noise_by_judge
from rehear.scoring.run_methods import methods_of
from rehear.scoring.strata import corrected_rates, strata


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
    noise: list[Noise]
    canaries: Canaries | None
    slots: BitSet
    """Where it contradicts a person."""


def judge_cards(state: RunState) -> list[JudgeCard]:
    judged_run, answers = state.judged_run, state.answers
    sides, noise = sides_by_judge(judged_run), noise_by_judge(judged_run)
    cards = []
    for judge in dict.fromkeys([*(name for name, _ in sides), *noise]):
        passes, fails = sides.get((judge, True), 0), sides.get((judge, False), 0)
        rates = corrected_rates(state, passes, fails)
        own = primary_judges(judged_run).get(judge, 0)
        wrong = passes & answers.failed | fails & answers.passed
        scored = [(name, scale, slots & (passes | fails)) for (name, scale), slots in judged_run.by_scale.items()]
        agreement, extended = rates.agreement, None if own else _from_reviewed_only(state, passes | fails, wrong)
        if extended:
            agreement, rates, scored = extended, rates_of([], [], methods_of(judged_run)), []
        cards.append(
            JudgeCard(
                judge=judge,
                primary_on=own.bit_count(),
                passes=passes.bit_count(),
                fails=fails.bit_count(),
                no_answer=sides.get((judge, None), 0).bit_count(),
                agreement=agreement,
                kappa=rates.kappa,
                true_pass_rate=rates.true_pass_rate,
                true_fail_rate=rates.true_fail_rate,
                scores=[closeness(state, name, scale, slots, judge) for name, scale, slots in scored if slots],
                against_primary=_splits(judged_run, without(passes, own), without(fails, own)),
                mends=without((passes | fails) & state.overturned, wrong).bit_count(),
                breaks=(wrong & state.confirmed).bit_count(),
                noise=noise.get(judge, []),
                canaries=canaries_of(judged_run, judge),
                slots=wrong,
            )
        )
    return sorted(cards, key=lambda card: (-card.primary_on, card.judge))


def _from_reviewed_only(state: RunState, graded: BitSet, wrong: BitSet) -> Interval | None:
    """The agreement of a judge that was tried on reviewed items alone, extended to the run through its sample.

    Nothing else can be said of it, as nobody knows how many of the rest it would pass. None for any other judge.
    """
    judged_run, answers = state.judged_run, state.answers
    asked = sum(slots for slots in judged_run.by_check.values() if slots & graded)
    if without(graded, answers.decided) or not without(asked, answers.decided):
        return None
    # A reviewed item that it did not answer keeps its place in the sample, as a skip.
    skipped = answers.disputed | without(answers.decided, graded)
    tried = replace(
        state,
        answers=replace(answers, passed=answers.passed & graded, failed=answers.failed & graded, disputed=skipped),
    )
    return rates_of(strata(tried, asked, wrong), [], methods_of(judged_run)).agreement


def _splits(judged_run: JudgedRun, passes: BitSet, fails: BitSet) -> list[KindAgreement]:
    """By the label `kind` where cases have one, else by check. The kind that moves most comes first."""
    both, differ = (
        (passes | fails) & (judged_run.passes | judged_run.fails),
        passes & judged_run.fails | fails & judged_run.passes,
    )
    if not both:
        return []
    kinds = judged_run.groups(judged_run.whole, "kind" if "kind" in judged_run.label_values else "check")
    splits = [
        KindAgreement(kind or "(no kind)", size, 1 - (differ & scope.slots).bit_count() / size, differ & scope.slots)
        for kind, scope in kinds.items()
        if (size := (both & scope.slots).bit_count())
    ]
    return sorted(splits, key=lambda split: split.same)
