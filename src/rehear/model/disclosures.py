"""What a reader of a published result should know beside its figures."""

from typing import NamedTuple


class Disclosure(NamedTuple):
    """One fact about how a result came to be, or about what could not be checked."""

    kind: str
    """A fixed word for scripts, such as `dropped`. docs/publishing.md lists them."""
    text: str
    """Whole sentences, for someone who has never seen rehear."""
    warns: bool = True
    """The verdict would or could differ without it. If not, it is only put on record."""
    verdict_without: str | None = None
    """What the verdict would be without it, where that was worked out."""
