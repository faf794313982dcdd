"""What a set of decisions about one item comes to. The order in which they arrived plays no part."""

from collections.abc import Collection, Iterable
from fractions import Fraction
from typing import Literal, NamedTuple

from rehear.model.ledger import Decision
from rehear.model.policy import ReviewRules
from rehear.model.scale import Scale, number
from rehear.review.judge_value import combine

Status = Literal["open", "waiting", "disputed", "decided"]


class Resolution(NamedTuple):
    status: Status = "open"
    """`waiting` has an answer, and needs another person's too."""
    value: str | None = None
    live: tuple[Decision, ...] = ()


def not_undone(decisions: Iterable[Decision]) -> list[Decision]:
    """Everything that has not been undone."""
    listed = list(decisions)
    undone = {(old, d.reviewer) for d in listed if d.action == "retract" for old in d.replaces}
    return [d for d in listed if d.action != "retract" and (not undone or (d.id, d.reviewer) not in undone)]


def may_adjudicate(reviewer: str, rules: ReviewRules) -> bool:
    return not rules.adjudicators or reviewer in rules.adjudicators


def adjudicates(decision: Decision, rules: ReviewRules) -> bool:
    return decision.adjudicates and may_adjudicate(decision.reviewer, rules)


def live_answers(decisions: Collection[Decision], rules: ReviewRules) -> list[Decision]:
    """The answers that are neither undone nor replaced."""
    answers = [decision for decision in not_undone(decisions) if decision.action != "note"]
    if len(answers) < 2:
        return answers
    by_id = {decision.id: decision for decision in decisions}
    replaced: set[str] = set()
    # Follow chains through undone answers too: what they replaced stays replaced by their successor.
    pending = [(new, old) for new in answers for old in new.replaces]
    while pending:
        new, old_id = pending.pop()
        old = by_id.get(old_id)
        if old and old_id not in replaced and (old.reviewer == new.reviewer or adjudicates(new, rules)):
            replaced.add(old_id)
            pending += [(old, older) for older in old.replaces]
    return sorted((answer for answer in answers if answer.id not in replaced), key=lambda answer: answer.id)


def agree(values: Collection[str], scale: Scale, rules: ReviewRules) -> bool:
    sides = {scale.passes(value) for value in values}
    if len(sides) > 1 or None in sides:
        return False
    if scale.labels:
        return len(set(values)) == 1
    scores = [score for value in values if (score := number(value)) is not None]
    if len(scores) < 2:
        return True
    tolerance = (scale.high - scale.low) / 4 if rules.tolerance is None else Fraction(rules.tolerance)
    return max(scores) - min(scores) <= tolerance


def answers_needed(item: str, rules: ReviewRules) -> int:
    """The item's own hash picks the overlap, so every store picks the same items."""
    if rules.answers == 1:
        return 1
    return rules.answers if Fraction(int(item[:8], 16), 16**8) < Fraction(rules.overlap) else 1


def lacks_answers(decisions: Iterable[Decision], item: str, rules: ReviewRules) -> bool:
    """Whether the policy's overlap still wants someone to answer without seeing the others."""
    if (needed := answers_needed(item, rules)) == 1:
        return False
    return len({d.reviewer for d in not_undone(decisions) if d.action != "note" and not d.view.others}) < needed


def resolve(decisions: Collection[Decision], scale: Scale, rules: ReviewRules) -> Resolution:
    if len(decisions) == 1 and rules.answers == 1:
        # Nearly every item, and a store is opened with thousands of them.
        (only,) = decisions
        if only.value is not None and scale.passes(only.value) is not None:
            return Resolution("decided", only.value, (only,))
    live = tuple(live_answers(decisions, rules))
    if not live:
        return Resolution()
    values = [answer.value for answer in live if answer.value is not None]
    if len(values) < len(live) or not agree(values, scale, rules):
        return Resolution("disputed", None, live)
    if lacks_answers(decisions, live[0].item, rules) and not any(adjudicates(a, rules) for a in live):
        return Resolution("waiting", None, live)
    return Resolution("decided", combine(values, scale), live)


def latest_values(decisions: Iterable[Decision]) -> dict[str, str]:
    """Each reviewer's latest value among these decisions, leaving out anyone who is unsure or of two minds."""
    answers = [decision for decision in decisions if decision.action in ("answer", "unsure")]
    replaced = {old for answer in answers for old in answer.replaces}
    values: dict[str, set[str | None]] = {}
    for answer in answers:
        if not replaced or answer.id not in replaced:
            values.setdefault(answer.reviewer, set()).add(answer.value)
    return {name: value for name, given in values.items() if len(given) == 1 and (value := given.pop())}
