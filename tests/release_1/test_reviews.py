"""What people stored with release 1 opens whole. `record.py` says how the files in `reviews/` were made."""

import json
import shutil
import sqlite3
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest

REVIEWS = sorted((Path(__file__).parent / "reviews").iterdir())
# Sentences, which may be worded anew. In a queue, `why` is a fixed word, so a queue is compared whole.
PROSE = {"notes", "reason", "why", "question", "answer", "scale", "remarks"}
# Release 1 let the judge's word, or a guess at the rows, decide a claim. These are the right statuses, by position.
CORRECTED_CLAIMS = {
    "deepeval": {0: "not yet checked"},
    "inspect": dict.fromkeys(range(4), "not yet checked"),
    "promptfoo": {0: "not yet checked"},
    "spot-check": {0: "not ruled out", 1: "not ruled out"} | dict.fromkeys((2, 3, 4, 6, 9), "not yet checked"),
}


@pytest.fixture(params=REVIEWS, ids=lambda folder: folder.name)
def old(request, tmp_path):
    """One recorded review, with its source copied into the current folder."""
    shutil.copytree(request.param / "source", tmp_path, dirs_exist_ok=True)
    recorded = json.loads((request.param / "recorded.json").read_text(encoding="utf-8"))
    findings = [finding for run in recorded["json"]["claims"]["runs"] for finding in run["findings"]]
    for position, status in CORRECTED_CLAIMS.get(request.param.name, {}).items():
        findings[position]["status"] = status
    return SimpleNamespace(folder=request.param, **recorded)


def restore_store(old):
    Path(".rehear").mkdir()
    for name in ("runs", "ledger"):
        connection = sqlite3.connect(f".rehear/{name}.db")
        dump = (old.folder / f"{name}.sql").read_text(encoding="utf-8")
        connection.executescript(dump.replace("{source}", str(Path.cwd())))
        connection.close()


def assert_kept(then, now, path=""):
    """Every key and value of then is there now. Keys may have been added."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert key in now, f"{path}.{key} is gone"
            if key not in PROSE:
                assert_kept(value, now[key], f"{path}.{key}")
    elif isinstance(then, list):
        assert len(then) == len(now), path
        for at, pair in enumerate(zip(then, now, strict=True)):
            assert_kept(*pair, f"{path}[{at}]")
    else:
        assert now == (pytest.approx(then, abs=1e-12) if isinstance(then, float) else then), path


def assert_same_review(old, rehear, is_read_again=True):
    for command, then in old.json.items():
        if command != "queue":
            assert_kept(then, rehear(*command.split(), "--json").data, command)
    # A better reader gives a judgement a new item, and the old one still attaches.
    queues = (rehear("queue", "--json").data, old.json["queue"])
    now, then = ([entry | {"item": None} if is_read_again else entry for entry in queue] for queue in queues)
    assert now == then
    rehear("report", "--check", "--run", old.run, code=old.check)
    rehear("export", "-o", "again.jsonl")
    assert entry_ids(Path("again.jsonl")) == entry_ids(old.folder / "export.jsonl")
    rehear("publish", "--run", old.run, "-o", "again.zip")
    with zipfile.ZipFile("again.zip") as result:
        assert_kept(old.sample, json.loads(result.read("sample.json")), "sample")


def entry_ids(export):
    return {json.loads(line).get("id") for line in export.read_text(encoding="utf-8").splitlines()}


def test_the_recorded_review_has_work_of_every_kind(old):
    runs = old.json["report"]["runs"]
    for key in ("confirmed", "overturned", "disputed", "open"):
        assert sum(run["counts"][key] for run in runs), key
    assert any(run["sample"]["passes"] for run in runs)


def test_the_store_opens_whole(old, rehear):
    restore_store(old)
    assert_same_review(old, rehear, is_read_again=False)


def test_the_store_keeps_everything_when_its_source_is_imported_again(old, rehear):
    restore_store(old)
    # A different digest makes the import read the source, as it would after a change of reader.
    with sqlite3.connect(".rehear/runs.db") as connection:
        connection.execute("update runs set origin = json_set(origin, '$.digest', 'other')")
    connection.close()
    assert "replaced" in rehear("import", old.source).stdout
    assert_same_review(old, rehear)


def test_a_fresh_import_and_the_old_export_give_the_same_review(old, rehear):
    rehear("import", old.source)
    assert "not in this store" not in rehear("merge", old.folder / "export.jsonl").stderr
    assert_same_review(old, rehear)


def test_the_old_decisions_are_written_back(old, rehear):
    restore_store(old)
    said = rehear("write-back", old.source, "-o", f"copy-{old.source}").stdout
    assert f"holds {old.written} decisions." in said and "left out" not in said


def test_the_published_results_verify(old, rehear, keys):
    signed = rehear("verify", old.folder / "result.zip", "--key", old.folder / "publisher.pub", "--json").data
    assert_kept({key: value for key, value in old.verify.items() if key != "remarks"}, signed)
    # The page of a DeepEval result now labels the retrieved context, which is more than a rewording.
    kinds = [warning["kind"] for warning in signed["warnings"]]
    assert "format" in kinds and ("page" in kinds) == (old.folder.name == "deepeval")
    assert rehear("verify", old.folder / "result-no-transcripts.zip", "--json").data["problems"] == []


def test_a_buyer_can_import_the_published_result(old, rehear):
    rehear("import", old.folder / "result.zip")
    (then,) = (run for run in old.json["report"]["runs"] if run["run"] == old.run)
    (now,) = rehear("report", "--run", old.run, "--json").data["runs"]
    for key in ("trials", "judge_pass", "judge_fail", "no_answer"):
        assert now["counts"][key] == then["counts"][key]
