"""What keeps a large import short: loading little, and starting workers early."""

import subprocess
import sys

import psutil
import pytest

from rehear.workspace.operations import workers

from support import trial, write_lines

LOADED = """
import sys, zipfile
from rehear.cli import main
with zipfile.ZipFile("log.eval", "w") as log:
    log.writestr("header.json", '{"version": 2, "eval": {"task": "quiz"}}')
    log.writestr("samples/1_epoch_1.json", '{"id": 1, "input": "?", "scores": {"match": {"value": "C"}}}')
main(["import", "log.eval", "--store", "store"], standalone_mode=False)
print(*sys.modules)
"""


def test_importing_a_log_loads_no_later_format_and_no_report(tmp_path):
    done = subprocess.run([sys.executable, "-c", LOADED], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.startswith("quiz: imported; 1 trial, 1 pass")
    needless = {"formats.table", "formats.promptfoo", "documents.run_file", "scoring.reports.result"}
    assert not {f"rehear.{module}" for module in needless}.intersection(done.stdout.split())


@pytest.mark.parametrize("name", ["run.jsonl", "table.jsonl"])
def test_a_worker_that_is_started_early_is_the_only_one_and_is_stopped(tmp_path, rehear, monkeypatch, name):
    row = trial("a", "pass") if name == "run.jsonl" else {"id": "a", "output": "Yes", "verdict": "pass"}
    started = []
    begin = workers._Worker.begin
    monkeypatch.setattr(workers._Worker, "begin", lambda worker, modules: started.append(begin(worker, modules)))
    for module in ("workers", "ready_trials"):
        monkeypatch.setattr(f"rehear.workspace.operations.{module}.workers_for", lambda _: 1)
    before = psutil.Process().children()
    assert "1 trial, 1 pass" in rehear("import", write_lines(tmp_path / name, [row])).stdout
    assert len(started) == 1
    assert set(psutil.Process().children()) <= set(before)
