"""How far a run's sample has got, and how much more would bound its false passes."""

from dataclasses import dataclass
from fractions import Fraction

from rehear.review.bitsets import without
from rehear.review.run_state import RunState
from rehear.scoring.estimators.intervals import DEFAULT_BOUND, more_needed
from rehear.scoring.run_methods import methods_of
from rehear.scoring.strata import corrected_rates


@dataclass(frozen=True)
class SampleProgress:
    seed: str | None
    seed_by_hand: bool
    redrawn: int
    passes: int
    fails: int
    spot_check: bool
    """Some fails are left unreviewed, to fit a budget."""
    fixed: bool
    reviewed_passes: int
    """How far the unbroken run of reviewed passes reaches."""
    bound: Fraction
    more_passes: int | None
    """How many more passes, with no overturn, bound false passes under `bound`. None if none can."""


def sample_progress(state: RunState, bound: Fraction = DEFAULT_BOUND) -> SampleProgress:
    plan, answers = state.plan, state.answers
    range_method = methods_of(state.judged_run).wrong_count_range
    passes = plan.frame.passes
    drawn = plan.sample & passes
    reached = plan.order.prefix(passes, answers.decided | answers.disputed)
    found = (reached & (answers.failed | answers.disputed)).bit_count()
    more = more_needed(passes.bit_count(), reached.bit_count(), found, bound, exact=False, range_method=range_method)
    if passes and plan.is_fixed and (left := without(drawn, answers.decided | answers.disputed).bit_count()):
        wrong = (drawn & (answers.failed | answers.disputed)).bit_count()
        more = (
            left
            if more_needed(passes.bit_count(), drawn.bit_count(), wrong, bound, exact=True, range_method=range_method)
            == 0
            else more
        )
    elif passes and corrected_rates(state, passes, 0).wrong_passes.high < bound * passes.bit_count():
        more = 0
    if (passes & answers.failed).bit_count() >= bound * passes.bit_count() > 0:
        more = None
    draw = plan.draw
    return SampleProgress(
        seed=draw.salt if draw.time else None,
        seed_by_hand=draw.seed_by_hand,
        redrawn=draw.redrawn,
        passes=drawn.bit_count(),
        fails=(plan.sample & plan.frame.fails).bit_count(),
        spot_check=state.is_partial,
        fixed=plan.is_fixed,
        reviewed_passes=reached.bit_count(),
        bound=bound,
        more_passes=more,
    )
