"""A test that is ruled broken leaves every figure, in every run that has it, and comes back with an undo."""

import json
import zipfile
from pathlib import Path

import pytest

from rehear.model.errors import RehearError
from rehear.review.bitsets import slots_of
from rehear.workspace import Workspace
from rehear.workspace.operations import publishing, reporting
from rehear.workspace.operations.excluding import exclude, exclusions_in, include
from rehear.workspace.operations.verifying import verify

from support import review_all, score, trial, write_lines

ALL_PASS = "gates: [{measure: pass_share, at_least: 1}]"
DROP = "baseline: old\ngates: [{measure: drop, per: %s, at_most: 0.1}]"
WHY = "It cannot be met."


def rule(space, case, check="", run="r", reason=WHY):
    exclude(space.store, run, case, check, reason, "ana")


def report(space, run="r"):
    return space.report(run)["runs"][0]


def asked(case, value, opening, run="r", **more):
    line = trial(case, value, run=run, **more)
    line["messages"][0]["content"] = opening
    return line


def three_cases():
    return [trial("a", "pass", "pass"), trial("b", "fail", "pass"), trial("c", "pass", "pass")]


def test_an_excluded_case_is_scored_as_if_it_were_not_there(space, load, tmp_path):
    def lines(cases):
        return [
            trial(case, "fail" if case in "bd" else "pass", score("s", 1 + (ord(case) + n) % 5), None, repeat=n)
            for case in cases
            for n in (1, 2)
        ]

    policy = "gates: [{measure: pass_share, at_least: 0.2}, {measure: mean, at_least: 3}, {measure: fails, at_most: 9}]"
    load([*lines("abcde"), trial("b", repeat=3, error="crashed")], policy, size="100%")
    review_all(space)
    rule(space, "b")
    with Workspace(tmp_path / "other") as other:
        other.import_paths(write_lines(tmp_path / "other.jsonl", lines("acde")), policy=tmp_path / "policy.yaml")
        other.sample("100%", seed="test")
        review_all(other)
        expected = report(other)
    got = report(space)
    assert got["cases"].pop("excluded") == 1 + expected["cases"].pop("excluded")
    assert {key for key in got if got[key] != expected[key]} - {"sample"} == {"exclusions", "without_exclusions"}


def test_undo_restores_everything_and_no_slot_moves(space, load):
    load(three_cases(), ALL_PASS)
    review_all(space)
    before, slot = report(space), space.store.judged_run("r").find("c", 1, "k0")
    rule(space, "b")
    during, judged_run = report(space), space.store.judged_run("r")
    assert (during["verdict"], during["cases"]["total"], during["counts"]["confirmed"]) == ("pass", 2, 4)
    assert during["exclusions"] == [{"case": "b", "check": None, "reviewer": "ana", "reason": WHY}]
    assert during["without_exclusions"] == {key: before[key] for key in during["without_exclusions"]}
    assert judged_run.find("c", 1, "k0") == slot
    assert slots_of(judged_run.excluded) == judged_run.named("b", None)
    include(space.store, "r", "b", "", "ana")
    assert report(space) == before


def test_a_case_is_scored_on_its_other_checks_until_it_has_none(space, load):
    load(three_cases(), ALL_PASS)
    rule(space, "b", "k0")
    assert [report(space)["cases"][key] for key in ("total", "passed", "excluded")] == [3, 3, 0]
    assert [entry["check"] for entry in space.queue() if entry["case"] == "b"] == ["k1"]
    rule(space, "b", "k1")
    assert [report(space)["cases"][key] for key in ("total", "passed", "excluded")] == [2, 2, 1]


def test_a_fail_before_an_excluded_check_still_fails_its_own_case(space, load):
    load([trial("a", "fail", "pass", "pass"), trial("b", "pass", "pass", "pass")])
    rule(space, "a", "k1")
    assert report(space)["cases"]["failed_cases"] == ["a"]


@pytest.mark.parametrize(
    "rollup", [{"members": [{"check": "k0"}, {"check": "k1"}], "threshold": 0.9}, {"stated": False}]
)
def test_a_sources_rule_goes_by_the_remaining_checks(space, load, rollup):
    assert load([trial("a", "fail", "pass", rollup=rollup)])["cases"]["passed"] == 0
    rule(space, "a", "k0")
    assert report(space)["cases"]["passed"] == 1


def test_what_is_excluded_is_no_gap(space, load):
    load([{"run": "r", "cases": ["a", "b", "gone"]}, *three_cases(), trial("d", "pass")], ALL_PASS)
    load([{"run": "s", "cases": ["a", "b"]}, trial("a", "pass", run="s")], name="s.jsonl")
    assert report(space, "s")["verdict"] == "undetermined"
    rule(space, "b")
    rule(space, "gone")
    assert report(space)["verdict"] == report(space, "s")["verdict"] == "pass"


def test_a_required_check_that_is_excluded_is_no_gap(space, load):
    load([trial("a", "pass", "pass"), trial("b", "pass")], f"checks: {{k1: {{required: true}}}}\n{ALL_PASS}")
    assert report(space)["verdict"] == "undetermined"
    rule(space, "b", "k1")
    assert report(space)["verdict"] == "pass"


def test_excluding_all_that_a_gate_selects_passes_nothing(space, load):
    load([trial("a", "fail")], ALL_PASS)
    rule(space, "a")
    assert report(space)["verdict"] == "undetermined"
    assert "excluded" in report(space)["gates"][0]["reason"]


@pytest.mark.parametrize("check", ["", "k0"])
@pytest.mark.parametrize(
    ("reference", "later", "changed"),
    [
        ("R", {"opening": "Reworded"}, None),
        ("R", {"reference": "S"}, "reference"),
        ("R", {"reference": ""}, "reference"),
        ("", {"reference": "S"}, "reference"),
        ("R", {"value": {"check": "k0", "question": "Another?", "value": "fail"}}, "question"),
        ("", {}, None),
        ("", {"opening": "Reworded"}, "first user message"),
        ("R", {"reference": "", "error": "crashed", "grades": []}, None),
        ("R", {"grades": [{"check": "k0", "value": "fail"}, {"check": "new", "value": "pass"}]}, None),
    ],
)
def test_it_holds_in_a_later_run_until_the_test_changes(space, load, check, reference, later, changed):
    same = {"value": "fail", "opening": "Task", "reference": reference}
    load([asked("a", **same)])
    rule(space, "a", check)
    result = load([asked("a", run="later", **same | later)], name="later.jsonl")
    assert bool(result["exclusions"]) == (changed is None)
    assert [entry["changed"] for entry in result["lapsed_exclusions"]] == ([changed] if changed else [])
    assert any(f"no longer applies, as its {changed} has" in note for note in result["notes"]) == bool(changed)


def test_another_suite_is_not_reached_by_a_short_reference(space, load):
    def quiz(run, answers):
        return [asked(f"q{n}", "fail", f"{run} {n}", run, reference=answer) for n, answer in enumerate(answers)]

    load([*quiz("r", "ABCDABCD"), *quiz("reworded", "ABCDABCA"), *quiz("other", "ACBDDDAB")])
    rule(space, "q0")
    assert [len(exclusions_in(space.store, run)) for run in ("r", "reworded", "other")] == [1, 1, 0]


@pytest.mark.parametrize("per", ["check", "case"])
@pytest.mark.parametrize(("made_in", "references"), [("r", "RR"), ("r", "RS"), ("old", "RS")])
def test_a_drop_stays_paired_and_can_be_published(space, load, per, made_in, references):
    lines = [trial(case, score("s", 4), run=run) for run in ("old", "r") for case in "ab"]
    lines += [trial("x", score("s", 5), run="old", reference=references[0])]
    lines += [trial("x", score("s", 1), reference=references[1])]
    load(lines, DROP % per)
    rule(space, "x", run=made_in)
    result = report(space)
    assert (result["verdict"], result["without_exclusions"]["verdict"]) == ("pass", "fail")
    assert {gate["value"] for gate in result["gates"]} == {0}
    assert reporting.comparison(space.store, "old", "r").verdict.as_reviewed == (0, 0, 2, 0)
    for transcripts in (True, False):
        space.publish("r.zip", run="r", transcripts=transcripts)
        assert verify(Path("r.zip")).problems == []
        published = in_zip("result.json")
        for key in ("exclusions", "baseline_exclusions", "cases", "gates", "without_exclusions"):
            assert published[key] == result[key]


def test_an_exclusion_restarts_an_audit_and_so_does_its_undo(space, load):
    load([trial(f"c{n}", "pass") for n in range(30)], "gates: [{measure: pass_share, at_least: 0.5}]")
    rule(space, "c0")
    space.settle()
    assert report(space)["audit"] == {"started": True, "restarts": 0}
    rule(space, "c1")
    assert report(space)["audit"] == {"started": True, "restarts": 1}
    assert {"c0", "c1"}.isdisjoint(entry["case"] for entry in space.queue())
    include(space.store, "r", "c1", "", "ana")
    review_all(space)
    space.publish("r.zip", transcripts=False)
    assert verify(Path("r.zip")).problems == []
    assert in_zip("result.json")["audit"]["restarts"] == 2 and in_zip("result.json")["settled"]


def in_zip(name):
    with zipfile.ZipFile("r.zip") as result:
        return json.loads(result.read(name))


def test_a_published_result_withholds_a_reason_that_quotes_a_transcript(space, load):
    secret = "the invented customer lives on Quince Lane"
    load([trial("a", "pass"), trial("b", "fail", said=secret, reference="B")])
    rule(space, "b", reason=f"It says {secret}.")
    (reference,) = exclusions_in(space.store, "r")[0].test.references
    space.publish("r.zip", transcripts=False)
    assert verify(Path("r.zip")).problems == []
    assert in_zip("result.json")["cases"]["excluded"] == 1
    with zipfile.ZipFile("r.zip") as result:
        texts = b"".join(map(result.read, result.namelist())).decode()
    assert "Quince" not in texts and reference not in texts and "With the excluded tests counted" in texts


def test_an_older_format_cannot_hide_an_exclusion(space, load, monkeypatch):
    load(three_cases())
    rule(space, "b")
    monkeypatch.setattr(publishing, "VERSION", 2)
    with pytest.raises(RehearError, match="holds an exclusion"):
        space.publish("r.zip")


def test_a_sources_total_is_recounted_with_every_test(space, load):
    load([{"run": "r", "figures": [{"name": "passes", "measure": "passes", "value": "5"}]}, *three_cases()])
    rule(space, "b")
    assert report(space)["source_figures"][0]["agrees"]


def test_export_and_merge_carry_an_exclusion_and_its_undo(space, load, tmp_path):
    load(three_cases())
    rule(space, "b")
    with Workspace(tmp_path / "other") as other:
        other.import_paths(tmp_path / "runs.jsonl")
        space.export("one.jsonl")
        other.merge("one.jsonl")
        assert report(other)["cases"]["excluded"] == 1
        include(other.store, "r", "b", "", "bo")
        other.export("two.jsonl")
    space.merge("two.jsonl")
    assert report(space)["exclusions"] == []


@pytest.mark.parametrize(
    ("case", "check", "reason", "message"),
    [
        ("z", "", WHY, "has no case"),
        ("a", "k9", WHY, "has no check"),
        ("a", "", " ", "Give a reason"),
        ("b", "k0", WHY, "excluded already"),
        ("canary", "", WHY, "is a canary"),
    ],
)
def test_bad_input_changes_nothing(space, load, case, check, reason, message):
    load([*three_cases(), trial("canary", "fail", known={"k0": "fail"})])
    rule(space, "b")
    entries = len(space.store.ledger.entries)
    with pytest.raises(RehearError, match=message):
        rule(space, case, check, reason=reason)
    with pytest.raises(RehearError, match="no exclusion"):
        include(space.store, "r", case, check, "ana")
    assert len(space.store.ledger.entries) == entries


@pytest.mark.parametrize("options", [(), ("--explain",), ("--markdown",)])
def test_every_report_gives_both_results(space, load, rehear, options):
    load(three_cases(), ALL_PASS)
    rule(space, "b", reason="Says [red]so[/red]")
    text = " ".join(rehear("report", *options).stdout.replace("\\", "").split())
    assert text.count("Without the exclusions, 2 of 3 cases pass and the verdict is FAIL.") == 1
    assert text.count("Says [red]so[/red]") == text.count("With and without the exclusions") == 1
