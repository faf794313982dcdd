"""A run's pass rates and mean scores: by the judge, as reviewed, and corrected for the judge's mistakes."""

from rehear.model.lazy_list import LazyList
from rehear.model.scale import decimal_text
from rehear.model.text import count
from rehear.present import words
from rehear.present.page import JudgementsLink, Row, Section, Span
from rehear.scoring.estimators.intervals import Interval
from rehear.scoring.reports.result import Dimension, PassFailFigures, RunResult

MOST_GROUPS_SHOWN = 12
"""A label with more values than this gets no table or sentence of its own."""
_MOST_LABELS = 6
_INTERVAL_FOOTNOTES = {
    "exact": "95% intervals, exact for a sample whose size was fixed in advance.",
    "anytime": "95% intervals of the anytime kind: they hold whenever you look or stop.",
    "census": "Every judgement was looked at, so there is no sampling error.",
}


def pass_rate_section(result: RunResult) -> Section:
    """Return the shares of judgements and of cases that pass, and what more review would add."""
    sentences = [] if result.counts.ungraded == result.figures.judgements else _about_the_judge(result)
    if result.counts.ungraded:
        sentences += _about_labels(result)
    if advice := _sample_advice(result):
        sentences.append(advice)
    if result.counts.disputed:
        sentences.append(
            f"With {count(result.counts.disputed, 'dispute')} open, the intervals are wider and estimates may be off."
        )
    return Section(
        "Pass rate",
        sentences,
        columns=("", "judge", "reviewed", "corrected", "interval", ""),
        rows=[_judgements_row(result), _cases_row(result)],
        footnote=_INTERVAL_FOOTNOTES["anytime" if result.counts.unlabelled else result.figures.interval],
    )


def _about_the_judge(result: RunResult) -> list[str]:
    figures = result.figures
    if result.counts.unlabelled and figures.agreement.estimate is not None:
        agreement = f"On those, it agrees with people on {words.estimate(figures.agreement)}."
        return [_judge_counts(result), agreement]
    return [_judge_counts(result), _corrected_rate(figures)]


def _about_labels(result: RunResult) -> list[str]:
    """Say how many of the judgements that no judge graded are labelled, and what that shows of the pass rate."""
    counts = result.counts
    rate = result.figures.pass_rate
    labelled = counts.ungraded - counts.unlabelled
    progress = f"No judge has graded {count(counts.ungraded, 'judgement')}; people have labelled {labelled:,} of them."
    if rate.estimate is None:
        known = (
            f"The pass rate is between {words.percent(rate.low)} and {words.percent(rate.high)}: "
            "an estimate needs answers in queue order."
        )
    else:
        known = f"The pass rate is {'' if rate.low == rate.high else 'about '}{words.estimate(rate)}."
    return [progress, known, "`rehear judge --model MODEL` grades them, and is then held against people's answers."]


def _judge_counts(result: RunResult) -> str:
    counts = result.counts
    no_answer = counts.no_answer - counts.ungraded
    unanswered = f", with no answer on {no_answer:,}" if no_answer else ""
    return f"The judge passed {counts.judge_pass:,} and failed {counts.judge_fail:,}{unanswered}."


def _corrected_rate(figures: PassFailFigures) -> str:
    if figures.agreement.estimate is None:
        return (
            "There is no corrected rate yet: it needs some of the passes and some of the fails reviewed, "
            "in queue order."
        )
    about = "" if figures.interval == "census" else "about "
    rate = figures.pass_rate
    return (
        f"The true pass rate is {about}{words.estimate(rate)}, against the judge's {words.percent(rate.judge)}. "
        f"The judge agrees with people on {about}{words.estimate(figures.agreement)}."
    )


def _sample_advice(result: RunResult) -> str:
    """Say how many more passes must be reviewed to bound the false ones. It is empty if there are none to sample."""
    sample = result.sample
    has_passes_to_sample = sample.passes or sample.reviewed_passes or sample.more_passes
    if not result.counts.judge_pass or not has_passes_to_sample:
        return ""
    bound = f"{decimal_text(sample.bound * 100)}%"
    if sample.more_passes is None:
        return f"False passes cannot be bounded under {bound}: too many have been found."
    if sample.more_passes == 0:
        return f"False passes are bounded under {bound}."
    return f"Review {count(sample.more_passes, 'more pass')} with no overturn to bound false passes under {bound}."


def _judgements_row(result: RunResult) -> Row:
    rate = result.figures.pass_rate
    cells = (
        "judgements passing",
        words.percent(rate.judge),
        words.percent(rate.final),
        words.percent(rate.estimate),
        words.interval_ends(rate),
        words.bar(rate),
    )
    return Row(cells, JudgementsLink(result.run, result.slots, "all judgements"))


def _cases_row(result: RunResult) -> Row:
    """Return the share of cases that pass. It has bounds, but no corrected estimate."""
    cases = result.cases
    judge_share = cases.judge_passed / cases.total if cases.total else None
    reviewed_share = cases.passed / cases.total if cases.total else None
    if result.counts.ungraded:
        judge_share = None
    if result.counts.unlabelled:
        reviewed_share = None
    bounds = Interval(low=cases.low, high=cases.high)
    cells = (
        "cases passing",
        words.percent(judge_share),
        words.percent(reviewed_share),
        "",
        words.interval_ends(bounds),
        words.bar(bounds),
    )
    return Row(cells, JudgementsLink(result.run, cases.slots, "fails"))


def scores_section(result: RunResult) -> Section:
    """Return the mean of each check that is scored on a range."""

    def row(dimension: Dimension) -> Row:
        cells = (
            dimension.check,
            words.decimal(dimension.judge),
            words.decimal(dimension.final),
            words.decimal(dimension.corrected.estimate),
            words.interval_ends(dimension.corrected, share=False),
            Span(dimension.scale, "dim"),
        )
        return Row(cells, JudgementsLink(result.run, dimension.slots, dimension.check))

    return Section(
        "Scores",
        columns=("mean of", "judge", "reviewed", "corrected", "interval", "scale"),
        rows=LazyList(result.dimensions, row),
        footnote="Intervals for scores are approximate.",
    )


def label_sections(result: RunResult) -> list[Section]:
    """Return a table of pass rates for each of the first few labels that divide the run into a few groups."""
    has_corrected_rate = result.figures.agreement.estimate is not None
    sections = []
    for label, groups in list(result.by_label.items())[:_MOST_LABELS]:
        # Until there is a corrected rate to show, only the labels that gates group by are worth the room.
        is_worth_showing = has_corrected_rate or label in result.groups
        if is_worth_showing and 1 < len(groups) <= MOST_GROUPS_SHOWN:
            sections.append(_label_section(result, label))
    return sections


def _label_section(result: RunResult, label: str) -> Section:
    rows = []
    for group, figures in result.by_label[label].items():
        cells = (
            group,
            f"{figures.judgements:,}",
            words.percent(figures.pass_rate.judge),
            words.estimate(figures.pass_rate),
            words.bar(figures.pass_rate),
            words.estimate(figures.agreement),
        )
        rows.append(Row(cells, JudgementsLink(result.run, result.slots_by_label[label][group], f"{label} {group}")))
    columns = ("", "judgements", "judge", "corrected pass rate", "", "agreement")
    return Section(f"By {label}", columns=columns, rows=rows)
