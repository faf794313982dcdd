"""What was measured: pass rates, scores, win rates, and the change since an earlier run."""

from collections.abc import Iterator

from rehear.model.preference import LOSS, TIE, WIN
from rehear.model.rules import RULES_LABEL
from rehear.model.text import count, first_few
from rehear.present.words import decimal, percent, signed
from rehear.publish.page.figures import bar, estimated, possible, share_of
from rehear.publish.page.markup import (
    NOTES,
    Html,
    Row,
    bullets,
    paragraph,
    section,
    sentences,
    subsection,
    table,
    with_small,
)
from rehear.publish.page.without_advice import without_advice
from rehear.scoring.estimators.intervals import Interval
from rehear.scoring.reports.compare import Comparison, Movement
from rehear.scoring.reports.preferences import Preferences
from rehear.scoring.reports.result import PassFailFigures, RunResult

_MOST_GROUPS = 12
_MOST_LABELS = 4
_MOST_CHECKS = 40
_MOST_CASES_NAMED = 100
_FEWEST_FOR_A_RATE = 5
_COLUMNS = ("Judge alone", "Found", "Could be")
_KEY = (
    "“Found” counts a person's answer where there is one, and the judge's mark elsewhere. “Could be” is the "
    "range of what people would find if they checked everything, going by what they did check. Each line runs from 0 "
    "to 100%: the dot is what was found, and the band what could be. A very wide range is given no best estimate."
)


def results_section(result: RunResult) -> Html:
    if not result.figures.judgements:
        return Html()
    return section(
        "The results",
        paragraph(_KEY),
        *map(_win_rate, result.preferences),
        subsection(
            "Pass rates",
            table(("Passing", *_COLUMNS, ""), (_cases_row(result), _judgements_row(result))),
            paragraph(_no_answers(result), css="key"),
        ),
        _scores(result),
        *_breakdowns(result),
        _named_cases("Cases that fail", result.cases.failed_cases),
        _named_cases("Cases that cannot be decided", result.cases.undetermined_cases),
    )


def _no_answers(result: RunResult) -> str:
    """Say why the judge's two rates can differ even where each case has one judgement."""
    counts = result.counts
    if not counts.no_answer or counts.ungraded:
        return ""
    return (
        f"The judge gave no answer on {count(counts.no_answer, 'judgement')}. Its rate of judgements is out of the "
        f"other {counts.judge_pass + counts.judge_fail:,}, and its rate of cases is out of all the cases."
    )


def _cases_row(result: RunResult) -> Row:
    cases = result.cases

    def passing(passed: int) -> Html:
        return with_small(
            percent(passed / cases.total if cases.total else None), f"{share_of(passed, cases.total)} pass"
        )

    bounds = Interval(low=cases.low, high=cases.high)
    by_judge = "–" if result.counts.ungraded else passing(cases.judge_passed)
    after_review = "–" if result.counts.unlabelled else passing(cases.passed)
    found = cases.passed / cases.total if cases.total and not result.counts.unlabelled else None
    return Row(("Cases", by_judge, after_review, estimated(bounds), bar(found, cases.low, cases.high)))


def _judgements_row(result: RunResult) -> Row:
    rate = result.figures.pass_rate
    name = with_small("Judgements", f"{result.figures.judgements:,} in all")
    return Row((name, percent(rate.judge), percent(rate.final), estimated(rate), bar(rate.final, rate.low, rate.high)))


def _win_rate(figures: Preferences) -> Html:
    rate = figures.win_rate
    picture = bar(rate.final, rate.low, rate.high, limit=0.5)
    rows = [Row(("Win rate", percent(rate.judge), percent(rate.final), estimated(rate), picture))]
    for title, value in (("Wins", WIN), ("Ties", TIE), ("Losses", LOSS), ("No answer", None)):
        if value or figures.judge_counts[None]:
            rows.append(Row((title, f"{figures.judge_counts[value]:,}", f"{figures.final_counts[value]:,}", "", "")))
    order = ""
    if figures.order:
        order = (
            f"Of the {count(figures.order.pairs, 'pair')} of answers that the judge saw in both orders, the order "
            f"changed its mark on {figures.order.changed:,}."
        )
    return subsection(
        f"{figures.tested or 'The tested model'} against {figures.opponent or 'its opponent'}",
        table((figures.check, *_COLUMNS, ""), rows),
        sentences(
            "A tie counts as half in the win rate, and as a pass in the pass rates.",
            "The upright is at 50%, and the range is approximate.",
            order,
            css="key",
        ),
    )


def _scores(result: RunResult) -> Html:
    rows = [
        Row(
            (
                with_small(dimension.check, dimension.scale),
                decimal(dimension.judge),
                decimal(dimension.final),
                estimated(dimension.corrected, decimal, dimension.scale_length),
                estimated(dimension.error, decimal, dimension.scale_length),
            )
        )
        for dimension in result.dimensions
    ]
    if not rows:
        return Html()
    key = "The judge's error is how far its score lies from a person's, on average. These ranges are approximate."
    return subsection("Mean scores", table(("Check", *_COLUMNS, "Judge's error"), rows), paragraph(key, css="key"))


def _breakdowns(result: RunResult) -> Iterator[Html]:
    """Yield the pass rates by each label that divides the run into a few groups, and by check."""
    labels = [label for label, groups in result.by_label.items() if 1 < len(groups) <= _MOST_GROUPS]
    if result.coverage and RULES_LABEL in labels:
        # The rules have a section of their own.
        labels.remove(RULES_LABEL)
    # Those that the requirements go by come first.
    for label in sorted(labels, key=lambda label: label not in result.groups)[:_MOST_LABELS]:
        yield _breakdown(label, result.by_label[label])
    if len(result.by_check) > 1:
        lowest_first = sorted(result.by_check.items(), key=lambda entry: entry[1].pass_rate.final or 0)
        yield _breakdown("check", dict(lowest_first))


def _breakdown(label: str, groups: dict[str, PassFailFigures]) -> Html:
    """Return the pass rates of the groups that are large enough to have one, or nothing if none is."""
    large = [(group, figures) for group, figures in groups.items() if figures.judgements >= _FEWEST_FOR_A_RATE]
    if not large:
        return Html()
    rows = []
    for group, figures in large[:_MOST_CHECKS]:
        rate = figures.pass_rate
        counts = f"{figures.judgements:,}", f"{figures.reviewed:,}"
        rows.append(Row((group, *counts, percent(rate.judge), percent(rate.final), possible(rate.low, rate.high))))
    columns = (
        label,
        "Judgements",
        "Decided by people",
        "Passing, judge alone",
        "Passing as found",
        "Could be",
    )
    cut = f"These are the {_MOST_CHECKS} of {len(large):,} that pass least." if len(large) > _MOST_CHECKS else ""
    return subsection(f"Judgements by “{label}”", table(columns, rows), sentences(cut, _too_small(groups), css="key"))


def _too_small(groups: dict[str, PassFailFigures]) -> str:
    """Count the groups that get no row, and name those with a fail, so that leaving them out flatters nobody."""
    rates = {group: each.pass_rate.final for group, each in groups.items() if each.judgements < _FEWEST_FOR_A_RATE}
    if not rates:
        return ""
    failing = [group for group, rate in rates.items() if rate is not None and rate < 1]
    fails = f" There is a fail in: {first_few(failing)}." if failing else ""
    return f"Not shown: {len(rates):,} with fewer than {_FEWEST_FOR_A_RATE} judgements, too few for a rate.{fails}"


def _named_cases(title: str, names: list[str]) -> Html:
    rest = ", all named in the zip file" if len(names) > _MOST_CASES_NAMED else ""
    return subsection(f"{title} ({len(names):,})", paragraph(first_few(names, _MOST_CASES_NAMED), rest, css="names"))


def comparison_section(comparison: Comparison | None) -> Html:
    if comparison is None:
        return Html()
    rows = [
        Row(
            (
                movement.check,
                decimal(movement.before),
                decimal(movement.after),
                signed(movement.change),
                possible(movement.corrected.low, movement.corrected.high, signed),
                _direction(movement),
            )
        )
        for movement in comparison.dimensions
    ]
    return section(
        "Compared with the earlier run",
        paragraph(f"The earlier run is {comparison.baseline}. The means are over the cases that both have."),
        table(("Check", "Earlier", "This run", "Change", "Could be", "On these cases"), rows),
        bullets(map(without_advice, comparison.notes), css=NOTES),
    )


def _direction(movement: Movement) -> str:
    """Call a change a gain or a loss outright only if its whole range is on that side of zero."""
    if movement.change is None:
        return "not comparable"
    if movement.better is None:
        return "no change found"
    if movement.beyond_noise is False:
        return "within the judge's own variation"
    ends = movement.corrected.low, movement.corrected.high
    is_certain = all(end is not None and end * movement.change > 0 for end in ends)
    direction = "gain" if movement.better else "loss"
    return f"a {direction}" if is_certain else f"a possible {direction}"
