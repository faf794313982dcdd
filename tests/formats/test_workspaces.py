"""Agent Skills workspaces, promptfoo version 2 and DeepEval, on invented files."""

import json

import pytest

from support import counts, report

ROWS = [
    {"text": "Names the price.", "passed": True, "evidence": "It does."},
    {"text": "No advice.", "passed": False, "evidence": "It advises."},
]


def write_file(path, data):
    """Write text as it is, and anything else as JSON."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(data if isinstance(data, str) else json.dumps(data))


def read_json(path):
    return json.loads(path.read_text())


@pytest.mark.parametrize(
    ("grading", "output", "run", "case", "repeat"),
    [
        ("iteration-1/eval-1/with_skill/grading.json", "outputs/response.md", "iteration-1/with_skill", "eval-1", 1),
        ("iteration-1/sale/with_skill/run-2/grading.json", "outputs/response.md", "iteration-1/with_skill", "sale", 2),
        ("iteration-1/without_skill/eval-1/grading.json", "transcript.md", "iteration-1/without_skill", "eval-1", 1),
        ("abc123/eval-1/grading.json", "outputs/answer.txt", "abc123", "eval-1", 1),
        ("abc123/eval-1/haiku/grading.json", "outputs/answer.txt", "abc123/haiku", "eval-1", 1),
        ("iteration-2/with_skill/eval-1-grading.json", "eval-1-output.md", "iteration-2/with_skill", "eval-1", 1),
        (
            "iteration-2/eval-1-with_skill-grading.json",
            "eval-1-with_skill-output.md",
            "iteration-2/with_skill",
            "eval-1",
            1,
        ),
    ],
)
def test_layouts(space, tmp_path, grading, output, run, case, repeat):
    write_file(tmp_path / "ws" / grading, {"expectations": ROWS})
    write_file((tmp_path / "ws" / grading).parent / output, "Take Beta.")
    suite_case = {
        "id": 1,
        "name": "sale",
        "prompt": "Which?",
        "expected_output": "Facts.",
        "country": "FR",
        "rules": ["AIP 9.2"],
    }
    write_file(tmp_path / "ws/evals.json", {"evals": [suite_case]})
    assert space.import_paths("ws") == [run]
    trial = space.trial(run, case, repeat)
    assert [message.content for message in trial.messages] == ["Which?", "Take Beta."]
    assert trial.reference == "Facts."
    assert trial.labels == {"country": ("FR",), "rules": ("AIP 9.2",)}


def test_spellings_and_a_file_that_cannot_be_read(space, tmp_path, rehear):
    shapes = [
        {"claims": [{"claim": "x", "verified": True}], "grades": [{"expectation": "A", "pass": True, "reason": "r"}]},
        {"evaluations": [{"assertion": "A", "result": "FAIL"}, {"assertion": "B", "passed": None}]},
        [{"description": "A", "verdict": "passed"}],
        {"assertions": {"a": {"passed": False}}},
        '{"expectations": [',
    ]
    for number, shape in enumerate(shapes):
        write_file(tmp_path / f"ws/eval-{number}/grading.json", shape)
    (tmp_path / "ws/eval-0/outputs").mkdir()
    write_file(tmp_path / "secret.txt", "private")
    (tmp_path / "ws/eval-0/outputs/leak.txt").symlink_to(tmp_path / "secret.txt")
    stderr = rehear("import", "ws").stderr
    assert "Could not read eval-4/grading.json" in stderr
    assert "leads out of the folder" in stderr
    assert counts(space.report()) == (5, 2, 2, 1)
    assert space.trial("ws", "eval-0").files == {}
    assert "eval-4" in report(space, "ws")["cases"]["undetermined_cases"]


def test_writing_a_workspace_in_place(space, tmp_path):
    iteration = tmp_path / "ws/iteration-1"
    for arm in ("with_skill", "without_skill"):
        write_file(
            iteration / f"eval-1/{arm}/grading.json",
            {"expectations": ROWS, "summary": {"passed": 1, "failed": 1, "total": 2, "pass_rate": 0.5}},
        )
        write_file(iteration / f"eval-1/{arm}/outputs/response.md", arm)
    arms = {arm: {"pass_rate": {"mean": 0.5, "stddev": 0}} for arm in ("with_skill", "without_skill")}
    runs = [{"eval_id": 1, "configuration": "with_skill", "result": {"passed": 1, "pass_rate": 0.5}}]
    write_file(iteration / "benchmark.json", {"run_summary": arms | {"delta": {"pass_rate": "+0.00"}}, "runs": runs})
    write_file(iteration / "feedback.json", {"reviews": [{"run_id": "eval-1-with_skill", "feedback": "Mine."}]})
    space.import_paths("ws")
    space.decide("iteration-1/with_skill", "eval-1", 1, "No advice.", "pass", reason="Only facts")
    space.write_back("ws", in_place=True)

    grading = read_json(iteration / "eval-1/with_skill/grading.json")
    assert grading["summary"] == {"passed": 2, "failed": 0, "total": 2, "pass_rate": 1}
    overturned = grading["expectations"][1]
    assert overturned["passed"] is True
    assert overturned["rehear"]["judge"] == {"passed": False}
    benchmark = read_json(iteration / "benchmark.json")
    assert benchmark["run_summary"]["delta"] == {"pass_rate": "+0.50"}
    assert benchmark["runs"][0]["result"] == {"passed": 2, "pass_rate": 1}
    feedback = read_json(iteration / "feedback.json")
    assert feedback["reviews"][0]["feedback"] == "Mine.\n[rehear] No advice. → pass (tester) Only facts"
    assert read_json(tmp_path / "ws.rehear-backup/iteration-1/benchmark.json")["runs"] == runs


def test_promptfoo_version_2(space, tmp_path):
    component = {"pass": False, "score": 0, "reason": "Rude", "assertion": {"type": "llm-rubric", "value": "Polite"}}
    row = {
        "prompt": {"raw": "Hi", "label": "p"},
        "vars": {"q": "Hi"},
        "response": {"output": "Go away"},
        "success": False,
        "score": 0,
        "provider": {"id": "bot"},
        "gradingResult": {"pass": False, "score": 0, "componentResults": [component]},
    }
    table = {
        "head": {"prompts": [{"metrics": {"testPassCount": 0, "testFailCount": 1}}]},
        "body": [{"outputs": [{"pass": False}]}],
    }
    write_file(
        tmp_path / "v2.json",
        {"results": {"version": 2, "results": [row], "table": table, "stats": {"successes": 0, "failures": 1}}},
    )
    space.import_paths("v2.json")
    (entry,) = space.queue()
    space.decide("bot", entry["case"], 1, entry["check"], "pass")
    space.write_back("v2.json", "out.json")
    results = read_json(tmp_path / "out.json")["results"]
    assert results["stats"] == {"successes": 1, "failures": 0}
    assert results["table"]["body"][0]["outputs"][0]["pass"] is True
    assert results["table"]["head"]["prompts"][0]["metrics"] == {"testPassCount": 1, "testFailCount": 0}


def test_deepeval_written_twice_is_one_run_and_low_can_be_good(space, tmp_path):
    metrics = [
        {"name": "Bias", "threshold": 0.5, "success": False, "score": 0.9},
        {"name": "Tone", "success": False, "error": "429"},
    ]
    run = {
        "testCases": [{"name": "t", "input": "Q", "actualOutput": "A", "success": False, "metricsData": metrics}],
        "testPassed": 0,
        "testFailed": 1,
        "metricsScores": [{"metric": "Bias", "scores": [0.9], "passes": 0, "fails": 1, "errors": 0}],
    }
    write_file(tmp_path / "d/.latest_test_run.json", {"testRunData": run})
    write_file(tmp_path / "d/.latest_run_full.json", run)
    assert space.import_paths("d") == ["deepeval"]
    assert counts(space.report()) == (1, 0, 1, 1)
    for check in ("Bias", "Tone"):
        space.decide("deepeval", "t", 1, check, "pass")
    space.write_back("d", "out")
    for written in (
        read_json(tmp_path / "out/.latest_test_run.json")["testRunData"],
        read_json(tmp_path / "out/.latest_run_full.json"),
    ):
        assert written["testPassed"] == 1
        assert written["testCases"][0]["success"] is True
        assert written["metricsScores"] == [{"metric": "Bias", "scores": [0], "passes": 1, "fails": 0, "errors": 0}]


def test_a_benchmark_keeps_the_attempts_that_it_carries_over(space, tmp_path, rehear):
    iteration = tmp_path / "ws/iteration-2"
    write_file(iteration / "eval-2/with_skill/grading.json", {"expectations": ROWS})
    runs = [
        {"eval_id": 1, "configuration": "with_skill", "run_number": 1, "result": {"passed": 0, "total": 2}},
        {"eval_id": 2, "configuration": "with_skill", "run_number": 2, "result": {"passed": 1, "total": 2}},
    ]
    summary = {
        "with_skill": {"pass_rate": {"mean": 0.25, "stddev": 0.25}},
        "without_skill": {"pass_rate": {"mean": 0.1}},
        "delta": {"pass_rate": "+15pp"},
    }
    write_file(iteration / "benchmark.json", {"run_summary": summary, "runs": runs})
    space.import_paths("ws")
    space.decide("iteration-2/with_skill", "eval-2", 1, "No advice.", "pass")
    space.write_back("ws", "out")
    written = read_json(tmp_path / "out/iteration-2/benchmark.json")
    assert [run["result"]["passed"] for run in written["runs"]] == [0, 2]
    assert written["run_summary"] == summary | {
        "with_skill": {"pass_rate": {"mean": 0.5, "stddev": 0.5}},
        "delta": {"pass_rate": "+40pp"},
    }
    assert "totals count people's ratings" in rehear("import", "out", "--store", "fresh").stderr
