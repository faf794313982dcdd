"""Result files as people committed them."""

import json

import pytest

from support import DATA, counts, needs_data, review_all

pytestmark = needs_data
FORMATS = DATA / "formats"
EXPECTED = json.loads((FORMATS / "expected.json").read_text()) if FORMATS.is_dir() else []
each_file = pytest.mark.parametrize("expected", EXPECTED, ids=lambda entry: entry["path"][:40])


@each_file
def test_counts(space, rehear, expected):
    told = rehear("import", FORMATS / expected["path"]).stderr
    trials, passes, fails, unanswered = counts(space.report())
    assert (trials, unanswered) == (expected["trials"], expected["no_answer"])
    assert passes + fails == sum(expected[key] for key in ("judge_pass", "judge_fail", "partial", "score_only"))
    assert expected["score_only"] or passes == expected["judge_pass"]
    assert ("Nothing to review" in told) == (not passes + fails + unanswered)
    assert ("contradicts its rows: summary.passed" in told) == ("SUMMARY MISMATCH" in expected["notes"])
    assert ("harness may be broken" in told) == any(name in expected["path"] for name in ("judge-down", "all-wrong"))


def contents(path):
    return {file.relative_to(path): file.read_bytes() for file in (path, *path.rglob("*")) if file.is_file()}


@each_file
def test_writing_back_keeps_the_judge_and_twice_adds_nothing(space, rehear, tmp_path, expected):
    source = FORMATS / expected["path"]
    space.import_paths(source)
    space.sample(2, seed="x")
    queue = space.queue()
    for entry in queue[:12]:
        place = [entry[key] for key in ("run", "case", "repeat", "check")]
        sheet = space.store.judged_run(entry["run"])
        space.decide(*place, sheet.scale(sheet.find(*place[1:])).nearest(entry["why"] != "sample"), reason="=looked")
    before = space.report()
    first, second = (tmp_path / folder / source.name for folder in "ab")
    first.parent.mkdir(), second.parent.mkdir()
    assert space.write_back(source, first) >= len(queue[:12])
    space.write_back(first, second)
    assert contents(first) == contents(second)
    assert not queue or contents(first) != contents(source)
    space.import_paths(first)
    assert space.report() == before
    rehear("import", first, "--store", "fresh")
    rehear("sample", "--size", 2, "--seed", "x", "--store", "fresh")
    assert rehear("queue", "--json", "--store", "fresh").data == queue


def test_promptfoo_totals_follow_the_review(space, tmp_path):
    source = FORMATS / "promptfoo/results.json"
    space.import_paths(source)
    echo, agent = space.report()["runs"]
    assert (echo["cases"]["failed_cases"], agent["cases"]["failed_cases"]) == (["assert set"], ["no advice in France"])
    review_all(space, lambda entry: "pass" if entry["check"] != "contains: validated" else None)
    assert [run["cases"]["failed"] for run in space.report()["runs"]] == [0, 0]
    space.write_back(source, "out.json")
    results = json.loads((tmp_path / "out.json").read_text())["results"]
    assert [results["stats"][key] for key in ("successes", "failures", "errors")] == [18, 0, 2]
    for at, prompt in enumerate(results["prompts"]):
        rows = [row for row in results["results"] if row["promptIdx"] == at]
        parts = [part for row in rows for part in (row.get("gradingResult") or {}).get("componentResults", [])]
        assert prompt["metrics"]["assertFailCount"] == sum(not part["pass"] for part in parts) == 2
        assert prompt["metrics"]["score"] == pytest.approx(sum(row["score"] for row in rows))
        assert prompt["metrics"]["namedScores"] == {"neutrality": 6, "privacy": 2, "process": 1}
    row = next(row for row in results["results"] if (row["testIdx"], row["promptIdx"]) == (2, 0))
    human = [
        part for part in row["gradingResult"]["componentResults"] if part.get("assertion", {}).get("type") == "human"
    ]
    assert (row["success"], row["failureReason"], "error" in row, [part["pass"] for part in human]) == (
        True,
        0,
        False,
        [True],
    )
    assert row["score"] == pytest.approx(5 / 6)
