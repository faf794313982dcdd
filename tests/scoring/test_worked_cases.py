"""Figures worked out by brute force with other libraries."""

import json
from collections import Counter
from fractions import Fraction

import pytest

from rehear.review.order import order_key
from rehear.scoring.estimators.agreement import krippendorffs_alpha, nominal_distance, squared_distance
from rehear.scoring.estimators.case_bounds import bound_cases
from rehear.scoring.estimators.intervals import Stratum, more_needed
from rehear.scoring.estimators.methods import METHODS
from rehear.scoring.estimators.rates import rates_of
from rehear.scoring.estimators.scores import (
    Estimate,
    JudgeScores,
    ScoreStratum,
    corrected_total,
    quadratic_kappa,
    total_error,
)
from rehear.scoring.estimators.spread import spread_of

from support import SHARED, needs_data, score, trial

pytestmark = needs_data
FILE = SHARED / "statistics-cases.json"
CASES = json.loads(FILE.read_text())["cases"] if FILE.exists() else []


def cases(kind):
    return pytest.mark.parametrize(
        ("given", "expected"),
        [pytest.param(c["input"], c["expected"], id=c["name"]) for c in CASES if c["kind"] == kind],
    )


def close(values):
    return pytest.approx(values, abs=1e-6)


def triple(figure):
    return [None if figure.estimate is None else float(figure.estimate), figure.low, figure.high]


def strata(given):
    for s in given:
        known = {key: s.get(key, 0) for key in ("skipped", "known_wrong", "known_right")}
        yield Stratum(s["M"], s["n"], s["k"], **known, exact=s["mode"] == "exact")
        if certain := s.get("certain_wrong", 0) + s.get("certain_right", 0):
            yield Stratum(certain, certain, s["certain_wrong"], exact=True)


def test_every_kind_is_covered():
    assert {case["kind"] for case in CASES} == {
        "binary",
        "planner",
        "cases",
        "scores",
        "agreement",
        "noise",
        "thresholds",
        "order",
    }


@cases("binary")
def test_binary(given, expected):
    passes, fails = list(strata(given["passes"])), list(strata(given["fails"]))
    rates = rates_of(passes, fails, METHODS[1])
    assert sum(stratum.is_open for stratum in passes + fails) == expected["open_strata"]
    figures = {
        "A": rates.wrong_passes,
        "B": rates.wrong_fails,
        "pass_rate": rates.pass_rate(),
        "agreement": rates.agreement,
    }
    figures |= {"tpr": rates.true_pass_rate, "tnr": rates.true_fail_rate, "kappa": rates.kappa}
    for name, figure in figures.items():
        assert triple(figure) == close(expected[name]), name
    for name, upheld in (("false_pass_share", rates.passes_upheld), ("false_fail_share", rates.fails_upheld)):
        assert [None if upheld.estimate is None else 1 - upheld.estimate, 1 - upheld.high, 1 - upheld.low] == close(
            expected[name]
        )


@cases("planner")
def test_planner(given, expected):
    assert [
        more_needed(
            g["M"],
            g["n"],
            g["k"],
            Fraction(g["under_percent"], 100),
            g["mode"] == "exact",
            METHODS[1].wrong_count_range,
        )
        for g in given
    ] == expected


@cases("cases")
def test_case_bounds(given, expected):
    wrong = rates_of(list(strata([given])), [], METHODS[1]).wrong_passes
    standing, sunk = given["standing"], given["cases_sunk"]
    bounds = bound_cases(
        standing=standing,
        sunk=sunk,
        found=given["false_passes_found"],
        wrong=wrong,
        confirmed=given["cases_fully_confirmed"],
        high=standing - sunk,
    )
    assert {"low": bounds.low / given["cases"], "high": bounds.high / given["cases"]} == close(expected)


def stratum(rows, rest=()):
    pairs, judged = Counter(), Counter({Fraction(judge): times for judge, times in rest})
    for judge, human, times in rows:
        pairs[Fraction(judge), Fraction(human)] += times
        judged[Fraction(judge)] += times
    return ScoreStratum(Fraction(1), Fraction(5), JudgeScores.of(judged.items()), pairs)


@cases("scores")
def test_corrected_means(given, expected):
    means = {}
    for name in ("before", "after"):
        run = given[name]
        parts = [stratum(run["sample_judge_human_count"], run["unreviewed_judge_count"])]
        parts.append(stratum([(1, human, times) for human, times in run["reviewed_fails_human_count"]]))
        means[name] = sum(map(corrected_total, parts), Estimate()) / sum(part.judged.size for part in parts)
    means["difference"] = means["after"] - means["before"]
    for name, mean in means.items():
        assert triple(mean.interval) == close(expected[name])


@cases("agreement")
def test_agreement_on_scores(given, expected):
    parts = []
    for weight in (1, 10):
        rows = [row[:3] for row in given["judge_human_count_weight"] if row[3] == weight]
        parts.append(stratum(rows, [(4, sum(row[2] for row in rows) * (weight - 1))]))
    labels = [[Fraction(label) for label in item if label is not None] for item in given["people_per_item"]]
    found = {
        "quadratic_kappa": quadratic_kappa(parts),
        "mae": float(sum(map(total_error, parts), Estimate()).value / sum(part.judged.size for part in parts)),
        "alpha_nominal": krippendorffs_alpha(labels, nominal_distance),
        "alpha_interval": krippendorffs_alpha(labels, squared_distance),
    }
    assert found == close(expected)


@cases("noise")
def test_noise(given, expected):
    noise = spread_of([(list(map(Fraction, scores)), 1) for scores in given["repeats"]])
    assert [noise.is_exceeded_by(gap) for gap in given["gaps"]] == expected.pop("claimed")
    assert {name: getattr(noise, name) for name in expected} == close(expected)


@cases("thresholds")
def test_thresholds(given, expected, load):
    for (before, after), slips in zip(given["before_after"], expected["slips"], strict=True):
        lines = [trial("c", score("d", float(value)), run=run) for run, value in (("old", before), ("new", after))]
        assert load(lines, "baseline: old\ngates: [{measure: drop, at_most: 0.1}]")["verdict"] == (
            "fail" if slips else "pass"
        )
    line = trial("c", *(score(f"d{at}", float(value)) for at, value in enumerate(given["dimensions"])))
    assert (load([line], "gates: [{measure: mean, at_least: 3.5}]")["verdict"] == "pass") == expected[
        "reaches_pass_mark"
    ]


@cases("order")
def test_order(given, expected, space, tmp_path):
    from support import write_lines

    assert min(order_key(given["salt"], *place) for place in given["ids"]).hex() == expected["first_digest"]
    space.import_paths(
        write_lines(
            tmp_path / "r.jsonl", [trial(case, {"check": check, "value": "fail"}) for case, _, check in given["ids"]]
        )
    )
    space.sample(seed=given["salt"])
    assert [entry["case"] for entry in space.queue()] == expected["cases_in_order"]
