"""What people checked, what that shows of the judge, and how far they agree with each other."""

from collections.abc import Iterator

from rehear.model.text import count, first_few
from rehear.present.words import decimal, percent
from rehear.publish.page.figures import bar, estimated
from rehear.publish.page.markup import Html, Row, paragraph, section, sentences, subsection, table, with_small
from rehear.scoring.reports.judge_cards import JudgeCard
from rehear.scoring.reports.people import People
from rehear.scoring.reports.result import RunResult


def review_section(result: RunResult) -> Html:
    if not result.figures.judgements:
        return Html()
    return section(
        "How far the judge was checked",
        sentences(*_how_chosen(result)),
        table(
            ("The judge's mark", "In all", "People agreed", "People reversed", "Not decided by people"), _marks(result)
        ),
        _reliability(result),
        _judges(result),
        _reviewers(result.people),
    )


def _how_chosen(result: RunResult) -> Iterator[str]:
    sample, counts = result.sample, result.counts
    if counts.queued:
        drawn = f", among them a random sample of {sample.passes:,} of the judge's passes" if sample.passes else ""
        yield f"People were given {count(counts.queued, 'judgement')} to check{drawn}."
        yield f"They have not decided {counts.open:,} of those." if counts.open else "They decided every one."
        if result.figures.reviewed > counts.queued - counts.open:
            yield f"They also decided others, which makes {result.figures.reviewed:,} in all."
    if counts.disputed:
        yield f"{count(counts.disputed, 'judgement')} {'is' if counts.disputed == 1 else 'are'} still in dispute."
    if sample.spot_check:
        yield "This was a spot-check, so they were given only some of the judge's fails."
    if result.audit:
        yield "To settle the verdict, they were also given whole cases or transcripts, in a random order."
    if sample.seed_by_hand:
        yield "The number from which the sample was drawn, its seed, was supplied by a person."


def _marks(result: RunResult) -> Iterator[Row]:
    counts = result.counts
    for side, total in (("pass", counts.judge_pass), ("fail", counts.judge_fail)):
        agreed = result.confusion[f"{side}_upheld"].count
        reversed_ = result.confusion[f"{side}_overturned"].count
        if total:
            yield Row((side.capitalize(), *(f"{n:,}" for n in (total, agreed, reversed_, total - agreed - reversed_))))
    if counts.no_answer:
        name = with_small("No answer", f"people answered {counts.answered:,}")
        yield Row((name, f"{counts.no_answer:,}", "–", "–", f"{counts.no_answer - counts.answered:,}"))


def _reliability(result: RunResult) -> Html:
    figures = result.figures
    if not result.counts.confirmed and not result.counts.overturned:
        return paragraph("Nobody has checked a mark of the judge's, so nothing shows how often it is right.")
    shares = (
        ("People agree with the judge", figures.agreement),
        ("When it says pass, they agree", figures.passes_upheld),
        ("When it says fail, they agree", figures.fails_upheld),
        ("Of the true fails, it catches", figures.true_fail_rate),
    )
    # Such a share is only ever estimated, unless people have checked all that it counts.
    rows = [
        Row((name, estimated(share), bar(share.low if share.low == share.high else None, share.low, share.high)))
        for name, share in shares
    ]
    kappa = with_small("Agreement beyond chance", "known as kappa: 1 is perfect, and 0 no better than guessing")
    rows.append(Row((kappa, estimated(figures.kappa, decimal), "")))
    key = "These are for all the judge's marks, and allow for people having checked more of its fails than its passes."
    return subsection(
        "How often the judge is right", table(("Measure", "Could be", ""), rows), paragraph(key, css="key")
    )


def _judges(result: RunResult) -> Html:
    rows = [_judge_row(card) for card in result.judges] if len(result.judges) > 1 else []
    return subsection(
        "The judges",
        table(("Judge", "Passes", "Fails", "No answer", "People agree with it"), rows),
        *(sentences(*_tests_of(card)) for card in result.judges),
    )


def _judge_row(card: JudgeCard) -> Row:
    role = f"its mark counts on {count(card.primary_on, 'judgement')}" if card.primary_on else "for comparison only"
    counts = (f"{number:,}" for number in (card.passes, card.fails, card.no_answer))
    return Row((with_small(card.judge, role), *counts, estimated(card.agreement)))


def _tests_of(card: JudgeCard) -> Iterator[str]:
    """Yield how a judge did on known answers, and when it was asked the same thing again."""
    if card.canaries:
        missed = f"was wrong on {first_few(card.canaries.missed)}" if card.canaries.missed else "made no mistake"
        yield f"Tried on {count(card.canaries.total, 'known answer')}, {card.judge} {missed}."
    for noise in card.noise:
        yield (
            f"Asked again about {count(noise.answers, 'judgement')} on the scale {noise.scale}, {card.judge} varied by "
            f"{decimal(noise.mean_sd)} on average (standard deviation), and by {decimal(noise.worst_sd)} at worst."
        )


def _reviewers(people: People) -> Html:
    rows = []
    for progress in people.reviewers:
        counts = progress.answers, progress.overturns, progress.unsure, progress.adjudications
        rows.append(Row((progress.reviewer, *(f"{number:,}" for number in counts))))
    if not rows:
        return Html()
    return subsection(
        "The reviewers",
        table(("Reviewer", "Answers", "Against the judge", "Unsure", "Rulings on disputes"), rows),
        sentences(*_between_people(people)),
        paragraph("One answer covers all attempts whose transcripts are identical.", css="key"),
    )


def _between_people(people: People) -> Iterator[str]:
    if people.blind:
        yield f"For {count(people.blind.answers, 'judgement')}, a person answered with the judge's mark hidden."
    if not people.items:
        yield "Nothing was answered independently by two people, so nothing shows how far the reviewers agree."
        return
    judgements = count(people.items, "judgement")
    yield f"On the {judgements} that two or more answered independently, people agree on {percent(people.percent)}."
    if people.judge:
        agreed = sum(pair.percent * pair.items for pair in people.judge) / sum(pair.items for pair in people.judge)
        yield f"On the same ones, the judge agrees with a person on {percent(agreed)}."
        yield "These figures describe those judgements only, and do not rank the judge against people."
