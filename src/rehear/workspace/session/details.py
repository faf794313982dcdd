"""All that a source holds about a trial, as far as the reviewer may see it."""

from rehear.workspace.session.visibility import Visibility
from rehear.workspace.state.open_store import OpenStore


class TrialDetails:
    def __init__(self, store: OpenStore, visibility: Visibility) -> None:
        self._store = store
        self._visibility = visibility
