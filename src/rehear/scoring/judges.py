"""Which judges graded a run, which of them count, and how they did on known answers."""

from dataclasses import dataclass

from rehear.review.bitsets import Mask, mask_of, slots_of
from rehear.review.index import Cell
from rehear.review.judge_value import judges_of, value_from
from rehear.review.judged_run import Sheet


@dataclass(frozen=True)
class Canaries:
    total: int
    missed: list[str]
    """The cases on which the judge gave the wrong answer, or none."""
    slots: Mask


def canaries_of(sheet: Sheet, judge: str | None = None) -> Canaries | None:
    """Known answers against one judge, or against every judge that counts."""
    asked, missed = [], []
    examined = {judge} if judge else primary_judges(sheet).keys() if sheet.canaries else ()
    for slot in slots_of(sheet.canaries):
        cell, scale = sheet.cell(slot), sheet.scale(slot)
        sides = [scale.passes(value_from(cell, name, scale)) for name in judges_of(cell) if name in examined]
        if cell.known is not None and sides:
            asked.append(slot)
            if any(side is None or side != scale.passes(cell.known) for side in sides):
                missed.append(slot)
    names = list(dict.fromkeys(sheet.place(slot).case for slot in missed))
    return Canaries(len(asked), names, mask_of(missed or asked)) if asked else None


def sides_by_judge(sheet: Sheet) -> dict[tuple[str, bool | None], Mask]:
    def sides(cell: Cell, _: object) -> tuple[tuple[str, bool | None], ...]:
        scale = sheet.scales[cell.check]
        return tuple((judge, scale.passes(value_from(cell, judge, scale))) for judge in judges_of(cell))

    return sheet.remember("sides by judge", lambda: sheet.by_cell(sides))


def primary_judges(sheet: Sheet) -> dict[str, Mask]:
    return sheet.remember("primary judges", lambda: sheet.by_cell(lambda _, reading: (reading.judge,)))
