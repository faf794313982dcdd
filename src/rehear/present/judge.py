"""The page that shows how far the judge can be trusted: against people, other judges, itself and canaries."""

from rehear.model.text import count, first_few
from rehear.present import words
from rehear.present.page import JudgementsLink, Page, Row, Section, Span
from rehear.review.bitsets import BitSet
from rehear.scoring.estimators.intervals import Interval, WrongCount
from rehear.scoring.judges import Canaries
from rehear.scoring.reports.judge_cards import JudgeCard
from rehear.scoring.reports.result import PassFailFigures, RunResult

JUDGES = "Judges"
"""The title of the section that sets the judges side by side."""
_MOST_ROWS = 40
_AFTER_EVERY_SHARE = 2
"""A sort key that is greater than any share."""


def judge_page(result: RunResult) -> Page:
    """Return the sections about a run's judges. Those with no rows are left out."""
    if result.figures.judgements == result.counts.ungraded:
        return []
    sections = [
        _agreement_section(result),
        _confusion_section(result),
        _checks_section(result),
        _closeness_section(result),
        _judges_section(result),
    ]
    for card in result.judges:
        sections.append(_against_primary_section(result.run, card))
        sections.append(_noise_section(result.run, card))
        if card.canaries:
            sections.append(_canaries_section(result.run, card.judge, card.canaries))
    return [section for section in sections if section.rows]


def _agreement_section(result: RunResult) -> Section:
    figures = result.figures
    false_passes = result.confusion["pass_overturned"].slots
    false_fails = result.confusion["fail_overturned"].slots

    def row(name: str, figure: Interval, overturned: BitSet, share: bool = True) -> Row:
        """Return a figure's row, which leads to the overturns that lower it, or to everything if there are none."""
        estimate = words.percent(figure.estimate) if share else words.decimal(figure.estimate)
        cells = (name, estimate, words.interval_ends(figure, share), words.bar(figure))
        if overturned:
            return Row(cells, JudgementsLink(result.run, overturned, "overturned"))
        return Row(cells, JudgementsLink(result.run, result.slots, "all judgements"))

    rows = [
        row("agreement", figures.agreement, false_passes | false_fails),
        row("fails upheld", figures.fails_upheld, false_fails),
        row("passes upheld", figures.passes_upheld, false_passes),
        row("true passes that it passes", figures.true_pass_rate, false_fails),
        row("true fails that it fails", figures.true_fail_rate, false_passes),
        row("kappa", figures.kappa, false_passes | false_fails, share=False),
    ]
    sentences = []
    for side, upheld in (("fail", figures.fails_upheld), ("pass", figures.passes_upheld)):
        if upheld.estimate is not None:
            sentences.append(f"When the judge says {side}, people agree {words.estimate(upheld)} of the time.")
    if not sentences:
        sentences.append("Review some judgements to measure the judge.")
    return Section("The judge against people", sentences, columns=("", "estimate", "interval", ""), rows=rows)


def _confusion_section(result: RunResult) -> Section:
    rows = [
        _confusion_row(result, "pass", total=result.counts.judge_pass, wrong=result.figures.false_passes),
        _confusion_row(result, "fail", total=result.counts.judge_fail, wrong=result.figures.false_fails),
    ]
    return Section(
        "Confusion matrix",
        columns=("", "person: pass", "person: fail", "undecided", "wrong in all"),
        rows=rows,
        footnote="The queue is mostly fails by design, so take no rate from the reviewed counts alone.",
    )


def _confusion_row(result: RunResult, side: str, total: int, wrong: WrongCount) -> Row:
    """Return what people made of the judge's passes, or of its fails."""
    upheld = result.confusion[f"{side}_upheld"]
    overturned = result.confusion[f"{side}_overturned"]
    upheld_cell = Span(f"{upheld.count:,}", "good")
    overturned_cell = Span(f"{overturned.count:,}", "bad" if overturned.count else "dim")
    person_passes = upheld_cell if side == "pass" else overturned_cell
    person_fails = overturned_cell if side == "pass" else upheld_cell
    undecided = total - upheld.count - overturned.count
    cells = (f"judge: {side}", person_passes, person_fails, f"{undecided:,}", _wrong_count(wrong))
    return Row(cells, JudgementsLink(result.run, upheld.slots | overturned.slots, f"reviewed judge {side} verdicts"))


def _wrong_count(wrong: WrongCount) -> str:
    estimate = words.UNKNOWN if wrong.estimate is None else f"{round(wrong.estimate):,}"
    if wrong.low == wrong.high:
        return estimate
    return f"{estimate} ({wrong.low:,} to {wrong.high:,})"


def _checks_section(result: RunResult) -> Section:
    """Return the agreement on each check. It has no rows for a lone check, whose figures are the run's."""
    checks = sorted(result.by_check, key=lambda check: _worst_first(result.by_check[check]))
    rows = [_check_row(result, check) for check in checks[:_MOST_ROWS]]
    left_out = len(checks) - _MOST_ROWS
    return Section(
        "By check, worst first",
        columns=("", "reviewed", "agreement", "", "kappa"),
        rows=rows if len(rows) > 1 else [],
        footnote=f"{left_out:,} more checks are in `rehear report --json`." if left_out > 0 else "",
    )


def _worst_first(figures: PassFailFigures) -> tuple[float, float]:
    """Return a check's sort key: its agreement, then the low end of the interval.

    With no estimate, a check that is known to have mistakes ranks by the best that it can be. Any other comes last.
    """
    agreement = figures.agreement
    if agreement.estimate is not None:
        rank = agreement.estimate
    elif agreement.high is not None and agreement.high != 1:
        rank = agreement.high
    else:
        rank = _AFTER_EVERY_SHARE
    return rank, agreement.low or 0


def _check_row(result: RunResult, check: str) -> Row:
    figures = result.by_check[check]
    cells = (
        check,
        f"{figures.reviewed:,}/{figures.judgements:,}",
        words.estimate(figures.agreement),
        words.bar(figures.agreement),
        words.decimal(figures.kappa.estimate),
    )
    return Row(cells, JudgementsLink(result.run, result.slots_by_check.get(check, 0), check))


def _closeness_section(result: RunResult) -> Section:
    """Return how far the judge's scores lie from people's, for each scored check that has an estimate."""
    rows = []
    for dimension in result.dimensions:
        if dimension.error.estimate is None:
            continue
        cells = (
            dimension.check,
            words.estimate(dimension.error, share=False),
            words.signed(dimension.bias.estimate),
            words.decimal(dimension.weighted_kappa),
        )
        rows.append(Row(cells, JudgementsLink(result.run, dimension.slots, dimension.check)))
    return Section(
        "Scores against people's",
        columns=("", "mean error", "bias", "weighted kappa"),
        rows=rows,
        footnote="Bias is the judge's score less the person's.",
    )


def _judges_section(result: RunResult) -> Section:
    """Return the judges side by side. It has no rows for a lone judge."""
    rows = [_judge_row(result.run, card) for card in result.judges]
    return Section(
        JUDGES,
        columns=("", "pass", "fail", "no answer", "agreement", "kappa"),
        rows=rows if len(rows) > 1 else [],
    )


def _judge_row(run: str, card: JudgeCard) -> Row:
    cells = (
        f"{card.judge} (counts)" if card.primary_on else card.judge,
        f"{card.passes:,}",
        f"{card.fails:,}",
        f"{card.no_answer:,}",
        words.estimate(card.agreement),
        words.decimal(card.kappa.estimate),
    )
    note = ""
    if card.mends or card.breaks:
        note = f"Of the reviewed judgements it mends {card.mends:,} and breaks {card.breaks:,}."
    return Row(cells, JudgementsLink(run, card.slots, f"where people contradict {card.judge}"), note=note)


def _against_primary_section(run: str, card: JudgeCard) -> Section:
    rows = []
    for agreement in card.against_primary[:_MOST_ROWS]:
        cells = (agreement.kind, f"{agreement.judgements:,}", words.percent(agreement.same))
        rows.append(Row(cells, JudgementsLink(run, agreement.slots, f"where {card.judge} differs")))
    columns = ("kind of question", "judgements", "same side")
    return Section(f"{card.judge} against the judge that counts", columns=columns, rows=rows)


def _noise_section(run: str, card: JudgeCard) -> Section:
    """Return the spread of a judge's repeated answers, with a row for each scale."""
    sentences = [
        f"On {noise.scale}, a gap between runs of {words.decimal(2 * noise.mean_sd)} or less is not claimed."
        for noise in card.noise
    ]
    sentences += [
        f"At temperature zero it lies {words.decimal(noise.off_zero)} from the mean of its repeats."
        for noise in card.noise
        if noise.off_zero is not None
    ]
    rows = []
    for noise in card.noise:
        cells = (
            noise.scale,
            f"{noise.answers:,}",
            words.decimal(noise.mean_sd),
            words.decimal(noise.median_sd),
            words.decimal(noise.worst_sd),
            words.decimal(noise.mean_range),
            words.decimal(noise.worst_range),
        )
        rows.append(Row(cells, JudgementsLink(run, noise.slots, f"repeated by {card.judge}")))
    columns = ("scale", "answers", "mean SD", "median SD", "worst SD", "mean range", "worst range")
    return Section(f"Noise of {card.judge}", sentences, columns=columns, rows=rows)


def _canaries_section(run: str, judge: str, canaries: Canaries) -> Section:
    if canaries.missed:
        outcome = Span(f"missed {first_few(canaries.missed)}", "bad")
    else:
        outcome = Span("caught them all", "good")
    cells = (count(canaries.total, "known answer"), outcome)
    return Section(f"Canaries for {judge}", rows=[Row(cells, JudgementsLink(run, canaries.slots, "canaries"))])
