"""Runs whose scores or checks all differ are counted in bulk, and come to the same figures as one by one."""

import json
import random
from fractions import Fraction

import pytest
from work import calls_in

from rehear.model.scale import Scale
from rehear.review import partition
from rehear.scoring.gates import latest_rulings
from rehear.scoring.gates.rulings import rule_on_gates
from rehear.scoring.means import mean_of
from rehear.workspace import Workspace

from support import score, trial, write_lines

PER_CHECK = json.dumps(
    {
        "gates": [
            {"measure": "mean", "per": "check", "at_least": 3},
            {"measure": "pass_share", "per": "check", "at_least": 0.5},
            {"measure": "fails", "per": "case", "at_most": 0},
        ]
    }
)


@pytest.fixture
def own_checks(load, space, tmp_path):
    """Every pair of cases has checks of its own. One case crashed, and some of the queue is decided."""
    rng = random.Random(0)
    lines = [trial("crashed", error="It timed out.")]
    for case in range(60):
        verdict = {"check": f"v{case // 2}", "value": rng.choice(["pass", "pass", "fail"])}
        lines.append(trial(f"c{case}", verdict, score(f"s{case // 2}", rng.choice([1, 4, 5]))))
    load(lines, PER_CHECK, size="30%")
    answers = [
        entry | {"value": rng.choice(["pass", "fail"] if entry["check"][0] == "v" else [2, 4])}
        for entry in space.queue()[::3]
    ]
    space.decide_from(write_lines(tmp_path / "decisions.jsonl", answers), reviewer="ann")


def fresh_state(space):
    with Workspace(space.store.folder) as other:
        return other.store.state("r"), other.report()


def test_alike_checks_get_the_figures_that_each_would_alone(own_checks, space, monkeypatch):
    state, one_by_one = fresh_state(space)
    monkeypatch.setattr(partition, "_MOST_BIT_SETS", 10)
    state_in_bulk, in_bulk = fresh_state(space)
    assert state_in_bulk.judged_run.by_check.has_many_parts
    assert in_bulk == one_by_one
    assert rule_on_gates(state_in_bulk, None) == rule_on_gates(state, None)


def test_a_decision_has_only_its_own_groups_ruled_on_again(own_checks, space, monkeypatch):
    state = space.store.state("r")
    slots = [state.judged_run.find(f"c{case}", 1, f"s{case // 2}") for case in (4, 9)]
    supposed = [state.supposing({slots[0]: "1"}), state.supposing({slots[0]: "5", slots[1]: "2"}), state]
    rule_on_gates(state, None)
    kept = []
    few_calls = calls_in(lambda: kept.extend(rule_on_gates(each, None) for each in supposed))
    monkeypatch.setattr(latest_rulings, "_FEWEST_GROUPS_KEPT", 1000)
    anew = []
    assert few_calls * 4 < calls_in(lambda: anew.extend(rule_on_gates(each, None) for each in supposed))
    assert kept == anew
    assert kept[0] != kept[1]


@pytest.mark.parametrize("lower_is_better", [False, True])
def test_a_sum_in_bulk_is_exact(lower_is_better, load, space):
    values = ["0.1", "0.2", "1e-50", "0.333333333333333333333333333333333333333", "1"]
    grades = [{"check": "s", "scale": [0, 1], "value": value} for value in (*values, "fail")]
    load(
        [trial(f"c{number}", grade) for number, grade in enumerate(grades)],
        json.dumps({"checks": {"s": {"lower_is_better": lower_is_better}}}),
    )
    state = space.store.state("r")
    total = sum(state.judged_run.scales[0].score(state.value(slot)) for slot in range(0, 12, 2))
    assert total - sum(map(Fraction, values)) in (0, 1)
    assert mean_of(state, state.judged_run.slots, Scale.score).total == total
    assert mean_of(state, state.judged_run.slots, Scale.merit).total == (6 - total if lower_is_better else total)


@pytest.mark.parametrize(("differing", "most_calls"), [("score", 25), ("check", 45)])
def test_a_report_makes_few_calls_for_each_different_value(differing, most_calls, tmp_path):
    def calls_of_a_report(cases):
        def grade(case):
            if differing == "score":
                return {"check": "s", "value": 0.5 + case / 10_000}
            return {"check": f"k{case}", "value": "pass"}

        with Workspace(tmp_path / str(cases)) as space:
            space.import_paths(write_lines(tmp_path / "runs.jsonl", [trial(f"c{n}", grade(n)) for n in range(cases)]))
        with Workspace(tmp_path / str(cases)) as space:
            space.report()
        with Workspace(tmp_path / str(cases)) as space:
            return calls_in(space.report)

    assert (calls_of_a_report(600) - calls_of_a_report(300)) / 300 <= most_calls
