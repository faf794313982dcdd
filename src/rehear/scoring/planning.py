"""From a draw to the judgements that it asks for."""

from typing import Any

from rehear.model.ledger import Draw
from rehear.review.judged_run import Sheet
from rehear.review.order import Order
from rehear.review.run_state import Frame, Plan
from rehear.scoring.estimators.intervals import sample_size


def first_draw(sheet: Sheet, salt: str, by_hand: bool, **choices: Any) -> Draw:
    """A draw whose size is fixed in advance: the policy's, unless other `choices` are given."""
    rules = sheet.policy.review
    defaults: dict[str, Any] = {
        "passes": rules.sample,
        "certain": rules.always,
        "suspects": "before" if rules.suspects else "no",
    }
    draw = Draw(time="", run=sheet.run.name, salt=salt, seed_by_hand=by_hand, **defaults | choices)
    return draw.changed(population=Frame.of(sheet, draw).digest)


def plan_for(sheet: Sheet, draw: Draw, order: Order) -> Plan:
    frame = Frame.of(sheet, draw)
    return Plan.of(sheet, draw, order, frame, sample_size(draw.passes, frame.passes.bit_count()))
