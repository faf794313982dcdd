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
_GIT_TIMEOUT_SECONDS = 5


def reviewer_name(stated: str | None = None) -> str:
    """Return the reviewer's name: as stated, else from the environment, git or the login.

    It is attribution, not authentication.
    """
    name = (stated or "").strip() or os.environ.get("REHEAR_REVIEWER", "").strip() or _git_user_name()
    try:
        return storable(name or getpass.getuser())
    except (KeyError, OSError):
        raise RehearError("Say who is reviewing, with --as NAME or REHEAR_REVIEWER.") from None


def _git_user_name() -> str:
    """Return git's `user.name`, or nothing if it has none or cannot be asked."""
    command = ["git", "config", "user.name"]
    try:
        process = subprocess.run(command, capture_output=True, timeout=_GIT_TIMEOUT_SECONDS, check=False)
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return process.stdout.decode(errors="replace").strip()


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
    """Return a decision that replaces the reviewer's own answer or, when adjudicating, every answer they have `seen`.

    A note replaces nothing. The decision is not stored.
    """
    if adjudicate and not may_adjudicate(reviewer, rules):
        raise RehearError(f"The policy lets only {', '.join(rules.adjudicators)} adjudicate.")
    live = live_answers(seen, rules) if action != "note" else []
    replaced = [answer for answer in live if adjudicate or answer.reviewer == reviewer]
    # An adjudicator who changes their mind still settles the dispute.
    settles_dispute = adjudicate or any(answer.adjudicates for answer in replaced)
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
        adjudicates=action == "answer" and settles_dispute,
        view=view or View(),
    )


def retraction(decision: Decision) -> Decision:
    """Return the entry that undoes a decision, and so restores whatever that one replaced."""
    return Decision(
        time=now(),
        item=decision.item,
        place=decision.place,
        reviewer=decision.reviewer,
        action="retract",
        replaces=(decision.id,),
    )
