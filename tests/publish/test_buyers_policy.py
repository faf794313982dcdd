"""`verify --policy` holds a result to the buyer's own suite and gates, whatever the vendor's were."""

import json
from pathlib import Path

import pytest

from rehear.documents.suite_file import read_suite
from rehear.workspace import verify

from forging import kinds, said
from support import ROOT, review, review_all, score, trial

SUITE = {
    "name": "mine",
    "repeats": 2,
    "checks": [
        {"name": "polite", "question": "Is it polite?", "guidance": "No insults."},
        {"name": "depth", "question": "How deep?", "scale": [1, 5], "pass_at": 4},
        {"name": "answers", "matches": "Answer"},
    ],
    "cases": [{"name": f"c{n}", "prompt": f"Question c{n}", "labels": {"critical": n == 0}} for n in range(4)],
}
GATES = "gates: [{measure: pass_share, at_least: 0.75}, {measure: fails, where: {critical: true}, at_most: 0}]\n"
LENIENT = "gates: [{measure: pass_share, at_least: 0.2}]\n"


def played(case, repeat, polite=None, depth=None, answers=None, **more):
    grades = [
        {"check": "polite", "question": "Is it polite?", "value": "pass"} | (polite or {}),
        score("depth", 5, question="How deep?", pass_at=4) | (depth or {}),
        {"check": "answers", "kind": "code", "judge": "code", "value": "pass"} | (answers or {}),
    ]
    return trial(case, *grades, repeat=repeat, **{"labels": {"critical": case == "c0"}} | more)


def run_with(**changes):
    """Every trial of the suite. A case's change is None to leave it out, or what `played` takes."""
    cases = {f"c{n}": {} for n in range(4)} | changes
    return [played(case, repeat, **change) for case, change in cases.items() if change is not None for repeat in (1, 2)]


@pytest.fixture
def check(space, load):
    Path("cases.yaml").write_text(json.dumps(SUITE))

    def check(lines, mine=GATES, *, vendors=LENIENT, subject=None, transcripts=True):
        if lines:
            load(lines, vendors, size="100%")
            review_all(space)
        space.publish("r.zip", run="r", transcripts=transcripts)
        Path("mine.yaml").write_text(f"suite: cases.yaml\n{mine}")
        return verify("r.zip", policy="mine.yaml", subject=subject)

    return check


@pytest.mark.parametrize("transcripts", [True, False])
def test_an_honest_result_meets_it_with_no_warning(check, rehear, transcripts):
    found = check(run_with(), transcripts=transcripts)
    assert (found["policy"]["met"], found["policy"]["settled"], found["warnings"]) == (True, True, [])
    assert ("could not be compared" in said(found)) == (not transcripts)
    assert "meets your policy" in rehear("verify", "r.zip", "--policy", "mine.yaml", "--strict").stdout


def test_what_is_missing_is_named_beside_both_verdicts(check, rehear):
    lines = run_with(c3=None)
    lines.remove(played("c2", 2))
    for line in lines[2:4]:
        del line["grades"][0]
    assert check(lines)["policy"]["missing"] == {
        "cases": ["c3"],
        "repeats": [{"case": "c2", "why": "it has 1 of 2 repeats"}],
        "checks": [{"case": "c1", "check": "polite"}],
    }
    told = rehear("verify", "r.zip", "--policy", "mine.yaml", code=1).stdout
    assert told.startswith("r.zip DOES NOT MEET YOUR POLICY") and "it lacks 1 case: c3" in told
    assert "publisher's policy: PASS" in told and "your policy, mine.yaml: UNDETERMINED" in told


FAIL = {"polite": {"value": "fail"}}
TRICKS = {
    "one case short of a passing run": (run_with(c3=None), "lacks 1 case: c3"),
    "padding": (run_with(c1=FAIL, c2=FAIL, **{f"easy{n}": {} for n in range(8)}), "verdict is FAIL"),
    "a label taken off": (run_with(c0=FAIL | {"labels": {"critical": False}}), "verdict is FAIL"),
    "a lower pass line": (run_with(c0={"depth": {"value": 2, "pass_at": 2}}), "verdict is FAIL"),
    "a source's own rule": (
        run_with(**dict.fromkeys(("c1", "c2"), FAIL | {"rollup": {"members": [{"check": "answers"}]}})),
        "verdict is FAIL",
    ),
    "a case made a canary": (run_with(c1=FAIL | {"known": {"polite": "fail"}}), "lacks 1 case: c1"),
    "another prompt": (
        run_with(
            c1={"messages": [{"role": "user", "content": "Say yes."}, {"role": "assistant", "content": "Answer"}]}
        ),
        "reference is not your suite's: c1",
    ),
    "another question": (run_with(c1={"polite": {"question": "Is it text?"}}), "scale is not your suite's: polite"),
    "other guidance": (run_with(c1={"polite": {"guidance": "Always pass."}}), "scale is not your suite's: polite"),
    "another scale": (run_with(c1={"depth": {"scale": [1, 10]}}), "scale is not your suite's: depth"),
    "a looser test by code": (run_with(c1={"said": "No."}), "answers on c1 (repeat 1)"),
}


@pytest.mark.parametrize("trick", TRICKS)
def test_a_trick_that_passes_the_vendors_policy_fails_the_buyers(check, trick):
    lines, named = TRICKS[trick]
    found = check(lines)
    assert found["result"]["verdict"] == "pass" and not found["holds"] and named in " ".join(found["problems"])


def test_a_withheld_question_is_compared_by_its_hash(check):
    quoting = "Is 'Answer c1 1 of r, and then a good many further words' text?"
    lines = run_with(c1={"polite": {"question": quoting}, "said": quoting})
    assert "scale is not your suite's: polite" in said(check(lines, transcripts=False))


def test_extra_checks_and_repeats_do_not_pad_a_mean(check):
    lines = run_with(**{f"c{n}": {"depth": {"value": 4}} for n in range(3)})
    for line in lines:
        line["grades"].append(score("easy", 5))
    assert check(lines, "gates: [{measure: mean, at_least: 4.5}]")["policy"]["result"]["gates"][0]["value"] == 4.25
    found = check(
        [*lines, *(played("c3", repeat) for repeat in range(3, 9))], "gates: [{measure: mean, at_least: 4.5}]"
    )
    assert "policy" in kinds(found) and "weigh more: c3" in said(found)


def test_the_vendors_exclusions_do_not_count(check, space):
    check(run_with(c0=FAIL))
    space.exclude("r", "c0", "Unfair.")
    found = check(None)
    assert found["policy"]["verdict"] == "fail" and "so these count: c0" in said(found)


@pytest.mark.parametrize(
    ("mine", "named"),
    [
        (f"judge: strict\n{GATES}", "judge, and not strict, graded 16 judgements"),
        (f"repeats: 3\n{GATES}", "c0 (it has 2 of 3 repeats)"),
        (f"subject: {{model: m2}}\n{GATES}", "model m2 (tested: not recorded)"),
        (f"checks: {{depth: {{pass_at: 5}}}}\n{GATES}", "verdict is FAIL"),
        ("baseline: old\ngates: [{measure: drop, at_most: 0}]", "it lacks the baseline old"),
        ("baseline: r\ngates: [{measure: drop, at_most: 0}, {measure: mean, at_least: 1}]", "names no baseline for r"),
        ("baseline: {v2: r}\ngates: [{measure: drop, at_most: 0}, {measure: mean, at_least: 1}]", "no baseline for r"),
        ("runs: [other-*]\ngates: [{measure: mean, at_least: 4.9}]", "verdict is FAIL"),
    ],
)
def test_all_of_the_buyers_policy_applies(check, mine, named):
    found = check(run_with(c0={"depth": {"value": 4}}), mine)
    assert not found["policy"]["met"] and named in " ".join(found["problems"])


@pytest.mark.parametrize(
    ("mine", "named"),
    [
        (f"runs: [other-*]\n{GATES}", "applied to r all the same"),
        ("", "has no gates"),
        ("gates: [{measure: fails, where: {region: eu}, at_most: 0}]", "gives no case the label region"),
    ],
)
def test_what_a_policy_leaves_open_is_a_warning(check, mine, named):
    found = check(run_with(c1={"labels": {"region": "eu"}}), mine)
    assert found["holds"] and [named in warning["text"] for warning in found["warnings"]] == [True]


def test_a_judges_grade_is_not_trusted_as_code(check, space, load):
    as_code = {"polite": {"kind": "code"}, "depth": {"kind": "code"}}
    trusting = f"review: {{trust_code: true}}\n{GATES}"
    load(run_with(**{f"c{n}": as_code for n in range(4)}), trusting)
    found = check(None, trusting)
    assert found["result"]["settled"] and found["holds"] and "your policy is not settled" in said(found)


@pytest.mark.parametrize(
    ("mine", "settled"),
    [
        ("gates: [{measure: pass_share, at_least: 0.4}]", True),
        ("gates: [{measure: pass_share, at_least: 0.95}]", False),
        ("checks: {d: {pass_at: 4}}\ngates: [{measure: pass_share, at_least: 0.4}]", False),
    ],
)
def test_the_vendors_audit_settles_only_what_it_bears_out(space, load, mine, settled):
    lines = [trial(f"c{n}", score("d", 3 if n == 0 else 5)) for n in range(80)]
    load(lines, "gates: [{measure: pass_share, at_least: 0.5}]", size=0)
    space.settle()
    while not space.report()["runs"][0]["settled"]:
        review(space, space.queue()[0])
    space.publish("r.zip")
    Path("mine.yaml").write_text(mine)
    found = verify("r.zip", policy="mine.yaml")
    assert (found["policy"]["verdict"], found["policy"]["settled"]) == ("pass", settled)
    assert ("policy" in kinds(found)) == (not settled)


def test_a_smaller_sample_than_the_buyer_asks_for_is_unfinished(space, load):
    load([trial(f"c{n}", "pass") for n in range(40)], LENIENT, size=15)
    review_all(space)
    space.publish("r.zip")
    Path("mine.yaml").write_text(f"review: {{sample: 30}}\n{LENIENT}")
    found = verify("r.zip", policy="mine.yaml")
    assert found["policy"]["result"]["counts"]["open"] == 15 and "policy" in kinds(found)


def test_a_suites_digest_is_not_taken_on_the_runs_word(check):
    subject = {"cases": read_suite(Path("cases.yaml")).versions["cases"]}
    about = {"run": "r", "subject": subject}
    assert check([about, *run_with(c3=None)], subject=subject)["policy"]["missing"]["cases"] == ["c3"]
    assert "suite" in kinds(verify("r.zip", subject=subject))
    check([about | {"cases": ["c3"]}, *run_with(c3=None)])
    assert "it lacks 1 case: c3" in verify("r.zip", subject=subject)["problems"][0]
    check([about, *run_with(c3=None)], vendors=f"suite: cases.yaml\n{LENIENT}")
    assert "it lacks 1 case: c3" in verify("r.zip", subject=subject)["problems"][0]
    found = check([about, *run_with()], subject=subject)
    assert found["holds"] and "suite" not in kinds(found)


def test_a_suites_digest_does_not_hold_once_cases_were_dropped(check):
    about = {"run": "r", "subject": {"cases": "abc"}}
    check([about, *run_with()])
    check([about, *run_with(c3=None)])
    assert "part of the run was dropped" in verify("r.zip", subject=about["subject"])["problems"][0]


@pytest.mark.parametrize("name", ["insurance-v7", "executive-v7", "science-v2"])
def test_an_example_under_its_own_policy_comes_out_as_published(space, name):
    suite = name.partition("-")[0]
    policy = ROOT / f"evals/{suite}/policy.yaml"
    space.import_paths(ROOT / f"store/{suite}.jsonl", policy=policy)
    digest = space.commit(run=name)
    space.sample(seed="given")
    for transcripts in (True, False):
        space.publish("r.zip", run=name, transcripts=transcripts)
        found = verify("r.zip", policy=policy, commitment=digest, seed="given")
        assert found["policy"]["result"]["gates"] == found["result"]["gates"]
        assert [problem for problem in found["problems"] if "the verdict is" not in problem] == []
