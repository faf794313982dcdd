"""Each judge's report card: agreement with people, with other judges and with itself, and canaries."""

from dataclasses import dataclass, replace

from rehear.review.bitsets import Mask, without
from rehear.review.judged_run import Sheet
from rehear.review.run_state import RunState
from rehear.scoring.estimators.intervals import Interval
from rehear.scoring.estimators.rates import rates_of
from rehear.scoring.judges import Canaries, canaries_of, primary_judges, sides_by_judge
from rehear.scoring.means import Closeness, closeness
from rehear.scoring.reports.noise import Noise, noise_by_judge
from rehear.scoring.strata import audit, strata


@dataclass(frozen=True)
class Split:
    """How often a judge is on the same side as the one that counts, for one kind of question."""

    kind: str
    judgements: int
    same: float
    slots: Mask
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
    against_primary: list[Split]
    mends: int
    """Reviewed judgements that the primary got wrong and this judge gets right."""
    breaks: int
    noise: list[Noise]
    canaries: Canaries | None
    slots: Mask
    """Where it contradicts a person."""


def judge_cards(state: RunState) -> list[JudgeCard]:
    sheet, answers = state.sheet, state.answers
    sides, noise = sides_by_judge(sheet), noise_by_judge(sheet)
    cards = []
    for judge in dict.fromkeys([*(name for name, _ in sides), *noise]):
        passes, fails = sides.get((judge, True), 0), sides.get((judge, False), 0)
        rates = audit(state, passes, fails)
        own = primary_judges(sheet).get(judge, 0)
        wrong = passes & answers.failed | fails & answers.passed
        scored = [(name, scale, slots & (passes | fails)) for (name, scale), slots in sheet.by_scale.items()]
        agreement, extended = rates.agreement, None if own else _from_reviewed_only(state, passes | fails, wrong)
        if extended:
            agreement, rates, scored = extended, rates_of([], []), []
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
                against_primary=_splits(sheet, without(passes, own), without(fails, own)),
                mends=without((passes | fails) & state.overturned, wrong).bit_count(),
                breaks=(wrong & state.confirmed).bit_count(),
                noise=noise.get(judge, []),
                canaries=canaries_of(sheet, judge),
                slots=wrong,
            )
        )
    return sorted(cards, key=lambda card: (-card.primary_on, card.judge))


def _from_reviewed_only(state: RunState, graded: Mask, wrong: Mask) -> Interval | None:
    """The agreement of a judge that was tried on reviewed items alone, extended to the run through its sample.

    Nothing else can be said of it, as nobody knows how many of the rest it would pass. None for any other judge.
    """
    sheet, answers = state.sheet, state.answers
    asked = sum(slots for slots in sheet.by_check.values() if slots & graded)
    if without(graded, answers.settled) or not without(asked, answers.settled):
        return None
    # A reviewed item that it did not answer keeps its place in the sample, as a skip.
    skipped = answers.disputed | without(answers.settled, graded)
    tried = replace(
        state,
        answers=replace(answers, passed=answers.passed & graded, failed=answers.failed & graded, disputed=skipped),
    )
    return rates_of(strata(tried, asked, wrong), []).agreement


def _splits(sheet: Sheet, passes: Mask, fails: Mask) -> list[Split]:
    """By the label `kind` where cases have one, else by check. The kind that moves most comes first."""
    both, differ = (
        (passes | fails) & (sheet.passes | sheet.fails),
        passes & sheet.fails | fails & sheet.passes,
    )
    if not both:
        return []
    kinds = sheet.groups(sheet.whole, "kind" if "kind" in sheet.label_values else "check")
    splits = [
        Split(kind or "(no kind)", size, 1 - (differ & scope.slots).bit_count() / size, differ & scope.slots)
        for kind, scope in kinds.items()
        if (size := (both & scope.slots).bit_count())
    ]
    return sorted(splits, key=lambda split: split.same)
