"""From a draw to the judgements that it asks for."""

from typing import Any

from rehear.model.ledger import Draw
from rehear.review.judged_run import JudgedRun
from rehear.review.order import SampleOrder
from rehear.review.run_state import ReviewPlan, SamplingFrame
from rehear.scoring.estimators.intervals import sample_size


def first_draw(judged_run: JudgedRun, salt: str, by_hand: bool, **choices: Any) -> Draw:
    """A draw whose size is fixed in advance. It has no time, as it is not in the ledger yet.

    `choices` are fields of `Draw`. Those left out of `passes`, `certain` and `suspects` are the policy's.
    """
    rules = judged_run.policy.review
    by_policy: dict[str, Any] = {
        "passes": rules.sample,
        "certain": rules.always,
        "suspects": "before" if rules.suspects else "no",
    }
    draw = Draw(time="", run=judged_run.run.name, salt=salt, seed_by_hand=by_hand, **(by_policy | choices))
    return draw.changed(population=SamplingFrame.of(judged_run, draw).digest)


def plan_for(judged_run: JudgedRun, draw: Draw, order: SampleOrder) -> ReviewPlan:
    frame = SamplingFrame.of(judged_run, draw)
    passes = sample_size(draw.passes, frame.passes.bit_count())
    return ReviewPlan.of(judged_run, draw, order, frame, passes)
