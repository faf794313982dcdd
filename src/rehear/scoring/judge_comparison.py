"""A new judge against the one that counts, judgement by judgement.

People mostly review the old judge's fails, where a judge that passes everything can hardly do harm. So nothing is
concluded from the reviewed judgements alone. Whatever is unknown is counted against the claim being made, and a claim
then holds however the labels were chosen and however often it is looked at.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Literal, NamedTuple

from rehear.model.endings import CUT_OFF_JUDGE
from rehear.model.ledger import Place
from rehear.review.bitsets import BitSet, slots_of
from rehear.review.index import JudgementSummary
from rehear.review.judge_value import JudgeValue, judges_of, value_from
from rehear.review.judged_run import JudgedRun
from rehear.review.run_state import RunState
from rehear.review.split import is_held_out
from rehear.scoring.estimators.sign_test import SIGNIFICANCE, sign_test

Outcome = Literal["better", "worse", "no_clear_change"]
_OUTCOME_OF_DIRECTION: dict[int, Outcome] = {1: "better", -1: "worse"}
_MOST_CASES_FORECAST = 100_000


class Pair(NamedTuple):
    """Whether the two judges and people pass one judgement. None is not known."""

    place: Place
    item: str
    old_judge: str
    old: bool
    new: bool | None
    people: bool | None
    gap: Literal["", "not_asked", "no_answer", "memorised"] = ""
    """Why the new judge's side is not known."""

    @property
    def differs(self) -> bool:
        return self.new is not None and self.new != self.old

    def worst_gain(self, direction: int) -> int:
        """The least that it can add to the lead of the new judge (direction 1) or of the old one (-1)."""
        sides = product(_possible(self.new), _possible(self.people))
        return min(direction * ((new == people) - (self.old == people)) for new, people in sides)


def _possible(side: bool | None) -> tuple[bool, ...]:
    return (True, False) if side is None else (side,)


@dataclass(frozen=True)
class Tally:
    """How the judges differ on the judgements of one split."""

    judgements: int
    reviewed: int
    """Those that people decided and the new judge answered, other than from memory."""
    mends: list[Pair]
    breaks: list[Pair]
    unlabelled: list[Pair]
    """The judges differ, and people have not decided."""
    gaps: Counter[str]

    @classmethod
    def of(cls, pairs: Sequence[Pair]) -> "Tally":
        differing = [pair for pair in pairs if pair.differs]
        return cls(
            judgements=len(pairs),
            reviewed=sum(pair.new is not None and pair.people is not None for pair in pairs),
            mends=[pair for pair in differing if pair.people == pair.new],
            breaks=[pair for pair in differing if pair.people == pair.old],
            unlabelled=[pair for pair in differing if pair.people is None],
            gaps=Counter(pair.gap for pair in pairs if pair.gap),
        )


@dataclass(frozen=True)
class JudgeComparison:
    """A new judge against the old. Only `test` decides the outcome."""

    old_judges: list[str]
    dev: Tally
    test: Tally
    outcome: Outcome
    rose: int
    fell: int
    """Test cases with more mends than breaks, and the reverse. Unknown judgements count against the outcome if one is
    claimed, and are otherwise left out."""
    p: float | None
    """Of the sign test. None while unknowns keep the outcome open, as the known cases are no fair sample."""
    fewest_labels: int | None
    """So many of `test.unlabelled` give an outcome if all go one way. None if there is one, or they cannot give one."""
    more_cases: int | None
    """Where all is known and nothing is clear: how many more cases must differ, at the same odds, to make it so."""


@dataclass(frozen=True)
class JudgeTest:
    """A comparison, and what the new judge's prompt knew beforehand."""

    judge: str
    runs: list[str]
    comparison: JudgeComparison
    learnt_from: int
    """How many answers its prompt was learnt from."""
    memorised_dev: list[str]
    memorised_test: list[str]
    """The case of each labelled item whose text stands in the prompt."""
    judges_learnt: int
    """In the whole store. They were all tested on the same cases."""

    @property
    def has_seen_answers(self) -> bool:
        return bool(self.learnt_from or self.memorised_dev or self.memorised_test)


def pairs_of(state: RunState, judge: str, items: Mapping[int, str], memorised: frozenset[str]) -> list[Pair]:
    """Return a pair for each item of a run that another judge answered, and that a model may be asked.

    Where the new judge was asked just the start of a split's random order, that is a fair sample, and the rest is left
    out. Any other choice of what to ask may have gone by the verdicts, so the rest stays in, as unknown.
    """
    in_order = state.plan.order.sorted(state.judged_run.slots)
    by_item: dict[str, Pair] = {}
    for pair in _pairs_at(state, in_order, judge, items, memorised):
        by_item.setdefault(pair.item, pair)
    pairs = []
    for held_out in (False, True):
        split = [pair for pair in by_item.values() if is_held_out(pair.place.case) == held_out]
        asked = [pair for pair in split if pair.gap != "not_asked"]
        pairs += asked if asked == split[: len(asked)] else split
    return pairs


def _pairs_at(
    state: RunState, slots: Sequence[int], judge: str, items: Mapping[int, str], memorised: frozenset[str]
) -> Iterator[Pair]:
    judged_run = state.judged_run
    people = dict.fromkeys(slots_of(state.answers.passed), True) | dict.fromkeys(slots_of(state.answers.failed), False)
    for slot in slots:
        summary = judged_run.summary(slot)
        scale = judged_run.scale(slot)
        judges = judges_of(summary)
        old_judge = _old_judge(summary, judged_run.judge_value(slot), judge)
        old = scale.passes(value_from(summary, old_judge, scale))
        if old is None or CUT_OFF_JUDGE in judges or any(grade.by_code for grade in summary.grades):
            continue
        new = scale.passes(value_from(summary, judge, scale))
        pair = Pair(judged_run.place(slot), items[slot], old_judge, old, new, people.get(slot))
        if judge not in judges:
            yield pair._replace(gap="not_asked")
        elif pair.item in memorised:
            # Leaving these out would be unfair too: they are mostly the old judge's mistakes.
            yield pair._replace(new=None, gap="memorised")
        else:
            yield pair._replace(gap="no_answer") if new is None else pair


def _old_judge(summary: JudgementSummary, counting: JudgeValue, new_judge: str) -> str:
    """Return the judge that counts or, once the new one is adopted, the judge that would count without it."""
    return next((name for name in (counting.judge, *judges_of(summary)) if name != new_judge), "")


def differing(judged_run: JudgedRun, judge: str) -> BitSet:
    """Return the judgements that a judge and the old one put on opposite sides of the pass line."""

    def keys(summary: JudgementSummary, counting: JudgeValue) -> tuple[bool]:
        scale = judged_run.scales[summary.check]
        both = (judge, _old_judge(summary, counting, judge))
        return ({scale.passes(value_from(summary, name, scale)) for name in both} == {True, False},)

    return judged_run.by_grades(keys).get(True, 0)


def compare_judges(pairs: Sequence[Pair]) -> JudgeComparison:
    """Compare the judges on the pairs of one or more runs. An item that several runs share counts once."""
    distinct = sorted({pair.item: pair for pair in pairs}.values(), key=_position)
    test_pairs = [pair for pair in distinct if is_held_out(pair.place.case)]
    test = Tally.of(test_pairs)
    open_pairs = [pair for pair in test_pairs if pair.new != pair.old]
    direction = next((direction for direction in _OUTCOME_OF_DIRECTION if _leads(open_pairs, direction)), 0)
    if direction:
        won, lost, _ = _worst_count(open_pairs, direction)
        rose, fell = (won, lost) if direction == 1 else (lost, won)
    else:
        rose, fell, _ = _worst_count([*test.mends, *test.breaks], 1)
    is_all_known = not test.unlabelled and not test.gaps
    return JudgeComparison(
        old_judges=sorted({pair.old_judge for pair in distinct}),
        dev=Tally.of([pair for pair in distinct if not is_held_out(pair.place.case)]),
        test=test,
        outcome=_OUTCOME_OF_DIRECTION.get(direction, "no_clear_change"),
        rose=rose,
        fell=fell,
        p=sign_test(fell, rose) if direction or is_all_known else None,
        fewest_labels=None if direction else _fewest_labels(open_pairs),
        more_cases=_more_cases(rose, fell) if is_all_known and not direction else None,
    )


def _position(pair: Pair) -> tuple[str, str, int, str]:
    return pair.place.run, pair.place.case, pair.place.repeat, pair.place.check


def _worst_count(pairs: Sequence[Pair], direction: int) -> tuple[int, int, int]:
    """Return the cases that one judge wins and loses, and its lead in judgements, if every unknown goes against it."""
    by_case: Counter[str] = Counter()
    for pair in pairs:
        by_case[pair.place.case] += pair.worst_gain(direction)
    gains = by_case.values()
    return sum(gain > 0 for gain in gains), sum(gain < 0 for gain in gains), sum(gains)


def _leads(pairs: Sequence[Pair], direction: int) -> bool:
    """Whether one judge is certain to lead, by more than chance. A case counts once, as its judgements go together."""
    won, lost, lead = _worst_count(pairs, direction)
    return lead > 0 and won > lost and sign_test(lost, won) <= SIGNIFICANCE


def _fewest_labels(pairs: Sequence[Pair]) -> int | None:
    """Return how many of the unlabelled disagreements, taken in order, must all go one way to give an outcome."""
    unlabelled = [pair for pair in pairs if pair.differs and pair.people is None]
    others = [pair for pair in pairs if not pair.differs or pair.people is not None]

    def would_tell(labels: int) -> bool:
        rest = others + unlabelled[labels:]
        for_new = [pair._replace(people=pair.new) for pair in unlabelled[:labels]]
        for_old = [pair._replace(people=pair.old) for pair in unlabelled[:labels]]
        return _leads(rest + for_new, 1) or _leads(rest + for_old, -1)

    fewest = bisect_left(range(len(unlabelled) + 1), True, key=would_tell)
    return fewest if fewest <= len(unlabelled) else None


def _more_cases(rose: int, fell: int) -> int | None:
    """Return roughly how many more differing cases would pass the sign test, if they divided as these do."""
    if rose == fell:
        return None
    cases = rose + fell

    def would_pass(more: int) -> bool:
        rising = round(rose * (cases + more) / cases)
        return sign_test(cases + more - rising, rising) <= SIGNIFICANCE

    more = bisect_left(range(_MOST_CASES_FORECAST), True, key=would_pass)
    return more if 0 < more < _MOST_CASES_FORECAST else None
