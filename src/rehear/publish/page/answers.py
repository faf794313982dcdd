"""What people said of single judgements, and every side of each dispute."""

from collections.abc import Iterable, Sequence

from rehear.model.text import count, one_line
from rehear.present.words import day
from rehear.publish.page.contents import Answer, Judgement
from rehear.publish.page.figures import value_word
from rehear.publish.page.markup import Html, Row, fact, joined, paragraph, section, sentences, small, table, tag
from rehear.publish.withholding import WITHHELD
from rehear.scoring.reports.disputes import Dispute

_LONGEST_QUESTION = 200


def said(who: str, value: str, remark: str, reason: str) -> Html:
    """Return who gave which value, over their reason."""
    heading = fact(who), ": ", tag("b", value), tag("span", f" {remark}", css="quiet") if remark else ""
    return tag("span", *heading, tag("q", reason) if reason else "", css="said")


def answers_said(judgement: Judgement, answers: Iterable[Answer]) -> Html:
    return joined(_answer_said(judgement, answer) for answer in answers)


def _answer_said(judgement: Judgement, answer: Answer) -> Html:
    decision = answer.decision
    remarks = [day(decision.time)]
    if decision.adjudicates:
        remarks.append("a ruling")
    if answer.fate != "stands":
        remarks.append(f"later {answer.fate}")
    if decision.reason == WITHHELD:
        remarks.append("reason withheld")
    elif not decision.reason:
        remarks.append("no reason given")
    reason = "" if decision.reason == WITHHELD else decision.reason
    if decision.correction not in ("", WITHHELD):
        reason = f"{reason}\nCorrected wording: {decision.correction}".strip()
    value = value_word(decision.value, judgement.scale, missing="UNSURE")
    return said(decision.reviewer, value, ", ".join(remarks), reason)


def disputes_section(disputes: Sequence[tuple[Dispute, Judgement]]) -> Html:
    if not disputes:
        return Html()
    still_open = sum(dispute.value is None for dispute, _ in disputes)
    by_a_party = sum(bool(dispute.settling_parties) for dispute, _ in disputes)
    return section(
        "Disputes",
        sentences(
            f"People disagreed, or one was unsure, on {count(len(disputes), 'judgement')}. Every one is listed.",
            f"Still open: {still_open:,}." if still_open else "",
            f"Settled by someone who had taken a side: {by_a_party:,}." if by_a_party else "",
        ),
        table(("Judgement", "What each side said", "How it ended"), (_row(*each) for each in disputes), css="disputes"),
    )


def _row(dispute: Dispute, judgement: Judgement) -> Row:
    place = judgement.place
    where = joined(
        (
            f"{place.case}, repeat {place.repeat}",
            small(one_line(judgement.question, _LONGEST_QUESTION)),
            small(f"The judge: {value_word(judgement.judge_value, judgement.scale)}"),
        )
    )
    rulings = [answer for answer in judgement.answers if answer.decision in dispute.settled_by]
    sides = [answer for answer in judgement.answers if answer not in rulings]
    return Row(
        (where, answers_said(judgement, sides), joined((_ending(dispute, judgement), answers_said(judgement, rulings))))
    )


def _ending(dispute: Dispute, judgement: Judgement) -> Html:
    if dispute.value is None:
        return paragraph(fact("Still open."), " The judge's mark counts meanwhile.")
    value = value_word(dispute.value, judgement.scale)
    if not dispute.settled_by:
        return paragraph(f"{value} counts, as one side changed its answer.")
    settlers = " and ".join(sorted({ruling.reviewer for ruling in dispute.settled_by}))
    parties = " and ".join(dispute.settling_parties)
    interest = tag("b", f" {parties} had taken a side in it.", css="fact") if parties else ""
    return paragraph(f"Settled as {value} by ", fact(settlers), ".", interest)
