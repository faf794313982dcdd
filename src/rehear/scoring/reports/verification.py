"""What checking a published result found."""

from dataclasses import dataclass, field

from rehear.model.disclosures import Disclosure
from rehear.scoring.reports.result import RunResult


@dataclass
class Missing:
    """What a policy asks for and a run lacks. A repeat or a check stands with its case."""

    cases: list[str] = field(default_factory=list)
    repeats: list[tuple[str, str]] = field(default_factory=list)
    """With a clause such as "it has 2 of 3 repeats"."""
    checks: list[tuple[str, str]] = field(default_factory=list)
    """With the check's name."""


@dataclass
class UnderPolicy:
    """A published result under its reader's own policy."""

    name: str
    """The policy file's."""
    result: RunResult
    missing: Missing
    shortfalls: list[str]
    """Why it does not meet the policy. Empty if it does."""
    disclosures: list[Disclosure]
    suite_version: str | None
    """The digest of the policy's suite, if the run has every case, repeat and check of it, in its wording."""


@dataclass
class Verification:
    problems: list[str] = field(default_factory=list)
    """Empty if the result holds, and is what its reader asked for."""
    remarks: list[str] = field(default_factory=list)
    """What a reader should know all the same."""
    disclosures: list[Disclosure] = field(default_factory=list)
    """What the result discloses, and what could not be checked."""
    publisher: str = ""
    """Who says that they published it. Formats 1 to 3 name nobody."""
    published: str = ""
    """When, by the publisher's clock."""
    signed_by: str | None = None
    result: RunResult | None = None
    """As recomputed. None if the zip is too broken for that."""
    under_policy: UnderPolicy | None = None
    """None unless the reader gave a policy. Its shortfalls are among the `problems`."""

    @property
    def warnings(self) -> list[Disclosure]:
        """Why its verdict may not be relied on, even if it holds."""
        return [disclosure for disclosure in self.disclosures if disclosure.warns]

    @property
    def only_falls_short(self) -> bool:
        """Whether nothing is wrong with it but that it does not meet the reader's policy."""
        return bool(self.problems) and self.under_policy is not None and self.problems == self.under_policy.shortfalls
