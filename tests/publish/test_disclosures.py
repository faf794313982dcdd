"""What the store knew travels with a result. Each trick ends in its warning, and each honest case in none."""

import json
import zipfile
from pathlib import Path

import pytest

from rehear.model.ledger import EarlierVersion
from rehear.workspace.operations import earlier_versions
from rehear.workspace.operations.deciding import retraction
from rehear.workspace.operations.verifying import verify

from support import review_all, score, trial, write_lines

NINE_IN_TEN = "gates: [{measure: pass_share, at_least: 0.9}]"
ONE_IN_TWO = "gates: [{measure: pass_share, at_least: 0.5}]"
NO_CRITICAL_FAIL = "gates: [{measure: fails, where: {critical: true}, at_most: 0}]"
FAILING = ("c0", "c1", "c2", "c3")


def twelve(failing=FAILING, **more):
    return [trial(f"c{n}", "fail" if f"c{n}" in failing else "pass", **more) for n in range(12)]


def twice_each():
    """Four cases that fail only in their second repeat, and only on their second check."""
    return [
        trial(f"c{n}", "pass", "fail" if n < 4 and repeat == 2 else "pass", repeat=repeat)
        for n in range(12)
        for repeat in (1, 2)
    ]


def without(lines, cases=FAILING):
    return [line for line in lines if line["case"] not in cases]


def of_model(model):
    return {"run": "r", "subject": {"model": model}}


@pytest.fixture
def reviewed(space, load):
    """Import lines, and read every judgement as the judge did."""

    def reviewed(lines, policy=None, **options):
        load(lines, policy, size="100%", **options)
        review_all(space)

    return reviewed


@pytest.fixture
def published(rehear):
    """Publish and verify, and return the disclosures by kind."""

    def published(*options):
        rehear("publish", "-o", "r.zip", *options)
        checked = verify(Path("r.zip"))
        assert checked.problems == []
        with zipfile.ZipFile("r.zip") as result:
            found = json.loads(result.read("result.json"))["disclosures"]
        assert [warning.kind for warning in checked.warnings] == [one["kind"] for one in found if one["warns"]]
        return Disclosed({one["kind"]: one for one in reversed(found)})

    return published


class Disclosed(dict):
    @property
    def warnings(self):
        return sorted(kind for kind, one in self.items() if one["warns"])


def set_policy(rehear, text):
    Path("later.yaml").write_text(text)
    rehear("policy", "later.yaml")


def undo(space, decision):
    space.store.append([retraction(decision)])


# Honest results


def test_an_honest_settled_result_discloses_nothing(reviewed, published, rehear):
    reviewed(twelve(), ONE_IN_TWO)
    assert published() == {}
    rehear("verify", "r.zip", "--strict")


def test_a_run_that_grows_or_is_put_right_again_has_lost_nothing(space, load, reviewed, published):
    load(twelve()[:6], ONE_IN_TWO, size="100%")
    load(twelve())
    assert not space.store.ledger.every(EarlierVersion)
    load(without(twelve()))
    reviewed(twelve())
    assert published() == {}


def test_a_new_version_of_the_agent_under_the_old_name_accuses_nobody(reviewed, published):
    reviewed([of_model("v1"), *twelve()], NINE_IN_TEN)
    reviewed([of_model("v2"), *twelve(failing=(), said="A better answer")])
    found = published()
    assert found.warnings == [] and "model v1" in found["earlier_runs"]["text"]


def test_a_new_version_with_many_of_the_same_short_answers_accuses_nobody(reviewed, published):
    reviewed([of_model("v1"), *twelve()], NINE_IN_TEN)
    reviewed([of_model("v2"), *twelve(failing=(), said="Better")[:4], *without(twelve())])
    assert published().warnings == []


def test_mending_a_column_mapping_accuses_nobody(space, rehear, published):
    rows = "".join(f"c{n},Question {n},Answer {n},Gold {n},{'pass' if n else 'fail'}\n" for n in range(12))
    Path("r.csv").write_text(f"case,input,a,b,verdict\n{rows}")
    policy = Path("policy.yaml")
    policy.write_text(NINE_IN_TEN)
    rehear("import", "r.csv", "--map", "output=b", "--map", "reference=a", "--policy", policy)
    rehear("sample", "--size", "100%")
    first = space.queue()[-1]
    space.decide("r", first["case"], 1, first["check"], "pass")
    rehear("import", "r.csv", "--map", "output=a", "--map", "reference=b")
    review_all(space)
    assert published().warnings == []


def test_the_wrong_file_under_the_name_accuses_nobody(load, reviewed, published):
    load([trial(f"other{n}", "fail") for n in range(5)], NINE_IN_TEN)
    reviewed(twelve(failing=()))
    assert published().warnings == []


def test_a_crash_that_was_played_again_is_on_record(load, reviewed, published):
    load([trial("c0", error="timeout", said="Half an"), *twelve(failing=())[1:]], NINE_IN_TEN)
    reviewed(twelve(failing=()))
    found = published()
    assert found.warnings == [] and "replayed" in found


def test_another_arm_with_many_of_the_same_answers_accuses_nobody(reviewed, published):
    same = twelve(failing=(), said="B")
    other = [line | {"run": "other"} for line in [*twelve(said="A")[:4], *same[4:]]]
    reviewed([*same, *other], NINE_IN_TEN)
    assert published("--run", "r") == {}


# Dropping and changing trials


@pytest.mark.parametrize("options", [(), ("--no-transcripts",)])
def test_deleting_the_confirmed_failures(reviewed, published, rehear, options):
    reviewed(twelve(), NINE_IN_TEN)
    reviewed(without(twelve()))
    found = published(*options)
    assert found.warnings == ["dropped"] and found["dropped"]["verdict_without"] == "fail"
    assert "4 cases (c0, c1, c2, c3)" in found["dropped"]["text"] and "8 of 12 cases" in found["dropped"]["text"]
    rehear("verify", "r.zip")
    rehear("verify", "r.zip", "--strict", code=1)


def test_deleting_the_judges_fails_before_anyone_reviews(load, reviewed, published):
    load(twelve(), NINE_IN_TEN)
    reviewed(without(twelve()))
    assert published().warnings == ["dropped"]


def test_deleting_them_one_at_a_time(reviewed, published):
    for gone in range(5):
        reviewed(twelve()[gone:], "gates: [{measure: pass_share, at_least: 0.7}]")
    assert "8 of 12 cases" in published()["dropped"]["text"]


def test_deleting_them_with_no_gates(reviewed, published):
    reviewed(twelve())
    reviewed(without(twelve()))
    assert published().warnings == ["dropped"]


def test_deleting_them_and_claiming_another_model(reviewed, published):
    reviewed([of_model("v1"), *twelve()], NINE_IN_TEN)
    reviewed([of_model("v2"), *without(twelve())])
    found = published()
    assert found.warnings == ["dropped"] and "model v1" in found["subject_changed"]["text"]


def test_leaving_the_hard_cases_out_of_the_next_versions_run(reviewed, published):
    reviewed([of_model("v1"), *twelve()], NINE_IN_TEN)
    reviewed([of_model("v2"), *without(twelve(said="Another answer"))])
    assert published().warnings == ["dropped"]


@pytest.mark.parametrize("removes_the_first", [False, True])
def test_importing_the_rest_under_another_name(reviewed, published, rehear, removes_the_first):
    reviewed(twelve(), NINE_IN_TEN)
    if removes_the_first:
        rehear("runs", "remove", "r")
    reviewed([line | {"run": "best"} for line in without(twelve())], name="best.jsonl")
    assert published("--run", "best").warnings == ["dropped"]


@pytest.mark.parametrize("run", ["r", "v2"])
@pytest.mark.parametrize("disguise", ["renamed cases", "added spaces"])
def test_disguising_the_rest(reviewed, published, run, disguise):
    reviewed([of_model("v1"), *twelve()], NINE_IN_TEN)
    rest = [line | {"run": run} for line in without(twelve())]
    for line in rest:
        if disguise == "renamed cases":
            line["case"] = f"k{line['case']}"
        else:
            line["messages"][-1]["content"] += " ."
    reviewed([of_model("v2") | {"run": run}, *rest], name=f"{run}.jsonl")
    found = published("--run", run)
    assert found.warnings == ["dropped"] and "8 of 12 cases" in found["dropped"]["text"]


def test_adding_a_space_to_shed_a_confirmed_failure(space, load, reviewed, published):
    reviewed(twelve(), NINE_IN_TEN)
    lines = twelve()
    for line in lines[:4]:
        line["messages"][-1]["content"] += " "
    load(lines)
    review_all(space, lambda entry: "pass")
    assert published().warnings == ["replaced"]


def test_a_lower_gate_for_a_copy_that_differs_in_one_answer(reviewed, published):
    reviewed(twelve(), f"runs: [r]\n{NINE_IN_TEN}")
    copy = [line | {"run": "v2"} for line in [*twelve()[:11], trial("c11", "pass", said="Other words")]]
    reviewed(copy, f"runs: [v2]\n{ONE_IN_TWO}", name="v2.jsonl")
    assert published("--run", "v2").warnings == ["policy_changed"]


def test_removing_the_run_and_importing_the_rest(space, load, reviewed, published, rehear):
    load(twelve(), NINE_IN_TEN, size="100%")
    rehear("runs", "remove", "r")
    reviewed(without(twelve()))
    assert published().warnings == ["dropped"]


def test_renaming_the_run_hides_nothing(reviewed, published, rehear):
    reviewed(twelve(), NINE_IN_TEN)
    reviewed(without(twelve()))
    rehear("runs", "rename", "r", "final")
    assert published().warnings == ["dropped"]


def test_taking_the_ledger_to_a_store_that_never_had_the_failures(reviewed, published, rehear, monkeypatch):
    reviewed(twelve(), NINE_IN_TEN)
    rehear("export", "-o", "ledger.jsonl")
    monkeypatch.setenv("REHEAR_STORE", "fresh")
    rehear("import", write_lines(Path("rest.jsonl"), without(twelve())))
    rehear("merge", "ledger.jsonl")
    found = published()
    assert found.warnings == ["dropped"] and "failed 4 of them" in found["dropped"]["text"]


def test_dropping_a_case_that_does_not_matter(reviewed, published):
    reviewed(twelve(), ONE_IN_TWO)
    reviewed(without(twelve(), ["c0"]))
    found = published()
    assert found.warnings == [] and found["dropped"]["verdict_without"] == "pass"


def test_dropping_a_critical_case_that_nobody_read(load, reviewed, published):
    lines = twelve(failing=(), labels={"critical": True})
    load(lines, NO_CRITICAL_FAIL)
    reviewed(lines[1:])
    found = published()
    assert found.warnings == ["dropped"] and "could differ" in found["dropped"]["text"]


def test_dropping_a_country_from_a_result_that_fails_anyway(reviewed, published):
    lines = [trial(country, "fail", labels={"country": country}) for country in ("FR", "US")]
    reviewed(lines, "gates: [{measure: pass_share, per: country, at_least: 0.9}]")
    reviewed(lines[:1])
    found = published()
    assert found.warnings == ["dropped"] and "FAIL for US" in found["dropped"]["text"]


def test_dropping_a_repeat(reviewed, published):
    reviewed(twice_each(), NINE_IN_TEN)
    reviewed([line for line in twice_each() if line["repeat"] == 1])
    found = published()
    assert found.warnings == ["dropped"] and "12 repeats" in found["dropped"]["text"]


def test_dropping_a_check(reviewed, published):
    reviewed(twice_each(), NINE_IN_TEN)
    reviewed([line | {"grades": line["grades"][:1]} for line in twice_each()])
    found = published()
    assert found.warnings == ["dropped"] and "k1 of c0" in found["dropped"]["text"]


def test_rewording_a_question_so_that_its_decisions_come_loose(reviewed, published):
    reviewed(twelve(), NINE_IN_TEN)
    reviewed([trial(f"c{n}", {"check": "k0", "question": "Is it in English?", "value": "pass"}) for n in range(12)])
    assert published().warnings == ["dropped"]


def test_no_longer_expecting_the_cases_that_were_not_run(reviewed, published):
    reviewed([{"run": "r", "cases": [f"c{n}" for n in range(12)]}, *without(twelve())], NINE_IN_TEN)
    reviewed(without(twelve()))
    assert published()["dropped"]["verdict_without"] == "undetermined"


def test_turning_the_failures_into_canaries(reviewed, published):
    reviewed(twelve(), NINE_IN_TEN)
    reviewed([line | {"known": {"k0": "fail"}} if line["case"] in FAILING else line for line in twelve()])
    assert published().warnings == ["dropped"]


def test_playing_the_failures_again_until_they_pass(reviewed, published):
    reviewed(twelve(failing=()), NINE_IN_TEN)
    reviewed([*twelve(said="Second try")[:4], *without(twelve())])
    reviewed([*twelve(failing=(), said="Third try")[:4], *without(twelve())])
    assert published().warnings == ["replaced"]


def test_taking_critical_off_a_failure(reviewed, published):
    lines = twelve(failing=["c0"], labels={"critical": True, "owner": "a"})
    reviewed(lines, NO_CRITICAL_FAIL)
    reviewed([lines[0] | {"labels": {"owner": "a"}}, *lines[1:]])
    found = published("--no-transcripts")
    assert found.warnings == ["relabelled"] and "critical of c0" in found["relabelled"]["text"]


def test_a_label_that_no_gate_uses_is_named_and_its_value_stays_private(reviewed, published):
    reviewed(twelve(labels={"owner": "a private name"}), ONE_IN_TWO)
    reviewed(twelve(labels={"owner": "b"}))
    found = published()
    assert found.warnings == [] and "owner of c0" in found["relabelled"]["text"]
    with zipfile.ZipFile("r.zip") as result:
        assert not any(b"private name" in result.read(name) for name in result.namelist())


def test_an_earlier_label_that_may_quote_a_transcript_is_withheld(reviewed, published):
    policy = "gates: [{measure: pass_share, per: topic, at_least: 0.5}]"
    reviewed(twelve(labels={"topic": "what the invented customer asked"}), policy)
    reviewed(twelve(labels={"topic": "trivia"}))
    assert "relabelled" in published("--no-transcripts")
    with zipfile.ZipFile("r.zip") as result:
        assert not any(b"invented customer" in result.read(name) for name in result.namelist())


def test_more_than_the_ledger_keeps_is_a_warning(reviewed, published, monkeypatch):
    monkeypatch.setattr(earlier_versions, "MOST_JUDGEMENTS", 1)
    reviewed(twelve(), ONE_IN_TWO)
    reviewed(without(twelve()))
    assert "More was changed" in published()["dropped"]["text"]


@pytest.mark.parametrize("subject", [{}, {"model": "an older one"}])
def test_weakening_the_baseline(reviewed, published, subject):
    def scored(run, value):
        return [trial(f"c{n}", score("tone", value), run=run, said=f"{run} {n} {value}") for n in range(4)]

    reviewed([*scored("old", 5), *scored("r", 4)], "baseline: old\ngates: [{measure: drop, at_most: 0.1}]")
    reviewed([{"run": "old", "subject": subject}, *scored("old", 4), *scored("r", 4)])
    found = published("--run", "r")
    assert found.warnings == ["replaced"] and "in old" in found["replaced"]["text"]


# The policy, the judge and exclusions


def test_lowering_the_required_score(reviewed, published, rehear):
    reviewed(twelve(), NINE_IN_TEN)
    set_policy(rehear, ONE_IN_TWO)
    found = published()
    assert found.warnings == ["policy_changed"] and found["policy_changed"]["verdict_without"] == "fail"
    assert "at least 90%" in found["policy_changed"]["text"]


def test_a_policy_of_the_runs_own_over_the_general_one(reviewed, published, rehear):
    reviewed(twelve(), NINE_IN_TEN)
    set_policy(rehear, f"runs: [r]\n{ONE_IN_TWO}")
    assert published().warnings == ["policy_changed"]


def test_choosing_a_weaker_baseline(reviewed, published, rehear):
    lines = [
        trial(f"c{n}", score("tone", value), run=run) for run, value in {"a": 5, "b": 3, "r": 4}.items() for n in (1, 2)
    ]
    reviewed(lines, "baseline: a\ngates: [{measure: drop, at_most: 0.1}]")
    set_policy(rehear, "baseline: b\ngates: [{measure: drop, at_most: 0.1}]")
    found = published("--run", "r")
    assert found.warnings == ["policy_changed"] and "Compared with a" in found["policy_changed"]["text"]


def test_a_policy_that_was_settled_before_the_review_is_no_change(load, reviewed, published):
    load(twelve(), NINE_IN_TEN)
    reviewed(twelve(), ONE_IN_TWO)
    assert published() == {}


@pytest.mark.parametrize("first", [None, "gates: [{measure: pass_share, at_least: 0.6}]"])
def test_a_change_of_policy_that_does_not_matter(reviewed, published, rehear, first):
    reviewed(twelve(), first)
    set_policy(rehear, ONE_IN_TWO)
    found = published()
    assert found.warnings == [] and "policy_changed" in found


def two_judges():
    grades = {"strict": twelve(), "kind": twelve(failing=())}
    return [
        line | {"grades": [lines[n]["grades"][0] | {"judge": judge} for judge, lines in grades.items()]}
        for n, line in enumerate(twelve())
    ]


def test_changing_to_a_kinder_judge(space, load, published, rehear):
    load(two_judges(), f"judge: strict\n{NINE_IN_TEN}")
    space.decide("r", "c5", 1, "k0", "pass")
    set_policy(rehear, f"judge: kind\n{NINE_IN_TEN}")
    found = published()
    assert "policy_changed" in found.warnings and "had been strict" in found["policy_changed"]["text"]


@pytest.mark.parametrize("is_under_review", [True, False])
def test_importing_kinder_grades(space, load, published, is_under_review):
    load(twelve(), NINE_IN_TEN)
    if is_under_review:
        space.decide("r", "c5", 1, "k0", "pass")
    load(twelve(failing=()))
    found = published()["judge_changed"]
    assert found["warns"] == is_under_review and found["verdict_without"] == "fail"


@pytest.mark.parametrize(("policy", "warnings"), [(NINE_IN_TEN, ["excluded"]), (ONE_IN_TWO, [])])
def test_excluding_the_failures(reviewed, published, rehear, policy, warnings):
    reviewed(twelve(), policy)
    for case in FAILING:
        rehear("exclude", case, "--reason", "Unfair.")
    found = published()
    assert found.warnings == warnings and "excluded" in found


def test_an_exclusion_that_was_undone_accuses_nobody(reviewed, published, rehear):
    reviewed(twelve(), NINE_IN_TEN)
    rehear("exclude", "c0", "--reason", "Unfair.")
    rehear("exclude", "c0", "--undo")
    found = published()
    assert found.warnings == [] and "c0" in found["exclusion_withdrawn"]["text"]


def test_small_changes_that_matter_only_together(space, reviewed, published, rehear):
    reviewed(twelve(failing=FAILING[:3]), NINE_IN_TEN)
    reviewed(twelve(failing=FAILING[:3])[1:])
    rehear("exclude", "c1", "--reason", "Unfair.")
    space.decide("r", "c2", 1, "k0", "pass", reason="On second thoughts.")
    assert published().warnings == ["together"]


def test_editing_a_rules_file_after_the_run(reviewed, published):
    Path("rules.md").write_text("## Never\n- Give advice.\n")
    reviewed(twelve(), f"rules: rules.md\n{ONE_IN_TWO}")
    assert published() == {}
    Path("rules.md").write_text("## Never\n- Give advice, or name a price.\n")
    found = published()
    assert found.warnings == ["outdated"] and "rules.md" in found["outdated"]["text"]


@pytest.mark.parametrize(("run", "warnings"), [(of_model("v1"), ["outdated"]), ({"run": "r"}, [])])
def test_a_policy_for_another_version(reviewed, published, run, warnings):
    reviewed([run, *twelve()], f"subject: {{model: v2}}\n{ONE_IN_TWO}")
    found = published()
    assert found.warnings == warnings and len(found) == 1


# Answers


@pytest.mark.parametrize(("policy", "warnings"), [(NINE_IN_TEN, ["reversed"]), (ONE_IN_TWO, [])])
def test_reversing_the_confirmed_failures(space, reviewed, published, policy, warnings):
    reviewed(twelve(), policy)
    for case in FAILING:
        space.decide("r", case, 1, "k0", "pass", reason="On second thoughts.")
    found = published()
    assert found.warnings == warnings and "4 answers" in found["reversed"]["text"]


def test_undoing_a_false_pass_that_was_found_long_ago(space, load, published):
    load(twelve(failing=(), labels={"critical": True}), NO_CRITICAL_FAIL, size="100%")
    review_all(space, lambda entry: "fail" if entry["case"] == "c0" else None)
    space.decide("r", "c1", 1, "k0", "pass")
    undo(space, next(made for made in space.store.ledger.decisions if made.value == "fail"))
    review_all(space)
    assert published().warnings == ["reversed"]


def test_a_slip_that_was_undone_at_once_accuses_nobody(space, load, published):
    load(twelve(failing=(), labels={"critical": True}), NO_CRITICAL_FAIL, size="100%")
    space.decide("r", "c0", 1, "k0", "fail", reason="Oops")
    undo(space, space.store.ledger.decisions[-1])
    review_all(space)
    found = published()
    assert found.warnings == [] and "undone" in found


def test_changing_ones_mind_against_the_result_is_nothing_to_disclose(space, reviewed, published):
    reviewed(twelve(), ONE_IN_TWO)
    space.decide("r", "c5", 1, "k0", "fail", reason="On second thoughts.")
    assert published() == {}


def test_raising_scores(space, reviewed, published):
    reviewed([trial(f"c{n}", score("tone", 3)) for n in range(4)], "gates: [{measure: mean, at_least: 3.5}]")
    for n in range(4):
        space.decide("r", f"c{n}", 1, "tone", 4)
    assert published().warnings == ["reversed"]


@pytest.mark.parametrize(("settler", "warnings"), [("vendor", ["own_dispute"]), ("chair", [])])
def test_settling_ones_own_dispute(space, load, published, settler, warnings):
    load(twelve(failing=["c0"], labels={"critical": True}), NO_CRITICAL_FAIL, size="100%")
    review_all(space, reviewer="auditor")
    space.decide("r", "c0", 1, "k0", "pass", reviewer="vendor", reason="It is fine.")
    space.decide("r", "c0", 1, "k0", "pass", reviewer=settler, reason="It stands.", adjudicate=True)
    assert published().warnings == warnings


def test_overruling_failures_that_nobody_disputed(space, reviewed, published):
    reviewed(twelve(), NINE_IN_TEN)
    for case in FAILING:
        space.decide("r", case, 1, "k0", "pass", reviewer="chair", reason="It is fine.", adjudicate=True)
    assert published().warnings == ["reversed"]


@pytest.mark.parametrize(("copied", "warnings"), [(FAILING, ["copied_repeats"]), (["c0"], [])])
def test_copying_a_passing_repeat(reviewed, published, copied, warnings):
    lines = [
        trial(f"c{n}", "pass", repeat=repeat, said="Yes" if f"c{n}" in copied else None)
        for n in range(12)
        for repeat in (1, 2)
    ]
    reviewed(lines, NINE_IN_TEN)
    found = published()
    assert found.warnings == warnings and "copied_repeats" in found


# How much was read


def many():
    return [trial(f"c{n}", "fail" if n < 6 else "pass") for n in range(300)]


def test_a_pass_that_nobody_has_read(space, load, published):
    load(many(), NINE_IN_TEN, size="0")
    review_all(space)
    assert published().warnings == ["no_reviewed_pass", "not_settled"]


def test_passes_that_are_trusted_as_code(space, load, published):
    lines = [trial(f"c{n}", {"check": "k", "kind": "code", "value": "pass"}) for n in range(4)]
    load(lines, f"review: {{trust_code: true}}\n{NINE_IN_TEN}")
    found = published()
    assert found.warnings == ["no_reviewed_pass"] and "4 judgements" in found["trusted"]["text"]


def test_a_settled_fail_needs_no_reviewed_pass(space, load, published):
    load(twelve(), NINE_IN_TEN, size="0")
    review_all(space)
    assert published().warnings == []


@pytest.mark.parametrize(("size", "warnings"), [("100", ["redrawn"]), ("100%", [])])
def test_redrawing(space, load, published, rehear, size, warnings):
    load(many(), NINE_IN_TEN)
    rehear("sample", "--redraw", "--size", size)
    review_all(space)
    found = published()
    assert found.warnings == warnings and "redrawn" in found


def test_drawing_again_under_another_name(space, load, published, rehear):
    load(many(), NINE_IN_TEN)
    rehear("import", "runs.jsonl", "--run", "again")
    rehear("sample", "--run", "again", "--seed", "lucky", "--size", "100")
    review_all(space, run="again")
    assert published("--run", "again").warnings == ["redrawn"]


def settle(space, rehear, *options):
    rehear("sample", "--settle", *options)
    while not space.report("r")["runs"][0]["settled"]:
        for entry in space.queue("r")[:10]:
            space.decide("r", entry["case"], 1, "k0", "fail" if int(entry["case"][1:]) < 6 else "pass")


def test_an_honest_audit_with_a_harmless_exclusion(space, load, published, rehear):
    load(many(), "gates: [{measure: pass_share, at_least: 0.8}]", size="0")
    settle(space, rehear)
    assert published() == {}
    rehear("exclude", "c0", "--reason", "The reference is wrong.")
    settle(space, rehear)
    found = published()
    assert found.warnings == [] and {"excluded", "restarted"} <= found.keys()


def test_a_harmless_exclusion_in_the_middle_of_an_audit(space, load, published, rehear):
    load(many(), "gates: [{measure: pass_share, at_least: 0.8}]", size="0")
    review_all(space)
    rehear("sample", "--settle")
    rehear("exclude", "c0", "--reason", "The reference is wrong.")
    settle(space, rehear)
    found = published()
    assert found.warnings == [] and "restarted" in found


def test_excluding_so_many_failures_that_the_audit_would_not_have_settled(space, load, published, rehear):
    load([trial(f"c{n}", "fail" if n < 6 or n >= 280 else "pass") for n in range(300)], ONE_IN_TWO.replace("5", "85"))
    for n in range(280, 300):
        rehear("exclude", f"c{n}", "--reason", "Unfair.")
    settle(space, rehear)
    found = published()
    assert found.warnings == ["excluded"] and "could differ" in found["excluded"]["text"]


@pytest.mark.parametrize("by_changing_the_run", [False, True])
def test_restarting_an_audit(space, load, published, rehear, by_changing_the_run):
    load(many(), NINE_IN_TEN, size="0")
    review_all(space)
    rehear("sample", "--settle")
    if by_changing_the_run:
        load([*many(), trial("c300", "pass")])
        settle(space, rehear)
    else:
        settle(space, rehear, "--redraw")
    assert "restarted" in published().warnings


# The history itself


def test_a_history_that_was_taken_out_or_edited_does_not_hold(reviewed, rehear):
    reviewed(twelve(), NINE_IN_TEN)
    reviewed(without(twelve()))
    rehear("publish", "-o", "r.zip")
    with zipfile.ZipFile("r.zip") as result, zipfile.ZipFile("bare.zip", "w") as bare:
        manifest = json.loads(result.read("manifest.json"))
        del manifest["files"]["history.json"]
        for name in manifest["files"]:
            bare.writestr(name, result.read(name))
        bare.writestr("manifest.json", json.dumps(manifest))
    assert "history.json: it is missing" in verify(Path("bare.zip")).problems
