"""What comes of checking one claim."""

from dataclasses import dataclass, replace
from typing import Literal, Self

from rehear.review.bitsets import BitSet
from rehear.scoring.estimators.intervals import Interval

Status = Literal["supported", "contradicted", "unsupported", "not ruled out", "not yet checked", "not checkable"]
Basis = Literal["review", "recount"]


@dataclass(frozen=True)
class Finding:
    """One claim: as claimed, as recounted from the judge's values, and after review."""

    kind: str
    about: str
    claimed: float | str
    recounted: float | str | None = None
    with_overrides: float | str | None = None
    """As recounted with the vendor's overrides, if it has any and they can be counted."""
    reviewed: Interval | str | None = None
    status: Status = "not checkable"
    basis: Basis | None = None
    """What decides it: the buyer's review, or a plain recount of the vendor's own rows, which can only contradict."""
    why: str = ""
    slots: BitSet = 0
    """The judgements to look at."""

    def by_review(self, *, holds: bool, why: str = "") -> Self:
        """Return the finding as supported or contradicted by the buyer's review."""
        return replace(self, status="supported" if holds else "contradicted", basis="review", why=why)

    def refuted_by_recount(self, why: str) -> Self:
        return replace(self, status="contradicted", basis="recount", why=why)

    def still_open(self, *, is_begun: bool, why: str) -> Self:
        """Return the finding as neither. `is_begun` says whether the buyer has decided any of what it is about."""
        if is_begun:
            return replace(self, status="not ruled out", why=why)
        return replace(self, status="not yet checked", why="none of what it rests on has been reviewed")
