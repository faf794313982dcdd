"""What is said of a run once it is imported. It is apart from `reporting`, which takes far longer to load."""

from rehear.present.source_totals import source_mismatches
from rehear.scoring.reports.notes import notes_on
from rehear.scoring.reports.recount import recount
from rehear.workspace.state.open_store import OpenStore


def import_notes(store: OpenStore, run: str) -> list[str]:
    """Return what was assumed in reading a run, and where its source contradicts itself."""
    return [*notes_on(store.judged_run(run)), *source_mismatches(recount(store.state_alone(run)))]
