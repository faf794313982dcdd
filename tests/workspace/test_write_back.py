import json

import pytest

from rehear.workspace.session.session import Session

from support import report, trial


@pytest.fixture
def reviewed(space, load):
    load([trial(case, "fail", said=f"\ud83d {case}") for case in "abc"])
    space.decide("r", "a", 1, "k0", "pass", reason="Fine")
    space.decide("r", "b", 1, "k0", "unsure")


def finals(path):
    return [
        (grade["value"], grade["final_verdict"], grade["final_reviewer"])
        for line in path.read_text().splitlines()
        for grade in json.loads(line)["grades"]
    ]


def test_in_place_keeps_a_backup_counts_disputes_and_follows_an_undo(space, reviewed, rehear, tmp_path):
    source = tmp_path / "runs.jsonl"
    original, before = source.read_bytes(), report(space)
    assert "with 1 changed value" in rehear("write-back", source, "--dry-run").stdout
    assert "1 disputed judgement" in rehear("write-back", source, "--in-place").stderr
    assert finals(source) == [("fail", "pass", "tester"), ("fail", "fail", ""), ("fail", "fail", "")]
    assert "nothing had to change" in rehear("write-back", source, "--in-place").stdout
    assert [path.read_bytes() for path in tmp_path.glob("*backup*")] == [original]
    space.import_paths(source)
    assert report(space) == before
    for _ in range(2):
        Session(space.store, "tester").undo()
    rehear("write-back", source, "--in-place")
    assert finals(source)[0] == ("fail", "fail", "")


def test_a_changed_source_is_refused_in_place_and_matched_by_content_in_a_copy(reviewed, rehear, tmp_path):
    source = tmp_path / "runs.jsonl"
    source.write_text(source.read_text().replace("Question a", "Another question"))
    assert "changed since it was imported" in rehear("write-back", source, "--in-place", code=2).stderr
    assert "1 more no longer match" in rehear("write-back", source, "-o", "copy.jsonl").stdout
    assert finals(tmp_path / "copy.jsonl")[0] == ("fail", "fail", "")


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["-o", "runs.jsonl"], "--in-place"),
        (["-o", "."], "--in-place"),
        ([], "-o COPY"),
        (["-o", "no/such/x.jsonl"], "cannot be written"),
    ],
)
def test_bad_targets(reviewed, rehear, arguments, complaint):
    assert complaint in rehear("write-back", "runs.jsonl", *arguments, code=2).stderr


@pytest.mark.parametrize("command", [["export"], ["publish", "--run", "r"], ["write-back", "runs.jsonl"]])
@pytest.mark.parametrize("target", [".rehear/ledger.db", ".rehear/runs.db", "other.jsonl"])
def test_no_output_overwrites_the_store_or_a_source(space, reviewed, load, rehear, tmp_path, command, target):
    load([trial("a", "pass", run="other")], name="other.jsonl")
    before = (tmp_path / target).read_bytes()
    assert "choose another name" in rehear(*command, "-o", target, code=2).stderr
    assert (tmp_path / target).read_bytes() == before


def test_a_file_read_as_two_runs_names_the_one_left_out(space, rehear, tmp_path):
    (tmp_path / "two.csv").write_text(
        "id,input,output_a,output_b,a_score,b_score\nx,Hi,One,Two,1,2\ny,Ho,Un,Deux,5,4\n"
    )
    for arm in "ab":
        space.import_paths("two.csv", run=arm, mapping={"output": f"output_{arm}", "verdict": f"{arm}_score"})
        space.decide(arm, "x", 1, arm, 5, reason=f"Arm {arm} is fine")
    assert "with --run a" in rehear("write-back", "two.csv", "-o", "b.csv").stderr
    assert "with --run b" in rehear("write-back", "two.csv", "-o", "a.csv", "--run", "a").stderr
    assert all(f"Arm {arm} is fine" in (tmp_path / f"{arm}.csv").read_text() for arm in "ab")
