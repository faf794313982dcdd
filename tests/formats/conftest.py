import fcntl
import os
import subprocess
import sys

import pytest

from support import ROOT


@pytest.fixture(scope="session")
def logs(tmp_path_factory):
    """Inspect logs, made once for all workers."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "inspect-logs"
    with folder.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            folder.mkdir()
            subprocess.run([sys.executable, ROOT / "tests/inspect_logs.py", folder], check=True, cwd=folder)
    return folder
