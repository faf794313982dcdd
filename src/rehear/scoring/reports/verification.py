"""What checking a published result found."""

from dataclasses import dataclass, field

from rehear.model.disclosures import Disclosure
from rehear.scoring.reports.result import RunResult


@dataclass
class Verification:
    problems: list[str] = field(default_factory=list)
    """Empty if the result holds."""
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

    @property
    def warnings(self) -> list[Disclosure]:
        """Why its verdict may not be relied on, even if it holds."""
        return [disclosure for disclosure in self.disclosures if disclosure.warns]
