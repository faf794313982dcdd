"""What people did: append-only entries, each named by a hash of its content, so that merging is a union."""

from collections.abc import Iterable
from datetime import UTC, datetime
from functools import cached_property
from typing import Any, ClassVar, Literal, Self, TypeVar

from pydantic import Field, model_validator

from rehear.model.base import Record
from rehear.model.claims import Claim
from rehear.model.identity import content_id
from rehear.model.policy import Policy, SampleSize, Where
from rehear.model.records import Grade, Trial


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds")


class Entry(Record):
    KIND: ClassVar[str]

    time: str
    """For people to read. No clock decides anything."""
    replaces: tuple[str, ...] = ()

    def content(self) -> dict[str, Any]:
        # Defaults are left out, so that a field added later changes no existing id.
        return self.model_dump(mode="json", exclude_defaults=True)

    @cached_property
    def id(self) -> str:
        return content_id([self.KIND, self.content()])

    def changed(self, **fields: Any) -> Self:
        """Another entry, like this one. `model_copy` would carry the old id over."""
        return type(self)(**{name: getattr(self, name) for name in type(self).model_fields} | fields)

    @classmethod
    def stored(cls, content: str, known_id: str) -> Self:
        """An entry from a store, which has its id already."""
        entry = cls.model_validate_json(content)
        entry.__dict__["id"] = known_id
        return entry


class Place(Record):
    """Where a judgement stands in a run."""

    run: str
    case: str
    repeat: int
    check: str


class View(Record):
    """What the reviewer could see when answering."""

    judge: bool | None = None
    """Whether the judge's verdict was on view; None if nobody said."""
    judge_value: str | None = None
    others: bool = False
    """Whether other people's answers were."""
    masked: bool = False


class Decision(Entry):
    KIND: ClassVar[str] = "decision"

    item: str = Field(pattern="^[0-9a-f]{32}$")
    reviewer: str = Field(min_length=1)
    action: Literal["answer", "unsure", "note", "retract"]
    """A retraction cancels the entries in `replaces`, and so restores what they replaced."""
    value: str | None = None
    reason: str = ""
    correction: str = ""
    """New wording for the passage that the check is about."""
    adjudicates: bool = False
    """It settles a dispute, so it may replace other people's answers."""
    view: View = Field(default_factory=View)
    place: Place
    """Where it was made. Only a hint: the decision belongs to the item."""

    @model_validator(mode="after")
    def _only_answers_have_values(self) -> Self:
        if (self.value is None) == (self.action == "answer"):
            raise ValueError("an answer has a value, and nothing else has")
        return self


class Draw(Entry):
    """A run's random sample."""

    KIND: ClassVar[str] = "draw"

    run: str
    salt: str
    seed_by_hand: bool = False
    passes: SampleSize = "auto"
    fails: int | None = Field(default=None, ge=0)
    """How many fails are sampled; None for all of them."""
    population: str = ""
    """A digest of what was drawn from, while the size is the one fixed in advance. Else empty."""
    certain: tuple[Where, ...] = ()
    """Groups taken out for review in full before the draw."""
    contested: tuple[tuple[str, int, str], ...] = ()
    """The case, repeat and check of fails that the run's maker disputes, taken out likewise."""
    contested_size: int | None = Field(default=None, ge=0)
    """How many of those are queued; None for all of them."""
    suspects: Literal["no", "before", "after"] = "no"
    """Whether suspect passes are queued, and if they were taken out before the draw."""
    redrawn: int = 0
    """How many earlier draws of this run were thrown away."""


class PolicySnapshot(Entry):
    KIND: ClassVar[str] = "policy"

    name: str
    text: str
    policy: Policy


class ClaimSet(Entry):
    """What a run's maker claims, as the buyer wrote it down."""

    KIND: ClassVar[str] = "claims"

    run: str
    claims: tuple[Claim, ...]


class AddedGrade(Entry):
    """A grade made here. It cost money, so it is kept with the decisions and outlives any import."""

    KIND: ClassVar[str] = "grade"

    evidence: str
    grade: Grade
    adds_check: bool = False
    """The trial had no such check before."""
    unpaid: bool = False
    """No reply came, so the next judging tries again."""


class AddedCanary(Entry):
    KIND: ClassVar[str] = "canary"

    run: str
    trial: Trial


ENTRY_TYPES: dict[str, type[Entry]] = {
    kind.KIND: kind for kind in (Decision, Draw, PolicySnapshot, ClaimSet, AddedGrade, AddedCanary)
}

E = TypeVar("E", bound=Entry)


def unreplaced(entries: Iterable[E]) -> list[E]:
    """The entries that nothing replaces, in an order that every store agrees on."""
    listed = list(entries)
    replaced = {old for entry in listed for old in entry.replaces}
    return sorted((entry for entry in listed if entry.id not in replaced), key=lambda entry: entry.id)
