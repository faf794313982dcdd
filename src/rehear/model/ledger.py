"""The ledger's entries: what people did, and all else that cannot be imported again.

Entries are only ever appended. One that corrects others names them in `replaces`. Each entry's id is a hash of its
content, so merging two ledgers is a union, in any order.

To add a kind of entry:

1. Subclass `Entry` here, with a `KIND` of its own, and add the class to `_TYPES_BY_FORMAT`. That is enough for it to be
   stored, exported and merged: the ledger file keeps every kind in one table.
2. Put it under a format that has not been released, so that an older rehear asks its user to upgrade and does not call
   the ledger damaged.
3. Look it up with `every` in `workspace/state/ledger_state.py`.

Kinds, field names and defaults are stored and hashed, so they cannot change; a new field needs a default.
"""

from collections.abc import Iterable
from datetime import UTC, datetime
from functools import cache, cached_property
from typing import Any, ClassVar, Literal, Self, TypeVar

from pydantic import Field, model_validator

from rehear.model.base import Record
from rehear.model.claims import Claim
from rehear.model.identity import content_id
from rehear.model.past import PastTrials
from rehear.model.policy import Policy, SampleSize, Where
from rehear.model.records import Check, Grade, Trial


def now() -> str:
    """Return the present time, as an entry's `time`."""
    return datetime.now(UTC).isoformat(timespec="microseconds")


class Entry(Record):
    """What every kind of entry has."""

    KIND: ClassVar[str]
    """The name under which this kind is stored."""

    time: str
    """For people to read. No clock decides anything."""
    replaces: tuple[str, ...] = ()
    """The ids of the entries that this one takes the place of."""

    def content(self) -> dict[str, Any]:
        """Return the entry as it is stored and hashed."""
        # Defaults are left out, so that a field added later changes no existing id.
        return self.model_dump(mode="json", exclude_defaults=True)

    @cached_property
    def id(self) -> str:
        """A hash of the entry's kind and content."""
        return content_id([self.KIND, self.content()])

    def changed(self, **fields: Any) -> Self:
        """Return a new entry with these fields changed. Do not use `model_copy`, which carries the old id over."""
        entry_type = type(self)
        present = {name: value for name, value in self if name in entry_type.model_fields}
        return entry_type(**(present | fields))

    @classmethod
    def stored(cls, content: str, known_id: str) -> Self:
        """Read an entry from a store, which has its id already, so that it need not be hashed again."""
        entry = cls.model_validate_json(content)
        # This is where `cached_property` keeps its value.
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
    """The judge's value at the time."""
    others: bool = False
    """Whether other people's answers were on view."""
    masked: bool = False
    """Whether the names of vendors and models were hidden."""


@cache
def _unrecorded_view() -> View:
    # One for all, as making one for each takes a third of the time of reading a decision.
    return View()


class Decision(Entry):
    """What one person says about one item: an answer, that they are unsure, a note, or a retraction."""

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
    view: View = Field(default_factory=_unrecorded_view)
    place: Place
    """Where it was made. Only a hint: the decision belongs to the item."""

    @model_validator(mode="after")
    def _only_answers_have_values(self) -> Self:
        has_value = self.value is not None
        is_answer = self.action == "answer"
        if has_value != is_answer:
            raise ValueError("an answer has a value, and nothing else has")
        return self


class Draw(Entry):
    """A run's random sample."""

    KIND: ClassVar[str] = "draw"

    run: str
    salt: str
    """Fixes the random order of the run's judgements, from the front of which the sample is taken."""
    seed_by_hand: bool = False
    """A person chose the salt, so it may not be random."""
    passes: SampleSize = "auto"
    """How many passes are sampled."""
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


class Audit(Entry):
    """A request to read until a run's gates are settled, or until it is settled which of two runs is better."""

    KIND: ClassVar[str] = "audit"
    run: str
    against: str = ""
    """The earlier run, in an audit of a comparison."""
    salt: str
    """Fixes the random order of the cases."""
    digest: str
    """Of the transcripts and the judge's values. People mend the cases that they saw, so a changed run starts anew."""
    digest_without_exclusions: str = ""
    """Set if the runs had exclusions. A new exclusion makes no new run, so the audit that follows is a restart."""
    restarts: int = 0
    """How many earlier audits of this very run were given up. Each was another chance of a wrong verdict."""


class AuditStart(Entry):
    """What was known when an audit's first reading ended, before anybody had seen its order."""

    KIND: ClassVar[str] = "audit start"
    audit: str
    """The id of the request."""
    decided: tuple[tuple[str, str, int, str, str], ...] = ()
    """The run, case, repeat, check and value of each judgement that people had decided."""
    suspects: tuple[str, ...] = ()
    """The cases that held a suspect pass."""


class Commitment(Entry):
    """A promise of what will be sampled, made before somebody else chooses the seed."""

    KIND: ClassVar[str] = "commitment"

    run: str
    parts: dict[str, str]
    """A digest of each part of the run, its baseline and its policy by which a sample could be steered."""
    excluded: tuple[tuple[str, str, str], ...] = ()
    """Of each exclusion: `run` or `baseline`, the case, and the check."""
    passes: SampleSize = "auto"
    suspects: bool = False
    """Suspect passes are taken out before the draw."""
    seed: str | None = None
    """None until the answer has come."""
    removed: bool = False
    """It was given up."""

    @property
    def digest(self) -> str:
        """What is sent to whoever chooses the seed. It holds no run's name, so a rename leaves it as it is."""
        return content_id(["commitment/1", self.parts, self.excluded, self.passes, self.suspects])


class PolicySnapshot(Entry):
    """A policy as it was when it was stored, so that editing its file changes no result."""

    KIND: ClassVar[str] = "policy"

    name: str
    """The file's name."""
    text: str
    """The file as it was written."""
    policy: Policy


class ClaimSet(Entry):
    """What a run's maker claims, as the buyer wrote it down."""

    KIND: ClassVar[str] = "claims"

    run: str
    claims: tuple[Claim, ...]


class AddedGrade(Entry):
    """A grade made with rehear. It cost money, so it is kept with the decisions and outlives any import."""

    KIND: ClassVar[str] = "grade"

    evidence: str
    """The `evidence_id` of the trial that was graded."""
    grade: Grade
    adds_check: bool = False
    """The trial had no such check before."""
    unpaid: bool = False
    """No reply came, so the next judging tries again."""
    reply_format: str = ""
    """`json_object` or `text`, if the model refuses a schema and so was given it at the end of the prompt."""


class AddedCanary(Entry):
    """A trial with known answers, added to a run to test its judge."""

    KIND: ClassVar[str] = "canary"

    run: str
    trial: Trial


class AddedCheck(Entry):
    """A check that a person named, for trials whose source did not ask it."""

    KIND: ClassVar[str] = "check"

    check: Check
    reviewer: str
    evidence: tuple[str, ...] = ()
    """The `evidence_id` of each trial that it was named for. Those keep it in any run, whatever grades they gain."""
    run: str = ""
    """The run in which every trial that comes with no grades gets it, those of a later import too."""
    for_one_trial: bool = False
    """Only the trials of `run` that have this `evidence` get it."""
    removed: bool = False
    """It only cancels the entries in `replaces`."""


class TagRename(Entry):
    """A person's ruling that one tag stands for another, in every note. If that one is in use, the two are merged."""

    KIND: ClassVar[str] = "tag rename"

    old: str
    new: str
    reviewer: str


class SuggestedMode(Entry):
    """A failure mode that a model proposed and a person accepted, with the items that the model put under it."""

    KIND: ClassVar[str] = "suggested mode"

    tag: str
    description: str
    model: str
    reviewer: str
    items: tuple[str, ...]
    removed: bool = False
    """It only cancels the entries in `replaces`."""


class Fingerprint(Record):
    """Digests of what a test said when it was ruled broken."""

    evidence: tuple[str, ...] = ()
    """The `evidence_id` of each of the case's trials."""
    references: tuple[str, ...] = ()
    openings: tuple[str, ...] = ()
    """Of the first user messages."""
    questions: tuple[tuple[str, str], ...] = ()
    """The name and `check_id` of each check."""
    neighbours: tuple[tuple[str, str], ...] = ()
    """The names and references of some other cases, where its own reference is too short to tell its suite by."""


class Exclusion(Entry):
    """A person's ruling that a case, or one check of it, is a broken test."""

    KIND: ClassVar[str] = "exclusion"

    run: str
    """Where it was made."""
    case: str
    check: str = ""
    """Empty for the whole case."""
    reviewer: str
    reason: str
    test: Fingerprint = Field(default_factory=Fingerprint)
    """The ruling holds only where the test still says this."""
    removed: bool = False
    """It only cancels the entries in `replaces`."""

    @property
    def title(self) -> str:
        return f"{self.case} (check {self.check})" if self.check else self.case


class RunAlias(Entry):
    """The name by which a run is shown. Hashes and draws go on holding the one under which it was stored."""

    KIND: ClassVar[str] = "run alias"

    run: str
    """The stored name."""
    name: str


class JudgePrompt(Entry):
    """The prompt of a judge that rehear ran, so that each of its grades can be traced to it."""

    KIND: ClassVar[str] = "prompt"

    judge: str
    """The name that its grades carry."""
    model: str
    text: str
    learnt_from: tuple[str, ...] = ()
    """The items whose answers went into it, if `judge --learn` made it."""
    holds: tuple[str, ...] = ()
    """The labelled items whose transcript or reason stood in it when it was stored."""


class EarlierVersion(Entry):
    """What a run lost when it was imported again, graded again or removed. A published result discloses it."""

    KIND: ClassVar[str] = "earlier version"

    run: str
    subject: dict[str, str] = Field(default_factory=dict)
    lost: PastTrials = Field(default_factory=PastTrials)
    """The trials that changed or went, as they were."""
    is_complete: bool = True
    """False if there were too many to keep."""
    witnesses: tuple[str, ...] = ()
    """The `wording_id`s of a few of all its trials, which tell how much of it a later version still has."""
    reread: bool = False
    """Its source did not change, and was only read with other options."""
    removed: bool = False
    """The whole run was removed, so `lost` holds all of it."""


_TYPES_BY_FORMAT: dict[int, tuple[type[Entry], ...]] = {
    1: (Decision, Draw, PolicySnapshot, ClaimSet, AddedGrade, AddedCanary),
    2: (Audit, AuditStart, AddedCheck, TagRename, SuggestedMode, Exclusion, RunAlias, JudgePrompt),
    3: (Commitment, EarlierVersion),
}
"""The kinds that each format of the ledger added."""
ENTRY_TYPES = {entry_type.KIND: entry_type for types in _TYPES_BY_FORMAT.values() for entry_type in types}
"""Every class of entry, by its kind."""
FIRST_FORMAT = {entry_type.KIND: version for version, types in _TYPES_BY_FORMAT.items() for entry_type in types}
"""By kind, the oldest format that can hold it."""

E = TypeVar("E", bound=Entry)


def unreplaced(entries: Iterable[E]) -> list[E]:
    """Return the entries that none of the others replaces, by id: an order that every store agrees on."""
    candidates = list(entries)
    replaced = {old_id for entry in candidates for old_id in entry.replaces}
    live = [entry for entry in candidates if entry.id not in replaced]
    return sorted(live, key=lambda entry: entry.id)
