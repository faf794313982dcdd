"""Agreement between people, from the answers they gave before seeing each other's."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import combinations
from typing import TypeVar

from rehear.model.ledger import Decision
from rehear.model.scale import Scale
from rehear.review.answers import Answers
from rehear.review.bitsets import BitSet, bitset_of
from rehear.review.judge_value import combine
from rehear.review.resolve import Resolution, agree, latest_values, live_answers, not_undone
from rehear.review.run_state import RunState
from rehear.scoring.estimators.intervals import Interval
from rehear.scoring.strata import corrected_rates

V = TypeVar("V", bound=Hashable)
DecisionsBySlot = Mapping[int, Sequence[Decision]]
"""Each slot's decisions."""


def alpha(items: Iterable[Sequence[V]], distance: Callable[[V, V], Fraction | int]) -> float | None:
    """Krippendorff's alpha over the items that have two labels or more."""
    shared = [Counter(labels) for labels in items if len(labels) > 1]

    def spread(labels: Counter[V]) -> Fraction:
        return Fraction(sum(distance(a, b) * labels[a] * labels[b] for a, b in combinations(labels, 2)))

    everything: Counter[V] = Counter()
    for labels in shared:
        everything.update(labels)
    if not (by_chance := spread(everything)):
        return None
    observed = sum(spread(labels) / (labels.total() - 1) for labels in shared)
    return float(1 - (everything.total() - 1) * observed / by_chance)


def nominal(a: Hashable, b: Hashable) -> int:
    return int(a != b)


def squared(a: Fraction, b: Fraction) -> Fraction:
    return (a - b) ** 2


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


Sides = dict[int, tuple[bool, bool]]
"""Whether each of two raters passes a slot."""


def pairwise(first: str, second: str, by_slot: Sides) -> Pairwise:
    size, sides = len(by_slot), Counter(by_slot.values())
    same = Fraction(sides[True, True] + sides[False, False], size)
    a, b = (Fraction(sides[True, True] + sides[key], size) for key in ((True, False), (False, True)))
    by_chance = a * b + (1 - a) * (1 - b)
    kappa = None if by_chance == 1 else float((same - by_chance) / (1 - by_chance))
    return Pairwise(
        first, second, size, float(same), kappa, bitset_of([s for s, (a, b) in by_slot.items() if a != b] or by_slot)
    )


@dataclass(frozen=True)
class ReviewerProgress:
    reviewer: str
    answers: int
    overturns: int
    unsure: int
    adjudications: int
    slots: BitSet


@dataclass(frozen=True)
class ByView:
    """The judge's agreement with the answers given blind, or sighted."""

    answers: int
    agreement: Interval
    kappa: Interval
    slots: BitSet


@dataclass(frozen=True)
class People:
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


def people_of(state: RunState, ledger: DecisionsBySlot) -> People:
    judged_run = state.judged_run
    # Identical transcripts share an item, and one answer must not count as several.
    slots = {decisions[0].item: slot for slot, decisions in sorted(ledger.items(), reverse=True) if decisions}
    between: defaultdict[tuple[str, str], Sides] = defaultdict(dict)
    with_judge: defaultdict[str, Sides] = defaultdict(dict)
    verdicts: list[list[bool]] = []
    scores: defaultdict[str, list[list[Fraction]]] = defaultdict(list)
    for slot in slots.values():
        if len(ledger[slot]) < 2:
            continue
        scale, judged = judged_run.scale(slot), judged_run.judge_value(slot).passes
        given = latest_values(d for d in not_undone(ledger[slot]) if not d.view.others and not d.adjudicates)
        sides = {name: side for name in sorted(given) if (side := scale.passes(given[name])) is not None}
        if len(sides) < 2:
            continue
        verdicts.append(list(sides.values()))
        if scale.bounds:
            scores[judged_run.check(slot).name].append([scale.score(given[name]) for name in sides])
        for a, b in combinations(sides, 2):
            between[a, b][slot] = sides[a], sides[b]
        for name in sides if judged is not None else ():
            with_judge[name][slot] = bool(judged), sides[name]
    pairs = [pairwise(*names, between[names]) for names in sorted(between)]
    blind = _by_view(state, ledger, blind=True)
    return People(
        items=len(verdicts),
        percent=_weighted((pair.percent, pair.items) for pair in pairs),
        kappa=_weighted((pair.kappa, pair.items) for pair in pairs),
        alpha=alpha(verdicts, nominal),
        alpha_by_check={name: alpha(scores[name], squared) for name in sorted(scores)},
        pairs=pairs,
        judge=[pairwise("judge", name, with_judge[name]) for name in sorted(with_judge)],
        reviewers=_progress(state, {slot: ledger[slot] for slot in slots.values()}),
        blind=blind,
        sighted=_by_view(state, ledger, blind=False) if blind else None,
    )


def _weighted(figures: Iterable[tuple[float | None, int]]) -> float | None:
    known = [(figure, weight) for figure, weight in figures if figure is not None]
    return sum(figure * weight for figure, weight in known) / sum(w for _, w in known) if known else None


def _progress(state: RunState, ledger: DecisionsBySlot) -> list[ReviewerProgress]:
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    answered: defaultdict[str, list[int]] = defaultdict(list)
    rules = state.judged_run.policy.review
    for slot, decisions in ledger.items():
        scale, judged = state.judged_run.scale(slot), state.judged_run.judge_value(slot).passes
        for reviewer in {decision.reviewer for decision in decisions}:
            own = live_answers([decision for decision in decisions if decision.reviewer == reviewer], rules)
            for answer in own[:1]:
                side = scale.passes(answer.value)
                answered[reviewer].append(slot)
                counts[reviewer]["unsure" if answer.value is None else "answers"] += 1
                counts[reviewer]["overturns"] += None not in (side, judged) and side != judged
                counts[reviewer]["adjudications"] += answer.adjudicates
    return [
        ReviewerProgress(
            name, made["answers"], made["overturns"], made["unsure"], made["adjudications"], bitset_of(answered[name])
        )
        for name, made in sorted(counts.items())
    ]


def _by_view(state: RunState, ledger: DecisionsBySlot, blind: bool) -> ByView | None:
    judged_run, found = state.judged_run, {}
    for slot, decisions in ledger.items():
        seen = [d for d in not_undone(decisions) if (d.view.judge is False) == blind and not d.adjudicates]
        if values := list(latest_values(seen).values() if seen else ()):
            found[slot] = _pooled(values, judged_run.scale(slot), state)
    if not found:
        return None
    rates = corrected_rates(
        replace(state, answers=Answers().updated(found, judged_run)), judged_run.passes, judged_run.fails
    )
    return ByView(len(found), rates.agreement, rates.kappa, bitset_of(found))


def _pooled(values: list[str], scale: Scale, state: RunState) -> Resolution:
    if agree(values, scale, state.judged_run.policy.review):
        return Resolution("decided", combine(values, scale))
    return Resolution("disputed")
