"""Known answers on published data, labelled by its authors' people."""

import csv

import pytest

from support import DATA, needs_data, report, write_lines

pytestmark = needs_data
NQ = DATA / "nq301"


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_nq301_with_every_label(space):
    space.import_paths(NQ / "answers.jsonl")
    assert report(space, "nq301")["counts"]["suspects"] == 83
    space.decide_from(NQ / "labels.csv")
    result = report(space, "nq301")
    assert (result["false_passes"]["high"], result["false_fails"]["low"], result["provisional"]) == (89, 137, False)
    assert result["pass_rate"]["estimate"] == result["pass_rate"]["low"] == 816 / 1490
    assert [round(result[figure]["estimate"], 4) for figure in ("agreement", "kappa")] == [0.8480, 0.6951]
    assert [round(result["judges"][1][figure]["estimate"], 4) for figure in ("agreement", "kappa")] == [0.8376, 0.6745]


def test_nq301_with_only_the_queue_does_not_pass_a_gate_that_the_truth_fails(space, tmp_path):
    (tmp_path / "policy.yaml").write_text("gates: [{measure: pass_share, at_least: 0.58}]")
    space.import_paths(NQ / "answers.jsonl", policy="policy.yaml")
    space.sample(seed="fixed")
    queued = {entry["case"] for entry in space.queue()}
    space.decide_from(
        write_lines(tmp_path / "some.jsonl", [row for row in rows(NQ / "labels.csv") if row["case"] in queued])
    )
    result = report(space, "nq301")
    assert result["agreement"]["low"] < 0.8480 < result["agreement"]["high"] < result["agreement"]["low"] + 0.1
    assert result["gates"][0]["value"] == pytest.approx(0.60, abs=0.01)
    assert (result["verdict"], result["provisional"], result["interval"]) == ("undetermined", False, "exact")


def test_nq301_annotators_dispute_until_adjudicated(space):
    space.import_paths(NQ / "answers.jsonl")
    space.decide_from(NQ / "annotators.csv")
    result = report(space, "nq301")
    assert (result["counts"]["disputed"], result["people"]["items"], result["provisional"]) == (195, 1483, True)
    assert round(result["people"]["alpha"], 4) == round(result["people"]["kappa"], 4) == 0.7347
    space.decide_from(NQ / "labels.csv", adjudicate=True)
    after = report(space, "nq301")
    assert (after["counts"]["disputed"], after["provisional"], after["people"]["alpha"]) == (
        0,
        False,
        result["people"]["alpha"],
    )


def test_people_reverse_the_judges_ranking(space):
    space.import_paths(NQ / "two-systems.jsonl")
    assert space.report()["ranking"] == ["zeroshot", "fewshot"]
    space.decide_from(NQ / "two-systems-labels.csv")
    assert space.report()["ranking"] == ["fewshot", "zeroshot"]
    assert [run["cases"]["passed"] for run in space.report()["runs"]] == [214, 227]


def test_lend_an_ear(space):
    space.import_paths(DATA / "lend-an-ear/conversations.jsonl")
    space.decide_from(DATA / "lend-an-ear/labels.csv")
    dimensions = report(space, "lend-an-ear")["dimensions"]
    assert [round(d["weighted_kappa"], 4) for d in dimensions] == [0.6320, 0.8596, 0.5929, 0.6568, 0.6887, 0.1718]
    assert (dimensions[-1]["judge"], dimensions[-1]["corrected"]["estimate"], dimensions[-1]["bias"]["estimate"]) == (
        3.14,
        1.42,
        1.72,
    )


def test_tau_airline(space):
    space.import_paths(DATA / "tau-airline")
    result = space.report()["runs"][0]
    assert (result["pass_rate"]["judge"], result["cases"]["passed"], result["cases"]["total"]) == (0.42, 10, 50)
