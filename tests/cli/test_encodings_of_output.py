"""What rehear prints and exports can be read in any locale, and holds nothing that a terminal would obey."""

import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
import yaml
from click.testing import CliRunner

from rehear.cli import main
from rehear.files import yaml_file

from support import Terminal, trial

CONTROLS = "\x7f\x85\x9b\u061c\u200f\u2028\u202e\u2066"
TEXT = f"é日\\{CONTROLS}x"


@pytest.fixture(autouse=True)
def reviewed(space, load):
    grade = {"check": TEXT, "question": TEXT, "value": "fail", "reason": TEXT}
    lines = [trial(case, grade, said=TEXT, labels={"kind": TEXT}) for case in (TEXT, "日本", "gone" + TEXT)]
    policy = json.dumps({"gates": [{"name": TEXT, "measure": "pass_share", "at_least": 0.9}]})
    load(lines)
    load(lines[:2], policy)
    space.decide("r", TEXT, 1, TEXT, "pass", reason=TEXT, reviewer=TEXT)


def raw_controls(data):
    return set(CONTROLS) & set(data.decode())


@pytest.mark.parametrize(
    "command",
    ["report", "report --markdown", "report --json", "queue", "rows", "rows --format jsonl", "show 日本", "show 本"],
)
def test_redirected_output_is_utf_8_in_any_locale(command):
    usual, windows = (CliRunner(charset=name).invoke(main, command.split()) for name in ("utf-8", "cp1252"))
    printed = windows.stdout_bytes + windows.stderr_bytes
    assert printed == usual.stdout_bytes + usual.stderr_bytes and len(printed) > 30
    assert not raw_controls(printed)


def test_a_real_pipe_gets_utf_8_and_a_real_terminal_its_own_encoding(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    piped = subprocess.run([sys.executable, "-m", "rehear", "report"], capture_output=True).stdout.decode()
    assert "─" in piped and "é日" in piped
    with Terminal("report") as terminal:
        terminal.process.wait(60)
        terminal.settle(0.05)
    shown = terminal.output.decode("cp1252")
    assert "é\\u65e5" in shown and "\\u2" not in shown


def test_an_export_escapes_controls_and_keeps_every_id(space, rehear):
    rehear("export", "-o", "out.jsonl")
    data = Path("out.jsonl").read_bytes()
    assert not raw_controls(data) and "é日".encode() in data
    entries = [json.loads(line) for line in data.splitlines()[1:-1]]
    assert {entry["id"] for entry in entries} == {entry.id for entry in space.store.ledger_file.all_as_stored()}
    assert [entry["reason"] for entry in entries if entry["kind"] == "decision"] == [TEXT]
    assert f"New entries: {len(entries)}." in rehear("merge", "out.jsonl", "--store", "other").stdout


@pytest.mark.parametrize("options", [[], ["--no-transcripts"]])
def test_a_published_result_escapes_controls_and_verifies(rehear, options):
    rehear("publish", "-o", "out.zip", "--as", TEXT, *options)
    with zipfile.ZipFile("out.zip") as packed:
        assert [name for name in packed.namelist() if raw_controls(packed.read(name))] == []
    rehear("verify", "out.zip")


@pytest.mark.parametrize("format_name", ["inspect", "promptfoo"])
def test_a_golden_set_escapes_controls(rehear, format_name):
    data = rehear("rows", "is:decided", "--format", format_name).stdout_bytes
    assert not raw_controls(data) and json.loads(data)["metadata"]["case"] == TEXT


def test_yaml_escapes_controls_in_keys_and_values():
    data = {f"a{control}": [control, f"it's {control} " * 30, f"\\{control}\n"] for control in CONTROLS}
    text = yaml_file.dump(data)
    assert not raw_controls(text.encode()) and yaml.safe_load(text) == data
