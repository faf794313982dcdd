"""How far a run's sample has got, and how much more would bound its false passes."""

from dataclasses import dataclass
from fractions import Fraction

from rehear.review.bitsets import BitSet, without
from rehear.review.run_state import RunState
from rehear.scoring.estimators.intervals import DEFAULT_BOUND, more_needed
from rehear.scoring.run_methods import methods_of
from rehear.scoring.strata import corrected_rates


@dataclass(frozen=True)
class SampleProgress:
    """A run's draw, and how far its review has got."""

    seed: str | None
    """None until the draw is stored."""
    seed_by_hand: bool
    redrawn: int
    passes: int
    """How many passes are drawn."""
    fails: int
    """How many fails are drawn."""
    spot_check: bool
    """Whether some fails are left unreviewed, to fit a budget."""
    fixed: bool
    """Whether the size was set in advance, which allows the narrower, exact interval."""
    reviewed_passes: int
    """How far the unbroken run of reviewed passes reaches."""
    bound: Fraction
    more_passes: int | None
    """How many more passes, with no overturn, bound false passes under `bound`. None if none can."""


def sample_progress(state: RunState, bound: Fraction = DEFAULT_BOUND) -> SampleProgress:
    plan = state.plan
    draw = plan.draw
    reached = plan.order.prefix(plan.frame.passes, state.answers.decided | state.answers.disputed)
    return SampleProgress(
        seed=draw.salt if draw.time else None,
        seed_by_hand=draw.seed_by_hand,
        redrawn=draw.redrawn,
        passes=(plan.sample & plan.frame.passes).bit_count(),
        fails=(plan.sample & plan.frame.fails).bit_count(),
        spot_check=state.is_partial,
        fixed=plan.is_fixed,
        reviewed_passes=reached.bit_count(),
        bound=bound,
        more_passes=_more_passes(state, reached, bound),
    )


def _more_passes(state: RunState, reached: BitSet, bound: Fraction) -> int | None:
    """How many more passes would bound the false ones. `reached` is the unbroken run of reviewed passes."""
    plan = state.plan
    answers = state.answers
    passes = plan.frame.passes
    too_many = bound * passes.bit_count()
    if too_many > 0 and (passes & answers.failed).bit_count() >= too_many:
        return None

    def needed_beyond(sample: BitSet, *, exact: bool) -> int | None:
        # A dispute may turn out to be an overturn, so it counts as one.
        against = sample & (answers.failed | answers.disputed)
        return more_needed(
            size=passes.bit_count(),
            sampled=sample.bit_count(),
            found=against.bit_count(),
            bound=bound,
            exact=exact,
            range_method=methods_of(state.judged_run).wrong_count_range,
        )

    drawn = plan.sample & passes
    left_in_draw = without(drawn, answers.decided | answers.disputed).bit_count()
    if plan.is_fixed and left_in_draw:
        finishing_would_do = needed_beyond(drawn, exact=True) == 0
        if finishing_would_do:
            return left_in_draw
    elif corrected_rates(state, passes, fails=0).wrong_passes.high < too_many:
        return 0
    return needed_beyond(reached, exact=False)
