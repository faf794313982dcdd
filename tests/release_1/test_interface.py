"""A program or a settings file that was written for release 1 keeps working."""

import inspect
import json
import shutil
from pathlib import Path

import pytest

from rehear.cli import main
from rehear.formats import registry
from rehear.model.ledger import ENTRY_TYPES
from rehear.model.records import Origin, Run, Trial
from rehear.tui.keys import Keymap
from rehear.workspace import Workspace

from support import ROOT, counts, write_lines

RECORDED = json.loads(Path(__file__).with_name("interface.json").read_text())
METHODS = {
    "__init__": "folder create",
    "import_paths": "paths run policy mapping",
    "set_policy": "path",
    "runs": "",
    "sample": "size seed suspects run",
    "queue": "run",
    "trial": "run case repeat",
    "decide": "run case repeat check value reason reviewer adjudicate",
    "decide_from": "path reviewer adjudicate",
    "report": "run",
    "write_back": "source output in_place",
    "publish": "output run key transcripts",
    "export": "path",
    "merge": "paths",
    "close": "",
}


@pytest.mark.parametrize("command", RECORDED["options"])
def test_every_option_is_still_there(command):
    now = {name: option for option in main.get_command(None, command).params for name in option.opts}
    for name, then in RECORDED["options"][command].items():
        assert (now[name].is_flag, now[name].multiple) == (then["flag"], then["multiple"]), name
        assert then["required"] or not now[name].required, name


@pytest.mark.parametrize("method", METHODS)
def test_every_method_keeps_its_parameters(method):
    then = METHODS[method].split()
    _, *now = inspect.signature(getattr(Workspace, method)).parameters.values()
    assert [parameter.name for parameter in now[: len(then)]] == then
    assert all(parameter.default is not parameter.empty for parameter in now[len(then) :])


def test_stored_records_keep_their_field_names_and_defaults():
    """A store leaves defaults out, so a changed default would change what an old record says."""
    now = {}
    for record in (Run, Trial, Origin, *ENTRY_TYPES.values()):
        schema = record.model_json_schema()
        for name, part in {**schema.get("$defs", {}), record.__name__: schema}.items():
            now[name] = {key: found.get("default") for key, found in part.get("properties", {}).items()}
    for name, fields in RECORDED["fields"].items():
        assert fields.items() <= now[name].items(), name


def test_every_key_keeps_its_action_and_can_be_rebound_by_name():
    for action, names in RECORDED["keys"].items():
        assert {Keymap().action(name, name) for name in names} == {action}
        assert Keymap({action: ("f5",)}).action("f5", None) == action


def test_the_python_example_runs(tmp_path):
    for folder in ("evals", "store"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    exec(RECORDED["examples"]["reference"], {})
    assert "It refused." in Path("reviewed.jsonl").read_text()


def test_the_example_format_is_read(space, tmp_path):
    exec(RECORDED["examples"]["architecture"], module := {})
    write_lines(tmp_path / "new.jsonl", [{"key": "a", "ask": "Hi", "reply": "Go", "thumb": "down"}])
    registry.FORMATS.insert(0, module["FORMAT"])
    try:
        assert counts(space.report(*space.import_paths("new.jsonl"))) == (1, 0, 1, 0)
    finally:
        registry.FORMATS.remove(module["FORMAT"])
