"""Which judges graded a run, which of them count, and how they did on known answers."""

from dataclasses import dataclass

from rehear.model.endings import CUT_OFF_JUDGE
from rehear.model.records import NO_JUDGE
from rehear.review.bitsets import BitSet, bitset_of, slots_of
from rehear.review.index import JudgementSummary
from rehear.review.judge_value import JudgeValue, judges_of, value_from
from rehear.review.judged_run import JudgedRun
from rehear.review.run_cache import cached_per_run

JudgeSide = tuple[str, bool | None]
"""A judge, and whether it passes a judgement. None is no answer."""


@dataclass(frozen=True)
class Canaries:
    """How a judge did on the judgements whose answer is known beforehand."""

    total: int
    missed: list[str]
    """The cases on which the judge gave the wrong answer, or none."""
    slots: BitSet
    """The canaries that it missed, or else all of them."""


@cached_per_run
def canaries_of(judged_run: JudgedRun, judge: str | None = None) -> Canaries | None:
    """Hold one judge, or every judge that counts, against the known answers. None if it was asked no canary."""
    if not judged_run.canaries:
        return None
    examined = {judge} if judge else set(primary_judges(judged_run))
    asked = []
    missed = []
    for slot in slots_of(judged_run.canaries):
        summary = judged_run.summary(slot)
        scale = judged_run.scale(slot)
        sides = [scale.passes(value_from(summary, name, scale)) for name in judges_of(summary) if name in examined]
        if summary.known is None or not sides:
            continue
        asked.append(slot)
        if any(side is None or side != scale.passes(summary.known) for side in sides):
            missed.append(slot)
    if not asked:
        return None
    missed_cases = list(dict.fromkeys(judged_run.place(slot).case for slot in missed))
    return Canaries(total=len(asked), missed=missed_cases, slots=bitset_of(missed or asked))


@cached_per_run
def sides_by_judge(judged_run: JudgedRun) -> dict[JudgeSide, BitSet]:
    """The judgements that each judge passes, fails and does not answer, whether or not it is the one that counts."""

    def sides(summary: JudgementSummary, _: JudgeValue) -> tuple[JudgeSide, ...]:
        scale = judged_run.scales[summary.check]
        judges = [judge for judge in judges_of(summary) if judge != NO_JUDGE]
        return tuple((judge, scale.passes(value_from(summary, judge, scale))) for judge in judges)

    return judged_run.by_grades(sides)


@cached_per_run
def primary_judges(judged_run: JudgedRun) -> dict[str, BitSet]:
    """The judges that count, each with the judgements that take their judge value from it."""
    return judged_run.by_grades(lambda _, judge_value: () if judge_value.judge == NO_JUDGE else (judge_value.judge,))


def judges_on(judged_run: JudgedRun, slots: BitSet) -> list[str]:
    """The judges whose values count on some judgements, by name."""
    judged = primary_judges(judged_run).items()
    return sorted(judge for judge, its_slots in judged if its_slots & slots and judge != CUT_OFF_JUDGE)


def judges_differ(after: JudgedRun, slots: BitSet, before: JudgedRun, earlier_slots: BitSet) -> bool:
    return judges_on(after, slots) != judges_on(before, earlier_slots)
