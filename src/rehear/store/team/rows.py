"""What travels between a store and its team's database."""

from typing import NamedTuple


class EntryRow(NamedTuple):
    """A ledger's entry, as it is stored."""

    id: str
    kind: str
    content: str
    format: int
    """The oldest format of ledger that can hold it."""


class RunVersion(NamedTuple):
    """One version of a run on the server."""

    digest: str
    """Of its name, its content and what it replaces."""
    name: str
    """The run's stored name."""
    replaces: str
    """The digest of the version before it. Empty for the first."""
    content: str
    """A digest of its source and of how that was read, which is the same on any machine."""
    parts: int = 0
    format: int = 0
    """Of its description and its parts."""
    role: str = ""
    added: str = ""
