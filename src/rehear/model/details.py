"""What a source holds about a trial beyond its transcript and grades.

None of it is stored. A format works it out from the trial's raw record, when someone asks to see it.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple


class Detail(NamedTuple):
    """A text under a heading, such as the judge's prompt. JSON is set out to be read when it is shown."""

    title: str
    text: str
    checks: tuple[str, ...] = ()
    """The names of the checks that it is about. Empty if it is about the whole trial."""
    reveals_judge: bool = True
    """It could tell a blind reviewer what the judge or another person answered."""


class Attachment(NamedTuple):
    """A picture or another file that is not text."""

    name: str
    """A file name to save it under. It comes from the source, so it may not be a safe one."""
    data: bytes
    stand_in: str
    """The text that stands for it in the transcript: part of a message's content, or all of a file's.

    It is empty for a text file that the transcript shows, and that is kept only so that it can be saved exactly.
    """


@dataclass(frozen=True)
class Details:
    """All that a format finds in one raw record."""

    facts: Mapping[str, str] = field(default_factory=dict)
    """Short facts about the agent's work by name, such as tokens, time and stop reason. None reveals the judge."""
    sections: Sequence[Detail] = ()
    attachments: Sequence[Attachment] = ()
