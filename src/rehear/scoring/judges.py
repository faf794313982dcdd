"""Which judges graded a run, which of them count, and how they did on known answers."""

from dataclasses import dataclass

from rehear.review.bitsets import BitSet, bitset_of, slots_of
from rehear.review.index import JudgementSummary
from rehear.review.judge_value import judges_of, value_from
from rehear.review.judged_run import JudgedRun
from rehear.review.run_cache import cached_per_run


@dataclass(frozen=True)
class Canaries:
    total: int
    missed: list[str]
    """The cases on which the judge gave the wrong answer, or none."""
    slots: BitSet


@cached_per_run
def canaries_of(judged_run: JudgedRun, judge: str | None = None) -> Canaries | None:
    """Known answers against one judge, or against every judge that counts."""
    asked, missed = [], []
    examined = {judge} if judge else primary_judges(judged_run).keys() if judged_run.canaries else ()
    for slot in slots_of(judged_run.canaries):
        summary, scale = judged_run.summary(slot), judged_run.scale(slot)
        sides = [scale.passes(value_from(summary, name, scale)) for name in judges_of(summary) if name in examined]
        if summary.known is not None and sides:
            asked.append(slot)
            if any(side is None or side != scale.passes(summary.known) for side in sides):
                missed.append(slot)
    names = list(dict.fromkeys(judged_run.place(slot).case for slot in missed))
    return Canaries(len(asked), names, bitset_of(missed or asked)) if asked else None


@cached_per_run
def sides_by_judge(judged_run: JudgedRun) -> dict[tuple[str, bool | None], BitSet]:
    def sides(summary: JudgementSummary, _: object) -> tuple[tuple[str, bool | None], ...]:
        scale = judged_run.scales[summary.check]
        return tuple((judge, scale.passes(value_from(summary, judge, scale))) for judge in judges_of(summary))

    return judged_run.by_summary(sides)


@cached_per_run
def primary_judges(judged_run: JudgedRun) -> dict[str, BitSet]:
    return judged_run.by_summary(lambda _, judge_value: (judge_value.judge,))
