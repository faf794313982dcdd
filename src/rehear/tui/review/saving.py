"""The key that saves a picture or an output file."""

from rehear.tui.keys import Actions
from rehear.tui.review.display import ReviewDisplay
from rehear.workspace.session.session import Session


class Saving:
    def __init__(self, session: Session, display: ReviewDisplay) -> None:
        self._session = session
        self._display = display

    def actions(self) -> Actions:
        return {}
