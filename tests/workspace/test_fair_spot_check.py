"""Only the buyer's own review supports a claim, and an honest vendor is not accused."""

import csv
from collections import Counter

import pytest
from spot_check_simulation import share_accused, tau_airline

from rehear.model.claims import Claim
from rehear.scoring.reports.claims.chance import widened
from rehear.workspace import Workspace

from support import DATA, needs_data, review_all, score, trial

HALF = "gates: [{measure: pass_share, at_least: 0.5}]"


@pytest.fixture
def check(rehear, tmp_path):
    """Store claims, and return the status and the basis of each."""

    def check(claims):
        (tmp_path / "c.yaml").write_text(claims)
        findings = rehear("claims", "c.yaml", "--json").data["runs"][0]["findings"]
        return [f"{f['status']} by {f['basis']}" if f["basis"] else f["status"] for f in findings]

    return check


def buyers(rehear):
    return rehear("claims", "--json", "--store", "buyer").data["runs"][0]


def statuses(rehear):
    return Counter(finding["status"] for finding in buyers(rehear)["findings"])


@needs_data
def test_an_honest_nq301_is_not_accused(space, rehear):
    space.import_paths(DATA / "nq301/answers.jsonl")
    space.decide_from(DATA / "nq301/labels.csv")
    space.publish("r.zip")
    with (DATA / "nq301/labels.csv").open() as file:
        truth = {row["case"]: row["value"] for row in csv.DictReader(file)}
    with Workspace("buyer") as buyer:
        buyer.import_paths("r.zip")
        assert statuses(rehear) == {"not yet checked": 812}
        buyer.sample(seed="buyer")
        rehear("sample", "--budget", 100, "--store", "buyer")
        review_all(buyer, lambda entry: truth[entry["case"]])
    assert statuses(rehear).keys() == {"supported", "not ruled out", "not yet checked"}
    page = rehear("claims", "--store", "buyer").stdout
    assert "You have checked 50, and disagree with none" in page and len(page.splitlines()) < 40


@needs_data
@pytest.mark.parametrize(
    ("rows", "vendor", "least", "most"),
    [
        (tau_airline, {"groups": 10}, 0, 0.05),
        (tau_airline, {"false_overrides": 0.05}, 0.9, 1),
        (tau_airline, {"false_grades": 0.2, "reviews": "nothing"}, 0.8, 1),
    ],
    ids=["honest", "false overrides", "changed grades"],
)
def test_how_often_a_vendor_is_contradicted(tmp_path, rows, vendor, least, most):
    assert least <= share_accused(tmp_path, rows(), times=20, **vendor) <= most


def test_a_doctored_result_has_nothing_supported_until_it_is_read(space, load, rehear):
    load([trial(f"c{n}", "fail" if n < 7 else "pass") for n in range(10)], HALF)
    review_all(space, lambda entry: "fail" if entry["case"] == "c0" else "pass")
    space.publish("r.zip")
    with Workspace("buyer") as buyer:
        buyer.import_paths("r.zip")
        assert statuses(rehear) == {"not yet checked": 9}
        review_all(buyer)
    assert statuses(rehear) == {"contradicted": 8, "supported": 1}


def test_a_fail_that_the_publisher_never_reviewed_is_no_claim(space, load, rehear):
    load([trial(case, "fail") for case in "ab"])
    space.decide("r", "a", 1, "k0", "fail")
    space.publish("r.zip")
    rehear("import", "r.zip", "--store", "buyer")
    check = buyers(rehear)
    failures = [found["about"] for found in check["findings"] if found["kind"] == "failure"]
    assert (failures, check["left_out"]) == (["a r1 k0"], [])


def test_a_result_from_a_sample_claims_only_its_interval(space, load, rehear):
    load([trial(f"c{n}", "pass") for n in range(60)], size=10)
    wrong = {f"c{n}" for n in range(60)} - {entry["case"] for entry in space.queue()}
    wrong = set(sorted(wrong)[:6])
    review_all(space)
    space.publish("r.zip")
    with Workspace("buyer") as buyer:
        buyer.import_paths("r.zip")
        buyer.sample(60)
        review_all(buyer, lambda entry: "fail" if entry["case"] in wrong else "pass")
    (rate,) = buyers(rehear)["findings"]
    assert (rate["claimed"], rate["reviewed"]["high"], rate["status"]) == (1, 0.9, "not ruled out")


def test_a_published_mean_and_share_of_cases_are_claims(space, load, rehear):
    load([trial(case, score("d", value), "pass") for case, value in zip("abc", (1, 4, 4), strict=True)])
    review_all(space, lambda entry: "5" if (entry["case"], entry["check"]) == ("b", "d") else None)
    space.publish("r.zip")
    rehear("import", "r.zip", "--store", "buyer")
    figures = [(found["kind"], found["claimed"], found["status"]) for found in buyers(rehear)["findings"]]
    assert figures[1:3] == [("pass_share", 0.6667, "not yet checked"), ("mean", 3.3333, "not yet checked")]


def test_a_publishers_exclusions_accuse_nobody(space, load, rehear):
    load([trial(case, "fail") for case in "abc"] + [trial("d", "pass")])
    review_all(space, lambda entry: "pass" if entry["case"] == "a" else None)
    for case in "ab":
        space.exclude("r", case, "Broken")
    space.publish("r.zip")
    rehear("import", "r.zip", "--store", "buyer")
    assert (statuses(rehear).keys(), buyers(rehear)["left_out"]) == ({"not yet checked"}, [])
    assert "The publisher excluded a" in rehear("claims", "--store", "buyer").stdout


def test_a_results_warnings_are_shown_as_its_own_word(space, load, rehear):
    load([trial("a", "pass")], HALF)
    space.publish("r.zip")
    warnings = [warning["text"] for warning in rehear("verify", "r.zip", "--json").data["warnings"]]
    rehear("import", "r.zip", "--store", "buyer")
    assert warnings
    assert buyers(rehear)["notes"] == [f"The result's own warning, not verified here: {text}" for text in warnings]
    assert "not verified here" in rehear("claims", "--store", "buyer").stdout


def test_a_rate_is_supported_only_when_nothing_else_is_possible(space, load, check):
    load([trial(f"c{n}", "fail" if n < 10 else "pass") for n in range(50)], size=10)
    assert check("pass_rate: 80%") == ["not yet checked"]
    review_all(space)
    assert check("pass_rate: 80%") == ["not ruled out"]
    space.sample(40)
    review_all(space)
    assert check("pass_rate: 80%") == ["supported by review"]


def test_a_figure_that_its_rows_do_not_give_is_said_to_be_that(load, check, rehear):
    load([trial("a", "fail"), trial("b", "fail"), trial("c", "fail"), trial("d", "pass")], HALF)
    assert check("pass_rate: 50%\nverdict: pass") == ["contradicted by recount"] * 2
    assert "2 contradicted by its own rows" in rehear("claims").stdout
    assert check("pass_rate: 50%\nverdict: pass\ndismissed: [a]") == ["not yet checked"] * 3
    assert check("pass_rate: {value: 50%, text: between 20% and 70%}") == ["not yet checked"]


def test_no_answers_may_be_counted_either_way(load, check):
    load([trial("a", "fail"), trial("b", None), trial("c", "pass"), trial("d", "pass")])
    assert check("pass_rate: [50%, 67%, 75%, 100%]") == [*["not yet checked"] * 3, "contradicted by recount"]


def test_one_confirmed_fail_contradicts_a_perfect_rate_however_many_claims_there_are(space, load, check):
    load([trial(f"c{n}", "pass") for n in range(40)], "gates: [{measure: fails, at_most: 0}]", size=5)
    space.decide("r", space.queue()[0]["case"], 1, "k0", "fail")
    assert set(check(f"verdict: pass\npass_rate: {['100%'] * 9}")) == {"contradicted by review"}


def test_a_long_list_of_figures_is_held_against_wider_intervals(space, load, check):
    load([trial(f"c{n}", "pass") for n in range(200)], size=40)
    wrong = {entry["case"] for entry in space.queue()[:8]}
    review_all(space, lambda entry: "fail" if entry["case"] in wrong else "pass")
    claim = "{value: 93%, text: between 92% and 94%}"
    assert check(f"pass_rate: [{claim}]") == ["contradicted by review"]
    assert set(check(f"pass_rate: [{', '.join([claim] * 10)}]")) == {"not ruled out"}
    assert widened(0.4, 0.5, 0.7, figures=1) == pytest.approx((0.4, 0.7))


def test_a_verdict_waits_until_its_gates_are_settled(space, load, check):
    load([trial(f"c{n}", "pass") for n in range(40)], HALF, size=2)
    claims = "verdict: pass"
    assert check(claims) == ["not yet checked"]
    review_all(space)
    assert check(claims) == ["not ruled out"]
    space.sample(30)
    review_all(space)
    assert check(claims) == ["supported by review"]


def test_the_last_failure_waits_for_the_review_of_every_run_since(space, load, check):
    load([trial("a", "fail", run="v1"), trial("a", "pass", run="v2")], HALF)
    claims = "run: v2\nlast_failed: [v1, v2]"
    assert check(claims) == ["not yet checked", "contradicted by recount"]
    review_all(space, run="v1")
    assert check(claims)[0] == "not yet checked"
    review_all(space, run="v2")
    assert check(claims) == ["supported by review", "contradicted by review"]


def test_a_claim_about_a_case_goes_by_what_it_speaks_of(space, load, check):
    load([trial(case, "fail", "pass") for case in "ab"])
    claims = "failures: [a]\ndismissed: [b]"
    for case in "ab":
        space.decide("r", case, 1, "k0", "pass")
    assert check(claims) == ["not yet checked", "supported by review"]
    space.decide("r", "a", 1, "k1", "pass")
    space.decide("r", "b", 1, "k1", "fail")
    assert check(claims) == ["contradicted by review", "supported by review"]


def test_a_run_without_transcripts_cannot_be_checked(load, check):
    load([{**trial(case, "fail"), "messages": []} for case in "ab"])
    assert check("failures: [a, b, absent]") == ["not checkable", "not checkable", "unsupported"]


def test_the_buyers_questions_do_not_pass_the_judges_word_on_as_fact(space, load, rehear):
    load([trial(case, "pass", labels={"bad_instruction": "true"}) for case in "ab"])
    space.decide("r", "a", 1, "k0", "pass")
    answers = [answer["answer"] for answer in rehear("claims", "--json").data["runs"][0]["answers"]]
    assert answers[3] == "a: passes, b: judged a pass (not yet checked)"


@pytest.mark.parametrize(
    ("text", "stated"),
    [("Between 88 and 95%", (0.88, 0.95)), ("between 0.9 and 1", (0.9, 1)), ("between 2024 and 2025", None)],
)
def test_a_range_in_a_claims_words(text, stated):
    assert Claim(kind="pass_rate", value="92%", text=text).stated_range == stated


def answer_to(question, spot_check):
    return next(answer["answer"] for answer in spot_check["answers"] if question in answer["question"])


@pytest.mark.parametrize(("judged", "truth"), [("fail", "pass"), ("pass", "fail")])
def test_the_questions_give_the_vendors_side_until_it_is_reviewed(space, load, rehear, judged, truth):
    load([trial(f"c{n}", judged, labels={"bad_instruction": "true"}) for n in range(3)], HALF)
    review_all(space, lambda entry: truth)
    space.publish("r.zip")
    with Workspace("buyer") as buyer:
        buyer.import_paths("r.zip")
        before = buyers(rehear)
        review_all(buyer, lambda entry: "fail")
    assert answer_to("last failed", before).startswith(f"Not yet known. r is a {truth} by the vendor's account")
    assert ("which the vendor dismisses" in answer_to("bad-instruction", before)) == (judged == "fail")
    assert answer_to("last failed", buyers(rehear)) == "r, on pass_share (c0, c1, c2)."


@pytest.mark.parametrize(("checks", "status"), [(1, "contradicted"), (2, "not ruled out")])
def test_a_verdict_falls_with_the_pass_rate_or_says_why_not(space, load, rehear, check, checks, status):
    gate = "gates: [{measure: pass_share, at_least: 0.85}]"
    load([trial(f"c{n}", *["pass"] * checks) for n in range(400)], gate, size=30)
    review_all(space, lambda entry: "fail" if int(entry["case"][1:]) % 2 else "pass")
    check("pass_rate: 100%\nverdict: pass")
    rate, verdict = rehear("claims", "--json").data["runs"][0]["findings"]
    assert (rate["status"], verdict["status"]) == ("contradicted", status)
    assert ("each case has one judgement" if checks == 1 else "it needs 85.0% of the cases") in verdict["why"]
