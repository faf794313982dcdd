import json
import shutil
import subprocess

import pytest
from click.testing import CliRunner

from rehear.cli import main
from rehear.workspace import Workspace

from support import write_lines

pytest_plugins = ["model_server", "object_store", "postgres_server", "improving_reader"]


@pytest.fixture
def keys(tmp_path):
    """Two SSH key pairs: `mine` and `theirs`."""
    if not shutil.which("ssh-keygen"):
        pytest.skip("ssh-keygen is not installed")
    for name in ("mine", "theirs"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / name], check=True)


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("REHEAR_REVIEWER", "tester")
    monkeypatch.setenv("REHEAR_CONFIG", str(tmp_path / "config.yaml"))
    for name in ("REHEAR_STORE", "REHEAR_THEME", "REHEAR_DEBUG", "NO_COLOR", "FORCE_COLOR"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def space(tmp_path):
    """The store that the command line uses too."""
    with Workspace(tmp_path / ".rehear") as workspace:
        yield workspace


@pytest.fixture
def load(space, tmp_path):
    """Import run-file lines, with a policy's text, and draw with a fixed seed."""

    def load(lines, policy=None, size=None, name="runs.jsonl"):
        if policy:
            (tmp_path / "policy.yaml").write_text(policy)
        runs = space.import_paths(write_lines(tmp_path / name, lines), policy=policy and tmp_path / "policy.yaml")
        space.sample(size, seed="test")
        return space.report(runs[-1])["runs"][0]

    return load


@pytest.fixture
def rehear():
    """Run a command, check its exit code, and return the result, with its JSON as `data`."""

    def run(*arguments, code=0):
        result = CliRunner().invoke(main, [str(argument) for argument in arguments], env={"REHEAR_DEBUG": "1"})
        assert result.exit_code == code, result.output
        result.data = json.loads(result.stdout) if "--json" in arguments and result.stdout else None
        return result

    return run
