"""All that the page is written from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from rehear.documents.published_result import Manifest
from rehear.model.disclosures import Disclosure
from rehear.model.ledger import Decision, Place
from rehear.model.records import Trial
from rehear.model.scale import Scale
from rehear.scoring.reports.disputes import Dispute
from rehear.scoring.reports.result import RunResult

MOST_EXHIBITS = 300
"""How many judgements are shown with their transcripts."""

Fate = Literal["stands", "replaced", "withdrawn"]


class Answer(NamedTuple):
    """A person's answer, and what became of it."""

    decision: Decision
    fate: Fate


class Judgement(NamedTuple):
    """One check on one trial, with every answer that people gave, oldest first."""

    place: Place
    question: str
    scale: Scale
    judge_value: str | None
    value: str | None
    """The value that counts."""
    answers: Sequence[Answer]


class Exhibit(NamedTuple):
    """A trial, with those of its judgements that failed, were overturned or had an answer changed."""

    trial: Trial
    judgements: Sequence[Judgement]


@dataclass(frozen=True)
class Contents:
    manifest: Manifest
    result: RunResult
    disclosures: Sequence[Disclosure]
    disputes: Sequence[tuple[Dispute, Judgement]]
    exhibits: Sequence[Exhibit]
    exhibits_left_out: int
    """How many judgements are beyond `MOST_EXHIBITS`."""
