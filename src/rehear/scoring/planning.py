"""From a draw to the judgements that it asks for."""

from typing import Literal

from rehear.model.ledger import Draw
from rehear.model.policy import Where
from rehear.review.judged_run import JudgedRun
from rehear.review.order import SampleOrder
from rehear.review.run_state import ReviewPlan, SamplingFrame
from rehear.scoring.estimators.intervals import sample_size


def first_draw(
    judged_run: JudgedRun,
    salt: str,
    by_hand: bool,
    *,
    passes: str | None = None,
    certain: tuple[Where, ...] | None = None,
    suspects: Literal["no", "before", "after"] | None = None,
    fails: int | None = None,
    contested: tuple[tuple[str, int, str], ...] = (),
    contested_size: int | None = None,
    redrawn: int = 0,
) -> Draw:
    """A draw whose size is fixed in advance. It has no time, as it is not in the ledger yet.

    The keywords are the fields of `Draw`. Those left out of `passes`, `certain` and `suspects` are the policy's.
    """
    rules = judged_run.policy.review
    if suspects is None:
        suspects = "before" if rules.suspects else "no"
    draw = Draw(
        time="",
        run=judged_run.run.name,
        salt=salt,
        seed_by_hand=by_hand,
        passes=rules.sample if passes is None else passes,
        certain=rules.always if certain is None else certain,
        suspects=suspects,
        fails=fails,
        contested=contested,
        contested_size=contested_size,
        redrawn=redrawn,
    )
    return draw.changed(population=SamplingFrame.of(judged_run, draw).digest)


def plan_for(judged_run: JudgedRun, draw: Draw, order: SampleOrder) -> ReviewPlan:
    frame = SamplingFrame.of(judged_run, draw)
    passes = sample_size(draw.passes, frame.passes.bit_count())
    return ReviewPlan.of(judged_run, draw, order, frame, passes)
