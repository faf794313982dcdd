"""Adding passes to a run's queue in the middle of a review. Each function returns a sentence that says what it did."""

from rehear.model.errors import RehearError
from rehear.model.text import count
from rehear.review.run_state import RunState
from rehear.scoring.reports.sample import sample_progress
from rehear.workspace.operations.sampling import sample
from rehear.workspace.state.open_store import OpenStore

_SMALLEST_STEP = 10


def extend_sample(store: OpenStore, state: RunState) -> str:
    """Sample as many more passes as would bound the false ones, or failing that, half as many again."""
    drawn = _drawn(state)
    progress = sample_progress(state)
    size = progress.reviewed_passes + (progress.more_passes or 0)
    if size <= drawn:
        size = drawn + max(_SMALLEST_STEP, drawn // 2)
    _grow(store, state, size)
    passes = state.plan.frame.passes.bit_count()
    if passes <= drawn:
        return "Every pass is in the sample already."
    return f"The sample now has {count(min(size, passes), 'pass')}."


def balance_sample(store: OpenStore, state: RunState) -> str:
    """Sample as many passes as there are fails, so that being queued is no hint. The sentence gives no number."""
    _grow(store, state, state.groups.get("fail", 0).bit_count())
    return "The queue now has as many passes as fails, or every pass there is."


def queue_suspects(store: OpenStore, state: RunState) -> str:
    """Queue the passes that something casts doubt on."""
    suspects = state.judged_run.suspects.bit_count()
    if not suspects:
        raise RehearError("There are no suspects: no other judge, repeat or missing quote casts doubt on a pass.")
    sample(store, [state.name], suspects=True)
    return f"{count(suspects, 'suspect pass')} queued. They correct the verdicts without biasing the estimate."


def _drawn(state: RunState) -> int:
    return (state.plan.sample & state.plan.frame.passes).bit_count()


def _grow(store: OpenStore, state: RunState, size: int) -> None:
    if min(size, state.plan.frame.passes.bit_count()) > _drawn(state):
        sample(store, [state.name], size=str(size))
