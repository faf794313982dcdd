"""Making a decision, and who makes it."""

import getpass
import os
import subprocess
from typing import Literal

from rehear.model.errors import RehearError
from rehear.model.ledger import Decision, Place, View, now
from rehear.model.policy import ReviewRules
from rehear.model.text import storable
from rehear.review.resolve import live_answers, may_adjudicate

Action = Literal["answer", "unsure", "note"]


def reviewer_name(given: str | None = None) -> str:
    """From the caller, the environment, git or the login. It is attribution, not authentication."""
    name = (given or "").strip() or os.environ.get("REHEAR_REVIEWER", "").strip()
    if not name:
        try:
            asked = subprocess.run(["git", "config", "user.name"], capture_output=True, timeout=5, check=False)
            name = asked.stdout.decode(errors="replace").strip()
        except (OSError, subprocess.TimeoutExpired):
            name = ""
    try:
        return storable(name or getpass.getuser())
    except (KeyError, OSError):
        raise RehearError("Say who is reviewing, with --as NAME or REHEAR_REVIEWER.") from None


def new_decision(
    seen: list[Decision],
    rules: ReviewRules,
    item: str,
    place: Place,
    reviewer: str,
    action: Action,
    value: str | None = None,
    *,
    reason: str = "",
    correction: str = "",
    view: View | None = None,
    adjudicate: bool = False,
) -> Decision:
    """A decision that replaces the reviewer's own answer, or when adjudicating, every answer they have `seen`."""
    if adjudicate and not may_adjudicate(reviewer, rules):
        raise RehearError(f"The policy lets only {', '.join(rules.adjudicators)} adjudicate.")
    live = live_answers(seen, rules) if action != "note" else []
    replaced = [answer for answer in live if adjudicate or answer.reviewer == reviewer]
    return Decision(
        time=now(),
        item=item,
        place=place,
        reviewer=reviewer,
        action=action,
        value=value,
        reason=storable(reason),
        correction=storable(correction),
        replaces=tuple(answer.id for answer in replaced),
        adjudicates=action == "answer" and (adjudicate or any(answer.adjudicates for answer in replaced)),
        view=view or View(),
    )


def retraction(decision: Decision) -> Decision:
    return Decision(
        time=now(),
        item=decision.item,
        place=decision.place,
        reviewer=decision.reviewer,
        action="retract",
        replaces=(decision.id,),
    )
