"""Every reader, fed cut and altered files: a clear refusal or an import that can be reported on, never a crash."""

import json
import random
import shutil
import zipfile

import pytest

from rehear.files.archive import Archive
from rehear.model.errors import RehearError
from rehear.present.terminal import render
from rehear.workspace import Workspace
from rehear.workspace.operations.report_pages import report_page
from rehear.workspace.operations.reporting import result
from rehear.workspace.operations.spot_checking import store_claims
from rehear.workspace.operations.verifying import verify

from support import ROOT, score, trial, write_lines

ROUNDS = 60
ODD = [None, True, -1, 0, 1e308, 10**30, "", "x", "\ud800", [], [None], [[]], {}, {"a": 1}, float("nan")]
PART = {"pass": False, "score": 0, "reason": "No", "assertion": {"type": "llm-rubric", "value": "Kind", "metric": "m"}}
ROW = {
    "testIdx": 0,
    "promptIdx": 0,
    "provider": {"id": "p"},
    "prompt": {"raw": "Hi"},
    "vars": {"q": "Hi"},
    "response": {"output": "Go"},
}
ROW |= {"testCase": {"threshold": 0.5}, "success": False, "gradingResult": {"pass": False, "componentResults": [PART]}}
METRIC = {"name": "Tone", "success": False, "score": 0.1, "threshold": 0.5}
DOCUMENTS = {
    "promptfoo.json": {
        "evalId": "e",
        "results": {"version": 3, "prompts": [{"metrics": {"testPassCount": 0}}], "results": [ROW], "stats": {}},
    },
    "deepeval.json": {
        "testCases": [
            {"name": "t", "input": "Q", "actualOutput": "A", "metricsData": [METRIC], "toolsCalled": [{"name": "x"}]}
        ],
        "testPassed": 0,
    },
    "table.json": {
        "rows": [{"id": n, "input": "Q", "output": "A", "score": n, "reason": "R", "tags": ["a"]} for n in (1, 5)]
    },
    "ws/iteration-1/eval-1/with_skill/grading.json": {
        "expectations": [{"text": "T", "passed": False}],
        "summary": {"passed": 0},
    },
    "ws/iteration-1/benchmark.json": {
        "metadata": {"timestamp": "t"},
        "run_summary": {"with_skill": {"pass_rate": {"mean": 0}}},
        "runs": [{"eval_id": 1}],
    },
    "ws/iteration-1/feedback.json": {"reviews": [{"run_id": "eval-1-with_skill", "feedback": "F"}]},
    "ws/evals.json": {"evals": [{"id": 1, "prompt": "P", "rules": ["r"]}]},
    "run.jsonl": trial("c", "fail", score("d", 2, quote="Answer"), labels={"a": "b"}, known=None),
}


def altered_data(data, rng):
    """One value somewhere replaced or removed."""
    if not isinstance(data, dict | list) or not data or rng.random() < 0.15:
        return rng.choice(ODD)
    copy, key = data.copy(), rng.choice(list(data) if isinstance(data, dict) else range(len(data)))
    if rng.random() < 0.12:
        del copy[key]
    else:
        copy[key] = altered_data(data[key], rng)
    return copy


def altered_bytes(data, rng):
    at = rng.randrange(len(data))
    return rng.choice(
        [
            data[:at],
            data[:at] + bytes([rng.randrange(256)]) + data[at + 1 :],
            data[:at] + data[at + rng.randrange(1, 30) :],
        ]
    )


def survives(space, source):
    """Whether it was imported. A refusal must name the file and leave the store as it was."""
    before = dict(space.store.runs)
    try:
        runs = space.import_paths(source)
    except RehearError as refusal:
        assert str(source) in str(refusal) and space.store.runs == before
        return False
    for run in runs:
        json.dumps(space.report(run), allow_nan=False)
        render(report_page(result(space.store, run)), 80)
        for entry in space.queue(run)[:1]:
            sheet, place = space.store.judged_run(run), [entry[key] for key in ("case", "repeat", "check")]
            space.decide(run, *place, sheet.scale(sheet.find(*place)).nearest(True))
    return True


@pytest.mark.parametrize("name", DOCUMENTS)
def test_json_formats(space, tmp_path, name):
    rng, imported = random.Random(name), 0
    for file, data in DOCUMENTS.items():
        write_lines(tmp_path / file, [data])
    for turn in range(ROUNDS * 2):
        whole = json.dumps(DOCUMENTS[name]).encode()
        (tmp_path / name).write_bytes(
            altered_bytes(whole, rng) if turn % 4 == 0 else json.dumps(altered_data(DOCUMENTS[name], rng)).encode()
        )
        if survives(space, source := name.partition("/")[0]):
            imported += 1
            try:
                space.write_back(source, f"out-{turn}")
            except RehearError as refusal:
                assert source in str(refusal)
    assert 0 < imported < ROUNDS * 2 or name.startswith("ws/")


def test_inspect_logs(space, tmp_path, logs):
    rng, whole = random.Random(1), json.loads((logs / "quiz.json").read_text())
    sample = {
        key: whole["samples"][-1][key] for key in ("id", "epoch", "input", "target", "messages", "scores", "metadata")
    }
    log = {
        "version": 2,
        "eval": {key: whole["eval"][key] for key in ("task", "task_id", "model", "config", "scorers")},
        "results": whole["results"],
        "samples": [sample],
    }
    outcomes = set()
    for _ in range(ROUNDS * 2):
        outcomes.add(survives(space, write_lines(tmp_path / "log.json", [altered_data(log, rng)]).name))
        (tmp_path / "log.eval").write_bytes(altered_bytes((logs / "quiz.eval").read_bytes(), rng))
        outcomes.add(survives(space, "log.eval"))
    assert outcomes == {True, False}


@pytest.mark.parametrize("name", ["t.csv", "t.xlsx"])
def test_tables(space, tmp_path, name):
    import openpyxl

    rows = [
        ["id", "repeat", "check", "output", "score", "threshold"],
        *([f"c{n}", 1, "k", "A, b", n, 3] for n in range(1, 6)),
    ]
    book, rng = openpyxl.Workbook(), random.Random(name)
    for row in rows:
        book.active.append(row)
    book.save("book.xlsx")
    with Archive(tmp_path / "book.xlsx") as archive:
        parts = {member: archive.read(member) for member in archive.members}
    text, outcomes = "\n".join(",".join(f'"{cell}"' for cell in row) for row in rows).encode(), set()
    for _ in range(ROUNDS):
        if name == "t.csv":
            (tmp_path / name).write_bytes(altered_bytes(text, rng))
        else:
            with zipfile.ZipFile(name, "w") as packed:
                victim = rng.choice(list(parts))
                for member, data in parts.items():
                    packed.writestr(member, altered_bytes(data, rng) if member == victim else data)
        outcomes.add(survives(space, name))
    assert outcomes == {True, False}


@pytest.mark.parametrize("kind", ["policy", "claims", "decisions", "ledger", "published"])
def test_the_other_files(space, load, tmp_path, kind):
    load([trial("c", "fail", score("d", 2), labels={"country": "FR"})])
    space.decide("r", "c", 1, "d", 4)
    space.export("ledger"), space.publish("published")
    shutil.copytree(ROOT / "evals/insurance", ".", dirs_exist_ok=True)
    originals = {
        "policy": ((tmp_path / "policy.yaml").read_bytes().replace(b"insurance-*", b"r"), space.set_policy),
        "claims": (
            b"pass_rate: 92%\nmean: {value: 3, check: d}\nfailures: [c]\n",
            lambda path: store_claims(space.store, path, ["r"]),
        ),
        "decisions": (b"run,case,repeat,check,value\nr,c,1,d,3\n", space.decide_from),
        "ledger": ((tmp_path / "ledger").read_bytes(), space.merge),
        "published": (
            (tmp_path / "published").read_bytes(),
            lambda path: verify(path).problems and space.import_paths(path),
        ),
    }
    (original, use), rng, refused = originals[kind], random.Random(kind), 0
    for _ in range(ROUNDS):
        (tmp_path / "altered.yaml").write_bytes(altered_bytes(original, rng))
        try:
            use(tmp_path / "altered.yaml")
        except RehearError:
            refused += 1
        space.report()
    assert refused


def test_what_a_workspace_is_opened_on(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(RehearError, match="cannot be a store's folder"):
        Workspace(tmp_path / "file")
