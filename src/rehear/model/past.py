"""Trials as they once were, reduced to what can be counted. They hold no transcript and no question."""

from pydantic import Field

from rehear.model.base import Record, Texts
from rehear.model.records import Check, Rollup


class PastTrial(Record):
    """The countable part of a trial that has since been dropped or changed."""

    case: str
    repeat: int
    evidence: str
    """Its `evidence_id`."""
    earlier_evidence: tuple[str, ...] = ()
    wording: str = ""
    """Its `wording_id`. It is not published."""
    labels: dict[str, Texts] = Field(default_factory=dict)
    crashed: bool = False
    grades: tuple[tuple[int, str, bool, str | None], ...] = ()
    """Each grade's position in `PastTrials.checks`, its judge, whether that is code, and its value."""
    known: dict[str, str] = Field(default_factory=dict)
    rollup: Rollup | None = None
    decided: dict[str, str] = Field(default_factory=dict)
    """People's value, by the check's name. It is filled in on publishing."""


class PastTrials(Record):
    """Some past trials, and what their run said that it should hold."""

    checks: tuple[Check, ...] = ()
    """Each has its hash in place of its question."""
    trials: tuple[PastTrial, ...] = ()
    expected_cases: tuple[str, ...] = ()
    expected_checks: tuple[str, ...] = ()
    expected_repeats: int | None = None
