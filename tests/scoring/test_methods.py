"""Every figure of a run is computed by the run's own version of the methods."""

import gc
import weakref
from fractions import Fraction

import pytest

from rehear.review.bitsets import slots_of
from rehear.review.judged_run import JudgedRun
from rehear.review.order import SampleOrder
from rehear.review.run_state import RunState
from rehear.scoring.estimators.methods import LATEST_METHODS, METHODS, Methods
from rehear.scoring.estimators.scores import Estimate
from rehear.scoring.planning import first_draw, plan_for
from rehear.scoring.reports.questions import reach_of
from rehear.scoring.reports.result import result_of

from support import score, trial

POLICY = "gates: [{measure: pass_share, at_least: 0.5}, {measure: fails, at_most: 9}, {measure: mean, at_least: 3}]"
CAUTIOUS = Methods(
    wrong_count_range=lambda size, sampled, found, exact, alpha: (found, size - sampled + found),
    corrected_total=lambda stratum: Estimate(Fraction(stratum.judged.size)),
    total_error=lambda stratum: Estimate(Fraction(stratum.judged.size)),
)


@pytest.fixture
def reviewed(space, load, monkeypatch):
    """Gives one run under any version, with its sample confirmed. Version 99 is `CAUTIOUS`."""
    monkeypatch.setitem(METHODS, 99, CAUTIOUS)
    load([trial(f"c{number:03}", score("d", 4)) for number in range(200)], POLICY)
    stored = space.store.judged_run("r")

    def under(version):
        judged_run = JudgedRun(stored.run, stored.stored_index, stored.policy, methods_version=version)
        draw = first_draw(judged_run, "salt", False)
        state = RunState(judged_run, plan_for(judged_run, draw, SampleOrder.of_run(judged_run.index, "salt")))
        return state.supposing(dict.fromkeys(slots_of(state.queued), "4"))

    return under


def figures(state):
    result = result_of(state, None, {}, {})
    return {
        "pass rate": result.figures.pass_rate,
        "cases": result.cases.low,
        **{gate.measure: (gate.low, gate.high) for gate in result.gates},
        "corrected mean": result.dimensions[0].corrected,
        "error": result.dimensions[0].error,
        "bias": result.dimensions[0].bias,
        "planner": result.sample.more_passes,
        "judge card": result.judges[0].agreement,
        "reach": reach_of(state),
    }


def test_the_latest_version_is_the_highest():
    assert max(METHODS) == LATEST_METHODS


def test_every_figure_follows_the_runs_version(reviewed):
    first, cautious = figures(reviewed(1)), figures(reviewed(99))
    assert [name for name in first if first[name] == cautious[name]] == []


def test_the_sample_is_the_same_under_every_version(reviewed):
    assert reviewed(99).plan.sample == reviewed(1).plan.sample


def test_cached_results_do_not_keep_a_run_alive(reviewed):
    state = reviewed(1)
    figures(state)
    judged_run = weakref.ref(state.judged_run)
    del state
    gc.collect()
    assert judged_run() is None
