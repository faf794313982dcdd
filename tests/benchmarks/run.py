"""Benchmarks, each beside its peer or release 1. `run.py NAME…` runs only those named.

A group is the module `bench_NAME.py`, whose `run()` prints its rows with `measuring.row`.
"""

import importlib
import os
import platform
import subprocess
import sys
import tempfile
from pathlib import Path

from measuring import print_header
from support import ROOT

GROUPS = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*.py"))

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(GROUPS):
        sys.exit(f"No benchmark is called {', '.join(sorted(unknown))}. Choose from {', '.join(GROUPS)}.")
    print(f"Python {platform.python_version()}, {platform.system()} {platform.machine()}, {os.cpu_count()} cores\n")
    print_header()
    groups = [importlib.import_module(f"bench_{name}") for name in sys.argv[1:] or GROUPS]
    # An installed package has its bytecode.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    subprocess.run([sys.executable, "-m", "compileall", "-q", ROOT / "src"], check=True)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for group in groups:
            group.run()
