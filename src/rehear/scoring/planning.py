"""From a draw to the judgements that it asks for."""

from typing import Any

from rehear.model.ledger import Draw
from rehear.review.judged_run import JudgedRun
from rehear.review.order import SampleOrder
from rehear.review.run_state import ReviewPlan, SamplingFrame
from rehear.scoring.estimators.intervals import sample_size


def first_draw(judged_run: JudgedRun, salt: str, by_hand: bool, **choices: Any) -> Draw:
    """A draw whose size is fixed in advance: the policy's, unless other `choices` are given."""
    rules = judged_run.policy.review
    defaults: dict[str, Any] = {
        "passes": rules.sample,
        "certain": rules.always,
        "suspects": "before" if rules.suspects else "no",
    }
    draw = Draw(time="", run=judged_run.run.name, salt=salt, seed_by_hand=by_hand, **defaults | choices)
    return draw.changed(population=SamplingFrame.of(judged_run, draw).digest)


def plan_for(judged_run: JudgedRun, draw: Draw, order: SampleOrder) -> ReviewPlan:
    frame = SamplingFrame.of(judged_run, draw)
    return ReviewPlan.of(judged_run, draw, order, frame, sample_size(draw.passes, frame.passes.bit_count()))
