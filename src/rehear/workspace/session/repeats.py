"""Finding the other trials of a judgement's case: its other repeats, and the baseline's."""

from rehear.workspace.session.visibility import Visibility
from rehear.workspace.state.open_store import OpenStore


class Repeats:
    def __init__(self, store: OpenStore, visibility: Visibility) -> None:
        self._store = store
        self._visibility = visibility
