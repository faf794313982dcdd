"""How far the judge can be trusted, and how far people agree."""

from collections.abc import Iterator

from rehear.model.text import count, first_few
from rehear.present import words
from rehear.present.page import JudgementsLink, Page, Row, Section, Span
from rehear.scoring.reports.judge_cards import JudgeCard
from rehear.scoring.reports.result import PassFailFigures, RunResult

_MOST_ROWS = 40


def _agreement(result: RunResult) -> Section:
    f, overturned = (
        result.figures,
        result.confusion["pass_overturned"].slots | result.confusion["fail_overturned"].slots,
    )
    named = (
        ("agreement", f.agreement, overturned),
        ("fails upheld", f.fails_upheld, result.confusion["fail_overturned"].slots),
        ("passes upheld", f.passes_upheld, result.confusion["pass_overturned"].slots),
        ("true passes that it passes", f.true_pass_rate, result.confusion["fail_overturned"].slots),
        ("true fails that it fails", f.true_fail_rate, result.confusion["pass_overturned"].slots),
        ("kappa", f.kappa, overturned),
    )
    rows = [
        Row(
            (
                name,
                (words.decimal if name == "kappa" else words.percent)(figure.estimate),
                words.interval_ends(figure, name != "kappa"),
                words.bar(figure),
            ),
            JudgementsLink(result.run, slots or f.slots, "overturned" if slots else "all judgements"),
        )
        for name, figure, slots in named
    ]
    sentences = []
    for side, upheld in (("fail", f.fails_upheld), ("pass", f.passes_upheld)):
        if upheld.estimate is not None:
            sentences.append(f"When the judge says {side}, people agree {words.estimate(upheld)} of the time.")
    return Section(
        "The judge against people",
        sentences or ["Review some judgements to measure the judge."],
        ("", "estimate", "interval", ""),
        rows,
    )


def _confusion(result: RunResult) -> Section:
    f, cells = result.figures, result.confusion
    rows = []
    for judge, size, wrong in (
        ("pass", result.counts.judge_pass, f.false_passes),
        ("fail", result.counts.judge_fail, f.false_fails),
    ):
        upheld, overturned = cells[f"{judge}_upheld"], cells[f"{judge}_overturned"]
        both = [
            Span(f"{upheld.count:,}", "good"),
            Span(f"{overturned.count:,}", "bad" if overturned.count else "dim"),
        ]
        ends = f" ({wrong.low:,} to {wrong.high:,})" * (wrong.low != wrong.high)
        likely = (words.UNKNOWN if wrong.estimate is None else f"{round(wrong.estimate):,}") + ends
        cells_in_row: tuple[str | Span, ...] = (
            f"judge: {judge}",
            *(both if judge == "pass" else both[::-1]),
            f"{size - upheld.count - overturned.count:,}",
            likely,
        )
        rows.append(
            Row(
                cells_in_row,
                JudgementsLink(result.run, upheld.slots | overturned.slots, f"reviewed judge {judge} verdicts"),
            )
        )
    footnote = "The queue is mostly fails by design, so take no rate from the reviewed counts alone."
    return Section(
        "Confusion matrix",
        columns=("", "person: pass", "person: fail", "undecided", "wrong in all"),
        rows=rows,
        footnote=footnote,
    )


def _worst_first(entry: tuple[str, PassFailFigures]) -> tuple[float, float]:
    """Without an estimate, a check that is known to have mistakes ranks by the best it can be."""
    agreement = entry[1].agreement
    known = (
        agreement.estimate
        if agreement.estimate is not None
        else agreement.high
        if agreement.high not in (None, 1)
        else 2
    )
    return known or 0, agreement.low or 0


def _by_check(result: RunResult) -> Section:
    ordered = sorted(result.by_check.items(), key=_worst_first)
    rows = [
        Row(
            (
                name,
                f"{f.reviewed:,}/{f.judgements:,}",
                words.estimate(f.agreement),
                words.bar(f.agreement),
                words.decimal(f.kappa.estimate),
            ),
            JudgementsLink(result.run, f.slots, name),
        )
        for name, f in ordered[:_MOST_ROWS]
    ]
    more = f"{len(ordered) - _MOST_ROWS:,} more checks are in `rehear report --json`." * (len(ordered) > _MOST_ROWS)
    return Section(
        "By check, worst first",
        columns=("", "reviewed", "agreement", "", "kappa"),
        rows=rows if len(rows) > 1 else [],
        footnote=more,
    )


def _closeness(result: RunResult) -> Section:
    rows = [
        Row(
            (
                d.check,
                words.estimate(d.error, False),
                words.signed(d.bias.estimate),
                words.decimal(d.weighted_kappa),
            ),
            JudgementsLink(result.run, d.slots, d.check),
        )
        for d in result.dimensions
        if d.error.estimate is not None
    ]
    return Section(
        "Scores against people's",
        columns=("", "mean error", "bias", "weighted kappa"),
        rows=rows,
        footnote="Bias is the judge's score less the person's.",
    )


def _judges(result: RunResult) -> Section:
    rows = [
        Row(
            (
                card.judge + " (counts)" * bool(card.primary_on),
                f"{card.passes:,}",
                f"{card.fails:,}",
                f"{card.no_answer:,}",
                words.estimate(card.agreement),
                words.decimal(card.kappa.estimate),
            ),
            JudgementsLink(result.run, card.slots, f"where people contradict {card.judge}"),
            f"Of the reviewed judgements it mends {card.mends:,} and breaks {card.breaks:,}."
            * bool(card.mends + card.breaks),
        )
        for card in result.judges
    ]
    return Section(
        "Judges",
        columns=("", "pass", "fail", "no answer", "agreement", "kappa"),
        rows=rows if len(rows) > 1 else [],
    )


def _report_card(run: str, card: JudgeCard) -> Iterator[Section]:
    if card.against_primary:
        rows = [
            Row(
                (split.kind, f"{split.judgements:,}", words.percent(split.same)),
                JudgementsLink(run, split.slots, f"where {card.judge} differs"),
            )
            for split in card.against_primary[:_MOST_ROWS]
        ]
        yield Section(
            f"{card.judge} against the judge that counts",
            columns=("kind of question", "judgements", "same side"),
            rows=rows,
        )
    if card.noise:
        rows = [
            Row(
                (
                    n.scale,
                    f"{n.answers:,}",
                    *map(words.decimal, (n.mean_sd, n.median_sd, n.worst_sd, n.mean_range, n.worst_range)),
                ),
                JudgementsLink(run, n.slots, f"repeated by {card.judge}"),
            )
            for n in card.noise
        ]
        sentences = [
            f"On {n.scale}, a gap between runs of {words.decimal(2 * n.mean_sd)} or less is not claimed."
            for n in card.noise
        ]
        sentences += (
            f"At temperature zero it lies {words.decimal(n.off_zero)} from the mean of its repeats."
            for n in card.noise
            if n.off_zero is not None
        )
        yield Section(
            f"Noise of {card.judge}",
            sentences,
            ("scale", "answers", "mean SD", "median SD", "worst SD", "mean range", "worst range"),
            rows,
        )
    if canaries := card.canaries:
        said = (
            Span(f"missed {first_few(canaries.missed)}", "bad") if canaries.missed else Span("caught them all", "good")
        )
        yield Section(
            f"Canaries for {card.judge}",
            rows=[Row((count(canaries.total, "known answer"), said), JudgementsLink(run, canaries.slots, "canaries"))],
        )


def judge_page(result: RunResult) -> Page:
    if not result.figures.judgements:
        return []
    page = [_agreement(result), _confusion(result), _by_check(result), _closeness(result), _judges(result)]
    page += (section for card in result.judges for section in _report_card(result.run, card))
    return [section for section in page if section.rows]


def people_page(result: RunResult) -> Page:
    people, page = result.people, []
    if people.items:
        sentences = [
            f"On the {count(people.items, 'item')} that two people answered independently, "
            f"they agree on {words.percent(people.percent)}: "
            f"kappa {words.decimal(people.kappa)}, Krippendorff's alpha {words.decimal(people.alpha)}."
        ]
        if people.judge and people.percent is not None:
            judge = sum(pair.percent * pair.items for pair in people.judge) / sum(pair.items for pair in people.judge)
            standing = "at least as good as" if judge >= people.percent else "not as good as"
            sentences.append(
                f"There the judge agrees with a person on {words.percent(judge)}, so it is {standing} a second person."
            )
        sentences += (
            f"On the scores of {name}, alpha is {words.decimal(alpha)}."
            for name, alpha in people.alpha_by_check.items()
        )
        rows = [
            Row(
                (
                    f"{p.first} and {p.second}",
                    f"{p.items:,}",
                    words.percent(p.percent),
                    words.decimal(p.kappa),
                ),
                JudgementsLink(result.run, p.slots, f"{p.first} and {p.second}" + " differ" * (p.percent < 1)),
            )
            for p in (*people.pairs, *people.judge)
        ]
        page.append(
            Section(
                "Between people",
                sentences,
                ("", "items", "same side", "kappa"),
                rows,
                footnote="Before adjudication, and for these items only.",
            )
        )
    views = [(name, view) for name, view in (("blind", people.blind), ("sighted", people.sighted)) if view]
    if views:
        rows = [
            Row(
                (name, f"{v.answers:,}", words.estimate(v.agreement), words.estimate(v.kappa, False)),
                JudgementsLink(result.run, v.slots, f"answered {name}"),
            )
            for name, v in views
        ]
        page.append(
            Section("Blind and sighted", columns=("", "answers", "agreement with the judge", "kappa"), rows=rows)
        )
    if people.reviewers:
        rows = [
            Row(
                (p.reviewer, *(f"{n:,}" for n in (p.answers, p.overturns, p.unsure, p.adjudications))),
                JudgementsLink(result.run, p.slots, f"answered by {p.reviewer}"),
            )
            for p in people.reviewers
        ]
        page.append(Section("Reviewers", columns=("", "answers", "overturns", "unsure", "adjudications"), rows=rows))
    return page
