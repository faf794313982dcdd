"""Seeded reviews of a population whose truth is known, through the real order, queue and figures."""

import math
import random

import pytest

from rehear.review.bitsets import slots_of
from rehear.review.order import SampleOrder
from rehear.review.run_state import RunState
from rehear.scoring.planning import first_draw, plan_for
from rehear.scoring.reports.result import figures_of

from support import trial

REVIEWS = 300


@pytest.fixture
def reviews(space, load):
    rng = random.Random(7)
    judged = ["pass" if rng.random() < 0.85 else "fail" for _ in range(600)]
    load([trial(f"{at:03}", value) for at, value in enumerate(judged)])
    judged_run = space.store.judged_run("r")
    flipped = {"pass": (0.08, "fail"), "fail": (0.25, "pass")}
    truth = {
        s: flipped[v][1] if rng.random() < flipped[v][0] else v
        for s, v in zip(slots_of(judged_run.slots), judged, strict=True)
    }

    def review(stop_early=False):
        for seed in map(str, range(REVIEWS)):
            state = RunState(
                judged_run,
                plan_for(judged_run, first_draw(judged_run, seed, False), SampleOrder.of_run(judged_run.index, seed)),
            )
            seen = slots_of(state.queued)
            if stop_early:
                # Half of each group, and then the very mistakes, picked by hand.
                seen = [
                    s
                    for group in state.groups.values()
                    for s in state.plan.order.sorted(group)[: group.bit_count() // 2]
                ]
                seen += [slot for slot in truth if truth[slot] != judged_run.judge_value(slot).value][:10]
            yield state.supposing({slot: truth[slot] for slot in seen})

    rate = sum(value == "pass" for value in truth.values()) / len(truth)
    return review, rate, sum(a == b for a, b in zip(judged, truth.values(), strict=True)) / len(truth)


@pytest.mark.parametrize("stop_early", [False, True])
def test_intervals_cover_the_truth(reviews, stop_early):
    review, rate, agreement = reviews
    figures = [figures_of(state, state.judged_run.slots) for state in review(stop_early)]
    assert {figure.interval for figure in figures} == {"anytime" if stop_early else "exact"}
    assert sum(f.pass_rate.low <= rate <= f.pass_rate.high for f in figures) >= 0.95 * REVIEWS
    assert sum(f.agreement.low <= agreement <= f.agreement.high for f in figures) >= 0.95 * REVIEWS
    assert sum(f.pass_rate.estimate for f in figures) / REVIEWS == pytest.approx(rate, abs=0.01)
    assert sum(f.pass_rate.high - f.pass_rate.low for f in figures) / REVIEWS < (0.4 if stop_early else 0.15)


def test_the_reviewed_items_alone_do_not(reviews):
    review, rate, _ = reviews
    covered = 0
    for state in review():
        seen = state.answers.decided.bit_count()
        naive = state.answers.passed.bit_count() / seen
        covered += abs(naive - rate) <= 1.96 * math.sqrt(naive * (1 - naive) / seen)
    assert covered < 0.05 * REVIEWS
