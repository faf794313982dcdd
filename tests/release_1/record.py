"""Review each invented source under `reviews/` with release 1, and record what it stored and printed.

This runs only against commit 4849e69, whose private names it uses. It skips a review that is recorded
already: the files stand for what users hold, so they are added to and never made again.
"""

import json
import re
import shutil
import sqlite3
import subprocess
import zipfile
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import click
from click.testing import CliRunner
from rehear.workspace.importing import take_in_additions

import rehear
from rehear.cli import main
from rehear.model.identity import evidence_id
from rehear.model.ledger import ENTRY_TYPES, AddedCanary, AddedGrade, now
from rehear.model.records import Check, Grade, Message, Origin, Run, Trial
from rehear.workspace import Workspace
from rehear.workspace.session import Session

HERE = Path(__file__).parent.resolve()


def command(*arguments):
    result = CliRunner().invoke(main, arguments)
    assert result.exit_code in (0, 1, 3), result.output
    return result


def printed(*arguments):
    return json.loads(command(*arguments, "--json").stdout)


def source_in(folder):
    return next(path.name for path in sorted(folder.iterdir()) if path.suffix not in (".yaml", ".md"))


def add_a_grade_and_a_canary(store):
    trial = store.runs_file.trial(store.run("new").id, "refund", 1)
    grade = Grade(check=trial.grades[-1].check, judge="grader-c", value="fail", reason="No rule is named.")
    check = Check(name="rule", question="It names the rule.")
    canary = Trial(
        run="new",
        case="canary",
        messages=(Message(role="assistant", content="Go away."),),
        grades=(Grade(check=check, judge="grader-a", value="fail"),),
        known={"rule": "fail"},
    )
    store.append([AddedGrade(time=now(), evidence=evidence_id(trial, "new"), grade=grade)])
    store.append([AddedCanary(time=now(), run="new", trial=canary)])
    take_in_additions(store)


def review(space, run):
    """Leave a decision of every kind, and one judgement open."""
    session = Session(space.store, "first", runs=[run])
    session.record("note", None, "Worth a second look.")
    session.record("unsure")
    session.undo()
    session.close()
    for at, entry in enumerate(space.queue(run)[:-1]):
        place = [entry[key] for key in ("run", "case", "repeat", "check")]
        sheet = space.store.sheet(run)
        slot = sheet.find(*place[1:])
        scale, passes = sheet.scale(slot), bool(sheet.reading(slot).passes)
        same, other = sheet.reading(slot).value or scale.nearest(False), scale.nearest(not passes)
        space.decide(*place, other if at % 4 == 0 else same, reason=f"Reason {at}.", reviewer="first")
        if at in (1, 2, 3):
            space.decide(*place, same if at == 3 else other, reviewer="second")
        if at == 2:
            space.decide(*place, other, reason="Read again.", reviewer="chair", adjudicate=True)


def dump(name, folder):
    """A store's file as SQL, with `{source}` for the folder that the source was in."""
    connection = sqlite3.connect(f".rehear/{name}.db")
    pragmas = [
        f"pragma {key} = {connection.execute(f'pragma {key}').fetchone()[0]};"
        for key in ("application_id", "user_version", "journal_mode")
    ]
    text = "\n".join([*pragmas, *connection.iterdump(), ""])
    (folder / f"{name}.sql").write_text(text.replace(str(Path.cwd()), "{source}"))
    connection.close()


def record_review(folder, key):
    source = source_in(folder / "source")
    command("import", source, "--policy", "policy.yaml")
    if folder.name == "spot-check":
        command("sample", "--claims", "claims.yaml", "--budget", "14")
    else:
        command("sample", "--size", "4")
    with Workspace() as space:
        runs = space.runs()
        if folder.name == "run-file":
            add_a_grade_and_a_canary(space.store)
        for run in runs:
            review(space, run)
        space.publish(folder / "result.zip", run=runs[-1], key=key)
        space.publish(folder / "result-no-transcripts.zip", run=runs[-1], transcripts=False)
        space.export(folder / "export.jsonl")
    dump("runs", folder)
    dump("ledger", folder)
    asked = ["report", "queue", "claims", "history", *([f"compare {' '.join(runs)}"] if len(runs) == 2 else [])]
    with zipfile.ZipFile(folder / "result.zip") as result:
        sample = json.loads(result.read("sample.json"))
    recorded = {
        "source": source,
        "run": runs[-1],
        "json": {line: printed(*line.split()) for line in asked},
        "verify": printed("verify", str(folder / "result.zip")) | {"result": {"run": runs[-1]}},
        "sample": sample,
        "check": command("report", "--check", "--run", runs[-1]).exit_code,
        "written": int(re.search(r"holds (\d+)", command("write-back", source, "-o", f"copy-{source}").stdout)[1]),
    }
    (folder / "recorded.json").write_text(json.dumps(recorded, ensure_ascii=False) + "\n")


def record_interface():
    commands = {name: main.get_command(None, name) for name in main.list_commands(None)}
    options = {
        name: {
            option: {"flag": parameter.is_flag, "multiple": parameter.multiple, "required": parameter.required}
            for parameter in found.params
            if isinstance(parameter, click.Option)
            for option in parameter.opts
        }
        for name, found in commands.items()
    }
    fields = {}
    for record in (Run, Trial, Origin, *ENTRY_TYPES.values()):
        schema = record.model_json_schema()
        for name, part in {**schema.get("$defs", {}), record.__name__: schema}.items():
            fields[name] = {key: found.get("default") for key, found in part.get("properties", {}).items()}
    docs = Path(rehear.__file__).parents[2] / "docs"
    examples = {
        page: re.search(r"^```python\n(.*?)^```", (docs / f"{page}.md").read_text(), re.DOTALL | re.MULTILINE)[1]
        for page in ("reference", "architecture")
    }
    keys = re.findall(r"^\| (`.*`) \| .* \| `(\w+)` \|$", (docs / "reviewing.md").read_text(), re.MULTILINE)
    recorded = {
        "options": options,
        "fields": fields,
        "examples": examples,
        "keys": {action: names.replace("`", "").split() for names, action in keys},
    }
    (HERE / "interface.json").write_text(json.dumps(recorded, indent=1) + "\n")


if __name__ == "__main__":
    if not (HERE / "interface.json").exists():
        record_interface()
    for folder in sorted((HERE / "reviews").iterdir()):
        if not (folder / "recorded.json").exists():
            with TemporaryDirectory() as keys, TemporaryDirectory() as scratch, chdir(scratch):
                key = Path(keys, "key")
                subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-C", "", "-f", key], check=True)
                shutil.copy(key.with_suffix(".pub"), folder / "publisher.pub")
                shutil.copytree(folder / "source", scratch, dirs_exist_ok=True)
                record_review(folder, key)
