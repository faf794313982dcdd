"""The errors that a person can put right. Anything else is a crash."""


class RehearError(Exception):
    """A refusal, with a message that names the cause."""


class InputError(RehearError):
    """Something wrong in a file that the user gave. `place` says where in it, such as a line or a key."""

    def __init__(self, file: object, cause: str, place: str = "") -> None:
        super().__init__(f"{file}: {place}: {cause}" if place else f"{file}: {cause}")
        self.cause = cause
        self.place = place


class StoreError(RehearError):
    """The store cannot be opened, read or written."""


class RunReplacedError(StoreError):
    """Another process imported a run again while this one was reading it."""


class TeamError(RehearError):
    """The team's database cannot be used."""


class TeamDownError(TeamError):
    """The team's database cannot be reached just now."""
