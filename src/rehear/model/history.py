"""What a store knew about how a run came to be as it is. A published result carries this as history.json."""

from typing import Annotated, Literal

from pydantic import Field

from rehear.model.base import Record
from rehear.model.ledger import Audit, AuditStart, Place
from rehear.model.past import PastTrials
from rehear.model.policy import Policy

ChangeKind = Literal["dropped", "replaced", "relabelled", "judge_changed"]


class Change(Record):
    """One way in which a published run, or its baseline, differs from an earlier version of it."""

    kind: ChangeKind
    run: str
    parts: tuple[tuple[str, str], ...]
    """What changed: a noun such as "case" or "repeat", and which one."""
    earlier: PastTrials
    """What to put back in order to undo it."""
    during_review: bool
    is_complete: bool = True
    """False if more had changed than the ledger keeps."""


class EarlierPolicy(Record):
    """A policy that governed the run at some time after reviewing began."""

    policy: Policy
    verdict: str | None = None
    """The verdict under it, if that needs a baseline which is not published."""


class History(Record):
    """Times are the publisher's word, and only tell what came before or after the first decision."""

    review_began: str = ""
    changes: tuple[Change, ...] = ()
    replayed_crashes: int = 0
    """How many trials that had crashed were played again."""
    earlier_subjects: tuple[dict[str, str], ...] = ()
    """What earlier versions of these very transcripts said had been tested, where the run now says otherwise."""
    other_runs: dict[str, Annotated[tuple[dict[str, str], ...], Field(min_length=1)]] = Field(default_factory=dict)
    """By the name of the run or its baseline: what was tested in each run of other transcripts that had that name."""
    lost_answers: tuple[tuple[Place, bool], ...] = ()
    """Where people answered something that is in no known version of the run, and whether they passed it."""
    policies: tuple[EarlierPolicy, ...] = ()
    edited: tuple[str, ...] = ()
    """The rules files, and the parts of its suite, that have changed since the run was made."""
    withdrawn_exclusions: tuple[str, ...] = ()
    other_draws: int = Field(default=0, ge=0)
    """How many other samples were drawn of these transcripts under other names."""
    earlier_audits: tuple[tuple[Audit, AuditStart], ...] = ()
    """The audits of its gates that had started, and were given up."""
