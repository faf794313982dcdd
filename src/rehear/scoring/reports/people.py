"""Agreement between people, from the answers they gave before seeing each other's."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import combinations

from rehear.model.ledger import Decision
from rehear.review.answers import Answers
from rehear.review.bitsets import BitSet, bitset_of
from rehear.review.judge_value import combine
from rehear.review.judged_run import JudgedRun
from rehear.review.resolve import Resolution, agree, latest_values, live_answers, not_undone
from rehear.review.run_state import RunState
from rehear.scoring.estimators.agreement import (
    cohens_kappa,
    krippendorffs_alpha,
    nominal_distance,
    share_agreed,
    squared_distance,
)
from rehear.scoring.estimators.intervals import Interval
from rehear.scoring.strata import corrected_rates

DecisionsBySlot = Mapping[int, Sequence[Decision]]
_VerdictsBySlot = dict[int, tuple[bool, bool]]
"""Whether each of two raters passes a judgement."""


@dataclass(frozen=True)
class Pairwise:
    """Two raters on the items that both answered, by side of the pass line."""

    first: str
    second: str
    items: int
    percent: float
    kappa: float | None
    slots: BitSet
    """Where they differ, or else all of them."""


@dataclass(frozen=True)
class ReviewerProgress:
    """What one person has answered, counted by item."""

    reviewer: str
    answers: int
    overturns: int
    unsure: int
    adjudications: int
    slots: BitSet
    roles: tuple[str, ...] = ()
    """The roles that added their decisions to a team's database."""

    @property
    def title(self) -> str:
        return f"{self.reviewer} (role {', '.join(self.roles)})" if self.roles else self.reviewer


@dataclass(frozen=True)
class ByView:
    """The judge's agreement with the answers given blind, or sighted."""

    answers: int
    agreement: Interval
    kappa: Interval
    slots: BitSet


@dataclass(frozen=True)
class People:
    """How far the reviewers of a run agree with each other, and the judge with them."""

    items: int
    """Answered independently by two people or more. These figures describe those items only."""
    percent: float | None
    kappa: float | None
    """Cohen's; with more than two people, the mean over pairs weighted by their items."""
    alpha: float | None
    alpha_by_check: dict[str, float | None]
    """On the scores themselves."""
    pairs: list[Pairwise]
    judge: list[Pairwise]
    """The judge against each person, on the same items."""
    reviewers: list[ReviewerProgress]
    blind: ByView | None
    sighted: ByView | None
    """Only there beside `blind`, to compare it with."""


@dataclass
class _Ratings:
    """The items that two people or more answered independently, arranged as each figure needs them."""

    verdicts: list[list[bool]] = field(default_factory=list)
    """People's verdicts on each item."""
    scores_by_check: dict[str, list[list[Fraction]]] = field(default_factory=dict)
    by_pair: dict[tuple[str, str], _VerdictsBySlot] = field(default_factory=dict)
    with_judge: dict[str, _VerdictsBySlot] = field(default_factory=dict)
    """By reviewer. The judge's verdict is the first of each pair."""

    def add(self, judged_run: JudgedRun, slot: int, values: Mapping[str, str]) -> None:
        """Take in each reviewer's value for one item, unless fewer than two of the values are on its scale."""
        scale = judged_run.scale(slot)
        verdicts = {}
        for reviewer in sorted(values):
            passes = scale.passes(values[reviewer])
            if passes is not None:
                verdicts[reviewer] = passes
        if len(verdicts) < 2:
            return
        self.verdicts.append(list(verdicts.values()))
        if scale.bounds:
            scores = [scale.score(values[reviewer]) for reviewer in verdicts]
            self.scores_by_check.setdefault(judged_run.check(slot).name, []).append(scores)
        for first, second in combinations(verdicts, 2):
            self.by_pair.setdefault((first, second), {})[slot] = (verdicts[first], verdicts[second])
        judge_passes = judged_run.judge_value(slot).passes
        if judge_passes is not None:
            for reviewer, verdict in verdicts.items():
                self.with_judge.setdefault(reviewer, {})[slot] = (judge_passes, verdict)


def people_of(state: RunState, ledger: DecisionsBySlot) -> People:
    by_item = _one_slot_per_item(ledger)
    ratings = _Ratings()
    for slot, decisions in by_item.items():
        if len(decisions) > 1:
            ratings.add(state.judged_run, slot, _independent_values(decisions))
    pairs = [_pairwise(first, second, verdicts) for (first, second), verdicts in sorted(ratings.by_pair.items())]
    blind = _by_view(state, ledger, blind=True)
    return People(
        items=len(ratings.verdicts),
        percent=_weighted_mean((pair.percent, pair.items) for pair in pairs),
        kappa=_weighted_mean((pair.kappa, pair.items) for pair in pairs),
        alpha=krippendorffs_alpha(ratings.verdicts, nominal_distance),
        alpha_by_check={
            check: krippendorffs_alpha(scores, squared_distance)
            for check, scores in sorted(ratings.scores_by_check.items())
        },
        pairs=pairs,
        judge=[_pairwise("judge", reviewer, verdicts) for reviewer, verdicts in sorted(ratings.with_judge.items())],
        reviewers=_progress(state.judged_run, by_item),
        blind=blind,
        sighted=_by_view(state, ledger, blind=False) if blind else None,
    )


def _one_slot_per_item(ledger: DecisionsBySlot) -> DecisionsBySlot:
    """Keep each item's first slot. Identical transcripts share an item, and one answer must not count as several.

    Judgements that shared an item under an earlier reader count apart once one of them is answered on its own.
    """
    first_slots: dict[str, int] = {}
    for slot in sorted(ledger):
        answers = [decision for decision in ledger[slot] if decision.action in ("answer", "unsure")]
        if answers:
            first_slots.setdefault(answers[-1].item, slot)
    return {slot: ledger[slot] for slot in first_slots.values()}


def _independent_values(decisions: Sequence[Decision]) -> Mapping[str, str]:
    """Each reviewer's last value among those that they gave without seeing anyone else's."""
    return latest_values(
        decision for decision in not_undone(decisions) if not decision.view.others and not decision.adjudicates
    )


def _pairwise(first: str, second: str, verdicts: _VerdictsBySlot) -> Pairwise:
    pairs = Counter(verdicts.values())
    opposed = [slot for slot, (first_passes, second_passes) in verdicts.items() if first_passes != second_passes]
    return Pairwise(
        first=first,
        second=second,
        items=len(verdicts),
        percent=float(share_agreed(pairs)),
        kappa=cohens_kappa(pairs),
        slots=bitset_of(opposed or verdicts),
    )


def _weighted_mean(figures: Iterable[tuple[float | None, int]]) -> float | None:
    """The mean of figures, each given with its weight. Those that are None are left out."""
    known = [(figure, weight) for figure, weight in figures if figure is not None]
    if not known:
        return None
    return sum(figure * weight for figure, weight in known) / sum(weight for _, weight in known)


def _progress(judged_run: JudgedRun, ledger: DecisionsBySlot) -> list[ReviewerProgress]:
    answers_by_reviewer: defaultdict[str, dict[int, Decision]] = defaultdict(dict)
    for slot, decisions in ledger.items():
        for reviewer in {decision.reviewer for decision in decisions}:
            # Each person's decisions are resolved apart, so an answer still counts after another has replaced it.
            theirs = [decision for decision in decisions if decision.reviewer == reviewer]
            live = live_answers(theirs, judged_run.policy.review)
            if live:
                answers_by_reviewer[reviewer][slot] = live[0]
    return [
        ReviewerProgress(
            reviewer=reviewer,
            answers=sum(1 for answer in answers.values() if answer.value is not None),
            overturns=sum(1 for slot, answer in answers.items() if _overturns(judged_run, slot, answer)),
            unsure=sum(1 for answer in answers.values() if answer.value is None),
            adjudications=sum(1 for answer in answers.values() if answer.adjudicates),
            slots=bitset_of(answers),
        )
        for reviewer, answers in sorted(answers_by_reviewer.items())
    ]


def _overturns(judged_run: JudgedRun, slot: int, answer: Decision) -> bool:
    person_passes = judged_run.scale(slot).passes(answer.value)
    judge_passes = judged_run.judge_value(slot).passes
    return person_passes is not None and judge_passes is not None and person_passes != judge_passes


def _by_view(state: RunState, ledger: DecisionsBySlot, *, blind: bool) -> ByView | None:
    """The judge's agreement as if the blind answers, or the sighted ones, were all that there is."""
    judged_run = state.judged_run
    resolutions = {}
    for slot, decisions in ledger.items():
        with_view = [
            decision for decision in not_undone(decisions) if _was_blind(decision) == blind and not decision.adjudicates
        ]
        if not with_view:
            continue
        values = list(latest_values(with_view).values())
        if values:
            resolutions[slot] = _pooled(judged_run, slot, values)
    if not resolutions:
        return None
    with_those_answers = replace(state, answers=Answers().updated(resolutions, judged_run))
    rates = corrected_rates(with_those_answers, judged_run.passes, judged_run.fails)
    return ByView(answers=len(resolutions), agreement=rates.agreement, kappa=rates.kappa, slots=bitset_of(resolutions))


def _was_blind(decision: Decision) -> bool:
    """Whether the judge's value is known to have been hidden."""
    return decision.view.judge is False


def _pooled(judged_run: JudgedRun, slot: int, values: list[str]) -> Resolution:
    scale = judged_run.scale(slot)
    if agree(values, scale, judged_run.policy.review):
        return Resolution("decided", combine(values, scale))
    return Resolution("disputed")
