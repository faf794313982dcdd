"""Importing from an object store and writing back to it, against an S3 server on loopback."""

import importlib.util
import io
import json
import os
import socket
import subprocess
import sys
import zipfile
from pathlib import Path

import benchmark_samples as benchmarks
import harness_samples as harnesses
import pytest
from inspect_samples import log_of, sample_of
from preference_files import arena

from rehear.files.urls import COPIES, location
from rehear.model.errors import RehearError
from rehear.workspace import Workspace
from rehear.workspace.session.masked_names import mask_for

from object_store import free_port
from support import decided, fails, needs, opened, trial, write_lines


def lines(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def run_file(name="r", size=2):
    return lines(*(row | {"run": name} for row in fails(size)))


def eval_log(model="lab/tested", padding=b""):
    log = log_of(sample_of(scores={"match": {"value": "I"}}))
    log["eval"] |= {"model": model, "task_id": model}
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("padding", padding)
        archive.writestr("samples/1_epoch_1.json", json.dumps(log.pop("samples")[0]))
        archive.writestr("header.json", json.dumps(log))
    return data.getvalue()


def copies():
    return sorted(file.name for file in Path(".rehear", COPIES, "s3").rglob("*") if file.is_file())


def stored(space):
    """Return all that a store holds of its runs, but for where they came from."""
    store = space.store
    return {
        name: (run.run, run.origin.digest, list(store.runs_file.trials(run.id))) for name, run in store.runs.items()
    }


# The same as from a disk


def skill(folder):
    write = harnesses.write_json
    write(folder / "sales/evals/evals.json", {"evals": [{"id": 1, "prompt": "Sell.", "files": ["evals/in/a.txt"]}]})
    benchmarks.write_text(folder / "sales/evals/in/a.txt", "A price list.")
    attempt = folder / "sales-workspace/iteration-1/eval-1/with_skill"
    write(attempt / "grading.json", {"expectations": [{"text": "It sells.", "passed": False, "evidence": "No."}]})
    benchmarks.write_text(attempt / "outputs/chart.png", "An output that is no result.")


def bench(folder):
    row = arena("q1", "A>B", "B>A")
    for game in row["games"]:
        del game["user_prompt"]
    write_lines(folder / "model_judgment/owl/ibex-7.jsonl", [row])
    write_lines(folder / "question.jsonl", [{"question_id": "q1", "turns": ["Why?"]}])
    for model in ("ibex-7", "yak-2"):
        write_lines(folder / f"model_answer/{model}.jsonl", [{"question_id": "q1", "choices": [{"turns": [model]}]}])


def inspect_logs(folder):
    for day, model in ((1, "lab/one"), (2, "lab/two")):
        (folder / f"2026-01-0{day}T09-00-00_quiz_{day}.eval").write_bytes(eval_log(model))


@pytest.fixture
def memory():
    """Return a function that puts a folder into fsspec's own store in memory, and returns the URL of its parent."""
    needs("fsspec", importlib.util.find_spec("fsspec"))
    import fsspec

    files = fsspec.filesystem("memory")

    def put(folder):
        files.put(str(folder), f"/bucket/{folder.name}", recursive=True)
        return "memory://bucket"

    yield put
    files.rm("/bucket", recursive=True)


@pytest.mark.parametrize(
    ("make", "named"),
    [
        (skill, "sales-workspace"),
        (skill, "**/grading.json"),
        (bench, "model_judgment/owl/*"),
        (inspect_logs, "*_1.eval"),
        (harnesses.lm_eval_folder, "**/results_*"),
        (benchmarks.tau2_folder, "**/results.json"),
        (benchmarks.harbor_job, "*/result.json"),
        (benchmarks.terminal_bench, "*/results.json"),
        (benchmarks.swe_bench, "**/report.json"),
    ],
)
def test_a_source_is_read_with_its_neighbours_as_on_a_disk(make, named, memory, tmp_path):
    folder = tmp_path / "results"
    folder.mkdir()
    make(folder)
    source = min(folder.glob(named)).relative_to(tmp_path)
    with Workspace("local") as local, Workspace("remote") as remote:
        local.import_paths(source)
        remote.import_paths(f"{memory(folder)}/{source.as_posix()}")
        assert stored(remote) == stored(local)
        assert all(run.origin.path.startswith("memory://bucket/results") for run in remote.store.runs.values())


def test_only_the_header_of_a_neighbouring_log_is_fetched_until_it_is_wanted(s3, space):
    url = s3.put("logs/2026-01-01T09-00-00_quiz_1.eval", eval_log("lab/one"))
    s3.put("logs/2026-01-02T09-00-00_quiz_2.eval", eval_log("lab/two", padding=bytes(2_000_000)))
    assert "one" in space.import_paths(url)[0]
    assert sum(size for _, size in s3.sent) < 200_000
    second = space.import_paths(f"{s3.url}/logs")[1]
    assert space.trial(second, "1").grades[0].value == "fail"


def test_a_log_is_read_without_neighbours_that_are_denied_but_a_workspace_is_not(s3, rehear):
    url = s3.put("logs/2026-01-01T09-00-00_quiz_1.eval", eval_log("lab/one"))
    s3.put("logs/2026-01-02T09-00-00_quiz_2.eval", eval_log("lab/two"))
    s3.fault = lambda request: "deny" if request.endswith("_2.eval") else None
    assert "imported" in rehear("import", url).output
    s3.fault = lambda request: "deny" if "list-type" in request else None
    assert "what lies around it is denied" in rehear("import", url).output
    grading = s3.put("iteration-1/eval-1/with_skill/grading.json", b'{"expectations": []}')
    assert f"{s3.url}/iteration-1: access is denied" in rehear("import", grading, code=2).output


# Importing again


def test_importing_again_fetches_only_what_changed(s3, space, rehear):
    for name in "abc":
        s3.put(f"logs/{name}.jsonl", run_file(name))
    shares = []
    assert space.import_paths(f"{s3.url}/logs/", progress=lambda *step: shares.append(step)) == ["a", "b", "c"]
    assert ("Fetching logs", 1) in shares
    space.decide("a", "c0", 1, "k", "pass")
    s3.fetched()
    s3.put("logs/a.jsonl", run_file("a").replace(b"Rude.", b"Curt."))
    s3.delete("logs/c.jsonl")
    said = rehear("import", f"{s3.url}/logs").output
    assert (s3.fetched(), copies()) == (["logs/a.jsonl"], ["a.jsonl", "b.jsonl"])
    assert "a: replaced (same transcripts" in said and "b: unchanged;" in said and "c:" not in said
    assert (space.runs(), space.report("a")["runs"][0]["counts"]["overturned"]) == (["a", "b", "c"], 1)
    assert f"from {s3.url}/logs/a.jsonl" in rehear("runs").output
    Path(".rehear", COPIES, "s3", s3.bucket, "logs/b.jsonl").write_bytes(run_file("x"))
    assert space.import_paths(f"{s3.url}/logs") == ["a", "b"]


@pytest.mark.parametrize("fault", ["cut", "deny"])
def test_a_broken_transfer_imports_nothing_and_the_next_try_does(s3, space, rehear, fault):
    s3.put("logs/a.jsonl", run_file("a"))
    space.import_paths(f"{s3.url}/logs/")
    before = stored(space)
    s3.put("logs/a.jsonl", run_file("a", 3))
    s3.put("logs/b.jsonl", run_file("b", 4))
    s3.fault = lambda request: fault if request.endswith("b.jsonl") else None
    said = rehear("import", f"{s3.url}/logs/", code=2).output
    assert f"{s3.url}/logs/b.jsonl: {'it was cut off' if fault == 'cut' else 'access is denied'}" in said
    assert stored(space) == before and "b.jsonl" not in copies()
    s3.fault = lambda request: None
    space.import_paths(f"{s3.url}/logs/")
    assert [len(trials) for _, _, trials in stored(space).values()] == [3, 4]


def test_odd_keys_and_unrelated_objects(s3, rehear):
    odd = "p/a b+c%20?#[x]*é.jsonl"
    for key, name in {odd: "odd", "p/../../up.jsonl": "up", "p/both": "object", "p/both/in.jsonl": "inner"}.items():
        s3.put(key, run_file(name))
    s3.put("p/folder/", b"")
    s3.put("p/model.safetensors", b"weights")
    s3.put("p/notes.md", b"Notes.")
    s3.put("p/table.csv", "question,answer,verdict\nWhere?,Café,pass\n".encode("cp1252"))
    said = rehear("import", f"{s3.url}/p").output
    assert s3.fetched() == sorted([odd, "p/both/in.jsonl", "p/notes.md", "p/table.csv"])
    for words in ("p/../../up.jsonl: the key cannot", "p/both: an object and a prefix", "p/notes.md: not a known"):
        assert f"Skipped {s3.url}/{words}" in said
    assert f"{s3.url}/p/model.safetensors: not fetched" in said and f"{s3.url}/p/table.csv: not UTF-8" in said
    assert COPIES not in said
    assert "odd: unchanged" in rehear("import", f"{s3.url}/{odd}").output
    assert "object: imported" in rehear("import", f"{s3.url}/p/both").output
    assert "inner: unchanged" in rehear("import", f"{s3.url}/p/both/").output


# Writing back


def test_write_back_goes_between_any_of_disk_and_bucket(s3, space, rehear):
    url = s3.put("in/r.jsonl", run_file())
    space.import_paths(url)
    space.decide("r", "c0", 1, "k", "pass", reason="It is polite.")
    assert f"{s3.url}/out.jsonl holds 1 decision." in rehear("write-back", url, "-o", f"{s3.url}/out.jsonl").output
    rehear("write-back", url, "-o", "out.jsonl")
    Path("r.jsonl").write_bytes(run_file())
    assert space.write_back("r.jsonl", f"{s3.url}/one/") == 1
    assert space.write_back(f"{s3.url}/in", f"{s3.url}/all") == 1
    written = Path("out.jsonl").read_bytes()
    assert b"It is polite." in written
    assert s3.get("out.jsonl") == s3.get("one/r.jsonl") == s3.get("all/r.jsonl") == written

    other = s3.put("other.jsonl", run_file("other"))
    space.import_paths(other)
    for source, options, cause in [
        (url, ["-o", url.replace("s3:", "s3a:")], "would overwrite the source"),
        (url, ["-o", f"{s3.url}/in"], "would overwrite the source"),
        (f"{s3.url}/in", ["-o", f"{s3.url}/in/copy"], "or lie inside it"),
        (f"{s3.url}/in", ["-o", f"{s3.url}/all"], "the prefix is not empty"),
        (url, ["-o", other], "the run other was imported from it"),
        (url, ["-o", f"{s3.url}/out.csv"], f"{s3.url}/out.csv: a copy keeps its source's format"),
        (url, ["--in-place"], "not replaced in place"),
    ]:
        assert cause in rehear("write-back", source, *options, code=2).output
    assert s3.get("in/r.jsonl") == run_file()


def test_a_broken_upload_leaves_nothing_at_the_target(s3, space):
    for name in "abc":
        write_lines(Path(f"in/{name}.jsonl"), [trial("c", "fail", run=name)])
    space.import_paths("in")
    space.decide("a", "c", 1, "k0", "pass")
    s3.fault = lambda request: "deny" if request.startswith("PUT") and request.endswith("c.jsonl") else None
    with pytest.raises(RehearError, match=r"out/c\.jsonl: access is denied"):
        space.write_back("in", f"{s3.url}/out")
    assert [s3.get(f"out/{name}.jsonl") for name in "abc"] == [None] * 3
    assert space.store.run("a").origin.copies == ()


def test_a_read_only_store_fetches_into_a_temporary_folder(s3, space, monkeypatch):
    url = s3.put("r.jsonl", run_file())
    space.import_paths(url)
    Path(".rehear", COPIES, "s3", s3.bucket, "r.jsonl").unlink()
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)
    space.decide("r", "c0", 1, "k", "pass")
    assert (space.write_back(url, "out.jsonl"), copies()) == (1, [])


async def test_the_app_writes_back_to_a_url(s3, space):
    space.import_paths(s3.put("r.jsonl", run_file()))
    space.decide("r", "c0", 1, "k", "pass", reason="It is polite.")
    async with opened(space) as after:
        assert "r-reviewed.jsonl" in (screen := await after("W", "W")) and COPIES not in screen
        assert "out.jsonl holds 1 decision" in await after("ctrl+u", f"{s3.url}/out.jsonl", "enter")
    assert b"It is polite." in s3.get("out.jsonl") and decided(space) == (0, 1, 0)


def test_a_mask_hides_the_url(memory, space):
    write_lines(Path("vendor-seven/r.jsonl"), fails(1))
    url = f"{memory(Path('vendor-seven'))}/vendor-seven/r.jsonl"
    space.import_paths(url)
    mask = mask_for(space.store, [space.store.judged_run("r")], {"r": "run 1"})
    assert mask.sentence(f"{url}: gone") == "the source of run 1: gone"


def test_removing_a_run_asks_the_bucket_and_drops_its_copy(s3, space, rehear):
    a, b = (s3.put(f"{name}.jsonl", run_file(name)) for name in "ab")
    space.import_paths(a, b)
    assert f"rehear import {a} --run a" in rehear("runs", "remove", "a").output
    assert copies() == ["b.jsonl"]
    s3.put("b.jsonl", run_file("b", 3))
    assert f"{b} has changed" in rehear("runs", "remove", "b", code=2).output
    s3.delete("b.jsonl")
    assert f"{b} is gone" in rehear("runs", "remove", "b", code=2).output


# Errors


def test_each_failure_names_the_url_and_its_cause(s3, rehear, monkeypatch):
    def error(url):
        return rehear("import", url, code=2).output

    broken = s3.put("broken.jsonl", run_file() + b"{")
    assert f"Error: {broken}: line 3" in error(broken)
    assert f"{s3.url}/none: there is no such object or prefix" in error(f"{s3.url}/none")
    assert "s3://absent: there is no such bucket" in error("s3://absent/key")
    assert "there is no protocol 's4'" in error("s4://bucket/key")
    with socket.create_server(("127.0.0.1", 0)) as silent, monkeypatch.context() as patch:
        patch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{silent.getsockname()[1]}")
        patch.setattr("rehear.files.bucket.FIRST_ANSWER_SECONDS", 0.2)
        assert "the server did not answer" in error(broken)
    monkeypatch.setattr("fsspec.config.conf", {"s3": {"config_kwargs": {"retries": {"total_max_attempts": 1}}}})
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{free_port()}")
    assert "the server cannot be reached" in error(broken)
    monkeypatch.delenv("AWS_ACCESS_KEY_ID")
    monkeypatch.delenv("AWS_SECRET_ACCESS_KEY")
    assert "no usable credentials" in error(broken)
    monkeypatch.setitem(sys.modules, "fsspec", None)
    assert "pip install '.[remote]'" in error(broken)


@pytest.mark.parametrize(
    "url",
    [
        "memory://key:SECRET@bucket/r.jsonl",
        "memory://key:a/SECRET@bucket/r.jsonl",
        "memory://SECRET@bucket/r.jsonl",
        "memory://bucket/r.jsonl?X-Amz-Signature=SECRET",
        "https://127.0.0.1/r.jsonl?token=a/SECRET",
    ],
)
def test_a_secret_in_a_url_is_refused_and_not_shown(rehear, url):
    for arguments in (["import", url], ["import", "r.jsonl", "--policy", url]):
        said = rehear(*arguments, code=2).output
        assert "r.jsonl" in said and "SECRET" not in said
    assert not Path(".rehear").exists()


def test_what_takes_no_url_says_so(rehear, monkeypatch):
    url = "memory://bucket/x"
    for arguments in (["publish", "-o", url], ["export", "-o", url], ["import", "r.jsonl", "--store", url]):
        assert "this takes a local path" in rehear(*arguments, code=2).output
    monkeypatch.setenv("REHEAR_STORE", url)
    assert "this takes a local path" in rehear("import", "r.jsonl", code=2).output
    with pytest.raises(RehearError, match="this takes a local path"):
        Workspace(Path(url))
    assert not list(Path().iterdir())
    Path("memory:").mkdir()
    assert location("memory:/x") == Path("memory:/x")


def test_a_local_import_and_write_back_do_not_load_fsspec():
    write_lines(Path("r.jsonl"), fails(1))
    script = (
        "import sys; from rehear.workspace import Workspace; space = Workspace(); space.import_paths('r.jsonl');"
        "space.write_back('r.jsonl', 'out.jsonl'); print('fsspec' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "False\n"
