"""Writing decisions back from within the app: a preview first, then a copy."""

from pathlib import Path

from rehear.files.urls import location, origin_url
from rehear.workspace.operations.write_back_plan import plan_write_back, preview_page
from rehear.workspace.operations.writing_back import default_copy, write_back
from rehear.workspace.session.visibility import Revealing, Visibility
from rehear.workspace.state.open_store import OpenStore


class PendingWriteBack:
    """A write-back to a run's source that has been planned, and not yet done."""

    def __init__(self, store: OpenStore, visibility: Visibility, run: str) -> None:
        self._store = store
        self._visibility = visibility
        self._run = run
        visibility.require(Revealing.WRITE_BACK, run)
        source = store.run(run).origin.path
        with visibility.masking_errors(run):
            self._plan = plan_write_back(store, origin_url(source) or Path(source), run)
        # A source may hold other runs too, and the preview shows the judge's value in all of them.
        runs = [stored.run.name for _, stored_runs in self._plan.sources for stored in stored_runs]
        visibility.require(Revealing.WRITE_BACK, run, *runs)
        self.preview = visibility.page([run, *runs], lambda: preview_page(self._plan))
        self.suggested_path = visibility.copy_path(run, default_copy(self._plan.path))

    def write_copy(self, typed: str | Path) -> str:
        """Write the copy to a path or a URL, and return sentences that say what it holds."""
        with self._visibility.masking_errors(self._run):
            target = location(typed)
            outcome = write_back(self._store, self._plan, target.expanduser() if isinstance(target, Path) else target)
        return self._visibility.sentence(self._run, " ".join([outcome.sentence, *self._plan.cautions]))
