"""Each judge's report card: agreement with people, with other judges and with itself, and canaries."""

import statistics
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from rehear.review.index import Cell
from rehear.review.masks import Mask, mask_of, slots_of, without
from rehear.review.reading import judges_of, value_from
from rehear.review.sheet import Sheet
from rehear.review.state import RunState
from rehear.scoring.audit import audit, strata
from rehear.scoring.intervals import Interval
from rehear.scoring.means import Closeness, closeness
from rehear.scoring.rates import rates_of


@dataclass(frozen=True)
class Noise:
    """The spread of one judge's repeated answers, in the units of their scale (pass is 1, fail 0)."""

    scale: str
    answers: int
    mean_sd: float
    median_sd: float
    worst_sd: float
    mean_range: float
    worst_range: float
    off_zero: float | None = None
    """How far the answer at temperature zero lies from the mean of the repeats, on average."""
    slots: Mask = 0
    """The judgements that it answered more than once."""

    def is_exceeded_by(self, gap: float | Fraction) -> bool:
        return abs(float(gap)) > 2 * self.mean_sd


def noise_of(scale: str, repeats: Iterable[tuple[Sequence[Fraction], int]]) -> Noise:
    """From each set of repeated scores, and how many answers had that set."""
    deviations: list[float] = []
    spans: list[float] = []
    for scores, times in repeats:
        deviations += [float(statistics.stdev(scores))] * times
        spans += [float(max(scores) - min(scores))] * times
    middle = statistics.median(deviations)
    return Noise(
        scale,
        len(spans),
        statistics.fmean(deviations),
        middle,
        max(deviations),
        statistics.fmean(spans),
        max(spans),
    )


def noise_by_judge(sheet: Sheet) -> dict[str, list[Noise]]:
    return sheet.remember("noise", lambda: _measure_noise(sheet))


def _measure_noise(sheet: Sheet) -> dict[str, list[Noise]]:
    repeated = {at: found for at, cell in enumerate(sheet.index.cells) if (found := _repeats(cell))}
    if not repeated:
        return {}
    times = sheet.tally(sheet.slots)
    sets: defaultdict[tuple[str, str], list[tuple[list[Fraction], int]]] = defaultdict(list)
    gaps: defaultdict[tuple[str, str], list[float]] = defaultdict(list)
    for at, found in repeated.items():
        scale = sheet.scales[sheet.index.cells[at].check]
        for judge, values in found if times[at] else ():
            sets[judge, scale.choices].append(([scale.score(value) for value in values], times[at]))
            marks = sheet.index.cells[at].marks
            at_zero = [m.value for m in marks if m.judge == judge and m.noise and m.temperature == 0 and m.value]
            scores = sets[judge, scale.choices][-1][0]
            gaps[judge, scale.choices] += [
                float(abs(scale.score(v) - statistics.mean(scores))) for v in at_zero
            ] * times[at]
    noise: dict[str, list[Noise]] = {}
    slots = sheet.by_cell(lambda cell, _: tuple((j, sheet.scales[cell.check].choices) for j, _ in _repeats(cell)))
    for (judge, choices), repeats in sets.items():
        off_zero = statistics.fmean(gaps[judge, choices]) if gaps[judge, choices] else None
        noise.setdefault(judge, []).append(
            replace(noise_of(choices, repeats), off_zero=off_zero, slots=slots[judge, choices])
        )
    return noise


def _repeats(cell: Cell) -> list[tuple[str, list[str]]]:
    """The values that one judge gave more than once under the same settings."""
    groups: dict[tuple[str, float | None, bool], list[str]] = {}
    for mark in cell.marks if len(cell.marks) > 1 else ():
        if mark.value is not None:
            groups.setdefault((mark.judge, mark.temperature, mark.noise), []).append(mark.value)
    return [(judge, values) for (judge, _, _), values in groups.items() if len(values) > 1]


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


def sides_by_judge(sheet: Sheet) -> dict[tuple[str, bool | None], Mask]:
    def sides(cell: Cell, _: object) -> tuple[tuple[str, bool | None], ...]:
        scale = sheet.scales[cell.check]
        return tuple((judge, scale.passes(value_from(cell, judge, scale))) for judge in judges_of(cell))

    return sheet.remember("sides by judge", lambda: sheet.by_cell(sides))


def primary_judges(sheet: Sheet) -> dict[str, Mask]:
    return sheet.remember("primary judges", lambda: sheet.by_cell(lambda _, reading: (reading.judge,)))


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
