"""Settling gates by an audit, from the request to the published result. All the data is invented."""

import json
import zipfile
from collections import Counter

import pytest

from rehear.review.bitsets import has, slots_of
from rehear.workspace import Workspace
from rehear.workspace.session.session import Session

from support import report, review, review_all, score, trial, write_lines

SHARE = "gates: [{measure: pass_share, at_least: 0.9}]"
CRITICAL = "gates: [{measure: fails, where: {critical: true}, at_most: 0}]"


@pytest.fixture(autouse=True)
def seeded_salts(monkeypatch):
    salts = iter(range(1000))
    monkeypatch.setattr("rehear.workspace.operations.settling.secrets.token_hex", lambda _: f"salt {next(salts)}")


def cases(size, failing=0, repeats=1, **more):
    return [
        trial(f"c{n}", "fail" if n < failing and repeat == 1 else "pass", repeat=repeat, **more)
        for n in range(size)
        for repeat in range(1, repeats + 1)
    ]


def number(entry):
    return int(entry["case"][1:])


def wanted(space):
    return [entry for entry in space.queue() if entry["why"] == "audit"]


def audit(space, truth=None):
    """Answer what the audit asks for until it asks for no more, and return that."""
    read = []
    while entries := wanted(space):
        read += entries
        for entry in entries:
            review(space, entry, truth)
    return read


def standing(space, run="r"):
    result = report(space, run)
    return result["verdict"], result["settled"], result["provisional"]


def test_a_finished_queue_is_only_as_reviewed_until_an_audit_settles_it(space, load, rehear):
    load(cases(200, failing=4, repeats=3), SHARE)
    review_all(space)
    assert standing(space) == ("pass", False, False)
    checked = rehear("report", "--check")
    assert "PASS as reviewed, not settled" in checked.stdout and "final" not in checked.stdout
    assert "Not settled" in checked.stderr
    rehear("report", "--check", "--settled", code=3)
    cost = report(space)["to_settle"]

    assert f"at most {cost['at_most']}" in rehear("sample", "--settle").stdout
    assert standing(space) == ("pass", False, True)
    read = audit(space)
    assert cost["roughly"] / 1.5 < len(read) < cost["roughly"] * 1.5 < cost["at_most"]
    assert standing(space) == ("pass", True, False)
    (gate,) = report(space)["gates"]
    assert (gate["settled"], gate["estimate"], gate["high"]) == (True, None, 0.98)
    assert 0.9 <= gate["low"] < 0.91
    assert not rehear("report", "--check", "--settled").stderr
    assert "PASS, settled" in rehear("report", "--markdown").stdout


def test_hidden_fails_settle_a_fail_that_the_judge_called_a_pass(space, load, rehear):
    load(cases(300), SHARE)
    space.settle()
    read = audit(space, lambda entry: "fail" if number(entry) % 3 == 0 else None)
    result = report(space)
    assert (standing(space), len(read) < 100) == (("fail", True, False), True)
    assert result["cases"]["passed"] / 300 > 0.9 and result["counts"]["open"] > 0
    rehear("report", "--check", "--settled", code=1)


def test_a_few_fails_are_read_first_and_the_order_is_drawn_after_them(space, load):
    load(cases(100, failing=3), SHARE)
    space.settle()
    first = wanted(space)
    assert ({entry["case"] for entry in first}, report(space)["audit"]["started"]) == ({"c0", "c1", "c2"}, False)
    for entry in first:
        review(space, entry)
    assert report(space)["audit"] == {"started": True, "restarts": 0}
    assert min(map(number, wanted(space))) > 2


def test_thousands_of_fails_stay_queued_behind_the_audit(space, load, rehear):
    load(cases(3000, failing=1200), "gates: [{measure: pass_share, at_least: 0.4}]")
    space.settle()
    assert space.queue()[0]["why"] == "audit"
    assert len(audit(space)) < 100
    assert standing(space) == ("pass", True, False)
    assert Counter(entry["why"] for entry in space.queue())["fail"] > 1100
    rehear("report", "--check", "--settled")


def test_a_failed_repeat_comes_first_and_spares_the_others(space, load):
    lines = [
        trial(f"c{n}", "fail" if repeat == 3 else "pass", repeat=repeat) for n in range(150) for repeat in (1, 2, 3)
    ]
    load(lines, "gates: [{measure: pass_share, at_least: 0.5}]")
    space.settle()
    first, *others = wanted(space)[:3]
    assert (first["repeat"], [entry["case"] for entry in others]) == (3, [first["case"]] * 2)
    review(space, first)
    assert first["case"] not in {entry["case"] for entry in wanted(space)}


def test_critical_cases_are_read_in_full(space, load):
    load(cases(100, labels={"critical": True}), CRITICAL, size=99)
    review_all(space)
    # 99 clean ones of 100 would clear the sample's interval, which must not count here.
    assert (report(space)["gates"][0]["high"], standing(space)) == (0, ("pass", False, False))
    space.settle()
    assert len(audit(space, lambda _: "fail")) == 1
    assert standing(space) == ("fail", True, False)


def test_a_dispute_or_a_missing_repeat_says_what_blocks_it(space, load, rehear):
    load(cases(5, labels={"critical": True}), CRITICAL)
    space.settle()
    review(space, wanted(space)[0], lambda _: "unsure")
    audit(space)
    assert "No more reading can settle number of fails (critical): 1 dispute" in rehear("report").stdout

    load(cases(5, repeats=2, run="gap")[1:], "runs: gap\ngates: [{measure: pass_share, at_least: 1}]", name="g.jsonl")
    space.settle("gap")
    audit(space)
    assert standing(space, "gap") == ("undetermined", False, False)
    assert "c0: it has 1 of 2 repeats" in " ".join(rehear("report", "--run", "gap").stdout.split())


def test_changing_an_answer_from_before_the_start_reopens_the_gate(space, load):
    load(cases(100, failing=9), "gates: [{measure: pass_share, at_least: 0.92}]")
    space.settle()
    audit(space, lambda _: "pass")
    assert standing(space) == ("pass", True, False)
    for n in range(8):
        space.decide("r", f"c{n}", 1, "k0", "fail")
    assert standing(space)[1] is False
    audit(space)
    assert standing(space) == ("pass", True, False)
    space.decide("r", "c8", 1, "k0", "fail")
    assert standing(space) == ("fail", True, False)


def test_a_changed_run_starts_anew_and_a_restart_is_on_the_record(space, load, rehear):
    load(cases(200), SHARE)
    space.settle()
    order = wanted(space)
    space.settle()
    assert wanted(space) == order
    audit(space)
    load(cases(201), SHARE)
    assert (standing(space)[1], report(space)["audit"]["restarts"]) == (False, 0)
    assert {entry["case"] for entry in wanted(space)}.isdisjoint(entry["case"] for entry in order)
    rehear("sample", "--settle", "--redraw")
    assert "started again on the same run, 1 time" in rehear("report").stdout


def test_confidence_required_waits_for_the_audit(space, load, rehear):
    load(cases(200, repeats=3), f"{SHARE}\nconfidence: required")
    review_all(space)
    assert standing(space)[0] == "undetermined"
    space.settle()
    assert standing(space)[0] == "undetermined"
    assert len(audit(space)) < 150
    assert standing(space) == ("pass", True, False)


def test_a_sources_own_threshold_holds_in_an_audit(space, load):
    rule = {"threshold": 0.5, "members": [{"check": "a"}, {"check": "b"}]}
    grades = {"check": "a", "value": "fail"}, {"check": "b", "value": "pass"}
    load([trial(f"c{n}", *grades, rollup=rule) for n in range(20)], SHARE)
    space.settle()
    audit(space)
    assert standing(space) == ("pass", True, False)


def scored(run, values, judge="judge", **more):
    return [trial(f"c{n}", score("d", value, judge=judge), run=run, **more) for n, value in enumerate(values)]


def test_a_mean_and_a_drop_are_settled_by_transcripts_of_both_runs(space, load):
    policy = "baseline: old\ngates: [{measure: mean, at_least: 3.5}, {measure: drop, at_most: 0.5}]"
    load([*scored("old", [4] * 300), *scored("r", [4] * 300, repeat=2)], policy)
    space.settle()
    read = audit(space)
    earlier, later = ({entry["case"] for entry in read if entry["run"] == run} for run in ("old", "r"))
    assert earlier <= later and 10 < len(earlier) < 150
    assert standing(space) == ("pass", True, False)
    drop = report(space)["gates"][1]
    assert drop["low"] < 0 < drop["high"] <= 0.5


def test_the_same_transcript_in_both_runs_needs_no_reading(space, load):
    load(
        [*scored("old", [5] * 30, said="Same."), *scored("r", [1] * 30, said="Same.")],
        "baseline: old\ngates: [{measure: drop, at_most: 0.1}]",
    )
    space.settle()
    assert (wanted(space), standing(space)) == ([], ("pass", True, False))
    assert report(space)["gates"][0]["value"] == 0


@pytest.mark.parametrize("lacking", ["old", "r"])
@pytest.mark.parametrize(("limit", "outcome"), [(0.6, ("pass", True)), (0.01, ("undetermined", False))])
def test_a_missing_repeat_of_a_drop_counts_as_its_worst(space, load, lacking, limit, outcome):
    lines = [line for run in ("old", "r") for repeat in (1, 2) for line in scored(run, [4] * 50, repeat=repeat)]
    lines.remove(next(line for line in lines if line["run"] == lacking))
    load(lines, f"baseline: old\nrepeats: 2\ngates: [{{measure: drop, at_most: {limit / 2}}}]")
    space.settle()
    audit(space)
    assert standing(space)[:2] == outcome


def test_a_case_that_the_run_lacks_does_not_keep_its_drop_from_being_settled(space, load):
    policy = "baseline: old\ngates: [{measure: drop, at_most: 0.5}]"
    assert load([*scored("old", [4] * 200), *scored("r", [4] * 199)], policy)["verdict"] == "undetermined"
    space.settle()
    assert len(audit(space)) < 200 and standing(space) == ("pass", True, False)


def test_an_audit_leaves_one_interval_for_the_cases_and_no_estimate_of_a_mean(space, load, rehear):
    load(scored("r", [4] * 300), "gates: [{measure: pass_share, at_least: 0.8}]")
    review(space, space.queue()[0])
    assert report(space)["dimensions"][0]["corrected"]["estimate"] == 4
    space.settle()
    audit(space)
    result = report(space)
    assert (result["cases"]["low"], result["cases"]["high"]) == (result["gates"][0]["low"], 1)
    assert result["dimensions"][0]["corrected"]["estimate"] is None and "corrected" not in rehear("report").stdout


def test_a_budget_can_settle_a_verdict_and_stay_provisional(space, load, rehear):
    load(cases(400, failing=100), "gates: [{measure: pass_share, at_least: 0.3}]", size=1)
    rehear("sample", "--budget", "60")
    review_all(space)
    assert standing(space) == ("pass", True, True)
    assert "is settled, but its review is provisional" in rehear("report", "--check", "--settled", code=3).stderr
    rehear("report", "--check", "--settled", "--accept-provisional")
    assert "From now on only the audit can" in rehear("sample", "--settle").stderr
    assert "from the audit alone, and starts wide" in " ".join(rehear("report").stdout.split())


def test_a_drop_between_judges_is_undetermined_until_people_have_read_it_all(space, load):
    result = load(
        [*scored("old", [5] * 4, "owl"), *scored("r", [3] * 4, "yak")],
        "baseline: old\ngates: [{measure: drop, at_most: 0.1}]",
    )
    (gate,) = result["gates"]
    assert (gate["outcome"], gate["value"]) == ("undetermined", 2)
    assert "the judges differ (owl before, yak after)" in gate["reason"]
    review_all(space)
    assert standing(space) == ("fail", True, False)


@pytest.mark.parametrize(
    ("measure", "figure"), [("agreement", 0.7), ("kappa", 0.4), ("true_pass_rate", 0.75), ("true_fail_rate", 2 / 3)]
)
def test_a_gate_on_the_judge_goes_by_the_low_end(space, load, measure, figure):
    policy = f"gates: [{{measure: {measure}, at_least: {int(figure * 100)}%}}, {{measure: {measure}, at_least: 0.9}}]"
    assert [gate["outcome"] for gate in load(cases(100, failing=50), policy, size=5)["gates"]] == ["undetermined"] * 2

    def truth(entry):
        return "pass" if number(entry) < 10 else "fail" if number(entry) >= 80 else None

    review_all(space, truth)
    result = report(space)
    assert result["gates"][0]["outcome"] == "undetermined"
    assert result["gates"][0]["value"] == pytest.approx(result[measure]["low"])
    space.sample("100%")
    review_all(space, truth)
    holds, too_high = report(space)["gates"]
    assert (holds["outcome"], holds["value"], too_high["outcome"]) == ("pass", pytest.approx(figure), "fail")


def test_unattended_checks(load, rehear):
    load(cases(10, failing=5), SHARE)
    rehear("report", "--check", code=3)
    assert "only so far" in rehear("report", "--check", "--accept-provisional", code=1).stderr
    rehear("report", "--check", "--accept-provisional", "--settled", code=3)
    rehear("report", "--settled", code=2)
    load(cases(10), SHARE)
    rehear("report", "--check", "--accept-provisional")


def test_there_is_nothing_to_settle_without_gates(space, rehear, tmp_path):
    space.import_paths(write_lines(tmp_path / "r.jsonl", cases(3)))
    assert "without gates" in rehear("sample", "--settle", code=2).stderr
    assert space.store.ledger.entries == []


def test_an_audit_travels_by_export_and_in_a_published_result(space, load, rehear):
    load(cases(200, failing=4), SHARE)
    space.settle()
    for entry in wanted(space):
        review(space, entry)
    space.export("e.jsonl")
    with Workspace("other") as other:
        other.import_paths("runs.jsonl")
        other.merge("e.jsonl")
        assert wanted(other) == wanted(space) != []

    for is_settled, stamp in ((False, b">NOT SETTLED<"), (True, b">SETTLED<")):
        for options in ((), ("--no-transcripts",)):
            rehear("publish", "-o", "r.zip", *options)
            checked = rehear("verify", "r.zip", "--json").data
            assert (checked["result"]["settled"], checked["result"]["gates"]) == (is_settled, report(space)["gates"])
            with zipfile.ZipFile("r.zip") as result:
                assert stamp in result.read("index.html")
                assert json.loads(result.read("result.json"))["settled"] is is_settled
        audit(space)


@pytest.mark.parametrize("options", [{}, {"blind": True}, {"share": (1, 2)}])
def test_a_list_kept_through_an_audit_is_the_one_that_a_new_session_makes(space, load, options):
    load(cases(400, failing=120, repeats=2), "gates: [{measure: pass_share, at_least: 0.68}]", size=40)
    space.settle()

    def listed(session):
        return [(group.title, group.slots) for group in session.listing.groups]

    kept = Session(space.store, "me", **options)
    for _ in range(25):
        review(space, wanted(space)[0])
        kept.open_queue("r")
        assert listed(kept) == listed(Session(space.store, "me", **options))
        slots = [slot for _, group in listed(kept) for slot in group]
        assert sorted(slots) == slots_of(kept.listing.asked)
        assert all(slot in kept.listing.slots_at(kept.listing.place_of(slot)) for slot in slots)


def test_a_blind_audit_does_not_show_which_repeat_failed(space, load):
    lines = [trial(f"c{n}", "fail" if r == 2 else "pass", repeat=r) for n in range(150) for r in (1, 2)]
    load(lines, "gates: [{measure: pass_share, at_least: 0.1}]")
    space.settle()
    first_repeats = {}
    for blind in (False, True):
        listing = Session(space.store, "me", blind=blind).listing
        assert listing.groups[0].title == "To settle it"
        group = listing.groups[0]
        first_repeats[blind] = {listing.judged_run.place(group.slots_of_case(case)[0]).repeat for case in group.cases}
    assert first_repeats == {False: {2}, True: {1}}


def test_a_blind_first_reading_has_no_heading_of_its_own(space, load):
    load(cases(50, failing=20), SHARE, size=10)
    space.settle()
    (group,) = Session(space.store, "me", blind=True).listing.groups
    fails = [slot for slot in group.slots if has(space.store.judged_run("r").fails, slot)]
    assert (len(group.slots), len(fails)) == (30, 20) and fails != sorted(fails)
