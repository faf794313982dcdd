"""The page that shows how far people agree with each other, and what each of them has done."""

from collections.abc import Callable

from rehear.model.text import count
from rehear.present import words
from rehear.present.page import JudgementsLink, Page, Row, Section
from rehear.scoring.estimators.sign_test import share_that_rose
from rehear.scoring.reports.people import Pairwise, People
from rehear.scoring.reports.result import RunResult

JudgeStanding = Callable[[float, float, int], str]
"""Ends the sentence on the judge, given its agreement with people, theirs with each other, and the number of items."""


def _standing_by_intervals(by_judge: float, between_people: float, items: int) -> str:
    """Rank the judge against a second person only if the 95% intervals of the two shares are apart."""
    judge_low, judge_high = _interval(by_judge, items)
    people_low, people_high = _interval(between_people, items)
    if judge_low > people_high:
        return "so on these items it is at least as good as a second person"
    if judge_high < people_low:
        return "so on these items it is not as good as a second person"
    return f"and {count(items, 'item')} cannot show whether it or a second person does better"


def _interval(share: float, items: int) -> tuple[float, float]:
    agreed = round(share * items)
    return share_that_rose(fell=items - agreed, rose=agreed)


def people_page(result: RunResult, *, judge_standing: JudgeStanding = _standing_by_intervals) -> Page:
    """Return the sections about a run's reviewers. The page is empty if nobody has answered."""
    people = result.people
    page = []
    if people.items:
        page.append(_pairs_section(result.run, people, judge_standing))
    if people.blind or people.sighted:
        page.append(_views_section(result.run, people))
    if people.reviewers:
        page.append(_reviewers_section(result.run, people))
    return page


def _pairs_section(run: str, people: People, judge_standing: JudgeStanding) -> Section:
    """Return the agreement of each two people, and of the judge with each person, on the items answered twice."""
    sentences = [
        f"On the {count(people.items, 'item')} that two people answered independently, "
        f"they agree on {words.percent(people.percent)}: "
        f"kappa {words.decimal(people.kappa)}, Krippendorff's alpha {words.decimal(people.alpha)}."
    ]
    if people.judge and people.percent is not None:
        by_judge = sum(pair.percent * pair.items for pair in people.judge) / sum(pair.items for pair in people.judge)
        standing = judge_standing(by_judge, people.percent, people.items)
        sentences.append(f"There the judge agrees with a person on {words.percent(by_judge)}, {standing}.")
    for check, alpha in people.alpha_by_check.items():
        sentences.append(f"On the scores of {check}, alpha is {words.decimal(alpha)}.")
    return Section(
        "Between people",
        sentences,
        columns=("", "items", "same side", "kappa"),
        rows=[_pair_row(run, pair) for pair in people.pairs + people.judge],
        footnote="Before adjudication, and for these items only.",
    )


def _pair_row(run: str, pair: Pairwise) -> Row:
    names = f"{pair.first} and {pair.second}"
    cells = (names, f"{pair.items:,}", words.percent(pair.percent), words.decimal(pair.kappa))
    link_title = f"{names} differ" if pair.percent < 1 else names
    return Row(cells, JudgementsLink(run, pair.slots, link_title))


def _views_section(run: str, people: People) -> Section:
    """Return people's agreement with the judge when they could not see its verdict, and when they could."""
    rows = []
    for name, view in (("blind", people.blind), ("sighted", people.sighted)):
        if view:
            cells = (name, f"{view.answers:,}", words.estimate(view.agreement), words.estimate(view.kappa, share=False))
            rows.append(Row(cells, JudgementsLink(run, view.slots, f"answered {name}")))
    return Section("Blind and sighted", columns=("", "answers", "agreement with the judge", "kappa"), rows=rows)


def _reviewers_section(run: str, people: People) -> Section:
    rows = []
    for progress in people.reviewers:
        cells = (
            progress.title,
            f"{progress.answers:,}",
            f"{progress.overturns:,}",
            f"{progress.unsure:,}",
            f"{progress.adjudications:,}",
        )
        rows.append(Row(cells, JudgementsLink(run, progress.slots, f"answered by {progress.reviewer}")))
    return Section("Reviewers", columns=("", "answers", "overturns", "unsure", "adjudications"), rows=rows)
