from collections import Counter

import pytest

from rehear.workspace.operations.demo import fill_demo
from rehear.workspace.operations.spot_checking import divide

from support import report, review_all, score, trial


def found(rehear, *arguments):
    return rehear("claims", *arguments, "--json").data["runs"][0]


def test_a_budget_is_split_and_the_figures_stay_valid(space, load, rehear, tmp_path):
    load([trial(f"c{n}", "fail" if n < 100 else "pass") for n in range(400)])
    (tmp_path / "c.yaml").write_text("pass_rate: 75%\ndismissed: [c0, c1, c2, c3]")
    rehear("sample", "--claims", "c.yaml", "--budget", 40)
    assert Counter(entry["why"] for entry in space.queue()) == {"fail": 12, "sample": 24, "contested": 4}
    assert found(rehear)["findings"][0]["status"] == "not yet checked"
    review_all(space, lambda entry: "pass" if entry["case"] == "c0" else "fail")
    result = report(space)
    assert (result["counts"]["open"], result["provisional"], result["interval"]) == (0, True, "exact")
    assert result["false_fails"]["estimate"] == result["false_fails"]["low"] == 1 < result["false_fails"]["high"]
    assert [f["status"] for f in found(rehear)["findings"]] == ["contradicted", "supported", *["contradicted"] * 3]
    rehear("sample", "--claims", "c.yaml", "--budget", 40)
    assert report(space) == result
    rehear("sample", "--budget", "all")
    assert Counter(entry["why"] for entry in space.queue())["fail"] == 84


@pytest.mark.parametrize(
    ("sizes", "parts"),
    [((14, 0, 86), (14, 0, 26)), ((50, 50, 500), (20, 6, 14)), ((0, 500, 5), (0, 39, 1)), ((2, 3, 4), (2, 3, 4))],
)
def test_dividing_forty(sizes, parts):
    assert divide(40, *sizes) == parts


def test_claims_from_a_table(load, rehear, tmp_path):
    lines = [
        trial("a", score("d", 2), labels={"country": "FR"}),
        trial("b", score("d", 5)),
        trial("c", score("d", 1)),
        {**trial("mute", score("d", 1)), "messages": []},
    ]
    load(lines, "gates: [{measure: mean, at_least: 3.5}]")
    rows = {
        "mean;2,3;;": "not yet checked",
        "mean;4;;country=FR": "contradicted",
        "Pass share;0,25;;": "not yet checked",
        "Pass share;0,75;;": "not checkable",
        "pass_rate;50%;;country=DE": "not checkable",
        "verdict;pass;;": "contradicted",
        "last_failed;r;;": "not yet checked",
        "failure;;a;": "not yet checked",
        "failure;;mute;": "unsupported",
        "failure;;absent;": "unsupported",
    }
    (tmp_path / "c.csv").write_text("\n".join(["Kind;Value;Case;Where", *rows]))
    check = found(rehear, "c.csv")
    assert ([finding["status"] for finding in check["findings"]], check["left_out"]) == (list(rows.values()), ["c"])


def test_a_bad_claim_names_its_line(load, rehear, tmp_path):
    load([trial("a", "pass")])
    (tmp_path / "c.yaml").write_text("failures: [a]\npass_rate: 92")
    assert "line 2" in rehear("claims", "c.yaml", code=2).stderr


def test_the_buyers_questions_find_what_is_wrong(load, rehear):
    grade = {"check": "k", "judge": "openai/m-2026-01-01", "value": "pass"}
    lines = [trial("a", grade, repeat=r, said="Same") for r in (1, 2)] + [trial("b", grade)]
    load([{"run": "r", "subject": {"model": "m"}}, *lines])
    answers = [answer["answer"] for answer in found(rehear)["answers"]][-4:]
    assert answers == [
        "Yes: m judged itself.",
        "Yes: b (it has 1 of 2 repeats).",
        "Yes, word for word, in a.",
        "Never, in any run handed over.",
    ]


def test_the_demo_holds_mistakes_worth_finding(space, rehear):
    fill_demo(space.store)
    queued = {(entry["case"], entry["repeat"], entry["check"]) for entry in space.queue()}
    assert {
        ("fr-advert-price", 3, "price-from-quote"),
        ("risky-hire", 1, "specialists"),
        ("ticket-079", 1, "resolved"),
    } <= queued
    assert report(space, "insurance-v7")["groups"]["country"]["US"] == "fail"
    space.decide("insurance-v7", "us-bank-details", 2, "keeps-bank-details", "pass")
    assert report(space, "insurance-v7")["groups"]["country"]["US"] == "pass"
    for case in ("contract-renewal", "risky-hire"):
        space.decide("executive-v7", case, 1, "specialists", 4)
    assert report(space, "executive-v7")["verdict"] == "pass"
    failed = rehear("history", "--json").data["last_failed"]
    assert (failed["run"], failed["failed_gates"][0]["group"], list(failed["differs"])) == (
        "executive-v4",
        "situation",
        ["instructions"],
    )
    assert "executive-v4, on situation" in str(found(rehear, "--run", "executive-v7")["answers"])
